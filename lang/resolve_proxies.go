package lang

import (
	"slices"

	"github.com/dop251/goja/file"
)

// proxy resolves new Proxy(target, handler), if the script shows that a proxy of the library's will do.
func (r *resolver) proxy(at file.Idx, args []*node) *node {
	r.atLast(func() { // A defined getter changes the target's literal.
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
	// Any name may be a method of it, and a promise asks it for then.
	r.hasProxy, r.computesMethods, r.ownMethods["then"] = true, true, true
	return r.applied(at, "proxyOf", args...)
}

// isOrdinary reports whether n is surely a plain object or a group of tools, which have no getter or
// setter that could tell a proxy from its target. It follows that many variables.
func isOrdinary(n *node, depth int) bool {
	switch object, name, _ := n.method(); {
	case depth == 0 || n.kind == kindRef && n.binding.assigned:
		return false
	case n.kind == kindRef && n.binding.value != nil:
		return isOrdinary(n.binding.value, depth-1)
	case n.kind == kindRef:
		args := argumentsFor(n.binding)
		return args != nil && !slices.ContainsFunc(args[1:], func(arg *node) bool { return !isOrdinary(arg, depth-1) })
	case n.is(kindLogical, "default"):
		return isOrdinary(n.kids[0], depth) && isOrdinary(n.kids[1], depth)
	case object.isGlobal("Object"):
		return name == "create" || name == "fromEntries"
	}
	return n.kind == kindObject || n.is(kindForm, "merge") || n.kind == kindTool || isTool(n) && n.kind == kindMember && n.kids[0].is(kindTool, "")
}

// passesReceiver reports whether a call of Reflect.get or Reflect.set is a trap's, which hands on its
// own target and receiver.
func (r *resolver) passesReceiver(callee *binding, args []*node) bool {
	isParameter := func(n *node) bool {
		return n.kind == kindRef && slices.Contains(n.binding.scope.function.params, n.binding)
	}
	return r.hasProxy && (callee == r.constants["Reflect$get"] || callee == r.constants["Reflect$set"]) &&
		isParameter(args[0]) && isParameter(args[len(args)-1])
}
