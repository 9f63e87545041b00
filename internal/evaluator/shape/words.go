package shape

import (
	"slices"
	"unicode"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

// Tools give a rank, such as a priority, as a word, with which a script cannot compute.

// isWords reports whether a value is a tool's string that is always a word, and so never a number.
func (c *checker) isWords(s shape) bool {
	if !s.only(isString) || s.from == nil {
		return false
	}
	isNumeric := func(text string) bool { return text == "" || text == "Infinity" || !unicode.IsLetter([]rune(text)[0]) }
	return s.listed() && s.declared() && !slices.ContainsFunc(s.texts.all(), isNumeric) || c.formOf(s)&(lowercase|uppercase) != 0
}

// wordAsNumber reports a word that is computed with, or ordered against a number.
func (c *checker) wordAsNumber(a operand) {
	if !c.isWords(a.shape) || c.isInspected(a.node) {
		return
	}
	words := "a word"
	if a.listed() {
		words = "one of " + listOf(a.texts.all(), quote)
	}
	// A script that converts it, or knows its words, may be trying both forms.
	_, converts := c.path[len(c.path)-1].(*tree.Call)
	c.report(c.at(a.node), codeSum, a.certain() && !c.here.helper && !converts && !c.mentions(a.texts.all()...), "look up its rank, in an object that gives each word a number, or compare it with the words",
		"%s is %s, which is not a number", c.subject(a.node, a.shape), words).value = a.node
}
