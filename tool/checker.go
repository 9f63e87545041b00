package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/schemas"
)

// The checker evaluates JSON Schema, drafts 04 to 2020-12, in three-valued logic. One "undecided"
// then serves a value that is known only at run time, a rule that is malformed or unsupported, and
// a spent budget, and none of them can turn into a refusal under "not" or "oneOf". Validator
// libraries have no such verdict and no work limit; one of them is the oracle in the tests.

// A node is a schema or a value. It is nil if absent.
type node = *jsontree.Value

// A verdict is ordered so that "and" is min and "or" is max.
type verdict int

const (
	fails verdict = iota
	undecided
	holds
)

func (v verdict) negated() verdict { return holds - v }

func verdictOf(ok bool) verdict {
	if ok {
		return holds
	}
	return fails
}

// The work that one check may do grows with its arguments, so that a script of many calls is
// bounded as a whole too.
const (
	baseWork     = 2000
	workPerByte  = 100
	mostWork     = 2_000_000
	mostDepth    = 200
	mostFindings = 20
)

// A checker holds one input schema. It is safe for concurrent use.
type checker struct {
	root node
	// refHidesSiblings is the rule of the drafts before 2019.
	refHidesSiblings bool
	patterns         sync.Map // source to *pattern
	// outlines has one for each object in root.
	outlines map[node]*outline
}

// An outline holds the keywords of one schema, so that no check has to search for them.
type outline struct {
	types, ref, named, patterned, rest node
	nullable, isBase                   bool
	// others holds those that [walk.keyword] may act on.
	others []node
}

func newChecker(root node) *checker {
	c := &checker{root: root, refHidesSiblings: strings.Contains(root.Member("$schema").Str(), "draft-0"), outlines: map[node]*outline{}}
	c.outline(root)
	return c
}

func (c *checker) outline(schema node) {
	if schema.Kind() == jsontree.Object {
		c.outlines[schema] = &outline{
			types: schema.Member("type"), ref: schema.Member("$ref"), nullable: schema.Member("nullable").IsTrue(), isBase: schemas.IsBase(schema),
			named: schema.Member("properties"), patterned: schema.Member("patternProperties"), rest: schema.Member("additionalProperties"),
			others: slices.DeleteFunc(slices.Clone(schema.Children), func(rule node) bool {
				return slices.Contains([]string{"type", "properties", "additionalProperties", "items", "description", "title", "default"}, rule.Key)
			}),
		}
	}
	for _, child := range slices.Concat(schema.Members(), schema.Items()) {
		c.outline(child)
	}
}

func (c *checker) check(args json.RawMessage, literal func(string) (string, bool)) (found Mismatches) {
	if len(args) == 0 {
		args = json.RawMessage("{}")
	}
	budget := min(baseWork+workPerByte*len(args), mostWork)
	jsontree.Borrow(args, func(value node) { found = c.checkValue(value, budget, literal) })
	return found
}

func (c *checker) checkValue(value node, budget int, literal func(string) (string, bool)) Mismatches {
	if value == nil {
		return Mismatches{{Message: "the arguments are not JSON", Hint: "pass one object"}}
	}
	if literal != nil {
		markPending(value, literal)
	}
	w := walk{checker: c, base: c.root, budget: budget}
	if w.apply(c.root, value) != fails {
		return nil
	}
	// Most calls pass, so only this second walk pays for messages.
	w = walk{checker: c, base: c.root, budget: budget, explain: true}
	w.apply(c.root, value)
	return w.found[:min(len(w.found), mostFindings)]
}

// markPending clears each string of a template that stands for a value not known yet.
func markPending(value node, literal func(string) (string, bool)) {
	if value.Kind() == jsontree.String {
		var known bool
		if value.Unquoted, known = literal(value.Unquoted); !known {
			value.Text, value.Unquoted = "", ""
		}
	}
	for _, child := range value.Children {
		markPending(child, literal)
	}
}

// A walk is one check in progress.
type walk struct {
	*checker
	base   node // what "#" means here
	budget int
	depth  int
	// trials counts the enclosing rules for which a failure is not yet a mismatch.
	trials  int
	explain bool
	path    []string
	found   Mismatches
}

func (w *walk) spend(work int) bool {
	w.budget -= work
	return w.budget >= 0
}

// apply checks a value against a schema.
func (w *walk) apply(schema, value node) verdict {
	switch {
	case schema == nil || schema.IsTrue():
		return holds
	case value.Kind() == jsontree.Pending || w.depth >= mostDepth || !w.spend(1+len(schema.Members())):
		return undecided
	case schema.IsFalse():
		return w.fail(func() string { return "is not allowed" }, schema)
	}
	o := w.outlines[schema]
	if o == nil || o.nullable && value.Kind() == jsontree.Null { // "nullable" is OpenAPI's word, which only some servers honour
		return undecided
	}
	outer := w.base
	w.depth++
	defer func() { w.base, w.depth = outer, w.depth-1 }()
	if w.refHidesSiblings && o.ref.Kind() == jsontree.String {
		return w.reference(o.ref, value)
	}
	if o.isBase {
		w.base = schema
	}
	result := w.typed(o.types, schema, value)
	if result == fails {
		return fails // the other rules would only repeat it
	}
	for _, rule := range o.others {
		result = min(result, w.keyword(rule.Key, rule, schema, value))
	}
	switch value.Kind() {
	case jsontree.Object:
		result = min(result, w.members(o, value))
	case jsontree.List:
		result = min(result, w.elements(schema, value))
	}
	return result
}

