package exec

import (
	"context"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// flight counts what is under way. A write counts in calls and in writes. The run does not wait for
// its jobs, but they take up room.
type flight struct {
	calls, writes, joins, jobs int
	lastWrites                 lastWrites
}

// A queue holds the calls that may start as soon as there is room, in order.
type queue struct {
	ready []*call
	// behind has a key for each serial group with a write that is ready or in flight, and holds the
	// group's later writes.
	behind map[string][]*call
	length int
}

func (q *queue) add(c *call, tools *tool.Set) {
	q.length, c.busy = q.length+1, true
	if t, mounted := tools.Lookup(c.Tool); mounted && !c.ReadOnly && c.Job == "" && t.Serial != "" {
		c.group = t.Serial
		if waiting, busy := q.behind[c.group]; busy {
			q.behind[c.group] = append(waiting, c)
			return
		}
		lists.Put(&q.behind, c.group, nil)
	}
	q.ready = append(q.ready, c)
}

// leave lets the next write of the call's serial group go.
func (q *queue) leave(c *call) {
	if waiting := q.behind[c.group]; len(waiting) > 0 {
		q.ready, q.behind[c.group] = append(q.ready, waiting[0]), waiting[1:]
	} else {
		delete(q.behind, c.group)
	}
	c.group, c.busy = "", false
}

// dispatch starts queued calls while there is room.
func (d *driver) dispatch() {
	q := &d.queue
	for len(q.ready) > 0 && d.active() {
		c := q.ready[0]
		if c.early == nil && d.flight.calls+d.flight.jobs+d.ahead.flying >= d.limits.Concurrency {
			d.ahead.discard() // a guess must not hold up a real call
			return
		}
		q.ready, q.length = q.ready[1:], q.length-1
		if c.Order > 0 { // a poll was declined meanwhile
			q.leave(c)
			continue
		}
		if c.Job != "" {
			d.launch(&attempt{call: c})
			continue
		}
		t, instead := d.recheck(c)
		if instead != nil {
			c.early = nil
			q.leave(c)
			instead()
			continue
		}
		d.launch(&attempt{call: c, tool: t, ctx: d.reads, request: toolCall(c.request)})
	}
}

// An attempt is one try at a call. The goroutines that make it touch only the fields besides call.
type attempt struct {
	call    *call
	tool    *tool.Tool
	request tool.Call
	ctx     context.Context
	write   bool
	// serial is the lock of the serial group, while the attempt holds it.
	serial        chan struct{}
	before, after *hostRead
	precondition  precondition
	// ahead is the write that must be sent first, and own stands for this one. Either may be nil.
	ahead, own *outgoingWrite
	// durable is how much of the journal must be stored before the tool is called.
	durable int
	reply   reply
}

// launch begins an attempt. A write may first have to wait for the writes before it, to read what it will
// change, and to pass its precondition. It counts as started only after that, so that a crash
// meanwhile leaves no doubt.
func (d *driver) launch(a *attempt) {
	d.flight.calls++
	a.ahead, a.own = d.flight.lastWrites.join(d.runner.mount.Load().serverOf(a.call.Tool), !a.call.ReadOnly)
	if a.write = !a.call.ReadOnly && a.call.Job == ""; a.write {
		d.flight.writes++
		a.ctx = d.work
		a.before, a.after = d.snapshotReads(d.work, a)
		a.precondition = d.preconditionOf(a.call)
	}
	if a.precondition == nil {
		a.precondition = d.targetUnchanged(a.call)
	}
	if a.write {
		a.precondition = d.stoppingJob(a.call, a.precondition)
	}
	if a.call.group == "" && a.before == nil && a.precondition == nil && (a.ahead == nil || a.ahead.imminent && a.call.Job == "") {
		d.start(a, nil, nil)
		return
	}
	group := a.call.group
	go func() {
		if a.ahead.wait(d.reads); group != "" {
			lock := d.runner.serialLock(group)
			select {
			case lock <- struct{}{}:
				a.serial = lock
			case <-d.reads.Done():
			}
		}
		before := d.snapshot(d.reads, a.before)
		var instead func()
		if a.precondition != nil {
			instead = a.precondition(d.reads)
		}
		if !d.post(func() { d.start(a, before, instead) }) {
			a.unlock()
		}
	}()
}

func (a *attempt) unlock() {
	if a.serial != nil {
		<-a.serial
		a.serial = nil
	}
}

// start journals that the call starts, and makes it. Only a write waits for that to reach the disk.
// instead is what a precondition that failed wants done in its place.
func (d *driver) start(a *attempt, before *state.Snapshot, instead func()) {
	c := a.call
	if wanted := d.active() && c.Order == 0; !wanted || instead != nil {
		a.unlock()
		if d.freeSlot(a); wanted {
			instead()
		}
		return
	}
	if c.Job != "" {
		own := a.own
		a.own = nil // the job's run sends the call
		d.freeSlot(a)
		d.startJob(c, own)
		return
	}
	if before != nil && !d.hasRoom(len(before.Value)) {
		before = &state.Snapshot{Missed: true, Error: "there was no room left in the run's journal"}
	}
	started := state.Entry{Kind: state.Started, Time: now(), Key: c.Key, Before: before}
	if d.servers.changed(a.tool) {
		started.Server = &state.Server{Name: serverOf(a.tool), ID: a.tool.ServerID}
	}
	d.record(started)
	if early := c.early; early != nil {
		c.early = nil
		d.ahead.handOver(early, func(r reply) { d.finish(a, r) })
		return
	}
	if a.request.Event = c.event; c.underway != nil {
		a.request.State, a.request.Declined, a.request.Repeat = c.underway, c.declined, c.doubted
	}
	if a.tool.ReportsProgress {
		d.takeReports(c, &a.request)
	}
	if a.write {
		a.durable, a.own.imminent, a.request.Sent = d.length, true, a.own.release
	}
	d.workers.add(&d.workers.unsent, a)
}

// freeSlot frees the room that an attempt took.
func (d *driver) freeSlot(a *attempt) {
	d.flight.calls--
	if a.write {
		d.flight.writes--
	}
	a.own.release()
	d.queue.leave(a.call)
}
