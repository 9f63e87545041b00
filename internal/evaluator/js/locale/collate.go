package locale

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// A Collator is Intl.Collator.
type Collator struct {
	locale                     *locale
	sensitivity, caseFirst     string
	usage, collation           string
	numeric, ignorePunctuation bool
}

// DefaultCollator is the collator for no locale and no options.
var DefaultCollator = sync.OnceValue(func() *Collator {
	c, _ := NewCollator(Request{})
	return c
})

// NewCollator reads a request.
func NewCollator(q Request) (*Collator, error) {
	r := q.read()
	collation := "default"
	if o, _ := r.option("collation"); o.Text == "phonebk" && r.locale.language == "de" && r.locale.tag != "de-AT" {
		l := *r.locale
		l.tailoring.rules, r.locale, collation = "de-u-co-phonebk", &l, o.Text
	} else if o.Text == map[string]string{"zh": "pinyin", "zh-Hant": "stroke", "zh-HK": "stroke"}[r.locale.table] && o.Text != "" {
		collation = o.Text // It is that locale's usual one.
	}
	r.only("collation", collation)
	c := &Collator{
		locale:            r.locale,
		collation:         collation,
		usage:             r.choice("usage", "sort", "search"),
		numeric:           r.flag("numeric"),
		caseFirst:         r.choice("caseFirst", "false", "upper", "lower"),
		sensitivity:       r.choice("sensitivity", "variant", "base", "accent", "case"),
		ignorePunctuation: r.flag("ignorePunctuation"),
	}
	if !r.has("caseFirst") && c.locale.language == "da" {
		c.caseFirst = "upper"
	}
	// Thai ignores punctuation, and Node 20 cannot undo that.
	c.ignorePunctuation = c.ignorePunctuation || c.locale.language == "th"
	if c.usage == "search" && c.locale.language != "en" {
		r.fail(unsupported(`comparing text in this way is not supported for %s; another locale may order differently, so compare by an alphabet of your own`, c.locale.tag))
	}
	return c, r.failure()
}

// Settings gives what resolvedOptions does.
func (c *Collator) Settings() ([]Setting, error) {
	return []Setting{
		{"locale", c.locale.collatorLocale}, {"usage", c.usage}, {"sensitivity", c.sensitivity}, {"ignorePunctuation", c.ignorePunctuation},
		{"collation", c.collation}, {"numeric", c.numeric}, {"caseFirst", c.caseFirst},
	}, nil
}

// asciiOrder lists the ASCII characters that count, in order, without the capitals.
const asciiOrder = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"

// asciiRanks gives each character's place in asciiOrder, from 1.
var asciiRanks = func() (ranks [256]uint8) {
	for i, c := range asciiOrder {
		ranks[c], ranks[unicode.ToUpper(c)] = uint8(i+1), uint8(i+1)
	}
	return ranks
}()

// Compare gives -1, 0 or 1.
func (c *Collator) Compare(a, b string) int {
	if order, ok := c.CompareASCII(a, b); ok {
		return order
	}
	return c.compareUnicode(a, b)
}

// CompareASCII is Compare, if it can tell from ASCII characters alone, which is far quicker.
func (c *Collator) CompareASCII(a, b string) (order int, ok bool) {
	if c.ignorePunctuation || c.locale.tailoring.ownASCII {
		return 0, false
	}
	byCase := 0
	for a != "" && b != "" {
		x, y := asciiRanks[a[0]], asciiRanks[b[0]]
		switch {
		case x == 0 || y == 0:
			return 0, false
		case c.numeric && isDigit(rune(a[0])) && isDigit(rune(b[0])):
			var m, n string
			m, a = cutNumber(a)
			n, b = cutNumber(b)
			if order := cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n)); order != 0 {
				return order, true
			}
			continue
		case x != y:
			// A combining mark that follows may make another letter of one, as in Spanish ñ.
			return cmp.Compare(x, y), !startsWithMark(a[1:]) && !startsWithMark(b[1:])
		case byCase == 0:
			byCase = cmp.Compare(b[0], a[0])
		}
		a, b = a[1:], b[1:]
	}
	switch {
	case a != "":
		return 1, asciiRanks[a[0]] != 0
	case b != "":
		return -1, asciiRanks[b[0]] != 0
	case c.sensitivity == "base" || c.sensitivity == "accent":
		return 0, true
	case c.caseFirst == "upper":
		return -byCase, true
	}
	return byCase, true
}

func startsWithMark(s string) bool { return s != "" && s[0] == 0xcc }

// cutNumber cuts the digits off the start of s, and gives them without leading zeros.
func cutNumber(s string) (number, rest string) {
	end := 0
	for end < len(s) && isDigit(rune(s[end])) {
		end++
	}
	return strings.TrimLeft(s[:end], "0"), s[end:]
}

