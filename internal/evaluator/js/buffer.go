package js

import (
	"bytes"
	"maps"
	"math"
	"strings"
	"unicode/utf8"
)

const (
	// maxBufferLength is Node 20's, which its messages name.
	maxBufferLength = 1 << 32
	bufferOrBytes   = "an instance of Buffer or Uint8Array"
)

var (
	bufferShape = NewShape([]string{"type", "data"})
	givesBuffer = gives(instanceOf(bufferKind))
)

func addBuffer() {
	bufferKind.Base, bufferKind.Iterate = uint8ArrayKind, iterateView
	maps.Copy(bufferKind.Methods, typedArrayKind.Methods)
	maps.Copy(bufferKind.Getters, typedArrayKind.Getters)
	addBufferStatics()
	addBufferReaders()
	addBufferEditors()
	addBufferNumbers()
	bufferModule.export("Buffer")
}

func (r *Realm) newBuffer(size int) *View { return r.newView(bufferKind, uint8Type, size) }

// byteArgument checks that v is a Buffer or a Uint8Array.
func (r *Realm) byteArgument(name string, v Value) *View {
	view, ok := v.(*View)
	if !ok || view.element != uint8Type {
		panic(r.wrongType(name, bufferOrBytes, v))
	}
	return view
}

func addBufferStatics() {
	refuse := func(r *Realm, _ Args) Value {
		panic(r.Unsupported("Buffer(…) is not supported; write Buffer.from(…) or Buffer.alloc(…)"))
	}
	statics := globalConstructor("Buffer", Traits{}, refuse, refuse)
	statics.static("from", gives(viewOf(bufferKind)), bufferFrom)
	statics.static("of", givesBuffer, func(r *Realm, args Args) Value { return bufferFrom(r, Args{r.copyOf(args)}) })
	statics.static("alloc", givesBuffer, bufferAlloc)
	statics.static("allocUnsafe", givesBuffer, func(r *Realm, args Args) Value { return bufferAlloc(r, Args{args.At(0)}) })
	statics.static("concat", givesBuffer, bufferConcat)
	statics.static("byteLength", givesNumber, bufferByteLength)
	statics.static("isBuffer", givesBoolean, func(_ *Realm, args Args) Value { return KindOf(args.At(0)) == bufferKind })
	statics.static("isEncoding", givesBoolean, func(_ *Realm, args Args) Value {
		name, _ := args.At(0).(string)
		return knownEncoding(name) != ""
	})
	statics.static("compare", givesNumber, func(r *Realm, args Args) Value {
		return Int(r.compareBytes(r.byteArgument("buf1", args.At(0)).data, r.byteArgument("buf2", args.At(1)).data))
	})
}

func (r *Realm) compareBytes(a, b []byte) int {
	r.Work(min(len(a), len(b)) >> 6)
	return bytes.Compare(a, b)
}

// encodingOr is [Realm.encodingName] for where anything but a name means UTF-8.
func (r *Realm) encodingOr(v Value) string {
	if name, _ := v.(string); name != "" {
		return r.encodingName(name)
	}
	return "utf8"
}

