package lang

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// A sequence is an iterable of the script's own: a generator that is a value, or an object with a
// Symbol.iterator or Symbol.asyncIterator method. A script that may have one is resolved a second
// time. All that goes through a value then calls its iterator's methods, as JavaScript does.

// needSequences stands in for a form that needs them, until the script is resolved again.
func (r *resolver) needSequences(at file.Idx) *node {
	r.wantsSequences = true
	return r.refuse(at, codeGenerator, "use an array", "a generator or an iterable is not available here")
}

// isIteratorKey reports whether n is Symbol.iterator or Symbol.asyncIterator.
func isIteratorKey(n *node) bool {
	return isWellKnown(n) && (n.text == "iterator" || n.text == "asyncIterator")
}

// isWellKnown reports whether n is a member of Symbol.
func isWellKnown(n *node) bool { return n.kind == kindMember && n.kids[0].isGlobal("Symbol") }

// mayBeSequence reports whether n is worth asking. Where it errs, the run stops as unsupported.
func (r *resolver) mayBeSequence(n *node) bool {
	if !r.sequences {
		return false
	}
	switch object, name, _ := n.method(); {
	case n.kind == kindRef && n.binding.constant && n.binding.value != nil:
		return n.binding.value.kind == kindObject || r.mayBeSequence(n.binding.value)
	case n.kind == kindRef:
		return n.binding != n.binding.scope.function.rest
	case n.kind == kindMember && n.start().kind == kindAwait:
		return r.mayBeSequence(n.start())
	case n.kind == kindAwait:
		return n.kids[0].start().kind != kindTool && !isList(n)
	case n.is(kindForm, "new"):
		return !n.kids[0].builtin
	case name != "" && (object.builtin || !r.ownMethods[name] && !r.isGeneratorHelper(n)) && len(builtinsOf(object, name)) > 0:
		return !builtinsOf(object, name).All(givesNew) || !object.builtin && (name == "keys" || name == "values" || name == "entries")
	}
	return n.kind != kindArray && n.kind != kindText && n.kind != kindLiteral && !n.is(kindForm, "keysIn") && !n.is(kindForm, "text") && !isPlainObject(n)
}

// isPlainObject reports whether n is an object literal with no computed key.
func isPlainObject(n *node) bool {
	for i := 0; n.kind == kindObject && i < len(n.kids); i += 2 {
		if n.kids[i].kind != kindText {
			return false
		}
	}
	return n.kind == kindObject
}

// isGeneratorHelper reports whether n calls a method such as map on what is likely to be a generator.
func (r *resolver) isGeneratorHelper(n *node) bool {
	object, name, _ := n.method()
	if name == "next" || !js.IsIteratorMethod(name) {
		return false
	}
	if object.kind == kindRef && object.binding.value != nil {
		object = object.binding.value
	}
	_, maker, _ := object.method()
	return name == "take" || name == "drop" || name == "toArray" || slices.Contains(r.generatorMethods, maker) ||
		object.kind == kindCall && object.kids[0].kind == kindRef && object.kids[0].binding.yields || maker != "toArray" && r.isGeneratorHelper(object)
}

// noteGenerator notes the key under which value is kept, if it is a generator.
func (r *resolver) noteGenerator(key, value *node) {
	if value.kind == kindFunction && value.function.generator != nil && key.kind == kindText && r.site == 0 {
		r.generatorMethods = append(r.generatorMethods, key.text)
	}
}

// iteratorOf gives the iterator of source. With awaits, it is one that gives promises.
func (r *resolver) iteratorOf(source *node, awaits bool) *node {
	name, maker := "the value", "iteratorOf"
	if isPath(source) && describe(source.start()) != "tools" {
		name = describe(source)
	}
	if awaits {
		maker = "awaitingIteratorOf"
	}
	return r.applied(source.at, maker, source, r.text(source.at, name))
}

// stepped gives the for…of loop n as a loop that calls next, and return if it is left early.
func (r *resolver) stepped(n *node, awaits bool) *node {
	at := n.at
	r.open()
	iterator, declareIterator := r.temporary(r.iteratorOf(n.kids[0], awaits))
	inside, declareInside := r.temporary(r.literal(at, "false"))
	inside.assigned = true
	mark := func(value string) *node { return assignment(r.use(at, inside), "", r.literal(at, value)) }
	call := func(name string) *node {
		result := methodCall(r.use(at, iterator), name)
		if result.optional = name == "return"; result.optional {
			result = r.branch(kindChain, at, "", result)
		}
		if awaits {
			return r.branch(kindAwait, at, "", result)
		}
		return result
	}
	r.open()
	step, declareStep := r.temporary(r.applied(at, "checkedStep", call("next")))
	field := func(name string) *node { return r.branch(kindMember, at, name, r.use(at, step)) }
	done := r.onlyIf(field("done"), &node{kind: kindJump, at: at, text: "break", target: n.target, kids: []*node{absent}})
	n.binding.among = nil
	body := &node{kind: kindBlock, at: at, scope: n.scope, kids: []*node{r.declaration(at, n.binding, field("value")), n.kids[1]}}
	pass := r.close(at, mark("false"), declareStep, done, mark("true"), body)
	loop := &node{kind: kindWhile, at: at, target: n.target, kids: []*node{r.literal(at, "true"), absent, pass}}
	// An error of the body wins over one of return.
	try := r.catching(at, loop, func(caught *node) *node {
		quietly := r.catching(at, r.onlyIf(r.use(at, inside), call("return")), func(*node) *node { return absent })
		return r.enclosed(quietly, mark("false"), r.form(at, "throw", caught))
	})
	try.kids[2] = r.enclosed(r.onlyIf(r.use(at, inside), call("return")))
	return r.close(at, declareIterator, declareInside, try)
}

// enclosed gives a block of the statements, which declare nothing in it.
func (r *resolver) enclosed(statements ...*node) *node {
	r.open()
	return r.close(statements[0].at, statements...)
}

// symbolMember notes a use of a member of Symbol. One that makes no sequence only reads a property.
func (r *resolver) symbolMember(n *node, makes int) {
	if isIteratorKey(n) && r.site == 0 {
		r.iteratorKeys += makes
	}
}

// sequence gives the body of the generator function f, which unpacks the parameters and returns a generator.
func (r *resolver) sequence(e *ast.FunctionLiteral, f *function, prelude func() []*node) *node {
	at, outer := e.Function, r.functionBody(nil, e.DeclarationList, prelude)
	r.scope = outer.scope
	run := r.synthetic(at, func(inner *function) *node {
		inner.generator, inner.async = f.generator, e.Async
		inner.params = []*binding{r.add(r.scope, ""), r.add(r.scope, "")}
		return r.functionBody(e.Body.List, nil, nil)
	})
	made := r.form(at, "new", absent, run)
	r.machines = append(r.machines, &machine{resolver: r, outer: outer, made: made, run: run})
	outer.kids = append(outer.kids, r.leave(at, made))
	r.scope = outer.scope.parent
	return outer
}
