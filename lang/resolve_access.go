package lang

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// access resolves members, calls and `new`.
func (r *resolver) access(e ast.Expression) *node {
	switch e := e.(type) {
	case *ast.OptionalChain:
		return r.branch(kindChain, e.Idx0(), "", r.expression(e.Expression))
	case *ast.DotExpression:
		return r.dot(e)
	case *ast.PrivateDotExpression:
		return r.link(e.Left, func(object *node) *node { return r.property(object, r.key(&e.Identifier, false)) })
	case *ast.BracketExpression:
		return r.link(e.Left, func(object *node) *node { return r.property(object, r.expression(e.Member)) })
	case *ast.CallExpression:
		if _, ok := e.Callee.(*ast.SuperExpression); ok {
			return r.superCall(e.Idx0(), r.expressions(e.ArgumentList))
		}
		if dot, ok := e.Callee.(*ast.DotExpression); ok && r.class != nil && r.class.static {
			if _, ok := dot.Left.(*ast.SuperExpression); ok {
				method := r.property(r.parentClass(e.Idx0()), r.text(dot.Identifier.Idx, dot.Identifier.Name.String()))
				return methodCall(method, "call", append([]*node{r.this(e.Idx0())}, r.expressions(e.ArgumentList)...)...)
			}
		}
		if id, ok := e.Callee.(*ast.Identifier); ok && r.site != 0 && id.Name[0] == '$' {
			return r.form(id.Idx, id.Name.String()[1:], r.expressions(e.ArgumentList)...)
		}
		_, optional := e.Callee.(*ast.Optional)
		n := r.link(e.Callee, func(callee *node) *node {
			return r.call(callee.at, keepThis(callee, optional), r.expressions(e.ArgumentList))
		})
		if object, _, _ := n.method(); n.optional && object.is(kindForm, "inherited") { // super.key?.() calls through call.
			n.optional, n.kids[0].optional = false, true
		}
		return n
	case *ast.PrivateIdentifier: // It stands before in.
		return r.privateKey(e)
	case *ast.NewExpression:
		return r.construct(e)
	}
	return r.refuse(e.Idx0(), codeUnsupported, "write it with plain functions, objects and operators", "this kind of expression is not supported")
}

// isName reports whether e is that name, and no variable hides it.
func (r *resolver) isName(e ast.Expression, name string) bool {
	id, ok := e.(*ast.Identifier)
	return ok && id.Name.String() == name && r.lookup(name) == nil
}

// link resolves what stands before a dot, a bracket or a call, and what build makes of it.
func (r *resolver) link(left ast.Expression, build func(*node) *node) *node {
	optional, isOptional := left.(*ast.Optional)
	if isOptional {
		left = optional.Expression
	}
	if call, ok := left.(*ast.CallExpression); ok && len(call.ArgumentList) == 1 && r.isName(call.Callee, "Object") {
		// A primitive has the members that its wrapper would.
		left = &ast.BinaryExpression{Operator: token.COALESCE, Left: call.ArgumentList[0], Right: &ast.ObjectLiteral{LeftBrace: call.Idx0()}}
	}
	base := r.expression(left)
	n := build(base)
	if base.refused || base.seenThrough().refused {
		return remains(base, n.kids[min(1, len(n.kids)):])
	}
	n.optional = isOptional
	return n
}

func (r *resolver) dot(e *ast.DotExpression) *node {
	key := r.text(e.Identifier.Idx, e.Identifier.Name.String())
	switch left := e.Left.(type) {
	case *ast.SuperExpression:
		return r.superMember(key)
	case *ast.Identifier:
		name := left.Name.String()
		switch {
		case r.lookup(name) != nil:
		case key.text == "prototype" && r.prototypeSample(left) != nil:
			return r.builtinPrototype(left, key)
		case (name == "Reflect" && !slices.Contains(r.options.Variables, name) || name == "Array" && key.text == "fromAsync") && library()[name+"$"+key.text] != nil:
			return r.linked(left.Idx, name+"$"+key.text)
		case name == tree.ErrorsName:
			return r.skippedError(&e.Identifier)
		case slices.Contains(r.options.Variables, name) && r.options.Tools.IsGlobal(name) && r.isTool(name, key.text):
			// A session variable does not hide the tools of a server of the same name.
			return r.property(&node{kind: kindTool, at: left.Idx, text: name}, key)
		}
	case *ast.DotExpression:
		if id, ok := left.Left.(*ast.Identifier); ok && left.Identifier.Name == "prototype" && js.IsMethod(key.text) {
			if sample := r.prototypeSample(id); sample != nil {
				r.noteSample(sample, true)
				return r.property(sample, key)
			}
		}
	}
	return r.link(e.Left, func(object *node) *node {
		if key.text == "__proto__" || key.text == "prototype" && !mayHavePrototype(object) {
			return r.refusePrototype(key.at)
		}
		return r.property(object, key)
	})
}

