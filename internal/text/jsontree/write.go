package jsontree

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Rewrite gives v as compact JSON, with each part that is not a list or an object as leaf gives it.
func (v *Value) Rewrite(leaf func(*Value) string) string {
	return string(style{leaf: leaf, key: Quote}.append(nil, v))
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
	return style{key: Literal, sorted: sorted, leaf: func(v *Value) string {
		if v.Kind() == String {
			return Literal(v.Unquoted)
		}
		return v.Text
	}}.append(nil, v)
}

// Canonical gives v as encoding/json writes it once it has been decoded, with numbers as they stand.
func (v *Value) Canonical() []byte {
	return style{key: Quote, sorted: true, leaf: func(v *Value) string {
		if v.Kind() == String && strings.ContainsFunc(v.Text[1:len(v.Text)-1], needsEscape) {
			return Quote(v.Unquoted)
		}
		return v.Text
	}}.append(make([]byte, 0, len(v.Text)+16), v)
}

// needsEscape reports whether encoding/json may write r as anything but itself.
func needsEscape(r rune) bool {
	return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
}

// A style says how to write the parts of a tree.
type style struct {
	leaf   func(*Value) string
	key    func(string) string
	sorted bool
}

func (s style) append(out []byte, v *Value) []byte {
	kind, children := v.Kind(), v.Children
	if kind != Object && kind != List {
		return append(out, s.leaf(v)...)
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
			out = append(append(out, s.key(child.Key)...), ':')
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
func Quote(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return `"` + text + `"`
	}
	quoted, _ := json.Marshal(text) // cannot fail
	return string(quoted)
}

// Literal is [Quote], except that "<", ">" and "&" stand as they are. It suits text for people.
func Literal(text string) string { return string(AppendLiteral(nil, text)) }

// AppendLiteral appends [Literal] of text.
func AppendLiteral(out []byte, text string) []byte {
	out = append(slices.Grow(out, len(text)+2), '"')
	copied := 0
	for i := range len(text) {
		b := text[i]
		if b >= ' ' && b <= '~' && b != '"' && b != '\\' {
			continue
		}
		out, copied = append(out, text[copied:i]...), i+1
		short := strings.IndexByte(escapable, b)
		if short < 0 {
			quoted, _ := Encode(text[i:]) // cannot fail
			return append(out, quoted[1:]...)
		}
		out = append(out, '\\', escapeLetters[short])
	}
	return append(append(out, text[copied:]...), '"')
}

// escapable lists the characters that a backslash and the matching one of escapeLetters stand for.
const escapable, escapeLetters = "\n\"\\\t\r\b\f/", `n"\trbf/`
