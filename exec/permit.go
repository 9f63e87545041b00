package exec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

// This file records what lets each call through, and holds answers to the terms of their questions.

// permitOf tells a decision to allow as the journal keeps it.
func permitOf(decision *approve.Decision) *state.Permit {
	switch {
	case decision.Permit != nil:
		return decision.Permit
	case decision.Code == approve.CodeDefault:
		return &state.Permit{Code: approve.CodeDefault}
	}
	return &state.Permit{Code: decision.Code, Rule: decision.Rule, Reason: cut(decision.Reason, 500)}
}

// takeDecision reads what the gate said of a call from its entry.
func (c *call) takeDecision(issued *state.Entry) {
	decision := c.decision
	if decision == nil && (c.needsYes || issued.Decision != nil) {
		decision = &approve.Decision{}
		_ = json.Unmarshal(issued.Decision, decision) // without it, the question still stands
	}
	if c.needsYes {
		c.decision = decision
	}
	if decision != nil {
		c.terms, c.amounts = decision.Terms, decision.Amounts
	}
	if p := issued.Permit; p != nil && p.Code == state.CodeAnswer { // a job, approved in the run that started it
		c.approver = &p.By
	}
}

// lacksApprover reports whether a call's yes came from somebody who could not give it under the terms. The
// policy may have changed since, or a correction may have brought the call under another rule.
func (c *call) lacksApprover(terms *state.Terms) bool {
	return c.approver != nil && !approve.MayAnswer(terms, *c.approver)
}

// withTerms gives a question about the call the terms of the first, unless it has its own.
func (c *call) withTerms(q *state.Question, at time.Time) {
	if q.Kind == state.Event {
		return
	}
	if q.Terms = cmp.Or(q.Terms, c.terms); q.Terms != nil && q.Terms.Seconds > 0 && q.Kind == state.Approval {
		q.Deadline = at.Add(time.Duration(q.Terms.Seconds * float64(time.Second)))
	}
}

// termsOf gives the last terms that a record has for a call, or nil.
func termsOf(record *state.Record, key string) *state.Terms {
	terms := termsIn(record.Decision)
	for i := range record.Journal {
		if e := &record.Journal[i]; e.Key == key && e.Kind == state.Issued {
			terms = cmp.Or(termsIn(e.Decision), terms)
		} else if e.Key == key && e.Kind == state.Asked {
			terms = cmp.Or(e.Question.Terms, terms)
		}
	}
	return terms
}

// termsIn gives the terms of a stored decision, or nil.
func termsIn(stored json.RawMessage) *state.Terms {
	var decision approve.Decision
	_ = json.Unmarshal(stored, &decision) // no decision has no terms
	return decision.Terms
}

// askingUnder gives a stored decision that has only the terms, or nil if there are none.
func askingUnder(terms *state.Terms) (stored json.RawMessage) {
	if terms != nil {
		stored, _ = json.Marshal(approve.Decision{Verdict: approve.Ask, Terms: terms}) // it holds only text and finite numbers
	}
	return stored
}

// checkTerms reports why a question cannot take the answer.
func checkTerms(q *state.Question, a state.Answer) error {
	switch {
	case timing.Past(q.Deadline):
		return fmt.Errorf("%w: the deadline for %q passed at %s, so the call is declined once the run goes on", ErrNoQuestion, q.Key, q.Deadline.Format(time.RFC3339))
	case !approve.MayAnswer(q.Terms, a.By):
		who := "an answer with no name"
		if a.By != "" {
			who = fmt.Sprintf("%q", a.By)
		}
		return fmt.Errorf("%w: %q takes an answer from %s, not from %s", ErrNotApprover, q.Key, strings.Join(q.Terms.Approvers, " or "), who)
	case q.Terms != nil && q.Terms.Once && (a.Choice == state.Always || a.Choice == state.ForRun):
		return fmt.Errorf("%w: the policy wants an answer for each call like %q, so %q cannot be given; allow this one", ErrUnsuited, q.Key, a.Choice)
	}
	return nil
}

func (t *timers) addDeadline(c *call) {
	t.deadlines = slices.DeleteFunc(t.deadlines, func(old timer) bool { return old.call == c })
	t.deadlines = insertTimer(t.deadlines, timer{c.Question.Deadline, c})
}

// deadline gives the first deadline of an open question, or zero.
func (t *timers) deadline() time.Time {
	for len(t.deadlines) > 0 {
		if next := t.deadlines[0]; next.call.Question != nil && next.call.Question.Deadline.Equal(next.at) {
			return next.at
		}
		t.deadlines = t.deadlines[1:]
	}
	return time.Time{}
}

// fireDeadline declines a call whose deadline has passed, and reports whether it may have changed the run.
func (d *driver) fireDeadline() bool {
	due := func() bool {
		at := d.timers.deadline()
		return !at.IsZero() && !at.After(time.Now()) && d.active()
	}
	if !due() {
		return false
	}
	if d.readInbox(); due() { // an answer may have come in time
		c := d.timers.deadlines[0].call
		d.takeAnswer(c, &state.Answer{
			Key: c.Key, Choice: state.Deny, By: "callplan", Via: state.ViaDeadline, Time: now(), Binding: c.Question.Binding,
			Message: "nobody answered by " + c.Question.Deadline.Format(time.RFC3339),
		})
	}
	return true
}
