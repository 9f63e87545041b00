package exec

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
)

// workers are the goroutines that call a drive's tools. One that has its reply goes on with the run
// itself, unless another goroutine holds the driver's lock, and then makes the next call. So calls in turn
// cost no switch of goroutines, and a handler that never returns holds up only its own.
type workers struct {
	mu sync.Mutex // guards the fields
	// unsent holds the attempts that wait for a worker, and replied those that wait for the driver.
	unsent, replied []*attempt
	// starting is set while a new worker has yet to look at unsent.
	starting bool
}

func (w *workers) add(to *[]*attempt, a *attempt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*to = append(*to, a)
}

// shift takes the first attempt off a list, or gives nil.
func shift(list *[]*attempt) (first *attempt) {
	switch all := *list; len(all) {
	case 0:
	case 1: // the room is used again
		first, *list = all[0], all[:0]
	default:
		first, *list = all[0], all[1:]
	}
	return first
}

// startWorker sees to it that the unsent attempts need not wait for this goroutine. Call it before
// anything that may take long.
func (d *driver) startWorker() {
	w := &d.workers
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.unsent) > 0 && !w.starting {
		w.starting = true
		go d.serve()
	}
}

// serve makes attempts until none is waiting.
func (d *driver) serve() {
	w := &d.workers
	defer d.startWorker() // a handler may have called runtime.Goexit
	for first := true; ; first = false {
		w.mu.Lock()
		a := shift(&w.unsent)
		w.starting = w.starting && !first
		w.mu.Unlock()
		if a == nil {
			return
		}
		d.startWorker()
		if first {
			growStack()
		}
		d.send(a)
	}
}

// never is a variable, so that the compiler keeps the code that it guards.
var never bool

// growStack makes a new goroutine's stack large in one step, while there is little on it. Left to grow in the
// midst of a run, it is copied several times, which can cost more than a small script does. It comes to 16 KB,
// and the way from a reply through the gate to the next call only just fits: each copy of a [state.Entry] takes 0.5 KB.
//
//go:noinline
func growStack() {
	if never { // The frame is reserved all the same, and need not be cleared.
		var frame [10 << 10]byte
		runtime.KeepAlive(&frame)
	}
}

// send makes an attempt, and hands its reply to the driver.
func (d *driver) send(a *attempt) {
	a.reply.err = errExited
	defer func() {
		a.unlock()
		d.workers.add(&d.workers.replied, a)
		for d.takeReply() {
		}
	}()
	if a.ahead != nil {
		_ = d.journal.Sync(d.detached, a.durable) // in one commit with the write ahead; invoke reports a failure
		a.ahead.wait(a.ctx)
	}
	if a.reply = d.invoke(a.ctx, a.tool, a.request, a.durable); a.reply.err == nil && !a.reply.unsent {
		a.reply.after = d.snapshot(a.ctx, a.after)
	}
}

// takeReply goes on with the run from the oldest reply, and reports whether it did. If another goroutine holds
// the driver's lock it does nothing, since the replies are looked at again whenever the lock is given up.
func (d *driver) takeReply() bool {
	var a *attempt
	d.workers.mu.Lock()
	if len(d.workers.replied) > 0 && d.tryLock() {
		a = shift(&d.workers.replied)
	}
	d.workers.mu.Unlock()
	if a != nil {
		d.step(func() {
			d.finish(a, a.reply)
			d.advance()
		})
	}
	return a != nil
}

func (d *driver) tryLock() bool {
	select {
	case d.lock <- struct{}{}:
		return true
	default:
		return false
	}
}

// post runs change with the driver's lock, from any goroutine. It reports false if the drive is over.
func (d *driver) post(change func()) (done bool) {
	select {
	case d.lock <- struct{}{}:
	case <-d.gone:
		return false
	}
	done = d.step(change)
	signal(d.tick) // what follows from it is for the goroutine that called drive
	return done
}

// step runs change, unless the drive is about to end, and gives up the lock. It wakes the goroutine that
// called drive if that has something to do: to end the drive, to wait for a timer, or to unwind.
func (d *driver) step(change func()) (done bool) {
	defer func() {
		if cause := recover(); cause != nil {
			if fault, ok := cause.(runtime.Error); ok { // Its message alone does not say where it happened.
				cause = fmt.Errorf("%w\n\n%s", fault, debug.Stack())
			}
			d.unwind = func() { panic(cause) }
		}
		if d.unwind != nil || d.flight.calls == 0 || !d.active() || !d.timers.next().Equal(d.alarm) {
			signal(d.tick)
		}
		<-d.lock
	}()
	if done = d.unwind == nil && d.broken == nil && (d.ledger.Result == nil || d.flight.writes > 0); done {
		d.unwind = runtime.Goexit // unless change returns or panics
		change()
		d.unwind = nil
	}
	return done
}
