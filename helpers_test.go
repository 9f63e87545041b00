package callplan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/state"
)

// Each case is the scripts of one session, and then a part of the reply to the last.
func TestHelpersLast(t *testing.T) {
	for _, c := range [][]string{
		{`function double(x) { return x * 2 } return 1`, `[1, 2].map(double)`, "[2,4]"},
		{`const pair = x => ({x}), both = async (a, b) => (a) + (b); 1`, `[pair(1), await both(1, 2)]`, `[{"x":1},3]`},
		{`var old = function named(n) { return n ? named(n - 1) + 1 : 0 }; 1`, `old(3)`, "Result:\n3"},
		{`async function read(key) { return await kv.get({key}) } return 1`, `await Promise.all(["a", "b"].map(read))`, `["a0","b0"]`},
		{"```ts\nconst typed = (x: number): number => x + 1; return 1\n```", `const n: number = typed(1); n`, "Result:\n2"},
		{`function* upTo(n) { for (let i = 0; i < n; i++) yield i } 1`, `[...upTo(3)]`, "[0,1,2]"},
		{`function* ids() { for (let i = 1; ; i++) yield i } 1`, `const it = ids(); it.next(); it.next().value`, "Result:\n2"},
		{`import {setTimeout as sleep} from "timers/promises"; const qs = require("querystring"); 1`, `await sleep(1, qs.stringify({a: 1}))`, "a=1"},
		{`const {EventEmitter} = require("events"); class Bus extends EventEmitter {} 1`, `new Bus().on("a", () => 1).emit("a")`, "true"},
		{`class Stack extends Array { get top() { return this.at(-1) } } 1`, `Stack.of(1, 2).top`, "Result:\n2"},
		{`const store = tools.kv, {get: fetch1} = kv; 1`, `[await store.get({key: "a"}), await fetch1({key: "b"})]`, `["a0","b0"]`},
		{`import {basename} from "node:path"; const c = require("crypto"); const tag = p => basename(p) + c.createHash("md5").update(p).digest("hex")[0]; 1`, `tag("a/b")`, "ba"},
		{`const s1 = () => 1, not = () => 2; 1`, `s1() + not()`, "Result:\n3"},
		{`const escape = () => "mine"; 1`, `escape()`, "mine"},
		{`function f() { return 1 } 1`, `"use strict"; f(); Object.freeze({}).x = 1`, "TypeError"},

		// A script may do nothing but declare them.
		{`async function drop(key) { await kv.remove({key}) }`, `await drop("a")`, "Writes: 1 done"},
		{`function a() { return b() } function b() { return 2 } function c() {}`, `a()`, "Result:\n2"},
		{`async function run(t) { return await t.kv.get({key: "a"}) }`, "a0"},
		{`async function run(t) { const {kv} = t; return await kv.get({key: "a"}) }`, "a0"},

		// Classes, and helpers that use helpers.
		{`class A { static MAX = -1; #x = 1; get x() { return this.#x } } 1`, `class B extends A { y = 2 } 1`, `[new B() instanceof A, new B().x, B.MAX]`, "[true,1,-1]"},
		{`class A {} class B extends A {} const make = () => new B(); 1`, `[A.name, make() instanceof A]`, `["A",true]`},
		{`const even = n => n == 0 || odd(n - 1), odd = n => n != 0 && even(n - 1); 1`, `odd(3)`, "true"},

		// A name means what it means in the session now.
		{`let n = 0; const seen = []; function next() { seen.push(n); return ++n } next()`, `next()`, `[next(), seen]`, "[3,[0,1,2]]"},
		{`const rate = 2, scale = x => x * rate; 1`, `const rate = 3; scale(1)`, "Result:\n3"},
		{`const g = () => 1, f = () => g(); 1`, `const g = () => 2; 1`, `f()`, "Result:\n2"},
		{`const f = () => 1; 1`, `const f = 5; 1`, `f`, "Result:\n5"},
		{`const f = 5; 1`, `const f = key => kv.get({key}); 1`, `await f("a")`, "a0"},
		{`const f = () => 1; 1`, `f()`, `[1].map(f => f)`, `f()`, "Result:\n1"},
		{`const f = () => 1; null.x`, `f()`, "Result:\n1"},
		{`function sum(list) { let sum = 0; for (const x of list) sum += x; return sum } 1`, `sum([1, 2])`, "Result:\n3"},
		{`const total = () => 1; 1`, `totl()`, `did you mean "total"`},

		// Errors in a helper.
		{"function first(rows) {\n  return rows[0].id\n}\n1", `first([])`, "is in first, which an earlier script left: return rows[0].id"},
		{`class A {} const one = new A(), get = () => one; 1`, "\n\nget()", `3:1 unknown-name: in get, which an earlier script left: "one" was not kept`},

		// What cannot be kept.
		{`class A {} const a = new A()`, "not kept for later scripts: a (it holds an instance of a class)"},
		{`class A {} const a = new A()`, `a`, `"a" was not kept from an earlier script: it holds an instance of a class`},
		{`const o = {f() {}}`, `typeof o`, "undefined"},
		{`const o = {f() {}}`, `const o = 1`, `o`, "Result:\n1"},
		{`const add = a => b => a + b, inc = add(1)`, `inc(1)`, "only one that a script declares at its top level"},
		{`let f = () => 1; f = () => 2`, `f()`, "assigned after its declaration"},
		{`let f = () => 1; 1`, `f = () => 2`, `f()`, "assigned after its declaration"},
		{`let f = () => 1; 1`, `f = 7`, `f`, "Result:\n7"},
		{`function f() { return f.n } f.n = 1`, `f()`, "changes a property of it"},
		{`class A { static n = 0; constructor() { A.n++ } } new A(); 1`, `A.n`, "changes a property of it"},
		{`class A { static n = 0; static next() { return ++this.n } } A.next()`, `A.n`, "a static method changes the class"},
		{`class A { static all = [] } A.all.push(1)`, `A.all`, "static field"},
		{`const g = 1`, `const f = key => kv.get({key}), g = f; await g("a")`, `g`, "was not kept"},

		{`const tag = Symbol("a")`, `tag`, "was not kept"},
		{`const o = {[Symbol.for("a")]: 1}`, `o`, "was not kept"},
		{`const o = Object.defineProperty({}, "a", {value: 1})`, `o.a`, "was not kept"},
		{`const o = Object.create({a: 1})`, `o.a`, "was not kept"},
		{`const o = new Proxy({}, {get: () => 1})`, `o.a`, "was not kept"},
		{`class L extends Array {} const l = L.of(1)`, `l`, "was not kept"},
		{`function P() {} P.prototype.m = () => 1`, `new P().m()`, "changes a property of it"},
		{`class A {} const mix = C => { C.prototype.k = 1 }; mix(A)`, `new A().k`, "may change its prototype"},
		{`class A {} Object.getPrototypeOf(new A()).k = 1`, `new A().k`, "may change its prototype"},
		{`function A() {} function B() {} require("util").inherits(A, B)`, `new A() instanceof B`, "may change its prototype"},
		{`class A { m() {} } const p = A.prototype`, `p.m`, "it holds a prototype"},
		{`class A { static { A.n = 1 } } 1`, `A.n`, "was not kept"},
		{`function* ids() { yield 1 } const it = ids(); it.next()`, `it.next()`, "was not kept"},

		{`await tools.staging.remove({key: "a"})`, "there is kv.remove, which may mean something else"},
		{`text("x")`, "to show a value, call console.log(value)"},
	} {
		model := newWorld().engine(t, callplan.Config{Policy: allow("*")}).Model("")
		var text string
		for _, script := range c[:len(c)-1] {
			text = execute(t, model, script).Text
			if script != c[len(c)-2] && strings.HasPrefix(text, "invalid") {
				t.Errorf("%s\n%s", script, text)
			}
		}
		if !strings.Contains(text, c[len(c)-1]) {
			t.Errorf("%q gives\n%s", c, text)
		}
	}
}

