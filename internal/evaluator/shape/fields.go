package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// judgeRead checks the read of a named property. present reports whether base may have it.
func (c *checker) judgeRead(n *tree.Member, base shape, present bool) {
	if c.hasPromises && c.unsettled(n, base, "reads its field") {
		return
	}
	switch {
	case base.has(isUnknown) && base.objects != nil && base.from != nil:
		c.absentOrUnknown(n, base)
	case present && base.from != nil && c.pass > 1:
		c.found = append(c.found, c.at(n))
	case present:
	case base.known():
		c.absent(n, base)
	default:
		c.void(n, base)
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

// void reports the use of a member of what a function does not return.
func (c *checker) void(n *tree.Member, base shape) {
	if base.has(isVoid) && !base.has(isUnknown|isNull) && !n.Optional && !base.known() {
		c.report(c.at(n), codeCallback, false, "return a value from the function; forEach gives none, and map gives a list",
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

// absent judges the read of a property that base is not known to have.
func (c *checker) absent(n *tree.Member, base shape) {
	names := c.fieldsOf(base)
	near, inspected := suggest.Slip(n.Name, names), c.isInspected(n.Object) || isProbed(base, n.Name)
	tested := c.allowsAbsence(n, base) || inspected
	if inspected && near == "" || c.hasFallback(n, base, near) {
		return
	}
	// The script's own objects lack optional fields by design, and open ones may have anything.
	strict := base.declared() && isClosed(base)
	var hint string
	var telling bool
	if near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if hint, telling = c.repair(n, base); !strict && (tested && n.Name != "length" || !telling && (!isClosed(base) || !c.isDereferenced(n))) {
		return
	}
	if hint == "" {
		hint = "its fields are " + listOf(names, spellKey)
	}
	message := fmt.Sprintf("%s, which has no field %s", c.is(n.Object, base), quote(n.Name))
	if base.from != nil && !base.from.seen {
		message = fmt.Sprintf("this part of the answer of %s has no field %s", base.from.name, quote(n.Name))
	}
	sure := strict && (near != "" || !tested && base.certain())
	r := c.report(c.at(n), codeField, sure, hint, "%s", message)
	r.absent, r.tested = true, tested && near == ""
}

// absentOrUnknown judges a read from what may be a tool's object, or something unknown. Only a near miss shows.
func (c *checker) absentOrUnknown(n *tree.Member, base shape) {
	base.flags = base.flags&^isUnknown | guessed
	if _, present := c.get(base, n.Name); !present && suggest.Slip(n.Name, c.fieldsOf(base)) != "" {
		c.absent(n, base)
	}
}

// isDereferenced reports whether the script would throw at once if n were undefined.
func (c *checker) isDereferenced(n tree.Node) bool {
	parent, ok := c.parent(n).(*tree.Member)
	return ok && parent.Object == n && !parent.Optional
}

// isUsedAsList reports whether the value of n is looped over, or has a list's method called on it.
func (c *checker) isUsedAsList(n tree.Node) bool {
	switch parent := c.parent(n).(type) {
	case nil:
		s := c.here.step
		return s != nil && s.Each != nil && s.Each.Root == n
	case *tree.ForOf:
		return parent.Iterable == n
	case *tree.Member:
		return parent.Object == n && js.ArrayKind.Methods[parent.Name] != nil && js.StringKind.Methods[parent.Name] == nil
	}
	return false
}

func isListShape(s shape) bool { return s.onlyObjects((*object).isList) }

// repair says what to write in place of a property that has no near one, or gives "". telling
// reports that the use itself shows a mistake, even if the value may have other fields.
func (c *checker) repair(n *tree.Member, base shape) (hint string, telling bool) {
	has := func(name string) func(shape) bool {
		return func(s shape) bool {
			_, present := c.get(s, name)
			return present && s.known() && !slices.ContainsFunc(s.objects.all(), func(o *object) bool { return o.keyed || !o.isCharted() })
		}
	}
	if base.objects != nil && base.objects.all()[0].whole && (n.Name == "content" || n.Name == "structuredContent") {
		return "the answer is already unwrapped and parsed; use it as it is, or pass { raw: true } for its content blocks", true
	}
	if !base.onlyObjects((*object).isPlain) {
		// Code that takes any value may read a field of a number of the script's own.
		return c.repairOther(n, base, has), base.from != nil || !base.only(isNumber|isBoolean) || n.Name == "length"
	}
	if n.Name == "length" && c.mayBeMeantAsText(base, n.Name) {
		return textHint, true
	}
	if inner, _ := c.fieldsThat(base, c.lastName(n.Object), has(n.Name)); inner != nil {
		for i := range inner {
			inner[i] += access(n.Name)
		}
		return c.meant(n.Object, inner...), true
	}
	if next, ok := c.parent(n).(*tree.Member); ok && next.Object == n && next.Computed == nil && base.objects.all()[0].field(next.Name) != nil {
		return c.meant(n.Object, access(next.Name)), true
	}
	if lists, _ := c.fieldsThat(base, n.Name, isListShape); lists != nil && c.isUsedAsList(n) {
		return c.meant(n.Object, lists...), true
	}
	if n.Name == "length" || len(base.objects.all()[0].names()) == 0 {
		return "it is a plain object; Object.keys lists its keys", n.Name == "length"
	}
	return "", false
}

// repairOther is [checker.repair] for a value that is no plain object.
func (c *checker) repairOther(n *tree.Member, base shape, has func(string) func(shape) bool) string {
	isCount := n.Name == "length" || n.Name == "size" || n.Name == "count" || suggest.Slip(n.Name, []string{"length"}) != ""
	indexed, _ := n.Object.(*tree.Member)
	switch {
	case n.Name == "text" && base.only(isString) && indexed != nil && indexed.Computed != nil && c.lastName(indexed.Object) == "content":
		return "the answer is already unwrapped, and `" + c.spell(indexed.Object) + "` is the text itself; leave out the rest"
	case isCount && has("length")(base):
		return c.meant(n.Object, ".length")
	case isCount && has("size")(base):
		return c.meant(n.Object, ".size")
	case isListShape(base) && has(n.Name)(c.elements(base)):
		return "it is a list, whose elements have that field; " + c.meant(n.Object, "[0]"+access(n.Name))
	case isListShape(base):
		return "it is of type array; use it as it is"
	case base.onlyObjects(func(o *object) bool { return o.kind == mapKind }):
		return "it is a Map; " + c.meant(n.Object, ".get("+quote(n.Name)+")")
	case base.only(isString) && base.from != nil:
		return "it is of type string; use it as it is, or JSON.parse it if it holds JSON"
	}
	return "it is " + c.describe(base) + "; use it as it is"
}

// judgeCall checks the call of a named method. present reports whether base may have it.
func (c *checker) judgeCall(call *tree.MethodCall, base shape, present bool) {
	n := call.Method
	if c.hasPromises && c.unsettled(n, base, "calls its method") {
		return
	}
	if !base.known() {
		c.void(n, base)
		return
	}
	// Data has no methods, so a schema need not be closed. Nor has a dictionary those of a list.
	isData := func(o *object) bool {
		return o.isPlain() && o.field(n.Name) == nil && !c.tampered(o, n.Name) && !c.mayHoldFunctions(o)
	}
	if present && (!base.onlyObjects(isData) || inherits(js.ObjectKind, n.Name)) || call.Optional || c.isInspected(n.Object) || isProbed(base, n.Name) {
		return
	}
	if slices.ContainsFunc(base.objects.all(), c.mayHoldFunctions) {
		return
	}
	sure := base.certain()
	if js.ArrayKind.Methods[n.Name] != nil && js.StringKind.Methods[n.Name] == nil {
		c.notAList(n.Object, c.at(n), base, sure, "has no method "+quote(n.Name))
		return
	}
	takes := func(s shape) bool {
		_, present := c.get(s, n.Name)
		return present && s.known() && !s.onlyObjects((*object).isPlain)
	}
	hint := "check which value it is called on"
	if js.StringKind.Methods[n.Name] != nil && c.mayBeMeantAsText(base, n.Name) {
		hint = textHint
	} else if inner, _ := c.fieldsThat(base, c.lastName(n.Object), takes); inner != nil {
		hint = c.meant(n.Object, inner...)
	} else if near := suggest.Slip(n.Name, methodsOf(base)); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if base.only(scalar) && js.StringKind.Methods[n.Name] != nil {
		hint = "make it a string first, with String(…)"
	} else if base.only(scalar) && js.NumberKind.Methods[n.Name] != nil {
		hint = "make it a number first, with Number(…)"
	} else if base.only(scalar) && dateKind.Methods[n.Name] != nil {
		hint = "make it a date first, with new Date(…)"
	} else if names := methodsOf(base); len(names) > 0 && len(names) <= 2*mostListed {
		hint = "its methods are " + strings.Join(names, ", ")
	}
	c.report(c.at(n), codeMethod, sure, hint, "%s, which has no method %s", c.is(n.Object, base), quote(n.Name))
}

const textHint = "the answer is already parsed; use its fields, or for its text call with { raw: true } and read .content[0].text"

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
			return // Any value may be asked for such a member.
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
	case key.only(isNumber) && base.onlyObjects(isRecord) && !c.hasFallback(n, base, ""):
		if lists, _ := c.fieldsThat(base, "", isListShape); lists != nil || isClosed(base) {
			c.notAList(n.Object, c.at(n), base, base.certain() && isClosed(base) && !c.isTested(n), "is not a list")
		}
	}
}
