package exec

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// abortGrace is how long a write that was cancelled in flight has to say what became of it.
const abortGrace = 2 * time.Second

// end fixes the result, unless it is fixed already, in one unit with the other entries. No call
// starts after it. Writes in flight may finish, so that they do not become uncertain.
func (d *driver) end(result *state.Result, others ...state.Entry) {
	if d.ledger.Result == nil {
		d.record(d.trail.takeLast()...)
		others = append(others, state.Entry{Kind: state.Ended, Previews: d.previewPlanned(), Time: now(), Result: result})
	}
	d.record(others...)
	d.stopReads()
}

// fail ends the run at a bound, or for a fault that no script can catch.
func (d *driver) fail(failure *state.Failure, others ...state.Entry) {
	d.end(&state.Result{Status: state.Failed, Error: failure}, others...)
}

// endIfDone ends the run with the machine's result, once it has one. The script's jobs are started
// first, unless a bound stopped it.
func (d *driver) endIfDone() {
	ending, _ := d.machine.Result()
	f := ending.Failure
	if !d.machine.Done() || d.unstartedJobs > 0 && (f == nil || slices.Contains(scriptEndings, f.Code)) {
		return
	}
	if f == nil {
		if tooDeep(ending.Output) {
			d.fail(&state.Failure{Code: sched.CodeDepth, Message: errNotJSON("the script's result").Error() + "; return something flatter"})
			return
		}
		result := &state.Result{Status: state.Done, Output: ending.Output}
		if gaps := d.machine.Gaps(); len(gaps) > 0 { // a dry run passed over something
			result.Error = &state.Failure{Code: sched.CodeNeedsAnswer, Message: "more calls may follow: " + gaps[0].Reason, Line: gaps[0].Line}
		}
		d.end(result)
		return
	}
	failure := &state.Failure{Code: f.Code, Message: cut(f.Message, mostErrorText), Line: f.Line, Key: f.Key}
	result := &state.Result{Status: state.Failed, Error: failure}
	switch c := d.calls[f.Key]; {
	case f.Code == sched.CodeInterrupted:
		d.checkAbort()
	case f.Code == sched.CodeNeedsAnswer:
		if gaps := d.machine.Gaps(); len(gaps) > 0 {
			failure.Message, failure.Line = "more calls may follow: "+gaps[0].Reason, gaps[0].Line
		}
		result.Status = state.Done
	case c != nil && c.Status == state.CallDeclined:
		failure.Code = CodeDeclined
	}
	if d.broken == nil {
		d.end(result)
	}
}

// checkAbort acts on a cancellation, the work clock or a failure of the store.
func (d *driver) checkAbort() {
	if d.caller.Err() != nil && !d.draining() {
		d.onCallerDone()
	}
	if d.aborted || d.work.Err() == nil {
		return
	}
	d.aborted, d.grace = true, time.After(abortGrace)
	var reason stop
	if cause := context.Cause(d.work); !errors.As(cause, &reason) {
		d.broken = cause
		return
	}
	if reason.result.Error.Code == CodeSeconds {
		reason.result.Error.Line = d.busyLine()
	}
	d.end(reason.result)
}

// busyLine gives the line that the run was spending its time on.
func (r *run) busyLine() int {
	if r.machine != nil {
		if ending, _ := r.machine.Result(); ending.Failure != nil && ending.Failure.Code == sched.CodeInterrupted && ending.Failure.Line > 0 {
			return ending.Failure.Line
		}
	}
	for _, c := range r.ledger.Calls {
		if c.Order == 0 && c.Job == "" && c.Question == nil {
			return c.Line
		}
	}
	if calls := r.ledger.Calls; len(calls) > 0 { // it was between one outcome and the next call
		return calls[len(calls)-1].Line
	}
	return 0
}

