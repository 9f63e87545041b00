package callplan_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const (
	unawaited = `const a = kv.get({key: "a"});` + "\n" + `await kv.set({key: "b", value: a.length + "!"})`
	doubtful  = `await kv.set({key: "b", value: "1"}); return new Set([1])`
)

func TestExecuteHoldsBackAScriptThatWritesAndIsSureToGoWrong(t *testing.T) {
	w := newWorld()
	model := w.engine(t, callplan.Config{Policy: allow("*")}).Model("")
	with := func(script, option string) callplan.Reply {
		return model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": script, option: true}))(t))
	}

	held := execute(t, model, unawaited+"; return new Set()")
	contains(t, held.Text, "nothing was called", "anyway: true", "1:11 missing-await", "Warning: 2:")
	equal(t, held.IsError, true)
	equal(t, w.calls(), nil)

	contains(t, with(unawaited, "dryRun").Text, "dry run", "Warning: 1:11 missing-await")
	contains(t, execute(t, model, `return kv.get({key: "a"}).length`).Text, "done", "Warning: 1:8 missing-await")
	equal(t, w.writes(), nil)

	contains(t, with(unawaited, "anyway").Text, "done", "Warning: 1:11 missing-await")
	contains(t, execute(t, model, doubtful).Text, "done", "lost-in-json")
	equal(t, w.writes(), []string{"kv.set b undefined!", "kv.set b 1"})

	if text := execute(t, model, `await kv.set({keys: "b"})`).Text; strings.Contains(text, "anyway") {
		t.Errorf("a script that cannot run is offered a way to: %s", text)
	}
}

func TestARefusalComesWithTheScriptsOtherMistakes(t *testing.T) {
	const rest = "\nconst a = kv.get({key: 'a'})\nawait kv.set({key: a.length + '!'})"
	for first, want := range map[string]struct{ problems, warnings []string }{
		`await kv.set({keys: "b"})`:                                     {[]string{"1 missing-argument", "1 bad-argument"}, []string{"2 missing-await"}},
		"await kv.set({key: 1})\nawait kv.set({key: 1})":                {[]string{"1 bad-argument"}, []string{"3 missing-await"}},
		`await kv.sett({key: "b"})`:                                     {[]string{"1 unknown-tool"}, []string{"2 missing-await"}},
		`await kv.set({key: 1}); await kv.set({key: [input.a]})`:        {[]string{"1 bad-argument", "1 bad-argument"}, []string{"2 missing-await"}},
		`await kv.set({key: 1}); const b = [1]; await kv.set({key: b})`: {[]string{"1 bad-argument"}, []string{"1 argument-shape", "2 missing-await"}},
		`await fetch("a"); await kv.set({key: 1})`:                      {[]string{"1 ambient-io", "1 bad-argument"}, nil}, // Its plan has a gap.
	} {
		t.Run(first, func(t *testing.T) {
			w := newWorld()
			e := w.engine(t, callplan.Config{Policy: allow("*")})
			for _, try := range []func(context.Context, string, callplan.Options) (*callplan.Result, error){e.Check, e.Run} {
				refused := is(t, callplan.Invalid)(try(t.Context(), first+rest, callplan.Options{Session: "s"}))
				equal(t, [][]string{linesAndCodes(refused.Problems), linesAndCodes(refused.Warnings)}, [][]string{want.problems, want.warnings})
			}
			reply := e.Model("").Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": first + rest, "anyway": true}))(t))
			equal(t, []any{strings.Contains(reply.Text, "missing-await"), reply.IsError, w.calls()}, []any{want.warnings != nil, true, []string(nil)})
		})
	}
}

func TestARefusalComesWithTheMistakesAboutAScriptTool(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{Scripts: []callplan.ScriptTool{{Name: "scripts.page", Source: `return {rows: [1]}`}}})
	refused := is(t, callplan.Invalid)(e.Check(t.Context(), "await kv.set({key: 1})\nreturn (await scripts.page({})).map(String)", callplan.Options{}))
	equal(t, linesAndCodes(refused.Warnings), []string{"2 not-a-list"})
}

func TestARefusedPlanComesWithItsOtherMistakes(t *testing.T) {
	const source = `{"version": 1, "steps": [{"id": "a", "call": "kv.get", "args": {"key": 1}}, {"id": "b", "let": "a.map(fn(x, x))"}]}`
	refused := is(t, callplan.Invalid)(newWorld().engine(t, callplan.Config{}).Check(t.Context(), source, callplan.Options{}))
	equal(t, [][]string{linesAndCodes(refused.Problems), linesAndCodes(refused.Warnings)}, [][]string{{"1 bad-argument"}, {"1 not-a-list"}})
}

