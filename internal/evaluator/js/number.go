package js

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

const maxSafeInteger = 1<<53 - 1

func init() {
	globalConstructor("Boolean", givesBoolean.looking(AtSurface, NotAtAll), func(_ *Realm, args Args) Value { return Truthy(args.At(0)) }, refuseWrapper("Boolean"))
	method(BooleanKind, "toString", givesString, func(_ *Realm, b bool, _ Args) Value { return strconv.FormatBool(b) })
	method(BooleanKind, "valueOf", givesBoolean, func(_ *Realm, b bool, _ Args) Value { return b })

	globalFunction("isNaN", givesBoolean, func(r *Realm, args Args) Value { return math.IsNaN(r.ToNumber(args.At(0))) })
	globalFunction("isFinite", givesBoolean, func(r *Realm, args Args) Value { return isFinite(r.ToNumber(args.At(0))) })
	addNumberStatics(globalConstructor("Number", givesNumber, callNumber, refuseWrapper("Number")))

	numberMethod("valueOf", givesNumber, func(_ *Realm, this Value, _ float64, _ Value) Value { return this })
	numberMethod("toString", givesString, numberToString)
	numberMethod("toFixed", givesString, numberToFixed)
	numberMethod("toExponential", givesString, numberToExponential)
	numberMethod("toPrecision", givesString, numberToPrecision)
}

