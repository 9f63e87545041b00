// Package verdict reads in an answer whether its call failed, although that gave no error.
package verdict

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// mostBytes bounds the answers that are looked into. One that only tells how its call went is short.
const mostBytes = 64 << 10

// A Failure is the field by which an answer says that its call failed, and that field's JSON. The zero value is none.
type Failure struct{ Field, Value string }

// FailureIn looks at the top of a call's answer. A field that the call sent does not count.
func FailureIn(args, answer []byte) (found Failure) {
	if !bytes.HasPrefix(answer, []byte("{")) || !slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(answer, []byte(sign)) }) {
		return found
	}
	var status Failure
	hasData := false // The status of a record is its own.
	for key, part := range jsontree.Parts(string(answer)) {
		isFlag, isError := suggest.IsSuccessFlag(key, ""), tellsOfError(key, part)
		isFailed := suggest.IsStatus(key) && suggest.IsFailureWord(part)
		hasData = hasData || !suggest.HoldsOutcome(key) && !suggest.TellsOfFailure(key) && !jsontree.IsEmpty(part)
		switch {
		case !isFlag && !isError && !isFailed || jsontree.Read(args).Member(key) != nil:
		case isFlag && part == "false":
			return Failure{key, part}
		case isFlag && part == "true":
			return Failure{}
		case isFailed:
			status = Failure{key, part}
		case isError && !jsontree.IsEmpty(part):
			found = Failure{key, part}
		}
	}
	if found.Field == "" && !hasData {
		return status
	}
	return found
}

// tellsOfError reports whether a member of an answer says that its call failed, unless it is empty.
func tellsOfError(key, json string) bool {
	return suggest.IsError(key) || suggest.IsErrorCode(key) && json != "0" && json != `"0"` || json[0] == '[' && suggest.IsFailureWord(key)
}

// signs has a part of the text of each answer with a [Failure].
var signs = []string{"false", "rror", "RROR", "errcode", "errno", "ail", "FAIL"}

// IsIn reports whether some JSON has the same field with the same value, at any depth.
func (f Failure) IsIn(data json.RawMessage) bool {
	if f.Field == "" {
		return false
	}
	value := jsontree.Read([]byte(f.Value)).Canonical()
	for v := range jsontree.Read(data).All() {
		if v.Key == f.Field && bytes.Equal(v.Canonical(), value) {
			return true
		}
	}
	return false
}

// MayHaveFailed reports whether the answer of a tool's call has a [Failure], or else a sign of one and none of success.
func MayHaveFailed(tool string, args, answer []byte) bool {
	if failure := FailureIn(args, answer); failure.Field != "" || len(answer) > mostBytes {
		return failure.Field != ""
	}
	whole := jsontree.Read(answer)
	return whole != nil && !slices.ContainsFunc(whole.Members(), tellsOfSuccess) && hasSign(whole, tool, args)
}

func tellsOfSuccess(v *jsontree.Value) bool {
	return suggest.IsStatus(v.Key) && suggest.IsSuccessWord(v.Str()) || suggest.IsSuccessFlag(v.Key, "") && v.Text == "true"
}

// hasSign looks only where a tool says how a call went: in a bare text, a message, a status or a flag. Any other
// field is data, and so is all that is in a list.
func hasSign(v *jsontree.Value, tool string, args []byte) bool {
	const shortText = 200
	code, _ := strconv.Atoi(v.Text)
	switch {
	case v.Text == "false":
		return suggest.IsSuccessFlag(v.Key, tool)
	case jsontree.IsEmpty(v.Text) || v.Text == "0":
		return false
	case suggest.TellsOfFailure(v.Key), v.Text == "true" && suggest.IsFailureFlag(v.Key):
		return true
	case v.Kind() == jsontree.String:
		return (v.Key == "" || suggest.HoldsOutcome(v.Key)) && len(v.Text) <= shortText && !bytes.Contains(args, []byte(v.Text)) && suggest.SoundsLikeFailure(v.Unquoted)
	}
	return suggest.HoldsOutcome(v.Key) && (code < 0 || 400 <= code && code < 600) ||
		slices.ContainsFunc(v.Members(), func(member *jsontree.Value) bool { return hasSign(member, tool, args) })
}

// A Status is a field by which an answer may say how its call went. Its value is a string or a float64.
type Status struct {
	Field string
	Value any
}

// Statuses lists those at the top of an answer, and one level further in.
func Statuses(answer []byte) (all []Status) {
	if !bytes.HasPrefix(answer, []byte("{")) || len(answer) > mostBytes {
		return nil
	}
	for _, part := range jsontree.Read(answer).Members() {
		for _, v := range append([]*jsontree.Value{part}, part.Members()...) {
			switch code, err := strconv.ParseFloat(v.Text, 64); {
			case !suggest.IsStatus(v.Key):
			case err == nil:
				all = append(all, Status{v.Key, code})
			case v.Kind() == jsontree.String:
				all = append(all, Status{v.Key, v.Unquoted})
			}
		}
	}
	return all
}
