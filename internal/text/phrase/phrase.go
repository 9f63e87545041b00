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

// Lines gives "line 3", or "lines 3, 5 and 8". There must be at least one.
func Lines(lines []int) string {
	text := "line"
	if len(lines) > 1 {
		text = "lines"
	}
	for i, line := range lines {
		switch {
		case i > 0 && i == len(lines)-1:
			text += " and"
		case i > 0:
			text += ","
		}
		text += " " + strconv.Itoa(line)
	}
	return text
}
