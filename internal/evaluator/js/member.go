package js

import (
	"slices"
	"strconv"
)

// Get reads the property key of v.
func (r *Realm) Get(v Value, key string) Value {
	if found, ok := r.lookup(v, key); ok {
		return found
	}
	if isPrivateKey(key) {
		panic(r.TypeError("Cannot read private member %s from an object whose class did not declare it", key))
	}
	return Undefined
}

func (r *Realm) lookup(v Value, key string) (Value, bool) {
	if found, ok := r.own(v, key); ok {
		return found, true
	}
	switch v := v.(type) {
	case *Object:
		if v.traits != nil {
			if v.traits.bare {
				return nil, false
			}
			if v.traits.partial != "" {
				if found, ok := r.missingMember(v, key); ok {
					return found, true
				}
			}
			if v.traits.source != nil && key == "toString" {
				return sourceToString, true
			}
			if found, ok := r.Inherited(v.inheritsFrom(), v, key); ok {
				return found, true
			}
		}
	case *Function:
		if found, ok := v.inherited(r, key); ok {
			return found, true
		}
	case *Array:
		if found, ok := r.Inherited(classOf(v), v, key); ok {
			return found, true
		}
	case *BigInt:
		if key == "toJSON" && r.bigIntsAsText {
			return bigIntToJSON, true
		}
	}
	kind := KindOf(v)
	if fn, ok := kind.Methods[key]; ok {
		return fn, true
	}
	if key == iteratorKey && (kind == ArrayKind || kind.Iterate != nil) {
		return iteratorKind.Methods[key], true
	}
	if get, ok := kind.Getters[key]; ok {
		return get(r, v), true
	}
	if key == "constructor" {
		return globals[kind.Name], globals[kind.Name] != nil
	}
	fn, ok := ObjectKind.Methods[key]
	return fn, ok
}

func (fn *Function) parent() *Function {
	if fn.Class == nil {
		return nil
	}
	return fn.Class.Parent
}

// Inherited reads what class, which may be nil, and its parents give an instance under key.
func (r *Realm) Inherited(class *Function, this Value, key string) (Value, bool) {
	for ; class != nil; class = class.parent() {
		if key == "constructor" && class.Class.prototype == nil {
			return class, true
		}
		if get, ok := class.Class.Getters.Own(key); ok {
			return r.Call(get, this), true
		}
		if found, ok := class.Class.Methods.member(key); ok {
			return found, true
		}
		if _, ok := class.Class.Setters.Own(key); ok && !isPrivateKey(key) {
			return Undefined, true // It hides the parent's getter.
		}
	}
	return Undefined, false
}

// own reads an own property, enumerable or not.
func (r *Realm) own(v Value, key string) (Value, bool) {
	switch v := v.(type) {
	case *Object:
		return v.member(key)
	case *Array:
		if key == "length" {
			return Int(len(v.Items)), true
		}
		if i, ok := arrayIndex(key); ok {
			return v.At(i), i < len(v.Items) && !isHole(v.Items[i])
		}
		return v.Props.member(key)
	case string:
		if key == "length" {
			return Int(r.Length(v)), true
		}
		if i, ok := arrayIndex(key); ok && i < r.Length(v) {
			return r.Substring(v, i, i+1), true
		}
	case *Function:
		return v.own(r, key)
	case *View:
		return v.own(r, key)
	case *accessorObject:
		return v.own(r, key)
	case *Promise:
		return v.props.Own(key)
	case nil, undefinedValue:
		panic(r.TypeError("Cannot read properties of %s (reading '%s')", r.ToString(v), key))
	}
	return nil, false
}

// HasOwn is Object.hasOwn.
func (r *Realm) HasOwn(v Value, key string) bool {
	if o := asProxy(v); o != nil {
		return Truthy(o.trap(r, "hasOwn", keyValue(key)))
	}
	_, ok := r.own(withoutAccessors(v), key)
	return ok
}

// In is the in operator.
func (r *Realm) In(key, v Value) bool {
	if !IsObject(v) {
		panic(r.TypeError("Cannot use 'in' operator to search for '%s' in %s", r.describe(key), r.describe(v)))
	}
	name := r.ToKey(key)
	if o := asProxy(v); o != nil {
		return Truthy(o.trap(r, "has", keyValue(name)))
	}
	if o := propertiesOf(v); o != nil && o.hasAccessor(name) {
		return true
	}
	_, ok := r.lookup(withoutAccessors(v), name)
	return ok
}

