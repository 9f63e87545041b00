package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/internal/lists"
)

// The errors of a [Journal].
var (
	// ErrHeld means that another process holds the run's lease, or has taken it over.
	ErrHeld = errors.New("another process is driving the run")
	// ErrUnread means that the lease was not released, because the inbox holds a message.
	ErrUnread = errors.New("the run's inbox holds a message")
)

var errReleased = errors.New("the lease was released")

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
	indexed    bool    // the list of runs says "running"
	linked     bool    // the run that this one mends says so already
	related    []Write // see Relate

	mu       sync.Mutex // guards the fields below it
	pending  *scratch   // nil until the next commit has entries
	appended int        // entries in all, pending or not
	durable  int
	format   int // the version that the entries need
	read     int
	shared   int
	worked   time.Duration
	progress *Remark
	renewed  time.Time // when the last commit began; zero before the first
	err      error

	questions questionLog
}

// Begin starts the journal of a new run, which is not stored until the first commit. That commit
// may fail with [ErrExists] or [ErrMended]. The caller must not change origin afterwards.
func (s *Store) Begin(origin *Origin, lease time.Duration) *Journal {
	if lease <= 0 {
		lease = limits.Lease
	}
	j := &Journal{store: s, origin: origin, lease: lease, committing: make(chan struct{}, 1)}
	j.head = head{Version: origin.version(), Owner: newOwner()}
	if !validID(origin.ID) {
		j.err = fmt.Errorf(`run %q: an id is 1 to 128 letters, digits, "-" and "_"`, origin.ID)
	}
	return j
}

// Relate ties the first commit of a mend or an undo to other runs. It fails with [ErrConflict] if by then one of
// those in unmended has been mended, or one of those in absent exists. That of an undo also adds it to the
// [Record.Undos] of those in unmended. Call Relate before that commit.
func (j *Journal) Relate(unmended, absent []string) {
	for _, run := range unmended {
		j.related = append(j.related, Check(mendedKey(run), Absent))
		if j.origin.Undoes != "" {
			j.related = append(j.related, Put(undoKey(run, j.origin.ID), []byte(j.origin.ID)))
		}
	}
	for _, run := range absent {
		j.related = append(j.related, Check(headKey(run), Absent))
	}
}

func newOwner() string { return strconv.FormatUint(rand.Uint64(), 36) }

// Acquire takes the lease on a stored run, and gives its record. The Journal is nil if the run has
// finished, or if a live lease is held, in which case the error is [ErrHeld]. Before it writes
// anything it calls accept, whose error it returns, so that a run can be refused untouched.
func (s *Store) Acquire(ctx context.Context, id string, lease time.Duration, accept func(*Record) error) (*Journal, *Record, error) {
	for {
		run, err := s.read(ctx, id)
		record, h := run.record, run.head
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
		h.Owner, h.Version = j.head.Owner, max(h.Version, j.head.Version)
		j.head, j.version = h, run.version
		j.appended, j.durable = len(record.Journal), len(record.Journal)
		j.read, j.shared, j.worked, j.progress = h.Read, h.Shared, h.Worked, h.Progress
		for _, q := range record.Questions {
			lists.Put(&j.questions.open, q.Key, &q)
		}
		switch err := j.commit(ctx, change{}); {
		case err == nil:
			return j, record, nil
		case !errors.Is(err, ErrHeld):
			return nil, nil, err
		}
	}
}

// Append adds entries without waiting for the store, and gives the journal's new length. They are
// stored all together or not at all. The raw JSON in them must be valid.
func (j *Journal) Append(entries ...Entry) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := j.scratch()
	for _, s.encoding = range entries {
		j.questions.apply(&s.encoding)
		s.encoding.Texts = packTexts(&s.encoding)
		var err error
		if s.entries, err = entryJSON.Append(append(s.entries, ','), &s.encoding); err != nil {
			j.err = cmp.Or(j.err, storeError(j.origin.ID, err))
		}
	}
	j.appended, j.format = j.appended+len(entries), max(j.format, versionOf(entries))
	return j.appended
}

// scratch gives the memory in which the next commit is put together. The caller must hold mu.
func (j *Journal) scratch() *scratch {
	if j.pending == nil {
		j.pending = scratches.Get().(*scratch)
	}
	return j.pending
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
	key := sessionKey(j.origin.Owner, j.origin.Session)
	item, err := j.get(ctx, key)
	if err != nil {
		return nil, err
	}
	return decodeSession(key, j.origin.Session, item)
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
