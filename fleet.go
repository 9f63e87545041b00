package callplan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

// pickupTimeout is how long a worker has to take a run up, before it is reported as running.
const pickupTimeout = 10 * time.Second

// driveByFleet does through the fleet what driving a run does here.
func (e *Engine) driveByFleet(ctx context.Context, run string) (*Result, error) {
	detached := context.WithoutCancel(ctx)
	first, err := e.store.Standing(detached, run)
	if err != nil {
		return nil, err
	}
	// The run is stored, so the fleet must hear of it, or it must be cancelled below.
	if err := e.wake(detached, run); err != nil && ctx.Err() == nil {
		result, _ := e.Show(detached, run) // the caller needs the run's id to try again
		return result, err
	}
	watch := watcher{listen: listenerOf(ctx)}
	deadline := time.Now().Add(pickupTimeout)
	for range timing.StorePolls(ctx) {
		if err := watch.look(detached, e.store, run); err != nil {
			return nil, err
		}
		if watch.report.Status != Running || watch.updated.Equal(first.Updated) && timing.Past(deadline) {
			return e.complete(detached, watch.report, nil)
		}
	}
	if errors.Is(context.Cause(ctx), exec.ErrDrain) {
		return e.Show(detached, run)
	}
	return e.Cancel(detached, run)
}

func (e *Engine) wake(ctx context.Context, run string) error {
	if err := e.runner.Start(ctx, run); err != nil {
		return fmt.Errorf("run %q is stored, but the fleet could not be told; resume it to try again: %w", run, err)
	}
	return nil
}

// A watcher follows a run that another process drives.
type watcher struct {
	listen func(exec.Event)
	// told counts the "script.call" events that the listener has had.
	told    int
	updated time.Time
	report  *exec.Result
}

// look reads the record again if it has changed.
func (w *watcher) look(ctx context.Context, store *state.Store, run string) error {
	standing, err := store.Standing(ctx, run)
	if err != nil || w.report != nil && standing.Updated.Equal(w.updated) && standing.Status == w.report.Status {
		return err
	}
	record, err := store.Load(ctx, run)
	if err != nil {
		return err
	}
	if w.report, err = exec.Report(record); err != nil {
		return err
	}
	w.updated = record.Updated
	if w.listen == nil {
		return nil
	}
	events, err := exec.Events(record)
	if err != nil {
		return err
	}
	for _, event := range events[w.told:] {
		w.listen(event)
	}
	w.told = len(events) - 1 // the last tells how the run stands, and is replaced
	return nil
}
