package locale

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// A Tag is Intl.Locale: a language, and perhaps a script and a region.
type Tag struct{ Language, Script, Region string }

// String gives the tag as BCP 47 spells it.
func (t Tag) String() string {
	return strings.Join(slices.DeleteFunc([]string{t.Language, t.Script, t.Region}, func(s string) bool { return s == "" }), "-")
}

// splitTag reads a well-formed tag, with today's codes for outdated ones. ok is false if it has more
// parts than a [Tag], or if its region has several successors.
func splitTag(text string) (t Tag, ok bool) {
	rest := strings.Split(strings.ToLower(text), "-")
	rest = append(strings.Split(current(rest[0]), "-"), rest[1:]...)
	t.Language, rest = rest[0], rest[1:]
	if len(rest) > 0 && isWord(rest[0], 4, 4) {
		t.Script, rest = strings.ToUpper(rest[0][:1])+rest[0][1:], rest[1:]
	}
	if len(rest) > 0 && isRegion(rest[0]) {
		t.Region, rest = current(strings.ToUpper(rest[0])), rest[1:]
	}
	return t, len(rest) == 0 && t.Region != "?"
}

func malformedTag() *Error { return rangeError("Incorrect locale information provided") }

func parseTag(text string) (Tag, *Error) {
	language, _, _ := strings.Cut(text, "-")
	if isMalformed(text) || !isWord(language, 2, 3) && !isWord(language, 5, 8) {
		return Tag{}, malformedTag()
	}
	t, ok := splitTag(text)
	// The successors of sign languages, of one script and of most numbered regions are not recorded.
	numbered := len(t.Region) == 3 && !slices.Contains([]string{"001", "150", "419"}, t.Region)
	if !ok || numbered || t.Language == "sgn" || t.Script == "Qaai" {
		return t, unsupported(`the tag %.40q is not supported, only a language, a script and a region; take it apart with split("-")`, text)
	}
	return t, nil
}

// NewTag reads a request for Intl.Locale.
func NewTag(q Request) (Tag, error) {
	if len(q.Locales) == 0 {
		q.Locales = []string{defaultTag} // The tag is not known yet.
	}
	t, err := parseTag(q.Locales[0])
	r := &reader{Request: q, err: err}
	subtag := func(name, own string, valid func(string) bool) string {
		o, given := r.option(name)
		if given && !valid(o.Text) {
			r.fail(malformedTag())
		}
		return cmp.Or(o.Text, own)
	}
	t = Tag{
		subtag("language", t.Language, func(s string) bool { return isWord(s, 2, 3) || isWord(s, 5, 8) }),
		subtag("script", t.Script, func(s string) bool { return isWord(s, 4, 4) }),
		subtag("region", t.Region, isRegion),
	}
	for _, name := range ExtensionOptions {
		r.only(name, "")
	}
	t, err = parseTag(t.String())
	r.fail(err)
	return t, r.failure()
}

// ExtensionOptions are the options and properties of Intl.Locale that stand for a tag's extension.
var ExtensionOptions = []string{"calendar", "caseFirst", "collation", "hourCycle", "numberingSystem", "numeric"}

// Canonical gives what Intl.getCanonicalLocales does.
func Canonical(q Request) (tags []string, _ error) {
	seen := map[Tag]bool{}
	for _, text := range q.Locales {
		t, err := parseTag(text)
		if err != nil {
			return nil, err
		}
		if !seen[t] {
			seen[t], tags = true, append(tags, t.String())
		}
	}
	return tags, nil
}

// Supported gives what supportedLocalesOf does. Node has data for each language that is here, and
// none for a code that is no language. Of the others, nothing is known.
func Supported(q Request) (supported []string, _ error) {
	tags, err := Canonical(q)
	if err != nil {
		return nil, err
	}
	r := &reader{Request: q}
	r.choice("localeMatcher", "best fit", "lookup")
	for _, tag := range tags {
		language, _, _ := strings.Cut(tag, "-")
		if _, ok := tagTable().find(language); ok {
			supported = append(supported, tag)
		} else if len(language) == 3 || defaultLocale().names().get("language "+language) != "" {
			r.fail(unsupportedLocale(tag))
		}
	}
	return supported, r.failure()
}

var factTable = sync.OnceValue(func() table { return loadTable("facts") })

// Facts gives the longest and the shortest form of the tag, the direction of its text, the first day of
// its week, the days of its weekend as digits, the fewest days of a year's first week, and
// its calendars, collations, hour cycles, numbering systems and time zones, each parted by spaces.
func (t Tag) Facts() ([]string, error) {
	line, ok := factTable().find(t.String())
	if !ok {
		return nil, unsupported("the likely subtags, the week and the direction of %s are not known; keep a table of your own", t)
	}
	return strings.Split(line, "|"), nil
}

// SupportedValues gives what Intl.supportedValuesOf does, or nil for a key that it does not take.
func SupportedValues(key string) []string {
	if line, ok := factTable().find("values " + key); ok {
		return strings.Split(line, "|")
	}
	return nil
}
