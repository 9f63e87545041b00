// Package verdict reads in an answer whether its call failed, although that gave no error.
package verdict

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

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
	// A status of success outweighs a code, a list or another status. A record's status is its own.
	var code, status Failure
	var isFine, hasData bool
	for key, part := range jsontree.Parts(string(answer)) {
		isFlag, isError, isCode := suggest.IsSuccessFlag(key, ""), suggest.IsError(key), countsFailures(key, part)
		isWord := part[0] == '"' && suggest.IsStatus(key)
		isFailed := isWord && suggest.IsFailureWord(part)
		isFine = isFine || isWord && suggest.IsSuccessWord(part)
		hasData = hasData || !suggest.IsAboutCall(key) && !jsontree.IsEmpty(part)
		switch {
		case !isFlag && !isError && !isCode && !isFailed || jsontree.Read(args).Member(key) != nil:
		case isFlag && part == "false":
			return Failure{key, part}
		case isFlag && part == "true":
			return Failure{}
		case isFailed:
			status = Failure{key, part}
		case isCode:
			code = Failure{key, part}
		case isError && !jsontree.IsEmpty(part):
			found = Failure{key, part}
		}
	}
	switch {
	case isFine:
		return found
	case hasData:
		return cmp.Or(found, code)
	}
	return cmp.Or(found, code, status)
}

// countsFailures reports whether a member of an answer is the code of an error, or a list of what has failed.
func countsFailures(key, json string) bool {
	if !suggest.IsErrorCode(key) {
		return json[0] == '[' && suggest.IsFailureWord(key) && !jsontree.IsEmpty(json)
	}
	if code, err := strconv.Atoi(strings.Trim(json, `"`)); err == nil {
		return code != 0 && code/100 != 2
	}
	return json[0] == '"' && suggest.SoundsLikeFailure(json) && !strings.HasPrefix(suggest.Fold(json), "noerr")
}

// signs has a part of the text of each answer with a [Failure].
var signs = []string{"false", "rr", "RR", "ail", "AIL"}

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

// HasFailed reports whether an answer has a [Failure], or a status that is plainly one, as that of a payment may be.
func HasFailed(args, answer []byte) bool {
	return FailureIn(args, answer).Field != "" || slices.ContainsFunc(Statuses(answer), func(status Status) bool {
		word, _ := status.Value.(string)
		return suggest.IsFailureWord(word) && !bytes.Contains(args, []byte(word))
	})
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
	if strings.Contains(suggest.Fold(v.Key), "status") && !bytes.Contains(args, []byte(v.Text)) { // Digits in any other text may be data.
		code, _ = strconv.Atoi(strings.Trim(v.Text, `"`))
	}
	switch {
	case v.Text == "false":
		return suggest.IsSuccessFlag(v.Key, tool)
	case jsontree.IsEmpty(v.Text) || v.Text == "0":
		return false
	case suggest.TellsOfFailure(v.Key), v.Text == "true" && suggest.IsFailureFlag(v.Key):
		return true
	case v.Kind() == jsontree.String && code == 0:
		return (v.Key == "" || suggest.HoldsOutcome(v.Key)) && len(v.Text) <= shortText && !bytes.Contains(args, []byte(v.Text)) && suggest.SoundsLikeFailure(v.Unquoted)
	}
	return suggest.HoldsOutcome(v.Key) && (code < 0 || 400 <= code && code < 600) ||
		slices.ContainsFunc(v.Members(), func(member *jsontree.Value) bool { return hasSign(member, tool, args) })
}

// A Status is a field by which an answer may say how its call went. Its value is a string or a float64.
type Status struct {
	// Holder is the field that has it, or "" at the top.
	Holder, Field string
	Value         any
}

// Statuses lists those at the top of an answer, and one level further in.
func Statuses(answer []byte) (all []Status) {
	if !bytes.HasPrefix(answer, []byte("{")) || len(answer) > mostBytes {
		return nil
	}
	for _, part := range jsontree.Read(answer).Members() {
		holder := ""
		for _, v := range append([]*jsontree.Value{part}, part.Members()...) {
			switch code, err := strconv.ParseFloat(v.Text, 64); {
			case !suggest.IsStatus(v.Key):
			case err == nil:
				all = append(all, Status{holder, v.Key, code})
			case v.Kind() == jsontree.String:
				all = append(all, Status{holder, v.Key, v.Unquoted})
			}
			holder = part.Key
		}
	}
	return all
}
