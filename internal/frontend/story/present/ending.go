package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// An Ending is what a run's status alone would hide.
type Ending struct {
	// Summary is a few words for beside the status, as in "1 write failed, 2 writes declined". If there
	// are any, the run is not to be shown as a plain success.
	Summary string `json:"summary,omitempty"`
	// Troubles comes worst first.
	Troubles []Trouble `json:"troubles,omitempty"`
}

// A Trouble is the writes that came to one bad end. For an undo, they are those that it did not put back.
type Trouble struct {
	Status string `json:"status"`
	Title  string `json:"title"`
	List   List   `json:"list"`
}

// endingLength is how much of each value names a call.
const endingLength = 200

// EndingOf names the writes that were declined, failed, are uncertain or in conflict, and the reads that
// were declined. It leaves out a call that has an open question.
func EndingOf(result *callplan.Result) Ending {
	var ending Ending
	var parts []string
	add := func(status, brief, title string, calls []Call) {
		if len(calls) > 0 {
			parts, ending.Troubles = append(parts, brief), append(ending.Troubles, Trouble{status, title, New(calls, nil, endingLength)})
		}
	}
	if len(result.Changes) > 0 {
		mayBeUndone := func(c callplan.Change) bool {
			return (c.Status == callplan.ChangeUndone || c.Status == callplan.ChangeUncertain) && c.UndoRun == result.Run
		}
		if result.Status.Finished() && !slices.ContainsFunc(result.Changes, mayBeUndone) {
			parts = append(parts, "nothing was put back")
		}
		for _, status := range []callplan.ChangeStatus{
			callplan.ChangeUncertain, callplan.ChangeConflict, callplan.ChangeFailed, callplan.ChangeDeclined, callplan.ChangePermanent,
		} {
			calls := Changed(lists.Filter(result.Changes, func(c callplan.Change) bool { return c.Status == status }))
			count := phrase.Count(len(calls), "change")
			add(string(status), count+" "+strings.Replace(string(status), "conflict", "in conflict", 1), string(status)+": "+count, calls)
		}
	} else {
		for _, status := range []state.CallStatus{state.CallUncertain, state.CallFailed, state.CallDeclined} {
			calls := lists.Filter(result.Calls, func(c state.Call) bool {
				return c.Status == status && c.Question == nil && (!c.ReadOnly || status == state.CallDeclined)
			})
			noun := "write"
			if slices.ContainsFunc(calls, func(c state.Call) bool { return c.ReadOnly }) {
				noun = "call"
			}
			title := fmt.Sprint(phrase.Count(len(calls), noun), " ", status)
			add(string(status), title, title, Recorded(calls))
		}
	}
	ending.Summary = strings.Join(parts, ", ")
	return ending
}

// Changed gives the writes that an undo is about, each with why it has not been put back.
func Changed(changes []callplan.Change) []Call {
	return lists.Map(changes, func(c callplan.Change) Call {
		return Call{Key: c.Key, Tool: c.Tool, Line: c.Line, Args: c.Args, Note: c.Reason}
	})
}
