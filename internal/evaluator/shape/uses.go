package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// iterate checks that the value of n can be looped over, and gives its elements.
func (c *checker) iterate(n tree.Node, value shape) shape {
	stops := func(o *object) bool {
		return o.kind.Iterate == nil && !o.isList() && o.isCharted() && !c.mayHaveSymbolMethod(o)
	}
	switch {
	case c.pending(n, value, true, "uses it as a list"):
		return shape{}
	case value.flags&^guessed == isVoid && value.objects == nil:
		c.report(c.at(n), codeCallback, false, voidHint, "%s comes from a function that returns nothing, so it is not a list", c.subject(n, value))
		return shape{}
	case value.known() && !value.has(isString) && !slices.ContainsFunc(value.objects.all(), func(o *object) bool { return !stops(o) }):
		if !c.isInspected(n) {
			c.notAList(n, c.at(n), value, value.certain(), "")
		}
		return shape{}
	}
	return c.elements(value)
}

// notAList reports a value that is looped over or indexed or, unless method is empty, given that method of a list.
func (c *checker) notAList(n tree.Node, at place, value shape, sure bool, method string) {
	hint, complaint := "use it as it is, or put it in a list", "is not a list"
	if method != "" {
		complaint = "has no method " + quote(method)
	}
	owners := c.ownersOf(n, value)
	switch main := c.mainLists(value, c.lastName(n), owners); {
	case value.only(isNumber) && c.isNewLength(n):
		hint = newLengthHint
	case c.holdsBlocks(value):
		hint = suggest.InBlocks
	case main != nil:
		hint = c.meantList(n, value, main, method)
	case value.from != nil && js.StringKind.Methods[method] != nil && c.textField(value) != "":
		hint = c.textHint(n, value)
	case value.from != nil && (suggest.IsRecord(c.fieldsOf(value), owners...) || c.textField(value) != ""):
		hint = "it is one record; use it as it is, put it in a list, or name one of its fields"
	case js.IsMutator(method): // To change a copy would do nothing.
		hint = method + " changes a list in place, so keep a list in a variable, and use that from then on"
	case value.onlyObjects(func(o *object) bool { return o.isPlain() && (o.keyed || o.schema == nil) }):
		hint = "take its Object.entries, Object.values or Object.keys"
	case value.from != nil && method == "find" && value.onlyObjects((*object).isPlain):
		hint = "read the field that is wanted by its name"
	case value.onlyObjects(func(o *object) bool { return o.kind == mapKind }):
		hint = "make a list of it first: [...map.values()], [...map.keys()], or [...map] for [key, value] pairs"
	case value.onlyObjects(func(o *object) bool { return o.kind.Iterate != nil }):
		hint = "make a list of it first, with [...value]"
	case value.only(isString):
		hint = "split it first, or JSON.parse it if it holds JSON"
	case value.only(isNumber) && method == "":
		hint = "to count up to it, write for (let i = 0; i < n; i++)"
	}
	c.report(at, codeList, sure, hint, "%s, which %s", c.is(n, value), complaint).value = n
}

// meantList asks whether one of a value's fields was meant to be given a method, which may not suit its elements either.
func (c *checker) meantList(n tree.Node, value shape, reads []string, method string) string {
	hint := c.meantIn(n, value, reads...)
	if list, _ := c.get(value, reads[0][1:]); suggest.TakesWholeElements(method) && isListShape(list) && c.elements(list).onlyObjects((*object).isPlain) {
		return sentences(hint, "It is "+c.describe(list)+", so use a field of each, with some or map")
	}
	return hint
}

// printsAsObject reports whether o, as text, is "[object Object]" or the like.
func (c *checker) printsAsObject(o *object) bool {
	c.look(o)
	return o.isCollection() || o.isPlain() && !o.builtIn && o.field("toString") == nil && o.field("valueOf") == nil &&
		!c.tampered(o, "toString") && !c.mayHaveSymbolMethod(o)
}

// mayHaveSymbolMethod reports whether o has a function under a computed key, such as Symbol.iterator.
func (c *checker) mayHaveSymbolMethod(o *object) bool {
	return o.keyed && slices.ContainsFunc(c.load(&o.element).objects.all(), func(o *object) bool { return o.function != nil })
}

