package plan

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
)

// verbOf gives the step's verb, and whether it has exactly one.
func verbOf(s *Step) (graph.Verb, bool) {
	verb, count := graph.Let, 0
	for candidate, present := range [...]bool{
		graph.Call: s.Call != "", graph.Let: s.Let != "", graph.Return: s.Return != "", graph.Group: s.Steps != nil,
	} {
		if present {
			verb, count = graph.Verb(candidate), count+1
		}
	}
	if verb == graph.Group && s.Params != nil {
		verb = graph.Routine
	}
	return verb, count == 1
}

// checkShape reports each field that has no meaning beside the step's others.
func (b *builder) checkShape(s *Step, at *graph.Step) {
	var (
		call, group, routine = at.Verb == graph.Call, at.Verb == graph.Group, at.Verb == graph.Routine
		returns              = at.Verb == graph.Return
		each, while          = s.Each != "", s.While != ""
		loop                 = each || while
	)
	rule := func(field string, present, fits bool, needs string) {
		if present && !fits {
			b.misfit(at, field, needs)
		}
	}
	rule("from", s.From != "", returns && !s.Throw, `"return", without "throw"`)
	rule("break", s.Break, s.From != "", `"from"`)
	rule("throw", s.Throw, returns, `"return"`)
	rule("each", each, (call || group) && !while, `"call" or "steps", without "while" or "params"`)
	rule("as", s.As != "", each, `"each"`)
	rule("index", s.Index != "", each, `"each"`)
	rule("inTurn", s.InTurn, each, `"each"`)
	rule("while", while, group, `"steps", without "params"`)
	rule("carry", s.Carry != nil, while, `"while"`)
	rule("next", s.Next != nil, while, `"while"`)
	rule("params", s.Params != nil, routine, `"steps"`)
	rule("this", s.This != "", routine, `"params"`)
	rule("rest", s.Rest != "", routine, `"params"`)
	rule("max", s.Max != 0, loop || routine, `"each", "while" or "params"`)
	rule("depth", s.Depth != 0, routine, `"params"`)
	rule("args", s.Args != nil, call, `"call"`)
	rule("reason", s.Reason != "", call, `"call"`)
	rule("suspend", s.Suspend, call, `"call"`)
	rule("onError", s.OnError != "", call, `"call"`)
	rule("raw", s.Raw, call, `"call"`)
	rule("await", s.Await != nil, call || group || routine, `"call" or "steps"`)
	rule("wait", s.Wait != "", !returns && !routine && (!call || each) && !while && !s.InTurn, `"let", plain "steps", or "each" side by side`)
	rule("output", s.Output != "", group || routine, `"steps"`)
	rule("else", s.Else != nil, group && s.If != "" && !loop, `"if" and "steps" that are not a loop`)
	rule("catch", s.Catch != nil, group && !loop && s.Else == nil, `"steps" that are not a loop and have no "else"`)
	rule("catchAs", s.CatchAs != "", s.Catch != nil, `"catch"`)
	rule("finally", s.Finally != nil, group && !loop && s.Else == nil, `"steps" that are not a loop and have no "else"`)
	b.checkDepth(s, at)
	if (loop || routine) && s.Max < 1 {
		b.report(at, "missing-max", `give it "max", the most times that it may run`, "step %q repeats with no bound", s.ID)
	}
	if s.OnError != "" && s.OnError != Fail && s.OnError != Skip {
		b.report(at, "bad-step", `write "fail" or "skip"`, "step %q has onError %q", s.ID, s.OnError)
	}
	if s.Wait != "" && !slices.Contains([]Wait{WaitOne, WaitAll, WaitSettled, WaitAny, WaitRace}, s.Wait) || each && s.Wait == WaitOne {
		b.report(at, "bad-step", `write "all", "settled", "any" or "race" for a list, and "one" for one handle`,
			"step %q has wait %q", s.ID, s.Wait)
	}
}

func (b *builder) misfit(s *graph.Step, field, needs string) {
	b.report(s, "bad-step", "it goes with "+needs, "step %q cannot have %q", s.ID, field)
}