func bufferFrom(r *Realm, args Args) Value {
	switch source := args.At(0).(type) {
	case string:
		return r.newBytes(bufferKind, r.textToBytes(source, r.encodingOr(args.At(1))))
	case *ArrayBuffer:
		offset := r.ToInteger(args.At(1))
		size := max(0, r.integerOr(args.At(2), len(source.data)-offset))
		switch {
		case offset < 0:
			panic(r.RangeError("Start offset %d is outside the bounds of the buffer", offset))
		case offset > len(source.data):
			panic(r.codedError("RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", `"offset" is outside of buffer bounds`))
		case offset+size > len(source.data):
			panic(r.codedError("RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", `"length" is outside of buffer bounds`))
		}
		return source.view(r, bufferKind, uint8Type, offset, size)
	case *View, *Array:
		return uint8Type.convert(r, bufferKind, source, r.asArray)
	case *Object, *accessorObject:
		if r.Get(source, "valueOf") != ObjectKind.Methods["valueOf"] || r.In("buffer", source) {
			panic(r.Unsupported("Buffer.from takes a string, an array or bytes; convert the object first"))
		}
		if length := r.Get(source, "length"); TypeOf(length) == "number" {
			return uint8Type.convert(r, bufferKind, source, r.asArray)
		} else if !IsUndefined(length) {
			return r.newBuffer(0)
		}
		if data := r.Get(source, "data"); r.Get(source, "type") == "Buffer" && KindOf(data) == ArrayKind {
			return bufferFrom(r, Args{data})
		}
		if text, ok := r.SourceText(source); ok {
			return bufferFrom(r, Args{text, args.At(1)})
		}
	case *Date:
		return bufferFrom(r, Args{r.ToString(source), args.At(1)})
	}
	panic(r.wrongType("first argument", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", args.At(0)))
}

func bufferAlloc(r *Realm, args Args) Value {
	size := r.numberArgument("size", args.At(0))
	if size < 0 || size > maxBufferLength || math.IsNaN(size) {
		panic(r.outOfRange("size", ">= 0 && <= 4294967296", args[0]))
	}
	b := hold(r, r.newBuffer(int(size)))
	if !IsUndefined(args.At(1)) && len(b.data) > 0 {
		repeatInto(b.data, r.fillPattern(args[1], args.At(2)))
	}
	return b
}

// fillPattern gives the bytes that fill repeats. There is at least one.
func (r *Realm) fillPattern(v, encoding Value) []byte {
	var pattern []byte
	switch source := v.(type) {
	case string:
		if !IsNullish(encoding) {
			r.stringArgument("encoding", encoding)
		}
		if pattern = viewBytes(r.textToBytes(source, r.encodingOr(encoding))); source == "" {
			return []byte{0}
		}
	case *View:
		pattern = r.newBytes(bufferKind, Seal(source.data)).data // The two may overlap.
	default:
		return []byte{byte(ToUint32(r.ToNumber(v)))}
	}
	if len(pattern) == 0 {
		panic(r.codedError("TypeError", "ERR_INVALID_ARG_VALUE", "The argument 'value' is invalid. Received %s", newInspector(r, 0).show(v)))
	}
	return pattern
}

func bufferConcat(r *Realm, args Args) Value {
	list, ok := args.At(0).(*Array)
	if !ok {
		panic(r.wrongType("list", "an instance of Array", args.At(0)))
	}
	if len(list.Items) == 0 {
		return r.newBuffer(0)
	}
	size, length := 0, r.offsetOr("length", args.At(1), maxBufferLength, -1)
	for i := range list.Items {
		r.Work(1)
		part, ok := list.At(i).(*View)
		if !ok || part.element != uint8Type {
			panic(r.wrongType("list["+FormatNumber(float64(i))+"]", bufferOrBytes, list.At(i)))
		}
		size += len(part.data)
	}
	if length >= 0 {
		size = length
	}
	all := r.newBuffer(size)
	rest := all.data
	for _, part := range list.Items {
		rest = rest[copy(rest, part.(*View).data):]
	}
	return all
}

func bufferByteLength(r *Realm, args Args) Value {
	if data, ok := bytesIn(args.At(0)); ok {
		return Int(len(data))
	}
	s, ok := args.At(0).(string)
	if !ok {
		panic(r.wrongType("string", "of type string or an instance of Buffer or ArrayBuffer", args.At(0)))
	}
	// For these, Node goes by the length of the text without reading it.
	switch knownEncoding(r.ToString(args.At(1))) {
	case "hex":
		return Int(r.Length(s) / 2)
	case "base64", "base64url":
		return Int(r.Length(strings.TrimSuffix(strings.TrimSuffix(s, "="), "=")) * 3 / 4)
	case "latin1", "ascii":
		return Int(r.Length(s))
	case "utf16le":
		return Int(2 * r.Length(s))
	}
	return Int(len(s)) // A lone surrogate takes three bytes, as does what replaces it.
}

func bufferMethod(name string, traits Traits, call func(r *Realm, b *View, args Args) Value) {
	viewMethod(bufferKind, name, traits, call)
}

func addBufferReaders() {
	for _, name := range []string{"slice", "subarray"} {
		bufferMethod(name, gives(viewOf(bufferKind)), func(r *Realm, b *View, args Args) Value { return b.part(r, args) })
	}
	for _, name := range []string{"toString", "toLocaleString"} {
		bufferMethod(name, givesString, func(r *Realm, b *View, args Args) Value {
			from := max(0, min(r.ToInteger(args.At(1)), len(b.data)))
			to := min(r.integerOr(args.At(2), len(b.data)), len(b.data))
			if to <= from {
				return ""
			}
			encoding := r.encodingName(args.At(0))
			return r.bytesToText(Seal(b.data[from:to]), encoding)
		})
	}
	bufferMethod("toJSON", gives(recordOf(bufferShape.keys, aString, listOf(aNumber))), func(r *Realm, b *View, _ Args) Value {
		return r.NewObjectOf(bufferShape, []Value{"Buffer", r.Collect(b)})
	})
	bufferMethod("equals", givesBoolean, func(r *Realm, b *View, args Args) Value {
		return r.compareBytes(b.data, r.byteArgument("otherBuffer", args.At(0)).data) == 0
	})
	bufferMethod("compare", givesNumber, func(r *Realm, b *View, args Args) Value {
		between := func(name string, data []byte, start, end Value) []byte {
			from, to := r.offsetOr(name+"Start", start, maxBufferLength, 0), r.offsetOr(name+"End", end, len(data), len(data))
			return data[min(from, to):to]
		}
		target := between("target", r.byteArgument("target", args.At(0)).data, args.At(1), args.At(2))
		return Int(r.compareBytes(between("source", b.data, args.At(3), args.At(4)), target))
	})
	bufferMethod("includes", givesBoolean, func(r *Realm, b *View, args Args) Value { return b.find(r, args, false) >= 0 })
	bufferMethod("indexOf", givesNumber, func(r *Realm, b *View, args Args) Value { return Int(b.find(r, args, false)) })
	bufferMethod("lastIndexOf", givesNumber, func(r *Realm, b *View, args Args) Value { return Int(b.find(r, args, true)) })
}

// find is a Buffer's indexOf or lastIndexOf, which look for a byte, a text or other bytes.
func (v *View) find(r *Realm, args Args, backwards bool) int {
	start, encoding := args.At(1), args.At(2)
	if TypeOf(start) == "string" {
		start, encoding = Undefined, start
	}
	n, from := len(v.data), 0
	if f := r.ToNumber(start); !math.IsNaN(f) {
		from = r.fromEnd(f, n)
	} else if backwards {
		from = n
	}
	wanted := r.soughtBytes(args.At(0), encoding)
	if len(wanted) == 0 {
		return max(0, min(from, n))
	}
	// The longer the text that is sought, the more of it each place may have in common.
	cost := func(searched int) { r.Work(searched >> 6 * (1 + len(wanted)>>6)) }
	if backwards {
		to := max(0, min(from+len(wanted), n))
		at := bytes.LastIndex(v.data[:to], wanted)
		cost(to - at)
		return at
	}
	from = max(0, min(from, n))
	at := bytes.Index(v.data[from:], wanted)
	if at < 0 {
		cost(n - from)
		return -1
	}
	cost(at + len(wanted))
	return from + at
}

func (r *Realm) soughtBytes(v, encoding Value) []byte {
	if TypeOf(v) == "number" {
		return []byte{byte(ToUint32(r.ToNumber(v)))}
	}
	if knownEncoding(r.ToString(encoding)) == "utf16le" {
		panic(r.Unsupported(`a Buffer cannot be searched as UTF-16; search its toString("utf16le"), where an index is half of that in bytes`))
	}
	if text, ok := v.(string); ok {
		return viewBytes(r.textToBytes(text, r.encodingName(encoding)))
	}
	if view, ok := v.(*View); ok && view.element == uint8Type {
		return view.data
	}
	panic(r.wrongType("value", "one of type number or string or "+bufferOrBytes, v))
}

func addBufferEditors() {
	edits := gives(theSubject).changing(ChangesReceiver)
	bufferMethod("write", givesNumber.changing(ChangesReceiver), bufferWrite)
	bufferMethod("copy", givesNumber.changing(ChangesFirstArgument), bufferCopy)
	bufferMethod("fill", edits, func(r *Realm, b *View, args Args) Value {
		start, end, encoding := args.At(1), args.At(2), args.At(3)
		if TypeOf(args.At(0)) == "string" {
			start, end, encoding = optionalRange(start, end, encoding)
			r.encodingOr(encoding)
		}
		from, to := 0, len(b.data)
		if !IsUndefined(start) {
			if from, to = r.offsetOr("offset", start, maxBufferLength, 0), r.offsetOr("end", end, to, to); from >= to {
				return b
			}
		}
		pattern := r.fillPattern(args.At(0), encoding)
		repeatInto(b.beginWrite(r, from, to), pattern)
		return b
	})
	for _, size := range []int{2, 4, 8} {
		bufferMethod("swap"+FormatNumber(float64(8*size)), edits, func(r *Realm, b *View, _ Args) Value {
			if len(b.data)%size != 0 {
				panic(r.codedError("RangeError", "ERR_INVALID_BUFFER_SIZE", "Buffer size must be a multiple of %d-bits", 8*size))
			}
			reverseEach(r, b.beginWrite(r, 0, len(b.data)), size)
			return b
		})
	}
}

// optionalRange sorts out two numbers and an encoding, which may take the place of either.
func optionalRange(first, second, encoding Value) (_, _, _ Value) {
	switch {
	case IsUndefined(first) || TypeOf(first) == "string":
		return Undefined, Undefined, first
	case TypeOf(second) == "string":
		return first, Undefined, second
	}
	return first, second, encoding
}

func bufferWrite(r *Realm, b *View, args Args) Value {
	if TypeOf(args.At(1)) == "string" && !IsUndefined(args.At(2)) {
		panic(r.wrongType("offset", "of type number", args[1]))
	}
	start, length, name := optionalRange(args.At(1), args.At(2), args.At(3))
	n := len(b.data)
	from := r.offsetOr("offset", start, n, 0)
	room := min(r.offsetOr("length", length, n, n), n-from)
	encoding := r.encodingOr(name)
	text, ok := args.At(0).(string)
	if !ok {
		panic(r.codedError("TypeError", "ERR_INVALID_ARG_TYPE", "argument must be a string"))
	}
	data := r.textToBytes(text, encoding)
	if len(data) > room { // No character is written in part.
		for encoding == "utf8" && room > 0 && !utf8.RuneStart(data[room]) || encoding == "utf16le" && room%2 == 1 {
			room--
		}
		data = data[:room]
	}
	return Int(copy(b.beginWrite(r, from, from+len(data)), data))
}

func bufferCopy(r *Realm, b *View, args Args) Value {
	target, ok := args.At(0).(*View)
	if !ok || target.element != uint8Type {
		if ok {
			panic(r.Unsupported("versions of Node differ on copying to a %s; copy to a Uint8Array over its buffer", target.kind.Name))
		}
		panic(r.wrongType("target", bufferOrBytes, args.At(0)))
	}
	place := func(name string, v Value, absent int) int {
		if IsUndefined(v) {
			return absent
		}
		f := math.Floor(r.ToNumber(v))
		if !isFinite(f) {
			return 0
		} else if f < 0 || name == "sourceStart" && f > float64(len(b.data)) {
			wanted := ">= 0"
			if name == "sourceStart" {
				wanted += " && <= " + FormatNumber(float64(len(b.data)))
			}
			panic(r.outOfRange(name, wanted, f))
		}
		return r.ToInteger(f)
	}
	at, from := min(place("targetStart", args.At(1), 0), len(target.data)), place("sourceStart", args.At(2), 0)
	to := max(from, min(place("sourceEnd", args.At(3), len(b.data)), len(b.data)))
	return Int(copy(target.beginWrite(r, at, min(at+to-from, len(target.data))), b.data[from:to]))
}
