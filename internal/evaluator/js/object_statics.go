package js

import (
	"cmp"
	"math"
	"slices"
)

func init() {
	wrapped := oneOf(theSubject, recordOf(nil))
	statics := globalConstructor("Object", Traits{Gives: wrapped, Makes: wrapped}, constructObject, constructObject)
	keys := lister(func(_ *Realm, key string, _ Value) Value { return key })
	statics.static("keys", gives(listOf(aString)).looking(AtSurface), func(r *Realm, args Args) Value {
		if asProxy(args.At(0)) != nil {
			return r.keyList(r.OwnKeys(args[0]))
		}
		return keys(r, Args{withoutAccessors(args.At(0))})
	})
	statics.static("values", gives(listOf(aValue)).looking(AtSurface).taking(NotAtAll), lister(func(_ *Realm, _ string, v Value) Value { return v }))
	statics.static("entries", gives(listOf(pairOf(aString, aValue))).looking(AtSurface).taking(NotAtAll), lister(func(r *Realm, key string, v Value) Value { return r.pair(key, v) }))
	statics.static("getOwnPropertyNames", gives(listOf(aString)), objectOwnNames)
	statics.static("getOwnPropertySymbols", gives(listOf(result(FormSymbol))), func(r *Realm, args Args) Value {
		r.checkNotProxy(args.At(0), "Object.getOwnPropertySymbols")
		var keys []string
		if o := propertiesOf(r.notNullish(args.At(0))); o != nil && o.traits != nil {
			keys = slices.DeleteFunc(o.traits.hidden.Keys(), func(key string) bool { return !isSymbolKey(key) })
		}
		return r.keyList(keys)
	})
	changesFirst := gives(theSubject).changing(ChangesFirstArgument)
	statics.static("getPrototypeOf", gives(anything).looking(AtSurface), func(r *Realm, args Args) Value { return r.prototypeOf(args.At(0)) })
	statics.static("setPrototypeOf", changesFirst.looking(AtSurface), objectSetPrototypeOf)
	statics.static("defineProperty", changesFirst.definingAccessors().looking(AtSurface, Deeply), objectDefineProperty)
	statics.static("defineProperties", changesFirst.definingAccessors().looking(AtSurface, Deeply), objectDefineProperties)
	statics.static("fromEntries", gives(dictionaryOf(propertyOf(anElement, "1"))).looking(AtEntryKeys), objectFromEntries)
	statics.static("groupBy", gives(dictionaryOf(listOf(anElement))).calling(grouper).looking(AtSurface), objectGroupBy)
	statics.static("create", gives(recordOf(nil)), objectCreate)
	statics.static("is", givesBoolean, objectIs)
	statics.static("hasOwn", givesBoolean.looking(AtSurface), func(r *Realm, args Args) Value { return hasOwnProperty(r, args.At(0), args.From(1)) })
	statics.static("assign", changesFirst.looking(AtSurface), objectAssign)
	addLock(statics, NotExtensible, "preventExtensions", "isExtensible")
	addLock(statics, Sealed, "seal", "isSealed")
	addLock(statics, Frozen, "freeze", "isFrozen")

	ObjectKind.add("hasOwnProperty", givesBoolean.looking(), hasOwnProperty)
	ObjectKind.add("propertyIsEnumerable", givesBoolean, func(r *Realm, this Value, args Args) Value {
		r.checkNotProxy(this, "propertyIsEnumerable")
		return slices.Contains(r.CopiedKeys(r.notNullish(this)), r.ToKey(args.At(0)))
	})
	ObjectKind.add("toString", givesString, func(r *Realm, this Value, _ Args) Value { return "[object " + r.tagOf(this) + "]" })
	ObjectKind.add("toLocaleString", gives(anything), func(r *Realm, this Value, _ Args) Value {
		return r.forward(r.Callable(r.Get(r.notNullish(this), "toString")), this, nil)
	})
	ObjectKind.add("valueOf", gives(theSubject).looking(), func(r *Realm, this Value, _ Args) Value { return constructObject(r, Args{r.notNullish(this)}) })
}

func hasOwnProperty(r *Realm, this Value, args Args) Value {
	o, key := r.notNullish(this), r.ToKey(args.At(0))
	if r.HasOwn(o, key) {
		return true
	}
	r.checkOwnProperties(o, key)
	return false
}

func (r *Realm) notNullish(v Value) Value {
	if IsNullish(v) {
		panic(r.TypeError("Cannot convert undefined or null to object"))
	}
	return v
}

// ToKey converts v to a property's name, and pays for looking it up.
func (r *Realm) ToKey(v Value) string {
	mark := r.Mark()
	v = r.ToPrimitive(v, HintString)
	key, isSymbol := v.(Symbol)
	if !isSymbol {
		key = Symbol(r.ToString(v))
	}
	r.Release(mark)
	r.Work(len(key) >> 6)
	return string(key)
}

