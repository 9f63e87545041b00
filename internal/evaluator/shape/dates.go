package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/internal/text/suggest"
)

// Tools give dates as text, which is no number. Nor does + take a Date for one.

// isDateText goes by a string's format or, if its schema gives none, by the name of its field.
func (c *checker) isDateText(a operand) bool {
	if !a.only(isString) {
		return false
	}
	if text, ok := textOf(c.onlyValue(a.node)); ok {
		return datePattern().MatchString(text)
	}
	if m, ok := tree.Unchained(c.onlyValue(a.node)).(*tree.Member); ok && a.declared() && !a.listed() && !a.has(forms) {
		return suggest.NamesTime(m.Name) && !c.wasNoDate(m)
	}
	return c.formOf(a.shape)&(dayText|timeText) != 0
}

// wasNoDate reports whether a tool has been seen to give the field n as a text that is no date.
func (c *checker) wasNoDate(n *tree.Member) bool {
	record, _ := c.peek(n.Object)
	return slices.ContainsFunc(record.objects.all(), func(o *object) bool {
		return slices.ContainsFunc(c.samplesOf(o), func(s sample) bool {
			f := s.field(n.Name)
			return f != nil && f.shape.has(isString) && f.shape.form()&(dayText|timeText) == 0
		})
	})
}

// asNumeral checks a value that the script converts to a number. It then knows better than a field's name.
func (c *checker) asNumeral(n tree.Node, value shape) {
	if value.only(isString) && !value.has(forms) && !value.listed() {
		return
	}
	c.asOperand(n, value)
}

var datePattern = lazy.Regexp(`^\d{4}-\d\d-\d\d`)

func (s shape) isDate() bool {
	return s.onlyObjects(func(o *object) bool { return o.kind == dateKind })
}

// parseHint says how to compute with a date's text. One that only its field's name tells of may be a number in quotes.
func parseHint(date shape) string {
	hint := "make it a number with Date.parse(…); " + millisecondsHint
	if date.from != nil && !date.has(forms) {
		return "unless it is only digits, " + hint
	}
	return hint
}

const millisecondsHint = "the other side must be milliseconds too, of which a second has 1000 and a day 86400000"

// asOperand checks a value that is computed with. One that is only ordered may be text.
func (c *checker) asOperand(n tree.Node, value shape) {
	switch a := (operand{n, value}); {
	case !value.has(isString):
	case c.isDateText(a) && !c.isInspected(n) && !c.allowsNaN():
		c.report(c.at(n), codeSum, false, parseHint(value), "%s is a date as text, which is not a number", c.subject(n, value)).value = n
	case c.isWords(value) && !c.allowsNaN():
		c.wordAsNumber(a)
	}
	c.asNumber(n, value)
}

// allowsNaN reports whether the script allows for the operation at hand to give NaN, as in Number(t) || Date.parse(t).
func (c *checker) allowsNaN() bool {
	n := c.path[len(c.path)-1]
	return n != nil && c.usesOf(n, false)&tested != 0 || c.mentions("isNaN", "isFinite")
}

// orderText checks whether a is a word or a date's text that is ordered against a number or a Date.
func (c *checker) orderText(a, b operand) {
	if b.only(isNumber) && a.has(isString) {
		c.wordAsNumber(a)
	}
	if (b.isDate() || b.only(isNumber)) && c.isDateText(a) && !c.isInspected(a.node) && !c.isInspected(b.node) {
		c.report(c.at(a.node), codeSum, false, parseHint(a.shape), "%s is a date as text, so it is neither before nor after %s", c.subject(a.node, a.shape), c.describe(b.shape))
	}
}

// addToDate checks a sum whose right side is a number.
func (c *checker) addToDate(a operand) {
	switch {
	case c.isInspected(a.node):
	case c.isDateText(a) && a.texts == nil: // A literal is the start of a longer text.
		c.report(c.at(a.node), codeSum, false, parseHint(a.shape), "%s is a date as text, so + joins the number to it", c.subject(a.node, a.shape))
	case a.isDate():
		c.report(c.at(a.node), codeObject, false, "add to its getTime(); "+millisecondsHint, "%s is a Date, so + joins the number to it as text", c.subject(a.node, a.shape))
	}
}

// compareDates checks an equality of two Dates, which holds only if they are one object.
func (c *checker) compareDates(a, b operand) {
	if !a.has(nullish) && !b.has(nullish) && len(union(c, a.objects, b.objects).items) == len(a.objects.items)+len(b.objects.items) {
		c.report(c.at(a.node), codeNeverEqual, false, "compare their getTime()", "two Dates are never equal, even if they are the same moment")
	}
}

// fitDay checks an argument that must be a date without a time.
func (c *checker) fitDay(a argument, given shape) {
	if given.isDate() || given.only(isString) && given.form() == timeText && !given.has(guessed) {
		c.misfit(a, false, "pass only the date: toISOString().slice(0, 10) gives it in UTC", c.named(a)+" must be a date such as 2026-03-02, but "+c.subject(a.node, given)+" has a time too")
	}
}

// judgeDatePart checks a literal with which n is compared, if n is the month or the weekday of a Date. Those count from 0.
func (c *checker) judgeDatePart(n, sought tree.Node) {
	literal, ok := sought.(*tree.Literal)
	if !ok {
		return
	}
	number, _ := literal.Value.(float64)
	switch name := c.methodOf(n).Name; {
	case (name == "getMonth" || name == "getUTCMonth") && number > 11:
		c.report(c.at(sought), codeNeverEqual, false, "January is 0 and December 11, here and wherever else the script has a month", "%s never gives %v", name, number)
	case (name == "getDay" || name == "getUTCDay") && number > 6:
		c.report(c.at(sought), codeNeverEqual, false, "it gives the weekday, from 0 for Sunday to 6 for Saturday; for the day of the month, use "+name[:len(name)-1]+"te", "%s never gives %v", name, number)
	}
}
