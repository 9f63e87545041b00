package jsontree

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// Rewrite gives v as compact JSON, with each part that is not a list or an object as leaf gives it.
func (v *Value) Rewrite(leaf func(*Value) string) string {
	return string(style{leaf: leaf}.append(nil, v))
}

// Encode gives v as compact JSON, with each string and number spelled as in its Text. It suits a tree that has been edited.
func (v *Value) Encode() []byte {
	return style{leaf: func(leaf *Value) string { return leaf.Text }}.append(nil, v)
}

// ReplaceStrings gives data with the JSON that replace gives in place of each string value. Where that is
// empty, and everywhere else, the bytes stay as they are.
func ReplaceStrings(data []byte, replace func(text string) string) (out []byte) {
	copied := 0
	for v := range Read(data).All() {
		if v.Kind() != String {
			continue
		}
		if text := replace(v.Unquoted); text != "" {
			out, copied = append(append(out, data[copied:v.Offset]...), text...), v.Offset+len(v.Text)
		}
	}
	return append(out, data[copied:]...)
}

// Compact gives v with no white space, each string spelled as by [Literal], and the keys in their
// order or sorted. It gives nil if v is absent.
func (v *Value) Compact(sorted bool) []byte {
	if v == nil {
		return nil
	}
	return style{sorted: sorted}.append(nil, v)
}

// Canonical gives v as encoding/json writes it once it has been decoded, with numbers as they stand.
func (v *Value) Canonical() []byte {
	return escapeHTML(style{sorted: true}.append(make([]byte, 0, len(v.Text)), v))
}

// A style says how to write the parts of a tree.
type style struct {
	// leaf, if set, gives all that is not a list or an object.
	leaf   func(*Value) string
	sorted bool
}

func (s style) append(out []byte, v *Value) []byte {
	kind, children := v.Kind(), v.Children
	switch {
	case kind == Object || kind == List:
	case s.leaf != nil:
		return append(out, s.leaf(v)...)
	case kind == String:
		return AppendLiteral(out, v.Unquoted)
	default:
		return append(out, v.Text...)
	}
	if s.sorted && kind == Object {
		children = append(make([]*Value, 0, 16), children...)
		slices.SortStableFunc(children, func(a, b *Value) int { return strings.Compare(a.Key, b.Key) })
	}
	out = append(out, v.Text[0])
	for i, child := range children {
		if i > 0 {
			out = append(out, ',')
		}
		if kind == Object {
			out = append(AppendLiteral(out, child.Key), ':')
		}
		out = s.append(out, child)
	}
	return append(out, v.Text[len(v.Text)-1])
}

// Encode is json.Marshal, except that "<", ">" and "&" stand as they are.
func Encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(buffer.Bytes()), err
}

// Quote gives text as a JSON string.
func Quote(text string) string { return string(escapeHTML(AppendLiteral(make([]byte, 0, 64), text))) }

func escapeHTML(data []byte) []byte {
	if bytes.IndexByte(data, '<') < 0 && bytes.IndexByte(data, '>') < 0 && bytes.IndexByte(data, '&') < 0 {
		return data
	}
	var escaped bytes.Buffer
	json.HTMLEscape(&escaped, data)
	return escaped.Bytes()
}

// Literal is [Quote], except that "<", ">" and "&" stand as they are. It suits text for people.
func Literal(text string) string { return string(AppendLiteral(nil, text)) }

// AppendLiteral appends [Literal] of text.
func AppendLiteral(out []byte, text string) []byte {
	out = append(slices.Grow(out, len(text)+2), '"')
	for {
		n := plainPrefix(text, utf8.RuneSelf)
		if out, text = append(out, text[:n]...), text[n:]; text == "" {
			return append(out, '"')
		}
		if short := strings.IndexByte(escapable, text[0]); short >= 0 {
			out, text = append(out, '\\', escapeLetters[short]), text[1:]
		} else if r, size := utf8.DecodeRuneInString(text); size > 1 && r != '\u2028' && r != '\u2029' {
			out, text = append(out, text[:size]...), text[size:]
		} else {
			quoted, _ := Encode(text) // cannot fail
			return append(out, quoted[1:]...)
		}
	}
}

// escapable lists the characters that a backslash and the matching one of escapeLetters stand for.
const escapable, escapeLetters = "\n\"\\\t\r\b\f/", `n"\trbf/`
