package suggest

import "slices"

// InPlaceOf gives the words to add to the hint for a required argument that is missing, if the call has strays, which are
// arguments that the tool does not list. Simply to rename one may send a value that means something else. It gives "" for none.
func InPlaceOf(missing string, strays []string) string {
	if len(strays) == 0 {
		return ""
	}
	if i := slices.IndexFunc(strays, func(stray string) bool { return IsRespelling(stray, missing) }); i >= 0 {
		return "; the call has `" + strays[i] + "`, which looks like a slip for it"
	}
	stray, caution := strays[0], "may be another value, so do not just rename it"
	if i := slices.IndexFunc(strays, func(stray string) bool { return SharesWord(stray, missing) }); i >= 0 {
		if stray, caution = strays[i], "may mean something else, so rename it only if it is the same value"; UnitOf(missing) != "" && UnitOf(missing) != UnitOf(stray) {
			caution = "may be in another unit, so convert it to " + UnitOf(missing)
		} else if UnitOf(stray) != UnitOf(missing) {
			caution = "is in " + UnitOf(stray) + ", so check which unit the tool means"
		}
	} else if len(strays) > 1 {
		return "; the call has arguments that the tool does not list, so do not just rename one"
	}
	return "; the call has `" + stray + "`, which the tool does not list and which " + caution
}
