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

// Lines gives "line 3", or "lines 3, 5 and 8", and counts those after the first few. There must be at least one.
func Lines(lines []int) string {
	const most = 6
	numbers := make([]string, len(lines))
	for i, line := range lines {
		numbers[i] = strconv.Itoa(line)
	}
	switch last := len(lines) - 1; {
	case last == 0:
		return "line " + numbers[0]
	case last < most:
		return "lines " + strings.Join(numbers[:last], ", ") + " and " + numbers[last]
	}
	return "lines " + Few(numbers, most)
}

// Sentence makes one of a clause, which may be empty.
func Sentence(text string) string {
	if text == "" {
		return ""
	} else if !strings.HasSuffix(text, "?") {
		text += "."
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
