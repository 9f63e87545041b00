package approve

import (
	"cmp"
	"sync"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/glob"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A profile is what the gate works out once about a tool.
type profile struct {
	hints     tool.Hints
	spellings []string
	// rules lists those that cover the tool, each with its reason for that tool.
	rules []rule
	// counted is set if patterns count its calls.
	counted    bool
	definition func() string
}

func (g *Gate) profileOf(t *tool.Tool) *profile {
	if known, ok := g.profiles.Load(t); ok {
		return known.(*profile)
	}
	p := &profile{hints: t.EffectiveHints(), spellings: g.spellings(t.Name), definition: sync.OnceValue(func() string { return definitionOf(t) })}
	p.counted = !p.hints.ReadOnly && !anyCovers(g.patterns.Exempt, p.spellings)
	for _, r := range g.rules {
		if glob.Covers(r.Tool, p.spellings) {
			p.rules = append(p.rules, r.about(t.Name))
		}
	}
	if own, _ := g.tools.Lookup(t.Name); own == t {
		g.profiles.Store(t, p)
	}
	return p
}

// facts is a call with what the gate works out about it. The arguments are decoded only if needed.
type facts struct {
	Call
	*profile
	history *History

	args    map[string]any
	argsErr error

	// again is set if the history has the call already.
	again bool
	// amounts holds what the call adds to each total, and total what the last cap came to.
	amounts map[string]float64
	total   float64
	// standing is the first "always" that spared the call a question.
	standing *state.Permit
}

// noHistory is that of a new session. Nothing changes it.
var noHistory History

func (g *Gate) factsOf(call *Call, history *History) facts {
	return facts{Call: *call, profile: g.profileOf(call.Tool), history: cmp.Or(history, &noHistory)}
}

func (g *Gate) spellings(name string) []string {
	if all := g.tools.Spellings(name); len(all) > 0 && all[0] == name {
		return all
	}
	return []string{name}
}

func (f *facts) arguments() (map[string]any, error) {
	if f.args == nil && f.argsErr == nil {
		f.args, f.argsErr = decodeArguments(f.Args)
	}
	return f.args, f.argsErr
}

// sourcesOf lists the tools that may have shaped one argument. What the model has been shown may
// have shaped anything that it wrote since.
func (f *facts) sourcesOf(argument string) []string {
	return lists.Union(f.Sources[argument], f.Sources["*"], f.history.Shown)
}

// allSources lists the tools that may have shaped any argument.
func (f *facts) allSources() []string {
	all := f.history.Shown
	for _, names := range f.Sources {
		all = lists.Union(all, names)
	}
	return all
}