// asText checks a value that becomes text.
func (c *checker) asText(n tree.Node, value shape) { c.asScalar(n, value, isString) }

// asNumber checks a value that is computed with, or ordered.
func (c *checker) asNumber(n tree.Node, value shape) { c.asScalar(n, value, isNumber) }

// asTerm checks one side of a +, which is meant as a number if the other is one.
func (c *checker) asTerm(n tree.Node, value, other shape) {
	if other.has(isNumber) && (other.only(isNumber) || other.from == nil) && value.onlyObjects((*object).isPlain) {
		c.asNumber(n, value)
	} else {
		c.asText(n, value)
	}
}

func (c *checker) asScalar(n tree.Node, value shape, want flags) {
	if value.objects == nil {
		return
	}
	if want == isNumber && value.onlyObjects(func(o *object) bool { return o.function != nil }) && !c.isInspected(n) {
		c.report(c.at(n), codeObject, false, "call it, with (…)", "%s, which is not a number", c.is(n, value))
		return
	}
	as, becomes := "text", `which as text is "[object Object]"`
	if want == isNumber {
		as, becomes = "a number", "which is not a number"
	}
	inner := value
	if isListShape(value) {
		inner = c.elements(value)
	}
	if c.pending(n, inner, true, "uses it as", as) || !inner.onlyObjects(c.printsAsObject) || c.isInspected(n) {
		return
	}
	fields, named := c.fieldsThat(value, c.lastName(n), func(s shape) bool { return s.only(want) || want == isString && s.only(scalar) })
	// An answer that was parsed from a tool's text still serves as that text.
	whole := want == isString && slices.ContainsFunc(value.objects.all(), func(o *object) bool { return o.whole })
	if whole && !named && (value.has(guessed) || c.here.idle) { // The latter as in try { JSON.parse(r) }.
		return
	}
	hint := "use one of its fields, or JSON.stringify it if all of it is wanted as text"
	if want == isNumber && !named { // An id is no amount.
		fields = lists.Filter(fields, func(read string) bool { return !suggest.IsHandle(read[1:]) })
	}
	around, _ := c.path[len(c.path)-1].(*tree.Binary)
	switch {
	case isListShape(value) && want == isNumber && around != nil && around.Op.IsOrder():
		hint = c.meant(n, ".length")
	case isListShape(value) && want == isNumber:
		hint = "use a field of one element, the sum of such a field, or its length if a count is meant"
	case isListShape(value):
		hint = "map its elements to text first, by the fields that are meant; JSON.stringify it only for a program to read"
	case named || want == isNumber && len(fields) > 0:
		hint = c.meantIn(n, value, fields...)
	case want == isNumber:
		hint = "use one of its fields"
	case fields != nil:
		// A text is most often for a person to read.
		fields = putFirst(fields, func(read string) bool { return !suggest.IsHandle(read[1:]) })
		hint = "use one field, or JSON.stringify it if all of it is wanted as text; " + c.meantIn(n, value, fields...)
	}
	if want == isNumber {
		hint = sentences(hint, suggest.BesideZone(c.fieldsOf(value)))
	}
	c.report(c.at(n), codeObject, value.certain() && !whole, hint, "%s, %s", c.is(n, value), becomes).value = n
}

// judgeSum checks a tool's value that is added to a total which starts as a number, and so becomes text.
func (c *checker) judgeSum(leftNode tree.Node, left shape, n tree.Node, right shape) {
	if chain, ok := leftNode.(*tree.Binary); ok && !chain.Op.ShortCircuits() || left.from != nil || left.has(isUnknown) {
		return // It may be text that is being built.
	}
	if held := c.cellOf(leftNode); held != nil && held.uses&appended != 0 {
		return
	}
	if _, goesOn := c.parent(c.path[len(c.path)-1]).(*tree.Binary); !goesOn && right.only(isString) && !right.listed() && !right.inspected() {
		hint := toNumberHint
		if right.has(isUndefined) {
			hint += "; it may be missing, which would give NaN, so write Number(… ?? 0)"
		}
		c.report(c.at(n), codeSum, false, hint, "%s, so + joins it to the number as text", c.is(n, right)).value = n
	}
}

