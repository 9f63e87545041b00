package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// judgeRead checks the read of a named property. present reports whether base may have it.
func (c *checker) judgeRead(n *tree.Member, base shape, present bool) {
	if c.hasPromises && c.unsettled(n, base, "reads its field") {
		return
	}
	switch base.noteRead(); {
	case base.has(isUnknown) && base.objects != nil && base.from != nil:
		c.absentOrUnknown(n, base)
	case present && base.from != nil && c.pass > 1:
		c.found = append(c.found, c.at(n))
		c.noteVariants(n, base)
	case present:
	case base.known():
		c.absent(n, base)
	default:
		c.void(n, base)
	}
}

// lengthOfDictionary reports the read n of the length of a tool's object whose keys are data, and whose values are objects or lists. It says whether it did.
func (c *checker) lengthOfDictionary(n *tree.Member, base, value shape) bool {
	isDictionary := func(o *object) bool { return c.look(o).isPlain() && o.keyed && len(o.names()) == 0 }
	if base.from == nil || !value.known() || value.has(scalar|isUnknown) || !base.onlyObjects(isDictionary) || c.isInspected(n.Object) || c.links().ListsKeys() {
		return false
	}
	c.report(c.at(n), codeField, false, suggest.CountKeys, "%s", c.lacks(n, base)).absent = true
	return true
}

// uncalled reports a method that stands where its result was meant to.
func (c *checker) uncalled(n *tree.Member, base shape) {
	used := false
	switch parent := c.parent(n).(type) {
	case nil:
		used = c.here.step != nil && (c.here.step.Verb == graph.Call || base.only(scalar)) && !c.isTested(n)
	case *tree.Function, *tree.Object, *tree.Let, *tree.Assign:
		used = base.only(scalar) && !c.isTested(n)
	case *tree.Intrinsic:
		used = parent.Form == tree.Text
	case *tree.Binary:
		used = computesOrCompares(parent.Op) && !c.isTested(n)
	case *tree.Member:
		used = parent.Object == n && !slices.Contains([]string{"call", "apply", "bind", "name"}, parent.Name)
	case *tree.MethodCall:
		used = parent.Method.Object == n && !slices.Contains([]string{"call", "apply", "bind"}, parent.Method.Name)
	}
	if !used || c.isInspected(n.Object) {
		return
	}
	if (base.only(scalar) || base.onlyObjects(func(o *object) bool { return !o.isPlain() && o.isCharted() })) && slices.Contains(methodsOf(base), n.Name) {
		hint := "call it: " + n.Name + "(…)"
		if isListShape(base) && suggest.IsAnyList(n.Name) { // as in page.entries
			hint = "it is the list itself, so use it as it is, unless you mean to " + hint
		}
		c.report(c.at(n), codeMethod, false, hint, "%s, whose method %s is not called", c.is(n.Object, base), quote(n.Name))
	}
}

// unsettled reports the use of a member that a promise's value may have, and the promise has not.
func (c *checker) unsettled(n *tree.Member, base shape, use string) bool {
	return slices.ContainsFunc(base.objects.all(), func(o *object) bool {
		if !o.isPromise() {
			return false
		}
		_, has := c.property(o, n.Name)
		return !has
	}) && c.pending(n, base, true, use, quote(n.Name))
}

const voidHint = "return a value from the function; forEach gives none, and map gives a list"

// void reports the use of a member of what a function does not return.
func (c *checker) void(n *tree.Member, base shape) {
	if base.has(isVoid) && !base.has(isUnknown|isNull) && !n.Optional && !base.known() {
		c.report(c.at(n), codeCallback, false, voidHint,
			"%s comes from a function that returns nothing, so it has no %s", c.subject(n.Object, base), quote(n.Name))
	}
}

// fieldsOf lists the names that a value's plain objects have.
func (c *checker) fieldsOf(value shape) (names []string) {
	for _, o := range value.objects.all() {
		if c.spend(4 * len(c.look(o).names())); o.isPlain() {
			names = append(names, o.names()...)
		}
	}
	if len(value.objects.all()) > 1 {
		slices.Sort(names)
	}
	return slices.Compact(names)
}

// isClosed reports whether a value can have no properties but those that are known.
func isClosed(value shape) bool {
	return !value.has(guessed) && !slices.ContainsFunc(value.objects.all(), func(o *object) bool { return o.open })
}

// isGiven reports whether a value is a part of the input or of a session's variable, and so has the fields that were seen.
// An answer may have more than its open schema lists, or than the last one had.
func (c *checker) isGiven(value shape) bool {
	return value.from != nil && value.from.variable && !value.inspected() && !c.here.helper && !c.here.idle &&
		value.onlyObjects(func(o *object) bool { return o.schema != nil && o.schema.complete })
}

