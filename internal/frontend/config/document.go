package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/textfile"
)

// A file that is larger or deeper than this is no config, and could exhaust the parser.
const (
	mostBytes = 64 << 20
	mostDepth = 10_000
)

// A document is a file of JSON with comments and trailing commas, and the faults found in it.
type document struct {
	name   string
	text   string
	index  *textfile.Index
	root   value
	faults []fault
}

type fault struct {
	offset  int
	message string
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > mostBytes {
		return "", fmt.Errorf("%s is over %d MiB", path, mostBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func parseDocument(path, text string) (*document, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf(`%s: the config is empty; write at least {"mcpServers": {}}`, path)
	case depth(text) > mostDepth:
		return nil, fmt.Errorf("%s: the config nests too deeply", path)
	}
	doc := &document{name: path, text: text, index: textfile.NewIndex(text)}
	tree, err := hujson.Parse([]byte(text + "\n")) // so that a comment may end the file
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		return nil, fmt.Errorf("%s:%d:%d: the config is not JSON: %w", path, line, column, cmp.Or(errors.Unwrap(err), err))
	}
	doc.root = value{doc: doc, path: "the config", node: &tree}
	return doc, nil
}

// depth gives the deepest nesting outside strings and comments.
func depth(text string) (deepest int) {
	for i, open := 0, 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			i += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			i += len(comment) + 3
		case rest[0] == '{' || rest[0] == '[':
			open++
			deepest = max(deepest, open)
		case rest[0] == '}' || rest[0] == ']':
			open--
		}
	}
	return deepest
}

// err gives the faults in the order of the file, or nil.
func (d *document) err() error {
	slices.SortStableFunc(d.faults, func(a, b fault) int { return a.offset - b.offset })
	return errors.Join(lists.Map(d.faults, func(f fault) error { return errors.New(d.position(f.offset) + ": " + f.message) })...)
}

func (d *document) position(offset int) string {
	if d.index == nil {
		return d.name
	}
	line, column := d.index.Position(offset)
	return fmt.Sprintf("%s:%d:%d", d.name, line, column)
}

// A value is a place in a document. One that is not there has no node.
type value struct {
	doc  *document
	path string // for messages
	node *hujson.Value
}

// A member is a key of an object with its value.
type member struct {
	key         string
	name, value value
}

func (v value) exists() bool { return v.node != nil }

// kind is the first character of the value, with '0' for any number, or 0 if there is none.
func (v value) kind() hujson.Kind {
	if !v.exists() {
		return 0
	}
	return v.node.Value.Kind()
}

func (v value) fault(format string, args ...any) {
	v.doc.faults = append(v.doc.faults, fault{v.node.StartOffset, fmt.Sprintf(format, args...)})
}

// is reports whether the value is of a kind, and notes a fault if it is of another.
func (v value) is(kind hujson.Kind, wanted string) bool {
	if v.exists() && v.kind() != kind {
		v.fault("%s must be %s", v.path, wanted)
	}
	return v.kind() == kind
}

func (v value) members() []member {
	if v.kind() != '{' {
		return nil
	}
	object := v.node.Value.(*hujson.Object)
	members := make([]member, len(object.Members))
	for i := range object.Members {
		m := &members[i]
		m.name = value{doc: v.doc, node: &object.Members[i].Name}
		m.key = m.name.text()
		m.value = value{v.doc, strings.TrimPrefix(v.path+"."+printable(m.key), "the config."), &object.Members[i].Value}
	}
	return members
}

// printable keeps control characters in a key away from the terminal.
func printable(key string) string {
	quoted := fmt.Sprintf("%q", key)
	return quoted[1 : len(quoted)-1]
}

// get gives the value under the first of the keys that the object has. As in JavaScript, the last
// of two equal keys counts.
func (v value) get(keys ...string) value {
	members := v.members()
	for _, key := range keys {
		for _, m := range slices.Backward(members) {
			if m.key == key && m.value.kind() != 'n' {
				return m.value
			}
		}
	}
	return value{doc: v.doc}
}

func (v value) elements() []value {
	if v.kind() != '[' {
		return nil
	}
	array := v.node.Value.(*hujson.Array)
	elements := make([]value, len(array.Elements))
	for i := range elements {
		elements[i] = value{v.doc, fmt.Sprintf("%s[%d]", v.path, i), &array.Elements[i]}
	}
	return elements
}

// text gives a string's value, or a number or a boolean as it is written. It gives "" for no value.
func (v value) text() string {
	if !v.exists() {
		return ""
	}
	literal, ok := v.node.Value.(hujson.Literal)
	if !ok || v.kind() == 'n' {
		v.fault("%s must be a string", v.path)
		return ""
	}
	return literal.String()
}

func (v value) positive() float64 {
	var number float64
	if v.decode(&number) && number <= 0 {
		v.fault("%s must be above zero; leave it out for the default", v.path)
	}
	return number
}

// json gives the value as standard JSON.
func (v value) json() json.RawMessage {
	plain := v.node.Clone()
	plain.Minimize()
	return plain.Pack()
}
