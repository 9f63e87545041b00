package flow

import "github.com/callplan/callplan/internal/evaluator/tree"

// A target is a loop, a label or a function body. control holds what decides a jump to it, and so
// whether each statement in it runs. value holds what the jumps carry.
type target struct{ control, value *node }

// enter gives the context inside a node that jumps may leave.
func (r reader) enter(c context, n tree.Node) context {
	c.control = r.union(r.newNode(), c.control)
	r.taint(c.thrown, c.control)
	r.targets[n] = target{c.control, r.newNode()}
	return c
}

func (r reader) local(b *tree.Binding) *node {
	if b != nil && r.locals[b] == nil {
		r.locals[b] = r.newNode()
	}
	return r.locals[b]
}

func (r reader) function(n *tree.Function) *node {
	f, value := r.newFunction(len(n.Params))
	inside := context{entry: f.entry, thrown: f.thrown, span: newSpan(forever)}.inNewThread()
	for i, param := range n.Params {
		r.locals[param] = r.declare(inside, f.params[i])
	}
	if f.this = r.local(n.This); n.Rest != nil {
		f.rest = r.newNode()
		r.locals[n.Rest] = r.newList(f.rest)
	}
	inside = r.enter(inside, n)
	r.copy(f.result, r.value(inside, n.Body), r.targets[n].value)
	return value
}

// change stores in a place what update makes of its old value, in the context that update gives.
func (r reader) change(c context, place tree.Place, update func(old *node) (*node, context)) *node {
	member, isMember := place.Target.(*tree.Member)
	if !isMember {
		value, c := update(r.value(c, place.Target))
		r.span = nil // This is to be the variable's own node.
		variable := r.value(c, place.Target)
		r.copy(variable, value)
		r.assignments = append(r.assignments, assignment{variable, c})
		return value
	}
	base, _ := r.base(c, member)
	key, computed := r.key(c, member.Key)
	object := r.union(base, computed)
	old := r.read(object, key)
	value, c := update(old)
	r.write(c, object, key, value)
	r.taint(c.thrown, old, value)
	return value
}

func (r reader) try(c context, n *tree.Try) *node {
	inside := c
	inside.thrown = r.newNode()
	inside.control = r.sourcesOf(c.control, inside.thrown)
	value := r.union(r.value(inside, n.Body), r.sourcesOf(inside.thrown))
	if n.Catch != nil {
		r.copy(r.local(n.Caught), inside.thrown)
		r.copy(value, r.value(r.branch(c, inside.thrown), n.Catch))
	} else {
		r.copy(c.thrown, inside.thrown)
	}
	r.value(c, n.Finally)
	return value
}
