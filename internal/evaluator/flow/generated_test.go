package flow_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
)

var scripts = flag.Int("scripts", 400, "how many scripts to generate")

// A grammar of scripts. E is an expression, V a variable, O an object, L a list, T a tool, S a
// statement, P one that does not wait, and N a small number. Earlier rules are the shallower ones.
var grammar = map[string][]string{
	"V": {"x", "y", "z"},
	"O": {"o", "p", "box.inner", "input"},
	"L": {"l", "m", "box.list"},
	"T": {"t.a", "t.b", "t.c"},
	"N": {"0", "1", "2"},
	"E": {"@N", "@V", "@V", "@O.k", "@O.j", "@L[@N]", "@L.length", "a", "b",
		"(@E + @E)", "(@E ? @E : @E)", "(@E && @E)", "(@E ?? @E)", "(@E > @E)", "`${@E}`", "@L[@E]", "@O[@E ? 'k' : 'j']",
		"f(@E)", "g()", "map.get(@E)", "set.has(@E)", "set.size", "@L.join()", "@L.map(v => v + @E)[0]", "@L.filter(v => v > @E).length",
		"@L.reduce((s, v) => s + v, @E)", "Object.keys(@O).length", "JSON.stringify(@O)", "({ ...@O }).k", "[...@L, @E][@N]",
		"Math.max(...@L)", "it.next().value", "re.test('a' + @E)", "Math.random()", "@L.pop()", "@V++", "cell.value", "({ k: @E, j: @E }).j",
		"(@E ? @O : null)?.k", "(() => { try { check(@E); return @E } catch (e) { return e.message } })()", "`${shown}`", "date.getTime()",
		"Date.now()", "setTimeout(() => {}, 0)", "re.lastIndex"},
	"P": {"@V = @E;", "@O.k = @E;", "@O.j ??= @E;", "@L.push(@E);", "@V += @E;", "@L[@N] = @E;", "@L.length = @E ? 1 : 2;",
		"o = @O;", "p = @E ? @O : { k: @E };", "l = @L;", "m = [...@L];", "box.inner = @O;", "box.list = @L.slice(@N);", "delete @O.k;",
		"map.set(@E, @E);", "set.add(@E);", "Object.assign(@O, { j: @E });", "@L.sort((u, v) => @E ? u - v : v - u);", "@L.reverse();",
		"[@V, @V] = [@E, @E];", "({ k: @V = @E } = @O);", "f = v => v + @E;", "g = () => { @P return @E };", "g();", "put(@O, @E);", "cell.value = @E;",
		"[@O].forEach(v => { v.k = @E });", "@L.push.call(@L, @E);", "date.setTime(@E);", "[box].find(v => v).inner.j = @E;",
		"if (@E) { @P }", "if (@E) { @P } else { @P }", "@E && (@V = @E);", "for (const v of [1, 2]) { if (@E) break; @P }",
		"try { check(@E); @P } catch (e) { @V = e.message } finally { @P }", "switch (@E) { case 1: @P break; default: @P }",
		"for (const v of it) { if (@E) break }", "for (const key in @O) @V = key;",
		"@V = @L.push(@O, ...@L);", "{ const q = [0]; if (@E) q[2] = 1; q.push(@E); @V = q[1] }", "{ const q = []; q.push(@O); q[0].k = @E }",
		"{ const q = []; if (@E) Object.freeze(q); try { q.push(1); @V = 7 } catch {} }"},
	"S": {"@P", "@P", "@P", "@V = await @T({});", "await t.send({ to: @E, cc: @E });", "await t.send({ to: @E });", "await t.send(@O);",
		"if (@E) { @S }", "if (@E) { @S } else { @S }", "try { @V = await @T({ q: @E }); @S } catch (e) { @S }", "try { check(@E); @S } catch { @S }",
		"for (const v of [0, 1]) { if (@E) continue; @S await t.send({ to: v }) }", "for (let i = 0; i < 2; i++) { @S if (@E) break; @S }",
		"await Promise.all([0, 1].map(async v => { @S @L.push(v) }));", "@V = (await Promise.allSettled([@T({})]))[0].status;",
		"@V = await @T({}).then(v => @E, e => @E);", "@V = await (async v => { if (@E) return v; @S return @E })(@E);",
		"[0, 1].forEach(async v => { await t.send({ to: v + @E }); @P });", "@V = await new Promise(done => { if (@E) done(@E); done(@E) });",
		"{ const h = @T({}); @S try { @V = await h } catch { @P } }", "if (@E) { await t.send({ to: @E }); return }", "await t.send({ ...@O, cc: @E });",
		"await new Promise(done => setTimeout(done, @E ? 1 : 9));", "await t.slow({ ms: @E ? 1 : 9 });", "setTimeout(() => { @P }, 5);",
		"await Promise.all([0, 1].map(async v => { await t.slow({ ms: @E ? v * 9 : 5 }); @P @L.push(v) }));",
		"{ const h = (async () => { await t.slow({ ms: 5 }); return @E })(); @S @P @V = await h }",
		"{ const h = (async () => { let n = 0; for (let i = 0; i < 2; i++) { await t.slow({ ms: 3 }); n += @E; await t.send({ to: n, cc: i }) } })(); @S @P await h }",
		"{ let n = 0; const h = (async () => { await t.slow({ ms: 5 }); n = 1 })(); @S await t.send({ to: n }); await h }",
		"{ let n = 0; await Promise.all([0, 1].map(async v => { let own = v; await t.slow({ ms: @E ? v * 9 : 5 }); own += n++; await t.send({ to: own }) })) }",
		"await Promise.all([0, 1].map(async v => { let n = 0; setTimeout(() => { n++ }, 5); @S await t.send({ to: n }) }));",
		"{ const next = (() => { let n = 0; return () => n++ })(); await Promise.all([0, 1].map(async v => { await sleep(@E ? v * 9 : 5); await t.send({ to: next() }) })) }",
		"{ const down = async (n, v) => { @S await t.send({ to: v }); return n ? down(n - 1, @E) : @E }; @V = await down(@E ? 1 : 2, @E) }",
		"{ const walk = async n => { await t.slow({ ms: @E ? n : 5 }); @L.push(n); if (n < 2) await Promise.all([2, 3].map(walk)) }; await walk(0) }",
		"{ async function* each(n) { if (n) yield* each(n - 1); yield @E } for await (const v of each(@E ? 1 : 0)) { @S await t.send({ to: v }) } }",
		"{ const source = { async *each() { yield @E; @P if (@E) yield 1 } }.each(); @P for await (const v of source) { @S await t.send({ to: v }) } }",
		"{ const steps = (function* () { @V = yield @E; @P try { if (@E) yield 1 } finally { @P } return @E })(); @V = steps.next().value; @S @V = steps[@E ? 'next' : 'return'](@E).done }",
		"{ const pages = (async function* () { for (let i = 0; i < 2; i++) { await t.send({ to: @E }); yield @E } })(); @V = (await pages.next()).value; @S await pages.next() }",
		"{ let n = 0; const hand = { [Symbol.iterator]() { return this }, next: () => ({ done: ++n > 2 || !@E, value: @E }) }; @P m = [...hand] }",
		"{ const tags = [Symbol('a'), Symbol.for('b')], held = { [tags[0]]: @E }; held[tags[@E ? 0 : 1]] = @E; @S await t.send({ to: held[tags[0]] }) }",
		"{ class Stack extends Array { get top() { return this.at(-1) } } const stack = Stack.from(@L); stack.push(@E); @S @V = stack.filter(v => @E).top }",
		"{ function Counter(v) { this.v = v } Counter.prototype.step = function () { return this.v + @E }; const c = new Counter(@E); Counter.prototype.k = @E; @S @V = c.step(); @V = c.k }",
		"{ const base = { k: 1 }, heir = Object.create(base); base.k = @E; if (@E) heir.k = @E; @S await t.send({ to: heir.k }) }",
		"{ const d = {}; if (@E) Object.defineProperty(d, 'k', { get: () => @E }); Object.defineProperty(d, 'j', { value: @E }); @S @V = d.k ?? d.j }",
		"{ const seen = new Proxy({ k: @E }, { get: (target, key) => target[key] ?? @E, set(target, key, v) { @P return Reflect.set(target, key, v) } }); seen.j = @E; @S @V = seen[@E ? 'j' : 'i'] }",
		"{ const bus = new (require('events'))(); if (@E) bus.on('v', v => { @V = v }); @S bus.emit('v', @E) }",
		"{ const util = require('util'); @V = util.format('%s %j', @E, @O); @V = util.isDeepStrictEqual(@L, [1, 2]); try { require('assert').ok(@E); @P } catch { @P } }",
		"@V = await { then(give) { give(@E) } };", "@V = `${{ [Symbol.toPrimitive]: () => String(@E) }}`;",
		"{ class Tally extends Map { get(k) { return super.get(k) ?? @E } } const tally = new Tally([[1, @E]]); @S @V = tally.get(@E); l = [...tally][0] }",
		"@V = await t[@E ? 'a' : 'b']({ q: @E });", "await t[@E ? 'send' : 'c']({ to: @E });", "{ const chosen = t[@E ? 'a' : 'c']; @V = await chosen({}) }",
		"await sleep(@E ? 1 : 9);", "sleep(5).then(() => { @P });", "@V = await Promise.race([sleep(@E ? 1 : 9), t.slow({ ms: 5 })]);",
		"try { await sleep({ valueOf() { check(@E); return 1 } }); @P } catch { @P }",
		"@V = await Promise.race([0, 1].map(async v => { await t.slow({ ms: @E ? v * 9 : 5 }); return v }));"},
}

