package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"
)

// decode reads one JSON value, keeping the digits of numbers.
func decode(data []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text after the value")
	}
	return value, nil
}

// encode gives JSON in which "<", ">" and "&" stand as they are.
func encode(value any) (json.RawMessage, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(buffer.Bytes()), err
}

// quote gives a JavaScript string literal.
func quote(text string) string {
	literal, _ := encode(text) // a string always encodes
	return string(literal)
}

// A node is a JSON value that keeps its key order. The zero node is a value that is absent.
type node struct {
	token json.Token // a scalar, or the delimiter that opens an object or a list
	null  bool
	keys  []string
	items []node // the elements of a list, or the values for keys
}

// parseSchema reads a schema, and gives the zero node for one that is not JSON.
func parseSchema(data []byte) node {
	if !json.Valid(data) { // which also bounds the depth
		return node{}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readNode(decoder)
}

// readNode reads from JSON that is known to be valid.
func readNode(decoder *json.Decoder) node {
	token, _ := decoder.Token()
	n := node{token: token, null: token == nil}
	if !n.isObject() && !n.isList() {
		return n
	}
	for decoder.More() {
		if n.isObject() {
			n.keys = append(n.keys, readNode(decoder).text())
		}
		n.items = append(n.items, readNode(decoder))
	}
	_, _ = decoder.Token()
	return n
}

func (n node) exists() bool   { return n.token != nil || n.null }
func (n node) isObject() bool { return n.token == json.Delim('{') }
func (n node) isList() bool   { return n.token == json.Delim('[') }

func (n node) text() string {
	text, _ := n.token.(string)
	return text
}

func (n node) get(key string) node {
	for i, have := range n.keys {
		if have == key {
			return n.items[i]
		}
	}
	return node{}
}

// follow gives what a "$ref" within this document points to.
func (n node) follow(ref string) node {
	path, ok := refPath(ref)
	if !ok {
		return node{}
	}
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && n.isList() && i >= 0 && i < len(n.items) {
			n = n.items[i]
		} else {
			n = n.get(step)
		}
	}
	return n
}

// refPath splits a reference that is a JSON Pointer into its own document.
func refPath(ref string) ([]string, bool) {
	pointer, err := url.PathUnescape(ref)
	if err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return nil, false
	}
	path := strings.Split(pointer, "/")[1:]
	for i, step := range path {
		path[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return path, true
}

// json prints the value on one line.
func (n node) json() string {
	parts := make([]string, len(n.items))
	for i, item := range n.items {
		parts[i] = item.json()
		if n.isObject() {
			parts[i] = quote(n.keys[i]) + ": " + parts[i]
		}
	}
	switch {
	case n.isObject():
		return "{" + strings.Join(parts, ", ") + "}"
	case n.isList():
		return "[" + strings.Join(parts, ", ") + "]"
	}
	scalar, _ := encode(n.token) // a token always encodes
	return string(scalar)
}
