package js

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// DecodeJSON reads one JSON value. Keys keep their order, an integer beyond 2^53 becomes an
// [*Exact], and bytes that are not UTF-8 become U+FFFD. The error is for bad syntax; a spent meter
// is a panic, as everywhere.
func (r *Realm) DecodeJSON(data []byte) (Value, error) { return r.parseAnswer(r.decodeUTF8(data)) }

// maxSmallJSON is the length up to which a text is too short to repeat many words.
const maxSmallJSON = 4096

// parseAnswer gives all small texts one decoder, so that their objects share shapes. That keeps parts of the
// texts, which the meter does not count. So it is not for a script's strings, which may be parts of large ones.
func (r *Realm) parseAnswer(text string) (Value, error) {
	if len(text) > maxSmallJSON {
		return r.parseJSON(text)
	}
	if r.decoder == nil {
		r.decoder = &jsonDecoder{values: make([]Value, 0, 16), keys: make([]string, 0, 16)}
	}
	d := r.decoder
	defer func() {
		d.values, d.keys = lists.Emptied(d.values[:cap(d.values)]), lists.Emptied(d.keys[:cap(d.keys)])
	}()
	return d.parse(r, text)
}

func (r *Realm) parseJSON(text string) (Value, error) {
	var d jsonDecoder
	if len(text) > maxSmallJSON {
		d.words = new([256]Value)
	}
	return d.parse(r, text)
}

func (d *jsonDecoder) parse(r *Realm, text string) (Value, error) {
	r.Work(len(text) >> 4)
	r.share(text)
	d.r, d.text, d.at, d.err, d.mark = r, text, 0, nil, r.Hold(d.values[:cap(d.values)])
	r.Hold(text)
	defer r.Release(d.mark)
	v := d.value()
	if d.skipSpace(); d.at < len(text) {
		d.failf("Unexpected non-whitespace character after JSON at position %d", d.position())
	}
	if d.err != nil {
		return nil, d.err
	}
	return v, nil
}

// A jsonDecoder reads text. Strings without escapes are slices of it.
type jsonDecoder struct {
	r    *Realm
	text string
	at   int
	// err is the first fault. Once it is set, at is the end of the text.
	err error
	// values and keys are stacks of the members of the open arrays and objects.
	values []Value
	keys   []string
	// mark is where the realm holds values.
	mark int
	// shapes and words remember recent key lists and short strings by hash, so that records share them.
	shapes [64]*Shape
	words  *[256]Value
	// last holds the shape of the latest object at each depth, if its keys need no escapes.
	last [8]*Shape
}

// peek gives the next byte, or zero at the end.
func (d *jsonDecoder) peek() byte {
	if d.at < len(d.text) {
		return d.text[d.at]
	}
	return 0
}

