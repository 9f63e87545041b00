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
	listNames = []string{"items", "results", "rows", "list", "records", "entries", "values", "nodes", "hits", "matches", "elements", "objects"}
	// forms may stand before any word, and modifiers before one that is no identity: next_cursor, but not next_id.
	forms      = []string{"full", "display", "primary"}
	modifiers  = []string{"next", "is", "has", "num", "total", "html", "web", "plain", "current"}
	complaints = []string{"error", "errors", "warning", "warnings", "failed", "failures", "skipped"}
)

func isIdentity(field string) bool { return slices.Contains(identities, Fold(field)) }

// IsRecord reports whether an object with these fields is one thing, such as a ticket, and not the envelope of a
// list. A list in a record is only a detail of it. owners are the names that the object goes by, such as its
// variable's and its tool's.
func IsRecord(fields []string, owners ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return isIdentity(field) || Qualifies(field, "id", owners...) })
}

// IsComplaint reports whether a field of that name tells what went wrong, and so is never an answer's content.
func IsComplaint(field string) bool { return slices.Contains(complaints, field) }

// Wraps reports whether key, inside one of an object's fields, is about the same thing as the object.
func Wraps(field, key string, fields []string, owners ...string) bool {
	if isIdentity(key) && IsRecord(fields, owners...) { // It has an identity of its own.
		return isOwn(Fold(field), owners)
	}
	return len(fields) == 1 && !IsComplaint(fields[0]) || IsWrapper(field, owners...)
}

// IsWrapper reports whether a field of that name would hold the object's own content, and not some other thing.
func IsWrapper(field string, owners ...string) bool {
	return slices.Contains(wrappers, Fold(field)) || isOwn(Fold(field), owners)
}

// IsAnyList reports whether a name is one that an envelope might give its list, whatever that holds.
func IsAnyList(name string, owners ...string) bool {
	return IsWrapper(name, owners...) || slices.Contains(listNames, Fold(name))
}

// Qualifies reports whether a field is another name for word, as next_cursor is for cursor, or issue_id for an issue's id.
func Qualifies(field, word string, owners ...string) bool {
	before := strings.TrimSuffix(Fold(field), Fold(word))
	return EndsInWord(field, word) &&
		(before == "" || slices.Contains(forms, before) || slices.Contains(modifiers, before) && !isIdentity(word) || isOwn(before, owners))
}

// isOwn reports whether one of the owners ends in a folded word, as get_issue and issues do in "issue".
func isOwn(word string, owners []string) bool {
	return len(word) > 2 && slices.ContainsFunc(owners, func(owner string) bool {
		owner = Fold(owner)
		return strings.HasSuffix(owner, word) || strings.HasSuffix(owner, word+"s")
	})
}
