package exec

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// lookReads makes the reads of a look ahead, each once however many passes the look takes. Their
// answers never reach the real machine, and count toward no pattern, breaker or limit of the run.
type lookReads struct {
	lease  *lease
	ctx    context.Context
	cancel context.CancelFunc
	begun  time.Time
	// slots bounds the reads in flight, and room the bytes of their answers.
	slots  chan struct{}
	room   atomic.Int64
	byHash map[string]*lookRead
	// last is closed once the newest read has its slot, so that reads start in order.
	last chan struct{}
	// untrusted lists the untrusted sources whose answers the look has seen.
	untrusted []string
	// doubted holds the steps whose failures count as unknown answers.
	doubted map[string]bool
	// expected is [mend.expected] for the look.
	expected map[string]bool
}

type lookRead struct {
	done  chan struct{}
	reply reply
	// late is set if the look's time was up when the tool returned.
	late bool
}

func newLookReads(ctx context.Context, l *lease, limits state.Limits) *lookReads {
	r := &lookReads{
		lease: l, begun: now(), slots: make(chan struct{}, limits.Concurrency),
		byHash: map[string]*lookRead{}, last: make(chan struct{}), doubted: map[string]bool{},
	}
	close(r.last)
	r.room.Store(limits.Memory / 4)
	r.ctx, r.cancel = context.WithTimeout(ctx, min(lookTime, workTime(limits)/2))
	return r
}

// read starts a read that the gate has allowed, unless it has been made.
func (r *lookReads) read(m *mount, t *tool.Tool, call sched.Call, hash string) futureOutcome {
	read := r.byHash[hash]
	if read == nil {
		read = r.start(t, call)
		r.byHash[hash] = read
	}
	return func() (sched.Outcome, bool) {
		select {
		case <-read.done:
		case <-r.ctx.Done():
		}
		select {
		case <-read.done:
		default:
			return sched.Outcome{}, false
		}
		reply := read.reply
		if reply.unsent || reply.err != nil && read.late {
			return sched.Outcome{}, false
		}
		outcome := sched.Outcome{Value: reply.value, Texts: reply.extras.Texts, Whole: reply.extras.Whole}
		switch {
		case reply.malformed, parksOrFinishes(reply.err), reply.err != nil && (r.doubted[call.Step] || !ownAnswer(context.Background(), reply.err)):
			return unknownOutcome()
		case reply.err != nil:
			outcome.Error = &sched.Thrown{Message: cut(reply.err.Error(), mostErrorText)}
			if declared, ok := errors.AsType[*tool.Error](reply.err); ok && checkValue("", declared.Detail) == nil {
				outcome.Error.Code, outcome.Error.Detail = declared.Code, declared.Detail
			}
		}
		r.untrusted = lists.Union(r.untrusted, m.untrustedFrom(call.Tool))
		return outcome, true
	}
}

func (r *lookReads) start(t *tool.Tool, call sched.Call) *lookRead {
	read := &lookRead{done: make(chan struct{}), reply: reply{unsent: true}}
	request := toolCall(call)
	request.Key += "/ahead" // so that its idempotency key is not that of the real call
	before, started := r.last, make(chan struct{})
	r.last = started
	go func() {
		defer close(read.done)
		<-before
		leaveQueue := sync.OnceFunc(func() { close(started) })
		defer leaveQueue()
		select {
		case r.slots <- struct{}{}:
			defer func() { <-r.slots }()
		case <-r.ctx.Done():
			return
		}
		leaveQueue()
		read.reply = reply{err: errExited}
		read.reply = r.lease.invoke(r.ctx, t, request, 0)
		read.late = r.ctx.Err() != nil
		if size := len(read.reply.value); size > r.lease.resultBytes || r.room.Add(-int64(size+len(read.reply.extras.Whole))) < 0 {
			read.reply = reply{malformed: true}
		}
	}()
	return read
}

// close stops the reads that are left, and gives the untrusted sources that the look has seen.
func (r *lookReads) close() []string {
	r.cancel()
	return r.untrusted
}
