package lang

import (
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// countOf reads n as a literal whole number.
func countOf(n *node) (int, bool) {
	count, err := strconv.Atoi(n.text)
	return count, n.kind == kindLiteral && err == nil && count <= 1<<31
}

// lengthOf gives the most elements that the list n can have, or 0 if the script does not show it.
func (l *lowerer) lengthOf(n *node) int {
	for range 16 {
		object, name, args := n.method()
		switch {
		case n.kind == kindArray && !slices.ContainsFunc(n.kids, (*node).isSpread):
			return max(len(n.kids), 1)
		case n.kind == kindRef && n.binding.known() != nil && n.binding.uses == n.binding.viewed:
			n = n.binding.value
		case l.ownMethods[name]:
			return 0
		case name == "slice" && l.sliceLength(args) > 0:
			return l.sliceLength(args)
		case isNoLonger(arrayResult(name)):
			n = object
		default:
			return 0
		}
	}
	return 0
}

// isNoLonger reports whether an array method with that result gives at most as many elements as it had.
func isNoLonger(r js.Result) bool {
	return r.Form == js.FormSubject || r.Form == js.FormList && (r.Of[0].Form == js.FormElement || r.Of[0].Form == js.FormReturned)
}

// sliceLength gives the most elements that slice takes with those arguments, or 0.
func (l *lowerer) sliceLength(args []*node) int {
	switch {
	case len(args) == 1 && args[0].is(kindUnary, "-"):
		count, _ := countOf(l.constantOf(args[0].kids[0]))
		return count
	case len(args) == 2:
		from, fromKnown := countOf(l.constantOf(args[0]))
		to, toKnown := countOf(l.constantOf(args[1]))
		if fromKnown && toKnown {
			return max(to-from, 1)
		}
	}
	return 0
}

// passesOf gives the most passes of a loop such as for (let i = 0; i < 5; i++), or 0.
func (l *lowerer) passesOf(loop *node) int {
	test, update := loop.kids[0], loop.kids[1]
	for test.is(kindLogical, "&&") {
		test = test.kids[0]
	}
	counts := update.is(kindChange, "increment") || update.is(kindChange, "postIncrement")
	if !counts || !test.is(kindBinary, "<") && !test.is(kindBinary, "<=") {
		return 0
	}
	counter := update.kids[0].binding
	if counter == nil || counter.start == nil || test.kids[0].binding != counter || !slices.Contains(loop.target.carried, counter) {
		return 0
	}
	changes := func(n *node) bool {
		return n != update && (n.kind == kindAssign || n.kind == kindChange) && n.kids[0].binding == counter
	}
	first, firstKnown := countOf(l.constantOf(counter.start))
	last, lastKnown := countOf(l.constantOf(test.kids[1]))
	if !firstKnown || !lastKnown || loop.contains(changes) || l.acts(loop.kids[0]) {
		return 0
	}
	if test.text == "<=" {
		last++
	}
	return max(last-first, 1)
}
