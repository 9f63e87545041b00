package js

import (
	"slices"
	"sync"
)

// An object inherits from its class, and has no link to a prototype. The prototype of a class is the
// object of its methods, and one that is assigned takes that object's place.

// prototype gives fn.prototype, for a class or a built-in constructor.
func (fn *Function) prototype(r *Realm) *Object {
	if fn.builtin {
		return builtinPrototypes()[fn]
	}
	if c := fn.Class; !c.exposed {
		p := r.NewInstance(c.Parent)
		p.Stamp, p.traits.prototypeOf = fn.Props.Stamp, fn
		p.Hide(r, "constructor", fn)
		for _, key := range r.CopiedKeys(c.Methods) {
			p.Hide(r, key, r.Get(c.Methods, key))
		}
		c.Methods, c.exposed = p, true
	}
	return fn.Class.Methods
}

// builtinPrototypes can be compared, and asked for their constructor and their methods.
var builtinPrototypes func() map[*Function]*Object

func init() {
	bigIntToJSON.Call = func(r *Realm, this Value, _ Args) Value { return r.ToString(this) }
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
var bigIntToJSON = &Function{Name: "toJSON", builtin: true}

func objectGetPrototypeOf(r *Realm, args Args) Value {
	v := r.notNullish(args.At(0))
	if o, ok := v.(*Object); ok && (o.isBare() || prototypeOwner(o) == globals["Object"]) {
		return nil
	}
	if class := classOf(v); class != nil {
		return class.prototype(r)
	}
	if fn, ok := v.(*Function); ok && fn.parent() != nil && !fn.Class.callable {
		return fn.parent()
	} else if ok {
		return functionConstructor.prototype(r)
	}
	if class, ok := globals[KindOf(v).Name].(*Function); ok {
		return class.prototype(r)
	}
	panic(r.Unsupported("the prototype of a %s is not available; test it with instanceof", KindOf(v).Name))
}

// prototypeOwner gives the class or the function whose prototype v is, or nil.
func prototypeOwner(v Value) *Function {
	if o, ok := v.(*Object); ok && o.traits != nil {
		return o.traits.prototypeOf
	}
	return nil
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
	if r.Touch(fn.Props.Stamp); !ok || c.instantiated {
		panic(r.Unsupported("a prototype must be an object, and be set before the first instance is made; write a class"))
	}
	if parent == nil {
		parent, methods.ownTraits().prototypeOf = methods.Class(), fn
	}
	fn.reparent(r, parent)
	c.Methods, c.exposed = methods, true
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
	fn.Class.Parent = parent
}

func objectSetPrototypeOf(r *Realm, args Args) Value {
	o, class := propertiesOf(args.At(0)), prototypeOwner(args.At(1))
	if o == nil || o.Lock != Open || class == nil || class.Class == nil || TypeOf(args[0]) == "function" {
		panic(r.Unsupported("Object.setPrototypeOf takes only an object and the prototype of a class; write a class"))
	}
	r.Touch(o.Stamp)
	if owner := prototypeOwner(o); owner != nil {
		owner.reparent(r, class)
	}
	o.ownTraits().class = class
	return args[0]
}

// KeysIn yields the keys that for…in visits: the inherited ones too, but not those that were deleted on the way.
func (r *Realm) KeysIn(source Value) Value {
	keys := r.OwnKeys(source)
	own := len(keys)
	for class := classOf(source); class != nil; class = class.parent() {
		if !class.Class.exposed {
			continue
		}
		for _, key := range r.OwnKeys(class.Class.Methods) {
			if r.Work(len(keys) >> 3); !slices.Contains(keys, key) {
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
