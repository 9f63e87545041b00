package js

import (
	"maps"
	"slices"
	"strings"
)

// A Kind holds what a built-in type's values inherit.
type Kind struct {
	// Name is also the name of the global constructor, if there is one.
	Name    string
	Methods map[string]*Function
	Getters map[string]func(r *Realm, this Value) Value
	Setters map[string]func(r *Realm, this, v Value)
	// Iterate is set for an iterable kind.
	Iterate func(r *Realm, this Value) Cursor
	// Base is the kind of which this is a special case, or nil. Its members are in the tables above too.
	Base *Kind
}

// Is reports whether kind, which may be nil, is other or a special case of it.
func (kind *Kind) Is(other *Kind) bool {
	for kind != nil && kind != other {
		kind = kind.Base
	}
	return kind != nil
}

// An Instance is a value of a built-in type with a Go type of its own, such as a Map or a Date.
type Instance interface {
	Holder
	Kind() *Kind
}

var (
	kinds   []*Kind
	globals = map[string]Value{}
	// byName holds the traits of every method of every kind, and of every static function.
	byName        = map[string]Namesakes{}
	methodsByName = map[string]Namesakes{}
)

// The kinds of the values that are not an [Instance]. Every kind also inherits ObjectKind.
var (
	ObjectKind   = newKind("Object")
	ArrayKind    = newKind("Array")
	StringKind   = newKind("String")
	NumberKind   = newKind("Number")
	BooleanKind  = newKind("Boolean")
	FunctionKind = newKind("Function")
)

func newKind(name string) *Kind {
	kind := &Kind{
		Name:    name,
		Methods: map[string]*Function{},
		Getters: map[string]func(*Realm, Value) Value{},
		Setters: map[string]func(*Realm, Value, Value){},
	}
	kinds = append(kinds, kind)
	return kind
}

// KindOf gives v's kind, or nil for null and undefined.
func KindOf(v Value) *Kind {
	switch v := v.(type) {
	case string:
		return StringKind
	case *Array:
		return ArrayKind
	case *Object:
		return ObjectKind
	case float64, *Exact:
		return NumberKind
	case bool:
		return BooleanKind
	case *Function:
		return FunctionKind
	case Instance:
		return v.Kind()
	case *BigInt:
		return bigIntKind
	case Symbol:
		return symbolKind
	}
	return nil
}

func builtin(name string, traits Traits, call Native) *Function {
	return &Function{Name: name, Call: call, builtin: true, traits: &traits}
}

// add adds a method that checks its own receiver.
func (kind *Kind) add(name string, traits Traits, call Native) {
	fn := builtin(name, traits, call)
	kind.Methods[name], byName[name] = fn, append(byName[name], fn.traits)
	methodsByName[name] = append(methodsByName[name], fn.traits)
}

// method adds a method whose receiver is a T.
func method[T any](kind *Kind, name string, traits Traits, call func(r *Realm, this T, args Args) Value) {
	kind.add(name, traits, func(r *Realm, this Value, args Args) Value {
		receiver, ok := this.(T)
		if !ok && kind == ArrayKind && !IsNullish(this) {
			if text, isText := this.(string); isText && !IsMutator(name) && name != "concat" {
				return call(r, any(r.asArray(text)).(T), args)
			}
			if view := asTypedArray(this); view != nil && traits.Changes == 0 && (traits.Callback != nil || name == "slice" || name == "join") {
				return view.asList(r, func(list *Array) Value { return call(r, any(list).(T), args) })
			}
			panic(r.Unsupported("the array method %s works only on arrays; make one with Array.from first", name))
		}
		if !ok {
			panic(r.TypeError("Method %s.prototype.%s called on incompatible receiver %s", kind.Name, name, r.Brief(this)))
		}
		if a, ok := this.(*Array); ok && a.Props != nil {
			return r.ofSpecies(a, name, func() Value { return call(r, receiver, args) })
		}
		return call(r, receiver, args)
	})
}

// mutator adds a method that changes its receiver. It must call [Realm.Touch] first.
func mutator[T any](kind *Kind, name string, traits Traits, call func(r *Realm, this T, args Args) Value) {
	method(kind, name, traits.changing(ChangesReceiver), call)
}

// getter adds a computed property to a kind.
func getter[T any](kind *Kind, name string, get func(r *Realm, this T) Value) {
	kind.Getters[name] = func(r *Realm, this Value) Value { return get(r, this.(T)) }
}