// The counter already includes the two writes, which a mend would also take for its own next two.
func TestAMendThatReadsWhatItsRunLeftIsHeldBack(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Policy: allow("*")})
	model := e.Model("")
	mend := func(run callplan.Reply, script string) callplan.Reply {
		return model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": script, "mend": run.Result.Run}))(t))
	}
	const rest = `for (; sent < most; sent++) await kv.set({key: "a", value: "1"}); return sent`
	execute(t, model, `const most = 4`)
	failed := execute(t, model, `let sent = 0; for (; ; sent++) { if (sent == most / 2) throw Error(); await kv.set({key: "a", value: "1"}) }`)
	contains(t, failed.Text, "from the variables that this run began with")
	contains(t, mend(failed, rest).Text, "nothing was called", "anyway: true", "1:8 left-variable: `sent` may hold what run "+failed.Result.Run)

	look := execute(t, model, `const copy = []; copy.push(sent)`)
	execute(t, model, `const unrelated = 1`)
	contains(t, mend(failed, rest).Text, "left-variable")
	contains(t, mend(failed, `await kv.set({key: "a", value: "" + copy})`).Text, "left-variable")

	if _, err := e.Delete(t.Context(), look.Result.Run); err != nil {
		t.Fatal(err)
	}
	contains(t, mend(failed, rest).Text, "left-variable")

	again := mend(failed, `throw Error(unrelated)`)
	contains(t, again.Text, "mend: \""+again.Result.Run)
	contains(t, mend(again, rest).Text, "left-variable")
	equal(t, len(w.writes()), 2)
	contains(t, mend(again, "let sent = 0; "+rest).Text, "done", "Result:\n4")
	equal(t, len(w.writes()), 2)
}

func TestAMendIsHeldBackIfItWouldLoseALaterChange(t *testing.T) {
	for between, held := range map[string]bool{`key = "b"`: true, `const key = "b"`: true, `const all = []; all.push(key, tries)`: false, `return key`: false} {
		model := newWorld().engine(t, callplan.Config{Policy: allow("*")}).Model("")
		execute(t, model, `let key = "a", tries = 0`)
		const work = `tries++; await kv.set({key, value: "1"});`
		failed := execute(t, model, work+`throw Error()`)
		execute(t, model, between)
		reply := model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": work, "mend": failed.Result.Run}))(t))
		if strings.Contains(reply.Text, "a later script may have changed `key`") != held || reply.IsError != held {
			t.Errorf("after %s:\n%s", between, reply.Text)
		}
	}
}

func TestAMendIsOfferedForTheRunThatStartedAJob(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{Policy: allow("*")})
	model := e.Model("")
	started := execute(t, model, `kv.set({key: "b", value: "1"}); return new Set([1])`)
	contains(t, started.Text, "mend: \""+started.Result.Run)
	job := is(t, callplan.Done)(e.Wait(t.Context(), started.Result.Jobs[0].Run))
	contains(t, model.Reply(t.Context(), job).Text, "mend: \""+started.Result.Run+"\"")
	held := model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": `await kv.set({key: "a"})`, "mend": job.Run}))(t))
	contains(t, held.Text, "nothing was called", "mends-job", "mend run "+started.Result.Run)
}

func TestAJobHasTheFindingsOfItsScript(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	result := is(t, callplan.Done)(e.Run(t.Context(), `kv.set({key: "b", value: "1"}); return new Set([1])`, callplan.Options{}))
	equal(t, is(t, callplan.Suspended)(e.Show(t.Context(), result.Jobs[0].Run)).Warnings, result.Warnings)
	equal(t, len(result.Warnings), 1)
}

func TestExecuteRunsAScriptWhoseLocaleComesLate(t *testing.T) {
	w := newWorld()
	model := w.engine(t, callplan.Config{Policy: allow("*")}).Model("")
	reply := execute(t, model, `for (const key of "de fr".split(" ")) await kv.set({key, value: (0.5).toLocaleString(key)})`)
	contains(t, reply.Text, "done", "late-locale")
	equal(t, w.writes(), []string{"kv.set de 0,5", "kv.set fr 0,5"})
}

