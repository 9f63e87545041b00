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

// A hostRead is a read that a tool's undo or preview declares, ready to be made, or the reason why it is not.
type hostRead struct {
	tool    *tool.Tool
	request tool.Call
	err     error
	// secrets are those of the write, which the read's error may quote.
	secrets secrets
}

// snapshotReads gives the reads to make around a write. Either may be nil. A run that undoes another
// is not itself undone.
func (r *run) snapshotReads(ctx context.Context, a *attempt) (before, after *hostRead) {
	undo := a.tool.Undo
	if undo == nil || r.origin.Undoes != "" {
		return nil, nil
	}
	if undo.Before != nil && a.call.Before == nil {
		before = r.snapshotRead(ctx, a.call, undo.Before, "before")
		before.secrets = a.call.secrets()
	}
	if undo.After != nil {
		after = r.snapshotRead(ctx, a.call, undo.After, "after")
		after.secrets = a.call.secrets()
	}
	return before, after
}

// snapshotRead fills in the template by starting a plan of that one call.
func (r *run) snapshotRead(ctx context.Context, c *call, read *tool.Read, name string) *hostRead {
	m := r.runner.mount.Load()
	t, mounted := m.tools.Lookup(read.Call)
	if !mounted {
		return &hostRead{err: fmt.Errorf("%s is not a mounted, read-only tool", read.Call)}
	}
	valid, err := m.planOf(read, t.Name)
	if err != nil {
		return &hostRead{err: err}
	}
	machine := sched.New(valid, sched.Config{Input: c.request.Args, Start: r.origin.Clock, ArgumentBytes: r.limits.ArgumentBytes})
	calls := machine.Start(ctx)
	if len(calls) != 1 {
		return &hostRead{err: fmt.Errorf("the arguments for %s cannot be worked out from those of this call", read.Call)}
	}
	var sources []string
	if m.readsSources {
		sources = r.admission.allSources(c.request.Step)
	}
	return r.admission.admitHostRead(m, calls[0], c.Key+"/"+name, sources, false)
}

// admitHostRead admits a read that the host declared. It does not ask, since no script sees
// the answer, but a deny rule stops it. It may be called from any goroutine.
func (a *admission) admitHostRead(m *mount, read sched.Call, key string, sources []string, anyHints bool) *hostRead {
	if !anyHints && !m.readOnly(read.Tool) {
		return &hostRead{err: fmt.Errorf("%s is not a mounted, read-only tool", read.Tool)}
	}
	read.Key = key
	r := m.admit(read, false, func(t *tool.Tool) approve.Decision {
		call := gateCall(a.origin, t, key, read.Args)
		call.Sources = map[string][]string{"*": sources}
		return a.history.recheck(m, call)
	})
	if r.refusal != nil {
		return &hostRead{err: r.refusal.Error}
	}
	return &hostRead{tool: r.tool, request: toolCall(read)}
}

func (m *mount) planOf(read *tool.Read, name string) (*plan.Valid, error) {
	if valid, ok := m.snapshotReads.Load(read); ok {
		return valid.(*plan.Valid), nil
	}
	steps := []plan.Step{{ID: "args", Let: "input"}, {ID: "read", Call: name, Args: read.Args}}
	valid, err := plan.Validate(&plan.Plan{Version: plan.Version, Steps: steps}, plan.Environment{Tools: m.tools})
	if err == nil {
		m.snapshotReads.Store(read, valid)
	}
	return valid, err
}

// snapshot makes a read, on a goroutine other than the driver's. It gives nil for no read.
func (l *lease) snapshot(ctx context.Context, read *hostRead) *state.Snapshot {
	if read == nil {
		return nil
	}
	snapshot, _ := l.read(ctx, read)
	return snapshot
}

// read gives what a read answered, with the code of the tool's own error.
func (l *lease) read(ctx context.Context, read *hostRead) (_ *state.Snapshot, code string) {
	missed := func(why string) *state.Snapshot {
		hidden := read.secrets
		if read.tool != nil { // as the undo's own read does it, since a conflict may compare their errors
			hidden = hidden.passedTo(read.request.Args, read.tool.Secret)
		}
		return &state.Snapshot{Missed: true, Error: cut(cmp.Or(hidden.scrub(why), "the read failed"), mostErrorText)}
	}
	if read.err != nil {
		return missed(read.err.Error()), ""
	}
	r := l.invoke(ctx, read.tool, read.request, 0)
	switch {
	case r.unsent:
		return missed("the run ended first"), ""
	case r.malformed || len(r.value) > l.resultBytes:
		return missed("the answer was too large to keep, or was not JSON"), ""
	case r.err == nil:
		return &state.Snapshot{Value: r.value, Texts: r.extras.Texts}, ""
	}
	if declared, ok := errors.AsType[*tool.Error](r.err); ok {
		code = declared.Code
	}
	snapshot := missed(r.err.Error())
	snapshot.Missed = parksOrFinishes(r.err) || !ownAnswer(ctx, r.err)
	return snapshot, code
}
