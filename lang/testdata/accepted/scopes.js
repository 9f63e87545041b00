// A function may be used before its declaration, and may use a later constant.
const first = describe(2);
function describe(n) { return isEven(n) ? "even" : "odd"; }
function isEven(n) { return n === 0 || isOdd(n - 1); }
function isOdd(n) { return n !== 0 && isEven(n - 1); }
const late = () => LIMIT;
const LIMIT = 3;
return [first, late()];
---
const early = () => value;
let failure;
try { early(); } catch (e) { failure = e.name; }
const value = 1;
return [failure, early()];
---
function inner() {
  const result = twice(2);
  const use = () => later;
  const later = 5;
  return [result, use()];
  function twice(n) { return 2 * n; }
}
return inner();
---
var total = before;
for (var i = 0; i < 3; i++) { var last = await t.echo({ i }); }
var before = 1;
return [total, i, last, before];
---
// A helper's free name keeps its meaning where another variable hides it.
const repo = "outer";
const load = () => t.echo({ repo });
for (const repo of ["inner"]) { await t.save({ repo, got: await load() }); }
return null;
---
const seen = [];
for (let i = 0; i < 3; i++) { seen.push(() => i); await t.echo({ i }); }
const pure = [];
for (let i = 0; i < 3; i++) pure.push(() => i++);
return [seen.map(f => f()), pure.map(f => f() + f())];
---
// A function in a loop's head keeps the variables as they were before the first pass.
const seen = [];
for (let i = 0, first = () => i, bump = () => i += 10; i < 3; i++) { bump(); seen.push([i, first(), await t.echo({ i })]); }
function pure() {
  const got = [];
  for (let [x, probe = () => x] = ["before"], n = 0; n < 2 && (x = "pass " + n); n++) got.push(probe, () => x);
  return got.map(f => f());
}
function* steps() { for (let i = 0, first = () => i; i < 2; i++) yield [i, first()]; }
const walk = steps();
for (let i = 1, above = [0, 1, 2, 3].filter(n => n > i).length; i <= above; i++) await t.save({ i, above });
return [seen, pure(), walk.next().value, walk.next().value];
---
// A variable of the head that never changes is still known for what it is.
const out = [];
for (let i = 0, Point = function (a) { this.a = a; }, make = () => new Point(9); i < 2; i++) out.push(make().a);
for (let i = 0, options = { reason: "why" }, why = () => options.reason; i < 2; i++) out.push(why(), await t.echo({ i }, options));
return out;
---
const sizes = [];
for (let self = (a, b = 1) => self; self; self = null) sizes.push(self.length);
return sizes;
---
// The head may move the counter, and so lengthen the loop.
for (let i = 5, reset = (i = 0); i < 7; i++) await t.echo({ i, reset });
for (let i = 5, reset = [0].map(n => i = n); i < 7; i++) await t.save({ i, reset });
---
const lanes = [];
for (let i = 0; i < 3; i++) lanes.push((async () => { await t.echo({ i }); return t.save({ i }); })());
return Promise.all(lanes);
---
const counter = () => { let n = 0; return { next: () => ++n }; };
const ids = counter();
const a = ids.next();
await t.echo({ a, b: ids.next() });
return ids.next();
---
const seen = new Set();
const isNew = x => !seen.has(x) && !!seen.add(x);
const check = list => list.filter(isNew);
const a = check([1, 1, 2]);
await t.echo({ a });
return check([2, 3]);
---
const fact = function self(n) { return n ? n * self(n - 1) : 1; };
const memo = (f, cache = new Map()) => n => cache.has(n) ? cache.get(n) : cache.set(n, f(n)).get(n);
const fib = memo(n => n < 2 ? n : fib(n - 1) + fib(n - 2));
return [fact(5), fib(40)];
---
const Object = 1, input = 2, String = 3, s1 = 4, s1_ = 5, undefined_ = 6, é = 7;
const tag = (parts, ...values) => parts.raw.join("|") + values;
return [Object, input, String, s1, s1_, undefined_, é, tag`a\n${1}b`, typeof missing];
---
let a = 1, b = 2;
[a, b] = [b, a];
({ a, c: b = 9 } = await t.echo({ a: a + 10 }));
const { [`k${a}`]: computed = "none", ...rest } = { k12: "found", z: 1 };
const [, second, ...others] = new Set([1, 2, 3, 4]);
return [a, b, computed, rest, second, others];
---
outer: for (const a of [1, 2, 3]) {
  for (const b of [1, 2, 3]) {
    if (b === 2) continue outer;
    if (a === 3) break outer;
    await t.echo({ a, b });
  }
}
done: { if (await t.echo({})) break done; await t.fail({}); }
return 1;
---
// A loop with no call may still leave the loops and the script around it.
for (const n of [1, 2, 3]) {
  await t.echo({ n });
  for (let i = 0; i < 200000; i++) { if (n === 2 && i === 150000) return [n, i]; }
}
return "never";
---
"use strict";
const frozen = Object.freeze({ a: 1 });
try { frozen.a = 2; } catch (e) { return [e.name, frozen.a]; }
---
const frozen = Object.freeze({ a: 1 });
frozen.a = 2;
return frozen.a;
---
const seen = [a, b, c, d, e, f, g, h, j, k, m, n];
if (seen) var a = 1; else { var b = 2; }
for (var c in { x: 1 }) for (var [d] of [[2]]) var { e } = { e: 3 };
named: while (!f) var f = 4;
do var g = 5; while (false);
switch (g) { case 5: var h = 6; default: var j = 7; }
try { var k = await t.echo({ a }); throw 1; } catch { var m = 9; } finally { var n = 10; }
const arrow = () => { { var a = 11; } return a; };
function plain() { for (var b = 0; b < 2; b++); return b; }
class Box { constructor() { if (true) var c = 12; this.c = c; } }
return [seen.every(v => v === undefined), arrow(), plain(), new Box().c, a, b, c, d, e, f, g, h, j, k, m, n];
