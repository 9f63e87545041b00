package story

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A Branch is a call in the outline of a plan, or the control flow around calls. Its text is safe to show.
type Branch struct {
	// Kind is "call", "loop", "parallel", "helper", "exit", or "flow" for a condition, a try and their parts.
	Kind  string `json:"kind"`
	Label string `json:"label"`
	// Note says how it runs, such as "one at a time".
	Note string `json:"note,omitempty"`
	Line int    `json:"line,omitempty"`
	// Source is the script's line, on the first of the branches in a row that share it. For a plan that has
	// no script it is the step's own expression.
	Source string `json:"source,omitempty"`
	// Tally counts a step's calls by their [Status], with "foreseen" for those that are yet to come.
	Tally    []Tally  `json:"tally,omitempty"`
	Branches []Branch `json:"branches,omitempty"`
}

// A Tally counts the calls that have one status.
type Tally struct {
	Status string `json:"status"`
	Calls  int    `json:"calls"`
}

// Outline gives a plan's calls and the control flow around them, in the words of its script, which may
// be empty. Steps that only work out values are left out.
func Outline(p *plan.Plan, script string, calls []state.Call, foreseen []state.Foreseen) []Branch {
	o := outliner{statuses: map[site][]string{}}
	if script != "" {
		o.lines = strings.Split(script, "\n")
	}
	for _, call := range calls {
		at := siteOf(call.Key)
		o.statuses[at] = append(o.statuses[at], Status(call))
	}
	for _, row := range foreseen {
		at := siteOf(row.Key)
		o.statuses[at] = append(o.statuses[at], "foreseen")
	}
	branches := o.steps(p.Steps, "")
	o.quote(branches, 0)
	return branches
}

// A site is the path of a step in its plan.
type site string

var passIndex = lazy.Regexp(`\.\d+`)

func siteOf(key string) site { return site(passIndex().ReplaceAllString(key, "")) }

type outliner struct {
	lines    []string
	statuses map[site][]string
}

func (o *outliner) line(n int) string {
	if n < 1 || n > len(o.lines) {
		return ""
	}
	return strings.TrimSpace(o.lines[n-1])
}

// steps outlines a list of steps, whose paths start with prefix.
func (o *outliner) steps(steps []plan.Step, prefix string) (branches []Branch) {
	for i := range steps {
		step, path := &steps[i], prefix+steps[i].ID
		if step.Throw && i+1 < len(steps) && isChoice(&steps[i+1]) && tree.GuardsChoice(tree.Standalone(step.If).Root) {
			continue
		}
		inner := o.body(step, path)
		inner = o.loop(step, path, inner)
		branches = append(branches, o.condition(step, path, inner)...)
	}
	return branches
}

func (o *outliner) body(step *plan.Step, path string) []Branch {
	switch {
	case step.Call != "":
		return []Branch{o.call(step, path)}
	case isToolValue(step):
		branch := o.call(&step.Steps[0], path+"."+step.Steps[0].ID)
		branch.Note = "if the script calls it through a value"
		return []Branch{branch}
	case step.Return != "":
		return o.exit(step)
	case step.Steps == nil && step.Wait != "" && step.Wait != plan.WaitOne:
		name := strings.Replace(string(step.Wait), string(plan.WaitSettled), "allSettled", 1)
		return []Branch{{Kind: "flow", Label: "await Promise." + Line(name), Line: step.Line}}
	}
	inner := o.steps(step.Steps, path+".")
	if step.Catch != nil || step.Finally != nil {
		caught, last := o.steps(step.Catch, path+":catch."), o.steps(step.Finally, path+":finally.")
		if !hasCall(slices.Concat(inner, caught, last)) {
			return nil
		}
		parts := []Branch{{Kind: "flow", Label: "try", Line: step.Line, Branches: inner}}
		if step.Catch != nil {
			parts = append(parts, Branch{Kind: "flow", Label: "catch", Branches: caught})
			if len(caught) == 0 {
				parts[1].Note = "makes no calls"
			}
		}
		return append(parts, around(Branch{Kind: "flow", Label: "finally"}, last)...)
	}
	switch {
	case step.Params != nil:
		name := cmp.Or(declared(o.line(step.Line)), "function")
		note := "each time it is called"
		if step.Depth > 0 {
			note += fmt.Sprintf(", also by itself, at most %d deep", step.Depth)
		}
		return aroundCalls(Branch{Kind: "helper", Label: Line(name + "(" + strings.Join(step.Params, ", ") + ")"), Note: note, Line: step.Line}, inner)
	case step.Each != "" || step.While != "" || step.If != "" && step.Wait == "":
		return inner
	case strings.HasPrefix(o.line(step.Line), "switch"):
		return aroundCalls(Branch{Kind: "flow", Label: "switch", Line: step.Line}, inner)
	}
	if name := o.helper(step); name != "" {
		return aroundCalls(Branch{Kind: "helper", Label: Line(name) + "()", Note: unawaited(step), Line: step.Line}, inner)
	}
	if !hasCall(inner) && step.Output != "" { // its returns only choose its value
		return nil
	}
	return inner
}

