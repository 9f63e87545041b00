// Package present lays out calls for a person, as data that the terminal, the gateway's form and the
// page each render in their own way.
//
// [Waiting] gathers the calls that one yes would cover, and [New] makes a [List] of them. A list says
// once what its rows share, and keeps in sight what tells them apart. [List.Answers] turns the person's
// decision into answers that are bound to what was shown.
//
// Every string in a List is safe to show, except the Key and Binding of a [Row].
package present

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// A Call is what a [Row] is made from: an open question, a foreseen call, or a call of a record.
type Call struct {
	Key, Binding, Tool string
	Line               int
	Args               json.RawMessage
	// Unknown, From and AsksAgain are as in a [state.Foreseen].
	Unknown, From           []string
	Foreseen, AsksAgain     bool
	Reason, Purpose, Remedy string
	Offers                  []state.Choice
	Preview                 *state.Preview
	// Note is said beside the call, such as why it failed.
	Note string
}

// Waiting gives the open approvals among the questions, and then the foreseen calls.
func Waiting(questions []state.Question, foreseen []state.Foreseen) []Call {
	var calls []Call
	for _, q := range questions {
		if q.Kind == state.Approval {
			calls = append(calls, Asked(q))
		}
	}
	for _, f := range foreseen {
		calls = append(calls, Call{
			Key: f.Key, Binding: f.Binding, Tool: f.Tool, Line: f.Line, Args: f.Args, Unknown: f.Unknown, From: f.From,
			Foreseen: true, AsksAgain: f.AsksAgain, Reason: f.Reason, Purpose: f.Purpose, Remedy: f.Remedy, Preview: f.Preview,
			Note: story.Terms(f.Terms, time.Time{}),
		})
	}
	return calls
}

// Asked gives the call that a question of any kind is about.
func Asked(q state.Question) Call {
	return Call{
		Key: q.Key, Binding: q.Binding, Tool: q.Tool, Line: q.Line, Args: q.Args,
		Reason: q.Reason, Purpose: q.Purpose, Remedy: q.Remedy, Offers: q.Offers, Preview: q.Preview,
		Note: story.Terms(q.Terms, q.Deadline),
	}
}

// Recorded gives calls that a run has made, or that a dry run has planned.
func Recorded(recorded []state.Call) []Call {
	calls := make([]Call, len(recorded))
	for i, c := range recorded {
		calls[i] = Call{Key: c.Key, Tool: c.Tool, Line: c.Line, Args: c.Args, Unknown: c.Unknown, Preview: c.Preview}
		if c.Error != nil {
			calls[i].Note = c.Error.Message
		}
	}
	return calls
}

// A List is calls laid out for a person.
type List struct {
	Groups []Group `json:"groups"`
	// Gaps says where more calls may follow.
	Gaps []string `json:"gaps,omitempty"`
	// Findings tells of the likely mistakes in the script. See [List.WithFindings].
	Findings []string `json:"findings,omitempty"`
	// Offers holds the answers, beyond a plain yes, that would keep a question from coming again.
	Offers []Offer `json:"offers,omitempty"`
	// Cut reports that some value or diff is not shown in full.
	Cut bool `json:"cut,omitempty"`
	// Calls is what the list was made from. The row with Number n is Calls[n-1].
	Calls []Call `json:"-"`
}

// A Group is the calls to one tool from one line.
type Group struct {
	Tool    string   `json:"tool"`
	Line    int      `json:"line"`
	Reasons []Reason `json:"reasons,omitempty"`
	// Notes and Shared hold what is the same in every row, and so is left out of the rows.
	Notes  []string `json:"notes,omitempty"`
	Shared []Field  `json:"shared,omitempty"`
	// Affixes holds how arguments start or end in every row. An ellipsis stands for it in the rows.
	Affixes []Field `json:"affixes,omitempty"`
	Rows    []Row   `json:"rows"`
}

// A Reason says why some rows ask.
type Reason struct {
	Text string `json:"text"`
	// Remedy names the setting that would stop the question, if one would.
	Remedy string `json:"remedy,omitempty"`
	// Rows lists the numbers of the rows, such as "3, 11-20". It is empty for all of the group.
	Rows string `json:"rows,omitempty"`
}

// A Row is one call, without what its group has said.
type Row struct {
	// Number counts the list's calls from 1, in the order in which they should be made.
	Number    int    `json:"number"`
	Key       string `json:"key"`
	Binding   string `json:"binding,omitempty"`
	Foreseen  bool   `json:"foreseen,omitempty"`
	AsksAgain bool   `json:"asksAgain,omitempty"`
	// Notes are short sentences about this call alone.
	Notes  []string `json:"notes,omitempty"`
	Fields []Field  `json:"fields"`
	// Change stands in for an argument that holds the whole new text.
	Change *Change `json:"change,omitempty"`
}

// Whole is the length at which [New] cuts nothing.
const Whole = 0

