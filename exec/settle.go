package exec

import (
	"errors"
	"time"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// finish journals what came of an attempt.
func (d *driver) finish(a *attempt, r reply) {
	d.freeSlot(a)
	if a.write || len(d.mend.orders) == 0 {
		d.conclude(a, r)
		return
	}
	later := r // copied here, so that other calls do not allocate
	d.mend.inOrder(a.call, func() { d.conclude(a, later) })
}

func (d *driver) conclude(a *attempt, r reply) {
	d.checkAbort() // an error that an abort caused must not reach the script
	c := a.call
	park, parks := errors.AsType[*tool.Park](r.err)
	_, finishes := errors.AsType[*tool.Finish](r.err)
	notSent := errors.Is(r.err, tool.ErrNotSent)
	switch {
	case d.broken != nil:
	case r.unsent || notSent && a.ctx.Err() != nil:
		d.record(state.Entry{Kind: state.Withdrawn, Time: now(), Key: c.Key})
		if c.doubted && a.write {
			d.askIfMade(c, "an earlier attempt gave no answer")
		}
	case !a.write && r.err != nil && d.ledger.Result != nil: // closeCalls says why
	case r.malformed && a.write:
		d.askIfMade(c, errNotJSON("the tool's answer").Error())
	case r.malformed:
		outcome := failed(c.Key, state.CallFailed, CodeInvalidAnswer, errNotJSON("the answer of "+c.Tool).Error())
		d.attribute(&outcome, c)
		d.record(outcome)
	case r.err == nil:
		d.succeed(c, r, false)
	case finishes:
		d.succeed(c, r, true)
	case parks:
		d.parkTool(c, park)
	case notSent:
		d.settleUnsent(c, d.failure(a, r.err))
	case a.write && indefinite(a.ctx, r.err):
		if d.ledger.Result == nil { // or else closeCalls says so
			d.retryOrAsk(c, r.err.Error())
		}
	case a.write && c.repeated:
		d.askIfMade(c, "an earlier attempt gave no answer, and the next one failed ("+r.err.Error()+")")
	default:
		d.record(d.failure(a, r.err))
	}
}

// succeed journals an answer, unless it is past a bound. If last is set, it is the run's result.
func (d *driver) succeed(c *call, r reply, last bool) {
	done := []state.Entry{{Kind: state.Settled, Time: now(), Key: c.Key, Status: state.CallDone}}
	d.attribute(&done[0], c)
	switch failure := d.exceededByAnswer(c, &r); {
	case failure != nil:
		dropAnswer(&done[0], c)
		d.fail(failure, done...)
	case last:
		done[0].Value = r.value
		d.end(&state.Result{Status: state.Done, Output: r.value}, done...)
	default:
		done[0].Value, done[0].After = r.value, r.after
		d.keepExtras(c, r, &done[0])
		d.shapes.learn(d.run, c, r.value)
		d.record(done...)
	}
}

// failure gives the outcome of an attempt whose handler returned err.
func (r *run) failure(a *attempt, err error) state.Entry {
	outcome := failed(a.call.Key, state.CallFailed, "", err.Error())
	if declared, ok := errors.AsType[*tool.Error](err); ok {
		outcome.Error.Code, outcome.Error.Detail = cut(declared.Code, 200), r.keepable(declared.Detail)
	}
	if code := outcome.Error.Code; code != CodePanic && code != CodeServerError && !ownAnswer(a.ctx, err) {
		outcome.Error.Code = CodeNoAnswer
	}
	r.attribute(&outcome, a.call)
	return outcome
}

func (d *driver) parkTool(c *call, park *tool.Park) {
	const shortestPoll, longestPoll = time.Millisecond, 10 * 365 * 24 * time.Hour
	q := state.Question{Kind: state.Event, Reason: park.Reason, Code: cut(park.Code, 200), Payload: d.keepable(park.Payload)}
	if len(park.State) > 0 {
		if q.State = d.keepable(park.State); q.State == nil {
			const cause = "the tool paused with a state that cannot be kept"
			if c.ReadOnly {
				d.record(failed(c.Key, state.CallFailed, CodeInvalidAnswer, cause))
			} else {
				d.askIfMade(c, cause)
			}
			return
		}
	}
	if q.Reason == "" {
		q.Reason = c.Tool + " waits for an outside event"
	}
	if park.PollAfter > 0 {
		q.Poll = now().Add(min(max(park.PollAfter, shortestPoll), longestPoll))
	}
	if d.ask(c, q); d.waitsUsed > d.limits.Waits {
		d.fail(d.outOfWaits(&c.request))
	}
}

// attribute marks an outcome as the own words of the call's tool, which may be untrusted.
func (r *run) attribute(outcome *state.Entry, c *call) {
	outcome.Untrusted, outcome.Process = r.runner.mount.Load().untrustedFrom(c.Tool), c.process
}
