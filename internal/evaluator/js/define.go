package js

import "slices"

// An attribute is a way in which a property differs from one that was assigned.
type attribute uint8

// They stand in the order of a descriptor's writable, configurable and enumerable.
const (
	readOnly attribute = 1 << iota
	permanent
	// unlisted marks one that is not enumerable, where its place does not say so.
	unlisted
)

// is reports whether the property key of o, which may be nil, has an attribute.
func (o *Object) is(key string, a attribute) bool {
	return o != nil && o.traits != nil && o.traits.attributes[key]&a != 0
}

// hiddenNames lists the names that are not enumerable. o may be nil.
func (o *Object) hiddenNames() []string {
	if o == nil || o.traits == nil {
		return nil
	}
	return slices.DeleteFunc(o.traits.hidden.Keys(), func(key string) bool { return isPrivateKey(key) || isSymbolKey(key) })
}

// hasUnlisted reports whether one of those names is from Object.defineProperty.
func (o *Object) hasUnlisted() bool {
	return slices.ContainsFunc(o.hiddenNames(), func(key string) bool { return o.is(key, unlisted) })
}

func (o *Object) mark(r *Realm, key string, a attribute) {
	if r.Alloc(4 * SlotSize); o.ownTraits().attributes == nil {
		o.traits.attributes = map[string]attribute{}
	}
	o.traits.attributes[key] = a
}

// Unlist makes a static member of a class not enumerable, as its methods are.
func (r *Realm) Unlist(class Value, key string) {
	if fn, ok := class.(*Function); ok {
		fn.writableProps(r).mark(r, key, unlisted)
	}
}

func objectDefineProperties(r *Realm, args Args) Value {
	for _, key := range r.CopiedKeys(r.notNullish(args.At(1))) {
		objectDefineProperty(r, Args{args[0], keyValue(key), r.Get(args[1], key)})
	}
	return args[0]
}

// A property is what Object.defineProperty finds, or makes. It is computed if it has a getter or a setter.
type property struct {
	value    Value
	computed bool
	attribute
}

// ownProperty gives the own property key of target, which keeps its properties in o.
func ownProperty(target Value, o *Object, key string) (p property, exists bool) {
	if p.value, exists = o.member(key); !exists {
		return property{value: Undefined, attribute: readOnly | permanent | unlisted}, false
	}
	if a, ok := target.(*accessorObject); ok {
		_, gets := a.getters.Own(key)
		_, sets := a.setters.Own(key)
		p.computed = gets || sets
	}
	if o.Lock == Frozen || p.computed || o.is(key, readOnly) {
		p.attribute |= readOnly
	}
	if o.Lock >= Sealed || o.is(key, permanent) {
		p.attribute |= permanent
	}
	if _, listed := o.Own(key); !listed || o.is(key, unlisted) {
		p.attribute |= unlisted
	}
	return p, true
}

// redefined gives p as a descriptor changes it.
func (r *Realm) redefined(p property, descriptor Value) property {
	for i, field := range [...]string{"writable", "configurable", "enumerable"} {
		if a := readOnly << i; !r.In(field, descriptor) {
			continue
		} else if p.attribute |= a; Truthy(r.Get(descriptor, field)) {
			p.attribute &^= a
		}
	}
	hasValue := r.In("value", descriptor)
	if hasValue {
		p.value = r.Get(descriptor, "value")
	}
	stores, computes := hasValue || r.In("writable", descriptor), r.In("get", descriptor) || r.In("set", descriptor)
	if stores && computes {
		panic(r.TypeError("Invalid property descriptor. Cannot both specify accessors and a value or writable attribute"))
	}
	if p.computed = computes || p.computed && !stores; p.computed {
		p.value, p.attribute = Undefined, p.attribute|readOnly
	}
	return p
}

func objectDefineProperty(r *Realm, args Args) Value {
	target, key, descriptor := args.At(0), r.ToKey(args.At(1)), args.At(2)
	if !IsObject(target) || !IsObject(descriptor) {
		panic(r.TypeError("Object.defineProperty takes an object, a key and a descriptor"))
	}
	o := r.definable(target, key)
	r.Touch(o.Stamp)
	old, exists := ownProperty(target, o, key)
	p := r.redefined(old, descriptor)
	isLocked := exists && old.attribute&permanent != 0
	switch {
	case !exists && o.Lock != Open:
		panic(r.TypeError("Cannot define property %s, object is not extensible", key))
	case isLocked && (p.computed || old.computed || p.attribute|readOnly != old.attribute|readOnly ||
		old.attribute&readOnly != 0 && (p.attribute&readOnly == 0 || !r.SameValueZero(old.value, p.value))):
		panic(r.TypeError("Cannot redefine property: %s", key))
	case exists && old.attribute&^p.attribute&unlisted != 0 && o.Len() > 0:
		panic(r.Unsupported("a property cannot become enumerable beside others; delete it, and assign it"))
	}
	if r.defineAccessors(target, key, descriptor, p) {
		return target
	}
	if p.attribute&unlisted == 0 || TypeOf(target) == "function" {
		o.ownTraits().hidden.remove(r, key)
		o.Put(r, key, p.value)
	} else {
		o.remove(r, key)
		o.Hide(r, key, p.value)
	}
	o.mark(r, key, p.attribute)
	return target
}

// definable gives the object in which Object.defineProperty keeps the property key of target.
func (r *Realm) definable(target Value, key string) *Object {
	switch target := withoutAccessors(target).(type) {
	case *Function:
		return target.writableProps(r)
	case *Array:
		if _, isIndex := arrayIndex(key); !isIndex && key != "length" && key != iteratorKey && target.Lock == Open {
			return target.writableProps(r)
		}
	case *Object:
		if !target.isShared() {
			return target
		}
	}
	panic(r.Unsupported("Object.defineProperty cannot define %s on this %s; assign it, or use an object of your own", spelling(key), KindOf(target).Name))
}

// defineAccessors brings the getter and the setter of a property in line with p. It reports whether
// that is all: a class keeps those of its prototype, which does not list their key.
func (r *Realm) defineAccessors(target Value, key string, descriptor Value, p property) (isClass bool) {
	r.checkOwnProperties(target, key)
	var getters, setters **Object
	switch own, ok := target.(*accessorObject); {
	case ok:
		getters, setters = &own.getters, &own.setters
	case !p.computed:
		return false
	case prototypeOwner(target) == nil || p.attribute&unlisted == 0 || r.HasOwn(target, key):
		panic(r.Unsupported("Object.defineProperty cannot make this getter or setter; write it in a class or an object literal"))
	default:
		class := prototypeOwner(target).Class
		getters, setters, isClass = &class.Getters, &class.Setters, true
	}
	define := func(field string, in **Object) {
		if *in == nil {
			*in = r.NewObject()
		}
		if accessor := r.Get(descriptor, field); !IsUndefined(accessor) {
			(*in).Put(r, key, r.Callable(accessor))
		} else if !p.computed || r.In(field, descriptor) {
			r.Delete(*in, key)
		}
	}
	define("get", getters)
	define("set", setters)
	return isClass
}