// otherCase swaps the case of a letter that has a pair of its own.
func otherCase(c rune) rune {
	switch upper, lower := unicode.ToUpper(c), unicode.ToLower(c); {
	case c != upper && unicode.ToLower(upper) == c:
		return upper
	case c != lower && unicode.ToUpper(lower) == c:
		return lower
	}
	return c
}

// A keyMaker gives sort keys. It is for one goroutine at a time.
type keyMaker struct {
	collators map[string]*collate.Collator
	buffer    collate.Buffer
}

var keyMakers = sync.Pool{New: func() any { return &keyMaker{collators: map[string]*collate.Collator{}} }}

// levels gives the parts of a sort key that order by letter, by accent and by case.
func (m *keyMaker) levels(lang, text string) (letters, accents, cases []byte) {
	if m.collators[lang] == nil {
		m.collators[lang] = collate.New(language.Make(lang))
	}
	key := m.collators[lang].KeyFromString(&m.buffer, text)
	// Each level ends in two zeros. A letter takes two bytes, or three if its top bit is set.
	end := 0
	for key[end]|key[end+1] != 0 {
		end += 2 + int(key[end]>>7)
	}
	letters, key = key[:end], key[end+2:]
	for end = 0; key[end]|key[end+1] != 0; {
		end += 2
	}
	return letters, key[:end], key[end+2:]
}

// lettersByScript gives the first level of a sort key, with the place of its script before each letter.
func (m *keyMaker) lettersByScript(t *tailoring, text string) (key []byte) {
	var group byte
	start := 0
	addRun := func(end int) {
		for letters, _, _ := m.levels(t.rules, text[start:end]); len(letters) > 0; {
			size := 2 + int(letters[0]>>7)
			key, letters = append(append(key, group), letters[:size]...), letters[size:]
		}
	}
	for i, c := range text {
		if next := t.groupOf(c, group); next != group {
			addRun(i)
			start, group = i, next
		}
	}
	addRun(len(text))
	return key
}

func backwards(accents []byte) []byte {
	pairs := slices.Collect(slices.Chunk(accents, 2))
	slices.Reverse(pairs)
	return slices.Concat(pairs...)
}

func (c *Collator) compareUnicode(a, b string) int {
	m := keyMakers.Get().(*keyMaker)
	defer keyMakers.Put(m)
	m.buffer.Reset()
	a, b = c.prepare(a), c.prepare(b)
	t := &c.locale.tailoring
	lettersA, accentsA, casesA := m.levels(t.rules, a)
	lettersB, accentsB, casesB := m.levels(t.rules, b)
	if t.scripts != nil {
		lettersA, lettersB = m.lettersByScript(t, a), m.lettersByScript(t, b)
	}
	if c.locale.tag == "fr-CA" { // The last accent counts most. Each takes two bytes.
		accentsA, accentsB = backwards(accentsA), backwards(accentsB)
	}
	order := bytes.Compare(lettersA, lettersB)
	switch c.sensitivity {
	case "base":
		return order
	case "accent":
		return cmp.Or(order, bytes.Compare(accentsA, accentsB))
	case "case":
		return cmp.Or(order, strings.Compare(capitals(a), capitals(b)))
	}
	return cmp.Or(order, bytes.Compare(accentsA, accentsB), bytes.Compare(casesA, casesB))
}

// capitals marks which letters of text are capitals.
func capitals(text string) string {
	return strings.TrimRight(strings.Map(func(c rune) rune {
		switch {
		case unicode.IsUpper(c):
			return '1'
		case unicode.IsLetter(c):
			return '0'
		}
		return -1
	}, text), "0")
}

// collated holds the characters that x/text has weights for.
var collated = sync.OnceValue(func() *unicode.RangeTable { return rangetable.Assigned(collate.UnicodeVersion) })

// prepare rewrites text so that x/text, with no options, orders it as Node would.
func (c *Collator) prepare(text string) string {
	if words := c.locale.tailoring.words; words != nil {
		text = words().Replace(text)
	}
	var out []byte
	for text = norm.NFC.String(text); text != ""; {
		char, size := utf8.DecodeRuneInString(text)
		switch {
		case c.numeric && isDigit(char):
			var number string
			number, text = cutNumber(text)
			out = fmt.Appendf(out, "%03d%s", len(number), number)
			continue
		case c.ignorePunctuation && (unicode.IsPunct(char) || unicode.IsSpace(char)):
			text = strings.TrimLeftFunc(text[size:], unicode.IsMark)
			continue
		case char >= 0x1f300 && char <= 0x1faff && !unicode.Is(collated(), char):
			// A newer emoji would sort after all letters. It goes behind an older neighbour.
			out = utf8.AppendRune(out, olderEmoji(char))
		case c.caseFirst == "upper":
			char = otherCase(char)
		}
		out, text = c.locale.tailoring.appendStandIn(out, char), text[size:]
	}
	return string(out)
}

func olderEmoji(c rune) rune {
	if c >= 0x1f900 {
		c = 0x1f5ff
	}
	for !unicode.Is(collated(), c) {
		c--
	}
	return c
}
