package shape

import (
	"fmt"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A value of the wrong kind in a helper is as likely to be its caller's mistake, as when two arguments are swapped. A hint
// that only suits the helper to that value would then lead to a wrong result.

// blameCaller gives the hint for the value of n, with a word on the call if n is a helper's parameter.
func (c *checker) blameCaller(n tree.Node, hint string) string {
	if line := c.lineThatPassed(n); line > 0 && !strings.HasPrefix(hint, `did you mean "`) { // which corrects a spelling
		return fmt.Sprintf("first check the argument on line %d; if that is right: %s", line, hint)
	}
	return hint
}

// lineThatPassed gives the line of a call that has the value of n as an argument, or 0.
func (c *checker) lineThatPassed(n tree.Node) int {
	if held := c.cellOf(n); held != nil && held.passedOn > 0 && !held.reassigned {
		return int(held.passedOn)
	}
	helper := c.here.step
	for helper != nil && !isHelperCopy(helper) {
		helper = helper.Parent
	}
	// A copy has the arguments in place of the parameters.
	_, isLiteral := n.(*tree.Literal)
	if v, ok := n.(*tree.Variable); helper != nil && (isLiteral || ok && !isWithin(c.plan.Owner(v.Origin), helper)) {
		return helper.Line
	}
	return 0
}

// isHelperCopy reports whether a step holds the body of a helper. It stands on the line of the call, and the body elsewhere.
func isHelperCopy(s *graph.Step) bool {
	if s.Verb != graph.Group || s.Each != nil || s.While != nil || len(s.Body.Steps) == 0 {
		return false
	}
	last := s.Body.Steps[len(s.Body.Steps)-1]
	return last.Line < s.Line || (s.Wait != "" || s.Detached) && s.Body.Steps[0].Line > s.Line+1
}

// isWithin reports whether s, which may be nil, is inside the step group.
func isWithin(s, group *graph.Step) bool {
	for s != nil && s != group {
		s = s.Parent
	}
	return s != nil
}
