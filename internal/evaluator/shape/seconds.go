package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/lazy"
)

// Many tools give a time in seconds since 1970, and JavaScript counts milliseconds.

var (
	epochWords   = lazy.Regexp(`(?i)\b(unix|epoch|posix|1970|timestamp)\b`)
	secondsWord  = lazy.Regexp(`(?i)\bseconds\b`)
	fractionWord = lazy.Regexp(`(?i)milli|micro|nano|\bms\b`)
)

// tellsOfSeconds reports whether a number with that description is a time in seconds since 1970.
func tellsOfSeconds(description string) bool {
	return description != "" && epochWords().MatchString(description) && secondsWord().MatchString(description) && !fractionWord().MatchString(description)
}

// isSeconds reports whether an operand is a field of an answer that holds such a time.
func (c *checker) isSeconds(a operand) bool {
	if !a.has(inSeconds) || !a.only(isNumber) {
		return false
	}
	m, isField := tree.Unchained(c.onlyValue(a.node)).(*tree.Member)
	if !isField || c.isInspected(a.node) || c.mentions("1e10", "1e11", "1e12", "10000000000", "1000000000000") { // Those tell seconds from milliseconds.
		return false
	}
	record, _ := c.peek(m.Object) // The script may have converted it, in place or in a copy.
	return !slices.ContainsFunc(record.objects.all(), func(o *object) bool { f := o.field(m.Name); return f == nil || f.node != nil })
}

// sortsBy reports whether n is a field whose unit does not matter, since its Date is only put in order with its like.
func (c *checker) sortsBy(n tree.Node) bool {
	field, ok := tree.Unchained(n).(*tree.Member)
	if !ok || c.links().OrderedWith(field) == nil {
		return false
	}
	other, _ := c.peek(c.links().OrderedWith(field))
	return !other.has(isString)
}

// mostTerms bounds the sums that are looked into for a time.
const mostTerms = 4

// isMilliseconds reports whether n is the time of a Date, or that with something added or taken away.
func (c *checker) isMilliseconds(n tree.Node, depth int) bool {
	switch n := c.onlyValue(n).(type) {
	case *tree.MethodCall:
		global, _ := n.Method.Object.(*tree.Global)
		return n.Method.Name == "getTime" || global != nil && global.Name == "Date"
	case *tree.Binary:
		return depth > 0 && (n.Op == tree.Add || n.Op == tree.Subtract) && c.isMilliseconds(n.Left, depth-1) && !c.isMilliseconds(n.Right, depth-1)
	}
	return false
}

// mixUnits checks two sides that are subtracted or ordered, for seconds beside milliseconds.
func (c *checker) mixUnits(a, b operand) {
	if b.has(inSeconds) {
		a, b = b, a
	}
	if c.isSeconds(a) && (b.isDate() || c.isMilliseconds(b.node, mostTerms)) {
		c.takenForMilliseconds(a, "the other side")
	}
}

func (c *checker) takenForMilliseconds(a operand, by string) {
	hint := "multiply it by 1000"
	if a.has(isNull) {
		hint += "; it may be null, which counts as 1970, so test for that first"
	}
	c.report(c.at(a.node), CodeUnit, false, hint, "%s is a time in seconds, and %s counts milliseconds", c.subject(a.node, a.shape), by)
}

// fitSeconds checks an argument that is to be a time in seconds.
func (c *checker) fitSeconds(a argument) {
	if c.isMilliseconds(a.node, mostTerms) {
		c.misfit(a, false, "pass Math.floor(… / 1000)", c.named(a)+" is a time in seconds, and "+c.subject(a.node, shape{})+" counts milliseconds").Code = CodeUnit
	}
}
