// Package notice words what both a model and a person must be told of a run's calls, and of its tools.
package notice

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// Breaker warns that the circuit breaker stopped calls, or is empty if it did not. A script that
// catches their errors ends as done, with a result that looks whole.
func Breaker(calls []state.Call) string {
	var tools []string
	for _, c := range calls {
		if c.Error != nil && c.Error.Code == approve.CodeCircuitOpen && c.Attempts == 0 {
			tools = append(tools, c.Tool)
		}
	}
	if len(tools) == 0 {
		return ""
	}
	return fmt.Sprintf("The circuit breaker opened after repeated failures, and stopped %s to %s, so the result may be incomplete.",
		phrase.Count(len(tools), "call"), strings.Join(lists.Union(tools), ", "))
}

// Reuse says how many of the done writes were taken from the mended run. It is empty if there are
// none, or if mended is.
func Reuse(calls []state.Call, mended string) string {
	var reused, made int
	for _, c := range calls {
		switch {
		case c.ReadOnly || c.Status != state.CallDone:
		case c.Reused:
			reused++
		default:
			made++
		}
	}
	if mended == "" || reused+made == 0 {
		return ""
	}
	return fmt.Sprintf("Writes reused from run %s: %d. Made by this run: %d.", mended, reused, made)
}

// Hints parts a trail into what callplan has to tell the script's author, and the rest.
func Hints(trail []state.Remark) (hints, rest []state.Remark) {
	for _, remark := range trail {
		if remark.Kind == "hint" {
			hints = append(hints, remark)
		} else {
			rest = append(rest, remark)
		}
	}
	return hints, rest
}

// IsDeadline reports whether a run wakes for the deadline of one of its questions, and not for a timer.
func IsDeadline(wake time.Time, questions []state.Question) bool {
	return !wake.IsZero() && slices.ContainsFunc(questions, func(q state.Question) bool { return q.Deadline.Equal(wake) })
}

// Unattended is the message of a no that a client gave by itself. Such a no is not told as a person's.
const Unattended = `the client refused at once, so the user may not have seen the question. If it cannot show forms, ` +
	`the user can set "elicitation": false in callplan's config, and answer in a terminal or on the page`

// Unmounted starts the warning that says why a script tool cannot be used.
func Unmounted(name string) string { return fmt.Sprintf("script tool %q: ", name) }
