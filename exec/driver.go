package exec

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A driver takes one run from one pause to the next. Its state belongs to whichever goroutine holds its
// lock: the one that calls drive, one of its [workers], or one that calls [driver.post].
type driver struct {
	*run
	*lease
	// store is the one that the run was read from.
	store *state.Store
	// lock is full while it is held. Once the drive is over it stays so.
	lock    chan struct{}
	workers workers

	outcomes []sched.Outcome // journaled, and not yet given to the machine
	queue    queue
	flight   flight
	timers   timers
	ahead    readAhead
	held     []heldQuestion
	shapes   unsavedShapes

	// alarm is the time that await waits for.
	alarm time.Time
	// unwind is set once a step has panicked or called runtime.Goexit. It does the same to the goroutine that called drive.
	unwind func()

	restoring bool // the inbox has yet to be read
	aborted   bool
	grace     <-chan time.Time // runs once the run is aborted
	abandoned bool             // the grace is over
	broken    error            // the journal has failed
}

// drive brings a run up to date with its record, which is empty for a new one, and goes on to its
// next pause.
func (r *Runner) drive(ctx context.Context, run *run, from stored, options Options) (result *Result, err error) {
	d := &driver{run: run, lease: r.holdLease(ctx, run, from, options), store: from.store, lock: make(chan struct{}, 1)}
	d.lock <- struct{}{}
	d.trail.progress = from.record.Progress
	d.trail.onProgress = func(progress *state.Remark) {
		d.changed = true
		d.journal.Report(d.clock.elapsed(), progress)
	}
	var paused *pausedRun
	defer func() {
		r.dropLease(d.lease)
		d.startWorker() // what is unsent may hold a serial group's lock
		r.leaveSession(d.admission.history)
		if d.trail.onProgress = nil; paused != nil {
			r.paused.put(paused)
		}
		d.close(result, err)
	}()
	defer context.AfterFunc(d.caller, d.onCallerDone)()
	d.log(slog.LevelInfo, "run started", slog.Int("journal", len(from.record.Journal)))

	if d.broken = d.restore(from.record); d.broken == nil {
		d.announceRun(d.run, d.standing(state.Running))
	}
	for d.broken == nil {
		d.advance()
		d.startWorker()
		status, over := d.stopsAs()
		if !over {
			d.await()
			continue
		}
		if status == state.Suspended && d.wantsLook() {
			d.foresee()
			continue
		}
		d.updateWarnings()
		d.remarkOnce("hint", d.hints())
		switch standing, err := d.release(status); {
		case err == nil:
			paused = d.toKeep(standing)
			return d.conclusion(standing)
		case errors.Is(err, state.ErrUnread):
			d.readInbox()
		default:
			d.broken = err
		}
	}
	return d.giveUp()
}

// stored is a run as a store has it, with the lease on it.
type stored struct {
	store   *state.Store
	journal *state.Journal
	record  *state.Record
}

// advance does all that can be done without waiting.
func (d *driver) advance() {
	for d.broken == nil {
		d.checkAbort()
		d.deliver()
		d.dispatch()
		d.previewHeld()
		if len(d.outcomes) == 0 && !d.advanceMend() && !d.fireTimer() {
			break
		}
	}
	if d.active() {
		d.endIfDone()
	}
	if d.active() {
		d.readAhead()
	}
}

// active reports whether the run may start anything new.
func (d *driver) active() bool {
	return d.machine != nil && d.ledger.Result == nil && d.broken == nil && d.work.Err() == nil && d.caller.Err() == nil
}

// idle reports whether nothing will happen to the run but for a timer or an answer.
func (d *driver) idle() bool {
	return d.flight.calls == 0 && d.flight.joins == 0 && d.queue.length == 0 && len(d.held) == 0
}

