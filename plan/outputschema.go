package plan

import (
	"encoding/json"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"
)

// An outputSchema is a part of a tool's output schema. The zero value rules nothing out.
type outputSchema struct {
	tool       string
	root, part map[string]any
}

func newOutputSchema(tool string, data json.RawMessage) outputSchema {
	if len(data) == 0 {
		return outputSchema{}
	}
	key := weak.Make(&data[0])
	known, ok := decodedSchemas.Load(key)
	if !ok {
		var root map[string]any
		_ = json.Unmarshal(data, &root) // What does not decode rules nothing out.
		known, _ = decodedSchemas.LoadOrStore(key, root)
		runtime.AddCleanup(&data[0], func(key weak.Pointer[byte]) { decodedSchemas.Delete(key) }, key)
	}
	root := known.(map[string]any)
	return outputSchema{tool, root, root}.at(root)
}

// decodedSchemas keeps each schema, decoded, for as long as a tool keeps its text.
var decodedSchemas sync.Map

// at gives another part of the schema. It follows references, and looks through "or null".
func (s outputSchema) at(part any) outputSchema {
	for range 8 { // references may go round
		s.part, _ = part.(map[string]any)
		if ref, ok := s.part["$ref"].(string); ok {
			part = s.resolve(ref)
		} else if choices := s.choices(); len(choices) == 1 && s.part["type"] == nil {
			part = choices[0]
		} else {
			return s
		}
	}
	return outputSchema{}
}

func (s outputSchema) resolve(ref string) any {
	path, local := strings.CutPrefix(ref, "#")
	if !local || path != "" && path[0] != '/' {
		return nil
	}
	var part any = s.root
	for _, key := range strings.Split(path, "/")[1:] {
		object, _ := part.(map[string]any)
		part = object[key]
	}
	return part
}

func (s outputSchema) choices() []any {
	anyOf, _ := s.part["anyOf"].([]any)
	oneOf, _ := s.part["oneOf"].([]any)
	return slices.DeleteFunc(slices.Concat(anyOf, oneOf), func(choice any) bool {
		object, _ := choice.(map[string]any)
		return object["type"] == "null"
	})
}

// kind gives the one type, apart from null, that the schema allows, or "".
func (s outputSchema) kind() string {
	kind := s.part["type"]
	if kinds, ok := kind.([]any); ok {
		if kinds = slices.DeleteFunc(slices.Clone(kinds), func(k any) bool { return k == "null" }); len(kinds) == 1 {
			kind = kinds[0]
		}
	}
	name, _ := kind.(string)
	return name
}

func (s outputSchema) properties() map[string]any {
	properties, _ := s.part["properties"].(map[string]any)
	return properties
}

func (s outputSchema) keys() []string { return slices.Sorted(maps.Keys(s.properties())) }

func (s outputSchema) field(key string) outputSchema { return s.at(s.properties()[key]) }

func (s outputSchema) element() outputSchema {
	if s.kind() != "array" || s.part["prefixItems"] != nil {
		return outputSchema{}
	}
	return s.at(s.part["items"])
}

// list gives the schema of a list of s.
func (s outputSchema) list() outputSchema {
	s.part = map[string]any{"type": "array", "items": s.part}
	return s
}

// rulesOut reports whether no value that fits the schema has that field.
func (s outputSchema) rulesOut(key string) bool {
	switch s.kind() {
	case "object":
		_, declared := s.properties()[key]
		return !declared && s.part["additionalProperties"] == false && s.part["patternProperties"] == nil
	case "array", "string":
		return key != "length" && strings.Trim(key, "0123456789") != ""
	case "number", "integer", "boolean":
		return true
	}
	return false
}
