package sched

import (
	"bytes"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// This file finds the variable from which a later script reads the rest of a result that was cut.

// KeepResult names a variable that holds the script's result, or gives "" if there is no result. If the script has
// no such variable, [Machine.SaveVariables] adds one with the name given. moved rules out one of the session's.
func (m *Machine) KeepResult(name string, moved func(variable string) bool) string {
	if m.returned == nil {
		return ""
	}
	// Near a limit, plain data is taken to be as it was returned.
	work := len(m.result.Output)
	if plain := isPlainData(m.returned, 0, &work); m.realm.Guard(func() { m.detachResult(plain) }) != nil && !plain {
		return ""
	}
	variables := slices.Clone(m.plan.Variables)
	for _, step := range m.plan.Root.Steps {
		variables = append(variables, step.Var)
	}
	for _, v := range variables {
		// A later script has an input of its own.
		if value, _ := m.top.Get(v); value == m.returned && !tree.IsGenerated(v.Name) && tree.ScriptName(v.Name) != "input" && !moved(v.Name) {
			return v.Name
		}
	}
	m.resultName = name
	return name
}

// detachResult makes the returned value anew from the result, so that a path leads to the same in both. Plain data
// needs that only if a lane has changed it since.
func (m *Machine) detachResult(plain bool) {
	output := m.result.Output
	if plain {
		var now []byte
		if m.realm.Try(func() { now, _, _ = m.realm.AppendResult(nil, m.returned, len(output)) }) == nil && bytes.Equal(now, output) {
			return
		}
	}
	m.returned = m.decode(output, "the result")
}

// isPlainData reports whether the long parts of a value's JSON are those of the value, as they are not of a Buffer or a URL. It
// gives up when work is spent, since a lane may have made the value endless after it was returned.
func isPlainData(v js.Value, depth int, work *int) bool {
	const deepest = 16 // No result is cut further in.
	if *work--; *work < 0 || depth == deepest {
		return *work >= 0
	}
	switch v := v.(type) {
	case *js.Array:
		return !slices.ContainsFunc(v.Items, func(item js.Value) bool { return !isPlainData(item, depth+1, work) })
	case *js.Object:
		if _, converts := v.Own("toJSON"); converts || v.Class() != nil {
			return false
		}
		for _, member := range v.All() {
			if !isPlainData(member, depth+1, work) {
				return false
			}
		}
		return true
	}
	return !js.IsObject(v) || js.KindOf(v).Name == "Date" || js.KindOf(v).Methods["toJSON"] == nil
}
