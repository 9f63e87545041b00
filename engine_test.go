package callplan_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const copyScript = `// copy a to b
const value = await tools.kv.get({ key: "a" });
await tools.kv.set({ key: "b", value });
return { copied: value };`

var none callplan.Options

func TestCheck(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Policy: approve.Policy{Rules: []approve.Rule{
		{Tool: "kv.remove", Then: approve.Deny},
		{Tool: "mail.send", When: `args.key == "me"`, Then: approve.Allow},
	}}})
	result := is(t, callplan.Valid)(e.Check(t.Context(), `await kv.get({key: "a"});
await Promise.all(input.keys.slice(0, 4).map(key => kv.set({key})));
await kv.get({key: "b"});
await kv.remove({key: "a"});
await mail.send({key: input.to});
await web.fetch({key: "x"}, {suspend: true});`, none))
	equal(t, result.Analysis, &callplan.Analysis{MaxCalls: 9, Tools: []callplan.ToolUse{
		{Tool: "kv.get", MaxCalls: 2, Lines: []int{1, 3}, ReadOnly: true, Verdict: approve.Allow},
		{Tool: "kv.set", MaxCalls: 4, Lines: []int{2}, Verdict: approve.Ask},
		{Tool: "kv.remove", MaxCalls: 1, Lines: []int{4}, Verdict: approve.Deny},
		{Tool: "mail.send", MaxCalls: 1, Lines: []int{5}, Verdict: approve.Depends},
		{Tool: "web.fetch", MaxCalls: 1, Lines: []int{6}, ReadOnly: true, Verdict: approve.Ask},
	}})

	endless := is(t, callplan.Valid)(e.Check(t.Context(), `while (true) await kv.get({key: "a"});`, callplan.Options{Limits: state.Limits{Calls: 7}}))
	equal(t, endless.Analysis.MaxCalls, 7)

	refused := is(t, callplan.Invalid)(e.Check(t.Context(), "await kv.gett({key: 'a'});\nawait kv.set({});", none))
	if problems, ok := errors.AsType[plan.Problems](refused.Err()); !ok || len(problems) != 2 {
		t.Errorf("got %v, want two problems", refused.Err())
	}
	equal(t, w.calls(), nil)
}

func TestSources(t *testing.T) {
	const one = `{"version": 1, "steps": [{"id": "x", "let": "1"}]}`
	utf16 := func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for name, c := range map[string]struct {
		source, code string
		line         int
	}{
		"plan":                 {source: one},
		"plan with a BOM":      {source: "\ufeff\r\n" + one + "\r\n"},
		"plan in UTF-16":       {source: utf16(one)},
		"plan in a fence":      {source: "```json\n" + one + "\n```\n"},
		"CallScript":           {source: `{"version": "2", "steps": [{"id": "x", "let": "[3].map(n => n - 2)[0]"}]}`},
		"script":               {source: "return 1"},
		"script in UTF-16":     {source: utf16("{ return 1 }")},
		"script in a block":    {source: "{ const steps = 1; return steps }"},
		"plan between tildes":  {source: "~~~json\n" + one + "\n~~~"},
		"plan in a long fence": {source: "````json\n" + one + "\n````"},
		"script in a fence":    {source: "```js\n{ return 1 }\n```"},
		"plan cut short":       {source: "\n" + one[:30], code: "bad-json", line: 2},
		"plan, bare keys":      {source: `{version: 1, steps: []}`, code: "bad-json", line: 1},
		"plan, single quotes":  {source: `{'version': 1}`, code: "bad-json", line: 1},
		"plan with a comment":  {source: "// mine\n" + one, code: "bad-json", line: 1},
		"bad plan in a fence":  {source: "\n```json\n{\"version\": 1,,}\n```", code: "bad-json", line: 3},
	} {
		t.Run(name, func(t *testing.T) {
			result := must(newWorld().engine(t, callplan.Config{}).Run(t.Context(), c.source, none))(t)
			if c.code == "" {
				equal(t, string(is(t, callplan.Done)(result, nil).Output), "1")
			} else if p := is(t, callplan.Invalid)(result, nil).Problems[0]; p.Code != c.code || p.Line != c.line {
				t.Errorf("got %v, want %s on line %d", p, c.code, c.line)
			}
		})
	}
}

