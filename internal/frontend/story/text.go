package story

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// Text makes s safe to show. Characters that steer a terminal, change the direction of text or
// take no room become \uXXXX escapes; line feeds and tabs stay. Compact JSON keeps its value.
func Text(s string) string {
	var out strings.Builder
	copied, previous := 0, rune(0)
	for i := 0; i < len(s); {
		if size := emojiSequence(s[i:]); size > 0 {
			i, previous = i+size, 0
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if isHidden(r, previous) || (r == utf8.RuneError && size == 1) {
			out.WriteString(s[copied:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
			copied, r = i+size, 0
		}
		i, previous = i+size, r
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

const (
	nonJoiner     = '\u200c'
	joiner        = '\u200d'
	emojiSelector = '\ufe0f'
)

// regionFlags are the flags that are spelled with tag characters: England's, Scotland's and Wales's.
// Any other run of tags could hide a message.
var regionFlags = []string{
	"\U0001f3f4\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f",
	"\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	"\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
}

// emojiSequence gives the length of the keycap or the region's flag that s starts with, or zero.
func emojiSequence(s string) int {
	const keycap = "\ufe0f\u20e3"
	if c := s[0]; c < utf8.RuneSelf {
		if (c == '#' || c == '*' || '0' <= c && c <= '9') && strings.HasPrefix(s[1:], keycap) {
			return 1 + len(keycap)
		}
		return 0
	}
	for _, flag := range regionFlags {
		if strings.HasPrefix(s, flag) {
			return len(flag)
		}
	}
	return 0
}

// isHidden lets emoji and joining scripts keep their joiners, which follow a character beyond ASCII.
func isHidden(r, previous rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return (r < ' ' && r != '\n' && r != '\t') || r == unicode.MaxASCII
	case r == joiner || r == nonJoiner || r == emojiSelector:
		return previous < utf8.RuneSelf || previous == joiner || previous == nonJoiner || previous == r
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Line is [Text] on one line, so that a value cannot pass for the next line of output.
func Line(s string) string { return lineBreaks.Replace(Text(s)) }

// Compact gives a JSON value on one line, safe to show, with its key order and digits.
func Compact(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Compact(&out, value) != nil {
		return Line(string(value))
	}
	return Text(out.String())
}

// Glimpse gives the first n characters of a JSON value, safe to show, however long the value is.
func Glimpse(value json.RawMessage, n int) string {
	return clip.Text(Compact(value[:min(len(value), utf8.UTFMax*(n+1))]), n)
}

// Indented is [Compact] over several lines. A value whose indentation would dwarf it stays compact.
func Indented(value json.RawMessage) string {
	var out bytes.Buffer
	if !jsontree.Valid(value, 32) || json.Indent(&out, bytes.TrimSpace(value), "", "  ") != nil {
		return Compact(value)
	}
	return Text(out.String())
}

// Readable is [Indented], except that a string is given as its own text.
func Readable(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil && text != "" {
		return Text(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return Indented(value)
}
