package exec

import (
	"context"
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A precondition is a check that a write carries to its dispatch. It runs off the driver's
// goroutine, once the write is next in its serial group and before it counts as started. It gives
// nil to let the write go, or else what the driver does instead, such as to settle it or ask again.
type precondition func(ctx context.Context) (instead func())

// preconditionOf gives the check of a write, or nil. The inverses of an undo have one: each makes
// its read again, since any time may have passed in a question, a queue or a crash.
func (d *driver) preconditionOf(c *call) precondition {
	task, place := d.inverseAt(c.Key)
	// Once the inverse is under way, a read would take its own work for a conflict.
	begun := func(other *state.Call) bool {
		return !other.ReadOnly && other.Attempts > 0 && (other.Key != c.Key || !c.doubted)
	}
	if task == nil || slices.ContainsFunc(task.Inverses, begun) {
		return nil
	}
	refuse := func(outcome *state.Entry) func() {
		if outcome == nil {
			return nil
		}
		return func() { d.settleUnsent(c, *outcome) }
	}
	if reason := d.undo.Hold(task, place.Batch, place.Index); reason != "" {
		return func(context.Context) func() { return refuse(conflict(c.Key, reason)) }
	}
	if !task.Looks {
		return nil
	}
	check := &conflictCheck{
		lease: d.lease, runner: d.runner, admission: &d.admission, key: c.Key, task: task.Task, repeat: c.doubted,
		plan: d.plan, config: machineConfig(d.origin), sources: d.admission.allSources(c.request.Step), servers: d.servers, seen: map[string]sched.Outcome{},
	}
	for _, read := range task.Reads {
		at, _ := undoplan.PlaceOf(read.Key)
		check.seen[at.Path] = outcomeOf(d.origin, &state.Entry{Status: read.Status, Value: read.Value, Texts: read.Texts, Error: read.Error})
	}
	return func(ctx context.Context) func() { return refuse(check.run(ctx)) }
}

// taskAt gives the task of an undo to which a call belongs, or nil.
func (r *run) taskAt(key string) (*undoplan.Progress, undoplan.Place) {
	if r.undo == nil && r.origin.Undoes != "" {
		r.undo, _ = undoplan.Open(r.origin) // a host may undo by a plan of its own
	}
	if r.undo == nil {
		return nil, undoplan.Place{}
	}
	r.undo.Track(&r.ledger)
	return r.undo.At(key)
}

// inverseAt gives the task whose inverse the call is, or is part of. It is nil for any other call.
func (r *run) inverseAt(key string) (*undoplan.Progress, undoplan.Place) {
	if task, place := r.taskAt(key); place.Inverse {
		return task, place
	}
	return nil, undoplan.Place{}
}

// ruledOut gives the outcome of an inverse that is already known not to be sent, so that nobody is
// asked about it. It is nil for any other call.
func (r *run) ruledOut(key string) *state.Entry {
	task, place := r.inverseAt(key)
	if task == nil {
		return nil
	}
	if reason := r.undo.Hold(task, place.Batch, 0); reason != "" {
		return conflict(key, reason)
	}
	if reason := task.Unchecked(); reason != "" {
		return unchecked(key, reason)
	}
	return nil
}

func conflict(key, reason string) *state.Entry {
	return new(failed(key, state.CallDeclined, undoplan.CodeConflict, reason))
}

func unchecked(key, reason string) *state.Entry {
	return new(failed(key, state.CallFailed, undoplan.CodeUnchecked, reason))
}

// A conflictCheck asks whether an undo, had it looked only now, would make the same inverse. It
// runs the undo's own plan on the one task, so answers that differ in what the plan ignores pass.
type conflictCheck struct {
	lease     *lease
	runner    *Runner
	admission *admission
	key       string
	task      undoplan.Task
	// repeat is set if an earlier attempt at the inverse gave no answer.
	repeat  bool
	plan    *plan.Valid
	config  sched.Config
	sources []string
	servers servers
	// seen holds what the task's reads gave the first time, by their path.
	seen map[string]sched.Outcome
}

// run gives the outcome that stands in for the inverse, or nil if that may be sent.
func (k *conflictCheck) run(ctx context.Context) *state.Entry {
	var latest *state.Snapshot
	inverse := k.inverse(ctx, func(call sched.Call, place undoplan.Place) (sched.Outcome, bool) {
		// A read that the host declared itself needs no hint, but a script tool's calls do.
		read := k.admission.admitHostRead(k.runner.mount.Load(), call, k.key+"/now", k.sources, !place.Nested)
		if read.err == nil && k.servers.changed(read.tool) {
			read.err = fmt.Errorf("the server of %s is not the one that this run was made for", call.Tool)
		}
		read.secrets = secrets{k.task.Args, k.task.Secret}
		var code string
		if latest, code = k.lease.read(ctx, read); latest.Error != "" {
			return sched.Outcome{Error: &sched.Thrown{Message: latest.Error, Code: code}}, !latest.Missed
		}
		return sched.Outcome{Value: latest.Value, Texts: latest.Texts}, true
	})
	switch {
	case latest == nil:
		return unchecked(k.key, undoplan.UncheckedReason("its read cannot be made"))
	case latest.Missed:
		return unchecked(k.key, undoplan.UncheckedReason(latest.Error))
	case k.repeat && len(latest.Value) > 0 && sameJSON(latest.Value, k.task.Before):
		return nil // the earlier attempt has put it back, so another overwrites nothing
	}
	// The inverse's own arguments may hold random values, so it is worked out again in the same way.
	was := k.inverse(ctx, func(_ sched.Call, place undoplan.Place) (sched.Outcome, bool) {
		outcome, ok := k.seen[place.Path]
		return outcome, ok
	})
	if inverse == nil || was == nil || inverse.Key != was.Key || !sameJSON(inverse.Args, was.Args) {
		return conflict(k.key, undoplan.ConflictReason)
	}
	return nil
}

// inverse runs the plan as far as the task's inverse. It gives nil if the plan leaves the task
// first, or if answer reports that a read has no outcome.
func (k *conflictCheck) inverse(ctx context.Context, answer func(sched.Call, undoplan.Place) (sched.Outcome, bool)) *sched.Call {
	config := k.config
	config.Input, _ = undoplan.Input([]undoplan.Task{k.task}) // it was read from JSON
	machine := sched.New(k.plan, config)
	for calls := machine.Start(ctx); len(calls) > 0; calls = calls[1:] {
		var outcome sched.Outcome
		place, _ := undoplan.PlaceOf(calls[0].Key)
		if place.Inverse {
			return &calls[0]
		}
		if calls[0].Tool != plan.Sleep {
			var ok bool
			if outcome, ok = answer(calls[0], place); !ok {
				return nil
			}
		}
		outcome.Key, outcome.Time = calls[0].Key, config.Start
		calls = append(calls, machine.Deliver(ctx, outcome)...)
	}
	return nil
}
