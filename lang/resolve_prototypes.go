package lang

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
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
// that may make a getter or a setter. An object literal can have one, and then becomes an object
// with accessors. So can a prototype, unless it is enumerable.
func (r *resolver) checkDescriptors(callee, target, n *node, several bool) {
	r.afterwards = append(r.afterwards, func() {
		f := &finder{fuel: 2000}
		descriptors, known := f.literals(n)
		if several {
			descriptors, known = f.parts(n, nil)
		}
		computes, lists := !known, false
		for _, d := range descriptors {
			options := optionsOf(d)
			if options["get"] != nil || options["set"] != nil || options["..."] != nil {
				computes, lists = true, lists || options["enumerable"] == true
			}
		}
		targets := []*node{target}
		if target.kind == kindRef && target.binding.known() == nil && len(argumentsFor(target.binding)) > 1 {
			targets = argumentsFor(target.binding)[1:]
		}
		for _, target := range targets {
			target = target.seenThrough()
			switch none := r.branch(kindObject, target.at, ""); {
			case computes && (target.kind == kindObject || target.is(kindForm, "merge")):
				*target = *r.form(target.at, "accessors", target.with(target.kids...), none, none)
			case target.builtin || computes && (lists || !target.is(kindMember, "prototype")) && !target.is(kindForm, "accessors"):
				r.refuse(callee.at, codeUnsupported, "write the getter in a class or an object literal, or give { value: … } in place", "this descriptor is not supported")
			}
		}
	})
}
