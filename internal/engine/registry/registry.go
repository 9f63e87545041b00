// Package registry holds an Engine's tools together with its script tools and its policy.
package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/compiler/inline"
	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A Registry is one set of tools with what follows from it. It does not change once it is in use.
type Registry struct {
	Tools *tool.Set
	Gate  *approve.Gate
	// Scripts holds the plan of each script tool, and Unusable why the others are not mounted.
	Scripts  map[string]*plan.Valid
	Unusable []error
	// Limits are those that the host has set.
	Limits state.Limits
	// Shapes reads what was learned of the tools' answers. It is nil if the host wants no learning.
	Shapes *learn.Cache
	// Offered gives the tools that a model is told of: all but those that the policy always denies.
	Offered func() []tool.Tool
	// Catalog is what a model is told of the tools before it searches.
	Catalog func() string
	worst   func() *worstCase
	// lenient gives [takingAnything] of Tools.
	lenient func() *tool.Set
}

// New gives a Registry with no script tools. It cannot be used before [Registry.SetGate].
func New(tools *tool.Set) *Registry {
	return &Registry{Tools: tools, Scripts: map[string]*plan.Valid{}}
}

// SetGate completes a Registry that has all of its tools.
func (r *Registry) SetGate(gate *approve.Gate) {
	r.Gate, r.worst = gate, sync.OnceValue(r.findWorstCase)
	r.lenient = sync.OnceValue(func() *tool.Set { return takingAnything(r.Tools) })
	r.Offered = sync.OnceValue(func() []tool.Tool {
		return slices.DeleteFunc(r.Tools.All(), func(t tool.Tool) bool { return gate.Forecast(&t) == approve.Deny })
	})
}

// A scriptError says why a script tool is not mounted.
type scriptError struct {
	name string
	err  error
}

func (e *scriptError) Error() string { return notice.Unmounted(e.name) + e.err.Error() }

func (e *scriptError) Unwrap() error { return e.err }

// ScriptEntry gives the call that comes before a script tool's plan, which only answers with its
// arguments. A process that only drives stored runs needs no more of the script.
func ScriptEntry(t tool.Tool) tool.Tool {
	t.Hints = &tool.Hints{ReadOnly: true}
	t.Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
		if undoplan.IsSnapshot(call.Key) { // no plan follows, so the arguments would pass for the answer
			return nil, fmt.Errorf("%w: %w", tool.ErrNotSent, ScriptSnapshotError(t.Name))
		}
		return call.Args, nil
	}
	return t
}

// AddScript mounts a script as the tool t, or notes in Unusable why it cannot. A script sees only those that were
// added before it, so none can reach itself.
func (r *Registry) AddScript(t tool.Tool, source string) {
	if err := r.addScript(t, source); err != nil {
		r.Unusable = append(r.Unusable, &scriptError{name: t.Name, err: err})
	}
}

func (r *Registry) addScript(t tool.Tool, source string) error {
	linked, err := r.Compile(Readable(source), nil, state.Limits{}.Or(state.Limits{}))
	if err != nil {
		return err
	}
	if strings.HasSuffix(t.Name, "*") {
		return errors.New("its name cannot be a wildcard")
	}
	tools, err := r.Tools.With(ScriptEntry(t))
	if err == nil {
		r.Tools, r.Scripts[t.Name] = tools, linked.Plan
	}
	return err
}

// ScriptSnapshotError refuses a script tool as the read before or after a write.
func ScriptSnapshotError(name string) error {
	return fmt.Errorf(`%s is a script tool, which "before" and "after" cannot name; name the read-only tool that it calls`, name)
}

// Expand puts the plan of each script tool in place of the calls to it.
func (r *Registry) Expand(valid *plan.Valid) (*plan.Valid, error) {
	if len(r.Scripts) == 0 || valid == nil {
		return valid, nil
	}
	expanded, err := inline.Expand(valid, func(name string) *plan.Plan {
		if script := r.script(name); script != nil {
			return script.Plan()
		}
		return nil
	})
	if err != nil || expanded == nil {
		return valid, err
	}
	whole, err := plan.Validate(expanded, plan.Environment{Tools: r.Tools, Variables: valid.Variables()})
	if err != nil {
		return whole, err
	}
	source := graph.Of(valid).Source
	for _, call := range graph.Of(valid).Calls { // All of a script tool is on the line of its call.
		if script := r.script(call.Tool); script != nil && len(graph.Of(script).DataLocales) > 0 {
			source.DataLocales = append(slices.Clip(source.DataLocales), call.Line)
		}
	}
	graph.Of(whole).Source = source
	return whole, nil
}

// script gives the plan of the script tool with the name, or nil.
func (r *Registry) script(name string) *plan.Valid {
	if t, ok := r.Tools.Lookup(name); ok {
		return r.Scripts[t.Name]
	}
	return nil
}
