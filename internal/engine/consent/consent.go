// Package consent says which questions a yes to all answers.
package consent

import "github.com/callplan/callplan/state"

// The codes of the approvals that only a person can give.
const (
	ServerChanged = "server-changed"
	MayRepeat     = "may-repeat"
)

// By is who a record says has given such an answer.
const By = "yes to all"

// Covers reports whether a yes to all answers a question.
func Covers(q *state.Question) bool {
	return q.Kind == state.Approval && q.Code != ServerChanged && q.Code != MayRepeat && !q.Terms.NeedsPerson()
}
