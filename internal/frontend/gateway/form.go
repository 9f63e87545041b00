package gateway

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

const (
	// A form lists as many calls as fit in this many bytes and rows, and at least one.
	formBytes = 12_000
	formRows  = 200
	// A form with more calls than this has no box for each, since some clients ask field by field.
	mostBoxes = 9
	// An argument is shown up to this many characters.
	valueLength = 1000
)

// The names of a form's fields. Clients show them in this order, with the boxes second.
const (
	scopeField    = "allow"
	correctField  = "correct"
	leaveOutField = "leaveOut"
	reasonField   = "reason"
	unlistedField = "unlisted"
)

// The values of scopeField, besides the labels of the list's offers.
const (
	scopeOnce = "this time"
	scopeRule = "this time, and save as a rule"
	scopeNo   = "no"
	scopeStop = "no, and stop the run"
)

// A form puts a run's open approvals and its foreseen calls to the person. A plain yes covers exactly
// the calls that it lists.
type form struct {
	run, by, message string
	list             present.List
	// unlisted holds the calls that did not fit.
	unlisted []present.Call
	rule     *present.Rule

	// problem, filled and tries are set when a form is asked again: why, with what the person had put
	// in it, and how often that has happened.
	problem string
	filled  map[string]any
	tries   int
	// pending makes this the form that shows the rule. It holds the yes that was given with the wish for it.
	pending []state.Answer
	// input, in place of message, is a server's own question, which is the one call of list.
	input *sdk.ElicitParams
}

// hasForm reports whether a run has something to ask, and there is a way to ask it.
func (c *call) hasForm(result *callplan.Result) bool {
	return result != nil && result.Status == callplan.Suspended && result.Error == nil && c.canAsk() &&
		(slices.ContainsFunc(c.answerable(result).Questions, isApproval) || c.inputForm(result) != nil)
}

// answerable leaves out what the policy keeps for other approvers than the client's user.
func (c *call) answerable(result *callplan.Result) *callplan.Result {
	own, by := *result, c.answerer()
	own.Questions = lists.Filter(own.Questions, func(q state.Question) bool { return approve.MayAnswer(q.Terms, by) })
	own.Foreseen = lists.Filter(own.Foreseen, func(row state.Foreseen) bool { return approve.MayAnswer(row.Terms, by) })
	return &own
}

func isApproval(q state.Question) bool { return q.Kind == state.Approval }

// answerer says who gives the answers that come through the client.
func (c *call) answerer() string {
	if client := c.req.ClientInfo(); client != nil {
		return "MCP client " + clip.Text(story.Line(client.Name), 60)
	}
	return "MCP client"
}

// formFor gives the next form for a run that has one.
func (c *call) formFor(result *callplan.Result) *form {
	if next, ok := c.followUps.LoadAndDelete(result.Run); ok && !next.(*form).overtaken(result) {
		return next.(*form)
	}
	if result = c.answerable(result); !slices.ContainsFunc(result.Questions, isApproval) {
		return c.inputForm(result)
	}
	f := &form{run: result.Run, by: c.answerer()}
	calls := present.Waiting(result.Questions, result.Foreseen)
	listed := fitting(calls)
	f.list, f.unlisted = present.New(calls[:listed], result.Gaps, valueLength).WithFindings(result.Warnings), calls[listed:]

	f.message = f.list.Title() + " Run " + result.Run
	if result.Title != "" {
		f.message += fmt.Sprintf(", which the model calls %q", clip.Text(story.Line(result.Title), 200))
	}
	f.message += "\n" + listText(f.list)
	if len(f.unlisted) > 0 {
		f.message += fmt.Sprintf("\nNot listed here: %s. You will be asked about them next, unless you allow them below.\n", tally(f.unlisted))
	}
	if c.opts.Link != nil {
		f.message += "\nSee everything, or pick among the calls: " + c.opts.Link(result.Run)
	}
	if c.opts.Propose != nil {
		open := lists.Filter(result.Questions, isApproval)
		f.rule = c.opts.Propose(open[:min(listed, len(open))], result.Foreseen[:max(listed-len(open), 0)])
	}
	return f
}

// fitting gives how many of the first calls fit in a form. It doubles first, so that it lays out few more
// than that.
func fitting(calls []present.Call) int {
	most := min(len(calls), formRows)
	tooMany := func(n int) bool {
		return n > most || len(listText(present.New(calls[:n], nil, valueLength))) > formBytes
	}
	fits := 1
	for !tooMany(2 * fits) {
		fits *= 2
	}
	return fits + sort.Search(fits-1, func(more int) bool { return tooMany(fits + more + 1) })
}

