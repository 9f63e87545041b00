package shape

import "github.com/callplan/callplan/internal/evaluator/tree"

// Tools give dates as text, which is no number. Nor does + take a Date for one.

func (c *checker) isDateText(s shape) bool {
	return s.only(isString) && c.formOf(s)&(dayText|timeText) != 0
}

func (s shape) isDate() bool {
	return s.onlyObjects(func(o *object) bool { return o.kind == dateKind })
}

const parseHint = "make it a number with Date.parse(…); " + millisecondsHint

const millisecondsHint = "the other side must be milliseconds too, of which a second has 1000 and a day 86400000"

// asOperand checks a value that is computed with. One that is only ordered may be text.
func (c *checker) asOperand(n tree.Node, value shape) {
	if c.isDateText(value) && !c.isInspected(n) && !c.allowsNaN() {
		c.report(c.at(n), codeSum, false, parseHint, "%s is a date as text, which is not a number", c.subject(n, value)).value = n
	}
	c.asNumber(n, value)
}

// allowsNaN reports whether the script allows for the operation at hand to give NaN, as in Number(t) || Date.parse(t).
func (c *checker) allowsNaN() bool {
	n := c.path[len(c.path)-1]
	return n != nil && c.usesOf(n, false)&tested != 0 || c.mentions("isNaN", "isFinite")
}

// orderDates checks whether a is a date's text that is ordered against a Date or a number.
func (c *checker) orderDates(a, b operand) {
	if (b.isDate() || b.only(isNumber)) && c.isDateText(a.shape) && !c.isInspected(a.node) {
		c.report(c.at(a.node), codeSum, false, parseHint, "%s is a date as text, so it is neither before nor after %s", c.subject(a.node, a.shape), c.describe(b.shape))
	}
}

// addToDate checks a sum whose right side is a number.
func (c *checker) addToDate(a operand) {
	switch {
	case c.isInspected(a.node):
	case c.isDateText(a.shape):
		c.report(c.at(a.node), codeSum, false, parseHint, "%s is a date as text, so + joins the number to it", c.subject(a.node, a.shape))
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
