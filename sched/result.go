package sched

import (
	"cmp"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/limits"
)

// conclude takes the end of the top-level block.
func (m *Machine) conclude(end completion) {
	if _, ok := end.Value.(*js.Promise); (ok || js.IsThenable(end.Value)) && !end.Rejected {
		m.realm.Then(m.realm.PromiseOf(end.Value), nil, m.fix)
		return
	}
	m.fix(end.Settlement)
}

// endsUnknown is the failure of a script whose result is not known.
const endsUnknown = "the script reached its end, but its result is the answer of a call that was only planned"

// fix sets the result, unless there is one.
func (m *Machine) fix(end js.Settlement) {
	if m.result != nil {
		return
	}
	sight := m.realm.Foresight
	if sight == nil {
		m.result = m.resultOf(end)
		return
	}
	m.realm.Hold(end.Value)
	unknown := sight.Need(end.Value, js.Deeply)
	if unknown == nil {
		_, unknown = sight.Guard(js.Deeply, func() js.Value { m.result = m.resultOf(end); return nil })
	}
	if unknown != nil {
		m.result = &Result{Failure: &Failure{Code: CodeNeedsAnswer, Message: endsUnknown, Line: m.realm.Line}}
	}
	if unknown != nil && end.Rejected {
		m.result.Failure.Message = "the script throws an error that holds the answer of a call that was only planned"
	}
}

func (m *Machine) resultOf(end js.Settlement) *Result {
	result := &Result{}
	if !end.Rejected {
		if thrown := m.realm.Try(func() { result.Output = m.output(end.Value) }); thrown != nil {
			end = js.Rejection(thrown)
		} else {
			m.returned = end.Value
		}
	}
	if end.Rejected {
		result.Failure = m.failureOf(end)
		if culprit := m.explain(end.Value, result.Failure); culprit != nil {
			result.Failure.Message = m.withoutMadeUpName(result.Failure.Message, culprit)
		}
		result.Failure.Message = m.withFieldToParse(result.Failure.Message, end.Value)
	}
	return result
}

func (m *Machine) output(value js.Value) []byte {
	if js.IsUnknown(value) {
		m.realm.Halt(CodeNeedsAnswer, endsUnknown)
	}
	// The text is held twice or more on its way out, so it gets only a part of the memory.
	limit := int(cmp.Or(m.config.Memory, limits.Memory) / 8)
	text, _, fits := m.realm.AppendResult(make([]byte, 0, 256), value, limit)
	if m.noteLostNumber("", text); !fits {
		m.realm.Halt(CodeMemory, "the result is larger than %d KB as JSON; return a summary, and each value only once", limit>>10)
	}
	return text
}

func (m *Machine) failureOf(end js.Settlement) *Failure {
	made, call := js.Origin(end.Value)
	failure := &Failure{Code: CodeScript, Line: cmp.Or(made, end.Line), Key: call, Message: m.messageOf(end.Value, call != "")}
	if call != "" {
		failure.Code = CodeCallFailed
	}
	return failure
}

// messageOf tells what was thrown. A tool's text stands alone; other errors have their name first.
func (m *Machine) messageOf(thrown js.Value, fromCall bool) (message string) {
	const longest = 64 << 10
	r := m.realm
	if r.Try(func() {
		switch message = js.WithheldMessage(thrown); {
		case message != "":
		case r.IsError(thrown) && (fromCall || r.Get(thrown, "name") == "Error"):
			message = r.ToString(r.Get(thrown, "message"))
		case r.IsError(thrown) || !js.IsObject(thrown):
			message = r.ToString(thrown)
		default:
			text, _, _ := r.AppendJSON(nil, thrown, longest)
			message = string(text)
			if own, ok := r.Get(thrown, "message").(string); ok {
				message = own
			}
		}
	}) != nil {
		return "the script threw " + r.Brief(thrown)
	}
	return r.Substring(message, 0, min(r.Length(message), longest))
}

// reportUnhandled puts in the trail the errors of lanes that nothing awaited.
func (m *Machine) reportUnhandled() {
	if m.config.Trail == nil {
		return
	}
	for _, end := range m.realm.Unhandled() {
		if sight := m.realm.Foresight; sight != nil && sight.Need(end.Value, js.Deeply) != nil {
			end.Value = "<unknown>"
		}
		m.config.Trail(Remark{Kind: "error", Text: "a promise that was never awaited failed: " + m.failureOf(end).Message})
	}
}
