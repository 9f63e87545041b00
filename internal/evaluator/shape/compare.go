package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// An operand is one side of a comparison.
type operand struct {
	node tree.Node
	shape
}

func (c *checker) compare(op tree.Operator, leftNode tree.Node, left shape, rightNode tree.Node, right shape) {
	a, b := operand{leftNode, left}, operand{rightNode, right}
	if tree.IsNullish(b.node) && op != tree.LooseEqual {
		c.comparesWith |= b.flags
		c.compareAbsence(a, b.node)
	}
	if c.neverGives(op, a, b) {
		return
	}
	if a.from == nil && b.from != nil || a.objects == nil && b.objects != nil {
		a, b = b, a
	}
	if b.only(scalar) && c.pending(a.node, a.shape, true, "compares it") || !a.known() || !b.known() {
		return
	}
	switch {
	case isFresh(a.node) || isFresh(b.node):
		if op != tree.LooseEqual || b.objects != nil {
			c.report(c.at(c.path[len(c.path)-1]), codeNeverEqual, false, "compare its length or its fields", "nothing is equal to a new list or object, since those are compared by identity")
		}
	case c.separateCopies(c.path[len(c.path)-1], a.shape, b.shape):
	case a.isDate() && b.isDate():
		c.compareDates(a, b)
	case a.from == nil:
	case a.only(isString) && b.only(isString):
		c.compareTexts(a, b)
	case isBlank(b.node) || c.here.helper && c.cellOf(a.node) != nil && a.objects == nil: // Such a test suits a value of any type.
	case op != tree.LooseEqual && areApart(a.shape, b.shape) && !c.isInspected(a.node) && len(c.alsoCompared(a.node)) == 0 && !c.triesBoth(c.path[len(c.path)-1], a.node):
		c.report(c.at(a.node), codeNeverEqual, a.certain() && !b.has(guessed) && !c.here.helper && (op != tree.NotEqual || !isFlag(b.node)) && (!a.has(nullish) || !b.has(nullish)),
			c.bridge(a, b.shape), "%s, so it is never equal to %s", c.is(a.node, a.shape), c.describe(b.shape)).value = a.node
	}
}

func isBlank(n tree.Node) bool {
	text, ok := textOf(n)
	return ok && text == ""
}

func isFresh(n tree.Node) bool {
	switch n.(type) {
	case *tree.Array, *tree.Object:
		return true
	}
	return false
}

// areApart reports whether two values, unless they are null or undefined, never have the same type.
func areApart(a, b shape) bool {
	return a.known() && b.known() && a.flags&b.flags&scalar == 0 && (a.objects == nil || b.objects == nil)
}

// bridge says how to make a comparable with b.
func (c *checker) bridge(a operand, b shape) string {
	switch fields, named := c.fieldsThat(a.shape, c.lastName(a.node), func(s shape) bool { return s.only(scalar) && !areApart(s, b) }); {
	case named:
		return c.meantIn(a.node, a.shape, fields...)
	case b.only(isBoolean) && a.onlyObjects((*object).isPlain) && fields == nil && a.has(nullish):
		return "to ask whether there is one, compare it with null; or compare the field that is meant"
	case fields != nil: // Only their type speaks for them.
		return "compare the field that is meant; of that type it has `" +
			strings.Join(lists.Map(fields, func(read string) string { return c.spellRead(a.node, a.shape, read, isNull) }), "` and `") + "`"
	}
	if isListShape(a.shape) && !areApart(c.elements(a.shape), b) {
		return "to ask whether the list has it, use includes"
	}
	if a.objects != nil || b.objects != nil {
		return "compare a field or an element instead"
	}
	isWord := func(text string) bool { return strings.Trim(text, "0123456789.-") != "" }
	if a.only(isString) && b.only(isBoolean) {
		return `compare it with a string, once you have seen how it spells that, as "FALSE", "no" or "0" may`
	} else if a.only(isBoolean) || b.only(isBoolean) || a.only(isNumber) && b.listed() && slices.ContainsFunc(b.texts.all(), isWord) {
		return "compare it with " + c.describe(a.shape)
	}
	if c.isWords(a.shape) || a.only(isString) && suggest.IsStatus(c.lastName(a.node)) {
		return "if it holds a word, look at which it has, and compare it with that; if it holds digits, compare it with those in quotes"
	}
	return "give them the same type, here and wherever else they are used: amounts as numbers, with Number(…), and ids as text, with String(…), since Number spoils a long one"
}

