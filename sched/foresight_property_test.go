package sched_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/testkit/cases"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/tool"
)

var scripts = flag.Int("scripts", 300, "how many scripts to generate")

// play runs a plan to its end, and answers its calls oldest first.
func play(t *testing.T, v *plan.Valid, config sched.Config, answer func(sched.Call) sched.Outcome) (m *sched.Machine, calls []sched.Call) {
	m = sched.New(v, config)
	calls = m.Start(t.Context())
	for i := 0; !m.Done(); i++ {
		if !calls[i].Job {
			calls = append(calls, m.Deliver(t.Context(), answer(calls[i]))...)
		}
	}
	return m, calls
}

func decode(data []byte) (v any) {
	_ = json.Unmarshal(data, &v) // The machine writes only JSON.
	return v
}

// fits reports whether a real call equals a foreseen one outside its unknowns.
func fits(foreseen, real sched.Call) bool {
	args, alike := decode(real.Args), true
	for _, u := range foreseen.Unknown {
		args = blank(args, strings.Split(u.Pointer, "/")[1:], func(v any) { alike = alike && isLike(v, u.Like) })
	}
	return alike && foreseen.Step == real.Step && reflect.DeepEqual(decode(foreseen.Args), args)
}

// isLike reports whether v is a string with those pieces around its holes, if there are any.
func isLike(v any, like []string) bool {
	var quoted []string
	for _, piece := range like {
		quoted = append(quoted, regexp.QuoteMeta(piece))
	}
	text, isText := v.(string)
	return like == nil || isText && regexp.MustCompile("(?s)^"+strings.Join(quoted, ".*")+"$").MatchString(text)
}

// blank gives v with null at path, and shows was what stood there.
func blank(v any, path []string, was func(any)) any {
	if len(path) == 0 {
		was(v)
		return nil
	}
	switch v := v.(type) {
	case map[string]any:
		key := strings.NewReplacer("~1", "/", "~0", "~").Replace(path[0])
		v[key] = blank(v[key], path[1:], was)
	case []any:
		if i, _ := strconv.Atoi(path[0]); i < len(v) {
			v[i] = blank(v[i], path[1:], was)
		}
	}
	return v
}

// A comparison is a real run beside one in which every write's answer is unknown.
type comparison struct {
	// faults lists what breaks foresight's promise.
	faults []string
	// writes counts the real ones, foreseen those that were issued, and partly those with unknowns.
	writes, foreseen, partly int
	gaps                     []sched.Gap
}

func compare(t *testing.T, v *plan.Valid, config sched.Config, isWrite func(tool string) bool, answer func(sched.Call) sched.Outcome) (c comparison) {
	outcomes, writeFailed := map[string]sched.Outcome{}, false
	realMachine, real := play(t, v, config, func(call sched.Call) sched.Outcome {
		outcome := answer(call)
		outcomes[call.Key], writeFailed = outcome, writeFailed || outcome.Error != nil && isWrite(call.Tool)
		return outcome
	})
	config.Foresight = true
	m, issued := play(t, v, config, func(call sched.Call) sched.Outcome {
		same := slices.ContainsFunc(real, func(r sched.Call) bool { return r.Key == call.Key && fits(call, r) })
		if outcome, ok := outcomes[call.Key]; ok && same && !isWrite(call.Tool) && len(call.Unknown) == 0 {
			return outcome
		}
		return sched.Outcome{Key: call.Key, Unknown: true}
	})
	c.gaps = m.Gaps()
	// A write that fails, or a jump that is taken after all, is not what foresight assumed.
	diverted := writeFailed || slices.ContainsFunc(c.gaps, func(g sched.Gap) bool { return strings.Contains(g.Reason, "another way") })
	for _, call := range real {
		// Runs of a routine that were passed over shift the keys of those after them.
		fitting := slices.IndexFunc(issued, func(i sched.Call) bool { return (i.Key == call.Key || len(c.gaps) > 0 || writeFailed) && fits(i, call) })
		same := slices.IndexFunc(issued, func(i sched.Call) bool { return i.Key == call.Key })
		switch {
		case fitting >= 0 || diverted || call.Tool == plan.Sleep:
		case same >= 0 && (len(c.gaps) == 0 || !inRoutine(v.Plan().Steps, call.Step)):
			c.faults = append(c.faults, fmt.Sprintf("%s was foreseen as %s %v, and is %s", call.Key, issued[same].Args, issued[same].Unknown, call.Args))
		case len(c.gaps) == 0:
			c.faults = append(c.faults, fmt.Sprintf("%s %s was not foreseen, and there is no gap", call.Key, call.Args))
		}
		if isWrite(call.Tool) {
			if c.writes++; fitting >= 0 {
				c.foreseen, c.partly = c.foreseen+1, c.partly+min(1, len(issued[fitting].Unknown))
			}
		}
		if fitting >= 0 {
			issued = slices.Delete(issued, fitting, fitting+1)
		}
	}
	got, _ := m.Result()
	if want, _ := realMachine.Result(); got.Failure != nil && got.Failure.Code != sched.CodeNeedsAnswer && want.Failure == nil && len(c.gaps) == 0 && !writeFailed || got.Failure != nil && got.Failure.Code == sched.CodeInternal {
		c.faults = append(c.faults, fmt.Sprintf("it failed with %+v", got.Failure))
	}
	return c
}

