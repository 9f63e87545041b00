package callplan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func linesAndCodes(warnings []plan.Problem) []string {
	return append([]string(nil), lists.Map(warnings, func(w plan.Problem) string { return fmt.Sprint(w.Line, " ", w.Code) })...)
}

// differingAt gives crm.get, which has a rare answer for one id, and the usual one for any other.
func differingAt(id int, rare, usual string) tool.Tool {
	get := answering("crm.get", "")
	get.InputSchema = json.RawMessage(`{"type": "object", "properties": {"id": {"type": "number"}}}`)
	get.Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
		if string(call.Args) == fmt.Sprintf(`{"id":%d}`, id) {
			return json.RawMessage(rare), nil
		}
		return json.RawMessage(usual), nil
	}
	return get
}

func TestTheFirstScriptIsHeldToTheAnswersThatItGot(t *testing.T) {
	const page = "const page = await crm.list();\n"
	const neverEqual = `page.contacts.filter(c => c.id === "1")`
	for name, c := range map[string]struct {
		earlier, script string
		config          callplan.Config
		options         callplan.Options
		want            []string
	}{
		"done":                       {script: page + neverEqual, want: []string{"2 never-equal"}},
		"a right script":             {script: page + `return page.contacts.filter(c => c.id === 1).map(c => c.owner?.login)`},
		"past the error":             {script: page + "page.map(c => c.id)\n" + neverEqual, want: []string{"3 never-equal"}},
		"the cause of the error":     {script: page + `page.contacts.find(c => c.id === "1").id`, want: []string{"2 never-equal"}},
		"told by a hint":             {script: page + `return page.contacts.map(c => c.dueDate)`},
		"beside a hint":              {script: page + "return " + neverEqual + ".length + page.totl", want: []string{"2 never-equal"}},
		"beside the hint of a null":  {script: page + `return page.contacts.filter(c => c.owner < 1 || c.id === "1").length`, want: []string{"2 never-equal"}},
		"in a branch that never ran": {script: page + `if (page.total > 9) return page.totl`, want: []string{"2 unknown-field"}},
		"found at the start":         {script: page + "const none = [1].filter(n => { n });\n" + neverEqual, want: []string{"2 bad-callback", "3 never-equal"}},
		"in a lane":                  {script: "await Promise.all([1, 2].map(async () => {" + page + "return " + neverEqual + "}))", want: []string{"2 never-equal"}},
		"a dry run":                  {script: page + `await kv.set({key: "for " + page.contacts[0]})`, options: callplan.Options{DryRun: true}, want: []string{"2 object-as-value"}},
		"an owner's":                 {script: page + neverEqual, options: callplan.Options{Owner: "ann"}, want: []string{"2 never-equal"}},
		"strict":                     {script: page + neverEqual, options: callplan.Options{Strict: true}, want: []string{"2 never-equal"}},
		"no learning":                {script: page + neverEqual, config: callplan.Config{NoLearning: true}},
		"in an earlier helper":       {earlier: "function first(page) { return " + neverEqual + " }", script: page + "first(page)", options: callplan.Options{Session: "s"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			c.config.Tools = w.tools(t, contacts)
			e := w.engine(t, c.config)
			if c.earlier != "" {
				is(t, callplan.Done)(e.Run(t.Context(), c.earlier, c.options))
			}
			result := must(e.Run(t.Context(), c.script, c.options))(t)
			equal(t, linesAndCodes(result.Warnings), c.want)
			equal(t, must(e.Show(t.Context(), result.Run))(t).Warnings, result.Warnings)
		})
	}
}

func TestALateFindingStandsBesideTheQuestionUntilAnAnswerRefutesIt(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	get := differingAt(2, `{"id": 2, "name": "Bob", "nights": 2}`, `{"id": 1, "name": "Ann"}`)
	restarted := func() *callplan.Engine { return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, get)}) }
	paused := is(t, callplan.Suspended)(restarted().Run(t.Context(), `for (const id of [1, 2]) {
		const guest = await crm.get({id});
		await kv.set({key: guest.name, value: String(guest.nights + 1)});
		console.log(id) }`, callplan.Options{}))
	equal(t, linesAndCodes(paused.Warnings), []string{"3 unknown-field"})
	equal(t, w.writes(), nil)
	equal(t, must(restarted().Show(t.Context(), paused.Run))(t).Warnings, paused.Warnings)

	equal(t, is(t, callplan.Suspended)(restarted().Answer(t.Context(), paused.Run, yes)).Warnings, nil)
	done := is(t, callplan.Done)(restarted().Answer(t.Context(), paused.Run, yes))
	equal(t, done.Trail[:2], []state.Remark{{Kind: "log", Text: "1"}, {Kind: "log", Text: "2"}})
}

