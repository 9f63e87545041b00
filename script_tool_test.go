package callplan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

var swap = callplan.ScriptTool{
	Name:        "my.swap",
	Description: "Swap two values.",
	InputSchema: json.RawMessage(`{"type": "object", "required": ["x", "y"], "properties": {"x": {"type": "string"}, "y": {"type": "string"}}}`),
	Source: `const { x, y } = input;
if (x === y) return "same";
const old = [];
for (const key of [x, y]) old.push(await kv.get({ key }));
await kv.set({ key: x, value: old[1] });
await kv.set({ key: y, value: old[0] });
return { old, text: "old " + x };`,
}

func TestAScriptToolPausesItsCaller(t *testing.T) {
	w := newWorld()
	config := callplan.Config{Scripts: []callplan.ScriptTool{swap}, Store: state.NewMemory()}
	const script = "const x = 'b', old = 'mine';\nconst got = await my.swap({ x: input.key, y: x });\nreturn [got, old, input.key];"
	result := is(t, callplan.Suspended)(w.engine(t, config).Run(t.Context(), script, callplan.Options{Input: []byte(`{"key": "a"}`)}))
	q := result.Questions[0]
	equal(t, fmt.Sprintf("%d %s %s", q.Line, q.Tool, q.Args), `2 kv.set {"key":"a","value":"b0"}`)

	later := w.engine(t, config)
	is(t, callplan.Suspended)(later.Answer(t.Context(), result.Run, yes))
	result = is(t, callplan.Done)(later.Answer(t.Context(), result.Run, yes))
	equal(t, string(result.Output), `[{"old":["a0","b0"],"text":"old a"},"mine","a"]`)
	equal(t, w.state(), "a=b0 b=a0 c=c0")

	is(t, callplan.Done)(later.Undo(t.Context(), result.Run, callplan.UndoOptions{Yes: true}))
	equal(t, w.state(), "a=a0 b=b0 c=c0")
}

func TestScriptTools(t *testing.T) {
	scripts := []callplan.ScriptTool{
		swap,
		{Name: "my.twice", Source: "await my.swap(input); return (await my.swap(input)).old"},
		{Name: "my.host", Source: "new URL(input.url).host"},
		{Name: "my.text", Source: "const text = `${input.n}!`, rest = [...text];\nreturn rest.map(text => {\n const n = { text }; return n.text.toUpperCase() })"},
		{Name: "my.maybe", Source: `{"version": 1, "steps": [{"id": "v", "call": "kv.get", "args": {"key": "=input.key"}, "onError": "skip"},
			{"id": "out", "let": "let v2 = v; v2 ?? $errors.v.message"}]}`},
		{Name: "my.local", Source: "const x = input.n; return [1].map(x$1 => [2].map(input$2 => x + x$1 + input$2 + input.n))"},
		{Name: "my.shadow", Source: `{"version": 1, "steps": [{"id": "n", "let": "input.n"}, {"id": "b", "steps": [{"id": "Number", "let": "n"}], "output": "Number"},
			{"id": "input", "let": "Number(b) + 1"}, {"id": "out", "let": "[input, n]"}]}`},
		{Name: "my.fail", Source: "const a = [1];\n\n\nreturn a.map(n =>\n n.x.y)"},
	}
	for name, c := range map[string]struct{ script, want string }{
		"early return":      {`const r = await my.swap({x: "a", y: "a"}); return r + "!"`, `"same!"`},
		"fan-out":           {`return Promise.all(["a", "b"].map(x => my.swap({x, y: x})))`, `["same","same"]`},
		"loop":              {`const r = []; for (const x of ["a", "b"]) r.push((await my.swap({x, y: "c"})).old); return r`, `[["a0","c0"],["b0","a0"]]`},
		"held promise":      {`const p = my.host({url: "http://h/"}); const q = await kv.get({key: "a"}); return [await p, q]`, `["h","a0"]`},
		"nested":            {`return my.twice({x: "a", y: "b"})`, `["b0","a0"]`},
		"names of forms":    {`const text = 1; return my.text({n: "a"})`, `["A","!"]`},
		"a plan":            {`return [await my.maybe({key: "a"}), await my.maybe({key: "z"})]`, `["a0","no such key"]`},
		"caught":            {`try { await my.swap({x: "a", y: "z"}) } catch (e) { return e.message }`, `"no such key"`},
		"skipped":           {`return [await my.swap({x: "a", y: "z"}, {onError: "skip"})]`, `[null]`},
		"suffix is taken":   {`const old$1 = 1, x$2 = 2; return [await my.swap({x: "a", y: "a"}), old$1, x$2]`, `["same",1,2]`},
		"name like input":   {`try { const input$ = await my.host({url: "http://h/"}); return input$ } catch {}`, `"h"`},
		"name of an entry":  {`for (const url of ["http://h/"]) { const input$1 = await my.host({url}), x$1 = await kv.get({key: "a"}); return input$1 + x$1 }`, `"ha0"`},
		"entry at the top":  {`const input$1 = await my.host({url: "http://h/"}); return input$1`, `"h"`},
		"entry in a plan":   {`{"version": 1, "steps": [{"id": "b", "steps": [{"id": "input$1", "call": "my.swap", "args": {"x": "a", "y": "a"}}], "output": "input$1"}]}`, `"same"`},
		"callee's locals":   {`return my.local({n: 10})`, `[[23]]`},
		"callee hides":      {`return my.shadow({n: "1"})`, `[2,"1"]`},
		"literal arguments": {`await my.swap({x: "a"})`, "invalid at 1"},
		"real arguments":    {"\nawait my.swap(JSON.parse('{}'))", "failed at 2"},
		"failure's line":    {"\nawait my.fail()", "failed at 2"},
		"hidden built-in":   {"const URL = 'http://h/';\nawait my.host({url: URL})", "invalid at 2"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newWorld().engine(t, callplan.Config{Scripts: scripts, Policy: allow("*")})
			result := must(e.Run(t.Context(), c.script, none))(t)
			got := string(result.Output)
			switch result.Status {
			case callplan.Invalid:
				got = fmt.Sprint("invalid at ", result.Problems[0].Line)
			case callplan.Failed:
				got = fmt.Sprint("failed at ", result.Error.Line)
			}
			if got != c.want {
				t.Errorf("got %s (%v), want %s", got, result.Err(), c.want)
			}
		})
	}
}

