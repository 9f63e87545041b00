package callplan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// edited gives the world's tools, after edit has seen each.
func (w *world) edited(t testing.TB, edit func(*tool.Tool), more ...tool.Tool) *tool.Set {
	var tools []tool.Tool
	for _, copied := range w.tools(t, more...).All() {
		if copied.Undo != nil {
			copied.Undo = new(*copied.Undo)
		}
		edit(&copied)
		tools = append(tools, copied)
	}
	return must(tool.NewSet(tools...))(t)
}

// rename is a tool whose undo looks only at the old name.
func (w *world) rename() tool.Tool {
	type names struct {
		From string `json:"from"`
		To   string `json:"to"`
	}
	rename := tool.Func("kv.rename", "Renames a key.", func(_ context.Context, n names) (string, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.values[n.To] = w.values[n.From]
		delete(w.values, n.From)
		return "renamed", nil
	}).Tool
	rename.Undo = &tool.Undo{
		Now: &tool.Read{Call: "kv.get", Args: []byte(`{"key": "=args.from"}`)}, Conflict: "now != nil",
		Call: "kv.rename", Args: []byte(`{"from": "=args.to", "to": "=args.from"}`),
	}
	return rename
}

// ran runs a script to its end, with its jobs, and gives the run's id.
func ran(t *testing.T, w *world, e *callplan.Engine, script string) string {
	t.Helper()
	run := is(t, callplan.Done)(e.Run(t.Context(), script, withYes)).Run
	if err := e.WaitJobs(t.Context()); err != nil {
		t.Fatal(err)
	}
	w.calls()
	return run
}

var noAnswers = map[string]func() error{
	"server down": func() error { return tool.ErrNotSent },
	"lost":        func() error { return tool.ErrUncertain },
	"timeout":     func() error { return context.DeadlineExceeded },
	"EOF":         func() error { return fmt.Errorf("reading: %w", io.EOF) },
	"panic":       func() error { panic("oops") },
}

// failing makes kv.get fail while the count is positive, but for the first calls that skip lets by.
func failing(fault func() error, skip, count *atomic.Int32) func(*tool.Tool) {
	return func(t *tool.Tool) {
		if handler := t.Handler; t.Name == "kv.get" {
			t.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
				if skip.Add(-1) < 0 && count.Add(-1) >= 0 {
					return nil, fault()
				}
				return handler(ctx, call)
			}
		}
	}
}

func TestAReadWithoutAnAnswerLeavesTheChange(t *testing.T) {
	scripts := map[string]string{
		"taken as nothing there": `await kv.rename({from: "a", to: "z"})`,
		"taken as changed":       `await kv.set({key: "a", value: "1"})`,
	}
	for cause, fault := range noAnswers {
		for mistake, script := range scripts {
			for look := range int32(2) {
				t.Run(fmt.Sprint(cause, ", ", mistake, ", look ", look+1), func(t *testing.T) {
					var skip, count atomic.Int32
					w := newWorld()
					e := w.engine(t, callplan.Config{Tools: w.edited(t, failing(fault, &skip, &count), w.rename())})
					run := ran(t, w, e, script)
					after := w.state()
					skip.Store(look)
					count.Store(1)
					change := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes[0]
					equal(t, change.Status, callplan.ChangeFailed)
					contains(t, change.Reason, "could not be checked")
					equal(t, w.state(), after)
					is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
					equal(t, w.state(), untouched)
				})
			}
		}
	}
}

func TestAReadThatCannotBeMadeAsksNobody(t *testing.T) {
	for name, args := range map[string]string{"invalid arguments": `{"key": "=args.from.length"}`, "no arguments": `{"key": "=args.no.such"}`} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			rename := w.rename()
			rename.Undo.Now.Args = []byte(args)
			e := w.engine(t, callplan.Config{Tools: w.tools(t, rename)})
			run := ran(t, w, e, `await kv.rename({from: "a", to: "z"})`)
			equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAsked)).Changes), "failed")
			equal(t, w.state(), "b=b0 c=c0 z=a0")
		})
	}
}

