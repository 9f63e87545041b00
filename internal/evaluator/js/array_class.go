package js

import "slices"

// An instance of a class that extends Array is an array, whose named properties are an instance of that class.

// classOf gives the class that v is an instance of, or nil.
func classOf(v Value) *Function {
	if o := propertiesOf(v); o != nil {
		return o.Class()
	}
	return nil
}

// ofSpecies calls the method name of a, which has named properties. The methods that make an array
// make one of a's class.
func (r *Realm) ofSpecies(a *Array, name string, call func() Value) Value {
	if !slices.Contains([]string{"concat", "filter", "flat", "flatMap", "map", "slice", "splice"}, name) {
		return call()
	}
	if class := r.Get(a, "constructor"); !IsUndefined(class) && !IsObject(class) {
		panic(r.TypeError("object.constructor[Symbol.species] is not a constructor"))
	} else if classOf(a) == nil {
		return call()
	}
	list := hold(r, call().(*Array))
	species, ok := r.lookup(classOf(a), speciesKey)
	if !ok {
		species = classOf(a)
	}
	if IsNullish(species) {
		return list
	}
	length := 0
	if name == "map" || name == "slice" || name == "splice" {
		length = len(list.Items)
	}
	return r.fill(r.New(species, Args{Int(length)}), list, name == "concat" || name == "slice" || name == "splice")
}

// fill puts the elements of list in what a constructor has made. With exact, no others stay.
func (r *Realm) fill(made Value, list *Array, exact bool) Value {
	a, ok := made.(*Array)
	if !ok || a.Lock != Open {
		panic(r.Unsupported("the constructor of a class that extends Array must give an array that can be changed"))
	}
	if r.Touch(a.Stamp); exact || len(a.Items) < len(list.Items) {
		a.Resize(r, len(list.Items))
	}
	copy(a.Items, list.Items)
	return a
}

// arrayStatics are the functions of Array, as a class that extends Array inherits them.
var arrayStatics = map[string]*Function{}

// inheritable adds a static function of Array that makes an array.
func inheritable(statics *Object, name string, traits Traits, call func(r *Realm, args Args) Value) {
	statics.static(name, traits, call)
	arrayStatics[name] = builtin(name, traits, func(r *Realm, class Value, args Args) Value {
		list := hold(r, call(r, args).(*Array))
		if name == "from" && IsIterable(args[0]) {
			return r.fill(r.New(class, nil), list, true)
		}
		return r.fill(r.New(class, Args{Int(len(list.Items))}), list, true)
	})
}

// writableProps gives the object that holds the named properties of a, for a change.
func (a *Array) writableProps(r *Realm) *Object {
	if r.Touch(a.Stamp); a.Props == nil {
		a.Props = r.NewObject()
		a.Props.Stamp = a.Stamp
	}
	return a.Props
}

// extendsArray reports whether the instances of fn are arrays.
func (fn *Function) extendsArray() bool { return fn.Class != nil && fn.Class.array }

func (r *Realm) unsupportedArrayIterator() *Halt {
	return r.Unsupported("an array cannot have an iterator of its own; keep the array in a field")
}
