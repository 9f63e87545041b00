package js

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxStringLength is V8's. Past it a script gets Node's RangeError, and not the memory limit.
const maxStringLength = 1<<29 - 24

func init() {
	statics := globalConstructor("String", givesString, func(r *Realm, args Args) Value {
		if len(args) == 0 {
			return ""
		}
		return r.describe(args[0])
	}, refuseWrapper("String"))
	statics.static("fromCharCode", givesString, stringFromCharCode)
	statics.static("fromCodePoint", givesString, stringFromCodePoint)
	statics.static("raw", givesString, stringRaw)
	StringKind.Iterate = iterateString

	method(StringKind, "toString", givesString, func(_ *Realm, s string, _ Args) Value { return s })
	method(StringKind, "valueOf", givesString, func(_ *Realm, s string, _ Args) Value { return s })
	stringMethod("at", gives(maybe(aString)), func(r *Realm, s string, args Args) Value {
		return r.characterAt(s, r.fromEnd(args.At(0), r.Length(s)), Undefined)
	})
	stringMethod("charAt", givesString, func(r *Realm, s string, args Args) Value { return r.characterAt(s, r.ToInteger(args.At(0)), "") })
	stringMethod("charCodeAt", givesNumber, func(r *Realm, s string, args Args) Value {
		c, ok := r.codePointAt(s, r.ToInteger(args.At(0)))
		if !ok {
			return math.NaN()
		}
		if c > 0xffff {
			c, _ = utf16.EncodeRune(c)
		}
		return Int(int(c))
	})
	stringMethod("codePointAt", gives(maybe(aNumber)), func(r *Realm, s string, args Args) Value {
		if c, ok := r.codePointAt(s, r.ToInteger(args.At(0))); ok {
			return Int(int(c))
		}
		return Undefined
	})
	addStringSlicing()
	addStringSearches()
	addStringBuilders()
}

// stringMethod adds a method that converts its receiver to a string.
func stringMethod(name string, traits Traits, call func(r *Realm, s string, args Args) Value) {
	StringKind.add(name, traits, func(r *Realm, this Value, args Args) Value {
		if s, ok := this.(string); ok {
			return call(r, s, args)
		}
		if IsNullish(this) {
			panic(r.TypeError("String.prototype.%s called on null or undefined", name))
		}
		return call(r, r.ToString(this), args)
	})
}

func refuseWrapper(name string) func(*Realm, Args) Value {
	return func(r *Realm, _ Args) Value {
		panic(r.Unsupported("new %s(…) makes a wrapper object; write %s(…) without new", name, name))
	}
}

func iterateString(r *Realm, this Value) Cursor {
	whole := this.(string)
	rest := whole
	return func() (Value, bool) {
		if rest == "" {
			return nil, false
		}
		_, size := DecodeRune(rest)
		character := rest[:size]
		rest = rest[size:]
		return r.cut(whole, character), true
	}
}

func (r *Realm) characterAt(s string, i int, absent Value) Value {
	if i < 0 || i >= r.Length(s) {
		return absent
	}
	return r.Substring(s, i, i+1)
}

func (r *Realm) codePointAt(s string, i int) (rune, bool) {
	if i < 0 || i >= r.Length(s) {
		return 0, false
	}
	at, second := r.locate(s, i)
	c, _ := DecodeRune(s[at:])
	if second {
		_, c = utf16.EncodeRune(c)
	}
	return c, true
}

// position reads an optional index into s, and keeps it in range.
func (r *Realm) position(s string, v Value, absent int) int {
	if IsUndefined(v) {
		return absent
	}
	return max(0, min(r.ToInteger(v), r.Length(s)))
}

