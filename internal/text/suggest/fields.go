package suggest

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
)

// A field that is no near miss may still be what a script meant, or may be about something else: data.id
// is an answer's id, and user.id is not. To offer the second would send a write to the wrong record.

var (
	identities = []string{"id", "uuid", "key", "number", "name", "title", "subject", "email", "sha"}
	wrappers   = []string{"data", "result", "response", "body", "payload", "value", "item", "record", "node", "output", "snippet",
		"fields", "attributes", "properties", "meta", "metadata", "responsemetadata", "pagination", "paging", "pageinfo"}
	listNames = []string{"items", "results", "rows", "list", "records", "entries", "values", "nodes", "hits", "matches", "elements", "objects"}
	// forms may stand before any word, and modifiers before one that is no identity: next_cursor, but not next_id.
	forms      = []string{"full", "display", "primary"}
	modifiers  = []string{"next", "is", "has", "html", "web", "plain", "current"}
	handles    = []string{"id", "uuid", "ts", "sha", "number", "url", "uri", "path"}
	totals     = []string{"total", "count", "totalcount", "totalresults", "totalitems", "totalsize", "totalelements", "totalrecords"}
	texts      = []string{"content", "contents", "text", "body", "data", "output", "stdout", "markdown", "html"}
	complaints = []string{"error", "errors", "warning", "warnings", "failed", "failures", "skipped"}
)

func isIdentity(field string) bool { return slices.Contains(identities, Fold(field)) }

// IsRecord reports whether an object with these fields is one thing, such as a ticket, and not the envelope of a
// list. A list in a record is only a detail of it. owners are the names that the object goes by, such as its
// variable's and its tool's.
func IsRecord(fields []string, owners ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return isIdentity(field) || Qualifies(field, "id", owners...) })
}

// IsEnvelope reports whether an object with these fields may be there to hold a list: it is no record, or it tells of further pages.
func IsEnvelope(fields []string, owners ...string) bool {
	return !IsRecord(fields, owners...) || slices.ContainsFunc(fields, func(field string) bool { return PagingOf(field) == Cursor || PagingOf(field) == MoreFlag })
}

// CountKeys is the hint for the length of a dictionary.
const CountKeys = "an object has no length; Object.keys(…).length counts its keys"

// InBlocks is the hint for a script that looks for its data in the whole of an MCP result.
const InBlocks = "its `content` is a list of blocks, so the data is likely in content[0].text; JSON.parse that if it holds JSON, or leave out any { raw: true }"

// MayBeInBlocks reports whether a field that an MCP result lacks may be one of its data, and is no optional part of such a result.
func MayBeInBlocks(field string) bool {
	return !IsResult([]string{field}) && field != "structuredContent" && !IsComplaint(field)
}

// IsResult reports whether an object with these fields may be an MCP result that has nothing but its blocks.
func IsResult(fields []string) bool { return hasOnly(fields, "content", "isError", "_meta") }

func hasOnly(fields []string, names ...string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return !slices.Contains(names, field) })
}

// IsTextBlock reports whether an object with these fields is a block of text, as the content of an MCP result has.
func IsTextBlock(fields []string) bool {
	return slices.Contains(fields, "type") && slices.Contains(fields, "text") && hasOnly(fields, "type", "text", "annotations", "_meta")
}

// IsComplaint reports whether a field of that name tells what went wrong, and so is never an answer's content.
func IsComplaint(field string) bool { return slices.Contains(complaints, field) }

// Wraps reports whether key, inside one of an object's fields, is about the same thing as the object.
func Wraps(field, key string, fields []string, owners ...string) bool {
	if strings.Contains(Fold(field), "meta") && (Fold(key) == "id" || Fold(key) == "status") { // Those may be the request's.
		return false
	}
	if (Fold(field) == "attributes" || strings.Contains(Fold(field), "meta")) && (Fold(key) == "type" || Fold(key) == "url") { // Those may be the table's.
		return false
	}
	if isIdentity(key) && IsRecord(fields, owners...) { // It has an identity of its own.
		return isOwn(Fold(field), owners)
	}
	return len(fields) == 1 && !IsComplaint(fields[0]) || IsWrapper(field, owners...)
}

// IsWrapper reports whether a field of that name would hold the object's own content, and not some other thing.
func IsWrapper(field string, owners ...string) bool {
	return slices.Contains(wrappers, Fold(field)) || isOwn(Fold(field), owners)
}

// IsPlainWord reports whether a name is one word, perhaps after "is" or "has", as one is that a script's author has guessed.
// A name such as pull_request more likely comes of knowing the tool.
func IsPlainWord(name string) bool {
	words := Words(name)
	return len(words) == 1 || len(words) == 2 && (words[0] == "is" || words[0] == "has")
}

// IsNeverOptional reports whether every record has a field of that name, if any of its kind has.
func IsNeverOptional(name string) bool {
	return slices.Contains([]string{"type", "status", "state"}, name)
}

// IsLikelyMeant reports whether a name that an object lacks is more likely a guess at one of its fields than an optional one,
// since it has a word of substance in common with a field, as due_date has with due_on.
func IsLikelyMeant(name string, fields []string) bool {
	singular := func(name string) []string {
		return lists.Map(Words(name), func(word string) string { return strings.TrimSuffix(word, "s") })
	}
	words := slices.DeleteFunc(singular(name), func(word string) bool {
		return len(word) < 3 || slices.Contains(timeWords, word) || slices.Contains(handles, word) || slices.Contains([]string{"name", "type", "count", "ha", "next", "page"}, word)
	})
	return !ListsErrors(name) && slices.ContainsFunc(fields, func(field string) bool {
		return slices.ContainsFunc(singular(field), func(word string) bool { return slices.Contains(words, word) })
	})
}

