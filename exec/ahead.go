package exec

import (
	"bytes"
	"context"
	"log/slog"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/tool"
)

// readAhead holds the reads that were started before the script got to them. Nothing of one is
// journaled or seen until the script makes the very same call, and that call has met the gate.
type readAhead struct {
	byKey map[string]*prefetch
	// flying counts those in flight that no real call has taken over, discarded ones too.
	flying int
	// wasted counts those that were discarded. They count toward the call limit.
	wasted int
	// looked is the journal's length when the machine was last asked, and blocked is set if it had
	// more to offer than there was room for.
	looked  int
	blocked bool
}

type prefetch struct {
	request sched.Call
	cancel  context.CancelFunc
	reply   *reply      // nil while in flight
	taker   func(reply) // set once a real call waits for it
}

// readAhead starts the reads that are expected next, if the run is waiting for nothing but reads.
func (d *driver) readAhead() {
	a := &d.ahead
	room := d.limits.Concurrency - d.flight.calls - a.flying
	quiet := d.openWrites == 0 && d.ledger.Waiting() == 0 && d.queue.length == 0 && d.flight.calls > 0
	if !d.runner.readAhead.Load() || !quiet || room <= 0 || a.looked == d.length && !a.blocked || len(d.mend.unmatched) > 0 {
		return
	}
	d.startWorker()
	m := d.runner.mount.Load()
	a.looked, a.blocked = d.length, false
	if len(a.byKey) >= 4*d.limits.Concurrency { // the script went another way
		a.discard()
	}
	// A read must pass the gate as it will stand once the reads before it have tainted the session.
	var untrusted []string
	for i, left := len(d.ledger.Calls)-1, d.flight.calls; i >= 0 && left > 0; i-- {
		if c := d.ledger.Calls[i]; c.Order == 0 {
			untrusted, left = lists.Union(untrusted, m.untrustedFrom(c.Tool)), left-1
		}
	}
	tainted := func(history approve.History) approve.History {
		history.Untrusted = lists.Union(history.Untrusted, untrusted)
		return history
	}
	for _, request := range d.machine.Ahead(d.work, m.readOnly, d.limits.Concurrency) {
		switch {
		case !m.readOnly(request.Tool) || request.Job:
			return
		case a.byKey[request.Key] != nil || d.calls[request.Key] != nil:
		case room == 0:
			a.blocked = true
			return
		default:
			r := d.admission.preview(m, request, tainted)
			if !r.allowed() || len(r.decision.Amounts) > 0 || d.servers.changed(r.tool) || d.callsUsed+a.wasted+len(a.byKey) >= d.limits.Calls {
				return
			}
			room--
			d.prefetch(r.tool, request)
		}
		untrusted = lists.Union(untrusted, m.untrustedFrom(request.Tool))
	}
}

func (d *driver) prefetch(t *tool.Tool, request sched.Call) {
	a := &d.ahead
	ctx, cancel := context.WithCancel(d.reads)
	p := &prefetch{request: request, cancel: cancel}
	lists.Put(&a.byKey, request.Key, p)
	a.flying++
	d.log(slog.LevelDebug, "read ahead", slog.String("key", request.Key), slog.String("tool", request.Tool))
	go func() {
		r := reply{err: errExited}
		defer func() {
			cancel()
			d.post(func() { a.complete(p, r) })
		}()
		r = d.invoke(ctx, t, toolCall(request), 0)
	}()
}

func (a *readAhead) complete(p *prefetch, r reply) {
	if p.reply = &r; p.taker != nil {
		p.taker(r)
	} else {
		a.flying--
	}
}

// adopt pairs a call that has just been issued with its prefetch, if it has one. Anything but a
// read may change what later reads give, so it discards them all.
func (a *readAhead) adopt(c *call) {
	p := a.byKey[c.Key]
	switch {
	case !c.ReadOnly:
		a.discard()
	case p == nil:
	case c.Order == 0 && c.Question == nil && p.request.Tool == c.Tool && bytes.Equal(p.request.Args, c.request.Args):
		c.early = p
		delete(a.byKey, c.Key)
	default:
		a.discard()
	}
}

func (a *readAhead) handOver(p *prefetch, taker func(reply)) {
	if p.reply != nil {
		taker(*p.reply)
		return
	}
	p.taker = taker
	a.flying--
}

func (a *readAhead) discard() {
	for _, p := range a.byKey {
		p.cancel()
	}
	a.wasted += len(a.byKey)
	clear(a.byKey)
}