func addNumberStatics(statics *Object) {
	statics.constant("EPSILON", 0x1p-52)
	statics.constant("MAX_SAFE_INTEGER", float64(maxSafeInteger))
	statics.constant("MIN_SAFE_INTEGER", float64(-maxSafeInteger))
	statics.constant("MAX_VALUE", math.MaxFloat64)
	statics.constant("MIN_VALUE", math.SmallestNonzeroFloat64)
	statics.constant("POSITIVE_INFINITY", math.Inf(1))
	statics.constant("NEGATIVE_INFINITY", math.Inf(-1))
	statics.constant("NaN", math.NaN())
	statics.constant("parseInt", globalFunction("parseInt", givesNumber, parseInt))
	statics.constant("parseFloat", globalFunction("parseFloat", givesNumber, parseFloat))
	test := func(name string, holds func(float64) bool) {
		statics.static(name, givesBoolean, func(r *Realm, args Args) Value {
			return KindOf(args.At(0)) == NumberKind && holds(r.ToNumber(args[0]))
		})
	}
	test("isNaN", math.IsNaN)
	test("isFinite", isFinite)
	test("isInteger", func(f float64) bool { return isFinite(f) && f == math.Trunc(f) })
	test("isSafeInteger", func(f float64) bool { return math.Abs(f) <= maxSafeInteger && f == math.Trunc(f) })
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

func callNumber(r *Realm, args Args) Value {
	if len(args) == 0 {
		return Int(0)
	}
	v := r.ToNumeric(args[0])
	if b, ok := v.(*BigInt); ok {
		return Number(b.float())
	}
	return v
}

func numberMethod(name string, traits Traits, call func(r *Realm, this Value, f float64, arg Value) Value) {
	NumberKind.add(name, traits, func(r *Realm, this Value, args Args) Value {
		if KindOf(this) != NumberKind {
			panic(r.TypeError("Number.prototype.%s requires that 'this' be a Number", name))
		}
		r.Work(4)
		return call(r, this, r.ToNumber(this), args.At(0))
	})
}

func numberToString(r *Realm, this Value, f float64, arg Value) Value {
	radix := r.integerOr(arg, 10)
	switch {
	case radix < 2 || radix > 36:
		panic(r.RangeError("toString() radix argument must be between 2 and 36"))
	case radix == 10 || !isFinite(f):
		return r.ToString(this)
	}
	text := minus(f) + formatInRadix(math.Abs(f), float64(radix))
	r.Work(len(text))
	return text
}

func minus(f float64) string {
	if f < 0 {
		return "-"
	}
	return ""
}

// formatInRadix writes as many digits as tell f from its neighbours, and rounds as V8 does.
func formatInRadix(f, radix float64) string {
	whole, rest := math.Modf(f)
	var digits []byte
	for slack := max((math.Nextafter(f, math.Inf(1))-f)/2, math.SmallestNonzeroFloat64); rest >= slack; {
		var digit float64
		digit, rest = math.Modf(rest * radix)
		slack *= radix
		digits = append(digits, byte(digit))
		if (rest > 0.5 || rest == 0.5 && int(digit)%2 == 1) && rest+slack > 1 {
			for len(digits) > 0 && float64(digits[len(digits)-1]+1) == radix {
				digits = digits[:len(digits)-1]
			}
			if len(digits) == 0 {
				whole++
			} else {
				digits[len(digits)-1]++
			}
			break
		}
	}
	const symbols = "0123456789abcdefghijklmnopqrstuvwxyz"
	var text []byte
	for ; whole/radix >= 1<<53; whole /= radix {
		text = append(text, '0')
	}
	for more := true; more; more = whole > 0 {
		digit := math.Mod(whole, radix)
		text, whole = append(text, symbols[int(digit)]), (whole-digit)/radix
	}
	if slices.Reverse(text); len(digits) > 0 {
		text = append(text, '.')
	}
	for _, digit := range digits {
		text = append(text, symbols[digit])
	}
	return string(text)
}

// formatHalfUp is strconv.FormatFloat of f's size, except that an exact tie rounds up.
func formatHalfUp(f float64, format byte, decimals int) string {
	f = math.Abs(f)
	// Only a number with few binary places can be a tie.
	if scaled := math.Ldexp(f, decimals+1); decimals < 0 || format == 'f' && scaled != math.Trunc(scaled) {
		return strconv.FormatFloat(f, format, decimals, 64)
	}
	longer, _, _ := strings.Cut(strconv.FormatFloat(f, format, decimals+6, 64), "e")
	if !strings.HasSuffix(longer, "500000") {
		return strconv.FormatFloat(f, format, decimals, 64)
	}
	nudged := big.NewFloat(f).SetPrec(1300)
	return nudged.Add(nudged, new(big.Float).SetMantExp(nudged, -1200)).Text(format, decimals)
}

func numberToFixed(r *Realm, _ Value, f float64, arg Value) Value {
	decimals := r.ToInteger(arg)
	if decimals < 0 || decimals > 100 {
		panic(r.RangeError("toFixed() digits argument must be between 0 and 100"))
	}
	if !isFinite(f) || math.Abs(f) >= 1e21 {
		return FormatNumber(f)
	}
	return minus(f) + formatHalfUp(f, 'f', decimals)
}

// scientific gives f's size as a mantissa and a power of ten.
func scientific(f float64, decimals int) (mantissa string, exponent int) {
	mantissa, power, _ := strings.Cut(formatHalfUp(f, 'e', decimals), "e")
	exponent, _ = strconv.Atoi(power) // strconv wrote it
	return mantissa, exponent
}

func withExponent(mantissa string, exponent int) string {
	if exponent < 0 {
		return mantissa + "e" + strconv.Itoa(exponent)
	}
	return mantissa + "e+" + strconv.Itoa(exponent)
}

func numberToExponential(r *Realm, _ Value, f float64, arg Value) Value {
	decimals := r.integerOr(arg, -1)
	if !isFinite(f) {
		return FormatNumber(f)
	}
	if !IsUndefined(arg) && (decimals < 0 || decimals > 100) {
		panic(r.RangeError("toExponential() argument must be between 0 and 100"))
	}
	return minus(f) + withExponent(scientific(f, decimals))
}

func numberToPrecision(r *Realm, _ Value, f float64, arg Value) Value {
	precision := r.ToInteger(arg)
	if IsUndefined(arg) || !isFinite(f) {
		return FormatNumber(f)
	}
	if precision < 1 || precision > 100 {
		panic(r.RangeError("toPrecision() argument must be between 1 and 100"))
	}
	mantissa, exponent := scientific(f, precision-1)
	digits := strings.Replace(mantissa, ".", "", 1)
	switch {
	case exponent < -6 || exponent >= precision:
		digits = withExponent(mantissa, exponent)
	case exponent < 0:
		digits = "0." + strings.Repeat("0", -exponent-1) + digits
	case exponent+1 < precision:
		digits = digits[:exponent+1] + "." + digits[exponent+1:]
	}
	return minus(f) + digits
}

// signedText gives v as text, without the space and the sign at its start.
func (r *Realm) signedText(v Value) (text string, sign float64) {
	text = r.ToString(v)
	r.Work(len(text) >> 4)
	text = strings.TrimLeftFunc(text, IsSpace)
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return rest, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

// digitsEnd gives where the digits that start at from end.
func digitsEnd(s string, from, radix int) int {
	for from < len(s) && digitValue(s[from]) < radix {
		from++
	}
	return from
}

func parseFloat(r *Realm, args Args) Value {
	s, sign := r.signedText(args.At(0))
	if strings.HasPrefix(s, "Infinity") {
		return math.Inf(int(sign))
	}
	end := digitsEnd(s, 0, 10)
	if strings.HasPrefix(s[end:], ".") {
		end = digitsEnd(s, end+1, 10)
	} else if end > 0 {
		r.noteRest(s[end:])
	}
	if s[:end] == "" || s[:end] == "." {
		return r.noteLoss(s, math.NaN())
	}
	if start := end + 1; start < len(s) && s[end]|0x20 == 'e' {
		if s[start] == '+' || s[start] == '-' {
			start++
		}
		if stop := digitsEnd(s, start, 10); stop > start {
			end = stop
		}
	}
	return Number(sign * r.noteLoss(s[:end], ParseNumber(s[:end])))
}

func parseInt(r *Realm, args Args) Value {
	s, sign := r.signedText(args.At(0))
	radix := int(int32(ToUint32(r.ToNumber(args.At(1)))))
	if (radix == 0 || radix == 16) && len(s) > 1 && s[0] == '0' && s[1]|0x20 == 'x' {
		s, radix = s[2:], 16
	}
	if radix == 0 {
		radix = 10
	}
	if radix < 2 || radix > 36 || digitsEnd(s, 0, radix) == 0 {
		return r.noteLoss(s, math.NaN())
	}
	digits := s[:digitsEnd(s, 0, radix)]
	if radix == 10 {
		r.noteRest(s[len(digits):])
		return Number(sign * r.noteLoss(digits, parseDigits(digits, radix)))
	}
	return Number(sign * parseDigits(digits, radix))
}

func parseDigits(digits string, radix int) float64 {
	if n, err := strconv.ParseInt(digits, radix, 54); err == nil {
		return float64(n)
	}
	if digits = strings.TrimLeft(digits, "0"); len(digits) > 1100 {
		return math.Inf(1)
	}
	if radix == 10 || radix&(radix-1) == 0 {
		n, _ := new(big.Int).SetString(digits, radix)
		f, _ := n.Float64()
		return f
	}
	// In other bases V8 rounds after each 32 bits' worth of digits.
	var total float64
	for digits != "" {
		part, scale := 0, 1
		for ; digits != "" && scale*radix <= math.MaxUint32/36; digits = digits[1:] {
			part, scale = part*radix+digitValue(digits[0]), scale*radix
		}
		total = float64(total*float64(scale)) + float64(part)
	}
	return total
}
