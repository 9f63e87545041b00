function Shape(name) { if (!(this instanceof Shape)) return new Shape(name); this.name = name; Shape.count++; }
Shape.count = 0;
Shape.prototype.describe = function () { return `${this.name} ${this.area()}`; };
Shape.prototype.area = function () { return 0; };
function Square(side) { Shape.call(this, "square"); this.side = side; }
Square.prototype = Object.create(Shape.prototype);
Square.prototype.constructor = Square;
Square.prototype.area = function () { return this.side ** 2 + Shape.prototype.area.call(this); };
Square.prototype.save = async function () { return t.save({ text: this.describe() }); };
const s = new Square(2), keys = [];
for (const key in s) keys.push([key, s.hasOwnProperty(key)]);
return [await s.save(), Shape("dot").describe(), s instanceof Shape, s instanceof Square, s.constructor.name, Shape.count, Square.count, keys, s, Object.getPrototypeOf(s) === Square.prototype];
---
function Stack() { this.items = []; }
Stack.prototype = { constructor: Stack, push(x) { this.items.push(x); return this; }, get top() { return this.items.at(-1); } };
Object.defineProperty(Stack.prototype, "size", { get: function () { return this.items.length; } });
function Failure(message) { this.message = message; }
Failure.prototype = Object.create(Error.prototype, { name: { value: "Failure" } });
const stack = new Stack().push(1).push(2);
try { throw new Failure("no"); } catch (e) { return [stack.top, stack.size, e instanceof Error, e instanceof Failure, String(e)]; }
---
const Named = { label() { return this.name.toUpperCase(); } };
class Base { hello() { return "hi"; } }
class User extends Base { name = "ann"; own() {} }
Object.assign(User.prototype, Named);
Base.prototype.late = function () { return this.hello(); };
const user = new User(), keys = [];
for (const key in user) keys.push(key);
return [user.label(), user.late(), keys, Object.keys(User.prototype), Object.getOwnPropertyNames(User.prototype), User.prototype.hello.call(user), user.constructor === User,
  Object.getPrototypeOf(User.prototype) === Base.prototype, Object.getPrototypeOf(User) === Base];
