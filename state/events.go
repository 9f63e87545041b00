package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/callplan/callplan/internal/lists"
)

// RunEventType says what a [RunEvent] tells of.
type RunEventType string

// The values of [RunEventType].
const (
	QuestionOpened RunEventType = "question.opened"
	QuestionClosed RunEventType = "question.closed"
	RunEnded       RunEventType = "run.ended"
)

// A RunEvent tells that a question has opened or closed, or that a run has ended. It is stored in the same
// commit as that fact, and kept for as long as its run. It holds no argument and no answer of a tool. A
// question that is answered as it opens, as by a yes in advance, makes no event.
type RunEvent struct {
	// Number is the event's place among those of the store, from 1. A run's own events are in order.
	Number uint64       `json:"number,omitempty"`
	Type   RunEventType `json:"type"`
	Time   time.Time    `json:"time"`

	// Namespace is that of the store, in which Number and Run are unique.
	Namespace string   `json:"namespace,omitempty"`
	Run       string   `json:"run,omitempty"`
	Title     string   `json:"title,omitempty"`
	Owner     string   `json:"owner,omitempty"`
	Labels    LabelSet `json:"labels,omitempty"`
	Session   string   `json:"session,omitempty"`
	Parent    string   `json:"parent,omitempty"`
	DryRun    bool     `json:"dryRun,omitempty"`
	// Status is how the run ended.
	Status Status `json:"status,omitempty"`

	// Key, Kind, Tool, Event and Binding are those of the [Question].
	Key     string       `json:"key,omitempty"`
	Kind    QuestionKind `json:"kind,omitempty"`
	Tool    string       `json:"tool,omitempty"`
	Event   string       `json:"event,omitempty"`
	Binding string       `json:"binding,omitempty"`
	// Choice and By are those of the [Answer] that closed the question, if one did.
	Choice Choice `json:"choice,omitempty"`
	By     string `json:"by,omitempty"`
}

// A driver must not contend with others for a number. So its commit leaves a note in the outbox, under a key
// of its own, and whoever reads events first moves the notes to the log. That commit compares the counter, so
// a number is never visible before the ones below it.
const (
	outboxPrefix = "event/outbox/"
	logPrefix    = "event/log/"
	counterKey   = "event/last"
)

func logKey(number uint64) string { return numbered(logPrefix, number, 16, "") }

// eventsPrefix holds an empty key for each of a run's events, so that they can be deleted with it.
func eventsPrefix(id string) string { return runPrefix(id) + "event/" }

// questionLog follows a journal's questions as they open and close.
type questionLog struct {
	open map[string]*Question // by key
	// changes holds what no commit has taken.
	changes []questionChange
}

// A questionChange is an opening, or a closing that may have an answer.
type questionChange struct {
	what     RunEventType
	at       time.Time
	key      string
	question *Question
	answer   *Answer
}

func (l *questionLog) apply(e *Entry) {
	switch {
	case e.Kind == Asked && e.Question != nil:
		lists.Put(&l.open, e.Key, e.Question)
		l.changes = append(l.changes, questionChange{QuestionOpened, e.Time, e.Key, e.Question, nil})
	case len(l.open) > 0 && (e.Kind == Answered || e.Kind == Started || e.Kind == Settled) && l.open[e.Key] != nil:
		closing := questionChange{QuestionClosed, e.Time, e.Key, l.open[e.Key], e.Answer}
		delete(l.open, e.Key)
		for i, change := range slices.Backward(l.changes) {
			if change.key == e.Key && change.what == QuestionOpened { // nobody has seen it
				l.changes = slices.Delete(l.changes, i, i+1)
				return
			}
		}
		l.changes = append(l.changes, closing)
	}
}

func (c questionChange) event() RunEvent {
	q := c.question
	event := RunEvent{Type: c.what, Time: c.at, Key: c.key, Kind: q.Kind, Tool: q.Tool, Event: q.Event, Binding: q.Binding}
	if c.answer != nil {
		event.Choice, event.By = c.answer.Choice, c.answer.By
	}
	return event
}