func addStringSlicing() {
	stringMethod("slice", givesString, func(r *Realm, s string, args Args) Value {
		from, to := r.span(args.At(0), args.At(1), r.Length(s))
		return r.Substring(s, from, to)
	})
	stringMethod("substring", givesString, func(r *Realm, s string, args Args) Value {
		from, to := r.position(s, args.At(0), 0), r.position(s, args.At(1), r.Length(s))
		return r.Substring(s, min(from, to), max(from, to))
	})
	stringMethod("substr", givesString, func(r *Realm, s string, args Args) Value {
		n := r.Length(s)
		from := r.clampIndex(args.At(0), n, 0)
		return r.Substring(s, from, min(n, from+r.position(s, args.At(1), n)))
	})
	trimmer := func(trim func(string, func(rune) bool) string, names ...string) {
		for _, name := range names {
			stringMethod(name, givesString, func(r *Realm, s string, _ Args) Value {
				trimmed := trim(s, IsSpace)
				r.Work((len(s) - len(trimmed)) >> 3)
				return r.cut(s, trimmed)
			})
		}
	}
	trimmer(strings.TrimFunc, "trim")
	trimmer(strings.TrimLeftFunc, "trimStart", "trimLeft")
	trimmer(strings.TrimRightFunc, "trimEnd", "trimRight")
}

func addStringSearches() {
	stringMethod("indexOf", givesNumber, func(r *Realm, s string, args Args) Value {
		return Int(r.indexOf(s, r.ToString(args.At(0)), r.position(s, args.At(1), 0)))
	})
	stringMethod("lastIndexOf", givesNumber, func(r *Realm, s string, args Args) Value {
		needle, last := r.ToString(args.At(0)), r.Length(s)
		if f := r.ToNumber(args.At(1)); !math.IsNaN(f) {
			last = r.position(s, f, 0)
		}
		return Int(r.lastIndexOf(r.Substring(s, 0, min(r.Length(s), last+r.Length(needle))), needle))
	})
	stringMethod("includes", givesBoolean, func(r *Realm, s string, args Args) Value {
		return r.indexOf(s, r.needle("includes", args), r.position(s, args.At(1), 0)) >= 0
	})
	stringMethod("startsWith", givesBoolean, func(r *Realm, s string, args Args) Value {
		needle, from := r.needle("startsWith", args), r.position(s, args.At(1), 0)
		if from == 0 && !splitsPairs(needle) {
			return strings.HasPrefix(s, needle)
		}
		return r.Substring(s, from, min(r.Length(s), from+r.Length(needle))) == needle
	})
	stringMethod("endsWith", givesBoolean, func(r *Realm, s string, args Args) Value {
		needle := r.needle("endsWith", args)
		if len(args) < 2 && !splitsPairs(needle) {
			return strings.HasSuffix(s, needle)
		}
		to := r.position(s, args.At(1), r.Length(s))
		return r.Substring(s, max(0, to-r.Length(needle)), to) == needle
	})
}

// needle gives the text that a search method looks for.
func (r *Realm) needle(name string, args Args) string {
	if v, ok := args.At(0).(Instance); ok && v.Kind().Name == "RegExp" {
		panic(r.TypeError("First argument to String.prototype.%s must not be a regular expression", name))
	}
	needle := r.ToString(args.At(0))
	r.Work(len(needle) >> 6)
	return needle
}

// splitsPairs reports whether needle could match half of a surrogate pair, which a search of bytes
// would miss.
func splitsPairs(needle string) bool {
	n := len(needle)
	return startsWithLowSurrogate(needle) || n >= 3 && needle[n-3] == 0xed && needle[n-2]&0xf0 == 0xa0
}

// indexOf gives the first unit, at or after from, at which s holds needle, or -1.
func (r *Realm) indexOf(s, needle string, from int) int {
	if needle == "" {
		return from
	}
	if splitsPairs(needle) {
		return r.searchUnits(s, needle, from, 1)
	}
	at, second := r.locate(s, from)
	if second {
		at, from = at+4, from+1
	}
	i := strings.Index(s[at:], needle)
	if i < 0 {
		r.Work((len(s) - at) >> 5)
		return -1
	}
	r.Work((i + len(needle)) >> 5)
	return from + CountUnits(s[at:at+i])
}