// closeCalls settles what an ended run leaves open. A call that never started stays as it is.
func (d *driver) closeCalls() {
	code, why := CodeCancelled, "the run ended"
	if failure := d.ledger.Result.Error; d.ledger.Result.Status == state.Cancelled && failure != nil {
		code, why = failure.Code, failure.Message
	}
	for _, view := range d.ledger.Calls {
		switch c := d.calls[view.Key]; {
		case c.Order > 0 || c.Job != "" && c.Attempts > 0:
		case hasOutcome(c.earlier):
			d.record(reusedOutcome(c))
		case c.Status == state.CallUncertain || c.Status == state.CallRunning && !c.ReadOnly && (c.Question == nil || c.underway != nil):
			d.record(failed(c.Key, state.CallUncertain, CodeUncertain, why+" before it was known whether this call took effect"))
		case c.Question != nil:
			no := &state.Answer{Key: c.Key, Choice: state.Deny, Message: why, By: byCallplan, Time: now(), Binding: c.Question.Binding}
			d.record(state.Entry{Kind: state.Answered, Time: no.Time, Key: c.Key, Answer: no},
				failed(c.Key, state.CallDeclined, code, why+" before this was answered"))
		case c.decision != nil: // the session counts its question as open
			d.record(failed(c.Key, state.CallDeclined, code, why+" before this was asked"))
		case c.Status == state.CallRunning:
			d.record(failed(c.Key, state.CallFailed, code, why+" before this call answered"))
		default:
			d.recharge(c, nil, true)
		}
	}
}

// release stores the run as it stands, with what its session should know, and gives up the lease.
func (d *driver) release(status state.Status) (state.Standing, error) {
	if status.Finished() {
		if d.closeCalls(); d.broken != nil {
			return state.Standing{}, d.broken
		}
	}
	standing := d.standing(status)
	if status == state.Suspended {
		standing.Wake, standing.Expires = d.timers.suspend(d.ledger.Questions(), d.runner.config.Expiry)
	}
	publish, warnings := d.publication(d.work, d.aborted)
	d.remarkOnce("warn", warnings)
	return standing, d.admission.history.share(publish, func(edit func(*state.Session) error) error {
		return d.journal.Release(d.detached, standing, d.ledger.Waiting(), edit)
	})
}

// conclusion reports a run that has been released.
func (d *driver) conclusion(standing state.Standing) (*Result, error) {
	result, status := report(d.origin, standing, &d.ledger), standing.Status
	d.announceRun(d.run, standing)
	attributes := []slog.Attr{slog.String("status", string(status)), slog.Int("calls", len(result.Calls)), slog.Duration("worked", standing.Worked)}
	if result.Error != nil {
		attributes = append(attributes, slog.String("code", result.Error.Code))
	}
	d.log(slog.LevelInfo, "run stopped", attributes...)
	if status == state.Cancelled {
		return result, d.runner.cancelJobs(d.detached, result.Jobs, result.Error.By)
	}
	return result, nil
}

// giveUp reports a drive whose journal has failed. The record stays as it was last stored.
func (d *driver) giveUp() (*Result, error) {
	d.abort(d.broken)
	d.log(slog.LevelWarn, "run left", slog.String("cause", d.broken.Error()))
	if !errors.Is(d.broken, state.ErrHeld) {
		return report(d.origin, d.standing(state.Running), &d.ledger), d.broken
	}
	record, err := d.runner.store.Load(d.detached, d.origin.ID)
	if err != nil {
		return nil, err
	}
	return Report(record)
}

// remarkOnce adds to the trail of a run that has ended. It skips what is there already, since a release that
// failed is tried again, by this driver or by the next.
func (d *driver) remarkOnce(kind string, texts []string) {
	for _, text := range texts {
		if remark := (state.Remark{Kind: kind, Text: text}); !slices.Contains(d.ledger.Trail, remark) {
			d.record(state.Entry{Kind: state.Remarked, Time: now(), Remark: &remark})
		}
	}
}
