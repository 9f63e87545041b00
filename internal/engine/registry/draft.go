package registry

import (
	"errors"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// This file finds the likely mistakes of a source that is refused, so that one correction can mend both.

// FindingsBeside gives those of a source whose problems are all about its calls' tools and arguments, and nil for any other.
// seen gives what is known of the values that a plan reads. That plan has not been held to the tools, and must not be run.
func (r *Registry) FindingsBeside(problems plan.Problems, source string, session *state.Session, limits state.Limits, seen func(*plan.Valid) plan.Seen) plan.Problems {
	if slices.ContainsFunc(problems, func(p plan.Problem) bool { return !slices.Contains(callCodes, p.Code) }) {
		return nil
	}
	linked, err := (&Registry{Tools: r.lenient(), Scripts: r.Scripts}).Compile(source, session, limits)
	if err != nil {
		return nil
	}
	// This tells of each call, where the compiler tells of a problem that recurs only once.
	_, err = plan.Validate(linked.Plan.Plan(), plan.Environment{Tools: r.Tools, Variables: linked.Plan.Variables()})
	each, _ := errors.AsType[plan.Problems](err)
	refused, known := map[*graph.Step]bool{}, seen(linked.Plan)
	for _, call := range graph.Of(linked.Plan).Calls {
		refused[call] = slices.ContainsFunc(each, func(p plan.Problem) bool { return p.Line == max(call.Line, 1) && p.Column == max(call.Column, 1) })
	}
	found := shape.Check(graph.Of(linked.Plan), shape.Environment{Tools: r.Tools, Answers: known.Answers, Variables: known.Variables, Input: known.Input, Refused: refused})
	return linked.Relocate(plan.Problems(lists.Map(found, func(f shape.Finding) plan.Problem { return plan.Problem(f) })).Sorted())
}

// callCodes are those of the problems that leave the rest of a plan whole.
var callCodes = []string{"unknown-tool", "bad-argument", "missing-argument"}

// takingAnything gives the same tools with no input schemas, and for each server one that goes by any name.
func takingAnything(set *tool.Set) *tool.Set {
	var tools []tool.Tool
	wildcards := map[string]bool{}
	for _, t := range set.All() {
		t.InputSchema = nil
		tools = append(tools, t)
		if _, mounted := set.Lookup(t.Server + ".*"); t.Server != "" && !mounted && !wildcards[t.Server] {
			wildcards[t.Server], tools = true, append(tools, tool.Tool{Name: t.Server + ".*", Handler: t.Handler})
		}
	}
	lenient, _ := tool.NewSet(tools...) // If there is none, the source is refused again.
	return lenient
}
