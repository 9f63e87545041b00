package state

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Prune deletes the runs that finished before the time, with their events, and gives their ids. It also
// deletes each session that has not changed since then and has no run left, and each learned shape that has
// not grown since then. It leaves a job whose parent stays, and a run or a session that is damaged or of a newer version.
func (s *Store) Prune(ctx context.Context, before time.Time) ([]string, error) {
	// Pruning reads every line anyway, so this is the time to find one that an older program imported.
	if err := s.catchUp(ctx, position("~", time.Time{}), time.Minute); err != nil {
		return nil, err
	}
	var old []Summary
	inUse, stays := map[string]bool{}, map[string]bool{}
	for run, err := range s.Runs(ctx) {
		switch {
		case err != nil && !unreadable(err):
			return nil, err
		case run.Status.Finished() && run.Updated.Before(before):
			old = append(old, run)
		default:
			inUse[sessionKey(run.Owner, run.Session)], stays[run.Run] = true, true
		}
	}
	old = slices.DeleteFunc(old, func(run Summary) bool { return run.Parent != "" && stays[run.Parent] })
	emptyOutbox := sync.OnceValue(func() error { return s.emptyOutbox(ctx) })
	// The oldest go first, so that no crash leaves a run without the runs that undid it.
	var pruned []string
	for _, run := range slices.Backward(old) {
		switch err := s.pruneRun(ctx, run, emptyOutbox); {
		case err == nil:
			pruned = append(pruned, run.Run)
		case unreadable(err):
			inUse[sessionKey(run.Owner, run.Session)] = true
		case !errors.Is(err, ErrConflict) && !errors.Is(err, ErrNotFound):
			return pruned, err
		}
	}
	if err := s.forgetShapes(ctx, shapePrefix, func(shape Shape) bool { return shape.Updated.Before(before) }); err != nil {
		return pruned, err
	}
	return pruned, s.pruneSessions(ctx, before, inUse)
}

func unreadable(err error) bool { return errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) }

func (s *Store) pruneRun(ctx context.Context, run Summary, prepare func() error) error {
	stored, err := s.read(ctx, run.Run)
	if err != nil {
		return err
	}
	if !stored.head.Status.Finished() {
		return damaged(run.Run, "the list of runs says that it has finished")
	}
	if err := prepare(); err != nil {
		return err
	}
	return s.deleteRun(ctx, &run, Delete(headKey(run.Run)).If(stored.version))
}

// deleteSession commits the deletion of a session together with that of its variables.
func (s *Store) deleteSession(ctx context.Context, session Write) error {
	writes := []Write{session}
	for item, err := range s.scan(ctx, variablePrefix(session.Key), "") {
		if err != nil {
			return err
		}
		writes = append(writes, Delete(item.Key))
	}
	_, err := s.kv.Commit(ctx, writes...)
	return err
}

func (s *Store) pruneSessions(ctx context.Context, before time.Time, inUse map[string]bool) error {
	for item, err := range s.scan(ctx, sessionPrefix, "") {
		if err != nil {
			return err
		}
		session, err := decodeSession(item.Key, "", item)
		if err != nil || inUse[item.Key] || !session.Updated.Before(before) {
			continue
		}
		err = s.deleteSession(ctx, Delete(item.Key).If(item.Version))
		if err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}