// stopsAs reports whether the drive is over, and in which status it leaves the run.
func (d *driver) stopsAs() (state.Status, bool) {
	switch {
	case d.broken != nil:
		return "", false
	case d.ledger.Result != nil:
		return d.ledger.Result.Status, d.flight.writes == 0 || d.abandoned
	case d.draining():
		return state.Running, d.flight.calls == 0
	case !d.active() || !d.idle() || d.timers.lingers(d.runner.config.Linger, d.ledger.Waiting()):
		return "", false
	case d.ledger.Waiting() == 0 && d.timers.wake().IsZero():
		d.fail(&state.Failure{Code: sched.CodeStuck, Message: "the script waits for something that will never happen"})
		return state.Failed, true
	}
	return state.Suspended, true
}

// await gives up the lock until this goroutine is needed: for a timer, a message, an abort, or a tick from a worker.
func (d *driver) await() {
	if d.broken != nil {
		return
	}
	waitsForOthers := d.flight.calls == 0 && (d.ledger.Waiting() > 0 || d.flight.joins > 0 || d.queue.length > 0)
	if waitsForOthers {
		d.clock.pause()
		defer func(begun time.Time) {
			d.timers.lingered += time.Since(begun)
			d.clock.resume()
		}(time.Now())
	}
	var due <-chan time.Time
	if d.alarm = d.timers.next(); !d.alarm.IsZero() && d.active() {
		timer := time.NewTimer(time.Until(d.alarm))
		defer timer.Stop()
		due = timer.C
	}
	var aborted <-chan struct{}
	if !d.aborted {
		aborted = d.work.Done()
	}
	grace := d.grace
	<-d.lock
	if d.takeReply() { // One at a time, or a stream of them would keep this goroutine from the rest.
		signal(d.tick)
	}
	d.startWorker()
	var hasMessage, abandoned bool
	select {
	case <-d.inbox:
		hasMessage = true
	case <-grace:
		abandoned = true
	case <-d.tick:
	case <-due:
	case <-aborted:
	}
	if d.lock <- struct{}{}; d.unwind != nil {
		d.unwind()
	}
	if d.abandoned = d.abandoned || abandoned; hasMessage {
		d.readInbox()
	}
	if d.hasNews() {
		d.announceRun(d.run, d.standing(state.Running))
	}
}

// record journals entries as one unit, and applies them.
func (d *driver) record(entries ...state.Entry) {
	if len(entries) == 0 {
		return
	}
	for i := range entries {
		e := &entries[i]
		if e.Kind == state.Settled && e.Clock.IsZero() {
			e.Clock = d.mend.clockFor(d.calls[e.Key])
		}
		if e.Error != nil || e.Question != nil {
			d.calls[e.Key].scrub(e)
		}
		c, err := d.apply(e, true)
		if err != nil {
			d.broken = fmt.Errorf("run %q: internal error: %w", d.origin.ID, err)
			return
		}
		d.announceCall(d.origin, e, c)
		if e.Kind == state.Settled {
			d.outcomes = append(d.outcomes, d.outcomeFor(c, e))
		}
	}
	d.journal.Append(entries...)
	d.changed = true
}

// deliver hands the journaled outcomes to the machine in order, and issues the calls that follow.
func (d *driver) deliver() {
	for i := 0; i < len(d.outcomes) && d.machine != nil && d.ledger.Result == nil && d.broken == nil; i++ {
		d.startWorker()
		if d.broken = d.admission.history.shareTaint(d.detached, d.journal); d.broken == nil {
			d.issueAll(d.machine.Deliver(d.work, d.outcomes[i]))
		}
	}
	clear(d.outcomes)
	d.outcomes = d.outcomes[:0]
}

// issueAll journals the remarks and the calls that the machine made before it last had to wait.
func (d *driver) issueAll(calls []sched.Call) {
	d.record(d.trail.take()...)
	at := now()
	for i := 0; i < len(calls) && d.ledger.Result == nil && d.broken == nil; i++ {
		if d.work.Err() != nil {
			d.checkAbort()
			return
		}
		d.issue(calls[i], at)
	}
	d.endIfDone()
}

func (d *driver) standing(status state.Status) state.Standing {
	return state.Standing{Status: status, Updated: now(), Worked: d.clock.elapsed(), Progress: d.trail.progress}
}