// listsKeys checks a value whose own keys are read.
func (c *checker) listsKeys(n tree.Node, value shape, by string) {
	if value.noteRead(); value.objects == nil || c.pending(n, value, true, "reads its fields with", by) {
		return
	}
	if value.onlyObjects((*object).isCollection) && !c.isInspected(n) {
		c.report(c.at(n), codeMethod, false, "use its own keys(), values() or entries(), or Object.fromEntries for a Map",
			"%s, in which %s finds nothing", c.is(n, value), by)
	}
}

// asJSON checks the value of n, which becomes JSON, for the parts that would be lost. A nil n means the
// arguments of the call at hand. It looks at the nearest parts only, so that many uses of one large value cost little.
func (c *checker) asJSON(n tree.Node, value shape, where string) {
	c.visited = c.visited[:0]
	c.partAsJSON(n, "", value, where)
}

func (c *checker) partAsJSON(n tree.Node, key string, value shape, where string) {
	const mostObjects = 64
	if slices.ContainsFunc(value.objects.all(), func(o *object) bool { return o.promise != nil || o.isLostInJSON() }) && c.lost(n, key, value, where) {
		return
	}
	for _, o := range value.objects.all() {
		if o.unexpanded || len(c.visited) >= mostObjects || slices.Contains(c.visited, o) || !o.isPlain() && !o.isList() {
			continue
		}
		if c.visited = append(c.visited, o); c.look(o).field("toJSON") != nil {
			continue
		}
		if c.load(&o.element).objects != nil {
			c.partAsJSON(n, key, o.element.shape, where)
		}
		for i, f := range o.fields.values[:min(len(o.names()), mostObjects)] {
			// Of an instance's fields, the getters and the private ones have no node, and JSON leaves them out.
			if c.isCaught(f.node) {
				c.report(place{c.here, f.node, ""}, codeJSON, false, "take its message", "an error in %s loses its message as JSON", c.destination(n, where))
			} else if held := c.load(&f.cell); held.objects != nil && (f.node != nil || !o.isInstance()) {
				if o.keyed && o.schema == nil { // It may have been replaced.
					held = c.join(held, o.element.shape)
				}
				c.partAsJSON(n, o.names()[i], held, where)
			}
		}
		c.spend(1 + min(len(o.names()), mostObjects)/4)
	}
}

func (o *object) isLostInJSON() bool { return o.isCollection() || o.kind == iteratorKind }

// lost reports a promise, a Map, a Set or an iterator under a key of what becomes JSON, and says whether it was a promise.
func (c *checker) lost(n tree.Node, key string, value shape, where string) bool {
	if where = c.destination(n, where); c.pending(n, value, !value.has(nullish), "puts it in", where+", where it becomes {}") {
		return true
	}
	if value.onlyObjects(func(o *object) bool { return o.isLostInJSON() && !o.inspected }) {
		hint, first := "make a list with [...value]", value.objects.all()[0]
		if first.kind == mapKind && c.keys(first).objects == nil { // An object as a key would become "[object Object]".
			hint += ", or an object with Object.fromEntries"
		}
		if slices.ContainsFunc(c.load(&first.element).objects.all(), (*object).isLostInJSON) {
			hint += "; convert each Map or Set that it holds too"
		}
		c.report(place{c.here, n, key}, codeJSON, false, hint, "%s in %s becomes {} as JSON", c.describe(value), where)
	}
	return false
}

// destination completes where, for the arguments of the call at hand.
func (c *checker) destination(n tree.Node, where string) string {
	if n == nil {
		where += cmp.Or(c.tool(c.here.step.Tool).name, "a call")
	}
	return where
}

// isCaught reports whether n is what a catch was given, or the reason of a failure in Promise.allSettled. It is then an
// Error, unless the script throws or rejects with values of its own.
func (c *checker) isCaught(n tree.Node) bool {
	caught := false
	if held := c.cellOf(n); held != nil {
		caught = held.caught && !held.reassigned
	} else if m, ok := n.(*tree.Member); ok && m.Name == "reason" {
		base, _ := c.peek(m.Object)
		caught = base.onlyObjects(func(o *object) bool { return o.builtIn && o.field("reason") != nil })
	}
	return caught && !c.mentions("throw", "reject")
}

// node gives the expression of argument i, or else the whole call.
func (b *call) node(i int) tree.Node {
	if i < len(b.nodes) && i < len(b.fixed) {
		return b.nodes[i]
	}
	return b.site
}

