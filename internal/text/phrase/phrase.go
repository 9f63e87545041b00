// Package phrase puts counts and lists into the sentences of messages.
package phrase

import (
	"strconv"
	"strings"
)

// Count gives "1 call" or "3 calls".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Few lists the first names, up to most, and counts the rest: "a, b and 3 more".
func Few(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.TrimPrefix(strings.Join(names[:most], ", ")+" and ", " and ") + strconv.Itoa(len(names)-most) + " more"
}
