package exec

import (
	"bytes"
	"maps"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A run works on copies of its session's variables, and other runs may end meanwhile. This file keeps it from
// putting back an old value, and says where the session is left with another value than the script would suggest.

// wasReplaced reports whether the run reads a variable which another run has stored since this one took its copy.
func (r *run) wasReplaced(name string, session *state.Session) bool {
	own, now := r.origin.Variables[name], session.Variables[name]
	switch {
	case !slices.Contains(r.plan.Variables(), name):
		return false
	case r.origin.Mends != "": // Its copy may be from before the mended run, whose changes it is to take back.
		return now.Published.After(r.origin.Created)
	}
	return now.Run != own.Run || !now.Published.Equal(own.Published)
}

// isUnchanged reports whether the run leaves a variable with the value that it took from the session.
func (r *run) isUnchanged(name string, value []byte) bool {
	return len(value) > 0 && bytes.Equal(value, r.origin.Variables[name].Value)
}

// publishVariable stores one, unless that would only undo another run's change. An answer may have decided that the
// script left it alone, so its sources count in either case.
func (r *run) publishVariable(session *state.Session, name string, v state.Variable) {
	if !r.isUnchanged(name, v.Value) || !r.wasReplaced(name, session) {
		session.Publish(name, v)
	} else if newer, kept := session.Variables[name]; kept {
		newer.Sources = lists.Union(newer.Sources, v.Sources)
		session.Variables[name] = newer
	}
}

// warnOfConflicts names the variables that both this run and another have changed, and those to which this one may
// have assigned the value that they had, in vain.
func (r *run) warnOfConflicts(left map[string]sched.Variable, session func() *state.Session) []string {
	var won, lost []string
	for _, name := range r.plan.Variables() {
		switch saved, stores := left[name]; {
		case !stores || !r.wasReplaced(name, session()):
		case !r.isUnchanged(name, saved.Value):
			won = append(won, name)
		case r.assigns(name) && !bytes.Equal(saved.Value, session().Variables[name].Value):
			lost = append(lost, name)
		}
	}
	return append(warnOf("another script may have changed these while this run was under way, and they now have this run's values", won),
		warnOf("another script changed these while this run was under way, and they keep that script's values, since this run left them as it found them", lost)...)
}

// assigns reports whether the plan has an assignment to a variable of the session.
func (r *run) assigns(name string) bool {
	p := graph.Of(r.plan)
	_, found := p.Root.Find(func(n tree.Node) bool {
		target, ok := missing.TargetOf(n).(*tree.Variable)
		return ok && target.Name == name && slices.Contains(p.Variables, target.Origin)
	})
	return found
}

// warnOfUnset names the variables that a script ended before it declared, if the session has older ones.
func (r *run) warnOfUnset(left map[string]sched.Variable, session func() *state.Session) []string {
	return warnOfOlder(session, lists.Filter(r.declared(r.plan.Plan().Steps), func(name string) bool { _, set := left[name]; return !set }))
}

// warnOfStop names all that a run which leaves nothing may have been about to replace.
func (r *run) warnOfStop(session func() *state.Session) []string {
	p, err := plan.Decode(r.origin.Plan) // A run that is only to be closed has not loaded it.
	if err != nil {
		return nil
	}
	names := r.declared(p.Steps)
	if anyUpdates(p.Steps) {
		names = slices.AppendSeq(names, maps.Keys(r.origin.Variables))
	}
	for name, helper := range r.origin.Helpers {
		if helper.Source != "" && helper.Source != session().Helpers[name].Source {
			names = append(names, name)
		}
	}
	return warnOfOlder(session, names)
}

// declared names the script's own variables among its top-level steps.
func (r *run) declared(steps []plan.Step) (names []string) {
	for i := range steps {
		if _, isHelper := r.origin.Helpers[steps[i].ID]; !isHelper && !tree.IsGenerated(steps[i].ID) {
			names = append(names, steps[i].ID)
		}
	}
	return names
}

func anyUpdates(steps []plan.Step) bool {
	return slices.ContainsFunc(steps, func(s plan.Step) bool {
		return s.Updates || slices.ContainsFunc([][]plan.Step{s.Steps, s.Else, s.Next, s.Catch, s.Finally}, anyUpdates)
	})
}

// warnOfOlder warns of those of the names that the session has.
func warnOfOlder(session func() *state.Session, names []string) []string {
	return warnOf("these are as an earlier script left them, and show nothing that this run did", lists.Filter(names, func(name string) bool {
		_, isVariable := session().Variables[name]
		_, isHelper := session().Helpers[name]
		return isVariable || isHelper
	}))
}

func warnOf(what string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{what + ": " + listNames(slices.Compact(slices.Sorted(slices.Values(names))))}
}
