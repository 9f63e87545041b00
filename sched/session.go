package sched

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/internal/lists"
)

// bindVariables restores the oldest first. Their ages differ in a mend, which is to see each object as the run that it
// corrects first saw it, through whichever variable it reads.
func (m *Machine) bindVariables() {
	if len(m.plan.Variables) == 0 {
		return
	}
	read, objects := map[string]*tree.Var{}, lists.Set[string]{}
	for _, v := range m.plan.Variables {
		variable, ok := m.config.Variables[v.Name]
		if !ok {
			m.realm.Halt(CodeInternal, "the session has no variable %q", v.Name)
		}
		read[v.Name] = v
		objects.Add(variable.Objects)
	}
	for _, name := range slices.SortedFunc(maps.Keys(m.config.Variables), func(a, b string) int {
		return cmp.Or(m.config.Variables[a].Published.Compare(m.config.Variables[b].Published), cmp.Compare(a, b))
	}) {
		switch v, variable := read[name], m.config.Variables[name]; {
		case v != nil && variable.Job != "":
			m.outer.Set(v, m.jobHandle(name, variable.Job))
		case v != nil:
			m.outer.Set(v, m.restore(&m.identities, name, variable))
		case objects.HasAny(variable.Objects):
			m.restore(&m.identities, name, variable)
		}
	}
}

func (m *Machine) restore(identities *js.Identities, name string, variable Variable) js.Value {
	value, err := identities.Restore(m.realm, variable.Value, variable.Objects)
	if err != nil {
		m.realm.Halt(CodeInternal, "the session variable %q cannot be read: %v", name, err)
	}
	return value
}

// jobHandle gives a handle that joins a job when something waits on it.
func (m *Machine) jobHandle(name, job string) *js.Promise {
	handle := m.realm.NewPromise()
	lists.Put(&m.jobs, name, handle)
	handle.OnDemand = func() {
		args, _ := json.Marshal(map[string]string{"job": job}) // Strings always encode.
		m.issue(nil, Call{Key: "join:" + name, Tool: Join, Args: args, Line: m.realm.Line}, handle,
			func(end js.Settlement) { m.realm.Settle(handle, end) })
	}
	return handle
}

// Variables is [Machine.SaveVariables] with no deadline, and without the reasons.
func (m *Machine) Variables() map[string]Variable {
	variables, _ := m.SaveVariables(context.Background())
	return variables
}

// SaveVariables gives what the run leaves to its session: the values of its named top-level steps,
// and the session variables that it may have changed. Together they take at most a quarter of the
// memory limit, and saving stops when ctx ends. Call it once [Machine.Done].
//
// One that cannot be kept gives the zero Variable, so that it hides an older one. lost has the
// reason for each of those by name.
func (m *Machine) SaveVariables(ctx context.Context) (variables map[string]Variable, lost map[string]string) {
	s := m.newSaver(&m.identities, 4)
	if m.top == nil {
		return s.variables, s.lost
	}
	if m.plan.Updates {
		for _, v := range m.plan.Variables {
			if value, _ := m.top.Get(v); m.jobs[v.Name] == nil || value != m.jobs[v.Name] { // The session has the job already.
				s.add(m.top, v)
			}
		}
	}
	for _, step := range m.plan.Root.Steps {
		value, _ := m.top.Get(step.Var)
		switch _, started := value.(*js.Promise); {
		case tree.IsGenerated(step.ID):
		case step.Job && started:
			s.variables[step.ID] = Variable{Job: step.Path, Summary: "a job; await it"}
		default:
			s.add(m.top, step.Var)
		}
	}
	if m.resultName != "" {
		s.addCopy(m.resultName, m.returned)
	}
	s.save(ctx)
	return s.variables, s.lost
}

// Refresh brings other variables of the session up to date with the objects that they share with the run's. It gives those
// that have changed. Call it after [Machine.SaveVariables]. It fails if any cannot be read or kept, or if together they take
// more than half of the memory limit.
func (m *Machine) Refresh(ctx context.Context, others map[string]Variable) (changed map[string]Variable, err error) {
	identities := m.identities.Clone()
	s := m.newSaver(identities, 2)
	m.realm.Context = ctx
	defer func() { m.realm.Context = nil }()
	if halt := m.realm.Guard(func() {
		defer m.realm.Release(m.realm.Hold(identities))
		for _, name := range slices.Sorted(maps.Keys(others)) {
			s.addValue(name, m.restore(identities, name, others[name]))
		}
	}); halt != nil {
		return nil, errors.New(halt.Message)
	}
	if s.save(ctx); len(s.lost) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(s.lost)))
		return nil, fmt.Errorf("%s could not be kept: %s", tree.ScriptName(name), s.lost[name])
	}
	maps.DeleteFunc(s.variables, func(name string, v Variable) bool {
		return bytes.Equal(v.Value, others[name].Value) && slices.Equal(v.Objects, others[name].Objects)
	})
	return s.variables, nil
}

// newSaver gives a saver that has room for the memory limit divided by parts.
func (m *Machine) newSaver(identities *js.Identities, parts int64) *saver {
	return &saver{
		variables: map[string]Variable{}, lost: map[string]string{}, distinct: map[any]*savedValue{},
		room: int(cmp.Or(m.config.Memory, limits.Memory) / parts), known: m.isKnown, identities: identities, run: m.config.Run,
	}
}

func (m *Machine) isKnown(v js.Value) bool {
	known := !js.IsUnknown(v)
	if sight := m.realm.Foresight; sight != nil {
		// A value that the meter has no room left to look through counts as unknown.
		return m.realm.Guard(func() { known = sight.Need(v, js.Deeply) == nil }) == nil && known
	}
	return known
}
