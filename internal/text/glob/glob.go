// Package glob matches the patterns by which a policy and a config name tools and people.
package glob

import (
	"slices"
	"strings"
)

// Covers reports whether a pattern matches any of the names, such as the spellings of one tool.
func Covers(pattern string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return match(pattern, name) })
}

// match takes "*" as the only special character. path.Match would not do: it treats "/", "["
// and "\" specially, and tools have those in their names.
func match(pattern, name string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return head == name
	}
	name, ok := strings.CutPrefix(name, head)
	for ok {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}
