package exec_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func TestNoCallWaitsForAnotherHandler(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		takes  time.Duration
	}{
		"after an answer":  {`await t.read({}); await Promise.all([1, 2, 3].map(n => t.read({n, ms: 100})))`, 100 * time.Millisecond},
		"beside a chain":   {`await Promise.all([t.read({ms: 100}), (async () => { for (const n of [1, 2, 3, 4]) await t.read({n, ms: 20}) })()])`, 100 * time.Millisecond},
		"a timer":          {`await t.read({}); await Promise.all([t.read({ms: 100}), new Promise(r => setTimeout(r, 10)).then(() => t.read({ms: 90}))])`, 100 * time.Millisecond},
		"after an exit":    {`await t.read({}); await Promise.allSettled([t.exit({}).catch(() => t.read({ms: 30})), t.read({ms: 10})])`, 30 * time.Millisecond},
		"after a report":   {`await Promise.all([t.report({}), t.read({ms: 5}).then(() => t.read({ms: 45}))])`, 50 * time.Millisecond},
		"only after exits": {`for (const n of [1, 2]) try { await t.exit({n}) } catch {}; await t.read({ms: 10})`, 10 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				reads := &tool.Hints{ReadOnly: true}
				w.tools["t.exit"] = &tool.Tool{Name: "t.exit", Hints: reads, Handler: func(context.Context, tool.Call) (json.RawMessage, error) {
					runtime.Goexit()
					return nil, nil
				}}
				w.tools["t.report"] = &tool.Tool{Name: "t.report", Hints: reads, ReportsProgress: true, Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
					for step := range 50 {
						call.Progress(float64(step), 50, "")
						time.Sleep(time.Millisecond)
					}
					return nil, nil
				}}
				begun := time.Now()
				w.wantDone(w.run(c.script+"; return 1"), "1")
				if took := time.Since(begun); took != c.takes {
					t.Errorf("it took %v, want %v", took, c.takes)
				}
			})
		})
	}
}

// A panickyLog panics when a call is done.
type panickyLog struct{ slog.Handler }

func (panickyLog) Enabled(context.Context, slog.Level) bool { return true }

func (panickyLog) Handle(_ context.Context, record slog.Record) error {
	record.Attrs(func(a slog.Attr) bool {
		if record.Message == "call" && a.Key == "status" && a.Value.String() == "done" {
			panic("the log is broken")
		}
		return true
	})
	return nil
}

func TestAPanicOfTheHostReachesTheCaller(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Logger = slog.New(panickyLog{})
		defer func() {
			if cause := recover(); cause != "the log is broken" {
				t.Errorf("the caller recovered %v", cause)
			}
		}()
		_, _ = w.runner().Run(w.t.Context(), w.request(`await t.read({ms: 1})`), exec.Options{})
	})
}

// The hook makes each reply take longer to follow than the next takes to come, as a script that computes does.
func TestABusyRunStillTellsOfItselfAndReadsItsAnswers(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Policy.Hook = func(_ approve.Call, rules approve.Decision) approve.Decision {
			time.Sleep(5 * time.Millisecond)
			return rules
		}
		var told atomic.Int32
		listen := func(e exec.Event) {
			if e.Type == exec.EventRun {
				told.Add(1)
			}
		}
		finish := w.start(w.t.Context(), `let sent = false;
			const poll = async () => { for (let n = 0; n < 100 && !sent; n++) await t.read({n, ms: 1}); return sent };
			return await Promise.all([t.send({}).then(() => sent = true), poll(), poll(), poll()])`, exec.Options{Listen: listen}, named("busy"))
		time.Sleep(time.Second)
		if told.Load() < 3 {
			t.Errorf("it told of itself %d times in a second", told.Load())
		}
		q := w.record("busy").Questions[0]
		ok(t, w.runner().Answer(w.t.Context(), "busy", state.Answer{Key: q.Key, Binding: q.Binding, Choice: state.Allow}))
		w.wantDone(finish(), "[true,true,true,true]")
	})
}

func TestAHookThatExitsDoesNotLeaveTheRunHalfDone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Policy.Hook = func(call approve.Call, rules approve.Decision) approve.Decision {
			if call.Tool.Name == "t.write" {
				runtime.Goexit()
			}
			return rules
		}
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			result, err := w.runner().Run(w.t.Context(), w.request(`await t.read({ms: 1}); await t.write({})`), exec.Options{})
			t.Errorf("the run went on, and gave %v, %v", describe(result), err)
		}()
		<-ended
		w.wantCalls("t.write")
	})
}