const prelude = `const a = await t.a({ first: true }), b = await t.b({ first: true });
let x = 0, y = 1, z = 2, o = { k: 1 }, p = { j: 2 }, l = [1, 2], m = [0], f = v => v, g = () => 0;
const box = { inner: {}, list: [] }, map = new Map(), set = new Set(), it = [1, 2, 3, 4].values(), re = /a/g, date = new Date(0);
const put = (target, v) => { target.k = v }, check = v => { if (v) throw new Error(v) }, shown = { toString: () => String(x) };
const sleep = ms => new Promise(done => setTimeout(done, ms));
class Cell { v = 0; get value() { return this.v } set value(v) { this.v = v } } const cell = new Cell();
`

var symbol = regexp.MustCompile(`@[A-Z]`)

func generate(r *rand.Rand, text string, depth int) string {
	return symbol.ReplaceAllStringFunc(text, func(name string) string {
		rules := grammar[name[1:]]
		if depth <= 0 || name == "@E" && r.IntN(2) == 0 {
			rules = rules[:min(len(rules), map[string]int{"@E": 9, "@P": 5, "@S": 5}[name]+4*strings.Count("@V@O@L@T@N", name))]
		}
		return generate(r, rules[r.IntN(len(rules))], depth-1)
	})
}

// run gives a run's calls. The tool named changed gives other answers, and may fail. A call
// takes as long as its argument ms says.
func run(t *testing.T, v *plan.Valid, changed string, fails bool) (calls []sched.Call) {
	m := sched.New(v, sched.Config{Input: json.RawMessage(`{"k": 1}`), Operations: 100_000})
	calls = m.Start(t.Context())
	now, due := 0, map[string]int{}
	for i := 0; i < len(calls); i++ {
		for _, call := range calls[len(due):] {
			ms, _ := strconv.Atoi(argument(call, "ms"))
			due[call.Key] = now + 1 + ms
		}
		slices.SortStableFunc(calls[i:], func(a, b sched.Call) int { return due[a.Key] - due[b.Key] })
		now = due[calls[i].Key]
		outcome := sched.Outcome{Key: calls[i].Key, Value: json.RawMessage("0"), Time: time.UnixMilli(int64(now))}
		if calls[i].Tool == changed {
			outcome.Value = json.RawMessage("2")
			if fails && !strings.Contains(string(calls[i].Args), "first") {
				outcome.Error = &sched.Thrown{Message: "no"}
			}
		}
		calls = append(calls, m.Deliver(t.Context(), outcome)...)
	}
	return slices.DeleteFunc(calls, func(c sched.Call) bool { return c.Tool != "t.send" })
}

