package state

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
)

// Resolve adds [Resolved] entries to the journal of a finished run, whose standing stays as it is.
// compose makes them from the current record, and is called again if that changes meanwhile.
func (s *Store) Resolve(ctx context.Context, id string, compose func(*Record) ([]Entry, error)) error {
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
		page, err := resolvedPage(record, entries)
		if err != nil {
			return storeError(id, err)
		}
		put := Put(pageKey(id, h.Pages), page)
		h.Version, h.Commits, h.Pages, h.Sum = LatestRecordVersion, h.Commits+1, h.Pages+1, crc32.Update(h.Sum, crc32.IEEETable, page)
		value, err := headJSON.Append(nil, &h)
		if err == nil {
			_, err = s.kv.Commit(ctx, put, Put(headKey(id), value).If(run.version))
		}
		if !errors.Is(err, ErrConflict) {
			return storeError(id, err)
		}
	}
}

// resolvedPage encodes the entries, once it has made sure that the record can still be read with them.
func resolvedPage(record *Record, entries []Entry) (page []byte, _ error) {
	ledger, err := record.Ledger()
	if err != nil {
		return nil, err
	}
	for i := range entries {
		if entries[i].Kind != Resolved || !record.Status.Finished() {
			return nil, errors.New("only an uncertain call of a finished run can be resolved")
		}
		if err = ledger.Apply(&entries[i]); err == nil {
			page, err = entryJSON.Append(append(page, ','), &entries[i])
		}
		if err != nil {
			return nil, err
		}
	}
	page[0] = '['
	return append(page, ']'), nil
}

func (l *Ledger) resolve(e *Entry) error {
	c := l.byKey[e.Key]
	if l.Result == nil || c == nil || c.Status != CallUncertain || e.Answer == nil || e.Status != CallDone && e.Status != CallFailed || !e.Status.settles(e.Error != nil) {
		return fmt.Errorf("%q is incomplete, or %q is no uncertain call of a run that has ended", e.Kind, e.Key)
	}
	c.Status, c.Value, c.Error, c.Answer = e.Status, e.Value, e.Error, e.Answer
	return nil
}
