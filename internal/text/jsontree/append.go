package jsontree

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// An Appender writes one type of struct as [Encode] does, except that each json.RawMessage is copied in
// unscanned, so the caller must know that it is JSON. It is for what every call stores: encoding/json
// takes several times as long, and scans each answer again. What has no quick way here is left to it.
// The zero value is ready, and safe for concurrent use.
type Appender[T any] struct {
	once   sync.Once
	layout layout
}

// Append appends value to out.
func (a *Appender[T]) Append(out []byte, value *T) ([]byte, error) {
	a.once.Do(func() { a.layout = layoutOf(reflect.TypeFor[T]()) })
	return a.layout.append(out, unsafe.Pointer(value))
}

// A writer appends the value at p.
type writer func(out []byte, p unsafe.Pointer) ([]byte, error)

// A layout lists the fields that a struct's JSON has.
type layout []field

type field struct {
	label  string // `,"name":`
	offset uintptr
	omission
	write writer
}

// An omission says when a field is left out. A journal's entry has dozens of empty fields, so most are tested without a call.
type omission struct {
	// byWord leaves it out if the machine word at the offset word is zero. That is a number, a pointer or a length.
	byWord bool
	word   uint8
	// byTest, if set, leaves it out when it reports true.
	byTest func(unsafe.Pointer) bool
}

func (l layout) append(out []byte, p unsafe.Pointer) (_ []byte, err error) {
	start := len(out)
	for i := range l {
		f, at := &l[i], unsafe.Add(p, l[i].offset)
		if f.byWord && *(*uintptr)(unsafe.Add(at, f.word)) == 0 || f.byTest != nil && f.byTest(at) {
			continue
		}
		if out, err = f.write(append(out, f.label...), at); err != nil {
			return nil, err
		}
	}
	if len(out) == start {
		return append(out, "{}"...), nil
	}
	out[start] = '{'
	return append(out, '}'), nil
}

// layoutOf reads a struct's tags. An embedded field must be a struct, and no two fields may share a name.
func layoutOf(t reflect.Type) (l layout) {
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && tag[0] == "":
			for _, inner := range layoutOf(f.Type) {
				inner.offset += f.Offset
				l = append(l, inner)
			}
		case f.IsExported() && tag[0] != "-":
			l = append(l, field{"," + Literal(cmp.Or(tag[0], f.Name)) + ":", f.Offset, omissionOf(f.Type, tag[1:]), writerOf(f.Type)})
			if last := &l[len(l)-1]; slices.Contains(tag[1:], "string") {
				last.write = quoting(last.write)
			}
		}
	}
	return l
}

func omissionOf(t reflect.Type, options []string) omission {
	const length = uint8(unsafe.Sizeof(uintptr(0))) // where a string and a slice have theirs
	switch kind, empty := t.Kind(), slices.Contains(options, "omitempty"); {
	case !slices.Contains(options, "omitzero") && (!empty || kind == reflect.Struct):
		return omission{}
	case t == reflect.TypeFor[time.Time]():
		return omission{byTest: func(p unsafe.Pointer) bool { return (*time.Time)(p).IsZero() }}
	case kind == reflect.Bool:
		return omission{byTest: func(p unsafe.Pointer) bool { return !*(*bool)(p) }}
	case kind == reflect.String, kind == reflect.Slice && empty:
		return omission{byWord: true, word: length}
	case kind == reflect.Int, kind == reflect.Pointer, kind == reflect.Slice:
		return omission{byWord: true}
	case kind == reflect.Map && empty:
		return omission{byWord: true, byTest: func(p unsafe.Pointer) bool { return reflect.NewAt(t, p).Elem().Len() == 0 }}
	}
	return omission{byTest: func(p unsafe.Pointer) bool { return reflect.NewAt(t, p).Elem().IsZero() }}
}

func writerOf(t reflect.Type) writer {
	switch kind, pointer := t.Kind(), reflect.PointerTo(t); {
	case t == reflect.TypeFor[json.RawMessage]():
		return plain(appendRaw)
	case t == reflect.TypeFor[time.Time]():
		return quoting(func(out []byte, p unsafe.Pointer) ([]byte, error) { return (*time.Time)(p).AppendText(out) })
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()), pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
	case kind == reflect.String:
		return plain(AppendLiteral)
	case kind == reflect.Bool:
		return plain(strconv.AppendBool)
	case kind == reflect.Int:
		return plain(func(out []byte, n int) []byte { return strconv.AppendInt(out, int64(n), 10) })
	case kind == reflect.Int64:
		return plain(func(out []byte, n int64) []byte { return strconv.AppendInt(out, n, 10) })
	case kind == reflect.Uint32:
		return plain(func(out []byte, n uint32) []byte { return strconv.AppendUint(out, uint64(n), 10) })
	case kind == reflect.Uint64:
		return plain(func(out []byte, n uint64) []byte { return strconv.AppendUint(out, n, 10) })
	case kind == reflect.Struct: // It may hold a list of itself, so its layout is looked up late.
		fields := sync.OnceValue(func() layout { return layoutOf(t) })
		return func(out []byte, p unsafe.Pointer) ([]byte, error) { return fields().append(out, p) }
	case kind == reflect.Pointer:
		write := writerOf(t.Elem())
		return orNull(func(out []byte, p unsafe.Pointer) ([]byte, error) { return write(out, *(*unsafe.Pointer)(p)) })
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return orNull(listing(writerOf(t.Elem()), t.Elem().Size()))
	}
	return func(out []byte, p unsafe.Pointer) ([]byte, error) {
		if t == reflect.TypeFor[float64]() {
			if n := *(*float64)(p); n != 0 && n == float64(int32(n)) {
				return strconv.AppendInt(out, int64(n), 10), nil
			}
		}
		data, err := Encode(reflect.NewAt(t, p).Interface())
		return append(out, data...), err
	}
}

func appendRaw(out, raw []byte) []byte {
	if len(raw) == 0 {
		return append(out, "null"...)
	}
	return append(out, raw...)
}

func plain[T any](write func([]byte, T) []byte) writer {
	return func(out []byte, p unsafe.Pointer) ([]byte, error) { return write(out, *(*T)(p)), nil }
}

func quoting(write writer) writer {
	return func(out []byte, p unsafe.Pointer) ([]byte, error) {
		out, err := write(append(out, '"'), p)
		return append(out, '"'), err
	}
}

// orNull is for a pointer or a slice, either of which starts with a nil pointer if it is nil.
func orNull(write writer) writer {
	return func(out []byte, p unsafe.Pointer) ([]byte, error) {
		if *(*unsafe.Pointer)(p) == nil {
			return append(out, "null"...), nil
		}
		return write(out, p)
	}
}

func listing(write writer, size uintptr) writer {
	return func(out []byte, p unsafe.Pointer) (_ []byte, err error) {
		out = append(out, '[')
		for i := 0; i < len(*(*[]struct{})(p)) && err == nil; i++ {
			if i > 0 {
				out = append(out, ',')
			}
			out, err = write(out, unsafe.Add(*(*unsafe.Pointer)(p), uintptr(i)*size))
		}
		return append(out, ']'), err
	}
}
