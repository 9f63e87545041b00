package exec

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A run is all that follows from a record: its machine, its calls, and what they add up to. It does
// no I/O and has no goroutine, so it can outlast a drive.
type run struct {
	runner *Runner
	// mount is the one that the plan was validated against.
	mount   *mount
	origin  *state.Origin
	plan    *plan.Valid
	machine *sched.Machine // nil if the run is only to be closed
	ledger  state.Ledger
	length  int // of the journal
	calls   map[string]*call

	budget
	admission admission
	servers   servers
	trail     trail
	mend      mend
	undo      *undoplan.Run // nil unless the run is an undo
	made      madeWrites

	// rows indexes the foreseen calls, and waivers holds each tool's answers for the rest of the run.
	rows    rowIndex
	waivers map[string][]waiver
	// foresightStale is set if the run has gone otherwise than the last look foresaw.
	foresightStale bool
	// seenAhead has, by tool, the schema of the answers that looks have got.
	seenAhead map[string]json.RawMessage
	// hasNewInput is set once the input has been replaced.
	hasNewInput bool
	// lastRow is the binding of the last call that was foreseen, beyond which there may be more to see.
	lastRow string

	// processes lists, by server, those that the run's calls have reached: see [tool.Call.Reached].
	processes map[string][]string

	// openWrites counts the unsettled calls that are not reads, which nothing may be fetched across.
	// unstartedJobs counts the jobs that have no run yet, and the open calls that a mend asks about in place of a job.
	openWrites, unstartedJobs int
	// virtualTime is how far timers have moved a stopped clock.
	virtualTime time.Duration
}

// newRun gives a run with an empty journal. valid is nil for one that is only to be closed.
func (r *Runner) newRun(origin *state.Origin, valid *plan.Valid) *run {
	return &run{
		runner: r, mount: r.mount.Load(), origin: origin, plan: valid, calls: map[string]*call{}, servers: origin.Servers, mend: newMend(origin),
		budget:    budget{limits: origin.Limits.Or(state.Limits{})},
		admission: admission{origin: origin, plan: valid, history: newHistory(origin)},
	}
}

// apply brings the run up to date with an entry, be it new or replayed. It gives the entry's call, if
// it has one, which must be in r.calls. Unless unshared is set, the session's history already has
// what the entry says.
func (r *run) apply(e *state.Entry, unshared bool) (*call, error) {
	row := r.ledger.Row(e.Row)
	if err := r.ledger.Apply(e); err != nil {
		return nil, err
	}
	r.length++
	c := r.calls[e.Key]
	switch e.Kind {
	case state.Remarked:
		c = nil // a tool's warning changes nothing about its call
	case state.Issued:
		c.row = row
		r.applyIssued(c, e)
	case state.Foresaw:
		if r.rows, r.foresightStale = indexRows(r.ledger.Rows()), false; unshared {
			r.admission.history.taintWith(e.Untrusted)
		}
		if n := len(e.Foreseen); n > 0 {
			r.lastRow = e.Foreseen[n-1].Binding
		}
	case state.AnsweredAhead:
		c, r.foresightStale = nil, r.foresightStale || e.Answer.Choice != state.Allow
	case state.NewInput:
		r.foresightStale, r.hasNewInput = true, true
	case state.Corrected:
		r.binding(c.request, 0) // questions stay bound to the script's own arguments
		c.request.Args, c.checkedBy, c.corrected = e.Args, nil, true
		r.recharge(c, r.runner.mount.Load().amountsOf(r.origin, c.Call, e.Time), unshared)
	case state.Asked:
		// Only a question that is just as it was foreseen, and was left for now, tells nothing new.
		r.foresightStale = r.foresightStale || c.row == nil || c.row.Answer != nil || len(c.row.Unknown) > 0
		r.foresightStale = r.foresightStale || len(r.ledger.Gaps) > 0 && c.row.Binding == r.lastRow
		if c.askedAt = r.length; e.Question.Code == CodeMayRepeat && (c.decision == nil || c.decision.Code != CodeMayRepeat) {
			c.decision = new(mayRepeat(c.decision)) // the reason came up after the call was issued
		}
		if c.terms = cmp.Or(e.Question.Terms, c.terms); e.Question.Preview != nil {
			c.preview = e.Question.Preview
		}
		if e.Question.Kind == state.Uncertain {
			c.doubts++
		}
		c.doubted = e.Question.Kind == state.Uncertain || c.doubted && e.Question.Kind == state.Approval
		c.asked, c.shownServer, c.reply, c.unanswered = e.Question.Kind, e.Question.ServerID, nil, false
		if c.asked == state.Event && !builtIn(c.Tool) {
			c.event, c.underway, c.declined = nil, e.Question.State, false
		}
	case state.Answered:
		r.applyAnswer(c, e.Answer)
		r.foresightStale = r.foresightStale || e.Answer.Choice != state.Allow
	case state.Started:
		c.doubted, c.repeated = c.doubted || c.unanswered, c.unanswered
		c.reply, c.unanswered = nil, true
		if c.Job != "" {
			r.unstartedJobs--
		}
		if e.Server != nil {
			r.servers = r.servers.with(e.Server.Name, e.Server.ID)
		}
	case state.Withdrawn:
		c.unanswered = false
	case state.Settled:
		if r.applySettled(c, e); e.Status == state.CallFailed || e.Status == state.CallDeclined {
			r.recharge(c, nil, unshared)
		}
	}
	if r.charge(e, c); c != nil {
		r.remember(c, e, unshared)
	}
	return c, nil
}

