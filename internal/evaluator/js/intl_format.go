package js

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/evaluator/js/calendar"
	"github.com/callplan/callplan/internal/evaluator/js/locale"
)

var givesParts = gives(listOf(recordOf([]string{"type", "value", "unit"}, aString, aString, maybe(aString))))

func init() {
	addNumberFormat()
	addDateFormat()
	addPhraseFormats()
	addDisplayNames()

	addLocaleDateText("toLocaleDateString", locale.ShowsDate)
	addLocaleDateText("toLocaleTimeString", locale.ShowsTime)
	addLocaleDateText("toLocaleString", locale.ShowsBoth)
	numberFormat := requestOnly(locale.NewNumberFormat)
	addLocaleCheck("toLocaleString", 0, numberFormat)
	method(NumberKind, "toLocaleString", givesString, func(r *Realm, this Value, args Args) Value {
		f := newFormatter(r, "Number.prototype.toLocaleString", args, numberFormat)
		return r.partsText(f.Parts(locale.FromFloat(r.ToNumber(this))))
	})
}

func addNumberFormat() {
	kind := intlClass("NumberFormat", true, requestOnly(locale.NewNumberFormat))
	boundMethod(kind, "format", givesString, func(r *Realm, f *locale.NumberFormat, args Args) Value {
		return r.partsText(f.Parts(r.toDecimal(args.At(0))))
	})
	intlMethod(kind, "formatToParts", givesParts, func(r *Realm, f *locale.NumberFormat, args Args) Value {
		return r.partsArray(f.Parts(r.toDecimal(args.At(0))))
	})
	addLocaleCheck("NumberFormat.formatRange", 0, func(_ *Realm, q locale.Request) (bool, error) {
		f, err := locale.NewNumberFormat(q)
		return true, cmp.Or(err, f.CheckRange())
	})
	intlMethod(kind, "formatRange", givesString, func(r *Realm, f *locale.NumberFormat, args Args) Value {
		end := func(i int) locale.Decimal {
			if IsUndefined(args.At(i)) {
				panic(r.TypeError("Invalid start or end : undefined"))
			}
			v := r.ToPrimitive(args[i], HintNumber)
			if !isBigInt(v) && math.IsNaN(r.ToNumber(v)) {
				panic(r.RangeError("Invalid start or end : NaN"))
			}
			return r.toDecimal(v)
		}
		text, err := f.Range(end(0), end(1))
		r.checkLocale(err)
		r.Work(90)
		r.Alloc(len(text))
		return text
	})
}

// toDecimal is Number(v), except that a string keeps all its digits.
func (r *Realm) toDecimal(v Value) locale.Decimal {
	v = r.ToPrimitive(v, HintNumber)
	if b, ok := v.(*BigInt); ok {
		return b.decimal(r)
	}
	n := r.ToNumber(v)
	if text, ok := v.(string); ok && n != 0 && math.Abs(n) <= math.MaxFloat64 && !strings.ContainsAny(text, "xXoObB") {
		return locale.FromText(strings.TrimFunc(text, IsSpace))
	}
	return locale.FromFloat(n)
}

func dateFormat(shows locale.Shows) func(*Realm, locale.Request) (*locale.DateFormat, error) {
	return func(r *Realm, q locale.Request) (*locale.DateFormat, error) {
		return locale.NewDateFormat(q, shows, r.Zone)
	}
}

func addDateFormat() {
	kind := intlClass("DateTimeFormat", true, dateFormat(locale.ShowsDateOrAsked))
	boundMethod(kind, "format", givesString.reading(ReadsClock), func(r *Realm, f *locale.DateFormat, args Args) Value {
		return r.formatDate(f, r.toInstant(args.At(0)))
	})
	intlMethod(kind, "formatToParts", givesParts.reading(ReadsClock), func(r *Realm, f *locale.DateFormat, args Args) Value {
		parts, err := f.Parts(r.toInstant(args.At(0)))
		r.checkLocale(err)
		return r.partsArray(parts)
	})
	addLocaleCheck("DateTimeFormat.formatRange", 0, func(r *Realm, q locale.Request) (bool, error) {
		f, err := dateFormat(locale.ShowsDateOrAsked)(r, q)
		return true, cmp.Or(err, f.CheckRange())
	})
	intlMethod(kind, "formatRange", givesString, func(r *Realm, f *locale.DateFormat, args Args) Value {
		if IsUndefined(args.At(0)) || IsUndefined(args.At(1)) {
			panic(r.TypeError("Invalid startDate : undefined"))
		}
		r.Work(60)
		r.Alloc(192)
		text, err := f.Range(r.toInstant(args[0]), r.toInstant(args[1]))
		r.checkLocale(err)
		return text
	})
}

