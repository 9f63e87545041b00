package sched

import (
	"fmt"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices the values with which JavaScript goes on without an error, and to no purpose.

// firstLook gives the named field or the cell of a row that n reads, or that it is declared with, unless n has been looked at before. Otherwise it gives nil.
func (m *Machine) firstLook(n tree.Node) *tree.Member {
	if m.notes.odd[n] || len(m.notes.odd) == maxJudged || m.notes.isFull() {
		return nil
	}
	lists.Put(&m.notes.odd, n, true)
	field := m.memberOf(n)
	if field == nil || field.Computed == nil {
		return field
	}
	if list, ok := field.Object.(*tree.Member); ok && list.Computed == nil { // An element goes by its list's name, as in day.rain[i].
		return list
	}
	if place, ok := field.Computed.(*tree.Literal); ok && js.TypeOf(place.Value) == "number" && len(m.notes.origins) > 0 && m.nameOf(field) != "" {
		return field
	}
	return nil
}

// memberOf gives the member that n is, or that it is declared with. It gives nil if there is none.
func (m *Machine) memberOf(n tree.Node) *tree.Member {
	switch n.(type) {
	case *tree.Variable, *tree.Local:
		n = m.links().DeclaredAs(n)
	}
	member, _ := tree.Unchained(n).(*tree.Member)
	return member
}

// label names the value of n for a hint, given its [Machine.firstLook].
func (m *Machine) label(n tree.Node, field *tree.Member) string {
	if m.memberOf(n) != field {
		return "an element of `" + field.Name + "`"
	} else if field.Computed != nil {
		return "`" + m.nameOf(field) + "`"
	}
	return "`" + field.Name + "`"
}

func (m *Machine) noteOdd(field *tree.Member, format string, args ...any) {
	m.notes.misses = append(m.notes.misses, miss{Hint: hints.Hint{Text: fmt.Sprintf(format, args...)}, read: field})
}

// BadDate is told of each new Date that is made of null or of a time in seconds, or that is invalid.
func (m watcher) BadDate(n *tree.Call, source tree.Node, given js.Value) {
	if eval.IsInSeconds(given) {
		m.noteSeconds(n)
		return
	}
	text, isText := given.(string)
	if given != nil && (!isText || text == "") { // A field that is missing may have a hint of its own.
		return
	}
	switch field := m.firstLook(source); {
	case field == nil:
	case given == nil && !m.links().AllowsForNullDate(n, field):
		m.noteOdd(field, "Line %d made a Date of %s, which was null. That is 1 January 1970, and so counts as long ago. If such items are to be left out, test the field first.", n.Line, m.label(source, field))
	case isText && !m.links().TestsForNaN():
		remedy := "Look at that text, to see what form it has."
		if js.FormOf(text) == js.LocalDate {
			remedy = dayFirst
		}
		m.noteOdd(field, "Line %d made a Date of %s, which was a text that Date cannot read. Such a date is neither before nor after any other. %s", n.Line, m.label(source, field), remedy)
	}
}

// noteSeconds notes that n made a Date of a number that is likely a time in seconds.
func (m *Machine) noteSeconds(n *tree.Call) {
	given := n.Args[0]
	if conversion, ok := given.(*tree.Call); ok && len(conversion.Args) > 0 && m.links().PassedTo(conversion.Args[0]) != "" { // as in Number(message.ts)
		given = conversion.Args[0]
	}
	if field := m.firstLook(given); field != nil && len(m.notes.origins) > 0 && !m.links().Sets(field.Name) && !m.links().Multiplies(field) && m.links().OrderedWith(field) == nil {
		m.noteOdd(field, "Line %d made a Date of a number in %s, and got one early in 1970. If that number counts seconds, as a Unix time does, multiply it by 1000.", n.Line, m.label(given, field))
	}
}

// Alike is told of each strict comparison n of a text with another that is written out, and starts as it does.
func (m watcher) Alike(n *tree.Binary, text, written string) {
	if m.notes.alike++; m.notes.alike > maxIndirect || len(m.notes.origins) == 0 || !suggest.IsSameWord(text, written) {
		return
	}
	if n.Op == tree.NotEqual && strings.Count(m.plan.Script, written) > 1 { // It may be putting the spelling right.
		return
	}
	if field := m.firstLook(n.Left); field != nil && !m.links().Spells(text) && !m.links().LooksInto(field) {
		m.noteOdd(field, "Line %d compared %s with %q, which no answer had there. One had %q; if that is what you mean, compare with it.", n.Line, m.label(n.Left, field), written, text)
		noted := &m.notes.misses[len(m.notes.misses)-1]
		noted.Sought, noted.Found = written, text
		if s := m.callOf(field.Object); s != nil && suggest.IsStatus(field.Name) && !suggest.IsSetback(written) {
			noted.Tool, noted.Misjudged = s.Tool, true
		}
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
		m.noteOdd(field, "Line %d compared %s with a text, but it is an object, %sfrom %s. Those are never equal, so compare the field of it that is meant.", n.Line, m.label(n.Left, field), shape, from)
	}
}