// New lays out calls. It cuts each value by itself to about longest characters, so that a long message
// cannot push its recipient out of sight.
func New(calls []Call, gaps []state.Gap, longest int) List {
	list := List{Groups: []Group{}, Offers: offersOf(calls), Calls: calls}
	numbers := make([]int, len(calls))
	for i := range numbers {
		numbers[i] = i + 1
	}
	type site struct {
		tool string
		line int
	}
	for _, alike := range lists.GroupBy(numbers, func(n int) site { return site{calls[n-1].Tool, calls[n-1].Line} }) {
		group := groupOf(calls, alike)
		if longest != Whole && group.cut(longest) {
			list.Cut = true
		}
		list.Groups = append(list.Groups, group)
	}
	for _, gap := range gaps {
		if text := story.Line(fmt.Sprintf("More may follow, on line %d: %s", gap.Line, gap.Reason)); !slices.Contains(list.Gaps, text) {
			list.Gaps = append(list.Gaps, text)
		}
	}
	return list
}

// Title asks for the whole list, as in "Allow 20 calls to fs.move_file?".
func (l List) Title() string {
	title := "Allow " + phrase.Count(len(l.Calls), "call")
	if tools := toolsOf(l.Calls); len(tools) > 3 {
		return title + " to " + phrase.Count(len(tools), "tool") + "?"
	}
	return title + " to " + and(toolsOf(l.Calls)) + "?"
}

func groupOf(calls []Call, numbers []int) Group {
	first := calls[numbers[0]-1]
	group := Group{Tool: story.Line(first.Tool), Line: first.Line, Reasons: reasonsOf(calls, numbers)}
	varied := slices.ContainsFunc(numbers, func(n int) bool { return calls[n-1].Reason != first.Reason })
	for _, n := range numbers {
		call := calls[n-1]
		row := Row{Number: n, Key: call.Key, Binding: call.Binding, Foreseen: call.Foreseen, AsksAgain: call.AsksAgain}
		row.Fields, row.Change = Fields(call.Args, call.Unknown, call.From), ChangeOf(call.Preview)
		if row.Change != nil && len(row.Change.Lines) > 0 {
			row.Fields = withoutText(row.Fields, call.Preview.After)
		}
		// A reason that quotes the purpose is enough, unless it may have been merged with others.
		if call.Purpose != "" && (varied || !strings.Contains(call.Reason, call.Purpose)) {
			row.Notes = append(row.Notes, "the script says: "+story.Line(call.Purpose))
		}
		if call.AsksAgain {
			row.Notes = append(row.Notes, "will ask again once its arguments are known, since untrusted content may fill them")
		}
		if call.Note != "" {
			row.Notes = append(row.Notes, story.Line(call.Note))
		}
		group.Rows = append(group.Rows, row)
	}
	if len(group.Rows) > 1 {
		group.share()
	}
	if len(group.Rows) >= leastToRefer {
		group.referBack()
	}
	return group
}

var digits = lazy.Regexp(`[0-9]+(st|nd|rd|th)?`)

// reasonsOf says each reason once. If some rows only add to the reason of others, it says what they add.
// Reasons that differ only in a count are said as the last of them.
func reasonsOf(calls []Call, numbers []int) (reasons []Reason) {
	base := calls[slices.MinFunc(numbers, func(a, b int) int { return len(calls[a-1].Reason) - len(calls[b-1].Reason) })-1]
	more := lists.Filter(numbers, func(n int) bool { return calls[n-1].Reason != base.Reason })
	reasonOf := func(n int) (text, remedy string) { return calls[n-1].Reason, calls[n-1].Remedy }
	if !slices.ContainsFunc(more, func(n int) bool { return !strings.HasPrefix(calls[n-1].Reason, base.Reason+"; ") }) {
		reasons = append(reasons, Reason{Text: story.Line(base.Reason), Remedy: story.Line(base.Remedy)})
		reasonOf = func(n int) (text, remedy string) {
			return "also, " + calls[n-1].Reason[len(base.Reason)+len("; "):], strings.TrimPrefix(calls[n-1].Remedy, base.Remedy+", and ")
		}
	} else {
		more = numbers
	}
	for _, rows := range lists.GroupBy(more, func(n int) [2]string {
		text, remedy := reasonOf(n)
		return [2]string{digits().ReplaceAllString(text, "0"), remedy}
	}) {
		last := rows[len(rows)-1]
		text, remedy := reasonOf(last)
		if slices.ContainsFunc(rows, func(n int) bool { return calls[n-1].Reason != calls[last-1].Reason }) {
			text += fmt.Sprintf(" (at call %d)", last)
		}
		reason := Reason{Text: story.Line(text), Remedy: story.Line(remedy)}
		if len(rows) < len(numbers) {
			reason.Rows = Ranges(rows)
		}
		reasons = append(reasons, reason)
	}
	return slices.DeleteFunc(reasons, func(r Reason) bool { return r.Text == "" })
}

func toolsOf(calls []Call) (tools []string) {
	for _, group := range lists.GroupBy(calls, func(c Call) string { return c.Tool }) {
		tools = append(tools, story.Line(group[0].Tool))
	}
	return tools
}

// and joins words as a sentence would.
func and(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
