// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// longest bounds the names that are compared, and so the work for each.
const longest = 128

// Nearest gives the candidate closest to name, or "" if none is close. Case and punctuation do
// not count, so addNote finds add_note. Ties go to the candidate that sorts first.
func Nearest(name string, candidates []string) string {
	want := []rune(Fold(name))
	if len(want) > longest {
		return ""
	}
	best, least := "", (len(want)+1)/3
	for _, candidate := range candidates {
		have := []rune(Fold(candidate))
		if max(len(have)-len(want), len(want)-len(have)) > least {
			continue
		}
		if d := distance(want, have); d < least || d == least && (best == "" || candidate < best) {
			best, least = candidate, d
		}
	}
	return best
}

// Hint asks whether a candidate was meant, if name is only another spelling of it, and else gives otherwise.
func Hint(name string, candidates []string, otherwise string) string {
	if near := Nearest(name, candidates); IsRespelling(name, near) {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return otherwise
}

// Similar words a hint for a name that need not mean the same, as unlock does not for lock, or amount_cents for amount.
func Similar(spelt string) string { return "there is " + spelt + ", which may mean something else" }

// IsRespelling reports whether a is a [Slip] for b, lacks one of its inner letters, or has its letters or words in another order.
func IsRespelling(a, b string) bool {
	x, y := []rune(Fold(a)), []rune(Fold(b))
	if len(x) == 0 || len(x) > longest || len(y) > longest || areOtherIDs(a, b) {
		return false
	}
	dropped := len(y) == len(x)+1 && x[0] == y[0] && x[len(x)-1] == y[len(x)] && !strings.ContainsAny(b, "0123456789")
	if (dropped || sameItems(x, y)) && distance(x, y) <= 1 {
		return true
	}
	return Slip(a, []string{b}) != "" || !hasWord(a, directions) && sameItems(Words(a), Words(b))
}

func sameItems[T cmp.Ordered](a, b []T) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// directions make the order of a name's words count, as in csv_to_json.
var directions = []string{"to", "from", "by", "of", "for", "into"}

// Fold leaves only the letters and digits of a name, in lower case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	n := len(b) + 1
	rows := make([]int, 3*n)
	older, above, row := rows[:n], rows[n:2*n], rows[2*n:]
	for j := range above {
		above[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
