const { t: server } = tools, { echo } = server, save = tools["t"].save, name = "echo";
const call = (method, args) => t[method](args);
return [await echo({ a: 1 }), await save(), await call("save", { b: 2 }), await t[name]({}), await Promise.all([{ c: 3 }].map(echo))];
---
async function pool(items, size, work) {
  const results = [];
  let next = 0;
  const worker = async () => { while (next < items.length) { const i = next++; results[i] = await work(items[i], i); } };
  await Promise.all(Array.from({ length: size }, worker));
  return results;
}
return pool([1, 2, 3, 4, 5], 2, n => t.echo({ n }));
---
async function retry(action, { tries = 2 } = {}) {
  for (let i = 1; ; i++) try { return await action({ i }); } catch (e) { if (i === tries) return e.message; }
}
return [await retry(t.fail), await retry(() => retry(t.fail, { tries: 1 })), await retry(() => 5)];
---
function limiter(most) {
  let active = 0;
  const queue = [];
  const pump = () => {
    if (active >= most || !queue.length) return;
    active++;
    const { task, resolve, reject } = queue.shift();
    task().then(resolve, reject).finally(() => { active--; pump(); });
  };
  return task => new Promise((resolve, reject) => { queue.push({ task, resolve, reject }); pump(); });
}
const limit = limiter(2);
return Promise.all([1, 2, 3, 4].map(n => limit(() => t.echo({ n }))));
---
const handlers = { read: id => t.echo({ id }), async write(id) { return [await this.read(id), await t.save({ id })]; } };
const out = [];
for (const kind of ["read", "write"]) out.push(await handlers[kind](kind));
const chosen = out.length > 1 ? t.save : t.fail;
return [out, await chosen({})];
---
async function first() { return t.echo({ n: 1 }); }
function second() { return 2; }
const label = async step => `${step.name}: ${JSON.stringify(await step())}`;
return [await label(first), await label(second), [first, second].map(f => f.name)];
---
const all = (...calls) => Promise.all(calls), forward = (...args) => t.echo(...args);
const double = async n => 2 * n;
return [await all(t.echo({ a: 1 }), forward({ b: 2 })), await double(2), await Promise.all([1, 2].map(double))];
---
const main = async () => { const answer = await t.echo({ limit: LIMIT }); return answer.limit + EXTRA; };
const LIMIT = 1;
const running = main();
const EXTRA = 2;
return running;
---
class Failure extends Error {
  constructor(code) { super(`failed with ${code}`); this.name = "Failure"; this.code = code; }
}
class Base {
  static made = 0;
  #secret = 1;
  items = [];
  constructor(name) { this.name = name; Base.made++; }
  get size() { return this.items.length + this.#secret; }
  set size(n) { this.items.length = n; }
  async load(id) { this.items.push(await t.echo({ id })); return this; }
  toString() { return this.name; }
  static of(name) { return new this(name); }
}
class Child extends Base {
  extra = this.name + "!";
  async load(id) { if (!id) throw new Failure(7); return super.load(id * 2); }
}
const child = await Child.of("c").load(2);
try { await child.load(0); } catch (e) {
  return [child, child.size, `${child}`, Base.made, child instanceof Base, e instanceof Failure, e instanceof Error, String(e), e.code, e.constructor.name];
}
---
const o = { a: 1 }, list = [1];
list.push.apply(list, [2]);
Array.prototype.push.call(list, 3);
const add = list.push.bind(list);
await t.echo({});
add(4);
return [Object.prototype.hasOwnProperty.call(o, "a"), Object.prototype.toString.call([]), list];
---
const o = { f: null, g() { return this.v; }, v: 3, "not": 1, "in": 2, $call: () => 5 }, k = "g";
let f;
return [o.f?.(), o.g?.(), o[k](), o?.[k](), f?.(1).x, o.missing?.(1).x, o.not, o.in, o.$call(), 1.5.toFixed(0), "\ud83d".length, -(-1), - -1];
---
await t.echo({ 2: "b", 1: "a", text: "\ud83d", eq: "==", big: 1e21, minus: -0, nan: NaN, holes: [1, , 2], a: 1, a: 2, "": [{}], nested: { list: [] } });
return 1;
---
return ["min", "max"].map(name => Math[name](1, 2));
