package sched

import (
	"fmt"

	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices a script that reads a record's state as a flag.

// watchState takes the first miss n in an answer's object. If that has a field such as status, n may be meant as one of its values.
func (m *Machine) watchState(n *tree.Member, o *js.Object) {
	if field := only(fieldsOf(o), func(field string) bool { return suggest.HoldsState(field) && kindOf(member(o, field)) == suggest.Text }); field != "" {
		lists.Put(&m.notes.states, n, field)
		m.missedAsState(n, o)
	}
}

// missedAsState notes the read n of a flag, such as order.refunded, in an object that has that word as its state.
func (m *Machine) missedAsState(n *tree.Member, holder js.Value) {
	field := m.notes.states[n]
	if field == "" || m.notes.indirect == maxIndirect || m.notes.isFull() {
		return
	}
	m.notes.indirect++
	o, _ := holder.(*js.Object)
	state, _ := member(o, field).(string)
	if !suggest.NamesState(n.Name, state) {
		return
	}
	delete(m.notes.states, n)
	if from := m.originOf(holder, n.Object); from != nil && !m.links().Spells(state) && !m.links().Sets(n.Name) {
		text := fmt.Sprintf("Some have %q for their `%s`; if that is what you mean, compare with it.", state, field)
		m.notes.addMiss(miss{Hint: hints.Hint{Text: text, Field: n.Name, Beside: field, Tool: from.tool}, read: n}, from.String())
	}
}
