package callplan_test

import (
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/state"
)

// Each case is the scripts of a session. The reply to the last has the text, or else no warning.
func TestAScriptIsToldWhereItsSessionDiffersFromAConsole(t *testing.T) {
	const write, split = `await kv.set({key: "a"});`, `const all = [{id: 1}, {id: 2}], some = all.slice(1), ids = [1]`
	const stale = "as an earlier script left them, and show nothing that this run did: "
	for name, c := range map[string]struct {
		scripts []string
		want    string
	}{
		"a search in another copy":         {[]string{split, write + `return all.filter(x => !some.includes(x))`}, "anyway: true.\n1:55 separate-copies"},
		"a Set of another copy":            {[]string{split, `const set = new Set(some); return all.filter(x => set.has(x))`}, "separate-copies"},
		"an object of another copy":        {[]string{split, `return all.indexOf(all.find(x => x === some[0]))`}, "separate-copies"},
		"a search in the same copy":        {[]string{split, `const part = all.slice(1); return all.filter(x => part.includes(x) && ids.includes(x.id))`}, ""},
		"a copy that was added to":         {[]string{split, `some.push(all[0]); return all.filter(x => some.includes(x))`}, ""},
		"a var with a default":             {[]string{`var done = [1]`, `var done = done || [];` + write}, "anyway: true.\n1:5 reset-variable"},
		"a var behind typeof":              {[]string{`var done = [1]`, `if (typeof done === "undefined") { var done = [] }`}, "reset-variable"},
		"a bare var":                       {[]string{`var done = [1]`, `var done; do { done = !done } while (!done)`}, ""},
		"a var of a loop":                  {[]string{`var k = 1, i = 1, a = 1`, `for (var k in {}) k; for (var i = 0; i < 1; i++) i; var {a} = {a: i}`}, ""},
		"a search in a Set of the session": {[]string{split + `, seen = new Set(some)`, `return all.filter(x => seen.has(x))`}, "separate-copies"},
		"a field is compared too":          {[]string{split, `return all.filter(x => x === some[0] || x.id === some[0].id)`}, ""},
		"a helper that is only used":       {[]string{`const f = () => 1; return f()`, `f(); await crm.list()`}, ""},
		"a variable that misses a write":   {[]string{`const sent = []`, write + `await kv.set({key: "locked"}); sent.push(1)`}, "sent. They may not show all the writes that it made."},
		"a var that is set first":          {[]string{`var a = 1, b = 1, c = 1`, `var a = 2, b; b = a; for (var c of [b]) a += c; return a`}, ""},
		"a var of a function":              {[]string{`var n = 1`, `const f = () => { var n = n || 2; return n }; return f()`}, ""},
		"a Map as an object":               {[]string{`const m = new Map([[1, 2]])`, `return Object.keys(m)`}, "wrong-method"},
		"a Set as JSON":                    {[]string{`const s = new Set([1])`, `return {s}`}, "lost-in-json"},
		"a Map and a Set as they are":      {[]string{`const m = new Map([[1, {a: 1}]]), s = new Set("a")`, `m.set(2, s); return [m.get(1).a, [...m.keys()][0] + m.size, s.has("a"), [...s][0].length]`}, ""},
		"a match":                          {[]string{`const m = "ab".match(/(?<x>a)/)`, `return [m.groups.x, m.index]`}, ""},
		"a declaration that failed":        {[]string{`const r = 1, s = 1`, `const s = 2, r = await kv.set({key: "locked"}), t = 3`}, stale + "r\n"},
		"a run that is stopped":            {[]string{`const sent = []; function f() {}`, write + `sent.push(1); function f() { return 1 } await crm.list()`}, stale + "f, sent\n"},
		"one that only read":               {[]string{`const sent = []`, `await kv.get({key: "" + sent}); await crm.list()`}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, model := hintedModel(t, state.Limits{ResultBytes: 50})
			var text string
			for _, script := range c.scripts {
				text = execute(t, model, script).Text + "\n"
			}
			if contains(t, text, c.want); c.want == "" && (strings.Contains(strings.ToLower(text), "warn") || strings.HasPrefix(text, "invalid")) {
				t.Errorf("nothing is wrong:\n%s", text)
			}
		})
	}
}

func TestACancelledRunSaysWhatItDidNotKeep(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	is(t, callplan.Done)(e.Run(t.Context(), `const sent = [], r = 1`, callplan.Options{Session: "s"}))
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), `sent.push(1); const r = 2, fresh = 3; await waitForEvent("go")`, callplan.Options{Session: "s"}))
	contains(t, is(t, callplan.Cancelled)(e.Cancel(t.Context(), paused.Run)).Trail[0].Text, "nothing that this run did: r, sent")
}

