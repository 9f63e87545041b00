package shape

import (
	"math"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find the tests that go the same way whatever the data is.

// condition checks a value whose truth is tested.
func (c *checker) condition(n tree.Node, value shape) {
	if value.objects != nil && !value.has(nullish) && value.onlyObjects(func(o *object) bool { return o.promise != nil && !o.awaited && !o.isJob }) { // A script may ask whether it has started a job.
		c.pending(n, value, true, "tests it, which is always true")
		return
	}
	switch n := n.(type) {
	case *tree.Assign:
		if _, ofField := n.Target.(*tree.Member); n.Op == 0 && (isLiteral(n.Value) || ofField && c.here.predicate) {
			c.report(c.at(n.Target), codeFixed, false, "compare with ===", "this test assigns, and does not compare")
		}
	case *tree.MethodCall:
		if name := n.Method.Name; value.only(isNumber) && (strings.HasSuffix(name, "ndexOf") || strings.HasSuffix(name, "Index") || name == "search") && js.IsMethod(name) {
			c.report(c.at(n), codeFixed, false, "compare it with -1, or use includes or some", "%s gives -1 for no match, which counts as true, and 0 for the first, which counts as false", name)
		}
	}
	if m, ok := tree.Unchained(n).(*tree.Member); ok && !value.has(nullish) && value.declared() && isListShape(value) && suggest.ListsErrors(m.Name) && !c.guardsOwnUse(n) && !c.mentions("length", "forEach") && !c.guardsLoop(n) {
		c.report(c.at(n), codeFixed, false, "test its length", "%s is always a list, which counts as true even if it is empty", c.subject(n, value))
	}
	if value.from != nil && !value.has(nullish) && isListShape(value) && c.isNegatedPredicate(n) {
		c.report(c.at(n), codeFixed, false, "unless it may be missing, test its length", "%s, which counts as true even if it is empty", c.is(n, value))
	}
	if value.from != nil && value.objects != nil {
		c.wrappedFlag(n, value)
	}
	// A script may test a parameter or a part of an answer to be safe, but knows that it has just made a list.
	if !value.has(nullish) && isListShape(value) && c.isNewList(n) && !c.guardsOwnUse(n) {
		hint := "test its length, or use some"
		if call, ok := c.firstValue(n).(*tree.MethodCall); ok && call.Method.Name == "map" {
			hint = "use some or every in place of map, which gives as many elements as it was given"
		}
		c.report(c.at(n), codeFixed, false, hint, "%s is a list, which counts as true even if it is empty", c.subject(n, shape{}))
	}
}

// isNegatedPredicate reports whether n is a field, and !n all that a callback such as that of filter gives.
func (c *checker) isNegatedPredicate(n tree.Node) bool {
	_, isField := n.(*tree.Member)
	not, isUnary := c.parent(n).(*tree.Unary)
	if !isField || !isUnary || !c.here.predicate {
		return false
	}
	_, isBody := c.parent(not).(*tree.Function)
	return isBody
}

// wrappedFlag checks the test of an answer's object, for one that only holds the flag that was meant, as { enabled: false } does.
func (c *checker) wrappedFlag(n tree.Node, value shape) {
	if _, isField := tree.Unchained(n).(*tree.Member); !isField || value.has(isBoolean|nullish) || !value.onlyObjects((*object).isPlain) {
		return
	}
	fields := c.fieldsOf(value)
	flags := lists.Filter(fields, func(name string) bool {
		return (suggest.HoldsFlag(name) || len(fields) == 1) && c.kindsIn(value)(name) == suggest.Flag
	})
	if len(flags) == 1 && suggest.OnlyWraps(flags[0], fields) && !c.mentions(flags[0]) && !c.guardsOwnUse(n) && !c.isUsedElsewhere(n) {
		c.report(c.at(n), codeFixed, false, c.meant(n, access(flags[0])), "%s, which counts as true even if its %s is false", c.is(n, value), flags[0])
	}
}

// isUsedElsewhere reports whether the script has the last name of n more than once.
func (c *checker) isUsedElsewhere(n tree.Node) bool { return len(c.wordsLike(c.lastName(n))) > 1 }

// guardsOwnUse reports whether the test of n stands beside a use of it, as in !list || list.length === 0.
func (c *checker) guardsOwnUse(n tree.Node) bool {
	around := c.parent(n)
	if not, ok := around.(*tree.Unary); ok {
		around = c.parent(not)
	}
	if choice, ok := around.(*tree.If); ok { // as in list ? list.length : 0
		return sized(choice.Then) != nil
	}
	choice, ok := around.(*tree.Binary)
	return ok && tree.Contains(choice.Right, func(part tree.Node) bool { return part != n && tree.SamePath(part, n) })
}

// guardsLoop reports whether the test of n has a loop over it, or a spread of it, behind it.
func (c *checker) guardsLoop(n tree.Node) bool {
	isLoop := func(part tree.Node) bool {
		loop, loops := part.(*tree.ForOf)
		spread, spreads := part.(*tree.Spread)
		return loops && tree.SamePath(loop.Iterable, n) || spreads && tree.SamePath(spread.Value, n)
	}
	s := c.here.step
	if s == nil || c.parent(n) != nil {
		return tree.Contains(c.parent(n), isLoop)
	}
	hasEach := func(s *graph.Step) bool { return s.Each != nil && tree.SamePath(s.Each.Root, n) }
	return hasEach(s) || s.Value != nil && tree.Contains(s.Value.Root, isLoop) || s.Body != nil && (slices.ContainsFunc(s.Body.Steps, hasEach) || c.search(body{block: s.Body}, isLoop))
}

// isNewList reports whether n, which is a list, is made there or is a variable that is declared so.
func (c *checker) isNewList(n tree.Node) bool {
	switch n := c.firstValue(n).(type) {
	case *tree.Array:
		return true
	case *tree.MethodCall:
		return js.Named(n.Method.Name).All(func(t *js.Traits) bool { return t.Gives != nil && t.Gives.IsNew() })
	}
	return false
}

// literalIn gives the sides of a comparison with a literal.
func literalIn(n tree.Node) (op tree.Operator, other tree.Node, value js.Value) {
	if b, ok := n.(*tree.Binary); ok && isEquality(b.Op) {
		if literal, ok := b.Right.(*tree.Literal); ok {
			return b.Op, b.Left, literal.Value
		}
	}
	return 0, nil, nil
}

// judgeChoice checks the two sides of &&, || or ??.
func (c *checker) judgeChoice(n *tree.Binary, right shape) {
	if _, assigns := n.Right.(*tree.Assign); !assigns && !isLiteral(n.Right) && (right.objects != nil || right.flags == isNumber) && c.isTested(n) {
		c.condition(n.Right, right)
	}
	if sum, ok := n.Right.(*tree.Binary); ok && sum.Op == tree.Add && isNumeral(sum.Left, 0) && n.Op != tree.And {
		c.report(c.at(n.Left), codeNoEffect, false, "put the value and its default in parentheses: (a ?? 0) + b", "+ binds before ?? and ||, so nothing is added if there is a value")
	}
	last, ok := n.Left.(*tree.Binary)
	if !ok {
		return
	}
	if n.Op == tree.Coalesce && computesOrCompares(last.Op) {
		c.report(c.at(n.Left), codeNoEffect, false, "put the default in parentheses with the part that may be missing, as in (a ?? 0) * b", "?? is given the result of the whole operation, which is never null or undefined")
	}
	if last.Op == n.Op {
		last, _ = last.Right.(*tree.Binary)
	}
	if last == nil {
		return
	}
	op, path, first := literalIn(last)
	if op == 0 || js.IsNullish(first) {
		return
	}
	if bare, ok := n.Right.(*tree.Literal); ok && js.TypeOf(bare.Value) == js.TypeOf(first) && !isFlag(bare) && !isBlank(bare) && !isNumeral(bare, 0) && (n.Op == tree.Or || n.Op == tree.And && op == tree.NotEqual) {
		hint := "write the whole comparison again, or use [a, b].includes(value)"
		if op == tree.NotEqual {
			hint = "for a value that is neither, use ![a, b].includes(value)"
		}
		c.report(c.at(bare), codeFixed, false, hint, "%s by itself always counts as true", spellLiteral(bare))
	}
	again, same, second := literalIn(n.Right)
	if again != op || op == tree.LooseEqual || first == second || !isPlainPath(path) || !tree.SamePath(path, same) {
		return
	}
	if n.Op == tree.Or && op == tree.NotEqual {
		c.report(c.at(same), codeFixed, false, "join them with &&", "every value differs from one of the two, so this is always true")
	} else if n.Op == tree.And && op == tree.Equal {
		c.report(c.at(same), codeFixed, false, "join them with ||", "no value is equal to both, so this is never true")
	}
}

// isPlainPath reports whether n is a variable, or named fields of one.
func isPlainPath(n tree.Node) bool {
	return tree.SamePath(n, n) && !tree.Contains(n, func(part tree.Node) bool { m, ok := part.(*tree.Member); return ok && m.Computed != nil })
}

func isNumeral(n tree.Node, want float64) bool {
	literal, ok := n.(*tree.Literal)
	return ok && literal.Value == js.Value(want)
}

// judgeOrder checks the two sides of <, > or one of their kin.
func (c *checker) judgeOrder(op tree.Operator, a, b operand) {
	if inner, ok := a.node.(*tree.Binary); ok && inner.Op.IsOrder() && !b.has(isBoolean) {
		c.report(c.at(b.node), codeFixed, false, "compare twice: a < b && b < c", "this is compared with the true or false of the comparison before it")
	}
	if size, ok := a.node.(*tree.Member); ok && size.Name == "length" && (op == tree.Less || op == tree.GreaterOrEqual) && isNumeral(b.node, 0) && a.flags&^guessed == isNumber && a.from == nil {
		c.report(c.at(a.node), codeFixed, false, "write > 0, or === 0", "a length is never less than 0")
	}
	c.orderText(a, b)
	c.orderText(b, a)
}

func isArithmetic(op tree.Operator) bool { return tree.Add <= op && op <= tree.Power }

func computesOrCompares(op tree.Operator) bool {
	return isArithmetic(op) || op.IsOrder() || isEquality(op)
}

var typeNames = []string{"undefined", "object", "boolean", "number", "bigint", "string", "symbol", "function"}

// neverGives checks an equality against what the operation on its left can give at all, and reports whether that is a mistake.
func (c *checker) neverGives(op tree.Operator, a, b operand) bool {
	count := len(c.reports)
	text, isText := textOf(b.node)
	switch unary, _ := a.node.(*tree.Unary); {
	case isNaN(b.node):
		hint := "use Number.isNaN(Number(…)), since only a number can be NaN"
		if a.only(isNumber) {
			hint = "use Number.isNaN(…)"
		}
		c.report(c.at(a.node), codeNeverEqual, false, hint, "nothing is equal to NaN, not even NaN")
	case !isLiteral(b.node):
	case unary == nil:
		c.judgeCase(a.node, b.node)
		c.judgeDatePart(a.node, b.node)
	case unary.Op == tree.TypeOf && !slices.Contains(typeNames, text):
		hint := `compare it with the name of a type, such as "string" or "undefined"; for a list use Array.isArray, and for null use === null`
		c.report(c.at(b.node), codeNeverEqual, false, hint, "typeof never gives %s", spellLiteral(b.node))
	case unary.Op == tree.Not && isText && op != tree.LooseEqual:
		c.report(c.at(b.node), codeNeverEqual, false, "write !== in place of the !", "! binds first, so this compares true or false with %s", quote(text))
	}
	return len(c.reports) > count
}

func isNaN(n tree.Node) bool {
	literal, ok := n.(*tree.Literal)
	if !ok {
		return false
	}
	number, ok := literal.Value.(float64)
	return ok && math.IsNaN(number)
}

// judgeCase checks a literal that is looked for in the string n, which may have been put in one case.
func (c *checker) judgeCase(n, sought tree.Node) {
	text, isText := textOf(sought)
	method := c.methodOf(n)
	if method.Name == "" || !isText {
		return
	}
	cased := text
	switch method.Name {
	case "toLowerCase":
		cased = strings.ToLower(text)
	case "toUpperCase":
		cased = strings.ToUpper(text)
	case "trim":
		c.judgeCase(method.Object, sought)
	}
	if cased != text {
		c.report(c.at(sought), codeNeverEqual, false, "write "+quote(cased), "after %s, a string never has %s", method.Name, quote(text))
	}
}
