package js

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/phrase"
)

const (
	// summarySample is how many elements a summary looks at, and summaryFields how many it names.
	summarySample = 20
	summaryFields = 12
)

// Summarize gives v's type and shape in a few words, such as "array of 3 objects {id, title}". It
// quotes no value, and names keys only where they look like the fields of a record. It runs no
// script code.
func Summarize(v Value) string {
	switch v := v.(type) {
	case string:
		return "string of " + phrase.Count(CountUnits(v), "character")
	case *Array:
		return "array of " + summarizeItems(len(v.Items), v.Items[:min(len(v.Items), summarySample)])
	case *Map:
		keys, values := v.sample()
		if v.size == 0 {
			return "Map of 0 entries"
		}
		return fmt.Sprintf("Map from %s to %s", summarizeItems(v.size, keys), typesOf(values)+fieldsOf(values))
	case *Set:
		keys, _ := v.sample()
		return "Set of " + summarizeItems(v.size, keys)
	case *Object:
		if fields := fieldsOf([]Value{v}); fields != "" || v.Class() != nil {
			return typeName(v) + fields
		}
		return "object with " + phrase.Count(v.Len(), "key")
	}
	return typeName(v)
}

func (t *hashTable) sample() (keys, values []Value) {
	for _, e := range t.entries[t.first:] {
		if len(keys) == summarySample {
			break
		}
		if !isHole(e.key) {
			keys, values = append(keys, e.key), append(values, e.value)
		}
	}
	return keys, values
}

func typeName(v Value) string {
	switch {
	case v == nil:
		return "null"
	case isHole(v):
		return "undefined"
	case TypeOf(v) != "object":
		return TypeOf(v)
	}
	name := constructorName(v)
	if name == "Object" || name == "Array" {
		return strings.ToLower(name)
	}
	return name
}

func typesOf(sample []Value) string {
	var names []string
	for _, v := range sample {
		if name := typeName(v); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " | ")
}

func summarizeItems(n int, sample []Value) string {
	switch types := typesOf(sample); {
	case n == 0:
		return "0 items"
	case strings.Contains(types, "|") || IsNullish(sample[0]) || isHole(sample[0]):
		return phrase.Count(n, "item") + " (" + types + ")" + fieldsOf(sample)
	default:
		return phrase.Count(n, types) + fieldsOf(sample)
	}
}

// fieldsOf lists the keys of the objects in sample, unless they look like data.
func fieldsOf(sample []Value) string {
	var fields []string
	for _, v := range sample {
		o, ok := v.(*Object)
		if !ok {
			continue
		}
		// Object.groupBy's bare objects are keyed by data, and so is any with a great many keys.
		if o.Len() > 64 || o.traits != nil && o.traits.bare {
			return ""
		}
		for key := range o.All() {
			if len(key) > 32 || !isIdentifier(key) {
				return ""
			}
			if !slices.Contains(fields, key) {
				fields = append(fields, key)
			}
		}
	}
	if len(fields) == 0 {
		return ""
	}
	if len(fields) > summaryFields {
		fields = append(fields[:summaryFields], "…")
	}
	return " {" + strings.Join(fields, ", ") + "}"
}

// isIdentifier reports whether key is a plain ASCII name.
func isIdentifier(key string) bool {
	for i := range len(key) {
		if !isAlphanumericOr(key[i], "_") {
			return false
		}
	}
	return key != "" && !isDigit(key[0])
}
