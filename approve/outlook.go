package approve

import (
	"math"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/tool"
)

// A Use is the calls that a script may make to one tool.
type Use struct {
	Tool *tool.Tool
	// Calls is the most that there can be.
	Calls int
	// Sources lists the tools whose answers may shape their arguments.
	Sources []string
}

// MayAsk says why a call may ask although the rules allow it, for each of a script's uses: [CodeTaint],
// [CodePattern], both or neither. It completes [Gate.Forecast]. It takes the calls to come in any order,
// after the history, which may be nil.
func (g *Gate) MayAsk(uses []Use, history *History) [][]string {
	if history == nil {
		history = &History{}
	}
	var tainting []string
	counts := map[string]int{}
	for _, use := range uses {
		if Taints(use.Tool) {
			tainting = append(tainting, use.Tool.Name)
		}
		for _, p := range g.patternsOf(new(g.factsOf(&Call{Tool: use.Tool}, history)), nil) {
			counts[p.key] = int(min(int64(counts[p.key])+int64(use.Calls), math.MaxInt32))
		}
	}
	// Which arguments will be repeated is not known, so the session's highest count stands for all.
	var repeats Count
	for key, count := range history.Counts {
		if strings.HasPrefix(key, countRepeat) {
			repeats.Calls, repeats.Open = max(repeats.Calls, count.Calls), max(repeats.Open, count.Open)
		}
	}
	codes, worst := make([][]string, len(uses)), *history
	all := lists.Union(history.Untrusted, tainting)
	for i, use := range uses {
		// A tool's own answer comes too late for its only call.
		if worst.Untrusted = all; use.Calls < 2 && !slices.Contains(history.Untrusted, use.Tool.Name) {
			worst.Untrusted = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name == use.Tool.Name })
		}
		f := new(g.factsOf(&Call{Tool: use.Tool, Sources: map[string][]string{"*": use.Sources}}, &worst))
		if !g.allowsIfTainted(f) && g.byTaint(f, Decision{Verdict: Allow}).Verdict == Ask {
			codes[i] = append(codes[i], CodeTaint)
		}
		if slices.ContainsFunc(g.patternsOf(f, nil), func(p pattern) bool {
			count := history.Counts[p.key]
			if strings.HasPrefix(p.key, countRepeat) {
				count = repeats
			}
			return count.Open > 0 || counts[p.key] >= p.threshold-count.Calls
		}) {
			codes[i] = append(codes[i], CodePattern)
		}
	}
	return codes
}

func (g *Gate) allowsIfTainted(f *facts) bool {
	return slices.ContainsFunc(f.rules, func(r rule) bool { return r.EvenIfTainted && r.when == nil })
}

// Taints reports whether an answer of the tool marks its session as having seen untrusted content.
func Taints(t *tool.Tool) bool {
	hints := t.EffectiveHints()
	return hints.Untrusted || hints.ReadOnly && hints.OpenWorld
}
