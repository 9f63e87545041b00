package sched

import (
	"fmt"
	"math"

	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices the values that a script takes for numbers, and that are none.

// Joined is told of each sum of a number and a text that starts with a digit.
func (m watcher) Joined(side tree.Node, text string) {
	if len(m.notes.origins) == 0 || wholeDigits(text) == 0 {
		return
	}
	const joined = "Line %d added a number and %s, which was a text of digits, so + joined the two as text. If it is an amount, use Number(…) of it, wherever the script uses it."
	side, line := alternatives(side)[0], side.Position().Line
	if call := m.callOf(side); call != nil && !call.IsEntry() && m.notes.joinedAnswer.Line == 0 {
		m.notes.joinedAnswer = hints.Hint{Line: line, Text: fmt.Sprintf(joined, line, "the answer of "+call.Tool)}
	} else if field := m.firstLook(side); field != nil && !m.links().Sets(field.Name) {
		m.noteOdd(field, joined, line, m.label(side, field))
	}
}

// Ordered is told of each comparison n of a null, of an object with what is none, or of two texts that start with a digit.
func (m watcher) Ordered(n *tree.Binary, a, b js.Value, holds bool) {
	x, _ := a.(string)
	y, _ := b.(string)
	switch {
	case len(m.notes.origins) == 0:
	case isNoNumber(a) && kindOf(b) == suggest.Number:
		m.noteOrderedObject(n, n.Left, a)
	case isNoNumber(b) && kindOf(a) == suggest.Number:
		m.noteOrderedObject(n, n.Right, b)
	case isOutOfOrder(x, y):
		side, field, right := n.Left, m.firstLook(n.Left), m.firstLook(n.Right)
		if field == nil {
			side, field = n.Right, right
		}
		if field != nil {
			m.noteOdd(field, `Line %d compared %s as a text, character by character, so that "9" comes after "10". If it is an amount, compare Number(…) of each side, or BigInt(…) for a long id.`, n.Line, m.label(side, field))
		}
	case holds && a == nil && b != nil:
		m.noteOrderedNull(n, n.Left, n.Right)
	case holds && b == nil && a != nil:
		m.noteOrderedNull(n, n.Right, n.Left)
	}
}

// MixedUnits is told of each comparison or difference n of two numbers that would be times in different units.
func (m watcher) MixedUnits(n *tree.Binary, a, b float64) {
	const near = 5 * 365 * 24 * 3600 // A size or an amount may have as many digits, but is seldom so like today's date.
	now := float64(m.realm.Now.Unix())
	if len(m.notes.origins) == 0 || math.Abs(min(a, b)-now) > near || math.Abs(max(a, b)/1000-now) > near {
		return
	}
	side, value, field, right := n.Left, a, m.firstLook(n.Left), m.firstLook(n.Right)
	if field == nil {
		side, value, field = n.Right, b, right
	}
	own, other, remedy := "seconds", "milliseconds", "Multiply it by 1000"
	if value == max(a, b) {
		own, other, remedy = other, own, "Divide it by 1000"
	}
	if field != nil {
		m.noteOdd(field, "Line %d took %s, which looks like a time in %s, together with one in %s. %s.", n.Line, m.label(side, field), own, other, remedy)
	}
}

// isNoNumber reports whether a value is a record, or a list that does not convert to a number.
func isNoNumber(v js.Value) bool {
	list, isList := v.(*js.Array)
	return kindOf(v) == suggest.Object || isList && (len(list.Items) > 1 || len(list.Items) == 1 && js.IsObject(list.Items[0]))
}

// noteOrderedObject notes that a side of the comparison n was such a value, if that is from an answer.
func (m *Machine) noteOrderedObject(n *tree.Binary, side tree.Node, value js.Value) {
	from := m.originOf(value, nil)
	if from == nil {
		return
	}
	if field := m.firstLook(side); field != nil && !m.links().LooksInto(field) {
		m.noteOdd(field, "Line %d compared %s with a number, but it is %s, from %s. That never holds, so compare the part of it that is meant.", n.Line, m.label(side, field), js.ShapeOf(value).Text(shapeBytes), from)
	}
}

// noteOrderedNull notes that the comparison n held, with a side that was null.
func (m *Machine) noteOrderedNull(n *tree.Binary, side, other tree.Node) {
	field := m.firstLook(side)
	if field == nil || m.links().AllowsFor(field) || m.links().Sets(field.Name) || m.links().TestsForNaN() || m.links().LeavesIf(n) || m.links().IsComparedAgain(n, field) {
		return
	}
	if like, ok := tree.Unchained(other).(*tree.Member); !ok || like.Name != field.Name { // or else it sorts
		m.noteOdd(field, "Line %d compared %s, which was null. That counts as 0, so the comparison held. If it should not for such items, test the field for null first.", n.Line, m.label(side, field))
	}
}

// isOutOfOrder reports whether two texts are numbers with no sign, whose order as texts is not the one that they have as numbers.
func isOutOfOrder(a, b string) bool {
	x, y := wholeDigits(a), wholeDigits(b)
	return x != y && x > 0 && y > 0 && (x < y) != (a < b)
}

// wholeDigits counts those before the point of a number that is written with no sign and no leading zero. It gives 0 for any other text.
func wholeDigits(text string) int {
	const longest = 40
	point := len(text)
	if point > longest {
		return 0
	}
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
