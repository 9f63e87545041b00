package suggest

import (
	"slices"
	"strings"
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

// IsStatus reports whether a field of that name may hold a word or a number that says how a call went.
func IsStatus(field string) bool { return slices.Contains(statusFields, Fold(field)) }

// IsSuccessWord reports whether a status of that text says that a call went well.
func IsSuccessWord(text string) bool { return slices.Contains(successWords, Fold(text)) }

// ListsErrors reports whether a field of that name tells what went wrong, as error and userErrors do.
func ListsErrors(field string) bool {
	return IsComplaint(field) && !strings.HasPrefix(field, "warning") || EndsInWord(field, "errors") || EndsInWord(field, "error")
}

// Verdicts lists the first few fields by which an answer may itself say how the call went, the likeliest first. Each
// is spelled as it is to be tested.
func Verdicts(fields []string, tool string, kindOf func(field string) Kind) (found []string) {
	for _, test := range []func(string, Kind) bool{
		func(field string, _ Kind) bool { return IsSuccessFlag(field, tool) },
		func(field string, _ Kind) bool { return ListsErrors(field) },
		func(field string, kind Kind) bool { return IsStatus(field) && kind != Object && kind != List },
		func(field string, kind Kind) bool {
			return kind == Flag || kind == Text && slices.Contains(explanations, Fold(field))
		},
	} {
		for _, field := range fields {
			kind := kindOf(field)
			if !test(field, kind) {
				continue
			} else if kind == List {
				field += ".length"
			}
			if !slices.Contains(found, field) {
				found = append(found, field)
			}
		}
	}
	return found[:min(len(found), mostOffered)]
}

// HowItWent says how to tell whether a call did its work, given its answer's [Verdicts].
func HowItWent(verdicts []string) string {
	if len(verdicts) == 0 {
		return "a call that fails throws, so use try and catch in place of the test"
	}
	return "to tell how the call went, test its `" + strings.Join(verdicts, "` or `") + "`"
}
