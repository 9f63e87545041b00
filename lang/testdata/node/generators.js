function* range(from, to = 4) { for (let i = from; i < to; i++) yield i; }
let sum = 0;
for (const n of range(1)) sum += n;
return [sum, [...range(2)], Array.from(range(0, 2)), new Set(range(1)).size, Math.max(...range(0))];
---
for (const batch of chunks([1, 2, 3, 4, 5], 2)) await Promise.all(batch.map(n => t.echo({ n })));
return [...chunks("abc", 2)];
function* chunks(list, size) { for (let i = 0; i < list.length; i += size) yield list.slice(i, i + size); }
---
async function* pages() {
  try {
    for (let page = 0; ; page++) yield* (await t.echo({ rows: [page * 2, page * 2 + 1] })).rows;
  } finally {
    await t.save({ closed: true });
  }
}
const seen = [];
for await (const row of pages()) {
  if (row === 1) continue;
  if (row > 3) break;
  seen.push(await t.save({ row }));
}
for await (const row of pages()) if (row === 2) return { seen, row };
---
const log = [];
function* guarded() { try { yield 1; yield 2; } catch { log.push("caught"); } finally { log.push("closed"); } }
try { for (const n of guarded()) await t.fail({ n }); } catch (e) { log.push(e.message); }
try { for (const n of guarded()) throw n; } catch (e) { log.push(e); }
return log;
---
function* walk(tree, path = "") {
  if (typeof tree !== "object") { yield [path, tree]; return; }
  for (const key in tree) yield* walk(tree[key], `${path}/${key}`);
}
const first = () => { for (const [path, value] of walk({ a: { b: 1, c: 2 }, d: 3 })) if (value > 1) return path; };
return [Object.fromEntries(walk({ a: { b: 1 }, c: [2] })), first()];
---
const count = function* (to) { let n = 0; while (n < to) yield n++; };
const found = [];
outer: for (let i = 0; i < 4; i++)
  for (const a of count(3)) {
    for (const b of count(Infinity)) {
      if (b > a) break;
      if (i === 1) continue outer;
      if (i === 2 && b) break outer;
      found.push(() => [i, a, b]);
      if (a === 2) await t.echo({ i, b });
    }
  }
return found.map(f => f());
---
async function* numbers() { for (const n of [1, 2, 3]) yield t.echo({ n }); }
async function* odd() { for await (const { n } of numbers()) if (n % 2) yield n; }
async function total() { let sum = 0; for await (const n of odd()) sum += n; return sum; }
return Promise.all([total(), t.save({})]);
---
function* calls() { yield t.echo({ n: 1 }); yield t.echo({ n: 2 }); }
const all = await Promise.all(calls());
for await (const r of calls()) all.push(r);
return all;
---
async function* broken() { yield 1; await t.fail({}); }
for await (var n of broken()) await t.save({ n });
---
function* two() { yield 1; yield 2; }
const run = () => { for (const n of two()) { try { return n; } finally { if (n === 1) continue; } } };
const idle = () => { for (const n of two()) { try { return n; } finally { continue; } } return "end"; };
return [run(), idle()];
---
const queue = [1];
function* drain() { while (queue.length) yield queue.shift(); }
for (const n of drain()) if (n < 3) queue.push((await t.echo({ n })).n + 1);
return queue;
---
async function* open() { try { yield 1; } finally { await t.fail({ closing: true }); } }
const errors = [];
try { for await (const n of open()) await t.fail({ n }); } catch (e) { errors.push(e.message); }
try { for await (const n of open()) break; } catch (e) { errors.push(e.message); }
return errors;
---
function* g() { yield 1; yield 2 } const out = []; switch (1) { case 1: for (const x of g()) { switch (x) { case 1: continue; default: break } out.push(x); await t.echo({x}) } } return out;
---
function* g(n) { if (n) { yield n; yield* g(n - 1) } } return [...g(300)].length;
---
class A { xs = [1,2]; sum() { let s = 0; const self = this; function* g() { yield* self.xs } for (const x of g()) s += x * this.xs.length; return s } } return new A().sum();
---
async function* pages(tool, size = 2) { for (let p = 0; p < 2; p++) yield await tool({p, size}) } const out = []; for await (const {p} of pages(t.echo)) out.push(p); for await (const r of pages(a => t.save(a), 3)) out.push(r); return out;
---
async function* g() { yield 1 } const f = async () => { for await (const x of g()) return t.echo({x}) }; return Promise.all([f, f].map(h => h()));
---
function* g(xs) { for (const x of xs) yield x } return Promise.all([[1],[2]].map(async xs => { for (const x of g(xs)) await t.echo({x}); return xs }));
---
function* g() { yield 1 } for (const x of g()) t.echo({x}); return 1;
---
function* g() { let i = 0; while (true) yield i++ } let last; for (last of g()) if (last > 2) break; for (const [a] of (function () { return [[1]] })()) last += a; return last;
---
function* g() { yield; } function* unused() { yield t.echo({}) } return [...g(), ...g()];
---
const out = []; function* g() { out.push("a"); yield 1; out.push("b") } const p = (async () => { for (const x of g()) { out.push("c"); await t.echo({}) } })(); out.push("d"); await p; return out;
---
function* g() { yield 1; yield 2 } let n = 0; while (n < 2) { n++; for (const x of g()) { if (x == 2) break; if (n == 1) continue; await t.echo({n, x}) } } return n;
---
function* g() { yield 1; yield 2 } o: for (const a of g()) { for (const b of [1,2]) { if (b == 2) continue o; if (a == 2) break o; await t.echo({a,b}) } } return 0;
---
function* g() { yield 1; yield 2 } const f = () => { const r = []; o: for (const a of g()) { for (const b of [1,2]) { if (b == 2) continue o; if (a == 2) break o; r.push([a,b]) } } return r }; return f();
---
function* g() { yield 1 } for (const a of g()) for (const b of g()) for (const c of g()) await t.echo({a,b,c});
---
function* g(xs) { yield xs } const r = []; for (const x of g(await t.echo({a:1}))) r.push(x); return [r, [...g(await t.echo({b:1}))]];
---
async function* g() { const r = await t.echo({}); if (r) return 5; yield 1 } for await (const x of g()) await t.save({}); return 2;
---
function* g() { for (let i = 0; i < 2; i++) yield () => i } return [...g()].map(f => f());
---
function* g() { yield 1; yield 2 } const fs = []; for (let i = 0; i < 2; i++) for (const x of g()) fs.push(() => i + x); return fs.map(f => f());
---
function* g(...xs) { yield* xs } return [...g(1,2), ...g()];
---
let n = 0; function* g() { n++; yield n } await t.echo({}); const a = [...g()]; await t.echo({}); const h = () => Array.from(g()); return [a, h(), h()];
