package approve

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/glob"
	"github.com/callplan/callplan/tool"
)

// Forecast says what the rules will make of a tool, whatever its arguments. It is [Depends] if a
// condition or the hook can change the verdict. Taint and patterns may still ask about a tool that
// it allows: see [Gate.MayAsk].
func (g *Gate) Forecast(t *tool.Tool) Verdict {
	rank := map[Verdict]int{Allow: 1, Ask: 2, Deny: 3}
	spellings := g.spellings(t.Name)
	var certain Verdict
	var possible []Verdict
	for _, r := range g.rules {
		switch {
		case !glob.Covers(r.Tool, spellings):
		case r.when != nil || r.total != nil:
			possible = append(possible, r.Then)
		case rank[r.Then] > rank[certain]:
			certain = r.Then
		}
	}
	verdict := certain
	if verdict == "" {
		verdict = Ask
		if t.EffectiveHints().ReadOnly {
			verdict = Allow
		}
	}
	changes := func(v Verdict) bool { return v != verdict && rank[v] > rank[certain] }
	if verdict != Deny && (g.hook != nil || slices.ContainsFunc(possible, changes)) {
		return Depends
	}
	return verdict
}

// Warnings lists what is likely a slip in the policy: a name that matches no mounted tool, a
// condition that reads an argument which none of its tools declares, or one that tests a path, a URL
// or an address as mere text.
func (g *Gate) Warnings() []string {
	var warnings []string
	mounted := g.tools.All()
	matching := func(where, pattern string) []tool.Tool {
		found := g.matching(mounted, pattern)
		if len(found) == 0 {
			warnings = append(warnings, fmt.Sprintf("policy %s: %q matches no mounted tool; %s", where, pattern, g.tools.Hint(pattern)))
		}
		return found
	}
	for _, r := range g.rules {
		tools := matching(fmt.Sprint("rule ", r.number), r.Tool)
		var arguments []string
		if r.when != nil {
			arguments = r.when.arguments
			for _, warning := range r.when.warnings() {
				warnings = append(warnings, fmt.Sprintf("policy rule %d: %s", r.number, warning))
			}
		}
		if r.total != nil {
			arguments = lists.Union(arguments, r.total.arguments)
		}
		for _, argument := range arguments {
			if len(tools) > 0 && !slices.ContainsFunc(tools, func(t tool.Tool) bool { return mayTake(t, argument) }) {
				warnings = append(warnings, fmt.Sprintf("policy rule %d: %s has no argument %q", r.number, r.Tool, argument))
			}
		}
	}
	for _, t := range mounted {
		for _, path := range t.Secret {
			if argument, _, _ := strings.Cut(path, "."); !mayTake(t, argument) && !mayTake(t, path) {
				warnings = append(warnings, fmt.Sprintf("%s has no argument %q to keep secret", t.Name, argument))
			}
		}
	}
	for _, pattern := range g.patterns.Exempt {
		matching("patterns.exempt", pattern)
	}
	for _, pattern := range g.breaker.Exempt {
		matching("breaker.exempt", pattern)
	}
	return warnings
}

// matching gives the tools that a pattern may cover, with the wildcard tools that could answer to it.
func (g *Gate) matching(mounted []tool.Tool, pattern string) []tool.Tool {
	head, _, wild := strings.Cut(pattern, "*")
	overlaps := func(spelling string) bool {
		prefix, isWildcard := strings.CutSuffix(spelling, "*")
		return isWildcard && (strings.HasPrefix(head, prefix) || wild && strings.HasPrefix(prefix, head))
	}
	var found []tool.Tool
	for _, t := range mounted {
		if spellings := g.spellings(t.Name); glob.Covers(pattern, spellings) || slices.ContainsFunc(spellings, overlaps) {
			found = append(found, t)
		}
	}
	return found
}

// mayTake reports false only if the tool's schema lists its arguments, and this is not one.
func mayTake(t tool.Tool, argument string) bool {
	var schema struct {
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if json.Unmarshal(t.InputSchema, &schema) != nil || len(schema.Properties) == 0 {
		return true
	}
	return schema.Properties[argument] != nil
}
