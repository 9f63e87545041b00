package js

import (
	"fmt"
	"math"
	"strings"
)

// Node's own functions check their arguments, where JavaScript's convert them. Their errors have a code.

// codedError gives the exception for one of Node's errors. The caller panics with it.
func (r *Realm) codedError(name, code, format string, args ...any) *Throw {
	e := r.NewError(name, fmt.Sprintf(format, args...))
	e.Put(r, "code", code)
	return r.Throw(e)
}

// wrongType says that the argument of that name must be what wanted describes.
func (r *Realm) wrongType(name, wanted string, v Value) *Throw {
	if !strings.HasSuffix(name, " argument") {
		name = `"` + name + `" argument`
	}
	return r.codedError("TypeError", "ERR_INVALID_ARG_TYPE", "The %s must be %s. Received %s", name, wanted, r.received(v))
}

func (r *Realm) received(v Value) string {
	if text, ok := v.(string); ok && r.Length(text) > 28 {
		v = r.Substring(text, 0, 25) + "..."
	}
	switch {
	case IsNullish(v) || TypeOf(v) == "function":
		return r.Brief(v)
	case IsObject(v):
		return "an instance of " + constructorName(v)
	}
	return fmt.Sprintf("type %s (%s)", TypeOf(v), newInspector(r, 0).show(v))
}

// outOfRange says that the number or BigInt of that name must be what wanted describes.
func (r *Realm) outOfRange(name, wanted string, v Value) *Throw {
	text := newInspector(r, 0).show(v)
	if digits := strings.Trim(text, "-n"); digitsEnd(digits, 0, 10) == len(digits) && ParseNumber(digits) > 1<<32 {
		grouped := digits
		for i := len(digits) - 3; i > 0; i -= 3 {
			grouped = grouped[:i] + "_" + grouped[i:]
		}
		text = strings.Replace(text, digits, grouped, 1)
	}
	return r.codedError("RangeError", "ERR_OUT_OF_RANGE", `The value of "%s" is out of range. It must be %s. Received %s`, name, wanted, text)
}

func (r *Realm) stringArgument(name string, v Value) string {
	text, ok := v.(string)
	if !ok {
		panic(r.wrongType(name, "of type string", v))
	}
	r.Work(len(text) >> 4)
	return text
}

func (r *Realm) numberArgument(name string, v Value) float64 {
	if TypeOf(v) != "number" {
		panic(r.wrongType(name, "of type number", v))
	}
	return r.ToNumber(v)
}

// integerArgument checks that v is an integer from least to most. joiner stands between the two
// bounds in the message, since Node words it in two ways.
func (r *Realm) integerArgument(name string, v Value, least, most int, joiner string) int {
	f := r.numberArgument(name, v)
	if f != math.Trunc(f) {
		panic(r.outOfRange(name, "an integer", v))
	}
	if f < float64(least) || f > float64(most) {
		panic(r.outOfRange(name, fmt.Sprintf(">= %d %s <= %d", least, joiner, most), v))
	}
	return int(f)
}

// offsetOr reads an optional place in a Buffer.
func (r *Realm) offsetOr(name string, v Value, most, absent int) int {
	if IsUndefined(v) {
		return absent
	}
	return r.integerArgument(name, v, 0, most, "&&")
}
