package js

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/callplan/callplan/internal/evaluator/js/locale"
)

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func init() {
	collator := requestOnly(locale.NewCollator)
	boundMethod(intlClass("Collator", true, collator), "compare", givesNumber, func(r *Realm, c *locale.Collator, args Args) Value {
		return r.collate(c, r.ToString(args.At(0)), r.ToString(args.At(1)))
	})
	addLocaleCheck("localeCompare", 1, collator)
	stringMethod("localeCompare", givesNumber, func(r *Realm, text string, args Args) Value {
		other := r.ToString(args.At(0))
		if len(args) < 2 {
			return r.collate(locale.DefaultCollator(), text, other)
		}
		return r.collate(newFormatter(r, "String.prototype.localeCompare", args[1:], collator), text, other)
	})

	addLocaleCase("toLocaleUpperCase", upperCase)
	addLocaleCase("toLocaleLowerCase", lowerCase)
	stringMethod("normalize", givesString, normalize)
}

func addLocaleCase(name string, to casing) {
	rulesOf := requestOnly(locale.Request.Casing)
	addLocaleCheck(name, 0, rulesOf)
	stringMethod(name, givesString, func(r *Realm, text string, args Args) Value {
		rules := newFormatter(r, name, args[:min(len(args), 1)], rulesOf)
		if rules == language.Und {
			return r.changeCase(text, to)
		}
		r.Work(len(text))
		r.Alloc(3 * len(text))
		if rules == language.Greek && name == "toLocaleUpperCase" && keepsGreekMarks(text) {
			panic(r.Unsupported("Greek capitals that keep a diaeresis or an accent are not supported; toUpperCase() works, but keeps every accent"))
		}
		return to.full(rules, text)
	})
}

// keepsGreekMarks reports whether text has a mark in Greek capitals, which x/text would drop.
func keepsGreekMarks(text string) bool {
	text = norm.NFD.String(strings.ToLower(text))
	return strings.Contains(text, "\u0308") || strings.Contains(text, "\u0301ι") || strings.Contains(text, "\u0301υ") ||
		slices.Contains(strings.FieldsFunc(text, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M) }), "η\u0301")
}

var orders = [...]Value{-1.0, 0.0, 1.0}

func (r *Realm) collate(c *locale.Collator, a, b string) Value {
	r.Work(min(len(a), len(b)) >> 4)
	order, ok := c.CompareASCII(a, b)
	if !ok {
		r.Work(10 + len(a) + len(b))
		r.Alloc(16 * (len(a) + len(b)))
		order = c.Compare(a, b)
	}
	return orders[order+1]
}

func normalize(r *Realm, text string, args Args) Value {
	form, ok := normalForms[r.stringOr(args.At(0), "NFC")]
	if !ok {
		panic(r.RangeError("The normalization form should be one of NFC, NFD, NFKC, NFKD."))
	}
	if r.Work(len(text) >> 4); IsASCII(text) {
		return text
	}
	r.Work(len(text))
	out := textBuilder{r: r}
	var pieces norm.Iter
	for pieces.InitString(form, text); !pieces.Done(); {
		out.write(string(pieces.Next()))
	}
	return out.String()
}