func listText(list present.List) string {
	var text strings.Builder
	for _, group := range list.Groups {
		if text.WriteString("\n" + group.Tool); group.Line > 0 {
			fmt.Fprintf(&text, ", line %d", group.Line)
		}
		text.WriteString("\n")
		for _, line := range group.Lines(func(row present.Row) string { return fmt.Sprint(row.Number, ".") }) {
			fmt.Fprintln(&text, line)
		}
	}
	for _, note := range slices.Concat(list.Gaps, list.Findings) {
		text.WriteString("\n" + note + "\n")
	}
	return text.String()
}

// tally counts calls by tool, as in "1800 calls to fs.move, 1 call to mail.send".
func tally(calls []present.Call) string {
	var parts []string
	for _, alike := range lists.GroupBy(calls, func(c present.Call) string { return c.Tool }) {
		parts = append(parts, phrase.Count(len(alike), "call")+" to "+story.Line(alike[0].Tool))
	}
	return strings.Join(parts, ", ")
}

func boxField(number int) string { return fmt.Sprintf("call%d", number) }

// A field is one property of a form's schema.
type field struct {
	Type        string   `json:"type"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	// Default is a string or a bool.
	Default any `json:"default,omitempty"`
}

// request gives the form as MCP has it. No field is required, so accepting it is a plain yes.
func (f *form) request() *sdk.ElicitParams {
	if f.input != nil {
		return f.input
	}
	message, fields := f.message, map[string]field{}
	if f.pending != nil {
		message = "Save this rule? The calls that you allowed are made either way.\n\n" + f.rule.Describe()
		if f.rule.Unsavable != "" {
			message = f.rule.Describe() + "\n\nAccept to go on with the calls that you allowed."
		}
	} else {
		fields = f.fields()
	}
	if f.problem != "" {
		message = "Nothing was done: " + story.Line(f.problem) + "\n\n" + message
	}
	return &sdk.ElicitParams{Message: message, RequestedSchema: map[string]any{"type": "object", "properties": fields}}
}

func (f *form) scopeChoices() field {
	scope := field{Type: "string", Title: "Allow", Enum: []string{scopeOnce}, Default: scopeOnce}
	var covers []string
	for _, offer := range f.list.Offers {
		scope.Enum, covers = append(scope.Enum, offer.Label), append(covers, fmt.Sprintf("%q also covers %s.", offer.Label, offer.Covers))
	}
	if f.rule != nil {
		scope.Enum, covers = append(scope.Enum, scopeRule), append(covers, "A rule is shown before it is saved.")
	}
	scope.Enum, scope.Description = append(scope.Enum, scopeNo, scopeStop), strings.Join(covers, " ")
	return scope
}

func (f *form) fields() map[string]field {
	fields := map[string]field{
		scopeField:   f.scopeChoices(),
		correctField: {Type: "string", Title: "Correct a call", Description: `Its number and the arguments to change, such as: 1 {"name": "value"}`},
		reasonField:  {Type: "string", Title: "Reason for a no", Description: "The model is told this."},
	}
	if calls := len(f.list.Calls); calls > mostBoxes {
		fields[leaveOutField] = field{
			Type: "string", Title: "Leave out", Description: "Numbers such as 3, 5-7. The script stops at the first, unless it catches the error.",
		}
	} else if calls > 1 {
		for _, group := range f.list.Groups {
			for _, row := range group.Rows {
				title := strings.TrimSpace(fmt.Sprintf("%d. %s %s", row.Number, group.Tool, row.Summary()))
				fields[boxField(row.Number)] = field{Type: "boolean", Title: clip.Text(title, 200), Default: true}
			}
		}
	}
	if len(f.unlisted) > 0 {
		fields[unlistedField] = field{Type: "boolean", Title: "Also allow those that are not listed", Description: tally(f.unlisted), Default: false}
	}
	for name, value := range f.filled {
		if one, ok := fields[name]; ok && value != nil && (one.Enum == nil || slices.Contains(one.Enum, fmt.Sprint(value))) {
			one.Default = value
			fields[name] = one
		}
	}
	return fields
}

// overtaken reports whether one of the form's calls has been answered elsewhere, or has changed.
func (f *form) overtaken(now *callplan.Result) bool {
	waiting := map[string]bool{}
	for _, q := range now.Questions {
		waiting[q.Binding] = true
	}
	for _, row := range now.Foreseen {
		waiting[row.Binding] = true
	}
	return slices.ContainsFunc(f.list.Calls, func(call present.Call) bool { return !waiting[call.Binding] })
}
