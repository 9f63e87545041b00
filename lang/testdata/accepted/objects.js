let reads = 0;
const o = Object.freeze({ a: 1, get n() { return ++reads; }, toJSON() { return [this.a, this.n]; } });
Object.keys(o);
o.a = 2;
await t.echo({ o });
return [o.n, reads, Object.assign({}, o).n, Object.isFrozen(o)];
---
const p = new Point(1, 2);
function Point(x, y) { this.x = x; this.y = y; this.move = function (by) { this.x += by; return this; }; }
await t.echo(p);
return [p.move(2), p instanceof Point, p.constructor.name];
---
const tally = { n: 0 };
[1, 2].forEach(function (n) { this.n += n; }, tally);
function describe(prefix) { return prefix + this.n; }
tally.twice = function () { return this.n * 2; };
const other = { n: 5, describe };
return [describe.call(tally, "n="), other.describe("#"), tally.twice(), JSON.stringify({ a: 1, b: 2 }, function (k, v) { return k === "b" ? this.a : v; })];
---
const once = f => { let done, value; return function () { if (!done) [done, value] = [true, f.apply(this, arguments)]; return value; }; };
function all() { const inner = function () { return arguments.length; }; return [arguments[1], ...arguments, inner(), Array.prototype.slice.call(arguments, 1), (() => arguments.length)()]; }
async function send() { for (const n of arguments) await t.echo({ n }); }
const add = once((a, b) => a + b);
await send(1, 2);
return [add(1, 2), add(3, 4), all(1, 2)];
---
const o = { a: { b: 1, c: 2 } }, none = null;
const gone = [delete o.a?.b, delete none?.a.b, delete o.x?.[await t.fail({})], delete o?.a?.[(await t.echo({ k: "c" })).k]];
try { delete o?.x.y; } catch (e) { gone.push(e.name); }
return [gone, o];
---
const { assign, freeze } = Object;
const o = { a: 1 };
await t.echo(o);
assign(o, { b: 2 });
return freeze(o);
---
const list = [1];
await t.echo({});
return [list.push.apply(list, [2, 3]), list];
---
const seen = new Set();
[1, 2].map(seen.add, seen);
return [...seen];
---
let n = 0;
const bump = () => n++;
const later = { map(f) { return () => f(); } }.map(bump);
await t.echo({});
later();
return n;
---
const label = "outer", out = [];
for (const kind of ["a", "b", "c"])
  try {
    switch (kind) {
      case "a":
        let label = show(kind);
        const own = await t.echo({ label });
        out.push(own);
      case "b":
        label += "!";
        out.push(label);
        break;
      default:
        function show(s) { return `<${s}>`; }
        class Own {}
        out.push(show(new Own().constructor.name));
    }
  } catch (e) { out.push(e.name); }
const pure = k => { switch (k) { case 1: let v = 1; case 2: v++; return v; } };
switch (out.length) { case 4: let late = 1; case 5: await t.echo({ late }); }
return [out, pure(1), label];
---
// A method that nothing defines may be called behind a test for it.
const reply = await t.echo({ at: "2026-01-02" });
const plain = value => value.toObject ? value.toObject() : value;
if (typeof reply.json === "function") return await reply.json();
if (reply.toJS) reply.toJS();
function dated(d) { if (!d?.toDate) return d; return d.toDate(); }
return [plain(reply), dated(reply.at), reply && reply.unwrap && reply.unwrap()];
