package callplan

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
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
	// ChangeConflict was left as it is, because the thing has changed since.
	ChangeConflict ChangeStatus = "conflict"
	// ChangeFailed, ChangeDeclined and ChangeUncertain say what became of the inverse.
	ChangeFailed    ChangeStatus = "failed"
	ChangeDeclined  ChangeStatus = "declined"
	ChangeUncertain ChangeStatus = "uncertain"
	ChangePermanent ChangeStatus = "cannot be undone"
)

// Undoable reports whether [Engine.Undo] would try the change. It tries again after a conflict, a
// failure or a no, and never after an inverse that may have been made.
func (c Change) Undoable() bool {
	return slices.Contains([]ChangeStatus{ChangeUndoable, ChangeConflict, ChangeFailed, ChangeDeclined}, c.Status)
}

// Changes lists the writes of a run and of its jobs, newest first. It calls nothing, but needs the
// tools to be mounted, since they declare the inverses.
func (e *Engine) Changes(ctx context.Context, run string) ([]Change, error) {
	h, err := e.historyOf(ctx, run)
	if err != nil {
		return nil, err
	}
	return h.changes(), nil
}

// account gives a run's Result, with how its jobs stand, or with the changes if it is an undo.
func (e *Engine) account(ctx context.Context, run *exec.Result, err error) (*Result, error) {
	result := resultOf(run)
	if err != nil {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	if !isUndoID(run.Run) {
		e.describeJobs(ctx, result.Jobs)
		return result, nil
	}
	undo, err := e.runner.Load(ctx, run.Run)
	if err == nil && undo.Undoes != "" {
		result.Output = nil // Changes says the same, and more
		result.Changes, err = e.Changes(ctx, undo.Undoes)
	}
	if errors.Is(err, state.ErrNotFound) { // the run that it undid was pruned
		err = nil
	}
	return result, err
}
