package js

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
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
	for _, v := range args {
		best = max(best, sign*r.ToNumber(v))
	}
	if math.Abs(best) < 1<<53 || math.IsNaN(best) {
		return Number(sign * best)
	}
	return r.extremeDigits(args, sign*best, sign)
}

// extremeDigits gives the greatest or the least of the arguments that are all the same large number when rounded.
func (r *Realm) extremeDigits(args Args, rounded, sign float64) Value {
	var best *Exact
	for _, v := range args {
		tied, isExact := v.(*Exact)
		if !isExact && v == rounded {
			tied = &Exact{Float: rounded, Digits: strconv.FormatFloat(rounded, 'f', 0, 64)}
		}
		if tied == nil || tied.Float != rounded {
			continue
		}
		if order, _ := r.Compare(tied, cmp.Or(best, tied)); best == nil || float64(order)*sign > 0 {
			best = tied
		}
	}
	if best == nil || !slices.Contains(args, Value(best)) {
		return Number(rounded)
	}
	return best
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
