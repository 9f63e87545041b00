package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

// Sweep cancels the suspended runs that have expired, and starts those whose timer or poll is due,
// as [Runner.Start] does. A host that stays up calls it every few seconds. Without it, a run expires
// when it is next driven. With a [Fleet], whose own timers do this, it does nothing. [Runner.Maintain] does
// this and more.
func (r *Runner) Sweep(ctx context.Context) error {
	if r.config.Fleet != nil {
		return nil
	}
	return r.eachDue(ctx, func(run state.Summary) error {
		if timing.Past(run.Expires) {
			// An answer that came in time saves the run, and its timer may be due as well.
			if err := r.expire(ctx, run.Run); !errors.Is(err, errNothingToDo) {
				return err
			}
		}
		if timing.Past(run.Wake) {
			return r.Start(ctx, run.Run)
		}
		return nil
	})
}

// Prune cancels the suspended runs that have expired, and then does as [state.Store.Prune] does. It
// needs no tools.
func (r *Runner) Prune(ctx context.Context, before time.Time) ([]string, error) {
	err := r.eachDue(ctx, func(run state.Summary) error {
		if !timing.Past(run.Expires) {
			return nil
		}
		return r.expire(ctx, run.Run)
	})
	if err != nil {
		return nil, err
	}
	return r.store.Prune(ctx, before)
}

func (r *Runner) expire(ctx context.Context, id string) error {
	journal, record, err := r.store.Acquire(ctx, id, r.config.Lease, func(record *state.Record) error {
		if !expired(record) {
			return errNothingToDo
		}
		return nil
	})
	if journal != nil {
		_, err = r.drive(ctx, r.newRun(&record.Origin, nil), stored{r.store, journal, record}, Options{})
	}
	return err
}

// eachDue passes over the runs that are damaged, gone or in other hands.
func (r *Runner) eachDue(ctx context.Context, act func(state.Summary) error) error {
	errs := []error{r.reindexing.run(ctx, r.store)}
	for run, err := range r.store.Due(ctx) {
		if err == nil {
			err = act(run)
		}
		is := func(target error) bool { return errors.Is(err, target) }
		if !slices.ContainsFunc([]error{nil, errNothingToDo, state.ErrHeld, state.ErrNotFound, state.ErrDamaged, state.ErrNewer}, is) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// reindexing paces the search for what an older program has written to the store.
type reindexing struct {
	mu         sync.Mutex
	last, next time.Time
}

// run reindexes once a minute, or less often if that would take over a fiftieth of the time.
func (x *reindexing) run(ctx context.Context, store *state.Store) error {
	if !x.mu.TryLock() {
		return nil
	}
	defer x.mu.Unlock()
	begun := time.Now()
	if begun.Before(x.next) {
		return nil
	}
	// A run is stored some time after its creation, and by another machine's clock.
	const lateness = 15 * time.Second
	err := store.Reindex(ctx, cmp.Or(x.last, begun).Add(-lateness))
	if err == nil {
		x.last, x.next = begun, time.Now().Add(max(time.Minute, 50*time.Since(begun)))
	}
	return err
}