func TestResultKeepsTheJSONContract(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	has := func(value any, want ...string) {
		t.Helper()
		var members map[string]json.RawMessage
		if err := json.Unmarshal(must(json.Marshal(value))(t), &members); err != nil {
			t.Fatal(err)
		}
		for _, key := range want {
			if name, absent := strings.CutPrefix(key, "-"); (members[name] == nil) != absent {
				t.Errorf("want %s, got the keys %v", key, slices.Sorted(maps.Keys(members)))
			}
		}
	}
	invalid := is(t, callplan.Invalid)(e.Run(t.Context(), "return nothing", none))
	has(invalid, "status", "problems", "-run", "-calls", "-error")
	has(invalid.Problems[0], "code", "line", "column", "message", "hint")
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), copyScript, none))
	has(paused, "status", "run", "questions", "calls", "-output", "-problems")
	has(paused.Questions[0], "key", "kind", "tool", "args", "line", "reason")
	has(paused.Calls[0], "tool", "args", "line", "status", "-value")
	has(is(t, callplan.Done)(e.Run(t.Context(), "return null", none)), "output", "calls", "-questions", "-error")
	failed := is(t, callplan.Failed)(e.Run(t.Context(), "throw new Error('no')", none))
	has(failed.Error, "code", "message", "line")
	if _, ok := errors.AsType[*state.Failure](failed.Err()); !ok {
		t.Errorf("Err gives %v", failed.Err())
	}
}

func TestARecordResumesWithNoStore(t *testing.T) {
	w := newWorld()
	first := w.engine(t, callplan.Config{})
	paused := is(t, callplan.Suspended)(first.Run(t.Context(), copyScript, none))
	kept := must(json.Marshal(must(first.Export(t.Context(), paused.Run))(t)))(t)
	equal(t, w.calls(), []string{"kv.get a"})

	second, record := w.engine(t, callplan.Config{}), new(state.Record)
	if err := errors.Join(json.Unmarshal(kept, record), second.Import(t.Context(), record)); err != nil {
		t.Fatal(err)
	}
	done := is(t, callplan.Done)(second.Answer(t.Context(), paused.Run, yes))
	equal(t, string(done.Output), `{"copied":"a0"}`)
	equal(t, w.calls(), []string{"kv.get b", "kv.set b a0"})
	errorIs(t, state.ErrExists)(nil, second.Import(t.Context(), record))
}

func TestAPlanIsSharedByRuns(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	valid := must(e.Compile(t.Context(), "return await kv.get(input)", none))(t)
	for _, key := range []string{"a", "b"} {
		result := is(t, callplan.Done)(e.RunPlan(t.Context(), valid, callplan.Options{Input: []byte(`{"key":"` + key + `"}`)}))
		equal(t, string(result.Output), `"`+key+`0"`)
	}
	if _, err := e.RunPlan(t.Context(), nil, none); err == nil {
		t.Error("a nil plan ran")
	}
}

func TestAnswersAreTakenTogether(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{})
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), `await Promise.allSettled(["x", "y"].map(key => mail.send({key})))`, none))
	errorIs(t, exec.ErrNoQuestion)(e.Answer(t.Context(), paused.Run, yes, state.Answer{Key: "other", Choice: state.Deny}))
	errorIs(t, state.ErrNotFound)(e.Answer(t.Context(), "other", yes))
	equal(t, w.calls(), nil)
	is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, yes, state.Answer{Key: paused.Questions[0].Key, Choice: state.Deny}))
	equal(t, w.calls(), []string{"mail.send y"})
}

func TestNewInput(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), `await mail.send({key: "x"}); return input.n`, callplan.Options{Input: []byte(`{"n":1}`)}))
	if err := e.SetInput(t.Context(), paused.Run, []byte(`{"n":2}`)); err != nil {
		t.Fatal(err)
	}
	equal(t, string(is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, yes)).Output), "2")
}

func TestAnAnswerGivenWithoutToolsIsKept(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	e := w.engine(t, callplan.Config{Store: store})
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), `await mail.send({key: "x"})`, none))
	_, err := must(callplan.New(callplan.Config{Store: store}))(t).Answer(t.Context(), paused.Run, yes)
	if err == nil {
		t.Fatal("the run went on without its tools")
	}
	contains(t, err.Error(), "the answer is kept")
	is(t, callplan.Done)(e.Resume(t.Context(), paused.Run))
}

func TestCancelNeedsNoTools(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	paused := is(t, callplan.Suspended)(w.engine(t, callplan.Config{Store: store}).Run(t.Context(), copyScript, none))
	bare := must(callplan.New(callplan.Config{Store: store}))(t)
	equal(t, is(t, callplan.Cancelled)(bare.Cancel(t.Context(), paused.Run)).Calls[1].Status, state.CallDeclined)
	is(t, callplan.Cancelled)(bare.Show(t.Context(), paused.Run))
	equal(t, w.writes(), nil)
}