func TestAnOpenBreakerIsNoAnswer(t *testing.T) {
	var skip, count atomic.Int32
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.edited(t, failing(noAnswers["lost"], &skip, &count), w.rename())})
	run := ran(t, w, e, `for (let i = 0; i < 30; i++) await kv.rename({from: "old" + i, to: "new" + i})`)
	after := w.state()
	count.Store(100)
	changes := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes
	if len(changes) != 30 || count.Load() <= 70 || slices.ContainsFunc(changes, func(c callplan.Change) bool { return c.Status != callplan.ChangeFailed }) {
		t.Errorf("%d reads gave %s", 100-count.Load(), statuses(changes))
	}
	equal(t, w.state(), after)
}

func TestASnapshotWithoutAnAnswerIsNotUsed(t *testing.T) {
	for cause, fault := range noAnswers {
		t.Run(cause, func(t *testing.T) {
			var skip, count atomic.Int32
			count.Store(1)
			w := newWorld()
			e := w.engine(t, callplan.Config{Tools: w.edited(t, failing(fault, &skip, &count))})
			run := ran(t, w, e, `await kv.set({key: "a", value: "1"})`)
			equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "cannot be undone")
			equal(t, w.state(), "a=1 b=b0 c=c0")
		})
	}
}

var undoScripts = []callplan.ScriptTool{
	{Name: "my.get", Source: `try { return await kv.get({key: input.key}) } catch { return null }`},
	{Name: "my.restore", Source: `await kv.set({key: input.key, value: input.value}); await mail.send({key: "restored"})`},
}

func TestAScriptToolGivesNoSnapshot(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	e := w.engine(t, callplan.Config{Store: store, Scripts: undoScripts, Tools: w.edited(t, func(t *tool.Tool) {
		if t.Undo != nil {
			t.Undo.Before = &tool.Read{Call: "my.get", Args: t.Undo.Before.Args}
		}
	})})
	contains(t, strings.Join(e.Warnings(), "\n"), "the undo of kv.set cannot be used", "my.get is a script tool")
	run := ran(t, w, e, `await kv.set({key: "a", value: "1"})`)
	for _, e := range []*callplan.Engine{e, w.engine(t, callplan.Config{Store: store})} { // the second has the declaration mended
		change := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes[0]
		equal(t, change.Status, callplan.ChangePermanent)
		contains(t, change.Reason, "my.get is a script tool")
	}
	equal(t, w.writes(), nil)
}

// Version 1 stored the arguments of a script tool as its answer.
func TestASnapshotThatIsTheReadsArgumentsIsNotUsed(t *testing.T) {
	for snapshot, want := range map[string]string{`{"key":"a"}`: "cannot be undone", `{"name":"a"}`: "cannot be undone", `{"key":"a","value":"a0"}`: "undone"} {
		w, store := newWorld(), state.NewMemory()
		old := w.engine(t, callplan.Config{Store: store, Tools: w.edited(t, func(t *tool.Tool) {
			if t.Name == "kv.get" {
				t.Handler = func(context.Context, tool.Call) (json.RawMessage, error) { return []byte(snapshot), nil }
			}
		})})
		run := ran(t, w, old, `await kv.set({key: "a", value: "1"})`)
		e := w.engine(t, callplan.Config{Store: store, Tools: w.edited(t, func(t *tool.Tool) {
			if t.Undo != nil {
				t.Undo.Args = []byte(`{"key": "=args.key", "value": "=before.value"}`)
			}
		})})
		equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), want)
		equal(t, w.state(), map[string]string{"undone": "a=a0 b=b0 c=c0", "cannot be undone": "a=1 b=b0 c=c0"}[want])
	}
}

func TestASnapshotAfterAnUncertainCallOfTheMendedRunIsNotUsed(t *testing.T) {
	const script = `await kv.set({key: "a", value: "1"})`
	w := newWorld()
	e := w.engine(t, callplan.Config{Store: state.NewMemory()})
	w.faults["a"] = tool.ErrUncertain
	first := is(t, callplan.Suspended)(e.Run(t.Context(), script, withYes)).Run
	is(t, callplan.Cancelled)(e.Cancel(t.Context(), first))
	w.faults["a"], w.values["a"] = nil, "1"
	mend := is(t, callplan.Suspended)(e.Run(t.Context(), script, callplan.Options{Yes: true, Mend: first})).Run
	is(t, callplan.Done)(e.Answer(t.Context(), mend, yes))
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), mend, undoAll)).Changes), "cannot be undone")
}

