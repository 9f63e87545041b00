package callplan

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/tool"
)

// assess prepares the writes that an undo would try, and marks those for which it has no inverse.
func (m *mount) assess(writes []*write) {
	type inverse struct {
		plan *plan.Valid
		err  error
	}
	inverses := map[string]inverse{}
	for _, w := range writes {
		if !w.Undoable() {
			continue
		}
		t, mounted := m.tools.Lookup(w.Tool)
		switch {
		case !mounted:
			w.settle(ChangePermanent, w.Tool+" is not mounted")
		case t.Undo == nil:
			w.settle(ChangePermanent, w.Tool+" declares no undo")
		case t.Undo.Before != nil && w.call.Before == nil:
			w.settle(ChangePermanent, "the call was made without the read before it that its undo needs")
		case t.Undo.After != nil && w.call.After == nil:
			w.settle(ChangePermanent, "the call was made without the read after it that its undo needs")
		default:
			known, ok := inverses[w.Tool]
			if !ok {
				known.plan, known.err = m.undoPlan([]string{w.Tool}, 1)
				inverses[w.Tool] = known
			}
			if known.err != nil {
				w.settle(ChangePermanent, known.err.Error())
				continue
			}
			w.task = taskOf(w, t.Undo)
			w.probe(known.plan)
		}
	}
}

// probe runs the undo plan on one write as far as it goes without a call.
func (w *write) probe(undo *plan.Valid) {
	input, err := undoInput([][]task{{w.task}})
	if err != nil {
		return
	}
	machine := sched.New(undo, sched.Config{Input: input, Start: time.Now(), ArgumentBytes: math.MaxInt32})
	if calls := machine.Start(context.Background()); len(calls) > 0 && w.task.Looks {
		w.subject = calls[0].Args
	}
	result, _ := machine.Result()
	if verdicts := verdictsOf(result.Output); len(verdicts) == 1 && verdicts[0].Status == ChangePermanent {
		w.settle(ChangePermanent, verdicts[0].Reason)
	}
}

// batches keeps the writes in order, one to a batch. But where each inverse would ask, neighbours
// share a batch, so that a person is asked once about a whole fan-out. Their reads are then all made
// first, so a write that looks at what one before it in the batch touches starts a new one.
func (m *mount) batches(writes []*write, yes bool) [][]task {
	var batches [][]task
	var touched []string
	for i, w := range writes {
		t, _ := m.tools.Lookup(w.Tool)
		if i == 0 || yes || writes[i-1].Tool != w.Tool || !m.alwaysAsks(t.Undo) || overlap(scalarsOf(w.subject), touched) {
			batches, touched = append(batches, nil), nil
		}
		last := len(batches) - 1
		batches[last], touched = append(batches[last], w.task), append(touched, scalarsOf(w.Args)...)
	}
	return batches
}

func (m *mount) alwaysAsks(undo *tool.Undo) bool {
	return !slices.ContainsFunc(append(slices.Clone(undo.Cases), tool.UndoCase{Call: undo.Call}), func(c tool.UndoCase) bool {
		t, ok := m.tools.Lookup(c.Call)
		return ok && m.gate.Forecast(t) != approve.Ask
	})
}

// overlap reports whether two lists have a value in common, or a folder and a path within it.
func overlap(as, bs []string) bool {
	within := func(path, folder string) bool {
		rest, ok := strings.CutPrefix(path, folder)
		return ok && (rest == "" || rest[0] == '/' || rest[0] == '\\')
	}
	return slices.ContainsFunc(as, func(a string) bool {
		return slices.ContainsFunc(bs, func(b string) bool { return b != "" && (within(a, b) || within(b, a)) })
	})
}

// scalarsOf gives the strings and numbers in a JSON value, as text.
func scalarsOf(data json.RawMessage) (scalars []string) {
	var walk func(any)
	walk = func(value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, member := range value {
				walk(member)
			}
		case []any:
			for _, item := range value {
				walk(item)
			}
		case string, float64:
			scalars = append(scalars, fmt.Sprint(value))
		}
	}
	var value any
	if json.Unmarshal(data, &value) == nil {
		walk(value)
	}
	return scalars
}