func (r *run) applyIssued(c *call, e *state.Entry) {
	c.Call, c.needsYes = r.ledger.Call(e.Key), e.Verdict == string(approve.Ask)
	c.takeDecision(e)
	if task, _ := r.taskAt(e.Key); task != nil && len(task.Secret) > 0 {
		c.undoneArgs = task.Args
	}
	c.corrected = isInAdvance(e.Permit) // a job's run cannot tell if a yes in advance corrected it, so it assumes so
	if c.earlier = r.mend.match(e); e.Job != "" {
		c.jobDecision = e.Decision
		r.unstartedJobs++
	} else if isDoubtedJob(c) {
		r.unstartedJobs++
	}
	if !e.ReadOnly {
		r.openWrites++
	}
	if e.Tool == plan.Sleep {
		c.due = r.virtualTime + sleepOf(e.Args)
	}
}

func (r *run) applyAnswer(c *call, a *state.Answer) {
	if c.reply = a; a.Via == state.ViaForesight && c.row != nil {
		c.preview = c.row.Preview
	}
	switch {
	case a.Choice == state.Supply && len(a.Value) == 0:
		c.event = json.RawMessage("null")
	case a.Choice == state.Supply:
		c.event = a.Value
	case a.Choice != state.Deny && c.asked != state.Event:
		if c.yes, c.yesRound, c.approver = a.Binding, c.Questions, &a.By; a.Choice == state.ForRun {
			r.waive(c, a)
		}
		if c.Job != "" { // its run has nothing left to ask
			c.jobDecision, _ = json.Marshal(approve.Decision{Verdict: approve.Allow, Permit: c.Permit, Terms: c.terms, Amounts: c.amounts})
		}
	case a.Choice == state.Deny && c.asked == state.Approval && a.Via != state.ViaDeadline:
		r.admission.decline(c.Call, a.Message)
	case a.Choice == state.Deny && c.asked == state.Event:
		c.declined = true
	}
}

func (r *run) applySettled(c *call, e *state.Entry) {
	if r.mend.settle(c, e); !c.ReadOnly {
		r.openWrites--
		r.foresightStale = r.foresightStale || e.Status != state.CallDone
		r.indexWrite(c.Call)
	}
	if e.Process != "" {
		r.noteProcess(r.runner.mount.Load().serverOf(c.Tool), e.Process)
	}
	if c.Job != "" && c.Attempts == 0 || isDoubtedJob(c) {
		r.unstartedJobs--
	}
	if c.Tool == plan.Sleep {
		r.virtualTime = max(r.virtualTime, c.due)
	} else {
		r.admission.noteAnswer(c.Tool)
	}
}

// recount tells the gate's history of a replayed call, as admission did when the call was new.
func (r *run) recount(c *call, e *state.Entry) {
	m := r.runner.mount.Load()
	if c.amounts != nil && r.origin.Session != "" { // it was stored before the entry
		return
	}
	if t, mounted := m.tools.Lookup(e.Tool); mounted && (!e.ReadOnly || c.amounts != nil) && e.Verdict != "" && r.origin.Decision == nil {
		decision := approve.Decision{Verdict: approve.Verdict(e.Verdict), Amounts: c.amounts}
		if c.decision != nil {
			decision = *c.decision
		}
		r.admission.history.note(counting(m, approve.Call{Tool: t, Args: e.Args}, decision))
	}
}

// remember tells the gate's history of an answer or an outcome, if it is unshared.
func (r *run) remember(c *call, e *state.Entry, unshared bool) {
	var question approve.Decision
	closes := e.Kind == state.Answered && c.asked == state.Approval || e.Kind == state.Settled && c.decision != nil
	if closes && c.decision != nil {
		question, c.decision = *c.decision, nil
	}
	// The breaker counts only the calls that were made.
	made := e.Kind == state.Settled && c.unanswered && e.Status != state.CallUncertain && r.ledger.Result == nil
	if !unshared || !closes && !made && len(e.Untrusted) == 0 {
		return
	}
	history, name := r.admission.history, c.Tool
	t, mounted := r.runner.Tools().Lookup(name)
	if closes {
		choice := state.Deny
		if e.Answer != nil {
			choice = e.Answer.Choice
		}
		if choice == state.Always && mounted && r.asShown(c, t) {
			given := state.Permit{By: e.Answer.By, Time: e.Answer.Time, Run: r.origin.ID, Key: c.Key}
			history.note(func(h *approve.History) { h.Grant(t, question, given) })
		} else if choice == state.Always {
			choice = state.Allow
		}
		history.note(func(h *approve.History) { h.Answer(name, question, choice) })
	}
	history.taintWith(e.Untrusted)
	switch failed, at, args := e.Status != state.CallDone, e.Time, c.Args; {
	case !made || !mounted:
	case failed && c.ReadOnly && isOwnAnswer(e.Error):
		history.note(func(h *approve.History) { h.SettleRefusal(t, args, at) })
	default:
		history.note(func(h *approve.History) { h.Settle(t, failed, at) })
	}
}
