package lang

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/eval"
	"github.com/callplan/callplan/internal/js"
)

// access resolves members, calls and `new`.
func (r *resolver) access(e ast.Expression) *node {
	switch e := e.(type) {
	case *ast.OptionalChain:
		return branch(kindChain, e.Idx0(), "", r.expression(e.Expression))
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
		return r.link(e.Callee, func(callee *node) *node { return r.call(callee.at, callee, r.expressions(e.ArgumentList)) })
	case *ast.NewExpression:
		return r.construct(e)
	}
	return r.refuse(e.Idx0(), codeUnsupported, "write it with plain functions, objects and operators", "this kind of expression is not supported")
}

// link resolves what stands before a dot, a bracket or a call, and what build makes of it.
func (r *resolver) link(left ast.Expression, build func(*node) *node) *node {
	optional, isOptional := left.(*ast.Optional)
	if isOptional {
		left = optional.Expression
	}
	base := r.expression(left)
	n := build(base)
	if base.refused {
		return base
	}
	n.optional = isOptional
	return n
}

func (r *resolver) dot(e *ast.DotExpression) *node {
	key := text(e.Identifier.Idx, e.Identifier.Name.String())
	switch left := e.Left.(type) {
	case *ast.SuperExpression:
		return r.superMember(key)
	case *ast.Identifier:
		name := left.Name.String()
		switch {
		case r.lookup(name) != nil:
		case name == eval.ErrorsName:
			return r.skippedError(&e.Identifier)
		case slices.Contains(r.options.Variables, name) && r.options.Tools.IsGlobal(name) && r.isTool(name, key.text):
			// A session variable does not hide the tools of a server of the same name.
			return r.property(&node{kind: kindTool, at: left.Idx, text: name}, key)
		}
	case *ast.DotExpression:
		if sample := r.prototypeSample(left); sample != nil {
			return r.property(sample, key)
		}
	}
	return r.link(e.Left, func(object *node) *node {
		if key.text == "__proto__" || key.text == "prototype" && isConstructor(object) {
			return r.refuse(key.at, codePrototype, "use a class, or plain objects and functions", "prototypes are not available")
		}
		return r.property(object, key)
	})
}

func (r *resolver) isTool(path ...string) bool {
	_, ok := r.options.Tools.Resolve(path...)
	return ok || r.options.Tools.IsNamespace(path...)
}

func isConstructor(n *node) bool {
	if n.kind == kindRef {
		return n.binding.value == nil || n.binding.value.kind == kindFunction || n.binding.value.is(kindForm, "class")
	}
	return n.builtin || n.is(kindMember, "constructor")
}

// prototypeSample gives a value that has the methods of e, if e is Object.prototype or the like.
// That serves the idiom Object.prototype.hasOwnProperty.call(o, key).
func (r *resolver) prototypeSample(e *ast.DotExpression) *node {
	id, ok := e.Left.(*ast.Identifier)
	if !ok || e.Identifier.Name != "prototype" || r.lookup(id.Name.String()) != nil {
		return nil
	}
	sample := map[string]*node{
		"Object": branch(kindObject, id.Idx, ""), "Array": branch(kindArray, id.Idx, ""), "String": text(id.Idx, ""),
	}[id.Name.String()]
	if sample != nil {
		r.afterwards = append(r.afterwards, func() {
			if !r.borrowed[sample] {
				r.refuse(e.Identifier.Idx, codePrototype, "write a function of your own, and call it with the value", "prototypes are not available")
			}
		})
	}
	return sample
}

func (r *resolver) skippedError(id *ast.Identifier) *node {
	name := id.Name.String()
	if b := r.lookup(name); b != nil {
		return &node{kind: kindErrors, at: id.Idx, binding: b}
	}
	if slices.Contains(r.given, name) {
		return &node{kind: kindName, at: id.Idx, text: eval.ErrorsName + "." + name}
	}
	return r.refuse(id.Idx, eval.CodeUnknownName, `name the variable of a call with { onError: "skip" }`, "nothing is named %q", name)
}

// property gives object[key].
func (r *resolver) property(object, key *node) *node {
	if key.kind != kindText || !js.IsASCII(key.text) && !eval.IsIdentifier(key.text) {
		return branch(kindIndex, key.at, "", object, key)
	}
	n := branch(kindMember, key.at, key.text, object)
	r.members = append(r.members, n)
	if object.kind == kindRef && (key.text == "length" || js.IsMethod(key.text) && !js.IsMutator(key.text)) {
		object.binding.viewed++
	}
	return n
}

// takesCallback reports whether the built-in method of that name calls a function at once, and
// does not keep it.
func takesCallback(name string) bool {
	switch name {
	case "map", "filter", "forEach", "reduce", "reduceRight", "find", "findIndex", "findLast", "findLastIndex", "some",
		"every", "flatMap", "sort", "toSorted", "replace", "replaceAll", "from", "groupBy", "stringify", "parse":
		return true
	}
	return false
}

func (r *resolver) call(at file.Idx, callee *node, args []*node) *node {
	if callee.is(kindForm, "inherited") {
		return methodCall(callee, "call", append([]*node{r.this(at)}, args...)...)
	}
	n := branch(kindCall, at, "", append([]*node{callee}, args...)...)
	object, name, _ := n.method()
	if (name == "call" || name == "apply") && object.kind == kindMember {
		r.borrowed[object.kids[0]] = true
	}
	if callee.kind == kindRef {
		callee.binding.called++
		callee.binding.calls = append(callee.binding.calls, n)
	}
	for _, arg := range args {
		switch {
		case takesCallback(name) && arg.kind == kindFunction:
			r.afterwards = append(r.afterwards, func() { arg.function.callback = !r.ownMethods[name] })
		case arg.kind != kindRef:
		case takesCallback(name):
			arg.binding.called++
		case callee.kind == kindRef:
			arg.binding.passed++
		}
	}
	r.checkLocale(callee, args)
	return n
}

func (r *resolver) construct(e *ast.NewExpression) *node {
	class, args := r.expression(e.Callee), r.expressions(e.ArgumentList)
	if class.kind == kindRef {
		r.afterwards = append(r.afterwards, func() {
			if value := class.binding.known(); value != nil && value.kind == kindFunction {
				r.refuse(e.New, codeThis, "write a class, or a function that returns an object", "new cannot be used on a plain function")
			}
		})
	}
	r.checkLocale(class, args)
	return form(e.New, "new", append([]*node{class}, args...)...)
}
