package present

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
)

// Kind says how to show the Text of a [Field].
type Kind string

// The values of [Kind].
const (
	// Inline is JSON on one line. A string keeps its quotes.
	Inline Kind = "inline"
	// Prose is a string's own text, with its line breaks.
	Prose Kind = "text"
	// JSON is a list or an object, indented.
	JSON Kind = "json"
	// Image is a line about a picture.
	Image Kind = "image"
	// Unknown is a line about a value that is not known yet.
	Unknown Kind = "unknown"
)

// A Field is one argument. An argument with text, a picture or an unknown inside it is taken apart,
// and each part is named by its path, as in edits[0].newText.
type Field struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Picture is a data URL for an Image. Its type is PNG, JPEG, GIF or WebP, by its bytes.
	Picture string `json:"picture,omitempty"`

	// source is the value as it was written, and str its text if it is a string.
	source, str string
}

const (
	// inlineBytes is the most of a list or an object that stays on one line.
	inlineBytes = 60
	// deepest is how far down an argument is taken apart to show its text and pictures.
	deepest = 8
)

// Fields gives a call's arguments in their order. Unknown and from are as in a [state.Foreseen].
func Fields(args json.RawMessage, unknown, from []string) []Field {
	tree := jsontree.Read(args)
	if tree == nil {
		if len(args) == 0 {
			return []Field{}
		}
		return []Field{{Name: "arguments", Kind: Inline, Text: story.Compact(args), source: string(args)}}
	}
	s := splitter{unknown: map[string]string{}, holders: map[string]bool{}, fields: []Field{}}
	for i, pointer := range unknown {
		if s.unknown[pointer] = "not known yet"; i < len(from) && from[i] != "" {
			s.unknown[pointer] += ": " + story.Line(from[i])
		}
		for j := range pointer {
			if pointer[j] == '/' {
				s.holders[pointer[:j]] = true
			}
		}
	}
	if tree.Kind() == jsontree.Object && s.unknown[""] == "" {
		s.split(tree, "", "", 0)
	} else {
		s.add(tree, "arguments", "", 0)
	}
	return s.fields
}

// A splitter takes arguments apart into fields.
type splitter struct {
	// unknown holds the line to show for each pointer, and holders the pointers that lead to one.
	unknown map[string]string
	holders map[string]bool
	fields  []Field
}

var plainName = lazy.Regexp(`^[\pL_$][\pL\pN_$-]*$`)

func (s *splitter) split(parent *jsontree.Value, name, pointer string, depth int) {
	for i, child := range parent.Children {
		key, path := strconv.Itoa(i), name+"["+strconv.Itoa(i)+"]"
		if parent.Kind() == jsontree.Object {
			if key, path = child.Key, child.Key; !plainName().MatchString(path) {
				path = jsontree.Literal(path)
			}
			if path = story.Line(path); name != "" {
				path = name + "." + path
			}
		}
		s.add(child, path, jsontree.PointerTo(pointer, key), depth+1)
	}
}

func (s *splitter) add(value *jsontree.Value, name, pointer string, depth int) {
	field := Field{Name: name, Kind: Inline, source: value.Text, str: value.Str()}
	switch {
	case s.unknown[pointer] != "":
		field.Kind, field.Text, field.source = Unknown, s.unknown[pointer], s.unknown[pointer]
	case len(value.Children) > 0 && (s.holders[pointer] || holdsBlock(value, deepest-depth)):
		s.split(value, name, pointer, depth)
		return
	case field.str != "":
		if field.Text, field.Picture = picture(field.str); field.Text != "" {
			field.Kind = Image
		} else {
			field.Kind, field.Text = showString(field.str)
		}
	default:
		if field.Text = story.Compact([]byte(value.Text)); len(field.Text) > inlineBytes && len(value.Children) > 0 {
			field.Kind, field.Text = JSON, story.Indented([]byte(value.Text))
		}
	}
	s.fields = append(s.fields, field)
}

func showString(text string) (Kind, string) {
	if isProse(text) {
		return Prose, story.Text(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return Inline, story.Line(jsontree.Literal(text))
}

// isProse reports whether text has more than one line.
func isProse(text string) bool { return strings.Contains(strings.TrimSpace(text), "\n") }

// holdsBlock reports whether there is prose or a picture within so many levels of a value.
func holdsBlock(value *jsontree.Value, levels int) bool {
	if text := value.Str(); text != "" {
		return isProse(text) || imageType(text) != ""
	}
	return levels > 0 && slices.ContainsFunc(value.Children, func(child *jsontree.Value) bool { return holdsBlock(child, levels-1) })
}

// withoutText drops the argument that holds text. If several do, it cannot tell which is meant.
func withoutText(fields []Field, text string) []Field {
	rest := slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return text != "" && f.str == text })
	if len(rest) != len(fields)-1 {
		return fields
	}
	return rest
}
