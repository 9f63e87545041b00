package tool

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Nearest gives the tool that an unknown name most likely meant, as a script should write it, or
// "" if none is close.
func (s *Set) Nearest(name string) string {
	if s == nil || len(name) > 256 {
		return ""
	}
	root, member, dotted := strings.Cut(name, ".")
	if !dotted {
		root, member = "", name
	}
	wantRoot, want := fold(root), fold(member)
	best, bestCost := "", max(2, len(want)/3)*2+2
	for _, e := range s.entries {
		prefix, rest := e.tool.split()
		cost := 2 * memberDistance(want, fold(rest), member, rest)
		if !slices.Equal(wantRoot, fold(prefix)) {
			cost += min(3, distance(wantRoot, fold(prefix)))
		}
		if slices.Equal(fold(name), fold(e.tool.Name)) {
			cost = 0
		}
		if cost < bestCost && !e.tool.isWildcard() {
			best, bestCost = e.written, cost
		}
	}
	return best
}

// Hint says what to do about an unknown tool name: which server is down, which tool was likely
// meant, or what is on offer. It is never empty.
func (s *Set) Hint(name string) string {
	for _, server := range slices.Sorted(maps.Keys(s.Outages())) {
		if strings.HasPrefix(name+".", server+".") || strings.HasPrefix(name+".", s.namespace[server]+".") {
			return fmt.Sprintf("the server %s is unavailable: %s", quote(server), s.outages[server])
		}
	}
	if s.Len() == 0 {
		return "no tools are mounted"
	}
	if nearest := s.Nearest(name); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	root, _, _ := strings.Cut(name, ".")
	var siblings []string
	for _, e := range s.entries {
		if prefix, _ := e.tool.split(); prefix == root || s.namespace[prefix] == root {
			siblings = append(siblings, e.written)
		}
	}
	if len(siblings) > 0 {
		return root + " has " + few(siblings)
	}
	return "tools are under " + few(slices.Sorted(maps.Keys(s.globals)))
}

const mostListed = 8

// few lists the first names and counts the rest.
func few(names []string) string {
	if len(names) <= mostListed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
}

// closest gives the candidate that a word most likely meant, or "".
func closest(word string, candidates []string) string {
	want := fold(clip(word, 80))
	best, bestCost := "", max(2, len(want)/3)+1
	for _, candidate := range candidates[:min(len(candidates), 200)] {
		if cost := memberDistance(want, fold(clip(candidate, 80)), word, candidate); cost < min(bestCost, len(want)) {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// memberDistance is the edit distance of two folded names, except that the same words in another
// order, or with one added, count as close.
func memberDistance(a, b []rune, rawA, rawB string) int {
	edits := distance(a, b)
	if edits <= 2 {
		return edits
	}
	short, long := words(rawA), words(rawB)
	if len(short) > len(long) {
		short, long = long, short
	}
	missing := func(word string) bool { return !slices.Contains(long, word) }
	if len(short) > 0 && len(long)-len(short) <= 1 && !slices.ContainsFunc(short, missing) {
		return 1 + len(long) - len(short)
	}
	return edits
}

// fold drops case and punctuation, so that addNote and add_note are the same.
func fold(name string) []rune {
	var folded []rune
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			folded = append(folded, unicode.ToLower(r))
		}
	}
	return folded
}

// distance is the Levenshtein distance.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
