// Package undo works out what became of a run's writes, and makes the runs that put them back.
package undo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/state"
)

// Status is the ChangeStatus of package callplan, which explains its values.
type Status string

const (
	untried   Status = "undoable"
	undoing   Status = "undoing"
	undone    Status = undoplan.Undone
	conflict  Status = "conflict"
	failed    Status = "failed"
	declined  Status = "declined"
	uncertain Status = "uncertain"
	permanent Status = "cannot be undone"
)

// Open reports whether an undo would try a write that has the status.
func (s Status) Open() bool { return s == untried || s == conflict || s == failed || s == declined }

// A History is a run's writes, read together with the runs that undo them.
type History struct {
	registry *registry.Registry
	Record   *state.Record
	// Writes are newest first.
	Writes []*Write
	// later holds the writes of the runs that went on from this one by mending it.
	later []*Write
	// unfinished is the undo run that has not ended, if any, and nextID the id of the next one.
	unfinished, nextID string
	// questions are the open ones of the unfinished undo.
	questions []state.Question
}

// A Write is a Change of package callplan, with what it takes to put it back.
type Write struct {
	Key, Tool       string
	Args            json.RawMessage
	Line            int
	Status          Status
	Reason, UndoRun string

	call *state.Call
	// subject is the arguments of the read that looks for a conflict, if there is one.
	subject json.RawMessage
	task    undoplan.Task
	// mostCalls is the most calls that it takes to put the write back.
	mostCalls int
}

// ShownArgs gives Args without its secrets.
func (w *Write) ShownArgs() json.RawMessage { return secret.Hide(w.Args, w.call.Secret) }

func (w *Write) settle(status Status, reason string) { w.Status, w.Reason = status, reason }

// Load reads a run with its undos, and the runs that mend it with theirs.
func Load(ctx context.Context, runner *exec.Runner, store *state.Store, r *registry.Registry, run string) (*History, error) {
	record, err := runner.Load(ctx, run)
	if err != nil {
		return nil, err
	}
	h, err := historyOf(ctx, runner, r, record)
	if err != nil {
		return nil, err
	}
	tries, err := lineage.Forward(ctx, store, record)
	if err != nil {
		return nil, err
	}
	for _, record := range tries[1:] {
		mend, err := historyOf(ctx, runner, r, record)
		if err != nil {
			return nil, err
		}
		for _, w := range mend.Writes {
			w.task.Key += " of run " + record.ID // for the reason of a hold
		}
		h.later = append(h.later, mend.Writes...)
	}
	h.previewHolds()
	return h, nil
}

// historyOf is Load without the runs that mend the run, and without the holds.
func historyOf(ctx context.Context, runner *exec.Runner, r *registry.Registry, record *state.Record) (_ *History, err error) {
	h := &History{registry: r, Record: record}
	if h.Writes, err = writesOf(ctx, runner, record); err != nil {
		return nil, err
	}
	var undos []*state.Record
	if undos, h.nextID, err = lineage.Undos(ctx, runner.Load, record.ID); err != nil {
		return nil, err
	}
	for _, undo := range undos {
		if err := h.read(undo); err != nil {
			return nil, err
		}
	}
	assess(r, record, h.Writes)
	return h, nil
}

func writesOf(ctx context.Context, runner *exec.Runner, record *state.Record) ([]*Write, error) {
	ledger, err := record.Ledger()
	if err != nil {
		return nil, err
	}
	inherited := map[string]bool{}
	for i := range record.Journal {
		if e := &record.Journal[i]; e.Kind == state.Issued && e.Reused {
			inherited[e.Key] = true
		}
	}
	var writes []*Write
	for _, c := range ledger.Calls {
		w := &Write{Key: c.Key, Tool: c.Tool, Args: c.Args, Line: c.Line, Status: untried, call: c}
		if c.Job != "" && c.Attempts > 0 {
			if w.call, err = callOfJob(ctx, runner, record.ID, c); err != nil {
				return nil, err
			}
		}
		made := w.call.Status == state.CallDone || w.call.Status == state.CallUncertain || w.call.Status == state.CallRunning
		if !made || w.call.ReadOnly || c.Tool[0] == '$' {
			continue
		}
		if reason := whyPermanent(record, w.call); reason != "" {
			w.settle(permanent, reason)
		} else if inherited[c.Key] && w.call.Before != nil {
			w.settle(permanent, fmt.Sprintf("run %s may have made the call already, so the read before it may not show the old state", record.Mends))
		}
		writes = append(writes, w)
	}
	at := func(w *Write) time.Time { return cmp.Or(w.call.Settled, w.call.Started) }
	slices.SortStableFunc(writes, func(a, b *Write) int {
		if a.call.Job == "" && b.call.Job == "" && a.call.Order > 0 && b.call.Order > 0 {
			return b.call.Order - a.call.Order // the clock may have been set back
		}
		return at(b).Compare(at(a))
	})
	return writes, nil
}

