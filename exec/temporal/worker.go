package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

const (
	heartbeatGap = 2 * time.Second
	// leaseGap is how often a worker tries for a run that another process holds.
	leaseGap = 250 * time.Millisecond
	// missingAttempts is how often workers look for a run that is not in their store. It is more than
	// one, since a single worker may have been given the wrong store.
	missingAttempts = 20
)

// Work drives the fleet's runs until ctx ends, and then drains: it starts no new call, lets those in
// flight settle, hands its runs back and returns nil. It returns an error if the worker cannot go on.
//
// It takes the runs of the runner's namespace, and no other. Run [exec.Runner.Maintain] beside it, to find those
// that were stored by a process which died before it told the fleet.
//
// The runner's store must be the one that the whole fleet shares, and its [exec.Config.Fleet] should
// be f, so that jobs survive this worker. The options may be zero. Their
// MaxConcurrentActivityExecutionSize bounds the runs that are driven at once, and defaults to 64.
func (f *Fleet) Work(ctx context.Context, runner *exec.Runner, options worker.Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	fatal := make(chan error, 1)
	taskQueue := f.in(runner.Namespace()).qualify(f.taskQueue)
	w := worker.New(f.client, taskQueue, withDefaults(options, fatal))

	a := &activities{runner: runner, working: ctx}
	w.RegisterWorkflowWithOptions(follow, workflow.RegisterOptions{Name: workflowType})
	w.RegisterActivityWithOptions(a.drive, activity.RegisterOptions{Name: driveActivity})
	w.RegisterActivityWithOptions(a.bind, activity.RegisterOptions{Name: bindActivity})
	w.RegisterActivityWithOptions(a.answer, activity.RegisterOptions{Name: answerActivity})
	w.RegisterActivityWithOptions(a.cancel, activity.RegisterOptions{Name: cancelActivity})
	err := w.Start()
	if err == nil {
		select {
		case err = <-fatal:
		case <-ctx.Done():
		}
		stop()
		w.Stop()
		drained, drain := context.WithCancelCause(context.WithoutCancel(ctx))
		drain(exec.ErrDrain)
		_ = runner.WaitJobs(drained) // those that a run took up itself, for want of a free worker
	}
	if err != nil {
		return fmt.Errorf("the worker for the task queue %q: %w", taskQueue, err)
	}
	return nil
}

func withDefaults(options worker.Options, fatal chan<- error) worker.Options {
	options.MaxConcurrentActivityExecutionSize = cmp.Or(options.MaxConcurrentActivityExecutionSize, 64)
	options.MaxHeartbeatThrottleInterval = cmp.Or(options.MaxHeartbeatThrottleInterval, heartbeatGap)
	options.WorkerStopTimeout = cmp.Or(options.WorkerStopTimeout, activityOptions.StartToCloseTimeout)
	notify := options.OnFatalError
	options.OnFatalError = func(err error) {
		if notify != nil {
			notify(err)
		}
		select {
		case fatal <- err:
		default:
		}
	}
	return options
}

type activities struct {
	runner *exec.Runner
	// working ends when the worker begins to drain.
	working context.Context
}

// drive takes a run to its next pause. If another process holds it, perhaps a dead one, drive waits
// for the lease.
func (a *activities) drive(ctx context.Context, run string) (pause, error) {
	// Whatever Temporal makes of the activity, the run is only handed back, and never cancelled.
	driving, drain := context.WithCancelCause(context.WithoutCancel(ctx))
	defer drain(nil)
	for _, end := range []context.Context{ctx, a.working} {
		defer context.AfterFunc(end, func() { drain(exec.ErrDrain) })()
	}
	defer heartbeat(ctx)()

	for driving.Err() == nil {
		result, err := a.runner.Drive(driving, run, exec.Options{})
		switch {
		case err == nil && result.Status != state.Running:
			return pause{Status: result.Status, Until: result.Next()}, nil
		case err != nil && driving.Err() == nil:
			return pause{}, failure(ctx, run, err)
		}
		timing.Sleep(driving, leaseGap)
	}
	return pause{Status: state.Running}, nil
}

// heartbeat tells Temporal that the activity is alive, until stop is called.
func heartbeat(ctx context.Context) (stop func()) {
	beating, stop := context.WithCancel(ctx)
	go func() {
		for timing.Sleep(beating, heartbeatGap) {
			activity.RecordHeartbeat(ctx)
		}
	}()
	return stop
}

// bind gives the binding of the open question with a key, or with that name for its event.
func (a *activities) bind(ctx context.Context, run, key string) (string, error) {
	record, err := a.runner.Load(ctx, run)
	if err != nil {
		return "", failure(ctx, run, err)
	}
	result, err := exec.Report(record)
	if err != nil {
		return "", failure(ctx, run, err)
	}
	for _, q := range result.Questions {
		if key != "" && (q.Key == key || q.Event == key) {
			return q.Binding, nil
		}
	}
	return "", failure(ctx, run, fmt.Errorf("%w: %q", exec.ErrNoQuestion, key))
}

func (a *activities) answer(ctx context.Context, run string, answer state.Answer) error {
	if answer.Key == "" { // it would cover every question, whatever its binding
		return failure(ctx, run, exec.ErrNoQuestion)
	}
	answer.By = cmp.Or(answer.By, "a Temporal signal")
	return failure(ctx, run, a.runner.Answer(ctx, run, answer))
}

func (a *activities) cancel(ctx context.Context, run string) error {
	return failure(ctx, run, a.runner.RequestCancel(ctx, run, "a request to Temporal"))
}

// failure logs an error and gives Temporal only its kind, since its text may quote a plan's data.
// Temporal tries again unless that cannot help: another worker may be newer, or have the tools.
func failure(ctx context.Context, run string, err error) error {
	if err == nil {
		return nil
	}
	activity.GetLogger(ctx).Warn("a run could not go on", "run", run, "cause", err)
	final := []error{state.ErrDamaged, exec.ErrNoQuestion, exec.ErrUnsuited, exec.ErrFinished}
	if activity.GetInfo(ctx).Attempt >= missingAttempts {
		final = append(final, state.ErrNotFound)
	}
	for _, kind := range final {
		if errors.Is(err, kind) {
			return temporal.NewNonRetryableApplicationError(kind.Error(), "", nil)
		}
	}
	return temporal.NewApplicationError("the run could not go on; the worker's log says why", "")
}
