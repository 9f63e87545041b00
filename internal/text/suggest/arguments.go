package suggest

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
)

// The hints for an argument of the wrong type, where simply to convert it would change its meaning.
const (
	NestList         = "the tool takes a list of lists, such as rows; if these values are one row, put them all in one inner list, [[a, b]], and if each is a row, write [[a], [b]]"
	NoNull           = "if a wrong name or a NaN led to that, correct it; if there really is no value, leave out the argument where that is optional, as ?? undefined does, or else pass over the item or use a default that makes sense; do not convert the null"
	NoNullIfRequired = "if a wrong name or a NaN led to that, correct it; if there really is no value, pass over the item or use a default that makes sense, since the tool needs one; do not convert the null"
	PassCursor       = "if the tool means a time or a number there, pass it as text; but it is most often a cursor, which is left out at first, and then is the one that the last answer gave"
)

// TakesProse reports whether an argument of that name is the content of something, and not what names it.
func TakesProse(argument string) bool {
	return HoldsText(argument) || slices.Contains([]string{"body", "content", "text", "message", "description", "comment", "note"}, lastWord(argument))
}

// ListForText gives the hint for a list that is passed to an argument which takes one text.
func ListForText(argument string) string {
	if TakesProse(argument) {
		return "to send all of it as one text, map and join it, or JSON.stringify it; call the tool for each element only if each is to be sent by itself"
	}
	return "if the tool takes one at a time, call it for each element, with the part that it means; or JSON.stringify the list if it is wanted as text"
}

// InPlaceOf gives the words to add to the hint for a required argument that is missing, if the call has strays, which are
// arguments that the tool does not list. Simply to rename one may send a value that means something else. It gives "" for none.
func InPlaceOf(missing string, strays []string) string {
	if len(strays) == 0 {
		return ""
	}
	i := slices.IndexFunc(strays, func(stray string) bool { return IsRespelling(stray, missing) })
	if i < 0 {
		i = slices.IndexFunc(strays, func(stray string) bool { return SharesWord(stray, missing) })
	}
	if i < 0 && len(strays) > 1 {
		return "; the tool does not list " + phrase.Few(strays, mostOffered) + ", so do not just rename one"
	}
	i = max(i, 0)
	text := "; the tool does not list `" + strays[i] + "`, which " + caution(strays[i], missing)
	if others := slices.Delete(slices.Clone(strays), i, i+1); len(others) > 0 {
		text += "; nor does it list " + phrase.Few(others, mostOffered) + ", which it may ignore"
	}
	return text
}

// caution says how far a stray argument may stand for a declared one.
func caution(stray, declared string) string {
	switch unit := UnitOf(declared); {
	case IsRespelling(stray, declared):
		return "looks like a slip for it"
	case !SharesWord(stray, declared):
		return "may be another value, so do not just rename it unless it means the same, in the same unit"
	case unit == UnitOf(stray):
		return "may mean something else, so rename it only if it is the same value"
	case unit != "":
		return "may be in another unit, so convert it to " + unit
	}
	return "is in " + UnitOf(stray) + ", so check which unit the tool means"
}

// AsksForDryRun reports whether a flag of that name asks a tool to change nothing.
func AsksForDryRun(name string) bool {
	return slices.Contains([]string{"dryrun", "dry", "isdryrun", "preview", "simulate", "validateonly", "checkonly", "whatif", "noop", "test", "testmode", "sandbox", "draft"}, Fold(name))
}

// NoDryRun gives the hint for such a flag that a tool does not list. unset lists the optional arguments that the call leaves out.
func NoDryRun(unset []string) string {
	if i := slices.IndexFunc(unset, AsksForDryRun); i >= 0 {
		return "without it, the call is made for real; check whether `" + unset[i] + "` does what is meant"
	}
	return "without it, the call is made for real; to change nothing, leave the call out, and return what it would send"
}

// InPlaceOfOptional gives the hint for an argument that a tool does not list, if it is like one of those that the call leaves out, or "".
func InPlaceOfOptional(stray string, unset []string) string {
	about, _ := stem(stray)
	i := slices.IndexFunc(unset, func(name string) bool {
		own, _ := stem(name)
		return own == about || IsRespelling(stray, name) || areOtherIDs(stray, name) && strings.HasPrefix(Fold(name), about)
	})
	if i < 0 {
		i = slices.IndexFunc(unset, func(name string) bool { return isPartOf(name, stray) || isPartOf(stray, name) })
	}
	if i < 0 {
		return ""
	}
	return "the call leaves out `" + unset[i] + "`; `" + stray + "` " + caution(stray, unset[i])
}

// isPartOf reports whether a name is the first or the last words of a longer one.
func isPartOf(part, name string) bool {
	few, all := Words(part), Words(name)
	return len(few) > 0 && len(few) < len(all) && (slices.Equal(few, all[:len(few)]) || slices.Equal(few, all[len(all)-len(few):]))
}

// OrAlike gives the words to add to a hint that offers an argument, if the tool has others that end in its name. One of
// those may add to what that one replaces, as additional_tags does beside tags.
func OrAlike(offered string, arguments []string) string {
	alike := lists.Filter(arguments, func(name string) bool { return EndsInWord(name, offered) })
	if alike == nil {
		return ""
	}
	return " It also takes " + phrase.Few(alike, mostOffered) + ", so check which does what is meant"
}
