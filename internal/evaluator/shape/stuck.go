package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find a loop that goes on while there are more pages, and never asks for the next.

// judgeProgress checks each call in a while loop. It comes after the last pass, when all assignments are known.
func (c *checker) judgeProgress() {
	for _, s := range c.plan.Calls {
		loop := missing.WhileAround(s)
		if loop == nil || s.Raw || s.Args != nil && c.argumentsVary(s, loop) {
			continue
		}
		from := c.tool(s.Tool)
		takes := lists.Filter(argumentsOf(from), asksForPage)
		if takes == nil || c.isBorrowed(s) {
			continue
		}
		c.spend(len(c.plan.Steps))
		others := lists.Filter(c.plan.Calls, func(other *graph.Step) bool { return other != s && missing.IsInside(other, loop) })
		end := c.pagingThatEnds(loop, from)
		if end == nil || slices.ContainsFunc(others, func(other *graph.Step) bool { return other.Tool == s.Tool }) {
			continue
		}
		// A loop that writes or waits may mean to take the first page until none is left. It then has no use for a cursor or a counter.
		mayDrain := slices.ContainsFunc(others, c.writes) || slices.ContainsFunc(c.plan.Steps, func(s *graph.Step) bool { return s.Verb == graph.Routine })
		if mayDrain && !c.keepsCursor(loop, end) && !sendsVariable(s, takes) {
			continue
		}
		c.here = context{step: s}
		c.report(place{context: c.here}, CodePaging, false, c.askForNext(from, takes),
			"%s is sent the same arguments at each turn of the loop, so it may give the same page again", from.name)
	}
	c.here = context{}
}

// isBorrowed reports whether a step is in the copy of a script tool.
func (c *checker) isBorrowed(s *graph.Step) bool {
	return s != nil && (s.Body != nil && len(s.Body.Steps) > 0 && isEntry(s.Body.Steps[0]) || c.isBorrowed(s.Parent))
}

// argumentsVary reports whether those of a call may change from one turn of a loop to the next.
func (c *checker) argumentsVary(call, loop *graph.Step) bool {
	return slices.ContainsFunc(call.Args.Exprs(), func(x *eval.Expr) bool { return !c.isSteady(x.Root, loop) })
}

// isSteady reports whether n surely has the same value at each turn of a loop.
func (c *checker) isSteady(n tree.Node, loop *graph.Step) bool {
	c.spend(1)
	switch root := tree.RootOf(n).(type) {
	case *tree.Variable:
		owner := c.plan.Owner(root.Origin)
		if m, ok := tree.Unchained(n).(*tree.Member); ok && !c.staysAsGiven(m) {
			return false
		}
		value, _ := c.peek(n)
		return !c.variable(root.Origin).reassigned && value.objects == nil && !value.has(isUnknown) && owner != loop && !missing.IsInside(owner, loop)
	case *tree.Literal, *tree.Object, *tree.Array:
		return root == n && !slices.ContainsFunc(tree.Children(n), func(part tree.Node) bool { return !c.isSteady(part, loop) })
	}
	return false
}

// staysAsGiven reports whether n is a field of an answer or of the input, and is not one in which a script would keep its place.
func (c *checker) staysAsGiven(n *tree.Member) bool {
	holder, _ := c.peek(n.Object)
	return isPlainPath(n) && holder.onlyObjects(func(o *object) bool { return o.schema != nil }) &&
		!asksForPage(n.Name) && suggest.PagingOf(n.Name) == suggest.NotPaging && !c.links().Changes(n)
}

// pagingThatEnds finds the read of a tool's cursor or flag on which it rests whether a loop goes on. It gives nil if there is none.
func (c *checker) pagingThatEnds(loop *graph.Step, from *source) (end *tree.Member) {
	ends := func(n tree.Node) bool {
		m, ok := n.(*tree.Member)
		if !ok || suggest.PagingOf(m.Name) == suggest.NotPaging || suggest.PagingOf(m.Name) > suggest.LastFlag {
			return false
		}
		if page, _ := c.peek(m.Object); page.from != nil && page.from.tool == from.tool && c.links().EndsOn(loop, m) {
			end = m
		}
		return end != nil
	}
	_ = c.search(body{loop.While.Root, loop.Body}, ends) || c.search(body{block: loop.Next}, ends)
	return end
}

// keepsCursor reports whether a loop assigns the read of a cursor to a variable.
func (c *checker) keepsCursor(loop *graph.Step, read *tree.Member) bool {
	return suggest.PagingOf(read.Name) == suggest.Cursor && c.search(body{block: loop.Body}, func(n tree.Node) bool {
		assign, ok := n.(*tree.Assign)
		return ok && tree.Contains(assign.Value, func(part tree.Node) bool { return part == read })
	})
}

// sendsVariable reports whether a call gives a variable for one of the arguments.
func sendsVariable(call *graph.Step, arguments []string) bool {
	return call.Args != nil && call.Args.Shape != nil && slices.ContainsFunc(arguments, func(name string) bool {
		i := slices.Index(call.Args.Shape.Keys(), name)
		return i >= 0 && call.Args.Items[i].Expr != nil
	})
}