// receiver gives the expression of the subject.
func (b *call) receiver() tree.Node {
	if n, ok := b.site.(*tree.MethodCall); ok && b.isMethod {
		return n.Method.Object
	}
	return b.node(0)
}

// judgeBuiltin checks the inputs of a built-in.
func (c *checker) judgeBuiltin(b *call, gives *js.Result) {
	first, node := b.at(0), b.node(0)
	switch b.name {
	case "Array.isArray", "Number.isFinite", "Number.isInteger", "isNaN", "isFinite":
		c.inspect(node, first)
	case "Number.isNaN":
		if first.known() && !first.has(isNumber) && !c.here.helper && !c.isInspected(node) {
			c.report(c.at(node), codeFixed, false, "test Number(…) of it", "%s, so Number.isNaN is always false of it", c.is(node, first))
		}
	case "Object.hasOwn":
		c.probe(first, b.at(1))
	case "hasOwnProperty":
		c.probe(b.subject, first)
	case "Object.keys", "Object.values", "Object.entries":
		c.listsKeys(node, first, b.name)
	case "JSON.stringify":
		if replacer := b.at(1); !replacer.known() && !replacer.has(isUnknown) {
			c.asJSON(node, first, "JSON.stringify")
		}
	case "sort", "toSorted":
		if !b.given(0) {
			c.judgeSort(b)
		}
	case "String", "JSON.parse", "encodeURIComponent", "encodeURI", "decodeURIComponent", "btoa", "atob", "test", "exec", "Date.parse":
		if c.asText(node, first); b.name == "test" {
			c.judgeTest(b)
		}
	case "Number", "parseFloat":
		c.asNumeral(node, first)
	case "parseInt", "Date":
		if c.asNumber(node, first); b.name == "Date" && len(b.fixed) == 1 && c.isSeconds(operand{node, first}) && !c.sortsBy(node) {
			c.takenForMilliseconds(operand{node, first}, "a Date")
		}
	case "concat":
		if isListShape(b.subject) && b.subject.from != nil && isWholeAnswer(first) && first.from.tool == b.subject.from.tool && first.onlyObjects((*object).isPlain) && !c.isLike(first, c.elements(b.subject)) {
			c.report(c.at(node), codeList, false, "pass its list, as is done for the other", "%s, which concat adds as one element", c.is(node, first))
		}
	case "join":
		c.asText(b.receiver(), b.subject)
	case "Array.from":
		if _, sized := c.get(first, "length"); !sized {
			c.iterate(node, first)
		}
	case "includes", "indexOf", "lastIndexOf", "has", "get":
		c.judgeSearch(b)
	default:
		if strings.HasPrefix(b.name, "Math.") {
			c.judgeMath(b)
		} else if !b.isMethod && gives.Mentions(func(r *js.Result) bool { return r.Form == js.FormElement }) && b.name != "Iterator.from" {
			if element := c.iterate(node, first); b.traits.Looks.Arg(0) == js.AtEntryKeys {
				c.judgeEntries(b, element)
			}
		}
	}
	if b.isMethod && b.subject.only(isString) && !strings.HasPrefix(b.name, "toLocale") {
		if c.asText(node, first); gives.Form == js.FormBoolean || b.name == "indexOf" {
			c.judgeCase(b.receiver(), node)
		}
	}
}

// isLike reports whether a value has at least half of the fields of another.
func (c *checker) isLike(value, other shape) bool {
	has, wanted := c.fieldsOf(value), c.fieldsOf(other)
	return wanted != nil && 2*len(lists.Filter(wanted, func(name string) bool { return slices.Contains(has, name) })) >= len(wanted)
}

// judgeEntries checks that the elements from which a built-in makes a Map or an object are pairs.
func (c *checker) judgeEntries(b *call, element shape) {
	if _, hasFirst := c.get(element, "0"); element.known() && !hasFirst && !element.inspected() && element.onlyObjects((*object).isPlain) {
		c.report(c.at(b.node(0)), codeList, false, "map each to a pair first, as in list.map(item => [item.…, item])",
			"%s takes [key, value] pairs, and is given elements that are %s", b.name, c.describe(element))
	}
}

