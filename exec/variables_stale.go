package exec

import (
	"bytes"
	"maps"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A run works on copies of its session's variables, and other runs may end meanwhile. This file keeps it from
// putting back an old value, and says where the session is left with another value than the script would suggest.

// wasReplaced reports whether another run has changed a variable since this one took its copy.
func (r *run) wasReplaced(name string, session func() *state.Session) bool {
	own, copied := r.origin.Variables[name]
	if !copied {
		return false
	}
	now := session().Variables[name]
	if r.origin.Mends != "" { // Its copy may be from before the mended run.
		return now.Published.After(r.origin.Created)
	}
	return now.Run != own.Run || !now.Published.Equal(own.Published)
}

// dropUnchanged takes out of left the session's variables that the run has only read. It warns of those that another run changed too.
func (r *run) dropUnchanged(left map[string]sched.Variable, session func() *state.Session) (warnings []string) {
	var replaced []string
	for _, name := range slices.Sorted(maps.Keys(r.origin.Variables)) {
		saved, changes := left[name]
		switch unchanged := len(saved.Value) > 0 && bytes.Equal(saved.Value, r.origin.Variables[name].Value); {
		case !changes:
		case unchanged && (r.origin.Mends == "" || session().Variables[name].Run != r.origin.Mends): // A mend takes back what the mended run did to it.
			delete(left, name)
		case r.wasReplaced(name, session):
			replaced = append(replaced, name)
		}
	}
	if replaced == nil {
		return nil
	}
	return []string{"another script changed these while this run was under way, and its changes are lost: " + listNames(replaced)}
}

// warnOfStale names what the script declares or may change, and the session still has from an earlier one.
// left is nil if the run was stopped from outside, and so leaves nothing.
func (r *run) warnOfStale(left map[string]sched.Variable, session func() *state.Session) []string {
	var names []string
	for _, s := range r.steps() {
		if _, set := left[s.ID]; !set && !tree.IsGenerated(s.ID) && r.origin.Helpers[s.ID].Source == "" {
			names = append(names, s.ID)
		}
	}
	if left == nil {
		if r.plan == nil || graph.Of(r.plan).Updates {
			names = slices.AppendSeq(names, maps.Keys(r.origin.Variables))
		}
		for name, helper := range r.origin.Helpers {
			if helper.Source != "" && helper.Source != session().Helpers[name].Source {
				names = append(names, name)
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, isVariable := session().Variables[name]
		_, isHelper := session().Helpers[name]
		return !isVariable && !isHelper
	})
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	return []string{"these are as an earlier script left them, and show nothing that this run did: " + listNames(slices.Compact(names))}
}

// steps gives the top-level ones of the run's plan, which is not loaded for a run that is only to be closed.
func (r *run) steps() []plan.Step {
	if r.plan != nil {
		return r.plan.Plan().Steps
	}
	if decoded, err := plan.Decode(r.origin.Plan); err == nil {
		return decoded.Steps
	}
	return nil
}
