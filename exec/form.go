package exec

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/state"
)

// hole stands for what is not known in a text that a person is shown.
const hole = "‹…›"

// word matches one part of a date, a time or a random id.
var word = lazy.Regexp(`[0-9]{17,24}|[\pL\pN]{1,16}`)

// formBetween gives the form of a value that came out as a and as b at two times. If the two differ
// only in a number or in single words, the real one can hide nothing else there.
func formBetween(a, b *jsontree.Value) state.Form {
	if a.Kind() == jsontree.Number && b.Kind() == jsontree.Number {
		return state.Form{Words: true, Trusted: true}
	}
	like := likeBetween(a.Str(), b.Str())
	if a.Kind() != jsontree.String || b.Kind() != jsontree.String || like == nil {
		return state.Form{}
	}
	return state.Form{Like: like, Words: true, Trusted: true}
}

// likeBetween gives the text around the words in which a and b differ, or nil if they differ in more.
func likeBetween(a, b string) []string {
	between := word().Split(a, -1)
	if !slices.Equal(between, word().Split(b, -1)) {
		return nil
	}
	ours, theirs := word().FindAllString(a, -1), word().FindAllString(b, -1)
	like := []string{between[0]}
	for i, w := range ours {
		if w == theirs[i] {
			like[len(like)-1] += w + between[i+1]
		} else {
			like = append(like, between[i+1])
		}
	}
	return like
}

// widen gives a form with further holes, for the words of its known text that came out as other at another time.
func widen(form state.Form, other []string) state.Form {
	if len(other) != len(form.Like) {
		return state.Form{}
	}
	wide := state.Form{Trusted: form.Trusted}
	for i, known := range form.Like {
		like := likeBetween(known, other[i])
		if like == nil {
			return state.Form{}
		}
		if wide.Like = append(wide.Like, like...); form.Trusted {
			wide.Fillers = slices.Concat(wide.Fillers, make([]string, len(like)-1), form.Fillers[i:min(i+1, len(form.Fillers))])
		}
	}
	return wide
}

// hasForm reports whether a real value is one that the form of its unknown allows.
func hasForm(value *jsontree.Value, form state.Form) bool {
	if len(form.Like) == 0 {
		return !form.Words || value.Kind() == jsontree.Number
	}
	text, fits := strings.CutPrefix(value.Str(), form.Like[0])
	for i, known := range form.Like[1:] {
		switch at := word().FindStringIndex(text); {
		case !fits:
		case form.Words && at != nil && at[0] == 0:
			text, fits = strings.CutPrefix(text[at[1]:], known)
		case form.Words:
			fits = false
		case i == len(form.Like)-2:
			text, fits = "", strings.HasSuffix(text, known)
		default:
			_, text, fits = strings.Cut(text, known)
		}
	}
	return fits && text == "" && value.Kind() == jsontree.String
}

// hasForms reports whether a call's arguments have the form of each of a row's unknowns.
func hasForms(args []byte, row *state.Foreseen) bool {
	tree := jsontree.Read(args)
	for i, form := range row.Basis.Forms {
		if i >= len(row.Unknown) || !hasForm(tree.At(row.Unknown[i]), form) {
			return false
		}
	}
	return true
}

// describeForm says where an unknown will come from, with the text that is known around it.
func describeForm(form state.Form, source string) string {
	if strings.Join(form.Like, "") == "" {
		return source
	}
	return jsontree.Literal(strings.Join(form.Like, hole)) + ", where " + hole + " is from " + source
}