func TestAPausedRunDoesNotPutBackWhatItOnlyRead(t *testing.T) {
	const pause = `await waitForEvent("go");`
	for name, c := range map[string]struct{ paused, told, after string }{
		"it changes another value": {`const out = [];` + pause + `out.push(sent.length)`, "", "401"},
		"it changes the same":      {pause + `sent.pop()`, "now have this run's values: sent", "399"},
		"it returns the old value": {pause + `return sent`, "in the variable result_", "401"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newWorld().engine(t, callplan.Config{Limits: state.Limits{ReplyCharacters: 2000}})
			run := func(script string) *callplan.Result {
				return must(e.Run(t.Context(), script, callplan.Options{Session: "s"}))(t)
			}
			run(`const sent = Array(400).fill("an id")`)
			paused := run(c.paused)
			run(`sent.push("new")`)
			text := e.Model("s").Reply(t.Context(), is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, state.Answer{Key: paused.Questions[0].Key, Choice: state.Supply}))).Text
			contains(t, text, c.told)
			equal(t, []any{strings.Contains(text, "this run's values"), string(run(`return sent.length`).Output)}, []any{strings.Contains(c.told, "this run's values"), c.after})
		})
	}
}

func TestAMendTakesBackWhatItsChainDidToAVariable(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{Policy: allow("*")})
	run := func(script, mend string) *callplan.Result {
		return must(e.Run(t.Context(), script, callplan.Options{Session: "s", Mend: mend}))(t)
	}
	const start = `queue.push(1); await kv.set({key: "a"});`
	run(`const queue = []`, "")
	second := run(start+`await waitForEvent("never")`, run(start+`null.x`, "").Run).Run
	is(t, callplan.Cancelled)(e.Cancel(t.Context(), second))
	run(start+`queue.pop()`, second)
	equal(t, string(run(`return queue`, "").Output), "[]")
}

func TestAVariableThatAnAnswerLeftAloneHasItAsASource(t *testing.T) {
	for name, meanwhile := range map[string]string{"by itself": `return 1`, "beside another script": `to = "chief"`} {
		t.Run(name, func(t *testing.T) {
			e := newWorld().engine(t, callplan.Config{Policy: approve.Policy{Rules: []approve.Rule{
				{Tool: "kv.set", When: `"kv.get" in sources.value`, Then: approve.Ask}, {Tool: "*", Then: approve.Allow},
			}}})
			options := callplan.Options{Session: "s"}
			is(t, callplan.Done)(e.Run(t.Context(), `let to = "boss"`, options))
			paused := is(t, callplan.Suspended)(e.Run(t.Context(), `await waitForEvent("go"); if (await kv.get({key: "a"}) == "other") to = "team"`, options))
			is(t, callplan.Done)(e.Run(t.Context(), meanwhile, options))
			is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, state.Answer{Key: paused.Questions[0].Key, Choice: state.Supply}))
			is(t, callplan.Suspended)(e.Run(t.Context(), `await kv.set({key: "a", value: to})`, options))
		})
	}
}

func TestAPausedRunIsToldIfItsAssignmentIsLost(t *testing.T) {
	const pause = `await waitForEvent("go");`
	for paused, isTold := range map[string]bool{
		pause + `mode = "idle"`: true,
		pause + `return mode`:   false,
		pause + `{ let mode; mode = 1; note("" + mode) } return mode`: false,
	} {
		e := newWorld().engine(t, callplan.Config{})
		run := func(script string) *callplan.Result {
			return must(e.Run(t.Context(), script, callplan.Options{Session: "s"}))(t)
		}
		run(`let mode = "idle"`)
		waiting := run(paused)
		run(`mode = "busy"`)
		done := is(t, callplan.Done)(e.Answer(t.Context(), waiting.Run, state.Answer{Key: waiting.Questions[0].Key, Choice: state.Supply}))
		text := e.Model("s").Reply(t.Context(), done).Text
		equal(t, []any{strings.Contains(text, "as it found them: mode"), string(run(`return mode`).Output)}, []any{isTold, `"busy"`})
	}
}

func TestAVariableMayHaveTheNameOfAScriptToolsEntry(t *testing.T) {
	e, options := newWorld().engine(t, callplan.Config{}), callplan.Options{Session: "s"}
	is(t, callplan.Done)(e.Run(t.Context(), `const input$1 = await kv.get({key: "a"}), input$1$2 = 2`, options))
	equal(t, string(is(t, callplan.Done)(e.Run(t.Context(), `return input$1 + input$1$2`, options)).Output), `"a02"`)
}
