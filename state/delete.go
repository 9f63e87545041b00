package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/runid"
)

// ErrInUse is the error for deleting a run that has not finished, or that is part of another.
var ErrInUse = errors.New("it cannot be deleted yet")

// Delete deletes a finished run with its jobs, its undos and their events, and gives their ids. A damaged run
// can be deleted too. It leaves the run's session, and any run that mends it. The error may be [ErrNotFound],
// [ErrInUse] or [ErrNewer].
func (s *Store) Delete(ctx context.Context, id string) ([]string, error) {
	var q Query
	if record, err := s.Load(ctx, id); err == nil {
		q.Owner, q.Since = record.Owner, record.Created.Add(-24*time.Hour) // its parts are younger, but for clocks that differ
	} else if !errors.Is(err, ErrDamaged) {
		return nil, err
	}
	var runs []Summary // the run, and those that may be a part of it
	for run, err := range s.Find(ctx, q) {
		if err != nil && (run.Run == id || !unreadable(err)) {
			return nil, err
		}
		if run.Run == id || run.partOf() != "" {
			runs = append(runs, run)
		}
	}
	family := lists.Filter(runs, func(run Summary) bool { return run.Run == id })
	if len(family) == 0 {
		return nil, damaged(id, "it has no line in the list of runs")
	}
	// Without its undo a run could be undone again, and without its job it could start that again.
	if whole := family[0].partOf(); whole != "" {
		if _, _, err := s.head(ctx, whole); !errors.Is(err, ErrNotFound) {
			return nil, fmt.Errorf("run %q: %w: it is part of run %q; delete that one", id, ErrInUse, whole)
		}
	}
	for i := 0; i < len(family); i++ {
		for _, run := range runs {
			if run.partOf() == family[i].Run && run.Run != id {
				family = append(family, run)
			}
		}
	}
	if err := s.checkDeletable(ctx, family); err != nil {
		return nil, err
	}
	return s.deleteRuns(ctx, family)
}

// partOf gives the run whose job or undo this one is, or "".
func (s *Summary) partOf() string { return cmp.Or(s.Parent, s.Undoes) }

// HasParts reports whether a job or an undo of a run with the id is stored. They can outlast their run when it is
// pruned, and a new run with that id would take them for its own.
func (s *Store) HasParts(ctx context.Context, id string) (found bool, err error) {
	for _, prefix := range runid.Prefixes(id) {
		for item, err := range s.scan(ctx, "run/"+prefix, "") {
			if err != nil {
				return false, err
			}
			var part Origin
			if strings.HasSuffix(item.Key, "/origin") && json.Unmarshal(item.Value, &part) == nil && (part.Parent == id || part.Undoes == id) {
				return true, nil
			}
		}
	}
	return false, nil
}

// DeleteOwner deletes an owner's runs, events, sessions and shapes, and gives the ids of the runs. If one
// of the runs has not finished, the error is [ErrInUse] and nothing is deleted.
func (s *Store) DeleteOwner(ctx context.Context, owner string) ([]string, error) {
	if owner == "" {
		return nil, fmt.Errorf("%w: name the owner whose runs are to be deleted", ErrQuery)
	}
	var runs []Summary
	for run, err := range s.Find(ctx, Query{Owner: owner}) {
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	if err := s.checkDeletable(ctx, runs); err != nil {
		return nil, err
	}
	for session, err := range s.scan(ctx, sessionsOf(owner), "") {
		if err == nil {
			err = s.deleteSession(ctx, Delete(session.Key))
		}
		if err != nil {
			return nil, err
		}
	}
	if err := s.forgetShapes(ctx, shapesOf(owner), func(Shape) bool { return true }); err != nil {
		return nil, err
	}
	slices.Reverse(runs)
	return s.deleteRuns(ctx, runs)
}

func (s *Store) checkDeletable(ctx context.Context, runs []Summary) error {
	for _, run := range runs {
		_, err := s.Standing(ctx, run.Run)
		if err == nil && !run.Status.Finished() {
			if _, err = s.Load(ctx, run.Run); err == nil { // a damaged run cannot be cancelled
				return fmt.Errorf("run %q: %w: it is %s; cancel it first", run.Run, ErrInUse, run.Status)
			}
		}
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

// deleteRuns deletes runs in the order given, and gives the ids of those that are gone.
func (s *Store) deleteRuns(ctx context.Context, runs []Summary) (deleted []string, _ error) {
	if err := s.emptyOutbox(ctx); err != nil {
		return nil, err
	}
	for _, run := range runs {
		if err := s.deleteRun(ctx, &run, Delete(headKey(run.Run))); err != nil {
			return deleted, fmt.Errorf("deleting run %q: %w", run.Run, err)
		}
		deleted = append(deleted, run.Run)
	}
	return deleted, nil
}

// emptyOutbox numbers the new events, so that each can be found from its run.
func (s *Store) emptyOutbox(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = s.numberEvents(ctx)
	}
	return err
}

// deleteRun commits the deletion of a run's head together with that of its other keys, its line, its
// pointers and its events.
func (s *Store) deleteRun(ctx context.Context, run *Summary, head Write) error {
	at := position(run.Run, run.Created)
	writes := []Write{head, Delete(indexPrefix + at), Delete(openPrefix + at), Delete(statusPrefix(run.Status) + at)}
	for _, pointer := range run.fixedPointers(at) {
		writes = append(writes, Delete(pointer))
	}
	for item, err := range s.scan(ctx, runPrefix(run.Run), "") {
		if err != nil {
			return err
		}
		if number, isEvent := strings.CutPrefix(item.Key, eventsPrefix(run.Run)); isEvent {
			writes = append(writes, Delete(logPrefix+number))
		}
		if item.Key != head.Key {
			writes = append(writes, Delete(item.Key))
		}
	}
	_, err := s.kv.Commit(ctx, writes...)
	return err
}
