package exec

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file reads in an answer whether its call failed, although that gave no error.

// failureIn gives the field by which a call's answer says that it failed, with its JSON, or "". One that the call sent does not count.
func failureIn(args, answer []byte) (field, value string) {
	if !bytes.HasPrefix(answer, []byte("{")) || !bytes.Contains(answer, []byte("false")) && !bytes.Contains(answer, []byte("rror")) {
		return "", ""
	}
	for key, part := range jsontree.Parts(string(answer)) {
		switch isFlag := suggest.IsSuccessFlag(key, ""); {
		case !isFlag && !suggest.IsError(key) || jsontree.Read(args).Member(key) != nil:
		case isFlag && part == "false":
			return key, part
		case isFlag && part == "true":
			return "", ""
		case !isFlag && !jsontree.IsEmpty(part):
			field, value = key, part
		}
	}
	return field, value
}

// mayHaveFailed reports whether a call's answer says that it failed, or has a word or a code that suggests so, and no status of success.
func mayHaveFailed(args, answer []byte) bool {
	const mostBytes, shortText = 64 << 10, 200 // An answer that tells of a failure is short, and so is its message.
	if field, _ := failureIn(args, answer); field != "" || len(answer) > mostBytes {
		return field != ""
	}
	whole := jsontree.Read(answer)
	if slices.ContainsFunc(whole.Members(), func(v *jsontree.Value) bool { return suggest.IsStatus(v.Key) && suggest.IsSuccessWord(v.Str()) }) {
		return false
	}
	for v := range whole.All() {
		code, _ := strconv.Atoi(v.Text)
		isSet := !jsontree.IsEmpty(v.Text) && v.Text != "false" && v.Text != "0"
		isMessage := v.Kind() == jsontree.String && len(v.Text) <= shortText && !bytes.Contains(args, []byte(v.Text))
		if isSet && suggest.SoundsLikeFailure(v.Key) || isMessage && suggest.SoundsLikeFailure(v.Unquoted) || suggest.IsStatus(v.Key) && (code < 0 || code >= 400) {
			return true
		}
	}
	return false
}
