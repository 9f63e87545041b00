function* ids(prefix) { let n = 0; while (true) yield `${prefix}-${++n}`; }
const next = ids("a"), other = ids("b");
for (const n of [1, 2]) await t.save({ n, id: next.next().value });
return [next.next(), other.next(), other.return(7), other.next(), Object.keys(other), String(other), other[Symbol.iterator]() === other];
---
async function* pages() { try { for (let page = 1; page < 4; page++) yield await t.echo({ page }); } finally { await t.save({ closed: true }); } }
const source = pages(), seen = [];
for (let step = await source.next(); !step.done && step.value.page < 3; step = await source.next()) seen.push(step);
return [seen, await source.return("over"), await source.next()];
---
async function* slow() { for (const n of [1, 2, 3]) yield (await t.echo({ n })).n; return "end"; }
const source = slow();
return Promise.all([source.next(), source.next(), source.next(), source.next(), source.next()]);
---
function* jobs() { for (let n = 0; n < 5; n++) yield n; }
const shared = jobs(), done = [];
await Promise.all(["a", "b"].map(async worker => { for (const n of shared) done.push([worker, (await t.save({ n })).n]); }));
return done;
---
const shared = [5, 6, 7].entries(), out = [];
await Promise.all(Array.from({ length: 2 }, async () => { for (let step; !(step = shared.next()).done; ) out[step.value[0]] = await t.echo({ n: step.value[1] }); }));
const map = new Map([["a", 1], ["b", 2]]), letters = "xy"[Symbol.iterator]();
return [out, map.keys().next().value, map[Symbol.iterator]().next(), letters.next(), [...letters], [1][Symbol.iterator]().next(),
  [[], "", map, {}, 1, null, new Uint8Array(1)].map(v => typeof v?.[Symbol.iterator]), Symbol.iterator in Object("a"), Symbol.iterator in Object(1), Symbol.iterator in []];
