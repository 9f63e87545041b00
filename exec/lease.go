package exec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const (
	// firstRenewal is late enough for a short run to be over, and so to need one commit in all.
	firstRenewal = 20 * time.Millisecond
	renewalGap   = 100 * time.Millisecond
)

// A lease is a driver's hold on its run, for one drive. Unlike the rest of the driver, it may be used
// from any goroutine.
type lease struct {
	journal *state.Journal
	observer
	clock       workClock
	resultBytes int
	// of is the run's origin, and fullID its id with its namespace and owner, for idempotency keys.
	of     *state.Origin
	fullID string

	// caller is the context that the run was given. detached never ends, and is for the store.
	// work ends when the run is aborted, with the reason as its cause. reads ends as soon as the
	// result is fixed, since no answer matters then.
	caller, detached, work, reads context.Context
	abort                         context.CancelCauseFunc
	stopReads                     context.CancelFunc

	// inbox says that a message has come, tick that the driver should look around, and gone that the
	// drive is over.
	inbox, tick, gone chan struct{}

	mu      sync.Mutex
	renewal *time.Timer // nil once the drive is over
}

// A stop is the cause of an abort that ends the run. Any other cause is a failure of the store.
type stop struct{ result *state.Result }

func (s stop) Error() string { return s.result.Error.Message }

// holdLease starts to renew a run's lease, and makes it known in this process.
func (r *Runner) holdLease(ctx context.Context, run *run, from stored, options Options) *lease {
	l := &lease{
		journal: from.journal, clock: workClock{used: from.record.Worked}, resultBytes: run.limits.ResultBytes, of: run.origin,
		inbox: make(chan struct{}, 1), tick: make(chan struct{}, 1), gone: make(chan struct{}),
	}
	l.caller = l.observe(ctx, r, run.origin.ID, from, options.Listen)
	if l.fullID = run.origin.ID; r.config.Namespace != "" {
		l.fullID += "@" + r.config.Namespace
	}
	if run.origin.Owner != "" { // another owner may get the id once this run is deleted
		l.fullID += "\x00" + run.origin.Owner
	}
	l.detached = context.WithoutCancel(l.caller)
	l.work, l.abort = context.WithCancelCause(l.detached)
	l.reads, l.stopReads = context.WithCancel(l.work)
	r.mu.Lock()
	r.leases[l.id] = l
	r.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewal = time.AfterFunc(firstRenewal, func() { l.renew(min(renewalGap, r.config.Lease/4)) })
	return l
}

var errDriveOver = errors.New("the run has paused or ended")

func (r *Runner) dropLease(l *lease) {
	close(l.gone)
	l.abort(errDriveOver)
	l.clock.pause()
	l.mu.Lock()
	l.renewal.Stop()
	l.renewal = nil
	l.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.leases[l.id] == l {
		delete(r.leases, l.id)
	}
}

// renew stores what reads have journaled, renews the lease and checks the inbox, and does so again after
// gap. It has a goroutine of its own, so that it goes on while the script computes.
func (l *lease) renew(gap time.Duration) {
	l.journal.Report(l.clock.elapsed(), nil)
	if err := l.journal.Flush(l.detached); err != nil {
		l.abort(err)
		return
	}
	l.checkInbox()
	signal(l.tick)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.renewal != nil {
		l.renewal.Reset(gap)
	}
}

// checkInbox tells the driver of a message. A cancellation must not wait for the driver, which may
// be busy with an endless loop.
func (l *lease) checkInbox() {
	message, err := l.journal.Peek(l.work)
	if len(message) > 0 && message[0].Kind == state.Ended {
		l.abort(stop{message[0].Result})
	} else if message != nil || errors.Is(err, state.ErrDamaged) {
		signal(l.inbox)
	}
}

func (l *lease) draining() bool { return errors.Is(context.Cause(l.caller), ErrDrain) }

// onCallerDone acts on the end of the caller's context.
func (l *lease) onCallerDone() {
	if l.draining() {
		signal(l.tick)
		return
	}
	message := "the run was cancelled"
	if cause := context.Cause(l.caller); !errors.Is(cause, context.Canceled) {
		message += ": " + cause.Error()
	}
	l.abort(stop{cancellation(CodeCancelled, message)})
}

// startClock begins to count work time.
func (l *lease) startClock(limits state.Limits) {
	l.clock.start(workTime(limits), func() {
		message := fmt.Sprintf("the run worked for longer than its limit of %g seconds; do less in one script, or ask for more seconds", limits.Seconds)
		l.abort(stop{&state.Result{Status: state.Failed, Error: &state.Failure{Code: CodeSeconds, Message: message}}})
	})
}

// A reply is what came of an attempt.
type reply struct {
	value  json.RawMessage
	extras tool.Extras
	err    error
	// unsent reports that the tool was never reached, and malformed that value is not JSON.
	unsent, malformed bool
	after             *state.Snapshot
}

// invoke calls a tool's handler, once the lease is sure and so many entries of the journal are durable.
func (l *lease) invoke(ctx context.Context, t *tool.Tool, request tool.Call, durable int) (r reply) {
	if err := l.journal.Sync(l.detached, durable); err != nil {
		l.abort(err) // which ends ctx
	}
	if ctx.Err() != nil || l.caller.Err() != nil && !l.draining() {
		return reply{unsent: true}
	}
	request.Run, request.IdempotencyKey = l.id, digest(request.Args, l.fullID, request.Key)
	request.Owner, request.Labels = l.of.Owner, l.of.Labels
	ctx, endSpan := startCallSpan(ctx, l.tracer, request.Tool, request.Key)
	defer func() {
		if cause := recover(); cause != nil {
			l.log(slog.LevelError, "a tool panicked", slog.String("tool", request.Tool), slog.String("stack", string(debug.Stack())))
			r = reply{err: &tool.Error{Code: CodePanic, Message: fmt.Sprintf("%s panicked: %v", request.Tool, cause)}}
		}
		endSpan(r.err)
	}()
	if request.Sent != nil && !t.ReportsSent {
		request.Sent()
		request.Sent = nil
	}
	if r.value, r.extras, r.err = handle(ctx, t, request); r.err != nil {
		_ = r.err.Error() // a nil pointer in an error is the tool's panic too
		r.value = nil
		if finish, ok := errors.AsType[*tool.Finish](r.err); ok {
			r.value = finish.Value
		}
	}
	r.malformed = len(r.value) > 0 && len(r.value) <= l.resultBytes && !validJSON(r.value)
	return r
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
