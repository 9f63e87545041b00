package suggest

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words splits text at punctuation and changes of case: "listHTTPServers" gives list, http and
// servers. Scripts that put no space between words are split into characters.
func Words(text string) []string {
	var all []string
	runes, start := []rune(text), 0
	cut := func(end, next int) {
		if end > start {
			all = append(all, strings.ToLower(string(runes[start:end])))
		}
		start = next
	}
	for i, r := range runes {
		switch {
		case IsUnspaced(r):
			cut(i, i)
			cut(i+1, i+1)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
			cut(i, i+1)
		case i > start && unicode.IsUpper(r):
			// The "s" of "URLs" is a plural, not the start of a word.
			opensWord := i+2 < len(runes) && unicode.IsLower(runes[i+1]) && (runes[i+1] != 's' || unicode.IsLower(runes[i+2]))
			if !unicode.IsUpper(runes[i-1]) || opensWord {
				cut(i, i)
			}
		}
	}
	cut(len(runes), len(runes))
	return all
}

// IsUnspaced reports whether r is of a script that puts no space between words.
func IsUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// lastWord gives the last of a name's [Words], or "".
func lastWord(name string) string {
	if words := Words(name); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}
