package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

// AllowsForNullDate reports whether it does no harm that the Date which made gives is that of 1970, because field is null.
// It does none if the script tests that field too, or asks only whether the date is the later of two.
func (s *Script) AllowsForNullDate(made *tree.Call, field *tree.Member) bool {
	isTested := func(other *tree.Member) bool {
		return other != field && other.Name == field.Name && slices.ContainsFunc(s.sites(other), func(site tree.Node) bool { return site != other || s.isTest(site) })
	}
	for _, v := range s.variables { // The test may be in another callback.
		if s.left -= len(v.fields); s.left < 0 || slices.ContainsFunc(v.fields, isTested) {
			return true
		}
	}
	var date tree.Node = made
	if method, ok := s.parents[made].(*tree.Member); ok && method.Name == "getTime" {
		date = s.parents[method]
	}
	uses := []tree.Node{date}
	if v := s.given(date); v != nil {
		uses = few(v.reads)
	}
	return !slices.ContainsFunc(uses, func(use tree.Node) bool { return !s.isLaterSide(use) })
}

// isLaterSide reports whether n is the side of a comparison that must be the greater.
func (s *Script) isLaterSide(n tree.Node) bool {
	order, ok := s.parents[n].(*tree.Binary)
	return ok && (order.Left == n && (order.Op == tree.Greater || order.Op == tree.GreaterOrEqual) || order.Right == n && (order.Op == tree.Less || order.Op == tree.LessOrEqual))
}
