package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// An undoRead is a read that a tool's undo declares, ready to be made, or the reason why it is not.
type undoRead struct {
	tool    *tool.Tool
	request tool.Call
	err     error
}

// undoReads gives the reads to make around a write. Either may be nil. A run that undoes another
// is not itself undone.
func (d *driver) undoReads(a *attempt) (before, after *undoRead) {
	undo := a.tool.Undo
	if undo == nil || d.origin.Undoes != "" {
		return nil, nil
	}
	if undo.Before != nil && a.call.Before == nil {
		before = d.undoRead(a.call, undo.Before, "before")
	}
	if undo.After != nil {
		after = d.undoRead(a.call, undo.After, "after")
	}
	return before, after
}

// undoRead fills in the template by starting a plan of that one call. The host declared the read
// and the script never sees its answer, so it does not ask, but a deny rule still stops it.
func (d *driver) undoRead(c *call, read *tool.Read, name string) *undoRead {
	m := d.runner.mount.Load()
	t, mounted := m.tools.Lookup(read.Call)
	if !mounted || !t.EffectiveHints().ReadOnly {
		return &undoRead{err: fmt.Errorf("%s is not a mounted, read-only tool", read.Call)}
	}
	valid, err := m.planOf(read, t.Name)
	if err != nil {
		return &undoRead{err: err}
	}
	machine := sched.New(valid, sched.Config{Input: c.request.Args, Start: d.origin.Clock, ArgumentBytes: d.limits.ArgumentBytes})
	calls := machine.Start(d.work)
	if len(calls) != 1 {
		return &undoRead{err: fmt.Errorf("the arguments for %s cannot be worked out from those of this call", read.Call)}
	}
	if err := m.tools.Check(t.Name, calls[0].Args); err != nil {
		return &undoRead{err: err}
	}
	judged := approve.Call{Tool: t, Args: calls[0].Args}
	if m.readsSources {
		judged.Sources = map[string][]string{"*": d.allSources(c)}
	}
	var decision approve.Decision
	d.memory.read(func(history *approve.History) { decision = m.gate.Recheck(judged, history) })
	if decision.Verdict != approve.Allow {
		return &undoRead{err: errors.New(decision.Reason)}
	}
	request := sched.Call{Key: c.Key + "/" + name, Tool: t.Name, Args: calls[0].Args}
	return &undoRead{tool: t, request: d.toolCall(&call{request: request})}
}

func (m *mount) planOf(read *tool.Read, name string) (*plan.Valid, error) {
	if valid, ok := m.undoReads.Load(read); ok {
		return valid.(*plan.Valid), nil
	}
	steps := []plan.Step{{ID: "args", Let: "input"}, {ID: "read", Call: name, Args: read.Args}}
	valid, err := plan.Validate(&plan.Plan{Version: plan.Version, Steps: steps}, plan.Environment{Tools: m.tools})
	if err == nil {
		m.undoReads.Store(read, valid)
	}
	return valid, err
}

// snapshot makes a read, on a goroutine other than the driver's. It gives nil for no read.
func (d *driver) snapshot(ctx context.Context, read *undoRead) *state.Snapshot {
	missed := func(why string) *state.Snapshot { return &state.Snapshot{Missed: true, Error: cut(why, mostErrorText)} }
	switch {
	case read == nil:
		return nil
	case read.err != nil:
		return missed(read.err.Error())
	}
	var park *tool.Park
	var finish *tool.Finish
	var declared *tool.Error
	switch r := d.invoke(ctx, read.tool, read.request, 0); {
	case r.unsent:
		return missed("the run ended first")
	case r.malformed || len(r.value) > d.limits.ResultBytes:
		return missed("the answer was too large to keep, or was not JSON")
	case r.err == nil:
		return &state.Snapshot{Value: r.value}
	case indefinite(ctx, r.err), errors.Is(r.err, tool.ErrNotSent), errors.As(r.err, &park), errors.As(r.err, &finish),
		errors.As(r.err, &declared) && declared.Code == CodePanic:
		return missed(r.err.Error())
	default:
		return &state.Snapshot{Error: cut(cmp.Or(r.err.Error(), "the read failed"), mostErrorText)}
	}
}
