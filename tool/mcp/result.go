package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/tool"
)

// A result is the envelope of a tool's answer.
type result struct {
	Content    json.RawMessage `json:"content"`
	Structured json.RawMessage `json:"structuredContent"`
	Meta       json.RawMessage `json:"_meta"`
	IsError    bool            `json:"isError"`
	Type       string          `json:"resultType"`
	// Task is set by a server that goes on with the call in the background.
	Task json.RawMessage `json:"task"`
}

type block struct {
	Type string `json:"type"`
	// Text stays a literal, since decoding it would spoil half of a surrogate pair.
	Text        json.RawMessage `json:"text"`
	Annotations json.RawMessage `json:"annotations"`
	Meta        json.RawMessage `json:"_meta"`
}

// readResult gives what a script sees of a result of the call, and keeps the rest as its extras.
func (o *operation) readResult(data json.RawMessage) (json.RawMessage, error) {
	l, name := o.link, o.listed.own
	var r result
	var blocks []block
	err := json.Unmarshal(data, &r)
	if r.Structured = unlessNull(r.Structured); err == nil && r.Content != nil && (r.IsError || r.Structured == nil) {
		err = json.Unmarshal(r.Content, &blocks)
	}
	switch {
	case err != nil:
		return nil, l.blame(tool.ErrUncertain, fmt.Errorf("its answer is malformed: %w", err))
	case unlessNull(data) == nil:
		return nil, l.blame(tool.ErrUncertain, errors.New("its answer is malformed: the result is null"))
	case r.Type != "" && r.Type != "complete":
		return nil, l.blame(tool.ErrUncertain, fmt.Errorf("its answer is not a final one: it has the resultType %.40q", r.Type))
	case unlessNull(r.Task) != nil && len(blocks) == 0 && r.Structured == nil:
		return nil, l.blame(tool.ErrUncertain, errors.New("its answer is not a final one: it has started a task"))
	case r.IsError:
		report := toolError(blocks, r.Structured)
		if report.Detail == nil && len(texts(blocks)) < len(blocks) {
			report.Detail = r.Content // such as a screenshot of what went wrong
		}
		return nil, l.judged(verdictOfText(report.Message, name), report)
	}
	answer := r.answer(data, blocks)
	o.extras.Store(&answer)
	return answer.Value, nil
}

// texts gives the literals of the text blocks.
func texts(blocks []block) []json.RawMessage {
	var literals []json.RawMessage
	for _, b := range blocks {
		if b.Type == "text" && bytes.HasPrefix(b.Text, []byte(`"`)) {
			literals = append(literals, b.Text)
		}
	}
	return literals
}

// joined gives one string literal that holds all the texts, one to a line.
func joined(blocks []block) json.RawMessage {
	parts := lists.Map(texts(blocks), func(literal json.RawMessage) []byte { return literal[1 : len(literal)-1] })
	return fmt.Appendf(nil, `"%s"`, bytes.Join(parts, []byte(`\n`)))
}

func unquote(literal json.RawMessage) string {
	var text string
	_ = json.Unmarshal(literal, &text) // it was cut from valid JSON
	return text
}

// embedded gives the object or array that a string literal spells, or nil, and the literal's text.
func embedded(literal json.RawMessage) (value json.RawMessage, text string) {
	if !bytes.ContainsAny(literal[:min(len(literal), 256)], "{[") {
		return nil, ""
	}
	text = unquote(literal)
	value = []byte(strings.Trim(text, " \t\r\n"))
	if len(value) == 0 || value[0] != '{' && value[0] != '[' || !json.Valid(value) {
		return nil, ""
	}
	return value, text
}

// textValue reads blocks that are all text. Several that are each JSON make a list, which is how
// Python's SDK sends one. sources holds the texts, if they were parsed.
func textValue(blocks []block) (_ json.RawMessage, sources []string) {
	var values [][]byte
	for _, b := range blocks {
		value, text := embedded(b.Text)
		if value == nil {
			return joined(blocks), nil
		}
		values, sources = append(values, value), append(sources, text)
	}
	if len(values) == 1 {
		return values[0], sources
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(values, []byte(","))), sources
}

func toolError(blocks []block, detail json.RawMessage) *tool.Error {
	text := joined(blocks)
	if detail == nil {
		detail, _ = embedded(text)
	}
	var fields struct{ Code, Message string }
	_ = json.Unmarshal(detail, &fields) // a detail of any other shape just has neither
	message := cmp.Or(unquote(text), fields.Message, string(detail), "the tool failed and gave no reason")
	return &tool.Error{Message: message, Code: fields.Code, Detail: detail}
}
