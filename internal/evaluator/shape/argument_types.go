package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/schemas"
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
	case named:
		hint = c.meantIn(a.node, given, fields...) + c.doubtOwner(a, given, fields[0])
	case isID && want.has(isString):
		hint = "pass String(…) of its `" + numbers[0] + "`" + c.doubtOwner(a, given, numbers[0])
	case given.onlyObjects((*object).isPlain) && !whole:
		hint = c.partFor(a, given, want, fields)
	default:
		hint = c.conversion(a, given, want)
	}
	// Null and undefined may be what is really sent, and may fit.
	sure := (named || !whole) && !given.inspected() && (given.from != nil || !given.has(nullish))
	c.misfit(a, sure, hint, c.named(a)+" must be "+c.describe(want)+", but "+c.is(a.node, given)).value = cmp.Or[tree.Node](a.node, new(tree.Literal))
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

// partFor says which part of an object to pass, where no field has the argument's name. fields are those of the right type.
func (c *checker) partFor(a argument, given, want shape, fields []string) string {
	_, key := c.pathOf(a)
	if inner, _ := c.fieldsThat(given, "", c.holds(key)); inner != nil {
		return "pass the part that the tool means, which may be `" + strings.Join(inner, access(key)+"` or `") + access(key) + "`"
	}
	if rows, _ := c.fieldsThat(given, "", func(s shape) bool { return isListShape(s) && c.holds(key)(c.elements(s)) }); rows != nil {
		return "the elements of its `" + rows[0] + "` have `" + key + "`; choose among them"
	}
	switch len(fields) {
	case 0:
		return c.conversion(a, given, want)
	case 1:
		return "pass the part that the tool means; `" + fields[0] + "` has that type, but may be about something else"
	}
	return "pass the field that the tool means, which may be one of `" + strings.Join(fields, "`, `") + "`"
}

// doubtOwner gives the words to add to a hint that offers a value's own id, if the tool may want that of something else:
// an order has an id, but so has its customer.
func (c *checker) doubtOwner(a argument, given shape, read string) string {
	_, key := c.pathOf(a)
	if suggest.Fold(read) != "id" || suggest.WantsIDOf(key, c.tool(c.here.step.Tool).name, c.ownersOf(a.node, given)...) {
		return ""
	}
	var others []string
	for _, name := range likeFirst(c.fieldsOf(given), key, mostListed) {
		if field, _ := c.get(given, name); field.onlyObjects((*object).isPlain) && slices.Contains(c.fieldsOf(field), "id") {
			others = append(others, "`"+name+".id`")
		} else if name != read[1:] && (suggest.EndsInWord(name, "id") || suggest.SharesWord(name, key)) {
			others = append(others, "`"+name+"`")
		}
	}
	switch {
	case others != nil:
		return " (that is its own id; the tool may mean its " + strings.Join(others[:min(len(others), mostOffered)], " or ") + ")"
	case suggest.Fold(key) != "id":
		return " (that is its own id, which may not be the " + key + ")"
	}
	return ""
}

