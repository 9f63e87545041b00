package exec

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/previewplan"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// mostPreviewBytes bounds the two texts of one preview.
const mostPreviewBytes = 2 << 20

// A previewer works out what writes would do to the texts that they replace. It shares nothing that the
// driver changes, so it may run on any goroutine.
type previewer struct {
	lease     *lease
	mount     *mount
	admission *admission
	servers   servers
	limits    state.Limits
	// suffix ends the keys of its reads, and room is the bytes that are left for its texts.
	suffix string
	room   int
}

// A pendingWrite is a write that has not been made. Only a wanted one gets a preview.
type pendingWrite struct {
	request sched.Call
	tool    *tool.Tool // nil if it is not mounted
	wanted  bool

	plans *previewplan.Plans
	// name is that of its target, and err the reason why there is none.
	name string
	err  error
}

// A targetKey identifies a text among those of all servers.
type targetKey struct{ server, name string }

func (w *pendingWrite) key() targetKey { return targetKey{serverOf(w.tool), w.name} }

// A targetState is what a target holds at one point. If that is not known, note says why.
type targetState struct {
	text   string
	exists bool
	note   string
}

// preview gives, by key, the previews of the wanted writes. It reads each target once, and applies the
// writes to it in order.
func (p *previewer) preview(ctx context.Context, writes []*pendingWrite) map[string]*state.Preview {
	writes = slices.DeleteFunc(writes, func(w *pendingWrite) bool { return w.tool == nil })
	targets := map[targetKey]*targetState{}
	slots, reads := make(chan struct{}, p.limits.Concurrency), sync.WaitGroup{}
	for _, w := range writes {
		if w.tool.Preview == nil {
			continue
		}
		var read sched.Call
		if read, w.err = p.locate(ctx, w); w.err != nil || !w.wanted || targets[w.key()] != nil {
			continue
		}
		target := &targetState{}
		targets[w.key()] = target
		slots <- struct{}{}
		reads.Go(func() {
			defer func() { <-slots }()
			*target = p.fetch(ctx, w, read)
		})
	}
	reads.Wait()

	previews := map[string]*state.Preview{}
	for _, w := range writes {
		switch target := targets[w.key()]; {
		case w.tool.Preview == nil:
			forgetNamed(targets, w)
		case errors.Is(w.err, errReplacesNothing):
		case w.err != nil && w.wanted:
			previews[w.request.Key] = &state.Preview{Note: cut(w.err.Error(), 500)}
		case w.err == nil && target != nil:
			before := *target
			if *target = p.apply(ctx, w, before); w.wanted {
				previews[w.request.Key] = p.show(w.name, before, *target)
			}
		}
	}
	return previews
}

var errReplacesNothing = errors.New("the call replaces nothing")

// locate gives a write's read, and names its target.
func (p *previewer) locate(ctx context.Context, w *pendingWrite) (read sched.Call, err error) {
	declared, unknown := w.tool.Preview, unknownArguments(w.request)
	if w.plans, err = p.mount.previewPlans(w.tool); err != nil {
		return read, err
	}
	if declared.When != "" && !w.plans.Applies(ctx, w.request.Args, unknown) {
		return read, errReplacesNothing
	}
	if w.plans.TargetNeeds(unknown) {
		return read, errors.New("what it will replace is not known yet")
	}
	if read, err = w.plans.Read(ctx, w.request.Args); err != nil {
		return read, err
	}
	name := read.Args
	if declared.Target != "" {
		name, err = w.plans.Target(ctx, w.request.Args)
	}
	if json.Unmarshal(name, &w.name) != nil {
		w.name = string(name)
	}
	return read, err
}

func (m *mount) previewPlans(t *tool.Tool) (*previewplan.Plans, error) {
	if plans, ok := m.previews.Load(t.Preview); ok {
		return plans.(*previewplan.Plans), nil
	}
	plans, err := previewplan.Compile(t, m.tools)
	if err == nil {
		m.previews.Store(t.Preview, plans)
	}
	return plans, err
}

