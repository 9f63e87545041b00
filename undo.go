package callplan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/engine/undo"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// The errors about undoing. Each is wrapped with the run's id and the remedy.
var (
	// ErrUnfinished means that the run to undo has not ended, or a mend of it, or an earlier undo of other changes.
	ErrUnfinished = lineage.ErrUnfinished
	// ErrNoChange means that a key names none of the run's changes.
	ErrNoChange = undo.ErrNoChange
	// ErrUndone means that the run to mend has had writes undone, or may have, which a mend would take as done.
	ErrUndone = lineage.ErrUndone
)

// A Change is a write that a run made, or may have made, and where its undoing stands.
type Change struct {
	// Key, Tool, Args and Line are those of the call.
	Key    string          `json:"key"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	Line   int             `json:"line"`
	Status ChangeStatus    `json:"status"`
	// Reason tells the person why the change has not been put back.
	Reason string `json:"reason,omitempty"`
	// UndoRun is the undo that last tried it.
	UndoRun string `json:"undoRun,omitempty"`
}

// ChangeStatus says where the undoing of a [Change] stands.
type ChangeStatus string

// The values of [Change.Status].
const (
	ChangeUndoable ChangeStatus = "undoable"
	// ChangeUndoing belongs to an undo that has not ended.
	ChangeUndoing ChangeStatus = "undoing"
	ChangeUndone  ChangeStatus = "undone"
	// ChangeConflict was left as it is, because its target has changed since, or a later change to
	// that has not been put back.
	ChangeConflict ChangeStatus = "conflict"
	// ChangeFailed, ChangeDeclined and ChangeUncertain say what became of the inverse, or of its check.
	ChangeFailed    ChangeStatus = "failed"
	ChangeDeclined  ChangeStatus = "declined"
	ChangeUncertain ChangeStatus = "uncertain"
	ChangePermanent ChangeStatus = "cannot be undone"
)

// Undoable reports whether [Engine.Undo] would try the change. It tries again after a conflict, a
// failure or a no, and never after an inverse that may have been made.
func (c Change) Undoable() bool { return undo.Status(c.Status).Open() }

// Changes lists the writes of a run and of its jobs, newest first. It calls nothing, but needs the
// tools to be mounted, since they declare the inverses.
func (e *Engine) Changes(ctx context.Context, run string) ([]Change, error) {
	h, err := undo.Load(ctx, e.runner, e.store, e.registry.Load(), run)
	if err != nil {
		return nil, err
	}
	return changesOf(h.Writes), nil
}

func changesOf(writes []*undo.Write) []Change {
	return lists.Map(writes, func(w *undo.Write) Change {
		return Change{Key: w.Key, Tool: w.Tool, Args: w.ShownArgs(), Line: w.Line, Status: ChangeStatus(w.Status), Reason: w.Reason, UndoRun: w.UndoRun}
	})
}

// UndoOptions describe one undo.
type UndoOptions struct {
	// Owner, if set, is who asks. To anybody but its owner, the run is [state.ErrNotFound]. The undo has the
	// run's owner and labels either way.
	Owner string
	// Keys names the changes to put back. Empty means all.
	Keys []string
	// Yes gives a yes to every approval. It never beats a deny.
	Yes bool
	// OutOfOrder puts a change back even though a later change to the same thing has not been. Each
	// is still checked for a conflict.
	OutOfOrder bool
	// DryRun only lists the changes, as [Engine.Changes] does, with Owner and Keys applied. The run need not have ended.
	DryRun bool
}

// Undo puts back the writes of a finished run, newest first, by the inverses that their tools declare.
// It does so in a run of its own, which is gated, answered and resumed like any other. That run is
// [Done] once it has tried each change: [Result.Changes] says what became of them.
//
// No change is put back twice. If an earlier undo of the same changes has not ended, Undo goes on with
// that one. One that waits for approval of only some of them is replaced. If nothing is left to try,
// Undo makes no run, and the Result is Done with an empty Run. docs/undo.md has more.
func (e *Engine) Undo(ctx context.Context, run string, options UndoOptions) (*Result, error) {
	for {
		h, err := e.loadWrites(ctx, run, options.Owner)
		if err != nil {
			return nil, err
		}
		switch next, err := h.Next(undo.Options(options), e.config.Limits); {
		case err != nil:
			return nil, err
		case next.Finish != "":
			return e.finishUndo(ctx, next.Finish, next.Yes)
		case next.End != "":
			if err := e.endUndo(ctx, next.End, next.Replace); err != nil {
				return nil, err
			}
		case next.Start != nil:
			// The id is the next in line, so of two undos at once only one is created.
			if result, err := e.start(ctx, *next.Start); !errors.Is(err, state.ErrExists) {
				return result, err
			}
		case options.DryRun:
			return &Result{Status: Done, DryRun: true, Changes: changesOf(h.Named(options.Keys))}, nil
		default:
			return &Result{Status: Done, Calls: []state.Call{}, Changes: changesOf(h.Writes)}, nil
		}
	}
}

// loadWrites loads a run with its undos, unless an owner is given and the run is another's.
func (e *Engine) loadWrites(ctx context.Context, run, owner string) (*undo.History, error) {
	h, err := undo.Load(ctx, e.runner, e.store, e.registry.Load(), run)
	if err == nil {
		err = checkOwner(h.Record, owner)
	}
	return h, err
}

// checkOwner hides a run from whoever asks for it, unless that is its owner or nobody in particular.
func checkOwner(run *state.Record, asker string) error {
	if asker != "" && asker != run.Owner {
		return fmt.Errorf("run %q: %w", run.ID, state.ErrNotFound)
	}
	return nil
}

// endUndo makes way for a new undo. It lets the earlier one go on, and if replace is set, cancels it
// when all that it waits for is approval.
func (e *Engine) endUndo(ctx context.Context, run string, replace bool) error {
	result, err := e.Resume(ctx, run)
	if err == nil && replace && result.Status == Suspended && undo.OnlyApprovals(result.Questions) {
		result, err = e.Cancel(ctx, run)
	}
	if err == nil && !result.Status.Finished() {
		err = fmt.Errorf("an earlier undo, of other changes, is run %q: %w; answer it or cancel it, and then undo again", run, ErrUnfinished)
	}
	return err
}

// finishUndo goes on with an undo that was begun earlier.
func (e *Engine) finishUndo(ctx context.Context, run string, yes bool) (*Result, error) {
	result, err := e.Resume(ctx, run)
	for err == nil && yes {
		answers := undo.YesToAll(result.Questions)
		if len(answers) == 0 {
			break
		}
		result, err = e.Answer(ctx, run, answers...)
	}
	return result, err
}
