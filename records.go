package callplan

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

// Show gives a run as it stands, and changes nothing. The error may be [state.ErrNotFound],
// [state.ErrDamaged] or [state.ErrNewer], as for every method that takes a run's id.
func (e *Engine) Show(ctx context.Context, run string) (*Result, error) {
	record, err := e.runner.Load(ctx, run)
	if err != nil {
		return nil, err
	}
	report, err := exec.Report(record)
	return e.complete(ctx, report, err)
}

// Runs lists the runs in the store, newest first. After [state.ErrDamaged] the listing goes on.
func (e *Engine) Runs(ctx context.Context) iter.Seq2[state.Summary, error] { return e.store.Runs(ctx) }

// Find lists the runs that a query picks, newest first. Its cost does not grow with the runs that have other
// owners or labels, or, if it asks for other statuses, with those that are done. Break out of the loop at the
// end of a page, and go on later with [state.Query.After]. After [state.ErrDamaged] the listing goes on.
func (e *Engine) Find(ctx context.Context, query state.Query) iter.Seq2[state.Summary, error] {
	return e.store.Find(ctx, query)
}

// Events lists the stored events whose number is above after, in order, up to the newest. They tell of each
// question that opens or closes and each run that ends, whichever process drove it.
func (e *Engine) Events(ctx context.Context, after uint64) iter.Seq2[state.RunEvent, error] {
	return e.store.Events(ctx, after)
}

// Subscribe passes handle each stored event, in order and at least once, until ctx ends. The store keeps the
// place of the subscriber with that name, so it goes on after a restart, and in one process at a time. A new
// name starts at the oldest event. If handle fails, the same event is tried again, at least once a minute.
func (e *Engine) Subscribe(ctx context.Context, name string, handle func(context.Context, state.RunEvent) error) {
	e.runner.Subscribe(ctx, name, handle)
}

// Export gives all that is known of a run. Marshal it with encoding/json to keep it anywhere.
func (e *Engine) Export(ctx context.Context, run string) (*state.Record, error) {
	return e.runner.Load(ctx, run)
}

// Import stores an exported run, so that this Engine can go on with it. The error may be
// [state.ErrExists]. Never let two copies of a run go on: each would make the remaining calls.
func (e *Engine) Import(ctx context.Context, record *state.Record) error {
	if record == nil {
		return errors.New("there is no record to import")
	}
	return e.store.Import(ctx, record)
}

// Maintain looks after the store's runs until ctx ends. It fires timers and deadlines, cancels what has expired,
// prunes if asked to, and takes up the runs whose process has died and those with an answer that nobody has
// acted on. It then drains the runs in the background, and returns once they have stopped. A host that stays up
// calls it once, on a goroutine, in each of its processes.
func (e *Engine) Maintain(ctx context.Context, options exec.Maintenance) {
	e.runner.Maintain(ctx, options)
}

// Sweep cancels the suspended runs that have expired, and resumes in the background those whose
// timer or poll is due. With a [Config.Fleet], whose own timers do this, it does nothing. [Engine.Maintain]
// does this and more.
func (e *Engine) Sweep(ctx context.Context) error {
	return e.runner.Sweep(ctx)
}

// Prune deletes the runs that finished before the time, and the sessions that nothing has used since.
// It gives the ids of the runs. Those that have expired are cancelled first, and so finish now.
func (e *Engine) Prune(ctx context.Context, before time.Time) ([]string, error) {
	return e.runner.Prune(ctx, before)
}

// Delete deletes a finished run with its jobs, its undos and their events, and gives their ids. It leaves the
// run's session, and any run that mends it. The error may be [state.ErrInUse].
func (e *Engine) Delete(ctx context.Context, run string) ([]string, error) {
	if _, err := e.runner.Load(ctx, run); errors.Is(err, state.ErrNotFound) { // it also stores a run that has just begun
		return nil, err
	}
	return e.store.Delete(ctx, run)
}

// DeleteOwner cancels an owner's unfinished runs, and then deletes all of that owner's runs, with their
// events and sessions, as [state.Store.DeleteOwner] does. It gives the ids of the runs. After an error, call it again.
func (e *Engine) DeleteOwner(ctx context.Context, owner string) ([]string, error) {
	if owner != "" {
		for run, err := range e.Find(ctx, state.Query{Owner: owner, Status: []state.Status{Running, Suspended}}) {
			if err == nil {
				_, err = e.Cancel(ctx, run.Run)
			}
			if err != nil && !errors.Is(err, state.ErrDamaged) && !errors.Is(err, state.ErrNotFound) {
				return nil, err
			}
		}
	}
	return e.store.DeleteOwner(ctx, owner)
}

// complete gives a run's Result, with how its jobs stand, or with the changes if it is an undo.
func (e *Engine) complete(ctx context.Context, run *exec.Result, err error) (*Result, error) {
	result := resultOf(run)
	if err != nil {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	if e.describeJobs(ctx, result.Jobs); run.Undoes == "" {
		return result, nil
	}
	result.Output = nil // Changes says the same, and more
	if result.Changes, err = e.Changes(ctx, run.Undoes); errors.Is(err, state.ErrNotFound) {
		err = nil // the run that it undid was pruned
	}
	return result, err
}

// gateWait is the longest that a result waits for its new jobs to meet the gate.
const gateWait = 2 * time.Second

// describeJobs says how each job stands. A call that merely lacks its await is a job too, and would
// otherwise wait for a person, or be denied, behind a run that is done. A job whose record cannot
// be read, such as one that was pruned, is left without a status.
func (e *Engine) describeJobs(ctx context.Context, jobs []exec.Job) {
	if len(jobs) == 0 {
		return
	}
	waiting, stop := context.WithTimeout(ctx, gateWait)
	defer stop()
	for i := range jobs {
		for range timing.StorePolls(waiting) {
			record, err := e.runner.Load(ctx, jobs[i].Run)
			if err != nil {
				break
			}
			job, err := exec.Report(record)
			if err != nil {
				break
			}
			jobs[i].Status, jobs[i].Error = job.Status, job.Error
			if hints, _ := notice.Hints(job.Trail); len(hints) > 0 && job.Status == Done {
				jobs[i].Hint = hints[0].Text
			}
			dispatched := len(job.Calls) > 0 && job.Calls[0].Status == state.CallRunning
			if job.Status != Running || dispatched || time.Since(record.Created) > gateWait {
				break
			}
		}
	}
}