func TestAPrintedPlanCallsAScriptToolOnce(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Scripts: []callplan.ScriptTool{swap}, Policy: allow("*")})
	printed := must(must(e.Compile(t.Context(), `await my.swap({x: "a", y: "b"})`, none))(t).Plan().Encode())(t)
	is(t, callplan.Done)(e.Run(t.Context(), string(printed), none))
	equal(t, w.writes(), []string{"kv.set a b0", "kv.set b a0"})
}

func TestAPrintedPlanKeepsItsCopyOfAScriptTool(t *testing.T) {
	const writes, computes = `await kv.set({key: input.key, value: "v"})`, `return input.key + "2"`
	for name, c := range map[string]struct {
		printed, mounted, script string
		edit                     func(copied *plan.Step)
	}{
		"a step is added to the copy": {writes, writes, `await my.tool({key: "a2"})`, func(copied *plan.Step) {
			copied.Steps = append(copied.Steps, plan.Step{ID: "extra", Let: "1"})
		}},
		"the tool gains a step": {computes, writes + ";" + computes, `await kv.set({key: await my.tool({key: "a"}), value: "v"})`, func(*plan.Step) {}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			mounting := func(source string) *callplan.Engine {
				return w.engine(t, callplan.Config{Scripts: []callplan.ScriptTool{{Name: "my.tool", Source: source}}, Policy: allow("*")})
			}
			printed := must(plan.Decode(must(must(mounting(c.printed).Compile(t.Context(), c.script, none))(t).Plan().Encode())(t)))(t)
			c.edit(&printed.Steps[0])
			is(t, callplan.Done)(mounting(c.mounted).Run(t.Context(), string(must(printed.Encode())(t)), none))
			equal(t, w.writes(), []string{"kv.set a2 v"})
		})
	}
}

func TestAPrintedPlanCallsNestedScriptToolsOnce(t *testing.T) {
	callers := []string{
		`await @(input)`,
		`await @(input, {raw: true})`,
		`await @(input, {onError: "skip"})`,
		`for (const n of [1]) try { await @(input) } catch {}`,
		`await Promise.all([1].map(() => @(input)))`,
		`const again = async n => n ? again(n - 1) : @(input); await again(1)`,
	}
	options := callplan.Options{Input: json.RawMessage(`{"x": "a", "y": "b"}`)}
	for _, outer := range callers {
		for _, inner := range callers {
			w, calling := newWorld(), func(script, name string) string { return strings.Replace(script, "@", name, 1) }
			e := w.engine(t, callplan.Config{Policy: allow("*"), Scripts: []callplan.ScriptTool{
				swap, {Name: "my.inner", Source: calling(inner, "my.swap")}, {Name: "my.outer", Source: calling(outer, "my.inner")},
			}})
			source := calling(outer, "my.outer")
			for range 2 {
				source = string(must(must(e.Compile(t.Context(), source, none))(t).Plan().Encode())(t))
			}
			is(t, callplan.Done)(e.Run(t.Context(), source, options))
			equal(t, []any{outer, inner, w.writes()}, []any{outer, inner, []string{"kv.set a b0", "kv.set b a0"}})
		}
	}
}

func TestAScriptToolMeetsTheGate(t *testing.T) {
	for name, rule := range map[string]approve.Rule{
		"by its own name": {Tool: "my.swap", Then: approve.Deny},
		"by an inner one": {Tool: "kv.set", Then: approve.Deny},
		"by its sources":  {Tool: "kv.set", When: `"web.fetch" in sources.key`, Then: approve.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			e := w.engine(t, callplan.Config{Scripts: []callplan.ScriptTool{swap}, Policy: approve.Policy{Rules: []approve.Rule{rule}}})
			const script = `const page = await web.fetch({key: "x"}); await my.swap({x: page[0], y: "b"})`
			is(t, callplan.Failed)(e.Run(t.Context(), script, callplan.Options{Yes: true}))
			equal(t, w.state(), "a=a0 b=b0 c=c0")
		})
	}
}
