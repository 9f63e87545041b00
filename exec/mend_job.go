package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/runid"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A job's call can be made again by a mend of the job, or by a mend of the script that started it. Neither
// sees what the other did. So the job's is refused after the script's, and the script's asks after the job's.
// Each is stored only if the other has still not begun, so one of two that start at once comes after the other.

// checkNotReplaced fails if run is a job, or comes from one, that a mend of its script has left behind. It gives
// [unseenWrites] if a write of the plan that mends run may have been made elsewhere all the same.
func (r *Runner) checkNotReplaced(ctx context.Context, run *state.Record, mend *plan.Valid, assumed *assumptions) (unseen []state.Entry, _ error) {
	doubt := func(tool, format string, args ...any) {
		unseen = append(unseen, unseenWrites(tool, fmt.Sprintf(format, args...)))
	}
	for seen := map[string]bool{}; !seen[run.ID]; {
		seen[run.ID] = true
		job, _, err := lineage.Back(ctx, r.store, run)
		if job.Parent == "" && runid.IsJob(job.Mends) { // Only its id is left of the job.
			doubt(anyTool, "the job %s was deleted with its script, and a mend of that may have made the call", job.Mends)
		}
		if err != nil || job.Parent == "" {
			return unseen, err
		}
		if decision, _ := handedDecision(&job.Origin); decision.Code == CodeMayRepeat {
			doubt(anyTool, "the job %s had to ask whether its call was made before", job.ID)
		}
		script, err := lineage.ScriptOf(ctx, r.store, job)
		switch {
		case err != nil:
			return nil, err
		case script.Run == "":
			doubt(anyTool, "run %s, which started the job %s, was deleted, and a mend of it may have made the call", job.Parent, job.ID)
			return unseen, nil
		case script.Replaced:
			return nil, r.mendedError(ctx, fmt.Sprintf("run %q is a job of run %q", job.ID, job.Parent), script.Run)
		case !script.Tries[len(script.Tries)-1].Status.Finished():
			doubt(anyOtherCall, "this run mends only the job %s, and run %s, which started it, has not ended and may make this write too", job.ID, script.Run)
		case sharesAWrittenTool(mend, script.Tries, job.ID):
			doubt(anyOtherCall, "this run mends only the job %s, and does not know the other writes of run %s; to reuse those, mend that run", job.ID, script.Run)
		}
		assumed.unmended = append(assumed.unmended, script.Run)
		run = script.Tries[0] // which may itself mend a job
	}
	return unseen, nil
}

// sharesAWrittenTool reports whether a plan calls the tool of a write, other than the job's, that any of the runs has issued or inherited.
func sharesAWrittenTool(valid *plan.Valid, runs []*state.Record, job string) bool {
	called := map[string]bool{anyTool: true, anyOtherCall: true}
	for _, s := range graph.Of(valid).Calls {
		called[s.Tool] = !builtIn(s.Tool)
	}
	other := func(e state.Entry) bool { return called[e.Tool] && !e.ReadOnly && e.Job != job }
	return slices.ContainsFunc(runs, func(run *state.Record) bool {
		return slices.ContainsFunc(run.Journal, other) || slices.ContainsFunc(run.Earlier, other)
	})
}

// These stand as the tool of an earlier call for writes that are not known. No call matches them. After anyTool any write
// may be a repeat, and after anyOtherCall only one that matches nothing.
const anyTool, anyOtherCall = "*", "*other"

// unseenWrites gives such a call.
func unseenWrites(tool, reason string) state.Entry {
	return state.Entry{Kind: state.Settled, Time: now(), Tool: tool, Status: state.CallUncertain, Error: &state.Failure{Message: reason}}
}

// noteJob puts in e what became of the call of its job, and gives the job's record. It gives nil if the job has
// not ended, or if it is gone, in which case nobody knows whether a write was made.
func (r *Runner) noteJob(ctx context.Context, owner string, e *state.Entry) (*state.Record, error) {
	e.Status = state.CallNotStarted
	job, err := r.jobOf(ctx, owner, e)
	switch {
	case err != nil:
		return nil, err
	case job == nil:
		if e.Job = ""; !e.ReadOnly {
			e.Status = state.CallUncertain
		}
		return nil, nil
	case !job.Status.Finished():
		return nil, nil
	}
	ledger, err := job.Ledger()
	if err != nil {
		return nil, err
	}
	if len(ledger.Calls) == 0 {
		e.Job = ""
	} else {
		noteOutcome(e, ledger.Calls[0])
	}
	return job, nil
}

