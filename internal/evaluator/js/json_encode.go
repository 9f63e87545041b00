package js

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// AppendJSON appends JSON.stringify(v) to text. If that is undefined, it appends nothing and defined
// is false. If it is longer than limit bytes, it appends only a start of it, a little over the
// limit, and fits is false. A cycle throws a TypeError, and a toJSON method may throw too.
func (r *Realm) AppendJSON(text []byte, v Value, limit int) (out []byte, defined, fits bool) {
	return r.appendJSON(text, v, limit, false)
}

// AppendResult is [Realm.AppendJSON], but writes a BigInt as its digits instead of throwing.
func (r *Realm) AppendResult(text []byte, v Value, limit int) (out []byte, defined, fits bool) {
	return r.appendJSON(text, v, limit, true)
}

func (r *Realm) appendJSON(text []byte, v Value, limit int, bigInts bool) (out []byte, defined, fits bool) {
	e := &jsonEncoder{textBuilder: textBuilder{r, text}, end: len(text) + min(limit, math.MaxInt/2), bigInts: bigInts}
	mark := r.Hold(e)
	defined = e.root(nil, v)
	r.Release(mark)
	r.Nulled = e.nulled
	return e.text, defined, !e.full()
}

// A Nulled is a number that JSON cannot hold, and so has as null. Key is that of the nearest field around it, if any.
type Nulled struct {
	Number float64
	Key    string
}

type jsonEncoder struct {
	textBuilder
	// end is the length of text past which the encoder gives up.
	end      int
	gap      string
	replacer *Function
	allowed  *Shape
	bigInts  bool
	nulled   *Nulled
	// open holds the arrays and objects being written, outermost first.
	open []jsonMember
	room [3]jsonMember
	// unknown is set by [Foresight.AppendJSON].
	unknown func(pointer string, p *Placeholder)
	// hole is set by [Foresight.stringify], and writes a placeholder.
	hole func(p *Placeholder)
}

// A jsonMember is a value, and its key or, in an array, its index.
type jsonMember struct {
	value Value
	key   string
	index int
}

const noIndex = -1

func (m jsonMember) name() string {
	if m.index == noIndex {
		return m.key
	}
	return strconv.Itoa(m.index)
}

func (e *jsonEncoder) full() bool { return len(e.text) > e.end }

func (e *jsonEncoder) root(holder, v Value) (defined bool) {
	m := jsonMember{value: v, index: noIndex}
	if defined = e.prepare(holder, &m); defined {
		e.encode(&m)
	}
	return defined
}

// prepare applies toJSON and the replacer to m, and reports whether JSON can hold what is left.
func (e *jsonEncoder) prepare(holder Value, m *jsonMember) bool {
	e.r.Work(1)
	if e.hole != nil && IsPlaceholder(m.value) {
		return true
	}
	if e.unknown != nil {
		e.redact(m)
	} else if toJSON := e.r.toJSONMethod(m.value); toJSON != nil {
		m.value = e.r.Call(toJSON, m.value, m.name())
	}
	if e.replacer != nil {
		m.value = e.r.Call(e.replacer, holder, m.name(), m.value)
	}
	switch m.value.(type) {
	case undefinedValue, *Function, Symbol:
		return false
	}
	return true
}

func (r *Realm) toJSONMethod(v Value) *Function {
	var found Value
	switch v := v.(type) {
	case string, float64, bool, nil, undefinedValue, *Exact:
	case *BigInt:
		if r.bigIntsAsText {
			return bigIntToJSON
		}
	case *Array:
		if v.Props != nil {
			found = r.Get(v, "toJSON")
		}
	case *Object:
		if found, _ = v.Own("toJSON"); v.traits != nil {
			found = r.Get(v, "toJSON")
		}
	default:
		found = r.Get(v, "toJSON")
	}
	fn, _ := found.(*Function)
	return fn
}

func (e *jsonEncoder) encode(m *jsonMember) {
	switch v := m.value.(type) {
	case string:
		e.quote(v)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			e.writeNulled(v, m)
		} else {
			e.writeNumber(v)
		}
	case bool, nil, *Exact:
		e.write(e.r.ToString(v))
	case *BigInt:
		if !e.bigInts {
			panic(e.r.TypeError("Do not know how to serialize a BigInt"))
		}
		e.write(v.text(e.r, 10))
	case *Array:
		e.enter(m, '[')
		e.leave(e.elements(v), ']')
	default:
		if e.hole != nil && IsPlaceholder(v) {
			e.hole(v.(*Placeholder))
			return
		}
		e.enter(m, '{')
		e.leave(e.properties(v), '}')
	}
}

func (e *jsonEncoder) writeNulled(number float64, m *jsonMember) {
	if e.write("null"); e.nulled == nil {
		e.nulled = &Nulled{number, m.key}
		for i := len(e.open) - 1; i >= 0 && e.nulled.Key == ""; i-- {
			e.nulled.Key = e.open[i].key
		}
	}
}

func (e *jsonEncoder) enter(m *jsonMember, opener byte) {
	e.r.Enter()
	e.r.Work(len(e.open) >> 4)
	var at int
	switch v := m.value.(type) {
	case *Array:
		at = indexOfOpen(e.open, v)
	case *Object:
		at = indexOfOpen(e.open, v)
	default:
		at = slices.IndexFunc(e.open, func(open jsonMember) bool { return open.value == v })
	}
	if at >= 0 {
		panic(e.r.TypeError("%s", describeCycle(e.open[at:], *m)))
	}
	if e.open == nil {
		e.open = e.room[:0]
	}
	e.open = append(e.open, *m)
	e.writeByte(opener)
}

