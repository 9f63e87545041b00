package exec_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func TestNoScriptCatchesABound(t *testing.T) {
	for _, c := range []struct {
		code, body, value string
		limits            state.Limits
	}{
		{"limit-calls", `while (true) await t.read({})`, "7", state.Limits{Calls: 7}},
		{"limit-seconds", `await t.read({ms: 5000})`, "2 seconds", state.Limits{Seconds: 2}},
		{"limit-seconds", `while (true) await new Promise(ok => setTimeout(ok, 400))`, "2 seconds", state.Limits{Seconds: 2}},
		{"limit-waits", `while (true) await new Promise(ok => setTimeout(ok, 0))`, "30", state.Limits{Waits: 30}},
		{"limit-arguments", `await t.read({s: "x".repeat(2000)})`, "1000", state.Limits{ArgumentBytes: 1000}},
		{"limit-result", `await t.read({s: "x".repeat(2000)})`, "1000", state.Limits{ResultBytes: 1000}},
		{"limit-memory", `const s = "x".repeat(1e5); while (true) await t.read({s})`, "memory", state.Limits{Memory: 4 << 20}},
		{"limit-operations", `let n = 0; while (true) n++`, "", state.Limits{Operations: 10_000}},
	} {
		t.Run(c.code, func(t *testing.T) {
			inWorld(t, func(w *world) {
				result := w.run("\ntry { "+c.body+" } catch { await t.write({}) } finally { await t.write({}) }", within(c.limits))
				w.wantEnd(result, state.Failed, c.code)
				contains(w.t, result.Error.Message, c.value, "; ")
				equal(w.t, "line", result.Error.Line, 2)
				w.wantCalls("t.write")
			})
		})
	}
}

func TestWorkClockInterruptsAComputation(t *testing.T) {
	w := newWorld(t) // a fake clock would stand still while the script computes
	result := w.run(`try { while (true) {} } catch {}`, within(state.Limits{Seconds: 0.05, Operations: 1 << 60}))
	w.wantEnd(result, state.Failed, exec.CodeSeconds)
}

func TestCancelInterruptsAComputationInAnotherProcess(t *testing.T) {
	w := newWorld(t)
	id := must(w.runner().Create(t.Context(), w.request(`await t.write({}); while (true) {}`, within(state.Limits{Operations: 1 << 60}))))(t)
	started := make(chan struct{})
	w.tools["t.write"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
		close(started)
		return nil, nil
	}
	driver, done := w.runner(), make(chan error)
	go func() {
		_, err := driver.Drive(t.Context(), id, exec.Options{})
		done <- err
	}()
	<-started
	w.wantEnd(must(w.runner().Cancel(t.Context(), id, "kim"))(t), state.Cancelled, exec.CodeCancelled)
	ok(t, <-done)
}

func TestWorkTimeAddsUpAcrossPauses(t *testing.T) {
	inWorld(t, func(w *world) {
		run := w.run(`for (const n of [1, 2, 3]) await t.send({n, ms: 400})`, within(state.Limits{Seconds: 1}))
		for range 2 {
			time.Sleep(time.Hour)
			w.wantQuestions(w.answer(run, yes), state.Approval, 1)
		}
		result := w.answer(run, yes)
		w.wantEnd(result, state.Failed, exec.CodeSeconds)
		w.wantStatuses(result, "done, done, uncertain")
	})
}

func TestWriteInFlightFinishesAfterABound(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.run(`await Promise.all([t.write({ms: 9000}), t.write({s: "x".repeat(99), ms: 1}), t.read({ms: 60000}), t.write({})])`,
			within(state.Limits{ResultBytes: 50, Concurrency: 3}))
		w.wantEnd(result, state.Failed, exec.CodeResult)
		w.wantStatuses(result, "done, done, failed, not started")
	})
}

func TestConcurrencyCoversNestedLanes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(`const six = [1, 2, 3, 4, 5, 6]; await Promise.all(six.map(a => Promise.all(six.map(b => t.read({a, b, ms: 10})))))`)
		equal(w.t, "calls, and calls at once", []int{len(w.made), w.peak}, []int{36, 8})
	})
}

func TestCancellation(t *testing.T) {
	const script = `try { await Promise.all([t.write({n: 1}), t.write({ms: 9000}), t.read({ms: 9000}), t.send({}), t.write({n: 2})]) } finally { await t.write({n: 3}) }`
	const statuses = "done, uncertain, failed, declined, not started"
	two := within(state.Limits{Concurrency: 2})
	t.Run("by the context", func(t *testing.T) {
		inWorld(t, func(w *world) {
			ctx, cancel := context.WithCancel(w.t.Context())
			wait, begun := w.start(ctx, script, exec.Options{}, two), time.Now()
			cancel()
			result := w.agrees(wait())
			w.wantEnd(result, state.Cancelled, exec.CodeCancelled)
			w.wantStatuses(result, statuses)
			equal(w.t, "time taken", time.Since(begun), 0)
		})
	})
	t.Run("from a process with no tools", func(t *testing.T) {
		inWorld(t, func(w *world) {
			wait := w.start(w.t.Context(), script, exec.Options{}, two, named("r"))
			result := must(must(exec.New(exec.Config{Store: w.config.Store}))(w.t).Cancel(w.t.Context(), "r", "kim"))(w.t)
			contains(w.t, result.Error.Message, "by kim")
			w.wantStatuses(result, statuses)
			w.wantStatuses(wait(), statuses)
		})
	})
	t.Run("of a suspended run, even one just approved", func(t *testing.T) {
		inWorld(t, func(w *world) {
			run := w.run(`await Promise.all([t.send({n: 1}), t.send({n: 2})])`)
			ok(w.t, w.runner().Answer(w.t.Context(), run.Run, state.Answer{Key: run.Questions[0].Key, Choice: state.Allow}))
			w.wantStatuses(must(w.runner().Cancel(w.t.Context(), run.Run, ""))(w.t), "not started, declined")
			w.wantEnd(w.answer(run, yes), state.Cancelled, exec.CodeCancelled)
			w.wantCalls("t.send")
		})
	})
	t.Run("with a tool that ignores it", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.tools["t.write"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
				<-w.t.Context().Done()
				return nil, nil
			}
			ctx, cancel := context.WithTimeout(w.t.Context(), time.Second)
			defer cancel()
			w.wantStatuses(w.start(ctx, `await t.write({})`, exec.Options{})(), "uncertain")
		})
	})
}

func TestTrailIsBoundedAndNotRepeatedByAResume(t *testing.T) {
	inWorld(t, func(w *world) {
		run := w.run(`console.log("before"); progress(1, 0 / 0, "half"); await t.send({});
			for (let i = 0; i < 5000; i++) console.log(i); note("all sent")`)
		result := w.answer(run, yes)
		var texts []string
		for _, remark := range result.Trail {
			texts = append(texts, remark.Text)
		}
		equal(w.t, "lines", len(texts), 2002)
		equal(w.t, "the start", texts[:2], []string{"before", "0"})
		equal(w.t, "the end", strings.Join(texts[2000:], "|"), "3001 more lines were logged, and not kept|all sent")
		equal(w.t, "progress", result.Progress.Text, "half")
	})
}
