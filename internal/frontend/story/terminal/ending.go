package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// A Run is a result with the script that its lines refer to.
type Run struct {
	*callplan.Result
	Script string
}

// How many writes of one status an ending lists, and how many that went wrong. [Printer.Story] lists them all.
const (
	mostRows     = 10
	mostTroubles = 100
)

// Trail writes what a script logged and noted.
func (p *Printer) Trail(trail []state.Remark) {
	for _, remark := range trail {
		p.linef("%s %s", p.paint(dim, story.Line(remark.Kind)+":"), hang(remark.Text))
	}
}

// Ending says how a run stands: the writes that went wrong, its headline, its error, what became of its
// other writes, and what to do next.
func (p *Printer) Ending(run Run) {
	if warning := notice.Breaker(run.Calls); warning != "" {
		p.linef("%s", p.paint(yellow, story.Line(warning)))
	}
	ending := present.EndingOf(run.Result)
	for _, trouble := range ending.Troubles {
		p.calls(p.paint(cmp.Or(troubleTones[trouble.Status], yellow), trouble.Title), trouble.List.Calls, mostTroubles)
	}
	if headline := story.Headline(run.Trail); headline != "" {
		p.linef("%s", p.paint(bold, headline))
	}
	p.failure(run)
	hints, _ := notice.Hints(run.Trail)
	p.Trail(hints)
	if len(run.Changes) == 0 { // they tell what became of an undo's calls
		p.writes(run)
	}
	p.Changes(slices.DeleteFunc(slices.Clone(run.Changes), func(c callplan.Change) bool {
		return slices.ContainsFunc(ending.Troubles, func(t present.Trouble) bool { return t.Status == string(c.Status) })
	}))
	if reuse := notice.Reuse(run.Calls, run.Mends); reuse != "" {
		p.linef("%s", story.Line(reuse))
	}
	if run.Run == "" {
		return
	}
	p.statusLine(run.Result)
	switch {
	case run.Status == callplan.Running:
		p.Say("  Another process has the run. If that one has died, it can be taken over in a few seconds.")
		p.Suggest("follow it", "resume", "--wait", run.Run)
	case run.Status == callplan.Suspended && !run.Wake.IsZero() && !notice.IsDeadline(run.Wake, run.Questions):
		p.Say("  It has a timer for %s.", run.Wake.Local().Format(time.DateTime))
		p.Suggest("wait for it", "resume", "--wait", run.Run)
	case run.Status == callplan.Failed && !run.DryRun && len(run.Changes) == 0 && slices.ContainsFunc(run.Calls, isChange):
		p.Suggest("mend it", "run", "FILE", "--mend", run.Run)
		p.Suggest("undo it", "undo", run.Run)
	}
}

func isChange(c state.Call) bool { return !c.ReadOnly && c.Status == state.CallDone }

func (p *Printer) statusLine(result *callplan.Result) {
	parts := []string{p.paint(tone(result.Status), string(result.Status)), "run " + result.Run}
	if summary := present.EndingOf(result).Summary; summary != "" {
		if parts = append(parts, p.paint(yellow, summary)); result.Status == callplan.Done {
			parts[0] = p.paint(yellow, string(result.Status))
		}
	}
	if result.DryRun {
		parts[1] = "dry " + parts[1]
	}
	if counters := countersText(story.Counters(result.Calls)); counters != "" {
		parts = append(parts, counters)
	}
	reused := lists.Filter(result.Calls, func(c state.Call) bool { return c.Reused })
	if len(reused) > 0 {
		parts = append(parts, phrase.Count(len(reused), "call")+" reused")
	}
	p.linef("%s", strings.Join(parts, p.paint(dim, " · ")))
}

func (p *Printer) failure(run Run) {
	if run.Error == nil {
		return
	}
	label := p.paint(red, "error")
	if run.Status != callplan.Failed {
		label = p.paint(yellow, "stopped")
	}
	if run.Error.Line > 0 {
		label += fmt.Sprintf(" at line %d", run.Error.Line)
	}
	p.linef("%s: %s %s", label, hang(run.Error.Message), p.paint(dim, "["+story.Line(run.Error.Code)+"]"))
	p.excerpt(run.Script, run.Error.Line, 0)
}

var troubleTones = map[string]style{string(state.CallFailed): red}

// writes lists the writes that did not go wrong. Unless the run did, it leaves out what is done or asked
// about. Those of a dry run are its whole point, so all are shown.
func (p *Printer) writes(run Run) {
	all := run.DryRun || run.Status == callplan.Failed || run.Status == callplan.Cancelled
	calls := slices.DeleteFunc(slices.Clone(run.Calls), func(c state.Call) bool {
		troubled := c.Status == state.CallUncertain || c.Status == state.CallFailed || c.Status == state.CallDeclined
		return c.ReadOnly && c.Status != state.CallPlanned || troubled || !all && (c.Status == state.CallDone || c.Question != nil)
	})
	for _, group := range lists.GroupBy(calls, story.Status) {
		title := p.paint(tone(group[0].Status), story.Status(group[0])+": "+phrase.Count(len(group), "call"))
		if !run.DryRun {
			p.calls(title, present.Recorded(group), mostRows)
			continue
		}
		list := present.New(present.Recorded(group), nil, longestValue)
		p.linef("%s", title)
		p.list(Run{}, list, func(row present.Row) string { return byNumber(list)(row) + " " + byKey(row) })
		if list.Cut {
			p.Suggest("see in full", "show", run.Run, "KEY")
		}
	}
	if run.DryRun {
		p.list(Run{}, present.New(nil, run.Gaps, longestValue), nil)
	}
}

// calls names the first of some calls by their keys, under a title.
func (p *Printer) calls(title string, calls []present.Call, most int) {
	const longest = 200
	p.linef("%s", title)
	p.list(Run{}, present.New(calls[:min(len(calls), most)], nil, longest), byKey)
	if len(calls) > most {
		p.linef("  and %d more", len(calls)-most)
	}
}

func (p *Printer) status(call state.Call) string {
	return p.paint(tone(call.Status), pad(story.Status(call), len(state.CallNotStarted)))
}

// Changes says what undoing has done, or would do, to each of a run's writes.
func (p *Printer) Changes(changes []callplan.Change) {
	for _, group := range lists.GroupBy(changes, func(c callplan.Change) callplan.ChangeStatus { return c.Status }) {
		title := p.paint(bold, fmt.Sprintf("%s: %s", group[0].Status, phrase.Count(len(group), "change")))
		if group[0].Status == callplan.ChangeUndone || group[0].Status == callplan.ChangeUndoing {
			p.linef("%s", title)
		} else {
			p.calls(title, present.Changed(group), len(group))
		}
	}
}
