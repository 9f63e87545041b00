package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

// The errors of a [Journal].
var (
	// ErrHeld means that another process holds the run's lease, or has taken it over.
	ErrHeld = errors.New("another process is driving the run")
	// ErrUnread means that the lease was not released, because the inbox holds a message.
	ErrUnread = errors.New("the run's inbox holds a message")
)

// A Journal is the lease on a run, and the only way to add to its record. Entries gather in memory,
// and each commit stores them as one page. It is safe for concurrent use.
//
// A commit that fails is tried again for half of the lease. If it still fails, so does every later one.
type Journal struct {
	store  *Store
	origin *Origin
	lease  time.Duration

	// committing is full for the length of a commit, and guards the fields below it.
	committing chan struct{}
	head       head
	version    Version
	indexed    bool // the list of runs says "running"

	mu       sync.Mutex // guards the fields below it
	pending  []Entry
	appended int // entries in all, pending or not
	durable  int
	read     int
	shared   int
	worked   time.Duration
	progress *Remark
	renewed  time.Time // when the last commit began; zero before the first
	err      error
}

// Begin starts the journal of a new run, which is not stored until the first commit. That commit
// may fail with [ErrExists] or [ErrMended]. The caller must not change origin afterwards.
func (s *Store) Begin(origin *Origin, lease time.Duration) *Journal {
	if lease <= 0 {
		lease = 10 * time.Second
	}
	j := &Journal{store: s, origin: origin, lease: lease, committing: make(chan struct{}, 1)}
	j.head = head{Version: RecordVersion, Owner: newOwner()}
	if !validID(origin.ID) {
		j.err = fmt.Errorf(`run %q: an id is 1 to 128 letters, digits, "-" and "_"`, origin.ID)
	}
	return j
}

func newOwner() string { return strconv.FormatUint(rand.Uint64(), 36) }

// Acquire takes the lease on a stored run, and gives its record. The Journal is nil if the run has
// finished, or if a live lease is held, in which case the error is [ErrHeld]. Before it writes
// anything it calls accept, whose error it returns, so that a run can be refused untouched.
func (s *Store) Acquire(ctx context.Context, id string, lease time.Duration, accept func(*Record) error) (*Journal, *Record, error) {
	for {
		h, version, err := s.head(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		record, _, err := s.load(ctx, id, h)
		switch {
		case err != nil || record.Status.Finished():
			return nil, record, err
		case time.Now().Before(h.Until):
			return nil, record, fmt.Errorf("run %q: %w", id, ErrHeld)
		}
		if err := accept(record); err != nil {
			return nil, record, err
		}
		j := s.Begin(&record.Origin, lease)
		h.Owner = j.head.Owner
		j.head, j.version = h, version
		j.appended, j.durable = len(record.Journal), len(record.Journal)
		j.read, j.shared, j.worked, j.progress = h.Read, h.Shared, h.Worked, h.Progress
		switch err := j.commit(ctx, change{}); {
		case err == nil:
			return j, record, nil
		case !errors.Is(err, ErrHeld):
			return nil, nil, err
		}
	}
}

// Append adds entries without waiting for the store, and gives the journal's new length. They are
// stored all together or not at all. Their Args and Value must be valid JSON.
func (j *Journal) Append(entries ...Entry) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pending = append(j.pending, entries...)
	j.appended += len(entries)
	return j.appended
}

// Report sets the work time and, unless it is nil, the progress that the next commit stores.
func (j *Journal) Report(worked time.Duration, progress *Remark) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.worked, j.progress = worked, cmp.Or(progress, j.progress)
}

// Flush stores the run and every entry so far, as Sync does.
func (j *Journal) Flush(ctx context.Context) error {
	j.mu.Lock()
	length, stored := j.appended, !j.renewed.IsZero()
	j.mu.Unlock()
	if !stored {
		return j.commit(ctx, change{})
	}
	return j.Sync(ctx, length)
}

// Sync returns once the first length entries would survive a crash, and the lease has at least
// half of its time left. Callers that wait together share one commit, and one that finds both
// already true does not wait at all.
func (j *Journal) Sync(ctx context.Context, length int) error {
	if current, err := j.current(length); current {
		return err
	}
	j.committing <- struct{}{}
	defer func() { <-j.committing }()
	if current, err := j.current(length); current {
		return err
	}
	return j.commitLocked(ctx, change{})
}

func (j *Journal) current(length int) (bool, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	// Round(0) compares wall clocks, which go on while a machine sleeps.
	fresh := j.renewed.IsZero() || time.Now().Round(0).Sub(j.renewed) < j.lease/2
	return j.err != nil || fresh && j.durable >= length, j.err
}

// Session gives the run's session as it is stored now.
func (j *Journal) Session(ctx context.Context) (*Session, error) {
	item, err := j.get(ctx, sessionKey(j.origin.Session))
	if err != nil {
		return nil, err
	}
	return decodeSession(j.origin.Session, item)
}