func TestAChangeOfAMendHoldsBackThoseOfTheMendedRun(t *testing.T) {
	const renames = `await kv.set({key: "b", value: "1"}); await kv.rename({from: "a", to: "z"});`
	w := newWorld()
	e := w.engine(t, callplan.Config{Store: state.NewMemory(), Tools: w.tools(t, w.rename())})
	first := is(t, callplan.Failed)(e.Run(t.Context(), renames+`throw 1`, withYes)).Run
	second := is(t, callplan.Failed)(e.Run(t.Context(), renames+`throw 2`, callplan.Options{Yes: true, Mend: first})).Run
	third := is(t, callplan.Done)(e.Run(t.Context(), renames+`await kv.set({key: "z", value: "2"})`, callplan.Options{Yes: true, Mend: second})).Run

	changes := is(t, callplan.Done)(e.Undo(t.Context(), first, undoAll)).Changes
	contains(t, changes[0].Reason, "a later change to the same thing", third)
	equal(t, w.state(), "b=b0 c=c0 z=2")
	for _, run := range []string{third, first} {
		is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	}
	equal(t, w.state(), "a=a0 b=b0 c=c0")
}

func TestScriptToolsAsTheReadAndTheInverse(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Scripts: undoScripts, Policy: allow("mail.send"), Tools: w.edited(t, func(t *tool.Tool) {
		if t.Undo != nil {
			t.Undo.Now, t.Undo.Call = &tool.Read{Call: "my.get", Args: t.Undo.Now.Args}, "my.restore"
		}
	})})
	run := ran(t, w, e, threeWrites)
	result := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked))
	w.values["c"] = "theirs"
	for result.Status == callplan.Suspended {
		result = must(e.Answer(t.Context(), result.Run, yes))(t)
	}
	equal(t, statuses(result.Changes), "conflict, undone, undone")

	// An inverse that stops half way is not made again.
	w.values["c"], w.faults["restored"] = "c1", errors.New("no mail today")
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "uncertain, undone, undone")
	equal(t, w.state(), untouched)
}

func TestARunnerAloneLooksAgain(t *testing.T) {
	store := state.NewMemory()
	w, e, run := changed(t, callplan.Config{Store: store}, threeWrites)
	undo := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked)).Run
	runner := must(exec.New(exec.Config{Store: store, Tools: w.tools(t)}))(t)
	if err := runner.Answer(t.Context(), undo, yes); err != nil {
		t.Fatal(err)
	}
	w.values["b"] = "theirs" // after the yes, and before a worker takes the run up
	must(runner.Drive(t.Context(), undo, exec.Options{}))(t)
	equal(t, statuses(must(e.Changes(t.Context(), run))(t)), "undone, conflict, undone")
	equal(t, w.state(), "a=a0 b=theirs c=c0")
}

func TestAQueuedInverseLooksAgain(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.edited(t, func(t *tool.Tool) {
		if handler := t.Handler; t.Name == "kv.set" {
			t.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
				if strings.Contains(string(call.Args), "c0") {
					w.values["a"] = "theirs"
				}
				return handler(ctx, call)
			}
		}
	})})
	undo := is(t, callplan.Suspended)(e.Undo(t.Context(), ran(t, w, e, threeWrites), undoAsked)).Run
	equal(t, statuses(is(t, callplan.Done)(e.Answer(t.Context(), undo, yes)).Changes), "undone, undone, conflict")
}

func TestARepeatedInverseLooksAgain(t *testing.T) {
	for meanwhile, want := range map[string]callplan.Status{"a0": callplan.Done, "1": callplan.Done, "theirs": callplan.Suspended} {
		w, lost := newWorld(), false
		e := w.engine(t, callplan.Config{Tools: w.edited(t, func(t *tool.Tool) {
			if handler := t.Handler; t.Name == "kv.set" {
				t.Hints = &tool.Hints{Idempotent: true}
				t.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
					if strings.Contains(string(call.Args), "a0") && !lost {
						w.values["a"], lost = meanwhile, true
						return nil, tool.ErrUncertain
					}
					return handler(ctx, call)
				}
			}
		})})
		is(t, want)(e.Undo(t.Context(), ran(t, w, e, `await kv.set({key: "a", value: "1"})`), undoAll))
		equal(t, w.values["a"], strings.Replace(meanwhile, "1", "a0", 1))
	}
}

