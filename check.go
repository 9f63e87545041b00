package callplan

import (
	"context"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/registry"
)

// An Analysis is what a script may do under the Engine's policy and limits.
type Analysis struct {
	// MaxCalls is the most calls that a run can make.
	MaxCalls int `json:"calls"`
	// Tools lists every tool that it can call, in the script's order.
	Tools []ToolUse `json:"tools"`
}

// A ToolUse is what a script may do with one tool.
type ToolUse struct {
	Tool string `json:"tool"`
	// MaxCalls is the most calls to it, and Lines where they stand.
	MaxCalls int   `json:"calls"`
	Lines    []int `json:"lines"`
	ReadOnly bool  `json:"readOnly"`
	// Verdict is what the rules will say, or [approve.Depends] if the arguments decide.
	Verdict approve.Verdict `json:"verdict"`
	// AsksOn lists why a call that the rules allow may still ask, given the script's other calls and
	// its session: [approve.CodeTaint], [approve.CodePattern] or both.
	AsksOn []string `json:"asksOn,omitempty"`
}

// A Forecast is what the gate may make of a tool, in any script.
type Forecast struct {
	// Verdict and AsksOn are as in a [ToolUse].
	Verdict approve.Verdict `json:"verdict"`
	AsksOn  []string        `json:"asksOn,omitempty"`
	// Taints is set if the tool's answers are untrusted, and so make later calls ask.
	Taints bool `json:"taints"`
}

// Forecast says whether calls to a tool will ask. A tool that is not mounted is denied.
func (e *Engine) Forecast(name string) Forecast {
	r := e.registry.Load()
	t, mounted := r.Tools.Lookup(name)
	if !mounted {
		return Forecast{Verdict: approve.Deny}
	}
	return Forecast{Verdict: r.Forecast(t), AsksOn: r.MayAsk(t), Taints: r.Taints(t)}
}

// Check compiles a source as [Engine.Compile] does, and calls nothing. The Result is [Invalid], with
// every problem, or [Valid], with the warnings and an [Analysis]. See also [Options.Strict].
func (e *Engine) Check(ctx context.Context, source string, options Options) (*Result, error) {
	from, err := e.startingPoint(ctx, options)
	if err != nil {
		return nil, err
	}
	r, limits := e.registry.Load(), options.Limits.Or(e.limits()) // once, so that the analysis has the tools that the plan does
	source = registry.Readable(source)
	linked, err := r.Compile(source, from.session, limits)
	if err != nil {
		return e.refuseSource(ctx, err, source, from, options)
	}
	findings := e.findings(ctx, linked, from, options)
	if refused := refusalFor(findings, options); options.Strict && refused != nil {
		return refused, nil
	}
	analysis := &Analysis{MaxCalls: min(linked.Plan.Analysis().MaxCalls, limits.Calls), Tools: []ToolUse{}}
	for _, use := range r.ToolUses(linked.Plan, analysis.MaxCalls, from.session, from.mended) {
		analysis.Tools = append(analysis.Tools, ToolUse(use))
	}
	return &Result{Status: Valid, Title: linked.Plan.Plan().Intent, Warnings: findings, Analysis: analysis}, nil
}
