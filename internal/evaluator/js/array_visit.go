package js

// These are the array methods that call a function for each element. The function may change the
// array, so each loop fixes its length first and looks every element up afresh.

var (
	searches  = Callback{Params: passing(anElement, aNumber, theSubject), This: true, Asks: AsksWhether}
	visitsAll = Callback{Params: searches.Params, This: true, Blind: true}
	// aTotal is the first argument of reduce's callback, and its result.
	aTotal = oneOf(returned, anArgument, anElement)
)

func init() {
	reduces := gives(aTotal).calling(Callback{Params: passing(aTotal, anElement, aNumber, theSubject), Asks: AsksTotal}).looking(AtSurface, NotAtAll).taking(NotAtAll)
	visitor("forEach", givesNothing.calling(visitsAll).taking(NotAtAll), func(_ *Realm, a *Array, fn *callback) Value {
		for i := range len(a.Items) {
			if fn.meets(a, i) {
				fn.visit(a.Items[i], i)
			}
		}
		return Undefined
	})
	visitor("map", gives(listOf(returned)).calling(visitsAll).taking(NotAtAll), arrayMap)
	visitor("filter", gives(listOf(anElement)).calling(visitsAll.asking(AsksWhether)).taking(AtSurface), arrayFilter)
	visitor("flatMap", gives(listOf(flattened(returned))).calling(visitsAll).taking(AtSurface), arrayFlatMap)
	visitor("some", givesBoolean.calling(searches).taking(AtSurface), func(_ *Realm, a *Array, fn *callback) Value { return a.anyGives(fn, true) })
	visitor("every", givesBoolean.calling(searches).taking(AtSurface), func(_ *Realm, a *Array, fn *callback) Value { return !a.anyGives(fn, false) })
	finders("find", "findIndex", false)
	finders("findLast", "findLastIndex", true)
	method(ArrayKind, "reduce", reduces, func(r *Realm, a *Array, args Args) Value { return a.reduce(r, args, false) })
	method(ArrayKind, "reduceRight", reduces, func(r *Realm, a *Array, args Args) Value { return a.reduce(r, args, true) })
}

// meets reports whether a has element i. A hole costs no call, but must not be free.
func (c *callback) meets(a *Array, i int) bool {
	if i < len(a.Items) && !isHole(a.Items[i]) {
		return true
	}
	c.r.Work(1)
	return false
}

func visitor(name string, traits Traits, run func(r *Realm, a *Array, fn *callback) Value) {
	method(ArrayKind, name, traits.looking(AtSurface, NotAtAll), func(r *Realm, a *Array, args Args) Value {
		fn := r.callback(args.At(0), args.At(1), 3)
		fn.slots[2] = a
		return fn.walk(a, func() Value { return run(r, a, fn) })
	})
}

func arrayMap(r *Realm, a *Array, fn *callback) Value {
	mapped := hold(r, r.arrayWithRoom(len(a.Items)))
	for i := range len(a.Items) {
		v := Hole
		if fn.meets(a, i) {
			v = fn.visit(a.Items[i], i)
		}
		mapped.Items = append(mapped.Items, v)
	}
	return mapped
}

func arrayFilter(r *Realm, a *Array, fn *callback) Value {
	kept := hold(r, r.NewArray(nil))
	for i := range len(a.Items) {
		if fn.meets(a, i) {
			if v := a.Items[i]; Truthy(fn.visit(v, i)) {
				kept.Push(r, v)
			}
		}
	}
	return kept
}

func arrayFlatMap(r *Realm, a *Array, fn *callback) Value {
	flat := hold(r, r.NewArray(nil))
	for i := range len(a.Items) {
		if !fn.meets(a, i) {
			continue
		}
		v := fn.visit(a.Items[i], i)
		if list, ok := v.(*Array); ok {
			flat.pushFlat(r, list, 1)
		} else {
			flat.Push(r, v)
		}
	}
	return flat
}

func (a *Array) anyGives(fn *callback, wanted bool) bool {
	for i := range len(a.Items) {
		if fn.meets(a, i) && Truthy(fn.visit(a.Items[i], i)) == wanted {
			return true
		}
	}
	return false
}

// nth gives the index of the i-th of n elements, counted from either end.
func nth(i, n int, backwards bool) int {
	if backwards {
		return n - 1 - i
	}
	return i
}

func finders(valueName, indexName string, backwards bool) {
	find := func(a *Array, fn *callback) (Value, int) {
		for i, n := 0, len(a.Items); i < n; i++ {
			at := nth(i, n, backwards)
			if v := a.At(at); Truthy(fn.visit(v, at)) {
				return v, at
			}
		}
		return Undefined, -1
	}
	visitor(valueName, gives(maybe(anElement)).calling(searches).taking(AtSurface), func(_ *Realm, a *Array, fn *callback) Value {
		v, _ := find(a, fn)
		return v
	})
	visitor(indexName, givesNumber.calling(searches).taking(AtSurface), func(_ *Realm, a *Array, fn *callback) Value {
		_, i := find(a, fn)
		return Int(i)
	})
}

func (a *Array) reduce(r *Realm, args Args, backwards bool) Value {
	fn := r.callback(args.At(0), Undefined, 4)
	fn.slots[3] = a
	return fn.walk(a, func() Value { return a.fold(r, fn, args, backwards) })
}

func (a *Array) fold(r *Realm, fn *callback, args Args, backwards bool) Value {
	total, started := args.At(1), len(args) > 1
	for i, n := 0, len(a.Items); i < n; i++ {
		switch at := nth(i, n, backwards); {
		case !fn.meets(a, at):
		case started:
			total = fn.fold(total, a.Items[at], at)
		default:
			total, started = a.Items[at], true
		}
	}
	if !started {
		panic(r.TypeError("Reduce of empty array with no initial value"))
	}
	return total
}
