package exec

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/state"
)

// matchLate is [answerMatcher.match] for a run that has finished. It gives the entries that settle its uncertain calls.
func (b *answerMatcher) matchLate(answers []state.Answer) (entries []state.Entry, _ error) {
	ledger, err := b.record.Ledger()
	if err != nil {
		return nil, err
	}
	uncertain := func(a state.Answer) bool { c := ledger.Call(a.Key); return c != nil && c.Status == state.CallUncertain }
	if !slices.ContainsFunc(answers, uncertain) {
		if _, err := b.match(answers); err != nil {
			return nil, err
		}
		return nil, b.checkLateNo(answers, ledger)
	}
	for _, a := range answers {
		if !uncertain(a) {
			if len(b.withoutRepeats([]state.Answer{a})) == 0 {
				continue
			}
			return nil, fmt.Errorf("%w, and %q is none of its uncertain calls", ErrFinished, a.Key)
		}
		if err := checkAnswer(a, b.record.Limits.Or(state.Limits{})); err != nil {
			return nil, err
		}
		if err := checkTerms(&state.Question{Key: a.Key, Terms: termsOf(b.record, a.Key)}, a); err != nil {
			return nil, err
		}
		a.Time, a.Message, a.Foreseen, a.Via, a.Binding = now(), cut(a.Message, mostErrorText), false, "", ""
		e := state.Entry{Time: a.Time, Key: a.Key, Status: state.CallDone, Value: a.Value}
		switch a.Choice {
		case state.Supply:
		case state.Deny:
			e = refusal(&call{Call: ledger.Call(a.Key), asked: state.Uncertain, reply: &a})
		default:
			return nil, fmt.Errorf("%w, so %q cannot be tried again; say what it gave, or deny it if it failed and then mend the run", ErrFinished, a.Key)
		}
		e.Kind, e.Answer = state.Resolved, &a
		if err := ledger.Apply(&e); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// checkLateNo refuses a no to everything once the run is over: the person would take it that they had
// stopped something. It passes one that repeats the last answer.
func (b *answerMatcher) checkLateNo(answers []state.Answer, ledger *state.Ledger) error {
	if !slices.ContainsFunc(answers, func(a state.Answer) bool { return a.Key == "" && a.Choice == state.Deny }) {
		return nil
	}
	if i := slices.IndexFunc(ledger.Calls, func(c *state.Call) bool { return c.Status == state.CallUncertain }); i >= 0 {
		return fmt.Errorf("%w; to say that an uncertain call failed, give its key, such as %q", ErrFinished, ledger.Calls[i].Key)
	}
	var last *state.Answer
	for i := range b.record.Journal {
		if e := &b.record.Journal[i]; e.Kind == state.Answered && e.Answer.By != byCallplan {
			last = e.Answer
		}
	}
	if last != nil && last.Choice == state.Deny {
		return nil
	}
	return fmt.Errorf("%w as %s, so nothing was denied", ErrFinished, b.record.Result.Status)
}
