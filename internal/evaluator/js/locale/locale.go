// Package locale formats and compares as Node's Intl does, for the locales in data/.
//
// The data holds what Node printed for each combination of options, as templates; record.mjs
// writes it and describes its form. Each formatter is built from a [Request], and is immutable.
// What the data does not cover is an [*Error] with no Name, never a guess.
package locale

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/language"
)

//go:embed data/*.txt data/names data/order data/ranges
var data embed.FS

// A table is sorted lines, each a key, a tab and a value. It is searched as it stands.
type table string

func loadTable(name string) table {
	text, _ := data.ReadFile("data/" + name + ".txt")
	return table(text)
}

func (t table) find(key string) (value string, ok bool) {
	for rest := string(t); rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		switch found, value, _ := strings.Cut(line, "\t"); strings.Compare(key, found) {
		case 0:
			return value, true
		case -1:
			rest = rest[:start]
		default:
			rest = after
		}
	}
	return "", false
}

// item gives item i of a list. The last item stands for all that follow it.
func item(list string, i int) string {
	for ; ; i-- {
		first, rest, more := strings.Cut(list, "|")
		if i == 0 || !more {
			return first
		}
		list = rest
	}
}

// A lineage is a table, and then those of its parents.
type lineage []table

func loadLineage(name string) (tables lineage) {
	for name != "" {
		t := loadTable(name)
		tables = append(tables, t)
		name, _ = t.find("parent")
	}
	return tables
}

// get gives the value of the first of keys that has one.
func (tables lineage) get(keys ...string) string {
	for _, key := range keys {
		for _, t := range tables {
			if value, ok := t.find(key); value != "" {
				return value
			} else if ok {
				break
			}
		}
	}
	return ""
}

// A locale is a language as one region writes it. What few scripts need is loaded at its first use.
type locale struct {
	lineage
	// table names its own table, and collatorLocale and pluralLocale are the tags that those two report.
	tag, language, table, collatorLocale, pluralLocale string
	// fullTag keeps the region where tag drops it.
	fullTag string
	// variant is set if it has another calendar or other digits than its own.
	variant string
	// numbering names its digits, of which zero is the first.
	numbering     string
	zero          rune
	tailoring     tailoring
	names, ranges func() lineage
	cardinals     func() []string
	pluralTag     func() language.Tag
}

// defaultTag is the locale of a script that names none.
const defaultTag = "en-US"

var tagTable = sync.OnceValue(func() table { return loadTable("tags") })

// Tags lists the supported locales in order.
func Tags() (tags []string) {
	for line := range strings.Lines(string(tagTable())) {
		_, value, _ := strings.Cut(line, "\t")
		tags = append(tags, item(value, 0))
	}
	return tags
}

// loaded maps a tag in lower case, and its variant, to its *locale.
var loaded sync.Map

// load gives the locale of a tag, or nil. variant ends the name of a table with another calendar or other digits.
func load(tag, variant string) *locale {
	tag = strings.ToLower(tag)
	if known, ok := loaded.Load([2]string{tag, variant}); ok {
		return known.(*locale)
	}
	line, ok := tagTable().find(tag)
	if !ok {
		return nil
	}
	l := &locale{fullTag: item(line, 0), table: item(line, 1), tag: item(line, 2), collatorLocale: item(line, 3), pluralLocale: item(line, 4)}
	l.language, _, _ = strings.Cut(l.table, "-")
	l.lineage, l.tailoring = loadLineage(l.table+variant), tailoringOf(l.table, l.language)
	l.numbering = item(l.get("digits"), 0)
	l.zero, _ = utf8.DecodeRuneInString(item(l.get("digits"), 1))
	l.names = sync.OnceValue(func() lineage { return loadLineage("names/" + l.table) })
	l.variant, l.ranges = variant, sync.OnceValue(func() lineage { return loadLineage("ranges/" + l.table) })
	l.cardinals = sync.OnceValue(func() []string { return strings.Split(l.get("plurals cardinal"), "|") })
	l.pluralTag = sync.OnceValue(func() language.Tag { return language.Make(l.pluralLocale) })
	loaded.Store([2]string{tag, variant}, l)
	return l
}

var defaultLocale = sync.OnceValue(func() *locale { return load(defaultTag, "") })

// digits writes ASCII digits as the locale does.
func (l *locale) digits(text string) string {
	if l.zero == '0' {
		return text
	}
	return strings.Map(func(c rune) rune { return l.zero + c - '0' }, text)
}

// resolve picks the first of tags, as Node would if it has data for it.
func resolve(tags []string) (*locale, *Error) {
	if slices.ContainsFunc(tags, isMalformed) {
		return defaultLocale(), malformedTag()
	}
	for _, tag := range tags {
		if l := load(tag, ""); l != nil {
			return l, nil
		}
		// Node has no data for a tag that spells out the usual script, and falls back to its language.
		if t, _ := splitTag(tag); t.Script != "" && t.Language != "zh" && load(t.Language, "") != nil {
			if line, _ := factTable().find(t.Language); strings.HasPrefix(line, t.Language+"-"+t.Script) && strings.EqualFold(tag, t.String()) {
				return load(t.Language, ""), nil
			}
		}
		if tag != "default" {
			return defaultLocale(), unsupportedLocale(tag)
		}
	}
	return defaultLocale(), nil
}

func unsupportedLocale(tag string) *Error {
	return unsupported("the locale %.40q is not supported; if other results will do, use %s", tag, nearest(tag))
}

// nearest names the supported tags of a tag's language, or else all the languages.
func nearest(tag string) string {
	wanted, _, _ := strings.Cut(strings.ToLower(tag), "-")
	var near, languages []string
	for _, known := range Tags() {
		if language, _, regional := strings.Cut(known, "-"); language == wanted {
			near = append(near, known)
		} else if !regional {
			languages = append(languages, known)
		}
	}
	if near == nil {
		near = languages
	}
	return "one of " + strings.Join(near, ", ")
}

func isMalformed(tag string) bool {
	for subtag := range strings.SplitSeq(tag, "-") {
		if subtag == "" || len(subtag) > 8 || strings.ContainsFunc(subtag, func(c rune) bool { return !isLetter(c) && !isDigit(c) }) {
			return true
		}
	}
	return false
}

func isLetter(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c rune) bool  { return '0' <= c && c <= '9' }

// An Error is what Node would throw, or else something that is not supported.
type Error struct {
	// Name is "RangeError" or "TypeError", or empty for what is not supported.
	Name    string
	Message string
}

func (e *Error) Error() string { return e.Message }

func rangeError(format string, args ...any) *Error {
	return &Error{"RangeError", fmt.Sprintf(format, args...)}
}

func typeError(format string, args ...any) *Error {
	return &Error{"TypeError", fmt.Sprintf(format, args...)}
}

func unsupported(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}
