package js

import "slices"

// A Result describes a value that a built-in gives, or passes to its callback, in terms of the
// call's inputs. The subject of a call is a method's receiver, or else the first argument.
type Result struct {
	Form Form
	// Of holds the parts that the form needs.
	Of []*Result
	// Keys names the parts of a record, or the properties that a list has besides its elements.
	Keys []string
	// Kind is set for an instance.
	Kind *Kind
	// Shares marks a new view whose bytes may be those of an input.
	Shares bool
}

// A Form is one way to describe a value.
type Form uint8

// The forms of primitives.
const (
	FormUndefined Form = iota + 1
	FormNull
	FormBoolean
	FormNumber
	FormBigInt
	FormSymbol
	FormString
)

// The forms of objects that the call makes. Only a promise may be one that it was given.
const (
	FormList       Form = iota + FormString + 1 // with elements Of[0]
	FormPair                                    // a list of Of[0] and Of[1]
	FormRecord                                  // an object with the fields Keys, which are Of
	FormDictionary                              // an object with any keys, and values Of[0]
	FormInstance                                // of Kind; Of is its contents: a Map's keys and values, or one part
	FormFunction
	FormData // JSON data, in which a callback may have put what it returned
	FormCopy // a deep copy of the subject
)

// The forms of values that may have been there before the call.
const (
	FormAny      Form = iota + FormCopy + 1
	FormSubject       // the subject itself
	FormElement       // what a loop over the subject gives
	FormKey           // a key of the subject
	FormValue         // what the subject holds under a key, or is fulfilled with
	FormArgument      // any of the arguments
	FormReturned      // what the callback returned
	FormFlat          // Of[0], or what is inside it if it is a list or an iterator
	FormAwaited       // Of[0], or its value if it is a promise
	FormProperty      // the property Keys[0] of Of[0]
	FormEither        // one of Of
)

// IsPrimitive reports whether the value is never an object.
func (r *Result) IsPrimitive() bool {
	return r.Always(func(r *Result) bool { return r.Form <= FormString })
}

// IsNew reports whether the value is a primitive, or an object that no one else has.
func (r *Result) IsNew() bool {
	return r.Always(func(r *Result) bool { return r.Form <= FormCopy && r.Kind != promiseKind })
}

// MayShare reports whether a change to the value may show in an input, even though the value is new.
func (r *Result) MayShare() bool {
	return r != nil && r.Mentions(func(r *Result) bool { return r.Shares })
}

// IsBytes reports whether r is an ArrayBuffer, or a view of one.
func (r *Result) IsBytes() bool {
	return r.Kind == arrayBufferKind || r.Kind == dataViewKind || r.Kind.Is(typedArrayKind)
}

// Always reports whether test holds for each thing that the value may be.
func (r *Result) Always(test func(*Result) bool) bool {
	if r.Form != FormEither {
		return test(r)
	}
	return !slices.ContainsFunc(r.Of, func(choice *Result) bool { return !choice.Always(test) })
}

// Mentions reports whether test holds for r or for any part of it.
func (r *Result) Mentions(test func(*Result) bool) bool {
	return test(r) || slices.ContainsFunc(r.Of, func(part *Result) bool { return part.Mentions(test) })
}

// IsIterator reports whether r is an iterator.
func (r *Result) IsIterator() bool { return r.Kind == iteratorKind }

// These are the words in which a built-in's entry describes its result.
var (
	nothing, aNull, aBoolean, aNumber, aString = result(FormUndefined), result(FormNull), result(FormBoolean), result(FormNumber), result(FormString)
	aFunction, anything, theSubject            = result(FormFunction), result(FormAny), result(FormSubject)
	anElement, aKey, aValue                    = result(FormElement), result(FormKey), result(FormValue)
	aBigInt                                    = result(FormBigInt)
	anArgument, returned                       = result(FormArgument), result(FormReturned)

	aMatch = &Result{Form: FormList, Of: []*Result{maybe(aString)}, Keys: []string{"index", "input", "groups", "indices"}}
)

func result(form Form, parts ...*Result) *Result { return &Result{Form: form, Of: parts} }

func oneOf(choices ...*Result) *Result { return result(FormEither, choices...) }
func maybe(r *Result) *Result          { return oneOf(r, nothing) }
func listOf(r *Result) *Result         { return result(FormList, r) }
func pairOf(a, b *Result) *Result      { return result(FormPair, a, b) }
func dictionaryOf(r *Result) *Result   { return result(FormDictionary, r) }
func flattened(r *Result) *Result      { return result(FormFlat, r) }
func awaited(r *Result) *Result        { return result(FormAwaited, r) }
func iteratorOf(r *Result) *Result     { return instanceOf(iteratorKind, r) }
func promiseOf(r *Result) *Result      { return instanceOf(promiseKind, r) }

func instanceOf(kind *Kind, contents ...*Result) *Result {
	return &Result{Form: FormInstance, Kind: kind, Of: contents}
}

func viewOf(kind *Kind) *Result { return &Result{Form: FormInstance, Kind: kind, Shares: true} }

func recordOf(keys []string, fields ...*Result) *Result {
	return &Result{Form: FormRecord, Keys: keys, Of: fields}
}

func propertyOf(r *Result, key string) *Result {
	return &Result{Form: FormProperty, Keys: []string{key}, Of: []*Result{r}}
}