// indexOfOpen compares pointers, which is several times quicker than comparing interfaces.
func indexOfOpen[T any](open []jsonMember, v *T) int {
	for i := range open {
		if other, ok := open[i].value.(*T); ok && other == v {
			return i
		}
	}
	return -1
}

func (e *jsonEncoder) leave(members int, closer byte) {
	e.r.Leave()
	e.open = e.open[:len(e.open)-1]
	if e.full() {
		return
	}
	if members > 0 {
		e.newLine()
	}
	e.writeByte(closer)
}

func (e *jsonEncoder) newLine() {
	if e.gap != "" {
		e.writeByte('\n')
		for range e.open {
			e.write(e.gap)
		}
	}
}

// separate starts a member that has others before it, or none.
func (e *jsonEncoder) separate(before int) {
	if before > 0 {
		e.writeByte(',')
	}
	e.newLine()
}

func (e *jsonEncoder) elements(a *Array) (written int) {
	for n := len(a.Items); written < n && !e.full(); written++ {
		e.separate(written)
		if m := (jsonMember{value: a.At(written), index: written}); e.prepare(a, &m) {
			e.encode(&m)
		} else {
			e.write("null")
		}
	}
	return written
}

func (e *jsonEncoder) properties(v Value) (written int) {
	if o, ok := v.(*Object); ok && e.allowed == nil {
		for key, item := range o.live() {
			if written += e.property(v, key, item, written); e.full() {
				break
			}
		}
		return written
	}
	keys := e.r.OwnKeys(v)
	if e.allowed != nil {
		keys = e.allowed.keys
	}
	for _, key := range keys {
		if written += e.property(v, key, e.r.Get(v, key), written); e.full() {
			break
		}
	}
	return written
}

// property gives 1 if it wrote the property, and 0 if JSON leaves it out.
func (e *jsonEncoder) property(holder Value, key string, v Value, before int) int {
	m := jsonMember{value: v, key: key, index: noIndex}
	if !e.prepare(holder, &m) {
		return 0
	}
	e.separate(before)
	if e.quote(key); e.full() {
		return 1
	}
	if e.writeByte(':'); e.gap != "" {
		e.writeByte(' ')
	}
	e.encode(&m)
	return 1
}

// live is [Object.All] for a caller that runs script code as it goes: it yields the keys that o
// had at the start and still has, with their present values.
func (o *Object) live() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		shape, keys := o.shape, o.shape.keys
		if shape.numeric || shape.deleted > 0 {
			shape, keys = nil, o.Keys()
		}
		for i, key := range keys {
			slot := i
			if o.shape != shape || shape.deleted > 0 {
				slot = o.shape.find(key)
			}
			if slot >= 0 && !yield(key, o.values[slot]) {
				return
			}
		}
	}
}

// quote writes s as a JSON string, or only its start if it goes past the end.
func (e *jsonEncoder) quote(s string) {
	if room := max(0, e.end-len(e.text)); len(s) > room {
		for room < len(s) && s[room]&0xc0 == 0x80 {
			room++
		}
		e.writeByte('"')
		e.writeEscaped(s[:room])
		return
	}
	e.writeQuoted(s)
}

func (b *textBuilder) writeQuoted(s string) {
	b.writeByte('"')
	b.writeEscaped(s)
	b.writeByte('"')
}

// writeEscaped writes the inside of a JSON string.
func (b *textBuilder) writeEscaped(s string) {
	const hex = "0123456789abcdef"
	b.r.Work(len(s) >> 4)
	b.reserve(len(s) + 1)
	start := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' && (c != 0xed || i+2 >= len(s) || s[i+1] < 0xa0) {
			continue
		}
		b.text = append(b.text, s[start:i]...)
		b.reserve(len(s) - i + len(`\u0000`))
		unit, size := DecodeRune(s[i:])
		if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			b.text = append(b.text, '\\', `"\bfnrt`[short])
		} else {
			b.text = append(b.text, '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
		}
		i += size - 1
		start = i + 1
	}
	b.text = append(b.text, s[start:]...)
}

// describeCycle gives V8's message for a path that closing leads back to the start of.
func describeCycle(path []jsonMember, closing jsonMember) string {
	label := func(m jsonMember) string {
		switch {
		case m.index != noIndex:
			return "index " + m.name()
		case m.key == "":
			return "<anonymous>"
		}
		return "property '" + m.key + "'"
	}
	lines := []string{
		"Converting circular structure to JSON",
		fmt.Sprintf("--> starting at object with constructor '%s'", constructorName(path[0].value)),
	}
	for _, m := range path[1:] {
		lines = append(lines, fmt.Sprintf("|     %s -> object with constructor '%s'", label(m), constructorName(m.value)))
	}
	if len(lines) > 5 {
		lines = slices.Replace(lines, 4, len(lines)-1, "|     ...")
	}
	return strings.Join(append(lines, "--- "+label(closing)+" closes the circle"), "\n    ")
}

// constructorName gives the name of an object's class or kind.
func constructorName(v Value) string {
	if class := classOf(v); class != nil {
		return class.Name
	}
	return KindOf(v).Name
}
