package callplan

import (
	"context"
	"slices"

	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
)

// findings gives the likely mistakes of a script that is about to run with the options.
func (e *Engine) findings(ctx context.Context, linked *lang.Linked, from startingPoint, o Options) plan.Problems {
	seen := func(valid *plan.Valid) plan.Seen { return e.seen(ctx, valid, from, o) }
	found, more := linked.Plan.Findings(seen(linked.Plan)), e.registry.Load().ScriptFindings(linked.Plan, seen)
	if from.mended != nil {
		more = append(more, registry.MendFindings(ctx, e.store, from.mended, linked.Plan, from.session, from.inherited(o))...)
	}
	if more != nil {
		found = append(found, more...).Sorted()
	}
	return linked.Relocate(found)
}

// guards reports whether a sure finding would hold a plan back, because it is a model's and can write.
func (e *Engine) guards(valid *plan.Valid, o Options) bool {
	return o.guardWrites && !o.DryRun && slices.ContainsFunc(graph.Of(valid).Calls, func(s *graph.Step) bool {
		t, mounted := e.Tools().Lookup(s.Tool)
		return mounted && !t.EffectiveHints().ReadOnly
	})
}

// refusalFor gives the Result of a script that is refused for its sure findings, or under
// [Options.Strict] for any. It is nil if there are none of those.
func refusalFor(findings plan.Problems, o Options) *Result {
	refused := &Result{Status: Invalid}
	for _, finding := range findings {
		if registry.HoldsBack(finding) || o.Strict {
			refused.Problems = append(refused.Problems, finding)
		} else {
			refused.Warnings = append(refused.Warnings, finding)
		}
	}
	if refused.Problems == nil {
		return nil
	}
	return refused
}
