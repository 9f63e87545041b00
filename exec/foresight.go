package exec

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// lookTime bounds how long a look ahead waits for reads. Its machines get as long again.
const lookTime = 5 * time.Second

// clockShifts lists how much later the second look may take place. Each changes every field of a time
// from one down: the day, the hour, the minute or the second.
var clockShifts = []time.Duration{
	25*time.Hour + 61001*time.Millisecond, time.Hour + 61001*time.Millisecond, 61001 * time.Millisecond, 1001 * time.Millisecond,
}

// wantsLook reports whether a run that is about to pause for a yes has more to show than it knows of.
func (r *run) wantsLook() bool {
	if !r.runner.foresight.Load() || r.origin.Yes || r.origin.DryRun || r.origin.Parent != "" {
		return false
	}
	return r.foresightStale && slices.ContainsFunc(r.ledger.Questions(), func(q state.Question) bool { return q.Kind == state.Approval })
}

// foresee looks ahead of the run, and journals the calls that would ask. It is not work time, and
// nothing that goes wrong in it is the run's failure.
func (d *driver) foresee() {
	d.clock.pause()
	defer d.clock.resume()
	ctx, cancel := context.WithTimeout(d.reads, 2*lookTime)
	defer cancel()
	defer context.AfterFunc(d.caller, cancel)()

	reads := newLookReads(ctx, d.lease, d.limits)
	reads.expected = d.expectedMatches(ctx)
	var look *look
	for again := true; again; again = look.again {
		look = d.newLook(reads)
		look.run(ctx)
	}
	untrusted := reads.close()
	d.seeAhead(look)
	if look.concurrent || len(look.gaps) > 0 || !d.origin.ClockStopped {
		look.blankWhatVaries(ctx)
	}
	entry := state.Entry{Kind: state.Foresaw, Time: now(), Untrusted: untrusted}
	entry.Foreseen, entry.Gaps = look.finish()
	look.previewRows(ctx, entry.Foreseen)
	if len(entry.Foreseen)+len(entry.Gaps)+len(untrusted)+len(d.ledger.Foreseen())+len(d.ledger.Gaps) > 0 {
		d.record(entry)
	}
	d.foresightStale = false
}

// A look is one pass of a second machine over the rest of a run. It makes no write, and takes each to
// succeed with an unknown answer. It has its own copy of all that the gate remembers.
type look struct {
	real      *run
	mount     *mount
	reads     *lookReads
	admission admission
	mend      mend
	// taken holds the rows of earlier looks that a call has fitted.
	taken map[*state.Foreseen]bool

	// calls holds each call that the machine has made, and outcomes what it was told of them.
	calls    map[string]sched.Call
	outcomes map[string]sched.Outcome
	// order lists the keys of calls in the order of issue, and readKeys those of the reads that the look made.
	order, readKeys []string
	// readAt holds, for each read by hashOf, how many timers had fired when it was first made.
	readAt map[string]int
	timers int

	rows     []state.Foreseen
	gaps     []state.Gap
	patterns []string
	// concurrent is set once calls have overlapped, and so may settle in another order when they are real.
	concurrent bool
	// unfinished is set if time ran out before the machine had ended.
	unfinished bool
	// again is set if the look has learned something that changes what it saw earlier.
	again bool
}

func (r *run) newLook(reads *lookReads) *look {
	l := &look{
		real: r, mount: r.runner.mount.Load(), reads: reads, admission: r.admission.fork(reads.untrusted), mend: r.mend.fork(),
		taken: map[*state.Foreseen]bool{}, calls: map[string]sched.Call{}, outcomes: map[string]sched.Outcome{}, readAt: map[string]int{},
	}
	l.mend.expected = reads.expected
	return l
}

// match gives the call of a mended run that a new call of the look matches, or nil.
func (l *look) match(call sched.Call) *state.Entry {
	if l.real.calls[call.Key] != nil || len(call.Unknown) > 0 {
		return nil
	}
	return l.mend.match(&state.Entry{Tool: call.Tool, Args: call.Args, ReadOnly: l.mount.readOnly(call.Tool)})
}

// known gives the outcome that an entry holds.
func (l *look) known(e *state.Entry) futureOutcome {
	outcome := outcomeOf(l.real.origin, e)
	outcome.Time = e.Clock
	return func() (sched.Outcome, bool) { return outcome, true }
}

// A futureOutcome gives the outcome of a call in a look, or false if the look's time is up.
type futureOutcome func() (sched.Outcome, bool)

func unknownOutcome() (sched.Outcome, bool) { return sched.Outcome{Unknown: true}, true }

func (l *look) run(ctx context.Context) {
	untrusted := len(l.reads.untrusted)
	machine, stoppedAt := l.walk(ctx, 0, l.answer)
	for _, gap := range machine.Gaps() {
		l.gap(gap.Line, gap.Reason)
	}
	ending, _ := machine.Result()
	switch f := ending.Failure; {
	case stoppedAt != nil:
		l.unfinished = true
		l.gap(stoppedAt.Line, "there was no time to look further")
	case f == nil || f.Code != sched.CodeScript && f.Code != sched.CodeCallFailed: // a bound is one of the machine's gaps
	case l.mount.readOnly(l.calls[f.Key].Tool) && !l.reads.doubted[l.calls[f.Key].Step]:
		// The read may have failed for want of a write that has not been made.
		l.reads.doubted[l.calls[f.Key].Step], l.again = true, true
	default:
		call := l.calls[f.Key]
		l.gap(f.Line, "as things stand, the script stops here: "+cut(secret.Scrub(f.Message, call.Args, l.real.secretOf(call)), 200))
	}
	// The look's own reads taint the session at once, and so bear on the calls before them too.
	l.again = (l.again || len(l.reads.untrusted) > untrusted) && ctx.Err() == nil
}

