package lang

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// base prints what stands before a dot or a bracket.
func (p *printer) base(n *node) {
	if n.kind == kindChain {
		p.form(absent, "group", n)
		return
	}
	p.expression(n, postfix)
}

func isWord(key string) bool { return tree.IsIdentifier(key) && key != "not" }

func (p *printer) dot(link *node, name string) {
	if p.advance(link); link.optional {
		p.write("?")
	}
	p.write(".", name)
}

func (p *printer) member(n *node) {
	object, named := n.kids[0], n.kind == kindMember && isWord(n.text)
	if !named || n.optional || object.kind != kindRef || object.binding != p.pointer {
		p.base(object)
	}
	if named {
		p.dot(n, n.text)
		return
	}
	if p.advance(n); n.optional {
		p.write("?.")
	}
	p.write("[")
	p.expression(keyOf(n), lowest+1)
	p.write("]")
}

// keyOf gives the key of a member or an index.
func keyOf(n *node) *node {
	if n.kind == kindIndex {
		return n.kids[1]
	}
	return text(n.at, n.text)
}

func (p *printer) call(n *node) {
	callee, args := n.kids[0], n.kids[1:]
	p.mayPassOptions = p.mayPassOptions || mayPassOptions(n)
	switch {
	case callee.kind == kindMember || callee.kind == kindIndex:
		if p.predicate(n) {
			return
		}
		name := callee.text
		if n.optional {
			name, args = "$callIf", slices.Insert(slices.Clone(args), 0, keyOf(callee))
		} else if callee.kind == kindIndex || !isWord(name) || name[0] == '$' || p.computesMethods && !js.IsMethod(name) && !callee.kids[0].builtin {
			name, args = "$call", slices.Insert(slices.Clone(args), 0, keyOf(callee))
		}
		p.base(callee.kids[0])
		p.dot(callee, name)
	case n.optional || hasOptionalLink(callee):
		// Written as a method, the call stays in its chain.
		p.base(callee)
		p.dot(n, "call")
		args = slices.Insert(slices.Clone(args), 0, absent)
	case callee.builtin:
		p.form(callee, callee.text, args...)
		return
	default:
		p.form(callee.start(), "apply", n.kids...)
		return
	}
	p.write("(")
	p.list(args)
	p.write(")")
}

func hasOptionalLink(n *node) bool {
	for ; n.kind == kindCall || n.kind == kindMember || n.kind == kindIndex; n = n.kids[0] {
		if n.optional {
			return true
		}
	}
	return false
}

var predicates = map[string]string{
	"filter": "filter", "map": "map", "find": "find", "findIndex": "findIndex", "findLast": "findLast", "some": "any", "every": "all",
}

// predicate prints xs.filter(x => x.a) as filter(xs, .a), if n is as plain as that.
func (p *printer) predicate(n *node) bool {
	list, name, args := n.method()
	if len(args) != 1 || args[0].kind != kindFunction || predicates[name] == "" || hasOptionalLink(n) || !isPath(list) {
		return false
	}
	f, value := args[0].function, resultOf(args[0])
	if value == nil || f.async || len(f.scope.bindings) != 1 || len(f.params) != 1 || f.params[0].assigned || !f.callback ||
		value.contains(func(n *node) bool { return n.kind == kindFunction }) {
		return false
	}
	if len(p.out) > 0 {
		p.advance(list.start())
	}
	p.write(predicates[name], "(")
	p.expression(list, lowest)
	p.write(", ")
	p.enter(f.scope)
	p.pointer = f.params[0]
	if value.start().kind == kindObject { // A brace would start the predicate's own block.
		p.expression(value, postfix+1)
	} else {
		p.expression(value, lowest)
	}
	p.env, p.pointer = p.env.parent, nil
	p.write(")")
	return true
}

// isPath reports whether n is a variable, or a member of one.
func isPath(n *node) bool {
	for n.kind == kindMember {
		n = n.kids[0]
	}
	return n.kind == kindRef || n.kind == kindName
}

// resultOf gives the value of a function that only returns it, or nil.
func resultOf(function *node) *node {
	if body := function.kids[0]; len(body.kids) == 1 && len(body.scope.bindings) == 0 && body.kids[0].is(kindJump, "return") {
		return body.kids[0].kids[0]
	}
	return nil
}

func (p *printer) function(n *node) {
	f := n.function
	p.noteFunction(n)
	if len(p.out) > 0 {
		p.advance(n)
	}
	if name := f.visibleName(); name != "" {
		p.write("named(")
		p.text(name)
		p.write(", ")
		defer p.write(")")
	}
	if f.async {
		p.write("async(")
		defer p.write(")")
	}
	defer p.claimed.Truncate(p.claimed.Len())
	p.push(f.scope)
	defer p.pop()
	p.write("fn(")
	if f.this != nil {
		p.write("this(", p.bind(f.this), "), ")
	}
	for _, param := range f.params {
		p.write(p.bind(param), ", ")
	}
	if f.rest != nil {
		p.write("rest(", p.bind(f.rest), "), ")
	}
	body := n.kids[0]
	statements := append(p.lists.Take(len(body.kids) + 1)[:0], body.kids...)
	if last := len(statements) - 1; last >= 0 && statements[last].is(kindJump, "return") {
		statements[last] = statements[last].kids[0]
	} else {
		statements = append(statements, absent)
	}
	p.block(body.scope, statements)
	p.write(")")
}
