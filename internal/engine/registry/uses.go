package registry

import (
	"encoding/json"
	"slices"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A ToolUse is that of package callplan, which explains its fields.
type ToolUse struct {
	Tool     string
	MaxCalls int
	Lines    []int
	ReadOnly bool
	Verdict  approve.Verdict
	AsksOn   []string
}

// ToolUses says what a plan may do with each tool in a run of at most maxCalls calls. The run's session, and the
// run that it mends, may be nil.
func (r *Registry) ToolUses(valid *plan.Valid, maxCalls int, session *state.Session, mended *state.Record) (uses []ToolUse) {
	var forGate []approve.Use
	for _, site := range valid.Analysis().Calls {
		t, mounted := r.Tools.Lookup(site.Tool)
		if !mounted {
			continue
		}
		i, hints := slices.IndexFunc(uses, func(use ToolUse) bool { return use.Tool == site.Tool }), t.EffectiveHints()
		if i < 0 {
			i, forGate = len(uses), append(forGate, approve.Use{Tool: t})
			uses = append(uses, ToolUse{Tool: site.Tool, ReadOnly: hints.ReadOnly, Verdict: r.Gate.Forecast(t)})
		}
		use := &uses[i]
		use.MaxCalls += min(site.MaxCalls, maxCalls-use.MaxCalls)
		if !slices.Contains(use.Lines, site.Line) {
			use.Lines = append(use.Lines, site.Line)
		}
		if site.Suspend && use.Verdict != approve.Deny {
			use.Verdict = approve.Ask
		}
		// Sources matter only to an open-world read, and finding them is not free.
		if forGate[i].Calls = use.MaxCalls; hints.ReadOnly && hints.OpenWorld {
			for _, sources := range valid.Sources(site.Step) {
				forGate[i].Sources = append(forGate[i].Sources, sources...)
			}
		}
	}
	for i, codes := range r.Gate.MayAsk(forGate, historyAtStart(session, mended)) {
		if uses[i].Verdict == approve.Allow {
			uses[i].AsksOn = codes
		}
	}
	return uses
}

// historyAtStart gives what the gate would know as a run starts.
func historyAtStart(session *state.Session, mended *state.Record) *approve.History {
	history := &approve.History{}
	if session != nil {
		_ = json.Unmarshal(session.History, history) // a new session has none, and a run reports a damaged one
	}
	if mended == nil {
		return history
	}
	for _, source := range lineage.Untrusted(mended) {
		history.Taint(source)
		history.Show() // whoever mends a run has read its result
	}
	return history
}