// judgeMath checks the arguments of a function of Math.
func (c *checker) judgeMath(b *call) {
	first, node := b.at(0), b.node(0)
	if len(b.fixed) == 1 && (b.name == "Math.max" || b.name == "Math.min") && isListShape(first) && !c.isInspected(node) {
		hint := "spread it: " + b.name + "(...list)"
		if c.elements(first).onlyObjects((*object).isPlain) {
			hint = "spread one field of its elements: " + b.name + "(...list.map(item => item.…))"
		} else if c.elements(first).only(isString) {
			hint = "make numbers of its elements, with Number or Date.parse, and " + hint
		}
		if !c.pending(node, c.elements(first), true, "uses it as", "a number") {
			c.report(c.at(node), codeObject, false, hint, "%s, which is not a number", c.is(node, first)).value = node
		}
		return
	}
	for i, arg := range b.fixed {
		c.asOperand(b.node(i), arg)
	}
	c.asOperand(b.site, b.rest)
}

// judgeCallback checks what a built-in's callback returns.
func (c *checker) judgeCallback(b *call, callee, returned shape) {
	at, asks := c.at(b.site), b.traits.Callback.Asks
	tests, sorts := asks == js.AsksWhether, asks == js.AsksOrder
	promises, maps := returned.onlyObjects((*object).isPromise), b.name == "map" || b.name == "flatMap" || b.name == "Array.from"
	switch {
	case returned.flags == isVoid && returned.objects == nil && asks == js.AsksTotal:
		c.report(at, codeCallback, false, "end it with a return of the new total", "the callback of %s returns nothing", b.name)
	case returned.flags == isVoid && returned.objects == nil && (asks != 0 || maps && c.isKept(b.site)):
		c.report(at, codeCallback, false, "add return, or leave out the braces; to give an object, write ({ … })", "the callback of %s returns nothing", b.name)
	case maps && b.isMethod && callee.onlyObjects(func(o *object) bool { return o.function != nil && strings.HasSuffix(o.name, "parseInt") }):
		c.report(at, codeCallback, false, "pass text => parseInt(text, 10)", "%s also passes the index, which parseInt takes for the base", b.name)
	case asks == js.AsksTotal && !b.given(1):
		c.judgeTotal(b, callee)
	case maps:
		for _, o := range returned.objects.all() {
			if o.promise != nil {
				o.mapped = true
			}
		}
	case promises && (tests || sorts):
		c.asyncTest(b, tests && !returned.has(nullish) && returned.objects.all()[0].calls())
	case promises && b.name == "forEach" && (c.isAwaited(b.site) || slices.ContainsFunc(callee.objects.all(), func(o *object) bool { return o.function != nil && o.changesLate })):
		c.report(at, codeAwait, false, "use for…of, with continue in place of each return; await Promise.all(list.map(…)) will do only if no turn updates what another does, such as a total",
			"forEach does not wait for an async callback, so the lines after it run first")
	case sorts && returned.only(isBoolean):
		c.report(at, codeCallback, false, "return a number: a - b for numbers, or a.localeCompare(b) for texts and dates; swap a and b to put the largest first", "the callback of %s returns true or false, which never puts an element first", b.name)
	}
}

// asyncTest reports a built-in that is given an async function to test or order its elements with.
func (c *checker) asyncTest(b *call, sure bool) {
	c.report(c.at(b.site), codeAwait, sure, "work out the answers first, with await Promise.all(list.map(…)), or use for…of",
		"%s does not wait for an async callback, and takes its promise for the answer", b.name)
}

// isAsync reports whether a value is an async function.
func isAsync(value shape) bool {
	return value.onlyObjects(func(o *object) bool {
		return o.function != nil && (o.wrapped != nil && o.instance == nil || o.routine != nil && o.routine.Detached)
	})
}

// isKept reports whether the value of n is put to use, and does not merely end a statement or a function.
func (c *checker) isKept(n tree.Node) bool {
	switch c.parent(n).(type) {
	case nil:
		s := c.here.step
		return s == nil || s.Verb != graph.Let || s.Var.Read || s.Wait != ""
	case *tree.Object, *tree.Member, *tree.Let, *tree.Assign:
		return true
	}
	return false
}

// isAwaited reports whether n is all that a step waits for.
func (c *checker) isAwaited(n tree.Node) bool {
	s := c.here.step
	return s != nil && s.Wait != "" && s.Value != nil && s.Value.Root == n
}
