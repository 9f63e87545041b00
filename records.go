package callplan

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/callplan/callplan/exec"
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
	return e.account(ctx, report, err)
}

// Runs lists the runs in the store, newest first. After [state.ErrDamaged] the listing goes on.
func (e *Engine) Runs(ctx context.Context) iter.Seq2[state.Summary, error] { return e.store.Runs(ctx) }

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

// Sweep cancels the suspended runs that have expired, and resumes in the background those whose
// timer or poll is due. A host that stays up calls it every few seconds. With a [Config.Fleet], whose own
// timers do this, it does nothing.
func (e *Engine) Sweep(ctx context.Context) error {
	return e.runner.Sweep(ctx)
}

// Prune deletes the runs that finished before the time, and the sessions that nothing has used since.
// It gives the ids of the runs. Those that have expired are cancelled first, and so finish now.
func (e *Engine) Prune(ctx context.Context, before time.Time) ([]string, error) {
	return e.runner.Prune(ctx, before)
}
