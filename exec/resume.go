package exec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/compiler/lexer"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

var errNothingToDo = errors.New("the run has nothing to do")

// A resumption decides, before anything is written, whether a stored run can be driven here.
type resumption struct {
	ctx    context.Context
	runner *Runner
	// paused is the run as this process left it, or nil.
	paused *pausedRun
	// run is what to drive. It has no plan if it is only to be closed, which needs no tools.
	run *run
}

func (r *resumption) accept(record *state.Record) (err error) {
	var valid *plan.Valid
	switch result := record.Result; {
	case result != nil && record.Session != "" && (result.Error == nil || slices.Contains(scriptEndings, result.Error.Code)):
		valid, _ = r.runner.planOf(r.ctx, record) // the script had ended; without its tools, only its variables are lost
	case result != nil || cancelled(record.Inbox) || expired(record):
	case record.Status == state.Suspended && !r.hasWork(record):
		return errNothingToDo
	case r.paused.follows(record):
		r.run = r.paused.run
		return nil
	default:
		valid, err = r.runner.planOf(r.ctx, record)
	}
	r.run = r.runner.newRun(&record.Origin, valid)
	return err
}

// scriptEndings are the codes with which a script fails by itself.
var scriptEndings = []string{sched.CodeScript, sched.CodeCallFailed, CodeDeclined}

// planOf validates a record's plan against the tools that are mounted now.
func (r *Runner) planOf(ctx context.Context, record *state.Record) (*plan.Valid, error) {
	if _, err := zoneOf(record.Zone); err != nil {
		return nil, fmt.Errorf("run %q: %w", record.ID, err)
	}
	decoded, err := plan.Decode(record.Plan)
	if err != nil {
		return nil, fmt.Errorf("run %q: %w: its plan cannot be read: %v", record.ID, state.ErrDamaged, err)
	}
	variables := slices.Sorted(maps.Keys(record.Variables))
	env := plan.Environment{Tools: r.Tools(), Variables: variables}
	valid, err := plan.Validate(decoded, env)
	if err != nil {
		valid, err = r.validateRest(ctx, record, decoded, env, err)
	}
	if err != nil {
		return nil, fmt.Errorf("run %q cannot go on with the tools that are mounted now, and is left as it is:\n%w", record.ID, err)
	}
	script := record.Script
	graph.Of(valid).Source = graph.Source{Script: script, Words: func() []graph.Word { return lexer.Words(script) }}
	return valid, nil
}

func (r *resumption) hasWork(record *state.Record) bool {
	joins := func(q state.Question) bool { return q.Job != "" }
	near := !record.Wake.IsZero() && time.Until(record.Wake) <= max(r.runner.config.Linger, 0)
	return len(record.Inbox) > 0 || near || slices.ContainsFunc(record.Questions, joins)
}

// expired reports whether a suspended run has waited too long. A message that came in time saves it.
func expired(record *state.Record) bool {
	return record.Status == state.Suspended && timing.Past(record.Expires) && len(record.Inbox) == 0
}

// restore rebuilds the run from its record, unless this process has kept it, and takes up each call where it was left.
func (d *driver) restore(record *state.Record) error {
	if err := d.runner.joinSession(d.detached, d.admission.history, d.journal, d.origin.Untrusted); err != nil {
		// Nothing has happened yet, so the run need not wait for the lease to run out.
		if record.Version > 0 {
			_ = d.journal.Release(d.detached, record.Standing, len(record.Questions), nil)
		}
		return err
	}
	if len(record.Journal) == 0 {
		d.startClock(d.limits)
	}
	var expected []sched.Call
	var divergence *state.Failure
	if d.machine == nil {
		var err error
		if expected, divergence, err = d.replay(d.work, record.Journal, d.journal.Shared()); err != nil {
			return err
		}
	}
	if err := d.findJobs(); err != nil {
		return err
	}
	if len(record.Journal) > 0 {
		d.startClock(d.limits)
	}
	d.checkAbort()
	if divergence != nil {
		d.fail(divergence)
	}
	if d.plan == nil && expired(record) {
		d.end(cancellation(CodeExpired, "the run expired at "+record.Expires.Format(time.RFC3339)))
	}
	d.takeUp(expected, len(record.Inbox) > 0)
	return d.broken
}

