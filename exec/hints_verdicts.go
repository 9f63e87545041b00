package exec

import (
	"bytes"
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

// mayHaveFailed reports whether a call's answer says that it failed, or is short and has a word or an HTTP status that suggests so.
func mayHaveFailed(args, answer []byte) bool {
	const short = 1000
	if field, _ := failureIn(args, answer); field != "" || len(answer) > short {
		return field != ""
	}
	for v := range jsontree.Read(answer).All() {
		code, _ := strconv.Atoi(v.Text)
		isSet := !jsontree.IsEmpty(v.Text) && v.Text != "false" && v.Text != "0"
		isOwnText := v.Kind() == jsontree.String && !bytes.Contains(args, []byte(v.Text))
		if isSet && suggest.SoundsLikeFailure(v.Key) || isOwnText && suggest.SoundsLikeFailure(v.Unquoted) || suggest.IsStatus(v.Key) && code >= 400 && code < 600 {
			return true
		}
	}
	return false
}