// compareTexts checks a string literal against the strings that a schema lists.
func (c *checker) compareTexts(a, b operand) {
	text, ok := textOf(b.node)
	if ok && a.form() != 0 {
		c.compared.put(text)
		c.amongSeen(b.node, append(c.alsoCompared(a.node), text), a)
	}
	if !ok || !a.listed() || !a.declared() || slices.Contains(a.texts.all(), text) || text == "" {
		return
	}
	c.spend(4 * len(a.texts.all()))
	near, also := suggest.Slip(text, a.texts.all()), c.alsoCompared(a.node)
	if slices.ContainsFunc(also, func(other string) bool { return other == near || near == "" && slices.Contains(a.texts.all(), other) }) {
		return
	}
	// A script that has the right spelling too may be trying both.
	r := c.notListed(b.node, a, text, near != "" && !c.mentions(near))
	if suggest.IsSuccessWord(text) && !c.here.helper && c.isStatusOfCall(a.node) && len(c.testedBeside(c.path[len(c.path)-1])) == 0 &&
		!slices.ContainsFunc(a.texts.all(), func(word string) bool { return !suggest.IsSetback(word) && c.mentions(word) }) {
		r.Code = CodeSuccess
	}
}

// notListed reports at n a text that is none of the strings that a value's schema lists.
func (c *checker) notListed(n tree.Node, value operand, text string, sure bool) *report {
	return c.report(c.at(n), codeNeverEqual, sure, valueHint(text, value.texts.all(), "use"),
		"%s is one of %s, so it is never %s", c.subject(value.node, value.shape), listOf(value.texts.all(), quote), quote(text))
}

// alsoCompared lists the literals with which the conditions beside this one compare the same value.
func (c *checker) alsoCompared(n tree.Node) (texts []string) {
	for _, other := range c.alternatives(c.path[len(c.path)-1], true) {
		if b, ok := other.(*tree.Binary); ok && isEquality(b.Op) {
			for _, sides := range [...][2]tree.Node{{b.Left, b.Right}, {b.Right, b.Left}} {
				if text, _ := textOf(sides[1]); tree.SamePath(sides[0], n) && !tree.IsNullish(sides[1]) {
					texts = append(texts, text)
				}
			}
		}
	}
	return texts
}

// isNewKey reports whether a value is a list of scalars that is written out where it is looked up, or just before.
func (c *checker) isNewKey(key operand) bool {
	list, ok := c.onlyValue(key.node).(*tree.Array)
	return ok && len(list.Items) > 1 && c.elements(key.shape).only(scalar)
}

