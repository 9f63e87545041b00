package exec

import (
	"context"
	"time"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A dependence says how far the writes that a run made rest on one of its calls.
type dependence uint8

const (
	needsNothing dependence = iota
	// needsOrder means that any answer would have done, if it came at the same point.
	needsOrder
	needsOutcome
)

// trialTimeout bounds the trials for one mend. The writes are taken to rest on what is untried by then.
const trialTimeout = 5 * time.Second

// dependenciesOf finds out, for each call of a finished run, how far its writes rest on that call. It
// replays the first length entries, up to the last write, with outcomes hidden or held back, and sees
// whether every write still comes with the same arguments.
func (r *Runner) dependenciesOf(ctx context.Context, record *state.Record, calls map[string]*state.Entry, length int) map[string]dependence {
	t := trial{origin: &record.Origin, journal: record.Journal[:length], calls: calls, needs: map[string]dependence{}}
	var candidates, failures []string
	for _, e := range t.journal {
		if e.Kind != state.Settled {
			continue
		}
		if t.needs[e.Key] = needsOutcome; !builtIn(calls[e.Key].Tool) && !isMadeWrite(calls[e.Key]) {
			candidates = append(candidates, e.Key)
			if e.Status != state.CallDone {
				failures = append(failures, e.Key)
			}
		}
	}
	if len(candidates) == 0 {
		return t.needs
	}
	var err error
	if t.plan, err = r.planOf(ctx, record); err != nil {
		return t.needs // without its tools, nothing can be ruled out
	}
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	t.lower(ctx, failures, needsNothing)
	t.lower(ctx, candidates, needsOrder)
	return t.needs
}

// A trial replays a run in which each call has only as much of its outcome as needs says.
type trial struct {
	plan    *plan.Valid
	origin  *state.Origin
	journal []state.Entry
	calls   map[string]*state.Entry
	needs   map[string]dependence
}

// lower sets as many of the calls to that dependence as the writes allow, by halving. The newest go
// first, since they are the likeliest to be what the failed part of the script was using.
func (t *trial) lower(ctx context.Context, keys []string, to dependence) {
	var lowered []string
	for _, key := range keys {
		if t.needs[key] == needsOutcome {
			t.needs[key], lowered = to, append(lowered, key)
		}
	}
	if len(lowered) == 0 || ctx.Err() == nil && t.writesHold(ctx) {
		return
	}
	for _, key := range lowered {
		t.needs[key] = needsOutcome
	}
	if half := len(lowered) / 2; half > 0 && ctx.Err() == nil {
		t.lower(ctx, lowered[half:], to)
		t.lower(ctx, lowered[:half], to)
	}
}

func (t *trial) writesHold(ctx context.Context) bool {
	config := machineConfig(t.origin)
	config.Foresight = true
	machine := sched.New(t.plan, config)
	same := map[string]bool{}
	take := func(calls []sched.Call) {
		for i := 0; i < len(calls); i++ {
			if c, was := calls[i], t.calls[calls[i].Key]; was != nil {
				same[c.Key] = was.Tool == c.Tool && len(c.Unknown) == 0 && sameJSON(was.Args, c.Args)
			} else { // the run never made it
				calls = append(calls, machine.Deliver(ctx, sched.Outcome{Key: c.Key, Unknown: true})...)
			}
		}
	}
	take(machine.Start(ctx))
	for i := range t.journal {
		switch e := &t.journal[i]; {
		case e.Kind == state.Issued && !same[e.Key] && isMadeWrite(t.calls[e.Key]):
			return false
		case e.Kind == state.NewInput:
			_ = machine.SetInput(e.Value) // the run took it
		case e.Kind == state.Settled && t.needs[e.Key] != needsNothing:
			outcome := outcomeOf(t.origin, e)
			if !same[e.Key] || t.needs[e.Key] == needsOrder {
				outcome = sched.Outcome{Key: e.Key, Time: outcome.Time, Unknown: true}
			}
			take(machine.Deliver(ctx, outcome))
		}
	}
	return true
}
