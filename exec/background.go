package exec

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/callplan/callplan/state"
)

// A backgroundRun is a drive that no caller waits for.
type backgroundRun struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
	// again is set if Start was called meanwhile, perhaps just as the drive was ending.
	again bool
}

// Start has a stored run driven in the background, by [Config.Detach] or else by the Runner, unless
// it is already doing so. The drive outlasts ctx; see [Runner.Wait].
func (r *Runner) Start(ctx context.Context, id string) error {
	if r.config.Detach != nil {
		return r.config.Detach(ctx, id)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if run := r.background[id]; run != nil {
		run.again = true
		return nil
	}
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	run := &backgroundRun{cancel: cancel, done: make(chan struct{})}
	r.background[id] = run
	go func() {
		defer close(run.done)
		defer cancel(nil)
		for again := true; again; {
			if _, err := r.Drive(ctx, id, Options{}); err != nil {
				r.config.Logger.WarnContext(ctx, "background run left", "run", id, "cause", err)
			}
			r.mu.Lock()
			if again, run.again = run.again && ctx.Err() == nil, false; !again {
				delete(r.background, id)
			}
			r.mu.Unlock()
		}
	}()
	return nil
}

// Wait returns once every run that the Runner drives in the background, such as a job, has ended or
// is suspended. If ctx ends first, that cancels or drains them as it would a [Runner.Drive], and
// Wait gives its cause once they have stopped.
func (r *Runner) Wait(ctx context.Context) error {
	var interrupted error
	for {
		r.mu.Lock()
		runs := slices.Collect(maps.Values(r.background))
		r.mu.Unlock()
		if len(runs) == 0 {
			return interrupted
		}
		select {
		case <-runs[0].done:
		case <-ctx.Done():
			interrupted = context.Cause(ctx)
			for _, run := range runs {
				run.cancel(interrupted)
			}
			<-runs[0].done
		}
	}
}

// Expire cancels the suspended runs that have waited too long, and gives their ids. It needs no
// tools. Without it, a run expires when it is next driven.
func (r *Runner) Expire(ctx context.Context) ([]string, error) {
	return r.eachDue(ctx, func(run state.Summary) time.Time { return run.Expires }, func(id string) error {
		journal, record, err := r.store.Acquire(ctx, id, r.config.Lease, func(record *state.Record) error {
			if !expired(record) {
				return errNothingToDo
			}
			return nil
		})
		if journal == nil {
			return cmp.Or(err, errNothingToDo)
		}
		_, err = r.newDriver(ctx, &record.Origin, journal, Options{}).drive(nil, record)
		return err
	})
}

// WakeDue has the suspended runs whose timer or poll is due driven in the background, and gives their
// ids. A host that stays up calls it now and then.
func (r *Runner) WakeDue(ctx context.Context) ([]string, error) {
	return r.eachDue(ctx, func(run state.Summary) time.Time { return run.Wake }, func(id string) error {
		return r.Start(ctx, id)
	})
}

func (r *Runner) eachDue(ctx context.Context, when func(state.Summary) time.Time, act func(id string) error) ([]string, error) {
	var due []string
	var errs []error
	for run, err := range r.store.Runs(ctx) {
		if at := when(run); err == nil && run.Status == state.Suspended && !at.IsZero() && time.Now().After(at) {
			if err = act(run.Run); err == nil {
				due = append(due, run.Run)
			}
		}
		is := func(target error) bool { return errors.Is(err, target) }
		if !slices.ContainsFunc([]error{nil, errNothingToDo, state.ErrHeld, state.ErrNotFound, state.ErrDamaged, state.ErrNewer}, is) {
			errs = append(errs, err)
		}
	}
	return due, errors.Join(errs...)
}
