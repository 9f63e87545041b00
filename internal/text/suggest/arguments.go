package suggest

import (
	"slices"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
)

// InPlaceOf gives the words to add to the hint for a required argument that is missing, if the call has strays, which are
// arguments that the tool does not list. Simply to rename one may send a value that means something else. It gives "" for none.
func InPlaceOf(missing string, strays []string) string {
	if len(strays) == 0 {
		return ""
	}
	i := slices.IndexFunc(strays, func(stray string) bool { return IsRespelling(stray, missing) })
	caution := "looks like a slip for it"
	if i < 0 {
		i = slices.IndexFunc(strays, func(stray string) bool { return SharesWord(stray, missing) })
		switch unit := UnitOf(missing); {
		case i < 0 && len(strays) > 1:
			return "; the tool does not list " + phrase.Few(strays, mostOffered) + ", so do not just rename one"
		case i < 0:
			i, caution = 0, "may be another value, so do not just rename it"
		case unit == UnitOf(strays[i]):
			caution = "may mean something else, so rename it only if it is the same value"
		case unit != "":
			caution = "may be in another unit, so convert it to " + unit
		default:
			caution = "is in " + UnitOf(strays[i]) + ", so check which unit the tool means"
		}
	}
	text := "; the tool does not list `" + strays[i] + "`, which " + caution
	if others := slices.Delete(slices.Clone(strays), i, i+1); len(others) > 0 {
		text += "; nor does it list " + phrase.Few(others, mostOffered) + ", which it may ignore"
	}
	return text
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
