package exec

import (
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// issue takes a call that the machine has made ready, and journals it in one unit with its question
// or its refusal.
func (d *driver) issue(request sched.Call, at time.Time) {
	if failure := d.exceededBy(&request); failure != nil {
		d.fail(failure)
		return
	}
	m := d.runner.mount.Load()
	hidden := d.secretOf(request)
	c := &call{request: request, checkedBy: m, hasSecrets: len(hidden) > 0}
	d.calls[request.Key] = c
	entries := append(make([]state.Entry, 0, 2), state.Entry{
		Kind: state.Issued, Time: at, Key: request.Key, Tool: request.Tool, Args: request.Args,
		Line: request.Line, Reason: cut(request.Reason, 2000), ReadOnly: m.readOnly(request.Tool), Unknown: pointersOf(request),
		Secret: hidden,
	})
	switch issued, earlier := &entries[0], d.mend.peek(request.Tool, request.Args); {
	case reusable(earlier):
		entries = append(entries, d.reuse(request, earlier, issued)...)
	case request.Tool == plan.Event && d.origin.DryRun:
		entries = append(entries, planned(request.Key))
	case request.Job && !d.origin.DryRun && request.Tool == plan.Event:
		issued.Job = jobID(d.origin.ID, request.Key)
	case request.Tool == plan.Event:
		entries = append(entries, d.question(request, 1, eventQuestion(request.Args)))
	case !builtIn(request.Tool):
		if then := d.gate(m, c, issued, earlier); then != nil {
			entries = append(entries, *then)
		}
	}
	if d.record(entries...); d.broken == nil {
		d.ahead.adopt(c)
		d.proceed(c)
	}
}

// gate admits a call to a tool. It gives the entry that follows issued, or nil.
func (r *run) gate(m *mount, c *call, issued, earlier *state.Entry) *state.Entry {
	if outcome := r.ruledOut(issued.Key); outcome != nil {
		return outcome
	}
	if c.request.Job && !r.origin.DryRun {
		issued.Job = jobID(r.origin.ID, issued.Key)
	}
	free := func(row *state.Foreseen) bool { return r.ledger.Row(row.Binding) != nil }
	if c.row = r.rows.find(c.request, free); c.row != nil {
		issued.Row = c.row.Binding
	}
	var misread string
	if !issued.ReadOnly {
		misread = r.misreadBefore(m, c.request)
	}
	ruled := r.admission.decide(m, c.request, c.row, misread)
	r.askIfDeclinedEarlier(c.request, c.row, &ruled, free)
	if r.admission.onlyPlans(m, c.request) {
		if ruled.refusal == nil {
			return new(planned(issued.Key))
		}
		ruled.decision.Amounts = nil // it counted nothing, so it must give nothing back
	}
	// A no or a correction in advance holds even if the call turns out not to need a yes.
	if ruled.allowed() && choiceOf(c.row) != "" && (c.row.Answer.Choice == state.Deny || c.row.Answer.Args != nil) {
		ruled.decision = approve.Decision{Verdict: approve.Ask, Reason: c.row.Reason, Amounts: ruled.decision.Amounts}
	}
	switch c.note(ruled.decision, issued); {
	case c.decision != nil && !issued.ReadOnly && r.mend.suspect(issued.Tool, earlier):
		return nil // it is asked about later, once it is known whether it may also be a repeat
	case issued.Job != "" && (c.decision == nil || r.answerInAdvance(c, r.length+1) == nil):
		return nil // the job's own run acts on the decision, which is made here, where the counts are
	case c.decision != nil && r.hasPreview(c) && r.answerInAdvance(c, r.length+1) == nil:
		return nil // it is asked about once its preview has been made
	case c.decision != nil:
		return new(r.question(c.request, 1, r.approval(c, ruled.decision)))
	}
	return ruled.refusal
}

var decisions jsontree.Appender[approve.Decision]

// note puts the gate's decision in the call's entry.
func (c *call) note(decision approve.Decision, issued *state.Entry) {
	if issued.Verdict = string(decision.Verdict); decision.Verdict == approve.Ask {
		c.decision, c.terms = new(decision), decision.Terms
	} else if decision.Verdict == approve.Allow {
		issued.Permit = permitOf(&decision)
	}
	if decision.Verdict != "" && (decision.Verdict != approve.Allow || issued.Job != "" || decision.Amounts != nil || decision.Terms != nil) {
		issued.Decision, _ = decisions.Append(make([]byte, 0, 256), new(decision)) // it holds only text and numbers
	}
}

// proceed takes the next step of a call that is neither queued nor in flight.
func (d *driver) proceed(c *call) {
	switch {
	case c.Order > 0 || d.broken != nil:
	case c.reply != nil && c.reply.Choice == state.Deny && (c.asked != state.Event || c.underway == nil):
		d.record(refusal(c))
	case c.reply != nil && c.reply.Choice == state.Supply && (c.asked == state.Uncertain || builtIn(c.Tool)):
		d.record(state.Entry{Kind: state.Settled, Time: now(), Key: c.Key, Status: state.CallDone, Value: c.reply.Value})
	case d.machine == nil || d.ledger.Result != nil:
	case c.Job != "" && c.Attempts > 0:
		_, own := d.flight.lastWrites.join(d.runner.mount.Load().serverOf(c.Tool), !c.ReadOnly)
		d.followJob(c, own)
	case hasOutcome(c.earlier):
		d.mend.inOrder(c, func() { d.takeEarlier(c) })
	case c.Questions+c.Attempts == 0 && !c.ReadOnly && d.mend.suspect(c.Tool, c.earlier):
		d.mend.suspects = append(d.mend.suspects, c)
	case c.Questions == 0 && c.needsYes && c.Job == "": // a suspect that was cleared, or a write with a preview
		d.ask(c, d.approval(c, *c.decision))
	case c.Tool == sched.Join:
		d.join(c)
	case c.Tool == plan.Sleep:
		d.timers.addSleep(c, d.origin.ClockStopped || d.origin.DryRun)
	case c.Question != nil:
		d.park(c)
	case c.unanswered:
		d.retryOrAsk(c, "the process stopped while this call was in flight")
	case !c.busy: // an answer may come while a poll is queued
		d.queue.add(c, d.runner.Tools())
	}
}

// recheck judges a queued call again, just before it starts. It gives the tool to call, or what to
// do instead once the call has left the queue.
func (d *driver) recheck(c *call) (_ *tool.Tool, instead func()) {
	m := d.runner.mount.Load()
	r := d.admission.recheck(m, c)
	if r.refusal == nil && c.ReadOnly && !r.tool.EffectiveHints().ReadOnly {
		r.refusal = new(failed(c.Key, state.CallFailed, CodeDenied, c.Tool+" has stopped being read-only since it was called; call it again"))
	}
	asking := func(reason string, terms *state.Terms) func() {
		return func() { d.ask(c, state.Question{Kind: state.Approval, Reason: reason, Terms: terms}) }
	}
	switch refusal := r.refusal; {
	case refusal != nil:
		return nil, func() { d.settleUnsent(c, *refusal) }
	case c.lacksApprover(r.decision.Terms):
		return nil, asking("the policy wants the yes of another approver for this call", r.decision.Terms)
	case !c.needsYes && c.yes == "" && !d.servers.changed(r.tool), d.asShown(c, r.tool):
		return r.tool, nil
	case c.doubted && !c.ReadOnly:
		return nil, func() { d.askIfMade(c, "the tool has changed since the last attempt") }
	case !d.servers.changed(r.tool):
		return nil, asking("the call or the tool's definition has changed since it was approved", nil)
	}
	return nil, asking("", nil)
}

// settleUnsent settles a call that was not sent, unless an earlier attempt may have taken effect.
func (d *driver) settleUnsent(c *call, outcome state.Entry) {
	if (c.doubted || c.underway != nil) && !c.ReadOnly {
		d.askIfMade(c, "an earlier attempt gave no answer, and it cannot be tried again ("+outcome.Error.Message+")")
		return
	}
	d.record(outcome)
}

// retryOrAsk deals with an attempt that has no outcome. Only a call that is safe to repeat is repeated.
func (d *driver) retryOrAsk(c *call, cause string) {
	t, mounted := d.runner.Tools().Lookup(c.Tool)
	if !c.ReadOnly && (!mounted || !t.EffectiveHints().Idempotent || c.retried) {
		d.askIfMade(c, cause)
		return
	}
	c.retried, c.doubted = true, true
	d.queue.add(c, d.runner.Tools())
}

// askIfMade asks a person what became of a write.
func (d *driver) askIfMade(c *call, cause string) {
	d.ask(c, state.Question{Kind: state.Uncertain, Reason: cause + "; it may or may not have taken effect"})
}
