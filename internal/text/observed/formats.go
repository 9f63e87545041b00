package observed

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// The strings at one place may all have a form that a script must heed. These name the forms, as a schema's "format".
const (
	FormatDate  = "date"
	FormatTime  = "date-time"
	FormatLower = "lowercase"
	FormatUpper = "uppercase"
)

var (
	aDate     = &Shape{kinds: String, format: FormatDate}
	aTime     = &Shape{kinds: String, format: FormatTime}
	lowercase = &Shape{kinds: String, format: FormatLower}
	uppercase = &Shape{kinds: String, format: FormatUpper}
	formatted = [...]*Shape{aDate, aTime, lowercase, uppercase}
)

// ofString gives the shape of a string. A time is a date with a time of day after it, in any zone or none.
func ofString(text string) *Shape {
	const form = "0000-00-00T00:00"
	i := 0
	for i < min(len(text), len(form)) && (text[i] == form[i] || form[i] == '0' && isDigit(text[i]) || form[i] == 'T' && text[i] == ' ') {
		i++
	}
	switch {
	case i == len(form) && len(text) <= len(time.RFC3339Nano):
		return aTime
	case i == len(time.DateOnly) && i == len(text):
		return aDate
	}
	return Scalar(String)
}

// labels are the names of fields that hold one of a few words which the tool has chosen, and its users have not.
var labels = []string{"status", "state", "type", "kind", "severity", "role", "visibility"}

func isLabel(key string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return len(label) == len(key) && strings.EqualFold(label, key) })
}

// ofLabel gives the shape of the string in such a field. Only a short word in ASCII has a case.
func ofLabel(text string) *Shape {
	const longest = 40
	if len(text) > longest || strings.ContainsFunc(text, func(r rune) bool { return r == '\\' || r > unicode.MaxASCII }) {
		return Scalar(String)
	}
	switch hasLower, hasUpper := strings.ContainsFunc(text, unicode.IsLower), strings.ContainsFunc(text, unicode.IsUpper); {
	case hasLower == hasUpper:
		return Scalar(String)
	case hasLower:
		return lowercase
	}
	return uppercase
}
