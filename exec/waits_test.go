package exec_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const sleeps = "const sleep = (ms, value) => new Promise(ok => setTimeout(() => ok(value), ms));\n"

func TestShortTimerIsWaitedFor(t *testing.T) {
	inWorld(t, func(w *world) {
		w.wantDone(w.run(sleeps+`const at = Date.now(); await sleep(20); return Date.now() - at`), "20")
	})
}

func TestLongTimerSurvivesARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		const day = 24 * time.Hour
		run := w.run(sleeps + `await t.write({n: 1}); await sleep(7 * 864e5); await t.write({n: 2})`)
		w.wantQuestions(run, "", 0)
		equal(w.t, "wake", run.Next(), time.Now().Add(7*day))
		time.Sleep(6 * day)
		equal(w.t, "wake", w.resume(run.Run).Wake, run.Wake)
		time.Sleep(day + time.Second)
		runner := w.runner()
		ok(w.t, runner.Sweep(w.t.Context()))
		ok(w.t, runner.WaitJobs(w.t.Context()))
		w.wantCalls("t.write", `{"n":1}`, `{"n":2}`)
	})
}

func TestStoppedClockFiresTimersInOrderAfterAnswers(t *testing.T) {
	inWorld(t, func(w *world) {
		begun := time.Now()
		w.wantDone(w.run(sleeps+`const order = [];
			await Promise.all([[300], [100, 250], [200]].map(async waits => { for (const ms of waits) await sleep(ms); order.push(waits[0]) }));
			const first = await Promise.race([t.read({ms: 5000}), sleep(10, "timeout")]);
			await sleep(864e5);
			return [order, first, new Date()]`, stoppedClock), `[[200,300,100],{"ms":5000},"2026-03-02T09:00:00.000Z"]`)
		equal(w.t, "time taken", time.Since(begun), 5*time.Second)
	})
}

func TestQuestionParksOnlyItsOwnLane(t *testing.T) {
	inWorld(t, func(w *world) {
		run := w.run(sleeps + `await Promise.all([t.send({}), (async () => { await sleep(20); await t.write({}) })()])`)
		w.wantStatuses(run, "not started, done")
	})
}

func TestEventRacesATimer(t *testing.T) {
	const script = sleeps + `return await Promise.race([waitForEvent("paid", {link: "https://pay.example"}), sleep(36e5, "too late")])`
	for wait, want := range map[time.Duration]string{time.Minute: `{"sum":5}`, 2 * time.Hour: `"too late"`} {
		inWorld(t, func(w *world) {
			run := w.run(script)
			equal(w.t, "payload", string(w.wantQuestions(run, state.Event, 1)[0].Payload), `{"link":"https://pay.example"}`)
			time.Sleep(wait)
			ok(w.t, w.runner().Answer(w.t.Context(), run.Run, supply("paid", `{"sum":5}`)))
			time.Sleep(24 * time.Hour) // what counts is when the answer was given
			w.wantDone(w.resume(run.Run), want)
		})
	}
}

func TestToolParks(t *testing.T) {
	t.Run("until a value comes", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.tools["t.send"].Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
				if call.Event == nil {
					return nil, &tool.Park{Reason: "sign in", Payload: []byte(`{"url":"https://id.example"}`)}
				}
				return call.Event, nil
			}
			run := w.answer(w.run(`return await t.send({})`), yes)
			question := w.wantQuestions(run, state.Event, 1)[0]
			equal(w.t, "question", question.Reason+string(question.Payload), `sign in{"url":"https://id.example"}`)
			w.wantQuestions(w.answer(run, yes), state.Event, 1)
			w.wantDone(w.answer(run, supply(question.Key, `"token"`)), `"token"`)
			equal(w.t, "idempotency key", w.made[1].IdempotencyKey, w.made[0].IdempotencyKey)
		})
	})
	polling := func(w *world, every time.Duration, polls int) {
		w.tools["t.write"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
			if polls--; polls >= 0 {
				return nil, &tool.Park{PollAfter: every}
			}
			return []byte("true"), nil
		}
	}
	t.Run("and is polled", func(t *testing.T) {
		inWorld(t, func(w *world) {
			polling(w, 100*time.Millisecond, 3)
			w.wantDone(w.run(`return await t.write({})`), "true")

			polling(w, time.Hour, 1)
			run := w.run(`return await t.write({})`)
			equal(w.t, "wake", run.Wake, time.Now().Add(time.Hour))
			time.Sleep(time.Hour)
			w.wantDone(w.resume(run.Run), "true")
		})
	})
	t.Run("and is called once if a value comes while its poll is queued", func(t *testing.T) {
		inWorld(t, func(w *world) {
			polling(w, time.Second, 1)
			wait := w.start(w.t.Context(), `await Promise.all([t.write({}), t.read({ms: 5000})])`, exec.Options{},
				named("r"), within(state.Limits{Concurrency: 1}))
			time.Sleep(2 * time.Second)
			ok(w.t, w.runner().Answer(w.t.Context(), "r", supply(w.record("r").Questions[0].Key, "7")))
			w.wantStatuses(wait(), "done, done")
			equal(w.t, "attempts, and the event", fmt.Sprint(len(w.calls("t.write")), " ", string(w.made[2].Event)), "2 7")
		})
	})
	t.Run("and asks again if its definition changes between polls", func(t *testing.T) {
		inWorld(t, func(w *world) {
			polling(w, time.Hour, 1)
			w.tools["t.send"].Handler = w.tools["t.write"].Handler
			run := w.answer(w.run(`return await t.send({})`), yes)
			w.tools["t.send"].Description = "changed"
			time.Sleep(time.Hour)
			w.wantQuestions(w.resume(run.Run), state.Approval, 1)
			w.wantDone(w.answer(run, yes), "true")
		})
	})
	t.Run("but not for ever", func(t *testing.T) {
		inWorld(t, func(w *world) {
			polling(w, 500*time.Millisecond, 1000)
			run := w.run(`await t.write({})`, within(state.Limits{Waits: 7}))
			w.wantQuestions(run, state.Event, 1)
			w.wantEnd(w.resume(run.Run), state.Failed, exec.CodeWaits)
		})
	})
}

func TestToolEndsTheRunEarly(t *testing.T) {
	inWorld(t, func(w *world) {
		w.tools["t.read"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
			time.Sleep(time.Millisecond)
			return nil, &tool.Finish{Value: []byte(`"handed over"`)}
		}
		result := w.run(`await Promise.all([t.write({ms: 50}), t.read({})]); await t.write({})`)
		w.wantDone(result, `"handed over"`)
		w.wantStatuses(result, "done, done")
	})
}

func TestNewInputIsJournaled(t *testing.T) {
	inWorld(t, func(w *world) {
		run := w.run(`await t.send({n: input.n}); await t.send({n: input.n})`, func(r *exec.Request) { r.Input = []byte(`{"n":1}`) })
		ok(w.t, w.runner().SetInput(w.t.Context(), run.Run, []byte(`{"n":2}`)))
		w.answer(run, yes)
		w.answer(run, yes)
		w.wantCalls("t.send", `{"n":1}`, `{"n":2}`)
		wantError(w.t, w.runner().SetInput(w.t.Context(), run.Run, []byte(`{}`)), exec.ErrFinished)
	})
}
