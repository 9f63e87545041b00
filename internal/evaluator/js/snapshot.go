package js

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
)

// A snapshot is {"version":1,"value":V}. V is plain JSON where that says everything, and otherwise
// {"$":[tag, operands…]}:
//
//	undefined, hole
//	number           "NaN", "Infinity" or "-Infinity"
//	ref              n: the nth object of the snapshot, from 0, in the order in which they start
//	array            lock, elements, named properties or null
//	object, bare     lock, properties as [key, value, …]
//	error            lock, properties, the name of its kind, hidden properties
//	Map, Set         [key, value, …] or [key, …]
//	Date             its time value
//	RegExp           source, flags, lastIndex
//	URL              its text, and its searchParams if they have been read
//	URLSearchParams  its text
//	bigint           its digits, in base 16
//	Buffer           base64; Uint8Array and ArrayBuffer are the same
//	view             the name of its kind, its buffer, its offset and its size in bytes
//	bufferOf         the Buffer or Uint8Array whose ArrayBuffer it is
//	builtin          its path from a global, such as "node$path.join"
//
// If objects remember a text, "texts":[n, text, …] follows the value.
const (
	snapshotVersion = 1
	snapshotTag     = "$"
	// snapshotDepth leaves room for the levels that tags add, within MaxDepth.
	snapshotDepth = 1000
)

// ErrTooLarge is the error for a snapshot that would pass its limit.
var ErrTooLarge = errors.New("it is too large")

// Snapshot gives v as JSON from which [Realm.Restore] makes an equal value, with the same sharing
// and cycles. It fails if v holds a function, a promise, an iterator or an instance of a script's
// class, if it needs more than limit bytes, or if ctx ends. It runs no script code.
func Snapshot(ctx context.Context, v Value, limit int) (data []byte, err error) {
	// The limit bounds the work, and a run that has its result must not fail over a snapshot.
	unmetered := NewRealm(Limits{Memory: math.MaxInt64, Operations: math.MaxInt64 / 2}, 0)
	unmetered.Context = ctx
	w := snapshotWriter{textBuilder: textBuilder{r: unmetered}, limit: limit}
	halt := unmetered.Guard(func() {
		w.write(`{"version":` + strconv.Itoa(snapshotVersion) + `,"value":`)
		if w.value(v); w.fits(0) && len(w.texts) > 0 && !w.sourceTexts() {
			err = ErrTextsLeftOut
		}
		w.writeByte('}')
	})
	if w.fits(0); halt != nil {
		return nil, cmp.Or[error](ctx.Err(), halt)
	} else if w.err != nil {
		return nil, w.err
	}
	return w.text, err
}

type snapshotWriter struct {
	textBuilder
	limit, depth int
	numbers      map[Value]int
	// owners holds the views that were written in place of their buffers.
	owners map[*ArrayBuffer]*View
	texts  snapshotList
	err    error
}

// fits reports whether to go on with something that takes at least size more bytes.
func (w *snapshotWriter) fits(size int) bool {
	if w.err == nil && len(w.text)+size > w.limit {
		w.err = ErrTooLarge
	}
	return w.err == nil
}

func (w *snapshotWriter) refuse(what string) { w.err = cmp.Or(w.err, errors.New("it holds "+what)) }

func (w *snapshotWriter) value(v Value) {
	w.r.Work(1)
	switch v := v.(type) {
	case string:
		if w.fits(len(v)) {
			w.writeQuoted(v)
		}
	case float64:
		w.number(v)
	case nil, bool, *Exact:
		w.write(w.r.ToString(v))
	case *BigInt:
		if w.fits(v.n.BitLen() / 4) {
			w.tagged("bigint", v.text(w.r, 16))
		}
	case undefinedValue:
		w.tagged("undefined")
	case holeValue:
		w.tagged("hole")
	case unknownValue:
		w.refuse("the answer of a call that was not made")
	case snapshotList:
		w.list(v)
	default:
		w.reference(v)
	}
}

func (w *snapshotWriter) number(f float64) {
	switch {
	case !isFinite(f):
		w.tagged("number", FormatNumber(f))
	case math.Abs(f) > 1<<53 || f == 0 && math.Signbit(f):
		// Without an exponent, it would come back as an Exact or lose its sign.
		w.write(strconv.FormatFloat(f, 'e', -1, 64))
	default:
		w.writeNumber(f)
	}
}

// A snapshotList is an operand that is a list, and no object of the script's.
type snapshotList []Value