// walk brings a new machine to where the run stands, and takes it on from there. Calls settle in the
// order of issue, and timers when nothing else is left. It gives the call at which time ran out, if any.
func (l *look) walk(ctx context.Context, shift time.Duration, answer func(sched.Call) futureOutcome) (_ *sched.Machine, stoppedAt *sched.Call) {
	origin, machine := l.real.origin, l.real.machine.Fork(ctx)
	start := l.reads.begun.Add(shift)
	if shift > 0 && (l.concurrent || len(l.gaps) > 0) {
		machine.Reseed(origin.Seed + 1)
	}

	type pending struct {
		call    sched.Call
		outcome futureOutcome
		due     time.Duration
	}
	var calls, timers []pending
	var elapsed time.Duration
	take := func(call sched.Call) {
		if call.Tool == plan.Sleep {
			timer := pending{call, answer(call), elapsed + sleepOf(call.Args)}
			at, _ := slices.BinarySearchFunc(timers, timer.due+1, func(p pending, due time.Duration) int { return cmp.Compare(p.due, due) })
			timers = slices.Insert(timers, at, timer)
		} else if outcome := answer(call); !call.Job {
			calls = append(calls, pending{call: call, outcome: outcome})
		}
	}
	for _, c := range l.real.ledger.Calls {
		if c.Order == 0 {
			take(l.real.calls[c.Key].request)
		}
	}
	for len(calls)+len(timers) > 0 && !machine.Done() {
		l.concurrent = l.concurrent || len(calls)+len(timers) > 1
		var next pending
		if len(calls) > 0 {
			next, calls = calls[0], calls[1:]
		} else {
			next, timers, elapsed = timers[0], timers[1:], timers[0].due
		}
		outcome, ok := next.outcome()
		if !ok {
			return machine, &next.call
		}
		if outcome.Key, outcome.Time = next.call.Key, cmp.Or(outcome.Time, start.Add(elapsed)); origin.ClockStopped {
			outcome.Time = origin.Clock
		}
		for _, call := range machine.Deliver(ctx, outcome) {
			take(call)
		}
	}
	return machine, nil
}

// answer takes a call of the look's machine, and notes what the machine is then told.
func (l *look) answer(call sched.Call) futureOutcome {
	l.calls[call.Key], l.order = call, append(l.order, call.Key)
	outcome := l.admit(call)
	return func() (sched.Outcome, bool) {
		settled, ok := outcome()
		if ok {
			l.outcomes[call.Key] = settled
			l.noteOutcome(call, settled)
		}
		return settled, ok
	}
}

// noteOutcome does to the look's history what a real outcome would do to the run's.
func (l *look) noteOutcome(call sched.Call, outcome sched.Outcome) {
	switch {
	case call.Tool == plan.Sleep:
		l.timers++
	case !builtIn(call.Tool) && (outcome.Error == nil || outcome.Error.Name == ""):
		l.admission.noteAnswer(call.Tool)
		l.admission.history.note(taint(l.mount.untrustedFrom(call.Tool)))
	}
}

// admit puts a call to the gate as the run would, lists it if it would ask, and takes the answer to be yes.
func (l *look) admit(call sched.Call) futureOutcome {
	open, earlier, readOnly := l.real.calls[call.Key], l.match(call), l.mount.readOnly(call.Tool)
	switch {
	case hasOutcome(earlier):
		return l.known(earlier)
	case call.Tool == plan.Sleep:
		return l.known(&state.Entry{Status: state.CallDone})
	case open != nil && open.decision != nil && open.Job == "":
		l.approve(call, *open.decision)
		return unknownOutcome
	case open != nil, builtIn(call.Tool), reusable(earlier):
		return unknownOutcome
	}

	free := func(row *state.Foreseen) bool { return !l.taken[row] && l.real.ledger.Row(row.Binding) != nil }
	row := l.real.rows.find(call, free)
	l.taken[row] = true
	r := l.admission.decide(l.mount, call, row, "")
	l.real.askIfDeclinedEarlier(call, row, &r, free)
	if r.refusal == nil && choiceOf(row) == state.Deny {
		r.refusal = new(failed(call.Key, state.CallDeclined, CodeDeclined, declinedText(call.Tool, row.Answer.Message)))
	}
	if r.refusal != nil {
		return l.known(r.refusal)
	}
	if !readOnly && l.mend.suspect(call.Tool, earlier) {
		r.decision = l.mend.warnOfRepeat(call.Tool, r.tool.Secret, r.decision)
	}
	if r.decision.Verdict == approve.Ask {
		l.list(call, r, row)
		l.approve(call, r.decision)
	} else if readOnly && len(call.Unknown)+len(r.decision.Amounts) == 0 && !call.Job && !l.real.servers.changed(r.tool) {
		// After a timer, the same read again is a poll, which waits for what has not happened yet.
		hash := hashOf(call.Tool, call.Args)
		if at, made := l.readAt[hash]; !made || at == l.timers {
			l.readAt[hash], l.readKeys = l.timers, append(l.readKeys, call.Key)
			return l.reads.read(l.mount, r.tool, call, hash)
		}
	}
	return unknownOutcome
}

func (l *look) approve(call sched.Call, decision approve.Decision) {
	l.patterns = lists.Union(l.patterns, decision.SharedReasons())
	l.admission.history.note(func(h *approve.History) { h.Answer(call.Tool, decision, state.Allow) })
}
