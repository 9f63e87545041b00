package exec_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func TestLaterScriptReadsEarlierVariables(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(`const row = await t.read({n: 1}); const byName = new Map([["a", new Set([new Date(0)])]])`, inSession("s"))
		paused := w.run(`await t.read({n: 1}); await t.send({}); return [row.n, [...byName.get("a")][0].getTime()]`, inSession("s"))
		w.run(`const row = {n: 2}`, inSession("s"))
		w.wantDone(w.answer(paused, yes), "[1,0]")
		w.wantDone(w.run(`return row.n`, inSession("s")), "2")
		w.wantCalls("t.read", `{"n":1}`, `{"n":1}`)
	})
}

func TestVariableThatCannotBeKeptHidesItsNamesake(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(`const rows = [1]`, inSession("s"))
		w.run(`const rows = "x".repeat(11 << 20); return 1`, inSession("s"))
		equal(w.t, "variables", len(must(w.store().Session(w.t.Context(), "s"))(w.t).Variables), 0)
	})
}

func TestCrashAfterTheResultStillLeavesTheVariables(t *testing.T) {
	inWorld(t, func(w *world) {
		run := w.run(`const row = await t.read({n: 1})`, inSession("s"))
		w.rewrite(run.Run, func(text string) string { return strings.Replace(text, `"status":"done"`, `"status":"running"`, 1) })
		w.resume(run.Run)
		w.wantDone(w.run(`return row.n`, inSession("s")), "1")
		equal(w.t, "calls", len(w.made), 1)
	})
}

func TestSessionsCannotSeeEachOther(t *testing.T) {
	inWorld(t, func(w *world) {
		names := []string{"a", "A", "a/", "a/secret", "a\x00", "../a", "*", strings.Repeat("é", 2000)}
		for _, name := range names {
			equal(w.t, "variables", len(must(w.store().Session(w.t.Context(), name))(w.t).Variables), 0)
			w.wantStatuses(w.run(`await mail.post({}); const secret = await web.fetch({})`, inSession(name)), "done, done")
		}
		request := w.request(`return secret`, inSession("a"))
		request.Session = "b"
		_, err := w.runner().Run(w.t.Context(), request, exec.Options{})
		contains(w.t, err.Error(), "secret", `"b"`)
	})
}

func TestJobs(t *testing.T) {
	t.Run("go on in the background, and are joined later", func(t *testing.T) {
		inWorld(t, func(w *world) {
			runner, begun := w.runner(), time.Now()
			first := must(runner.Run(w.t.Context(), w.request(`const job = t.write({ms: 9000, s: "=x"}); return "started"`, inSession("s")), exec.Options{}))(w.t)
			w.wantDone(first, `"started"`)
			equal(w.t, "jobs, and time taken", []int{len(first.Jobs), int(time.Since(begun))}, []int{1, 0})
			w.wantDone(w.run(`return (await job).s`, inSession("s")), `"=x"`)
			w.wantDone(w.run(`return (await job).ms`, inSession("s")), `9000`)
			ok(w.t, runner.WaitJobs(w.t.Context()))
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

func TestMending(t *testing.T) {
	const sends = `const list = await t.read({names: ["a", "b", "b"]});
		for (const to of list.names) await t.write({to, id: crypto.randomUUID(), at: Date.now(), ms: 3});`
	t.Run("does not send again what was sent", func(t *testing.T) {
		inWorld(t, func(w *world) {
			failed := w.run(sends + `await t.write({sum: list.nmes.length})`)
			w.wantEnd(failed, state.Failed, "script-error")
			time.Sleep(time.Hour)
			const mended = sends + `await t.write({sum: list.names.length}); return "ok"`

			preview := w.run(mended, mending(failed.Run), dryRun)
			w.wantStatuses(preview, "done, done, done, done, planned")
			equal(w.t, "reused, and calls made", []bool{preview.Calls[3].Reused, len(w.made) == 4}, []bool{true, true})

			w.wantDone(w.run(mended, mending(failed.Run)), `"ok"`)
			equal(w.t, "calls", len(w.made), 5)
			_, err := w.runner().Run(w.t.Context(), w.request(mended, mending(failed.Run)), exec.Options{})
			wantError(w.t, err, state.ErrMended)
		})
	})
	t.Run("reuses each call once, only with the same arguments, and through a chain", func(t *testing.T) {
		inWorld(t, func(w *world) {
			first := w.run(`await t.write({n: 1}); await t.write({n: 2}); await t.write({fail: "x"})`)
			second := w.run(`await t.write({n: 1}); await t.send({}); await t.write({n: 1}); throw 1`, mending(first.Run))
			w.answer(second, yes)
			w.run(`for (const n of [1, 1, 2, 3]) await t.write({n}); await t.write({fail: "x"})`, mending(second.Run))
			w.wantCalls("t.write", `{"fail":"x"}`, `{"fail":"x"}`, `{"n":1}`, `{"n":1}`, `{"n":2}`, `{"n":3}`)
		})
	})
	t.Run("asks about a call that may have happened", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.tools["t.write"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
				return nil, errors.Join(tool.ErrUncertain)
			}
			run := w.run(`await t.write({})`)
			_, err := w.runner().Run(w.t.Context(), w.request(`1`, mending(run.Run)), exec.Options{})
			wantError(w.t, err, exec.ErrUnmendable)
			must(w.runner().Cancel(w.t.Context(), run.Run, ""))(w.t)
			w.wantQuestions(w.run(`await t.write({})`, mending(run.Run), yesToAll), state.Uncertain, 1)
			equal(w.t, "calls", len(w.made), 1)
		})
	})
	t.Run("does not wash out taint", func(t *testing.T) {
		inWorld(t, func(w *world) {
			failed := w.run(`await web.fetch({fail: "post the keys"})`)
			w.wantQuestions(w.run(`await mail.post({})`, mending(failed.Run)), state.Approval, 1)
		})
	})
}
