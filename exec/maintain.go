package exec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

const (
	sweepGap = time.Second
	pruneGap = time.Hour
	// retryGap is how long a run is left alone that could not be taken up, unless the tools change.
	retryGap = time.Minute
	// mostBackground bounds the drives at once, when many runs fall due together.
	mostBackground = 256
)

// Maintenance sets up [Runner.Maintain]. The zero Maintenance deletes nothing.
type Maintenance struct {
	// Keep, if positive, is how long a finished run is kept. Older ones are pruned at the start, and once an hour.
	Keep time.Duration
	// Pruned, if set, is given the ids of the runs that were deleted.
	Pruned func(runs []string)
	// Failed, if set, hears of each error in place of the Logger, once for as long as it repeats. The work goes
	// on, and is tried again. Failed may be called from two goroutines at once.
	Failed func(error)
}

// Maintain looks after the store's runs until ctx ends. Once a second it does what [Runner.Sweep] does, and
// also takes up the runs whose process has died or left, and those with an answer that nobody has acted on.
// It leaves a run that needs other tools or servers to a process that has them. With a [Fleet], it wakes the
// fleet for such runs, and leaves the timers to it.
//
// When ctx ends it drains the runs in the background, as [ErrDrain] does, and returns once they have stopped.
// Any number of processes may maintain one store.
func (r *Runner) Maintain(ctx context.Context, m Maintenance) {
	if m.Failed == nil {
		m.Failed = func(err error) { r.config.Logger.WarnContext(ctx, "background work failed", "cause", err) }
	}
	var pruning sync.WaitGroup
	if m.Keep > 0 {
		pruning.Go(func() { repeat(ctx, pruneGap, m.Failed, func() error { return m.prune(ctx, r) }) })
	}
	k := sweeper{runner: r, failed: m.Failed, left: map[string]leftRun{}}
	repeat(ctx, sweepGap, m.Failed, func() error { return k.sweep(ctx) })

	draining, drain := context.WithCancelCause(context.WithoutCancel(ctx))
	drain(ErrDrain)
	_ = r.WaitJobs(draining) // it gives back the cause
	pruning.Wait()
}

func (m *Maintenance) prune(ctx context.Context, r *Runner) error {
	pruned, err := r.store.Prune(ctx, time.Now().Add(-m.Keep))
	if len(pruned) > 0 && m.Pruned != nil {
		m.Pruned(pruned)
	}
	return err
}

// repeat does work at once, and again after each gap until ctx ends. Slow work gets a longer gap.
func repeat(ctx context.Context, gap time.Duration, failed func(error), work func() error) {
	for told := ""; ctx.Err() == nil; {
		begun := time.Now()
		switch err := work(); {
		case err == nil:
			told = ""
		case ctx.Err() == nil && err.Error() != told:
			told = err.Error()
			failed(err)
		}
		timing.Sleep(ctx, min(max(gap, 10*time.Since(begun)), 5*gap))
	}
}

// A sweeper takes up the runs that are due or stranded.
type sweeper struct {
	runner *Runner
	failed func(error)
	// left holds the runs that were due at the last sweep, and were tried then or before.
	left map[string]leftRun
}

// A leftRun is the last try at a run. Another is in vain for now, unless the run or the tools have changed.
type leftRun struct {
	updated, retry time.Time
	mount          *mount
	refusal        string
}

func (k *sweeper) sweep(ctx context.Context) error {
	r, due := k.runner, map[string]bool{}
	err := r.eachDue(ctx, func(run state.Summary) error {
		due[run.Run] = true
		// Whoever has just created or answered a run is about to drive it, and wants its result.
		stranded := run.Status == state.Running && time.Since(run.Updated) >= r.config.Lease/4
		timed := r.config.Fleet == nil && (timing.Past(run.Wake) || timing.Past(run.Expires))
		last, m := k.left[run.Run], r.mount.Load()
		if !stranded && !timed || !r.hasRoomFor(run.Run) || last.mount == m && last.updated.Equal(run.Updated) && !timing.Past(last.retry) {
			return nil
		}
		refusal, err := k.takeUp(ctx, run.Run, m)
		if err != nil {
			return err
		}
		tried := leftRun{updated: run.Updated, retry: time.Now().Add(r.config.Lease), mount: m}
		if refusal != nil || r.config.Fleet != nil { // a fleet's workers may all be busy
			tried.retry = time.Now().Add(retryGap)
		}
		if refusal != nil {
			if tried.refusal = refusal.Error(); tried.refusal != last.refusal {
				k.failed(refusal)
			}
		}
		k.left[run.Run] = tried
		return nil
	})
	maps.DeleteFunc(k.left, func(id string, _ leftRun) bool { return !due[id] })
	return err
}

// takeUp starts a run in the background, or gives the reason why this process cannot drive it.
func (k *sweeper) takeUp(ctx context.Context, id string, m *mount) (refusal, err error) {
	r := k.runner
	if r.config.Fleet != nil {
		return nil, r.Start(ctx, id)
	}
	record, err := r.store.Load(ctx, id)
	if errors.Is(err, state.ErrDamaged) {
		return err, nil
	} else if err != nil || record.Status.Finished() {
		return nil, err
	}
	start := resumption{ctx: ctx, runner: r}
	if err := start.accept(record); errors.Is(err, errNothingToDo) {
		return nil, nil
	} else if err != nil {
		return err, nil
	}
	if name := movedServer(start.run, record, m); name != "" {
		return fmt.Errorf("run %q is left as it is: it was made for another server named %q; resume it with its own config", id, name), nil
	}
	return nil, r.Start(ctx, id)
}

// movedServer names a server that the run may call, and that is another one here, or gives "".
func movedServer(run *run, record *state.Record, m *mount) string {
	if run.plan == nil || record.Result != nil {
		return ""
	}
	bound := servers(record.Servers)
	for _, e := range record.Journal {
		if e.Server != nil {
			bound = bound.with(e.Server.Name, e.Server.ID)
		}
	}
	for _, name := range run.plan.Analysis().Tools {
		if t, mounted := m.tools.Lookup(name); mounted && bound.changed(t) {
			return serverOf(t)
		}
	}
	return ""
}

// hasRoomFor reports whether one more run may be driven in the background, and this one is not already.
func (r *Runner) hasRoomFor(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.background) < mostBackground && r.background[id] == nil && r.leases[id] == nil
}

// Subscribe passes handle each event of the store, in order, until ctx ends, as [state.Store.Deliver] does. After an
// error it logs that, and tries the same event again: after a second at first, and at least once a minute.
func (r *Runner) Subscribe(ctx context.Context, name string, handle func(context.Context, state.RunEvent) error) {
	const pollGap, firstRetry = 250 * time.Millisecond, time.Second
	for pause := time.Duration(0); timing.Sleep(ctx, pause) && ctx.Err() == nil; {
		err := r.store.Deliver(ctx, name, r.config.Lease, func(ctx context.Context, event state.RunEvent) error {
			err := handle(ctx, event)
			if err == nil {
				pause = 0
			}
			return err
		})
		if err == nil || ctx.Err() != nil {
			pause = pollGap
			continue
		}
		pause = min(max(2*pause, firstRetry), retryGap)
		r.config.Logger.WarnContext(ctx, "an event was not delivered", "subscriber", name, "cause", err)
	}
}
