package sched

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices a script that looks for a flag of success in an answer that is null.

// noteEmptyAnswer notes a call that gave null, as one does whose tool answers nothing.
func (m *Machine) noteEmptyAnswer(call *pendingCall) {
	if empty := &m.notes.empty; m.config.Trail != nil && call.step != nil && call.step.Each == nil && !call.passive && len(*empty) < maxMisses && !slices.Contains(*empty, call.step) {
		*empty = append(*empty, call.step)
	}
}

// misjudgedEmpty gives the hint, or nil, for a step whose call gave null, if the script takes that for a failure by r?.ok.
// One that tests the answer itself knows what its null means.
func (m *Machine) misjudgedEmpty(s *graph.Step) *hints.Hint {
	for _, n := range m.links().FieldsOf(s.Var) {
		if script, read := m.readOf(n, nil); n.Optional && suggest.IsSuccessFlag(n.Name, "") && !script.IsTested(s.Var) && script.Judge(read, s.Tool) == missing.Failure {
			text := fmt.Sprintf("Line %d tests `%s`, but the answer of %s on line %d was null. That need not mean that the call failed: some tools answer nothing, and a call that fails throws.", n.Line, n.Name, s.Tool, s.Line)
			return &hints.Hint{Text: text, Line: n.Line, Read: n.Name, Field: n.Name, Tool: s.Tool, IfWrites: s.Tool, Misjudged: true}
		}
	}
	return nil
}
