package exec

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// An answerMatcher pairs answers with what a run has open: its questions, and its foreseen calls.
type answerMatcher struct {
	mount  *mount
	record *state.Record
	open   []state.Question
	rows   []state.Foreseen

	entries []state.Entry
	// taken holds the choice made so far for each key.
	taken map[string]state.Choice
}

// withoutRepeats drops each answer that says again what was already said.
func (b *answerMatcher) withoutRepeats(answers []state.Answer) []state.Answer {
	if !slices.ContainsFunc(answers, func(a state.Answer) bool { return a.Key != "" }) {
		return answers
	}
	given := map[string]*state.Answer{}
	events, hidden := map[string]string{}, map[string][]string{}
	for _, entries := range [][]state.Entry{b.record.Journal, b.record.Inbox} {
		for i := range entries {
			switch e := &entries[i]; {
			case len(e.Secret) > 0:
				hidden[e.Key] = e.Secret
			case e.Kind == state.Asked && e.Question.Event != "":
				events[e.Key] = e.Question.Event
			case e.Kind == state.Answered || e.Kind == state.AnsweredAhead || e.Kind == state.Resolved:
				given[e.Key] = e.Answer
				if name := events[e.Key]; name != "" {
					given[name] = e.Answer
				}
			}
		}
	}
	for _, q := range b.open {
		delete(given, q.Key)
		delete(given, q.Event)
	}
	for _, row := range b.rows {
		delete(given, row.Key)
	}
	return slices.DeleteFunc(slices.Clone(answers), func(a state.Answer) bool {
		was := given[a.Key]
		return was != nil && was.Choice == a.Choice && sameJSON(was.Value, a.Value) &&
			(sameJSON(was.Args, a.Args) || sameJSON(secret.Hide(was.Args, hidden[a.Key]), a.Args))
	})
}

// match gives the entries that record the answers.
func (b *answerMatcher) match(answers []state.Answer) ([]state.Entry, error) {
	answers, b.taken = b.withoutRepeats(answers), map[string]state.Choice{}
	for _, a := range answers {
		if err := checkAnswer(a, b.record.Limits.Or(state.Limits{})); err != nil {
			return nil, err
		}
		if a.Key == "" {
			continue
		}
		if err := b.matchKey(a); err != nil {
			return nil, err
		}
	}
	approvals := slices.ContainsFunc(b.open, func(q state.Question) bool { return q.Kind == state.Approval })
	var lapsed error // of a question past its deadline, which an answer without a key passes over
	for _, a := range answers {
		for i := 0; a.Key == "" && i < len(b.open); i++ {
			// A yes to a batch of approvals must not also repeat a write that may have happened.
			q := &b.open[i]
			if a.Choice != state.Deny && q.Kind != state.Approval && (q.Kind != state.Uncertain || approvals) {
				continue
			}
			if err := b.add(q, a, false); errors.Is(err, ErrNoQuestion) {
				lapsed = err
			} else if err != nil {
				return nil, err
			}
		}
		plain := state.Answer{Choice: state.Allow, By: a.By} // a standing yes or a correction is not given again for each row
		if a.Choice == state.Deny {
			plain.Choice, plain.Message = state.Deny, a.Message
		}
		for i := 0; a.Foreseen && i < len(b.rows); i++ {
			if err := b.add(questionOf(&b.rows[i]), plain, true); err != nil {
				return nil, err
			}
		}
	}
	if len(b.entries) == 0 {
		return nil, lapsed
	}
	return b.entries, nil
}

// questionOf gives what an answer to a foreseen call is checked against.
func questionOf(row *state.Foreseen) *state.Question {
	return &state.Question{Key: row.Key, Kind: state.Approval, Tool: row.Tool, Terms: row.Terms, Binding: row.Binding}
}

func (b *answerMatcher) add(q *state.Question, a state.Answer, ahead bool) error {
	key, binding := q.Key, q.Binding
	if b.taken[key] != "" {
		return nil
	}
	if err := checkTerms(q, a); err != nil {
		return err
	}
	b.taken[key] = a.Choice
	a.Key, a.Binding, a.Time, a.Message, a.Foreseen, a.Via = key, binding, now(), cut(a.Message, mostErrorText), false, ""
	if a.Args = jsontree.Read(a.Args).Compact(false); ahead {
		b.entries = append(b.entries, state.Entry{Kind: state.AnsweredAhead, Time: a.Time, Key: key, Answer: &a})
	} else {
		b.entries = append(b.entries, answerEntries(&a, a.Time)...)
	}
	return nil
}

