package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// ErrUnmendable means that a run has not finished, or was a dry run.
var ErrUnmendable = errors.New("only a finished run that was not a dry run can be mended")

// derivedOrigin starts the origin of a job, a mend or an undo with what it takes from the run that it
// comes from. untrusted and servers are that run's as they stand now.
func derivedOrigin(from *state.Origin, untrusted []string, servers servers) *state.Origin {
	return &state.Origin{
		Created: now(), Owner: from.Owner, Labels: from.Labels, Session: from.Session, Untrusted: untrusted, Sources: from.Sources, Servers: servers,
		Clock: from.Clock, ClockStopped: from.ClockStopped, Zone: from.Zone, Limits: from.Limits,
	}
}

// assumptions are what a mend or an undo has seen of related runs. They must still hold when it is stored.
type assumptions struct {
	// unmended lists runs that have no mend, and absent the ids that no run has.
	unmended, absent []string
}

// baseOrigin gives what a request's run takes from the one that it mends or undoes, if any. Whoever
// corrected a script may have read what its run read, so taint is inherited too.
func (r *Runner) baseOrigin(ctx context.Context, request Request, assumed *assumptions) (*state.Origin, error) {
	id := cmp.Or(request.Mend, request.Undoes)
	if id == "" {
		return &state.Origin{Created: now()}, nil
	}
	old, err := r.store.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	o := derivedOrigin(&old.Origin, lineage.Untrusted(old), serversOf(old))
	switch {
	case request.Owner != "" && request.Owner != old.Owner:
		return nil, fmt.Errorf("run %q: %w", id, state.ErrNotFound)
	case request.Mend == "":
		o.Clock, o.ClockStopped = time.Time{}, false
		return o, r.checkMendsEnded(ctx, old, assumed)
	}
	unseen, err := r.checkMendable(ctx, old, request.Plan, assumed)
	if err != nil {
		return nil, err
	}
	// With the same seed, clock and variables, arguments that are made from them come out the same.
	o.Mends, o.Seed, o.Title, o.Input = id, old.Seed, old.Title, old.Input
	if request.Session == "" || request.Session == old.Session {
		o.Variables = old.Variables
	}
	o.Totals = r.mount.Load().totalsAfter(old)
	earlier, jobs, err := r.earlierCalls(ctx, old)
	for _, doubt := range unseen {
		if !slices.ContainsFunc(earlier, func(e state.Entry) bool { return e.Tool == doubt.Tool }) {
			earlier = append(earlier, doubt)
		}
	}
	rereadForRaw(earlier, request.Plan)
	o.Earlier, assumed.unmended = earlier, lists.Union(assumed.unmended, jobs)
	return o, err
}

// checkMendable fails if old cannot be mended. It gives [unseenWrites] if a write of the plan may be a repeat.
func (r *Runner) checkMendable(ctx context.Context, old *state.Record, mend *plan.Valid, assumed *assumptions) (unseen []state.Entry, _ error) {
	switch err := r.checkNotUndone(ctx, old, assumed); {
	case err != nil:
		return nil, err
	case !old.Status.Finished() || old.DryRun:
		remedy := "wait for it to end, or have its questions answered or the run cancelled"
		if old.DryRun {
			remedy = "it made no write, so run the script without a mend"
		}
		return nil, fmt.Errorf("run %q: %w; %s", old.ID, ErrUnmendable, remedy)
	case old.MendedBy != "":
		return nil, r.mendedError(ctx, fmt.Sprintf("run %q", old.ID), old.MendedBy)
	}
	return r.checkNotReplaced(ctx, old, mend, assumed)
}

// mendedError says that the run by has mended another, which subject names.
func (r *Runner) mendedError(ctx context.Context, subject, by string) error {
	if _, err := r.store.Standing(ctx, by); errors.Is(err, state.ErrNotFound) {
		return fmt.Errorf("%s: %w by run %q, which was deleted, so its writes are not known; run only the work that is left, as a new run", subject, state.ErrMended, by)
	}
	return fmt.Errorf("%s: %w by run %q; mend that one", subject, state.ErrMended, by)
}