// tagOf gives the X of "[object X]".
func (r *Realm) tagOf(v Value) string {
	switch v := v.(type) {
	case nil:
		return "Null"
	case undefinedValue:
		return "Undefined"
	case *Iterator:
		return v.name
	case *View:
		if v.element != nil {
			return v.element.kind.Name
		}
	case *hasher:
		return "Object"
	}
	if mayHaveSymbols(v) {
		if tag, ok := r.Get(v, toStringTagKey).(string); ok {
			return tag
		}
	}
	if r.isNativeError(v) {
		return "Error"
	}
	return cmp.Or(namespaceName(v), KindOf(v).Name)
}

func constructObject(r *Realm, args Args) Value {
	v := args.At(0)
	if IsNullish(v) {
		return r.NewObject()
	}
	if !IsObject(v) {
		panic(r.Unsupported(`Object(…) makes a wrapper of a %s; to test for an object, write v !== null && typeof v === "object"`, TypeOf(v)))
	}
	return v
}

func objectCreate(r *Realm, args Args) Value {
	if args.At(0) != nil || !IsUndefined(args.At(1)) {
		panic(r.Unsupported("Object.create takes only null, since there are no prototypes; { ...source } copies its own properties as they are now"))
	}
	return r.NewBareObject()
}

// lister gives a function that makes one element of each enumerable property.
func lister(item func(r *Realm, key string, v Value) Value) func(*Realm, Args) Value {
	return func(r *Realm, args Args) Value {
		source := r.notNullish(args.At(0))
		if o, ok := source.(*Object); ok && namespaceName(o) == "" {
			list := hold(r, r.arrayWithRoom(o.Len()))
			r.Work(o.Len())
			for key, v := range o.All() {
				list.Items = append(list.Items, item(r, key, v))
			}
			return list
		}
		list := hold(r, r.NewArray(nil))
		for _, key := range r.OwnKeys(source) {
			if v, ok := r.own(source, key); ok { // A getter may have deleted it.
				list.Push(r, item(r, key, v))
			}
		}
		return list
	}
}

func objectOwnNames(r *Realm, args Args) Value {
	source := r.notNullish(args.At(0))
	r.checkNotProxy(source, "Object.getOwnPropertyNames")
	r.checkOwnProperties(source)
	keys := r.OwnKeys(source)
	if TypeOf(source) != "function" && len(keys) > 0 && propertiesOf(source).hasUnlisted() {
		panic(r.Unsupported("the order of defined properties among the others is not kept; use Object.keys, and add the names of those that are not enumerable"))
	}
	switch v := withoutAccessors(source).(type) {
	case string:
		keys = append(keys, "length")
	case *Array:
		keys = append(slices.Insert(keys, len(keys)-len(v.Props.Keys()), "length"), v.Props.hiddenNames()...)
	case *Object:
		hidden := v.hiddenNames()
		switch i := slices.Index(hidden, "stack"); {
		case namespaceName(v) != "":
			keys = v.Keys()
		case i >= 0:
			keys = slices.Concat([]string{"stack"}, slices.Delete(hidden, i, i+1), keys)
		case slices.Contains(hidden, "constructor"):
			keys = append(hidden, keys...)
		default:
			keys = append(keys, hidden...)
		}
	case *Function:
		if v.builtin {
			panic(r.Unsupported("the properties of a built-in function cannot be listed"))
		}
		keys = []string{"length", "name"}
		if v.Class != nil {
			keys = append(keys, "prototype")
		}
		keys = append(keys, slices.DeleteFunc(v.Props.Keys(), func(key string) bool { return isPrivateKey(key) || slices.Contains(keys, key) })...)
	}
	return r.keyList(keys)
}

func (r *Realm) keyList(keys []string) *Array {
	names := r.arrayWithRoom(len(keys))
	for _, key := range keys {
		names.Items = append(names.Items, keyValue(key))
	}
	return names
}

// each calls visit for all that iterable yields.
func (r *Realm) each(iterable Value, visit func(v Value)) {
	next := r.Iterate(iterable)
	for v, ok := next(); ok; v, ok = next() {
		mark := r.Hold(v)
		r.Work(1)
		visit(v)
		r.Release(mark)
	}
}

// eachEntry is [Realm.each] for [key, value] pairs.
func (r *Realm) eachEntry(iterable Value, visit func(key, v Value)) {
	r.each(iterable, func(entry Value) {
		if !IsObject(entry) {
			panic(r.TypeError("Iterator value %s is not an entry object", r.ToString(entry)))
		}
		key := r.Index(entry, Int(0))
		r.Hold(key)
		value := r.Index(entry, Int(1))
		r.Hold(value)
		visit(key, value)
	})
}

func objectFromEntries(r *Realm, args Args) Value {
	o := hold(r, r.NewObject())
	r.eachEntry(args.At(0), func(key, v Value) { o.Put(r, r.ToKey(key), v) })
	return o
}

