package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/schemas"
)

// A printer writes a schema as a TypeScript type. References are written in place, except that a
// recursive one becomes an alias.
type printer struct {
	root     node
	rootName string
	budget   int
	depth    int
	bare     bool            // without notes
	open     map[string]bool // the references being printed
	named    map[string]bool // those found to be recursive
	aliases  []string
}

func (p *printer) print(schema node) string {
	if schema.IsFalse() {
		return "never"
	}
	if p.budget--; schema.Kind() != jsontree.Object || p.budget < 0 || p.depth >= cardDepth {
		return "unknown"
	}
	p.depth++
	defer func() { p.depth-- }()
	parts := []string{p.own(schema)}
	if ref := schema.Member("$ref"); ref.Kind() == jsontree.String {
		parts = append(parts, p.reference(ref.Unquoted))
	}
	for _, branch := range schema.Member("allOf").Items() {
		parts = append(parts, p.print(branch))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		parts = append(parts, union(schema.Member(keyword).Items(), p.print))
	}
	text := intersection(parts)
	if schema.Member("nullable").IsTrue() && text != "unknown" {
		text += " | null"
	}
	return text
}

func (p *printer) reference(ref string) string {
	name := cleanMember(ref[strings.LastIndex(ref, "/")+1:])
	if ref == "#" {
		name = cmp.Or(p.rootName, "Args")
	}
	if p.open == nil {
		p.open, p.named = map[string]bool{}, map[string]bool{}
	}
	if p.open[ref] || p.named[ref] {
		p.named[ref] = true
		return name
	}
	p.open[ref] = true
	text := p.print(schemas.Follow(p.root, ref))
	delete(p.open, ref)
	switch {
	case text == name:
		return "unknown"
	case p.named[ref]:
		p.aliases = append(p.aliases, fmt.Sprintf("type %s = %s", name, text))
		return name
	}
	return text
}

// own prints what a schema says of itself, without the schemas that it is combined with.
func (p *printer) own(schema node) string {
	types := schema.Member("type")
	switch {
	case schema.Member("const") != nil:
		return brief(schema.Member("const"))
	case len(schema.Member("enum").Items()) > 0:
		return union(schema.Member("enum").Children, brief)
	case types.Kind() == jsontree.List:
		return union(types.Children, func(name node) string { return p.typed(name.Str(), schema) })
	case types == nil && schema.Member("properties").Kind() == jsontree.Object:
		return p.object(schema)
	case types == nil && schema.Member("items") != nil:
		return p.array(schema)
	}
	return p.typed(types.Str(), schema)
}

func (p *printer) typed(name string, schema node) string {
	switch name {
	case "string", "number", "boolean", "null":
		return name
	case "integer":
		return "number"
	case "array":
		return p.array(schema)
	case "object":
		return p.object(schema)
	}
	return "unknown"
}

func (p *printer) array(schema node) string {
	first, rest := schemas.Elements(schema)
	if len(first) == 0 {
		return grouped(p.print(rest)) + "[]"
	}
	parts := lists.Map(first[:min(len(first), cardOptions)], p.print)
	if rest.Kind() == jsontree.Object {
		parts = append(parts, "..."+grouped(p.print(rest))+"[]")
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (p *printer) object(schema node) string {
	properties, rest := schema.Member("properties"), schema.Member("additionalProperties")
	if patterned := schema.Member("patternProperties"); len(patterned.Members()) > 0 && rest.Kind() != jsontree.Object {
		rest = patterned.Children[0]
	}
	var fields []string
	for i, property := range properties.Members() {
		if p.budget <= 0 {
			fields = append(fields, fmt.Sprintf("/* %d more */", len(properties.Members())-i))
			break
		}
		key, mark := property.Key, "?"
		if schema.Member("required").Has(key) || property.Member("required").IsTrue() {
			mark = ""
		}
		fields = append(fields, propertyName(key)+mark+": "+p.print(property)+p.note(property))
	}
	if len(rest.Members()) > 0 {
		fields = append(fields, "[key: string]: "+p.print(rest))
	}
	switch {
	case len(fields) > 0:
		return "{ " + strings.Join(fields, "; ") + " }"
	case rest.IsFalse() || properties.Kind() == jsontree.Object && rest == nil && p.depth == 1:
		return "{}"
	}
	return "object"
}

// note gives a comment with a field's description and the rules that its type cannot show.
func (p *printer) note(schema node) string {
	if p.bare {
		return ""
	}
	var parts []string
	if text := oneLine(schema.Member("description").Str()); text != "" {
		parts = append(parts, clip.Text(text, fieldNote))
	}
	for _, keyword := range []string{"format", "pattern", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "minItems", "maxItems", "maxLength", "default"} {
		// Schema generators bound every integer by 2^53, which tells a model nothing.
		if rule := schema.Member(keyword); rule != nil && !strings.HasSuffix(scalarText(rule), "9007199254740991") {
			parts = append(parts, keyword+" "+brief(rule))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " /* " + inComment(strings.Join(parts, "; ")) + " */"
}

func union(options []node, print func(node) string) string {
	var parts []string
	for _, option := range options[:min(len(options), cardOptions)] {
		if text := print(option); !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	if len(parts) == 0 || slices.Contains(parts, "unknown") {
		return "unknown"
	}
	if more := len(options) - cardOptions; more > 0 {
		return fmt.Sprintf("%s /* and %d more */", strings.Join(parts, " | "), more)
	}
	return strings.Join(parts, " | ")
}

func intersection(parts []string) string {
	parts = slices.Compact(slices.DeleteFunc(parts, func(part string) bool { return part == "unknown" }))
	if len(parts) > 1 && parts[0] == "object" {
		parts = parts[1:]
	}
	switch len(parts) {
	case 0:
		return "unknown"
	case 1:
		return parts[0]
	}
	return strings.Join(lists.Map(parts, grouped), " & ")
}

// grouped puts parentheses around a type that may be a union or an intersection at its top level.
func grouped(text string) string {
	oneObject := text[0] == '{' && strings.HasSuffix(text, "}") && !strings.Contains(text, "} | ") && !strings.Contains(text, "} & ")
	if !oneObject && strings.ContainsAny(text, "|&") {
		return "(" + text + ")"
	}
	return text
}
