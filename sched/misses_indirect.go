package sched

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices the misses that are no plain read of an answer's field: one by a computed key, one in a copy, and one in an error.

// maxIndirect bounds the reads by a computed key and in a copy that are looked at, and also the texts.
const maxIndirect = 2000

// MissedKey is told of each read n by a computed key that was undefined, as in ["name", "dueDate"].map(key => row[key]).
func (m watcher) MissedKey(n *tree.Member, holder *js.Object, key string) {
	from := m.originOf(holder, nil)
	if from == nil || from.entry {
		return
	}
	// A key that the script does not spell out is data, which no hint may show.
	if near := m.nearInData(holder, key); near != "" && m.links().Spells(key) {
		m.noteSlip(n, key, near, from.tool, from.String())
	}
}

// missedInCopy is told of each member n that a value of the script's own lacked, which may have been made as { ...row } is.
func (m *Machine) missedInCopy(n *tree.Member, holder js.Value) {
	if len(m.notes.origins) == 0 || m.notes.copies[n] {
		return
	}
	lists.Put(&m.notes.copies, n, true)
	object, _ := holder.(*js.Object)
	if object != nil {
		if near := m.nearInData(object, n.Name); near != "" && !m.links().Sets(n.Name) {
			m.noteSlip(n, n.Name, near, "", "that object")
			return
		}
	}
	if len(m.notes.copies) <= maxJudged && !m.notes.isFull() && !m.missedInResult(n, holder) && object != nil && object.Class() == nil {
		m.missedInEnvelope(n, object)
	}
}

// missedInResult notes the read n of a field for want of which a script takes a script tool's result for a failure. It says whether n is one.
func (m *Machine) missedInResult(n *tree.Member, result js.Value) bool {
	if _, named := n.Object.(*tree.Variable); !named || !slices.ContainsFunc(m.notes.origins, func(o origin) bool { return o.entry }) {
		return false
	}
	calls := m.links().CallsBehind(n)
	if len(calls) != 1 || !calls[0].IsEntry() || m.links().Sets(n.Name) || writesKey(calls[0].Parent.Body, n.Name) || showsFailure(result) {
		return false
	}
	entry := calls[0]
	object, _ := result.(*js.Object)
	found := miss{Hint: hints.Hint{Field: n.Name, Tool: entry.Tool}, read: n}
	if !m.misjudges(&found, result, suggest.Guess{}) && (object == nil || !m.retriesFor(&found, object)) {
		return false
	}
	found.IfWrites = "" // Its entry writes nothing, whatever its steps do.
	m.notes.addMiss(found, fmt.Sprintf("the result of %s on line %d", entry.Tool, entry.Line))
	return true
}

// writesKey reports whether a block writes out an object with that key, so that some of its results may have it.
func writesKey(b *graph.Block, key string) bool {
	_, found := b.Find(func(n tree.Node) bool {
		object, ok := n.(*tree.Object)
		return ok && slices.ContainsFunc(object.Properties, func(p tree.Property) bool { return p.Name == key })
	})
	return found
}

// showsFailure reports whether a value is a text or has a status that sounds like one, or has a complaint.
func showsFailure(value js.Value) bool {
	sounds := func(v js.Value) bool {
		text, _ := v.(string)
		return len(text) < shapeBytes && suggest.SoundsLikeFailure(text)
	}
	o, _ := value.(*js.Object)
	return sounds(value) || complains(o) || slices.ContainsFunc(fieldsOf(o), func(field string) bool { return suggest.HoldsOutcome(field) && sounds(member(o, field)) })
}

// missedInEnvelope notes a read n of the length or the list of an object that holds its list under another name, as one may that JSON.parse gave.
func (m *Machine) missedInEnvelope(n *tree.Member, o *js.Object) {
	if n.Name != "length" && !suggest.IsAnyList(n.Name) {
		return
	}
	var guess suggest.Guess
	switch list := mainList(o); {
	case list == "" || m.links().Spells(list):
		return
	case n.Name == "length" && m.links().IsOperand(n) && !m.links().AllowsFor(n):
		guess = guessLength(o, fieldsOf(o), nil)
	case n.Name != "length" && m.links().Reads("parse") && !m.links().Reads(list) && m.takesForList(n):
		guess = suggest.Offer(list, "")
	default:
		return
	}
	if name := m.nameOf(n.Object); name != "" && !slices.ContainsFunc(m.notes.misses, func(x miss) bool { return x.Field == n.Name }) {
		m.notes.addMiss(miss{Hint: hints.Hint{Text: tell(guess, name+"."), Field: n.Name}, read: n, near: guess.Paths}, "that object")
	}
}

// nearInData gives the field of o for which key is a slip, or "". It gives none that the script spells out itself, as a key or a text.
func (m *Machine) nearInData(o *js.Object, key string) string {
	notes := &m.notes
	if notes.indirect == maxIndirect || notes.isFull() || o.Len() > mostFields/5 {
		return ""
	}
	notes.indirect++
	if _, present := o.Own(key); present || slices.ContainsFunc(notes.misses, func(x miss) bool { return x.Field == key }) {
		return ""
	}
	near := suggest.Slip(key, fieldsOf(o))
	// A key may be data, so one that differs by more than its form is not shown.
	if near == "" || strings.TrimSuffix(suggest.Fold(near), "s") != strings.TrimSuffix(suggest.Fold(key), "s") || m.links().Spells(near) || js.ShapeOf(o).IsDictionary() {
		return ""
	}
	return near
}

func (m *Machine) noteSlip(n *tree.Member, key, near, tool, place string) {
	guess := suggest.Offer(near, "")
	m.notes.addMiss(miss{Hint: hints.Hint{Text: tell(guess, ""), Field: key, Beside: near, Tool: tool}, read: n, near: guess.Paths}, place)
}

// missedInError notes the read n of an HTTP status from the error of a call, if the script goes by nothing else. It says whether n is one.
func (m *Machine) missedInError(n *tree.Member, holder js.Value) bool {
	if n.Name != "status" && n.Name != "statusCode" && n.Name != "response" {
		return false
	} else if _, call := js.Origin(holder); call == "" {
		return false
	}
	if lists.Put(&m.notes.judged, n, true); !m.links().Reads("message") && !m.links().Reads("detail") && !m.links().AllowsFor(n) {
		m.noteOdd(n, "Line %d read `%s` of a call's error, which is undefined. Such an error has `message`, and may have `code` and `detail`, so test one of those.", n.Line, n.Name)
	}
	return true
}
