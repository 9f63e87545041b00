package lang

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// value writes the steps for the calls and awaits in n, and gives what is left to evaluate. If a
// step gives the whole value, it is called id, unless that is empty.
func (l *lowerer) value(n *node, id string) *node {
	if !l.acts(n) {
		return n
	}
	if s := l.staticOf(n); s != nil {
		return l.routine(n, s, id, maxPasses)
	}
	if names := l.listing(n); names != nil {
		return names
	}
	switch n.kind {
	case kindAwait:
		return l.await(n.kids[0], id)
	case kindCall:
		return l.call(n, id)
	case kindChain:
		return l.chain(n, id)
	case kindLogical:
		return l.logical(n)
	case kindConditional:
		return l.conditional(n)
	case kindAssign, kindChange:
		return l.assignment(n)
	case kindBlock:
		return l.sequence(n)
	case kindMember, kindIndex:
		if c := l.choiceOf(n); c != nil {
			return l.chosen(c, func(path []string) *node { return l.shared(n, path) })
		}
	}
	lowered := n.with(l.operands(n, n.kids)...)
	if n.kind == kindMember && lowered.kids[0].refused {
		return lowered.kids[0]
	}
	return lowered
}

// runs reports whether evaluating n does more than make a routine.
func (l *lowerer) runs(n *node) bool {
	if n.kind == kindObject || n.kind == kindArray {
		return slices.ContainsFunc(n.kids, l.runs)
	}
	return l.acts(n) && l.staticOf(n) == nil
}

// operands lowers what parent evaluates in order, and saves those that come before a call or await.
func (l *lowerer) operands(parent *node, kids []*node) []*node {
	last := -1
	for i, kid := range kids {
		if l.runs(kid) {
			last = i
		}
	}
	lowered := l.lists.Take(len(kids))
	for i, kid := range kids {
		if lowered[i] = l.value(kid, ""); i < last {
			lowered[i] = l.freeze(parent, lowered[i])
		}
	}
	return lowered
}

// freeze saves an operand, along with what its parent would have read from it at once.
func (l *lowerer) freeze(parent, n *node) *node {
	switch {
	case n.isSpread():
		return n.with(l.let("", branch(kindArray, n.at, "", n)))
	case n.kind == kindText || n.kind == kindObject:
	case parent.is(kindForm, "text") || parent.is(kindForm, "merge"):
		return l.let("", form(n.start().at, parent.text, n))
	}
	return l.save(n)
}

// when gives the value of n, which is evaluated only if test holds.
func (l *lowerer) when(test, n *node) *node {
	if !l.acts(n) {
		return n
	}
	if s := l.staticOf(n); s != nil && s.function == nil {
		return l.value(n, "")
	}
	d := l.begin(n, "")
	d.If = d.expression(test)
	d.Steps = l.nested(func() { d.Output = d.expression(l.value(n, "")) })
	return d.emitIf()
}

func (l *lowerer) logical(n *node) *node {
	left, right := l.value(n.kids[0], ""), n.kids[1]
	if !l.acts(right) {
		return n.with(left, right)
	}
	left = l.save(left)
	return n.with(left, l.when(needsRight(n.text, left), right))
}

// needsRight gives the test that a logical operator evaluates its right side.
func needsRight(operator string, left *node) *node {
	switch operator {
	case "||":
		return negation(left)
	case "??":
		return isNullish(left)
	case "default":
		return operation("==", left, absent)
	}
	return left
}

func isNullish(n *node) *node { return form(0, "looseEqual", n, literal(0, "nil")) }

func (l *lowerer) conditional(n *node) *node {
	test := l.value(n.kids[0], "")
	if l.acts(n.kids[1]) || l.acts(n.kids[2]) {
		test = l.save(test)
	}
	return n.with(test, l.when(test, n.kids[1]), l.when(negation(test), n.kids[2]))
}

func (l *lowerer) sequence(n *node) (value *node) {
	// As the body of a function, the block hands over its last value.
	f := &function{exit: &target{}}
	last := len(n.kids) - 1
	result := &node{kind: kindJump, target: f.exit, kids: n.kids[last:]}
	l.body(n.with(append(slices.Clone(n.kids[:last]), result)...), f, func(v *node) { value = l.let("", v) })
	return value
}