func (o *outliner) call(step *plan.Step, path string) Branch {
	label := cmp.Or(map[string]string{plan.Sleep: "sleep", plan.Event: "waitForEvent"}[step.Call], step.Call)
	branch := Branch{Kind: "call", Label: Line(label), Note: unawaited(step), Line: step.Line, Source: o.unscripted(string(step.Args))}
	for _, alike := range lists.GroupBy(o.statuses[site(path)], func(status string) string { return status }) {
		branch.Tally = append(branch.Tally, Tally{Status: alike[0], Calls: len(alike)})
	}
	return branch
}

// isChoice reports whether a step is one of the calls among which data chooses.
func isChoice(step *plan.Step) bool {
	return step.Call != "" && step.If != "" && step.Each == "" && tree.Chooses(tree.Standalone(step.If).Root, step.Call)
}

// isToolValue reports whether a step only makes a function of a tool.
func isToolValue(step *plan.Step) bool {
	if len(step.Params) != 1 || len(step.Steps) != 1 {
		return false
	}
	only := &step.Steps[0]
	return only.Call != "" && only.If+only.Each == "" && unawaited(only) != "" && jsontree.Read(only.Args).Str() == tree.EmbedExpression(step.Params[0])
}

func unawaited(step *plan.Step) string {
	if step.Await != nil && !*step.Await {
		return "the script goes on meanwhile"
	}
	return ""
}

var jump = lazy.Regexp(`\b(continue|break)\b`)

func (o *outliner) exit(step *plan.Step) []Branch {
	label := "return"
	switch {
	case step.Throw:
		label = "throw"
	case step.Break:
		label = "break"
	case step.From != "":
		label = cmp.Or(jump().FindString(o.line(step.Line)), label)
	}
	return []Branch{{Kind: "exit", Label: label, Line: step.Line, Source: o.unscripted(step.Return)}}
}

func (o *outliner) loop(step *plan.Step, path string, inner []Branch) []Branch {
	branch := Branch{Kind: "loop", Note: "one at a time", Line: step.Line, Source: o.unscripted(step.Each + step.While)}
	switch {
	case step.While != "":
		branch.Label, inner = "repeat", append(inner, o.steps(step.Next, path+":next.")...)
		if words := o.spelled(step.While, step.Line); words != "" {
			branch.Label = "while " + words
		}
	case step.Each != "":
		branch.Label = "for each " + cmp.Or(o.spelled(step.As, step.Line), "item")
		if words := o.spelled(step.Each, step.Line); words != "" {
			branch.Label += " of " + words
		}
		if !step.InTurn {
			branch.Kind, branch.Note = "parallel", "side by side"
		}
	default:
		return inner
	}
	return aroundCalls(branch, inner)
}

