package callplan

import (
	"encoding/json"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Status says where a run stands, or whether a script passed its check.
type Status = state.Status

// The values of [Result.Status].
const (
	// Valid comes only from [Engine.Check].
	Valid Status = "valid"
	// Invalid means that the script was refused. Nothing was called, and there is no run.
	Invalid Status = "invalid"
	// Running means that the run has work to do, and this call did not see it through: another
	// process drives it, or will.
	Running = state.Running
	// Suspended means that the run waits for an answer or a time.
	Suspended = state.Suspended
	Done      = state.Done
	Failed    = state.Failed
	Cancelled = state.Cancelled
)

// A Result is a run as it stands, or the outcome of a check. Its JSON is what the command prints
// with --json.
type Result struct {
	Status Status `json:"status"`
	// Run is the run's id. It is empty if no run was made.
	Run    string `json:"run,omitempty"`
	Title  string `json:"title,omitempty"`
	DryRun bool   `json:"dryRun,omitempty"`
	// Owner and Labels are those that the run was started with.
	Owner  string            `json:"owner,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	// Mends is the run that this one corrects.
	Mends string `json:"mends,omitempty"`
	// Output is the script's result. It is empty for undefined.
	Output json.RawMessage `json:"output,omitempty"`
	// Error says why the run failed or was cancelled, or why a dry run stopped short.
	Error *state.Failure `json:"error,omitempty"`

	// Problems lists every reason why the script was refused.
	Problems plan.Problems `json:"problems,omitempty"`
	// Warnings lists what is likely a mistake in the script, which may also have Problems. See also [Options.Strict].
	Warnings []plan.Problem `json:"warnings,omitempty"`
	// Analysis is set by [Engine.Check].
	Analysis *Analysis `json:"analysis,omitempty"`

	// Questions lists what the run waits to be told. See [Engine.Answer].
	Questions []state.Question `json:"questions,omitempty"`
	// Foreseen lists the calls that are expected to ask later, if [Config.Foresight] is set. They can be
	// answered now, with the questions. Gaps lists the places where more may follow.
	Foreseen []state.Foreseen `json:"foreseen,omitempty"`
	Gaps     []state.Gap      `json:"gaps,omitempty"`
	// Calls lists every call to a tool, in the script's order, with what became of it.
	Calls []state.Call `json:"calls,omitzero"`
	// Jobs lists the calls that went on in the background, each as a run of its own.
	Jobs []exec.Job `json:"jobs,omitempty"`
	// Changes is set for an undo: what became of each write of the run that it undoes.
	Changes []Change `json:"changes,omitempty"`

	// Trail holds what the script logged and noted, and Progress what it last reported.
	Trail    []state.Remark `json:"trail,omitempty"`
	Progress *state.Remark  `json:"progress,omitempty"`
	// Wake is when a suspended run has work to do without an answer, and Expires when it gives up.
	Wake    time.Time `json:"wake,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

// Err gives [plan.Problems] for a script that was refused, a *[state.Failure] for a run that failed
// or was cancelled, and otherwise nil.
func (r *Result) Err() error {
	switch {
	case r.Status == Invalid:
		return r.Problems
	case r.Error != nil && r.Status != Done:
		return r.Error
	}
	return nil
}

// Next gives when a suspended run should be resumed if nobody answers. Zero means never.
func (r *Result) Next() time.Time {
	return (&exec.Result{Wake: r.Wake, Expires: r.Expires}).Next()
}

func resultOf(run *exec.Result) *Result {
	if run == nil {
		return nil
	}
	return &Result{
		Status: run.Status, Run: run.Run, Title: run.Title, DryRun: run.DryRun, Output: run.Output, Error: run.Error,
		Mends: run.Mends, Questions: run.Questions, Foreseen: run.Foreseen, Gaps: run.Gaps, Calls: run.Calls, Jobs: run.Jobs,
		Owner: run.Owner, Labels: run.Labels, Warnings: run.Warnings, Trail: run.Trail, Progress: run.Progress, Wake: run.Wake, Expires: run.Expires,
	}
}
