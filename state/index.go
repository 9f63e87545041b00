package state

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/timing"
)

// Each run has one line, its [Summary], under indexPrefix. That is what a query reports. The other
// indexes only point to lines: their keys end in the same position, so they sort the same way.
//
// An older program writes lines and nothing else. So a pointer may be out of date, and a line that
// needs pointers says whether it has them.
const (
	indexPrefix = "index/"
	// openPrefix holds a copy of the line of each unfinished run. A copy that says [Running] means
	// that only the run's head can tell whether it has work.
	openPrefix = "by/open/"
	// checkedKey holds a position. The lines from there on, which are the older ones, have their pointers.
	checkedKey = "by/checked"
	// indexedSuffix ends a line that has its pointers.
	indexedSuffix = `,"indexed":true}`
)

// position gives a run's place in every index. The newest run sorts first.
func position(id string, created time.Time) string { return indexKey("", id, created) }

func indexKey(prefix, id string, created time.Time) string {
	return numbered(prefix, uint64(math.MaxInt64-max(0, created.UnixMicro())), 16, "/"+id)
}

func statusPrefix(status Status) string { return "by/status/" + string(status) + "/" }
func ownerPrefix(owner string) string   { return hashedPrefix("by/owner/", owner) }
func labelPrefix(name, value string) string {
	return hashedPrefix("by/label/", name+"="+value)
}

func hashedPrefix(prefix, text string) string {
	var digits [32]byte
	sum := sha256.Sum256(append(make([]byte, 0, 128), text...))
	hex.Encode(digits[:], sum[:16])
	return prefix + string(digits[:]) + "/"
}

// fixedPointers gives the keys that point to a run for as long as it is stored.
func (s *Summary) fixedPointers(at string) (keys []string) {
	if s.Owner != "" {
		keys = append(keys, ownerPrefix(s.Owner)+at)
	}
	for name, value := range s.Labels.Map() {
		keys = append(keys, labelPrefix(name, value)+at)
	}
	return keys
}

// appendIndex adds the writes that store a run's line and its pointers. A new run that is done, and
// has no owner or label, needs only the line.
func appendIndex(writes []Write, s *Summary, line []byte, isNew, mail bool) []Write {
	key := indexKey(indexPrefix, s.Run, s.Created)
	at := key[len(indexPrefix):]
	if isNew {
		for _, pointer := range s.fixedPointers(at) {
			writes = append(writes, Put(pointer, nil))
		}
	} else if s.Status.Finished() {
		writes = append(writes, Delete(openPrefix+at))
	}
	switch {
	case s.Status == Done:
		return append(writes, Put(key, line))
	case s.Status.Finished():
		return append(writes, Put(statusPrefix(s.Status)+at, nil), Put(key, markIndexed(line)))
	case mail:
		running := bytes.Replace(line, []byte(`"status":"suspended"`), []byte(`"status":"running"`), 1)
		return append(writes, Put(openPrefix+at, running), Put(key, markIndexed(line)))
	}
	return append(writes, Put(openPrefix+at, line), Put(key, markIndexed(line)))
}

func markIndexed(line []byte) []byte {
	end := len(line) - 1
	return append(line[:end:end], indexedSuffix...)
}

// openWrite stores the copy of an unfinished run's line.
func openWrite(s *Summary) (Write, error) {
	line, err := summaryJSON.Append(nil, s)
	return Put(indexKey(openPrefix, s.Run, s.Created), line), err
}

func decodeLine(item Item) (summary Summary, _ error) {
	id := item.Key[strings.LastIndexByte(item.Key, '/')+1:]
	if json.Unmarshal(item.Value, &summary) != nil || summary.Run != id {
		return Summary{Run: id}, damaged(id, "its line in the list of runs cannot be read")
	}
	return summary, nil
}

// appendAdoption adds the writes that give its pointers to a line of an older program. They conflict if
// the line has changed since it was read.
func appendAdoption(writes []Write, line Item) []Write {
	if bytes.Contains(line.Value, []byte(`"status":"done"`)) || bytes.HasSuffix(line.Value, []byte(indexedSuffix)) {
		return writes
	}
	s, err := decodeLine(line)
	if err != nil {
		return writes // a listing of all runs reports it
	}
	pointer := Put(statusPrefix(s.Status)+line.Key[len(indexPrefix):], nil)
	if !s.Status.Finished() {
		s.Status = Running // its inbox may hold a message
		if pointer, err = openWrite(&s); err != nil {
			return writes
		}
	}
	return append(writes, pointer, Put(line.Key, markIndexed(bytes.TrimSpace(line.Value))).If(line.Version))
}

