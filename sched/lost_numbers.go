package sched

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
)

// This file tells of the numbers that came out as NaN, or without some of their digits.

// noteLostNumber notes a number that is not as it was meant in the JSON of a tool's arguments or, if tool is empty, of the result.
func (m *Machine) noteLostNumber(tool string, json []byte) {
	if m.config.Trail == nil || m.notes.lostNumber != "" {
		return
	}
	lost, losses := m.realm.Nulled, m.realm.Losses
	rounded := m.roundedIn(json)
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

// roundedIn finds one of the rounded numbers in some JSON. It gives the zero value if there is none.
func (m *Machine) roundedIn(json []byte) js.Rounding {
	rounded := m.realm.Losses.Rounded
	if len(rounded) == 0 {
		return js.Rounding{}
	}
	for value := range jsontree.Read(json).All() {
		digits := strings.Trim(value.Text, `"`)
		switch found, ok := rounded[digits]; {
		case !ok || found.IsOfText && value.Kind() != jsontree.Number:
		case !found.IsOfText && slices.ContainsFunc(m.history, func(o Outcome) bool { return bytes.Contains(o.Value, []byte(digits)) }):
			delete(rounded, digits) // It is another id, which the first only became for a comparison.
		default:
			return found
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
		add(lost.Ordered.Line, "compared a number with a text that is not one, which never holds. %s", toNumber[lost.Ordered.Form])
	case !m.links().HasDefaultForNaN():
		add(lost.Operand.Line, "did arithmetic on a text that is no number, which gave NaN. %s", toNumber[lost.Operand.Form])
	}
	return all
}
