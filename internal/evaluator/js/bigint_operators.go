package js

import (
	"math"
	"math/big"
)

// A BigOperator is an arithmetic or bitwise operator, as it applies to two BigInts.
type BigOperator func(r *Realm, x, y *big.Int) *BigInt

// The operators that take as long as their operands are.
var (
	BigAdd, BigSubtract   = linear((*big.Int).Add), linear((*big.Int).Sub)
	BigAnd, BigOr, BigXor = linear((*big.Int).And), linear((*big.Int).Or), linear((*big.Int).Xor)
)

func linear(op func(z, x, y *big.Int) *big.Int) BigOperator {
	return func(r *Realm, x, y *big.Int) *BigInt {
		z := r.newBigInt(max(x.BitLen(), y.BitLen()))
		op(&z.n, x, y)
		return z
	}
}

// ToNumeric gives v as a number or a BigInt. A large integer keeps its digits.
func (r *Realm) ToNumeric(v Value) Value {
	switch v.(type) {
	case float64, *Exact, *BigInt:
		return v
	case undefinedValue:
		r.Losses.UndefinedLine = r.Line
	case nil:
		r.Losses.NullLine = r.Line
	}
	if !IsObject(v) {
		return Number(r.ToNumber(v))
	}
	mark := r.Mark()
	v = r.ToNumeric(r.ToPrimitive(v, HintNumber))
	r.Release(mark)
	return v
}

// Arithmetic applies an operator to two numbers or to two BigInts, after converting a and b.
func (r *Realm) Arithmetic(a, b Value, onNumbers func(x, y float64) float64, onBigInts BigOperator) Value {
	mark := r.Hold(b)
	_, leftText := a.(string)
	_, rightText := b.(string)
	a = r.ToNumeric(a)
	r.Hold(a)
	b = r.ToNumeric(b)
	r.Hold(b)
	x, leftBig := a.(*BigInt)
	y, rightBig := b.(*BigInt)
	var result Value
	switch {
	case leftBig != rightBig:
		panic(r.mixedBigInt())
	case leftBig:
		result = onBigInts(r, &x.n, &y.n)
	default:
		left, right := r.ToNumber(a), r.ToNumber(b)
		number := onNumbers(left, right)
		if result = Number(number); math.IsNaN(number) && (leftText && math.IsNaN(left) || rightText && math.IsNaN(right)) {
			r.Losses.Operand = r.Losses.Text
		}
	}
	r.Release(mark)
	return result
}

func (r *Realm) mixedBigInt() *Throw {
	return r.TypeError("Cannot mix BigInt and other types, use explicit conversions")
}

// Negate is unary minus.
func (r *Realm) Negate(v Value) Value {
	v = r.ToNumeric(v)
	if b, ok := v.(*BigInt); ok {
		return BigSubtract(r, new(big.Int), &b.n)
	}
	return Number(-r.ToNumber(v))
}

// BitNot is the ~ operator.
func (r *Realm) BitNot(v Value) Value {
	v = r.ToNumeric(v)
	if b, ok := v.(*BigInt); ok {
		return BigSubtract(r, big.NewInt(-1), &b.n)
	}
	return Int(int(^int32(ToUint32(r.ToNumber(v)))))
}

// Increment adds by, which is 1 or -1, to what [Realm.ToNumeric] gave.
func (r *Realm) Increment(v Value, by float64) Value {
	if b, ok := v.(*BigInt); ok {
		return BigAdd(r, &b.n, big.NewInt(int64(by)))
	}
	return Number(r.ToNumber(v) + by)
}

// BigMultiply is the * operator.
func BigMultiply(r *Realm, x, y *big.Int) *BigInt {
	z := r.newBigInt(x.BitLen() + y.BitLen())
	r.workProduct(x.BitLen(), y.BitLen())
	z.n.Mul(x, y)
	return z
}

// BigDivide is the / operator.
func BigDivide(r *Realm, x, y *big.Int) *BigInt { return r.divide((*big.Int).Quo, x, y) }

// BigRemainder is the % operator.
func BigRemainder(r *Realm, x, y *big.Int) *BigInt { return r.divide((*big.Int).Rem, x, y) }

func (r *Realm) divide(op func(z, x, y *big.Int) *big.Int, x, y *big.Int) *BigInt {
	if y.Sign() == 0 {
		panic(r.RangeError("Division by zero"))
	}
	z := r.newBigInt(x.BitLen())
	r.workProduct(x.BitLen(), min(x.BitLen(), y.BitLen()))
	op(&z.n, x, y)
	return z
}

// BigPower is the ** operator.
func BigPower(r *Realm, x, y *big.Int) *BigInt {
	switch {
	case y.Sign() < 0:
		panic(r.RangeError("Exponent must be non-negative"))
	case y.Sign() == 0 || x.BitLen() == 1 && y.Bit(0) == 0:
		return r.bigIntOf(1)
	case x.BitLen() <= 1:
		return r.bigIntOf(x.Int64())
	}
	// The result has at least this many bits, and fewer than twice as many.
	size := (x.BitLen() - 1) * bitCount(y)
	z := r.newBigInt(size)
	r.Alloc(size / 8)
	r.workProduct(size, size)
	z.n.Exp(x, y, nil)
	return z
}

// bitCount gives the size of n, or one that no BigInt can have.
func bitCount(n *big.Int) int {
	if n.BitLen() > 31 {
		return 1 << 31
	}
	return int(max(n.Int64(), -n.Int64()))
}

// BigShiftLeft is the << operator.
func BigShiftLeft(r *Realm, x, y *big.Int) *BigInt { return r.shift(x, bitCount(y)*y.Sign()) }

// BigShiftRight is the >> operator.
func BigShiftRight(r *Realm, x, y *big.Int) *BigInt { return r.shift(x, -bitCount(y)*y.Sign()) }

// BigShiftUnsigned is the >>> operator, which always throws.
func BigShiftUnsigned(r *Realm, _, _ *big.Int) *BigInt {
	panic(r.TypeError("BigInts have no unsigned right shift, use >> instead"))
}

func (r *Realm) shift(x *big.Int, left int) *BigInt {
	if left < 0 || x.Sign() == 0 {
		z := r.newBigInt(x.BitLen())
		z.n.Rsh(x, uint(max(0, -left)))
		return z
	}
	z := r.newBigInt(x.BitLen() + left)
	z.n.Lsh(x, uint(left))
	return z
}
