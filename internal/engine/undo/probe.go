package undo

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// assess works out what each write touched, prepares those that an undo would try, and marks those
// for which it has no inverse.
func assess(r *registry.Registry, record *state.Record, writes []*Write) {
	probes := map[string]*probe{}
	for _, w := range writes {
		if w.Status == undone {
			continue
		}
		w.task = undoplan.Task{Key: w.Key, Tool: w.Tool}
		evidence := undoplan.Evidence{Args: w.Args, Result: w.call.Value}
		t, mounted := r.Tools.Lookup(w.Tool)
		if mounted {
			evidence.Server = t.Server
		}
		var cannot string
		switch {
		case !mounted:
			cannot = w.Tool + " is not mounted"
		case t.Undo == nil:
			cannot = w.Tool + " declares no undo"
		default:
			if probes[w.Tool] == nil {
				probes[w.Tool] = probeOf(r, t, len(record.Servers) == 0)
			}
			cannot = probes[w.Tool].examine(w, &evidence)
		}
		if w.task.Target = undoplan.NewTarget(evidence); cannot != "" && w.Status.Open() {
			w.settle(permanent, cannot)
		}
	}
}

// A probe runs a tool's undo on one write as far as it goes without a call.
type probe struct {
	undo *tool.Undo
	// whole is the undo's plan, or err why it has none. The first call of blind is the inverse, and
	// that of each of snapshots a read that was made next to the write.
	whole, blind *plan.Valid
	snapshots    []*plan.Valid
	// before is the like for the read before the write, if its snapshot is to be checked.
	before *plan.Valid
	err    error
}

// probeOf prepares for the writes of one run. A run that is bound to no server may be of version 1,
// which stored a script tool's arguments in place of its answer.
func probeOf(r *registry.Registry, t *tool.Tool, unbound bool) *probe {
	p := &probe{undo: t.Undo}
	if p.whole, p.err = Plan(r, []string{t.Name}, 1); p.err != nil {
		return p
	}
	// A variant that does not compile only leaves less known of what a write touched.
	variant := func(now *tool.Read) *plan.Valid {
		valid, _ := planFor(r, map[string]*tool.Undo{t.Name: {Now: now, Cases: t.Undo.Cases, Call: t.Undo.Call, Args: t.Undo.Args}}, 1)
		return valid
	}
	p.blind = variant(nil)
	if unbound && t.Undo.Before != nil {
		// The false snapshot must not choose a case that ends the plan before its read.
		p.before, _ = planFor(r, map[string]*tool.Undo{t.Name: {Now: t.Undo.Before, Call: t.Undo.Before.Call, Args: t.Undo.Before.Args}}, 1)
	}
	for _, read := range []*tool.Read{t.Undo.Before, t.Undo.After} {
		if read != nil && t.Undo.Now == nil {
			p.snapshots = append(p.snapshots, variant(read))
		}
	}
	return p
}

// examine prepares a write's task, and adds to the evidence. It says why the write cannot be undone.
func (p *probe) examine(w *Write, evidence *undoplan.Evidence) (cannot string) {
	switch {
	case p.err != nil:
		return p.err.Error()
	case p.undo.Before != nil && w.call.Before == nil:
		return "the call was made without the read before it that its undo needs"
	case p.undo.After != nil && w.call.After == nil:
		return "the call was made without the read after it that its undo needs"
	}
	w.task, w.mostCalls = taskOf(w, p.undo), p.whole.Analysis().MaxCalls
	input, err := undoplan.Input([]undoplan.Task{w.task})
	if err != nil {
		return err.Error()
	}
	firstCall := func(valid *plan.Valid) (json.RawMessage, []undoplan.Verdict) {
		if valid == nil {
			return nil, nil
		}
		machine := sched.New(valid, sched.Config{Input: input, Start: time.Now(), ArgumentBytes: math.MaxInt32})
		if calls := machine.Start(context.Background()); len(calls) > 0 {
			return calls[0].Args, nil
		}
		result, _ := machine.Result()
		return nil, undoplan.Verdicts(result.Output)
	}
	look, verdicts := firstCall(p.whole)
	if w.task.Looks {
		evidence.Reads = append(evidence.Reads, look)
		if p.undo.Conflict != "" {
			w.subject = look
		}
	}
	for _, snapshot := range p.snapshots {
		read, _ := firstCall(snapshot)
		evidence.Reads = append(evidence.Reads, read)
	}
	evidence.Inverse, _ = firstCall(p.blind)
	switch unanswered := w.call.Answer != nil && w.call.Answer.Choice == state.Supply && (len(w.call.Value) == 0 || string(w.call.Value) == "null"); {
	case w.call.Dropped && p.readsResult():
		return "its undo needs the call's answer, which was too large to keep"
	case unanswered && p.readsResult():
		return "its undo needs the call's answer, and none was given when the call was said to be done"
	}
	if len(verdicts) == 1 && Status(verdicts[0].Status) == permanent {
		return verdicts[0].Reason
	}
	if asked, _ := firstCall(p.before); echoes(w.task.Before, asked) {
		return "the read before the call recorded only its own arguments, so the old state is not known"
	}
	return ""
}

// readsResult reports whether the declaration uses the write's answer.
func (p *probe) readsResult() bool {
	return slices.ContainsFunc(graph.Of(p.whole).Steps, func(s *graph.Step) bool { return s.ID == "result" && s.Var.Read })
}

// echoes reports whether a snapshot holds a read's arguments and nothing else. Their names are left
// aside, since the script tool that gave it has been replaced in the declaration.
func echoes(snapshot, args json.RawMessage) bool {
	values := func(object json.RawMessage) (values []string) {
		var members map[string]any
		_ = json.Unmarshal(object, &members) // anything else has no values
		for _, member := range members {
			value, _ := json.Marshal(member) // it was read from JSON
			values = append(values, string(value))
		}
		slices.Sort(values)
		return values
	}
	asked := values(args)
	return len(asked) > 0 && slices.Equal(values(snapshot), asked)
}
