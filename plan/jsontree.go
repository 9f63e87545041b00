package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A jsonValue is a value in a JSON text, with the places, order and repeated keys that
// encoding/json drops.
type jsonValue struct {
	text   string
	offset int
	// key and keyOffset are set for a member of an object.
	key       string
	keyOffset int
	children  []*jsonValue
}

// A jsonKind is the first byte of a value, with 't' for both booleans and '0' for every number.
type jsonKind byte

func (v *jsonValue) kind() jsonKind {
	switch c := v.text[0]; c {
	case '{', '[', '"', 't', 'n':
		return jsonKind(c)
	case 'f':
		return 't'
	}
	return '0'
}

func (k jsonKind) String() string {
	return map[jsonKind]string{'{': "an object", '[': "a list", '"': "a string", 't': "true or false", 'n': "null", '0': "a number"}[k]
}

func (v *jsonValue) member(key string) *jsonValue {
	for _, child := range v.children {
		if child.key == key {
			return child
		}
	}
	return nil
}

// A jsonFault says why a text could not be read at all.
type jsonFault struct {
	offset              int
	code, message, hint string
}

func parseJSON(text string) (*jsonValue, *jsonFault) {
	if data := []byte(text); !json.Valid(data) {
		return nil, syntaxFault(text, json.Unmarshal(data, new(json.RawMessage)))
	}
	return (&jsonReader{text: text}).value(0)
}

func syntaxFault(text string, err error) *jsonFault {
	fault := &jsonFault{code: "bad-json", message: "the plan is not JSON: " + err.Error(), hint: "check the quotes, commas and brackets here"}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		fault.offset = max(int(syntax.Offset)-1, 0)
	}
	rest := text[fault.offset:]
	switch {
	case strings.Contains(err.Error(), "max depth"):
		return depthFault(fault.offset)
	case strings.Contains(err.Error(), "unexpected end"):
		fault.hint = "the text stops early; close every string, list and object"
	case strings.HasPrefix(rest, "/"):
		fault.hint = "JSON has no comments"
	case strings.HasPrefix(rest, "'") || strings.Contains(err.Error(), "object key string") && rest[0] != '}':
		fault.hint = "put keys and strings in double quotes"
	case strings.HasSuffix(strings.TrimSpace(text[:fault.offset]), ",") && strings.IndexAny(rest, "]}") == 0:
		fault.hint = "remove the comma before this bracket"
	}
	return fault
}

func depthFault(offset int) *jsonFault {
	return &jsonFault{offset, "too-deep", fmt.Sprintf("the plan nests more than %d deep", maxJSONDepth), "flatten it into more steps"}
}

// A jsonReader walks a text that is known to be valid JSON.
type jsonReader struct {
	text string
	at   int
}

func (r *jsonReader) value(depth int) (*jsonValue, *jsonFault) {
	first := r.peek()
	v := &jsonValue{offset: r.at}
	if first != '{' && first != '[' {
		v.text = r.scalar()
		return v, nil
	}
	if depth == maxJSONDepth {
		return nil, depthFault(r.at)
	}
	for r.at++; r.peek() != '}' && r.peek() != ']'; {
		key, keyOffset := "", r.at
		if first == '{' {
			key = unquote(r.scalar())
		}
		child, fault := r.value(depth + 1)
		if fault != nil {
			return nil, fault
		}
		child.key, child.keyOffset = key, keyOffset
		v.children = append(v.children, child)
	}
	r.at++
	v.text = r.text[v.offset:r.at]
	return v, nil
}

// peek skips spaces and separators, and gives the next byte.
func (r *jsonReader) peek() byte {
	for strings.IndexByte(" \t\r\n,:", r.text[r.at]) >= 0 {
		r.at++
	}
	return r.text[r.at]
}

func (r *jsonReader) scalar() string {
	start := r.at
	if r.text[start] != '"' {
		for r.at < len(r.text) && strings.IndexByte(" \t\r\n,]}", r.text[r.at]) < 0 {
			r.at++
		}
		return r.text[start:r.at]
	}
	for r.at++; r.text[r.at] != '"'; r.at++ {
		if r.text[r.at] == '\\' {
			r.at++
		}
	}
	r.at++
	return r.text[start:r.at]
}

// unquote gives the text of a valid JSON string.
func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // cannot fail
	return text
}
