package exec

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// ErrUnmendable means that a run has not finished, or was a dry run.
var ErrUnmendable = errors.New("only a finished run that was not a dry run can be mended")

// inherit makes a new run the successor of a finished one. It keeps the seed and the clock, so that
// an argument made from a random number or the time comes out the same, and its call is reused.
func (r *Runner) inherit(ctx context.Context, o *state.Origin, id string) error {
	old, err := r.store.Load(ctx, id)
	switch {
	case err != nil:
		return err
	case !old.Status.Finished() || old.DryRun:
		return fmt.Errorf("run %q: %w", id, ErrUnmendable)
	case old.MendedBy != "":
		return fmt.Errorf("run %q: %w by run %q; mend that one", id, state.ErrMended, old.MendedBy)
	}
	o.Mends, o.Seed, o.Clock, o.ClockStopped = id, old.Seed, old.Clock, old.ClockStopped
	o.Session, o.Zone, o.Title = cmp.Or(o.Session, old.Session), cmp.Or(o.Zone, old.Zone), cmp.Or(o.Title, old.Title)
	o.Untrusted, o.Sources = marksOf(old), union(o.Sources, old.Sources) // whoever corrected the script may have read them
	if len(o.Input) == 0 {
		o.Input = old.Input
	}
	o.Earlier, err = reusable(old)
	return err
}

// marksOf gives the untrusted sources that a run began with or brought in.
func marksOf(record *state.Record) []string {
	marks := record.Untrusted
	for _, e := range record.Journal {
		if len(e.Untrusted) > 0 {
			marks = union(marks, e.Untrusted)
		}
	}
	return marks
}

// reusable gives the calls of a run that were made, or may have been, and then those that it
// inherited and did not get to.
func reusable(old *state.Record) ([]state.Entry, error) {
	ledger, err := old.Ledger()
	if err != nil {
		return nil, err
	}
	inherited, clocks := indexEarlier(old.Earlier), map[string]state.Entry{}
	for _, e := range old.Journal {
		switch {
		case e.Kind == state.Issued && e.Reused:
			inherited.take(e.Tool, e.Args)
		case e.Kind == state.Settled:
			clocks[e.Key] = e
		}
	}
	var calls []state.Entry
	for _, c := range ledger.Calls {
		made := c.Status == state.CallDone || c.Status == state.CallUncertain || c.Job != "" && c.Attempts > 0
		if made && c.Tool != sched.Join {
			calls = append(calls, state.Entry{
				Kind: state.Settled, Time: c.Settled, Key: c.Key, Tool: c.Tool, Args: c.Args, Job: c.Job,
				Status: c.Status, Value: c.Value, Clock: cmp.Or(clocks[c.Key].Clock, c.Settled),
			})
		}
	}
	for i := range old.Earlier {
		if e := &old.Earlier[i]; inherited.peek(e.Tool, e.Args) == e {
			inherited.take(e.Tool, e.Args)
			calls = append(calls, *e)
		}
	}
	return calls, nil
}

// earlierCalls holds the calls of a mended run that have not been reused yet, by likeness. Each is
// reused once, in order.
type earlierCalls map[string][]*state.Entry

func indexEarlier(entries []state.Entry) earlierCalls {
	if len(entries) == 0 {
		return nil
	}
	index := earlierCalls{}
	for i := range entries {
		like := likeness(entries[i].Tool, entries[i].Args)
		index[like] = append(index[like], &entries[i])
	}
	return index
}

func (x earlierCalls) peek(name string, args json.RawMessage) *state.Entry {
	if len(x) == 0 {
		return nil
	}
	if waiting := x[likeness(name, args)]; len(waiting) > 0 {
		return waiting[0]
	}
	return nil
}

func (x earlierCalls) take(name string, args json.RawMessage) {
	if like := likeness(name, args); len(x[like]) > 0 {
		x[like] = x[like][1:]
	}
}

// reuse gives the entries that follow a call which the mended run has already made. It notes in
// issued that it has.
func (d *driver) reuse(request sched.Call, earlier *state.Entry, issued *state.Entry) []state.Entry {
	issued.Reused = true
	const doubt = "the run that this one mends may have made this call"
	switch {
	case earlier.Job != "" && request.Job:
		issued.Job = earlier.Job
		return []state.Entry{{Kind: state.Started, Time: issued.Time, Key: request.Key}}
	case earlier.Status == state.CallDone:
		return []state.Entry{{
			Kind: state.Settled, Time: issued.Time, Key: request.Key, Status: state.CallDone,
			Value: earlier.Value, Reused: true, Clock: earlier.Clock,
		}}
	case d.origin.DryRun:
		return []state.Entry{failed(request.Key, state.CallUncertain, CodeUncertain, doubt)}
	case request.Tool == plan.Event:
		return []state.Entry{d.question(request, 1, eventQuestion(request.Args))}
	}
	reason := doubt
	if earlier.Job != "" {
		reason += ", as the job " + earlier.Job
	}
	return []state.Entry{d.question(request, 1, state.Question{Kind: state.Uncertain, Reason: reason})}
}
