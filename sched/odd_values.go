package sched

import (
	"fmt"
	"math"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/observed"
)

// This file notices the values with which JavaScript goes on without an error, and to no purpose.

// firstLook gives the named field that n reads, unless that has been looked at before. Otherwise it gives nil.
func (m *Machine) firstLook(n tree.Node) *tree.Member {
	field, ok := tree.Unchained(n).(*tree.Member)
	if !ok || field.Computed != nil || m.notes.odd[field] || len(m.notes.odd) == maxJudged || m.notes.isFull() {
		return nil
	}
	lists.Put(&m.notes.odd, field, true)
	return field
}

func (m *Machine) noteOdd(field *tree.Member, format string, args ...any) {
	m.notes.misses = append(m.notes.misses, miss{Hint: Hint{Text: fmt.Sprintf(format, args...)}, read: field})
}

// BadDate is told of each new Date that is given null, or that is invalid.
func (m watcher) BadDate(n *tree.Call, given js.Value) {
	text, isText := given.(string)
	if given != nil && (!isText || text == "") { // A field that is missing may have a hint of its own.
		return
	}
	switch field := m.firstLook(n.Args[0]); {
	case field == nil:
	case given == nil && !m.links().AllowsForNullDate(n, field):
		m.noteOdd(field, "Line %d made a Date of `%s`, which was null. That is 1 January 1970, and so counts as long ago. If such items are to be left out, test the field first.", n.Line, field.Name)
	case isText && !m.links().TestsForNaN():
		m.noteOdd(field, "Line %d made a Date of `%s`, which was a text that Date cannot read. Such a date is neither before nor after any other. Look at that text, to see what form it has.", n.Line, field.Name)
	}
}

// Unlike is told of each strict comparison n of an object with a text.
func (m watcher) Unlike(n *tree.Binary, object *js.Object) {
	from := m.originOf(object, nil)
	if from == nil {
		return
	}
	if field := m.firstLook(n.Left); field != nil && !m.links().LooksInto(field) {
		shape := strings.TrimPrefix(js.ShapeOf(object).Text(shapeBytes)+", ", "object, ")
		m.noteOdd(field, "Line %d compared `%s` with a text, but it is an object, %sfrom %s. Those are never equal, so compare the field of it that is meant.", n.Line, field.Name, shape, from)
	}
}

// noteNulled notes a number that was just lost from the arguments of a tool or, if that is empty, from the result.
func (m *Machine) noteNulled(tool string) {
	lost := m.realm.Nulled
	if lost == nil || m.config.Trail == nil || m.notes.nulled != "" {
		return
	}
	place := "The result has"
	if tool != "" {
		place = "The arguments of " + tool + " had"
	}
	what, cause := "NaN", "arithmetic on a missing field or on a text that is no number, or of 0 / 0"
	if !math.IsNaN(lost.Number) {
		what, cause = "Infinity", "a division by 0, or of Math.min or Math.max of nothing, unless the script names it"
	}
	if observed.IsName(lost.Key) && m.links().Spells(lost.Key) { // Any other key may be data.
		what += " in `" + lost.Key + "`"
	}
	m.notes.nulled = fmt.Sprintf("%s null in place of %s, which JSON cannot hold. That comes of %s.", place, what, cause)
}