func TestAForeseenWriteIsHeldToTheAnswersThatTheLookGot(t *testing.T) {
	const script = "await kv.set({key: 'a'}); const c = await crm.get({pin: 'ab' + 'cd'});\nawait kv.set({key: 'b', value: 'due ' + c.dueDate})"
	for answer, want := range map[string][]string{
		`{"id": 1, "due_date": "a"}`:                            {"2 unknown-field"},
		`{"id": 1, "dueDate": "a"}`:                             nil,
		`{"id": 1, "due_date": "a", "abcd": 1}`:                 nil, // It has a secret.
		`{"due_date": "a", "items": [{"status": "cancelled"}]}`: {"2 unknown-field"},
		// These may be for want of the first write.
		`{"id": 1, "state": "draft"}`:    nil,
		`{"found": false}`:               nil,
		`{"status": 404, "title": "no"}`: nil,
		`"There is no such contact."`:    nil,
		`{}`:                             nil,
	} {
		t.Run(answer, func(t *testing.T) {
			w, get := newWorld(), answering("crm.get", answer)
			get.Secret = []string{"pin"}
			e := w.engine(t, callplan.Config{Tools: w.tools(t, get), Foresight: true})
			paused := is(t, callplan.Suspended)(e.Run(t.Context(), script, callplan.Options{}))
			equal(t, []any{linesAndCodes(paused.Warnings), len(paused.Foreseen), len(w.writes())}, []any{want, 1, 0})
			equal(t, len(must(e.Shapes(t.Context()))(t)), 0)
		})
	}
}

func TestARealAnswerWithdrawsAFindingThatRestsOnALook(t *testing.T) {
	w, get := newWorld(), answering("crm.get", "")
	get.Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
		if strings.Contains(w.state(), "a=1") {
			return json.RawMessage(`{"id": 1, "tags": ["a"]}`), nil
		}
		return json.RawMessage(`{"id": 1, "tags": "none"}`), nil
	}
	e := w.engine(t, callplan.Config{Tools: w.tools(t, get), Foresight: true})
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), `await kv.set({key: "a", value: "1"}); return (await crm.get()).tags.map(tag => tag)`, callplan.Options{}))
	equal(t, linesAndCodes(paused.Warnings), []string{"1 not-a-list"})
	equal(t, is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, yes)).Warnings, nil)
}

func TestALateFindingLeadsToAMend(t *testing.T) {
	w := newWorld()
	model := w.engine(t, callplan.Config{Tools: w.tools(t, contacts), Policy: allow("*")}).Model("")
	const script = `await kv.set({key: "a"}); return (await crm.list()).contacts.filter(c => c.id === %s).length`
	first := execute(t, model, fmt.Sprintf(script, `"1"`))
	contains(t, first.Text, "done", "Warning: 1:", "never-equal", "execute it with mend")
	mended := model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": fmt.Sprintf(script, "1"), "mend": first.Result.Run}))(t))
	equal(t, []any{string(mended.Result.Output), len(mended.Result.Warnings), len(w.writes())}, []any{"1", 0, 1})
}

func TestACheckAgainKeepsTheWarningsThatItCannotFind(t *testing.T) {
	w, store, in := newWorld(), state.NewMemory(), callplan.Options{Session: "s"}
	giving := func(answer string) *callplan.Engine {
		return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, answering("crm.get", answer))})
	}
	is(t, callplan.Done)(giving(`{"id": 1, "due_date": "a"}`).Run(t.Context(), "await crm.get(); var seen = 1\nasync function due() { return (await crm.get()).dueDate }", in))
	wider := giving(`{"id": 1, "due_date": "a", "more": 1}`)
	const script = "var seen = seen || 0\nawait due()"
	before := is(t, callplan.Valid)(wider.Check(t.Context(), script, in)).Warnings
	equal(t, linesAndCodes(before), []string{"1 reset-variable", "2 unknown-field"})
	equal(t, is(t, callplan.Done)(wider.Run(t.Context(), script, in)).Warnings, before)
}

