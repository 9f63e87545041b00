package js

import (
	"math"
	"strconv"
	"strings"
)

// Truthy is JavaScript's ToBoolean.
func Truthy(v Value) bool {
	switch v := v.(type) {
	case bool:
		return v
	case string:
		return v != ""
	case float64:
		return v != 0 && !math.IsNaN(v)
	case nil, undefinedValue:
		return false
	case *BigInt:
		return v.n.Sign() != 0
	}
	return true
}

// A Hint says which primitive a conversion prefers.
type Hint uint8

// The hints of [Realm.ToPrimitive].
const (
	HintDefault Hint = iota
	HintNumber
	HintString
)

// ToPrimitive converts an object through its valueOf and toString methods. A long string
// is held until the caller releases it, since a built-in may go on to convert something else.
func (r *Realm) ToPrimitive(v Value, hint Hint) Value {
	if !IsObject(v) {
		return v
	}
	order := [2]string{"valueOf", "toString"}
	if hint == HintString || hint == HintDefault && KindOf(v).Name == "Date" {
		order = [2]string{"toString", "valueOf"}
	}
	r.Enter()
	defer r.Leave()
	if mayHaveSymbols(v) {
		if convert := r.Get(v, toPrimitiveKey); !IsNullish(convert) {
			if result := r.Call(convert, v, [...]string{"default", "number", "string"}[hint]); !IsObject(result) {
				r.Hold(result)
				return result
			}
			panic(r.TypeError("Cannot convert object to primitive value"))
		}
	}
	for _, name := range order {
		if fn, ok := r.Get(v, name).(*Function); ok {
			if result := r.Call(fn, v); !IsObject(result) {
				if text, _ := result.(string); len(text) > longText {
					r.Hold(result)
				}
				return result
			}
		}
	}
	panic(r.TypeError("Cannot convert object to primitive value"))
}

// ToString is String(v).
func (r *Realm) ToString(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return FormatNumber(v)
	case bool:
		return strconv.FormatBool(v)
	case nil:
		return "null"
	case undefinedValue:
		return "undefined"
	case *Exact:
		return v.Digits
	case *BigInt:
		return v.text(r, 10)
	case Symbol:
		panic(r.TypeError("Cannot convert a Symbol value to a string"))
	}
	return r.ToString(r.ToPrimitive(v, HintString))
}

// ToNumber is Number(v).
func (r *Realm) ToNumber(v Value) float64 {
	if f, ok := v.(float64); ok {
		return f
	}
	return r.convertToNumber(v)
}

func (r *Realm) convertToNumber(v Value) float64 {
	switch v := v.(type) {
	case string:
		r.Work(len(v) >> 4)
		return r.noteLoss(v, ParseNumber(v))
	case bool:
		if v {
			return 1
		}
		return 0
	case nil:
		return 0
	case undefinedValue:
		return math.NaN()
	case *Exact:
		r.noteRounding(v.Digits, v.Float, false)
		return v.Float
	case *BigInt:
		panic(r.TypeError("Cannot convert a BigInt value to a number"))
	case Symbol:
		panic(r.TypeError("Cannot convert a Symbol value to a number"))
	}
	mark := r.Mark()
	primitive := r.ToPrimitive(v, HintNumber)
	lost := r.Losses.Text // An object's text is none that the script knows of.
	f := r.ToNumber(primitive)
	r.Losses.Text = lost
	r.Release(mark)
	return f
}

// ToInteger is Number(v) without its fraction. NaN gives 0, and the result stays within ±2^53.
func (r *Realm) ToInteger(v Value) int {
	f := r.ToNumber(v)
	if math.IsNaN(f) {
		return 0
	}
	return int(max(-1<<53, min(f, 1<<53)))
}

// ToUint32 wraps f as the bitwise operators do.
func ToUint32(f float64) uint32 {
	if math.Abs(f) < 1<<62 {
		return uint32(int64(f))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return 0
	}
	return uint32(int64(math.Mod(f, 1<<32)))
}

// IsSpace reports whether c is white space or a line end to JavaScript.
func IsSpace(c rune) bool {
	switch c {
	case ' ', '\t', '\n', '\v', '\f', '\r', 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000, 0xfeff:
		return true
	}
	return 0x2000 <= c && c <= 0x200a
}

var prefixRadix = map[byte]int{'x': 16, 'o': 8, 'b': 2}

// ParseNumber is Number(s).
func ParseNumber(s string) float64 {
	s = strings.TrimFunc(s, IsSpace)
	switch s {
	case "":
		return 0
	case "Infinity", "+Infinity":
		return math.Inf(1)
	case "-Infinity":
		return math.Inf(-1)
	}
	if len(s) > 2 && s[0] == '0' && strings.IndexByte("xXoObB", s[1]) >= 0 {
		if radix := prefixRadix[s[1]|0x20]; digitsEnd(s, 2, radix) == len(s) {
			return parseDigits(s[2:], radix)
		}
		return math.NaN()
	}
	if strings.Trim(s, "0123456789+-.eE") != "" {
		return math.NaN()
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil && !math.IsInf(f, 0) {
		return math.NaN()
	}
	return f
}

// FormatNumber is String(f).
func FormatNumber(f float64) string {
	if n := int64(f); float64(n) == f && -1<<53 <= n && n <= 1<<53 {
		return strconv.FormatInt(n, 10)
	}
	var buffer [32]byte
	return string(AppendNumber(buffer[:0], f))
}

// AppendNumber appends String(f).
func AppendNumber(text []byte, f float64) []byte {
	size := math.Abs(f)
	switch {
	case size <= 1<<53 && f == math.Trunc(f):
		return strconv.AppendInt(text, int64(f), 10)
	case math.IsNaN(f):
		return append(text, "NaN"...)
	case math.IsInf(f, 1):
		return append(text, "Infinity"...)
	case math.IsInf(f, -1):
		return append(text, "-Infinity"...)
	case 1e-6 <= size && size < 1e21:
		return strconv.AppendFloat(text, f, 'f', -1, 64)
	}
	text = strconv.AppendFloat(text, f, 'e', -1, 64)
	// Go pads the exponent to two digits.
	if n := len(text); text[n-4] == 'e' && text[n-2] == '0' {
		text = append(text[:n-2], text[n-1])
	}
	return text
}
