package undo

import (
	"errors"
	"fmt"
	"slices"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// ErrNoChange is that of package callplan, which explains it.
var ErrNoChange = errors.New("no such change")

// Options is the UndoOptions of package callplan.
type Options struct {
	Owner                   string
	Keys                    []string
	Yes, OutOfOrder, DryRun bool
}

// A Step is what to do next for an undo that was asked for. If it is zero, the writes are only to be listed.
type Step struct {
	// Finish is an earlier undo to go on with, and Yes says to approve what it asks.
	Finish string
	Yes    bool
	// End is an earlier undo that must end first, and Replace says that it may be cancelled.
	End     string
	Replace bool
	// Start is the undo to begin.
	Start *exec.Request
}

// Next decides what an undo with the options takes. limits apply where the undone run has none.
func (h *History) Next(o Options, limits state.Limits) (Step, error) {
	if !h.Record.Status.Finished() && !o.DryRun {
		return Step{}, fmt.Errorf("run %q: %w; answer it or cancel it first", h.Record.ID, lineage.ErrUnfinished)
	}
	for _, key := range o.Keys {
		if h.Named([]string{key}) == nil {
			return Step{}, fmt.Errorf("run %q: %w: %q; give the key of a write that was made", h.Record.ID, ErrNoChange, key)
		}
	}
	switch more, covers := h.compare(o.Keys); {
	case o.DryRun, !more && h.unfinished == "":
		return Step{}, nil
	case !more && (!covers || !h.asksOfFormerServer()):
		return Step{Finish: h.unfinished, Yes: o.Yes && covers}, nil
	case h.unfinished != "":
		return Step{End: h.unfinished, Replace: covers}, nil
	}
	request, err := h.request(o, limits)
	return Step{Start: request}, err
}

func (w *Write) namedBy(keys []string) bool { return len(keys) == 0 || slices.Contains(keys, w.Key) }

// Named gives the writes that have one of the keys, or all if there are no keys.
func (h *History) Named(keys []string) []*Write {
	return lists.Filter(h.Writes, func(w *Write) bool { return w.namedBy(keys) })
}

// compare sets an undo of those keys, or of all, against the unfinished one, if there is any. more
// reports that it has a write to try which that one lacks, and covers that it names all that is left there.
func (h *History) compare(keys []string) (more, covers bool) {
	covers = true
	for _, w := range h.Writes {
		more = more || w.namedBy(keys) && w.Status.Open() && (h.unfinished == "" || w.UndoRun != h.unfinished)
		covers = covers && (w.namedBy(keys) || w.Status != undoing)
	}
	return more, covers
}