// skipSpace moves to the next token, and peeks at it.
func (d *jsonDecoder) skipSpace() byte {
	for ; d.at < len(d.text); d.at++ {
		if c := d.text[d.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (d *jsonDecoder) value() Value {
	switch c := d.skipSpace(); {
	case c == '"':
		return d.box(d.quoted())
	case c == '-' || isDigit(c):
		return d.number()
	case c == '{':
		return d.object()
	case c == '[':
		return d.array()
	case c == 't':
		return d.literal("true", true)
	case c == 'f':
		return d.literal("false", false)
	case c == 'n':
		return d.literal("null", nil)
	}
	d.unexpected()
	return nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (d *jsonDecoder) literal(word string, v Value) Value {
	for i := range len(word) {
		if d.peek() != word[i] {
			d.unexpected()
			break
		}
		d.at++
	}
	return v
}

func (d *jsonDecoder) push(v Value) {
	if len(d.values) == cap(d.values) {
		room := max(8, 2*len(d.values))
		d.r.Alloc(16 * room)
		d.values = append(make([]Value, 0, room), d.values...)
		d.r.held[d.mark] = d.values[:room]
	}
	d.values = append(d.values, v)
}

// more reads what follows a member, and reports whether it was a comma.
func (d *jsonDecoder) more(closer byte, expected string) bool {
	c := d.skipSpace()
	if c != ',' && c != closer {
		d.fail(expected)
		return false
	}
	d.at++
	return c == ','
}

func (d *jsonDecoder) array() Value {
	if d.at++; d.skipSpace() == ']' {
		d.at++
		return d.r.NewArray(nil)
	}
	d.r.Enter()
	base := len(d.values)
	for more := true; more; more = d.more(']', "Expected ',' or ']' after array element") {
		d.push(d.value())
	}
	d.r.Leave()
	a := d.r.copyOf(d.values[base:])
	d.values = d.values[:base]
	return a
}

func (d *jsonDecoder) object() Value {
	if d.at++; d.skipSpace() == '}' {
		d.at++
		return d.r.NewObject()
	}
	d.r.Enter()
	base, keyBase := len(d.values), len(d.keys)
	// Most objects have the keys of the last one at their depth, which then need only be compared.
	last := &d.last[d.r.depth%len(d.last)]
	shape, matched := cmp.Or(*last, emptyShape), 0
	for more := true; more; more = d.more('}', "Expected ',' or '}' after property value") {
		if len(d.keys) == keyBase && matched < len(shape.keys) && d.skipKey(shape.keys[matched]) {
			matched++
		} else {
			if len(d.keys) == keyBase {
				d.keys = append(d.keys, shape.keys[:matched]...)
			}
			d.keys = append(d.keys, d.key(len(d.values) == base))
		}
		d.push(d.value())
	}
	d.r.Leave()
	keys, values := d.keys[keyBase:], d.values[base:]
	if len(keys) == 0 {
		keys = shape.keys[:matched]
	}
	if matched != len(values) || matched != len(shape.keys) {
		shape = d.shapeOf(keys, values)
		if !slices.ContainsFunc(keys, func(key string) bool { return jsontree.PlainPrefix(key) < len(key) }) {
			*last = shape
		}
	}
	d.keys, d.values = d.keys[:keyBase], d.values[:base]
	return d.r.NewObjectOf(shape, values[:len(shape.keys)])
}

// skipKey moves past a key that needs no escapes and its colon, if they come next.
func (d *jsonDecoder) skipKey(key string) bool {
	if d.skipSpace() != '"' {
		return false
	}
	rest, n := d.text[d.at+1:], len(key)
	if len(rest) < n+2 || rest[n] != '"' || rest[n+1] != ':' || rest[:n] != key {
		return false
	}
	d.at += n + 3
	return true
}

// key reads a property's name and the colon after it.
func (d *jsonDecoder) key(first bool) string {
	if d.skipSpace() != '"' {
		if first {
			d.fail("Expected property name or '}'")
		}
		d.fail("Expected double-quoted property name")
		return ""
	}
	key := d.quoted()
	switch {
	case d.skipSpace() == ':':
		d.at++
	case first:
		d.fail("Expected ':' after property name")
	default:
		d.unexpected()
	}
	return key
}

func quickHash(hash uint32, s string) uint32 {
	if n := len(s); n > 1 {
		hash += uint32(n) + uint32(s[0])<<4 + uint32(s[n/2])<<10 + uint32(s[n-2])<<17 + uint32(s[n-1])<<24
	} else if n == 1 {
		hash += uint32(s[0])
	}
	return (hash ^ hash>>15) * 0x9e3779b1
}

// shapeOf gives the shape with those keys, and moves the values to their slots in it. Of two equal
// keys, the last gives the value.
func (d *jsonDecoder) shapeOf(keys []string, values []Value) *Shape {
	var hash uint32
	for _, key := range keys {
		hash = quickHash(hash, key)
	}
	recent := d.shapes[hash>>27*2:][:2]
	for _, shape := range recent {
		if shape != nil && slices.Equal(shape.keys, keys) {
			return shape
		}
	}
	d.r.Alloc(objectSize + 2*SlotSize*len(keys))
	shape := NewShape(keys)
	if len(shape.keys) < len(keys) {
		for i, key := range keys {
			values[shape.find(key)] = values[i]
		}
	}
	recent[0], recent[1] = shape, recent[0]
	return shape
}

// box gives s as a Value, and reuses the last one for a word that keeps coming up.
func (d *jsonDecoder) box(s string) Value {
	if d.words == nil || len(s) > 24 {
		return s
	}
	slot := &d.words[quickHash(0, s)>>24]
	if word, ok := (*slot).(string); !ok || word != s {
		*slot = s
	}
	return *slot
}

// quoted reads a string.
func (d *jsonDecoder) quoted() string {
	start := d.at + 1
	d.at = start + jsontree.PlainPrefix(d.text[start:])
	if d.peek() == '"' {
		d.at++
		return d.text[start : d.at-1]
	}
	end := d.at
	for ; end < len(d.text) && d.text[end] != '"'; end++ {
		if d.text[end] == '\\' {
			end++
		}
	}
	d.r.Alloc(end - start)
	return d.unescape(append(make([]byte, 0, end-start), d.text[start:d.at]...))
}

// unescape appends the rest of a string to text.
func (d *jsonDecoder) unescape(text []byte) string {
	for d.peek() == '\\' {
		d.at++
		text = AppendRune(text, d.escape())
		n := jsontree.PlainPrefix(d.text[d.at:])
		text = AppendText(text, d.text[d.at:d.at+n])
		d.at += n
	}
	switch {
	case d.at == len(d.text):
		d.fail("Unterminated string")
	case d.peek() != '"':
		d.fail("Bad control character in string literal")
	default:
		d.at++
	}
	return Seal(text)
}

// escape reads what follows a backslash.
func (d *jsonDecoder) escape() (c rune) {
	if i := strings.IndexByte(`"\/bfnrt`, d.peek()); i >= 0 {
		d.at++
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if d.peek() != 'u' {
		if next, _ := DecodeRune(d.text[d.at:]); next > 0xff {
			d.unexpected()
		}
		d.fail("Bad escaped character")
		return 0
	}
	d.at++
	for range 4 {
		digit := digitValue(d.peek())
		if digit >= 16 {
			d.fail("Bad Unicode escape")
			return 0
		}
		c = c<<4 | rune(digit)
		d.at++
	}
	return c
}

// digitValue reads a digit of any base up to 36. It gives 36 for anything else.
func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'z':
		return int(c|0x20-'a') + 10
	}
	return 36
}

// digits appends a run of digits, which must not be empty, to n. That is good for up to 18 in all.
func (d *jsonDecoder) digits(n int64, missing string) int64 {
	if !isDigit(d.peek()) {
		d.fail(missing)
	}
	text, at := d.text, d.at
	for ; at < len(text) && isDigit(text[at]); at++ {
		n = n*10 + int64(text[at]-'0')
	}
	d.at = at
	return n
}

func (d *jsonDecoder) number() Value {
	start, sign := d.at, 1.0
	if d.peek() == '-' {
		d.at++
		sign = -1
	}
	if d.peek() == '0' && d.at+1 < len(d.text) && isDigit(d.text[d.at+1]) {
		d.at++
		d.unexpected()
	}
	mantissa := d.digits(0, "No number after minus sign")
	wholeEnd := d.at
	if d.peek() == '.' {
		d.at++
		mantissa = d.digits(mantissa, "Unterminated fractional number")
	}
	fractionEnd := d.at
	if d.peek()|0x20 == 'e' {
		if d.at++; d.peek() == '+' || d.peek() == '-' {
			d.at++
		}
		d.digits(0, "Exponent part is missing a number")
	}
	text := d.text[start:d.at]
	if d.at == fractionEnd && len(text) <= 18 && mantissa <= 1<<53 {
		// Both sides of the division are exact, so it is rounded correctly.
		return Number(sign * float64(mantissa) / math.Pow10(max(0, fractionEnd-wholeEnd-1)))
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range, it gives the infinity that JavaScript does
	if d.at == wholeEnd {
		return &Exact{Float: f, Digits: text}
	}
	return f
}
