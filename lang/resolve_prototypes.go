package lang

import (
	"math/big"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/lazy"
)

// A script has the prototypes of its own classes and functions. Of a built-in's, it can only take
// the methods, compare it, or inherit from that of Error.

func (r *resolver) refusePrototype(at file.Idx) *node {
	return r.refuse(at, codePrototype, "use a class, or plain objects and functions", "this use of a prototype is not supported")
}

// mayHavePrototype reports whether the script can read n.prototype.
func mayHavePrototype(n *node) bool {
	return !n.start().builtin && (n.kind != kindRef || !n.binding.yields && n.binding.generator == nil)
}

// prototypeSample gives a value that inherits from the prototype of the global id, or nil.
func (r *resolver) prototypeSample(id *ast.Identifier) *node {
	switch at, name := id.Idx, id.Name.String(); {
	case r.lookup(name) != nil:
	case name == "Object":
		return r.branch(kindObject, at, "")
	case name == "Array":
		return r.branch(kindArray, at, "")
	case name == "String":
		return r.text(at, "")
	case name == "Number":
		return r.literal(at, "0")
	case name == "Function":
		return r.outside(at, "Boolean", true)
	case name == "Date":
		return r.form(at, "new", r.outside(at, name, true), r.literal(at, "0"))
	case name == "Error" || name == "Map" || name == "Set" || name == "RegExp":
		return r.form(at, "new", r.outside(at, name, true))
	}
	return nil
}

// builtinPrototype resolves Object.prototype and the like, which is refused unless [resolver.allowPrototypes] sees it.
func (r *resolver) builtinPrototype(id *ast.Identifier, key *node) *node {
	n := methodCall(r.outside(id.Idx, "Object", true), "getPrototypeOf", r.prototypeSample(id))
	r.noteSample(n, false)
	r.afterwards = append(r.afterwards, func() {
		if !r.samples[n] {
			r.refusePrototype(key.at)
		}
	})
	return n
}

func (r *resolver) allowPrototypes(nodes ...*node) {
	for _, n := range nodes {
		if _, ok := r.samples[n]; ok {
			r.samples[n] = true
		}
	}
}

func (r *resolver) noteSample(n *node, allowed bool) {
	if r.samples == nil {
		r.samples = map[*node]bool{}
	}
	r.samples[n] = allowed
}

// checkObjectFunction refuses a call of a function of Object that would end the run. args has at least three nodes.
func (r *resolver) checkObjectFunction(callee *node, args []*node) {
	switch callee.text {
	case "defineProperty":
		r.checkDescriptors(callee, args[0], args[2], false)
	case "defineProperties":
		r.checkDescriptors(callee, args[0], args[1], true)
	case "setPrototypeOf":
		if r.allowPrototypes(args[1]); !args[1].is(kindMember, "prototype") && !r.samples[args[1]] {
			r.refusePrototype(callee.at)
		}
	}
}

// checkDescriptors refuses a descriptor for a property of target, or with several an object of them,
// that may make an enumerable getter or setter. Only a prototype or an object literal can have one,
// and that literal then becomes an object with accessors.
func (r *resolver) checkDescriptors(callee, target, n *node, several bool) {
	r.afterwards = append(r.afterwards, func() {
		f := &finder{fuel: 2000}
		descriptors, known := f.literals(n)
		if several {
			descriptors, known = f.parts(n, nil)
		}
		lists := !known || slices.ContainsFunc(descriptors, func(d *node) bool {
			options := optionsOf(d)
			return (options["get"] != nil || options["set"] != nil) && options["enumerable"] != nil && options["enumerable"] != false || options["..."] != nil
		})
		targets := []*node{target}
		if target.kind == kindRef && target.binding.known() == nil && len(argumentsFor(target.binding)) > 1 {
			targets = argumentsFor(target.binding)[1:]
		}
		for _, target := range targets {
			if target.kind == kindRef && target.binding.known() != nil {
				target = target.binding.value
			}
			switch none := r.branch(kindObject, target.at, ""); {
			case lists && (target.kind == kindObject || target.is(kindForm, "merge")):
				*target = *r.form(target.at, "accessors", target.with(target.kids...), none, none)
			case target.builtin || lists && !target.is(kindMember, "prototype") && !target.is(kindForm, "accessors"):
				r.refuse(callee.at, codeUnsupported, "write the getter in a class or an object literal, or give { value: … } in place", "this descriptor is not supported")
			}
		}
	})
}

