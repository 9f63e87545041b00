package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// longestText bounds an output on the page. Arguments are never cut in a question.
const longestText = 100_000

// A runView is a run as the page draws it. Every string is safe to show, and JSON values are text,
// so that the browser can neither reorder their keys nor round their numbers.
type runView struct {
	summary
	Session   string          `json:"session,omitempty"`
	Undoes    string          `json:"undoes,omitempty"`
	Parent    string          `json:"parent,omitempty"`
	DryRun    bool            `json:"dryRun,omitempty"`
	Resumable bool            `json:"resumable,omitempty"`
	Fault     string          `json:"fault,omitempty"`
	Headline  string          `json:"headline,omitempty"`
	Progress  *state.Remark   `json:"progress,omitempty"`
	Counters  []story.Counter `json:"counters"`
	// Attempts counts the times that a call was started, which is more than the calls if one was tried again.
	Attempts  int            `json:"attempts"`
	Approvals approvalsView  `json:"approvals"`
	Questions []questionView `json:"questions"`
	// Unmade holds the writes of a finished run that did not happen, or may not have.
	Unmade []present.Trouble `json:"unmade"`
	// Planned holds the calls that a dry run did not make.
	Planned *present.List  `json:"planned,omitempty"`
	Output  string         `json:"output,omitempty"`
	Error   *state.Failure `json:"error,omitempty"`
	Script  string         `json:"script,omitempty"`
	Outline []story.Branch `json:"outline"`
	Calls   []callRow      `json:"calls"`
	Jobs    []jobRow       `json:"jobs"`
	Trail   []state.Remark `json:"trail"`
	Reply   string         `json:"reply,omitempty"`
	Undo    undoView       `json:"undo"`
}

type jobRow struct {
	Run      string   `json:"run"`
	Tool     string   `json:"tool"`
	Standing standing `json:"standing"`
}

func (p *Page) read(r *http.Request) (*state.Record, *exec.Result, error) {
	record, err := p.engine.Export(r.Context(), r.PathValue("run"))
	if err != nil {
		return nil, nil, err
	}
	run, err := exec.Report(record)
	if err == nil {
		countAttempts(run.Calls, record.Journal)
	}
	return record, run, err
}

// countAttempts leaves out of each call's attempts the times that it only went on, after waiting for a
// sign-in, a poll or the answer to its server's question.
func countAttempts(calls []state.Call, journal []state.Entry) {
	waited, wentOn := map[string]bool{}, map[string]int{}
	for _, e := range journal {
		if e.Kind == state.Asked {
			waited[e.Key] = e.Question.Kind == state.Event
		} else if e.Kind == state.Started && waited[e.Key] {
			waited[e.Key] = false
			wentOn[e.Key]++
		}
	}
	for i, call := range calls {
		calls[i].Attempts = max(call.Attempts-wentOn[call.Key], min(call.Attempts, 1))
	}
}

func (p *Page) showRun(r *http.Request) (any, error) {
	record, run, err := p.read(r)
	if err != nil {
		return nil, err
	}
	view := viewOf(record, run)
	if fault, ok := p.faults.Load(run.Run); ok && !run.Status.Finished() {
		view.Fault = story.Text(fault.(string))
	}
	var changes []callplan.Change
	if run.Status.Finished() {
		if changes, err = p.engine.Changes(r.Context(), cmp.Or(record.Undoes, run.Run)); err != nil {
			view.Fault = story.Text(err.Error())
		}
	}
	view.Standing, view.Approvals = standingOf(record, run, changes), p.approvalsOf(run)
	view.Jobs = lists.Map(run.Jobs, func(job exec.Job) jobRow {
		told, _ := p.listedStanding(r.Context(), state.Summary{Run: job.Run})
		return jobRow{Run: job.Run, Tool: story.Line(job.Tool), Standing: told}
	})
	view.Undo = undoViewOf(changes, record.Undoes != "")
	if record.Undoes != "" {
		changes, view.Output, view.Unmade = nil, "", []present.Trouble{} // Undo tells in words what became of each change
	}
	view.Calls = callRows(run.Calls, changes)
	for i, row := range view.Calls {
		if view.Resumable && row.Status == string(state.CallRunning) {
			view.Calls[i].Status = toneInterrupted
		}
	}
	return view, nil
}

func viewOf(record *state.Record, run *exec.Result) runView {
	view := runView{
		summary: summary{Run: run.Run, Status: run.Status, Title: titleOf(record), Created: record.Created, Waiting: len(run.Questions)},
		Session: story.Line(record.Session), Undoes: record.Undoes, Parent: record.Parent, DryRun: run.DryRun,
		Resumable: interrupted(record, run),
		Headline:  story.Headline(run.Trail), Counters: story.Counters(run.Calls),
		Questions: questionsOf(run), Trail: lists.Map(run.Trail, safeRemark), Unmade: append([]present.Trouble{}, endingOf(run).Troubles...),
		Output: valueText(run.Output), Script: story.Text(record.Script), Reply: story.Text(record.Reply),
	}
	for _, call := range run.Calls {
		view.Attempts += call.Attempts
	}
	if planned := lists.Filter(run.Calls, func(c state.Call) bool { return c.Status == state.CallPlanned }); len(planned) > 0 {
		view.Planned = new(present.New(present.Recorded(planned), nil, present.Whole))
	}
	if run.Progress != nil {
		view.Progress = new(safeRemark(*run.Progress))
	}
	if e := run.Error; e != nil {
		view.Error = &state.Failure{Code: story.Line(e.Code), Message: story.Text(e.Message), Line: e.Line}
	}
	if decoded, err := plan.Decode(record.Plan); err == nil {
		view.Outline = story.Outline(decoded, record.Script, slices.Concat(run.Calls, waitsOf(record)), run.Foreseen)
	}
	return view
}

// titleOf names a run that has no title by the tools that it can call. It gives "" if there are none.
func titleOf(record *state.Record) string {
	if record.Title != "" {
		return story.Line(record.Title)
	}
	decoded, err := plan.Decode(record.Plan)
	if err != nil {
		return ""
	}
	var tools []string
	var collect func([]story.Branch)
	collect = func(branches []story.Branch) {
		for _, b := range branches {
			if b.Kind == "call" && !slices.Contains(tools, b.Label) {
				tools = append(tools, b.Label)
			}
			collect(b.Branches)
		}
	}
	collect(story.Outline(decoded, "", nil, nil))
	return phrase.Few(tools, 2)
}

// waitsOf gives a run's timers and events, which its result does not list among its calls.
func waitsOf(record *state.Record) (waits []state.Call) {
	ledger, err := record.Ledger()
	if err != nil {
		return nil
	}
	for _, c := range ledger.Calls {
		if c.Tool == plan.Sleep && c.Order == 0 && !record.Status.Finished() {
			c.Status = toneWaiting
		}
		if c.Tool == plan.Sleep || c.Tool == plan.Event {
			waits = append(waits, *c)
		}
	}
	return waits
}

func safeRemark(remark state.Remark) state.Remark {
	remark.Kind, remark.Text = story.Line(remark.Kind), story.Text(remark.Text)
	return remark
}

func valueText(value []byte) string {
	if value = present.WithoutImages(value); len(value) > longestText {
		return fmt.Sprintf("%s\n\n(%d bytes in all; callplan show prints them)", story.Glimpse(value, longestText), len(value))
	}
	return story.Readable(value)
}