func TestALateLocaleIsFoundAroundAScriptTool(t *testing.T) {
	const write, format = `await kv.set({key: "a"});`, `return (0.5).toLocaleString(input.locale)`
	e := newWorld().engine(t, callplan.Config{Scripts: []callplan.ScriptTool{{Name: "my.write", Source: write}, {Name: "my.format", Source: format}}})
	for script, want := range map[string]int{
		`await my.write({});` + format:         1,
		write + `return my.format(input)`:      1,
		`await my.format(input);` + write:      0,
		`await my.write({}); return input.any`: 0,
	} {
		warnings := must(e.Check(t.Context(), script, callplan.Options{}))(t).Warnings
		if len(warnings) != want || want > 0 && warnings[0].Code != "late-locale" {
			t.Errorf("%s: %v", script, warnings)
		}
	}
}

func TestStrictRefusesOnAnyFinding(t *testing.T) {
	w, strict := newWorld(), callplan.Options{Strict: true, Yes: true}
	e := w.engine(t, callplan.Config{})
	contains(t, is(t, callplan.Invalid)(e.Check(t.Context(), doubtful, strict)).Err().Error(), "lost-in-json")
	contains(t, is(t, callplan.Invalid)(e.Run(t.Context(), doubtful, strict)).Err().Error(), "lost-in-json")
	is(t, callplan.Invalid)(e.Start(t.Context(), doubtful, strict))
	is(t, callplan.Invalid)(e.RunPlan(t.Context(), must(e.Compile(t.Context(), doubtful, strict))(t), strict))
	equal(t, w.calls(), nil)
	is(t, callplan.Done)(e.Run(t.Context(), `await kv.set({key: "b", value: "1"})`, strict))
}

func TestTheInputIsCheckedByItsShape(t *testing.T) {
	const input = `{"user_id": 7, "tags": ["a"], "page": {"rows": [{"id": 1}]}}`
	e := newWorld().engine(t, callplan.Config{})
	for script, want := range map[string]string{
		`return input.userId`:                                                   "user_id",
		`const { tag } = input; return tag`:                                     "tags",
		`return input.page.map(row => row.id)`:                                  "input.page.rows",
		`return input.tags.split(",")`:                                          "wrong-method",
		`return [input.user_id, input.limit ?? 10, input.later?.code]`:          "",
		`return Array.isArray(input.tags) ? input.tags : input.tags.split(",")`: "",
	} {
		found := is(t, callplan.Valid)(e.Check(t.Context(), script, callplan.Options{Input: json.RawMessage(input)})).Warnings
		if want == "" {
			equal(t, len(found), 0)
			continue
		}
		contains(t, plan.Problems(found).Error(), want)
		equal(t, found[0].Sure, false)
		equal(t, len(is(t, callplan.Valid)(e.Check(t.Context(), script, callplan.Options{})).Warnings), 0)
	}

	valid := must(e.Compile(t.Context(), `return input.userId.toFixed()`, callplan.Options{}))(t)
	equal(t, len(is(t, callplan.Done)(e.RunPlan(t.Context(), valid, callplan.Options{Input: json.RawMessage(`{"userId": 7}`)})).Warnings), 0)
	failed := is(t, callplan.Failed)(e.RunPlan(t.Context(), valid, callplan.Options{Input: json.RawMessage(input)}))
	contains(t, plan.Problems(failed.Warnings).Error(), "user_id")
	mend := is(t, callplan.Done)(e.Run(t.Context(), `return input.userID`, callplan.Options{Mend: failed.Run}))
	contains(t, plan.Problems(mend.Warnings).Error(), "user_id")
}

func TestEveryRunGetsItsWarningsAndKeepsThem(t *testing.T) {
	const reads = `await kv.get({key: "a"}); return new Set([1])`
	for name, c := range map[string]struct {
		script  string
		options callplan.Options
		policy  approve.Policy
		status  callplan.Status
	}{
		"no call":          {script: `return new Set([1])`, status: callplan.Done},
		"a write":          {script: doubtful, options: callplan.Options{Yes: true}, status: callplan.Done},
		"an id":            {script: reads, options: callplan.Options{ID: "r"}, status: callplan.Done},
		"a question":       {script: doubtful, status: callplan.Suspended},
		"a read that asks": {script: reads, policy: approve.Policy{Rules: []approve.Rule{{Tool: "kv.get", Then: approve.Ask}}}, status: callplan.Suspended},
		"failed":           {script: `return kv.get({key: "a"}).trim()`, status: callplan.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			e := newWorld().engine(t, callplan.Config{Policy: c.policy})
			run := is(t, c.status)(e.Run(t.Context(), c.script, c.options))
			equal(t, len(run.Warnings), 1)
			equal(t, is(t, c.status)(e.Show(t.Context(), run.Run)).Warnings, run.Warnings)
		})
	}
}