func TestAHelperMeetsTheGateInEachScript(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	e := w.engine(t, callplan.Config{Store: store})
	in := callplan.Options{Session: "s"}
	// The run that declares it ends in another process.
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), "const put = key =>\n  kv.set({key, value: 'x'});\nawait put('a')", in))
	is(t, callplan.Done)(w.engine(t, callplan.Config{Store: store}).Answer(t.Context(), paused.Run, yes))
	contains(t, describe(t, e.Model("s"), "put"), "const put = key =>")
	contains(t, must(e.Model("s").Variables(t.Context()))(t), "put: const put = key =>")
	is(t, callplan.Invalid)(e.Run(t.Context(), `await put("b")`, callplan.Options{Session: "other"}))
	w.calls()

	const script = `await put("b"); null.x`
	equal(t, is(t, callplan.Valid)(e.Check(t.Context(), script, in)).Analysis.Tools[0].Verdict, approve.Ask)
	named := callplan.Options{Session: "s", ID: "once"}
	paused = is(t, callplan.Suspended)(e.Run(t.Context(), script, named))
	is(t, callplan.Suspended)(e.Run(t.Context(), script, named))
	record := must(e.Export(t.Context(), paused.Run))(t)
	equal(t, strings.Split(record.Script, "\n")[paused.Calls[0].Line-1], "  kv.set({key, value: 'x'});")

	// A run that only used the helper does not put it back over a newer one.
	is(t, callplan.Done)(e.Run(t.Context(), `const put = key => kv.set({key, value: "x"}).then(() => "new"); 1`, in))
	is(t, callplan.Failed)(e.Answer(t.Context(), paused.Run, yes))
	mended := is(t, callplan.Done)(e.Run(t.Context(), `await put("b")`, callplan.Options{Mend: paused.Run}))
	equal(t, string(mended.Output), `"new"`)
	equal(t, w.writes(), []string{"kv.set b x"})

	is(t, callplan.Done)(e.Run(t.Context(), `const put = () => 0; 1`, callplan.Options{Session: "s", DryRun: true}))
	equal(t, e.SetPolicy(approve.Policy{Rules: []approve.Rule{{Tool: "kv.set", Then: approve.Deny}}}), nil)
	equal(t, is(t, callplan.Failed)(e.Run(t.Context(), `await put("c")`, in)).Calls[0].Status, state.CallDeclined)
}

