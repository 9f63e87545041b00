package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// IsSignIn reports whether a question waits for the person to sign in to a server.
func IsSignIn(q state.Question) bool { return q.Kind == state.Event && q.Code == tool.ParkSignIn }

// Others gives the questions that are no approvals. Each stands alone, except that the calls that wait
// for one sign-in go together.
func Others(questions []state.Question) [][]state.Question {
	others := lists.Filter(questions, func(q state.Question) bool { return q.Kind != state.Approval })
	return lists.GroupBy(others, func(q state.Question) string {
		if IsSignIn(q) {
			return q.Reason
		}
		return "key " + q.Key
	})
}

// An Input is a tool's own question to the person: an address to visit, or else a form to fill in.
type Input struct {
	URL    string       `json:"url,omitempty"`
	Fields []InputField `json:"fields,omitempty"`
}

// An InputField is one field of a form, as MCP restricts them.
type InputField struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	About    string `json:"about,omitempty"`
	Required bool   `json:"required,omitempty"`
	// Default is JSON, or the names of its choices.
	Default string `json:"default,omitempty"`
	// Choices names the values that it may take, or that its items may.
	Choices []string `json:"choices,omitempty"`

	key    string
	values []string // one for each of Choices
}

// InputOf gives nil for any other kind of question. The fields are in the server's order.
func InputOf(q state.Question) *Input {
	payload := jsontree.Read(q.Payload)
	if q.Kind != state.Event || q.Code != tool.ParkInput || payload == nil {
		return nil
	}
	in, form := &Input{URL: story.Line(payload.Member("url").Str())}, payload.Member("requestedSchema")
	for _, schema := range form.Member("properties").Members() {
		field := InputField{
			key: schema.Key, Name: story.Line(schema.Key), Type: story.Line(cmp.Or(schema.Member("type").Str(), "string")),
			About:    story.Line(clip.Text(cmp.Or(schema.Member("description").Str(), schema.Member("title").Str()), 200)),
			Required: form.Member("required").Has(schema.Key),
		}
		field.readChoices(cmp.Or(schema.Member("items"), schema))
		if value := schema.Member("default"); value != nil {
			field.Default = field.describe(value)
		}
		in.Fields = append(in.Fields, field)
	}
	return in
}

// readChoices names each value by its title, if it has one of its own.
func (f *InputField) readChoices(schema *jsontree.Value) {
	titles := schema.Member("enumNames").Items()
	for i, choice := range slices.Concat(schema.Member("enum").Items(), schema.Member("oneOf").Items(), schema.Member("anyOf").Items()) {
		value, title := cmp.Or(choice.Member("const"), choice), choice.Member("title")
		if i < len(titles) {
			title = titles[i]
		}
		text := cmp.Or(value.Str(), value.Text)
		name := story.Line(cmp.Or(title.Str(), text))
		if slices.Contains(f.Choices, name) {
			name += " (" + story.Line(text) + ")"
		}
		f.values, f.Choices = append(f.values, text), append(f.Choices, name)
	}
}

func (f *InputField) describe(value *jsontree.Value) string {
	if i := slices.Index(f.values, value.Str()); i >= 0 && f.Choices[i] != f.values[i] {
		return f.Choices[i]
	}
	return cmp.Or(strings.Join(lists.Map(value.Items(), f.describe), ", "), story.Compact([]byte(value.Text)))
}

// String describes the field on one line.
func (f InputField) String() string {
	notes := []string{cmp.Or(strings.Join(f.Choices, " | "), f.Type)}
	if f.Type == "array" {
		notes = append(notes, "several, with commas")
	}
	if f.Default != "" {
		notes = append(notes, "default "+f.Default)
	} else if f.Required {
		notes = append(notes, "required")
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s) %s", f.Name, strings.Join(notes, "; "), f.About))
}

// Fill gives the answer to a form from what the person typed or chose for each field. A field with
// nothing is left out. The tool checks the answer.
func (in *Input) Fill(typed [][]string) json.RawMessage {
	values := map[string]any{}
	for i, f := range in.Fields[:min(len(in.Fields), len(typed))] {
		var items []any
		for _, text := range typed[i] {
			if text = strings.TrimSpace(text); text != "" {
				items = append(items, f.value(text))
			}
		}
		if len(items) > 0 && f.Type == "array" {
			values[f.key] = items
		} else if len(items) > 0 {
			values[f.key] = items[0]
		}
	}
	filled, _ := json.Marshal(values) // each value is a string, a list of them, a boolean or valid JSON
	return filled
}

func (f InputField) value(typed string) any {
	switch word, choice := strings.ToLower(typed), slices.Index(f.Choices, typed); {
	case f.Type == "boolean" && slices.Contains([]string{"y", "yes", "true", "n", "no", "false"}, word):
		return word[0] == 'y' || word[0] == 't'
	case (f.Type == "number" || f.Type == "integer") && json.Valid([]byte(typed)):
		return json.RawMessage(typed)
	case choice >= 0:
		return f.values[choice]
	}
	return typed
}
