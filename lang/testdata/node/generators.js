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
