package js

import "math"

// An Iterator is what keys, values, entries and matchAll give. Its position is exempt from
// [Realm.Touch].
type Iterator struct {
	// name is the tag that Node shows, such as "Array Iterator".
	name string
	// next is nil once the iterator has ended.
	next Cursor
	// holds is what next has captured.
	holds any
	// source is set for a helper, such as map's result.
	source *Iterator
}

const iteratorSize = 128

var iteratorKind = newKind("Iterator")

// Kind implements [Instance].
func (*Iterator) Kind() *Kind { return iteratorKind }

// NewIterator gives an iterator over next, which is not called again once it has given false. The
// name is the tag that Node shows, such as "Array Iterator". holds is what next has captured.
func (r *Realm) NewIterator(name string, holds any, next Cursor) Value {
	r.Alloc(iteratorSize)
	return &Iterator{name: name, next: next, holds: holds}
}

// iteratorOver gives the iterator of a value that is iterable by itself.
func (r *Realm) iteratorOver(source Value) Value {
	if it, ok := source.(*Iterator); ok {
		return it
	}
	return r.NewIterator(r.tagOf(source)+" Iterator", source, r.Iterate(source))
}

// step is the iterator's own [Cursor].
func (it *Iterator) step(r *Realm) (Value, bool) {
	if it.next == nil {
		return Undefined, false
	}
	r.Work(1)
	v, ok := it.next()
	if !ok {
		it.next, it.holds = nil, nil
		return Undefined, false
	}
	return v, true
}

// close ends a helper that is left early, and the helpers behind it. Other iterators can go on.
func (it *Iterator) close() {
	for ; it.source != nil && it.next != nil; it = it.source {
		it.next, it.holds = nil, nil
	}
}

// helper gives a lazy iterator that draws on it.
func (it *Iterator) helper(r *Realm, holds any, next Cursor) Value {
	r.Alloc(256)
	helper, running := &Iterator{name: "Iterator Helper", source: it, holds: holds}, false
	helper.next = func() (v Value, ok bool) {
		if running {
			panic(r.TypeError("Generator is already running"))
		}
		running = true
		defer func() {
			if running = false; !ok {
				helper.close()
			}
		}()
		r.Enter()
		mark := r.Hold(helper)
		v, ok = next()
		r.Release(mark)
		r.Leave()
		return v, ok
	}
	return helper
}

var stepShape = NewShape([]string{"value", "done"})

func init() {
	iteratorKind.Iterate = func(r *Realm, this Value) Cursor {
		it := this.(*Iterator)
		return func() (Value, bool) { return it.step(r) }
	}
	abstract := func(r *Realm, _ Args) Value { panic(r.TypeError("Abstract class Iterator not directly constructable")) }
	globalConstructor("Iterator", Traits{}, nil, abstract).static("from", gives(oneOf(theSubject, iteratorOf(anElement))), func(r *Realm, args Args) Value {
		if _, ok := args.At(0).(*Object); ok {
			panic(r.Unsupported("Iterator.from cannot take an object with a next method; collect its values in an array"))
		}
		return r.iteratorOver(args.At(0))
	})
	method(iteratorKind, "next", gives(recordOf(stepShape.keys, maybe(anElement), aBoolean)).looking(), func(r *Realm, it *Iterator, _ Args) Value {
		v, ok := it.step(r)
		return r.NewObjectOf(stepShape, []Value{v, !ok})
	})
	addLazyHelpers()
	addConsumingHelpers()
}

// An iteratorWalk hands an iterator's values to a callback, with their index.
type iteratorWalk struct {
	it    *Iterator
	fn    *callback
	index int
	// inner is the list that flatMap is going through.
	inner Value
}

// next gives the next value, and what the callback makes of it.
func (w *iteratorWalk) next() (v, result Value, ok bool) {
	if v, ok = w.it.step(w.fn.r); ok {
		w.index++
		result = w.fn.visit(v, w.index-1)
	}
	return v, result, ok
}

// find gives the next value for which the callback's answer is wanted.
func (w *iteratorWalk) find(wanted bool) (Value, bool) {
	for {
		if v, result, ok := w.next(); !ok || Truthy(result) == wanted {
			return v, ok
		}
	}
}