// Each answer comes in a new process, which finds all of this again by replay.
func TestGeneratorsSymbolsAndProxiesOutliveAPause(t *testing.T) {
	w, store := newWorld(), state.NewMemory()
	result := is(t, callplan.Suspended)(w.engine(t, callplan.Config{Store: store}).Run(t.Context(), `
		function Tally() {}
		Tally.prototype.last = "";
		const seen = Symbol("seen"), tally = new Tally(), counts = new Proxy({}, {get: (o, key) => o[key] ?? 0});
		async function* writes() { for (let key = "a"; ; ) key = yield await kv.set({key, value: tally.last + ++counts[seen]}) }
		const stepped = writes();
		for (const key of ["a", "b"]) { await stepped.next(key); Tally.prototype.last = await kv.get({key: "b"}) }
		return [counts[seen], (await stepped.return()).done]`, callplan.Options{}))
	for result.Status == callplan.Suspended {
		result = must(w.engine(t, callplan.Config{Store: store}).Answer(t.Context(), result.Run, yes))(t)
	}
	equal(t, string(is(t, callplan.Done)(result, nil).Output), "[2,true]")
	equal(t, w.writes(), []string{"kv.set a 1", "kv.set b b02"})
}

func TestAHelperCarriesTheSourcesOfWhatItReads(t *testing.T) {
	policy := approve.Policy{Rules: []approve.Rule{{Tool: "kv.set", When: `!("kv.get" in sources.value)`, Then: approve.Allow}}}
	model := newWorld().engine(t, callplan.Config{Policy: policy}).Model("")
	execute(t, model, `const read = await kv.get({key: "a"}), copy = () => kv.set({key: "b", value: read}), put = () => kv.set({key: "b", value: "x"})`)
	equal(t, execute(t, model, `await put()`).Result.Status, callplan.Done)
	equal(t, execute(t, model, `await copy()`).Result.Status, callplan.Suspended)
}

func TestASessionKeepsItsNewestHelpers(t *testing.T) {
	model := newWorld().engine(t, callplan.Config{}).Model("")
	execute(t, model, `const oldest = () => 1; 1`)
	chain := "const f0 = () => 0;"
	for i := 1; i < 100; i++ {
		chain += fmt.Sprintf("const f%d = () => f%d() + 1;", i, i-1)
	}
	execute(t, model, chain+"1")
	equal(t, execute(t, model, `f99()`).Result.Output, json.RawMessage("99"))
	contains(t, execute(t, model, `oldest()`).Text, "only its newest 100 helpers")
}
