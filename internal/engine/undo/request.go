package undo

import (
	"cmp"
	"slices"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// request describes the next undo run. limits apply where the undone run has none.
func (h *History) request(o Options, limits state.Limits) (*exec.Request, error) {
	isChosen := func(w *Write) bool { return w.Status.Open() && w.namedBy(o.Keys) }
	// One call at a time keeps the order. Any answer of the run may come back as an argument.
	limits = h.Record.Limits.Or(limits)
	limits.Seconds *= float64(limits.Concurrency)
	limits.Concurrency, limits.Calls = 1, 0
	limits.ArgumentBytes += limits.ResultBytes
	var chosen []*Write
	var names []string
	for i, w := range h.Writes {
		if !isChosen(w) {
			continue
		}
		chosen, names, limits.Calls = append(chosen, w), append(names, w.Tool), limits.Calls+w.mostCalls
		// The driver holds a task back for another of the same undo. It knows nothing of the rest.
		if w.task.OutOfOrder = o.OutOfOrder; !o.OutOfOrder {
			w.task.Held = h.hold(i, isChosen)
		}
	}
	valid, err := Plan(h.registry, names, len(chosen))
	if err != nil {
		return nil, err
	}
	input, err := undoplan.Input(batches(h.registry, chosen, o.Yes)...)
	return &exec.Request{
		Plan: valid, ID: h.nextID, Undoes: h.Record.ID, Session: h.Record.Session, Input: input, Limits: limits,
		Title: "undo " + cmp.Or(h.Record.Title, "run "+h.Record.ID), Yes: o.Yes, Sources: h.sources(),
	}, err
}

// hold says which later write to the same target holds back the write at index i, or gives "" if
// none does. It leaves out those for which skip is true.
func (h *History) hold(i int, skip func(*Write) bool) string {
	w := h.Writes[i]
	for j, other := range h.Writes {
		later := j < i || other.call.Status == state.CallRunning // a job may be at work still
		if later && !skip(other) && other.holds(w) {
			return other.task.HoldReason()
		}
	}
	for _, other := range h.later {
		if other.holds(w) {
			return other.task.HoldReason()
		}
	}
	return ""
}

// holds reports whether the write still stands in the way of undoing an earlier one.
func (w *Write) holds(earlier *Write) bool {
	if w.Status == undone || w.call.Reused || !w.task.Target.Overlaps(earlier.task.Target) {
		return false
	}
	// What can never be put back would hold the other for ever, so that one's own check decides if it can.
	settled := w.Status == permanent && w.call.Status == state.CallDone
	return !settled || earlier.subject == nil || !earlier.task.Target.SeenBy(earlier.subject, w.task.Target)
}

// previewHolds marks the untried writes that are held back by one that no undo will try.
func (h *History) previewHolds() {
	for i, w := range h.Writes {
		if w.Status != untried {
			continue
		}
		if reason := h.hold(i, func(other *Write) bool { return other.Status.Open() || other.Status == undoing }); reason != "" {
			w.settle(conflict, reason)
		}
	}
}

// batches keeps the writes in order, one to a batch. But where each inverse would ask, neighbours
// share a batch, so that a person is asked once about a whole fan-out. Their reads are then all made
// first, so a write that looks at what one before it in the batch touches starts a new one.
func batches(r *registry.Registry, writes []*Write, yes bool) [][]undoplan.Task {
	var batches [][]undoplan.Task
	for i, w := range writes {
		t, _ := r.Tools.Lookup(w.Tool)
		overlaps := func(other undoplan.Task) bool { return other.Target.Overlaps(w.task.Target) }
		if i == 0 || yes || writes[i-1].Tool != w.Tool || !alwaysAsks(r, t.Undo) || w.task.Looks && slices.ContainsFunc(batches[len(batches)-1], overlaps) {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], w.task)
	}
	return batches
}

func alwaysAsks(r *registry.Registry, undo *tool.Undo) bool {
	return !slices.ContainsFunc(append(slices.Clone(undo.Cases), tool.UndoCase{Call: undo.Call}), func(c tool.UndoCase) bool {
		t, ok := r.Tools.Lookup(c.Call)
		return ok && r.Gate.Forecast(t) != approve.Ask
	})
}

// sources lists every tool whose answer may have shaped an inverse's arguments.
func (h *History) sources() []string {
	sources := slices.Concat(h.Record.Sources, h.Record.Untrusted)
	for _, variable := range h.Record.Variables {
		sources = append(sources, variable.Sources...)
	}
	for _, entry := range h.Record.Journal {
		if entry.Kind != state.Issued {
			continue
		}
		sources = append(sources, entry.Tool)
		if t, ok := h.registry.Tools.Lookup(entry.Tool); ok && t.Undo != nil {
			sources = append(sources, readsOf(h.registry, t.Undo.Before, t.Undo.After, t.Undo.Now)...)
		}
	}
	return lists.Union(sources)
}
