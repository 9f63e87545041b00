package schemas

import (
	"slices"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// maxBranches bounds the schemas that one place is opened into, since references may go round.
const maxBranches = 256

// A Union is all the schemas that may apply at one place in a value, with references, allOf, anyOf
// and oneOf opened. The empty one says nothing.
type Union []Part

// A Part is one of the schemas of a [Union].
type Part struct {
	Node *jsontree.Value
	// base is what "#" means inside Node.
	base *jsontree.Value
}

// UnionOf gives the Union for the whole of a schema.
func UnionOf(schema *jsontree.Value) Union { return Union{}.with(schema, schema) }

// UnionAt gives the Union for a schema that stands inside base.
func UnionAt(base, schema *jsontree.Value) Union { return Union{}.with(base, schema) }

func (u Union) with(base, node *jsontree.Value) Union {
	if node == nil || node.IsFalse() || len(u) >= maxBranches {
		return u
	}
	if IsBase(node) {
		base = node
	}
	u = append(u, Part{Node: node, base: base})
	if ref := node.Member("$ref"); ref.Kind() == jsontree.String {
		u = u.with(base, Follow(base, ref.Unquoted))
	}
	for _, keyword := range [...]string{"allOf", "anyOf", "oneOf"} {
		for _, branch := range node.Member(keyword).Items() {
			u = u.with(base, branch)
		}
	}
	return u
}

// Names reports whether any of the schemas names that type.
func (u Union) Names(kind string) bool {
	return slices.ContainsFunc(u, func(p Part) bool { return p.Node.Member("type").Has(kind) })
}

// Field gives the schemas of an object's member. Every pattern is taken to match a key that is not declared.
func (u Union) Field(key string) (field Union) {
	for _, p := range u {
		if declared := p.Node.Member("properties").Member(key); declared != nil {
			field = field.with(p.base, declared)
			continue
		}
		for _, rule := range p.Node.Member("patternProperties").Members() {
			field = field.with(p.base, rule)
		}
		field = field.with(p.base, p.Node.Member("additionalProperties"))
	}
	return field
}

// Element gives the schemas of a list's element i.
func (u Union) Element(i int) (element Union) {
	for _, p := range u {
		first, rule := Elements(p.Node)
		if i < len(first) {
			rule = first[i]
		}
		element = element.with(p.base, rule)
	}
	return element
}
