package callplan

import (
	"cmp"
	"context"
	"errors"

	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Compile gives the plan of a source: a script, a JSON plan or a plan of CallScript, as UTF-8 or
// UTF-16. It calls nothing. Of the options it reads Session, Mend and Limits. If the source is
// refused, the error is [plan.Problems].
func (e *Engine) Compile(ctx context.Context, source string, options Options) (*plan.Valid, error) {
	linked, _, err := e.compile(ctx, registry.Readable(source), options)
	if err != nil {
		return nil, err
	}
	return linked.Plan, nil
}

func (e *Engine) compile(ctx context.Context, source string, options Options) (*lang.Linked, startingPoint, error) {
	from, err := e.startingPoint(ctx, options)
	if err != nil {
		return nil, from, err
	}
	linked, err := e.registry.Load().Compile(source, from.session, options.Limits.Or(e.limits()))
	return linked, from, err
}

// A startingPoint is the run that a new one would mend, and the session that it would be in. Either may be nil.
type startingPoint struct {
	mended  *state.Record
	session *state.Session
}

func (e *Engine) startingPoint(ctx context.Context, options Options) (from startingPoint, err error) {
	owner, name := options.Owner, options.Session
	if options.Mend != "" {
		if from.mended, err = e.runner.Load(ctx, options.Mend); err == nil {
			err = checkOwner(from.mended, owner)
		}
		if err != nil {
			return startingPoint{}, err
		}
		owner, name = from.mended.Owner, cmp.Or(name, from.mended.Session)
	}
	if name != "" {
		from.session, err = e.store.SessionOf(ctx, owner, name)
	}
	return from, err
}

// refuseSource is [refusal], with the likely mistakes in the rest of the source as its warnings.
func (e *Engine) refuseSource(ctx context.Context, err error, source string, from startingPoint, options Options) (*Result, error) {
	result, err := refusal(err)
	if err == nil {
		result.Warnings = e.registry.Load().FindingsBeside(result.Problems, source, from.session, options.Limits.Or(e.limits()),
			func(draft *plan.Valid) plan.Seen { return e.seen(ctx, draft, from, options) })
	}
	return result, err
}

// refusal tells an error of [Engine.Compile] as a Result, if it is about the source.
func refusal(err error) (*Result, error) {
	if problems, ok := errors.AsType[plan.Problems](err); ok {
		return &Result{Status: Invalid, Problems: problems}, nil
	}
	return nil, err
}
