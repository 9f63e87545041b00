// Package story tells a run to a person. It holds what the subpackages terminal and web share.
//
// [Outline] and [Mermaid] draw a plan. Whatever a script or a tool wrote must pass through [Text], or
// one of the functions built on it, before it is shown.
package story

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// Headline gives the last note in a trail, if there is one. It is safe to show.
func Headline(trail []state.Remark) string {
	for _, remark := range slices.Backward(trail) {
		if remark.Kind == "note" {
			return Line(remark.Text)
		}
	}
	return ""
}

// A Counter says how many calls to a tool have been made. Tool is safe to show.
type Counter struct {
	Tool  string `json:"tool"`
	Calls int    `json:"calls"`
}

// Counters counts the calls that reached their tool, in the order of each tool's first call.
func Counters(calls []state.Call) []Counter {
	counters := []Counter{}
	made := lists.Filter(calls, func(c state.Call) bool { return c.Attempts > 0 })
	for _, group := range lists.GroupBy(made, func(c state.Call) string { return c.Tool }) {
		counters = append(counters, Counter{Tool: Line(group[0].Tool), Calls: len(group)})
	}
	return counters
}

// Status gives a call's status, with two more for a person: "reused" and "waiting".
func Status(call state.Call) string {
	switch {
	case call.Reused:
		return "reused"
	case call.Question != nil && call.Status != state.CallUncertain:
		return "waiting"
	}
	return string(call.Status)
}

// Why says why a run asks a question, and what the script said of the call. It is safe to show.
func Why(q state.Question) string {
	why := q.Reason
	if q.Purpose != "" && !strings.Contains(why, q.Purpose) {
		why += fmt.Sprintf(" (the script says: %s)", q.Purpose)
	}
	return Line(strings.TrimSpace(why))
}

// Permission says what let a call through, or who last answered about it. It is empty for a read that no rule
// covers, and is safe to show.
func Permission(call state.Call) string {
	switch p := call.Permit; {
	case call.Answer != nil:
		return Answered(call.Answer)
	case p == nil || p.Code == approve.CodeDefault:
		return ""
	case p.Code == approve.CodeRule:
		return fmt.Sprintf("allowed by policy rule %d", p.Rule)
	case p.Code == approve.CodeHook:
		return "allowed by the host"
	case p.Time.IsZero(): // a session of an older version does not say by whom
		return "always allowed"
	case p.Code == approve.CodeAlways:
		return Answered(&state.Answer{Choice: state.Always, By: p.By, Time: p.Time}) + ", in run " + Line(p.Run)
	default:
		return Answered(&state.Answer{Choice: state.Allow, By: p.By, Time: p.Time})
	}
}

// Terms says who may answer a question and by when, or nothing if there is no such limit.
func Terms(terms *state.Terms, deadline time.Time) string {
	var parts []string
	if terms != nil && len(terms.Approvers) > 0 {
		parts = append(parts, "only "+strings.Join(terms.Approvers, " or ")+" may answer")
	}
	if !deadline.IsZero() {
		parts = append(parts, "declined if not answered by "+deadline.Local().Format(time.DateTime))
	}
	return strings.Join(parts, "; ")
}

// Answered says who gave an answer and when, or nothing for nil. It is safe to show.
func Answered(a *state.Answer) string {
	if a == nil {
		return ""
	}
	text := map[state.Choice]string{
		state.Allow: "allowed", state.ForRun: "allowed for the rest of the run", state.Always: "always allowed",
		state.Deny: "denied", state.Supply: "answered",
	}[a.Choice]
	if a.By != "" {
		text += " by " + a.By
	}
	return Line(text + " at " + a.Time.Local().Format(time.DateTime))
}
