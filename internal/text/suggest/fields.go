package suggest

import (
	"slices"
	"strings"
)

// A field that is no near miss may still be what a script meant, or may be about something else: data.id
// is an answer's id, and user.id is not. To offer the second would send a write to the wrong record.

var (
	identities = []string{"id", "uuid", "key", "number", "name", "title", "subject", "email"}
	wrappers   = []string{"data", "result", "response", "body", "payload", "value", "item", "record", "node", "output",
		"fields", "attributes", "properties", "meta", "metadata", "responsemetadata", "pagination", "paging", "pageinfo"}
	modifiers = []string{"next", "full", "display", "is", "has", "num", "total", "html", "web", "plain", "primary", "current"}
)

// IsRecord reports whether an object with these fields is one thing, such as a ticket, and not the
// envelope of a list. A list in a record is only a detail of it.
func IsRecord(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(identities, Fold(field)) })
}

// IsComplaint reports whether a field of that name tells what went wrong, and so is never an answer's content.
func IsComplaint(field string) bool {
	return field == "error" || field == "errors" || field == "warning" || field == "warnings"
}

// Wraps reports whether what is inside a field is about the same thing as the object that has it.
// owners are the names that the object goes by, such as its variable's and its tool's.
func Wraps(field string, owners ...string) bool {
	return slices.Contains(wrappers, Fold(field)) || isOwn(Fold(field), owners)
}

// Qualifies reports whether a field is another name for word, as next_cursor is for cursor, or issue_id for an
// issue's id. owners are as for [Wraps].
func Qualifies(field, word string, owners ...string) bool {
	before := strings.TrimSuffix(Fold(field), Fold(word))
	return EndsInWord(field, word) && (before == "" || slices.Contains(modifiers, before) || isOwn(before, owners))
}

// isOwn reports whether one of the owners ends in a folded word, as get_issue and issues do in "issue".
func isOwn(word string, owners []string) bool {
	return len(word) > 2 && slices.ContainsFunc(owners, func(owner string) bool {
		owner = Fold(owner)
		return strings.HasSuffix(owner, word) || strings.HasSuffix(owner, word+"s")
	})
}
