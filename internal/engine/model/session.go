package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/state"
)

// Variables lists the variables and the helpers of a session, one on a line.
func Variables(session *state.Session) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(session.Variables)) {
		lines = append(lines, tree.ScriptName(name)+": "+session.Variables[name].Summary)
	}
	for _, name := range slices.Sorted(maps.Keys(session.Helpers)) {
		first, _, _ := strings.Cut(session.Helpers[name].Source, "\n")
		lines = append(lines, tree.ScriptName(name)+": "+glimpse(strings.TrimSuffix(first, " {"), 80))
	}
	return budget{characters: 2000, lines: 40}.cut(strings.Join(lines, "\n"))
}

// describeKept tells of what an earlier script left under a name.
func describeKept(session *state.Session, name string) (string, bool) {
	if helper, ok := session.Helpers[tree.PlanName(name)]; ok {
		return "// left by an earlier script\n" + helper.Source, true
	}
	if lost, ok := session.Lost[tree.PlanName(name)]; ok {
		return name + " was not kept: " + lost.Reason, true
	}
	variable, ok := session.Variables[tree.PlanName(name)]
	text := name + ": " + variable.Summary + " // left by an earlier script"
	if shape := observed.FromSchema(variable.Shape).Text(DescribedShapeBytes); strings.Contains(shape, ":") {
		text += "\nIts shape: " + shape
	}
	return text, ok
}

// stillThere names the variables that a failed run has left. A write can be made and never be counted in them.
func stillThere(r *exec.Result, session func() *state.Session, wrote bool) string {
	if r.Status != state.Failed || r.DryRun {
		return ""
	}
	var names []string
	for name, variable := range cmp.Or(session(), &state.Session{}).Variables {
		if variable.Run == r.Run {
			names = append(names, tree.ScriptName(name))
		}
	}
	if slices.Sort(names); len(names) == 0 {
		return ""
	}
	text := "Its variables are still there for your next script, as they were when it stopped: " + listWithin(names, 300) + "."
	if wrote {
		text += " They may not show all the writes that it made."
	}
	return text
}

// resultVariable names the variable that holds a run's whole result, or gives "".
func resultVariable(r *exec.Result, session func() *state.Session) string {
	s := cmp.Or(session(), &state.Session{})
	for _, kept := range s.Results {
		if variable, ok := s.Variables[kept.Variable]; ok && kept.Run == r.Run && !variable.Published.After(kept.Published) {
			return tree.ScriptName(kept.Variable)
		}
	}
	return ""
}
