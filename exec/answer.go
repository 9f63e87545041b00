package exec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

// The errors of [Runner.Answer] and [Runner.SetInput].
var (
	// ErrNoQuestion means that no open question has the key, or that it is not the one that was seen.
	ErrNoQuestion = errors.New("no such open question")
	// ErrUnsuited means that the answer is not one that its question can take.
	ErrUnsuited = errors.New("the answer does not suit the question")
	// ErrNotApprover means that the policy names who may answer, and [state.Answer.By] is not among them.
	// It is a kind of ErrUnsuited.
	ErrNotApprover = fmt.Errorf("%w", ErrUnsuited)
	// ErrFinished means that the run has ended, and takes nothing more.
	ErrFinished = errors.New("the run has finished")
)

// Answer records answers, all or none, without driving the run. They reach a driver that is at work
// in any process, or else the next one. Giving the same answer again is not an error, and neither
// is an answer without a key when nothing is open, unless it is a no to a run that has finished. Such
// a run takes only a value or a no for an uncertain call, by its key.
//
// An answer without a key applies to the open questions that the other answers do not name. As an
// Allow it covers the approvals, or the uncertain calls if no approval is open, and never an event.
// It covers foreseen calls only with [state.Answer.Foreseen].
func (r *Runner) Answer(ctx context.Context, id string, answers ...state.Answer) error {
	var finished bool
	err := r.post(ctx, id, func(record *state.Record) ([]state.Entry, error) {
		if finished = record.Status.Finished(); finished {
			return nil, nil
		}
		b := answerMatcher{mount: r.mount.Load(), record: record}
		if b.open, b.rows = unanswered(record.Questions, record.Foreseen, record.Inbox); expired(record) {
			if len(b.open) == 0 {
				return nil, nil
			}
			return nil, fmt.Errorf("run %q: %w: it expired at %s", id, ErrFinished, record.Expires.Format(time.RFC3339))
		}
		entries, err := b.match(answers)
		if err != nil {
			return nil, fmt.Errorf("run %q: %w", id, err)
		}
		return entries, nil
	})
	if err != nil || !finished {
		return err
	}
	return r.store.Resolve(ctx, id, func(record *state.Record) ([]state.Entry, error) {
		entries, err := (&answerMatcher{mount: r.mount.Load(), record: record}).matchLate(answers)
		if err != nil {
			return nil, fmt.Errorf("run %q: %w", id, err)
		}
		return entries, nil
	})
}

// SetInput records new input for a run, without driving it. Steps that have not run yet read it.
func (r *Runner) SetInput(ctx context.Context, id string, input json.RawMessage) error {
	if !validJSON(input) {
		return errNotJSON("the input")
	}
	return r.post(ctx, id, func(record *state.Record) ([]state.Entry, error) {
		if record.Result != nil || expired(record) {
			return nil, fmt.Errorf("run %q: %w", id, ErrFinished)
		}
		return []state.Entry{{Kind: state.NewInput, Time: now(), Value: input}}, nil
	})
}

// RequestCancel records that a run is to be cancelled, without waiting. by says who wants it.
func (r *Runner) RequestCancel(ctx context.Context, id, by string) error {
	message := "the run was cancelled"
	if by != "" {
		message += " by " + by
	}
	return r.post(ctx, id, func(record *state.Record) ([]state.Entry, error) {
		if record.Status.Finished() || cancelled(record.Inbox) {
			return nil, nil
		}
		result := cancellation(CodeCancelled, message)
		result.Error.By = by
		return []state.Entry{{Kind: state.Ended, Time: now(), Result: result}}, nil
	})
}

// Cancel stops a run and its jobs, and gives its result. Calls in flight are cancelled, and open
// questions closed as a no. It needs no tools. If another process holds the run, Cancel waits for
// that one to stop it, or for its lease to run out.
func (r *Runner) Cancel(ctx context.Context, id, by string) (*Result, error) {
	if err := r.RequestCancel(ctx, id, by); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(r.config.Lease + 2*abortGrace)
	var result *Result
	for range timing.StorePolls(ctx) {
		var err error
		if result, err = r.driveHere(ctx, id, Options{}); err != nil {
			return result, err
		}
		if result.Status.Finished() {
			return result, r.cancelJobs(ctx, result.Jobs, by)
		}
		if time.Now().After(deadline) {
			break
		}
	}
	return result, nil
}

func (r *Runner) post(ctx context.Context, id string, compose func(*state.Record) ([]state.Entry, error)) error {
	if err := r.flush(ctx, id); err != nil {
		return err
	}
	if err := r.paused.storeOf(id, r.store).Post(ctx, id, compose); err != nil {
		return err
	}
	if l := r.leaseOn(id); l != nil {
		l.checkInbox()
	}
	return nil
}

func cancelled(inbox []state.Entry) bool {
	return slices.ContainsFunc(inbox, func(e state.Entry) bool { return e.Kind == state.Ended })
}

func cancellation(code, message string) *state.Result {
	return &state.Result{Status: state.Cancelled, Error: &state.Failure{Code: code, Message: message}}
}