func (o *outliner) condition(step *plan.Step, path string, inner []Branch) []Branch {
	otherwise := o.steps(step.Else, path+":else.")
	if step.If == "" || len(inner)+len(otherwise) == 0 {
		return inner
	}
	if isChoice(step) {
		inner[0].Note = "if the script chooses it"
		return inner
	}
	label := "if " + cmp.Or(o.spelled(step.If, step.Line), "…")
	then := Branch{Kind: "flow", Label: label, Line: step.Line, Source: o.unscripted(step.If), Branches: inner}
	return append([]Branch{then}, around(Branch{Kind: "flow", Label: "else"}, otherwise)...)
}

func around(outer Branch, inner []Branch) []Branch {
	if outer.Branches = inner; len(inner) == 0 {
		return nil
	}
	return []Branch{outer}
}

func aroundCalls(outer Branch, inner []Branch) []Branch {
	if !hasCall(inner) {
		return nil
	}
	return around(outer, inner)
}

func hasCall(branches []Branch) bool {
	return slices.ContainsFunc(branches, func(b Branch) bool { return b.Kind == "call" || hasCall(b.Branches) })
}

const longestSource = 200

// unscripted gives a step's expression if there is no script to quote instead.
func (o *outliner) unscripted(expression string) string {
	if o.lines != nil {
		return ""
	}
	return Line(clip.Text(expression, longestSource))
}

// spelled gives an expression as the script's line spells it, or "" if the compiler has reworded it.
func (o *outliner) spelled(expression string, line int) string {
	const longest = 60
	if expression == "" || len(expression) > longest {
		return ""
	}
	// The compiler changes spaces, quotes and the spelling of equality.
	loose := strings.NewReplacer(" ", `\s*`, "'", "['\"`]", "==", "===?", "!=", "!==?").Replace(regexp.QuoteMeta(expression))
	pattern, err := regexp.Compile(`(?:^|[^\w$.])(` + loose + `)(?:$|[^\w$.]|\.(?:map|flatMap|forEach|entries)\()`)
	if err != nil {
		return ""
	}
	if match := pattern.FindStringSubmatch(o.line(line)); match != nil {
		return Line(match[1])
	}
	return ""
}

var (
	declaration = lazy.Regexp(`function\s+([\pL_$][\pL\d_$]*)|([\pL_$][\pL\d_$]*)\s*[=:]\s*(?:async\b|function\b|\([^()]*\)\s*=>|[\pL_$][\pL\d_$]*\s*=>)`)
	identifier  = lazy.Regexp(`[\pL_$][\pL\d_$]*`)
)

// declared gives the name of the first function that a line declares, or "".
func declared(line string) string {
	if match := declaration().FindStringSubmatch(line); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// helper gives the name of the function that was inlined as a block, or "". A plan does not keep it, so
// it is the nearest function declared above the block's first step that the block's own line names.
func (o *outliner) helper(block *plan.Step) string {
	named, first := identifier().FindAllString(o.line(block.Line), -1), 0
	for _, step := range block.Steps {
		if first = step.Line; first != block.Line { // steps at the block's own line are its arguments
			break
		}
	}
	for n := min(first, len(o.lines)); n > 0 && first != block.Line; n-- {
		if name := declared(o.line(n)); slices.Contains(named, name) {
			return name
		}
	}
	return ""
}

// quote gives each branch its line of the script, unless the one before has it. It returns the last line quoted.
func (o *outliner) quote(branches []Branch, last int) int {
	for i := range branches {
		b := &branches[i]
		if text := strings.TrimSuffix(o.line(b.Line), " {"); text != "" && b.Line != last {
			if last = b.Line; text != b.Label && text != fmt.Sprintf("if (%s)", strings.TrimPrefix(b.Label, "if ")) {
				b.Source = Line(clip.Text(text, longestSource))
			}
		}
		last = o.quote(b.Branches, last)
	}
	return last
}
