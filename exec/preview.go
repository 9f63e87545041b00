package exec

import (
	"context"
	"slices"
	"strconv"

	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// This file decides when a write gets a [state.Preview], and holds the write to it.

// CodeTargetChanged is the code of a question about a write whose target is no longer what the
// person was shown.
const CodeTargetChanged = "target-changed"

// A heldQuestion is one that is asked once its preview has been made.
type heldQuestion struct {
	call     *call
	question state.Question
}

// hasPreview reports whether a question about the call gets a preview.
func (r *run) hasPreview(c *call) bool {
	if r.origin.Yes {
		return false
	}
	t, mounted := r.runner.Tools().Lookup(c.request.Tool)
	return mounted && t.Preview != nil && len(r.secretOf(c.request)) == 0
}

// previewHeld makes the previews of the held questions, on a goroutine of its own, and then asks them.
// Each allows for the run's earlier writes that have not settled.
func (d *driver) previewHeld() {
	if len(d.held) == 0 || !d.active() {
		return
	}
	held, wanted := d.held, map[string]bool{}
	for _, h := range held {
		wanted[h.call.Key] = true
	}
	var writes []*pendingWrite
	for _, view := range d.ledger.Calls {
		if c := d.calls[view.Key]; c.Order == 0 && !c.ReadOnly && (c.Job == "" || c.Attempts == 0) {
			writes = append(writes, d.pendingWrite(c.request, wanted[c.Key]))
		}
	}
	previews := d.newPreviewer(d.lease)
	d.held, d.flight.calls = nil, d.flight.calls+1
	go func() {
		ctx, cancel := context.WithTimeout(d.reads, min(lookTime, workTime(d.limits)/2))
		defer cancel()
		made := previews.preview(ctx, writes)
		d.post(func() {
			d.flight.calls--
			for _, h := range held {
				if c := h.call; d.active() && c.Order == 0 && c.Question == nil {
					h.question.Preview = made[c.Key]
					d.askNow(c, h.question)
				}
			}
		})
	}()
}

// previewRows fills in the previews of a look's rows, in the time that the look has left.
func (l *look) previewRows(ctx context.Context, rows []state.Foreseen) {
	wanted := map[string]bool{}
	for _, row := range rows {
		if t, mounted := l.mount.tools.Lookup(row.Tool); mounted && t.Preview != nil && len(row.Secret) == 0 {
			wanted[row.Key] = true
		}
	}
	if len(wanted) == 0 {
		return
	}
	unknown := map[string][]string{}
	for _, row := range rows {
		unknown[row.Key] = row.Unknown
	}
	var writes []*pendingWrite
	for _, key := range l.order {
		// A call whose outcome the look knows was declined, or was made by the run that this one mends.
		request := l.calls[key]
		if outcome, told := l.outcomes[key]; told && !outcome.Unknown || builtIn(request.Tool) || l.mount.readOnly(request.Tool) {
			continue
		}
		for _, pointer := range unknown[key] { // these include the clock and random numbers
			request.Unknown = append(slices.Clip(request.Unknown), sched.Unknown{Pointer: pointer})
		}
		writes = append(writes, l.real.pendingWrite(request, wanted[key]))
	}
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	previews := l.real.newPreviewer(l.reads.lease)
	previews.admission = &l.admission // it has the taint and the sources of the calls to come
	made := previews.preview(ctx, writes)
	for i := range rows {
		rows[i].Preview = made[rows[i].Key]
	}
}

// previewPlanned gives the previews of a dry run's planned writes. Like a look ahead, it is not work time.
func (d *driver) previewPlanned() map[string]*state.Preview {
	if !d.origin.DryRun || !d.active() {
		return nil
	}
	var writes []*pendingWrite
	for _, c := range d.ledger.Calls {
		if c.Status == state.CallPlanned && !c.ReadOnly {
			writes = append(writes, d.pendingWrite(d.calls[c.Key].request, true))
		}
	}
	d.clock.pause()
	defer d.clock.resume()
	ctx, cancel := context.WithTimeout(d.reads, lookTime)
	defer cancel()
	defer context.AfterFunc(d.caller, cancel)()
	return d.newPreviewer(d.lease).preview(ctx, writes)
}

// targetUnchanged gives the precondition of a write that a person approved by its preview, or nil. A
// later attempt has none, since it may find the work of the first.
func (d *driver) targetUnchanged(c *call) precondition {
	shown := c.preview
	if shown == nil || shown.Hash == "" || c.Attempts > 0 {
		return nil
	}
	write, previews, corrected := d.pendingWrite(c.request, true), d.newPreviewer(d.lease), c.Proposed != nil
	return func(ctx context.Context) func() {
		current := previews.preview(ctx, []*pendingWrite{write})[write.request.Key]
		// A person who corrects the target has chosen one that they were not shown.
		if current == nil || current.Hash == shown.Hash || corrected && current.Target != shown.Target {
			return nil
		}
		reason := current.Target + " could not be checked for changes since it was shown"
		if current.Changed = current.Hash != ""; current.Changed {
			reason = current.Target + " has changed since it was shown"
		}
		return func() {
			d.askNow(c, state.Question{Kind: state.Approval, Code: CodeTargetChanged, Reason: reason, Preview: current})
		}
	}
}

func (r *run) pendingWrite(request sched.Call, wanted bool) *pendingWrite {
	w := &pendingWrite{request: request, wanted: wanted}
	if w.tool, _ = r.runner.Tools().Lookup(request.Tool); w.tool != nil && len(r.secretOf(request)) > 0 {
		w.tool = new(*w.tool)
		w.tool.Preview = nil // its text may hold the secret, and would show in the previews of later writes too
	}
	return w
}

// newPreviewer copies what a preview needs of the run. The journal's length makes its reads' keys new.
func (r *run) newPreviewer(l *lease) *previewer {
	admission := r.admission
	admission.answered = slices.Clone(admission.answered)
	return &previewer{
		lease: l, mount: r.runner.mount.Load(), admission: &admission, servers: r.servers, limits: r.limits,
		suffix: "/preview/" + strconv.Itoa(r.length), room: int(min(r.limits.Memory/2-r.bytesUsed, 1<<28) / 16),
	}
}

func previewBytes(p *state.Preview) int {
	if p == nil {
		return 0
	}
	return len(p.Before) + len(p.After)
}