// flagsOf gives those of a value's fields that are true or false.
func (c *checker) flagsOf(value shape, names []string) []string {
	return lists.Filter(names, func(name string) bool { field, _ := c.get(value, name); return field.only(isBoolean) })
}

// isMapped reports whether n is a loop's or a callback's element that one literal of the script's has made, and so has no optional fields.
func (c *checker) isMapped(n tree.Node, value shape) bool {
	held := c.cellOf(n)
	return held != nil && held.first == nil && value.from == nil && len(value.objects.all()) == 1 && isClosed(value) && !c.here.helper && !c.here.idle && !value.inspected() &&
		value.onlyObjects(func(o *object) bool { return o.isPlain() && !o.builtIn && len(o.names()) > 1 })
}

// absent judges the read of a property that base is not known to have.
func (c *checker) absent(n *tree.Member, base shape) {
	names, use := c.fieldsOf(base), c.usesOf(n, base.from != nil)
	near, inspected := suggest.Slip(n.Name, names), c.isInspected(n.Object) || isProbed(base, n.Name)
	allowed := c.allowsAbsence(n, base, use) || inspected
	slip := near != ""
	if !slip && base.from != nil {
		near = suggest.Unprefixed(n.Name, c.flagsOf(base, names))
	}
	if c.wasGiven(base, n.Name) || !inspected && (near == "" && (c.madeUpSuccess(n, base) || c.keptWithoutSuccess(n, base)) || c.madeUpPaging(n, base, near)) {
		return
	}
	if near == "" && (inspected || (allowed || c.here.conditional) && suggest.IsComplaint(n.Name)) || c.hasFallback(n, base, near) || c.triesBoth(c.parent(c.wholeChain(n)), n) || c.alsoTestsSuccess(n, base) {
		return
	}
	// The script's own objects lack optional fields by design, and open ones may have anything.
	strict := base.declared() && isClosed(base)
	var fix repair
	if near == "" {
		fix = c.repair(n, base, use)
	} else {
		fix = c.respelt(n, base, near, use)
	}
	if allowed && c.triesRepair(n, fix) {
		return
	}
	// A weak finding is of a field that the script can do without, and that may be there for another answer or another call.
	weak := near == "" && allowed && (c.here.helper || !strict && (!isCount(n.Name) || !fix.telling))
	ofList := weak && !c.here.helper && isListShape(base) && (use&asList != 0 || c.holds(n.Name)(c.elements(base)))
	unseen := near == "" && !strict && !fix.telling && (use&needed == 0 || !isClosed(base) && (allowed || !c.isGiven(base)))
	var effect string
	if weak && (fix.reads == nil && !ofList || base.from == nil || n.Name == "length") || unseen && c.mayBeOptional(n, base, allowed || use&optional != 0) {
		if effect = c.effectOnPicks(n, base); effect == "" {
			return
		}
		weak, unseen = false, true
	}
	fix.hint = sentences(fix.hint, c.cautionFor(n, base, fix))
	message, lead := c.lacks(n, base), "its fields are "
	if unseen && base.from != nil && !base.from.seen {
		message += ", and has never given one"
	}
	message += effect
	if unseen && base.from != nil && (base.from.seen || effect != "") {
		lead = "unless only some answers have it, use the field that holds the same thing, but take none that is only like it; it has "
	}
	if fix.hint == "" {
		fix.hint = lead + listOf(likeFirst(names, n.Name, mostListed), func(name string) string { return c.outline(base, name, n.Name) })
	}
	harmless := allowed || use&(handed|needed) == handed
	if number, isField := n.Object.(*tree.Member); isField && isCount(n.Name) && base.only(isNumber|isBoolean) && !c.here.helper && use&needed == 0 {
		harmless = len(c.wordsLike(number.Name)) != 1 // A number's length is no optional field, but the script may also try the number itself.
	}
	r := c.report(c.at(n), codeField, strict && (slip || !harmless && base.certain()), fix.hint, "%s", message)
	r.value = n.Object
	if r.absent, r.tested, r.weak = true, allowed && near == "", weak; harmless {
		r.instead = fix.reads
	}
	if near != "" && (allowed || c.here.conditional) && base.from != nil && base.from.variable { // A script may serve inputs of several forms.
		r.instead, r.weak = fix.reads, true
	}
}

// LackedField gives the field that a finding's message says a value does not have, or "".
func LackedField(message string) string {
	_, rest, _ := strings.Cut(message, ` no field "`)
	field, _, _ := strings.Cut(rest, `"`)
	return field
}