// judgeSearch checks that a list, a Set or a Map can hold what is looked for in it.
func (c *checker) judgeSearch(b *call) {
	sought, held := operand{b.node(0), b.at(0)}, shape{}
	switch {
	case isListShape(b.subject):
		held = c.elements(b.subject)
	case b.subject.onlyObjects((*object).isCollection):
		held = c.over(b.subject, c.keys)
	}
	if c.isNewKey(sought) && held.objects != nil {
		c.report(c.at(b.site), codeNeverEqual, false, "make a string of its parts, as with join", "%s looks for a new list, which is equal to no other", b.name)
	}
	among := held
	if held.has(isUnknown) && b.subject.onlyObjects((*object).isCollection) { // Of one from the session, only the type is known.
		among = b.subject
	}
	if c.separateCopies(b.site, among, sought.shape) || held.only(scalar) && c.pending(sought.node, sought.shape, true, "searches for it") {
		return
	}
	if held.from != nil && held.only(isString) && sought.only(isString) && len(c.alternatives(b.site, false)) == 0 {
		if text, ok := textOf(sought.node); ok && held.listed() && held.declared() && !slices.Contains(held.texts.all(), text) && suggest.Slip(text, held.texts.all()) != "" {
			c.compareTexts(operand{nil, held}, sought)
		}
	}
	if held.from == nil && held.listed() && sought.only(isString) {
		c.amongChoices(b.site, held.texts.all(), sought)
	}
	if !areApart(held, sought.shape) || held.from == nil && sought.from == nil || c.isInspected(sought.node) || c.searchesAgain(b) {
		return
	}
	hint := c.bridge(sought, held)
	if held.objects != nil {
		hint = "compare the field of each that is meant, as in some(item => item.… === …)"
	}
	// A script that also reads the elements' fields may be trying both forms.
	sure := held.certain() && b.subject.certain() && held.onlyObjects(func(o *object) bool { return !o.read }) && !sought.has(guessed|nullish) && !sought.inspected() && !c.here.helper
	c.report(c.at(b.site), codeNeverEqual, sure, hint, "%s looks for %s where each is %s, so it never finds it",
		b.name, c.describe(sought.shape), c.describe(held)).value = sought.node
}

// searchesAgain reports whether a search falls back on another for the same thing, as in byId.get(id) ?? byId.get(Number(id)).
func (c *checker) searchesAgain(b *call) bool {
	var sought tree.Node
	tree.Contains(b.node(0), func(n tree.Node) bool { sought = n; return isLiteral(n) || isPlainPath(n) })
	isSought := func(n tree.Node) bool {
		return tree.SamePath(n, sought) || isLiteral(n) && isLiteral(sought) && strings.Trim(spellLiteral(n), `"`) == strings.Trim(spellLiteral(sought), `"`)
	}
	isAnother := func(n tree.Node) bool {
		other, ok := n.(*tree.MethodCall)
		return ok && slices.ContainsFunc(other.Args, func(arg tree.Node) bool { return tree.Contains(arg, isSought) })
	}
	others := append(c.testedBeside(b.site), c.alternatives(b.site, false)...)
	return slices.ContainsFunc(others, func(other tree.Node) bool { return c.search(body{node: other}, isAnother) })
}

// amongChoices checks the script's own strings, among which a tool's string is looked up at n.
func (c *checker) amongChoices(n tree.Node, choices []string, sought operand) {
	if !sought.declared() || !sought.listed() {
		c.amongSeen(n, choices, sought)
		return
	}
	c.spend(4 * len(choices) * len(sought.texts.all()))
	for _, text := range choices {
		if near := suggest.Slip(text, sought.texts.all()); near != "" && !slices.Contains(sought.texts.all(), text) && !slices.Contains(choices, near) {
			c.notListed(n, sought, text, false)
			return
		}
	}
}

// amongSeen checks the texts with which a field is compared at n, for all being in a case that the field has never had.
func (c *checker) amongSeen(n tree.Node, texts []string, field operand) {
	convert, name := strings.ToLower, "lower"
	switch field.form() {
	case lowercase:
	case uppercase:
		convert, name = strings.ToUpper, "upper"
	default:
		return
	}
	c.spend(len(texts))
	if len(texts) == 0 || c.here.helper || slices.ContainsFunc(texts, func(text string) bool { return convert(text) == text || c.compared.has(convert(text)) }) || c.formOf(field.shape) == 0 {
		return
	}
	text := texts[len(texts)-1]
	hint := "if the tool has that word, write " + quote(convert(text)) + "; it may have another, so look at one of its answers unless you know"
	if suggest.IsSuccessWord(text) && c.isStatusOfCall(field.node) {
		hint = "the tool may have another word for it, so look at one of its answers; a call that fails throws"
	}
	c.report(c.at(n), codeNeverEqual, false, hint,
		"%s has only been seen in %s case, so it is not %s", c.subject(field.node, field.shape), name, quote(text))
}