func TestTheSecondLookIsJudgedByTheDeclaration(t *testing.T) {
	for name, c := range map[string]struct{ value, want string }{
		"what the undo ignores may differ": {`"=before.value"`, "undone"},
		"what the inverse uses may not":    {`"=before.value + now.reads"`, "conflict"},
	} {
		t.Run(name, func(t *testing.T) {
			w, reads := newWorld(), 0
			e := w.engine(t, callplan.Config{Tools: w.edited(t, func(t *tool.Tool) {
				switch handler := t.Handler; t.Name {
				case "kv.get":
					t.OutputSchema, t.Handler = nil, func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
						value, err := handler(ctx, call)
						reads++
						return fmt.Appendf(nil, `{"value": %s, "reads": %d}`, value, reads), err
					}
				case "kv.set":
					t.Undo.Conflict, t.Undo.Args = "now.value != args.value", []byte(`{"key": "=args.key", "value": `+c.value+`}`)
				}
			})})
			run := ran(t, w, e, `await kv.set({key: "a", value: "1"})`)
			equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), c.want)
		})
	}
}

const renameThenSet = `await kv.set({key: "b", value: "1"}); await kv.rename({from: "a", to: "z"}); `

func TestAChangeThatStandsHoldsBackTheEarlierOnes(t *testing.T) {
	for name, c := range map[string]struct {
		last      string
		meanwhile func(*world)
		want      string
	}{
		"a conflict": {last: `await kv.set({key: "z", value: "1"})`, meanwhile: func(w *world) { w.values["z"] = "theirs" }, want: "conflict"},
		"a job":      {last: `kv.set({key: "z", value: "1"}); return 0`, meanwhile: func(w *world) { w.values["z"] = "theirs" }, want: "conflict"},
		"a failure":  {last: `await kv.set({key: "z", value: "1"})`, meanwhile: func(w *world) { w.faults["z"] = errors.New("locked") }, want: "failed"},
		"no undo":    {last: `await kv.remove({key: "z"})`, meanwhile: func(*world) {}, want: "cannot be undone"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			e := w.engine(t, callplan.Config{Tools: w.tools(t, w.rename())})
			run := ran(t, w, e, renameThenSet+c.last)
			c.meanwhile(w)
			changes := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes
			equal(t, statuses(changes), c.want+", conflict, undone")
			contains(t, changes[1].Reason, "a later change to the same thing", changes[0].Key)

			// It is held by key too, and nobody is asked about it.
			byKey := callplan.UndoOptions{Keys: []string{changes[1].Key}}
			equal(t, is(t, callplan.Done)(e.Undo(t.Context(), run, byKey)).Changes[1].Reason, changes[1].Reason)
			if _, moved := w.values["a"]; moved {
				t.Errorf("the rename was undone: %s", w.state())
			}
			byKey.Yes, byKey.OutOfOrder = true, true
			equal(t, is(t, callplan.Done)(e.Undo(t.Context(), run, byKey)).Changes[1].Status, callplan.ChangeUndone)
		})
	}
}

func TestAHoldNeedsNoDeclaredRead(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.edited(t, func(t *tool.Tool) {
		if t.Undo != nil {
			t.Undo = &tool.Undo{Call: "kv.set", Args: []byte(`{"key": "=args.key", "value": "=args.value + ' undone'"}`)}
		}
	})})
	run := ran(t, w, e, `for (const [key, value] of ["a1", "b1", "a2"]) await kv.set({key, value})`)
	paused := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked))
	result := is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, yes, state.Answer{Key: paused.Questions[0].Key, Choice: state.Deny}))
	equal(t, statuses(result.Changes), "declined, undone, conflict")
	is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	equal(t, w.writes(), []string{"kv.set b 1 undone", "kv.set a 2 undone", "kv.set a 1 undone"})
}

func TestAnUnrelatedPermanentChangeHoldsNothing(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, `await kv.set({key: "a", value: "1"}); await mail.send({key: "a"}); await kv.remove({key: "b"})`)
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "cannot be undone, cannot be undone, undone")
	equal(t, w.writes(), []string{"kv.set a a0"})
}