// callOfJob gives a call that became a job, as the job's own record has it.
func callOfJob(ctx context.Context, runner *exec.Runner, parent string, c *state.Call) (*state.Call, error) {
	job, err := runner.Load(ctx, c.Job)
	if errors.Is(err, state.ErrNotFound) {
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	ledger, err := job.Ledger()
	if err != nil || len(ledger.Calls) == 0 {
		return c, err
	}
	made := *ledger.Calls[0]
	made.Job, made.Reused = c.Job, job.Parent != parent
	return &made, nil
}

// whyPermanent says what in the record rules out undoing a call from this run.
func whyPermanent(record *state.Record, c *state.Call) string {
	missed := func(s *state.Snapshot) bool { return s != nil && s.Missed }
	switch {
	case record.Undoes != "":
		return "an undo is not itself undone"
	case record.Parent != "":
		return fmt.Sprintf("it is a job of run %s; undo that run", record.Parent)
	case c.Reused:
		return fmt.Sprintf("it was made before this run mended run %s; undo that run", record.Mends)
	case c.Status != state.CallDone:
		return "it is not known whether the call took effect"
	case missed(c.Before):
		return "the read before the call gave no answer: " + c.Before.Error
	case missed(c.After):
		return "the read after the call gave no answer: " + c.After.Error
	}
	return ""
}

// read takes in what an undo run did.
func (h *History) read(undo *state.Record) error {
	run, err := undoplan.Open(&undo.Origin)
	if err != nil {
		return err
	}
	ledger, err := undo.Ledger()
	if err != nil {
		return err
	}
	run.Track(ledger)
	pending := untried
	if !undo.Status.Finished() {
		h.unfinished, h.questions, pending = undo.ID, ledger.Questions(), undoing
	}
	verdicts := map[string]undoplan.Verdict{}
	if undo.Result != nil {
		for _, v := range undoplan.Verdicts(undo.Result.Output) {
			verdicts[v.Key] = v
		}
	}
	writes := map[string]*Write{}
	for _, w := range h.Writes {
		writes[w.Key] = w
	}
	for i, batch := range run.Batches {
		for j := range batch {
			task := &batch[j]
			w := writes[task.Key]
			if w == nil {
				continue
			}
			v := verdicts[task.Key]
			w.UndoRun = undo.ID
			w.settle(cmp.Or(Status(v.Status), pending), v.Reason)
			switch {
			case len(task.Inverses) > 0:
				w.heedInverse(task)
			case w.Status != conflict && w.Status != permanent && (w.Status != failed || len(task.Reads) == 0):
			case task.Unchecked() != "": // the plan took a read without an answer for one that found nothing
				w.settle(failed, task.Unchecked())
			default:
				if hold := run.Hold(task, i, 0); hold != "" {
					w.settle(conflict, hold)
				}
			}
		}
	}
	return nil
}

// conflictCheck is who said no, in version 1, to an inverse whose conflict arose during its question.
const conflictCheck = "the check for conflicts"

// heedInverse corrects the plan's verdict by the calls of the inverse, which are the authority.
func (w *Write) heedInverse(task *undoplan.Progress) {
	wrote := false
	for _, c := range task.Inverses {
		switch {
		case c.Status == state.CallUncertain:
			w.settle(uncertain, "it is not known whether "+c.Tool+" took effect")
			return
		case task.Failure() != "":
			w.settle(uncertain, fmt.Sprintf("%s may have failed, by the `%s` in its answer", c.Tool, task.Failure()))
		case c.Status == state.CallDone && !task.Scripted():
			w.settle(undone, "")
		case c.Status == state.CallDone:
			wrote = wrote || !c.ReadOnly
		case c.Error == nil, task.Scripted() && c.ReadOnly && len(task.Inverses) > 1:
		case c.Status == state.CallFailed && task.Scripted() && c.Attempts > 0: // the script may have caught it
		case c.Status == state.CallFailed:
			w.settle(failed, c.Error.Message)
		case c.Error.Code == undoplan.CodeConflict:
			w.settle(conflict, c.Error.Message)
		case c.Answer != nil && c.Answer.By == conflictCheck:
			w.settle(conflict, c.Answer.Message)
		default:
			w.settle(declined, c.Error.Message)
		}
	}
	if wrote && w.Status.Open() {
		w.settle(uncertain, "the script tool that puts it back stopped after a write. "+w.Reason)
	}
}
