package js

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Restore gives the value of a [Snapshot]. The error is for data that is none; a spent meter
// is a panic, as everywhere.
func (r *Realm) Restore(data []byte) (v Value, err error) {
	decoded, err := r.DecodeJSON(data)
	if err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %w", err)
	}
	envelope, _ := decoded.(*Object)
	version, _ := envelope.Own("version")
	v, ok := envelope.Own("value")
	if !ok || TypeOf(version) != "number" {
		return nil, errors.New("the snapshot is damaged: it needs a version and a value")
	}
	if version != Int(snapshotVersion) {
		return nil, fmt.Errorf("the snapshot has version %s, and this program reads version %d", r.ToString(version), snapshotVersion)
	}
	s := &snapshotReader{r: r}
	texts, _ := envelope.Own("texts")
	defer r.Release(r.Hold([]Value{v, s, texts}))
	if thrown := r.Try(func() { v = s.value(v); s.sourceTexts(texts) }); thrown != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %s", r.ToString(r.Get(thrown.Value, "message")))
	}
	return v, nil
}

// A snapshotReader turns decoded JSON into what it stands for, in place. It throws at a fault.
type snapshotReader struct {
	r       *Realm
	objects []Value
}

// operands is what is left of a tagged form.
type operands struct {
	*snapshotReader
	tag  string
	rest Args
}

// operand takes the next operand, which must be a T.
func operand[T any](o *operands) T {
	v, ok := o.rest.At(0).(T)
	o.check(ok)
	o.rest = o.rest.From(1)
	return v
}

func (o *operands) check(sound bool) {
	if !sound {
		panic(o.r.TypeError("it holds a %s that cannot be read", o.r.Brief(o.tag)))
	}
}

// remember gives v the next number.
func (s *snapshotReader) remember(v Value) Value {
	s.r.Alloc(SlotSize)
	s.objects = append(s.objects, v)
	return v
}

// value is element for a place where no hole can be.
func (s *snapshotReader) value(v Value) Value {
	if v = s.element(v); isHole(v) {
		panic(s.r.TypeError("it holds a hole outside an array"))
	}
	return v
}

func (s *snapshotReader) element(v Value) Value {
	switch v := v.(type) {
	case *Array:
		s.remember(v)
		s.elements(v)
	case *Object:
		if form, ok := v.Own(snapshotTag); ok {
			o := operands{s, snapshotTag, Args{form}}
			o.rest = operand[*Array](&o).Items
			o.tag = operand[string](&o)
			return o.build()
		}
		s.remember(v)
		for i, item := range v.values {
			v.values[i] = s.value(item)
		}
	}
	return v
}

func (s *snapshotReader) elements(a *Array) {
	for i, item := range a.Items {
		a.Items[i] = s.element(item)
	}
}

func (o *operands) build() Value {
	r := o.r
	switch o.tag {
	case "undefined":
		return Undefined
	case "hole":
		return Hole
	case "number":
		return ParseNumber(operand[string](o))
	case "ref":
		n := operand[float64](o)
		o.check(n >= 0 && n < float64(len(o.objects)))
		return o.objects[int(n)]
	case "array":
		return o.array()
	case "object", "bare", "error":
		return o.object()
	case "Map":
		return o.collection(r.newMap(), 2)
	case "Set":
		return o.collection(r.newSet(), 1)
	case "bigint":
		digits, negative := strings.CutPrefix(operand[string](o), "-")
		b := r.toBigInt("0x" + digits)
		if negative {
			return r.Negate(b)
		}
		return b
	case "builtin":
		return o.builtin()
	case "Buffer":
		return o.remember(o.bytes(bufferKind))
	case "Uint8Array":
		return o.remember(o.bytes(uint8ArrayKind))
	case "ArrayBuffer":
		return o.remember(o.bytes(uint8ArrayKind).buffer)
	case "bufferOf":
		return o.remember(nested[*View](o).buffer)
	case "view":
		return o.view()
	case "RegExp":
		re := r.NewRegExp(r.compilePattern(operand[string](o), operand[string](o))).(*RegExp)
		o.remember(re)
		re.lastIndex = o.value(o.rest.At(0))
		return re
	case "Date":
		return o.remember(r.NewDate(r.ToNumber(o.value(o.rest.At(0)))))
	case "URL":
		u := r.New(globals[o.tag], Args{operand[string](o)}).(*URL)
		if o.remember(u); len(o.rest) > 0 {
			o.rest = Args{o.value(o.rest[0])}
			u.params = operand[*SearchParams](o)
		}
		return u
	}
	o.check(o.tag == "URLSearchParams")
	return o.remember(r.New(globals[o.tag], Args{operand[string](o)}))
}

func (o *operands) lock() Lock {
	lock := operand[float64](o)
	o.check(lock >= 0 && lock <= float64(Frozen))
	return Lock(lock)
}

func (o *operands) array() Value {
	lock, a := o.lock(), operand[*Array](o)
	o.remember(a)
	o.elements(a)
	if a.Lock = lock; o.rest.At(0) != nil {
		a.Props = o.r.NewObject()
		o.properties(a.Props.Put)
	}
	return a
}

func (o *operands) object() Value {
	object := o.r.NewObject()
	o.remember(object)
	object.Lock = o.lock()
	o.properties(object.Put)
	switch o.tag {
	case "bare":
		object.traits = &traits{bare: true}
	case "error":
		class, ok := globals[operand[string](o)].(*Function)
		o.check(ok && class.Class != nil)
		object.traits = &traits{class: class}
		o.properties(object.Hide)
	}
	return object
}

func (o *operands) properties(define func(r *Realm, key string, v Value)) {
	flat := operands{o.snapshotReader, o.tag, operand[*Array](o).Items}
	for len(flat.rest) > 0 {
		define(o.r, operand[string](&flat), o.value(flat.rest.At(0)))
		flat.rest = flat.rest.From(1)
	}
}

// collection fills c from entries that take width operands each.
func (o *operands) collection(c collection, width int) Value {
	o.remember(c)
	for entry := range slices.Chunk(operand[*Array](o).Items, width) {
		o.check(len(entry) == width)
		key, value := o.value(entry[0]), Value(nil)
		if width == 2 {
			value = o.value(entry[1])
		}
		c.contents().put(o.r, key, value)
	}
	return c
}
