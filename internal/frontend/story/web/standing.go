package web

import (
	"fmt"
	"slices"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// quietFor is how long a running run must be silent to count as interrupted. A live driver renews its
// lease several times within it.
const quietFor = 15 * time.Second

// The tones of a standing, besides the statuses of a run. page.css gives each its colour.
const (
	toneWaiting     = "waiting"
	toneInterrupted = "interrupted"
	toneIncomplete  = "incomplete"
	toneNeutral     = "neutral"
)

// A standing is where a run stands, in a few words.
type standing struct {
	Tone  string `json:"tone"`
	Label string `json:"label"`
	// Until follows the label, in the browser's time zone.
	Until time.Time `json:"until,omitzero"`
}

func plainStanding(status state.Status, questions int, wake time.Time) standing {
	switch {
	case questions > 0:
		return standing{Tone: toneWaiting, Label: "needs you"}
	case status == state.Suspended && !wake.IsZero():
		return standing{Tone: toneNeutral, Label: "sleeps until", Until: wake}
	case status == state.Suspended:
		return standing{Tone: toneNeutral, Label: "paused"}
	}
	return standing{Tone: string(status), Label: string(status)}
}

// standingOf is green only for a run that did all that it set out to, and has not been undone. For an
// undo, changes are those of the run that it undoes.
func standingOf(record *state.Record, run *exec.Result, changes []callplan.Change) standing {
	told := ownStanding(record, run, changes)
	undone := lists.Filter(changes, isUndone)
	if run.Undoes == "" && len(undone) > 0 {
		told.Tone, told.Label = toneNeutral, told.Label+"; "+phrase.Count(len(undone), "change")+" undone since"
	}
	return told
}

func isUndone(c callplan.Change) bool { return c.Status == callplan.ChangeUndone }

func ownStanding(record *state.Record, run *exec.Result, changes []callplan.Change) standing {
	switch {
	case interrupted(record, run):
		return standing{Tone: toneInterrupted, Label: "interrupted"}
	case len(run.Questions) > 0 && !slices.ContainsFunc(run.Questions, func(q state.Question) bool { return q.Job == "" }):
		return standing{Tone: toneWaiting, Label: "waits for a job"}
	case run.Status != state.Done:
		return plainStanding(run.Status, len(run.Questions), run.Wake)
	case run.DryRun:
		return standing{Tone: toneNeutral, Label: "dry run"}
	case run.Undoes != "":
		return undoStanding(run.Run, changes)
	}
	if summary := endingOf(run).Summary; summary != "" {
		return standing{Tone: toneIncomplete, Label: "done, " + summary}
	}
	return plainStanding(run.Status, 0, time.Time{})
}

func undoStanding(undo string, changes []callplan.Change) standing {
	tried := lists.Filter(changes, func(c callplan.Change) bool { return c.UndoRun == undo })
	switch undone := len(lists.Filter(tried, isUndone)); {
	case undone == 0:
		return standing{Tone: string(state.Failed), Label: "nothing undone"}
	case undone < len(tried):
		return standing{Tone: toneIncomplete, Label: fmt.Sprintf("%d of %d undone", undone, len(tried))}
	}
	return plainStanding(state.Done, 0, time.Time{})
}

// interrupted reports whether a run has work to do, and no process is doing it.
func interrupted(record *state.Record, run *exec.Result) bool {
	recent := func(e state.Entry) bool { return time.Since(e.Time) <= quietFor }
	return run.Status == state.Running && time.Since(record.Updated) > quietFor && !slices.ContainsFunc(record.Inbox, recent)
}

// endingOf names the writes of a finished run that did not happen, or may not have.
func endingOf(run *exec.Result) present.Ending {
	if !run.Status.Finished() {
		return present.Ending{}
	}
	return present.EndingOf(&callplan.Result{Status: run.Status, Run: run.Run, Calls: run.Calls})
}
