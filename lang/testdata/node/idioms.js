let api = tools.t; return await api.echo({a:1});
---
var get = async function (n) { return t.echo({n}); }; var all = []; for (var i = 0; i < 2; i++) all.push(await get(i)); return all;
---
const api = { get: t.echo, put: t.save }; return [await api.get({a:1}), await api.put({b:1})];
---
const call = async (tool, args) => { try { return await tool(args) } catch (e) { return e.message } }; return Promise.all([[t.echo,{a:1}],[t.fail,{}]].map(([f,a]) => call(f,a)));
---
if (typeof t.echo === "function" && t.save) return t.echo({}); return 0;
---
const r = await t.echo?.({a:1}); return r;
---
const r = await t.echo({xs:[1,2]}); return Promise.all(r.xs?.map(async x => t.save({x})) ?? []);
---
var a = 1; var a = 2; function g(a) { var a; return a } return [a, g(3)];
---
function g(a = 1) { var a; return a } function h({b}) { var b = b + 1; return b } return [g(), h({b:1})];
---
class A { static x = 1; static y = this.x + 1; } return A.y;
---
class A { static make() { return new this() } name = this.constructor.name; #p() { return 1 } q() { return this.#p() } toString() { return "A!" } } const a = A.make(); return [a, a.q(), `${a}`, a + ""];
---
class E extends Error { constructor(m) { super(m); if (Error.captureStackTrace) Error.captureStackTrace(this, E); } } try { throw new E("x") } catch (e) { return e.message }
---
class Q { constructor(n) { this.n = n; this.w = [] } async run(f) { if (this.n <= 0) await new Promise(r => this.w.push(r)); this.n--; try { return await f() } finally { this.n++; this.w.shift()?.() } } } const q = new Q(1); return Promise.all([1,2,3].map(n => q.run(() => t.echo({n}))));
---
function pLimit(n) { let active = 0; const q = []; const next = () => { if (active >= n || !q.length) return; active++; const {fn, res, rej} = q.shift(); fn().then(res, rej).finally(() => { active--; next() }) }; return fn => new Promise((res, rej) => { q.push({fn, res, rej}); next() }) } const l = pLimit(2); return Promise.all([1,2,3].map(n => l(() => t.echo({n}))));
---
const ex = new Set(), out = []; for (const n of [1,2,3,4]) { const p = t.echo({n}).then(r => { out.push(r); ex.delete(p) }); ex.add(p); if (ex.size >= 2) await Promise.race(ex) } await Promise.all(ex); return out;
---
const it = [1,2,3].entries(), out = []; await Promise.all([0,1].map(async () => { for (const [i, n] of it) out[i] = await t.echo({n}) })); return out;
---
const q = [1]; q.forEach((n, i, all) => all.push(2)); for (const n of q) await t.echo({n});
---
const q = [1]; q.valueOf().push(2); for (const n of q) await t.echo({n});
---
const q = [1]; const r = q.reduce((a, n, i, all) => all, 0); r.push(3); for (const n of q) await t.echo({n});
---
const q = [1,2].slice(0); for (const n of q) { if (n < 4) q[q.length] = n + 2; await t.echo({n}) }
---
for (let i = 0, back = () => i--; i < 2; i++) { await t.echo({i}); }
---
let tries = 0; for (let i = 0; i < 2; i++) { await t.echo({i}); if (tries++ < 2) [i] = [i - 1] }
---
for (const c of "a😀bc".slice(0, 3)) await t.echo({c});
---
const memo = f => { const c = new Map(); return k => { if (!c.has(k)) c.set(k, f(k)); return c.get(k) } }; const g = memo(n => t.echo({n})); return Promise.all([g(1), g(1), g(2)]);
---
function f() { f.n = (f.n || 0) + 1; return f.n } f(); await t.echo({}); return f();
---
const r = await t.echo({}); const m = "a1".match(/\d/); m.extra = 1; return [m.index, m.input, m.groups, m.extra];
---
const e = new Error("x"); e.code = 4; Object.assign(e, {a:1}); return [e, {...e}, Object.keys(e), JSON.stringify(e, Object.getOwnPropertyNames(e).slice(1))];
---
const p = t.echo({}); p.id = 3; return [await p, p.id];
---
await new Promise(r => setTimeout(() => r(1), 5)); await new Promise(function (r) { setTimeout(r, 5) }); return await new Promise(r => setTimeout(r, 5, "v"));
---
return new Promise(async (res, rej) => { try { res(await t.fail({})) } catch (e) { rej(e) } });
---
const r = [1,2].filter(async n => (await t.echo({n})).n > 1); return r;
---
const r = await [1,2].reduce(async (acc, n) => [...await acc, await t.echo({n})], []); return r;
---
const r = await Promise.all(Object.entries({a:1}).map(async ([k, v], i, all) => [k, await t.echo({v, i, n: all.length})])); return r;
---
return [Object.prototype.toString.call([]), Object.prototype.toString.call(new Date(0)), ({}).toString.call(null), [].slice.call("abc"), Array.prototype.map.call("ab", c => c + c), [].concat.apply([], [[1],[2]])];
---
const isPlain = v => v?.constructor === Object; return [isPlain({}), isPlain([]), (1).constructor.name, [].constructor === Array];
---
const c = {}; for (const w of ["constructor", "toString", "a"]) c[w] = (c[w] || 0); return Object.keys(c);
---
const c = {}; for (const w of ["constructor", "a"]) c[w] = (c[w] || 0) + 1; return c.a;
---
const f = async ({ a, b = await0() } = {}, ...rest) => t.echo({a, b, rest}); function await0() { return 7 } return [await f(), await f({a:1}, 2, 3), await f(...[{b:2}, 1])];
---
let x = 1; const f = async (a) => { x = 5; await t.echo({a}); return a }; return [await f(x), x];
---
const f = async (o) => { o.n++; o = {n: 9}; await t.echo(o) }; const o = {n:1}; await f(o); return o;
---
const o = {n:1}; const p = t.echo(o); o.n = 2; return [await p, o];
---
let i = 0; const a = []; a[i++] = await t.echo({i}); a[i++] = await t.echo({i}); return a;
---
let s = ""; await Promise.all([1,2].map(async n => { s += (await t.echo({n})).n })); return s;
---
async function f() { try { return t.fail({}) } catch { return "caught" } finally { await t.save({}) } } return f().catch(e => "outer");
---
const main = async () => { const a = await t.echo({}); if (!a.x) return; throw 1 }; const r = await main(); return r === undefined;
---
a: { await t.echo({}); if (true) break a; await t.save({}) } return 1;
---
const fs = [t.echo, t.save]; for (const f of fs) await f({}); return fs.length;
---
for (const [name, f] of Object.entries({ a: t.echo, b: () => t.save({}) })) await f({name});
---
return t.echo.call(null, {a:1});
---
const b = t.echo.bind(t); return b({a:1});
---
const s = new Date(0); const d = s; d.setDate(5); await t.echo({s}); const u = new URL("http://a.b/"); u.pathname = "x"; return [s, u];
---
const xs = await t.echo({a:[3,1]}); const s = xs.a.sort(); const {a} = xs; a.length = 1; return xs;
---
const groups = Object.values([1,2].reduce((g, n) => { (g[n%2] ??= []).push(n); return g }, {})); await t.echo({}); groups.forEach(g => g.sort().reverse()); return groups.map(g => { const c = g.slice(); c[0] = 0; return c });
---
const base = {a:[]}; await t.echo({}); const f = () => { const c = {...base}; c.a.push(1); return c }; return f();
---
const base = [[1]]; await t.echo({}); return base.map(r => { const [x] = [r]; x.push(2); return x });
---
const base = [1]; await t.echo({}); const f = (acc = []) => { acc.push(1); return acc }; return [f(), f(base)];
---
const m = new Map([[1, []]]); await t.echo({}); return [m.get(1)?.push(1), m.get(1)?.["push"](2), m.get(1).push?.(3)];
---
const tag = (s) => out.push(s[0]); const out = []; await t.echo({}); tag`a`; return out;
---
let n = 0; const o = { valueOf() { return ++n } }; await t.echo({}); return o + o;
---
let n = 0; const inc = () => n++; const alias = inc; await t.echo({}); alias(); return n;
---
let n = 0; const inc = () => n++; await t.echo({}); return "aa".replace(/a/g, inc) + JSON.stringify([1], (k, v) => (inc(), v)) + Array.from([1], inc);
---
let n = 0; const inc = () => n++; const xs = Array.from([inc]); await t.echo({}); xs[0](); return n;
---
let n = 0; const inc = () => n++; const f = [].reduce(x => x, inc); await t.echo({}); f(); return n;
---
let n = 0; const f = [].reduce(x => x, () => n++); await t.echo({}); f(); return n;
---
let n = 0; const f = [1].reduce((g, x) => () => { n += x; g() }, () => n++); await t.echo({}); f(); return n;
---
const x = (await t.echo({a:1}), await t.save({b:1})); return void await t.echo(x);
---
const { a = await t.echo({d:1}), [await "k"]: k } = { k: 2 }; return [a, k];
---
let a, b; ({ a, b = 2 } = await t.echo({a:1})); [a, b] = await Promise.all([t.echo({a}), t.echo({b})]); return {a, b};
---
return [Number.MAX_SAFE_INTEGER, Math.PI, Math.LN2, new Error("a").cause, /a/.source, /a/y.sticky, (() => 1).length, ((a, b = 1) => 1).length, (async (a) => 1).length, (({a}, ...r) => 1).length, new Map().size, [].at.name];
---
const curry = f => (...a) => a.length >= f.length ? f(...a) : curry(f.bind(null, ...a)); return curry((a, b, c = 1) => a + b + c)(1)(2);
---
const text = 1, fn = 2, filter = 3, len = 4, count = [1]; const s1 = await t.echo({text, fn, filter, len}); const not = count.map(map => map + filter); return {s1, not, $: 1};
---
const $ = 1, _ = 2, é = 3, $env = 4; return await t.echo({$, _, é, $env});
---
let r; do { r = await t.echo({n: (r?.n ?? 0) + 1}); if (r.n < 2) continue; } while (r.n < 3); return r;
---
for (const k in await t.echo({a:1,b:2})) await t.save({k}); for (const k in null) ; for (const k in "ab") await t.save({k});
---
try { await Promise.any([t.fail({a:1}), t.fail({a:2})]) } catch (e) { return [e.name, e.errors.map(x => x.message), e instanceof AggregateError] }
---
try { await Promise.all([1,2].map(n => { if (n > 1) throw new Error("sync"); return t.echo({n}) })) } catch (e) { return e.message }
---
return (await Promise.allSettled([null, {a:1}].map(({a}) => t.echo({a})))).length;
---
return (await Promise.allSettled([null, {a:1}].map(async ({a}) => t.echo({a})))).map(r => r.status);
---
const xs = [{a:1}]; return Promise.all(xs.map(({a}) => t.echo({a, again: a, f: [1].map(n => n + a)})));
---
const make = n => async () => t.echo({n}); const tasks = [1,2].map(make); const out = []; while (tasks.length) out.push(...await Promise.all(tasks.splice(0, 1).map(f => f()))); return out;
---
const sleep = (ms) => new Promise(r => setTimeout(r, ms)); const r = await Promise.race([t.echo({}), sleep(5).then(() => { throw new Error("late") })]); return r;
---
let handler = null; const set = () => { handler = async x => t.echo({x}) }; set(); return handler?.(1);
---
const o = { async a() { return this.b(1) }, b: async function (n) { return t.echo({n}) } }; return o.a();
---
const o = { async walk(n) { if (!n) return 0; await t.echo({n}); return o.walk(n - 1) } }; return o.walk(2);
---
const helper = async () => t.echo({}); helper.label = "x"; return [await helper(), helper.label, helper.name];
---
const steps = [async function load() { return t.echo({}) }, function done() { return 1 }]; const out = {}; for (const s of steps) out[s.name] = await s(); return out;
---
const steps = { load: () => 1, async save() { return t.echo({}) } }; return Object.values(steps).map(f => f.name);
---
const x = 1; { const x = 2; await t.echo({x}); { const x = 3; await t.echo({x}) } } const x_2 = 5; return [x, x_2];
---
const cart = { items: [1], get total() { return this.items.reduce((a, b) => a + b); }, set last(n) { this.items.push(n); }, tag: "a" };
await t.echo(cart);
cart.last = 2;
cart.total = 9;
await t.echo({ ...cart });
const { total, ...rest } = cart;
return [total, rest, Object.entries(cart), "total" in cart, `${cart}`, typeof cart, cart instanceof Object, delete cart.total, cart];
---
return [1, null, "a", [], () => 1].map(v => [Object(v) === v, v !== Object(v)]);
---
const api = { get user() { return t.echo({u:1}) } }; return await api.user;
---
const s = { _v: 1, get v() { return this._v }, set v(x) { this._v = x } }; s.v += (await t.echo({n:2})).n; s.v++; for (const k in s) await t.echo({k}); return s;
---
const mk = n => ({ get n() { return n++ } }); const o = mk(1); await t.echo({}); return [o.n, o.n];
---
function P(a, b = 2) { if (!(this instanceof P)) throw 1; this.a = a + b; this.go = async () => t.echo({a: this.a}) } return new P(1).go();
---
function P(a) { this.p = t.echo({a}) } return new P(1).p;
---
function P() { return {z:1} } function Q() {} return [new P(), new Q, [1].map(n => new P(n))];
---
switch (1) { case 1: const a = 1; const f = () => a + b; const b = 2; await t.echo({v: f()}); break; case 2: const c = async () => t.echo({}); await c() } return 1;
---
for (const k of [1,2]) switch (k) { case 1: { const a = 1; await t.echo({a}); break } case 2: { const a = 2; await t.echo({a}) } }
---
const f = k => { switch (k) { case 1: const a = 1; return a; default: const {b} = {b:2}; return b } }; const a = 5; return [f(1), f(2), a];
---
switch (2) { case 1: const h = async n => t.echo({n}); break; case 2: function g(n) { return t.save({n}) } await g(1) }
---
const f = async (a, b = t.echo) => b({a}); const fs = [f]; return [f.length, await fs[0](1), await f(2)];
---
const o = { f: function () { return 1 }, g: () => 2 }; let h; h = () => 1; return [o.f.name, o.g.name, h.name, JSON.stringify(o)];
---
const ex = []; for (const n of [1,2,3]) { const p = t.echo({n}); p.done = false; p.then(() => { p.done = true }); ex.push(p); if (ex.length > 1) { await Promise.race(ex); ex.splice(ex.findIndex(x => x.done), 1) } } return ex.length;
---
const wrap = f => a => f(a); return wrap(t.echo.bind(t))({a:1});
---
function isOk() { return this.ok } const rows = [{ok:1, isOk}]; return rows[0].isOk();
---
"use strict"; function f() { return typeof this } return f();
---
const o = { n: 1, log(x) { return [this.n, x] } }, none = null;
return [o.log?.(await t.echo({ a: 1 })), o.no?.(await t.fail({})), none?.a.log?.(await t.fail({})).b, o?.["log"]?.(await t.echo({ b: 1 }))[1]];
---
const r = await t.echo({ xs: [1, 2] });
return Promise.all([...r.no?.map?.(x => t.fail({ x })) ?? [], ...(await t.echo(r))?.xs?.map?.(x => t.save({ x }))]);
---
const limit = {most: 2}; return [[1, 2, 3].findLast(function (n) { return n < this.most; }, limit), [1, 2, 3].findLastIndex(function (n) { return n < this.most; }, limit), Array.from([1], function (n) { return n + this.most; }, limit)];
---
const undo = [];
for (const n of [1, 2]) undo.push(t.save.bind(null, { n: (await t.echo({ n })).n }));
const done = [];
while (undo.length) done.push(await undo.pop()());
return done;
---
const later = t.save.bind(t, { a: 1 }), unused = t.save.bind(t, { a: 2 });
return [await later(), await later(), await t.echo.apply(t, [{ b: 1 }]), await Promise.all([1, 2].map(n => t.echo.bind(null, { n })).map(f => f()))];
---
const words = new Intl.Segmenter("en", { granularity: "word" }).segment((await t.echo({ text: "Ship it, don't wait" })).text);
for (const { segment, isWordLike } of words) if (isWordLike) await t.save({ segment });
const { language, region } = new Intl.Locale((await t.echo({ tag: "PT-br" })).tag);
return [[...words].length, language, region];
---
return ["", 5, "en_US", "abcd", "en-"].map(tag => { try { return new Intl.Locale(tag).baseName } catch (e) { return `${e}` } });
---
const walk = async (self, n) => (n ? [await t.echo({ n }), await self(self, n - 1)] : 0), each = async (list, f) => { for (const x of list) await f(x); };
await each([1], a => each([2], b => each([3], c => each([4, 5], d => each([6], e => t.save({ a, b, c, d, e }))))));
return walk(walk, 6);
---
Math.max ??= () => 0;
if (!Array.prototype.at) Array.prototype.at = () => 0;
if (typeof Object.hasOwn !== "function") { Object.hasOwn = () => 0; }
const counter = { n: 1, add() { [1, 2].forEach(function (n) { this.n += n; }.bind(this)); return this.n; } }, bare = { __proto__: null, a: 1 };
function key() { return JSON.stringify(arguments) + [].join.call(arguments); }
const deepFreeze = o => (Object.values(o).forEach(v => Object(v) === v && !Object.isFrozen(v) && deepFreeze(v)), Object.freeze(o));
return [counter.add(), "toString" in bare, bare, key(1, "a"), Object.values(deepFreeze({ r: /a/, s: new Set(), d: new Date(0), f() {} })).map(Object.isFrozen), Object.isFrozen(new Map())];
---
const mixin = Base => class extends Base { hello() { return super.hello?.() ?? "first"; } static make() { return new this(); } };
class Twice extends mixin(mixin(Object)) { static make() { return [super.make(), this.name]; } }
function Account() {}
let sum = 1;
Object.defineProperty(Account.prototype, "sum", { get: () => sum, set(n) { sum += n; } });
const account = new Account(), lazy = { a: 1 }, [made, name] = Twice.make();
for (const key of ["b", "c"]) Object.defineProperty(lazy, key, { get: () => key + lazy.a, enumerable: key === "b" });
account.sum = 2;
return [made.hello(), made instanceof Twice, name, account, account.sum, account instanceof Account, account.constructor.name, await t.save(lazy), lazy.c];
---
class Query { n = 0; add(n) { this.n += n; return this; } then(resolve, reject) { return (this.n < 0 ? t.fail : t.echo)({ n: this.n }).then(resolve, reject); } }
const query = n => new Query().add(n), later = async n => query(n), nested = { then: resolve => resolve(query(6)) };
return [await query(1).add(1), await Promise.all([query(3), 4]), await later(5), await nested, await t.save({}).then(() => query(7)), await Promise.resolve(query(-1)).catch(e => e.message)];
---
const readers = Object.fromEntries(["One", "Two"].map(name => [`read${name}`, () => name])), { pathToFileURL, fileURLToPath } = require("url");
readers["read" + "All"] = function () { return this.readOne() + this.readTwo(); };
return [readers.readAll(), [null, "ab", { length: 1 }].map(v => Object(v).length), pathToFileURL("/a b/é#1/").href, fileURLToPath(new URL("../c%20d", pathToFileURL("/a/b/x")))];
---
// Code for other places is left out.
const day = typeof Temporal !== "undefined" ? Temporal.Now.plainDateISO() : "today";
const encode = text => (typeof Buffer === "undefined" ? window.btoa(text) : Buffer.from(text).toString("base64"));
if (typeof window != "undefined" && window.name) var place = document.title;
else await t.save({ place });
if (typeof Deno === "object") Deno.exit();
const own = window => (typeof window === "undefined" ? 1 : 2);
return [day, encode("a"), own(), own(0), typeof Bun !== "undefined" && Bun.version, typeof window === "undefined" ? await t.echo({}) : alert()];
---
// A decorator's wrapper uses the this of the method that it stands in for.
const cached = f => { const seen = new WeakMap(); return function () { if (!seen.has(this)) seen.set(this, f.call(this)); return seen.get(this); }; };
class Shop { load() { return t.echo({}); } }
Shop.prototype.load = cached(Shop.prototype.load);
const shop = new Shop();
return [await shop.load(), await shop.load()];
---
// A deep freeze that meets functions, a getter that replaces itself, and an object that shows itself.
const { inspect, format } = require("util");
const deepFreeze = o => (Reflect.ownKeys(o).forEach(k => o[k] instanceof Object && deepFreeze(o[k])), Object.freeze(o));
const policy = deepFreeze({ rules: [{ when: n => n > 1 }], ignore: /a/ });
const lazy = (o, k, f) => Object.defineProperty(o, k, { configurable: true, enumerable: true, get() { const value = f(); Object.defineProperty(this, k, { value }); return value; } });
const data = {};
lazy(data, "a", () => t.echo({ a: 1 }));
lazy(data, "b", () => 2);
class Money { static of() {} static zero = 0; [inspect.custom]() { return "<5 EUR>"; } }
const masked = { secret: 1, [Symbol.for("nodejs.util.inspect.custom")]: () => ({ secret: "***" }) };
return [policy.rules[0].when(2), await data.a, await data.a, Object.keys(data), Object.getOwnPropertyNames(Money), inspect([new Money(), masked]), format("%O", masked)];
---
class Cart { items() {} }
function count(first) { return arguments.length; }
return [count(1, 2), (await t.echo({ items: [1] })).items.length];
---
function grow() { arguments[arguments.length] = 9; arguments[0] *= 2; return [arguments.length, [...arguments], arguments[1]]; }
function carry() { "use strict"; let i = 0; for (const value of arguments) arguments[++i] = value; return [i, arguments[2]]; }
async function late() { arguments[(await t.echo({ at: 2 })).at] = 5; (() => arguments[2]++)(); return [arguments.length, arguments[2], delete arguments[2], arguments[2]]; }
function* stepped() { arguments[3] = yield 1; yield [arguments.length, arguments[3]]; }
const steps = stepped(0);
return [grow(1), carry(1, 2), await late(1), steps.next(), steps.next(7)];
---
const log = [], key = name => ({ toString() { log.push(name); return name; } });
({ [key("source")]: (log.push("target"), {})[key("place")] } = {});
const { [key("a")]: a, ...rest } = { a: 1, b: 2 };
return [log, a, rest];
---
class Counter { n = 0; [Symbol.toPrimitive]() { return "k" + this.n++; } }
const key = new Counter(), own = Symbol("own");
const split = ({ [key]: first, [own]: second, [0]: third, ...rest }) => [first, second, third, rest];
return [split({ k0: 0, k1: 1, [own]: 2 }), split({ k0: 0, k1: 1, 0: 3 })];
---
// A variable may be named arguments, as a part of a tool call is.
const written = ({ name, arguments }) => JSON.stringify(arguments);
function tagged(arguments) { arguments.tag = 1; return JSON.stringify(arguments); }
return [written({ arguments: "text" }), written({ arguments: [1] }), tagged({ a: 1 })];
---
const log = [], first = { toString() { log.push("text"); return "0"; }, valueOf() { log.push("number"); return 7; } };
function set() { arguments[first] = 5; arguments[null] = 6; return [arguments[0], arguments["nu" + "ll"], arguments.length]; }
function before() { return [].map.call(arguments, (value, i, all) => all[i - 1] ?? all.length); }
return [set(1), log, before(5, 6)];
---
let n = 0;
const counting = () => () => "k" + n++, { [{ toString: counting() }]: first, ...rest } = { k0: 0, k1: 1 };
return [first, rest, n];
---
let n = 0;
const key = Object.create(null), next = () => "k" + n++, keys = ["a"], got = [];
key.valueOf = next;
keys.push(key);
for (const name of keys) { const { [name]: value, ...rest } = { a: 1, k0: 2 }; got.push(value, rest); }
return [got, { [key]: await t.echo({ n }), [key]: n }];
---
const own = Symbol("own"), key = { [Symbol.toPrimitive]: () => own }, holder = { [key]: 1 }, { [key]: value, ...rest } = holder;
return [holder[own], holder[key], value, own in rest];
---
// A pattern that is given null throws before it works out a key.
let n = 0;
try { const { [(await t.save({})).key]: value } = null; } catch (e) { await t.echo({ name: e.name }); }
try { const { [n++]: value } = undefined; } catch {}
return n;