func TestALoadedPlanIsCheckedAgainOnlyWhenMoreIsKnown(t *testing.T) {
	ctx, e := t.Context(), must(callplan.New(callplan.Config{Tools: must(tool.NewSet(contacts))(t)}))(t)
	valid := must(e.Compile(ctx, `return (await crm.list()).totals`, callplan.Options{}))(t)
	for _, want := range []int{0, 1, 1} {
		equal(t, len(is(t, callplan.Done)(e.RunPlan(ctx, valid, callplan.Options{})).Warnings), want)
	}
	seen := plan.Seen{Answers: map[string]json.RawMessage{"crm.list": must(e.Shapes(ctx))(t)[0].Schema}}
	if allocations := testing.AllocsPerRun(1, func() { _ = valid.Findings(seen) }); allocations > 10 {
		t.Errorf("a check that was made before takes %v allocations", allocations)
	}
}

func TestFindingsStayWithTheRunButNotWithItsMend(t *testing.T) {
	ctx, store := t.Context(), state.NewMemory()
	e := newWorld().engine(t, callplan.Config{Store: store})
	run := is(t, callplan.Suspended)(e.Run(ctx, unawaited, callplan.Options{}))
	toolless := must(callplan.New(callplan.Config{Store: store}))(t)
	equal(t, is(t, callplan.Suspended)(toolless.Show(ctx, run.Run)).Warnings, run.Warnings)
	equal(t, len(is(t, callplan.Failed)(e.Answer(ctx, run.Run, state.Answer{Choice: state.Deny})).Warnings), 1)
	mended := strings.Replace(unawaited, "kv.get", "await kv.get", 1)
	equal(t, is(t, callplan.Done)(e.Run(ctx, mended, callplan.Options{Mend: run.Run, Yes: true})).Warnings, nil)
}

func TestAScriptToolGivesItsShapeAndKeepsItsOwnMistakes(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{Scripts: []callplan.ScriptTool{
		{Name: "my.pair", Source: `const a = await kv.get({key: "a"}); console.log(a.text); return {values: [a]}`},
	}})
	checked := is(t, callplan.Valid)(e.Check(t.Context(), "const pair = await my.pair({});\nreturn pair.map(x => x)", callplan.Options{}))
	equal(t, len(checked.Warnings), 2)
	contains(t, checked.Warnings[0].String(), "1:20 in-script-tool", "my.pair", `"text"`)
	contains(t, checked.Warnings[1].String(), "2:13 not-a-list", "`pair.values`")
}

func TestTheFindingsOfAScriptToolStandBesideItsCallersQuestion(t *testing.T) {
	const greet = "const {contacts} = await crm.list();\nfor (const c of contacts) await kv.set({key: `${c}`})"
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, contacts), Scripts: []callplan.ScriptTool{
		{Name: "my.greet", Source: greet}, {Name: "my.all", Source: `await tools.my.greet({})`}, {Name: "my.own", Source: `return input.name.trim()`},
	}})
	is(t, callplan.Done)(e.Run(t.Context(), `await crm.list()`, callplan.Options{}))
	for _, script := range []string{"note('a');\nawait tools.my.greet({}); await tools.my.greet({})", "note('a');\nawait tools.my.all({})"} {
		paused := execute(t, e.Model(""), script).Result
		equal(t, []any{paused.Status, len(paused.Warnings)}, []any{callplan.Suspended, 1})
		told := paused.Warnings[0]
		equal(t, []any{told.Code, told.Line, told.Sure}, []any{"in-script-tool", 2, false})
		contains(t, told.Message, "my.greet may have a mistake on its line 2: `c` was seen to be")
		equal(t, is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, state.Answer{Choice: state.ForRun})).Warnings, paused.Warnings)
	}
	own := is(t, callplan.Done)(e.Run(t.Context(), `return tools.my.own({name: input.who})`, callplan.Options{Input: json.RawMessage(`{"who": "a"}`)}))
	equal(t, own.Warnings, nil)
}