// Index reads v[key].
func (r *Realm) Index(v, key Value) Value {
	switch key := key.(type) {
	case string:
		r.Work(len(key) >> 6)
		return r.Get(v, key)
	case float64:
		if i := int(key); float64(i) == key && i >= 0 && i < 1<<32-1 {
			switch v := v.(type) {
			case *Array:
				return v.At(i)
			case string:
				return r.characterAt(v, i, Undefined)
			case *View:
				return v.at(r, i)
			}
		}
	}
	if IsNullish(v) && IsObject(key) {
		return r.Get(v, r.Brief(key)) // It throws before the key's own code runs.
	}
	return r.Get(v, r.ToKey(key))
}

// SetIndex assigns v[key], and reports whether the assignment took effect.
func (r *Realm) SetIndex(v, key, item Value) bool {
	if a, ok := v.(*Array); ok {
		if f, ok := key.(float64); ok {
			if i := int(f); float64(i) == f && i >= 0 && i < 1<<32-1 {
				return r.setElement(a, i, item)
			}
		}
	} else if view := asTypedArray(v); view != nil {
		if f, ok := key.(float64); ok && float64(int(f)) == f {
			view.put(r, int(f), item)
			return true
		}
	}
	return r.Set(v, r.ToKey(key), item)
}

func (r *Realm) setElement(a *Array, i int, item Value) bool {
	if a.Lock == Frozen || a.Lock != Open && i >= len(a.Items) {
		return false
	}
	r.Touch(a.Stamp)
	if i >= len(a.Items) {
		a.Resize(r, i+1)
	}
	a.Items[i] = item
	return true
}

// Set assigns the property key of v, and reports whether the assignment took effect.
func (r *Realm) Set(v Value, key string, item Value) bool {
	if isPrivateKey(key) {
		r.setPrivate(v, key, item)
		return true
	}
	switch v := v.(type) {
	case *Object:
		return r.setProperty(v, key, item)
	case *Array:
		return r.setOnArray(v, key, item)
	case *Function:
		return v.set(r, key, item)
	case *accessorObject:
		return v.set(r, key, item)
	case Instance:
		if p, ok := v.(*Promise); ok && promiseKind.Methods[key] == nil && key != "constructor" {
			if r.Touch(Stamp{}); p.props == nil {
				p.props = r.NewObject()
			}
			return r.setProperty(p.props, key, item)
		}
		if view := asTypedArray(v); view != nil && isNumericKey(key) {
			i, ok := arrayIndex(key)
			if !ok {
				i = -1
			}
			view.put(r, i, item)
			return true
		}
		if set, ok := v.Kind().Setters[key]; ok {
			set(r, v, item)
			return true
		}
		if _, ok := v.Kind().Getters[key]; !ok {
			panic(r.Unsupported("a %s cannot take the property %q; keep it in a plain object", v.Kind().Name, key))
		}
	case nil, undefinedValue:
		panic(r.TypeError("Cannot set properties of %s (setting '%s')", r.ToString(v), key))
	}
	return false
}

func (r *Realm) setProperty(o *Object, key string, item Value) bool {
	if o.Lock == Frozen {
		if key == "toJSON" && item == globals["String"] && prototypeOwner(o) == globals["BigInt"] {
			r.Touch(Stamp{})
			r.bigIntsAsText = true
			return true
		}
		r.checkNotNamespace(o)
		if r.HasOwn(o, key) {
			return false
		}
	}
	if o.is(key, readOnly) {
		return false
	}
	if i := o.shape.find(key); i >= 0 {
		r.Touch(o.Stamp)
		o.values[i] = item
		return true
	}
	if o.traits != nil {
		if _, ok := o.traits.hidden.Own(key); ok {
			r.Touch(o.Stamp)
			o.Hide(r, key, item)
			return true
		}
		if took, decided := r.setInherited(o, key, item); decided {
			return took
		}
	}
	if key == "__proto__" && (o.traits == nil || !o.traits.bare) {
		if IsObject(item) || item == nil {
			panic(r.Unsupported("assigning to __proto__ would change a prototype; use a Map for keys that come from data"))
		}
		return true
	}
	if o.Lock != Open {
		return false
	}
	r.Touch(o.Stamp)
	o.Put(r, key, item)
	return true
}

// setInherited assigns through a setter of v's class. It reports whether the class decides the outcome.
func (r *Realm) setInherited(v Value, key string, item Value) (took, decided bool) {
	for class := propertiesOf(v).inheritsFrom(); class != nil; class = class.parent() {
		if set, ok := class.Class.Setters.Own(key); ok {
			r.Call(set, v, item)
			return true, true
		}
		if _, ok := class.Class.Getters.Own(key); ok {
			return false, true
		}
		if methods := class.Class.Methods; methods != nil && r.HasOwn(methods, key) {
			return false, !class.builtin && methods.Lock == Frozen && !methods.isShared() || methods.is(key, readOnly)
		}
	}
	return false, false
}