// catchUp gives their pointers to the lines that an older program has added since the last check, and
// to all of those before the position back. The timeout is for each of its commits. Usually
// it reads two pages and writes nothing.
func (s *Store) catchUp(ctx context.Context, back string, timeout time.Duration) error {
	// The newest lines are checked again, since a run is stored a moment after its creation.
	const overlap = 16
	commit := func(writes ...Write) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		_, err := s.kv.Commit(ctx, writes...)
		return err
	}
	checked, err := s.kv.Get(ctx, checkedKey)
	if err != nil {
		return err
	}
	var fresh []string // the first few positions that are neither checked nor in the future
	present := position("", time.Now())
	for after, batch := "", 2*overlap+1; ; batch = scanBatch {
		lines, err := s.kv.List(ctx, indexPrefix, after, batch)
		var writes []Write
		for _, line := range lines {
			writes = appendAdoption(writes, line)
		}
		if len(writes) > 0 {
			err = commit(writes...)
		}
		if errors.Is(err, ErrConflict) {
			continue
		} else if err != nil {
			return err
		}
		var at string
		for _, line := range lines {
			after, at = line.Key, line.Key[len(indexPrefix):]
			if len(fresh) < 2*overlap && at > present && (checked.Version == Absent || at < string(checked.Value)) {
				fresh = append(fresh, at)
			}
		}
		if len(lines) < batch || checked.Version != Absent && at >= max(back, string(checked.Value)) {
			break
		}
	}
	if len(fresh) < 2*overlap {
		return nil
	}
	return commit(Put(checkedKey, []byte(fresh[overlap])))
}

// Reindex brings the indexes up to date with what an older program has written: to the unfinished
// runs, and to those created since the time. Queries and [Store.Due] find that program's new runs by
// themselves, but not one that it imported, or a timer or an answer that it added to a known run.
func (s *Store) Reindex(ctx context.Context, since time.Time) error {
	if err := s.catchUp(ctx, position("~", since), time.Minute); err != nil {
		return fmt.Errorf("indexing the store: %w", err)
	}
	for item, err := range s.scan(ctx, openPrefix, "") {
		if err == nil {
			_, _, err = s.refresh(ctx, item)
		}
		if err != nil && !unreadable(err) {
			return err
		}
	}
	return nil
}

// Due lists the runs that have work to do and no driver. It reads nothing of the runs that have finished.
// A run whose Wake or Expires has passed is due. So is one with the status [Running], which here means that
// its driver has died or left, or that its inbox holds a message; Updated then says since when.
// Runs that are damaged or of a newer version are left out. An error ends the listing.
func (s *Store) Due(ctx context.Context) iter.Seq2[Summary, error] {
	due := func(run *Summary) bool {
		return run.Status == Running || timing.Past(run.Wake) || timing.Past(run.Expires)
	}
	return func(yield func(Summary, error) bool) {
		if err := s.catchUp(ctx, "", time.Minute); err != nil {
			yield(Summary{}, fmt.Errorf("indexing the store: %w", err))
			return
		}
		for item, err := range s.scan(ctx, openPrefix, "") {
			var run Summary
			var idle bool
			if err == nil {
				if run, err = decodeLine(item); err == nil && due(&run) {
					run, idle, err = s.refresh(ctx, item)
				}
			}
			if err != nil && !unreadable(err) {
				yield(Summary{}, err)
				return
			}
			if idle && due(&run) && !yield(run, nil) {
				return
			}
		}
	}
}

// refresh corrects an item of the open index by its run's head and inbox, and gives what it now says.
// idle reports that the run is unfinished, and that nobody holds its lease.
func (s *Store) refresh(ctx context.Context, item Item) (run Summary, idle bool, err error) {
	if run, err = decodeLine(item); err != nil {
		return run, false, err
	}
	h, _, err := s.head(ctx, run.Run)
	if errors.Is(err, ErrNotFound) || err == nil && h.Status.Finished() {
		line, err := s.kv.Get(ctx, indexPrefix+item.Key[len(openPrefix):])
		if err != nil {
			return run, false, err
		}
		return run, false, s.commitUnlessChanged(ctx, append(appendAdoption(nil, line), Delete(item.Key).If(item.Version))...)
	} else if err != nil {
		return run, false, err
	}
	was := run
	run.Status, run.Wake, run.Expires = h.Status, h.Wake, h.Expires
	if h.Status == Running {
		run.Updated = h.Updated
	} else if message, err := s.kv.Get(ctx, inboxKey(run.Run, h.Read)); err != nil {
		return run, false, err
	} else if message.Version != Absent {
		run.Status = Running
	}
	if run.Status != was.Status || !run.Wake.Equal(was.Wake) || !run.Expires.Equal(was.Expires) {
		var write Write
		if write, err = openWrite(&run); err == nil {
			err = s.commitUnlessChanged(ctx, write.If(item.Version))
		}
	}
	return run, err == nil && !time.Now().Before(h.Until), err
}

// commitUnlessChanged takes a conflict to mean that someone else has done the work.
func (s *Store) commitUnlessChanged(ctx context.Context, writes ...Write) error {
	if _, err := s.kv.Commit(ctx, writes...); err != nil && !errors.Is(err, ErrConflict) {
		return fmt.Errorf("writing to the store: %w", err)
	}
	return nil
}
