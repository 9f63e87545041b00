package exec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/flow"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// Variables such as `users` and `users.filter(…)` hold the same objects. Each is stored whole, with the ids of its objects,
// and all of a session's variables must agree on the object that has an id. So a run that changes one stores the others
// that hold it too. Where it cannot, it gives its own objects new ids, and they are copies from then on.

// uniqueName tells a run from all others, even one that had its id and was deleted.
func uniqueName(o *state.Origin) string { return fmt.Sprint(o.ID, " ", o.Created.UnixNano()) }

// sourcesWith gives the sources of a plan's calls, for a run in which a change to one variable may show in another.
func sourcesWith(valid *plan.Valid, o *state.Origin) func(step string) map[string][]string {
	if valid != nil && len(o.Variables) > 1 && graph.Of(valid).Updates {
		if sharing := lists.Overlapping(valid.Variables(), func(name string) []string { return o.Variables[name].Objects }); sharing != nil {
			return flow.New(graph.Of(valid), sharing...).Of
		}
	}
	return valid.Sources
}

// A spread is what a run's variables mean for the others of its session, as that stood at one moment.
type spread struct {
	// changed names the run's variables that are to replace what the session has, and others those that are to be stored with them.
	changed []string
	others  map[string]sched.Variable
	// apart is why the changed ones must become copies, or nil. sharers names the variables that then no longer share with them.
	apart   error
	sharers []string
}

// variablesPublication gives the function that stores a run's variables and their spread, and a warning if they become copies.
// restored gives one of the others as it is to be stored, from the sources that it had.
func (r *run) variablesPublication(ctx context.Context, left map[string]state.Variable, seen func() *state.Session,
	restored func(v sched.Variable, had []string) state.Variable,
) (publish func(*state.Session), warnings []string) {
	var expected spread
	shares := r.withObjects() != nil
	if shares {
		if expected = r.spreadIn(ctx, seen(), left); expected.apart != nil {
			warnings = warnOf(fmt.Sprintf("%v, so these no longer share objects with this run's variables, and a change to one does not show in the other", expected.apart), expected.sharers)
		}
	}
	return func(session *state.Session) {
		s := expected
		if shares && !maps.EqualFunc(session.Variables, seen().Variables, storedTogether) {
			s = r.spreadIn(ctx, session, left)
		}
		for name, v := range s.others {
			session.Publish(name, restored(v, session.Variables[name].Sources))
		}
		for name, v := range left {
			if s.apart != nil && slices.Contains(s.changed, name) {
				session.Publish(name, withNewIDs(v, uniqueName(r.origin)))
			} else {
				r.publishVariable(session, name, v)
			}
		}
	}, warnings
}

// withObjects names those of the run's variables whose objects have ids.
func (r *run) withObjects() []string {
	return lists.Filter(slices.Collect(maps.Keys(r.origin.Variables)), func(name string) bool { return len(r.origin.Variables[name].Objects) > 0 })
}

// withNewIDs gives a variable that shares objects only with those that get theirs from the same run.
func withNewIDs(v state.Variable, run string) state.Variable {
	v.Objects = lists.Map(v.Objects, func(origin string) string { return js.NewOrigin(run+" apart", origin) })
	return v
}

var errSharedMoved = errors.New("objects that this run read have changed in the session since it took them")

// spreadIn works out what storing left in the session takes.
func (r *run) spreadIn(ctx context.Context, session *state.Session, left map[string]state.Variable) (s spread) {
	moved, err := r.moved(ctx, session, r.withObjects())
	// A mend takes back what was done to its variables before it began.
	takesBack := func(name string) bool {
		return r.origin.Mends != "" && graph.Of(r.plan).Updates && slices.Contains(moved, name) && !session.Variables[name].Published.After(r.origin.Created)
	}
	// These are sets of [state.Variable.Objects]: where the run may have changed objects, where its objects are out of date, and all that it stores.
	touched, stale, involved := lists.Set[string]{}, lists.Set[string]{}, lists.Set[string]{}
	replaced := map[string]bool{}
	for name, v := range left {
		changed := !r.isUnchanged(name, v.Value, v.Objects) || takesBack(name)
		if replaced[name] = changed || !r.wasReplaced(name, session); changed {
			s.changed = append(s.changed, name)
			involved.Add(v.Objects)
			if slices.Contains(r.plan.Variables(), name) {
				touched.Add(r.origin.Variables[name].Objects)
			}
		}
	}
	for _, name := range moved {
		if takesBack(name) {
			touched.Add(r.origin.Variables[name].Objects)
		} else {
			stale.Add(r.origin.Variables[name].Objects)
		}
	}
	var holders []string
	for name, v := range session.Variables {
		if touched.HasAny(v.Objects) && !replaced[name] {
			holders = append(holders, name)
		}
		if (touched.HasAny(v.Objects) || involved.HasAny(v.Objects)) && !slices.Contains(s.changed, name) {
			s.sharers = append(s.sharers, name)
		}
	}
	for _, name := range holders {
		involved.Add(session.Variables[name].Objects)
	}
	switch maps.Copy(involved, touched); {
	case err != nil:
		s.apart = err
	case involved.HasAny(slices.Collect(maps.Keys(stale))):
		s.apart = errSharedMoved
	case len(holders) > 0:
		s.others, s.apart = r.refresh(ctx, holders)
	}
	return s
}

// refresh gives those of the session's variables with the names that hold an object which the run has changed.
func (r *run) refresh(ctx context.Context, names []string) (map[string]sched.Variable, error) {
	now, err := r.currentVariables(ctx, names)
	if err != nil {
		return nil, err
	}
	return r.machine.Refresh(ctx, machineVariables(now))
}

// currentVariables reads some of the session's variables. If they are newer than the session that the caller has, storing that fails and is tried again.
func (r *run) currentVariables(ctx context.Context, names []string) (map[string]state.Variable, error) {
	_, variables, err := r.runner.store.VariablesWithin(context.WithoutCancel(ctx), r.origin.Owner, r.origin.Session, names, r.limits.Memory/2)
	if errors.Is(err, state.ErrVariablesTooLarge) {
		err = errors.New("the variables that hold the same objects take more than half of the memory limit")
	}
	return variables, err
}
