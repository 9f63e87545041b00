package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// A Judgement is what a script makes of an answer that lacks the flag or the status by which it tells success.
type Judgement uint8

// The judgements, from the least harm to the most.
const (
	// Unmoved is of a script that does as it would for a success, or goes by something else.
	Unmoved Judgement = iota
	// PassedOn is of one that only hands the flag on, as in its result.
	PassedOn
	// Failure is of one that takes the call for a failure.
	Failure
)

// Judge says what the script makes of a read that may be of such a flag or status, in an answer of the tool.
func (s *Script) Judge(read Read, tool string) (worst Judgement) {
	isStatus := suggest.IsStatus(read.Name)
	if !isStatus && !suggest.IsSuccessFlag(read.Name, tool) || s.LastName(read.Member) != read.Name || s.asksIfThere(read, isStatus) {
		return Unmoved
	}
	f := s.with(read, js.Undefined)
	f.uncounted = true
	for _, site := range s.sites(read.Member) {
		success := js.Value(true)
		if isStatus && !tree.Contains(site, func(n tree.Node) (found bool) { success, found = successIn(n); return found }) {
			continue
		}
		fine := *f
		fine.value = success
		without := f.fold(site, 0)
		_, isFlag := without.value.(bool)
		switch {
		case !without.differsFrom(fine.fold(site, 0)) || s.fallsBackOnWhole(site, read):
		case s.triesOtherForms(site, read, tool, without.truth), f.all(s.guards(site), 0).isFalse():
		case isFlag || s.isTest(site):
			return Failure
		default:
			worst = PassedOn
		}
	}
	return worst
}

// successIn gives the value of n if that is a status, written out, which says that a call went well: "ok", or 200.
func successIn(n tree.Node) (js.Value, bool) {
	literal, ok := n.(*tree.Literal)
	if !ok {
		return nil, false
	}
	text, _ := literal.Value.(string)
	code, _ := literal.Value.(float64)
	return literal.Value, suggest.IsSuccessWord(text) || 200 <= code && code < 300
}

// asksIfThere reports whether the script tests anywhere that the field is there, as it may around the test of its value.
func (s *Script) asksIfThere(read Read, isStatus bool) bool {
	var failure, success js.Value = false, true
	if isStatus {
		failure, success = "failed", "ok"
	}
	return slices.ContainsFunc(s.siblings(read), func(other *tree.Member) bool {
		return other.Name == read.Name && slices.ContainsFunc(s.sites(other), func(site tree.Node) bool {
			gives := func(v js.Value) result { return s.with(Read{other, read.Lacks}, v).fold(site, 0) }
			// Such a test tells nothing from a failure, and a failure from no success.
			without, failed, fine := gives(js.Undefined), gives(failure), gives(success)
			return s.isTest(site) && without.known && failed.known && fine.known && failed.truth == fine.truth && without.truth != fine.truth
		})
	})
}

// fallsBackOnWhole reports whether a test chooses between a part of the answer and all of it, as r.ok ? r.data : r does.
func (s *Script) fallsBackOnWhole(test tree.Node, read Read) bool {
	choice, ok := s.parents[test].(*tree.If)
	return ok && choice.Test == test && (tree.SamePath(choice.Then, read.Object) || tree.SamePath(choice.Else, read.Object))
}

// triesOtherForms reports whether the script has more to go by when a test has not found the flag: it tests a field that is
// there, or takes the flag for the sign of an envelope and can do without that. A branch that is taken for want of the flag, as
// in if (!r.ok) throw, has nothing more unless it lies behind such a test.
func (s *Script) triesOtherForms(test tree.Node, read Read, tool string, isTaken bool) bool {
	var testsPresent, readsPresent, unwraps bool
	isBehind := func(other tree.Node) bool {
		if before, at := s.steps[other], s.stepOf(test); before != nil && at != nil && before.Verb == graph.Return && !before.Throw && before.Parent == at.Parent && before.Place < at.Place {
			return true
		}
		return slices.ContainsFunc(s.guards(test), func(guard Test) bool { return guard.Node == other })
	}
	for _, other := range s.siblings(read) {
		if read.Lacks(other.Name) {
			unwraps = unwraps || other.Name != read.Name && suggest.IsWrapper(other.Name)
			continue
		}
		readsPresent = true
		testsPresent = testsPresent || slices.ContainsFunc(s.sites(other), func(site tree.Node) bool {
			_, negates := site.(*tree.Unary)
			return site != test && (s.isTest(site) || negates || suggest.IsSuccessFlag(other.Name, tool)) && (!isTaken || isBehind(site))
		})
	}
	return testsPresent || unwraps && !isTaken && (readsPresent || s.isUsedWhole(read.Object))
}

// isTest reports whether only the truth of n counts.
func (s *Script) isTest(n tree.Node) bool {
	switch parent := s.parents[n].(type) {
	case nil:
		step := s.steps[n]
		return step != nil && (step.If != nil && step.If.Root == n || step.While != nil && step.While.Root == n)
	case *tree.If:
		return parent.Test == n
	case *tree.Loop:
		return parent.Test == n
	case *tree.Function:
		call, ok := s.parents[parent].(*tree.MethodCall)
		return ok && js.IsMethod(call.Method.Name) &&
			js.Named(call.Method.Name).All(func(t *js.Traits) bool { return t.Callback != nil && t.Callback.Asks == js.AsksWhether })
	}
	return false
}

// RetriesFor reports whether a loop that sends the tool the same each time can be left if the field is there, and goes on for want of it.
func (s *Script) RetriesFor(read Read, tool string) bool {
	loop := LoopAround(s.stepOf(read.Member))
	calls := callsIn(loop, tool)
	if calls == nil || s.movingIn(loop, calls) != nil || slices.ContainsFunc(calls, func(call *graph.Step) bool { return s.takesFromPass(call, loop) }) {
		return false
	}
	without, with := s.with(read, js.Undefined), s.with(read, true)
	without.uncounted, with.uncounted = true, true
	return slices.ContainsFunc(Exits(loop), func(exit []Test) bool {
		taken := without.all(exit, 0)
		return taken.isFalse() && taken.differsFrom(with.all(exit, 0))
	})
}

// takesFromPass reports whether a call's arguments read a variable that each pass of a loop has anew.
func (s *Script) takesFromPass(call, loop *graph.Step) bool {
	return slices.ContainsFunc(call.Args.Exprs(), func(x *eval.Expr) bool {
		return slices.ContainsFunc(x.Reads, func(v *tree.Var) bool { return s.plan.Owner(v).IsPartOf(loop) })
	})
}
