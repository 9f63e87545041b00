package locale

import (
	"cmp"
	"slices"
	"strings"
)

// extensionKeys gives the option that each key of a tag's -u- extension stands for.
var extensionKeys = map[string]string{
	"ca": "calendar", "co": "collation", "hc": "hourCycle", "kf": "caseFirst", "kn": "numeric", "nu": "numberingSystem",
}

// HasExtension reports whether the tag that counts has a -u- extension.
func (q Request) HasExtension() bool {
	return len(q.Locales) > 0 && strings.Contains(strings.ToLower(q.Locales[0]), "-u-")
}

// withExtension takes the extension off the first tag, and lets it supply the options that are not given.
func (q Request) withExtension() Request {
	if len(q.Locales) == 0 || isMalformed(q.Locales[0]) {
		return q
	}
	tag, extension, found := strings.Cut(strings.ToLower(q.Locales[0]), "-u-")
	if !found {
		return q
	}
	asked := map[string]string{}
	for words := strings.Split(extension, "-"); len(words) > 0; {
		name, value := extensionKeys[words[0]], "true"
		if words = words[1:]; len(words) > 0 && len(words[0]) > 2 {
			value, words = words[0], words[1:]
		}
		if name == "" || name == "hourCycle" && !slices.Contains(hourCycles, value) {
			return q // No locale has that tag.
		}
		asked[name] = cmp.Or(asked[name], value)
	}
	given := q.Options
	q.Locales = append([]string{tag}, q.Locales[1:]...)
	q.Options = func(name string) (Option, bool) {
		if given != nil {
			if o, ok := given(name); ok {
				return o, true
			}
		}
		return Option{Text: asked[name], Truthy: asked[name] == "true", fromTag: true}, asked[name] != ""
	}
	return q
}
