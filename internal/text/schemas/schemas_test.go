package schemas

import (
	"testing"

	"github.com/callplan/callplan/internal/text/jsontree"
)

func TestFieldsAreResolved(t *testing.T) {
	root := UnionOf(jsontree.Read([]byte(`{"type": "object", "properties": {
		"plain":   {"type": ["string", "null"]},
		"escaped": {"$ref": "#/$defs/a~1b%20c"},
		"indexed": {"$ref": "#/$defs/union/anyOf/1"},
		"orNull":  {"$ref": "#/$defs/union"},
		"based":   {"$id": "inner", "$ref": "#/$defs/union", "$defs": {"union": {"type": "array"}}},
		"round":   {"$ref": "#/properties/round"},
		"remote":  {"$ref": "other.json#/a"}
	}, "$defs": {"a/b c": {"type": "number"}, "union": {"anyOf": [{"type": "null"}, {"type": "boolean"}]}}}`)))
	for key, want := range map[string]string{
		"plain": "string", "escaped": "number", "indexed": "boolean", "orNull": "boolean", "based": "array", "round": "", "remote": "", "absent": "",
	} {
		for _, kind := range []string{"string", "number", "boolean", "array", "object"} {
			if named := root.Field(key).Names(kind); named != (kind == want) {
				t.Errorf("%s names %q: %t; want it to name only %q", key, kind, named, want)
			}
		}
	}
}