// Shared counts the entries at the start of the journal that the session has taken in.
func (j *Journal) Shared() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.shared
}

// Share commits the pending entries together with a change to the run's session, which thereby takes
// them in. edit is called again, on a fresh copy, if the session changes meanwhile.
func (j *Journal) Share(ctx context.Context, edit func(*Session) error) error {
	return j.commit(ctx, change{edit: edit})
}

// Peek gives the next message in the inbox, or nil.
func (j *Journal) Peek(ctx context.Context) ([]Entry, error) {
	j.mu.Lock()
	key := inboxKey(j.origin.ID, j.read)
	j.mu.Unlock()
	item, err := j.get(ctx, key)
	if err != nil || item.Version == Absent {
		return nil, err
	}
	entries, err := appendEntries(nil, item.Value)
	for i := 0; err == nil && i < len(entries); i++ {
		err = entries[i].checkMessage()
	}
	if err != nil {
		return nil, damaged(j.origin.ID, "%s cannot be read: %v", key, err)
	}
	return entries, nil
}

// Take drops the message that Peek gave. Append what follows from it first.
func (j *Journal) Take() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.read++
}

// Release commits the pending entries and gives up the lease, leaving the run in the standing, with
// so many open questions. If edit is not nil it also does what Share does. A run is suspended only
// if its inbox is empty, so that no answer is overlooked: see [ErrUnread].
func (j *Journal) Release(ctx context.Context, standing Standing, questions int, edit func(*Session) error) error {
	return j.commit(ctx, change{release: &standing, questions: questions, edit: edit, ifRead: standing.Status == Suspended})
}

// A change is what a commit does besides storing the pending entries.
type change struct {
	release   *Standing // nil renews the lease
	questions int
	ifRead    bool
	edit      func(*Session) error
	extra     []Write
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
	next.Standing = Standing{Status: Running, Updated: now, Worked: j.worked, Progress: j.progress}
	next.Read, next.Until = j.read, now.Add(j.lease)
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
	writes, err := j.writes(&next, entries, c)
	if err == nil {
		err = j.apply(ctx, writes, next.Read, c)
	}
	if errors.Is(err, ErrUnread) {
		return err
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err = err; err != nil {
		return err
	}
	j.head, j.indexed = next, true
	j.pending, j.durable, j.shared, j.renewed = append([]Entry(nil), j.pending[len(entries):]...), length, next.Shared, now
	if c.release != nil {
		j.err = fmt.Errorf("run %q: the lease was released", j.origin.ID)
	}
	return nil
}

// writes gives the writes of a commit, with the head last, and brings next up to date with them.
func (j *Journal) writes(next *head, entries []Entry, c change) ([]Write, error) {
	id := j.origin.ID
	writes := append(make([]Write, 0, 6), c.extra...)
	if j.version == Absent {
		origin, err := encodeOrigin(j.origin)
		if err != nil {
			return nil, storeError(id, err)
		}
		next.Sum = crc32.ChecksumIEEE(origin)
		writes = append(writes, Put(originKey(id), origin))
		if j.mends() {
			writes = append(writes, Put(mendedKey(j.origin.Mends), []byte(id)).If(Absent))
		}
	}
	if len(entries) > 0 {
		page, err := encodeEntries(entries)
		if err != nil {
			return nil, storeError(id, err)
		}
		writes = append(writes, Put(pageKey(id, next.Pages), page))
		next.Pages, next.Sum = next.Pages+1, crc32.Update(next.Sum, crc32.IEEETable, page)
	}
	if c.release != nil || !j.indexed {
		index, err := indexWrite(j.origin, next.Standing, c.questions)
		if err != nil {
			return nil, storeError(id, err)
		}
		writes = append(writes, index)
	}
	if c.ifRead {
		writes = append(writes, Check(inboxKey(id, next.Read), Absent))
	}
	value, err := encode(next)
	return append(writes, Put(headKey(id), value).If(j.version)), storeError(id, err)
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
	ctx, cancel := context.WithTimeout(ctx, max(3*j.lease, 30*time.Second))
	defer cancel()
	begun := time.Now()
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		err := attempt(ctx)
		if err == nil || errors.Is(err, ErrConflict) || time.Since(begun) > j.lease/2 {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// encodeOrigin copies the plan in unscanned, as encodeEntries does with answers.
func encodeOrigin(origin *Origin) ([]byte, error) {
	rest, err := encode(&struct {
		*Origin
		Plan *struct{} `json:"plan,omitempty"`
	}{Origin: origin})
	if err != nil {
		return nil, err
	}
	return bytes.Join([][]byte{rest[:len(rest)-1], []byte(`,"plan":`), origin.Plan, []byte("}")}, nil), nil
}
