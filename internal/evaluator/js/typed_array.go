package js

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

var aTypedElement = oneOf(aNumber, aBigInt)

func addTypedArrays() {
	for _, t := range elementTypes {
		statics := globalConstructor(t.kind.Name, makes(viewOf(t.kind)), nil, t.construct)
		statics.constant("BYTES_PER_ELEMENT", Int(t.size))
		statics.static("of", gives(instanceOf(t.kind)), func(r *Realm, args Args) Value { return t.arrayOf(r, args, nil) })
		mapper := Callback{At: 1, Params: passing(anElement, aNumber), This: true, Blind: true}
		statics.static("from", gives(instanceOf(t.kind)).calling(mapper), t.from)
	}
	getter(typedArrayKind, "length", func(_ *Realm, v *View) Value { return Int(v.length()) })
	getter(typedArrayKind, "BYTES_PER_ELEMENT", func(_ *Realm, v *View) Value { return Int(v.element.size) })
	addTypedReaders()
	addTypedEditors()
	addTypedVisitors()
}

func (t *elementType) construct(r *Realm, args Args) Value {
	source := args.At(0)
	if b, ok := source.(*ArrayBuffer); ok {
		return t.over(r, b, args.At(1), args.At(2))
	}
	if IsObject(source) {
		return t.convert(r, t.kind, source, r.listOrIterable)
	}
	return r.newView(t.kind, t, r.typedLength(source))
}

func (r *Realm) typedLength(v Value) int {
	length, ok := r.toIndex(v)
	if !ok {
		panic(r.RangeError("Invalid typed array length: %s", r.ToString(v)))
	}
	return length
}

// over gives a typed array that shares b.
func (t *elementType) over(r *Realm, b *ArrayBuffer, start, length Value) *View {
	offset := r.ToInteger(start)
	size := len(b.data) - offset
	switch {
	case offset >= 0 && offset%t.size != 0:
		panic(r.RangeError("start offset of %s should be a multiple of %d", t.kind.Name, t.size))
	case offset >= 0 && !IsUndefined(length):
		if size = r.typedLength(length) * t.size; offset+size > len(b.data) {
			panic(r.RangeError("Invalid typed array length: %d", size/t.size))
		}
	case offset >= 0 && len(b.data)%t.size != 0:
		panic(r.RangeError("byte length of %s should be a multiple of %d", t.kind.Name, t.size))
	case offset < 0 || size < 0:
		panic(r.RangeError("Start offset %d is outside the bounds of the buffer", offset))
	}
	return b.view(r, t.kind, t, offset, size)
}

// listOrIterable copies the elements of an iterable, or of an object that is used as a list.
func (r *Realm) listOrIterable(source Value) *Array {
	if IsIterable(source) {
		return hold(r, r.Collect(source))
	}
	return r.asArray(source)
}

// convert gives a new typed array of source's elements. list reads a source that is no typed array.
func (t *elementType) convert(r *Realm, kind *Kind, source Value, list func(Value) *Array) *View {
	from := asTypedArray(source)
	if from == nil {
		v := t.arrayOf(r, list(source).Items, nil)
		v.kind = kind
		return v
	}
	if from.element.isBig() != t.isBig() {
		panic(r.mixedBigInt())
	}
	v := hold(r, r.newView(kind, t, from.length()))
	if from.element == t {
		copy(v.data, from.data)
		return v
	}
	for i := range from.length() {
		r.Work(1)
		v.initialize(r, i, from.at(r, i))
	}
	return v
}

// initialize is [View.put] for a typed array that is being made.
func (v *View) initialize(r *Realm, i int, item Value) {
	v.element.store(v.data[i*v.element.size:], v.element.encode(r, item), true)
}

// arrayOf gives a typed array of items, or of what mapper makes of them if it is not nil.
func (t *elementType) arrayOf(r *Realm, items []Value, mapper *callback) *View {
	v := hold(r, r.newView(t.kind, t, len(items)))
	r.Work(len(items))
	for i, item := range items {
		if mapper != nil {
			item = mapper.visit(item, i)
		}
		v.initialize(r, i, item)
	}
	return v
}

