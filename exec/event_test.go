package exec_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
)

func TestEventsTellTheStoryLiveAndFromTheRecord(t *testing.T) {
	inWorld(t, func(w *world) {
		var calls, runs []exec.Event
		listen := func(e exec.Event) {
			if e.Type == exec.EventCall {
				calls = append(calls, e)
			} else {
				runs = append(runs, e)
			}
		}
		result := w.start(w.t.Context(), `for (let n = 1; n <= 200; n++) { await t.read({n, ms: 10}); progress(n, 200, "reading") }
			await t.write({text: "é".repeat(5000), rows: Array.from({length: 900}, (_, n) => ({n})), to: "ana"}); note("read them all")`,
			exec.Options{Listen: listen})()

		equal(w.t, "call events", len(calls), 402)
		if len(runs) < 5 || len(runs) > 10 {
			w.t.Errorf("two seconds gave %d run events", len(runs))
		}
		last, write := runs[len(runs)-1], calls[401].Call
		equal(w.t, "the last state", last.State, &exec.RunState{
			Status: state.Done, Note: "read them all", Progress: &state.Remark{Kind: "progress", Text: "reading", Done: 200, Total: 200},
			Tools: []exec.ToolCount{{Tool: "t.read", Calls: 200, Done: 200}, {Tool: "t.write", Calls: 1, Done: 1}},
		})
		equal(w.t, "output", utf8.RuneCountInString(write.Output), 800)
		if !json.Valid(write.Input) || utf8.RuneCount(write.Input) > 800 || !strings.Contains(string(write.Input), `"to":"ana"`) {
			w.t.Errorf("the input is not short, readable JSON: %s", write.Input)
		}
		equal(w.t, "the story told again", must(exec.Events(w.record(result.Run)))(w.t), append(calls, last))
	})
}

func TestListenerCannotStallARun(t *testing.T) {
	for _, listen := range []func(*world){func(w *world) { <-w.t.Context().Done() }, func(*world) { panic("broken") }} {
		inWorld(t, func(w *world) {
			begun := time.Now()
			w.wantDone(w.start(w.t.Context(), `for (let n = 0; n < 300; n++) await t.read({n}); return 1`, exec.Options{Listen: func(exec.Event) { listen(w) }})(), "1")
			if took := time.Since(begun); took > 100*time.Millisecond {
				w.t.Errorf("the run took %v", took)
			}
		})
	}
}

// spans records each span that ends, as "parent > name".
type spans struct {
	noop.TracerProvider
	mu    sync.Mutex
	ended []string
}

type tracer struct {
	noop.Tracer
	all *spans
}

type span struct {
	noop.Span
	all  *spans
	path string
}

func (s *spans) Tracer(string, ...trace.TracerOption) trace.Tracer { return tracer{all: s} }

func (t tracer) Start(ctx context.Context, name string, _ ...trace.SpanStartOption) (context.Context, trace.Span) {
	if parent, ok := trace.SpanFromContext(ctx).(span); ok {
		name = parent.path + " > " + name
	}
	started := span{all: t.all, path: name}
	return trace.ContextWithSpan(ctx, started), started
}

func (s span) End(...trace.SpanEndOption) {
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	s.all.ended = append(s.all.ended, s.path)
}

func TestLogsAndSpansNameCallsButHoldNoData(t *testing.T) {
	inWorld(t, func(w *world) {
		var log bytes.Buffer
		traced := &spans{}
		w.config.Tracing, w.config.Logger = traced, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		run := w.run(`await t.read({password: "hunter2"}); await t.write({fail: "hunter2"})`)
		contains(w.t, log.String(), "run="+run.Run, "tool=t.read status=done", "status=failed", "code=call-failed")
		equal(w.t, "spans", traced.ended, []string{"callplan.run > execute_tool t.read", "callplan.run > execute_tool t.write", "callplan.run"})
		if slices.ContainsFunc(append(traced.ended, log.String()), func(text string) bool { return strings.Contains(text, "hunter2") }) {
			w.t.Errorf("the log holds data: %s", &log)
		}
	})
}
