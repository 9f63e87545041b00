package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// A Store keeps runs and sessions in a [KV]. It is safe for concurrent use, also by many processes.
// spec/run.md gives the layout of its keys.
type Store struct {
	kv KV
	// last is nil unless the Store is incremental.
	last *lastRead
}

// NewStore returns a store over kv.
func NewStore(kv KV) *Store { return &Store{kv: kv} }

// head is the one key of a run that is rewritten. Every commit compares its version, which is what
// fences a driver that has lost its lease.
type head struct {
	Version int `json:"version"`
	Standing
	// Owner holds the lease until Until. Owner stays, so that a driver can recognize its commit.
	Owner string    `json:"owner,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// Commits makes each head differ from the one before.
	Commits int `json:"commits"`
	// Pages counts the pages of the journal, and Sum is the CRC-32 of the origin and of them.
	Pages int    `json:"pages"`
	Sum   uint32 `json:"sum"`
	// Read counts the inbox messages that were taken.
	Read int `json:"read,omitempty"`
	// Shared counts the journal entries that the session's history has taken in.
	Shared int `json:"shared,omitempty"`
	// Noted is the stamp of the run's last note in the outbox. The next is later, whatever the clock says.
	Noted int64 `json:"noted,omitempty"`
	// Span names the span of the last drive that was traced.
	Span string `json:"span,omitempty"`
}

func runPrefix(id string) string       { return "run/" + id + "/" }
func headKey(id string) string         { return "run/" + id + "/head" }
func originKey(id string) string       { return "run/" + id + "/origin" }
func replyKey(id string) string        { return "run/" + id + "/reply" }
func mendedKey(id string) string       { return "run/" + id + "/mended" }
func undoKey(id, undo string) string   { return "run/" + id + "/undo/" + undo }
func pageKey(id string, n int) string  { return numbered(runPrefix(id)+"page/", uint64(n), 8, "") }
func inboxKey(id string, n int) string { return numbered(runPrefix(id)+"inbox/", uint64(n), 8, "") }

// numbered gives a key with n in hexadecimal, padded with zeros so that keys sort as their numbers do.
func numbered(prefix string, n uint64, width int, suffix string) string {
	var room [16]byte
	digits := strconv.AppendUint(room[:0], n, 16)
	return prefix + "0000000000000000"[:max(0, width-len(digits))] + string(digits) + suffix
}

// A Summary is a run's line in a listing, as of when it last started, paused or ended.
type Summary struct {
	Run    string `json:"run"`
	Status Status `json:"status"`
	// Intent is the run's title.
	Intent  string    `json:"intent"`
	Session string    `json:"session,omitempty"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	Wake    time.Time `json:"wake,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
	// Questions counts the open questions of a suspended run.
	Questions int    `json:"questions,omitempty"`
	Parent    string `json:"parent,omitempty"`
	Undoes    string `json:"undoes,omitempty"`
	DryRun    bool   `json:"dryRun,omitempty"`
	// Owner and Labels are those of the run's [Origin].
	Owner  string   `json:"owner,omitempty"`
	Labels LabelSet `json:"labels,omitempty"`
}

func summaryOf(o *Origin, s Standing, questions int) Summary {
	return Summary{
		Run: o.ID, Status: s.Status, Intent: o.Title, Session: o.Session, Created: o.Created,
		Updated: s.Updated, Wake: s.Wake, Expires: s.Expires, Questions: questions,
		Parent: o.Parent, Undoes: o.Undoes, DryRun: o.DryRun, Owner: o.Owner, Labels: NewLabelSet(o.Labels),
	}
}

// Runs lists all of the runs, as [Store.Find] does.
func (s *Store) Runs(ctx context.Context) iter.Seq2[Summary, error] { return s.Find(ctx, Query{}) }

// scanBatch is how many items are read at once.
const scanBatch = 256

// scan yields the items under a prefix in order, and ends at the first error.
func (s *Store) scan(ctx context.Context, prefix, after string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for {
			items, err := s.kv.List(ctx, prefix, after, scanBatch)
			if err != nil {
				yield(Item{}, fmt.Errorf("reading the store: %w", err))
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if len(items) < scanBatch {
				return
			}
			after = items[scanBatch-1].Key
		}
	}
}

// Load gives a run's record as it stands. The error may be [ErrNotFound], [ErrDamaged] or [ErrNewer].
func (s *Store) Load(ctx context.Context, id string) (*Record, error) {
	run, err := s.read(ctx, id)
	return run.record, err
}

// A storedRun is a record with what it takes to write to it: its head, that key's version, and the count of its messages.
type storedRun struct {
	record   *Record
	head     head
	version  Version
	messages int
}

func (s *Store) read(ctx context.Context, id string) (run storedRun, err error) {
	if run.head, run.version, err = s.head(ctx, id); err == nil {
		run.record, run.messages, err = s.load(ctx, id, run.head)
	}
	return run, err
}

// Standing gives a run's status and times, without reading its journal.
func (s *Store) Standing(ctx context.Context, id string) (Standing, error) {
	h, _, err := s.head(ctx, id)
	return h.Standing, err
}

func (s *Store) head(ctx context.Context, id string) (head, Version, error) {
	if !validID(id) {
		return head{}, 0, fmt.Errorf("run %q: %w", id, ErrNotFound)
	}
	item, err := s.kv.Get(ctx, headKey(id))
	switch {
	case err != nil:
		return head{}, 0, fmt.Errorf("reading run %q: %w", id, err)
	case item.Version == Absent:
		return head{}, 0, fmt.Errorf("run %q: %w", id, ErrNotFound)
	}
	var h head
	// A field of another type still leaves the version readable.
	if err := json.Unmarshal(item.Value, &h); err != nil && h.Version <= LatestRecordVersion {
		return head{}, 0, damaged(id, "its head cannot be read: %v", err)
	}
	return h, item.Version, checkVersion(id, h.Version)
}

// Import stores a record, so that the run can go on here. The error may be [ErrExists].
// Never let two copies of an unfinished run go on: each would make the remaining calls.
func (s *Store) Import(ctx context.Context, record *Record) error {
	r := *record
	if err := r.derive(&Ledger{}); err != nil {
		return err
	}
	// A record built by hand may hold anything, and pages are written unscanned.
	if _, err := json.Marshal([][]Entry{r.Journal, r.Inbox, r.Earlier}); err != nil {
		return damaged(r.ID, "%v", err)
	}
	var extra []Write
	if len(r.Inbox) > 0 {
		message, err := jsontree.Encode(r.Inbox)
		if err != nil {
			return err
		}
		extra = append(extra, Put(inboxKey(r.ID, 0), message))
	}
	if r.Reply != "" {
		extra = append(extra, Put(replyKey(r.ID), []byte(r.Reply)))
	}
	if r.MendedBy != "" {
		extra = append(extra, Put(mendedKey(r.ID), []byte(r.MendedBy)))
	}
	for _, undo := range slices.Compact(slices.Sorted(slices.Values(r.Undos))) {
		if !validID(undo) {
			return damaged(r.ID, "it lists %.120q as an undo, which is not the id of a run", undo)
		}
		extra = append(extra, Put(undoKey(r.ID, undo), []byte(undo)))
	}
	j := s.Begin(&r.Origin, 0)
	if j.mends() { // The run that it mends may have been imported first, with the link.
		mark, err := j.get(ctx, mendedKey(r.Mends))
		if err != nil {
			return err
		}
		j.linked = string(mark.Value) == r.ID
	}
	j.head.Version, j.head.Status = r.Version, r.Status // one that had ended does not end again
	j.Append(r.Journal...)
	return j.commit(ctx, change{release: &r.Standing, questions: len(r.Questions), mail: len(r.Inbox) > 0, extra: extra})
}

// Post leaves a message for whichever process drives the run, now or later: answers, new input or
// a cancellation. compose makes it from the current record, and is called again if another message
// gets in first. If it gives no entries, nothing is posted.
func (s *Store) Post(ctx context.Context, id string, compose func(*Record) ([]Entry, error)) error {
	for {
		run, err := s.read(ctx, id)
		if err != nil {
			return err
		}
		record, h := run.record, run.head
		entries, err := compose(record)
		if err != nil || len(entries) == 0 {
			return err
		}
		for i := range entries {
			if err := entries[i].checkMessage(); err != nil {
				return fmt.Errorf("run %q: %w", id, err)
			}
		}
		message, err := jsontree.Encode(entries)
		if err != nil {
			return fmt.Errorf("run %q: %w", id, err)
		}
		writes := []Write{Put(inboxKey(id, run.messages), message).If(Absent)}
		if !record.Status.Finished() { // so that the message is found if nobody goes on with the run
			due := summaryOf(&record.Origin, Standing{Status: Running, Updated: time.Now().UTC()}, 0)
			pointer, err := openWrite(&due)
			if err != nil {
				return storeError(id, err)
			}
			writes = append(writes, pointer)
		}
		switch {
		case !h.Until.IsZero(): // the head is the driver's, which raises its version on taking the message
			origin, err := s.kv.Get(ctx, originKey(id))
			if err != nil {
				return storeError(id, err)
			} else if origin.Version == Absent {
				return fmt.Errorf("run %q: %w", id, ErrNotFound)
			}
			writes = append(writes, Check(originKey(id), origin.Version)) // so that the message does not outlast the run
		case versionOf(entries) > h.Version:
			h.Version = versionOf(entries)
			raised, err := headJSON.Append(nil, &h)
			if err != nil {
				return storeError(id, err)
			}
			writes = append(writes, Put(headKey(id), raised).If(run.version))
		default: // the run must not have been deleted
			writes = append(writes, Check(headKey(id), run.version))
		}
		_, err = s.kv.Commit(ctx, writes...)
		if !errors.Is(err, ErrConflict) {
			return storeError(id, err)
		}
	}
}

// SetReply keeps the text that went back to the model, so that a person can see it.
func (s *Store) SetReply(ctx context.Context, id, text string) error {
	for {
		_, version, err := s.head(ctx, id)
		if err != nil {
			return err
		}
		// The check keeps a reply from outliving a run that is being deleted.
		if _, err = s.kv.Commit(ctx, Put(replyKey(id), []byte(text)), Check(headKey(id), version)); !errors.Is(err, ErrConflict) {
			return storeError(id, err)
		}
	}
}

func storeError(id string, err error) error {
	if err != nil {
		return fmt.Errorf("storing run %q: %w", id, err)
	}
	return nil
}
