const { format, inspect, isDeepStrictEqual: same } = require("node:util");
class Point { x = 1; get y() { return 2; } }
const deep = { a: { b: { c: { d: { e: [1, "two"] } } } }, list: Array.from({ length: 30 }, (_, i) => i * 7), text: "one line that is long enough to pass the width of a terminal\nand a second one after it" };
return [format("%s has %d of %i%% %j %o", "a", "4", 2.5, { a: 1 }, "s", "more", { b: [1] }), format("%s %s %s %s", { a: { b: 1 } }, 1n, { toString: () => "own" }, Symbol("s")), format(1, "a"), format("%%"),
  inspect(deep), inspect(deep, { depth: null }), inspect(deep, { depth: 0 }), inspect(deep, { depth: Infinity, breakLength: Infinity }), inspect(deep, false, 1), inspect(deep.a, { compact: false }),
  inspect(deep, { compact: true, breakLength: Infinity, depth: 5 }), inspect({ b: 1, a: new Set([2, 1]) }, { sorted: true, colors: false }), inspect(deep, { maxArrayLength: 8, maxStringLength: 5 }),
  inspect([new Point(), new Map([["a", {}]]), { [Symbol("k")]: null, get a() {} }, "it's", -0, new Date(0), /a/g, () => {}]), inspect(Array(9).fill("東京")),
  [[{ a: [1] }, { a: [1] }], [{ a: 1 }, { a: "1" }], [{ x: 1 }, new Point()], [new Set([{}, 1]), new Set([1, {}])], [new Map([[1, []]]), new Map([[1, [0]]])], [NaN, NaN], [0, -0],
    [{ a: undefined }, {}], [new Date(1), new Date(1)], [Buffer.from("a"), Buffer.from("a")], [[1, , 3], [1, undefined, 3]], [{ a: 1, b: 2 }, { b: 2, a: 1 }]].map(([a, b]) => same(a, b))];
---
const assert = require("node:assert"), strict = require("node:assert/strict");
const outcome = f => { try { return f(); } catch (e) { return [e.name, e.code, e.generatedMessage || e.message, e.actual, e.expected, e instanceof assert.AssertionError]; } };
assert((await t.echo({ ok: true })).ok);
const failures = [() => assert(0, "zero"), () => assert.ok(""), () => assert.equal(1, "1"), () => strict.equal(1, "1"), () => assert.strict.deepEqual(1, "1", "deep"), () => assert.deepEqual([1], ["1"]),
  () => assert.notStrictEqual(1, 1, new RangeError("own")), () => assert.match("a", /b/, "text"), () => assert.doesNotMatch("a", /b/), () => assert.fail("stop"), () => assert.notDeepStrictEqual({}, {})].map(outcome);
const text = (name, ...args) => { try { assert[name](...args); } catch (e) { return [e.message, e.operator]; } };
return [failures, text("strictEqual", 1, 2), text("strictEqual", "abcdef", "abcdeg", "own"), text("equal", 1, 2), text("notStrictEqual", 1, 1), text("match", "a", /b/)];
---
const querystring = require("node:querystring"), { parse } = querystring;
return [querystring.stringify({ q: "a b&é", tag: ["x", "y"], none: null, n: 1, empty: [], o: {} }), querystring.stringify({ a: 1, b: 2 }, ";", ":"), parse("q=a+b%26&tag=x&tag=y&tag=z&flag&bad=%zz&e=a=b&&"),
  parse("a:1;b:2", ";", ":"), parse(undefined), querystring.escape("a b"), querystring.unescape("a+b%20c")];
