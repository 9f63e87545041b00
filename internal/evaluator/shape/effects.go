package shape

import (
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find the code that runs without an error, and does not do what it looks as if it did.

// judgeDiscard checks the call of a built-in method, for one that changes nothing and whose result is dropped.
func (c *checker) judgeDiscard(b *call) {
	if b.traits.Changes != 0 || c.here.idle || !c.isDiscarded(b.site) || !isListShape(b.subject) && !b.subject.only(isString) {
		return
	}
	// A callback may be there for what it does, unless it is asked something and does nothing.
	if callback := b.traits.Callback; callback != nil && !b.at(callback.At).only(scalar) && b.given(callback.At) {
		isPure := func(o *object) bool { return o.function != nil && o.code != nil && !o.changes }
		if callback.Asks == 0 || b.traits.Gives.Form != js.FormList || !b.at(callback.At).onlyObjects(isPure) {
			return
		}
	}
	hint := "assign its result"
	if held := c.cellOf(b.receiver()); b.name == "slice" && isListShape(b.subject) {
		hint += " to keep that part; to remove it, use splice"
	} else if held != nil && held.first == nil && b.subject.only(isString) {
		hint += "; to change each element of a list, make a new list with map"
	}
	c.report(c.at(b.site), codeNoEffect, false, hint, "%s gives a new value and leaves %s as it is, but that value is not used", b.name, c.subject(b.receiver(), shape{}))
}

// isDiscarded reports whether n is a statement by itself.
func (c *checker) isDiscarded(n tree.Node) bool {
	switch parent := c.parent(n).(type) {
	case nil:
		s := c.here.step
		return s != nil && s.Verb == graph.Let && s.Value.Root == n && !s.Var.Read && s.Wait == "" && tree.IsGenerated(s.ID)
	case *tree.Block:
		return parent.Statements[len(parent.Statements)-1] != n || c.isDiscarded(parent)
	case *tree.If:
		return parent.Test != n && c.isDiscarded(parent)
	case *tree.ForOf:
		return parent.Body == n
	case *tree.Loop:
		return parent.Body == n
	}
	return false
}

// judgeName checks the variable that a call's answer is given. One with the name of the answer's id, whose fields are
// never read, was likely meant to be that id: const id = await send(…), for const { id } = ….
func (c *checker) judgeName(s *graph.Step, answer shape) {
	o := sole(answer, js.ObjectKind)
	if o == nil || answer.from == nil || answer.from.read || !s.Var.Read || s.Each != nil || s.Detached || tree.IsGenerated(s.ID) {
		return
	}
	name := tree.ScriptName(s.ID)
	if f := c.look(o).field(name); f != nil && c.load(&f.cell).only(isString|isNumber) && suggest.IsHandle(name) && !suggest.SharesWord(name, answer.from.name) {
		c.report(place{context: c.here}, codeWhole, false, "if only that field is wanted, write `{ "+name+" }`",
			"`%s` is the whole answer of %s, %s, and not its field %s", name, answer.from.name, c.describe(answer), quote(name)).unlessRead = answer.from
	}
}

// noteRead notes that the script reads the fields of a value, or that a finding tells of them.
func (s shape) noteRead() {
	for _, o := range s.objects.all() {
		if o.from != nil {
			o.from.read = true
		}
	}
}

// unstarted reports an update of a place that has no value to start from, and says whether it did. The caller
// must then store only [spoiled], so that the place still has none in the next pass.
func (c *checker) unstarted(target tree.Node, old shape) bool {
	if old.flags&^guessed != isUndefined || old.objects != nil || old.from != nil || c.here.helper {
		return false
	}
	name := "this entry"
	if c.spell(target) != "" {
		name = c.subject(target, old)
	}
	c.report(c.at(target), codeStart, false, "where it has none, first set it to 0 or [], or whatever it starts from", "%s is never given a first value, so it is undefined here", name)
	return true
}

// startsEmpty reports whether n is an entry of an object or a Map, or a variable that is declared without a value.
func (c *checker) startsEmpty(n tree.Node) bool {
	switch n := n.(type) {
	case *tree.Member:
		return n.Computed != nil
	case *tree.MethodCall:
		return n.Method.Name == "get"
	}
	held := c.cellOf(n)
	return held != nil && tree.IsNullish(held.first)
}

// spoiled is what an update makes of no value. Nothing is sure that rests on it.
var spoiled = shape{flags: guessed}

// judgeTotal checks a reduce that has no first value, and so starts from the first element.
func (c *checker) judgeTotal(b *call, callee shape) {
	element := c.elements(b.subject)
	isNoNumber, isRecord := element.onlyObjects(c.printsAsObject), element.from != nil && element.onlyObjects((*object).isPlain)
	if !isNoNumber && !isRecord || len(callee.objects.all()) != 1 {
		return
	}
	f := callee.objects.all()[0].function
	if f == nil || f.code == nil || len(f.code.Params) == 0 {
		return
	}
	isTotal := func(n tree.Node) bool { local, ok := n.(*tree.Local); return ok && local.Binding == f.code.Params[0] }
	// merges tells a callback that means to write into the first record, as with total[key] += item[key].
	merges := func(n tree.Node) bool {
		entry, ok := n.(*tree.Member)
		_, isWhole := n.(*tree.Global) // as in Object.entries(item)
		return isWhole && tree.Describe(n) == "Object" || ok && entry.Computed != nil && !isTotal(entry.Object)
	}
	groups := func(n tree.Node) bool {
		entry, ok := missing.TargetOf(n).(*tree.Member)
		return ok && entry.Computed != nil && isTotal(entry.Object)
	}
	adds := func(n tree.Node) bool {
		sum, ok := n.(*tree.Binary)
		return ok && isArithmetic(sum.Op) && isTotal(sum.Left)
	}
	inspects := func(n tree.Node) bool { unary, ok := n.(*tree.Unary); return ok && unary.Op == tree.TypeOf }
	code := body{node: f.code.Body}
	if (isNoNumber && c.search(code, adds) || isRecord && c.search(code, groups) && !c.search(code, merges)) && !c.search(code, inspects) {
		c.report(c.at(b.site), codeStart, false, "give it a first value after the callback, such as 0 for a sum or {} for groups", "%s has no first value, so its total starts as the first element, which is an object", b.name)
	}
}

// judgeSort checks a sort without a comparator, which goes by the elements' text.
func (c *checker) judgeSort(b *call) {
	element := c.elements(b.subject)
	around := c.parent(b.site)
	if call, ok := around.(*tree.MethodCall); ok {
		around = call.Method
	}
	switch next, _ := around.(*tree.Member); {
	case !isListShape(b.subject) || next != nil && (next.Name == "join" || next.Name == "stringify"): // Any order will do for a key.
	case element.only(isNumber) && !c.mentions("getFullYear", "getUTCFullYear", "year", "getTime"): // Those are all of one length.
		c.report(c.at(b.site), codeCallback, false, "pass (a, b) => a - b", "%s without a comparator orders numbers as text, so 10 comes before 9", b.name)
	case element.onlyObjects(c.printsAsObject):
		c.report(c.at(b.site), codeCallback, false, "pass a comparator, such as (a, b) => a.id - b.id", "%s without a comparator leaves objects in their order", b.name)
	}
}

// judgeCount checks the read n of a list's length, for a list of answers to a test that was meant to choose among them.
func (c *checker) judgeCount(n *tree.Member, base shape) {
	if call, ok := n.Object.(*tree.MethodCall); ok && call.Method.Name == "map" && isListShape(base) && c.elements(base).only(isBoolean) {
		c.report(c.at(call), codeNoEffect, false, "use filter", "map keeps every element, so this length counts them all")
	}
}

// judgeQuotes checks a string, for a ${…} that names one of the script's variables. It leaves alone a script that fills
// in such strings itself, and a string that looks like a file or a command.
func (c *checker) judgeQuotes(text string) {
	_, rest, _ := strings.Cut(text, "${")
	name := rest[:max(strings.IndexAny(rest, ".}[( "), 0)]
	if _, inTemplate := c.parent(nil).(*tree.Intrinsic); inTemplate || !tree.IsIdentifier(name) || strings.ContainsAny(text, "\n\"<;=`|\\") || c.mentions("replace", "replaceAll", "split") {
		return
	}
	if words := c.wordsLike(name); len(words) > 0 && !words[0].Dotted {
		c.report(place{context: c.here, key: text}, codeQuotes, false, "if it is to be filled in here, put the string in backticks", "${%s…} is in plain quotes, so it stays as it is written", name)
	}
}
