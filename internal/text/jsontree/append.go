package jsontree

import (
	"cmp"
	"encoding"
	"encoding/json"
	"math/bits"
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
	layout *layout
}

// Append appends value to out.
func (a *Appender[T]) Append(out []byte, value *T) ([]byte, error) {
	a.once.Do(func() { a.layout = layoutOf(reflect.TypeFor[T]()) })
	return a.layout.append(out, unsafe.Pointer(value))
}

// A writer appends the value at p.
type writer func(out []byte, p unsafe.Pointer) ([]byte, error)

// A layout lists the fields that a struct's JSON has, of which there may be 64.
type layout struct {
	fields []field
	// probes has one for each field. A journal's entry has dozens of empty fields, which are so passed over without a branch.
	probes []probe
	// kept has a bit for each field that its probe cannot rule out.
	kept uint64
}

type field struct {
	label  string // `,"name":`
	offset uintptr
	// isEmpty, if set, leaves the field out when it reports true.
	isEmpty func(unsafe.Pointer) bool
	write   writer
}

// A probe leaves a field out if some bits of the machine word at an offset are all zero. They are those of a
// number, a flag, a pointer or a length.
type probe struct{ offset, bits uintptr }

func (l *layout) append(out []byte, p unsafe.Pointer) (_ []byte, err error) {
	start, present := len(out), l.kept
	for i, probe := range l.probes {
		word := uint64(*(*uintptr)(unsafe.Add(p, probe.offset)) & probe.bits)
		present |= (word | -word) >> 63 << (i & 63)
	}
	for ; present != 0; present &= present - 1 {
		f := &l.fields[bits.TrailingZeros64(present)]
		if at := unsafe.Add(p, f.offset); f.isEmpty == nil || !f.isEmpty(at) {
			if out, err = f.write(append(out, f.label...), at); err != nil {
				return nil, err
			}
		}
	}
	if len(out) == start {
		return append(out, "{}"...), nil
	}
	out[start] = '{'
	return append(out, '}'), nil
}

// layoutOf reads a struct's tags. An embedded field must be a struct, and no two fields may share a name.
func layoutOf(t reflect.Type) *layout {
	l := &layout{}
	if l.add(t, 0); len(l.fields) > 64 {
		panic("jsontree: too many fields in " + t.String())
	}
	if t.Align() < int(wordSize) { // it has no whole words to probe
		l.probes, l.kept = nil, 1<<len(l.fields)-1
	}
	return l
}

const wordSize = unsafe.Sizeof(uintptr(0))

// add adds the fields of a struct that starts at base.
func (l *layout) add(t reflect.Type, base uintptr) {
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && tag[0] == "":
			l.add(f.Type, base+f.Offset)
		case f.IsExported() && tag[0] != "-":
			added := field{label: "," + Literal(cmp.Or(tag[0], f.Name)) + ":", offset: base + f.Offset, write: writerOf(f.Type)}
			if slices.Contains(tag[1:], "string") {
				added.write = quoting(added.write)
			}
			found := added.omitAs(f.Type, tag[1:])
			if found.bits == 0 {
				l.kept |= 1 << len(l.fields)
			}
			l.fields, l.probes = append(l.fields, added), append(l.probes, found)
		}
	}
}

// omitAs sets f.isEmpty as a tag's options ask, and gives the field's probe, which has no bits if none will do.
func (f *field) omitAs(t reflect.Type, options []string) probe {
	switch kind, empty := t.Kind(), slices.Contains(options, "omitempty"); {
	case !slices.Contains(options, "omitzero") && (!empty || kind == reflect.Struct):
	case t == reflect.TypeFor[time.Time]():
		f.isEmpty = func(p unsafe.Pointer) bool { return (*time.Time)(p).IsZero() }
	case kind == reflect.Bool:
		f.isEmpty = func(p unsafe.Pointer) bool { return !*(*bool)(p) }
		var flag uintptr
		(*[wordSize]byte)(unsafe.Pointer(&flag))[f.offset%wordSize] = 0xff
		return probe{f.offset - f.offset%wordSize, flag}
	case kind == reflect.String, kind == reflect.Slice && empty:
		return probe{f.offset + wordSize, ^uintptr(0)}
	case kind == reflect.Map && empty:
		f.isEmpty = func(p unsafe.Pointer) bool { return reflect.NewAt(t, p).Elem().Len() == 0 }
		fallthrough
	case kind == reflect.Int, kind == reflect.Pointer, kind == reflect.Slice:
		return probe{f.offset, ^uintptr(0)}
	case kind == reflect.Int64:
		f.isEmpty = func(p unsafe.Pointer) bool { return *(*int64)(p) == 0 }
	default:
		f.isEmpty = func(p unsafe.Pointer) bool { return reflect.NewAt(t, p).Elem().IsZero() }
	}
	return probe{}
}

func writerOf(t reflect.Type) writer {
	switch kind, pointer := t.Kind(), reflect.PointerTo(t); {
	case t == reflect.TypeFor[json.RawMessage]():
		return appendRaw
	case t == reflect.TypeFor[time.Time]():
		return quoting(func(out []byte, p unsafe.Pointer) ([]byte, error) { return (*time.Time)(p).AppendText(out) })
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()), pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
	case kind == reflect.String:
		return func(out []byte, p unsafe.Pointer) ([]byte, error) { return AppendLiteral(out, *(*string)(p)), nil }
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
		fields := sync.OnceValue(func() *layout { return layoutOf(t) })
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

func appendRaw(out []byte, p unsafe.Pointer) ([]byte, error) {
	if raw := *(*[]byte)(p); len(raw) > 0 {
		return append(out, raw...), nil
	}
	return append(out, "null"...), nil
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
