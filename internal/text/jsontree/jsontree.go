// Package jsontree reads JSON, and keeps what encoding/json drops: the place of each value, the
// order of keys, repeated keys, and numbers and strings as they were written. It also has the small
// pieces of JSON writing that other packages share.
package jsontree

import (
	"iter"
	"slices"
)

// A Value is one value in a JSON text. A nil Value is absent, and its reading methods give zero
// values, so that lookups can be chained.
type Value struct {
	// Text is the value as written, and Offset is where it starts, in bytes.
	Text   string
	Offset int
	// Unquoted is the value of a string.
	Unquoted string
	// Key and KeyOffset are set for a member of an object.
	Key       string
	KeyOffset int
	Children  []*Value
}

// A Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Number Kind = iota
	Object
	List
	String
	Boolean
	Null
	Absent
	// Pending is the kind of a Value with no Text, which holds the place of one that is not known yet.
	Pending
)

// String names the kind as a message would.
func (k Kind) String() string {
	return [...]string{"a number", "an object", "a list", "a string", "true or false", "null", "", "not known yet"}[k]
}

var kindByFirstByte = [256]Kind{'{': Object, '[': List, '"': String, 't': Boolean, 'f': Boolean, 'n': Null}

// Kind gives the value's type.
func (v *Value) Kind() Kind {
	switch {
	case v == nil:
		return Absent
	case v.Text == "":
		return Pending
	}
	return kindByFirstByte[v.Text[0]]
}

func (v *Value) opensWith(first byte) bool { return v != nil && v.Text != "" && v.Text[0] == first }

// IsTrue reports whether v is the value true.
func (v *Value) IsTrue() bool { return v.opensWith('t') }

// IsFalse reports whether v is the value false.
func (v *Value) IsFalse() bool { return v.opensWith('f') }

// Str gives a string's value, and "" for anything else.
func (v *Value) Str() string {
	if v == nil {
		return ""
	}
	return v.Unquoted
}

// Items gives a list's elements, and nil for anything else.
func (v *Value) Items() []*Value {
	if !v.opensWith('[') {
		return nil
	}
	return v.Children
}

// Members gives an object's members, and nil for anything else.
func (v *Value) Members() []*Value {
	if !v.opensWith('{') {
		return nil
	}
	return v.Children
}

// Member gives the first member with that key, or nil.
func (v *Value) Member(key string) *Value {
	for _, child := range v.Members() {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// All yields v and each value inside it, in the order in which they are written.
func (v *Value) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { v.walk(yield) }
}

func (v *Value) walk(yield func(*Value) bool) bool {
	return v == nil || yield(v) && !slices.ContainsFunc(v.Children, func(child *Value) bool { return !child.walk(yield) })
}

// Keys gives the keys of an object, in their order.
func (v *Value) Keys() []string {
	var keys []string
	for _, child := range v.Members() {
		keys = append(keys, child.Key)
	}
	return keys
}

// Repeats lists the members of an object that have the key of an earlier one.
func (v *Value) Repeats() (repeats []*Value) {
	seen := make(map[string]bool, len(v.Members()))
	for _, m := range v.Members() {
		if seen[m.Key] {
			repeats = append(repeats, m)
		}
		seen[m.Key] = true
	}
	return repeats
}

// Has reports whether v is the given string, or a list that holds it.
func (v *Value) Has(text string) bool {
	is := func(item *Value) bool { return item.opensWith('"') && item.Unquoted == text }
	return is(v) || slices.ContainsFunc(v.Items(), is)
}
