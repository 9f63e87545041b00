package exec

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/engine/consent"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// The codes of a [state.Failure] that the driver gives. Package sched has those of the script.
const (
	// These end a run, and no script can catch them.
	CodeSeconds   = "limit-seconds"
	CodeWaits     = "limit-waits"
	CodeResult    = "limit-result"
	CodeCancelled = "cancelled"
	CodeExpired   = "expired"
	CodeDiverged  = "diverged"

	// These are about one call. CodeDeclined is also that of a run that did not catch a refusal.
	CodeDeclined         = "declined"
	CodeDenied           = "denied"
	CodeInvalidArguments = "invalid-arguments"
	CodeInvalidAnswer    = "invalid-answer"
	CodeNoAnswer         = "no-answer"
	CodeServerError      = "server-error"
	CodeUnknownTool      = "unknown-tool"
	CodePanic            = "tool-panic"
	CodeUncertain        = "uncertain"
	CodeJobFailed        = "job-failed"

	// These are codes of a [state.Question] that only a person can answer, and [Request.Yes] does not.
	CodeServerChanged = consent.ServerChanged
	CodeMayRepeat     = consent.MayRepeat
)

// A Result is a run as it stands.
type Result struct {
	Status state.Status `json:"status"`
	Run    string       `json:"run"`
	Title  string       `json:"title,omitempty"`
	DryRun bool         `json:"dryRun,omitempty"`
	// Owner and Labels are those that the run was started with.
	Owner  string            `json:"owner,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	// Mends is the run that this one corrects, and Undoes the one whose writes it puts back.
	Mends  string `json:"mends,omitempty"`
	Undoes string `json:"undoes,omitempty"`
	// Output is the script's result. It is empty for undefined.
	Output json.RawMessage `json:"output,omitempty"`
	// Error says why the run failed or was cancelled, or why a dry run stopped short.
	Error     *state.Failure   `json:"error,omitempty"`
	Questions []state.Question `json:"questions,omitempty"`
	// Warnings are those of [Request.Warnings], until the shapes that the run learns add to them or refute some.
	Warnings []plan.Problem `json:"warnings,omitempty"`
	// Foreseen lists the calls that are expected to ask later, and Gaps the places where more may follow.
	Foreseen []state.Foreseen `json:"foreseen,omitempty"`
	Gaps     []state.Gap      `json:"gaps,omitempty"`
	// Calls lists every call to a tool, in the order in which the script made them.
	Calls []state.Call `json:"calls"`
	// Jobs lists the calls that went on in the background, each as a run of its own.
	Jobs []Job `json:"jobs,omitempty"`
	// Trail holds what the script logged and noted.
	Trail    []state.Remark `json:"trail,omitempty"`
	Progress *state.Remark  `json:"progress,omitempty"`
	// Wake is when a suspended run has work to do without an answer, and Expires when it gives up.
	Wake    time.Time `json:"wake,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

// A Job is a call that became a run of its own.
type Job struct {
	Run  string          `json:"run"`
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args"`
	Line int             `json:"line"`
	// Status, Error and Hint are those of the job's own run. A [Runner] reports from one record and leaves
	// them empty; the Engine fills them in. A hint tells of a write that is done, and whose answer says that it failed.
	Status state.Status   `json:"status,omitempty"`
	Error  *state.Failure `json:"error,omitempty"`
	Hint   string         `json:"hint,omitempty"`
}

// Next gives when a suspended run should be driven again if nobody answers. Zero means never.
func (r *Result) Next() time.Time { return earliest(r.Wake, r.Expires) }

// Report tells a record as a Result. A question whose answer is waiting in the inbox is no longer
// listed, and the run then counts as running.
func Report(record *state.Record) (*Result, error) {
	ledger, err := record.Ledger()
	if err != nil {
		return nil, err
	}
	result := report(&record.Origin, record.Standing, ledger)
	if len(record.Inbox) > 0 && !record.Status.Finished() {
		result.Status = state.Running
		result.Questions, result.Foreseen = unanswered(result.Questions, result.Foreseen, record.Inbox)
	}
	return result, nil
}

func report(origin *state.Origin, standing state.Standing, ledger *state.Ledger) *Result {
	r := &Result{
		Status: standing.Status, Run: origin.ID, Title: origin.Title, DryRun: origin.DryRun, Mends: origin.Mends, Undoes: origin.Undoes,
		Owner: origin.Owner, Labels: maps.Clone(origin.Labels), Questions: ledger.Questions(), Calls: make([]state.Call, 0, len(ledger.Calls)),
		Warnings: slices.Clone(warningsOf(origin, ledger)), Trail: slices.Clip(ledger.Trail), Progress: standing.Progress, Wake: standing.Wake, Expires: standing.Expires,
	}
	if standing.Status.Finished() {
		r.Output, r.Error = ledger.Result.Output, ledger.Result.Error
	} else if len(r.Questions) > 0 {
		r.Foreseen, r.Gaps = ledger.Foreseen(), ledger.Gaps
	}
	for _, c := range ledger.Calls {
		switch {
		case c.Job != "" && c.Attempts > 0:
			r.Jobs = append(r.Jobs, Job{Run: c.Job, Tool: c.Tool, Args: c.Redacted().Args, Line: c.Line})
		case !builtIn(c.Tool):
			r.Calls = append(r.Calls, c.Redacted())
		}
		if origin.Parent != "" { // a job's result is its call's answer
			r.Output = secret.ScrubJSON(r.Output, c.Args, c.Secret)
		}
	}
	return r
}

// unanswered drops the questions and the foreseen calls that a message in the inbox will close.
func unanswered(questions []state.Question, rows []state.Foreseen, inbox []state.Entry) ([]state.Question, []state.Foreseen) {
	if len(inbox) == 0 {
		return questions, rows
	}
	answered := map[string]bool{}
	for _, e := range inbox {
		switch e.Kind {
		case state.Ended:
			return nil, nil
		case state.Answered, state.AnsweredAhead:
			answered[e.Answer.Binding] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(questions), func(q state.Question) bool { return answered[q.Binding] }),
		slices.DeleteFunc(slices.Clone(rows), func(row state.Foreseen) bool { return answered[row.Binding] })
}

func builtIn(name string) bool { return strings.HasPrefix(name, "$") }

// earliest gives the earlier of two times, where zero means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
