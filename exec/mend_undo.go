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

// checkMendsEnded fails if a mend of the run to undo is still under way.
func (r *Runner) checkMendsEnded(ctx context.Context, run *state.Record, assumed *assumptions) error {
	tries, err := lineage.Forward(ctx, r.store, run)
	if err != nil {
		return err
	}
	last := tries[len(tries)-1]
	if last != run && !last.Status.Finished() {
		return fmt.Errorf("run %q, which mends run %q and takes its writes as done: %w; answer it or cancel it first", last.ID, run.ID, lineage.ErrUnfinished)
	}
	if last.MendedBy == "" {
		assumed.unmended = append(assumed.unmended, last.ID)
	}
	return nil
}

// checkNotUndone looks at the run to mend, and then back along those that it mends or is a job of. It fails at the
// first that has had a write put back, or is being undone.
func (r *Runner) checkNotUndone(ctx context.Context, run *state.Record, assumed *assumptions) error {
	for id, owner, seen := run.ID, run.Owner, map[string]bool{"": true}; !seen[id]; {
		seen[id] = true
		undos, next, err := lineage.Undos(ctx, r.store.Load, id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(undos, func(undo *state.Record) bool { return undo.Owner == owner && mayHaveReversed(undo) }) {
			return fmt.Errorf("run %q cannot be mended: %w; run the script afresh", id, lineage.ErrUndone)
		}
		if assumed.absent = append(assumed.absent, next); run == nil { // It was pruned before its undos.
			return nil
		}
		later := run
		id = cmp.Or(later.Mends, later.Parent)
		if run, err = lineage.Load(ctx, r.store, id, owner); err != nil || run != nil && later.Mends != "" && run.MendedBy != later.ID {
			return err // Another run has the id of one that was deleted.
		}
	}
	return nil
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