func (t *elementType) from(r *Realm, args Args) Value {
	var mapper *callback
	if !IsUndefined(args.At(1)) {
		mapper = r.callback(args[1], args.At(2), 2)
	}
	if IsNullish(args.At(0)) {
		panic(r.notIterable(args.At(0)))
	}
	return t.arrayOf(r, r.listOrIterable(args[0]).Items, mapper)
}

// part gives a view of v's elements between the arguments of slice.
func (v *View) part(r *Realm, args Args) *View {
	from, to := r.span(args.At(0), args.At(1), v.length())
	return v.buffer.view(r, v.kind, v.element, v.offset+from*v.element.size, (to-from)*v.element.size)
}

// copyAs gives a typed array of that kind with v's elements in a buffer of its own.
func (v *View) copyAs(r *Realm, kind *Kind) *View { return v.element.convert(r, kind, v, nil) }

func typedMethod(name string, traits Traits, call func(r *Realm, v *View, args Args) Value) {
	viewMethod(typedArrayKind, name, traits, call)
}

var givesTypedArray = gives(instanceOf(typedArrayKind))

func addTypedReaders() {
	typedMethod("at", gives(maybe(aTypedElement)), func(r *Realm, v *View, args Args) Value {
		return v.at(r, r.fromEnd(args.At(0), v.length()))
	})
	typedMethod("subarray", gives(viewOf(typedArrayKind)), func(r *Realm, v *View, args Args) Value { return v.part(r, args) })
	typedMethod("slice", givesTypedArray, func(r *Realm, v *View, args Args) Value { return v.part(r, args).copyAs(r, v.kind) })
	typedMethod("includes", givesBoolean, func(r *Realm, v *View, args Args) Value {
		return v.search(r, r.SameValueZero, args.At(0), r.clampIndex(args.At(1), v.length(), 0), 1) >= 0
	})
	typedMethod("indexOf", givesNumber, func(r *Realm, v *View, args Args) Value {
		return Int(v.search(r, r.StrictEqual, args.At(0), r.clampIndex(args.At(1), v.length(), 0), 1))
	})
	typedMethod("lastIndexOf", givesNumber, func(r *Realm, v *View, args Args) Value {
		from := v.length() - 1
		if len(args) > 1 {
			from = min(from, r.fromEnd(args[1], v.length()))
		}
		return Int(v.search(r, r.StrictEqual, args.At(0), from, -1))
	})
	typedMethod("join", givesString, func(r *Realm, v *View, args Args) Value {
		separator := r.stringOr(args.At(0), ",")
		return r.join(hold(r, r.Collect(v)), separator, nil)
	})
	for _, name := range []string{"toString", "toLocaleString"} {
		typedMethod(name, givesString, func(r *Realm, v *View, args Args) Value {
			return r.Call(ArrayKind.Methods[name], r.Collect(v), args...)
		})
	}
	iterator := func(name string, yields *Result, item func(r *Realm, v *View, i int) Value) {
		typedMethod(name, gives(iteratorOf(yields)), func(r *Realm, v *View, _ Args) Value {
			i := -1
			return r.NewIterator("Array Iterator", v, func() (Value, bool) {
				i++
				return item(r, v, i), i < v.length()
			})
		})
	}
	iterator("keys", aNumber, func(_ *Realm, _ *View, i int) Value { return Int(i) })
	iterator("values", aTypedElement, func(r *Realm, v *View, i int) Value { return v.at(r, i) })
	iterator("entries", pairOf(aNumber, aTypedElement), func(r *Realm, v *View, i int) Value { return r.pair(Int(i), v.at(r, i)) })
}

// search gives the index of the first element that equals wanted, going by step, or -1.
func (v *View) search(r *Realm, equal func(a, b Value) bool, wanted Value, from, step int) int {
	for i, n := from, v.length(); i >= 0 && i < n; i += step {
		if r.Work(1); equal(wanted, v.at(r, i)) {
			return i
		}
	}
	return -1
}

