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

// holds reports whether the hint is of use, given the rest of the script.
func (m miss) holds(script *graph.Plan) bool {
	has := func(test func(tree.Node) bool) bool { _, found := script.Root.Find(test); return found }
	// is reports whether a node is the read, a choice that has it, or a variable that is declared with one.
	isRead := func(n tree.Node) bool { return slices.Contains(alternatives(n), tree.Node(m.read)) }
	is := func(n tree.Node) bool {
		v, named := n.(*tree.Variable)
		return isRead(n) || named && isRead(script.ValueOf(v.Var))
	}
	switch {
	case has(m.fallsBackIn):
		return false
	case m.kind == ofPaging:
		// A cursor that is read only to be sent back does not end the loop in place of a flag.
		way, offered := suggest.PagingOf(m.Field), m.near[0]
		makesUp := way == suggest.LastFlag || way == suggest.PagingOf(offered[len(offered)-1])
		return !has(func(n tree.Node) bool {
			return makesUp && m.readsOffered(n) || allowsUndefined(n, is) && (way != suggest.Cursor || len(alternatives(n)) > 1)
		})
	case m.kind == ofSuccess && suggest.IsStatus(m.Field):
		return has(func(n tree.Node) bool { b, ok := n.(*tree.Binary); return ok && tree.IsSuccess(b.Right) && is(b.Left) })
	case m.kind == ofSuccess:
		return !has(func(n tree.Node) bool { return allowsUndefined(n, is) })
	case m.kind == ofBlocks:
		return has(func(n tree.Node) bool {
			use, isMember := n.(*tree.Member)
			loop, isLoop := n.(*tree.ForOf)
			return isMember && isOfList(use.Name) && is(use.Object) || isLoop && is(loop.Iterable)
		}) || slices.ContainsFunc(script.Steps, func(s *graph.Step) bool { return s.Each != nil && is(s.Each.Root) })
	}
	return true
}

// allowsUndefined reports whether n tells a flag that is absent from one that is false, or has something else to go by.
func allowsUndefined(n tree.Node, isFlag func(tree.Node) bool) bool {
	if unary, ok := n.(*tree.Unary); ok {
		return unary.Op == tree.TypeOf && isFlag(unary.Value)
	}
	b, ok := n.(*tree.Binary)
	if ok && b.Op == tree.And { // as in !r.ok && !r.id
		left, _ := b.Left.(*tree.Unary)
		right, _ := b.Right.(*tree.Unary)
		return left != nil && right != nil && (isFlag(left.Value) || isFlag(right.Value))
	}
	if ok && b.Op == tree.Or && isFlag(b.Right) {
		return true
	}
	if !ok || !isFlag(b.Left) {
		return false
	}
	other, isLiteral := b.Right.(*tree.Literal)
	switch b.Op {
	case tree.Equal, tree.NotEqual, tree.LooseEqual:
		return isLiteral && other.Value != js.Value(true)
	case tree.Or, tree.Coalesce, tree.Default:
		return !isLiteral || js.Truthy(other.Value)
	}
	return false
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

// fallsBackIn reports whether n allows for both names, as in page.nextCursor ?? page.next_cursor.
func (m miss) fallsBackIn(n tree.Node) bool {
	options := alternatives(n)
	if choice, ok := n.(*tree.If); ok && choice.Else != nil { // as in c.name ? c.name : c.first_name
		options = append(alternatives(choice.Test), choice.Else)
	}
	isRead := func(option tree.Node) bool {
		if test, ok := option.(*tree.Binary); ok && !test.Op.ShortCircuits() { // as in a.state === "x" || a.status === "x"
			option = tree.Unchained(test.Left)
		}
		return option == m.read
	}
	return slices.ContainsFunc(options, isRead) && slices.ContainsFunc(options, func(other tree.Node) bool {
		return !isRead(other) && (tree.Contains(other, m.readsOffered) || suggest.EndsInWord(tree.Describe(other), m.Field))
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
