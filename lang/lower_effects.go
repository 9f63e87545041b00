package lang

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// A static is a tool, a group of tools, or a function that acts. The compiler knows which one it
// is at each use, and so needs no value for it.
type static struct {
	// path is the way to a tool from `tools`.
	path []string
	// guessed marks `tools` where it came from a guessed parameter. Only names can be read from it.
	guessed bool
	// function is a helper, and env the variables that it sees.
	function *node
	env      *env
	// routine, if set, names the routine that a generator or its visit has become.
	routine *node
}

// acts reports whether n holds a tool or an await, and so cannot be one expression.
func (l *lowerer) acts(n *node) bool {
	l.spend(n.at, 1)
	switch n.kind {
	case kindAwait, kindTool:
		return true
	case kindRef:
		s := l.env.find(n.binding)
		return s != nil && s.static != nil
	}
	for _, kid := range n.kids {
		if l.acts(kid) {
			return true
		}
	}
	return false
}

// escapes reports whether n jumps to a block of steps around it.
func (l *lowerer) escapes(n *node) bool {
	if n.kind == kindJump {
		if _, ok := l.blocks[n.target]; ok {
			return true
		}
	}
	return n.kind >= kindBlock && slices.ContainsFunc(n.kids, l.escapes)
}

// findStatics marks the variables of e that are tools or helpers. One may lean on a later one, so
// it goes round until it finds no more.
func (l *lowerer) findStatics(e *env) {
	for found := true; found; {
		found = false
		for i, b := range e.scope.bindings {
			if value := b.known(); value != nil && e.slots[i].static == nil {
				e.slots[i].static = l.staticFor(b, value)
				found = found || e.slots[i].static != nil
			}
		}
	}
}

// staticFor gives what b stands for when it is given value, or nil if it needs a value of its own.
func (l *lowerer) staticFor(b *binding, value *node) *static {
	if s := l.staticOf(value); s != nil && !b.assigned && (s.function == nil || !b.escapes() && (b.generator != nil || !l.recurs(b))) {
		s.guessed = s.guessed || b.guessed
		return s
	}
	return nil
}

// staticOf gives the tool or helper that n is, or nil.
func (l *lowerer) staticOf(n *node) *static {
	switch n.kind {
	case kindTool:
		if n.text == "" {
			return l.statics.One()
		}
		return l.toolAt(nil, n.text)
	case kindRef:
		if s := l.env.find(n.binding); s != nil {
			return s.static
		}
	case kindFunction:
		if l.acts(n) {
			return &static{function: n, env: l.env}
		}
	case kindChain:
		return l.staticOf(n.kids[0])
	case kindMember, kindIndex:
		switch group := l.staticOf(n.kids[0]); {
		case group == nil || group.function != nil:
		case n.kind == kindMember && l.isMethodOfTool(group.path, n.text):
		case n.kind == kindMember:
			return l.toolAt(group.path, n.text)
		case l.constantOf(n.kids[1]).kind == kindText:
			return l.toolAt(group.path, l.constantOf(n.kids[1]).text)
		}
	case kindCall:
		if object, name, args := n.method(); name == "bind" && len(args) <= 1 && !slices.ContainsFunc(args, l.isEvaluated) {
			return l.toolOf(object)
		}
	case kindLogical:
		if n.text == "default" && l.constantOf(n.kids[0]).is(kindLiteral, "undefined") {
			return l.staticOf(n.kids[1])
		} else if n.text == "default" {
			return l.staticOf(n.kids[0])
		}
	}
	return nil
}

// toolAt gives the tool, or the group of tools, that has a name in a group.
func (l *lowerer) toolAt(group []string, name string) *static {
	s := l.statics.One()
	s.path = append(append(l.paths.Take(len(group) + 1)[:0], group...), name)
	return s
}

// toolOf gives the single tool that n is, or nil.
func (l *lowerer) toolOf(n *node) *static {
	if s := l.staticOf(n); s != nil && s.function == nil {
		if _, ok := l.options.Tools.Resolve(s.path...); ok {
			return s
		}
	}
	return nil
}

// isEvaluated reports whether it would matter if n were left out.
func (l *lowerer) isEvaluated(n *node) bool { return n.kind != kindLiteral && l.staticOf(n) == nil }

// constantOf gives the literal that the variable n always is, or else n.
func (l *lowerer) constantOf(n *node) *node {
	if n.kind != kindRef {
		return n
	}
	value := n.binding.known()
	if s := l.env.find(n.binding); s != nil && s.alias != nil {
		value = s.alias
	}
	if value != nil && (value.kind == kindText || value.kind == kindLiteral) {
		return value
	}
	return n
}

// isPromise reports whether n surely gives a promise that calls are behind.
func (l *lowerer) isPromise(n *node) bool {
	if n.kind != kindCall || !l.acts(n) {
		return false
	}
	object, name, _ := n.method()
	return l.staticOf(n.kids[0]) != nil || object.isGlobal("Promise") || js.Named(name).Callback(js.CallsLater) != nil
}

// isStable reports whether n gives the same value, and cannot fail, whenever it is evaluated.
func (l *lowerer) isStable(n *node) bool {
	switch n.kind {
	case kindLiteral, kindText, kindFunction:
		return true
	case kindName:
		return n.builtin || n.fixed
	case kindRef:
		s := l.env.find(n.binding)
		return !n.binding.assigned && s != nil && (s.declared || s.alias != nil)
	}
	return n.is(kindForm, "hole")
}

// save gives a stable node for the value that n has now.
func (l *lowerer) save(n *node) *node {
	if l.isStable(n) {
		return n
	}
	return l.let("", n)
}
