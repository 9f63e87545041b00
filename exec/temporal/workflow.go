package temporal

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/callplan/callplan/state"
)

// These names, and the order of the workflow's steps, are in the history of every parked run. Guard
// a change with workflow.GetVersion; the recorded history in testdata fails otherwise.
const (
	workflowType = "callplan.run"

	// wakeSignal has no payload. It says that the store holds something new for the run.
	wakeSignal = "wake"
	// answerSignal carries a state.Answer, for a sender that can reach Temporal but not the store.
	answerSignal = "answer"

	driveActivity  = "callplan.drive"
	bindActivity   = "callplan.bind"
	answerActivity = "callplan.answer"
	cancelActivity = "callplan.cancel"
)

const (
	// drivesPerHistory bounds a history: after so many, the workflow continues as a new one.
	drivesPerHistory = 100
	// shortestWait keeps a worker's clock that runs behind from making the workflow spin.
	shortestWait = time.Second
)

var activityOptions = workflow.ActivityOptions{
	HeartbeatTimeout: 10 * time.Second,
	// A longer drive is drained and queued again, so that runs that wait for their jobs cannot keep
	// those jobs from every worker.
	StartToCloseTimeout: 10 * time.Minute,
	RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumInterval: 30 * time.Second},
}

// A pause is where a drive left its run.
type pause struct {
	Status state.Status `json:"status"`
	// Until is when a suspended run must be driven even if nobody answers. Zero means never.
	Until time.Time `json:"until,omitzero"`
}

// A follower is the workflow of one run.
type follower struct {
	run            string
	wakes, answers workflow.ReceiveChannel
	// posting counts the messages on their way to the store, and posted is set when one has arrived.
	posting int
	posted  bool
}

// follow drives a run each time that it has something to do, and gives its last status.
func follow(ctx workflow.Context, run string) (state.Status, error) {
	f := &follower{run: run, wakes: workflow.GetSignalChannel(ctx, wakeSignal), answers: workflow.GetSignalChannel(ctx, answerSignal)}
	// A workflow that is cancelled goes on until its run has stopped and left a true record.
	cancelled := ctx.Done()
	ctx, _ = workflow.NewDisconnectedContext(workflow.WithActivityOptions(ctx, activityOptions))
	workflow.Go(ctx, f.relayAnswers)
	workflow.Go(ctx, func(ctx workflow.Context) {
		cancelled.Receive(ctx, nil)
		f.post(ctx, func() error { return workflow.ExecuteActivity(ctx, cancelActivity, run).Get(ctx, nil) })
	})

	for range drivesPerHistory {
		// One drive takes in all that was stored before it began.
		for f.posted = false; f.wakes.ReceiveAsync(nil); {
		}
		var p pause
		if err := workflow.ExecuteActivity(ctx, driveActivity, run).Get(ctx, &p); err != nil || p.Status.Finished() {
			return p.Status, err
		}
		if err := f.await(ctx, p); err != nil {
			return p.Status, err
		}
	}
	if err := workflow.Await(ctx, func() bool { return f.posting == 0 && f.answers.Len() == 0 }); err != nil {
		return state.Running, err
	}
	return state.Running, workflow.NewContinueAsNewError(ctx, workflowType, run)
}

// await returns when the run may have something to do.
func (f *follower) await(ctx workflow.Context, p pause) error {
	woken := func() bool { return f.posted || f.wakes.Len() > 0 }
	switch {
	case p.Status != state.Suspended: // its worker was draining
		return nil
	case p.Until.IsZero():
		return workflow.Await(ctx, woken)
	}
	_, err := workflow.AwaitWithTimeout(ctx, max(p.Until.Sub(workflow.Now(ctx)), shortestWait), woken)
	return err
}

// relayAnswers stores each answer that comes by signal. It is first bound to the question as that
// stands, or a retry of the activity could answer a later question about the same call.
func (f *follower) relayAnswers(ctx workflow.Context) {
	for {
		var answer state.Answer
		f.answers.Receive(ctx, &answer)
		f.post(ctx, func() error {
			if answer.Binding == "" {
				if err := workflow.ExecuteActivity(ctx, bindActivity, f.run, answer.Key).Get(ctx, &answer.Binding); err != nil {
					return err
				}
			}
			return workflow.ExecuteActivity(ctx, answerActivity, f.run, answer).Get(ctx, nil)
		})
	}
}

func (f *follower) post(ctx workflow.Context, store func() error) {
	f.posting++
	if err := store(); err != nil {
		workflow.GetLogger(ctx).Warn("a message for a run was dropped", "run", f.run, "cause", err)
	}
	f.posting--
	f.posted = true
}
