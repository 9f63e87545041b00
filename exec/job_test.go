package exec_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func TestJobs(t *testing.T) {
	t.Run("go on in the background, and are joined later", func(t *testing.T) {
		inWorld(t, func(w *world) {
			runner, begun := w.runner(), time.Now()
			first := must(runner.Run(w.t.Context(), w.request(`const job = t.write({ms: 9000, s: "=x"}); return "started"`, inSession("s")), exec.Options{}))(w.t)
			w.wantDone(first, `"started"`)
			equal(w.t, "jobs, and time taken", []int{len(first.Jobs), int(time.Since(begun))}, []int{1, 0})
			w.wantDone(w.run(`return (await job).s`, inSession("s")), `"=x"`)
			w.wantDone(w.run(`const all = []; await t.read({}); all.push((await job).s); return all`, inSession("s")), `["=x"]`)
			w.wantDone(w.run(`return (await job).ms`, inSession("s")), `9000`)
			ok(w.t, runner.WaitJobs(w.t.Context()))
			equal(w.t, "writes", len(w.calls("t.write")), 1)
		})
	})
	t.Run("do not throw for an answer that was too large, since the write was made", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.run(`const job = t.write({s: "x".repeat(99)}); return 1`, inSession("s"), within(state.Limits{ResultBytes: 50}))
			w.wantEnd(w.run(`try { await job } catch { await t.write({}) }`, inSession("s")), state.Failed, exec.CodeResult)
			equal(w.t, "calls", len(w.made), 1)
		})
	})
	t.Run("meet the gate", func(t *testing.T) {
		inWorld(t, func(w *world) {
			job := w.resume(w.run(`const job = t.send({fail: "bounced"}); return 1`, inSession("s")).Jobs[0].Run)
			w.wantQuestions(job, state.Approval, 1)
			joiner := w.run(`try { await job } catch (e) { return e.message }`, inSession("s"))
			equal(w.t, "the job waited for", w.wantQuestions(joiner, state.Event, 1)[0].Job, job.Run)
			w.answer(job, yes)
			w.wantDone(w.resume(joiner.Run), `"bounced"`)

			tainted := w.run(`await web.fetch({}); const job = mail.post({}); return 1`)
			w.wantQuestions(w.resume(tainted.Jobs[0].Run), state.Approval, 1)
		})
	})
	t.Run("are started once, and cancelled with their parent", func(t *testing.T) {
		inWorld(t, func(w *world) {
			run := w.run(`const a = t.write({}); const b = t.send({}); await waitForEvent("x"); await waitForEvent("y")`)
			w.answer(run, supply("x", "1"))
			must(w.runner().Cancel(w.t.Context(), run.Run, ""))(w.t)
			w.wantEnd(w.resume(run.Jobs[1].Run), state.Cancelled, exec.CodeCancelled)
			equal(w.t, "calls", len(w.made), 1)
		})
	})
	t.Run("are handed to the fleet if there is one", func(t *testing.T) {
		inWorld(t, func(w *world) {
			var handed idleFleet
			w.config.Fleet = &handed
			equal(w.t, "handed", []string{w.run(`const job = t.write({}); return 1`).Jobs[0].Run}, []string(handed))
			w.wantCalls("t.write")
			w.wantStatuses(w.resume(handed[0]), "done")
		})
	})
}

// An idleFleet notes the runs that it is handed, and drives none.
type idleFleet []string

func (f *idleFleet) Wake(_ context.Context, run string) error {
	*f = append(*f, run)
	return nil
}

// unawaited gives a script that makes so many calls, each as a statement of its own.
func unawaited(call string, n int) string {
	var script strings.Builder
	for i := range n {
		fmt.Fprintf(&script, call+";\n", i)
	}
	return script.String()
}

func TestCallsThatAreNotAwaitedLeaveInTheScriptsOrder(t *testing.T) {
	for name, script := range map[string]string{
		"jobs, then a write":     `t.write({n: 0}); t.write({n: 1}); await t.write({n: 2})`,
		"slow jobs":              unawaited(`t.write({n: %d, ms: 5000})`, 3) + `return 1`,
		"a job, then a read":     `t.write({n: 0}); await t.read({n: 1}); t.write({n: 2}); return 1`,
		"a write, then jobs":     `const p = t.write({n: 0}); t.write({n: 1}); t.write({n: 2}); await p`,
		"jobs, then an error":    unawaited(`t.write({n: %d})`, 3) + `throw 1`,
		"lanes":                  `[0, 1, 2].forEach(n => t.write({n}))`,
		"a fan-out, then a read": `await Promise.all([t.write({n: 0}), t.write({n: 1}), t.read({n: 2})])`,
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				var sent []int
				for _, name := range []string{"t.write", "t.read"} {
					w.tools[name].ReportsSent = true
					w.tools[name].Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
						var args struct{ N int }
						_ = json.Unmarshal(call.Args, &args)
						time.Sleep(time.Duration(3-args.N) * time.Millisecond) // a later call is quicker to leave
						w.mu.Lock()
						sent = append(sent, args.N)
						w.mu.Unlock()
						if call.Sent != nil {
							call.Sent()
						}
						return echo(ctx, call)
					}
				}
				begun := time.Now()
				w.run(script)
				equal(w.t, "the order", sent, []int{0, 1, 2})
				equal(w.t, "side by side", time.Since(begun) < 6*time.Second, true)
			})
		})
	}
}

func TestJobsKeepToTheRunsLimits(t *testing.T) {
	inWorld(t, func(w *world) {
		run := w.run(unawaited(`t.write({n: %d, ms: 50000})`, 10)+`await t.read({ms: 10}); return 1`, within(state.Limits{Concurrency: 3}))
		w.wantDone(run, "1")
		equal(w.t, "calls, and the most at once", []int{len(w.made), w.peak}, []int{11, 3})
	})
}

func TestJobsCountTowardPatterns(t *testing.T) {
	for _, session := range []string{"", "s"} {
		inWorld(t, func(w *world) {
			run := w.run(`await t.delete({});`+unawaited(`t.delete({n: %d})`, 30)+`return 1`, inSession(session))
			equal(w.t, "deletes", len(w.made), 9)
			for _, job := range run.Jobs[8:] {
				w.wantStatuses(w.answer(w.resume(job.Run), yes), "done")
			}
			w.wantStatuses(w.run(`await t.delete({})`, inSession(session)), "done") // no question is left open
		})
	}
}

func TestRunDrivesAJobThatNoWorkerTakesUp(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Fleet = &idleFleet{}
		w.wantDone(w.run(`t.write({n: 1}); await t.write({n: 2}); return 1`), "1")
		equal(w.t, "calls", []string{string(w.made[0].Args), string(w.made[1].Args)}, []string{`{"n":1}`, `{"n":2}`})
	})
}
