// Package js is JavaScript's values, operators and built-ins, as plain Go.
//
// A [Realm] is one run's meter, clock and source of chance; every operation that can throw or
// costs work takes one. Errors travel as panics: [*Throw] for what a script can catch, [*Halt]
// for what it cannot. Each family of built-ins has a file that adds to the tables in table.go,
// which validation reads too.
package js

// A Value is one of:
//
//	nil        null
//	Undefined  undefined
//	bool
//	float64    a number; *Exact is a large integer that still has its digits
//	*BigInt, Symbol
//	string     UTF-8, with each lone surrogate as its three-byte form (WTF-8)
//	*Object, *Array, *Function, or another [Instance]
type Value = any

type undefinedValue struct{}

// Undefined is JavaScript's undefined.
var Undefined Value = undefinedValue{}

type holeValue struct{}

// Hole marks a missing element of an array. It never leaves one.
var Hole Value = holeValue{}

// Exact is an integer beyond 2^53 that came from JSON. It acts as Float, but prints as Digits.
type Exact struct {
	Float  float64
	Digits string
}

// Identity gives a key that is the same for all references to one object, or to one string. Unlike
// a long string itself, it is quick to hash.
func Identity(v Value) any {
	if s, ok := v.(string); ok {
		return [2]uintptr{textStart(s), textEnd(s)}
	}
	return v
}

// IsUndefined reports whether v is undefined.
func IsUndefined(v Value) bool {
	_, ok := v.(undefinedValue)
	return ok
}

// IsNullish reports whether v is null or undefined.
func IsNullish(v Value) bool { return v == nil || IsUndefined(v) }

func isHole(v Value) bool {
	_, ok := v.(holeValue)
	return ok
}

// IsObject reports whether v is anything but a primitive.
func IsObject(v Value) bool {
	switch v.(type) {
	case nil, undefinedValue, bool, float64, string, *Exact, *BigInt, Symbol:
		return false
	}
	return true
}

// smallNumbers holds the integers from -smallRange up to smallRange as values.
var smallNumbers = func() (boxed [2 * smallRange]Value) {
	for i := range boxed {
		boxed[i] = float64(i - smallRange)
	}
	return boxed
}()

const smallRange = 1024

// Int gives n as a number, without allocating when it is small.
func Int(n int) Value {
	if i := uint(n + smallRange); i < uint(len(smallNumbers)) {
		return smallNumbers[i]
	}
	return float64(n)
}

// Number gives f as a Value, without allocating when it is a small integer.
func Number(f float64) Value {
	if n := int(f); n != 0 && uint(n+smallRange) < uint(len(smallNumbers)) && float64(n) == f {
		return smallNumbers[n+smallRange]
	}
	return f
}

// Args is a call's arguments. The caller reuses the slice, so a callee must not keep or change it.
type Args []Value

// At gives argument i, or undefined.
func (a Args) At(i int) Value {
	if i < len(a) {
		return a[i]
	}
	return Undefined
}

// From gives the arguments from i on.
func (a Args) From(i int) Args { return a[min(i, len(a)):] }

// Native is the code of a function.
type Native func(r *Realm, this Value, args Args) Value

// A Function is a built-in, a closure or a class. Built-ins are shared by all realms.
type Function struct {
	Name string
	// Call is never nil. Use [Realm.Call], which also meters.
	Call Native
	// Construct serves `new`. It is nil for a function that is no constructor.
	Construct func(r *Realm, args Args) Value
	// Holds is what the code of Call and Construct has captured, in a form that [Tracer.Add] takes.
	Holds any
	// Props holds static members. It may be nil.
	Props *Object
	// Class is set for a class, the kinds of Error included.
	Class *Class
	// Arity is the function's `length`.
	Arity int
	// Params, if positive, is the most arguments that the function ever looks at.
	Params int
	// SortKeys is set for a function that does nothing but compare its two arguments by those keys.
	SortKeys []SortKey
	// traits is set for an entry of the table of built-ins.
	traits *Traits
	// builtin marks a function that all realms share, and none may change.
	builtin bool
}

// A Class gives its instances their methods.
type Class struct {
	Parent *Function
	// Methods, Getters and Setters map names to functions. Each may be nil.
	Methods, Getters, Setters    *Object
	StaticGetters, StaticSetters *Object
	// Init runs the constructor on an instance that already exists.
	Init func(r *Realm, this *Object, args Args)
	// array marks a class that extends Array, and callable a plain function.
	array, callable bool
	// inherited is set once an object inherits from it.
	inherited bool
	// prototype is nil until the script holds it. Methods then has its properties.
	prototype Value
}

// TypeOf is the typeof operator.
func TypeOf(v Value) string {
	switch v.(type) {
	case undefinedValue:
		return "undefined"
	case bool:
		return "boolean"
	case float64, *Exact:
		return "number"
	case string:
		return "string"
	case *BigInt:
		return "bigint"
	case Symbol:
		return "symbol"
	case *Function:
		return "function"
	}
	return "object"
}