// takeUp moves on each open call, issues the expected ones, and reads the inbox. A yes to all comes
// last, so that it cannot beat a no which was waiting there.
func (d *driver) takeUp(expected []sched.Call, hasMessage bool) {
	d.restoring = hasMessage
	for _, c := range d.ledger.Calls {
		if c.Order == 0 {
			d.proceed(d.calls[c.Key])
		}
	}
	if d.machine != nil && d.ledger.Result == nil {
		d.issueAll(expected)
	}
	if !hasMessage {
		return
	}
	d.readInbox()
	d.restoring = false
	for _, q := range d.ledger.Questions() {
		if q.Kind == state.Approval {
			d.proceed(d.calls[q.Key])
		}
	}
}

// replay feeds a journal to a new machine. It gives the calls that the machine has made and the
// journal does not have yet, or how the two differ, in which case the machine is dropped. The
// session's history has taken in the first shared entries.
func (r *run) replay(ctx context.Context, journal []state.Entry, shared int) (expected []sched.Call, divergence *state.Failure, err error) {
	for i := range journal {
		if journal[i].Kind == state.Remarked && journal[i].Key == "" {
			r.trail.replayed++
		}
	}
	if r.plan != nil {
		config := machineConfig(r.origin)
		config.Trail = r.trail.add
		r.machine = sched.New(r.plan, config)
		expected = r.machine.Start(ctx)
	}
	for i := range journal {
		e := &journal[i]
		if e.Kind == state.Issued {
			c := &call{request: sched.Call{Key: e.Key, Tool: e.Tool, Args: e.Args, Line: e.Line}, hasSecrets: len(e.Secret) > 0}
			r.calls[e.Key] = c
			if r.machine != nil {
				if divergence = diverges(e, expected); divergence != nil {
					r.machine = nil
				} else {
					c.request, expected = expected[0], expected[1:]
				}
			}
		}
		c, err := r.apply(e, i >= shared)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case e.Kind == state.Issued && i >= shared:
			r.recount(c, e)
		case r.machine == nil || r.ledger.Result != nil:
		case e.Kind == state.Settled:
			expected = append(expected, r.machine.Deliver(ctx, r.outcomeFor(c, e))...)
		case e.Kind == state.NewInput:
			_ = r.machine.SetInput(e.Value) // had it failed, the run would have ended there
		}
	}
	return expected, divergence, nil
}

// diverges says how a journaled call differs from the next one that the machine has made.
func diverges(e *state.Entry, expected []sched.Call) *state.Failure {
	var now string
	switch {
	case len(expected) == 0:
		now = "makes no such call"
	case expected[0].Key != e.Key || expected[0].Tool != e.Tool:
		now = fmt.Sprintf("makes the call %s to %s", expected[0].Key, expected[0].Tool)
	case !sameJSON(expected[0].Args, e.Args):
		now = "gives it other arguments"
	default:
		return nil
	}
	message := fmt.Sprintf("the record has the call %s to %s, but the plan now %s; nothing more was called, and the run can be mended", e.Key, e.Tool, now)
	return &state.Failure{Code: CodeDiverged, Message: message, Line: e.Line, Key: e.Key}
}

func machineConfig(o *state.Origin) sched.Config {
	limits := o.Limits.Or(state.Limits{})
	zone, _ := zoneOf(o.Zone) // it was checked before the run was taken up
	config := sched.Config{
		Input: o.Input, Seed: o.Seed, Start: o.Clock, Zone: zone, Foresight: o.Foresight,
		Memory: limits.Memory, Operations: limits.Operations, Calls: limits.Calls, ArgumentBytes: limits.ArgumentBytes,
	}
	if len(o.Variables) > 0 {
		config.Variables = make(map[string]sched.Variable, len(o.Variables))
		for name, v := range o.Variables {
			config.Variables[name] = sched.Variable{Value: v.Value, Summary: v.Summary, Job: v.Job}
		}
	}
	return config
}