func TestSessionsAndJobs(t *testing.T) {
	w := newWorld()
	e, mine := w.engine(t, callplan.Config{Policy: allow("*")}), callplan.Options{Session: "mine"}
	first := is(t, callplan.Done)(e.Run(t.Context(), `const seen = new Set([1, 2]); const job = mail.send({key: "x"}); return 0`, mine))
	if err := e.WaitJobs(t.Context()); err != nil || len(first.Jobs) != 1 {
		t.Fatalf("got %v and the jobs %v", err, first.Jobs)
	}
	equal(t, w.calls(), []string{"mail.send x"})
	const later = "return [seen.size, await job]"
	equal(t, string(is(t, callplan.Done)(e.Run(t.Context(), later, mine)).Output), `[2,"sent"]`)
	is(t, callplan.Invalid)(e.Run(t.Context(), later, callplan.Options{Session: "theirs"}))
}

func TestAResultSaysHowItsJobsStand(t *testing.T) {
	const forgetful = `mail.send({key: "x"}); return "sent"`
	for verdict, want := range map[approve.Verdict]struct {
		status callplan.Status
		told   string
	}{
		approve.Ask:  {callplan.Suspended, "was not awaited, and waits for the user"},
		approve.Deny: {callplan.Failed, "did not succeed: the policy refused mail.send"},
	} {
		w := newWorld()
		e := w.engine(t, callplan.Config{Policy: approve.Policy{Rules: []approve.Rule{{Tool: "mail.send", Then: verdict}}}})
		reply := execute(t, e.Model("s"), forgetful)
		errorIs(t, nil)(nil, e.WaitJobs(t.Context()))
		equal(t, reply.Result.Jobs[0].Status, want.status)
		contains(t, reply.Text, want.told)
		equal(t, must(e.Show(t.Context(), reply.Result.Run))(t).Jobs[0].Status, want.status)
		equal(t, w.writes(), nil)
	}
}

func TestABlankSourceIsRefused(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	for _, source := range []string{"", " \r\n", "\ufeff", "\xff\xfe\n\x00"} {
		contains(t, is(t, callplan.Invalid)(e.Run(t.Context(), source, callplan.Options{})).Problems.Error(), "the script is empty")
	}
}

func TestMendAndItsPreview(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Policy: allow("*")})
	is(t, callplan.Done)(e.Run(t.Context(), `const last = "y"`, callplan.Options{Session: "s"}))
	failed := is(t, callplan.Failed)(e.Run(t.Context(), `await mail.send({key: "x"}); null.key`, callplan.Options{Session: "s"}))
	w.calls()

	const corrected = `await mail.send({key: "x"}); await mail.send({key: last});`
	preview := is(t, callplan.Done)(e.Run(t.Context(), corrected, callplan.Options{Mend: failed.Run, DryRun: true}))
	if !preview.Calls[0].Reused || preview.Calls[1].Status != state.CallPlanned {
		t.Errorf("the preview has %+v", preview.Calls)
	}
	equal(t, w.calls(), nil)
	is(t, callplan.Done)(e.Run(t.Context(), corrected, callplan.Options{Mend: failed.Run}))
	equal(t, w.calls(), []string{"mail.send y"})
}

func TestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newWorld().engine(t, callplan.Config{})
		paused := is(t, callplan.Suspended)(e.Run(t.Context(), `await mail.send({key: "x"}); await new Promise(ok => setTimeout(ok, 90_000)); return 1`, none))
		brief, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		is(t, callplan.Suspended)(e.Wait(brief, paused.Run))

		time.AfterFunc(time.Second, func() { _, _ = e.Answer(t.Context(), paused.Run, yes) })
		start := time.Now()
		is(t, callplan.Done)(e.Wait(t.Context(), paused.Run))
		if waited := time.Since(start); waited < 91*time.Second || waited > 93*time.Second {
			t.Errorf("waited %v", waited)
		}
		errorIs(t, nil)(nil, e.WaitJobs(t.Context()))
		errorIs(t, state.ErrNotFound)(e.Wait(t.Context(), "other"))
	})
}

func TestSweepAndPrune(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newWorld().engine(t, callplan.Config{Expiry: time.Hour})
		asking := is(t, callplan.Suspended)(e.Run(t.Context(), copyScript, none))
		sleeping := is(t, callplan.Suspended)(e.Run(t.Context(), `await new Promise(ok => setTimeout(ok, 3600_000))`, none))
		equal(t, asking.Next(), time.Now().Add(time.Hour))
		time.Sleep(61 * time.Minute)
		errorIs(t, nil)(nil, errors.Join(e.Sweep(t.Context()), e.WaitJobs(t.Context())))
		is(t, callplan.Cancelled)(e.Show(t.Context(), asking.Run))
		is(t, callplan.Done)(e.Show(t.Context(), sleeping.Run))

		kept := is(t, callplan.Suspended)(e.Run(t.Context(), copyScript, none))
		time.Sleep(time.Minute)
		equal(t, len(must(e.Prune(t.Context(), time.Now()))(t)), 2)
		var left []string
		for summary, err := range e.Runs(t.Context()) {
			left = append(left, must(summary, err)(t).Run)
		}
		equal(t, left, []string{kept.Run})
	})
}

