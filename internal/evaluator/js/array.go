package js

import (
	"math"
	"slices"
)

const maxArrayLength = 1<<32 - 1

func init() {
	ofArguments := listOf(maybe(anArgument))
	mapper := Callback{At: 1, Params: passing(anElement, aNumber), This: true, Blind: true}
	statics := globalConstructor("Array", Traits{Gives: ofArguments, Makes: ofArguments}, constructArray, constructArray)
	statics.static("isArray", givesBoolean.looking(AtSurface), func(_ *Realm, args Args) Value { return KindOf(args.At(0)) == ArrayKind })
	isArray, _ := statics.Own("isArray")
	arrayStatics["isArray"] = isArray.(*Function)
	inheritable(statics, "of", gives(listOf(anArgument)).looking(NotAtAll), func(r *Realm, args Args) Value { return r.NewArray(slices.Clone(args)) })
	inheritable(statics, "from", gives(listOf(oneOf(anElement, returned))).calling(mapper).looking(AtSurface, AtSurface, NotAtAll).taking(NotAtAll), arrayFrom)

	method(ArrayKind, "at", gives(maybe(anElement)).looking(), func(r *Realm, a *Array, args Args) Value {
		return a.At(r.fromEnd(args.At(0), len(a.Items)))
	})
	method(ArrayKind, "slice", gives(listOf(anElement)).looking(), func(r *Realm, a *Array, args Args) Value {
		from, to := r.span(args.At(0), args.At(1), len(a.Items))
		return r.copyOf(a.window(r, from, to))
	})
	method(ArrayKind, "concat", gives(listOf(oneOf(anElement, flattened(anArgument)))).looking(AtSurface), arrayConcat)
	method(ArrayKind, "flat", gives(listOf(flattened(anElement))).scanning(AtLists), func(r *Realm, a *Array, args Args) Value {
		flat := hold(r, r.NewArray(nil))
		flat.pushFlat(r, a, r.integerOr(args.At(0), 1)+1)
		return flat
	})
	method(ArrayKind, "includes", givesBoolean.looking(AtSurface, Deeply).scanning(AtElements), arrayIncludes)
	method(ArrayKind, "indexOf", givesNumber.looking(AtSurface, Deeply).scanning(AtElements), arrayIndexOf)
	method(ArrayKind, "lastIndexOf", givesNumber.looking(AtSurface, Deeply).scanning(AtElements), arrayLastIndexOf)
	method(ArrayKind, "join", givesString, func(r *Realm, a *Array, args Args) Value {
		return r.join(a, r.stringOr(args.At(0), ","), nil)
	})
	method(ArrayKind, "toString", givesString, func(r *Realm, a *Array, _ Args) Value {
		if a.Props != nil { // It may have a join of its own.
			return r.invoke(a, "join")
		}
		return r.listToString(a)
	})
	method(ArrayKind, "toLocaleString", givesString, func(r *Realm, a *Array, args Args) Value {
		return r.join(a, ",", func(v Value) Value { return r.invoke(v, "toLocaleString", args...) })
	})
	method(ArrayKind, "keys", gives(iteratorOf(aNumber)).looking(), arrayIterator(func(_ *Realm, i int, _ Value) Value { return Int(i) }))
	method(ArrayKind, "values", gives(iteratorOf(anElement)).looking(), arrayIterator(func(_ *Realm, _ int, v Value) Value { return v }))
	method(ArrayKind, "entries", gives(iteratorOf(pairOf(aNumber, anElement))).looking(), arrayIterator(func(r *Realm, i int, v Value) Value { return r.pair(Int(i), v) }))
}

func constructArray(r *Realm, args Args) Value {
	if len(args) != 1 || TypeOf(args[0]) != "number" {
		return r.NewArray(slices.Clone(args))
	}
	n := r.ToNumber(args[0])
	if n != math.Trunc(n) || n < 0 || n > maxArrayLength {
		panic(r.RangeError("Invalid array length"))
	}
	a := r.NewArray(nil)
	a.Resize(r, int(n))
	return a
}

// arrayWithRoom gives an empty array that can take n elements. It charges before it allocates.
func (r *Realm) arrayWithRoom(n int) *Array {
	r.Alloc(arraySize + SlotSize*n)
	return &Array{Items: make([]Value, 0, n), Stamp: r.Stamp()}
}

func (r *Realm) copyOf(items []Value) *Array {
	a := r.arrayWithRoom(len(items))
	a.Items = append(a.Items, items...)
	return a
}

// pair gives the array [a, b].
func (r *Realm) pair(a, b Value) *Array {
	r.Alloc(arraySize + 2*SlotSize)
	both := &struct {
		Array
		items [2]Value
	}{items: [2]Value{a, b}}
	both.Array = Array{Items: both.items[:], Stamp: r.Stamp()}
	return &both.Array
}

// window gives a.Items[from:to], for bounds whose conversion may have run script code.
func (a *Array) window(r *Realm, from, to int) []Value {
	if to > len(a.Items) {
		panic(r.Unsupported("the array was shortened while an index was converted; pass a plain number"))
	}
	return a.Items[from:to]
}

// lengthOf gives the length of an object that is used as a list.
func (r *Realm) lengthOf(v Value) int {
	n := max(0, r.ToInteger(r.Get(v, "length")))
	if n > maxArrayLength {
		panic(r.RangeError("Invalid array length"))
	}
	return n
}

