package tool

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"github.com/callplan/callplan/internal/text/suggest"
)

// A stemmer remembers the stem of each word, since tools repeat theirs.
type stemmer map[string]string

// terms gives the stems of the words in a text that can tell tools apart, and each two neighbouring
// stems joined by a space.
func (known stemmer) terms(text string) (singles, pairs []string) {
	previous, previousCounts := "", false
	for _, word := range suggest.Words(text) {
		term, ok := known[word]
		if !ok {
			term = stem(word)
			known[word] = term
		}
		counts := !isStopWord(word)
		if counts {
			singles = append(singles, term)
		}
		// "sign in" is a term, and "in the" or "the file" is none.
		if previousCounts && (counts || synonyms()[previous+" "+term] != nil) {
			pairs = append(pairs, previous+" "+term)
		}
		previous, previousCounts = term, counts
	}
	return singles, pairs
}

// clauses splits a query at its commas and conjunctions. A word that stands alone there, as in "read
// or write a file", is no wish of its own.
func clauses(query string) []string {
	const most = 8
	marked := strings.NewReplacer(" or ", ",", " and ", ",", " then ", ",", " OR ", ",", " AND ", ",").Replace(query)
	all := strings.FieldsFunc(marked, func(r rune) bool { return strings.ContainsRune(",;+|\n，、；", r) })
	if len(all) < 2 {
		return nil
	}
	all = slices.DeleteFunc(all, func(clause string) bool { return len(slices.DeleteFunc(suggest.Words(clause), isStopWord)) < 2 })
	return all[:min(len(all), most)]
}

// isPhrase reports whether two neighbouring terms are one word in all but spelling.
func isPhrase(pair string) bool { return isUnspaced(pair) || synonyms()[pair] != nil }

// isUnspaced reports whether a term starts in a script that puts no space between words.
func isUnspaced(term string) bool {
	r, _ := utf8.DecodeRuneInString(term)
	return suggest.IsUnspaced(r)
}

// stem gives Snowball's English stem, so that "creates", "creating" and "created" meet.
func stem(word string) string {
	if word == "terminal" || word == "terminals" { // it would meet "terminate"
		return "terminal"
	}
	return english.Stem(word, true)
}

// isCommonVerb reports whether a stem is one of the verbs that go with any kind of thing.
func isCommonVerb(term string) bool {
	return listed(" get fetch retriev find check use make do give show process perform handl manag ", term)
}

// isStopWord keeps the small words that tell one tool from its opposite, as in scroll_up and turn_off.
func isStopWord(word string) bool {
	return english.IsStopWord(word) && !listed(" up down on off out all ", word) || listed(" please want need would could ", word)
}