// bigIntToJSON resolves the statement BigInt.prototype.toJSON = function () { return this.toString() },
// and gives nil for any other assignment.
func (r *resolver) bigIntToJSON(e *ast.AssignExpression) *node {
	place, isDot := e.Left.(*ast.DotExpression)
	method, isFunction := e.Right.(*ast.FunctionLiteral)
	if !isDot || !isFunction || place.Identifier.Name != "toJSON" || r.scope != r.top || !givesText().MatchString(method.Source) {
		return nil
	}
	if owner, ok := place.Left.(*ast.DotExpression); !ok || owner.Identifier.Name != "prototype" || !r.isName(owner.Left, "BigInt") {
		return nil
	}
	at := e.Idx0()
	prototype := methodCall(r.outside(at, "Object", true), "getPrototypeOf", r.bigInt(at, new(big.Int)))
	return assignment(r.branch(kindMember, at, "toJSON", prototype), "", r.outside(at, "String", true))
}

var givesText = lazy.Regexp(`^function\s*\w*\(\)\s*\{\s*return (this\.toString\(\)|String\(this\)|.\$\{this\}.);?\s*\}$`)

// isPolyfill reports whether test holds only where a member of a built-in is missing that is here.
func isPolyfill(test *node) bool {
	switch {
	case test.is(kindUnary, "!"):
		return isPresent(test.kids[0])
	case test.is(kindBinary, "!=") && test.kids[0].is(kindForm, "typeof"):
		return isPresent(test.kids[0].kids[0]) && test.kids[1].is(kindText, "function")
	}
	return false
}

// isPresent reports whether n is a function such as Object.groupBy or Array.prototype.at.
func isPresent(n *node) bool {
	if n.kind != kindMember {
		return false
	}
	object := n.kids[0]
	return object.builtin && js.StaticTraits(object.text, n.text) != nil ||
		object.kind == kindArray && len(object.kids) == 0 && js.ArrayKind.Methods[n.text] != nil || object.is(kindText, "") && js.StringKind.Methods[n.text] != nil
}

// proxy resolves new Proxy(target, handler), if the script shows that a proxy of the library's will do.
func (r *resolver) proxy(at file.Idx, args []*node) *node {
	r.afterwards = append(r.afterwards, func() {
		handlers, known := possibleValues(args[1])
		for _, handler := range handlers {
			for trap := range optionsOf(handler) {
				known = known && slices.Contains([]string{"get", "set", "has", "deleteProperty", "ownKeys"}, trap)
			}
		}
		if !known || !isOrdinary(args[0], 8) {
			r.refuse(at, codePrototype, "write a function or a class that does the work, or use a Map",
				"a Proxy needs a plain object as its target, and a handler with only get, set, has, deleteProperty and ownKeys")
		}
	})
	r.computesMethods = true
	return r.applied(at, "proxyOf", args...)
}

// isOrdinary reports whether n is surely a plain object, an instance of a class that extends nothing,
// or a group of tools. It follows that many variables.
func isOrdinary(n *node, depth int) bool {
	switch object, name, _ := n.method(); {
	case depth == 0 || n.kind == kindRef && n.binding.assigned:
		return false
	case n.kind == kindRef && n.binding.value != nil:
		return isOrdinary(n.binding.value, depth-1)
	case n.kind == kindRef:
		args := argumentsFor(n.binding)
		return args != nil && !slices.ContainsFunc(args[1:], func(arg *node) bool { return !isOrdinary(arg, depth-1) })
	case n.is(kindForm, "new") && n.kids[0].kind == kindRef && n.kids[0].binding.known() != nil:
		class := classOf(n.kids[0].binding.value)
		return class != nil && class.kids[1].is(kindLiteral, "undefined")
	case n.is(kindLogical, "default"):
		return isOrdinary(n.kids[0], depth) && isOrdinary(n.kids[1], depth)
	case object.isGlobal("Object"):
		return name == "create" || name == "fromEntries"
	}
	return n.kind == kindObject || n.is(kindForm, "merge") || n.kind == kindTool || isTool(n) && n.kind == kindMember && n.kids[0].is(kindTool, "")
}
