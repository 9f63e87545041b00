package sched

import (
	"cmp"
	"fmt"
	"math"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices the values that a script takes for numbers, and that are none.

// Joined is told of each sum of a number and a text that starts with a digit.
func (m watcher) Joined(side tree.Node, text string) {
	if len(m.notes.origins) == 0 || wholeDigits(text) == 0 {
		return
	}
	if field := m.firstLook(alternatives(side)[0]); field != nil && !m.links().Sets(field.Name) {
		m.noteOdd(field, "Line %d added a number and `%s`, which was a text of digits, so + joined the two as text. If it is an amount, use Number(…) of it, wherever the script uses it.", side.Position().Line, field.Name)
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
		if field := cmp.Or(m.firstLook(n.Left), m.firstLook(n.Right)); field != nil {
			m.noteOdd(field, `Line %d compared `+"`%s`"+` as a text, character by character, so that "9" comes after "10". If it is an amount, compare Number(…) of each side, or BigInt(…) for a long id.`, n.Line, field.Name)
		}
	case holds && a == nil && b != nil:
		m.noteOrderedNull(n, n.Left, n.Right)
	case holds && b == nil && a != nil:
		m.noteOrderedNull(n, n.Right, n.Left)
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
		m.noteOdd(field, "Line %d compared `%s` with a number, but it is %s, from %s. That never holds, so compare the part of it that is meant.", n.Line, field.Name, js.ShapeOf(value).Text(shapeBytes), from)
	}
}

// noteOrderedNull notes that the comparison n held, with a side that was null.
func (m *Machine) noteOrderedNull(n *tree.Binary, side, other tree.Node) {
	field := m.firstLook(side)
	if field == nil || m.links().AllowsFor(field) || m.links().Sets(field.Name) || m.links().TestsForNaN() || m.links().LeavesIf(n) || m.links().IsComparedAgain(n, field) {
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

// noteLostNumber notes a number that is not as it was meant in the JSON of a tool's arguments or, if tool is empty, of the result.
func (m *Machine) noteLostNumber(tool string, json []byte) {
	if m.config.Trail == nil || m.notes.lostNumber != "" {
		return
	}
	lost, losses := m.realm.Nulled, m.realm.Losses
	rounded := roundedIn(json, losses.Rounded)
	if lost == nil && rounded == 0 {
		return
	}
	place := "The result has"
	if tool != "" {
		place = "The arguments of " + tool + " had"
	}
	if rounded > 0 {
		m.notes.lostNumber = fmt.Sprintf("%s a number that line %d made of a long text of digits, and its last digits are not those of the text. "+
			"If it is an id, it names something else: keep it as a text, or pass JSON.parse(…) of it.", place, rounded)
		return
	}
	what, cause := "NaN", "arithmetic on a missing field or on a text that is no number, or of 0 / 0"
	if !math.IsNaN(lost.Number) {
		what, cause = "Infinity", "a division by 0, or of Math.min or Math.max of nothing, unless the script names it"
	}
	if observed.IsName(lost.Key) && m.links().Spells(lost.Key) { // Any other key may be data.
		what += " in `" + lost.Key + "`"
	}
	m.notes.lostNumber = fmt.Sprintf("%s null in place of %s, which JSON cannot hold. That comes of %s.", place, what, cause)
	if math.IsNaN(lost.Number) && losses.TextLine > 0 {
		m.notes.lostNumber += fmt.Sprintf(" A text that is no number last became NaN on line %d.", losses.TextLine)
	}
	if math.IsNaN(lost.Number) && losses.UndefinedLine > 0 {
		m.notes.lostNumber += fmt.Sprintf(" A missing value last became NaN on line %d.", losses.UndefinedLine)
	}
}

// roundedIn gives the line that made one of the rounded numbers in some JSON, or 0.
func roundedIn(json []byte, lines map[string]int) int {
	if len(lines) == 0 {
		return 0
	}
	for value := range jsontree.Read(json).All() {
		if value.Kind() == jsontree.Number && lines[value.Text] > 0 {
			return lines[value.Text]
		}
	}
	return 0
}
