package callplan_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func TestASecretArgumentIsShownNowhere(t *testing.T) {
	b, ctx := newBank(), t.Context()
	var shown, logged bytes.Buffer
	engine := func() *callplan.Engine {
		return b.engineWith(t, callplan.Config{
			Foresight: true, Tools: b.tools(t, func(_, pay *tool.Tool) { pay.Secret = []string{"pin"} }),
			Logger: slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug})),
		})
	}
	show := func(result *callplan.Result, err error) *callplan.Result {
		t.Helper()
		record := must(engine().Export(ctx, must(result, err)(t).Run))(t)
		for _, value := range []any{result, must(exec.Events(record))(t), must(engine().Changes(ctx, result.Run))(t), engine().Model("").Reply(ctx, result)} {
			shown.Write(must(json.Marshal(value))(t))
		}
		return result
	}
	const script = `const pin = input.pin;
		const first = await pay({amount: 1, pin});
		await pay({amount: 2, pin: pin + first.amount});
		try { await pay({amount: 3, pin, fault: "refused"}) } catch (e) { console.log(e.message) }
		await pay({amount: 4, pin, fault: "lost"})`
	run := show(engine().Run(ctx, script, callplan.Options{Input: json.RawMessage(`{"pin": "open sesame"}`)}))
	if got := string(run.Questions[0].Args); got != `{"amount":1,"pin":"[secret]"}` || len(run.Foreseen) != 3 {
		t.Fatalf("asked about %s, and foresaw %+v", got, run.Foreseen)
	}
	corrected := correct(run, "bob", `{"amount": 9, "pin": "[secret]"}`)
	for range 2 {
		if show(engine().Answer(ctx, run.Run, corrected)); b.last != (payment{Amount: 9, PIN: "open sesame"}) {
			t.Fatalf("the tool got %+v", b.last)
		}
	}
	if run = show(engine().Answer(ctx, run.Run, state.Answer{Choice: state.Allow, Foreseen: true})); run.Questions[0].Kind != state.Uncertain {
		t.Fatalf("got %+v", run.Questions)
	}
	show(engine().Cancel(ctx, run.Run))
	show(engine().Run(ctx, `await pay({amount: 7, pin: input.pin})`, callplan.Options{Mend: run.Run}))
	if text := shown.String() + logged.String(); strings.Contains(text, "sesame") {
		t.Errorf("it is in …%s", text[max(0, strings.Index(text, "sesame")-200):][:220])
	}
}

// Each tool here quotes the secret wherever it can, and only pay marks it.
func TestASecretStaysHiddenInReportsJobsHintsAndUndos(t *testing.T) {
	for name, lookFails := range map[string]error{"the read answers": nil, "it refuses": &tool.Error{Code: "gone"}, "it gives no answer": tool.ErrUncertain} {
		t.Run(name, func(t *testing.T) {
			ctx, parked := t.Context(), false
			look := tool.Tool{Name: "look", Hints: &tool.Hints{ReadOnly: true}, Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
				if lookFails != nil {
					return nil, fmt.Errorf("nothing has %s: %w", call.Args, lookFails)
				}
				return json.RawMessage(`{"pin": "sesame"}`), nil
			}}
			read := &tool.Read{Call: "look", Args: json.RawMessage(`{"query": "='pin:' + args.pin"}`)}
			pay := tool.Tool{
				Name: "pay", Hints: &tool.Hints{}, Secret: []string{"pin"}, ReportsProgress: true,
				Undo: &tool.Undo{Before: read, Now: read, Conflict: "nowError != beforeError", Call: "reclaim", Args: json.RawMessage(`{"code": "=args.pin", "n": "=args.n"}`)},
				Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
					call.Warn("sesame is weak")
					if call.Progress(1, 2, "trying sesame"); !parked {
						parked = true
						return nil, &tool.Park{Payload: call.Args, State: call.Args}
					}
					return json.RawMessage(`{"sesame": {"paid": true}}`), nil
				},
			}
			reclaim := tool.Tool{Name: "reclaim", Hints: &tool.Hints{}, Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
				return call.Args, nil
			}}
			engine := must(callplan.New(callplan.Config{Foresight: true, Tools: must(tool.NewSet(look, pay, reclaim))(t), Policy: approve.Policy{
				Hook: func(call approve.Call, rules approve.Decision) approve.Decision {
					if call.Tool.Name == "pay" {
						return approve.Decision{Verdict: approve.Allow, Reason: "I know " + string(call.Args)}
					}
					return rules
				},
			}}))(t)
			show := func(result *callplan.Result, err error) *callplan.Result {
				t.Helper()
				record := must(engine.Export(ctx, must(result, err)(t).Run))(t)
				for _, value := range []any{result, must(exec.Report(record))(t), must(exec.Events(record))(t), must(engine.Changes(ctx, result.Run))(t), must(engine.Shapes(ctx))(t)} {
					if text := must(json.Marshal(value))(t); bytes.Contains(text, []byte("sesame")) {
						t.Fatalf("it is in %s", text)
					}
				}
				return result
			}
			const script = `const {pin} = input; await pay({pin, n: 1}); pay({pin, n: 2}); (await pay({pin, n: 3})).receipt.id`
			run := show(engine.Run(ctx, script, callplan.Options{Input: json.RawMessage(`{"pin": "sesame"}`)}))
			run = is(t, callplan.Failed)(show(engine.Answer(ctx, run.Run, state.Answer{Key: run.Questions[0].Key, Choice: state.Supply})), nil)
			show(engine.Wait(ctx, run.Jobs[0].Run))
			if errors.Is(lookFails, tool.ErrUncertain) {
				return // nothing can be undone
			}
			undo := is(t, callplan.Suspended)(show(engine.Undo(ctx, run.Run, callplan.UndoOptions{})), nil)
			for undo.Status == callplan.Suspended {
				undo = show(engine.Answer(ctx, undo.Run, yes))
			}
			if slices.ContainsFunc(undo.Changes, func(c callplan.Change) bool { return c.Status != callplan.ChangeUndone }) || len(undo.Changes) != 3 {
				t.Errorf("got %+v", undo.Changes)
			}
		})
	}
}

func TestAFieldThatIsNamedAfterASecretStaysOutOfAVariablesShape(t *testing.T) {
	w, login := newWorld(), answering("crm.login", `{"id": 1, "name": "a", "sesame": 2}`)
	login.Secret = []string{"password"}
	model := w.engine(t, callplan.Config{Tools: w.tools(t, login)}).Model("s")
	contains(t, execute(t, model, `const r = await crm.login({password: "ses" + "ame"}), plain = {id: 1}; return 1`).Text, "done")
	described := model.Call(t.Context(), "describe", json.RawMessage(`{"names": ["r", "plain"]}`)).Text
	if text := described + execute(t, model, `return r.Name`).Text; strings.Contains(text, "sesame") {
		t.Error("it is in", text)
	}
	contains(t, described, "id: number")
}