func (w *snapshotWriter) list(items []Value) {
	w.writeByte('[')
	for i := 0; i < len(items) && w.fits(len(items)-i); i++ {
		if i > 0 {
			w.writeByte(',')
		}
		w.value(items[i])
	}
	w.writeByte(']')
}

func (w *snapshotWriter) tagged(tagAndOperands ...Value) {
	w.write(`{"` + snapshotTag + `":`)
	w.list(tagAndOperands)
	w.writeByte('}')
}

func (w *snapshotWriter) reference(v Value) {
	if path := builtinPath(v); slices.Contains(completedModules, path) {
		w.refuse("a module") // A session keeps its declaration, which the compiler must see.
		return
	} else if path != "" {
		w.tagged("builtin", path)
		return
	}
	if n, ok := w.numbers[v]; ok {
		w.tagged("ref", Int(n))
		return
	}
	if w.numbers == nil {
		w.numbers = map[Value]int{}
	}
	if text := sourceOf(v); text != nil && len(*text) <= maxSnapshotText {
		w.texts = append(w.texts, Int(len(w.numbers)), *text)
	}
	w.numbers[v] = len(w.numbers)
	if w.depth++; w.depth > snapshotDepth {
		w.refuse("data nested more than " + strconv.Itoa(snapshotDepth) + " deep")
	} else {
		w.contents(v)
	}
	w.depth--
}

func (w *snapshotWriter) contents(v Value) {
	switch v := v.(type) {
	case *Object:
		w.object(v)
	case *Array:
		switch {
		case v.Props != nil && v.Props.traits != nil:
			w.refuse("an instance of a class, or a hidden property")
		case v.Props != nil:
			w.tagged("array", Int(int(v.Lock)), snapshotList(v.Items), flatProperties(v.Props))
		case v.Lock != Open:
			w.tagged("array", Int(int(v.Lock)), snapshotList(v.Items), nil)
		default:
			w.list(v.Items)
		}
	case *Map, *Set:
		if c := v.(collection); w.fits(c.contents().size) {
			w.tagged(c.Kind().Name, w.flatEntries(c))
		}
	case *Date:
		w.tagged("Date", v.ms)
	case *RegExp:
		w.tagged("RegExp", v.pattern.source, v.pattern.flags, v.lastIndex)
	case *URL:
		if v.params == nil {
			w.tagged("URL", w.r.ToString(v))
		} else {
			w.tagged("URL", w.r.ToString(v), v.params)
		}
	case *SearchParams:
		w.tagged("URLSearchParams", v.text(w.r))
	case *View:
		w.view(v)
	case *ArrayBuffer:
		w.arrayBuffer(v)
	case *accessorObject:
		w.refuse("a getter or a setter")
	default:
		w.refuse("a value of the type " + KindOf(v).Name)
	}
}

func (w *snapshotWriter) object(o *Object) {
	_, looksTagged := o.Own(snapshotTag)
	switch class, lock := o.Class(), Int(int(o.Lock)); {
	case !w.fits(o.Len()):
	case o.traits != nil && (o.traits.attributes != nil || slices.ContainsFunc(o.traits.hidden.Keys(), isSymbolKey)):
		w.refuse("a property that has a symbol as its key, or is from Object.defineProperty")
	case prototypeOwner(o) != nil && o.traits.hidden != nil:
		w.refuse("a prototype")
	case class != nil && globals[class.Name] == class:
		w.tagged("error", lock, flatProperties(o), class.Name, flatProperties(o.traits.hidden))
	case class != nil:
		w.refuse("an instance of a class")
	case o.traits != nil && o.traits.bare:
		w.tagged("bare", lock, flatProperties(o))
	case looksTagged || o.Lock != Open:
		w.tagged("object", lock, flatProperties(o))
	default:
		w.plainObject(o)
	}
}

func (w *snapshotWriter) plainObject(o *Object) {
	w.writeByte('{')
	start := len(w.text)
	for i, v := range o.values {
		if !w.fits(len(o.shape.keys[i])) {
			return
		}
		if isHole(v) {
			continue
		}
		if len(w.text) > start {
			w.writeByte(',')
		}
		w.writeQuoted(o.shape.keys[i])
		w.writeByte(':')
		w.value(v)
	}
	w.writeByte('}')
}

func flatProperties(o *Object) (flat snapshotList) {
	for key, v := range o.All() {
		flat = append(flat, key, v)
	}
	return flat
}

func (w *snapshotWriter) flatEntries(c collection) (flat snapshotList) {
	for key, value := range c.contents().all(w.r) {
		if flat = append(flat, key); c.Kind() == mapKind {
			flat = append(flat, value)
		}
	}
	return flat
}
