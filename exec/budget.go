package exec

import (
	"fmt"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A budget holds a run's limits, and what its journal has used of them.
type budget struct {
	limits               state.Limits
	callsUsed, waitsUsed int
	bytesUsed            int64
	// spareBytes counts the whole answers that are kept though the script did not ask for them.
	spareBytes int64
}

// charge counts an entry. c is its call, or nil.
func (b *budget) charge(e *state.Entry, c *call) {
	b.bytesUsed += int64(len(e.Args) + len(e.Value) + snapshotBytes(e.Before) + snapshotBytes(e.After))
	b.chargeWhole(e, c)
	for i := range e.Foreseen {
		b.bytesUsed += int64(rowBytes(&e.Foreseen[i]) + previewBytes(e.Foreseen[i].Preview))
	}
	if e.Question != nil {
		b.bytesUsed += int64(previewBytes(e.Question.Preview))
	}
	switch {
	case e.Kind == state.Issued && !builtIn(e.Tool):
		b.callsUsed++
	case e.Kind == state.Issued, e.Kind == state.Asked && e.Question.Kind == state.Event && !builtIn(c.Tool):
		b.waitsUsed++
	}
}

func snapshotBytes(s *state.Snapshot) int {
	if s == nil {
		return 0
	}
	return len(s.Value)
}

// exceededBy gives the failure of a call that would take the run past a limit, or nil.
func (b *budget) exceededBy(request *sched.Call) *state.Failure {
	switch {
	case builtIn(request.Tool) && b.waitsUsed >= b.limits.Waits:
		return b.outOfWaits(request)
	case !builtIn(request.Tool) && b.callsUsed >= b.limits.Calls:
		return failureAt(request, sched.CodeCalls, "the run reached its limit of %d calls; ask for more calls, or share the items among several scripts", b.limits.Calls)
	case len(request.Args) > b.limits.ArgumentBytes:
		return failureAt(request, sched.CodeArguments, "the arguments of %s take %d bytes, over the limit of %d; %s", request.Tool, len(request.Args), b.limits.ArgumentBytes, limits.SendLess)
	case tooDeep(request.Args):
		return failureAt(request, sched.CodeDepth, "%v; send something flatter", errNotJSON("the argument of "+request.Tool))
	case !b.hasRoom(len(request.Args)):
		return b.outOfRoom(request)
	}
	return nil
}

// exceededByAnswer gives the failure of an answer that would take the run past a limit, or nil.
func (b *budget) exceededByAnswer(c *call, r *reply) *state.Failure {
	switch size := r.answerBytes(c.request.Raw); {
	case size > b.limits.ResultBytes && c.ReadOnly:
		return failureAt(&c.request, CodeResult, "the answer of %s takes %d bytes, over the limit of %d; ask for less in one call", c.Tool, size, b.limits.ResultBytes)
	case size > b.limits.ResultBytes:
		return failureAt(&c.request, CodeResult, "the call to %s was done, but its answer takes %d bytes, over the limit of %d; %s", c.Tool, size, b.limits.ResultBytes, withoutTheAnswer)
	case !b.hasRoom(size + snapshotBytes(r.after)):
		failure := b.outOfRoom(&c.request)
		if !c.ReadOnly {
			failure.Message += fmt.Sprintf("; the call to %s was done, but a mend cannot use its answer", c.Tool)
		}
		return failure
	}
	return nil
}

func (b *budget) outOfWaits(request *sched.Call) *state.Failure {
	return failureAt(request, CodeWaits, "the run reached its limit of %d timers, events and polls; wait less often, and for longer", b.limits.Waits)
}

// hasRoom reports whether the journal can take so many more bytes.
func (b *budget) hasRoom(size int) bool { return b.bytesUsed+int64(size) <= b.limits.Memory/2 }

func (b *budget) outOfRoom(request *sched.Call) *state.Failure {
	return failureAt(request, sched.CodeMemory, "the run's arguments and answers take more than %d bytes, half of its memory limit; fetch less in one script", b.limits.Memory/2)
}

// keepable drops what a tool says on the side, if it is not JSON or is too large.
func (b *budget) keepable(value []byte) []byte {
	if len(value) > b.limits.ArgumentBytes || !b.hasRoom(len(value)) || !validJSON(value) {
		return nil
	}
	b.bytesUsed += int64(len(value))
	return value
}

func failureAt(request *sched.Call, code, format string, args ...any) *state.Failure {
	return &state.Failure{Code: code, Message: fmt.Sprintf(format, args...), Line: request.Line, Key: request.Key}
}

// A workClock counts work time, and rings at its limit. It is safe for concurrent use.
type workClock struct {
	mu          sync.Mutex
	used, limit time.Duration
	since       time.Time // zero while paused
	alarm       *time.Timer
}

func (c *workClock) start(limit time.Duration, ring func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit, c.since, c.alarm = limit, time.Now(), time.AfterFunc(limit-c.used, ring)
}

func (c *workClock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.since.IsZero() {
		c.used, c.since = c.used+time.Since(c.since), time.Time{}
		c.alarm.Stop()
	}
}

func (c *workClock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.alarm != nil {
		c.since = time.Now()
		c.alarm.Reset(c.limit - c.used)
	}
}

func (c *workClock) elapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.since.IsZero() {
		return c.used
	}
	return c.used + time.Since(c.since)
}

func workTime(limits state.Limits) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(limits.Seconds, century) * float64(time.Second))
}