func (r *resolver) isTool(path ...string) bool {
	_, ok := r.options.Tools.Resolve(path...)
	return ok || r.options.Tools.IsNamespace(path...)
}

func (r *resolver) skippedError(id *ast.Identifier) *node {
	name := id.Name.String()
	if b := r.lookup(name); b != nil {
		return &node{kind: kindErrors, at: id.Idx, binding: b}
	}
	if slices.Contains(r.given, name) {
		return &node{kind: kindName, at: id.Idx, text: tree.ErrorsName + "." + name}
	}
	return r.refuse(id.Idx, tree.CodeUnknownName, `name the variable of a call with { onError: "skip" }`, "nothing is named %q", name)
}

// property gives object[key].
func (r *resolver) property(object, key *node) *node {
	if n := r.moduleMember(object, key); n != nil {
		return n
	}
	if key.kind != kindText || key.text == "length" {
		asSequence(object)
	}
	r.symbolMember(key, -1)
	if key.kind != kindText || !js.IsASCII(key.text) && !tree.IsIdentifier(key.text) {
		return r.keepLength(r.branch(kindIndex, key.at, "", object, key))
	}
	n := r.branch(kindMember, key.at, key.text, object)
	r.members = append(r.members, n)
	if r.symbolMember(n, 1); object.kind == kindRef && !js.Applies(key.text) {
		object.binding.bound++
		object.binding.hasPrototype = object.binding.hasPrototype || key.text == "prototype"
	}
	switch {
	case object.kind == kindFunction && key.text == "length":
		r.measured = append(r.measured, &binding{value: object})
	case object.kind != kindRef:
	case key.text == "length":
		object.binding.viewed++
		r.measured = append(r.measured, object.binding)
	case js.IsMethod(key.text) && !js.IsMutator(key.text) && key.text != "valueOf":
		object.binding.viewed++
	}
	return n
}

// callbackAt gives the position of the function that the built-in method of that name calls at
// once and does not keep, or -1.
func callbackAt(name string) int {
	if callback := js.Named(name).Callback(js.CallsNow); callback != nil {
		return callback.At
	}
	return -1
}

func (r *resolver) call(at file.Idx, callee *node, args []*node) *node {
	if callee.is(kindForm, "inherited") {
		return methodCall(callee, "call", append([]*node{r.this(at)}, args...)...)
	}
	if callee.is(kindMember, "encodeInto") && !r.ownMethods[callee.text] {
		return r.applied(at, "encodeInto", append([]*node{callee.kids[0]}, args...)...)
	}
	if callee.is(kindMember, "stringify") && len(args) > 0 && isArguments(args[0]) {
		args[0] = r.argumentsAsObject(args[0])
	}
	isFrom := callee.is(kindMember, "from") && callee.kids[0].isGlobal("Array")
	switch {
	case len(args) == 0 || args[0].isSpread():
	case isFrom && len(args) > 1:
		if r.mayBeSequence(asSequence(args[0])) && r.site == 0 {
			return r.applied(at, "mapped", args...)
		}
	case r.drains(callee):
		args[0] = r.collected(asSequence(args[0]))
	case callee.is(kindMember, "create") && callee.kids[0].isGlobal("Object") && (len(args) > 1 || !args[0].is(kindLiteral, "nil")):
		r.allowPrototypes(args[0])
		if len(args) > 1 {
			r.checkDescriptors(callee, absent, args[1], true)
		}
		return r.applied(at, "inheriting", args...)
	}
	n := r.branch(kindCall, at, "")
	n.kids = append(append(r.lists.Take(1 + len(args))[:0], callee), args...)
	object, name, _ := n.method()
	if name == "apply" && len(args) == 2 {
		asSequence(args[1])
	} else if name == "call" && len(args) > 0 && object.kind == kindMember && js.ArrayKind.Methods[object.text] != nil && !js.IsMutator(object.text) && object.text != "concat" {
		asSequence(args[0])
	}
	r.noteThis(object, name, args)
	r.wantsHelpers = r.wantsHelpers || r.sequences && r.site == 0 && r.isGeneratorHelper(n)
	if callee.kind == kindRef {
		callee.binding.called++
		callee.binding.calls = append(callee.binding.calls, n)
		r.checkLibraryCall(callee, args)
	}
	callback := callbackAt(name)
	for i, arg := range args {
		r.asksForPrototype = r.asksForPrototype || arg.is(kindText, "prototype")
		if i == callback && !isLazy(object, name) {
			r.noteCallback(object, name, arg)
		} else if arg.kind == kindRef && callee.kind == kindRef {
			arg.binding.passed++
		}
		if arg.kind == kindFunction && !callee.start().builtin && !js.IsMethod(name) && callee.start().kind != kindTool {
			giveThis(arg) // The script's own code calls it, and decides its this.
		}
	}
	if callee.isGlobal("clearTimeout") && r.site == 0 {
		r.clearIntervals(callee)
	}
	r.checkLocale(callee, args)
	r.checkBuiltin(callee, args, false)
	return n
}

