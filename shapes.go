package callplan

import (
	"cmp"
	"context"
	"slices"

	"github.com/callplan/callplan/internal/engine/model"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Shapes lists what has been learned from the answers of tools whose output schema is missing, vague or open, by the
// tool's name, then by owner, and newest first. It includes tools that are not mounted now. See [Config.NoLearning].
func (e *Engine) Shapes(ctx context.Context) ([]state.Shape, error) {
	var shapes []state.Shape
	for shape, err := range e.store.Shapes(ctx) {
		if err != nil {
			return nil, err
		}
		shapes = append(shapes, shape)
	}
	slices.SortFunc(shapes, func(a, b state.Shape) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Owner, b.Owner), b.Updated.Compare(a.Updated))
	})
	return shapes, nil
}

// ForgetShapes deletes shapes that [Engine.Shapes] gave. Their tools' next answers are learned afresh.
func (e *Engine) ForgetShapes(ctx context.Context, shapes ...state.Shape) error {
	for _, shape := range shapes {
		if err := e.store.ForgetShape(ctx, shape); err != nil {
			return err
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.mount(e.tools) // which drops what the runner and the model's prompt remember
}

// Card is [tool.Set.Card], with what runs without an owner have learned of the tool's answers if its output schema is missing or vague.
func (e *Engine) Card(ctx context.Context, name string) string {
	r := e.registry.Load()
	return model.Signature(r, name, r.Shapes.Shape(ctx, "", name), model.DescribedShapeBytes)
}

// seen gives what is known of the undeclared values that a plan reads in a run with the options.
func (e *Engine) seen(ctx context.Context, valid *plan.Valid, from startingPoint, options Options) plan.Seen {
	owner, input := options.Owner, options.Input
	if from.mended != nil {
		if owner = from.mended.Owner; len(input) == 0 {
			input = from.mended.Input
		}
	}
	return e.registry.Load().Shapes.Seen(ctx, owner, valid, input, func(name string) state.Variable { return from.variable(name, options) })
}

// variable gives one as the run would find it. A mend has those of the run that it corrects.
func (from startingPoint) variable(name string, options Options) state.Variable {
	if from.session == nil {
		return state.Variable{}
	}
	if variable, had := from.inherited(options)[name]; had {
		return variable
	}
	return from.session.Variables[name]
}

// inherited gives the variables that a mend takes from the run that it corrects.
func (from startingPoint) inherited(options Options) map[string]state.Variable {
	if mended := from.mended; mended != nil && cmp.Or(options.Session, mended.Session) == mended.Session {
		return mended.Variables
	}
	return nil
}