func TestAFindingIsTheSameAfterARestart(t *testing.T) {
	const script = `await kv.set({key: "a"});
		const page = await crm.list(), none = [1].filter(n => { n });
		await kv.set({
			key: "b",
			value: "for " + page.contacts[0] })`
	w, store := newWorld(), state.NewMemory()
	restarted := func() *callplan.Engine {
		return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, contacts)})
	}
	run := is(t, callplan.Suspended)(restarted().Run(t.Context(), script, callplan.Options{})).Run
	late := is(t, callplan.Suspended)(restarted().Answer(t.Context(), run, yes)).Warnings
	equal(t, linesAndCodes(late), []string{"2 bad-callback", "5 object-as-value"})
	equal(t, late, is(t, callplan.Valid)(restarted().Check(t.Context(), script, callplan.Options{})).Warnings)
}

func TestALateFindingIsNotMadeOfASample(t *testing.T) {
	rows := strings.Repeat(`{"id": 1, "name": "a"},`, 500) + `{"id": 2, "name": "b", "nights": 2}`
	get := differingAt(20, `{"id": 2, "name": "b", "nights": 2}`, `{"id": 1, "name": "a"}`)
	for _, script := range []string{
		`return (await crm.rows()).map(row => [row.name, row.nights]).length`,
		`for (let id = 1; id <= 20; id++) console.log((await crm.get({id})).nights)`,
	} {
		w := newWorld()
		e := w.engine(t, callplan.Config{Tools: w.tools(t, get, answering("crm.rows", "["+rows+"]"))})
		equal(t, is(t, callplan.Done)(e.Run(t.Context(), script, callplan.Options{})).Warnings, nil)
		equal(t, is(t, callplan.Valid)(e.Check(t.Context(), script, callplan.Options{})).Warnings, nil)
	}
}

func TestALateFindingAndTheRestOfItsRun(t *testing.T) {
	const page = `const page = await crm.list();`
	open := func(t *testing.T, more ...tool.Tool) *callplan.Engine {
		w := newWorld()
		return w.engine(t, callplan.Config{Tools: w.tools(t, append(more, contacts)...)})
	}
	t.Run("a job's question has it", func(t *testing.T) {
		e := open(t)
		job := is(t, callplan.Done)(e.Run(t.Context(), page+`kv.set({key: "for " + page.contacts[0].owner}); return 1`, callplan.Options{})).Jobs[0].Run
		equal(t, e.WaitJobs(t.Context()), nil)
		equal(t, linesAndCodes(is(t, callplan.Suspended)(e.Show(t.Context(), job)).Warnings), []string{"1 object-as-value"})
	})
	t.Run("it does not rest on input that was replaced", func(t *testing.T) {
		e := open(t)
		run := is(t, callplan.Suspended)(e.Run(t.Context(), `await kv.set({key: "a"});`+page+`return page.contacts.filter(c => c.id === input.id).length`,
			callplan.Options{Input: json.RawMessage(`{"id": "1"}`)})).Run
		equal(t, e.SetInput(t.Context(), run, json.RawMessage(`{"id": 1}`)), nil)
		equal(t, is(t, callplan.Done)(e.Answer(t.Context(), run, yes)).Warnings, nil)
	})
	t.Run("it hides a secret", func(t *testing.T) {
		put := answering("vault.put", `1`)
		put.Hints, put.Secret = nil, []string{"password"}
		e := open(t, put, answering("vault.list", `{"hunterpass": {"id": 1}, "count": 1, "name": "n"}`))
		paused := is(t, callplan.Suspended)(e.Run(t.Context(), `const r = await vault.list(); await vault.put({password: "hunter" + "pass", n: r.nmae})`, callplan.Options{}))
		contains(t, fmt.Sprint(paused.Warnings), "{ [secret], count, name }")
	})
	t.Run("a test of an error beside one of success draws none", func(t *testing.T) {
		const script = `const r = await dns.get(); if (r.error || r.success === false) return 1`
		equal(t, is(t, callplan.Done)(open(t, answering("dns.get", `{"success": true, "errors": []}`)).Run(t.Context(), script, callplan.Options{})).Warnings, nil)
	})
	t.Run("a cursor that was only seen as false draws none", func(t *testing.T) {
		last := answering("crm.last", `{"rows": [1], "next_cursor": false}`)
		last.InputSchema = json.RawMessage(`{"type": "object", "properties": {"cursor": {"type": "string"}}}`)
		equal(t, is(t, callplan.Done)(open(t, last).Run(t.Context(), `let cursor; do cursor = (await crm.last({cursor})).next_cursor; while (cursor)`, callplan.Options{})).Warnings, nil)
	})
}