// earlierCalls gives what a run that mends old needs to know of its calls, in the order of issue, and
// then what old inherited and did not get to. spec/run.md#mending has the rules. It also gives the
// finished jobs of old, whose mends would change the answer.
func (r *Runner) earlierCalls(ctx context.Context, old *state.Record) (earlier []state.Entry, unmended []string, _ error) {
	ledger, err := old.Ledger()
	if err != nil {
		return nil, nil, err
	}
	inherited, matches := newMend(&old.Origin), map[string]*state.Entry{}
	for i := range old.Journal {
		if e := &old.Journal[i]; e.Kind == state.Issued {
			matches[e.Key] = inherited.match(e)
		} else if e.Kind == state.Settled && inherited.rematch(matches[e.Key], ledger.Call(e.Key), e) {
			delete(matches, e.Key)
		}
	}
	calls := make(map[string]*state.Entry, len(ledger.Calls))
	var mendedJob *state.Record
	for _, c := range ledger.Calls {
		e, job, err := r.earlierCall(ctx, old, c, matches[c.Key])
		if err != nil {
			return nil, nil, err
		}
		if calls[c.Key] = e; job != nil && job.MendedBy == "" {
			unmended = append(unmended, job.ID)
		} else {
			mendedJob = cmp.Or(mendedJob, job)
		}
		if e.Status == state.CallUncertain || e.Job != "" && !hasOutcome(e) {
			e.Decision = askingUnder(termsOf(old, c.Key)) // a mend must not widen who may repeat it
		}
	}
	lastWrite := 0
	for i := range old.Journal {
		switch e := &old.Journal[i]; {
		case e.Kind == state.Issued && isMadeWrite(calls[e.Key]):
			lastWrite = i + 1
		case e.Kind == state.Settled:
			calls[e.Key].Clock = cmp.Or(e.Clock, e.Time)
		}
	}
	needs := r.dependenciesOf(ctx, old, calls, lastWrite)
	raced, retried := racedTimers(old.Journal, calls), retriedReads(ledger.Calls, calls)

	for _, c := range ledger.Calls {
		e, need := *calls[c.Key], needs[c.Key]
		if c.Reused && len(inherited.writes) > 0 { // a write that old did not get to rests on it
			need = needsOutcome
		}
		switch {
		case c.Tool == sched.Join, builtIn(c.Tool) && c.Status != state.CallDone, raced[c.Key] && need == needsNothing:
			continue
		case builtIn(c.Tool) || isMadeWrite(&e):
		case !c.ReadOnly && need == needsOutcome: // what was done may have been its next try
			continue
		case !c.ReadOnly && matches[c.Key] == nil && inherited.suspect(c.Tool, nil): // to match it would clear it of being a repeat
			continue
		case !c.ReadOnly:
			e.Order = 0
		case need == needsOutcome && hasOutcome(&e):
		case need == needsNothing, need == needsOutcome && retried[c.Key]:
			continue
		default:
			e.Status, e.Value, e.Error, e.Job = state.CallNotStarted, nil, nil, ""
			e.Texts, e.Whole, e.More = nil, nil, nil
		}
		earlier = append(earlier, e)
	}
	for i, e := range old.Earlier {
		if slices.Contains(inherited.unmatched[hashOf(e.Tool, e.Args)], &old.Earlier[i]) && (!e.ReadOnly || len(inherited.writes) > 0) {
			if e.Order > 0 {
				e.Order += len(ledger.Calls)
			}
			if e.Job != "" && !hasOutcome(&e) { // It may have ended since.
				if _, err := r.noteJob(ctx, old.Owner, &e); err != nil {
					return nil, nil, err
				}
			}
			earlier = append(earlier, e)
		}
	}
	if mendedJob != nil {
		reason := fmt.Sprintf("run %s mended the job %s by itself, and this run does not know what that one wrote", mendedJob.MendedBy, mendedJob.ID)
		return append(earlier, unseenWrites(anyTool, reason)), nil, nil
	}
	return earlier, unmended, nil
}

// earlierCall tells a call of old as an entry. One that had no effect, and gave no answer of the tool's own,
// is "not started". A job counts as what became of its call; if it has ended, its record is given too.
// match is the call that c matched in the run that old mends, or nil.
func (r *Runner) earlierCall(ctx context.Context, old *state.Record, c *state.Call, match *state.Entry) (e *state.Entry, job *state.Record, err error) {
	e = &state.Entry{
		Kind: state.Settled, Time: cmp.Or(c.Settled, c.Issued), Key: c.Key, Tool: c.Tool, Args: scriptArgs(c),
		ReadOnly: c.ReadOnly, Status: state.CallNotStarted, Order: c.Order,
	}
	switch {
	case c.Job != "" && c.Attempts > 0:
		e.Job = c.Job
	case leavesJob(match, c, c.Status):
		e.Job = match.Job // which still stands for the call
	default:
		noteOutcome(e, c)
		return e, nil, nil
	}
	if job, err = r.noteJob(ctx, old.Owner, e); job == nil && e.Job == "" && hasOutcome(match) { // The job is gone, but old knew how it ended.
		e.Status, e.Value, e.Error, e.Dropped = match.Status, match.Value, match.Error, match.Dropped
		e.Texts, e.Whole, e.More = match.Texts, match.Whole, match.More
	}
	return e, job, err
}

// noteOutcome puts in e the outcome of c, if a mend can use it.
func noteOutcome(e *state.Entry, c *state.Call) {
	switch {
	case c.Status == state.CallDone || c.Status == state.CallUncertain:
		e.Status, e.Value, e.Texts, e.Whole, e.More, e.Dropped = c.Status, c.Value, c.Texts, c.Whole, c.More, c.Dropped
	case c.Status == state.CallFailed && c.ReadOnly && (c.Attempts > 0 || c.Reused) && isOwnAnswer(c.Error):
		e.Status, e.Error = c.Status, c.Error
	default:
		e.Job = ""
	}
}

// retriedReads gives the keys of the reads that had no answer and were made again. A mend's first try
// then matches the one that was answered, which is what the writes were made from.
func retriedReads(issued []*state.Call, calls map[string]*state.Entry) map[string]bool {
	retried, unanswered := map[string]bool{}, map[string]string{}
	for _, c := range issued {
		e := calls[c.Key]
		if !c.ReadOnly || hasOutcome(e) && len(unanswered) == 0 {
			continue
		}
		hash := hashOf(e.Tool, e.Args)
		if key, ok := unanswered[hash]; ok {
			retried[key] = true
			delete(unanswered, hash)
		}
		if !hasOutcome(e) {
			unanswered[hash] = c.Key
		}
	}
	return retried
}

// racedTimers gives the keys of the timers that fired while a read was open. Such a timer may be the
// read's timeout, which must not be over before the read is made again.
func racedTimers(journal []state.Entry, calls map[string]*state.Entry) map[string]bool {
	raced, reads := map[string]bool{}, 0
	for i := range journal {
		switch e, c := &journal[i], calls[journal[i].Key]; {
		case e.Kind == state.Issued && c.ReadOnly:
			reads++
		case e.Kind == state.Settled && c.ReadOnly:
			reads--
		case e.Kind == state.Settled && c.Tool == plan.Sleep && reads > 0:
			raced[e.Key] = true
		}
	}
	return raced
}