// outboxWrite stores a note: the run's line, and then the changes to its questions, if there are any. A line
// with a final status tells of the run's end.
func outboxWrite(id string, stamp int64, line []byte, changes []questionChange) (Write, error) {
	key := numbered(outboxPrefix, uint64(stamp), 16, "/"+id)
	if len(changes) == 0 {
		return Put(key, line), nil
	}
	more, err := json.Marshal(lists.Map(changes, questionChange.event))
	return Put(key, slices.Concat(line, []byte("\n"), more)), err
}

// eventsOf reads a note. One that is damaged has no events, and must not hold up the others.
func eventsOf(note Item) (events []RunEvent) {
	line, more, _ := bytes.Cut(note.Value, []byte("\n"))
	run, err := decodeLine(Item{Key: note.Key, Value: line})
	if err != nil || len(more) > 0 && json.Unmarshal(more, &events) != nil {
		return nil
	}
	if run.Status.Finished() {
		events = append(events, RunEvent{Type: RunEnded, Time: run.Updated, Status: run.Status})
	}
	for i := range events {
		e := &events[i]
		e.Run, e.Title, e.Owner, e.Labels = run.Run, run.Intent, run.Owner, run.Labels
		e.Session, e.Parent, e.DryRun = run.Session, run.Parent, run.DryRun
	}
	return events
}

// numberEvents moves the oldest notes from the outbox to the log, and reports whether there may be more.
func (s *Store) numberEvents(ctx context.Context) (more bool, err error) {
	notes, err := s.kv.List(ctx, outboxPrefix, "", scanBatch)
	if err != nil || len(notes) == 0 {
		return false, err
	}
	counter, err := s.kv.Get(ctx, counterKey)
	if err != nil {
		return false, err
	}
	last, err := strconv.ParseUint(string(counter.Value), 10, 64)
	if err != nil && counter.Version != Absent {
		return false, fmt.Errorf("the key %q must hold the number of the last event", counterKey)
	}
	var writes []Write
	for _, note := range notes {
		writes = append(writes, Delete(note.Key).If(note.Version))
		for _, event := range eventsOf(note) {
			last++
			event.Number = last
			value, err := json.Marshal(event)
			if err != nil {
				return false, err
			}
			writes = append(writes, Put(logKey(last), value), Put(numbered(eventsPrefix(event.Run), last, 16, ""), nil))
		}
	}
	_, err = s.kv.Commit(ctx, append(writes, Put(counterKey, strconv.AppendUint(nil, last, 10)).If(counter.Version))...)
	if errors.Is(err, ErrConflict) {
		return true, nil
	}
	return len(notes) == scanBatch, err
}

// Events lists the events whose number is above after, in order, up to the newest. To go on later, in any
// process, pass the last number that was handled: none is ever skipped, unless its run has been deleted.
// Reading gives new events their numbers, and so writes to the store. A damaged event gives an error that wraps
// [ErrDamaged], with its Number, and the listing can go on. Any other error ends it.
func (s *Store) Events(ctx context.Context, after uint64) iter.Seq2[RunEvent, error] {
	return func(yield func(RunEvent, error) bool) {
		for from, more := logKey(after), true; more; {
			var err error
			if more, err = s.numberEvents(ctx); err != nil {
				yield(RunEvent{}, fmt.Errorf("numbering events: %w", err))
				return
			}
			for item, err := range s.scan(ctx, logPrefix, from) {
				if err != nil {
					yield(RunEvent{}, err)
					return
				}
				var event RunEvent
				if from = item.Key; json.Unmarshal(item.Value, &event) != nil || logKey(event.Number) != item.Key {
					number, _ := strconv.ParseUint(item.Key[len(logPrefix):], 16, 64)
					event, err = RunEvent{Number: number}, fmt.Errorf("event %d: %w", number, ErrDamaged)
				}
				if tenant, ok := s.kv.(*namespace); ok {
					event.Namespace = tenant.name
				}
				if !yield(event, err) {
					return
				}
			}
		}
	}
}
