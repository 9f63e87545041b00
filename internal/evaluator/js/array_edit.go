package js

import (
	"math/bits"
	"slices"
)

// These are the array methods that change an array, and their twins that change a copy.

func init() {
	comparator := Callback{Params: passing(anElement, anElement), Asks: AsksOrder}
	mutator(ArrayKind, "push", givesNumber.storing(aValue).looking(NotAtAll), func(r *Realm, a *Array, args Args) Value {
		a.beginResize(r, len(args))
		a.reserve(r, len(a.Items)+len(args))
		a.Items = append(a.Items, args...)
		return Int(len(a.Items))
	})
	mutator(ArrayKind, "pop", gives(maybe(anElement)).looking(), func(r *Realm, a *Array, _ Args) Value {
		last := a.At(len(a.Items) - 1)
		a.beginResize(r, -min(1, len(a.Items)))
		a.Resize(r, max(0, len(a.Items)-1))
		return last
	})
	mutator(ArrayKind, "shift", gives(maybe(anElement)).looking(), func(r *Realm, a *Array, _ Args) Value {
		first := a.At(0)
		a.splice(r, 0, min(1, len(a.Items)), nil)
		return first
	})
	mutator(ArrayKind, "unshift", givesNumber.storing(aValue).looking(NotAtAll), func(r *Realm, a *Array, args Args) Value {
		a.splice(r, 0, 0, args)
		return Int(len(a.Items))
	})
	mutator(ArrayKind, "splice", gives(listOf(anElement)).storing(nil, nil, aValue).looking(Deeply, Deeply, NotAtAll), func(r *Realm, a *Array, args Args) Value {
		from, to := r.spliceSpan(a, args)
		removed := r.copyOf(a.window(r, from, to))
		a.splice(r, from, to, args.From(2))
		return removed
	})
	mutator(ArrayKind, "fill", gives(theSubject).storing(aValue, nil).looking(NotAtAll, Deeply), func(r *Realm, a *Array, args Args) Value {
		from, to := r.span(args.At(1), args.At(2), len(a.Items))
		items := a.beginWrite(r, from, to)
		for i := range items {
			items[i] = args.At(0)
		}
		return a
	})
	mutator(ArrayKind, "copyWithin", gives(theSubject).looking(), func(r *Realm, a *Array, args Args) Value {
		n := len(a.Items)
		target := r.clampIndex(args.At(0), n, 0)
		from, to := r.span(args.At(1), args.At(2), n)
		copy(a.beginWrite(r, target, min(n, target+to-from)), a.window(r, from, to))
		return a
	})
	mutator(ArrayKind, "reverse", gives(theSubject).looking(), func(r *Realm, a *Array, _ Args) Value {
		if len(a.Items) > 1 {
			slices.Reverse(a.beginWrite(r, 0, len(a.Items)))
		}
		return a
	})
	mutator(ArrayKind, "sort", gives(theSubject).calling(comparator).looking(AtSurface).scanning(AtElements), arraySort)

	method(ArrayKind, "toSorted", gives(listOf(anElement)).calling(comparator).looking(AtSurface).scanning(AtElements), func(r *Realm, a *Array, args Args) Value {
		return arraySort(r, hold(r, r.Collect(a)), args)
	})
	method(ArrayKind, "toReversed", gives(listOf(anElement)).looking(), func(r *Realm, a *Array, _ Args) Value {
		reversed := r.Collect(a)
		slices.Reverse(reversed.Items)
		return reversed
	})
	method(ArrayKind, "toSpliced", gives(listOf(maybe(oneOf(anElement, anArgument)))).looking(Deeply, Deeply, NotAtAll), func(r *Realm, a *Array, args Args) Value {
		spliced := hold(r, r.Collect(a))
		from, to := r.spliceSpan(spliced, args)
		spliced.splice(r, from, to, args.From(2))
		return spliced
	})
	method(ArrayKind, "with", gives(listOf(maybe(oneOf(anElement, anArgument)))).looking(Deeply, NotAtAll), func(r *Realm, a *Array, args Args) Value {
		changed := hold(r, r.Collect(a))
		i := r.fromEnd(args.At(0), len(changed.Items))
		if i < 0 || i >= len(changed.Items) {
			panic(r.RangeError("Invalid index : %s", r.ToString(args.At(0))))
		}
		changed.Items[i] = args.At(1)
		return changed
	})
}

func (r *Realm) readOnlyElement(key string) *Throw {
	return r.TypeError("Cannot assign to read only property '%s' of object '[object Array]'", key)
}

// beginResize must come before elements are added at the end of a, or taken from it.
func (a *Array) beginResize(r *Realm, change int) {
	switch {
	case a.Lock == Open:
	case change > 0:
		panic(r.TypeError("Cannot add property %d, object is not extensible", len(a.Items)))
	case change < 0 && a.Lock >= Sealed:
		panic(r.TypeError("Cannot delete property '%d' of [object Array]", len(a.Items)-1))
	case a.Lock == Frozen:
		panic(r.readOnlyElement("length"))
	}
	r.Touch(a.Stamp)
}

// beginWrite gives the elements from from to to, for the caller to replace.
func (a *Array) beginWrite(r *Realm, from, to int) []Value {
	if a.Lock == Frozen && from < to {
		panic(r.readOnlyElement(FormatNumber(float64(from))))
	}
	r.Touch(a.Stamp)
	r.Work((to - from) >> 2)
	return a.window(r, from, to)
}

func (r *Realm) spliceSpan(a *Array, args Args) (from, to int) {
	n := len(a.Items)
	from = r.clampIndex(args.At(0), n, 0)
	if len(args) == 1 {
		return from, n
	}
	return from, from + max(0, min(r.ToInteger(args.At(1)), n-from))
}

// splice replaces the elements from from to to with items.
func (a *Array) splice(r *Realm, from, to int, items []Value) {
	change := len(items) - (to - from)
	if a.Lock == Frozen && change <= 0 && (len(items) > 0 || change < 0 && to < len(a.Items)) {
		a.beginWrite(r, from, from+1)
	}
	if a.Lock == Sealed && change < 0 {
		panic(r.Unsupported("a sealed array cannot be shortened; work on a copy, [...list]"))
	}
	a.beginResize(r, change)
	if from == 0 && change <= 0 {
		// Dropping the front moves nothing, which keeps a queue linear.
		clear(a.Items[:to])
		room := cap(a.Items)
		a.Items = a.Items[-change:]
		copy(a.Items, items)
		// What was dropped still takes memory, so the rest moves each time that the room has halved.
		if room > 8 && bits.Len(uint(cap(a.Items))) < bits.Len(uint(room)) {
			a.Items = r.copyOf(a.Items).Items
		}
		return
	}
	a.reserve(r, len(a.Items)+change)
	r.Work((len(a.Items) - to + len(items)) >> 5)
	a.Items = slices.Replace(a.Items, from, to, items...)
}
