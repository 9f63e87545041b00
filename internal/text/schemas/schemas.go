// Package schemas finds its way around the JSON Schemas of tools. Package tool checks arguments
// against them, and the checker of scripts follows answers through them.
package schemas

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// A Cache keeps schemas once they are parsed. A tool.Set embeds one, which lets [Parsed] reach it
// without the Set exporting a method for that.
type Cache struct {
	trees    sync.Map
	attached atomic.Value
}

func (c *Cache) cache() *Cache { return c }

// A Holder embeds a [Cache].
type Holder interface{ cache() *Cache }

// Parsed gives the tree of a schema that belongs to holder, or nil if there is none. The text must
// never change, and the caller must not change the tree.
func Parsed(holder Holder, text []byte) *jsontree.Value {
	if len(text) == 0 {
		return nil
	}
	type identity struct {
		first  *byte
		length int
	}
	trees, key := &holder.cache().trees, identity{&text[0], len(text)}
	tree, ok := trees.Load(key)
	if !ok {
		tree, _ = trees.LoadOrStore(key, jsontree.Read(text))
	}
	return tree.(*jsontree.Value)
}

// Attached gives the value in which the checker keeps what it makes of a holder's schemas. It starts
// as a zero value. T must be the same in every call.
func Attached[T any](holder Holder) *T {
	attached := &holder.cache().attached
	if attached.Load() == nil {
		attached.CompareAndSwap(nil, new(T))
	}
	return attached.Load().(*T)
}

// Follow gives what a "$ref" points to, if it is a JSON Pointer into base, and otherwise nil.
// Nothing is ever fetched.
func Follow(base *jsontree.Value, ref string) *jsontree.Value {
	pointer, err := url.PathUnescape(ref)
	if err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return nil
	}
	return base.At(pointer)
}

// IsBase reports whether a schema has an id of its own, so that "#" inside it means that schema.
func IsBase(schema *jsontree.Value) bool {
	id := schema.Member("$id").Str() + schema.Member("id").Str()
	return id != "" && id[0] != '#'
}

// Elements gives the schemas of a list's first elements, by position, and that of the rest.
func Elements(schema *jsontree.Value) (first []*jsontree.Value, rest *jsontree.Value) {
	if rest = schema.Member("items"); rest.Kind() == jsontree.List { // the drafts before 2020
		return rest.Children, schema.Member("additionalItems")
	}
	return schema.Member("prefixItems").Items(), rest
}

// IsVague reports whether a schema, which may be nil, leaves the fields of its values open: it names none, or only
// a wrapper around such a value. Servers in Python give {"result": {"type": "object"}} for a function that returns a dict.
func IsVague(schema *jsontree.Value) bool {
	if fields := schema.Member("properties").Members(); len(fields) == 1 {
		schema = fields[0]
	}
	if schema.Member("type").Str() == "array" {
		schema = schema.Member("items")
	}
	for _, key := range []string{"$ref", "allOf", "anyOf", "oneOf", "enum", "const", "properties", "patternProperties", "additionalProperties"} {
		if value := schema.Member(key); value.Kind() == jsontree.String || len(value.Members())+len(value.Items()) > 0 {
			return false
		}
	}
	return schema.Member("type") == nil || schema.Member("type").Str() == "object"
}

// HasOpenObject reports whether some part of a schema, which may be nil, names an object's fields and does not say if there are others.
func HasOpenObject(schema *jsontree.Value) bool {
	return schema != nil && (schema.Member("properties") != nil && schema.Member("additionalProperties") == nil || slices.ContainsFunc(schema.Children, HasOpenObject))
}
