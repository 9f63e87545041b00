package registry

import (
	"slices"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/tool"
)

// MayAsk says why a tool whose forecast is to run may still ask in some script. See [approve.Gate.MayAsk].
func (r *Registry) MayAsk(t *tool.Tool) (codes []string) {
	if r.Forecast(t) != approve.Allow {
		return nil
	}
	for _, called := range r.withCalled(t) {
		codes = append(codes, r.Gate.MayEverAsk(called)...)
	}
	return slices.DeleteFunc([]string{approve.CodeTaint, approve.CodePattern}, func(code string) bool { return !slices.Contains(codes, code) })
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
