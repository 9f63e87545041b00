package suggest

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
)

// A call that fails throws, though some tools also report a failure in their answer. A script that tests a flag
// of success which the tool does not give takes each call for a failure, and it or its author may then make the call again.

var (
	successFlags = []string{"ok", "success", "successful", "succeeded", "isok", "issuccess", "issuccessful"}
	statusFields = []string{"status", "statuscode", "state", "code", "result", "outcome"}
	successWords = []string{"ok", "success", "successful", "succeeded"}
	explanations = []string{"reason", "message", "detail"}
	participles  = map[string]string{"send": "sent", "pay": "paid", "write": "written", "cancel": "cancelled", "submit": "submitted", "transfer": "transferred"}
)

// IsSuccessFlag reports whether a field of that name would say that a call of the tool went well, as ok does, or sent for send_mail.
func IsSuccessFlag(field, tool string) bool {
	folded := Fold(field)
	return slices.Contains(successFlags, folded) || slices.ContainsFunc(Words(tool[strings.LastIndexByte(tool, '.')+1:]), func(verb string) bool {
		return folded == strings.TrimSuffix(verb, "e")+"ed" && len(verb) > 2 || folded == participles[verb] && folded != ""
	})
}

// GoesOn reports whether the name of a tool or an action says that it is meant to be called again and again, as one that polls or takes the next is.
func GoesOn(name string) bool {
	return hasWord(name, []string{"get", "list", "read", "fetch", "query", "search", "status", "check", "poll", "wait", "pop", "pull", "receive", "dequeue", "next", "more", "scroll"})
}

// IsStatus reports whether a field of that name may hold a word or a number that says how a call went.
func IsStatus(field string) bool { return slices.Contains(statusFields, Fold(field)) }

// HoldsState reports whether a field of that name says which state its record is in, as status and connectionState do.
func HoldsState(field string) bool {
	folded := Fold(field)
	return strings.HasSuffix(folded, "status") || strings.HasSuffix(folded, "state")
}

// NamesState reports whether a flag of that name would say that a record is in a state, as isActive would for "ACTIVE".
func NamesState(flag, state string) bool {
	return state != "" && len(state) <= len(flag)+1 && (Fold(flag) == Fold(state) || Fold(flag) == "is"+Fold(state))
}

// IsSuccessWord reports whether a status of that text says that a call went well.
func IsSuccessWord(text string) bool { return slices.Contains(successWords, Fold(text)) }

// IsFailureWord reports whether a status of that text says that a call has failed.
func IsFailureWord(text string) bool {
	return slices.Contains([]string{"fail", "failed", "failure", "error"}, Fold(text))
}

// IsSetback reports whether it says that, or that the call is cancelled or yet to end.
func IsSetback(text string) bool {
	return IsFailureWord(text) || slices.Contains([]string{"canceled", "cancelled", "pending", "queued", "running"}, Fold(text))
}

// failureWords start the words and phrases by which tools say that they did not do what was asked. One that ends in a space is whole.
var failureWords = []string{"err ", "error", "fail", "cancel", "declin", "denied", "reject", "refus", "invalid", "unauthori", "forbidden", "conflict", "locked", "busy", "unavailable",
	"unable", "cannot", "could not", "not found", "no such", "timeout", "timed out", "rate limit", "ratelimit", "throttl", "too many", "exceed", "insufficient funds ", "retry", "try again"}

// SoundsLikeFailure reports whether a name or a text has such a word.
func SoundsLikeFailure(text string) bool {
	words := " " + strings.Join(Words(text), " ") + " "
	return slices.ContainsFunc(failureWords, func(start string) bool { return strings.Contains(words, " "+start) })
}

// HoldsOutcome reports whether a field of that name may hold a word, a code or a sentence that says how a call went.
func HoldsOutcome(field string) bool {
	last := lastWord(field)
	return IsStatus(field) || last == "status" || last == "msg" || slices.Contains(explanations, last) ||
		last == "code" && hasWord(field, []string{"http", "status", "response", "result", "return"})
}

// TellsOfFailure reports whether a field of that name is set only if something went wrong, as errorMessage and retry_after are.
// max_errors and failureThreshold are settings.
func TellsOfFailure(field string) bool {
	words, folded := Words(field), Fold(field)
	if IsError(field) || IsErrorCode(field) || folded == "errmsg" || strings.HasPrefix(folded, "retryafter") {
		return true
	}
	return len(words) > 0 && slices.Contains([]string{"err", "error", "failed", "failure", "failures", "unprocessed", "rejected"}, words[0]) &&
		(len(words) == 1 || HoldsOutcome(field) || slices.Contains([]string{"code", "messages", "text", "type", "description", "details", "count", "items"}, lastWord(field)))
}