func (r *Realm) lastIndexOf(s, needle string) int {
	if splitsPairs(needle) {
		return r.searchUnits(s, needle, r.Length(s)-r.Length(needle), -1)
	}
	i := strings.LastIndex(s, needle)
	r.Work((len(s) - i) >> 4)
	if i < 0 {
		return -1
	}
	return r.Length(s) - CountUnits(s[i:])
}

func (r *Realm) searchUnits(s, needle string, from, step int) int {
	units, wanted := r.Units(s), r.Units(needle)
	for i := from; i >= 0 && i+len(wanted) <= len(units); i += step {
		if r.Work(1 + len(wanted)>>4); slices.Equal(units[i:i+len(wanted)], wanted) {
			return i
		}
	}
	return -1
}

func addStringBuilders() {
	stringMethod("concat", givesString, func(r *Realm, s string, args Args) Value {
		for _, v := range args {
			mark := r.Hold(s)
			s = r.Concat(s, r.ToString(v))
			r.Release(mark)
		}
		return s
	})
	stringMethod("repeat", givesString, func(r *Realm, s string, args Args) Value {
		count := math.Trunc(r.ToNumber(args.At(0)))
		if count < 0 || math.IsInf(count, 0) {
			panic(r.RangeError("Invalid count value: %s", r.ToString(args[0])))
		}
		return r.repeat(s, r.ToInteger(count))
	})
	stringMethod("padStart", givesString, func(r *Realm, s string, args Args) Value { return r.Concat(r.padding(s, args), s) })
	stringMethod("padEnd", givesString, func(r *Realm, s string, args Args) Value { return r.Concat(s, r.padding(s, args)) })
	stringMethod("toLowerCase", givesString, func(r *Realm, s string, _ Args) Value { return r.changeCase(s, lowerCase) })
	stringMethod("toUpperCase", givesString, func(r *Realm, s string, _ Args) Value { return r.changeCase(s, upperCase) })
	stringMethod("isWellFormed", givesBoolean, func(r *Realm, s string, _ Args) Value {
		r.Work(len(s) >> 4)
		return utf8.ValidString(s)
	})
	stringMethod("toWellFormed", givesString, func(r *Realm, s string, _ Args) Value { return r.wellFormed(s) })
}

func (r *Realm) repeat(s string, count int) string {
	if s == "" {
		return ""
	}
	if count > maxStringLength/r.Length(s) {
		panic(r.RangeError("Invalid string length"))
	}
	if !startsWithLowSurrogate(s) {
		r.Alloc(len(s) * count)
		return strings.Repeat(s, count)
	}
	b := textBuilder{r: r}
	b.reserve(len(s) * count)
	for range count {
		b.write(s)
	}
	return b.String()
}

func (r *Realm) padding(s string, args Args) string {
	missing, filler := r.ToInteger(args.At(0))-r.Length(s), r.stringOr(args.At(1), " ")
	if missing <= 0 || filler == "" {
		return ""
	}
	n := r.Length(filler)
	return r.Concat(r.repeat(filler, missing/n), r.Substring(filler, 0, missing%n))
}

func stringFromCharCode(r *Realm, args Args) Value {
	b := hold(r, &textBuilder{r: r})
	for _, v := range args {
		b.writeRune(rune(uint16(ToUint32(r.ToNumber(v)))))
	}
	return b.String()
}

func stringFromCodePoint(r *Realm, args Args) Value {
	b := hold(r, &textBuilder{r: r})
	for _, v := range args {
		c := r.ToNumber(v)
		if c != math.Trunc(c) || c < 0 || c > utf8.MaxRune {
			panic(r.RangeError("Invalid code point %s", r.ToString(v)))
		}
		b.writeRune(rune(c))
	}
	return b.String()
}

func stringRaw(r *Realm, args Args) Value {
	parts := r.Get(r.notNullish(args.At(0)), "raw")
	r.Hold(parts)
	b := hold(r, &textBuilder{r: r})
	for i := range r.lengthOf(r.notNullish(parts)) {
		if r.Work(1); i > 0 && i < len(args) {
			b.write(r.ToString(args[i]))
		}
		b.write(r.ToString(r.Index(parts, Int(i))))
	}
	return b.String()
}