---
const { promisify } = require("util"), later = promisify((n, done) => t.echo({ n }).then(r => (r.n ? done(null, r) : done(new Error("zero")))));
return [await later(1), await later(0).catch(e => e.message)];
---
const EventEmitter = require("node:events"), { once } = require("events"), log = [], pending = [];
class Queue extends EventEmitter.EventEmitter { async run(n) { this.emit("start", n); this.emit("done", await t.echo({ n })); } }
const queue = new Queue(), noisy = n => log.push(["noisy", n]);
queue.on("start", noisy).once("start", function (n) { log.push(["once", n, this === queue]); }).on("done", r => pending.push(t.save(r)));
const first = once(queue, "done");
await queue.run(1);
await queue.off("start", noisy).run(2);
try { queue.emit("error", new Error("unheard")); } catch (e) { log.push(e.message); }
return [log, await first, await Promise.all(pending), queue.listenerCount("done"), queue.emit("none"), queue.eventNames()];
---
const room = new Uint8Array(4), blob = new Blob(["é", new Uint8Array([33])], { type: "text/plain" }), { isUtf8 } = require("buffer");
function Child() {} function Parent() {} Parent.prototype.n = 1;
require("util").inherits(Child, Parent);
return [new TextEncoder().encodeInto("aé東", room), [...room], blob.size, blob.type, blob.slice(2).size, isUtf8(room), isUtf8(Buffer.from([255])), new Child().n,
  require("crypto").pbkdf2Sync("a", "b", 10, 8, "sha256").toString("hex")];
---
const controller = new AbortController(), { signal } = controller, log = [];
signal.addEventListener("abort", event => log.push(event.type));
try { for (const n of [1, 2, 3]) { signal.throwIfAborted(); if ((await t.echo({ n })).n === 2) controller.abort(); } } catch (e) { log.push(e.name, e.message); }
return [log, signal.aborted];
---
var query = require("querystring");
let util = require("util");
function text(fields) { return query.stringify(fields); }
return [require("os").EOL, text({ a: [1, 2] }), util.format("%d", 1), await util.promisify(done => done(null, 2))()];
---
const assert = require("assert"), { throws } = require("assert/strict"), results = [];
class Bad extends Error {}
const bad = () => { throw new Bad("no"); };
for (const check of [
  () => assert.throws(bad), () => throws(bad, Bad), () => assert.throws(bad, /no/), () => assert.throws(bad, { message: /n/ }), () => assert.throws(bad, e => e.message === "no"),
  () => assert.throws(() => {}), () => assert.throws(() => {}, Bad, "why"), () => assert.throws(() => {}, "why"), () => assert.throws(bad, /yes/),
  () => assert.throws(() => new Array(-1), TypeError), () => assert.throws(bad, { message: "yes" }, "why"),
  () => assert.rejects(t.fail({}), Error), () => assert.rejects(async () => { await t.echo({}); }),
]) try { results.push(await check()); } catch (e) { results.push([e.name, e.message]); }
return results;
---
const EventEmitter = require("events"), log = [];
class Job extends EventEmitter { id = 1; }
const job = new Job();
job.on("newListener", name => log.push(name)).once("a", () => log.push("once")).on(1, () => log.push("one"));
job.prependListener("a", function again() { job.off("a", again).emit("a"); });
job.emit("a"), job.emit("1");
try { job.on("b", 5); } catch (e) { log.push(e.name); }
return [log, job.eventNames(), await t.save(job), job.removeAllListeners().eventNames()];
---
const controller = new AbortController(), { signal } = controller, log = [];
signal.onabort = () => log.push("aborted");
await t.save({ signal });
controller.abort();
return [log, controller, signal.reason, signal.reason.code, String(signal), String(new Blob([])), new Blob([], { type: "é" }).type];
---
const assert = require("assert"), { fileURLToPath } = require("url"), outcome = f => { try { return f(); } catch (e) { return e.name; } };
function Accepts() { return true; }
const text = () => { try { assert.equal(1, 2, "own"); } catch (e) { return String(e); } };
const reworded = () => { try { assert(0); } catch (e) { return (e.message = "new"), e.message; } };
return [() => assert.throws(5), () => assert.throws(() => null.a, Accepts), text, reworded, () => fileURLToPath("file://host/a"), () => fileURLToPath("file:///a%2Fb"),
  () => require("querystring").stringify("ab")].map(outcome);