// noteCallback looks at the function that the method name of object is given.
func (r *resolver) noteCallback(object *node, name string, callback *node) {
	// listAt is the position of the parameter that gets the list itself, if one does.
	traits := js.Named(name).Callback(js.CallsNow)
	listAt := slices.IndexFunc(traits.Params, func(p *js.Result) bool { return p.Form == js.FormSubject })
	if listAt < 0 {
		listAt = len(traits.Params)
	}
	if callback.kind == kindRef {
		callback.binding.called++
	} else if f := callback.function; f != nil && len(f.params) > 0 && traits.At == 0 && traits.Params[0].Form == js.FormElement {
		f.params[0].among = object
	}
	r.afterwards = append(r.afterwards, func() {
		if callback.kind == kindFunction {
			callback.function.callback = !r.ownMethods[name]
		} else if b := callback.binding; callback.kind == kindRef {
			b.kept = b.kept || r.ownMethods[name]
			callback = callback.seenThrough()
		}
		f := callback.function
		blind := f != nil && len(f.params) <= listAt && f.rest == nil || callback.start().builtin || callback.start().kind == kindTool
		if object.kind == kindRef && !blind && !js.IsMutator(name) {
			object.binding.viewed--
		}
	})
}

// isLazy reports whether the method of that name belongs to an iterator, which calls back only
// when it is read.
func isLazy(object *node, name string) bool {
	if js.Named(name).Callback(js.CallsOnRead) == nil {
		return false
	}
	if object.kind == kindRef && object.binding.value != nil {
		object = object.binding.value
	}
	inner, made, _ := object.method()
	if js.Named(made).Callback(js.CallsOnRead) != nil {
		return isLazy(inner, made)
	}
	return builtinsOf(inner, made).Any(func(t *js.Traits) bool { return t.Gives != nil && t.Gives.Mentions((*js.Result).IsIterator) })
}

// builtinsOf gives the built-ins that a call of object.name may mean.
func builtinsOf(object *node, name string) js.Namesakes {
	if !object.builtin {
		return js.Methods(name)
	}
	if traits := js.StaticTraits(object.text, name); traits != nil {
		return js.Namesakes{traits}
	}
	return nil
}

func (r *resolver) construct(e *ast.NewExpression) *node {
	if r.isName(e.Callee, "Proxy") && len(e.ArgumentList) == 2 {
		return r.proxy(e.New, r.expressions(e.ArgumentList))
	}
	class, args := r.expression(e.Callee), r.expressions(e.ArgumentList)
	r.noteConstruction(class)
	if len(args) == 1 && !args[0].isSpread() && r.drains(class) {
		args[0] = r.collected(asSequence(args[0]))
	}
	r.checkBuiltin(class, args, true)
	r.checkLocale(class, args)
	return r.form(e.New, "new", append([]*node{class}, args...)...)
}
