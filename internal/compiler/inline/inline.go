// Package inline puts one plan in place of a call in another, which is how a script is mounted as a
// tool.
//
// The call becomes a block. Its first step, the entry, is the call itself, whose tool answers with
// the arguments. The other plan's steps follow, and read the entry as their input. Their names all
// get a suffix such as "$1", so that they hide none of the caller's.
package inline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
)

// Expand gives a copy of the caller's plan with a block for each call to a tool that planOf knows.
// It gives nil if there is none, as for a plan that was expanded before. The error is [plan.Problems].
func Expand(caller *plan.Valid, planOf func(tool string) *plan.Plan) (*plan.Plan, error) {
	x := &expander{planOf: planOf, taken: declared(caller.Plan().Steps)}
	for _, name := range caller.Variables() {
		x.taken[name] = true
	}
	for _, s := range graph.Of(caller).Calls {
		if s.Errors != nil && s.Errors.Read && planOf(s.Tool) != nil {
			x.problems = append(x.problems, plan.Problem{
				Code: "unsupported", Line: max(s.Line, 1), Column: max(s.Column, 1), Hint: "leave out onError, and put the call in try and catch",
				Message: fmt.Sprintf("%s does not keep the error of the script tool %s", tree.ErrorsName, s.Tool),
			})
		}
	}
	expanded := *caller.Plan()
	expanded.Steps = x.steps(expanded.Steps)
	expanded.Version = max(expanded.Version, expanded.LowestVersion())
	switch {
	case len(x.problems) > 0:
		return nil, x.problems.Sorted()
	case x.copied == 0:
		return nil, nil
	}
	return &expanded, nil
}

type expander struct {
	planOf func(tool string) *plan.Plan
	// taken holds every name of the caller.
	taken map[string]bool
	// suffixes counts those that were tried, and copied the steps that were added.
	suffixes, copied int
	problems         plan.Problems
}

const entryName = "input"

// wholeAnswer is an expression for what a raw call gives of the result @, as it does of a Go tool's.
const wholeAnswer = `@ == undefined || @ == nil ? {content: []} : typeof(@) == 'string' ? {content: [{type: 'text', text: @}]} : ` +
	`{content: [{type: 'text', text: JSON.stringify(@)}], structuredContent: @}`

func (x *expander) steps(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		s := &steps[i]
		copied := x.isCopy(s)
		for _, part := range parts(s) {
			if copied && part == &s.Steps {
				*part = slices.Concat(s.Steps[:1], x.steps(s.Steps[1:]))
			} else {
				*part = x.steps(*part)
			}
		}
		// Validation refuses a plan with too many steps, so there is no need to build all of it.
		if s.Call == "" || x.copied > plan.MaxSteps {
			continue
		}
		if callee := x.planOf(s.Call); callee != nil {
			*s = x.block(*s, callee)
		}
	}
	return steps
}

// isCopy reports whether s is a block that an earlier expansion made. Both it and the callee may have been edited
// since, so it goes by its entry, whose name the compiler gives to no variable in a block.
func (x *expander) isCopy(s *plan.Step) bool {
	if len(s.Steps) == 0 || !tree.IsEntryName(s.Steps[0].ID) || s.While != "" || s.Params != nil {
		return false
	}
	entry := s.Steps[0]
	callee := x.planOf(entry.Call)
	if callee == nil || entry.If != "" || entry.Each != "" || entry.Await != nil || entry.OnError != "" {
		return false
	}
	onlyCalls := len(s.Steps) == 1 && (s.Output == "" || s.Output == entry.ID)
	return !onlyCalls || len(callee.Steps) == 0
}

// block gives what stands in place of a call.
func (x *expander) block(call plan.Step, callee *plan.Plan) plan.Step {
	r := &renamer{suffix: x.freshSuffix(), scope: tree.NewScope(nil), line: call.Line, column: call.Column}
	r.scope.Declare(entryName)
	entry := plan.Step{
		ID: entryName + r.suffix, Line: call.Line, Column: call.Column,
		Call: call.Call, Args: call.Args, Reason: call.Reason, Suspend: call.Suspend, Updates: call.Updates,
	}
	block := call
	block.Call, block.Args, block.Reason, block.Suspend, block.OnError = "", nil, "", false, ""
	block.Raw = false
	body := &block
	if call.OnError == plan.Skip {
		// A loop cannot have a catch of its own.
		block.Steps = []plan.Step{{ID: r.suffix, Line: call.Line, Column: call.Column, Catch: []plan.Step{}}}
		body, block.Output = &block.Steps[0], r.suffix
	}
	if call.Raw {
		id := "raw" + r.suffix
		body.Steps, body.Output = []plan.Step{{ID: id, Line: call.Line, Column: call.Column}}, strings.ReplaceAll(wholeAnswer, "@", id)
		body, r.globals = &body.Steps[0], append(r.globals, "JSON")
	}
	r.home = body.ID
	if body.Steps, body.Output = r.block(callee.Steps, outputOf(callee)); r.clashes {
		return x.block(call, callee) // It takes the next suffix.
	}
	body.Steps = append([]plan.Step{entry}, body.Steps...)
	x.copied += 1 + r.copied
	for _, name := range r.globals {
		if x.taken[name] {
			x.problems = append(x.problems, plan.Problem{
				Code: "duplicate-id", Line: max(call.Line, 1), Column: max(call.Column, 1), Hint: "choose another name",
				Message: fmt.Sprintf("the name %q hides a built-in that the tool %s needs", name, call.Call),
			})
		}
	}
	return block
}

// freshSuffix gives a suffix that no name of the caller has.
func (x *expander) freshSuffix() string {
	for {
		x.suffixes++
		suffix, used := "$"+strconv.Itoa(x.suffixes), false
		for name := range x.taken {
			used = used || strings.HasSuffix(name, suffix)
		}
		if !used {
			return suffix
		}
	}
}

// outputOf spells out the default, since a block has none.
func outputOf(p *plan.Plan) string {
	if p.Output != "" || len(p.Steps) == 0 {
		return p.Output
	}
	if last := p.Steps[len(p.Steps)-1]; last.Call == "" || last.Await == nil || *last.Await {
		return last.ID
	}
	return ""
}

func parts(s *plan.Step) []*[]plan.Step {
	return []*[]plan.Step{&s.Steps, &s.Else, &s.Next, &s.Catch, &s.Finally}
}

// declared gives every name that the steps declare, at any depth.
func declared(steps []plan.Step) map[string]bool {
	names := map[string]bool{}
	var walk func([]plan.Step)
	walk = func(steps []plan.Step) {
		for _, s := range steps {
			for _, name := range append([]string{s.ID, s.As, s.Index, s.This, s.Rest, s.CatchAs}, s.Params...) {
				names[name] = true
			}
			for _, part := range parts(&s) {
				walk(*part)
			}
		}
	}
	walk(steps)
	delete(names, "")
	return names
}
