package missing

import (
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Pick is a test that chooses the items to go on with, and goes the same way for each that lacks a field.
type Pick struct {
	// All is set if it lets each of them through. Otherwise it lets none.
	All bool
	// Branch is the step that the test guards. It is nil if the test stands before all that is done with an item, as that of a filter does.
	Branch *graph.Step
}

// Picks lists those that the want of a field decides by itself.
func (s *Script) Picks(read Read) (picks []Pick) {
	without, with := s.with(read, js.Undefined), s.with(read, true)
	for _, site := range s.sites(read.Member) {
		test := without.fold(site, 0)
		if !s.isTest(site) || !test.differsFrom(with.fold(site, 0)) || without.all(s.guards(site), 0).isFalse() {
			continue
		}
		switch step := s.steps[site]; {
		case s.skipsItem(site):
			picks = append(picks, Pick{All: !test.truth})
		case s.keepsItem(site):
			picks = append(picks, Pick{All: test.truth})
		case step != nil && step.If != nil && step.If.Root == site && step.Verb != graph.Return && step.Else == nil:
			picks = append(picks, Pick{All: test.truth, Branch: step})
		}
	}
	return picks
}

// skipsItem reports whether a test is that of an if whose branch is a bare continue.
func (s *Script) skipsItem(test tree.Node) bool {
	if choice, ok := s.parents[test].(*tree.If); ok {
		jump, leaves := choice.Then.(*tree.Jump)
		return choice.Test == test && leaves && jump.Continue
	}
	step := s.steps[test]
	return step != nil && step.Verb == graph.Return && step.From != nil && step.From.Each != nil && !step.Break && !step.Throw && step.If != nil && step.If.Root == test
}

// keepsItem reports whether a test is a callback's, as of filter or find, or that of an if with no else which is all of a loop's body.
func (s *Script) keepsItem(test tree.Node) bool {
	switch parent := s.parents[test].(type) {
	case *tree.Function:
		return true
	case *tree.If:
		_, isBody := s.parents[parent].(*tree.ForOf)
		if step := s.steps[parent]; step != nil && step.Parent != nil && step.Parent.Each != nil {
			isBody = len(step.Parent.Body.Steps) == 1
		}
		return isBody && (parent.Else == nil || tree.IsNullish(parent.Else))
	}
	return false
}