func inRoutine(steps []plan.Step, path string) bool {
	return slices.ContainsFunc(steps, func(s plan.Step) bool {
		id, rest, _ := strings.Cut(path, ".")
		id, _, _ = strings.Cut(id, ":")
		return s.ID == id && (s.Params != nil || inRoutine(slices.Concat(s.Steps, s.Else, s.Next, s.Catch, s.Finally), rest))
	})
}

// recorded gives a case's plan, which of its tools write, and their recorded answers.
func recorded(t *testing.T, c *cases.Case) (*plan.Valid, func(string) bool, func(sched.Call) sched.Outcome) {
	var all []tool.Tool
	writes := map[string]bool{}
	for _, card := range c.Cards {
		writes[card.Name] = !card.Annotations["readOnlyHint"]
		all = append(all, tool.Tool{Name: card.Name, Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }})
	}
	set, err := tool.NewSet(all...)
	if err != nil {
		t.Fatal(err)
	}
	valid, _ := lang.Compile(c.Script, lang.Options{Tools: set})
	left := slices.Clone(c.Calls)
	return valid, func(tool string) bool { return writes[tool] }, func(call sched.Call) sched.Outcome {
		i := slices.IndexFunc(left, func(r cases.Call) bool {
			return r.Tool == call.Tool && reflect.DeepEqual(decode(r.Args), decode(call.Args))
		})
		outcome := sched.Outcome{Key: call.Key}
		if i >= 0 {
			if outcome.Value = left[i].Result; left[i].Error != nil {
				outcome.Error = &sched.Thrown{Message: *left[i].Error}
			}
			left = slices.Delete(left, i, i+1)
		}
		return outcome
	}
}

func TestForesightOfRecordedScripts(t *testing.T) {
	for _, set := range cases.Recorded {
		var writing, whole, gapped, writes, partly int
		for _, c := range cases.Load(t, set) {
			valid, isWrite, answer := recorded(t, c)
			if valid == nil {
				continue
			}
			got := compare(t, valid, sched.Config{Input: c.Input, Start: cases.Now}, isWrite, answer)
			for _, fault := range got.faults {
				t.Errorf("%s: %s", c.Name, fault)
			}
			if got.writes == 0 {
				continue
			}
			writing, gapped, writes, partly = writing+1, gapped+min(1, len(got.gaps)), writes+got.foreseen, partly+got.partly
			if got.foreseen == got.writes {
				whole++
			}
			if got.foreseen < got.writes || len(got.gaps) > 0 {
				t.Logf("%s: %d of %d writes; gaps %v", c.Name, got.foreseen, got.writes, got.gaps)
			}
		}
		t.Logf("%s: all writes foreseen in %d of %d scripts, and gaps in %d; %d of %d writes in part", set, whole, writing, gapped, partly, writes)
		if (set == "everyday" || set == "trades") && whole*10 < writing*9 {
			t.Errorf("%s: all writes foreseen in only %d of %d scripts", set, whole, writing)
		}
	}
}

