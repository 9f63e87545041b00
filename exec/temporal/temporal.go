// Package temporal spreads runs over a fleet of workers, with Temporal to notice a dead worker and
// to fire timers.
//
// Each run has one workflow, whose activity drives the run with an [exec.Runner] until it pauses or
// ends. The run itself stays in a store that all share, so the workflow's history holds only ids and
// times. [Fleet.Wake] hands a stored run to the fleet, and [Fleet.Work] makes a process a worker.
// docs/fleet.md shows how to deploy it.
package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/timing"
)

// DefaultTaskQueue is the task queue of a fleet that names none.
const DefaultTaskQueue = "callplan"

// A Fleet is the workers on one task queue. It is safe for concurrent use.
type Fleet struct {
	client    client.Client
	taskQueue string
	// namespace is callplan's, not Temporal's.
	namespace string
}

// New returns the fleet on a task queue, which may be empty for [DefaultTaskQueue]. The caller keeps
// the client, and closes it.
func New(c client.Client, taskQueue string) *Fleet {
	return &Fleet{client: c, taskQueue: cmp.Or(taskQueue, DefaultTaskQueue)}
}

// In gives the fleet of one [exec.Config.Namespace], which has a task queue and workflow ids of its
// own. A Runner and [Fleet.Work] call it by themselves.
//
// It implements [exec.SharedFleet].
func (f *Fleet) In(namespace string) exec.Fleet { return f.in(namespace) }

func (f *Fleet) in(namespace string) *Fleet {
	return &Fleet{client: f.client, taskQueue: f.taskQueue, namespace: namespace}
}

// qualify adds the namespace to the name of a task queue or a workflow.
func (f *Fleet) qualify(name string) string {
	if f.namespace == "" {
		return name
	}
	return name + "@" + f.namespace
}

// wakeTimeout is long enough to sit out a restart of the server.
const wakeTimeout = 30 * time.Second

// Wake has a worker look at a run, after the run itself, an answer or a cancellation has been stored.
// It returns once Temporal has taken note, whether or not a worker is alive. Calling it again does
// no harm, and is the remedy if it fails.
//
// It implements [exec.Fleet].
func (f *Fleet) Wake(ctx context.Context, run string) error {
	ctx, cancel := context.WithTimeout(ctx, wakeTimeout)
	defer cancel()
	options := client.StartWorkflowOptions{ID: f.qualify(workflowID(run)), TaskQueue: f.qualify(f.taskQueue)}
	for {
		_, err := f.client.SignalWithStartWorkflow(ctx, options.ID, wakeSignal, nil, options, workflowType, run)
		if err == nil {
			return nil
		}
		if !unreachable(err) || !timing.Sleep(ctx, 250*time.Millisecond) {
			return fmt.Errorf("signalling Temporal: %w", err)
		}
	}
}

func unreachable(err error) bool {
	_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
	_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
	_, dropped := errors.AsType[*serviceerror.Canceled](err)
	return unavailable || slow || dropped || errors.Is(err, context.DeadlineExceeded)
}

func workflowID(run string) string { return "callplan-" + run }
