package sched

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices the values with which JavaScript goes on without an error, and to no purpose.

// firstLook gives the named field that n reads, or that it is declared with, unless that has been looked at before. Otherwise it gives nil.
func (m *Machine) firstLook(n tree.Node) *tree.Member {
	field, ok := tree.Unchained(n).(*tree.Member)
	if !ok {
		field, ok = tree.Unchained(m.links().DeclaredAs(n)).(*tree.Member)
	}
	if !ok || field.Computed != nil || m.notes.odd[field] || len(m.notes.odd) == maxJudged || m.notes.isFull() {
		return nil
	}
	lists.Put(&m.notes.odd, field, true)
	return field
}

func (m *Machine) noteOdd(field *tree.Member, format string, args ...any) {
	m.notes.misses = append(m.notes.misses, miss{Hint: Hint{Text: fmt.Sprintf(format, args...)}, read: field})
}

// BadDate is told of each new Date that is given null or a time in seconds, or that is invalid.
func (m watcher) BadDate(n *tree.Call, given js.Value) {
	if eval.IsInSeconds(given) {
		m.noteSeconds(n)
		return
	}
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

// noteSeconds notes that n made a Date of a number that is likely a time in seconds.
func (m *Machine) noteSeconds(n *tree.Call) {
	given := n.Args[0]
	if element, ok := given.(*tree.Member); ok && element.Computed != nil { // as in sample.value[0]
		given = element.Object
	}
	if field := m.firstLook(given); field != nil && len(m.notes.origins) > 0 && !m.links().Sets(field.Name) {
		m.noteOdd(field, "Line %d made a Date of a number in `%s`, and got one early in 1970. If that number counts seconds, as a Unix time does, multiply it by 1000.", n.Line, field.Name)
	}
}

// Alike is told of each strict comparison n of a text with another that is written out, and starts as it does.
func (m watcher) Alike(n *tree.Binary, text, written string) {
	if m.notes.alike++; m.notes.alike > maxIndirect || len(m.notes.origins) == 0 || !suggest.IsSameWord(text, written) {
		return
	}
	if field := m.firstLook(n.Left); field != nil && !m.links().Spells(text) {
		m.noteOdd(field, "Line %d compared `%s` with %q, which no answer had. One had %q; if that is what you mean, compare with it.", n.Line, field.Name, written, text)
		m.notes.misses[len(m.notes.misses)-1].Sought = written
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

// Ordered is told of each comparison n of a null, or of two texts that start with a digit.
func (m watcher) Ordered(n *tree.Binary, a, b js.Value, holds bool) {
	x, isText := a.(string)
	y, areTexts := b.(string)
	switch {
	case len(m.notes.origins) == 0:
	case isText && areTexts:
		if !isOutOfOrder(x, y) {
			return
		}
		if field := cmp.Or(m.firstLook(n.Left), m.firstLook(n.Right)); field != nil {
			m.noteOdd(field, `Line %d compared `+"`%s`"+` as a text, character by character, so that "9" comes after "10". If it is an amount, compare Number(…) of each side, or BigInt(…) for a long id.`, n.Line, field.Name)
		}
	case holds && a == nil && b != nil:
		m.noteOrderedNull(n, n.Left, n.Right)
	case holds && b == nil && a != nil:
		m.noteOrderedNull(n, n.Right, n.Left)
	}
}

// noteOrderedNull notes that the comparison n held, with a side that was null.
func (m *Machine) noteOrderedNull(n *tree.Binary, side, other tree.Node) {
	field := m.firstLook(side)
	if field == nil || m.links().AllowsFor(field) || m.links().Sets(field.Name) || m.links().TestsForNaN() || m.links().LeavesIf(n) {
		return
	}
	if like, ok := tree.Unchained(other).(*tree.Member); !ok || like.Name != field.Name { // or else it sorts
		m.noteOdd(field, "Line %d compared `%s`, which was null. That counts as 0, so the comparison held. If it should not for such items, test the field for null first.", n.Line, field.Name)
	}
}

// isOutOfOrder reports whether two texts are numbers with no sign, whose order as texts is not the one that they have as numbers.
func isOutOfOrder(a, b string) bool {
	x, y := wholeDigits(a), wholeDigits(b)
	return x != y && x > 0 && y > 0 && (x < y) != (a < b)
}

// wholeDigits counts those before the point of a number that is written with no sign and no leading zero. It gives 0 for any other text.
func wholeDigits(text string) int {
	point := len(text)
	for i := range len(text) {
		if text[i] == '.' && point == len(text) {
			point = i
		} else if text[i] < '0' || text[i] > '9' {
			return 0
		}
	}
	if point > 1 && text[0] == '0' {
		return 0
	}
	return point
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
