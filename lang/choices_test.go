package lang_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/tool"
)

func toolsNamed(t *testing.T, names string) *tool.Set {
	var tools []tool.Tool
	for name := range strings.FieldsSeq(names) {
		tools = append(tools, tool.Tool{
			Name: name, InputSchema: json.RawMessage(`{"type":"object","required":["id"]}`),
			Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil },
		})
	}
	set, err := tool.NewSet(tools...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestPlanNamesTheToolsThatDataCanChoose(t *testing.T) {
	tools := toolsNamed(t, "a.x a.y a.z b.x b.w")
	for script, want := range map[string]string{
		`a[input.n]()`:                                     "a.x a.y a.z",
		`tools[input.s][input.n]({})`:                      "a.x a.y a.z b.w b.x",
		`tools[input.s].x({})`:                             "a.x b.x",
		`a[input.n ? "x" : "y"]({})`:                       "a.x a.y",
		`for (const n of ["x", "z", "no"]) await a[n]({})`: "a.x a.z",
		`for (const [s, n] of [["a", "x"], ["a", "y"]]) await tools[s][n]({})`:                            "a.x a.y",
		`const by = { one: "x", two: "y" }; await a[by[input.n] ?? "x"]({})`:                              "a.x a.y",
		`const by = { x: 1, y: 2 }; for (const [n, id] of Object.entries(by)) a[n]({ id })`:               "a.x a.y",
		`const rows = [{ n: "x", args: {} }]; rows.map(({ n, args }) => a[n](args))`:                      "a.x",
		`let n = "x"; if (input.n) n = "z"; const f = a[n]; await f({})`:                                  "a.x a.z",
		`async function page(n, k) { await a[n]({}); if (k) await page(n, 0) } page("y", 1)`:              "a.y",
		`const names = ["x"]; names.push(input.n); for (const n of names) a[n]({})`:                       "a.x a.y a.z",
		`const by = { k: "x" }; Object.assign(by, input); a[by.k]({})`:                                    "a.x a.y a.z",
		`const rows = [{ n: "x" }]; rows.forEach(r => r.n = input.n); a[rows[0].n]({})`:                   "a.x a.y a.z",
		`const n = "x", { [n]: f } = a; await f({ id: String({ toString: () => "1" }) })`:                 "a.x",
		`for (const n of ["x", "z"]) { const { [n]: f } = a; await f({ id: { valueOf: () => 1 } + 1 }) }`: "a.x a.z",
		`const { [Object.keys({ x: 1 })[0]]: f } = a; await f({})`:                                        "a.x",
		`for (const n of Object.keys({ x: 1, y: 2 }).filter(n => input[n]).slice(1)) a[n]({})`:            "a.x a.y",
		`const rows = [{ n: "x" }]; a[rows.find(r => r.n).n]({}); a[rows.at(0).n]({})`:                    "a.x",
		`const rows = [{ n: "x" }]; rows.find(r => r.n).n = input.n; a[rows[0].n]({})`:                    "a.x a.y a.z",
		`const rows = [{ n: "x" }]; rows.at(0).n = input.n; a[rows[0].n]({})`:                             "a.x a.y a.z",
		`const names = ["x"].slice(); names.push(input.n); for (const n of names) a[n]({})`:               "a.x a.y a.z",
		`const names = ["x"].filter(n => n); names.push(input.n); for (const n of names) a[n]({})`:        "a.x a.y a.z",
		`const api = input.n ? b : null; await api.x({})`:                                                 "b.w b.x",
		`return [Object.keys(tools), Object.keys(tools[input.s]), input.n in a, typeof a[input.n]]`:       "",
	} {
		valid, err := lang.Compile(script, lang.Options{Tools: tools})
		if err != nil {
			t.Errorf("%s: %v", script, err)
		} else if got := strings.Join(valid.Analysis().Tools, " "); got != want {
			t.Errorf("%s can call %q, want %q", script, got, want)
		}
	}
}

func TestChoiceAmongUnusualNames(t *testing.T) {
	tools := toolsNamed(t, "my-wiki.find-page my-wiki.deep.read any.* solo").WithOutages(map[string]string{"down": "no answer"})
	for script, want := range map[string]string{
		`my_wiki[input.own]({})`:                                 "my-wiki.find-page",
		`tools[input.own ? "my_wiki" : "solo"][input.alias]({})`: "my-wiki.find-page",
		`tools["my-wiki"][input.group].read({})`:                 "my-wiki.deep.read",
		`[my_wiki][0].find_page({})`:                             "my-wiki.find-page",
		`tools[input.solo]({})`:                                  "solo",
		`tools.any[input.own ? "one" : "two"]({})`:               "any.one",
		`return Object.keys([my_wiki][0])`:                       `["find-page","deep"]`,
		`return Object.keys(tools)`:                              `["my-wiki","any","solo"]`,
		`return [my_wiki][0] === tools["my-wiki"]`:               "true",
		`my_wiki[input.solo]({})`:                                "TypeError: my_wiki.solo is not a function",
		`tools.any[input.own]({})`:                               "computed-tool",
		`tools.down[input.own]({})`:                              "is unavailable: no answer",
		`my_wiki[input.own]({}, { suspend: true })`:              "my-wiki.find-page asks",
	} {
		valid, err := lang.Compile(script, lang.Options{Tools: tools})
		got := fmt.Sprint(err)
		if err == nil {
			m := sched.New(valid, sched.Config{Input: json.RawMessage(`{"own": "find-page", "alias": "find_page", "group": "deep", "solo": "solo"}`)})
			calls := m.Start(t.Context())
			switch result, _ := m.Result(); {
			case len(calls) == 1:
				got = calls[0].Tool + map[bool]string{true: " asks"}[calls[0].Suspend]
			case result.Failure != nil:
				got = result.Failure.Message
			default:
				got = string(result.Output)
			}
		}
		if got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestOptionsReachAToolThatIsAValue(t *testing.T) {
	const held = `const table = { go: a.x }, api = input.n ? a : null;` + "\n"
	for script, want := range map[string]string{
		`table.go({ id: 1 }, { suspend: true, reason: "why" })`:     `line 2: suspend true, raw false, reason "why"`,
		`api.x({ id: 1 }, { reason: "why" })`:                       `line 2: suspend false, raw false, reason "why"`,
		`const o = {}; o.raw = true; api[input.n]({ id: 1 }, o)`:    `line 2: suspend false, raw true, reason ""`,
		`table.go.apply(null, [{ id: 1 }, { suspend: true }])`:      `line 2: suspend true, raw false, reason ""`,
		`table.go(...[{ id: 1 }, { suspend: false, raw: true }])`:   `line 2: suspend false, raw true, reason ""`,
		`[{ id: 1 }].map(table.go); table.go.bind(null, {}, [])`:    `line 2: suspend false, raw false, reason ""`,
		`table.go.bind(null, { id: 1 })({ suspend: true, max: 1 })`: `line 2: suspend true, raw false, reason ""`,
		`table.go({ id: 1 }, input.options)`:                        "TypeError: the options suspend, raw and onError cannot come from data; write them in the script",
	} {
		valid, err := lang.Compile(held+script, lang.Options{Tools: toolsNamed(t, "a.x a.y")})
		if err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		m, got := sched.New(valid, sched.Config{Input: json.RawMessage(`{"n": "x", "options": {"suspend": true}}`)}), ""
		for _, c := range m.Start(t.Context()) {
			got += fmt.Sprintf("line %d: suspend %t, raw %t, reason %q", c.Line, c.Suspend, c.Raw, c.Reason)
		}
		if result, ended := m.Result(); ended && result.Failure != nil {
			got = result.Failure.Message
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestAFailureIsSkippedWhereDataChoseTheTool(t *testing.T) {
	for script, want := range map[string]string{
		`const { n } = await t.echo({ n: "fail" }); const r = await t[n]({}, { onError: "skip" }); return [r, typeof $errors.r.message]`: `[null,"string"]`,
		`const { n } = await t.echo({ n: "echo" }); const r = await t[n]({}, { onError: "skip" }); return [r, $errors.r]`:                `[{},null]`,
		`for (let r = await t.fail({}, { onError: "skip" }), first = () => r; ; r = 1) return typeof $errors.r`:                          `"object"`,
		`const [f] = [t.fail]; return [await f({}, { onError: "skip" }), await f({}).catch(() => "thrown")]`:                             `[null,"thrown"]`,
	} {
		if got, err := run(script); err != nil || got.Output != want {
			t.Errorf("%s: got %s %s (%v), want %s", script, got.Output, got.Error, err, want)
		}
	}
}

func TestManyChoicesInALargeCatalogue(t *testing.T) {
	var names strings.Builder
	for i := range 900 {
		fmt.Fprintf(&names, "s%d.get-item-%d ", i%6, i)
	}
	script := `const call = id => tools[input.server][input.name]({ id });` + strings.Repeat(" call(1);", 10)
	valid, err := lang.Compile(script, lang.Options{Tools: toolsNamed(t, names.String())})
	if err != nil {
		t.Fatal(err)
	}
	calls := sched.New(valid, sched.Config{Input: json.RawMessage(`{"server": "s1", "name": "get-item-7"}`)}).Start(t.Context())
	if len(calls) != 10 || calls[9].Tool != "s1.get-item-7" {
		t.Errorf("the calls are %v", calls)
	}
}

func TestAThenMethodStopsTheRunWhereItWouldBeCalled(t *testing.T) {
	for _, use := range []string{`await o; await t.save({})`, `return o`, `await Promise.all([o])`, `await (async () => o)()`, `await t.echo({}).then(() => o)`} {
		script := `const o = { ["th" + "en"](resolve) { resolve(1) } }; ` + use
		if got, err := run(script); err != nil || !strings.HasPrefix(got.Error, "unsupported:") {
			t.Errorf("%s: got %q (%v), want unsupported", use, got.Error, err)
		}
	}
}

func TestEndlessRecursionEndsWithItsLimit(t *testing.T) {
	for script, want := range map[string]string{
		`async function f() { await t.echo({}); return f() } await f()`:                                                        "limit-depth",
		`async function f() { try { await f() } catch { await t.save({}) } } await f()`:                                        "limit-depth",
		`async function f() { await 0; await g() } async function g() { await f() } await f()`:                                 "limit-depth",
		`async function f() { await t.echo({}); await Promise.all([f(), f()]) } await f()`:                                     "limit-calls",
		`const f = () => t.echo({}).then(f); await f()`:                                                                        "limit-calls",
		`async function* g() { await t.echo({}); yield* g() } for await (const n of g());`:                                     "limit-depth",
		`function* g() { yield* g() } g().next()`:                                                                              "limit-depth",
		`const f = async self => { await t.echo({}); return self(self) }; await f(f)`:                                          "limit-depth",
		`const p = new Proxy({}, { get: () => p.a }); return p.a`:                                                              "limit-depth",
		`const o = { then(give) { t.echo({}).then(() => give(o)) } }; await o`:                                                 "limit-calls",
		`function* g() { for (;;) yield 1 } const it = g(); it.next(); return [...it]`:                                         "limit-operations",
		`require("crypto").pbkdf2Sync("a", "b", 1e9, 32, "sha256")`:                                                            "limit-operations",
		`let a = [], b = []; for (let i = 0; i < 60; i++) a = [a, a], b = [b, b]; require("util").inspect(a, { depth: null })`: "limit-operations",
		`async function f(n) { await t.echo({}, { max: 3 }); await f() } await f()`:                                            "limit-passes",
	} {
		if got, err := run(script); err != nil || !strings.HasPrefix(got.Error, want+":") {
			t.Errorf("%s: got %q (%v), want %s", script, got.Error, err, want)
		}
	}
}

func TestSequenceStopsWhereItCannotBeFollowed(t *testing.T) {
	for _, use := range []string{
		`[source].map(Object.fromEntries)`,
		`new AggregateError(source)`,
	} {
		script := `function* two() { yield 1; yield 2 } const source = two(); ` + use
		if got, err := run(script); err != nil || !strings.HasPrefix(got.Error, "unsupported:") {
			t.Errorf("%s: got %q (%v), want unsupported", use, got.Error, err)
		}
	}
}
