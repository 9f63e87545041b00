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

func TestCallThatIsUnderWay(t *testing.T) {
	parks := func(w *world, then func(tool.Call) (json.RawMessage, error)) (*exec.Result, state.Question) {
		w.tools["t.write"].Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
			if call.State == nil {
				return nil, &tool.Park{Code: tool.ParkInput, State: []byte(`{"step":1}`)}
			}
			return then(call)
		}
		run := w.run(`return await t.write({})`)
		return run, w.wantQuestions(run, state.Event, 1)[0]
	}
	tells := func(call tool.Call) (json.RawMessage, error) {
		return json.Marshal([]any{call.State, call.Event, call.Declined, call.Repeat})
	}
	t.Run("gets its state and a value", func(t *testing.T) {
		inWorld(t, func(w *world) {
			run, q := parks(w, tells)
			equal(t, "code", q.Code, tool.ParkInput)
			w.wantDone(w.answer(run, supply(q.Key, "7")), `[{"step":1},7,false,false]`)
		})
	})
	t.Run("hears of a no", func(t *testing.T) {
		inWorld(t, func(w *world) {
			run, _ := parks(w, tells)
			w.wantDone(w.answer(run, state.Answer{Choice: state.Deny}), `[{"step":1},null,true,false]`)
		})
	})
	for _, lost := range []error{tool.ErrUncertain, tool.ErrNotSent} {
		t.Run("begins anew only on a yes, after "+lost.Error(), func(t *testing.T) {
			inWorld(t, func(w *world) {
				run, q := parks(w, func(call tool.Call) (json.RawMessage, error) {
					if !call.Repeat {
						return nil, lost
					}
					return tells(call)
				})
				w.wantQuestions(w.answer(run, supply(q.Key, "7")), state.Uncertain, 1)
				w.wantDone(w.answer(run, yes), `[{"step":1},7,false,true]`)
			})
		})
	}
	t.Run("is uncertain if its run is cancelled", func(t *testing.T) {
		inWorld(t, func(w *world) {
			run, _ := parks(w, tells)
			w.wantStatuses(must(w.runner().Cancel(w.t.Context(), run.Run, ""))(w.t), "uncertain")
		})
	})
}

func TestToolReports(t *testing.T) {
	inWorld(t, func(w *world) {
		w.tools["t.read"].ReportsProgress = true
		w.tools["t.read"].Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
			if string(call.Args) == `{"ms":5000}` {
				call.Warn("careful")
				call.Progress(1, 4, "counting")
			}
			return echo(ctx, call)
		}
		const script = `console.log("a"); await t.read({ms: 5000}); await t.read({ms: 4000}); await t.send({}); console.log("b")`
		wait := w.start(w.t.Context(), script, exec.Options{}, named("r"))
		time.Sleep(4 * time.Second)
		equal(t, "progress", w.record("r").Progress, &state.Remark{Kind: "progress", Text: "t.read: counting", Done: 1, Total: 4})
		run := wait()
		equal(t, "progress once the run has moved on", w.record("r").Progress, nil)
		equal(t, "trail after a replay", fmt.Sprint(w.answer(run, yes).Trail), "[{log a 0 0} {warn careful 0 0} {log b 0 0}]")
	})
}
