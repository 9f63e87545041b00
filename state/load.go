package state

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"iter"
	"slices"
	"strings"
)

// Incremental gives a Store over the same data that remembers the last run that it read, and reads
// only what has been added to that one since. Its records share memory, and must not be changed.
func (s *Store) Incremental() *Store {
	if s.last != nil {
		return s
	}
	return &Store{kv: s.kv, last: &lastRead{lock: make(chan struct{}, 1)}}
}

type lastRead struct {
	// lock is full for the length of a read.
	lock chan struct{}
	prefix
}

// A prefix is the origin of a run, and the first pages of its journal. None of it is ever rewritten.
type prefix struct {
	origin  Origin
	journal []Entry
	ledger  Ledger
	pages   int
	sum     uint32
}

// load reads the record that a head describes, and counts the messages in its inbox.
func (s *Store) load(ctx context.Context, id string, h head) (_ *Record, messages int, _ error) {
	if s.last == nil {
		return s.loadAfter(ctx, id, h, &prefix{})
	}
	s.last.lock <- struct{}{}
	defer func() { <-s.last.lock }()
	if known := &s.last.prefix; known.origin.ID == id {
		if record, messages, err := s.loadAfter(ctx, id, h, known); err == nil {
			return record, messages, nil
		}
	}
	s.last.prefix = prefix{} // the run may have been deleted, and another imported in its place
	record, messages, err := s.loadAfter(ctx, id, h, &s.last.prefix)
	if err != nil {
		s.last.prefix = prefix{}
	}
	return record, messages, err
}

// loadAfter is load for a run of which p has been read, and brings p up to date. Pages are never
// rewritten, so a driver that is at work meanwhile only adds keys that it skips.
func (s *Store) loadAfter(ctx context.Context, id string, h head, p *prefix) (_ *Record, messages int, _ error) {
	r := &Record{Version: h.Version, Standing: h.Standing}
	messages = h.Read
	nextPage, nextMessage, undosPrefix := pageKey(id, p.pages), inboxKey(id, messages), undoKey(id, "")
	for item, err := range s.itemsAfter(ctx, id, p.pages, h) {
		if err != nil {
			return nil, 0, err
		}
		switch item.Key {
		case nextPage:
			if p.pages < h.Pages {
				p.sum, p.pages = crc32.Update(p.sum, crc32.IEEETable, item.Value), p.pages+1
				nextPage = pageKey(id, p.pages)
				p.journal, err = appendEntries(p.journal, item.Value)
			}
		case nextMessage:
			messages++
			nextMessage = inboxKey(id, messages)
			r.Inbox, err = appendEntries(r.Inbox, item.Value)
		case originKey(id):
			if p.pages == 0 {
				p.origin = Origin{}
				p.sum, err = crc32.ChecksumIEEE(item.Value), json.Unmarshal(item.Value, &p.origin)
			}
		case replyKey(id):
			r.Reply = string(item.Value)
		case mendedKey(id):
			r.MendedBy = string(item.Value)
		default:
			if undo, ok := strings.CutPrefix(item.Key, undosPrefix); ok {
				r.Undos = append(r.Undos, undo)
			}
		}
		if err != nil {
			return nil, 0, damaged(id, "%s cannot be read: %v", item.Key, err)
		}
	}
	if p.origin.ID != id || p.pages != h.Pages || p.sum != h.Sum {
		if _, _, err := s.head(ctx, id); err != nil { // it was deleted meanwhile
			return nil, 0, err
		}
		return nil, 0, damaged(id, "its plan or its journal is not what was written")
	}
	if r.Origin, r.Journal = p.origin, slices.Clip(p.journal); r.Journal == nil {
		r.Journal = []Entry{}
	}
	if r.Status.Finished() {
		r.Inbox = nil
	}
	if err := r.derive(&p.ledger); err != nil {
		return nil, 0, err
	}
	return r, messages, nil
}

// itemsAfter yields a run's items. If its first pages are known and it has not finished, it leaves out
// those, the origin and the messages that were taken.
func (s *Store) itemsAfter(ctx context.Context, id string, pages int, h head) iter.Seq2[Item, error] {
	if pages == 0 || h.Status.Finished() {
		return s.scan(ctx, runPrefix(id), "")
	}
	return func(yield func(Item, error) bool) {
		taken := ""
		if h.Read > 0 {
			taken = inboxKey(id, h.Read-1)
		}
		for item, err := range s.scan(ctx, runPrefix(id)+"inbox/", taken) {
			if !yield(item, err) {
				return
			}
		}
		s.scan(ctx, runPrefix(id), pageKey(id, pages-1))(yield)
	}
}

func appendEntries(entries []Entry, page []byte) ([]Entry, error) {
	// Decoding into the spare room, which is still zero, saves a copy and most allocations.
	if cap(entries)-len(entries) < 8 {
		entries = append(make([]Entry, 0, 2*len(entries)+8), entries...)
	}
	more := entries[len(entries):]
	err := json.Unmarshal(page, &more)
	unpackTexts(more)
	return append(entries, more...), err
}