func addLocaleDateText(name string, shows locale.Shows) {
	build, caller := dateFormat(shows), "Date.prototype."+name
	addLocaleCheck(name, 0, build)
	method(dateKind, name, givesString, func(r *Realm, d *Date, args Args) Value {
		if math.IsNaN(d.ms) {
			return invalidDate
		}
		t := calendar.In(d.ms, time.UTC)
		return r.formatDate(newFormatter(r, caller, args, build), t)
	})
}

func (r *Realm) toInstant(v Value) time.Time {
	if IsUndefined(v) {
		return r.Now
	}
	ms := calendar.Clip(r.ToNumber(v))
	if math.IsNaN(ms) {
		panic(r.RangeError("Invalid time value"))
	}
	return calendar.In(ms, time.UTC)
}

func (r *Realm) formatDate(f *locale.DateFormat, t time.Time) string {
	r.Work(30)
	r.Alloc(96)
	text, err := f.Format(t)
	r.checkLocale(err)
	return text
}

func addPhraseFormats() {
	plurals := intlClass("PluralRules", false, requestOnly(locale.NewPluralRules))
	intlMethod(plurals, "select", givesString, func(r *Realm, p *locale.PluralRules, args Args) Value {
		r.Work(10)
		return p.Select(r.ToNumber(args.At(0)))
	})

	relative := intlClass("RelativeTimeFormat", false, requestOnly(locale.NewRelativeTimeFormat))
	intlMethod(relative, "format", givesString, func(r *Realm, f *locale.RelativeTimeFormat, args Args) Value {
		parts, _ := r.relativeParts(f, "format", args)
		return r.partsText(parts)
	})
	intlMethod(relative, "formatToParts", givesParts, func(r *Realm, f *locale.RelativeTimeFormat, args Args) Value {
		parts, unit := r.relativeParts(f, "formatToParts", args)
		list := r.partsArray(parts)
		for i, part := range parts {
			if part.Type != "literal" {
				list.Items[i].(*Object).Put(r, "unit", unit)
			}
		}
		return list
	})

	lists := intlClass("ListFormat", false, requestOnly(locale.NewListFormat))
	intlMethod(lists, "format", givesString, func(r *Realm, f *locale.ListFormat, args Args) Value {
		return r.partsText(f.Parts(r.listElements(args.At(0))))
	})
	intlMethod(lists, "formatToParts", givesParts, func(r *Realm, f *locale.ListFormat, args Args) Value {
		return r.partsArray(f.Parts(r.listElements(args.At(0))))
	})
}

func addDisplayNames() {
	kind := intlClass("DisplayNames", false, requestOnly(locale.NewDisplayNames))
	intlMethod(kind, "of", gives(maybe(aString)), func(r *Realm, d *locale.DisplayNames, args Args) Value {
		code := r.ToString(args.At(0))
		r.Work(30 + len(code)>>2)
		r.Alloc(64 + len(code))
		name, err := d.Of(code)
		r.checkLocale(err)
		return unlessEmpty(name)
	})
}

func (r *Realm) relativeParts(f *locale.RelativeTimeFormat, name string, args Args) (parts locale.Parts, unit string) {
	n, given := r.ToNumber(args.At(0)), r.ToString(args.At(1))
	if math.IsNaN(n) || math.IsInf(n, 0) {
		panic(r.RangeError("Value need to be finite number for Intl.RelativeTimeFormat.prototype.%s()", name))
	}
	unit = strings.TrimSuffix(given, "s")
	parts, ok := f.Parts(n, unit)
	if !ok {
		panic(r.RangeError("Invalid unit argument for Intl.RelativeTimeFormat.prototype.%s() '%.100s'", name, given))
	}
	return parts, unit
}

func (r *Realm) listElements(iterable Value) []string {
	if IsUndefined(iterable) {
		return nil
	}
	items := r.Collect(iterable).Items
	r.Alloc(80 * len(items))
	elements := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if elements[i], ok = item.(string); !ok {
			panic(r.TypeError("Iterable yielded %s which is not a string", r.Brief(item)))
		}
	}
	return elements
}
