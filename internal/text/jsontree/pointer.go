package jsontree

import "strings"

var keyEscapes, keyUnescapes = strings.NewReplacer("~", "~0", "/", "~1"), strings.NewReplacer("~1", "/", "~0", "~")

// PointerTo gives the JSON Pointer to a member of the value that parent points to.
func PointerTo(parent, key string) string { return parent + "/" + keyEscapes.Replace(key) }

// PointerKeys gives the keys and indexes along a JSON Pointer.
func PointerKeys(pointer string) []string {
	keys := strings.Split(pointer, "/")[1:]
	for i, key := range keys {
		keys[i] = keyUnescapes.Replace(key)
	}
	return keys
}

// At gives the value that a JSON Pointer leads to from v, or nil.
func (v *Value) At(pointer string) *Value {
	for _, key := range PointerKeys(pointer) {
		v = v.child(key)
	}
	return v
}
