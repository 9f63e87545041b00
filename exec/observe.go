package exec

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/callplan/callplan/state"
)

const (
	// runEventGap is the least time between two "script.run" events of a run under way.
	runEventGap = 250 * time.Millisecond
	// listenerGrace is how long a drive that is over waits for its listeners to catch up.
	listenerGrace = 50 * time.Millisecond
)

// A feed passes events to one listener without ever making the run wait. Its queue is bounded by
// the run's own limits, since it holds a few events for each call and one for the run.
type feed struct {
	listen func(Event)
	logger *slog.Logger

	mu    sync.Mutex
	calls []func() Event // cutting a call down to size is left to the listener's goroutine
	run   *Event
	idle  chan struct{} // nil unless a goroutine is delivering; closed when it stops
}

func (f *feed) send(call func() Event, run *Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if call != nil {
		f.calls = append(f.calls, call)
	} else {
		f.run = run
	}
	if f.idle == nil {
		f.idle = make(chan struct{})
		go f.deliver()
	}
}

func (f *feed) deliver() {
	for {
		f.mu.Lock()
		calls, run := f.calls, f.run
		f.calls, f.run = nil, nil
		if len(calls) == 0 && run == nil {
			close(f.idle)
			f.idle = nil
			f.mu.Unlock()
			return
		}
		f.mu.Unlock()
		for _, call := range calls {
			f.tell(call())
		}
		if run != nil {
			f.tell(*run)
		}
	}
}

func (f *feed) tell(event Event) {
	defer func() {
		if cause := recover(); cause != nil {
			f.logger.Error("a listener panicked", "run", event.Run, "panic", cause)
		}
	}()
	f.listen(event)
}

// catchUp waits until the listener has heard everything, but only for a moment.
func (f *feed) catchUp() {
	f.mu.Lock()
	idle := f.idle
	f.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(listenerGrace):
		}
	}
}

// An observer tells a drive's story to its listeners, the log, the trace and the metrics. Only log and
// tracer may be used without the driver's lock.
type observer struct {
	id      string
	ctx     context.Context
	logger  *slog.Logger
	tracer  trace.Tracer // nil when nobody traces
	endSpan func(*Result, error)
	metrics *measures // nil when nobody measures
	feeds   []*feed
	// changed is set if the run has moved since it was announced.
	changed   bool
	announced time.Time
}

// observe starts the drive's span, and gives the context that carries it.
func (o *observer) observe(ctx context.Context, r *Runner, id string, from stored, listen func(Event)) context.Context {
	config := &r.config
	o.metrics = r.instruments.measure(from.record.Questions)
	o.id, o.logger, o.tracer = id, config.Logger, tracerOf(ctx, config.Tracing)
	for _, listen := range []func(Event){config.Listen, listen} {
		if listen != nil {
			o.feeds = append(o.feeds, &feed{listen: listen, logger: config.Logger})
		}
	}
	o.ctx, o.endSpan = startRunSpan(ctx, o.tracer, id, from.journal)
	return o.ctx
}

func (o *observer) close(result *Result, err error) {
	for _, f := range o.feeds {
		f.catchUp()
	}
	o.endSpan(result, err)
}

// announceCall tells of an entry that has just been applied.
func (o *observer) announceCall(origin *state.Origin, e *state.Entry, c *call) {
	if o.metrics != nil && c != nil {
		o.metrics.entry(o.ctx, e, c.Call)
	}
	if c == nil || !makesCallEvent(e, c.Call) {
		return
	}
	if len(o.feeds) > 0 {
		at, snapshot := e.Time, *c.Call
		for _, f := range o.feeds {
			f.send(func() Event { return callEvent(origin, at, snapshot) }, nil)
		}
	}
	o.log(slog.LevelDebug, "call", slog.String("key", c.Key), slog.String("tool", c.Tool), slog.String("status", string(c.Status)))
}

func (o *observer) announceRun(r *run, standing state.Standing) {
	if o.metrics != nil && standing.Status.Finished() {
		o.metrics.ended(o.ctx, standing, r.ledger.Result)
	}
	o.announced, o.changed = time.Now(), false
	for _, f := range o.feeds {
		f.send(nil, new(runEvent(r.origin, standing, &r.ledger)))
	}
}

// hasNews reports whether the run has moved, and was last announced long enough ago.
func (o *observer) hasNews() bool {
	return o.changed && len(o.feeds) > 0 && time.Since(o.announced) >= runEventGap
}

func (o *observer) log(level slog.Level, message string, attributes ...slog.Attr) {
	if o.logger.Enabled(o.ctx, level) {
		o.logger.LogAttrs(context.WithoutCancel(o.ctx), level, message, append([]slog.Attr{slog.String("run", o.id)}, attributes...)...)
	}
}
