const SKIP = Symbol("skip"), Status = Object.freeze({ OPEN: Symbol("open"), DONE: Symbol() }), labels = { [Status.OPEN]: "o", [Status.DONE]: "d" };
const rows = await Promise.all([1, 2].map(n => t.echo({ n }).then(r => (r.n > 1 ? SKIP : r))));
switch (Status.OPEN) { case Status.DONE: return "wrong"; }
return [rows.filter(r => r !== SKIP), rows, typeof SKIP, SKIP.description, Status.DONE.description, SKIP.toString(), String(Status.DONE), labels[Status.DONE],
  Symbol("a") === Symbol("a"), Symbol.for("a") === Symbol.for("a"), Symbol.keyFor(Symbol.for("a:b")), Symbol.keyFor(SKIP), SKIP == "skip", !SKIP, new Map([[SKIP, 1]]).get(SKIP), { SKIP }];
---
const meta = Symbol("meta"), row = { a: 1, [meta]: { seen: 1 } }, { [meta]: taken, ...rest } = row, { a, ...kept } = row;
row[meta].seen++;
await t.save(row);
const copies = [{ ...row }, Object.assign({}, row), kept, rest, structuredClone(row)], keys = [];
for (const key in row) keys.push(key);
return [copies.map(c => c[meta]), taken, keys, Object.entries(row), Object.getOwnPropertyNames(row), Object.getOwnPropertySymbols(row).map(String), Reflect.ownKeys(row).length,
  meta in row, Object.hasOwn(row, meta), delete row[meta], meta in row, Object.freeze(kept)[meta] = 0, kept[meta]];
---
return [() => `${Symbol()}`, () => Symbol() + 1, () => [Symbol()].join(), () => new Symbol(), () => structuredClone(Symbol())].map(f => { try { return f(); } catch (e) { return e.name; } });
---
const secret = Symbol("secret"), check = Symbol("check");
class Money {
  [secret] = 5;
  static [check] = 1;
  [check]() { return this[secret]; }
  [Symbol.toPrimitive](hint) { return hint === "string" ? `$${this[secret]}` : hint === "number" ? this[secret] : hint; }
  get [Symbol.toStringTag]() { return "Money"; }
}
const m = new Money(), plain = { get [Symbol.toStringTag]() { return "Plain"; }, n: 1 }, two = { [Symbol.toPrimitive]: () => 2 };
return [`${m}`, +m, m + "", m > 4, m[check](), Money[check], Object.prototype.toString.call(m), String(plain), two * 2, `${two}`, m];
---
const keys = ["\ufdd01:#a", "\ufdd1:Symbol.toStringTag", "\u00ff:Symbol.toStringTag", "\u00fe1:#a"];
const data = await t.echo(Object.fromEntries(keys.map(key => [key, "x"]))), copy = { a: 1, ...data };
for (const key of keys) copy[key] += "y";
return [copy, Reflect.ownKeys(copy).map(key => typeof key), String(copy)];
---
"use strict";
const s = Symbol("é"), frozen = Object.freeze({ [s]: 1 });
return [() => { frozen[s] = 2 }, () => { delete frozen[s] }, () => { frozen[Symbol("n")] = 1 }, () => undefined[s], () => { null[s] = 1 }].map(attempt => {
  try { attempt() } catch (e) { return e.message }
});