---
const defaults = { retries: 2, show() { return this.retries; } }, options = Object.create(defaults), deeper = Object.assign(Object.create(options), { own: 1 }), keys = [];
defaults.wait = 5;
options.retries++;
for (const key in deeper) keys.push(key);
return [options.show(), defaults.retries, deeper.wait, deeper, keys, "wait" in options, Object.hasOwn(options, "wait"), Object.getPrototypeOf(options) === defaults];
---
const isPlain = v => v !== null && typeof v === "object" && Object.getPrototypeOf(v) === Object.prototype;
const isRecord = v => { const proto = Object.getPrototypeOf(v); return proto === null || Object.getPrototypeOf(proto) === null; };
class Point { x = 1; get twice() { return 2 * this.x; } }
const samples = [{}, [], new Map(), new Date(0), new Point(), Object.create(null), new Error("a"), await t.echo({})];
const clone = o => Object.assign(Object.create(Object.getPrototypeOf(o)), o);
return [samples.map(isPlain), samples.map(isRecord), clone(new Point()).twice, clone(new Point()) instanceof Point, clone({ a: 1 }), Object.getPrototypeOf([]).constructor.name];
---
const has = Object.prototype.hasOwnProperty, { toString } = Object.prototype, slice = Array.prototype.slice, call = Function.prototype.call;
const upper = Function.prototype.call.bind(String.prototype.toUpperCase);
function tail(first) { return [first, arguments.length, Array.prototype.slice.call(arguments, 1)]; }
return [has.call({ a: 1 }, "a"), toString.call([]), slice.call([1, 2], 1), ["a"].map(s => upper(s)), call.call(Math.max, null, 1, 2), Number.prototype.toFixed.call(1, 1), tail(1, 2, 3)];
---
class Failure extends Error { constructor(m) { super(m); Object.setPrototypeOf(this, new.target.prototype); this.name = new.target.name; } }
class Timeout extends Failure { constructor() { super("late"); Object.setPrototypeOf(this, Timeout.prototype); } }
class Abstract { constructor() { if (new.target === Abstract) throw new TypeError("abstract"); } }
class Real extends Abstract { constructor() { const { name } = new.target; super(); this.name = name; } }
try { new Abstract(); } catch (e) { return [e.message, new Timeout().name, new Timeout() instanceof Failure, new Real()]; }
---
class Level {
  static LOW = new Level(1);
  static #all = [];
  static { for (const n of [2, 3]) this.#all.push(new Level(n)); Level.HIGH = this.#all.at(-1); }
  static get count() { return Level.#all.length + this.name; }
  static set count(n) { Level.#all.length = n; }
  static of(n) { return Object.values(Level).find(level => level.n === n); }
  constructor(n) { this.n = n; }
}
class Sub extends Level {}
const before = Sub.count;
Sub.count = 1;
return [before, Level.count, Object.keys(Level), Level.of(3), Object.entries(Level)];
---
const row = { id: 1 }, list = [], f = () => {};
Object.defineProperty(row, "raw", { value: "x" });
Object.defineProperties(row, { fixed: { value: 2, enumerable: true }, id: { enumerable: false }, open: { value: 3, writable: true, enumerable: true, configurable: true } });
Object.defineProperty(list, "total", { value: 9 });
Object.defineProperty(f, "name", { value: "renamed" });
row.raw = row.fixed = row.open = row.id = 7;
class Lazy { get value() { return Object.defineProperty(this, "value", { value: ++row.open }).value; } }
const lazy = new Lazy();
return [await t.save(row), row.raw, row.id, { ...row }, delete row.fixed, list.total, Object.keys(list), f.name, lazy.value, lazy.value, Reflect.set(row, "raw", 1), Reflect.has(row, "raw")];
---
class Rows extends Array {
  label = "rows";
  #reads = 0;
  get last() { return this.#reads++, this.at(-1); }
  sum() { return this.reduce((a, b) => a + b, this.#reads); }
  push(...items) { return super.push(...items.map(Number)); }
  async save() { return Promise.all(this.map(n => t.save({ n }))); }
}
const rows = Rows.from(["1", 2], Number), [first, ...others] = rows;
rows.push("3");
const odd = rows.filter(n => n % 2);
for (const n of odd) await t.echo({ n, odd });
return [rows, rows.last, rows.sum(), odd.sum(), odd instanceof Rows, Array.isArray(odd), Object.keys(odd), first, others instanceof Rows, new Rows(2).length, Rows.of(4).slice().concat(5).sum(),
  rows.toSorted() instanceof Rows, rows.constructor.name, await odd.save()];
---
class Table extends Array {
  static get [Symbol.species]() { return Array; }
  constructor(name, rows) { super(...rows); this.name = name; }
  toJSON() { return { name: this.name, rows: [...this] }; }
}
class Sorted extends Table { constructor(rows) { super("sorted", rows); this.sort(); } }
const table = new Sorted(["b", "a"]);
return [table, table.map(s => s + s), table.map(String) instanceof Table, `${table}`];
---
const counts = new Proxy({}, { get: (target, key) => (key in target ? target[key] : 0) }), log = [];
for (const word of ["a", "b", "a"]) counts[word]++;
const watched = new Proxy({ n: 1, _hidden: 2 }, {
  set(target, key, value) { log.push([key, value]); return Reflect.set(target, key, value); },
  has: (target, key) => key !== "_hidden" && key in target,
  deleteProperty(target, key) { log.push(key); return Reflect.deleteProperty(target, key); },
  ownKeys: target => Reflect.ownKeys(target).filter(key => key[0] !== "_"),
});
watched.n += 1, watched.m = 3, delete watched.m;
const api = new Proxy(tools.t, { get: (server, name) => async args => (log.push(name), server[name](args)) });
return [counts.c, { ...counts }, Object.entries(counts), await api.echo(watched), "_hidden" in watched, Object.hasOwn(watched, "n"), Object.keys(watched), log];
---
// A descriptor changes only what it names, and nothing of a property that is not configurable.
const after = (o, ...descriptors) => { try { descriptors.forEach(d => d(o)); return [o.a, o, Object.hasOwn(o, "a"), delete o.a]; } catch (e) { return e.name; } };
const fixed = () => Object.defineProperty({}, "a", { value: 1 }), computed = () => Object.defineProperty({}, "a", { get: () => 1, configurable: true });
return [after(fixed(), o => Object.defineProperty(o, "a", { enumerable: true })), after(fixed(), o => Object.defineProperty(o, "a", { writable: true })),
  after(fixed(), o => Object.defineProperty(o, "a", { value: 1 })), after(Object.freeze({ a: 1 }), o => Object.defineProperty(o, "a", { enumerable: false })),
  after(computed()), after(computed(), o => Object.defineProperty(o, "a", { value: 2 }), o => o.a++), after(Object.defineProperty({}, "a", { get: () => 1, enumerable: true })),
  after({ get a() { return 1; } }, o => Object.defineProperty(o, "a", { enumerable: false })), after(0, () => Object.defineProperty({}, "a", { value: 1, get() {} })),
  Object.getOwnPropertyNames(computed()), Object.getPrototypeOf(computed()) === Object.prototype];
---
const { isDeepStrictEqual: same } = require("util"), clone = o => Object.assign(Object.create(Object.getPrototypeOf(o)), o), keys = [];
class Point { x = 1; }
class Rows extends Array { join() { return "rows"; } }
function First() {} function Second() {} function Failure() { this.message = "no"; }
const shared = { get a() { return 1; } }, heir = Object.defineProperty(Object.create({ a: 1 }), "a", { value: 2 }), bare = Object.setPrototypeOf(Object.create(null), Point.prototype);
First.prototype = Second.prototype = shared;
Failure.prototype = Object.create(Error.prototype);
for (const key in heir) keys.push(key);
return [same(clone(new Point()), new Point()), same(clone({ a: 1 }), { a: 1 }), same(new Error("a", { cause: 1 }), new Error("a", { cause: 2 })),
  same({ a: 1 }, Object.defineProperty({ b: 1 }, "a", { value: 1 })), new Second() instanceof First, new First() instanceof Second, Object.getPrototypeOf(new First()) === shared,
  keys, bare instanceof Point, {}.toString.call(new Failure()), structuredClone(new Failure()), `${Rows.of(1)}`, Rows.isArray([]), Object.getPrototypeOf(Rows) === Array,
  Object.getPrototypeOf(Rows.prototype) === Array.prototype, Object.getPrototypeOf(Object.getPrototypeOf(new TypeError())) === Error.prototype];
---
const mark = Symbol("mark"), asked = [], proxy = new Proxy({ a: 1, [mark]: 2 }, { get: (target, key, receiver) => (asked.push(String(key)), Reflect.get(target, key, receiver)) });
await proxy;
asked.push(`${proxy}`);
try { Reflect.get("text", "length"); } catch (e) { asked.push(e.name); }
return [{ ...proxy }[mark], Object.keys(proxy), asked, { [mark]: 1 }.propertyIsEnumerable(mark)];
