package registry

import (
	"maps"
	"math"
	"slices"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/tool"
)

// MayAsk says why a tool whose forecast is to run may still ask in some script. See [approve.Gate.MayAsk].
func (r *Registry) MayAsk(t *tool.Tool) (codes []string) {
	if r.Forecast(t) != approve.Allow {
		return nil
	}
	worst := r.worst()
	for _, called := range r.withCalled(t) {
		use := approve.Use{Tool: called, Calls: math.MaxInt32, Sources: worst.sources}
		codes = append(codes, r.Gate.MayAsk([]approve.Use{use}, &worst.history)[0]...)
	}
	return slices.DeleteFunc([]string{approve.CodeTaint, approve.CodePattern}, func(code string) bool { return !slices.Contains(codes, code) })
}

// A worstCase is the most that a session can come to with a set of tools, as far as the gate is concerned.
type worstCase struct {
	history approve.History
	// sources stands for all the tools whose answers may shape an argument.
	sources []string
}

func (r *Registry) findWorstCase() *worstCase {
	worst, toolByServer := &worstCase{}, map[string]string{}
	for _, t := range r.Tools.All() {
		if toolByServer[t.Server] = t.Name; approve.Taints(&t) {
			worst.history.Untrusted = []string{t.Name}
		}
	}
	// The tools of two servers will do: whichever tool is called, one of them is of another server.
	names := slices.Sorted(maps.Values(toolByServer))
	worst.sources = names[:min(len(names), 2)]
	if _, serverless := toolByServer[""]; serverless && r.Tools.Len() > 1 {
		worst.sources = append(worst.sources, "another tool")
	}
	return worst
}

// Taints reports whether a call to the tool brings untrusted content into its session.
func (r *Registry) Taints(t *tool.Tool) bool {
	return slices.ContainsFunc(r.withCalled(t), approve.Taints)
}

// withCalled gives the tool, and for a script the tools that it calls.
func (r *Registry) withCalled(t *tool.Tool) []*tool.Tool {
	tools := []*tool.Tool{t}
	if script := r.Scripts[t.Name]; script != nil {
		for _, name := range script.Analysis().Tools {
			if called, mounted := r.Tools.Lookup(name); mounted {
				tools = append(tools, called)
			}
		}
	}
	return tools
}

// Forecast gives the policy's verdict on a tool, which for a script takes in the tools that it calls.
func (r *Registry) Forecast(t *tool.Tool) approve.Verdict {
	verdict, script := r.Gate.Forecast(t), r.Scripts[t.Name]
	if script == nil || verdict == approve.Deny || verdict == approve.Ask {
		return verdict
	}
	for _, site := range script.Analysis().Calls {
		if called, mounted := r.Tools.Lookup(site.Tool); mounted {
			switch inner := r.Gate.Forecast(called); {
			case inner == approve.Ask, site.Suspend && inner != approve.Deny:
				return approve.Ask
			case inner != approve.Allow:
				verdict = approve.Depends
			}
		}
	}
	return verdict
}
