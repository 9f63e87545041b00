package js

import (
	"math"
	"math/bits"
)

func init() {
	m := globalNamespace("Math")
	m.constant("E", math.E)
	m.constant("LN10", math.Ln10)
	m.constant("LN2", math.Ln2)
	m.constant("LOG10E", math.Log10E)
	m.constant("LOG2E", math.Log2E)
	m.constant("PI", math.Pi)
	m.constant("SQRT1_2", 1/math.Sqrt2)
	m.constant("SQRT2", math.Sqrt2)

	for _, f := range []struct {
		name string
		of   func(float64) float64
	}{
		{"abs", math.Abs}, {"ceil", math.Ceil}, {"floor", math.Floor}, {"trunc", math.Trunc}, {"round", roundHalfUp},
		{"sign", signOf}, {"sqrt", math.Sqrt}, {"cbrt", cbrt},
		{"exp", exp}, {"expm1", math.Expm1}, {"log", ln}, {"log1p", math.Log1p}, {"log2", log2}, {"log10", log10},
		{"sin", sin}, {"cos", cos}, {"tan", tan}, {"asin", asin}, {"acos", acos}, {"atan", atan},
		{"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"asinh", asinh}, {"acosh", acosh}, {"atanh", math.Atanh},
		{"fround", func(x float64) float64 { return float64(float32(x)) }},
		{"clz32", func(x float64) float64 { return float64(bits.LeadingZeros32(ToUint32(x))) }},
	} {
		m.static(f.name, givesNumber, func(r *Realm, args Args) Value { return Number(f.of(r.ToNumber(args.At(0)))) })
	}
	binary := func(name string, of func(x, y float64) float64) {
		m.static(name, givesNumber, func(r *Realm, args Args) Value { return Number(of(r.ToNumber(args.At(0)), r.ToNumber(args.At(1)))) })
	}
	binary("pow", Power)
	binary("atan2", atan2)
	binary("imul", func(x, y float64) float64 { return float64(int32(ToUint32(x) * ToUint32(y))) })
	m.static("max", givesNumber, func(r *Realm, args Args) Value { return r.extreme(args, 1) })
	m.static("min", givesNumber, func(r *Realm, args Args) Value { return r.extreme(args, -1) })
	m.static("hypot", givesNumber, mathHypot)
	m.static("random", givesNumber.reading(ReadsChance), func(r *Realm, _ Args) Value { return r.Random().Float64() })
}

// roundHalfUp sends a tie towards positive infinity.
func roundHalfUp(x float64) float64 {
	up := math.Ceil(x)
	if up-0.5 > x {
		return up - 1
	}
	return up
}

func signOf(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// extreme is Math.max if sign is 1, and Math.min if it is -1. A large integer keeps its digits.
func (r *Realm) extreme(args Args, sign float64) Value {
	r.Work(len(args) >> 2)
	best := math.Inf(-1)
	var exact *Exact
	for _, v := range args {
		best = max(best, sign*r.ToNumber(v))
		if large, ok := v.(*Exact); ok && exact == nil {
			exact = large
		} else if ok {
			if order, _ := r.Compare(large, exact); float64(order)*sign > 0 {
				exact = large
			}
		}
	}
	if exact != nil && exact.Float == sign*best {
		return exact
	}
	return Number(sign * best)
}

// mathHypot scales by the largest argument and uses Kahan's summation, as V8 does.
func mathHypot(r *Realm, args Args) Value {
	r.Work(len(args))
	sizes, largest, infinite := make([]float64, len(args)), 0.0, false
	for i, v := range args {
		sizes[i] = math.Abs(r.ToNumber(v))
		largest, infinite = max(largest, sizes[i]), infinite || math.IsInf(sizes[i], 0)
	}
	if infinite {
		return math.Inf(1)
	}
	if largest == 0 {
		return largest
	}
	var sum, lost float64
	for _, size := range sizes {
		term := float64(size/largest*(size/largest)) - lost
		sum, lost = sum+term, (sum+term-sum)-term
	}
	return math.Sqrt(sum) * largest
}
