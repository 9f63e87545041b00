package story

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/state"
)

// A Search finds the runs that hold each word of a text, in any case, in their id, title or session,
// or in the tool or the arguments of a call. It is safe for concurrent use.
type Search struct {
	words []string
	load  func(context.Context, string) (*state.Record, error)

	mu sync.Mutex
	// settled remembers the verdict on each finished run, whose calls cannot change.
	settled map[string]bool
}

// NewSearch gives a search for text, which reads records with load. An empty text matches every run.
func NewSearch(text string, load func(context.Context, string) (*state.Record, error)) *Search {
	return &Search{words: strings.Fields(strings.ToLower(text)), load: load, settled: map[string]bool{}}
}

// Matches reports whether a run is one of those sought. It reads the record only if the summary does
// not have every word. A run that has been pruned since it was listed does not match.
func (s *Search) Matches(ctx context.Context, run state.Summary) (bool, error) {
	missing := wanted(slices.Clone(s.words))
	if missing.strike(run.Run, run.Intent, run.Session); len(missing) == 0 {
		return true, nil
	}
	s.mu.Lock()
	found, known := s.settled[run.Run]
	s.mu.Unlock()
	if known {
		return found, nil
	}
	record, err := s.load(ctx, run.Run)
	if errors.Is(err, state.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	hidden := map[string][]string{}
	for i := 0; i < len(record.Journal) && len(missing) > 0; i++ {
		e := &record.Journal[i]
		if e.Kind == state.Issued {
			hidden[e.Key] = e.Secret
		}
		missing.strikeCall(e.Tool, secret.Hide(e.Args, hidden[e.Key]))
	}
	for _, row := range record.Foreseen {
		missing.strikeCall(row.Tool, row.Args)
	}
	if record.Status.Finished() {
		s.mu.Lock()
		s.settled[run.Run] = len(missing) == 0
		s.mu.Unlock()
	}
	return len(missing) == 0, nil
}

// wanted holds the words that have not been found yet, in lower case.
type wanted []string

func (w *wanted) strike(texts ...string) {
	for _, text := range texts {
		text = strings.ToLower(text)
		*w = slices.DeleteFunc(*w, func(word string) bool { return strings.Contains(text, word) })
	}
}

// strikeCall reads the arguments as values, so that a word is found however JSON escapes it.
func (w *wanted) strikeCall(tool string, args json.RawMessage) {
	w.strike(tool)
	for v := range jsontree.Read(args).All() {
		w.strike(v.Key, v.Str())
		if kind := v.Kind(); kind == jsontree.Number || kind == jsontree.Boolean {
			w.strike(v.Text)
		}
	}
}
