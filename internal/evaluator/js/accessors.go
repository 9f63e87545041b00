package js

// An accessorObject is an object literal with getters or setters. It has a type of its own, so
// that reading a property of an [Object] never runs a script's code.
type accessorObject struct {
	// data holds every key, in order. That of an accessor has no value.
	data             *Object
	getters, setters *Object
}

// Kind implements [Instance].
func (*accessorObject) Kind() *Kind { return ObjectKind }

// WithAccessors gives an object with the properties of data, of which those that getters or
// setters name are computed by those functions.
func (r *Realm) WithAccessors(data, getters, setters Value) Value {
	copyOf := func(source Value) *Object {
		o := hold(r, r.NewObject())
		o.CopyProperties(r, source)
		return o
	}
	return &accessorObject{copyOf(data), copyOf(getters), copyOf(setters)}
}

func (o *accessorObject) own(r *Realm, key string) (Value, bool) {
	if o.isProxy() {
		return o.trap(r, "get", keyValue(key)), true
	}
	if get, ok := o.getters.Own(key); ok {
		return r.forward(r.Callable(get), o, nil), true
	}
	return o.data.member(key)
}

func (o *accessorObject) set(r *Realm, key string, item Value) bool {
	if o.isProxy() {
		return Truthy(o.trap(r, "set", keyValue(key), item))
	}
	if set, ok := o.setters.Own(key); ok {
		r.forward(r.Callable(set), o, Args{item})
		return true
	}
	_, readOnly := o.getters.Own(key)
	return !readOnly && r.setProperty(o.data, key, item)
}

func (o *accessorObject) delete(r *Realm, key string) bool {
	if o.isProxy() {
		return Truthy(o.trap(r, "deleteProperty", keyValue(key)))
	}
	return r.Delete(o.data, key) && r.Delete(o.getters, key) && r.Delete(o.setters, key)
}

// withoutAccessors gives what holds v's keys, which can be looked at without running a getter. A proxy stays.
func withoutAccessors(v Value) Value {
	if o, ok := v.(*accessorObject); ok && !o.isProxy() {
		return o.data
	}
	return v
}