func argument(call sched.Call, name string) string {
	var args map[string]json.RawMessage
	_ = json.Unmarshal(call.Args, &args)
	return string(args[name])
}

// Whenever one tool's answers change an argument of a call, that argument must list the tool.
func TestGeneratedScriptsNeverListTooFew(t *testing.T) {
	var refused, changes, same, clean int
	for seed := range *scripts {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		body := generate(r, strings.Repeat("@S\n", 1+r.IntN(5))+"await t.send({ to: @E, cc: @V, k: @O, j: @L })", 4)
		v, err := compile(t, prelude+body)
		if err != nil {
			refused++
			continue
		}
		before := run(t, v, "", false)
		for i := range 6 {
			changed := fmt.Sprintf("t.%c", 'a'+i/2)
			for _, call := range run(t, v, changed, i%2 == 1) {
				at := slices.IndexFunc(before, func(c sched.Call) bool { return c.Key == call.Key })
				for _, name := range []string{"to", "cc", "k", "j"} {
					listed := slices.Contains(sourcesOf(v, call.Step, name), changed)
					switch {
					case at < 0:
					case argument(call, name) != argument(before[at], name) && !listed:
						t.Fatalf("seed %d: %s changes %q of %s from %s to %s, and is not listed\n%s", seed, changed, name, call.Key, before[at].Args, call.Args, body)
					case argument(call, name) != argument(before[at], name):
						changes++
					case !listed:
						clean++
						fallthrough
					default:
						same++
					}
				}
			}
		}
	}
	t.Logf("%d scripts refused; %d arguments changed; of %d that did not, %d did not list the tool", refused, changes, same, clean)
	if refused > *scripts/10 || changes < *scripts/2 || clean < same/2 {
		t.Error("the scripts no longer test much")
	}
}
