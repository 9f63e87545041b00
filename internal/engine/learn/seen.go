package learn

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Seen gives what is known of the undeclared values that a plan reads in a run of an owner's. variable gives one of
// the session's. What the store cannot tell is left out, since it would only add warnings.
func (c *Cache) Seen(ctx context.Context, owner string, valid *plan.Valid, input json.RawMessage, variable func(name string) state.Variable) plan.Seen {
	seen := plan.Seen{Answers: map[string]json.RawMessage{}, Variables: map[string]json.RawMessage{}}
	for _, name := range valid.Variables() {
		if v := variable(name); v.Job != "" {
			seen.Variables[name] = observed.Other("Promise").Schema()
		} else if len(v.Shape) > 0 {
			seen.Variables[name] = v.Shape
		}
	}
	if graph.Of(valid).Input.Read && jsontree.Valid(input, jsontree.MaxDepth) {
		seen.Input = observed.OfJSON(string(input)).Schema()
	}
	if c == nil {
		return seen
	}
	var asked []string
	for _, call := range graph.Of(valid).Calls {
		if t, mounted := c.set.Lookup(call.Tool); mounted && !slices.Contains(asked, t.Name) {
			asked = append(asked, t.Name)
			if schema := c.Schema(ctx, owner, t.Name); schema != nil {
				seen.Answers[t.Name] = schema
			}
		}
	}
	return seen
}
