package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/schemas"
)

// checkTool resolves the tool of a call step, and checks as much of its arguments as is written out.
func (b *builder) checkTool(s *graph.Step) {
	if s.Tool == Sleep || s.Tool == Event {
		return
	}
	found, ok := b.env.Tools.Lookup(s.Tool)
	unchecked := b.env.Unchecked != nil && b.env.Unchecked(s.Path)
	if !ok && unchecked {
		return
	} else if !ok {
		b.report(s, "unknown-tool", b.env.Tools.Hint(s.Tool), "there is no tool %q", s.Tool)
		return
	}
	s.Tool = found.Name
	if tools, schema := b.env.Tools, found.InputSchema; len(schema) > 0 {
		s.InputSchema = func() *jsontree.Value { return schemas.Parsed(tools, schema) }
	}
	if unchecked || s.RawArgs != nil && s.Args == nil { // the second could not be read, which has been reported
		return
	}
	for _, mismatch := range b.env.Tools.CheckTemplate(s.Tool, argumentsOf(s), literal) {
		code := "bad-argument"
		if mismatch.Missing {
			code = "missing-argument"
		}
		b.report(s, code, cmp.Or(b.unquoteHint(s, mismatch.Path), mismatch.Hint), "%s: %s", b.env.Tools.ScriptName(s.Tool), mismatch.Message)
	}
}

// unquoteHint is for an argument that is a text such as "user.id", where a step has a variable of that name. It gives "" for any other.
func (b *builder) unquoteHint(s *graph.Step, argument string) string {
	text := jsontree.Read(argumentsOf(s)).Along(argument).Str()
	path := strings.Split(text, ".")
	declares := func(other *graph.Step) bool {
		return other.ID == path[0] || other.As != nil && other.As.Name == path[0]
	}
	if len(path) < 2 || slices.ContainsFunc(path, func(name string) bool { return !tree.IsIdentifier(name) }) || !slices.ContainsFunc(b.graph.Steps, declares) {
		return ""
	}
	return fmt.Sprintf(`for the value of %s, leave out the quotes in a script, or write "=%[1]s" in a plan`, text)
}

func argumentsOf(s *graph.Step) json.RawMessage {
	if s.RawArgs == nil {
		return json.RawMessage("{}")
	}
	return s.RawArgs
}

// literal gives the text that a string in a step's arguments stands for, unless it is an expression.
func literal(written string) (string, bool) {
	text, isExpression := tree.Embedded(written)
	return text, !isExpression
}
