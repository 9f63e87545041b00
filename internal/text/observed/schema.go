package observed

import (
	"encoding/json"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// typeNames has the name of each [Kind], by its bit.
var typeNames = [...]string{"object", "array", "string", "number", "boolean", "null"}

// Schema gives the shape as a JSON Schema, in which a type that JSON lacks is only a title. It is nil for nil.
func (s *Shape) Schema() json.RawMessage {
	if s == nil {
		return nil
	}
	var types, properties, required []string
	for bit, name := range typeNames {
		if s.kinds&(1<<bit) != 0 {
			types = append(types, `"`+name+`"`)
		}
	}
	if s.kinds == 0 && len(s.others) == 1 {
		return json.RawMessage(`{"title":"` + s.others[0] + `"}`)
	}
	if len(types) == 0 || len(s.others) > 0 {
		return json.RawMessage("{}")
	}
	text := `{"type":` + types[0]
	if len(types) > 1 {
		text = `{"type":[` + strings.Join(types, ",") + "]"
	}
	if s.format != "" {
		text += `,"format":"` + s.format + `"`
	}
	for _, f := range s.fields { // a name needs no escapes
		if properties = append(properties, `"`+f.Name+`":`+string(f.Shape.Schema())); !f.optional {
			required = append(required, `"`+f.Name+`"`)
		}
	}
	if len(properties) > 0 {
		text += `,"properties":{` + strings.Join(properties, ",") + "}"
	}
	if len(required) > 0 {
		text += `,"required":[` + strings.Join(required, ",") + "]"
	}
	if s.values != nil {
		text += `,"additionalProperties":` + string(s.values.Schema())
	} else if s.unnamed {
		text += `,"additionalProperties":true`
	}
	if s.items != nil {
		text += `,"items":` + string(s.items.Schema())
	}
	return json.RawMessage(text + "}")
}

// FromSchema reads what [Shape.Schema] wrote. Whatever the text holds, the shape has only names that may
// be shown. It is nil for what is not a schema.
func FromSchema(schema json.RawMessage) *Shape { return fromSchema(jsontree.Read(schema), 0) }

func fromSchema(schema *jsontree.Value, depth int) *Shape {
	if schema.Kind() != jsontree.Object {
		return nil
	}
	s := &Shape{}
	for bit, name := range typeNames {
		if schema.Member("type").Has(name) {
			s.kinds |= 1 << bit
		}
	}
	if s.kinds == 0 || depth > maxDepth {
		return unknown
	}
	for _, known := range formatted {
		if s.kinds&String != 0 && schema.Member("format").Str() == known.format {
			s.format = known.format
		}
	}
	rest := schema.Member("additionalProperties")
	s.items, s.values, s.unnamed = fromSchema(schema.Member("items"), depth+1), fromSchema(rest, depth+1), rest.IsTrue()
	for _, p := range schema.Member("properties").Members() {
		if field := fromSchema(p, depth+1); field != nil && IsName(p.Key) {
			s.fields = append(s.fields, Field{p.Key, field, !schema.Member("required").Has(p.Key)})
		}
	}
	return s
}
