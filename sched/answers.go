package sched

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/schemas"
)

// This file has the two other forms of an answer: the whole of it, for a raw call, and the text that it
// was read from. spec/plan.md#answers has the rules.

// formFor leaves only the form of the answer that the call reads, since the machine keeps its outcomes.
func (o Outcome) formFor(raw bool) Outcome {
	switch {
	case raw && len(o.Whole) > 0:
		o.Value, o.Texts = nil, nil
	case raw && o.Partial:
		o.Value, o.Texts, o.Error = nil, nil, &Thrown{Message: "the call was made in an earlier run, which could not keep its whole answer; leave out raw"}
	case len(o.Texts) > 0:
		o.Value, o.Whole = nil, nil
	default:
		o.Whole = nil
	}
	return o
}

func (o Outcome) answerBytes() int {
	size := len(o.Value) + len(o.Whole)
	for _, text := range o.Texts {
		size += len(text)
	}
	return size
}

// answerOf gives what the script gets of a call that succeeded. The outcome is in the form for that call.
func (m *Machine) answerOf(outcome Outcome, raw bool) js.Value {
	const what = "a tool's answer"
	if len(outcome.Whole) > 0 {
		return m.decode(outcome.Whole, what)
	}
	r := m.realm
	if raw {
		return m.wrap(outcome, what)
	}
	switch len(outcome.Texts) {
	case 0:
		if len(outcome.Value) == 0 {
			return js.Undefined
		}
		return m.decode(outcome.Value, what)
	case 1:
		return m.decodeText(outcome.Texts[0], what)
	}
	list := r.NewArray(nil)
	defer r.Release(r.Hold(list))
	for _, text := range outcome.Texts {
		list.Push(r, nil)
		list.Items[len(list.Items)-1] = m.decodeText(text, what)
	}
	return list
}

func (m *Machine) decodeText(text, what string) js.Value {
	value, err := m.realm.DecodeText(text)
	if err != nil {
		m.realm.Halt(CodeInternal, "%s is not JSON: %v", what, err)
	}
	return value
}

var textBlockShape = js.NewShape([]string{"type", "text"})

// wrap gives a raw call the answer of a tool that has no blocks of its own, as an MCP server would send it.
func (m *Machine) wrap(outcome Outcome, what string) js.Value {
	r := m.realm
	whole := r.NewObject()
	defer r.Release(r.Hold(whole))
	content := r.NewArray(nil)
	whole.Put(r, "content", content)
	texts := outcome.Texts
	if len(outcome.Value) > 0 {
		value := m.decode(outcome.Value, what)
		r.Hold(value)
		if text, isText := value.(string); isText {
			texts = []string{text}
		} else if value != nil {
			whole.Put(r, "structuredContent", value)
			// The outcome's own bytes may be spelled otherwise after a record's export.
			encoded, _, _ := r.AppendJSON(nil, value, 1<<40)
			texts = []string{string(encoded)}
		}
	}
	for _, text := range texts {
		r.Alloc(len(text))
		content.Push(r, nil)
		content.Items[len(content.Items)-1] = r.NewObjectOf(textBlockShape, []js.Value{"text", text})
	}
	return whole
}

// withTexts gives the arguments of s with its text in place of each unchanged value that remembers one
// and stands where the tool takes a string. It changes none of the script's values.
func (m *Machine) withTexts(args js.Value, s *graph.Step) js.Value {
	if !m.realm.HasSourceTexts() || s.InputSchema == nil {
		return args
	}
	args, _ = m.substitute(args, schemas.UnionOf(s.InputSchema()), nil)
	return args
}

// substitute holds the copies that it makes until the step ends. open lists the values around v.
func (m *Machine) substitute(v js.Value, schema schemas.Union, open []js.Value) (_ js.Value, replaced bool) {
	r := m.realm
	list, isList := v.(*js.Array)
	object, isObject := v.(*js.Object)
	if len(schema) == 0 || !isList && !isObject || slices.Contains(open, v) {
		return v, false
	}
	r.Work(len(schema) + len(open)>>4)
	wantsText := js.RemembersText(v) && schema.Names("string") && (isList && !schema.Names("array") || isObject && !schema.Names("object"))
	if sight := r.Foresight; sight != nil && sight.Need(v, js.AtSurface) != nil {
		return v, false // A copy would not share the doubt.
	}
	if wantsText {
		if sight := r.Foresight; sight != nil {
			if unknown := sight.Need(v, js.Deeply); unknown != nil {
				return unknown, true
			}
		}
		if text, ok := r.SourceText(v); ok {
			return text, true
		}
		return v, false
	}
	r.Enter()
	defer r.Leave()
	open = append(open, v)
	if isList {
		for i, item := range list.Items {
			if !js.IsObject(item) {
				continue
			}
			if other, differs := m.substitute(item, schema.Element(i), open); differs {
				if !replaced {
					list, replaced = r.NewArray(slices.Clone(list.Items)), true
					r.Hold(list)
				}
				list.Items[i] = other
			}
		}
		return list, replaced
	}
	for key, item := range object.All() {
		if !js.IsObject(item) {
			continue
		}
		if other, differs := m.substitute(item, schema.Field(key), open); differs {
			if !replaced {
				if _, encodesItself := r.Get(v, "toJSON").(*js.Function); encodesItself {
					return v, false
				}
				object, replaced = r.NewObject(), true
				r.Hold(object)
				object.CopyProperties(r, v)
			}
			object.Put(r, key, other)
		}
	}
	return object, replaced
}
