package js

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

// A Realm holds the state that one run's expressions share. It is for one goroutine at a time.
type Realm struct {
	// Now and Zone are the script's clock and local time zone.
	Now  time.Time
	Zone *time.Location
	// Began is when the run did, from which performance.now counts.
	Began time.Time
	// Context interrupts evaluation when it ends. It may be nil.
	Context context.Context
	// Line is the script line being evaluated.
	Line int
	// Remark receives console output, progress and notes. It may be nil.
	Remark func(kind, text string, done, total float64)
	// Timers serves setTimeout. Without it, timers are unsupported.
	Timers Timers
	// Roots holds the run's variables, and all else that the realm does not know of. It is traced
	// after all that is held, and may be nil.
	Roots Holder
	// Foresight is nil until the first [Realm.Placeholder].
	Foresight *Foresight
	// Blamed, if set, is told of each exception that is given a culprit.
	Blamed func(*Fault)
	// Nulled is the first number that the last [Realm.AppendJSON] or [Realm.AppendResult] wrote as null, or nil.
	Nulled *Nulled
	// Losses has the conversions to a number that lost something.
	Losses Losses

	meter
	texts   textCache
	decoder *jsonDecoder
	tasks   []task
	regexps regExpState
	faults  faults
	// rejected lists the promises that had no reaction when they were rejected.
	rejected []*Promise
	// joining holds the arrays that are being joined, since one inside itself gives no text.
	joining []*Array
	// hasSources is set once a value remembers the text that it was read from.
	hasSources bool
	// bigIntsAsText is set once BigInt.prototype.toJSON is.
	bigIntsAsText bool
	// uniqueKeys counts the symbols, and the keys that [Realm.NewPrivateKey] has given.
	uniqueKeys int

	seed   uint64
	random *rand.Rand
	secret *rand.ChaCha8

	// epoch numbers the step being evaluated; a value is born in one.
	epoch, epochs uint32
	updates       bool
}

// NewRealm gives a realm in UTC, with the given limits and seed for chance.
func NewRealm(limits Limits, seed uint64) *Realm {
	return &Realm{Zone: time.UTC, meter: newMeter(limits), seed: seed, epoch: 1, epochs: 1}
}

// Random gives the realm's seeded source of chance.
func (r *Realm) Random() *rand.Rand {
	if r.random == nil {
		r.random = rand.New(rand.NewPCG(r.seed, 0x9e3779b97f4a7c15))
	}
	return r.random
}

// Reseed starts the source of chance afresh.
func (r *Realm) Reseed(seed uint64) { r.seed, r.random, r.secret = seed, nil, nil }

// BeginStep starts the evaluation of a step. Unless updates is set, the step may change only the
// values that it builds itself.
func (r *Realm) BeginStep(updates bool) {
	r.epochs++
	r.epoch, r.updates = r.epochs, updates
}

// Nested runs other steps in the middle of the one being evaluated.
func (r *Realm) Nested(run func()) {
	epoch, updates, line := r.epoch, r.updates, r.Line
	r.Enter()
	run()
	r.Leave()
	r.epoch, r.updates, r.Line = epoch, updates, line
}

type unknownValue struct{}

// Unknown stands for a value that is not to be had: in a check, one that is not a literal; in a
// run, the answer of a call that was not made. Promises and steps pass that along, and an
// expression that would see it calls [Realm.NeedAnswer].
var Unknown Value = unknownValue{}

// IsUnknown reports whether v is [Unknown].
func IsUnknown(v Value) bool {
	_, ok := v.(unknownValue)
	return ok
}

// NeedAnswer ends the run at a use of [Unknown].
func (r *Realm) NeedAnswer() {
	r.Halt(HaltNeedsAnswer, "the script needs the answer of a call that was only planned")
}

// A Stamp records which step built a mutable value. Every mutable value embeds one.
type Stamp struct{ born uint32 }

