package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/timing"
)

// A change is what a commit does besides storing the pending entries.
type change struct {
	release   *Standing // nil renews the lease
	questions int
	ifRead    bool
	mail      bool // extra holds a message
	edit      func(*Session) error
	extra     []Write
}

// SwapSpan keeps the name of this drive's span from the next commit on, and gives the one that was kept before.
func (j *Journal) SwapSpan(span string) (before string) {
	j.committing <- struct{}{}
	defer func() { <-j.committing }()
	before, j.head.Span = j.head.Span, span
	return before
}

func (j *Journal) commit(ctx context.Context, c change) error {
	j.committing <- struct{}{}
	defer func() { <-j.committing }()
	return j.commitLocked(ctx, c)
}

func (j *Journal) commitLocked(ctx context.Context, c change) error {
	now := time.Now().Round(0).UTC()
	next := j.head
	j.mu.Lock()
	s, length, err := j.scratch(), j.appended, j.err
	changes := j.questions.changes
	j.pending, j.questions.changes = nil, nil
	next.Standing = Standing{Status: Running, Updated: now, Worked: j.worked, Progress: j.progress}
	next.Version, next.Read, next.Until = max(next.Version, j.format), j.read, now.Add(j.lease)
	j.mu.Unlock()
	if err != nil {
		return err
	}
	if c.release != nil {
		next.Standing, next.Until = *c.release, time.Time{}
	}
	if c.edit != nil {
		next.Shared = length
	}
	next.Commits++
	if err = storeError(j.origin.ID, j.compose(s, &next, changes, c)); err == nil {
		err = j.apply(ctx, s.writes, next.Read, c)
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if errors.Is(err, ErrUnread) {
		if later := j.scratch(); len(s.entries) > 0 {
			later.entries = slices.Concat([]byte(","), s.entries[1:], later.entries)
		}
		j.questions.changes = append(changes, j.questions.changes...)
		return err
	}
	if j.err = cmp.Or(j.err, err); err != nil {
		return err
	}
	s.free()
	j.head, j.indexed = next, true
	j.durable, j.shared, j.renewed = length, next.Shared, now
	if c.release != nil {
		j.err = errReleased
	}
	return nil
}

// compose lists the writes of a commit in s, with the head last, and brings next up to date with them.
func (j *Journal) compose(s *scratch, next *head, changes []questionChange, c change) error {
	id := j.origin.ID
	if s.writes = append(s.writes, c.extra...); j.version == Absent {
		origin, err := s.encodeOrigin(j.origin)
		if err != nil {
			return err
		}
		next.Sum = crc32.ChecksumIEEE(origin)
		if s.writes = append(append(s.writes, j.related...), Put(originKey(id), origin)); j.mends() && !j.linked {
			s.writes = append(s.writes, Put(mendedKey(j.origin.Mends), []byte(id)).If(Absent))
		}
	}
	if len(s.entries) > 0 {
		page := append(s.entries, ']')
		page[0] = '['
		s.writes = append(s.writes, Put(pageKey(id, next.Pages), page))
		next.Pages, next.Sum = next.Pages+1, crc32.Update(next.Sum, crc32.IEEETable, page)
	}
	if err := j.composeListing(s, next, changes, c); err != nil {
		return err
	}
	if c.ifRead {
		s.writes = append(s.writes, Check(inboxKey(id, next.Read), Absent))
	}
	value, err := encodeIn(s, &headJSON, next)
	s.writes = append(s.writes, Put(headKey(id), value).If(j.version))
	return err
}

// composeListing adds what queries and readers of events see of a commit.
func (j *Journal) composeListing(s *scratch, next *head, changes []questionChange, c change) error {
	relist, ends := c.release != nil || !j.indexed, next.Status.Finished() && !j.head.Status.Finished()
	if !relist && len(changes) == 0 {
		return nil
	}
	summary := summaryOf(j.origin, next.Standing, c.questions)
	line, err := encodeIn(s, &summaryJSON, &summary)
	if relist && err == nil {
		s.writes = appendIndex(s.writes, &summary, line, j.version == Absent, c.mail)
	}
	if !ends && len(changes) == 0 || err != nil {
		return err
	}
	next.Noted = max(next.Updated.UnixMicro(), next.Noted+1, 1)
	note, err := outboxWrite(j.origin.ID, next.Noted, line, changes)
	s.writes = append(s.writes, note)
	return err
}

func (j *Journal) mends() bool { return validID(j.origin.Mends) && !j.origin.DryRun }

// apply commits the writes once and only once. After a conflict, which may also be with its own
// earlier attempt whose answer was lost, the stored head tells which case it is.
func (j *Journal) apply(ctx context.Context, writes []Write, read int, c change) error {
	id, head := j.origin.ID, writes[len(writes)-1]
	for {
		all := writes
		if c.edit != nil {
			session, err := j.sessionWrites(ctx, c.edit)
			if err != nil {
				return err
			}
			all = append(session, writes...)
		}
		err := j.retry(ctx, func(ctx context.Context) error {
			version, err := j.store.kv.Commit(ctx, all...)
			if err == nil {
				j.version = version
			}
			return err
		})
		if !errors.Is(err, ErrConflict) {
			return storeError(id, err)
		}
		switch stored, err := j.get(ctx, head.Key); {
		case err != nil:
			return err
		case bytes.Equal(stored.Value, head.Value):
			j.version = stored.Version
			return nil
		case stored.Version != j.version && j.version == Absent:
			return fmt.Errorf("run %q: %w", id, ErrExists)
		case stored.Version != j.version:
			return fmt.Errorf("run %q: %w", id, ErrHeld)
		}
		if err := j.otherConflict(ctx, read, c); err != nil {
			return err
		}
	}
}

// otherConflict explains a conflict that was not on the head. It gives nil if it is worth trying again.
func (j *Journal) otherConflict(ctx context.Context, read int, c change) error {
	if j.version == Absent && j.mends() {
		switch mark, err := j.get(ctx, mendedKey(j.origin.Mends)); {
		case err != nil:
			return err
		case mark.Version != Absent:
			return fmt.Errorf("run %q: %w by run %q; mend that one", j.origin.Mends, ErrMended, mark.Value)
		}
	}
	if c.ifRead {
		switch message, err := j.get(ctx, inboxKey(j.origin.ID, read)); {
		case err != nil:
			return err
		case message.Version != Absent:
			return ErrUnread
		}
	}
	if c.edit == nil {
		return storeError(j.origin.ID, ErrConflict)
	}
	return nil
}

func (j *Journal) sessionWrites(ctx context.Context, edit func(*Session) error) ([]Write, error) {
	session, err := j.Session(ctx)
	if err != nil {
		return nil, err
	}
	if err := edit(session); err != nil {
		return nil, err
	}
	return session.writes()
}

func (j *Journal) get(ctx context.Context, key string) (item Item, err error) {
	err = j.retry(ctx, func(ctx context.Context) error {
		item, err = j.store.kv.Get(ctx, key)
		return err
	})
	return item, storeError(j.origin.ID, err)
}

// retry rides out a store that fails for a moment, and gives up on one that hangs.
func (j *Journal) retry(ctx context.Context, attempt func(context.Context) error) (err error) {
	if _, neverFails := j.store.kv.(*Memory); neverFails {
		return attempt(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, max(3*j.lease, 30*time.Second))
	defer cancel()
	begun := time.Now()
	for range timing.Polls(ctx, 2*time.Millisecond, 500*time.Millisecond) {
		if err = attempt(ctx); err == nil || errors.Is(err, ErrConflict) || time.Since(begun) > j.lease/2 {
			break
		}
	}
	return err
}