// A grammar of scripts. E is an expression, V a variable, O an object, L a list, S a statement, P one
// that does not wait, and N a small number. Earlier rules are the shallower ones. No script throws by
// mistake or depends on the order of lanes, since foresight assumes that none does.
var grammar = map[string][]string{
	"V": {"x", "y", "z"},
	"O": {"o", "p", "box.inner", "rows[0]", "rows[1]"},
	"L": {"l", "m", "box.list", "rows[0].tags"},
	"N": {"0", "1", "2"},
	"E": {"@N", "@N", "@V", "@V", "@O.k", "@O.j", "@L[@N]", "@L.length", "a.n", "b.n",
		"(@E + @E)", "(@E ? @E : @E)", "(@E && @E)", "(@E ?? @E)", "(@E > @E)", "(@E === @E)", "(@E == null)", "(typeof @E)", "(!@E)", "`${@E}`",
		"@L[@E % 2]", "@O[@E ? 'k' : 'j']", "('j' in @O)", "f(@E)", "g()", "map.get(@E)", "map.size", "set.has(@E)", "set.size", "[...set].join()",
		"[...map.values()][0]", "@L.join()", "`${@L}`", "@L.map(v => v + @E)[0]", "@L.filter(v => v > @E).length", "@L.filter(Boolean).length",
		"@L.map(String)[0]", "@L.reduce((s, v) => s + v, @E)", "@L.includes(@E)", "@L.indexOf(@E)", "@L.some(v => v === @E)", "@L.at(-1)",
		"@L.toSorted()[0]", "[@L, @E].flat().length", "@L.concat(@E ? @L : 1).length", "@L.flatMap(v => v ? [v, v] : []).length",
		"Array.isArray(@E ? @L : 0)", "new Set(@L).size", "Object.fromEntries([[@E, @E]])[1]", "new Map([[@N, @E]]).get(1)",
		"Object.keys(@O).length", "Object.values(@O)[0]", "JSON.stringify(@O)", "structuredClone(@O).k", "({ ...@O, j: @E }).k", "({ k: @E, ...@O }).k",
		"({ k: 1, [@E ? 'k' : 'j']: @E }).k", "[...@L, @E][@N]", "Math.max(...@L)", "it.next().value", "re.test('a' + @E)", "re.lastIndex",
		"@L.values().filter(v => v > @E).toArray().length", "@L.pop()", "@V++", "cell.value", "({ k: @E, j: @E }).j", "(@E ? @O : null)?.k",
		"(() => { if (@E) return @E; @P return @E })()", "(() => { try { if (@E) throw 1; return @E } catch { return @E } })()", "`${shown}`",
		"date.getTime()", "String(query)", "rows.toSorted((u, v) => u.k - v.k)[0].id", "rows.findIndex(row => row.k === @E)", "first(...@L)",
		"Object.groupBy(@L, v => v > 1).true?.length", "new Cell(@E).v", "@L.lastIndexOf(@E)", "@L.findLast(v => v > @E)", "@L.every(v => @E)",
		"@L.reduceRight((s, v) => s + v, '')", "Array.from(@L, v => v + @E)[0]", "Array.from({ length: @E ? 1 : 2 }).length", "Array.of(@E)[0]", "[...@L.entries()].length",
		"Object.entries(@O).join()", "Object.hasOwn(@O, 'j')", "Map.groupBy(@L, v => v).size", "first.apply(null, @L)", "@L.toSpliced(0, 1, @E)[0]", "[1].with(0, @E)[0]",
		"@L.toReversed()[0]", "`a${@E}b${@E}`", "('c' + @E + @L)", "'d'.concat(@E, 'e')", "(`${@E}` || 'f')", "(@E ?? 0)", "@L.shift()", "map.delete(@E)", "Boolean(@E)", "'a1'.replace(/1/, () => @E)", "JSON.stringify({ toJSON: () => @E })",
		"bytes[@N]", "tail.join()", "words.getUint8(@N)", "hash.copy().digest('hex')", "String(BigInt(@E ? 1 : 2) << 64n)", "bytes.map(v => v + (@E ? 1 : 2))[2]",
		"({ get k() { return @E } }).k", "new Error(@E).message", "new Intl.ListFormat('en').format(@L.map(String))", "[...set.union(new Set(@L))].length"},
	"P": {"@V = @E;", "@O.k = @E;", "@O.j ??= @E;", "@L.push(@E);", "@V += @E;", "@L[@N] = @E;", "@L.length = @E ? 1 : 2;", "@O.k++;",
		"o = @O;", "p = @E ? @O : { k: @E };", "l = @L;", "l = @E ? @L : @L;", "m = [...@L];", "box.inner = @O;", "box.list = @L.slice(@N);", "delete @O.k;",
		"map.set(@E, @E);", "set.add(@E);", "Object.assign(@O, { j: @E });", "@L.sort((u, v) => x ? u - v : v - u);", "@L.reverse();", "@L.push(...@L.slice(0, 2));",
		"[@V, @V] = [@E, @E];", "[@V = @E] = @L;", "({ k: @V = @E } = @O);", "({ k: @V, ...p } = @O);", "f = v => v + @V;", "g = () => { @V++; l.push(@N); return @V };", "g();",
		"put(@O, @E);", "cell.value = @E;", "[@O].forEach(v => { v.k = @E });", "@L.push.call(@L, @E);", "put.bind(null, @O)(@E);", "date.setTime(@E);", "query.append('q', @E);",
		"(rows.find(row => row.k === @E) ?? {}).j = @E;", "rows[@E ? 0 : 1].tags.push(@E);", "(@E ? @L : @L).push(@E);", "a.kept = @O;", "if (a.kept) a.kept.k = @E;",
		"rows.filter(row => row.k > @E).forEach(row => { row.j = @E });", "rows[@N % 2] = { id: 3, k: @E, tags: @L };", "(@E ? put : () => {})(@O, @E);",
		"if (@E) { @P }", "if (@E) { @P }", "if (@E) { @P @P } else { @P }", "@E && (@V = @E);", "for (const v of [1, 2]) { if (@E) break; @P }",
		"for (const v of @L.slice(0, 2)) { if (v) continue; @P }", "for (let i = 0; i < 2 && @E; i++) { @P }", "{ const alias = @O; @P alias.k = @E; }",
		"out: for (const v of [1, 2]) { for (const w of [1, 2]) { if (@E) continue out; @P } @P }",
		"try { if (@E) throw 1; @P } catch { @P } finally { @P }", "switch (@E) { case 1: @P break; default: @P }",
		"for (const v of it) { if (@E) break }", "for (const key in @O) @V = key;", "@L.unshift(@E);", "@L.splice(@E ? 0 : 1, 1, @E);", "@L.fill(@E);",
		"bytes[@N] = @E;", "tail.fill(@E ? 3 : 4);", "words.setUint8(@N, @E);", "bytes.slice(@E ? 1 : 2)[0]++;", "new Uint8Array(bytes.buffer).reverse();",
		"Buffer.of(@E).copy(tail);", "new DataView(tail.buffer).setInt8(2, 9);", "hash.update(`${@E}`);",
		"@L.copyWithin(0, 1);", "map.forEach((v, k) => { @V = k });", "set.clear();", "[1, 2].forEach(v => { if (@E) return; @P });", "do { @P } while (@E && false);",
		"{ const made = [@O], change = v => { v.j = @E }; change(made[0]) }", "{ const c = new Cell(@O); c.value.k = @E }", "@O.k = rows.pop.call([@E]);"},
	"S": {"@P", "@P", "@P", "@V = (await t.save({})).n;", "await t.save({ to: @E, cc: @E });", "await t.save(@O);", "await t.save({ ...@O, cc: @L });",
		"@V = (await t.echo({ n: @E })).n;", "if (@E) { @S }", "if (@E) { @S } else { @S }", "try { @S if (@E) throw 1; @S } catch { @S }",
		"for (const v of [0, 1]) { if (@E) continue; @S await t.save({ to: v }) }", "for (let i = 0; i < 2; i++) { @S if (@E) break; @S }",
		"for (const v of @L.slice(0, 2)) { await t.save({ v }); @P }", "for (let i = 0; i < 2 && @E; i++) { await t.save({ i }); @P }",
		"m = await Promise.all(@L.slice(0, 2).map(async v => (await t.save({ v })).n));", "@V = (await Promise.allSettled([t.save({})]))[0].status;",
		"@V = await t.save({}).then(v => v.n + @E);", "@V = await (async v => { if (@E) return v; @S return @E })(@E);",
		"@V = await (async v => { if (@E) return; @S return @E })(@E);", "@V = await new Promise(done => { if (@E) done(@E); done(@E) });",
		"if (@E) { await t.save({ to: @E }); return }", "await senders[@E ? 0 : 1](@E);",
		"{ const down = async (n, v) => { @S await t.save({ v }); return n ? down(n - 1, @E) : @E }; @V = await down(@E ? 1 : 2, @E) }",
		"{ const again = async n => { const r = await t.save({}); @P if (r.n > 1 || !n) return @E; @P return again(n - 1) }; @V = await again(2) }",
		"{ async function* each(n) { if (n) yield* each(n - 1); yield @E } for await (const v of each(@E ? 1 : 0)) { @S await t.save({ v }) } }",
		"{ const source = { async *each() { yield @E; @P if (@E) yield 1 } }.each(); @P for await (const v of source) { @S await t.save({ v }) } }",
		"{ const steps = (function* () { @V = yield @E; @P try { if (@E) yield 1 } finally { @P } return @E })(); @V = steps.next().value; @S @V = steps[@E ? 'next' : 'return'](@E).done }",
		"{ const pages = (async function* () { for (let i = 0; i < 2; i++) { await t.save({ to: @E }); yield @E } })(); @V = (await pages.next()).value; @S await pages.next() }",
		"{ let n = 0; const hand = { [Symbol.iterator]() { return this }, next: () => ({ done: ++n > 2 || !@E, value: @E }) }; @P m = [...hand] }",
		"{ const tags = [Symbol('a'), Symbol.for('b')], held = { [tags[0]]: @E }; held[tags[@E ? 0 : 1]] = @E; @S @V = held[tags[0]] }",
		"{ class Stack extends Array { get top() { return this.at(-1) } } const stack = Stack.from(@L); stack.push(@E); @S @V = stack.filter(v => @E).top }",
		"{ function Counter(v) { this.v = v } Counter.prototype.step = function () { return this.v + @E }; const c = new Counter(@E); Counter.prototype.k = @E; @S @V = c.step(); @V = c.k }",
		"{ function Row() {} class Line { text() { return 1 } } const row = new Row(), line = new Line(); if (@E) Row.prototype.k = @E; if (@E) Line.prototype.text = () => 2; await t.save({ k: row.k, has: 'k' in row, text: line.text() }) }",
		"{ const base = {}, heir = Object.create(base), keys = []; base[@E ? 'k' : 'j'] = 1; for (const key in heir) keys.push(key); await t.save({ keys }) }",
		"await t.save({ row: Object.defineProperty({ k: 1 }, 'k', { enumerable: @E }) });",
		"{ const base = { k: 1 }, heir = Object.create(base); base.k = @E; if (@E) heir.k = @E; @S @V = heir.k }",
		"{ const d = {}; if (@E) Object.defineProperty(d, 'k', { get: () => @E }); Object.defineProperty(d, 'j', { value: @E }); @S @V = d.k ?? d.j }",
		"{ const seen = new Proxy({ k: @E }, { get: (target, key) => target[key] ?? @E, set(target, key, v) { @P return Reflect.set(target, key, v) } }); seen.j = @E; @S @V = seen[@E ? 'j' : 'i'] }",
		"{ const bus = new (require('events'))(); if (@E) bus.on('v', v => { @V = v }); @S bus.emit('v', @E) }",
		"{ const util = require('util'); @V = util.format('%s %j', @E, @O); @V = util.isDeepStrictEqual(@L, [1, 2]) }",
		"@V = await { then(give) { give(@E) } };", "@V = `${{ [Symbol.toPrimitive]: () => String(@E) }}`;",
		"{ class Tally extends Map { get(k) { return super.get(k) ?? @E } } const tally = new Tally([[1, @E]]); @S @V = tally.get(@E); l = [...tally][0] }",
		"@V = (await t[@E ? 'save' : 'echo']({ n: @E })).n;", "{ const chosen = t[@E ? 'save' : 'echo']; @V = (await chosen({ n: @E })).n }"},
}

