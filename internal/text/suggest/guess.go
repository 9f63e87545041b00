package suggest

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
)

// A Guess is what a script may have meant by a field that an object lacks. The check before a run and the
// hints after one both guess here, from a schema or from a value.
type Guess struct {
	// Paths lead from the object to each field that is offered. There are none if nothing is like it.
	Paths [][]string
	// Doubtful says that they may be about something else, as user.id is in an issue.
	Doubtful bool
	// Note, if set, is a sentence on how the field differs.
	Note string
}

// mostOffered bounds the paths of a guess.
const mostOffered = 3

// Offer gives the guess of one field.
func Offer(field, note string) Guess { return Guess{Paths: [][]string{{field}}, Note: note} }

// Text words the guess as a clause, and then its note. It is empty if there is no guess.
func (g Guess) Text(spell func(path []string) string) string {
	reads := lists.Map(g.Paths, func(path []string) string { return "`" + spell(path) + "`" })
	switch {
	case len(reads) == 0:
		return ""
	case g.Doubtful && g.Note != "":
		return "it has " + strings.Join(reads, " and ") + ". " + g.Note
	case g.Doubtful:
		return "it has " + strings.Join(reads, " and ") + ", which may be about something else"
	}
	return strings.TrimSpace("did you mean " + strings.Join(reads, " or ") + "? " + g.Note)
}

const manyForOne = "It is a list, which may be empty or have several"

// Respelt gives the note for a field that is a [Slip] for key. As a plural or a singular of it, it may be of another kind.
func Respelt(key, field string, isList bool) string {
	switch {
	case isList && isPlural(Fold(field), Fold(key)):
		return manyForOne
	case !isList && isPlural(Fold(key), Fold(field)):
		return "It is one value, and not a list"
	}
	return ""
}

// Elsewhere looks for key at the end of a longer name, and inside the holders, which are the fields whose objects have it.
// owners are the names that the object goes by, such as its variable's and its tool's.
func Elsewhere(key string, fields, holders []string, owners ...string) Guess {
	var same, rivals, others [][]string
	add := func(isSame bool, about string, path ...string) {
		switch {
		case isSame:
			same = append(same, path)
		case slices.ContainsFunc(owners, func(owner string) bool { return SharesWord(about, owner) }):
			rivals = append(rivals, path) // as a refund's id is, beside the invoice_id that refund_invoice gives
		default:
			others = append(others, path)
		}
	}
	for _, field := range fields {
		if EndsInWord(field, key) {
			add(Qualifies(field, key, owners...), field[:len(field)-len(key)], field)
		}
	}
	if len(others) > mostOffered {
		others = nil
	}
	for _, holder := range holders {
		add(Wraps(holder, key, fields, owners...), holder, holder, key)
	}
	if len(same) == 1 && rivals == nil && Unprefixed(same[0][0], []string{key}) != "" {
		return Guess{Paths: same, Note: "It is only true or false, so test it as it is"}
	} else if same != nil && rivals == nil {
		return Guess{Paths: same[:min(len(same), mostOffered)]}
	}
	all := slices.Concat(same, rivals, others)
	return Guess{Paths: all[:min(len(all), mostOffered)], Doubtful: true}
}

// Joined finds key as the name of a field and that of one inside it, as customer.id is for customer_id. inner lists a field's own.
func Joined(key string, fields []string, inner func(field string) []string) Guess {
	words := Words(key)
	for _, field := range fields {
		own := Words(field)
		if len(own) == 0 || len(own) >= len(words) || !slices.Equal(own, words[:len(own)]) {
			continue
		}
		for _, name := range inner(field) {
			if slices.Equal(Words(name), words[len(own):]) {
				guess := Guess{Paths: [][]string{{field, name}}}
				if strings.Contains(key, ".") {
					guess.Note = "That is one field inside another, so write it without quotes"
				}
				return guess
			}
		}
	}
	return Guess{}
}

// TakesWholeElements reports whether a list's method of that name compares or prints its elements as they are, which suits no object.
func TakesWholeElements(method string) bool {
	return method == "includes" || method == "indexOf" || method == "join"
}
