package suggest

import (
	"slices"
	"strings"
)

// A call that fails throws. A script that also tests its answer for a flag of success, which the tool does not
// give, takes each call for a failure, and it or its author may then make the call again.

var (
	successFlags = []string{"ok", "success", "successful", "succeeded", "isok", "issuccess", "issuccessful"}
	statusFields = []string{"status", "statuscode", "code", "result"}
	successWords = []string{"ok", "success", "successful", "succeeded"}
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

// Verdict gives the field by which an answer does say how the call went, or "".
func Verdict(fields []string, tool string) string {
	for _, test := range []func(string) bool{
		func(field string) bool { return IsSuccessFlag(field, tool) },
		func(field string) bool { return Fold(field) == "status" || Fold(field) == "statuscode" },
		IsComplaint,
	} {
		if i := slices.IndexFunc(fields, test); i >= 0 {
			return fields[i]
		}
	}
	return ""
}