---
const log = [];
const countdown = from => ({ [Symbol.iterator]() { return this; }, next: () => ({ value: from, done: from-- <= 0 }), return() { log.push("closed"); return {}; } });
for (const n of countdown(3)) if (n === 2) break;
const [first] = countdown(5);
try { for (const n of countdown(3)) await t.fail({ n }); } catch (e) { log.push(e.message); }
for (const n of countdown(1)) log.push(n);
return [log, first, [...countdown(2)], Array.from(countdown(2), (n, i) => n * i), new Set(countdown(2)).size, Math.max(...countdown(4)), new Uint8Array(countdown(2)).join()];
---
class Pager {
  constructor(size) { this.size = size; }
  [Symbol.asyncIterator]() {
    let page = 0;
    return { next: async () => (page < this.size ? { value: await t.echo({ page: ++page }), done: false } : { done: true }), return: () => t.save({ page }) };
  }
}
const seen = [];
for await (const { page } of new Pager(2)) seen.push(page);
for await (const { page } of new Pager(9)) if (seen.push(page) > 3) break;
return seen;
---
function* talk() { const a = yield "first", b = [a, yield a + 1, (yield 0) ?? (yield "again")]; let sum = 1; sum += yield b; return (yield sum) ? yield "yes" : "no"; }
const it = talk();
return [undefined, 1, 2, null, 3, 4, true, "last", 0].map(sent => it.next(sent));
---
function run(saga) {
  const it = saga();
  const step = (how, value) => { const { done, value: out } = it[how](value); return done ? out : Promise.resolve(out).then(v => step("next", v), e => step("throw", e)); };
  return step("next");
}
return run(function* () {
  const { save } = tools.t, first = yield t.echo({ n: 1 });
  try { yield t.fail({ n: first.n }); } catch (error) { const undone = yield save({ undo: error.message }); yield t.echo({ undone, error: error.message }); } finally { first.n++; }
  return { first, last: (yield save({ n: (yield t.echo(first)).n })).n };
});
---
function* inner() { try { const got = yield 1; yield got; } catch (e) { yield `caught ${e}`; } return "inner"; }
function* outer() { const result = yield* inner(); yield result; yield* "ab"; }
const a = outer(), b = outer(), c = outer(), errors = [];
try { c.throw("early"); } catch (e) { errors.push(e); }
return [a.next(), a.next("sent"), a.next(), a.next(), b.next(), b.throw("x"), b.next(), b.return(1), b.next(), c.next(), errors];
---
function* closures() { for (let i = 0; i < 2; i++) { let n = i * 10; const late = () => [i, n, after], bump = () => n++; yield late; bump(); const after = "a" + i; yield late; } }
const all = [], it = closures();
for (let step = it.next(); !step.done; step = it.next()) all.push(step.value);
return all.map(f => f());
---
function* parser() { let line, count = 0; while ((line = yield count) !== null) { switch (line) { case "a": yield "A"; case "b": count++; break; default: continue; } count += 10; } do yield "end"; while (count-- > 21); }
const it = parser();
return [0, "a", 0, "c", "b", null, 0, 0].map(v => it.next(v));
---
function* self() { yield it.next(); }
const it = self();
try { it.next(); } catch (e) { return [e.name, it.next()]; }
---
function* merge(a, b) { let x = a.next(), y = b.next(); while (!x.done || !y.done) if (y.done || (!x.done && x.value < y.value)) { yield x.value; x = a.next(); } else { yield y.value; y = b.next(); } }
function* zip(...lists) { const its = lists.map(list => list[Symbol.iterator]()); for (;;) { const steps = its.map(it => it.next()); if (steps.some(s => s.done)) return; yield steps.map(s => s.value); } }
function* pairs(o) { outer: for (const key in o) for (const n of o[key]) { if (n < 0) continue outer; yield [key, n]; } }
const keep = [pairs({ a: [1, -1, 2], b: [3] })];
return [[...merge([1, 4].values(), new Set([2, 3, 9]).values())], [...zip("abc", [1, 2], keep[0])]];
---
async function* source() { yield* [t.echo({ n: 1 }), 2]; const reply = yield* (async function* () { return yield 3; })(); yield reply; await t.fail({}); }
const it = source(), steps = [];
try { for (;;) steps.push(await it.next("reply")); } catch (e) { steps.push(e.message, await it.next()); }
return steps;
---
const range = { from: 1 };
range[Symbol.iterator] = function* () { yield this.from; yield 2; };
const copy = { ...range, from: 5 };
try { for (const n of copy.none); } catch (e) { range.error = e.message; }
return [...range, ...copy, Object.keys(copy), range.error];
---
class Cycle { #items; constructor(...items) { this.#items = items; } *[Symbol.iterator]() { for (;;) yield* this.#items; } *values() { yield* this.#items; } }
const turn = new Cycle("a", "b")[Symbol.iterator](), out = [];
for (const n of [1, 2, 3]) out.push(await t.save({ n, who: turn.next().value }));
return [out, [...new Cycle(1).values()], new Intl.ListFormat("en").format(new Cycle("x", "y").values())];
---
function* first() { yield arguments.length; yield arguments[1]; }
function* second(a, b = 2) { yield [a, b, ...arguments]; }
return [...first(1, 2), ...second(1)];
---
// What stands before a yield is looked up, turned into text or copied before it.
const log = [], list = [1], row = { a: 1 }, service = { send(v) { log.push(["old", v, this === service]); }, push() { log.push("old"); } };
function* steps() { service.send(yield); service.push(yield); log.push(`${list}${yield}`, { ...row, b: yield }); row.none.trim(yield); }
const it = steps(), changes = [() => (service.send = null), () => (service.push = null), () => list.push(2), () => row.a++];
try { it.next(); for (const change of changes) change(), it.next(0); } catch (e) { log.push(e.name); }
return log;
---
async function* one() { yield 1; }
const it = one(), names = ["a"];
await it.next();
try { for (const name of { [Symbol.iterator]: () => ({ next: () => names.shift() }) }) await t.save({ name }); } catch (e) { names.push(e.name); }
return [await it.return(t.echo({ n: 1 })), names];
