package js

// Timers is the part of a scheduler that setTimeout needs.
type Timers interface {
	// Start gives the id of a new timer, and a promise that settles when it is due.
	Start(ms float64) (id int, due *Promise)
	// Stop keeps a timer's promise from settling. It ignores an unknown id.
	Stop(id int)
}

var deferred = Callback{When: CallsLater, Blind: true}

func init() {
	globalFunction("setTimeout", givesNumber.calling(deferred).reading(ReadsTimers).looking(AtSurface, Deeply, NotAtAll), func(r *Realm, args Args) Value {
		if r.Timers == nil {
			panic(r.Unsupported("there are no timers here"))
		}
		fn, extra := r.Callable(args.At(0)), append([]Value(nil), args.From(2)...)
		id, due := r.Timers.Start(r.ToNumber(args.At(1)))
		r.Then(due, []Value{fn, extra}, func(Settlement) { r.Call(fn, Undefined, extra...) })
		return Int(id)
	})
	globalFunction("clearTimeout", givesNothing.reading(ReadsTimers), func(r *Realm, args Args) Value {
		if id, ok := args.At(0).(float64); ok && r.Timers != nil {
			r.Timers.Stop(int(id))
		}
		return Undefined
	})
	newModule("timers").export("setTimeout", "clearTimeout")
	globalFunction("queueMicrotask", givesNothing.calling(deferred), func(r *Realm, args Args) Value {
		fn := r.Callable(args.At(0))
		r.Later(fn, func() { r.Call(fn, Undefined) })
		return Undefined
	})
}