func addTypedEditors() {
	edits := gives(theSubject).changing(ChangesReceiver)
	typedMethod("set", givesNothing.changing(ChangesReceiver), typedSet)
	typedMethod("fill", edits, func(r *Realm, v *View, args Args) Value {
		var pattern [8]byte
		size := v.element.size
		v.element.store(pattern[:], v.element.encode(r, args.At(0)), true)
		from, to := 0, v.length()
		if !IsUndefined(args.At(1)) { // Without a start, V8 ignores the end.
			from, to = r.span(args[1], args.At(2), to)
		}
		repeatInto(v.beginWrite(r, from*size, to*size), pattern[:size])
		return v
	})
	typedMethod("copyWithin", edits, func(r *Realm, v *View, args Args) Value {
		target, source := v.part(r, args[:min(len(args), 1)]), v.part(r, args.From(1))
		copy(target.beginWrite(r, 0, min(len(target.data), len(source.data))), source.data)
		return v
	})
	// Each of these has a twin that changes a copy.
	twins := func(name, twin string, c *Callback, edit func(r *Realm, v *View, args Args)) {
		changes, copies := edits, givesTypedArray
		changes.Callback, copies.Callback = c, c
		typedMethod(name, changes, func(r *Realm, v *View, args Args) Value {
			edit(r, v, args)
			return v
		})
		typedMethod(twin, copies, func(r *Realm, v *View, args Args) Value {
			v = v.copyAs(r, v.element.kind)
			edit(r, v, args)
			return v
		})
	}
	twins("sort", "toSorted", &Callback{Params: passing(anElement, anElement), Asks: AsksOrder}, typedSort)
	twins("reverse", "toReversed", nil, func(r *Realm, v *View, _ Args) {
		slices.Reverse(v.beginWrite(r, 0, len(v.data)))
		reverseEach(r, v.data, v.element.size)
	})
	typedMethod("with", givesTypedArray, func(r *Realm, v *View, args Args) Value {
		i, bits := r.fromEnd(args.At(0), v.length()), v.element.encode(r, args.At(1))
		if i < 0 || i >= v.length() {
			panic(r.RangeError("Invalid typed array index"))
		}
		v = v.copyAs(r, v.element.kind)
		v.element.store(v.data[i*v.element.size:], bits, true)
		return v
	})
}

// repeatInto fills data with pattern, which must not be empty.
func repeatInto(data, pattern []byte) {
	for n := copy(data, pattern); n < len(data); {
		n += copy(data[n:], data[:n])
	}
}

// reverseEach reverses each run of size bytes.
func reverseEach(r *Realm, data []byte, size int) {
	r.Work(len(data) >> 2)
	for run := range slices.Chunk(data, size) {
		slices.Reverse(run)
	}
}

func typedSet(r *Realm, v *View, args Args) Value {
	offset := r.ToInteger(args.At(1))
	if offset < 0 || offset+r.lengthOf(r.notNullish(args.At(0))) > v.length() {
		panic(r.RangeError("offset is out of bounds"))
	}
	if source := asTypedArray(args[0]); source != nil {
		if source.element != v.element {
			source = v.element.convert(r, v.element.kind, source, nil)
		}
		from := offset * v.element.size
		copy(v.beginWrite(r, from, from+len(source.data)), source.data)
		return Undefined
	}
	for i, item := range r.asArray(args[0]).Items {
		r.Work(1)
		v.put(r, offset+i, item)
	}
	return Undefined
}

func typedSort(r *Realm, v *View, args Args) {
	less := func(x, y Value) bool {
		r.Work(1)
		if b, ok := x.(*BigInt); ok {
			return b.n.Cmp(&y.(*BigInt).n) < 0
		}
		// NaN comes last, and -0 before 0.
		a, b := x.(float64), y.(float64)
		return cmp.Less(-b, -a) || a == b && math.Signbit(a) && !math.Signbit(b)
	}
	if compare := args.At(0); TypeOf(compare) == "function" {
		fn := r.callback(compare, Undefined, 2)
		less = func(x, y Value) bool { return r.ToNumber(fn.with(x, y)) < 0 }
	} else if !IsUndefined(compare) {
		panic(r.TypeError("The comparison function must be either a function or undefined"))
	}
	items := hold(r, r.Collect(v)).Items
	timSort(items, less)
	for i, item := range items {
		v.put(r, i, item)
	}
}

