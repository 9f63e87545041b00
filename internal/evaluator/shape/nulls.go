package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A script often knows that a value is there, in a way that the checker cannot see. So null and undefined
// count only where nothing in the script could have ruled them out.

// nullable checks the read n of an answer's object that may be missing, for a default that stands one field too late.
func (c *checker) nullable(n *tree.Member, value shape) {
	next, _ := c.parent(n).(*tree.Member)
	if next == nil || next.Object != n || next.Optional {
		c.guarded.put(n.Name)
		return
	}
	choice, _ := c.parent(next).(*tree.Binary)
	if choice == nil || choice.Op != tree.Coalesce || choice.Left != next || c.guarded.has(n.Name) || c.here.idle {
		return
	}
	if inner, present := c.get(value, next.Name); present && inner.known() && !inner.has(nullish) {
		c.report(c.at(n), codeNull, false, "read from it with ?.", "%s may be missing, and then the read of %s throws before ?? applies", c.subject(n, value), quote(next.Name))
	}
}

// compareAbsence checks a strict comparison with null of a value that can only be undefined, or the other way round.
func (c *checker) compareAbsence(a operand, with tree.Node) {
	sought, other, words := isNull, isUndefined, [...]string{"undefined", "null"}
	if js.IsUndefined(with.(*tree.Literal).Value) {
		sought, other, words = isUndefined|isVoid, isNull, [...]string{"null", "undefined"}
	}
	if a.from != nil && c.endlessPaging(a, sought, words[1]) {
		return
	}
	// A field that was not null so far may be so next time, and a tool may send null for a field that it could leave out.
	if !a.known() || a.has(sought) || !a.has(other) || c.here.helper || sought == isNull && a.from != nil && !c.isLookup(a.node) && !c.skipsNull(a.node) {
		return
	}
	isValue := func(n tree.Node) bool { return tree.SamePath(n, a.node) }
	testsIt := func(n tree.Node) bool { return isValue(n) || isComparedWithUndefined(n) && tree.Contains(n, isValue) }
	if c.comparesWith != isNull|isUndefined && !slices.ContainsFunc(c.alternatives(c.path[len(c.path)-1], true), testsIt) {
		c.report(c.at(a.node), codeNeverEqual, false, "compare with == null or != null, which covers both",
			"%s is %s when there is none, so it is never %s", c.subject(a.node, a.shape), words[0], words[1])
	}
}

// isLookup reports whether n, or the variable that it is, holds what a built-in such as find gave.
func (c *checker) isLookup(n tree.Node) bool {
	_, ok := c.firstValue(n).(*tree.MethodCall)
	return ok
}

// skipsNull reports whether n reads with ?. a field that is always there, from what a tool may give as null.
func (c *checker) skipsNull(n tree.Node) bool {
	m, ok := tree.Unchained(n).(*tree.Member)
	if !ok || !m.Optional {
		return false
	}
	holder, _ := c.peek(m.Object)
	field, _ := c.get(holder, m.Name)
	return holder.declared() && holder.has(isNull) && !field.has(nullish)
}

// fitFirstNull checks an argument that may not be null, for a variable that still is when the call is first made.
func (c *checker) fitFirstNull(a argument, want shape) {
	v, ok := a.node.(*tree.Variable)
	if !ok {
		return
	}
	if first, ok := c.variable(v.Origin).first.(*tree.Literal); !ok || first.Value != nil {
		return
	}
	if !slices.ContainsFunc(c.here.step.Args.Exprs(), func(x *eval.Expr) bool { return x.Root == a.node }) {
		return // An expression around it may leave it out.
	}
	if s := c.here.step; !isInBranch(s) && c.firstUse(v) == s {
		c.misfit(a, false, "if the first call is to do without it, start it as undefined", c.named(a)+" must be "+c.describe(want)+", but "+c.subject(v, shape{})+" is null at the first call")
	}
}

// firstUse gives the first step that names a variable, or nil if that is not among the next few after its own.
func (c *checker) firstUse(v *tree.Variable) *graph.Step {
	const most = 20
	after := c.plan.Steps[v.Origin.Owner:]
	for _, s := range after[:min(len(after), most)] {
		for _, x := range s.Exprs() {
			if c.search(body{node: x.Root}, func(n tree.Node) bool { return tree.SamePath(n, v) }) {
				return s
			}
		}
	}
	return nil
}

func isInBranch(s *graph.Step) bool {
	return s.Within(func(s *graph.Step) bool { return s.If != nil })
}