// IsAboutCall reports whether a field of that name tells of a call, and is none of its data.
func IsAboutCall(field string) bool {
	return HoldsOutcome(field) || TellsOfFailure(field) || slices.Contains([]string{"requestid", "traceid"}, Fold(field))
}

// IsFailureFlag reports whether a field of that name says by being true that a call failed.
func IsFailureFlag(field string) bool {
	return slices.Contains([]string{"iserror", "timeout", "timedout", "busy", "throttled", "ratelimited", "declined", "denied"}, Fold(field))
}

// IsError reports whether a field of that name, at the top of an answer, has something in it only if the call failed.
func IsError(field string) bool {
	return slices.Contains([]string{"error", "errors", "usererrors"}, Fold(field))
}

// IsErrorCode reports whether a field of that name is 0 or empty unless the call failed.
func IsErrorCode(field string) bool {
	return slices.Contains([]string{"errorcode", "errcode", "errno"}, Fold(field))
}

// AreBothErrors reports whether one field may stand in for the other, as errorMessages may for error.
func AreBothErrors(a, b string) bool {
	words := []string{"error", "errors"}
	return hasWord(a, words) && hasWord(b, words)
}

// ListsErrors reports whether a field of that name tells what went wrong, as error and userErrors do.
func ListsErrors(field string) bool {
	return hasWord(field, []string{"error", "errors", "failed", "failures", "skipped", "unprocessed", "rejected"})
}

// CheckStatus is the note for a status that is offered in place of another, whose values the script has only guessed.
const CheckStatus = "Its values may differ too, so look at one before you test for it. A call that fails throws, so do not make this one again"

// A Verdict is a field by which an answer may itself say how the call went. Read spells what is to be tested of it.
type Verdict struct{ Field, Read string }

// Verdicts lists an answer's first few. certain reports that they are there for that, where a status may be that of
// the record which the call gives.
func Verdicts(fields []string, tool string, kindOf func(field string) Kind, inner func(field string) []string) (found []Verdict, certain bool) {
	var others []Verdict
	for _, field := range fields {
		switch kind := kindOf(field); {
		case IsSuccessFlag(field, tool):
			found = slices.Insert(found, 0, Verdict{field, field})
		case ListsErrors(field) && kind == List:
			found = append(found, Verdict{field, field + ".length"})
		case ListsErrors(field) && kind == Object && strings.HasSuffix(field, "s"): // An empty one counts as true too.
			found = append(found, Verdict{field, "Object.keys(…." + field + ").length"})
		case ListsErrors(field):
			found = append(found, Verdict{field, field})
		case kind == Object && (IsStatus(lastWord(field)) || len(fields) == 1):
			if i := slices.IndexFunc(inner(field), IsStatus); i >= 0 {
				others = append(others, Verdict{field, field + "." + inner(field)[i]})
			}
		case IsStatus(field) && kind != List, kind == Text && slices.Contains(explanations, Fold(field)):
			others = append(others, Verdict{field, field})
		}
	}
	if certain = found != nil; !certain {
		found = others
	}
	return found[:min(len(found), mostOffered)], certain
}

// OneOf spells the reads of some verdicts as a choice.
func OneOf(verdicts []Verdict) string {
	return "`" + strings.Join(lists.Map(verdicts, func(v Verdict) string { return v.Read }), "` or `") + "`"
}

// HowItWent says how to tell whether a call did its work, given its answer's [Verdicts].
func HowItWent(verdicts []Verdict, certain bool) string {
	switch named := OneOf(verdicts); {
	case len(verdicts) == 0:
		return "a call that fails throws, so use try and catch in place of the test"
	case certain:
		return "to tell how the call went, test its " + named
	default:
		return "test its " + named + " for a value that means failed or unfinished, if it can have one; any other failure throws"
	}
}

// sameWords has the words that tools use for one state.
var sameWords = [][]string{
	{"fail", "failed", "failure"}, {"success", "successful", "succeeded"}, {"complete", "completed"}, {"cancel", "canceled", "cancelled"},
	{"open", "opened"}, {"close", "closed"}, {"error", "errored"}, {"pass", "passed"}, {"warn", "warning"},
}

var plainSpelling = strings.NewReplacer("_", "", "-", "", " ", "", "ised", "ized")

// IsSameWord reports whether two short texts differ only in case, punctuation or as authorised and authorized do, or are
// words for one state, as failed and failure are. So one tells next to nothing of the data to someone who has written the other.
func IsSameWord(a, b string) bool {
	if max(len(a), len(b)) > longest || len(a) > len(b)+len("ful") {
		return false
	}
	a, b = plainSpelling.Replace(strings.ToLower(a)), plainSpelling.Replace(strings.ToLower(b))
	return a == b || slices.ContainsFunc(sameWords, func(words []string) bool { return slices.Contains(words, a) && slices.Contains(words, b) })
}
