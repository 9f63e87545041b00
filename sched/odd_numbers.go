package sched

import (
	"fmt"
	"math"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/hints"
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

// noteLostNumber notes a number that is not as it was meant in the JSON of a tool's arguments or, if tool is empty, of the result.
func (m *Machine) noteLostNumber(tool string, json []byte) {
	if m.config.Trail == nil || m.notes.lostNumber != "" {
		return
	}
	lost, losses := m.realm.Nulled, m.realm.Losses
	rounded := roundedIn(json, losses.Rounded)
	if lost == nil && rounded.Line == 0 {
		return
	}
	place := "The result has"
	if tool != "" {
		place = "The arguments of " + tool + " had"
	}
	if rounded.IsOfText {
		m.notes.lostNumber = fmt.Sprintf("%s a number that line %d made of a long text of digits, and its last digits are not those of the text. "+
			"If it is an id, it names something else: keep it as a text, or pass JSON.parse(…) of it.", place, rounded.Line)
		return
	} else if rounded.Line > 0 {
		m.notes.lostNumber = fmt.Sprintf("%s a large integer that line %d has rounded. If it is an id, it names something else: "+
			"pass it on as it came, or work with BigInt(…) of it, and pass String(…) of that.", place, rounded.Line)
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
	if math.IsNaN(lost.Number) && losses.Text.Line > 0 {
		m.notes.lostNumber += fmt.Sprintf(" A text that is no number last became NaN on line %d. %s", losses.Text.Line, toNumber[losses.Text.Form])
	}
	if math.IsNaN(lost.Number) && losses.UndefinedLine > 0 {
		m.notes.lostNumber += fmt.Sprintf(" A missing value last became NaN on line %d.", losses.UndefinedLine)
	}
}

// roundedIn finds one of the rounded numbers in some JSON, where it may be in quotes. It gives the zero value if there is none.
func roundedIn(json []byte, rounded map[string]js.Rounding) js.Rounding {
	if len(rounded) > 0 {
		for value := range jsontree.Read(json).All() {
			// A text with those digits may have come with the one that was rounded.
			if found, ok := rounded[strings.Trim(value.Text, `"`)]; ok && (value.Kind() == jsontree.Number || !found.IsOfText) {
				return found
			}
		}
	}
	return js.Rounding{}
}

const (
	withoutSeparators = "take out its unit and its thousands separators first"
	dayFirst          = "Date takes the first number for the month, so look at which comes first, and if it is the day, split the text."
)

// toNumber says how to get a number from a text of each form.
var toNumber = [...]string{
	js.Word:      "It has no digits: pass over such items or, if it is a rank, look up its number in an object that has one for each word.",
	js.Formatted: "If it is an amount, " + withoutSeparators + ", since parseFloat stops at those. If it is a date, use Date.parse(…) of it.",
	js.Dated:     "It is a date, so use Date.parse(…) of it, which gives milliseconds.",
	js.LocalDate: "It is a date with the year last, so make a Date of it. " + dayFirst,
}

// numberHints gives those about the numbers that a script has made, or has failed to make.
func (m *Machine) numberHints() (all []hints.Hint) {
	add := func(line int, format string, args ...any) {
		all = append(all, hints.Hint{Line: line, Text: fmt.Sprintf("Line %d ", line) + fmt.Sprintf(format, args...)})
	}
	if m.notes.joinedAnswer.Line > 0 {
		all = append(all, m.notes.joinedAnswer)
	}
	switch lost := m.realm.Losses; {
	case m.notes.lostNumber != "":
		all = append(all, hints.Hint{Text: m.notes.lostNumber})
	case len(m.notes.origins) == 0:
	case lost.CutLine > 0:
		add(lost.CutLine, `read a number from a text such as "1,200" only as far as its comma. If that is an amount, %s.`, withoutSeparators)
	case lost.Operand.Line+lost.Ordered.Line == 0 || m.links().TestsForNaN():
	case lost.Ordered.Line > 0:
		add(lost.Ordered.Line, "compared a number and a text that is none, which never holds. %s", toNumber[lost.Ordered.Form])
	case !m.links().HasDefaultForNaN():
		add(lost.Operand.Line, "did arithmetic on a text that is no number, which gave NaN. %s", toNumber[lost.Operand.Form])
	}
	return all
}