// lacks says that base has no field n, in a way that [LackedField] can read.
func (c *checker) lacks(n *tree.Member, base shape) string {
	switch base.noteRead(); {
	case base.from == nil || base.from.seen:
		return fmt.Sprintf("%s, which has no field %s", c.is(n.Object, base), quote(n.Name))
	case isClosed(base):
		return fmt.Sprintf("this part of the answer of %s has no field %s", base.from.name, quote(n.Name))
	}
	return fmt.Sprintf("%s declares no field %s in this part of its answer", base.from.name, quote(n.Name))
}

// triesRepair reports whether the script falls back, where the field n is absent, on one that its repair would offer.
func (c *checker) triesRepair(n *tree.Member, fix repair) bool {
	isOffered := func(part tree.Node) bool {
		name, ok := readsFrom(part, n.Object)
		return ok && name != "" && slices.ContainsFunc(fix.reads, func(read string) bool {
			// The same name further in must itself be read, since the part that holds it has other uses.
			return strings.HasPrefix(read+".", access(name)+".") && (read != access(name)+access(n.Name) || c.links().ReadsElsewhere(n))
		})
	}
	others := c.testedBeside(n)
	if choice, ok := c.parent(c.wholeChain(n)).(*tree.If); ok && choice.Test == c.wholeChain(n) {
		others = []tree.Node{choice.Else}
	}
	return fix.reads != nil && slices.ContainsFunc(others, func(other tree.Node) bool { return c.search(body{node: other}, isOffered) })
}

// absentOrUnknown judges a read from what may be a tool's object, or something unknown. Only a near miss shows.
func (c *checker) absentOrUnknown(n *tree.Member, base shape) {
	base.flags = base.flags&^isUnknown | guessed
	if _, present := c.get(base, n.Name); !present && suggest.Slip(n.Name, c.fieldsOf(base)) != "" {
		c.absent(n, base)
	}
}

func isListShape(s shape) bool { return s.onlyObjects((*object).isList) }

func isCount(name string) bool {
	return name == "length" || name == "size" || name == "count" || suggest.Slip(name, []string{"length"}) != ""
}

// judgeCall checks the call of a named method. present reports whether base may have it.
func (c *checker) judgeCall(call *tree.MethodCall, base shape, present bool) {
	n := call.Method
	if c.hasPromises && c.unsettled(n, base, "calls its method") {
		return
	}
	if !base.known() {
		if js.IsMutator(n.Name) && !n.Optional && !c.here.idle && c.startsEmpty(n.Object) {
			c.unstarted(n.Object, base)
		}
		c.void(n, base)
		return
	}
	// Data has no methods, so a schema need not be closed. Nor has a dictionary those of a list.
	isData := func(o *object) bool {
		return o.isPlain() && o.field(n.Name) == nil && !c.tampered(o, n.Name) && !c.mayHoldFunctions(o)
	}
	if present && (!base.onlyObjects(isData) || inherits(js.ObjectKind, n.Name)) || call.Optional || c.isInspected(n.Object) || isProbed(base, n.Name) || wasTested(base, n.Name) {
		return
	}
	if slices.ContainsFunc(base.objects.all(), c.mayHoldFunctions) {
		return
	}
	sure := base.certain()
	// A list that is made of a Set or a Map is a copy, so to change that would do nothing.
	addsToCollection := base.onlyObjects((*object).isCollection) && (n.Name == "push" || n.Name == "unshift" || n.Name == "splice")
	if isListMethod(n.Name) && !addsToCollection {
		c.notAList(n.Object, c.at(n), base, sure, n.Name)
		return
	}
	takes := func(s shape) bool {
		_, present := c.get(s, n.Name)
		return present && s.known() && !s.onlyObjects((*object).isPlain)
	}
	hint := "check which value it is called on"
	if js.StringKind.Methods[n.Name] != nil && c.mayBeMeantAsText(base, n.Name) {
		hint = c.textHint(n.Object, base)
	} else if inner, _ := c.fieldsThat(base, c.lastName(n.Object), takes); inner != nil {
		hint = c.meantList(n.Object, base, inner, n.Name)
	} else if near := suggest.Slip(n.Name, methodsOf(base)); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if other := elsewhere[n.Name]; slices.Contains(methodsOf(base), other) {
		if hint = fmt.Sprintf("did you mean %q?", other); other == "add" {
			hint += " It takes one element at a time"
		}
	} else if base.only(scalar) && js.StringKind.Methods[n.Name] != nil {
		hint = "use it as " + c.describe(base) + "; String(…) only spells it out"
	} else if base.only(scalar) && js.NumberKind.Methods[n.Name] != nil {
		hint = toNumberHint
	} else if base.only(isNumber) && dateKind.Methods[n.Name] != nil {
		hint = "make it a date first; new Date(…) takes milliseconds, so multiply seconds by 1000"
	} else if base.only(scalar) && dateKind.Methods[n.Name] != nil {
		hint = "make it a date first, with new Date(…)"
	} else if names := methodsOf(base); len(names) > 0 && len(names) <= 2*mostListed {
		hint = "its methods are " + strings.Join(names, ", ")
	}
	c.report(c.at(n), codeMethod, sure, hint, "%s, which has no method %s", c.is(n.Object, base), quote(n.Name)).value = n.Object
}