func TestUndoAllWhileAnotherUndoWaits(t *testing.T) {
	for _, options := range []callplan.UndoOptions{undoAll, undoAsked} {
		w, e, run := changed(t, callplan.Config{}, threeWrites)
		changes := must(e.Changes(t.Context(), run))(t)
		is(t, callplan.Suspended)(e.Undo(t.Context(), run, callplan.UndoOptions{Keys: []string{changes[1].Key}}))
		errorIs(t, callplan.ErrUnfinished)(e.Undo(t.Context(), run, callplan.UndoOptions{Keys: []string{changes[0].Key}, Yes: true}))
		equal(t, w.writes(), nil)

		result := must(e.Undo(t.Context(), run, options))(t)
		if !options.Yes {
			result = must(e.Answer(t.Context(), result.Run, yes))(t)
		}
		equal(t, result.Status, callplan.Done)
		equal(t, w.writes(), []string{"kv.set c c0", "kv.set b b0", "kv.set a a0"})
	}
}

func TestAnUndoLeavesAChangedServerToThePerson(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	on := func(id string) *callplan.Engine {
		return w.engine(t, callplan.Config{Store: store, Tools: w.edited(t, func(t *tool.Tool) { t.ServerID = id })})
	}
	run := ran(t, w, on("here"), threeWrites)
	for _, id := range []string{"there", "there", "elsewhere"} { // the second goes on with the first, and the third replaces it
		paused := is(t, callplan.Suspended)(on(id).Undo(t.Context(), run, undoAll))
		equal(t, paused.Questions[0].Code, exec.CodeServerChanged)
	}
	equal(t, w.writes(), nil)
	is(t, callplan.Done)(on("here").Undo(t.Context(), run, undoAll))
	equal(t, w.state(), "a=a0 b=b0 c=c0")
}

func TestAnUndoThatIsTakenOverLooksAgain(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	run := ran(t, w, w.engine(t, callplan.Config{Store: store}), `await kv.set({key: "a", value: "1"})`)
	ctx, stop := context.WithCancelCause(t.Context())
	leaving := w.engine(t, callplan.Config{Store: store, Tools: w.edited(t, func(t *tool.Tool) {
		handler := t.Handler
		t.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
			defer stop(exec.ErrDrain)
			return handler(ctx, call)
		}
	})})
	undo := is(t, callplan.Running)(leaving.Undo(ctx, run, undoAll)).Run
	equal(t, w.calls(), []string{"kv.get a"})
	w.values["a"] = "theirs"
	equal(t, statuses(is(t, callplan.Done)(w.engine(t, callplan.Config{Store: store}).Resume(t.Context(), undo)).Changes), "conflict")
	equal(t, w.writes(), nil)
}

func TestAConflictThatThrowsOnNoAnswerNamesTheCause(t *testing.T) {
	var skip, count atomic.Int32
	w := newWorld()
	rename := w.rename()
	rename.Undo.Conflict = "now.length > 0"
	e := w.engine(t, callplan.Config{Tools: w.edited(t, failing(noAnswers["timeout"], &skip, &count), rename)})
	run := ran(t, w, e, `await kv.rename({from: "a", to: "z"})`)
	count.Store(1)
	contains(t, is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes[0].Reason, "could not be checked", "deadline")
}

func TestAnUndoDoesNotTakeAnUnknownAnswerForNull(t *testing.T) {
	const needs = "cannot be undone: its undo needs the call's answer"
	for name, c := range map[string]struct {
		script, when, want string
		fault              error
	}{
		"too large":        {script: `await my.make()`, when: "result?.existed", want: needs},
		"of a job":         {script: `my.make(); return 1`, when: "result?.existed", want: needs},
		"said to be done":  {script: `await my.make()`, when: "result?.existed", want: needs, fault: tool.ErrUncertain},
		"that is not used": {script: `await my.make()`, when: "false", want: "undone"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			e := w.engine(t, callplan.Config{Policy: allow("*"), Limits: state.Limits{ResultBytes: 30}, Tools: w.tools(t, tool.Tool{
				Name: "my.make", Undo: &tool.Undo{Cases: []tool.UndoCase{{When: c.when, Cannot: "it existed"}}, Call: "kv.remove", Args: json.RawMessage(`{"key": "a"}`)},
				Handler: func(context.Context, tool.Call) (json.RawMessage, error) {
					return json.RawMessage(`{"existed": true, "padding": "................"}`), c.fault
				},
			})})
			run := must(e.Run(t.Context(), c.script, callplan.Options{}))(t).Run
			if equal(t, e.WaitJobs(t.Context()), nil); c.fault != nil {
				is(t, callplan.Done)(e.Answer(t.Context(), run, state.Answer{Key: "s1", Choice: state.Supply, Value: json.RawMessage("null")}))
			}
			change := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes[0]
			contains(t, string(change.Status)+": "+change.Reason, c.want)
			equal(t, len(w.writes()) > 0, c.want == "undone")
		})
	}
}