// jobOf loads the job of an earlier call. It gives nil if that was deleted, even if another job now has its id.
func (r *Runner) jobOf(ctx context.Context, owner string, e *state.Entry) (*state.Record, error) {
	job, err := lineage.Load(ctx, r.store, e.Job, owner)
	if job == nil || err != nil {
		return nil, err
	}
	p, err := plan.Decode(job.Plan)
	if err != nil || job.Parent == "" || len(p.Steps) != 1 || p.Steps[0].Call != e.Tool {
		return nil, nil
	}
	// A yes in advance may have corrected the arguments, and the job has only the corrected ones.
	if decision, _ := handedDecision(&job.Origin); !sameJSON(job.Input, e.Args) && !isInAdvance(decision.Permit) {
		return nil, nil
	}
	return job, nil
}

// isDoubtedJob reports whether a call that is not awaited may have been made by the mended run, and has no job to take over.
// The run makes it itself if a person says so, and so must not end before that.
func isDoubtedJob(c *call) bool {
	return c.request.Job && c.Job == "" && c.earlier != nil && c.earlier.Status == state.CallUncertain
}

// stoppingJob adds to the precondition of a write, which may be nil. If the write is made in place of a job that had not
// ended, that job is brought to its end first. If it has made the call by then, its answer is taken instead.
func (d *driver) stoppingJob(c *call, then precondition) precondition {
	if c.earlier == nil || c.earlier.Job == "" {
		return then
	}
	latest, owner := *c.earlier, d.origin.Owner
	waited := latest.Status == state.CallNotStarted && c.doubts == 1 // as far as the person knows
	return func(ctx context.Context) func() {
		err := d.runner.endJob(ctx, owner, &latest)
		switch {
		case err != nil:
			return func() { d.broken = err }
		case latest.Status == state.CallDone:
			return func() {
				c.earlier = &latest
				d.takeEarlier(c)
			}
		case latest.Status == state.CallUncertain && waited:
			return func() {
				d.askIfMade(c, "the job "+c.earlier.Job+" has since been deleted, or has ended without an answer")
			}
		case then != nil:
			return then(ctx)
		}
		return nil
	}
}

// endJob lets the job of an earlier call go as far as it can, cancels it if it then waits, and notes its outcome in e.
func (r *Runner) endJob(ctx context.Context, owner string, e *state.Entry) error {
	job, err := r.jobOf(ctx, owner, e)
	if job != nil {
		job, err = r.awaitJob(ctx, job.ID, func(*state.Record) error { return nil })
	}
	if err == nil && job != nil && !job.Status.Finished() {
		_, err = r.Cancel(ctx, job.ID, byCallplan)
	}
	if err == nil {
		_, err = r.noteJob(ctx, owner, e)
	}
	return err
}

// renewJobs takes from the variables that a mend inherits each job that did not succeed, if a mend of
// the script that started it has left another in the session. The mend then awaits that one.
func (r *Runner) renewJobs(ctx context.Context, o *state.Origin, names []string) error {
	jobs := lists.Filter(names, func(name string) bool { return o.Variables[name].Job != "" })
	if jobs == nil {
		return nil
	}
	session, err := r.store.SessionOf(ctx, o.Owner, o.Session)
	if err != nil {
		return err
	}
	for _, name := range jobs {
		switch renewed, err := r.standsFor(ctx, session.Variables[name], o.Variables[name]); {
		case renewed:
			delete(o.Variables, name)
		case err != nil && !errors.Is(err, state.ErrNotFound):
			return err
		}
	}
	return nil
}

// standsFor reports whether the job now is a further try of the job old.
func (r *Runner) standsFor(ctx context.Context, now, old state.Variable) (bool, error) {
	if now.Job == "" || now.Job == old.Job {
		return false, nil
	}
	job, err := r.store.Load(ctx, old.Job)
	if err != nil || !job.Status.Finished() || job.Status == state.Done {
		return false, err
	}
	run, err := r.store.Load(ctx, now.Run)
	if err != nil {
		return false, err
	}
	_, mended, err := lineage.Back(ctx, r.store, run)
	return slices.Contains(mended, old.Run), err
}