func TestAWarningOutlastsTheShapeThatItRestsOn(t *testing.T) {
	const script = "const c = await crm.get(); await kv.set({key: 'a'});\nawait kv.set({key: 'b', value: 'is ' + c.dueDate + input.Name})"
	get := answering("crm.get", `{"id": 1, "due_date": "a"}`)
	changed := get
	changed.Description = "Now gives other fields."
	for name, meanwhile := range map[string]func(e *callplan.Engine, w *world, run string) error{
		"shapes are forgotten": func(e *callplan.Engine, _ *world, _ string) error {
			return e.ForgetShapes(t.Context(), must(e.Shapes(t.Context()))(t)...)
		},
		"the tool changes": func(e *callplan.Engine, w *world, _ string) error { return e.SetTools(w.tools(t, changed)) },
		"the input is replaced": func(e *callplan.Engine, _ *world, run string) error {
			return e.SetInput(t.Context(), run, []byte(`{"name": "b"}`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			e := w.engine(t, callplan.Config{Tools: w.tools(t, get)})
			paused := is(t, callplan.Suspended)(e.Run(t.Context(), script, callplan.Options{Input: []byte(`{"name": "a"}`)}))
			equal(t, linesAndCodes(paused.Warnings), []string{"2 unknown-field", "2 unknown-field"})
			equal(t, meanwhile(e, w, paused.Run), nil)
			shapes := must(e.Shapes(t.Context()))(t)
			equal(t, is(t, callplan.Suspended)(e.Answer(t.Context(), paused.Run, yes)).Warnings, paused.Warnings)
			equal(t, must(e.Shapes(t.Context()))(t), shapes) // Its old answer is not learned again.
		})
	}
}

func TestAQuestionHasWhatAnotherRunLearnedMeanwhile(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, contacts)})
	run := is(t, callplan.Suspended)(e.Run(t.Context(), `await kv.set({key: "a"}); await kv.set({key: "for " + (await crm.list()).contacts[0]})`, callplan.Options{})).Run
	is(t, callplan.Done)(e.Run(t.Context(), `await crm.list()`, callplan.Options{}))
	equal(t, linesAndCodes(is(t, callplan.Suspended)(e.Answer(t.Context(), run, yes)).Warnings), []string{"1 object-as-value"})
}

func TestAnOwnersFirstAnswerAddsToTheSharedShape(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	giving := func(answer string) *callplan.Engine {
		return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, answering("crm.get", answer))})
	}
	const script = `const c = await crm.get(); await kv.set({key: "due " + c.due_date})`
	is(t, callplan.Suspended)(giving(`{"id": 1, "name": "a", "due_date": "b"}`).Run(t.Context(), script, callplan.Options{}))
	equal(t, is(t, callplan.Suspended)(giving(`{"id": 1, "name": "a"}`).Run(t.Context(), script, callplan.Options{Owner: "ann"})).Warnings, nil)
}

func TestAnAnswerOfAnotherFormWithdrawsAWarning(t *testing.T) {
	for name, c := range map[string]struct{ first, then, script string }{
		"a list":         {`{"data": {"id": 1}}`, `{"data": [{"id": 1}]}`, `return (await crm.get()).data.map(x => x.id)`},
		"a rare absence": {`[{"id": 1, "tags": []}]`, "[" + strings.Repeat(`{"id": 1, "tags": []},`, 150) + `{"id": 2}]`, `return (await crm.get()).filter(x => !x.tags)`},
	} {
		t.Run(name, func(t *testing.T) {
			w, store := newWorld(), state.NewMemory()
			giving := func(answer string) *callplan.Engine {
				return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, answering("crm.get", answer))})
			}
			is(t, callplan.Done)(giving(c.first).Run(t.Context(), `await crm.get()`, callplan.Options{}))
			equal(t, len(is(t, callplan.Valid)(giving(c.then).Check(t.Context(), c.script, callplan.Options{})).Warnings), 1)
			equal(t, is(t, callplan.Done)(giving(c.then).Run(t.Context(), c.script, callplan.Options{})).Warnings, nil)
		})
	}
}

func TestARecordMayJoinItsOwnList(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, answering("chat.get", `{"id": 1, "text": "a", "replies": [{"id": 2, "text": "b"}]}`))})
	equal(t, is(t, callplan.Done)(e.Run(t.Context(), `const r = await chat.get(); return r.replies.concat(r).length`, callplan.Options{})).Warnings, nil)
}
