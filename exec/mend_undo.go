package exec

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/state"
)

// A mend takes the earlier writes as done, and an undo puts them back. So a run is not undone while it is being
// mended, and not mended after an undo. Each is stored only if the other has still not begun.

// checkMendsEnded fails if a mend of the run to undo, or of one of its jobs, is still under way.
func (r *Runner) checkMendsEnded(ctx context.Context, run *state.Record, assumed *assumptions) error {
	writers := []*state.Record{run}
	for _, e := range run.Journal {
		if e.Kind != state.Issued || e.Job == "" || e.ReadOnly || e.Reused {
			continue
		}
		job, err := lineage.Load(ctx, r.store, e.Job, run.Owner)
		if err != nil {
			return err
		}
		if job != nil && job.Parent == run.ID {
			writers = append(writers, job)
		}
	}
	for _, writer := range writers {
		tries, err := lineage.Forward(ctx, r.store, writer)
		if err != nil {
			return err
		}
		last := tries[len(tries)-1]
		if last != writer && !last.Status.Finished() {
			return fmt.Errorf("run %q, which mends run %q and takes its writes as done: %w; answer it or cancel it first", last.ID, writer.ID, lineage.ErrUnfinished)
		}
		if last.MendedBy == "" {
			assumed.unmended = append(assumed.unmended, last.ID)
		}
	}
	return nil
}

// checkNotUndone fails if a write of the run to mend, or of one that it mends or is a job of, has been put back or is about to be.
func (r *Runner) checkNotUndone(ctx context.Context, run *state.Record, assumed *assumptions) error {
	for _, id := range run.Undos { // These hold even if the runs between have been deleted.
		switch undo, err := r.notedUndo(ctx, run, id); {
		case err != nil:
			return err
		case undo == nil:
			return undoneError{fmt.Errorf("run %q cannot be mended: the undo %q is not in this store, so it is not known which writes are in effect; import it, or run only the work that is left, as a new run", run.ID, id)}
		case mayHaveReversed(undo):
			return undoneBy(undo)
		}
	}
	for seen := map[string]bool{}; run != nil && !seen[run.ID]; {
		seen[run.ID] = true
		undos, next, err := lineage.Undos(ctx, r.store.Load, run.ID)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(undos, mayHaveReversed); i >= 0 {
			return undoneBy(undos[i])
		}
		assumed.absent = append(assumed.absent, next)
		later := run
		if run, err = lineage.Load(ctx, r.store, cmp.Or(later.Mends, later.Parent), later.Owner); err != nil {
			return err
		}
		if run != nil && later.Mends != "" && run.MendedBy != later.ID {
			return nil // Another run has the id of one that was deleted.
		}
	}
	return nil
}

// notedUndo loads one of a run's [state.Record.Undos]. It gives nil if that is gone, even if a later run's undo has its id.
func (r *Runner) notedUndo(ctx context.Context, run *state.Record, id string) (*state.Record, error) {
	undo, err := lineage.Load(ctx, r.store, id, run.Owner)
	if undo == nil {
		return nil, err
	}
	undone, err := lineage.Load(ctx, r.store, undo.Undoes, run.Owner)
	if undo.Undoes == "" || undone != nil && undone.Created.After(run.Created) {
		return nil, err
	}
	return undo, err
}

// An undoneError is a [lineage.ErrUndone] with words of its own.
type undoneError struct{ error }

func (undoneError) Unwrap() error { return lineage.ErrUndone }

func undoneBy(undo *state.Record) error {
	if !undo.Status.Finished() {
		return undoneError{fmt.Errorf("run %q cannot be mended while run %q is undoing it; answer that one or cancel it first", undo.Undoes, undo.ID)}
	}
	return fmt.Errorf("run %q cannot be mended: %w, or may have been; run the script afresh", undo.Undoes, lineage.ErrUndone)
}

// mayHaveReversed reports whether an undo has put a write back, may have, or still can.
func mayHaveReversed(undo *state.Record) bool {
	ledger, err := undo.Ledger()
	if err != nil || !undo.Status.Finished() || undo.Result == nil {
		return true
	}
	return slices.ContainsFunc(undoplan.Verdicts(undo.Result.Output), func(v undoplan.Verdict) bool { return v.Status == undoplan.Undone }) ||
		slices.ContainsFunc(ledger.Calls, func(c *state.Call) bool {
			return !c.ReadOnly && !builtIn(c.Tool) && (c.Status == state.CallDone || c.Status == state.CallUncertain)
		})
}
