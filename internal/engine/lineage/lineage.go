// Package lineage follows the links between a run, its mends, its jobs and its undos. A link ends at a run
// that was deleted, since another run may have its id.
package lineage

import (
	"context"
	"errors"
	"slices"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/runid"
	"github.com/callplan/callplan/state"
)

// Package callplan exports these errors, and explains them.
var (
	ErrUnfinished = errors.New("the run has not ended")
	ErrUndone     = errors.New("its writes have been undone")
)

// Back gives the first run of those that run mends in turn, and the ids from run back to that one.
// With an error, it gives as much as it has read.
func Back(ctx context.Context, store *state.Store, run *state.Record) (first *state.Record, ids []string, err error) {
	for ids = []string{run.ID}; run.Mends != "" && !slices.Contains(ids, run.Mends); ids = append(ids, run.ID) {
		before, err := Load(ctx, store, run.Mends, run.Owner)
		if before == nil || before.MendedBy != run.ID {
			return run, ids, err
		}
		run = before
	}
	return run, ids, nil
}

// Forward gives run and the runs that mend it in turn. With an error, it gives as much as it has read.
func Forward(ctx context.Context, store *state.Store, run *state.Record) (runs []*state.Record, err error) {
	for seen := map[string]bool{"": true}; ; {
		if runs, seen[run.ID] = append(runs, run), true; seen[run.MendedBy] {
			return runs, nil
		}
		next, err := Load(ctx, store, run.MendedBy, run.Owner)
		if next == nil || next.Mends != run.ID {
			return runs, err
		}
		run = next
	}
}

// Undos gives the undos of the run with that id, oldest first, and the id that the next one is to have. They are
// numbered so that they can be found, and so that only one of two that start at once is created.
func Undos(ctx context.Context, load func(context.Context, string) (*state.Record, error), run string) (undos []*state.Record, next string, _ error) {
	for n := 1; ; n++ {
		next = runid.Undo(run, n)
		switch undo, err := load(ctx, next); {
		case errors.Is(err, state.ErrNotFound):
			return undos, next, nil
		case err != nil:
			return nil, "", err
		case undo.Undoes == run: // any other run merely has such an id
			undos = append(undos, undo)
		}
	}
}

// A Script is where the script that started a job stands now.
type Script struct {
	// Tries lists the job's parent and the mends of that.
	Tries []*state.Record
	// Run is the newest of those, or a mend of it that was deleted. It is the run to mend.
	Run string
	// Replaced is set if a mend went on without the job, and so may have made its call anew.
	Replaced bool
}

// ScriptOf gives the zero Script for a run that is no job, or whose parent is gone.
func ScriptOf(ctx context.Context, store *state.Store, job *state.Record) (Script, error) {
	parent, err := Load(ctx, store, job.Parent, job.Owner)
	if parent == nil {
		return Script{}, err
	}
	tries, err := Forward(ctx, store, parent)
	last := tries[len(tries)-1]
	if last.MendedBy != "" {
		return Script{tries, last.MendedBy, true}, err
	}
	return Script{tries, last.ID, last != parent && !slices.ContainsFunc(last.Journal, func(e state.Entry) bool { return e.Job == job.ID })}, nil
}

// Untrusted gives the untrusted sources that a run began with or brought in, which its mend or its undo inherits.
func Untrusted(run *state.Record) []string {
	untrusted := run.Untrusted
	for _, e := range run.Journal {
		if len(e.Untrusted) > 0 {
			untrusted = lists.Union(untrusted, e.Untrusted)
		}
	}
	return untrusted
}

// Load gives nil if the owner has no such run.
func Load(ctx context.Context, store *state.Store, id, owner string) (*state.Record, error) {
	if id == "" {
		return nil, nil
	}
	run, err := store.Load(ctx, id)
	if errors.Is(err, state.ErrNotFound) || err == nil && run.Owner != owner {
		return nil, nil
	}
	return run, err
}
