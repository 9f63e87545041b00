package js

// A sequence is an object of the script's own that is iterable, such as a generator. The compiler
// writes out each call of its methods, so that every pass sees them. No built-in goes through one.

// IsIteratorMethod reports whether the built-in iterators have a method of that name.
func IsIteratorMethod(name string) bool { return iteratorKind.Methods[name] != nil }

func init() {
	// All that is iterable by itself shares this method, by which the compiler tells it from a sequence.
	iteratorKind.add(iteratorKey, gives(oneOf(theSubject, iteratorOf(anElement))).looking(), func(r *Realm, this Value, _ Args) Value {
		return r.iteratorOver(this)
	})
}

func isSequence(v Value) bool {
	o, ok := withoutAccessors(v).(*Object)
	return ok && o.traits != nil && o.hasMember(func(members *Object) bool {
		sync, _ := members.Own(iteratorKey)
		async, _ := members.Own(asyncIteratorKey)
		return TypeOf(sync) == "function" || TypeOf(async) == "function"
	})
}

func (r *Realm) unsupportedSequence() *Halt {
	return r.Unsupported("this built-in cannot take a generator or an iterable of the script's own; spread it into a list first, or if a spread is at fault, call the generator function itself")
}

// checkPlain adds sequences to [Realm.checkUntagged]. An instance of a class that extends Map or Set is one.
func (r *Realm) checkPlain(v Value, builtin string) {
	if r.checkUntagged(v, builtin); isSequence(v) {
		panic(r.unsupportedSequence())
	}
}