func (l *lowerer) assignment(n *node) *node {
	place := n.kids[0]
	if len(place.kids) > 0 && (l.staticOf(place.kids[0]) != nil || l.choiceOf(place.kids[0]) != nil) {
		refused := l.refuse(place.at, codeToolValue, "keep the value in a variable of your own", "the tools cannot be changed")
		return remains(refused, l.operands(n, n.kids[1:]))
	}
	if n.kind == kindChange || !l.acts(n.kids[1]) {
		return n.with(append([]*node{place.with(l.operands(place, place.kids)...)}, n.kids[1:]...)...)
	}
	parts := l.operands(place, place.kids)
	for i := range parts {
		parts[i] = l.save(parts[i])
	}
	place, value := place.with(parts...), n.kids[1]
	switch {
	case isLogical(n.text):
		return l.value(operation(n.text, place, assignment(place, "", value)), "")
	case n.text != "":
		value = operation(n.text, place, value)
	}
	return assignment(place, "", l.value(value, ""))
}

// chain lowers an optional chain. A link that may skip a call becomes a condition.
func (l *lowerer) chain(n *node, id string) *node {
	var spine []*node
	later, split := false, 0
	for link := n.kids[0]; link.kind == kindCall || link.kind == kindMember || link.kind == kindIndex; link = link.kids[0] {
		spine = append(spine, link)
		later = later || slices.ContainsFunc(link.kids[1:], l.acts)
		if link.optional && later && l.staticOf(link.kids[0]) == nil {
			split = len(spine)
		}
	}
	if split > 0 {
		return l.splitChain(n, spine[:split])
	}
	value := l.value(n.kids[0], id)
	if value.kind == kindName {
		return value
	}
	return n.with(value)
}

// splitChain lowers the chain n, whose links down to the first optional one are spine.
func (l *lowerer) splitChain(n *node, spine []*node) *node {
	link := spine[len(spine)-1]
	base := link.kids[0]
	if link.kind == kindCall && (base.kind == kindMember || base.kind == kindIndex) {
		// A method keeps its receiver.
		parts := l.operands(base, base.kids)
		for i := range parts {
			parts[i] = l.save(parts[i])
		}
		if base = base.with(parts...); base.kind == kindMember && !js.IsMethod(base.text) {
			base = branch(kindIndex, base.at, "", parts[0], keyOf(base)) // It is no mistake if nothing has it.
		}
	} else {
		base = l.save(l.value(n.with(base), ""))
	}
	rest := base
	for _, outer := range slices.Backward(spine) {
		rest = outer.with(append([]*node{rest}, outer.kids[1:]...)...)
		rest.optional = rest.optional && outer != link
	}
	return l.conditional(branch(kindConditional, n.at, "", isNullish(base), absent, n.with(rest)))
}

// call lowers a call that is not awaited.
func (l *lowerer) call(n *node, id string) *node {
	if value := l.direct(n, id, false); value != nil {
		return value
	}
	callee, args := n.kids[0], n.kids[1:]
	if callee.kind != kindMember && callee.kind != kindIndex {
		return n.with(l.operands(n, l.withCallbacks(n))...)
	}
	if callee = l.value(callee, ""); callee.refused {
		return remains(callee, l.operands(n, args))
	}
	if slices.ContainsFunc(args, l.runs) {
		callee = l.saveMethod(callee)
	}
	args = l.withCallbacks(n.with(append([]*node{callee}, args...)...))[1:]
	return n.with(append([]*node{callee}, l.operands(n, args)...)...)
}

// saveMethod saves the receiver and the key of a method. JavaScript reads the method before the
// arguments, so a receiver that may be null is checked now.
func (l *lowerer) saveMethod(callee *node) *node {
	object := callee.kids[0].seenThrough()
	certain := object.builtin || object.kind == kindArray || object.kind == kindObject || object.is(kindForm, "new")
	parts := slices.Clone(callee.kids)
	for i := range parts {
		parts[i] = l.save(parts[i])
	}
	if callee = callee.with(parts...); !certain {
		l.let("", callee)
	}
	return callee
}

// withCallbacks gives the kids of a call. A callback that a built-in runs a known number of times
// becomes a routine with that bound.
func (l *lowerer) withCallbacks(call *node) []*node {
	object, name, _ := call.method()
	runs, builtins := 0, js.Named(name)
	if callee := call.kids[0]; callee.builtin {
		global, _ := js.Global(callee.text)
		if traits := js.TraitsOf(global); traits != nil {
			builtins = js.Namesakes{traits}
		}
	}
	switch now := builtins.Callback(js.CallsNow); {
	case l.ownMethods[name]:
	case builtins.Callback(js.CallsLater) != nil:
		runs = 1
	case now != nil && now.At == 0 && now.Blind:
		runs = l.lengthOf(object)
	}
	kids := slices.Clone(call.kids)
	for i := 1; i < len(kids) && runs > 0; i++ {
		if s := l.staticOf(kids[i]); s != nil {
			kids[i] = l.routine(kids[i], s, "", runs)
		}
	}
	return kids
}
