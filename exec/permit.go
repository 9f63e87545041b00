package exec

import (
	"cmp"
	"encoding/json"
	"fmt"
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

// isInAdvance reports whether a permit, which may be nil, is a yes that was given before its call came up.
func isInAdvance(p *state.Permit) bool { return p != nil && p.Via == state.ViaForesight }
