package sched

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file tells whether a script allows for the field that it missed, and so needs no hint.

// isOfUse reports whether the hint about a miss is, given the rest of the script.
func (m *Machine) isOfUse(found miss) bool {
	has := func(test func(tree.Node) bool) bool { _, is := m.plan.Root.Find(test); return is }
	return !has(found.fallsBackIn) && (!found.otherForm || !has(found.readsOffered))
}

// takesForList reports whether the script uses what it reads as a list.
func (m *Machine) takesForList(read *tree.Member) bool {
	// is reports whether a node is the read, a choice that has it, or a variable that is declared with one.
	isRead := func(n tree.Node) bool { return slices.Contains(alternatives(n), tree.Node(read)) }
	is := func(n tree.Node) bool {
		v, named := n.(*tree.Variable)
		return isRead(n) || named && isRead(m.plan.ValueOf(v.Var))
	}
	_, found := m.plan.Root.Find(func(n tree.Node) bool {
		use, isMember := n.(*tree.Member)
		loop, isLoop := n.(*tree.ForOf)
		return isMember && isOfList(use.Name) && is(use.Object) || isLoop && is(loop.Iterable)
	})
	return found || slices.ContainsFunc(m.plan.Steps, func(s *graph.Step) bool { return s.Each != nil && is(s.Each.Root) })
}

// isOfList reports whether a member of that name is wanted only of a list. The empty name is that of an index.
func isOfList(name string) bool {
	return name == "" || name == "at" || js.ArrayKind.Methods[name] != nil && js.StringKind.Methods[name] == nil
}

// readsOffered reports whether n reads a field that the hint offers.
func (m miss) readsOffered(n tree.Node) bool {
	read, ok := n.(*tree.Member)
	return ok && read != m.read && slices.ContainsFunc(m.near, func(path []string) bool {
		return strings.HasSuffix("."+strings.ReplaceAll(tree.Describe(read), "?.", "."), "."+dotted(path))
	})
}

// fallsBackIn reports whether n allows for both names, as in page.nextCursor ?? page.next_cursor, or !c.deleted && !c.deleted_at.
func (m miss) fallsBackIn(n tree.Node) bool {
	var one, other tree.Node
	if both, ok := n.(*tree.Binary); ok && both.Op.ShortCircuits() {
		one, other = both.Left, both.Right
	} else if choice, ok := n.(*tree.If); ok {
		one, other = choice.Test, choice.Else
	}
	hasRead := func(side tree.Node) bool {
		return tree.Contains(side, func(part tree.Node) bool { return part == m.read })
	}
	if hasRead(other) {
		one, other = other, one
	}
	return hasRead(one) && tree.Contains(other, func(part tree.Node) bool {
		like, ok := part.(*tree.Member)
		if ok && m.near != nil && tree.SamePath(like.Object, m.read.Object) {
			return m.readsOffered(part) || suggest.EndsInWord(like.Name, m.Field) || suggest.AreBothErrors(m.Field, like.Name) ||
				suggest.IsError(m.Field) && suggest.IsSuccessFlag(like.Name, "")
		}
		return m.readsOffered(part)
	})
}

// alternatives gives the operands of a || b ?? c.
func alternatives(n tree.Node) []tree.Node {
	n = tree.Unchained(n)
	if b, ok := n.(*tree.Binary); ok && (b.Op == tree.Or || b.Op == tree.Coalesce) {
		return append(alternatives(b.Left), alternatives(b.Right)...)
	}
	return []tree.Node{n}
}
