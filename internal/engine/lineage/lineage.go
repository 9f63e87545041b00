// Package lineage follows the links between a run, its mends and its jobs. A link ends at a run that was
// deleted, since another run may have its id.
package lineage

import (
	"context"
	"errors"
	"slices"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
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

// A Script is where the script that started a job stands now.
type Script struct {
	// Run is the job's parent, or the newest mend of that. It is the run to mend.
	Run string
	// Replaced is set if a mend went on without the job, and so may have made its call anew.
	Replaced bool
}

// ScriptOf gives the zero Script for a run that is no job, or whose parent is gone.
func ScriptOf(ctx context.Context, store *state.Store, job *state.Record) (Script, error) {
	run, err := Load(ctx, store, job.Parent, job.Owner)
	if run == nil {
		return Script{}, err
	}
	for seen := map[string]bool{"": true, run.ID: true}; !seen[run.MendedBy]; seen[run.ID] = true {
		next, err := Load(ctx, store, run.MendedBy, run.Owner)
		if next == nil || next.Mends != run.ID {
			return Script{run.MendedBy, true}, err
		}
		run = next
	}
	return Script{run.ID, run.ID != job.Parent && !slices.ContainsFunc(run.Journal, func(e state.Entry) bool { return e.Job == job.ID })}, nil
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