func (w *walk) keyword(keyword string, rule, schema, value node) verdict {
	switch keyword {
	case "$ref":
		return w.reference(rule, value)
	case "allOf":
		result := holds
		for _, branch := range rule.Items() {
			result = min(result, w.apply(branch, value))
		}
		return result
	case "anyOf", "oneOf":
		return w.choice(keyword == "oneOf", rule.Items(), schema, value)
	case "not":
		result, _ := w.try(rule, value)
		return w.require(result.negated(), func() string { return "has a form that the tool rules out" }, schema)
	case "if":
		return w.conditional(schema, value)
	case "const":
		return w.require(w.equal(rule, value), func() string { return "must be " + brief(rule) + ", not " + brief(value) }, schema)
	case "enum":
		return w.enum(rule, schema, value)
	case "$dynamicRef", "$recursiveRef", "unevaluatedProperties", "unevaluatedItems", "format", "contentEncoding", "contentMediaType":
		return undecided
	}
	switch value.Kind() {
	case jsontree.Number:
		return w.numberRule(keyword, rule, schema, value)
	case jsontree.String:
		return w.stringRule(keyword, rule, schema, value)
	case jsontree.List:
		return w.arrayRule(keyword, rule, schema, value)
	case jsontree.Object:
		return w.objectRule(keyword, rule, schema, value)
	}
	return holds
}

func (w *walk) reference(ref, value node) verdict {
	target := schemas.Follow(w.base, ref.Str())
	if target == nil || !w.spend(4) {
		return undecided
	}
	return w.apply(target, value)
}

// try applies a schema whose failure is not yet a mismatch, and gives what it found.
func (w *walk) try(schema, value node) (verdict, Mismatches) {
	outer := w.found
	w.found, w.trials = nil, w.trials+1
	result := w.apply(schema, value)
	found := w.found
	w.found, w.trials = outer, w.trials-1
	return result, found
}

func (w *walk) choice(exclusive bool, branches []node, schema, value node) verdict {
	var counts [holds + 1]int
	var nearest Mismatches // from the closest branch that fails within the value, not on its type
	for _, branch := range branches {
		result, found := w.try(branch, value)
		if counts[result]++; result == holds && !exclusive {
			return holds
		}
		if len(found) > 0 && found[0].Path != w.location() && (nearest == nil || len(found) < len(nearest)) {
			nearest = found
		}
	}
	switch {
	case counts[holds] > 1:
		return w.fail(func() string { return "fits several forms, and must fit exactly one" }, schema)
	case counts[undecided] > 0 || len(branches) == 0:
		return undecided
	case counts[holds] == 1:
		return holds
	case nearest != nil:
		w.found = append(w.found, nearest...)
		return fails
	}
	return w.fail(func() string { return "fits none of the forms that the tool takes" }, schema)
}

func (w *walk) conditional(schema, value node) verdict {
	switch condition, _ := w.try(schema.Member("if"), value); condition {
	case holds:
		return w.apply(schema.Member("then"), value)
	case fails:
		return w.apply(schema.Member("else"), value)
	}
	return undecided
}

// descend applies a schema to a member or an element, which step names as in a path.
func (w *walk) descend(step func() string, schema, value node) verdict {
	if !w.explain {
		return w.apply(schema, value)
	}
	w.path = append(w.path, step())
	defer func() { w.path = w.path[:len(w.path)-1] }()
	return w.apply(schema, value)
}

func memberStep(key string) string {
	if key = clip.Text(key, 80); isIdentifier(key) {
		return "." + key
	}
	return "[" + jsontree.Literal(key) + "]"
}

func elementStep(i int) string { return "[" + strconv.Itoa(i) + "]" }

func (w *walk) location() string { return strings.TrimPrefix(strings.Join(w.path, ""), ".") }

// require passes a verdict on, and explains it if it is a failure.
func (w *walk) require(result verdict, complaint func() string, schema node) verdict {
	if result == fails {
		return w.fail(complaint, schema)
	}
	return result
}

// fail notes that the value at hand misses a schema.
func (w *walk) fail(complaint func() string, schema node) verdict {
	return w.failWith("", complaint, schema)
}

// failWith is [walk.fail] with a hint. An empty one gives the schema's type.
func (w *walk) failWith(hint string, complaint func() string, schema node) verdict {
	return w.note(func() Mismatch {
		m := Mismatch{Path: w.location(), Message: "the arguments object " + complaint(), Hint: cmp.Or(hint, "pass "+w.typeOf(schema))}
		if m.Path != "" {
			m.Message = fmt.Sprintf("the argument %s %s", m.Path, complaint())
		}
		if schema.IsFalse() {
			m.Hint = "leave it out"
		}
		return m
	})
}

// note records a mismatch. Both walks pay the same for it, so that they reach the same verdict.
func (w *walk) note(mismatch func() Mismatch) verdict {
	w.spend(20)
	if w.explain && len(w.found) < mostFindings {
		if m := mismatch(); !slices.Contains(w.found, m) {
			w.found = append(w.found, m)
		}
	}
	return fails
}

// described gives the start of a schema's description, to follow a hint, or "".
func described(schema node) string {
	if text := schema.Member("description"); text.Str() != "" {
		return " (" + brief(text) + ")"
	}
	return ""
}

// brief prints the start of a value, for a message.
func brief(value node) string {
	if value.Kind() == jsontree.String {
		return jsontree.Literal(clip.Text(value.Unquoted, 80))
	}
	return clip.Text(string(value.Compact(false)), 80)
}

// typeOf prints a schema for a hint.
func (w *walk) typeOf(schema node) string {
	p := printer{root: w.base, budget: 30, bare: true}
	if text := p.print(schema); text != "unknown" {
		return clip.Text(text, 300)
	}
	return "a value that fits"
}
