package exec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func wasRefused(c *state.Call) bool { return c.Error != nil && c.Error.Code == CodeInvalidArguments }

// misfit shows the shape of the argument that a call was refused for, and the answer that it came from.
func (r *run) misfit() string {
	ended := cmp.Or(r.ledger.Result.Error, &state.Failure{}).Key
	i := slices.IndexFunc(r.ledger.Calls, func(c *state.Call) bool { return c.Key == ended && wasRefused(c) })
	if i < 0 {
		i = slices.IndexFunc(r.ledger.Calls, wasRefused)
	}
	if i < 0 || len(r.ledger.Calls[i].Secret) > 0 {
		return ""
	}
	c, tools := r.ledger.Calls[i], r.runner.Tools()
	t, _ := tools.Lookup(c.Tool) // One that is no longer mounted has no mismatches.
	args := jsontree.Read(c.Args)
	for _, m := range tools.CheckTemplate(c.Tool, c.Args, nil) {
		value := args.Along(m.Path)
		remedy := remedyFor(value, m)
		if remedy == "" {
			continue
		} else if value.Kind() == jsontree.Null && isRequired(tools, c.Tool, m.Path) {
			remedy = phrase.Sentence(suggest.NoNullIfRequired)
		}
		from := ""
		if source := answerWith(r.ledger.Calls[:i], value); source != nil {
			from = fmt.Sprintf(", from the answer of %s on line %d", source.Tool, source.Line)
		}
		return r.scrubAll(fmt.Sprintf("The argument `%s` of %s on line %d is %s%s. %s", withoutData(t, m.Path), c.Tool, c.Line, observed.OfJSON(value.Text).Text(observed.HintBytes), from, remedy))
	}
	return ""
}

// isRequired reports whether a tool cannot do without the argument of that name.
func isRequired(tools *tool.Set, name, argument string) bool {
	return slices.ContainsFunc(tools.CheckTemplate(name, []byte("{}"), nil), func(m tool.Mismatch) bool { return m.Missing && m.Path == argument })
}

// remedyFor says what to pass in place of a value, which may be nil. It gives "" if the mismatch says all that there is to say.
func remedyFor(value *jsontree.Value, m tool.Mismatch) string {
	switch {
	case value == nil || m.Path == "" || m.Missing:
	case strings.HasSuffix(m.Message, "must be an array, not an object"):
		return "Pass the list in it that the tool means or, for a row, a list of its values in the order of the columns."
	case strings.HasSuffix(m.Message, ", not an object"):
		return "Pass the part of it that the tool means. Its own id may not be that of the thing which the tool asks for."
	case strings.HasSuffix(m.Message, ", not an array") && jsontree.LastStep(m.Path).IsIndex:
		return "If its elements were meant, flatten the list that holds it."
	case strings.HasSuffix(m.Message, "must be a string, not an array"):
		return phrase.Sentence(suggest.ListForText(jsontree.LastStep(m.Path).Key))
	case value.Kind() == jsontree.Null && strings.HasSuffix(m.Message, ", not null"):
		return phrase.Sentence(suggest.NoNull)
	case strings.HasSuffix(m.Message, ", not an array"):
		return "If the tool takes one at a time, call it for each element, with the part that it means."
	case value.Kind() != jsontree.Object && value.Kind() != jsontree.List && m.Hint != "" && strings.Contains(m.Message, ", not "):
		return phrase.Sentence(m.Hint)
	}
	return ""
}

// withoutData gives the path to an argument with … for each key that the tool does not declare, since that may be data.
func withoutData(t *tool.Tool, path string) string {
	var shown strings.Builder
	for _, step := range jsontree.Steps(path) {
		if step.IsIndex || bytes.Contains(t.InputSchema, []byte(jsontree.Literal(step.Key))) {
			shown.WriteString(step.Text)
		} else {
			shown.WriteString(".…")
		}
	}
	return strings.TrimPrefix(shown.String(), ".")
}

// answerWith gives the last of the calls whose answer has a value in it, or nil. A short value may be from anywhere.
func answerWith(calls []*state.Call, value *jsontree.Value) *state.Call {
	const shortest = 6
	compact := value.Compact(false)
	for _, c := range slices.Backward(calls) {
		if len(compact) >= shortest && len(c.Value) >= len(compact) && bytes.Contains(jsontree.Read(c.Value).Compact(false), compact) {
			return c
		}
	}
	return nil
}
