package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// wrongType reports an argument that has none of the types which its schema allows.
func (c *checker) wrongType(a argument, given, want shape) {
	if a.node != nil && c.isInspected(a.node) {
		return
	}
	fields, named := c.fieldsFor(a, given, want)
	// An answer that was parsed from a tool's text is sent as that text.
	whole := want.has(isString) && slices.ContainsFunc(given.objects.all(), func(o *object) bool { return o.whole })
	if whole && !named && given.has(guessed) {
		return
	}
	var hint string
	switch numbers, isID := c.fieldsFor(a, given, aNumber); {
	case !named && isID && want.has(isString):
		hint = "pass String(…) of its `" + numbers[0] + "`" + c.doubtOwner(a, given, numbers[0])
	case len(fields) > 1 && !whole: // The first is no likelier than the rest.
		hint = "pass the field that the tool means, which may be one of `" + strings.Join(fields, "`, `") + "`"
	case named || fields != nil && !whole:
		hint = c.meant(a.node, fields...) + c.doubtOwner(a, given, fields[0])
	default:
		hint = c.conversion(a.node, given, want)
	}
	// Null and undefined may be what is really sent, and may fit.
	sure := (named || !whole) && !given.inspected() && (given.from != nil || !given.has(nullish))
	c.misfit(a, sure, hint, c.named(a)+" must be "+c.describe(want)+", but "+c.is(a.node, given)).value = a.node
}

// fieldsFor spells the reads of the fields of given that would fit. named reports that there is one with the argument's name, or a like one.
func (c *checker) fieldsFor(a argument, given, want shape) (reads []string, named bool) {
	fits := func(s shape) bool { return s.known() && overlap(s, want) }
	_, key := c.pathOf(a)
	if reads, named = c.fieldsThat(given, key, fits); !named {
		reads, named = c.fieldsThat(given, c.lastName(a.node), fits)
	}
	for _, field := range c.fieldsOf(given) { // as id is for ticket_id, and uri for uris
		if !named && (suggest.EndsInWord(key, field) || suggest.Slip(key, []string{field}) != "") {
			if like, fit := c.fieldsThat(given, field, fits); fit {
				reads, named = like, true
			}
		}
	}
	return reads, named
}

// doubtOwner gives the words to add to a hint that offers a value's own id, if the tool may want that of something else
// in it: an order has an id, but so has its customer.
func (c *checker) doubtOwner(a argument, given shape, read string) string {
	_, key := c.pathOf(a)
	if suggest.Fold(read) != "id" || suggest.WantsIDOf(key, c.tool(c.here.step.Tool).name, c.ownersOf(a.node, given)...) {
		return ""
	}
	var others []string
	for _, name := range c.fieldsOf(given) {
		if field, _ := c.get(given, name); suggest.EndsInWord(name, "id") {
			others = append(others, name)
		} else if field.onlyObjects((*object).isPlain) && slices.Contains(c.fieldsOf(field), "id") {
			others = append(others, name+".id")
		}
	}
	if others == nil {
		return ""
	}
	quoted := lists.Map(others[:min(len(others), mostOffered)], func(name string) string { return "`" + name + "`" })
	return " (that is its own id; the tool may mean its " + strings.Join(quoted, " or ") + ")"
}

// conversion says how to make the value of n fit, where no field of it does.
func (c *checker) conversion(n tree.Node, given, want shape) string {
	switch list := sole(want, js.ArrayKind); {
	case list != nil && tree.Contains(c.firstValue(n), isJoin):
		return "pass the elements as a list, without joining them"
	case list != nil && given.only(isNumber) && c.isNewLength(n):
		return newLengthHint
	case list != nil && overlap(given, c.contents(list)):
		return "put it in a list: […]"
	case isListShape(given) && want.has(isString):
		return "join it, pass one element, or JSON.stringify it"
	case isListShape(given) && overlap(c.elements(given), want):
		return "pass its elements one by one, or flatten the list that holds it"
	case given.objects != nil && want.has(isString):
		return "pass one of its fields, or JSON.stringify it"
	case given.objects != nil:
		return "pass one of its parts that is " + c.describe(want)
	case want.has(isString):
		return "pass text in the form that the tool describes: String(…) of an id, toISOString() of a time"
	case given.only(isString) && want.has(isNumber):
		return "pass a number; JSON.parse(…) makes one of digits, and keeps all those of a long id, which Number(…) does not"
	}
	return "pass " + c.describe(want)
}

func isJoin(n tree.Node) bool {
	call, ok := n.(*tree.MethodCall)
	return ok && call.Method.Name == "join"
}