const prelude = `let x = 0, y = 1, z = 2, o = { k: 1 }, p = { j: 2 }, l = [1, 2], m = [0], f = v => v, g = () => 0;
const box = { inner: {}, list: [] }, map = new Map(), set = new Set(), it = [1, 2, 3, 4].values(), re = /a/g, date = new Date(0);
const rows = [{ id: 1, k: 2, tags: [] }, { id: 2, k: 1, tags: [] }], query = new URLSearchParams();
const bytes = Buffer.alloc(3), tail = bytes.subarray(1), words = new DataView(bytes.buffer), hash = require("crypto").createHash("md5");
const put = (target, v) => { target.k = v }, first = (v, w = 7) => v + w, shown = { toString: () => String(x) };
const senders = [async v => { await t.save({ v }); y++ }, async v => { await t.save({ w: v }) }];
class Cell { constructor(v) { this.v = v } get value() { return this.v } set value(v) { this.v = v } } const cell = new Cell(0);
const a = await t.save({}), b = await t.save({});
`

const epilogue = `await t.save({ x, y, z, o, p, l, m, box, rows, map: [...map], set: [...set], cell, date, query: String(query), next: it.next(), at: re.lastIndex, f: f(1), bytes, hash: hash.digest("hex") })`

var symbol = regexp.MustCompile(`@[A-Z]`)

