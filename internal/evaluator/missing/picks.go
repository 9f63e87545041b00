package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Pick is what becomes of a test that chooses the items to go on with, if they all lack a field.
type Pick uint8

// The picks.
const (
	// Undecided is of a test that has more to go by, and of any that does not choose items.
	Undecided Pick = iota
	// NonePicked is of one that lets no item through.
	NonePicked
	// AllWritten is of one that lets each through, ahead of a write. With no write to follow, that does no harm.
	AllWritten
)

// Pick says what the want of a field does by itself. isWrite tells the calls that change something.
func (s *Script) Pick(read Read, isWrite func(*graph.Step) bool) Pick {
	without, with := s.with(read, js.Undefined), s.with(read, true)
	for _, site := range s.sites(read.Member) {
		test, step := without.fold(site, 0), s.stepOf(site)
		if !s.isTest(site) || !test.differsFrom(with.fold(site, 0)) || without.all(s.guards(site), 0).isFalse() {
			continue
		}
		skips := s.skipsItem(site)
		if !skips && !s.keepsItem(site) || !s.comesFirst(site, isWrite) {
			continue
		}
		if test.truth == skips {
			return NonePicked
		}
		s.left -= len(s.plan.Steps)
		if step != nil && slices.ContainsFunc(s.plan.Steps[slices.Index(s.plan.Steps, step):], isWrite) {
			return AllWritten
		}
	}
	return Undecided
}

// skipsItem reports whether a test is that of an if whose branch is a bare continue.
func (s *Script) skipsItem(test tree.Node) bool {
	if choice, ok := s.parents[test].(*tree.If); ok {
		return isContinue(choice.Then)
	}
	step := s.steps[test]
	return step != nil && step.Verb == graph.Return && step.From != nil && step.From.Each != nil && !step.Break && !step.Throw &&
		(step.Value == nil || tree.IsNullish(step.Value.Root))
}

// keepsItem reports whether a test is that of a callback, or of an if with no else that ends a loop's body.
func (s *Script) keepsItem(test tree.Node) bool {
	endsBody := func(step *graph.Step) bool {
		return step != nil && step.Parent != nil && step.Parent.Each != nil && step.Parent.Body.Steps[len(step.Parent.Body.Steps)-1] == step
	}
	switch parent := s.parents[test].(type) {
	case nil:
		step := s.steps[test]
		return endsBody(step) && step.Verb != graph.Return && step.Else == nil && step.While == nil
	case *tree.Function: // A search that has a default, as in find(…) ?? first, allows for no match.
		choice, ok := s.parents[s.parents[parent]].(*tree.Binary)
		return !ok || choice.Op != tree.Coalesce && choice.Op != tree.Or
	case *tree.If:
		_, isBody := s.parents[parent].(*tree.ForOf)
		return (isBody || endsBody(s.steps[parent])) && (parent.Else == nil || tree.IsNullish(parent.Else))
	}
	return false
}

// comesFirst reports whether nothing is done with an item before the test, other than to read.
func (s *Script) comesFirst(test tree.Node, isWrite func(*graph.Step) bool) bool {
	for n := test; s.parents[n] != nil; n = s.parents[n] {
		switch parent := s.parents[n].(type) {
		case *tree.Function, *tree.ForOf:
			return true
		case *tree.Block:
			s.left -= len(parent.Statements)
			if slices.ContainsFunc(parent.Statements[:slices.Index(parent.Statements, n)], func(earlier tree.Node) bool { _, declares := earlier.(*tree.Let); return !declares }) {
				return false
			}
		}
	}
	step := s.stepOf(test)
	if step == nil || step.Parent == nil || step.Parent.Body == nil || !slices.Contains(step.Parent.Body.Steps, step) {
		return false
	}
	s.left -= step.Place
	return !slices.ContainsFunc(step.Parent.Body.Steps[:step.Place], func(earlier *graph.Step) bool {
		return earlier.Updates || earlier.Blocks() != nil || isWrite(earlier)
	})
}