func (b *answerMatcher) matchKey(a state.Answer) error {
	q, row, err := b.find(a.Key)
	switch was := b.taken[q.Key]; {
	case err != nil:
		return err
	case a.Binding != "" && a.Binding != q.Binding:
		return fmt.Errorf("%w: %q has changed since it was shown; look at it again", ErrNoQuestion, a.Key)
	case a.Choice == state.Supply && q.Kind == state.Approval:
		return fmt.Errorf("%w: %q waits for a yes or a no, not for a value", ErrUnsuited, a.Key)
	case builtIn(q.Tool) && a.Choice != state.Supply && a.Choice != state.Deny:
		return fmt.Errorf("%w: %q waits for a value, not for a yes", ErrUnsuited, a.Key)
	case was != "" && was != a.Choice:
		return fmt.Errorf("%w: %q is given both %q and %q", ErrUnsuited, a.Key, was, a.Choice)
	case len(a.Args) == 0:
	case q.Kind != state.Approval:
		return fmt.Errorf("%w: %q does not wait for approval, so its arguments cannot be corrected", ErrUnsuited, a.Key)
	case row != nil && len(row.Unknown) > 0:
		return fmt.Errorf("%w: the arguments of %q are not all known yet; leave it out, and correct them when it asks", ErrUnsuited, a.Key)
	default:
		if a.Args, err = b.checkCorrection(q, a.Args); err != nil {
			return err
		}
	}
	return b.add(&q, a, row != nil)
}

// find gives the open question with a key or an event's name. For a foreseen call it gives the row too.
func (b *answerMatcher) find(key string) (state.Question, *state.Foreseen, error) {
	i := slices.IndexFunc(b.open, func(q state.Question) bool { return q.Key == key })
	if i < 0 {
		i = slices.IndexFunc(b.open, func(q state.Question) bool { return q.Event == key })
	}
	if i >= 0 {
		return b.open[i], nil, nil
	}
	for i := range b.rows {
		if row := &b.rows[i]; row.Key == key {
			return *questionOf(row), row, nil
		}
	}
	return state.Question{}, nil, fmt.Errorf("%w: %q; %s", ErrNoQuestion, key, b.listKeys())
}

// checkCorrection refuses corrected arguments while the question can still be answered otherwise. They
// are admitted again before the call is made, so a process that lacks the tool may pass them on.
// It gives them with the secrets that the person was not shown.
func (b *answerMatcher) checkCorrection(q state.Question, args json.RawMessage) (json.RawMessage, error) {
	was, hidden := b.argumentsOf(q)
	args, restored := secret.Restore(args, was, hidden)
	if !restored {
		return nil, fmt.Errorf("%w: it is not clear what %q stands for in the corrected arguments; give the value", ErrUnsuited, secret.Mask)
	}
	r := b.mount.admit(sched.Call{Key: q.Key, Tool: q.Tool, Args: args}, false, func(t *tool.Tool) approve.Decision {
		call := gateCall(&b.record.Origin, t, q.Key, args)
		call.Corrected = true
		return b.mount.gate.Recheck(call, nil)
	})
	if r.tool != nil && r.refusal != nil {
		return nil, fmt.Errorf("%w: %s; the question is still open", ErrUnsuited, secret.Scrub(r.refusal.Error.Message, args, hidden))
	}
	return args, nil
}

// argumentsOf gives the real arguments of an open or foreseen call, and names the secret ones.
func (b *answerMatcher) argumentsOf(q state.Question) (json.RawMessage, []string) {
	ledger, _ := b.record.Ledger() // it was read when the record was loaded
	if row := ledger.Row(q.Binding); row != nil {
		return row.Args, row.Secret
	}
	return ledger.Call(q.Key).Args, ledger.Call(q.Key).Secret
}

func checkAnswer(a state.Answer, limits state.Limits) error {
	yes := a.Choice == state.Allow || a.Choice == state.Always || a.Choice == state.ForRun
	switch {
	case !yes && a.Choice != state.Deny && a.Choice != state.Supply:
		return fmt.Errorf(`%w: the choice must be "allow", "for-run", "always", "deny" or "supply", not %q`, ErrUnsuited, a.Choice)
	case a.Foreseen && a.Choice == state.Supply:
		return fmt.Errorf("%w: foreseen calls wait for a yes or a no, not for a value", ErrUnsuited)
	case len(a.Value) > 0 && a.Choice != state.Supply:
		return fmt.Errorf("%w: only %q carries a value", ErrUnsuited, state.Supply)
	case a.Choice == state.Supply && a.Key == "":
		return fmt.Errorf("%w: a value needs the key of its question", ErrUnsuited)
	case len(a.Value) > limits.ResultBytes:
		return fmt.Errorf("%w: the value is over the limit of %d bytes", ErrUnsuited, limits.ResultBytes)
	case len(a.Args) == 0:
		return checkValue("the value", a.Value)
	case !yes || a.Key == "":
		return fmt.Errorf("%w: corrected arguments go with a yes to one call, by its key", ErrUnsuited)
	case len(a.Args) > limits.ArgumentBytes:
		return fmt.Errorf("%w: the corrected arguments are over the limit of %d bytes", ErrUnsuited, limits.ArgumentBytes)
	case !validJSON(a.Args) || jsontree.Read(a.Args).Kind() != jsontree.Object:
		return fmt.Errorf("%w: the corrected arguments must be a JSON object, with all of the call's arguments", ErrUnsuited)
	}
	return nil
}

func (b *answerMatcher) listKeys() string {
	const most = 10
	var keys []string
	for _, q := range b.open {
		keys = append(keys, q.Key)
	}
	for _, row := range b.rows {
		keys = append(keys, row.Key)
	}
	switch {
	case len(keys) == 0:
		return "none is open"
	case len(keys) > most:
		keys = append(keys[:most], fmt.Sprintf("and %d more", len(keys)-most))
	}
	return "the open ones are " + strings.Join(keys, ", ")
}
