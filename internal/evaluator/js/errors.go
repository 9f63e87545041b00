package js

import "fmt"

// ErrorClass is the global Error.
var ErrorClass *Function

var anError = recordOf([]string{"name", "message", "stack", "cause", "errors"}, aString, aString, aString, anything, anything)

func init() {
	ErrorClass = errorClass("Error", nil)
	ErrorClass.Class.Methods.constant("message", "")
	ErrorClass.Class.Methods.constant("toString", builtin("toString", givesString, func(r *Realm, this Value, _ Args) Value {
		return r.errorText(this)
	}))
	ErrorClass.Props.static("captureStackTrace", givesNothing, func(*Realm, Args) Value { return Undefined })
	for _, name := range []string{"TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError", "EvalError"} {
		errorClass(name, ErrorClass)
	}
	errorClass("AggregateError", ErrorClass).Class.Init = func(r *Realm, this *Object, args Args) {
		initError(r, this, args.From(1))
		this.Hide(r, "errors", r.Collect(args.At(0)))
	}
	addAssert()
}

func errorClass(name string, parent *Function) *Function {
	class := newErrorClass(name, parent)
	globals[name] = class
	return class
}

func newErrorClass(name string, parent *Function) *Function {
	var class *Function
	construct := func(r *Realm, args Args) Value {
		o := hold(r, r.NewInstance(class))
		class.Class.Init(r, o, args)
		return o
	}
	class = newConstructor(name, Traits{Gives: anError, Makes: anError}, construct, construct)
	class.Class = &Class{Parent: parent, Methods: newStatics(), Init: initError}
	class.Class.Methods.constant("name", name)
	return class
}

func initError(r *Realm, this *Object, args Args) {
	r.Work(errorCost)
	this.traits.line = r.Line
	if !IsUndefined(args.At(0)) {
		this.Hide(r, "message", r.ToString(args[0]))
	}
	if options := args.At(1); IsObject(options) && r.In("cause", options) {
		this.Hide(r, "cause", r.Get(options, "cause"))
	}
	this.Hide(r, "stack", r.Concat(r.errorText(this), fmt.Sprintf("\n    at line %d", r.Line)))
}

func (r *Realm) errorText(e Value) string {
	name, message := r.stringOr(r.Get(e, "name"), "Error"), r.stringOr(r.Get(e, "message"), "")
	if name == "" || message == "" {
		return name + message
	}
	return r.Concat(name+": ", message)
}

// IsError reports whether v is an instance of Error.
func (r *Realm) IsError(v Value) bool { return r.InstanceOf(v, ErrorClass) }

// isNativeError is [Realm.IsError], but for an object that only has Error's prototype.
func (r *Realm) isNativeError(v Value) bool {
	return classOf(v) != nil && !classOf(v).Class.callable && r.IsError(v)
}

// NewError gives an error of the built-in kind name. For any other name it gives an Error that
// has that name.
func (r *Realm) NewError(name, message string) *Object {
	class, ok := globals[name].(*Function)
	if !ok || class.Class == nil {
		class = ErrorClass
	}
	e := r.NewInstance(class)
	if class.Name != name {
		e.Hide(r, "name", name)
	}
	initError(r, e, Args{message})
	return e
}

// SetOrigin notes on an error the key of the call that it reports.
func (o *Object) SetOrigin(call string) { o.traits.call = call }

// Origin gives the line at which v was made, if it is an error, and the call that it reports.
func Origin(v Value) (line int, call string) {
	if o, ok := v.(*Object); ok && o.traits != nil {
		return o.traits.line, o.traits.call
	}
	return 0, ""
}

// Errorf gives the exception for an error called name. The caller panics with it.
func (r *Realm) Errorf(name, format string, args ...any) *Throw {
	for i, arg := range args {
		if key, ok := arg.(string); ok { // The mark of a key must not get into a string.
			args[i] = spelling(key)
		}
	}
	return r.Throw(r.NewError(name, fmt.Sprintf(format, args...)))
}

// TypeError is [Realm.Errorf] for a TypeError.
func (r *Realm) TypeError(format string, args ...any) *Throw {
	return r.Errorf("TypeError", format, args...)
}

// RangeError is [Realm.Errorf] for a RangeError.
func (r *Realm) RangeError(format string, args ...any) *Throw {
	return r.Errorf("RangeError", format, args...)
}

// Brief names v in an error message as V8 does, without running script code.
func (r *Realm) Brief(v Value) string {
	switch v := v.(type) {
	case string:
		return `"` + r.Substring(v, 0, min(r.Length(v), 80)) + `"`
	case *Function:
		return "function " + v.Name
	case Symbol:
		return r.describe(v)
	}
	if IsObject(v) {
		return "#<" + KindOf(v).Name + ">"
	}
	return r.ToString(v)
}
