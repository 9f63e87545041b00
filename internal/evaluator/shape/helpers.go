package shape

import (
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// blameCallers gives the hint of a report that has been placed, with a word on the calls if its value may be an argument.
func (c *checker) blameCallers(r *report) string {
	if r.value == nil || c.plan.Functions == nil {
		return r.Hint
	}
	if c.helpers == nil {
		c.helpers = append(graph.Functions{}, c.plan.Functions()...)
	}
	helper := c.helpers.Around(graph.Place{Line: r.Line, Column: r.Column})
	if helper == nil || !c.mayBePassed(r.value, helper) {
		return r.Hint
	}
	return c.helpers.BlameCallers(helper, r.Hint)
}

// mayBePassed follows n, which is in a helper, back through the variables that it is taken from. It reports false if that
// ends at an answer that the helper gets itself, or at a variable around it.
func (c *checker) mayBePassed(n tree.Node, helper *graph.Function) bool {
	const mostVariables = 8
	for range mostVariables {
		v, ok := tree.RootOf(n).(*tree.Variable)
		if !ok {
			return true
		}
		switch owner := c.plan.Owner(v.Origin); {
		case owner == nil || !helper.Holds(graph.Place{Line: owner.Line, Column: owner.Column}):
			// The copy of a helper has the arguments in place of the parameters, so a name that is not written there is one.
			return !helper.Reads[c.spell(v)]
		case owner.As == v.Origin:
			n = owner.Each.Root
		case owner.Verb == graph.Call:
			return false
		default:
			n = c.plan.ValueOf(v.Origin)
		}
	}
	return true
}