// setter makes a computed property assignable.
func setter[T any](kind *Kind, name string, set func(r *Realm, this T, v Value)) {
	kind.Setters[name] = func(r *Realm, this, v Value) { set(r, this.(T), v) }
}

// plain adapts a function that has no use for `this`.
func plain(call func(r *Realm, args Args) Value) Native {
	return func(r *Realm, _ Value, args Args) Value { return call(r, args) }
}

// globalFunction adds a global such as parseInt.
func globalFunction(name string, traits Traits, call func(r *Realm, args Args) Value) *Function {
	fn := builtin(name, traits, plain(call))
	globals[name] = fn
	return fn
}

// newConstructor gives a built-in constructor. With a nil call, it needs `new`.
func newConstructor(name string, traits Traits, call, construct func(r *Realm, args Args) Value) *Function {
	if call == nil {
		call = func(r *Realm, _ Args) Value { panic(r.TypeError("Constructor %s requires 'new'", name)) }
	}
	fn := builtin(name, traits, plain(call))
	fn.Construct, fn.Props = construct, newStatics()
	return fn
}

// globalConstructor adds a global such as Map, and gives the holder of its static members.
func globalConstructor(name string, traits Traits, call, construct func(r *Realm, args Args) Value) *Object {
	fn := newConstructor(name, traits, call, construct)
	globals[name] = fn
	return fn.Props
}

// globalNamespace adds a global such as Math, and gives it.
func globalNamespace(name string) *Object {
	o := newStatics()
	globals[name] = o
	return o
}

func newStatics() *Object { return &Object{shape: &Shape{}, Lock: Frozen} }

// constant adds a member to a namespace or a constructor.
func (o *Object) constant(name string, v Value) {
	if traits := TraitsOf(v); traits != nil {
		byName[name] = append(byName[name], traits)
	}
	o.shape.add(name)
	o.values = append(o.values, v)
}

// static adds a function to a namespace or a constructor.
func (o *Object) static(name string, traits Traits, call func(r *Realm, args Args) Value) {
	o.constant(name, builtin(name, traits, plain(call)))
}

// Global gives the global of that name.
func Global(name string) (Value, bool) {
	v, ok := globals[name]
	return v, ok
}

// GlobalNames lists the globals in order.
func GlobalNames() []string { return slices.Sorted(maps.Keys(globals)) }

// Statics gives the members of a global namespace or constructor, or nil.
func Statics(global Value) *Object {
	switch global := global.(type) {
	case *Object:
		return global
	case *Function:
		return global.Props
	}
	return nil
}

// IsMethod reports whether some built-in has a method or a static function of that name.
func IsMethod(name string) bool { return byName[name] != nil }

// lackedMethods are those that a value has in Node, and not here.
var lackedMethods = strings.Fields(`isPrototypeOf __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__
	anchor big blink bold fixed fontcolor fontsize italics link small strike sub sup
	bytes compile dispatchEvent encodeInto formatRangeToParts getMaxListeners inspect prependOnceListener rawListeners resize selectRange stream
	asciiSlice base64Slice base64urlSlice hexSlice latin1Slice ucs2Slice utf8Slice
	asciiWrite base64Write base64urlWrite hexWrite latin1Write ucs2Write utf8Write`)

// IsInNode reports whether a built-in value has a member of that name in Node, which may be a property that cannot be called.
func IsInNode(name string) bool {
	return name == "length" || IsMethod(name) || slices.Contains(lackedMethods, name) ||
		slices.ContainsFunc(kinds, func(kind *Kind) bool { return kind.Getters[name] != nil })
}

// MethodNames lists, in order, the names for which [IsMethod] is true.
func MethodNames() []string { return sortedKeys(byName) }

// sortedKeys lists the keys of a table that are no symbols.
func sortedKeys[V any](table map[string]V) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(table)), isSymbolKey)
}

// Applies reports whether the method of that name calls the function that it is used on, or gives one that does.
func Applies(name string) bool { return Methods(name).Any(func(t *Traits) bool { return t.Applies }) }

// ChangesArgument reports whether some built-in of that name changes its first argument.
func ChangesArgument(name string) bool {
	return byName[name].Any(func(t *Traits) bool { return t.Changes == ChangesFirstArgument })
}

// IsMutator reports whether some built-in of that name changes its receiver or an argument.
func IsMutator(name string) bool {
	return byName[name].Any(func(t *Traits) bool { return t.Changes != 0 })
}