// The callback may change the array, so each element is read just before its call.
func addTypedVisitors() {
	visitor := func(name string, traits Traits, run func(r *Realm, v *View, fn *callback) Value) {
		typedMethod(name, traits, func(r *Realm, v *View, args Args) Value {
			fn := r.callback(args.At(0), args.At(1), 3)
			fn.slots[2] = v
			return run(r, v, fn)
		})
	}
	visitor("forEach", givesNothing.calling(visitsAll), func(r *Realm, v *View, fn *callback) Value {
		for i := range v.length() {
			fn.visit(v.at(r, i), i)
		}
		return Undefined
	})
	visitor("map", givesTypedArray.calling(visitsAll), func(r *Realm, v *View, fn *callback) Value {
		mapped := hold(r, r.newView(v.kind, v.element, v.length()))
		for i := range v.length() {
			mapped.initialize(r, i, fn.visit(v.at(r, i), i))
		}
		return mapped
	})
	visitor("filter", givesTypedArray.calling(visitsAll.asking(AsksWhether)), func(r *Realm, v *View, fn *callback) Value {
		kept := hold(r, r.NewArray(nil))
		for i := range v.length() {
			if item := v.at(r, i); Truthy(fn.visit(item, i)) {
				kept.Push(r, item)
			}
		}
		return v.element.convert(r, v.kind, kept, r.asArray)
	})
	// finder adds a method that looks for the first element for which the callback gives wanted.
	finder := func(name string, found *Result, backwards, wanted bool, answer func(item Value, i int) Value) {
		visitor(name, gives(found).calling(searches), func(r *Realm, v *View, fn *callback) Value {
			for step, n := 0, v.length(); step < n; step++ {
				i := nth(step, n, backwards)
				if item := v.at(r, i); Truthy(fn.visit(item, i)) == wanted {
					return answer(item, i)
				}
			}
			return answer(Undefined, -1)
		})
	}
	item, index := func(item Value, _ int) Value { return item }, func(_ Value, i int) Value { return Int(i) }
	finder("find", maybe(aTypedElement), false, true, item)
	finder("findLast", maybe(aTypedElement), true, true, item)
	finder("findIndex", aNumber, false, true, index)
	finder("findLastIndex", aNumber, true, true, index)
	finder("some", aBoolean, false, true, func(_ Value, i int) Value { return i >= 0 })
	finder("every", aBoolean, false, false, func(_ Value, i int) Value { return i < 0 })
	reduces := gives(aTotal).calling(Callback{Params: passing(aTotal, anElement, aNumber, theSubject), Asks: AsksTotal})
	typedMethod("reduce", reduces, func(r *Realm, v *View, args Args) Value { return v.reduce(r, args, false) })
	typedMethod("reduceRight", reduces, func(r *Realm, v *View, args Args) Value { return v.reduce(r, args, true) })
}

func (v *View) reduce(r *Realm, args Args, backwards bool) Value {
	fn := r.callback(args.At(0), Undefined, 4)
	fn.slots[3] = v
	total, step, n := args.At(1), 0, v.length()
	if len(args) < 2 {
		if n == 0 {
			panic(r.TypeError("Reduce of empty array with no initial value"))
		}
		total, step = v.at(r, nth(0, n, backwards)), 1
	}
	for ; step < n; step++ {
		i := nth(step, n, backwards)
		total = fn.fold(total, v.at(r, i), i)
	}
	return total
}

// asList runs an array method that only reads, as in [].map.call(bytes, f), on a copy of v. That
// comes to the same unless the callback changes either.
func (v *View) asList(r *Realm, call func(list *Array) Value) Value {
	before, list := v.copyAs(r, v.kind), hold(r, r.Collect(v))
	result := call(list)
	r.Hold(result)
	if !bytes.Equal(before.data, v.data) || !slices.EqualFunc(list.Items, r.Collect(v).Items, r.SameValueZero) {
		panic(r.Unsupported("a typed array was changed during a method that it borrowed from arrays; use its own method, or a loop"))
	}
	return result
}