func generate(r *rand.Rand, text string, depth int) string {
	return symbol.ReplaceAllStringFunc(text, func(name string) string {
		rules := grammar[name[1:]]
		if shallow, nests := map[string]int{"@E": 10, "@P": 5, "@S": 5}[name]; nests && (depth <= 0 || name == "@E" && r.IntN(2) == 0) {
			rules = rules[:shallow]
		}
		return generate(r, rules[r.IntN(len(rules))], depth-1)
	})
}

func TestForesightOfGeneratedScripts(t *testing.T) {
	var compiled, writes, foreseen, partly int
	for seed := range *scripts {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		body := generate(r, strings.Repeat("@S\n", 1+r.IntN(6)), 2+r.IntN(3))
		valid, err := lang.Compile(prelude+body+epilogue, lang.Options{Tools: tools(t)})
		if err != nil {
			continue
		}
		compiled++
		for range 3 {
			got := compare(t, valid, sched.Config{Operations: 1e6}, func(tool string) bool { return tool == "t.save" }, func(call sched.Call) sched.Outcome {
				if call.Tool == "t.echo" {
					return echo(call)
				}
				return sched.Outcome{Key: call.Key, Value: fmt.Appendf(nil, `{"n":%s}`, []string{"0", "1", "2", "null"}[r.IntN(4)])}
			})
			if len(got.faults) > 0 {
				t.Errorf("seed %d: %s\n%s", seed, got.faults[0], body)
				break
			}
			writes, foreseen, partly = writes+got.writes, foreseen+got.foreseen, partly+got.partly
		}
	}
	t.Logf("%d scripts; %d of %d writes foreseen, %d of them in part", compiled, foreseen, writes, partly)
	if compiled < *scripts*9/10 || foreseen < writes*3/4 || partly < foreseen/10 {
		t.Error("the scripts no longer test much")
	}
}