// withInverse gives kv.make, whose undo calls kv.unmake with those arguments. That gives the answer.
func withInverse(args, answer string, sent *[]string) []tool.Tool {
	create := answering("kv.make", `{"id": 7}`)
	create.Hints, create.Undo = &tool.Hints{}, &tool.Undo{Call: "kv.unmake", Args: json.RawMessage(args)}
	return []tool.Tool{create, {Name: "kv.unmake", Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
		*sent = append(*sent, string(call.Args))
		return json.RawMessage(answer), nil
	}}}
}

func TestAnInverseThatAnswersWithAFailureIsUncertain(t *testing.T) {
	const byID, withRecord = `{"id": "=result.id"}`, `{"record": {"id": 7, "success": false, "error": null}}`
	for _, c := range []struct{ args, answer, field string }{
		{byID, `{"ok": true}`, ""},
		{byID, `{"id": 7, "errors": []}`, ""},
		{byID, `{"ok": false, "error": "locked"}`, "ok"},
		{byID, `{"status": "error", "message": "locked"}`, "status"},
		{byID, `{"ErrorCode": 406}`, "ErrorCode"},
		{byID, `{"error": "locked"}`, "error"},
		{byID, `{"success": false, "status": "partial"}`, "success"},
		// A record may have such a field of its own.
		{withRecord, `{"id": 7, "success": false}`, ""},
		{withRecord, `{"error": {"message": "denied"}}`, "error"},
	} {
		t.Run(c.args+c.answer, func(t *testing.T) {
			var sent []string
			w, want := newWorld(), []any{callplan.ChangeUndone, "", 1}
			if c.field != "" {
				want = []any{callplan.ChangeUncertain, "kv.unmake may have failed, by the `" + c.field + "` in its answer", 1}
			}
			e := w.engine(t, callplan.Config{Tools: w.tools(t, withInverse(c.args, c.answer, &sent)...)})
			run := ran(t, w, e, `await kv.make({name: "a"})`)
			change := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes[0]
			is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
			equal(t, []any{change.Status, change.Reason, len(sent)}, want)
			errorIs(t, callplan.ErrUndone)(e.Run(t.Context(), `return 1`, callplan.Options{Mend: run}))
		})
	}
}

func TestTheAnswerOfAnInverseDoesNotShowTheSecretOfItsWrite(t *testing.T) {
	var sent []string
	w, tools := newWorld(), withInverse(`{"id": "=result.id"}`, `{"id": 7, "password": "sesame"}`, &sent)
	tools[0].Secret = []string{"password"}
	e := w.engine(t, callplan.Config{Tools: w.tools(t, tools...)})
	undo := is(t, callplan.Done)(e.Undo(t.Context(), ran(t, w, e, `await kv.make({password: "ses" + "ame"})`), undoAll))
	if call := undo.Calls[0].Redacted(); strings.Contains(string(call.Value), "sesame") {
		t.Errorf("it is in %s", call.Value)
	}
}

func TestAnInverseThatAnswersWithAFailureHoldsBackTheEarlierChanges(t *testing.T) {
	var sent []string
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, withInverse(`{"key": "=args.key"}`, `{"success": false}`, &sent)...)})
	run := ran(t, w, e, `await kv.set({key: "a", value: "1"}); await kv.make({key: "a"})`)
	changes := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes
	equal(t, []any{changes[0].Status, changes[1].Status, len(w.writes())}, []any{callplan.ChangeUncertain, callplan.ChangeConflict, 0})
}
