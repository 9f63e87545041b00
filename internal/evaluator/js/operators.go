package js

import (
	"cmp"
	"math"
	"strings"
)

// Add is the + operator.
func (r *Realm) Add(a, b Value) Value {
	if x, ok := a.(float64); ok {
		if y, ok := b.(float64); ok {
			return Number(x + y)
		}
	}
	a, b = r.primitives(a, b, HintDefault)
	_, leftText := a.(string)
	_, rightText := b.(string)
	if leftText || rightText {
		return r.Concat(r.ToString(a), r.ToString(b))
	}
	return r.Arithmetic(a, b, func(x, y float64) float64 { return x + y }, BigAdd)
}

// primitives converts the operands of an operator, in order.
func (r *Realm) primitives(a, b Value, hint Hint) (Value, Value) {
	if IsObject(a) || IsObject(b) {
		mark := r.Hold(b)
		a, b = r.ToPrimitive(a, hint), r.ToPrimitive(b, hint)
		r.Release(mark)
	}
	return a, b
}

// Remainder is the % operator.
func Remainder(x, y float64) float64 {
	if a, b := int64(x), int64(y); a > 0 && b > 0 && float64(a) == x && float64(b) == y && a < 1<<53 && b < 1<<53 {
		return float64(a % b)
	}
	return math.Mod(x, y)
}

// StrictEqual is the === operator.
func (r *Realm) StrictEqual(a, b Value) bool {
	switch x := a.(type) {
	case string:
		y, ok := b.(string)
		if ok && len(x) == len(y) && len(x) > 256 {
			r.Work(len(x) >> 8)
		}
		return ok && x == y
	case float64:
		if y, ok := b.(*Exact); ok {
			return x == y.Float
		}
		y, ok := b.(float64)
		return ok && x == y
	case *Exact:
		if y, ok := b.(*Exact); ok {
			return x.Digits == y.Digits
		}
		return r.StrictEqual(x.Float, b)
	case *BigInt:
		y, ok := b.(*BigInt)
		return ok && r.LooseEqual(x, y)
	}
	return a == b
}

// SameValueZero is === except that NaN equals itself, as for includes, Map and Set.
func (r *Realm) SameValueZero(a, b Value) bool {
	if x, ok := a.(float64); ok && math.IsNaN(x) {
		y, ok := b.(float64)
		return ok && math.IsNaN(y)
	}
	return r.StrictEqual(a, b)
}

// LooseEqual is the == operator.
func (r *Realm) LooseEqual(a, b Value) bool {
	if IsNullish(a) || IsNullish(b) {
		return IsNullish(a) && IsNullish(b)
	}
	if IsObject(a) != IsObject(b) {
		return r.LooseEqual(r.primitives(a, b, HintDefault))
	}
	if isSymbol(a) || isSymbol(b) {
		return a == b
	}
	if isBigInt(a) || isBigInt(b) {
		order, ok := r.Compare(a, b)
		return ok && order == 0
	}
	if IsObject(a) || TypeOf(a) == TypeOf(b) {
		return r.StrictEqual(a, b)
	}
	return r.ToNumber(a) == r.ToNumber(b)
}

// Compare orders a and b as < and > do. It reports false if they have no order, as with NaN.
func (r *Realm) Compare(a, b Value) (order int, ok bool) {
	a, b = r.primitives(a, b, HintNumber)
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			r.Work(min(len(x), len(y)) >> 6)
			return CompareStrings(x, y), true
		}
	case *Exact:
		if y, ok := b.(*Exact); ok && x.Float == y.Float {
			order = cmp.Or(cmp.Compare(len(x.Digits), len(y.Digits)), strings.Compare(x.Digits, y.Digits))
			return order * int(math.Copysign(1, x.Float)), true
		}
	case *BigInt:
		return x.compare(r, b)
	}
	if y, isBig := b.(*BigInt); isBig {
		order, ok = y.compare(r, a)
		return -order, ok
	}
	x, y := r.ToNumber(a), r.ToNumber(b)
	ok = !math.IsNaN(x) && !math.IsNaN(y)
	if !ok && (isLostText(a, x) && !math.IsNaN(y) || isLostText(b, y) && !math.IsNaN(x)) && r.Losses.Text.Form != Word { // "n/a" may be meant to fail.
		r.Losses.Ordered = r.Losses.Text
	}
	return cmp.Compare(x, y), ok
}

// isLostText reports whether v is a text, and the number that it became is NaN.
func isLostText(v Value, number float64) bool {
	_, isText := v.(string)
	return isText && math.IsNaN(number)
}
