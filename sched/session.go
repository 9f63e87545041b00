package sched

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/internal/lists"
)

func (m *Machine) bindVariables() {
	for _, v := range m.plan.Variables {
		variable, ok := m.config.Variables[v.Name]
		switch {
		case !ok:
			m.realm.Halt(CodeInternal, "the session has no variable %q", v.Name)
		case variable.Job != "":
			m.outer.Set(v, m.jobHandle(v.Name, variable.Job))
		default:
			value, err := m.realm.Restore(variable.Value)
			if err != nil {
				m.realm.Halt(CodeInternal, "the session variable %q cannot be read: %v", v.Name, err)
			}
			m.outer.Set(v, value)
		}
	}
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
	room := int(cmp.Or(m.config.Memory, limits.Memory) / 4)
	s := saver{variables: map[string]Variable{}, lost: map[string]string{}, distinct: map[any]*savedValue{}, room: room, known: m.isKnown}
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
		s.addValue(m.resultName, m.returned)
	}
	s.save(ctx)
	return s.variables, s.lost
}

func (m *Machine) isKnown(v js.Value) bool {
	known := !js.IsUnknown(v)
	if sight := m.realm.Foresight; sight != nil {
		// A value that the meter has no room left to look through counts as unknown.
		return m.realm.Guard(func() { known = sight.Need(v, js.Deeply) == nil }) == nil && known
	}
	return known
}
