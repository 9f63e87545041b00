package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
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
	entries, length, err := j.pending, j.appended, j.err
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
	var origin []byte
	if j.version == Absent {
		origin, err = encodeOrigin(j.origin)
		err = storeError(j.origin.ID, err)
	}
	var writes []Write
	if err == nil {
		writes, err = j.writes(&next, origin, entries, changes, c)
	}
	if err == nil {
		err = j.apply(ctx, writes, next.Read, c)
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if errors.Is(err, ErrUnread) {
		if j.pending = append(entries, j.pending...); len(entries) > 0 {
			j.pending[0] = ','
		}
		j.questions.changes = append(changes, j.questions.changes...)
		return err
	}
	if j.err = cmp.Or(j.err, err); err != nil {
		return err
	}
	returnBuffer(origin)
	returnBuffer(entries)
	j.head, j.indexed = next, true
	j.durable, j.shared, j.renewed = length, next.Shared, now
	if c.release != nil {
		j.err = errReleased
	}
	return nil
}

// writes gives the writes of a commit, with the head last, and brings next up to date with them.
func (j *Journal) writes(next *head, origin, entries []byte, changes []questionChange, c change) ([]Write, error) {
	id := j.origin.ID
	writes := append(make([]Write, 0, 6), c.extra...)
	if origin != nil {
		next.Sum = crc32.ChecksumIEEE(origin)
		writes = append(writes, Put(originKey(id), origin))
		if j.mends() {
			writes = append(writes, Put(mendedKey(j.origin.Mends), []byte(id)).If(Absent))
		}
	}
	if len(entries) > 0 {
		page := append(entries, ']')
		page[0] = '['
		writes = append(writes, Put(pageKey(id, next.Pages), page))
		next.Pages, next.Sum = next.Pages+1, crc32.Update(next.Sum, crc32.IEEETable, page)
	}
	writes, err := j.appendListing(writes, next, changes, c)
	if err != nil {
		return nil, storeError(id, err)
	}
	if c.ifRead {
		writes = append(writes, Check(inboxKey(id, next.Read), Absent))
	}
	value, err := encodeHead(next)
	return append(writes, Put(headKey(id), value).If(j.version)), storeError(id, err)
}

// appendListing adds what queries and readers of events see of a commit.
func (j *Journal) appendListing(writes []Write, next *head, changes []questionChange, c change) ([]Write, error) {
	relist, ends := c.release != nil || !j.indexed, next.Status.Finished() && !j.head.Status.Finished()
	if !relist && len(changes) == 0 {
		return writes, nil
	}
	summary := summaryOf(j.origin, next.Standing, c.questions)
	line, err := encodeSummary(&summary)
	if relist && err == nil {
		writes = appendIndex(writes, &summary, line, j.version == Absent, c.mail)
	}
	if !ends && len(changes) == 0 || err != nil {
		return writes, err
	}
	next.Noted = max(next.Updated.UnixMicro(), next.Noted+1, 1)
	note, err := outboxWrite(summary.Run, next.Noted, line, changes)
	return append(writes, note), err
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
func (j *Journal) retry(ctx context.Context, attempt func(context.Context) error) error {
	if _, neverFails := j.store.kv.(*Memory); neverFails {
		return attempt(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, max(3*j.lease, 30*time.Second))
	defer cancel()
	begun := time.Now()
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		err := attempt(ctx)
		if err == nil || errors.Is(err, ErrConflict) || time.Since(begun) > j.lease/2 {
			return err
		}
		if !timing.Sleep(ctx, pause) {
			return err
		}
	}
}
