package js

import "strings"

// NewClass gives a script's class. parent is undefined, Array or a class, and init is the constructor,
// which calls [Realm.Super] itself.
func (r *Realm) NewClass(name string, parent, init Value, methods, getters, setters *Object) *Function {
	class := r.NewFunction(name, init, func(r *Realm, _ Value, _ Args) Value {
		panic(r.TypeError("Class constructor %s cannot be invoked without 'new'", name))
	})
	class.Props = r.NewObject()
	class.Class = &Class{
		Methods: methods, Getters: getters, Setters: setters,
		Init: func(r *Realm, this *Object, args Args) {
			if result := r.Call(init, this, args...); IsObject(result) && result != this && !IsPlaceholder(result) {
				panic(r.Unsupported("a class cannot extend one whose constructor returns an object; keep that object in a field instead"))
			}
		},
	}
	if constructor, ok := init.(*Function); ok {
		class.Arity = constructor.Arity
	}
	if class.Class.array = parent == globals["Array"]; !class.Class.array && !IsUndefined(parent) && parent != globals["Object"] {
		class.Class.Parent = r.asClass(parent)
		class.Class.array = class.Class.Parent.Class.array
		class.Class.Parent.noteHeir()
	}
	class.Construct = func(r *Realm, args Args) Value {
		var this Value = r.NewInstance(class)
		if class.noteHeir(); class.Class.array {
			if isSequence(this) {
				panic(r.unsupportedArrayIterator())
			}
			a := r.NewArray(nil)
			a.Props, this = this.(*Object), a
		}
		if result := r.Call(init, this, args...); IsObject(result) {
			return result
		}
		return this
	}
	return class
}

// AllowCalls makes a script's class a plain function, which also runs init when it is called without new.
func (fn *Function) AllowCalls(init Value) {
	fn.Class.callable = true
	fn.Call = func(r *Realm, this Value, args Args) Value { return r.forward(r.Callable(init), this, args) }
}

// Define gives an instance or a class a field. One whose key is private, or starts with #, is not enumerable.
func (r *Realm) Define(v Value, key string, item Value) {
	switch v := v.(type) {
	case *Function:
		if key == "prototype" {
			panic(r.TypeError("Classes may not have a static property named 'prototype'"))
		}
		props := v.writableProps(r)
		r.Touch(props.Stamp)
		props.Put(r, key, item)
	case *Array:
		r.Define(v.writableProps(r), key, item)
	case *Object:
		switch {
		case isPrivateKey(key) || strings.HasPrefix(key, "#"):
			r.Touch(v.Stamp)
			v.Hide(r, key, item)
		case v.Lock == Open:
			r.Touch(v.Stamp)
			v.Put(r, key, item)
		case !r.setProperty(v, key, item):
			panic(r.TypeError("Cannot define property %s, object is not extensible", key))
		}
	default:
		r.Set(v, key, item)
	}
}

func (r *Realm) asClass(v Value) *Function {
	class, ok := v.(*Function)
	if !ok || class.Class == nil {
		panic(r.Unsupported("a class may extend only Error, Array or another class; keep a %s in a field instead", r.Brief(v)))
	}
	return class
}

// Super runs the constructor of parent on this.
func (r *Realm) Super(parent, this Value, args Args) {
	if classOf(this) == nil {
		panic(r.TypeError("%s is not an instance of a class", r.Brief(this)))
	}
	r.Touch(propertiesOf(this).Stamp)
	switch a, isArray := this.(*Array); {
	case parent == globals["Object"]:
	case !isArray:
		r.asClass(parent).Class.Init(r, propertiesOf(this), args)
	case parent == globals["Array"]:
		a.Items = constructArray(r, args).(*Array).Items
	default:
		r.Call(r.asClass(parent).Holds, a, args...)
	}
}

// SuperMember reads super[key].
func (r *Realm) SuperMember(parent, this Value, key string) Value {
	if parent != globals["Array"] && parent != globals["Object"] {
		if found, ok := r.Inherited(r.asClass(parent), this, key); ok {
			return found
		}
	}
	if _, isArray := this.(*Array); isArray {
		return r.Get(r.NewArray(nil), key)
	}
	return r.Get(r.NewObject(), key)
}

// hasAccessor reports whether o's class gives it a getter or a setter of that name.
func (o *Object) hasAccessor(name string) bool {
	for class := o.Class(); class != nil; class = class.parent() {
		if _, ok := class.Class.Getters.Own(name); ok {
			return true
		}
	}
	return o.hasSetter(name)
}

// hasMember reports whether o itself, or the methods of one of its classes, pass test.
func (o *Object) hasMember(test func(members *Object) bool) bool {
	for class := o.Class(); class != nil; class = class.parent() {
		if test(class.Class.Methods) {
			return true
		}
	}
	return test(o)
}