// elsewhere maps a method of one kind of value to the one that does its job for another.
var elsewhere = map[string]string{"append": "push", "add": "push", "push": "add", "has": "includes"}

const toNumberHint = "make it a number first, with Number(…), once it has no unit or thousands separator"

// mayBeMeantAsText reports whether a script that uses a string's member on a value may want the JSON text
// that it was parsed from, as with a file. To offer one of its strings then would lose the rest.
func (c *checker) mayBeMeantAsText(value shape, member string) bool {
	if value.from == nil || !value.from.seen || value.from.variable || value.objects == nil || !value.objects.all()[0].whole {
		return false
	}
	lists, _ := c.fieldsThat(value, "", isListShape)
	return lists == nil || member != "length" && js.ArrayKind.Methods[member] == nil
}

// mayHoldFunctions reports whether o may have a method that is not among its fields.
func (c *checker) mayHoldFunctions(o *object) bool {
	if o.schema != nil || !o.isPlain() {
		return false
	}
	held := c.load(&o.element)
	return o.open || held.has(isUnknown) && len(c.methods.keys)+len(c.plan.Variables) > 0 ||
		slices.ContainsFunc(held.objects.all(), func(o *object) bool { return o.function != nil })
}

// methodsOf lists the methods of a value's first kind.
func methodsOf(value shape) (names []string) {
	kind := js.ObjectKind
	for _, each := range scalarKinds {
		if value.has(each.flag) {
			kind = each.kind
		}
	}
	if value.objects != nil {
		kind = value.objects.all()[0].kind
	}
	for name := range kind.Methods {
		if kind != js.ObjectKind {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// judgeIndex checks a member whose key is computed.
func (c *checker) judgeIndex(n *tree.Member, base, key shape) {
	if member, ok := n.Computed.(*tree.Member); ok {
		if global, ok := member.Object.(*tree.Global); ok && global.Name == "Symbol" {
			// A script that has iterables of its own asks so at each loop.
			if member.Name == "iterator" && base.onlyObjects((*object).isPromise) {
				c.pending(n, base, false, "uses it as a list")
			}
			c.inspect(n.Object, base) // Any value may be asked for such a member.
			return
		}
	}
	c.asText(n.Computed, key)
	if base.objects == nil || c.pending(n, base, true, "reads an element of it") || c.isInspected(n.Object) {
		return
	}
	isRecord := func(o *object) bool {
		return c.look(o).isPlain() && o.schema != nil && !o.keyed && !c.tampered(o, anyKey) && !slices.ContainsFunc(o.names(), isIndex)
	}
	switch {
	case base.onlyObjects(func(o *object) bool { return o.kind == mapKind }):
		c.report(c.at(n), codeMethod, false, "use its get and set", "%s, whose entries are not its properties", c.is(n.Object, base))
	case key.from != nil && (key.listed() || key.form() != 0) && base.onlyObjects(func(o *object) bool { return o.isPlain() && o.schema == nil && !o.keyed }):
		c.amongChoices(n, c.fieldsOf(base), operand{n.Computed, key})
	case key.listed() && key.from == nil && base.from != nil && base.onlyObjects(isRecord):
		c.spend(len(key.texts.all()) * len(base.objects.all()[0].names()))
		for _, name := range key.texts.all() {
			if _, present := c.get(base, name); present {
			} else if near := suggest.Slip(name, c.fieldsOf(base)); near != "" && !slices.Contains(key.texts.all(), near) {
				c.report(c.at(n), codeField, false, fmt.Sprintf("did you mean %q?", near), "%s, which has no field %s", c.is(n.Object, base), quote(name))
			}
		}
	case key.only(isNumber) && base.onlyObjects(isRecord) && !c.hasFallback(n, base, ""):
		if lists, _ := c.fieldsThat(base, "", isListShape); lists != nil || isClosed(base) {
			c.notAList(n.Object, c.at(n), base, base.certain() && isClosed(base) && !c.isTested(n), "")
		}
	}
}
