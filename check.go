package callplan

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/plan"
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
	linked, err := r.Compile(registry.Readable(source), from.session, limits)
	if err != nil {
		return refusal(err)
	}
	valid := linked.Plan
	findings := e.findings(ctx, linked, from, options)
	if refused := refusalFor(findings, options); options.Strict && refused != nil {
		return refused, nil
	}
	analysis := analyze(r, valid, limits.Calls)
	forecastQuestions(r, valid, analysis, from.history())
	return &Result{Status: Valid, Title: valid.Plan().Intent, Warnings: findings, Analysis: analysis}, nil
}

// forecastQuestions fills in [ToolUse.AsksOn].
func forecastQuestions(r *registry.Registry, valid *plan.Valid, a *Analysis, history *approve.History) {
	sites, uses := valid.Analysis().Calls, make([]approve.Use, len(a.Tools))
	for i, use := range a.Tools {
		uses[i].Tool, _ = r.Tools.Lookup(use.Tool)
		uses[i].Calls = use.MaxCalls
		for _, site := range sites {
			// Sources matter only to an open-world read, and finding them is not free.
			if site.Tool == use.Tool && use.ReadOnly && uses[i].Tool.EffectiveHints().OpenWorld {
				uses[i].Sources = slices.Concat(append(slices.Collect(maps.Values(valid.Sources(site.Step))), uses[i].Sources)...)
			}
		}
	}
	for i, codes := range r.Gate.MayAsk(uses, history) {
		if use := &a.Tools[i]; use.Verdict == approve.Allow {
			use.AsksOn = codes
		}
	}
}

// history gives what the gate would know as the run starts.
func (from startingPoint) history() *approve.History {
	history := &approve.History{}
	if from.session != nil {
		_ = json.Unmarshal(from.session.History, history) // a new session has none, and a run reports a damaged one
	}
	if from.mended == nil {
		return history
	}
	marks := slices.Clone(from.mended.Untrusted)
	for _, entry := range from.mended.Journal {
		marks = append(marks, entry.Untrusted...)
	}
	for _, source := range marks {
		history.Taint(source)
		history.Show() // whoever mends a run has read its result
	}
	return history
}

// analyze counts no more calls than the limit lets a run make.
func analyze(r *registry.Registry, valid *plan.Valid, limit int) *Analysis {
	static := valid.Analysis()
	a := &Analysis{MaxCalls: min(static.MaxCalls, limit), Tools: []ToolUse{}}
	for _, site := range static.Calls {
		t, mounted := r.Tools.Lookup(site.Tool)
		if !mounted {
			continue
		}
		i := slices.IndexFunc(a.Tools, func(use ToolUse) bool { return use.Tool == site.Tool })
		if i < 0 {
			use := ToolUse{Tool: site.Tool, ReadOnly: t.EffectiveHints().ReadOnly, Verdict: r.Gate.Forecast(t)}
			i, a.Tools = len(a.Tools), append(a.Tools, use)
		}
		use := &a.Tools[i]
		use.MaxCalls += min(site.MaxCalls, a.MaxCalls-use.MaxCalls)
		if !slices.Contains(use.Lines, site.Line) {
			use.Lines = append(use.Lines, site.Line)
		}
		if site.Suspend && use.Verdict != approve.Deny {
			use.Verdict = approve.Ask
		}
	}
	return a
}
