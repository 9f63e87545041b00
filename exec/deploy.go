package exec

import (
	"context"
	"errors"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A Breakage says what a change of tools does to a run that has not ended.
type Breakage struct {
	Run   string `json:"run"`
	Title string `json:"title,omitempty"`
	Owner string `json:"owner,omitempty"`
	// Problems says why the run cannot go on: a call that is still to come no longer fits its tool.
	Problems plan.Problems `json:"problems,omitempty"`
	// AsksAgain lists the keys of the calls that were shown, or approved, under another definition of their
	// tool or on another server. A yes to one is followed by a second question.
	AsksAgain []string `json:"asksAgain,omitempty"`
}

// Breakage tries a record against the Runner's tools, without calling any. It gives nil if all is well.
func (r *Runner) Breakage(ctx context.Context, record *state.Record) *Breakage {
	if record.Result != nil || cancelled(record.Inbox) || expired(record) {
		return nil
	}
	b := &Breakage{Run: record.ID, Title: record.Title, Owner: record.Owner}
	if _, err := r.planOf(ctx, record); err != nil {
		if !errors.As(err, &b.Problems) {
			b.Problems = plan.Problems{{Code: "unreadable", Line: 1, Column: 1, Message: err.Error()}}
		}
		return b
	}
	trial := r.newRun(&record.Origin, nil)
	_, _, _ = trial.replay(ctx, record.Journal, len(record.Journal)) // the journal was read when it was loaded
	m := r.mount.Load()
	for _, view := range trial.ledger.Calls {
		c := trial.calls[view.Key]
		t, mounted := m.tools.Lookup(c.Tool)
		if c.Order > 0 || c.Job != "" || !mounted {
			continue
		}
		if q := c.Question; q != nil && q.Kind == state.Approval {
			c.yes, c.yesRound = q.Binding, c.Questions
		}
		if c.yes != "" && !trial.asShown(c, t) {
			b.AsksAgain = append(b.AsksAgain, c.Key)
		}
	}
	for _, row := range trial.ledger.Rows() {
		if t, mounted := m.tools.Lookup(row.Tool); mounted && choiceOf(row) != state.Deny && row.Basis.Definition != m.definitionOf(t) {
			b.AsksAgain = append(b.AsksAgain, row.Key)
		}
	}
	if len(b.AsksAgain) == 0 {
		return nil
	}
	return b
}

// validateRest validates a plan that no longer fits the tools as a whole, and checks only the calls that
// are still to come. strict is the error of checking all, which stands if it cannot tell them apart.
func (r *Runner) validateRest(ctx context.Context, record *state.Record, decoded *plan.Plan, env plan.Environment, strict error) (*plan.Valid, error) {
	env.Unchecked = func(string) bool { return true }
	valid, err := plan.Validate(decoded, env)
	if err != nil || len(record.Journal) == 0 {
		return nil, strict
	}
	trial := r.newRun(&record.Origin, valid)
	open, divergence, err := trial.replay(ctx, record.Journal, len(record.Journal))
	if err != nil || divergence != nil || ctx.Err() != nil {
		return nil, strict
	}
	issued := map[string]bool{}
	for _, c := range trial.calls {
		if issued[c.request.Step] = true; c.Order == 0 && (c.Job == "" || c.Attempts == 0) {
			open = append(open, c.request)
		}
	}
	var waiting []string
	for i := 0; i < len(open) && record.Result == nil; i++ {
		waiting = append(waiting, open[i].Step)
	}
	toCome := graph.Of(valid).ToCome(lists.Union(waiting), issued)
	env.Unchecked = func(step string) bool { return !toCome[step] }
	return plan.Validate(decoded, env)
}