// fetch reads a target as it stands.
func (p *previewer) fetch(ctx context.Context, w *pendingWrite, call sched.Call) targetState {
	unread := func(why string) targetState { return targetState{note: "it could not be read: " + cut(why, 500)} }
	sources := p.admission.allSources(w.request.Step)
	read := p.admission.admitHostRead(p.mount, call, w.request.Key+p.suffix, sources, false)
	switch {
	case read.err != nil:
	case p.servers.changed(read.tool):
		return unread("the server is not the one that this run was made for")
	case p.carriesDataOut(read.tool, call, sources):
		return unread("that would send data out of a session that has seen untrusted content")
	}
	snapshot, _ := p.lease.read(ctx, read)
	if snapshot.Missed && ctx.Err() != nil {
		return unread("there was no time")
	} else if snapshot.Missed {
		return unread(snapshot.Error)
	}
	value, missing, err := w.plans.Before(ctx, w.request.Args, snapshot.Value, snapshot.Error)
	if err != nil {
		return unread(err.Error())
	}
	return targetState{text: textOf(value), exists: !missing}
}

// carriesDataOut reports whether taint is a reason to ask about a read. Unlike the reads of an undo, this
// one comes before any yes.
func (p *previewer) carriesDataOut(t *tool.Tool, call sched.Call, sources []string) (tainted bool) {
	p.admission.history.read(func(history *approve.History) {
		judged := gateCall(p.admission.origin, t, call.Key, call.Args)
		judged.Sources = map[string][]string{"*": sources}
		tainted = t.EffectiveHints().OpenWorld && len(p.mount.gate.Decide(judged, history).Sources) > 0
	})
	return tainted
}

// apply gives what a write leaves of its target.
func (p *previewer) apply(ctx context.Context, w *pendingWrite, before targetState) targetState {
	if w.plans.AfterNeeds(unknownArguments(w.request)) {
		return targetState{exists: true, note: fmt.Sprintf("the text that line %d writes is not known yet", w.request.Line)}
	}
	if before.note != "" && w.plans.AfterNeedsBefore() {
		return before
	}
	var text *string
	if before.exists {
		text = &before.text
	}
	value, err := w.plans.After(ctx, w.request.Args, text)
	if err != nil {
		return targetState{exists: before.exists, note: fmt.Sprintf("the text that line %d writes cannot be worked out: %s", w.request.Line, cut(err.Error(), 500))}
	}
	return targetState{text: textOf(value), exists: true}
}

func (p *previewer) show(name string, before, after targetState) *state.Preview {
	preview := &state.Preview{Target: cut(name, 4000), Overwrites: before.exists, Note: cmp.Or(before.note, after.note)}
	if before.note == "" {
		preview.Hash = digest([]byte(before.text), name, fmt.Sprint(before.exists))
	}
	switch size := len(before.text) + len(after.text); {
	case preview.Note != "":
	case size > min(mostPreviewBytes, p.room):
		preview.Note = fmt.Sprintf("it is too long to show: %d bytes replace %d", len(after.text), len(before.text))
	default:
		preview.Before, preview.After, p.room = before.text, after.text, p.room-size
	}
	return preview
}

// forgetNamed gives up on the targets that a write with no preview names, as a move does.
func forgetNamed(targets map[targetKey]*targetState, w *pendingWrite) {
	for _, argument := range jsontree.Read(w.request.Args).Children {
		var name string
		if json.Unmarshal([]byte(argument.Text), &name) != nil {
			continue
		}
		if target := targets[targetKey{serverOf(w.tool), name}]; target != nil {
			*target = targetState{note: fmt.Sprintf("%s on line %d may change it first", w.request.Tool, w.request.Line)}
		}
	}
}

// textOf gives a string's text, and any other value as indented JSON.
func textOf(value json.RawMessage) (text string) {
	if len(value) == 0 || json.Unmarshal(value, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // the machine wrote it
	return indented.String() + "\n"
}