// Stamp gives the stamp for a value that is built now.
func (r *Realm) Stamp() Stamp { return Stamp{r.epoch} }

// Touch must come before each change to a stamped value. It ends the run if a pure step is about
// to change an older one.
func (r *Realm) Touch(s Stamp) {
	if s.born != r.epoch && !r.updates {
		r.impure()
	}
}

func (r *Realm) impure() {
	r.Halt(HaltImpure, `this step changes a value or variable from an earlier step; give it "updates": true`)
}

// Call calls fn, and throws a TypeError if it is no function.
func (r *Realm) Call(fn, this Value, args ...Value) Value {
	r.Work(1)
	mark := r.Hold(fn)
	r.held = append(append(r.held, this), args...)
	var result Value
	if r.Foresight != nil {
		result = r.Foresight.callBack(r.Callable(fn), this, r.Held(mark+2))
	} else {
		result = r.Callable(fn).Call(r, this, r.Held(mark+2))
	}
	r.Release(mark)
	return result
}

// Callable gives v as a function, or throws a TypeError.
func (r *Realm) Callable(v Value) *Function {
	fn, ok := v.(*Function)
	if !ok {
		panic(r.TypeError("%s is not a function", r.Brief(v)))
	}
	return fn
}

// New is the new operator.
func (r *Realm) New(constructor Value, args Args) Value {
	fn, ok := constructor.(*Function)
	if !ok || fn.Construct == nil {
		panic(r.TypeError("%s is not a constructor", r.Brief(constructor)))
	}
	r.Work(1)
	return fn.Construct(r, args)
}

// A Throw is a JavaScript exception in flight, as a panic.
type Throw struct {
	Value Value
	Line  int
}

func (t *Throw) Error() string { return "uncaught JavaScript exception" }

// Throw gives the exception for v. The caller panics with it.
func (r *Realm) Throw(v Value) *Throw {
	r.Work(throwCost)
	r.faults.thrown = v
	return &Throw{Value: v, Line: r.Line}
}

// Try runs body, and gives the exception that it threw, if any. A [*Halt] passes through.
func (r *Realm) Try(body func()) *Throw {
	depth := r.depth
	switch p := r.catch(body).(type) {
	case nil:
		return nil
	case *Throw:
		r.depth = depth
		return p
	default:
		// A panic inside the deferred call would keep the stack of each try that it passed.
		panic(p)
	}
}

// catch runs body, and gives what it panicked with.
func (r *Realm) catch(body func()) (p any) {
	defer r.Release(r.Mark())
	defer func() { p = recover() }()
	body()
	return nil
}

// A Halt ends the run, as a panic that no script can catch.
type Halt struct {
	Code, Message string
	Line          int
}

func (h *Halt) Error() string { return h.Message }

// The codes of a [Halt].
const (
	HaltMemory      = "limit-memory"
	HaltOperations  = "limit-operations"
	HaltDepth       = "limit-depth"
	HaltInterrupted = "interrupted"
	HaltUnsupported = "unsupported"
	HaltImpure      = "undeclared-update"
	HaltNeedsAnswer = "needs-answer"
)

// Guard runs body, and gives the halt that stopped it, if any.
func (r *Realm) Guard(body func()) *Halt {
	p := r.catch(body)
	halt, _ := p.(*Halt)
	if halt == nil && p != nil {
		panic(p)
	}
	return halt
}

// Halt ends the run. It does not return.
func (r *Realm) Halt(code, format string, args ...any) {
	panic(&Halt{Code: code, Message: fmt.Sprintf(format, args...), Line: r.Line})
}

// Unsupported gives the halt for something that Node would do and this package would have to
// guess at. The caller panics with it. The message should say what to write instead.
func (r *Realm) Unsupported(format string, args ...any) *Halt {
	return &Halt{Code: HaltUnsupported, Message: fmt.Sprintf(format, args...), Line: r.Line}
}