func (r *Realm) setOnArray(a *Array, key string, item Value) bool {
	if i, ok := arrayIndex(key); ok {
		return r.setElement(a, i, item)
	}
	if a.Lock != Open {
		return false
	}
	r.Touch(a.Stamp)
	if key == "length" {
		n := r.ToNumber(item)
		if n != float64(ToUint32(n)) {
			panic(r.RangeError("Invalid array length"))
		}
		a.Resize(r, int(n))
		return true
	}
	if key == iteratorKey {
		panic(r.unsupportedArrayIterator())
	}
	if !r.HasOwn(a, key) {
		if took, decided := r.setInherited(a, key, item); decided {
			return took
		}
		a.writableProps(r).Put(r, key, item)
		return true
	}
	return r.setProperty(a.Props, key, item)
}

// Delete is the delete operator.
func (r *Realm) Delete(v Value, key string) bool {
	switch v := v.(type) {
	case *Object:
		if v.Lock >= Sealed {
			r.checkNotNamespace(v)
			return !r.HasOwn(v, key)
		}
		if v.is(key, permanent) {
			return false
		}
		r.checkOwnProperties(v, key)
		r.Touch(v.Stamp)
		v.remove(r, key)
		if v.traits != nil {
			v.traits.hidden.remove(r, key)
			delete(v.traits.attributes, key)
		}
	case *Array:
		if v.Lock >= Sealed || key == "length" {
			return !r.HasOwn(v, key)
		}
		r.Touch(v.Stamp)
		if i, ok := arrayIndex(key); ok && i < len(v.Items) {
			v.Items[i] = Hole
		} else if v.Props != nil {
			return r.Delete(v.Props, key)
		}
	case *accessorObject:
		return v.delete(r, key)
	case *Function:
		return v.delete(r, key)
	case *View, string:
		return !r.HasOwn(v, key)
	case *Promise:
		return v.props == nil || r.Delete(v.props, key)
	case nil, undefinedValue:
		panic(r.TypeError("Cannot convert undefined or null to object"))
	}
	return true
}

// OwnKeys lists v's own, enumerable keys. Null and undefined have none.
func (r *Realm) OwnKeys(v Value) []string {
	var keys []string
	switch v := withoutAccessors(v).(type) {
	case *Object:
		if namespaceName(v) != "" {
			return nil
		}
		r.Alloc(SlotSize * v.Len())
		return v.Keys()
	case *Array:
		r.Alloc(SlotSize * len(v.Items))
		for i, item := range v.Items {
			if !isHole(item) {
				keys = append(keys, strconv.Itoa(i))
			}
		}
		return append(keys, v.Props.Keys()...)
	case string:
		r.Alloc(SlotSize * len(v))
		for i := range r.Length(v) {
			keys = append(keys, strconv.Itoa(i))
		}
	case *Function:
		if !v.builtin {
			return slices.DeleteFunc(v.Props.Keys(), func(key string) bool { return isPrivateKey(key) || v.Props.is(key, unlisted) })
		}
	case *accessorObject:
		return slices.DeleteFunc(v.proxyKeys(r), isSymbolKey)
	case *Promise:
		return v.props.Keys()
	case *View:
		r.Alloc(SlotSize * v.length())
		for i := range v.length() {
			keys = append(keys, strconv.Itoa(i))
		}
	}
	return keys
}

// InstanceOf is the instanceof operator.
func (r *Realm) InstanceOf(v, constructor Value) bool {
	fn, ok := constructor.(*Function)
	if !ok {
		panic(r.TypeError("Right-hand side of 'instanceof' is not callable"))
	}
	if !IsObject(v) {
		return false
	}
	fn = fn.unbound()
	if o := asProxy(v); o != nil {
		return Truthy(o.trap(r, "instanceof", fn))
	}
	if o := propertiesOf(v); o != nil && o.traits != nil {
		if o.traits.bare {
			return false
		}
		for class := o.traits.class; class != nil; class = class.parent() {
			if class == fn || fn.Class != nil && fn.Class.prototype != nil && class.Class.prototype == fn.Class.prototype {
				return true
			}
		}
	}
	return fn.builtin && fn.Construct != nil && (fn.Name == "Object" || fn.Name == KindOf(v).Name || KindOf(v) == bufferKind && fn.Name == uint8ArrayKind.Name)
}
