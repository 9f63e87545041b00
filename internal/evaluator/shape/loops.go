package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A body is that of a loop, which is an expression or a block of steps.
type body struct {
	node  tree.Node
	block *graph.Block
}

// search reports whether any node in a body passes test.
func (c *checker) search(b body, test func(tree.Node) bool) (found bool) {
	counted := func(n tree.Node) bool { c.spend(1); return test(n) }
	if b.block != nil {
		_, found = b.block.Find(counted)
	}
	return found || tree.Contains(b.node, counted)
}

// sized gives the value whose length n reads, or nil.
func sized(n tree.Node) tree.Node {
	if m, ok := n.(*tree.Member); ok && m.Name == "length" && isPlainPath(m.Object) {
		return m.Object
	}
	return nil
}

// judgeBound checks the test of a loop, for one that goes past the end of a list.
func (c *checker) judgeBound(test tree.Node, b body) {
	bound, ok := test.(*tree.Binary)
	if !ok || bound.Op != tree.LessOrEqual {
		return
	}
	list := sized(bound.Right)
	if list == nil {
		return
	}
	isElement := func(n tree.Node) bool {
		m, ok := n.(*tree.Member)
		return ok && m.Computed != nil && tree.SamePath(m.Object, list) && tree.SamePath(m.Computed, bound.Left)
	}
	// A loop may take one more turn on purpose, to close a run of elements. It then tests for that.
	expectsEnd := func(n tree.Node) bool {
		switch n := n.(type) {
		case *tree.Binary:
			return !isArithmetic(n.Op) && (isElement(n.Left) || isElement(n.Right) || tree.SamePath(n.Left, bound.Left))
		case *tree.Member:
			return n.Optional && isElement(n.Object)
		case *tree.Assign:
			return isElement(n.Target)
		}
		return false
	}
	if c.search(b, isElement) && !c.search(b, expectsEnd) {
		c.report(c.at(bound.Right), codeIndex, false, "write < in place of <=; the first element is at 0, so start there unless it is to be left out", "the last turn of this loop reads past the end of %s", c.subject(list, shape{}))
	}
}

// judgePosition checks the index with which n reads a list or a string.
func (c *checker) judgePosition(n *tree.Member, base shape) {
	negative := false
	switch key := n.Computed.(type) {
	case *tree.Literal:
		number, _ := key.Value.(float64)
		negative = number < 0
	case *tree.Unary:
		negative = key.Op == tree.Negate && isLiteral(key.Value) && !isNumeral(key.Value, 0)
	}
	if (negative || tree.SamePath(sized(n.Computed), n.Object)) && (isListShape(base) || base.only(isString)) {
		c.report(c.at(n), codeIndex, false, "count from the end with at: at(-1) is the last", "%s never has an element at that index", c.subject(n.Object, base))
	}
}

// judgeKeys checks a for…in whose keys may be taken for the elements of a list. isKey tells the loop's variable.
func (c *checker) judgeKeys(iterable tree.Node, b body, isKey func(tree.Node) bool) {
	keys, ok := iterable.(*tree.Intrinsic)
	if !ok || keys.Form != tree.KeysIn || !c.loopsOverIndexes {
		return
	}
	list, _ := c.peek(keys.Args[0])
	asIndex := func(n tree.Node) bool {
		switch n := n.(type) {
		case *tree.Member: // The read of a field from it draws a finding of its own.
			return tree.Contains(n.Computed, isKey) || isKey(n.Object)
		case *tree.Unary, *tree.Call:
			return slices.ContainsFunc(tree.Children(n), isKey)
		case *tree.MethodCall:
			return n.Method.Name == "at" && slices.ContainsFunc(n.Args, isKey)
		}
		return false
	}
	if isListShape(list) && c.search(b, isKey) && !c.search(b, asIndex) {
		c.report(c.at(keys.Args[0]), codeIndex, false, "for its elements, write for…of", "%s is a list, of which for…in gives the indexes", c.subject(keys.Args[0], list))
	}
}

// judgeTest checks the call of test on a variable. With the flag g, a regular expression goes on from its last match.
func (c *checker) judgeTest(b *call) {
	v, ok := b.receiver().(*tree.Variable)
	if !ok {
		return
	}
	pattern, _ := c.variable(v.Origin).first.(*tree.RegExp)
	if pattern == nil || !strings.Contains(pattern.Flags, "g") || c.plan.Owner(v.Origin).Parent != nil || c.mentions("lastIndex") {
		return
	}
	repeats := slices.ContainsFunc(c.path, func(n tree.Node) bool { _, ok := n.(*tree.ForOf); return ok })
	for s := c.here.step; s != nil; s = s.Parent {
		repeats = repeats || s.Each != nil
	}
	if _, counts := c.parent(b.site).(*tree.Loop); c.here.predicate || repeats && !counts && c.isUsedOnce(v) { // replace and match start it afresh
		c.report(c.at(b.site), codeIndex, false, "test with a regular expression that has no g",
			"%s has the flag g, so each test starts where the last match ended, even in another string", c.subject(v, shape{}))
	}
}