func TestACheckSeesOneSetOfTools(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	sets := []*tool.Set{e.Tools(), must(tool.NewSet())(t)}
	ctx, stop := context.WithCancel(t.Context())
	var swapping sync.WaitGroup
	defer swapping.Wait()
	defer stop()
	swapping.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_ = e.SetTools(sets[i%2])
		}
	})
	for range 500 {
		if result := must(e.Check(ctx, `await kv.set({key: "a", value: "b"})`, none))(t); result.Status == callplan.Valid {
			equal(t, len(result.Analysis.Tools), 1)
		}
	}
}

func TestSetTools(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Scripts: []callplan.ScriptTool{{Name: "my.copy", Source: copyScript}}})
	model := e.Model("")
	equal(t, e.Warnings(), nil)
	contains(t, model.Tools()[0].Description, "kv.get(", "my.copy(")

	clock := tool.Func("clock.now", "", func(context.Context, struct{}) (int, error) { return 12, nil })
	errorIs(t, nil)(nil, e.SetTools(must(tool.NewSet(clock.Tool))(t)))
	is(t, callplan.Invalid)(e.Run(t.Context(), copyScript, none))
	is(t, callplan.Done)(e.Run(t.Context(), "await clock.now()", callplan.Options{Yes: true}))
	contains(t, model.Tools()[0].Description, "clock.now(")
	contains(t, strings.Join(e.Warnings(), "\n"), `script tool "my.copy"`)
}

func TestNewRefuses(t *testing.T) {
	for want, config := range map[string]callplan.Config{
		"exposure": {Exposure: "all"},
		"rule 1":   {Policy: approve.Policy{Rules: []approve.Rule{{Tool: "*", When: "1 +", Then: approve.Deny}}}},
		"store":    {Fleet: &fleet{}},
		"my.self":  {Scripts: []callplan.ScriptTool{{Name: "my.self", Source: "await tools.my.self()"}}},
		"wildcard": {Scripts: []callplan.ScriptTool{{Name: "my.*", Source: "1"}}},
	} {
		if _, err := callplan.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

// A fleet is a worker in this process, which takes no run while it is down.
type fleet struct {
	worker *callplan.Engine
	down   bool
	busy   sync.WaitGroup
}

func (f *fleet) Wake(_ context.Context, run string) error {
	if !f.down {
		f.busy.Go(func() { _, _ = f.worker.Resume(context.Background(), run) })
	}
	return nil
}

func TestFleet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		here, there, store := newWorld(), newWorld(), state.NewMemory()
		workers := &fleet{worker: there.engine(t, callplan.Config{Store: store})}
		defer workers.busy.Wait()
		e := here.engine(t, callplan.Config{Store: store, Fleet: workers})
		var last exec.Event
		ctx := callplan.WithListener(t.Context(), func(event exec.Event) { last = event })

		paused := is(t, callplan.Suspended)(e.Run(ctx, copyScript, none))
		equal(t, last.State.Questions, 1)
		is(t, callplan.Done)(e.Answer(ctx, paused.Run, yes))
		equal(t, is(t, callplan.Suspended)(e.Undo(ctx, paused.Run, callplan.UndoOptions{})).Changes[0].Status, callplan.ChangeUndoing)

		paused = is(t, callplan.Suspended)(e.Run(ctx, `await mail.send({key: "x"})`, none))
		workers.down = true
		is(t, callplan.Running)(e.Answer(ctx, paused.Run, yes))
		workers.down = false
		is(t, callplan.Done)(e.Resume(ctx, paused.Run))
		equal(t, there.writes(), []string{"kv.set b a0", "mail.send x"})
		equal(t, here.calls(), nil)
	})
}

func TestListener(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		ctx := callplan.WithListener(t.Context(), func(event exec.Event) {
			if event.Call != nil {
				heard = append(heard, event.Call.Tool+" "+string(event.Call.Status))
			}
		})
		is(t, callplan.Done)(newWorld().engine(t, callplan.Config{}).Run(ctx, copyScript, callplan.Options{Yes: true}))
		synctest.Wait()
		equal(t, heard, []string{"kv.get running", "kv.get done", "kv.set running", "kv.set done"})
	})
}