// conversion says how to make an argument fit, where no field of it does.
func (c *checker) conversion(a argument, given, want shape) string {
	_, key := c.pathOf(a)
	if m, ok := a.node.(*tree.Member); ok && m.Computed == nil && m.Name != key && want.objects == nil {
		record := c.peekElement(m.Object)
		beside := key
		if !slices.Contains(c.fieldsOf(record), key) && suggest.EndsInWord(key, "id") && !suggest.EndsInWord(m.Name, "id") {
			beside = "id"
		}
		if field, present := c.get(record, beside); present && field.known() && overlap(field, want) {
			return "pass " + c.describe(want) + ", such as the `" + access(beside) + "` beside it, if that is the one that the tool means"
		}
	}
	isElement := a.depth > 0 && c.argumentPath[a.depth-1] == anyElement
	if list := sole(want, js.ArrayKind); list != nil && isElement && given.objects == nil {
		return suggest.NestList
	} else if list != nil {
		return c.toList(a.node, given, c.contents(list))
	}
	switch {
	case given.only(isNumber) && want.has(isString) && a.depth == 1 && asksForPage(key):
		return suggest.PassCursor
	case isListShape(given) && isElement && (overlap(c.elements(given), want) || !c.elements(given).known()):
		return "flatten the list that holds it"
	case isListShape(given) && overlap(c.elements(given), want) && want.has(isString) && !suggest.TakesProse(key):
		return "call the tool once for each element, or join them if it takes them as one text"
	case isListShape(given) && overlap(c.elements(given), want) && !want.has(isString):
		return "call the tool once for each element"
	case isListShape(given) && want.has(isString):
		return suggest.ListForText(key)
	case given.objects != nil && want.has(isString):
		return "pass one of its fields, or JSON.stringify it"
	case given.objects != nil:
		return "pass one of its parts that is " + c.describe(want)
	case want.has(isString):
		return "if it is the value that the tool means, pass it as text: String(…) of an id, toFixed(2) of an amount, toISOString() of a time"
	case given.only(isString) && want.has(isNumber) && c.methodOf(a.node).Name == "toFixed":
		return "toFixed gives a text, so pass Number(…) of that" + c.asDescribed(a)
	case given.only(isString) && want.has(isNumber):
		return c.toNumber(operand{a.node, given}, key) + c.asDescribed(a)
	}
	return "pass " + c.describe(want)
}

// asDescribed gives the words to add to a hint if the tool describes an argument, since that is where it names a unit.
func (c *checker) asDescribed(a argument) string {
	t, mounted := c.env.Tools.Lookup(c.here.step.Tool)
	if !mounted {
		return ""
	}
	root := schemas.Parsed(c.env.Tools, t.InputSchema)
	schema := root
	for _, key := range c.argumentPath[:a.depth] {
		if ref := schema.Member("$ref"); ref.Kind() == jsontree.String {
			schema = schemas.Follow(root, ref.Unquoted)
		}
		if key == anyElement {
			schema = schema.Member("items")
		} else {
			schema = schema.Member("properties").Member(key)
		}
	}
	if text := schema.Member("description").Str(); text != "" {
		return "; convert it if its unit is not the tool's, which says " + jsontree.Literal(clip.Text(text, 80))
	}
	return ""
}

// peekElement is [checker.peek], which also follows an index into a list.
func (c *checker) peekElement(n tree.Node) shape {
	if m, ok := tree.Unchained(n).(*tree.Member); ok && m.Computed != nil {
		return c.elements(c.peekElement(m.Object))
	} else if ok {
		field, _ := c.get(c.peekElement(m.Object), m.Name)
		return field
	}
	value, _ := c.peek(n)
	return value
}

// toNumber says how to make a number of a string, for the argument of that name.
func (c *checker) toNumber(text operand, key string) string {
	sum, _ := c.firstValue(text.node).(*tree.Binary)
	switch unit := suggest.UnitOf(key); {
	case sum != nil && sum.Op == tree.Add:
		return "+ has joined texts; make each side a number before it"
	case c.isDateText(text):
		return "make it a number with Date.parse(…), which gives milliseconds; if the tool means seconds, pass Math.floor(Date.parse(…) / 1000)"
	case unit == "":
		return "if it is the value that the tool means, pass JSON.parse(…) of it, which keeps all the digits of a long id, as Number(…) does not"
	case unit != suggest.UnitOf(c.lastName(text.node)):
		return toNumberHint + "; the tool means " + unit + ", so convert it if it is in another unit"
	}
	return toNumberHint
}

// toList says how to make a list of such elements from the value of n.
func (c *checker) toList(n tree.Node, given, element shape) string {
	switch {
	case tree.Contains(c.firstValue(n), isJoin):
		return "pass the list itself, without making text of it"
	case given.only(isNumber) && c.isNewLength(n):
		return newLengthHint
	case given.only(isString) && overlap(given, element):
		return "if it is one element, put it in a list: […]; if it holds several, pass each as an element"
	case overlap(given, element):
		return "put it in a list: […]"
	case given.objects != nil:
		return "pass one of its parts that is a list"
	}
	return "pass a list"
}

func isJoin(n tree.Node) bool {
	call, ok := n.(*tree.MethodCall)
	return ok && (call.Method.Name == "join" || call.Method.Name == "stringify")
}
