package sched

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
)

// This file says which item each loop was on when the script failed or was stopped.

// locate notes the passes in which an error arose, unless it is only passing through.
func (m *Machine) locate(thrown js.Value, in *pass) {
	if fault := m.realm.FaultOf(thrown); fault.Place == nil {
		fault.Place = in
	}
}

// noteStop says at which item a bound stops the step s, if all before it are done and none after it has begun.
func (m *Machine) noteStop(s *graph.Step, in *pass) {
	stopped := s
	if in == nil || len(m.issued)+len(m.pending) > 0 {
		return
	}
	for p := in; p != nil; p = p.outer {
		if p.step.Verb == graph.Routine || p.step.Each != nil && !p.step.InTurn {
			return
		}
		for ; s != nil && s != p.step; s = s.Parent {
			if s.Detached && s.Verb != graph.Call { // The loop only starts lanes.
				return
			}
		}
	}
	text := m.describePasses(&js.Fault{Place: in})
	if stopped.Verb == graph.Call && slices.ContainsFunc(m.plan.Calls, func(other *graph.Step) bool { return other != stopped && other.Parent != nil }) {
		text += " That item may have had some of its calls."
	}
	m.notes.failure = []hints.Hint{{Text: text}}
}

// describePasses says which item each loop was on, from the innermost.
func (m *Machine) describePasses(fault *js.Fault) string {
	var places []string
	for _, p := range fault.Passes {
		places = append(places, describePass(p, ""))
	}
	for p, _ := fault.Place.(*pass); p != nil && len(places) < 4; p = p.outer {
		at, name := js.Pass{Line: p.step.Line, Index: p.index, Bare: p.step.Each == nil}, ""
		if p.list != nil && p.index < len(p.list.Items) {
			at.Count = len(p.list.Items)
			if now, _ := m.top.Peek(p.step.Each.Root); now == p.list { // or else it was assigned since
				name = m.nameOf(p.step.Each.Root)
			}
		}
		if p.step.Verb != graph.Routine {
			places = append(places, describePass(at, name))
		}
	}
	if len(places) == 0 {
		return ""
	}
	return "It happened at " + strings.Join(places, ", within ") + "."
}

func describePass(p js.Pass, list string) string {
	item := fmt.Sprintf("item %d", p.Index+1)
	if p.Count > p.Index {
		item += fmt.Sprintf(" of %d", p.Count)
	}
	switch {
	case p.Bare:
		item = fmt.Sprintf("pass %d", p.Index+1)
	case list != "":
		item += fmt.Sprintf(" (`%s[%d]`)", list, p.Index)
	default:
		item += fmt.Sprintf(" (index %d)", p.Index)
	}
	return fmt.Sprintf("%s in the loop on line %d", item, p.Line)
}