// elementsOf reads v's elements by index, and gives their count.
func (r *Realm) elementsOf(v Value) (Cursor, int) {
	i, n := 0, r.lengthOf(v)
	o, isObject := v.(*Object)
	return func() (Value, bool) {
		if i++; i > n {
			return nil, false
		}
		if isObject && o.traits == nil && !o.shape.numeric {
			return Undefined, true
		}
		return r.Index(v, Int(i-1)), true
	}, n
}

func arrayFrom(r *Realm, args Args) Value {
	source, mapped := args.At(0), !IsUndefined(args.At(1))
	var mapper *callback
	if mapped {
		mapper = r.callback(args[1], args.At(2), 2)
	}
	var next Cursor
	var size int
	switch {
	case IsNullish(source):
		panic(r.notIterable(source))
	case !IsIterable(source):
		next, size = r.elementsOf(source)
	case !mapped:
		return r.Collect(source)
	default:
		next = r.Iterate(source)
	}
	a := hold(r, r.arrayWithRoom(size))
	for v, ok := next(); ok; v, ok = next() {
		if mapped {
			v = mapper.visit(v, len(a.Items))
		}
		a.Push(r, v)
	}
	return a
}

func arrayConcat(r *Realm, a *Array, args Args) Value {
	size := len(a.Items) + len(args)
	for _, v := range args {
		if more, ok := v.(*Array); ok {
			size += len(more.Items) - 1
		}
	}
	all := r.arrayWithRoom(size)
	all.Items = append(all.Items, a.Items...)
	for _, v := range args {
		if more, ok := v.(*Array); ok {
			all.Items = append(all.Items, more.Items...)
		} else {
			all.Items = append(all.Items, v)
		}
	}
	return all
}

// pushFlat appends the elements of list, which is the first of levels of arrays to open.
func (a *Array) pushFlat(r *Realm, list *Array, levels int) {
	r.Enter()
	r.Work(len(list.Items))
	for _, v := range list.Items {
		if inner, ok := v.(*Array); ok && levels > 1 {
			a.pushFlat(r, inner, levels-1)
		} else if !isHole(v) {
			a.Push(r, v)
		}
	}
	r.Leave()
}

func arrayIncludes(r *Realm, a *Array, args Args) Value {
	if len(a.Items) == 0 {
		return false // The second argument is not converted.
	}
	wanted := args.At(0)
	from := r.clampIndex(args.At(1), len(a.Items), 0)
	if f, ok := wanted.(float64); ok && math.IsNaN(f) || IsUndefined(wanted) {
		for i := from; i < len(a.Items); i++ {
			if r.Work(1); r.SameValueZero(a.At(i), wanted) {
				return true
			}
		}
		return false
	}
	return a.search(r, wanted, from, 1) >= 0
}

func arrayIndexOf(r *Realm, a *Array, args Args) Value {
	if len(a.Items) == 0 {
		return Int(-1)
	}
	return Int(a.search(r, args.At(0), r.clampIndex(args.At(1), len(a.Items), 0), 1))
}

func arrayLastIndexOf(r *Realm, a *Array, args Args) Value {
	from := len(a.Items) - 1
	if len(args) > 1 && from >= 0 {
		from = min(from, r.fromEnd(args[1], len(a.Items)))
	}
	return Int(a.search(r, args.At(0), from, -1))
}

// search gives the index of the first element that is === wanted, going by step, or -1.
func (a *Array) search(r *Realm, wanted Value, from, step int) int {
	for i := from; i >= 0 && i < len(a.Items); i += step {
		if (i-from)&63 == 63 {
			r.Work(16)
		}
		if r.StrictEqual(wanted, a.Items[i]) {
			return i
		}
	}
	return -1
}

// join is a.join. If convert is not nil, each element goes through it first.
func (r *Realm) join(a *Array, separator string, convert func(Value) Value) string {
	n := len(a.Items)
	r.Work(n + len(r.joining)>>4)
	if n == 0 || slices.Contains(r.joining, a) {
		return ""
	}
	r.joining = append(r.joining, a)
	defer func() { r.joining = r.joining[:len(r.joining)-1] }()

	b := hold(r, &textBuilder{r: r})
	size := len(separator) * (n - 1)
	for _, v := range a.Items {
		s, _ := v.(string)
		size += len(s)
	}
	b.reserve(size)
	for i := range n {
		if i > 0 {
			b.write(separator)
		}
		v := a.At(i)
		if IsNullish(v) {
			continue
		}
		mark := r.Mark()
		if convert != nil {
			r.Enter()
			v = convert(v)
			r.Leave()
		}
		if f, ok := v.(float64); ok {
			b.writeNumber(f)
		} else {
			b.write(r.ToString(v))
		}
		r.Release(mark)
	}
	return b.String()
}

func arrayIterator(item func(r *Realm, i int, v Value) Value) func(*Realm, *Array, Args) Value {
	return func(r *Realm, a *Array, _ Args) Value {
		i := -1
		return r.NewIterator("Array Iterator", a, func() (Value, bool) {
			if i++; i >= len(a.Items) {
				return nil, false
			}
			return item(r, i, a.At(i)), true
		})
	}
}

// asArray copies the elements of a text, or of an object that is used as a list.
func (r *Realm) asArray(v Value) *Array {
	next, size := r.elementsOf(v)
	a := hold(r, r.arrayWithRoom(size))
	for element, ok := next(); ok; element, ok = next() {
		a.Items = append(a.Items, element)
	}
	return a
}
