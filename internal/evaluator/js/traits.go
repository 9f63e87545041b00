package js

import "slices"

// Traits are what the compiler and the analyses of a plan know of a built-in without running it.
// Each built-in states them where it is added, and a test holds it to them by running it.
type Traits struct {
	// Gives describes the result of a call, and Makes that of `new`. Each is nil if that use fails.
	// A method of arrays that gives a list of elements, or of its callback's results, gives no more
	// of them than the array has.
	Gives, Makes *Result
	// Callback is nil unless one of the arguments is a function that the built-in calls.
	Callback *Callback
	Changes  Target
	// Stores says where a method that changes an array, a Map or a Set puts each argument: as a key, as a
	// value, or with nil nowhere. The last holds for the rest too.
	Stores []*Result
	Reads  Source
	Looks  Looks
	// Applies marks a method of functions that calls its receiver, or gives a function that does.
	Applies bool
	// DefinesAccessors marks a built-in after which reading or setting a member may call one of its arguments' functions.
	DefinesAccessors bool
}

// Looks says how far a built-in looks into its inputs. A [Foresight] runs it only if they are known
// that far, so the zero value, which asks for all of each, is safe.
type Looks struct {
	This Depth
	// Args has one for each argument. The last holds for the rest too.
	Args []Depth
	// Returned is for what its callback gives.
	Returned Depth
}

// handsOn is for what only passes its inputs to a function, and that function's value back.
var handsOn = Looks{NotAtAll, []Depth{NotAtAll}, NotAtAll}

// Arg gives the depth for argument i.
func (l Looks) Arg(i int) Depth {
	if len(l.Args) == 0 {
		return Deeply
	}
	return l.Args[min(i, len(l.Args)-1)]
}

// A Target is what a built-in changes. The place of an iterator and the lastIndex of a regular
// expression do not count.
type Target uint8

// The targets.
const (
	ChangesReceiver Target = iota + 1
	ChangesFirstArgument
)

// A Source is something other than its inputs on which a built-in's result may depend.
type Source uint8

// The sources.
const (
	ReadsChance Source = iota + 1
	ReadsClock
	ReadsTimers
	// ReadsOrder means the order in which promises settle.
	ReadsOrder
)

// A Callback says how a built-in calls a function that it is given.
type Callback struct {
	// At is the function's place among the arguments. With Second, another may follow it.
	At     int
	Second bool
	When   Timing
	// Params describes the first arguments that it gets.
	Params []*Result
	// This is set if it gets a `this`: the next argument, or for JSON the object that is being read.
	This bool
	// Blind is set if what it returns decides nothing about its later calls.
	Blind bool
	// Asks is zero if what it returns is only stored, handed on or ignored.
	Asks Question
}

// A Question is what a built-in wants to know of its callback.
type Question uint8

// The questions.
const (
	// AsksWhether counts only the truth of the answer, and AsksOrder only its sign.
	AsksWhether Question = iota + 1
	AsksOrder
	// AsksTotal passes the answer to the next call.
	AsksTotal
)

func (c Callback) asking(q Question) Callback { c.Asks = q; return c }

// A Timing is when a callback is called.
type Timing uint8

// The timings.
const (
	// CallsNow means before the built-in returns. It does not keep the function.
	CallsNow Timing = iota
	// CallsOnRead means as the iterator that the built-in gives is read.
	CallsOnRead
	// CallsLater means at most once, after the code that is running.
	CallsLater
)

var givesNothing, givesBoolean, givesNumber, givesString = gives(nothing), gives(aBoolean), gives(aNumber), gives(aString)

func gives(r *Result) Traits { return Traits{Gives: r} }
func makes(r *Result) Traits { return Traits{Makes: r} }

func (t Traits) calling(c Callback) Traits    { t.Callback = &c; return t }
func (t Traits) changing(what Target) Traits  { t.Changes = what; return t }
func (t Traits) storing(as ...*Result) Traits { t.Stores = as; return t }
func (t Traits) reading(what Source) Traits   { t.Reads = what; return t }
func (t Traits) applying() Traits             { t.Applies = true; return t }
func (t Traits) definingAccessors() Traits    { t.DefinesAccessors = true; return t }

// looking is for a built-in that reads only the surface of its receiver, and each argument that far.
func (t Traits) looking(args ...Depth) Traits { t.Looks.This, t.Looks.Args = AtSurface, args; return t }

// scanning says how far it reads its receiver, and taking how far it reads what its callback gives.
func (t Traits) scanning(this Depth) Traits   { t.Looks.This = this; return t }
func (t Traits) taking(returned Depth) Traits { t.Looks.Returned = returned; return t }

func passing(params ...*Result) []*Result { return params }

// Namesakes are the traits of the built-ins that a call may mean.
type Namesakes []*Traits

// Named gives the methods, of any kind, and the static functions that have a name.
func Named(name string) Namesakes { return byName[name] }

// Methods is [Named] without the static functions.
func Methods(name string) Namesakes { return methodsByName[name] }

// TraitsOf gives the traits of v, or nil unless it is a built-in function.
func TraitsOf(v Value) *Traits {
	if fn, _ := v.(*Function); fn != nil {
		return fn.traits
	}
	return nil
}

// StaticTraits gives the traits of a static function such as Object.keys, or nil.
func StaticTraits(global, name string) *Traits {
	if statics := Statics(globals[global]); statics != nil {
		member, _ := statics.Own(name)
		return TraitsOf(member)
	}
	return nil
}

// Any reports whether test holds for one of them.
func (n Namesakes) Any(test func(*Traits) bool) bool { return slices.ContainsFunc(n, test) }

// All reports whether there are some, and test holds for each.
func (n Namesakes) All(test func(*Traits) bool) bool {
	return len(n) > 0 && !n.Any(func(t *Traits) bool { return !test(t) })
}

// Callback gives the callback of one of them that calls at that time, or nil. All that share a
// name take their callback at the same place.
func (n Namesakes) Callback(when Timing) *Callback {
	for _, t := range n {
		if t.Callback != nil && t.Callback.When == when {
			return t.Callback
		}
	}
	return nil
}