// HoldsFlag reports whether a boolean field of that name tends to be all that its object has to say.
func HoldsFlag(field string) bool {
	return slices.Contains([]string{"enabled", "checkbox", "checked", "value", "bool", "boolean", "booleanvalue", "boolvalue"}, Fold(field))
}

// OnlyWraps reports whether an object with these fields is there only to hold one of them.
func OnlyWraps(held string, fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return field != held && !IsHandle(field) && !TellsVariant(field) })
}

// IsHandle reports whether a field of that name is what a thing is found by, as an id or a URL is.
func IsHandle(field string) bool {
	return slices.ContainsFunc(handles, func(word string) bool { return Fold(field) == word || EndsInWord(field, word) })
}

// WantsIDOf reports whether an argument of a tool names the thing that goes by the owners' names, as ticket_id, or the id
// of close_ticket, does a ticket.
func WantsIDOf(argument, tool string, owners ...string) bool {
	if words := Words(argument); len(words) > 1 {
		return isOwn(words[len(words)-2], owners)
	}
	words := Words(tool)
	return len(words) > 0 && isOwn(words[len(words)-1], owners)
}

// IsTotal reports whether a field of that name counts all of a list, of which an answer may have only one page.
func IsTotal(field string) bool { return slices.Contains(totals, Fold(field)) }

// HoldsText reports whether a string field of that name tends to be what an answer was asked for, as a file's content is.
func HoldsText(field string) bool { return slices.Contains(texts, Fold(field)) }

// IsAnyList reports whether a name is one that an envelope might give its list, whatever that holds.
func IsAnyList(name string, owners ...string) bool {
	return IsWrapper(name, owners...) || slices.Contains(listNames, Fold(name))
}

// Qualifies reports whether a field is another name for word, as next_cursor is for cursor, or issue_id for an issue's id.
func Qualifies(field, word string, owners ...string) bool {
	before := strings.TrimSuffix(Fold(field), Fold(word))
	return EndsInWord(field, word) &&
		(before == "" || slices.Contains(forms, before) || slices.Contains(modifiers, before) && !isIdentity(word) && Fold(word) != "page" || isOwn(before, owners) || IsTotal(field))
}

// isOwn reports whether one of the owners ends in a folded word, as get_issue and issues do in "issue".
func isOwn(word string, owners []string) bool {
	return len(word) > 2 && slices.ContainsFunc(owners, func(owner string) bool {
		owner = Fold(owner)
		return strings.HasSuffix(owner, word) || strings.HasSuffix(owner, word+"s")
	})
}

// These words say where an answer's fields are not fixed by its tool.
var (
	// formChoosers pick what an answer holds as any word of an argument's name, and wholeChoosers only as all of it.
	formChoosers = []string{"sql", "query", "statement", "command", "script", "expression", "jq", "path", "file", "filename", "url", "uri", "endpoint",
		"table", "collection", "resource", "object", "entity", "sheet", "range", "database", "pipeline", "fields", "columns", "properties", "attributes",
		"select", "projection", "expand", "include", "embed", "with", "verbose", "verbosity", "detail", "details", "detailed", "full", "minimal",
		"metrics", "dimensions", "group", "aggregate", "aggregations"}
	wholeChoosers = []string{"key", "keys", "name", "type", "kind", "method", "action", "operation", "mode", "view", "format", "model", "index", "code", "part"}
	freeForm      = []string{"fields", "properties", "attributes", "metadata", "custom", "payload", "extra", "config", "settings", "options", "env",
		"labels", "annotations", "params", "parameters", "context", "details", "value", "values", "variables", "headers", "json", "content", "body"}
	variantTags = []string{"type", "subtype", "kind", "object", "event", "action", "role", "typename"}
)

// ChoosesForm reports whether an argument of that name may decide which fields an answer has, as a query does.
func ChoosesForm(argument string) bool {
	return slices.Contains(wholeChoosers, Fold(argument)) || hasWord(argument, formChoosers)
}

// IsFreeForm reports whether a field of that name tends to hold what each user or record defines for itself.
func IsFreeForm(field string) bool { return hasWord(field, freeForm) }

// TellsVariant reports whether a field of that name may say which other fields its object has.
func TellsVariant(field string) bool {
	return slices.Contains(variantTags, Fold(field)) || hasWord(field, variantTags[:1])
}

// SharesWord reports whether two names have a word in common, as size and size_bytes do.
func SharesWord(a, b string) bool { return hasWord(a, Words(b)) }

func hasWord(name string, words []string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return slices.Contains(words, word) })
}

// Unprefixed gives the field that a name asks about with "is" or "has", as isOnline does about online, or "".
func Unprefixed(name string, fields []string) string {
	words := Words(name)
	if len(words) < 2 || words[0] != "is" && words[0] != "has" {
		return ""
	}
	rest := strings.Join(words[1:], "")
	for _, field := range fields {
		if Fold(field) == rest {
			return field
		}
	}
	return ""
}
