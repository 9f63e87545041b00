package suggest

import (
	"slices"
	"strings"
	"unicode"
)

// Slip is a strict [Nearest], for a name that may well be right. It gives the candidate that differs
// from name only in case and punctuation, as a plural does, or by one letter of a longer word.
// So created_at finds createdAt, but not updatedAt, and line1 does not find line2.
func Slip(name string, candidates []string) string {
	want := []rune(Fold(name))
	if len(want) == 0 || len(want) > longest {
		return ""
	}
	best := ""
	for _, candidate := range candidates {
		switch have := []rune(Fold(candidate)); {
		case candidate == name:
		case slices.Equal(have, want):
			return candidate
		case best == "" && (isPlural(string(want), string(have)) || isPlural(string(have), string(want)) || isTypo(want, have) && !areOtherIDs(name, candidate)):
			best = candidate
		}
	}
	return best
}

// areOtherIDs reports whether two names end in different kinds of id, as project_id and project_iid do.
func areOtherIDs(a, b string) bool {
	x, y := lastWord(a), lastWord(b)
	return x != y && max(len(x), len(y)) <= len("uuid") && strings.HasSuffix(x, "id") && strings.HasSuffix(y, "id")
}

// EndsInWord reports whether name is word with another before it, as next_cursor and nextCursor are for cursor.
func EndsInWord(name, word string) bool {
	return word != "" && len(name) > len(word) && (strings.HasSuffix(name, "_"+word) || strings.HasSuffix(name, strings.ToUpper(word[:1])+word[1:]))
}

func isPlural(many, one string) bool {
	stem, endsInY := strings.CutSuffix(one, "y")
	return one != "" && (many == one+"s" || many == one+"es" || endsInY && many == stem+"ies")
}

// isTypo reports whether one letter was added, dropped or swapped with its neighbour. A changed
// letter, or a first one, makes another word too often: state and stage, count and mount.
func isTypo(a, b []rune) bool {
	const shortest = 5
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(b) < shortest || len(a) > len(b)+1 {
		return false
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	switch {
	case i == 0 || i == len(b): // Nor does a last letter count: close and closed.
		return false
	case len(a) > len(b):
		return !unicode.IsDigit(a[i]) && slices.Equal(a[i+1:], b[i:])
	}
	return i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && !unicode.IsDigit(a[i]) && slices.Equal(a[i+2:], b[i+2:])
}

// SameValue gives the one value that differs from text only in case, or in what parts its words, or "". It is for
// the values of an enum, of which a [Slip] may be the opposite: "+1" for "-1", or "m" for "ms".
func SameValue(text string, values []string) string {
	want, found := foldValue(text), ""
	for _, value := range values {
		if value == text || len(want) < 2 || foldValue(value) != want { // "M" may be months where "m" is minutes.
			continue
		}
		if found != "" {
			return ""
		}
		found = value
	}
	return found
}

// foldValue puts a text in lower case, and drops each space, underscore and hyphen that stands between two letters.
func foldValue(text string) string {
	runes := []rune(strings.ToLower(text))
	folded := make([]rune, 0, len(runes))
	for i, r := range runes {
		if !strings.ContainsRune(" _-", r) || i == 0 || i == len(runes)-1 || !unicode.IsLetter(runes[i-1]) || !unicode.IsLetter(runes[i+1]) {
			folded = append(folded, r)
		}
	}
	return string(folded)
}
