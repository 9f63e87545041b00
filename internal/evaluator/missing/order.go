package missing

import (
	"cmp"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

// This file finds the dates that are only put in order, so that their unit does not matter.

// OrderedWith gives another read of a field with the same name, if the Date that is made of this one is only
// compared with a Date of that, or taken from it to sort. Otherwise it gives nil.
func (s *Script) OrderedWith(field *tree.Member) (other *tree.Member) {
	var date tree.Node = field
	if chain, ok := s.parents[date].(*tree.Chain); ok {
		date = chain
	}
	for s.PassedTo(date) != "" { // as in new Date(Number(message.ts))
		date = s.parents[date]
	}
	uses := []tree.Node{date}
	if v := s.given(s.timeOf(date)); v != nil {
		uses = few(v.reads)
	}
	for _, use := range uses {
		use = s.timeOf(use)
		if plus, ok := s.parents[use].(*tree.Unary); ok && plus.Op == tree.Plus {
			use = plus
		}
		gap, ok := s.parents[use].(*tree.Binary)
		if !ok || !gap.Op.IsOrder() && (gap.Op != tree.Subtract || !s.sortsBy(gap)) {
			return nil
		}
		if other = s.likeIn(gap, field); other == nil {
			return nil
		}
	}
	return other
}

// timeOf gives the call of getTime on a date, or the date if there is none.
func (s *Script) timeOf(date tree.Node) tree.Node {
	if method, ok := s.parents[date].(*tree.Member); ok && method.Name == "getTime" {
		return s.parents[method]
	}
	return date
}

// likeIn gives another read of a field with the same name in n, or in what its variables are declared with. It may give nil.
func (s *Script) likeIn(n tree.Node, field *tree.Member) (like *tree.Member) {
	tree.Contains(n, func(part tree.Node) bool {
		_, named := holderOf(part)
		if first := s.DeclaredAs(part); named && first != part {
			like = anotherIn(first, field)
		}
		return like != nil
	})
	return cmp.Or(anotherIn(n, field), like)
}

// sortsBy reports whether only the sign of a difference counts, since it is the result of a sort's comparator.
func (s *Script) sortsBy(gap tree.Node) bool {
	isSorter := func(fn tree.Node) bool {
		call, ok := s.parents[fn].(*tree.MethodCall)
		return ok && (call.Method.Name == "sort" || call.Method.Name == "toSorted")
	}
	fn := s.functionAround(gap)
	if fn == nil || s.numericUse(gap) != nil || s.isArgument(gap) {
		return false
	}
	v := s.given(fn)
	return isSorter(fn) || v != nil && slices.ContainsFunc(few(v.reads), isSorter)
}

// functionAround gives the innermost function that n is in, or nil.
func (s *Script) functionAround(n tree.Node) tree.Node {
	for ; n != nil; n = s.parents[n] {
		if _, ok := n.(*tree.Function); ok {
			break
		}
	}
	return n
}
