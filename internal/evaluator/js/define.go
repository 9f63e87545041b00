package js

// An attribute is a way in which a property differs from one that was assigned.
type attribute uint8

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

func objectDefineProperty(r *Realm, args Args) Value {
	target, key, descriptor := args.At(0), r.ToKey(args.At(1)), args.At(2)
	if !IsObject(target) || !IsObject(descriptor) {
		panic(r.TypeError("Object.defineProperty takes an object, a key and a descriptor"))
	}
	o := r.definable(target, key)
	r.Touch(o.Stamp)
	value, exists := o.member(key)
	_, listed := o.Own(key)
	has := func(field string, was bool) bool {
		if r.In(field, descriptor) {
			return Truthy(r.Get(descriptor, field))
		}
		return exists && was
	}
	writable, configurable := has("writable", !o.is(key, readOnly)), has("configurable", !o.is(key, permanent))
	enumerable, old := has("enumerable", listed && !o.is(key, unlisted)), value
	if r.In("value", descriptor) {
		value = r.Get(descriptor, "value")
	}
	switch {
	case !exists && o.Lock != Open:
		panic(r.TypeError("Cannot define property %s, object is not extensible", spelling(key)))
	case (o.Lock == Frozen || o.is(key, permanent) && o.is(key, readOnly)) && !r.SameValueZero(old, value):
		panic(r.TypeError("Cannot redefine property: %s", spelling(key)))
	case r.In("get", descriptor) || r.In("set", descriptor):
		r.defineAccessor(target, key, descriptor, enumerable)
		return target
	}
	if a, ok := target.(*accessorObject); ok {
		a.getters.remove(r, key)
		a.setters.remove(r, key)
	}
	if enumerable || TypeOf(target) == "function" {
		o.ownTraits().hidden.remove(r, key)
		o.Put(r, key, value)
	} else {
		o.remove(r, key)
		o.Hide(r, key, value)
	}
	var attributes attribute
	for a, absent := range map[attribute]bool{readOnly: writable, permanent: configurable, unlisted: enumerable} {
		if !absent {
			attributes |= a
		}
	}
	o.mark(r, key, attributes)
	return target
}

// definable gives the object in which Object.defineProperty keeps the property key of target.
func (r *Realm) definable(target Value, key string) *Object {
	switch target := target.(type) {
	case *Function:
		return target.writableProps(r)
	case *Array:
		if _, isIndex := arrayIndex(key); !isIndex && key != "length" && target.Lock == Open {
			return target.writableProps(r)
		}
	case *Object:
		r.checkNotNamespace(target)
		return target
	case *accessorObject:
		if !target.isProxy() {
			return target.data
		}
	}
	panic(r.Unsupported("Object.defineProperty cannot define %s on a %s; assign it", spelling(key), KindOf(target).Name))
}

// defineAccessor gives the getter and the setter to an object that has some, to the class whose
// prototype target is, or else to a class that is made for target alone.
func (r *Realm) defineAccessor(target Value, key string, descriptor Value, enumerable bool) {
	o, class := propertiesOf(target), prototypeOwner(target)
	o.remove(r, key)
	o.ownTraits().hidden.remove(r, key)
	var getters, setters **Object
	switch own, ok := target.(*accessorObject); {
	case ok && enumerable:
		o.Put(r, key, Undefined)
		getters, setters = &own.getters, &own.setters
	case ok:
		o.Hide(r, key, Undefined)
		getters, setters = &own.getters, &own.setters
	case class == nil && (enumerable || TypeOf(target) == "function" || o.isBare()):
		panic(r.Unsupported("Object.defineProperty cannot make this getter or setter; write it in a class or an object literal"))
	case class == nil:
		class = r.NewClass(constructorName(target), Undefined, Undefined, r.NewObject(), nil, nil)
		class.Class.Parent, class.Class.exposed, o.traits.class = o.Class(), true, class
		fallthrough
	default:
		getters, setters = &class.Class.Getters, &class.Class.Setters
	}
	add := func(field string, to **Object) {
		if accessor := r.Get(descriptor, field); !IsUndefined(accessor) {
			if *to == nil {
				*to = r.NewObject()
			}
			(*to).Put(r, key, r.Callable(accessor))
		}
	}
	add("get", getters)
	add("set", setters)
}
