package js

import "slices"

func init() {
	method(FunctionKind, "call", gives(anything).applying().looking(NotAtAll).taking(NotAtAll), func(r *Realm, fn *Function, args Args) Value {
		return r.forward(fn, args.At(0), args.From(1))
	})
	method(FunctionKind, "apply", gives(anything).applying().looking(NotAtAll, AtSurface).taking(NotAtAll), functionApply)
	method(FunctionKind, "bind", gives(aFunction).applying().looking(NotAtAll), functionBind)
	method(FunctionKind, "toString", givesString, func(r *Realm, fn *Function, _ Args) Value {
		if fn.builtin { // Counting words in a plain object meets "constructor".
			return "function " + fn.Name + "() { [native code] }"
		}
		panic(r.Unsupported("a function was used as text, and its source is not kept; for a label, use a string of your own; call it, as in f(), only if its result is meant and it has not been called for that already"))
	})
}

// forward calls fn for another function, which counts as a level of nesting.
func (r *Realm) forward(fn *Function, this Value, args Args) Value {
	if fn.builtin {
		r.checkMaker(fn, this)
	}
	r.Enter()
	result := r.Call(fn, this, args...)
	r.Leave()
	return result
}

func functionApply(r *Realm, fn *Function, args Args) Value {
	list := args.At(1)
	if IsNullish(list) {
		return r.forward(fn, args.At(0), nil)
	}
	if !IsObject(list) {
		panic(r.TypeError("CreateListFromArrayLike called on non-object"))
	}
	return r.forward(fn, args[0], r.asArray(list).Items)
}

func functionBind(r *Realm, fn *Function, args Args) Value {
	this, first := args.At(0), r.copyOf(args.From(1)).Items
	all := func(rest Args) Args {
		r.Alloc(SlotSize * (len(first) + len(rest)))
		return slices.Concat(first, rest)
	}
	bound := r.NewFunction(r.Concat("bound ", fn.Name), []Value{fn, this, first}, func(r *Realm, _ Value, rest Args) Value {
		return r.forward(fn, this, all(rest))
	})
	bound.Arity = max(0, fn.Arity-len(first))
	if fn.Construct != nil {
		bound.Construct = func(r *Realm, rest Args) Value {
			r.Enter()
			defer r.Leave()
			rest = all(rest)
			r.Hold([]Value(rest))
			if r.Foresight != nil {
				return r.Foresight.New(fn, rest)
			}
			return r.New(fn, rest)
		}
	}
	return bound
}

// unbound gives the constructor that bind made fn of, or else fn.
func (fn *Function) unbound() *Function {
	for fn.Construct != nil && fn.Class == nil {
		parts, bound := fn.Holds.([]Value)
		if !bound {
			break
		}
		fn = parts[0].(*Function)
	}
	return fn
}

// checkMaker looks at the this of a built-in such as Promise.all or Array.from, which JavaScript
// takes as the class of the result.
func (r *Realm) checkMaker(fn *Function, this Value) {
	for _, name := range [...]string{"Promise", "Array"} {
		owner := globals[name].(*Function)
		if static, _ := owner.Props.Own(fn.Name); static != fn || this == owner || fn.Name == "isArray" {
			continue
		}
		if class, ok := this.(*Function); ok && (!class.builtin || class.Construct != nil) {
			panic(r.Unsupported("%[1]s.%[2]s cannot make another kind of object; call it as %[1]s.%[2]s(…)", name, fn.Name))
		} else if name == "Promise" {
			panic(r.TypeError("Promise.%s called on non-object", fn.Name))
		}
	}
}

// functionConstructor is the constructor of every function. A script can only compare it.
var functionConstructor = &Function{Name: "Function", builtin: true, Call: plain(makeFunction), Construct: makeFunction}

func makeFunction(r *Realm, _ Args) Value {
	panic(r.Unsupported(`a function's constructor is not available; to test for a function, write typeof f === "function"`))
}

func (fn *Function) own(r *Realm, key string) (Value, bool) {
	if found, ok := fn.Props.Own(key); ok {
		return found, true
	}
	switch {
	case fn == functionConstructor:
		makeFunction(r, nil)
	case key == "name":
		return fn.Name, true
	case key == "length" && fn.builtin:
		panic(r.Unsupported("the built-in %s has no length here; wrap it in a function of your own", fn.Name))
	case key == "length":
		return Int(fn.Arity), true
	case key == "prototype" && !fn.builtin && fn.Class != nil:
		return fn.prototype(r), true
	}
	fn.checkPrototype(r, key)
	return nil, false
}

func (fn *Function) inherited(r *Realm, key string) (Value, bool) {
	for class := fn; class != nil && class.Class != nil && !isPrivateKey(key); class = class.parent() {
		if found, ok := class.Props.Own(key); ok {
			return found, true
		}
		if get, ok := class.Class.StaticGetters.Own(key); ok {
			return r.Call(get, fn), true
		}
		if class.Class.callable {
			break
		}
	}
	if maker := arrayStatics[key]; maker != nil && fn.extendsArray() {
		return maker, true
	}
	r.checkCaller(key)
	return functionConstructor, key == "constructor"
}

func (fn *Function) checkPrototype(r *Realm, key string) {
	if key == "prototype" && fn.Construct != nil && (fn.builtin || fn.Class != nil) {
		panic(r.Unsupported("the prototype of %s is not available here; use a class, or plain objects and functions", fn.Name))
	}
}

func (r *Realm) checkCaller(key string) {
	if key == "caller" || key == "arguments" {
		panic(r.Unsupported("a function's %s is not available; pass what is needed as a parameter", key))
	}
}

// writableProps gives the object that holds fn's own properties, for a change.
func (fn *Function) writableProps(r *Realm) *Object {
	if fn.builtin {
		panic(r.Unsupported("the built-in %s cannot be changed; use a variable of your own", fn.Name))
	}
	if fn.Props == nil {
		r.Touch(Stamp{})
		fn.Props = r.NewObject()
	}
	return fn.Props
}

func (fn *Function) set(r *Realm, key string, item Value) bool {
	props := fn.writableProps(r)
	if _, exists := props.Own(key); !exists {
		if key == "prototype" && fn.Class != nil {
			if fn.Class.callable {
				fn.setPrototype(r, item)
			}
			return fn.Class.callable
		}
		for class := fn; class != nil && class.Class != nil; class = class.parent() {
			if set, ok := class.Class.StaticSetters.Own(key); ok {
				r.Call(set, fn, item)
				return true
			} else if _, ok := class.Class.StaticGetters.Own(key); ok {
				return false
			}
		}
		if r.checkCaller(key); key == "name" || key == "length" {
			return false
		}
	}
	return r.setProperty(props, key, item)
}

func (fn *Function) delete(r *Realm, key string) bool {
	if _, exists := fn.Props.Own(key); exists {
		return r.Delete(fn.writableProps(r), key)
	}
	if fn.checkPrototype(r, key); key == "name" || key == "length" {
		panic(r.Unsupported("a function's %s cannot be deleted; leave it as it is", key))
	}
	return true
}
