package js

import (
	"slices"
	"sync"
)

// An object inherits from its class, and has no link to a prototype. The prototype of a class is the
// object of its methods, and one that is assigned takes that object's place.

// prototype gives fn.prototype, for a class or a built-in constructor.
func (fn *Function) prototype(r *Realm) Value {
	if fn.builtin {
		return builtinPrototypes()[fn]
	}
	if c := fn.Class; c.prototype == nil {
		p := r.NewInstance(c.Parent)
		p.Stamp, p.traits.prototypeOf = fn.Props.Stamp, fn
		p.Hide(r, "constructor", fn)
		for _, key := range r.CopiedKeys(c.Methods) {
			p.Hide(r, key, r.Get(c.Methods, key))
		}
		c.Methods, c.prototype = p, p
	}
	return fn.Class.prototype
}

// noteHeir records that an object inherits from the prototype of fn, which then cannot be replaced.
func (fn *Function) noteHeir() {
	if !fn.builtin {
		fn.Class.inherited = true
	}
}

// builtinPrototypes can be compared, and asked for their constructor and their methods.
var builtinPrototypes func() map[*Function]*Object

func init() {
	bigIntToJSON = builtin("toJSON", givesString, func(r *Realm, this Value, _ Args) Value { return r.ToString(this) })
	builtinPrototypes = sync.OnceValue(func() map[*Function]*Object {
		all := map[*Function]*Object{}
		add := func(class *Function) {
			p := newPartial(class.Name + ".prototype")
			p.traits.prototypeOf, p.traits.hidden = class, newStatics()
			p.traits.hidden.alias("constructor", class)
			all[class] = p
		}
		for _, global := range globals {
			if class, ok := global.(*Function); ok {
				add(class)
			}
		}
		add(functionConstructor)
		add(assertionError)
		return all
	})
}

// bigIntToJSON is the one change to a built-in that a plan can make, by assigning String to the
// toJSON of a BigInt's prototype.
var bigIntToJSON *Function

// prototypeOf is Object.getPrototypeOf.
func (r *Realm) prototypeOf(v Value) Value {
	r.checkNotProxy(r.notNullish(v), "Object.getPrototypeOf")
	class, owner := classOf(v), prototypeOwner(v)
	fn, isFunction := v.(*Function)
	switch {
	case propertiesOf(v).isBare() || owner == globals["Object"]:
		return nil
	case class != nil:
	case owner != nil && owner.builtin && owner.parent() != nil:
		class = owner.parent()
	case owner != nil && owner.extendsArray():
		class = globals["Array"].(*Function)
	case !isFunction:
		class, _ = globals[KindOf(v).Name].(*Function)
	case fn.parent() != nil && !fn.Class.callable:
		return fn.parent()
	case fn.extendsArray():
		return globals["Array"]
	default:
		class = functionConstructor
	}
	if class == nil {
		panic(r.Unsupported("the prototype of a %s is not available; test it with instanceof", KindOf(v).Name))
	}
	return class.prototype(r)
}

// prototypeOwner gives the class or the function whose prototype v is, or nil.
func prototypeOwner(v Value) *Function {
	if o, ok := withoutAccessors(v).(*Object); ok && o.traits != nil {
		return o.traits.prototypeOf
	}
	return nil
}

// checkOwnProperties stops the run if v is a prototype that lacks one of those keys, or with none
// any key, as its own: a built-in's has no properties, and a class keeps its accessors to itself.
func (r *Realm) checkOwnProperties(v Value, keys ...string) {
	o, _ := v.(*Object)
	owner := prototypeOwner(v)
	if o == nil || owner == nil {
		return
	}
	lacks := func(accessors *Object) bool {
		return slices.ContainsFunc(accessors.Keys(), func(key string) bool { return keys == nil || slices.Contains(keys, key) })
	}
	if owner.builtin || lacks(owner.Class.Getters) || lacks(owner.Class.Setters) {
		panic(r.Unsupported("the getters, setters and built-in methods of a prototype cannot be listed or changed; name what you need"))
	}
}

// inheritsFrom gives the class whose members o, which may be nil, has. A prototype has the getters and setters of its own.
func (o *Object) inheritsFrom() *Function {
	if o == nil || o.traits == nil {
		return nil
	}
	if owner := o.traits.prototypeOf; owner != nil && !owner.builtin && owner.Class.Methods == o {
		return owner
	}
	return o.traits.class
}

// setPrototype assigns fn.prototype, for a plain function.
func (fn *Function) setPrototype(r *Realm, v Value) {
	c, parent := fn.Class, prototypeOwner(v)
	methods, ok := withoutAccessors(v).(*Object)
	if r.Touch(fn.Props.Stamp); !ok || c.inherited || methods.isBare() || parent == nil && methods.isShared() {
		panic(r.Unsupported("a prototype must be an ordinary object, and be set before anything inherits from it; write a class"))
	}
	if prototypeOwner(c.prototype) == fn {
		c.Methods.traits.prototypeOf, parent = nil, prototypeOwner(v)
	}
	if parent == nil {
		parent, methods.ownTraits().prototypeOf = methods.Class(), fn
	}
	fn.reparent(r, parent)
	c.Methods, c.prototype, c.Getters, c.Setters = methods, v, nil, nil
	if o, ok := v.(*accessorObject); ok {
		c.Getters, c.Setters = o.getters, o.setters
	}
}

// reparent makes the instances of fn inherit from parent, which may be nil.
func (fn *Function) reparent(r *Realm, parent *Function) {
	if parent == globals["Object"] {
		parent = nil
	}
	for above := parent; above != nil; above = above.parent() {
		if r.Work(1); above == fn || above.Class == nil || above.Class.array {
			panic(r.Unsupported("an object cannot inherit from the prototype of %s here; write a class", above.Name))
		}
	}
	if fn.Class.Parent = parent; parent != nil {
		parent.noteHeir()
	}
}

func objectSetPrototypeOf(r *Realm, args Args) Value {
	o, class := propertiesOf(args.At(0)), prototypeOwner(args.At(1))
	_, isObject := args.At(0).(*Object)
	_, isArray := args.At(0).(*Array)
	if o == nil || o.Lock != Open || class == nil || class.Class == nil || isObject == class.Class.array || !isObject && !isArray {
		panic(r.Unsupported("Object.setPrototypeOf takes only an object and the prototype of a class; write a class"))
	}
	r.Touch(o.Stamp)
	if owner := prototypeOwner(o); owner != nil {
		owner.reparent(r, class)
	}
	class.noteHeir()
	traits := o.ownTraits()
	traits.class, traits.bare = class, false
	return args[0]
}

// KeysIn yields the keys that for…in visits: the inherited ones too, but not those that were deleted on the way.
func (r *Realm) KeysIn(source Value) Value {
	keys := r.OwnKeys(source)
	own := len(keys)
	for class := classOf(source); class != nil; class = class.parent() {
		if class.Class.prototype == nil {
			continue
		}
		for _, key := range r.OwnKeys(class.Class.Methods) {
			if r.Work(len(keys) >> 3); !slices.Contains(keys, key) && !r.HasOwn(source, key) {
				keys = append(keys, key)
			}
		}
	}
	return r.NewIterator("Object Iterator", []Value{source, keys}, func() (Value, bool) {
		for len(keys) > 0 {
			key := keys[0]
			if keys, own = keys[1:], own-1; own < 0 || r.HasOwn(source, key) {
				return key, true
			}
		}
		return nil, false
	})
}
