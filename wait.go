package callplan

import (
	"context"
	"time"

	"github.com/callplan/callplan/internal/timing"
)

// Wait returns once a run has ended, whoever answers or drives it meanwhile. It fires the run's
// timers, and takes over from a process that has died. If ctx ends first, Wait gives the run as it
// stands and no error, and the run goes on.
func (e *Engine) Wait(ctx context.Context, run string) (*Result, error) {
	detached := context.WithoutCancel(ctx)
	if result, err := e.Show(detached, run); err != nil || result.Status.Finished() {
		return result, err
	}
	var nudged time.Time
	for range timing.StorePolls(ctx) {
		standing, err := e.store.Standing(detached, run)
		if err != nil {
			return nil, err
		}
		if standing.Status.Finished() {
			break
		}
		due := standing.Status == Running || timing.Past(standing.Wake) || timing.Past(standing.Expires)
		if nudged.IsZero() || due && e.config.Fleet == nil && time.Since(nudged) >= time.Second {
			nudged = time.Now()
			if err := e.runner.Start(detached, run); err != nil {
				return nil, err
			}
		}
	}
	return e.Show(detached, run)
}

// WaitJobs returns once every run that this Engine drives in the background, such as a job, has
// ended or is suspended. Call it before the process exits. If ctx ends first they are cancelled,
// unless the cause is [exec.ErrDrain].
func (e *Engine) WaitJobs(ctx context.Context) error { return e.runner.WaitJobs(ctx) }
