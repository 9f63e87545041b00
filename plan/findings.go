package plan

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/shape"
)

// Seen holds JSON Schemas of values that nothing declares, worked out from the values themselves.
// A finding that rests on one is never [Problem.Sure]. The zero value knows nothing.
type Seen struct {
	// Answers holds what tools have answered, by the tool's own name. It stands in for an output schema that is
	// missing or vague. Beside any other, it tells whether the tool gives fields that it does not declare.
	Answers map[string]json.RawMessage
	// Variables holds the session's variables, by their names in [Valid.Variables].
	Variables map[string]json.RawMessage
	// Input is that of the script's `input`.
	Input json.RawMessage
}

// checked is the outcome of a check, with the schemas that it had been given.
type checked struct {
	seen  []json.RawMessage
	found Problems
}

// Findings is [Valid.Warnings] with the help of what has been seen. The plan is checked again only if
// that differs from the last time, so the caller must not change the schemas afterwards.
func (v *Valid) Findings(seen Seen) Problems {
	used := append(make([]json.RawMessage, 0, 16), seen.Input)
	for _, call := range v.graph.Calls {
		used = append(used, seen.Answers[call.Tool])
	}
	for _, variable := range v.graph.Variables {
		used = append(used, seen.Variables[variable.Name])
	}
	last := v.checked.Load()
	if last == nil || !slices.EqualFunc(last.seen, used, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		last = &checked{append([]json.RawMessage(nil), used...), v.check(seen)}
		v.checked.Store(last)
	}
	return slices.Clone(last.found)
}

// check infers the shapes of the plan's values, and gives the mistakes that they show.
func (v *Valid) check(seen Seen) Problems {
	found := lateLocales(v.graph, v.tools)
	for _, f := range shape.Check(v.graph, shape.Environment{Tools: v.tools, Answers: seen.Answers, Variables: seen.Variables, Input: seen.Input}) {
		found = append(found, Problem(f))
	}
	if found == nil {
		return nil
	}
	return found.Sorted()
}
