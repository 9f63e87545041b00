package js

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// A casing is a change to upper or to lower case.
type casing struct {
	ascii func(string) string
	full  func(rules language.Tag, text string) string
}

var (
	upperCase = casing{strings.ToUpper, func(rules language.Tag, text string) string { return cases.Upper(rules).String(text) }}
	lowerCase = casing{strings.ToLower, func(rules language.Tag, text string) string { return cases.Lower(rules).String(lowerSigmas(text)) }}
)

func (r *Realm) changeCase(text string, to casing) string {
	if IsASCII(text) {
		r.Alloc(len(text))
		return to.ascii(text)
	}
	// One character can become three.
	r.Alloc(3 * len(text))
	r.Work(len(text) >> 2)
	return to.full(language.Und, text)
}

// lowerSigmas makes each Σ a ς at the end of a word, and otherwise a σ. x/text's own rule differs from
// V8's beside a letter such as ʰ, and looks only 30 characters ahead.
func lowerSigmas(text string) string {
	if !strings.Contains(text, "Σ") {
		return text
	}
	out := []byte(text)
	for at, c := range text {
		if c != 'Σ' {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(text[:at], isCaseIgnorable))
		after, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text[at+len("Σ"):], isCaseIgnorable))
		if copy(out[at:], "σ"); isCased(before) && !isCased(after) {
			copy(out[at:], "ς")
		}
	}
	return string(out)
}

// isCased and isCaseIgnorable are Unicode's properties of those names.
func isCased(c rune) bool {
	return unicode.In(c, unicode.Lu, unicode.Ll, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

func isCaseIgnorable(c rune) bool {
	const withinWords = "'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a"
	return unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) || strings.ContainsRune(withinWords, c)
}
