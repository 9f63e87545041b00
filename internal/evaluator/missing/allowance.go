package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

// These tell whether a script expects an odd value.

// AllowsFor reports whether the script tests or has a default for what n reads, in any place where it reads a field of that name.
func (s *Script) AllowsFor(n *tree.Member) bool {
	return s.isGuarded(n) || s.anyRead(n, s.isGuarded)
}

// anyRead reports whether another read of a field with the name of n passes test. It may be in another callback.
func (s *Script) anyRead(n *tree.Member, test func(*tree.Member) bool) bool {
	others := s.members[n.Name]
	return len(others) > mostUses || slices.ContainsFunc(others, func(other *tree.Member) bool { return other != n && test(other) })
}

// isGuarded reports whether the value that n reads is tested for being there, or gives way to another if it is not.
func (s *Script) isGuarded(n *tree.Member) bool {
	uses := []tree.Node{n}
	if v := s.given(n); v != nil {
		uses = few(v.reads)
	}
	return slices.ContainsFunc(uses, func(use tree.Node) bool {
		if chain, ok := s.parents[use].(*tree.Chain); ok {
			use = chain
		}
		switch parent := s.parents[use].(type) {
		case *tree.Member:
			return parent.Optional
		case *tree.Unary:
			return parent.Op == tree.Not || parent.Op == tree.TypeOf
		case *tree.Call:
			return isBoolean(parent)
		case *tree.Binary:
			return parent.Op.ShortCircuits() || tree.IsNullish(parent.Left) || tree.IsNullish(parent.Right)
		}
		return s.isTest(use)
	})
}

// LooksInto reports whether the script reads a part of the field that n reads, or asks for its type, and so may allow for two forms of it.
func (s *Script) LooksInto(n *tree.Member) bool {
	return s.anyRead(n, func(other *tree.Member) bool {
		asks, isUnary := s.parents[other].(*tree.Unary)
		return s.isPartRead(other) || isUnary && asks.Op == tree.TypeOf
	})
}

// TestsForNaN reports whether the script names isNaN, isFinite or isInteger.
func (s *Script) TestsForNaN() bool { return s.testsForNaN }

func isTestForNaN(name string) bool {
	return name == "isNaN" || name == "isFinite" || name == "isInteger"
}

// HasDefaultForNaN reports whether some arithmetic in the script is the left side of an ||.
func (s *Script) HasDefaultForNaN() bool {
	for n, parent := range s.parents {
		sum, isSum := n.(*tree.Binary)
		if or, ok := parent.(*tree.Binary); ok && isSum && or.Op == tree.Or && or.Left == n && slices.Contains([]tree.Operator{tree.Subtract, tree.Multiply, tree.Divide}, sum.Op) {
			return true
		}
	}
	return false
}

// AllowsForNullDate reports whether it does no harm that the Date which made gives is that of 1970, because field is null.
// It does none if the script tests that field too, sorts by it, or asks whether it is recent.
func (s *Script) AllowsForNullDate(made *tree.Call, field *tree.Member) bool {
	if s.AllowsFor(field) {
		return true
	}
	date := s.timeOf(made)
	uses := []tree.Node{date}
	if v := s.given(date); v != nil {
		uses = few(v.reads)
	}
	return slices.ContainsFunc(uses, func(use tree.Node) bool {
		gap, ok := s.parents[use].(*tree.Binary)
		if !ok || gap.Op != tree.Subtract {
			return s.isSide(use, true)
		}
		return anotherIn(gap, field) != nil || s.isSide(gap, gap.Left == use)
	})
}

// anotherIn gives another read in n of a field with that name, or nil.
func anotherIn(n tree.Node, field *tree.Member) (other *tree.Member) {
	tree.Contains(n, func(part tree.Node) bool {
		if m, ok := part.(*tree.Member); ok && m != field && m.Name == field.Name {
			other = m
		}
		return other != nil
	})
	return other
}

// isSide reports whether n is the side of a comparison that must be the greater, or else the one that must be the less.
func (s *Script) isSide(n tree.Node, greater bool) bool {
	order, ok := s.parents[n].(*tree.Binary)
	return ok && order.Op.IsOrder() && (order.Left == n) == (order.Op >= tree.Greater) == greater
}

// IsComparedAgain reports whether the comparison n of a field is one side of an &&, whose other side reads that field too.
func (s *Script) IsComparedAgain(n *tree.Binary, field *tree.Member) bool {
	both, ok := s.parents[n].(*tree.Binary)
	return ok && both.Op == tree.And && tree.Contains(both, func(other tree.Node) bool { return other != field && tree.SamePath(other, field) })
}

// Multiplies reports whether the script multiplies a field with the name of n, in some other place.
func (s *Script) Multiplies(n *tree.Member) bool {
	return s.anyRead(n, func(other *tree.Member) bool {
		product, ok := s.parents[other].(*tree.Binary)
		return ok && product.Op == tree.Multiply
	})
}