// groupBy serves Object.groupBy and Map.groupBy. group gives the list for a key.
func (r *Realm) groupBy(owner string, args Args, group func(key Value) *Array) {
	if IsNullish(args.At(0)) {
		panic(r.TypeError("%s.groupBy called on null or undefined", owner))
	}
	keyOf, i := r.callback(args.At(1), Undefined, 2), 0
	r.each(args[0], func(v Value) {
		group(keyOf.visit(v, i)).Push(r, v)
		i++
	})
}

func objectGroupBy(r *Realm, args Args) Value {
	groups := hold(r, r.NewBareObject())
	r.groupBy("Object", args, func(v Value) *Array {
		key := r.ToKey(v)
		list, ok := groups.Own(key)
		if !ok {
			list = r.NewArray(nil)
			groups.Put(r, key, list)
		}
		return list.(*Array)
	})
	return groups
}

func objectIs(r *Realm, args Args) Value {
	x, xIsNumber := args.At(0).(float64)
	y, yIsNumber := args.At(1).(float64)
	if xIsNumber && yIsNumber && x == 0 && y == 0 {
		return math.Signbit(x) == math.Signbit(y)
	}
	return r.SameValueZero(args.At(0), args.At(1))
}

func objectAssign(r *Realm, args Args) Value {
	target := constructObject(r, Args{r.notNullish(args.At(0))})
	for _, source := range args.From(1) {
		for _, key := range r.CopiedKeys(source) {
			r.Work(1 + len(key)>>6)
			switch {
			case r.Set(target, key, r.Get(source, key)):
			case r.HasOwn(target, key):
				panic(r.TypeError("Cannot assign to read only property '%s' of object '%s'", key, r.Brief(target)))
			default:
				panic(r.TypeError("Cannot add property %s, object is not extensible", key))
			}
		}
	}
	return target
}

// lockable is for a kind that takes no properties, and so only has to tell that it was frozen.
type lockable struct{ isClosed bool }

func (l *lockable) closed() *bool { return &l.isClosed }

// addLock adds the function that sets a lock, and the one that tests for it.
func addLock(statics *Object, lock Lock, setName, testName string) {
	statics.static(setName, gives(theSubject).changing(ChangesFirstArgument).looking(AtSurface), func(r *Realm, args Args) Value {
		if v := asTypedArray(args.At(0)); v != nil && v.length() > 0 && lock == Frozen {
			panic(r.TypeError("Cannot freeze array buffer views with elements"))
		}
		properties := args.At(0)
		r.checkNotProxy(properties, "Object."+setName)
		if fn, ok := properties.(*Function); ok && !fn.builtin {
			properties = fn.writableProps(r)
		}
		if other, ok := properties.(interface{ closed() *bool }); ok {
			*other.closed() = true
		}
		// Other objects take no properties anyway, and a lock does not reach a Map's entries.
		if held, stamp, _ := lockOf(properties); held != nil && *held < lock {
			r.Touch(stamp)
			*held = lock
		}
		return args.At(0)
	})
	statics.static(testName, givesBoolean, func(r *Realm, args Args) Value {
		r.checkNotProxy(args.At(0), "Object."+testName)
		locked := true
		if held, _, empty := lockOf(args.At(0)); namespaceName(args.At(0)) != "" {
			locked = false // Here they are frozen, but a script cannot tell.
		} else if held != nil {
			if o := propertiesOf(args[0]); Open < *held && *held < lock && o != nil && o.traits != nil && o.traits.attributes != nil {
				panic(r.Unsupported("Object.%s cannot look at defined properties; freeze the object", testName))
			}
			locked = *held >= lock || *held > Open && empty
		} else if fn, ok := args.At(0).(*Function); ok && !fn.builtin {
			locked = fn.Props != nil && fn.Props.Lock >= lock
		} else if other, ok := args.At(0).(interface{ closed() *bool }); ok {
			locked = *other.closed()
		} else if IsObject(args.At(0)) {
			panic(r.Unsupported("Object.%s works on no %s; keep a flag of your own", testName, KindOf(args[0]).Name))
		}
		return locked != (lock == NotExtensible)
	})
}

// namespaceName gives the name of v, if it is one of the language's own globals that are no function.
// JavaScript lets a script change them, and lists none of their members.
func namespaceName(v Value) string {
	if o, ok := v.(*Object); ok && o.Lock == Frozen {
		for _, name := range [...]string{"Math", "JSON", "Intl"} {
			if globals[name] == v {
				return name
			}
		}
	}
	return ""
}

func (r *Realm) checkNotNamespace(o *Object) {
	name := namespaceName(o)
	if owner := prototypeOwner(o); owner != nil && owner.builtin {
		name = owner.Name
	}
	if name != "" {
		panic(r.Unsupported("the built-in %s cannot be changed; use a variable of your own", name))
	}
}

func lockOf(v Value) (lock *Lock, stamp Stamp, empty bool) {
	switch v := withoutAccessors(v).(type) {
	case *Object:
		return &v.Lock, v.Stamp, v.Len() == 0
	case *Array:
		return &v.Lock, v.Stamp, len(v.Items) == 0
	}
	return nil, Stamp{}, false
}