func walker(name string, traits Traits, call func(r *Realm, w *iteratorWalk) Value) {
	method(iteratorKind, name, traits, func(r *Realm, it *Iterator, args Args) Value {
		return call(r, &iteratorWalk{it: it, fn: r.callback(args.At(0), Undefined, 2)})
	})
}

func addLazyHelpers() {
	lazy := Callback{When: CallsOnRead, Params: passing(anElement, aNumber), Blind: true}
	walker("map", gives(iteratorOf(returned)).calling(lazy), func(r *Realm, w *iteratorWalk) Value {
		return w.it.helper(r, w, func() (Value, bool) {
			_, result, ok := w.next()
			return result, ok
		})
	})
	walker("filter", gives(iteratorOf(anElement)).calling(lazy.asking(AsksWhether)), func(r *Realm, w *iteratorWalk) Value {
		return w.it.helper(r, w, func() (Value, bool) { return w.find(true) })
	})
	walker("flatMap", gives(iteratorOf(flattened(returned))).calling(lazy), iteratorFlatMap)
	method(iteratorKind, "take", gives(iteratorOf(anElement)), func(r *Realm, it *Iterator, args Args) Value {
		left := r.iteratorCount(args.At(0))
		return it.helper(r, nil, func() (Value, bool) {
			if left--; left < 0 {
				return nil, false
			}
			return it.step(r)
		})
	})
	method(iteratorKind, "drop", gives(iteratorOf(anElement)), func(r *Realm, it *Iterator, args Args) Value {
		left := r.iteratorCount(args.At(0))
		return it.helper(r, nil, func() (Value, bool) {
			for ; left > 0 && it.next != nil; left-- {
				it.step(r)
			}
			return it.step(r)
		})
	})
}

func (r *Realm) iteratorCount(v Value) int {
	count := r.ToNumber(v)
	if math.IsNaN(count) || count <= -1 {
		panic(r.RangeError("%s must be positive", r.ToString(v)))
	}
	return r.ToInteger(count)
}

func iteratorFlatMap(r *Realm, w *iteratorWalk) Value {
	inner := Cursor(func() (Value, bool) { return nil, false })
	return w.it.helper(r, w, func() (Value, bool) {
		for {
			if v, ok := inner(); ok {
				return v, true
			}
			_, list, ok := w.next()
			if !ok {
				return nil, false
			}
			if !IsObject(list) {
				panic(r.TypeError("Iterator.prototype.flatMap called on non-object"))
			}
			w.inner, inner = list, r.Iterate(list)
		}
	})
}

func addConsumingHelpers() {
	method(iteratorKind, "toArray", gives(listOf(anElement)).looking(), func(r *Realm, it *Iterator, _ Args) Value { return r.Collect(it) })
	walker("forEach", givesNothing.calling(Callback{Params: passing(anElement, aNumber), Blind: true}), func(_ *Realm, w *iteratorWalk) Value {
		for more := true; more; {
			_, _, more = w.next()
		}
		return Undefined
	})
	searcher := func(name string, found *Result, wanted bool, answer func(v Value, found bool) Value) {
		walker(name, gives(found).calling(Callback{Params: passing(anElement, aNumber), Asks: AsksWhether}), func(_ *Realm, w *iteratorWalk) Value {
			defer w.it.close()
			return answer(w.find(wanted))
		})
	}
	searcher("find", maybe(anElement), true, func(v Value, _ bool) Value { return v })
	searcher("some", aBoolean, true, func(_ Value, found bool) Value { return found })
	searcher("every", aBoolean, false, func(_ Value, found bool) Value { return !found })
	reduces := gives(aTotal).calling(Callback{Params: passing(aTotal, anElement, aNumber), Asks: AsksTotal})
	method(iteratorKind, "reduce", reduces, func(r *Realm, it *Iterator, args Args) Value {
		fn, total, i := r.callback(args.At(0), Undefined, 3), args.At(1), 0
		if len(args) < 2 {
			first, ok := it.step(r)
			if !ok {
				panic(r.TypeError("Reduce of a done iterator with no initial value"))
			}
			total, i = first, 1
		}
		r.each(it, func(v Value) { total, i = fn.fold(total, v, i), i+1 })
		return total
	})
}
