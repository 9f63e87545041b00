package lang

import (
	"slices"

	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// this refuses a use in a function that may be called without one, where Node gives the global object.
func (r *resolver) this(at file.Idx) *node {
	const hint = "name the object by its variable, or pass it as a parameter; a method written as name() { … } has this, and so has an arrow function inside one"
	f := r.function.owner()
	if f.class != nil {
		return r.use(at, f.class)
	}
	if f.generator != nil && !r.sequences {
		return r.needSequences(at)
	}
	if f.parent == nil {
		return r.refuse(at, codeThis, hint, "this is available only in a method")
	}
	if f.this == nil {
		f.this = r.add(f.scope, "")
		f.this.name = "self"
		strict := r.strict
		r.afterwards = append(r.afterwards, func() {
			if !f.method && !strict && f.this.uses > f.forwarded && !f.alwaysBound() {
				r.refuse(at, codeThis, hint, "this is used in a function that may be called without an object")
			}
		})
	}
	return r.use(at, f.this)
}

// alwaysBound reports whether each use of f's variable gives it a this.
func (f *function) alwaysBound() bool {
	b := f.binding
	return b != nil && !b.assigned && (b.uses == b.constructed+b.bound || b.hasPrototype && b.called == 0)
}

// giveThis notes that the function n is called with a this, or kept where it will be.
func giveThis(n *node) {
	switch n.kind {
	case kindFunction:
		n.function.method = true
	case kindRef:
		n.binding.bound++
	}
}

// noteThis looks at what a call of the method name does with this.
func (r *resolver) noteThis(object *node, name string, args []*node) {
	switch {
	case len(args) == 0:
	case js.Applies(name):
		if object.kind == kindRef {
			object.binding.applied = true
		}
		if name == "call" && len(args) > 1 {
			r.checkBorrower(object, args[0], args[1])
		}
		if b := args[0].binding; args[0].kind == kindRef && b == b.scope.function.this {
			if b.scope.function.forwarded++; b.scope.function.method || object.kind == kindFunction {
				giveThis(object)
			}
		} else if args[0].kind != kindLiteral {
			giveThis(object)
		}
	case len(args) > 1:
		// JSON gives a this of its own. The others pass on the argument after the callback.
		callback := builtinsOf(object, name).Callback(js.CallsNow)
		if callback != nil && callback.This && (object.isGlobal("JSON") || len(args) > callback.At+1) {
			giveThis(args[callback.At])
		}
	}
}

// keepThis rewrites the callee of (a?.b)(…) or, if optional, of (a?.b)?.(…), so that the call is one of a method.
func keepThis(callee *node, optional bool) *node {
	if callee.kind != kindChain || callee.kids[0].kind != kindMember && callee.kids[0].kind != kindIndex {
		return callee
	}
	method := callee.kids[0]
	if object := method.kids[0]; hasOptionalLink(object) {
		method.kids[0], method.optional = callee.with(object), true
	}
	method.optional = method.optional && optional // A plain call throws where the chain would have ended.
	return method
}

// checkBorrower refuses Array.prototype.map.call(list, callback) and the like, if the callback could tell
// that its list is no array, but a wrapper object for a text, or arguments.
func (r *resolver) checkBorrower(method, receiver, callback *node) {
	traits := js.Named(method.text).Callback(js.CallsNow)
	if method.kind != kindMember || traits == nil {
		return
	}
	r.afterwards = append(r.afterwards, func() {
		values, _ := possibleValues(receiver)
		callback = callback.seenThrough()
		f, at := callback.function, slices.IndexFunc(traits.Params, func(p *js.Result) bool { return p.Form == js.FormSubject })
		if f == nil || at < 0 || at >= len(f.params) || f.params[at].uses == 0 {
			return
		}
		list := f.params[at]
		whole := list.uses > list.listed
		sets := func(n *node) bool {
			return (n.kind == kindAssign || n.kind == kindChange) && n.kids[0].start().binding == list
		}
		if whole && slices.ContainsFunc(values, func(n *node) bool { return n.kind == kindText }) {
			r.refuse(method.at, codeUnsupported, "make an array first: text.split(\"\")", "the callback would get a wrapper object for the text, which is not supported")
		} else if isArguments(receiver) && (whole || receiver.binding.changes > 0 || callback.contains(sets)) {
			r.refuse(method.at, codeUnsupported, "make an array first: [...arguments]", "the callback would get arguments itself, which is not supported")
		}
	})
}

// arguments gives the arguments of a function as a list. They are no array in JavaScript, and may be
// tied to the parameters, so only the uses that cannot tell are accepted.
func (r *resolver) arguments(at file.Idx) *node {
	f := r.function.owner()
	if f.generator != nil && !r.sequences {
		return r.needSequences(at)
	}
	if f.arguments == nil {
		list, params, strict := r.add(f.scope, ""), f.params, r.strict
		list.name, f.arguments = "arguments", list
		r.afterwards = append(r.afterwards, func() {
			isAssigned := func(b *binding) bool { return b.assigned }
			tied := !strict && len(params) > 0 && (list.changes > 0 || list.uses > list.viewed && slices.ContainsFunc(params, isAssigned))
			if missing, _ := missingGlobal("arguments"); list.uses > list.listed {
				r.refuse(at, missing.code, missing.hint, "arguments can only be indexed, spread or copied")
			} else if tied || len(params) > 0 && r.mayBeMeasured(f) {
				r.refuse(at, missing.code, missing.hint, "arguments is not available where a parameter is assigned, or a function's length is read")
			}
		})
	}
	return r.use(at, f.arguments)
}

// isArguments reports whether n is a function's arguments, and not a variable that the script gave that name.
func isArguments(n *node) bool {
	return n.kind == kindRef && n.binding == n.binding.scope.function.arguments
}

// argumentsAsObject gives a plain object with the elements of list, which is a use of arguments.
func (r *resolver) argumentsAsObject(list *node) *node {
	r.afterwards = append(r.afterwards, func() {
		if missing, _ := missingGlobal("arguments"); list.binding.changes > 0 {
			r.refuse(list.at, missing.code, missing.hint, "arguments cannot be both set and written as JSON")
		}
	})
	return r.form(list.at, "merge", asSequence(list))
}

// keepLength gives index. If it is into arguments that the script sets, one past their end must not lengthen the list.
func (r *resolver) keepLength(index *node) *node {
	if !isArguments(index.kids[0]) {
		return index
	}
	list, scope := index.kids[0].binding, r.scope
	r.afterwards = append(r.afterwards, func() {
		if list.changes == 0 {
			return
		}
		defer r.goBackTo(scope)()
		key, count := index.kids[1], r.branch(kindMember, index.at, "length", asSequence(r.use(index.at, list)))
		if r.conversionsRunCode() {
			key = r.applied(index.at, "propertyKey", key)
		}
		index.kids[1] = r.applied(index.at, "argumentKey", count, key)
	})
	return index
}

// newTarget resolves new.target, which a class's constructor knows before it calls super.
func (r *resolver) newTarget(at file.Idx) *node {
	f := r.function.owner()
	if f.this == nil || !f.this.fresh || f.class != nil {
		return r.refuse(at, codeThis, "write a class", "new.target is available only in the constructor of a class")
	}
	this := r.use(at, f.this)
	this.text = "new.target"
	return r.branch(kindMember, at, "constructor", this)
}

// asSequence notes a use of n that only goes through its elements.
func asSequence(n *node) *node {
	if n.kind == kindRef {
		n.binding.listed++
	}
	return n
}
