// Right scripts, in the idioms that models use.
const r = await crm.list({});
let data = r;
if (typeof data === "string") data = JSON.parse(data);
const items = data.contacts || data.items || data.results || [];
return items.map(c => c.name || c.title || c.id);

const r = await chat.history({});
const text = r?.content?.[0]?.text ?? JSON.stringify(r);
const msgs = r.messages ?? r.result?.messages ?? [];
const n = r.length ?? r.messages.length;
return [text, msgs, n, r.isError];

const { contacts } = await crm.list({});
const rows = contacts.map(c => Object.values(c).map(v => `"${v}"`).join(","));
const cols = ["id", "name"];
return [rows, contacts.map(c => cols.map(k => c[k]).join()), contacts.map(c => c.manager ? c.manager.name : "none")];

const { contacts } = await crm.list({});
const byId = Object.fromEntries(contacts.map(c => [c.id, c]));
for (const id in byId) await crm.get({ id: +id });
for (const [id, c] of Object.entries(byId)) await crm.get({ id: Number(id) });
const dedupe = [...new Map(contacts.map(c => [c.name, c])).values()];
const max = contacts.reduce((a, b) => a.id > b.id ? a : b);
const counts = contacts.reduce((m, c) => m.set(c.state, (m.get(c.state) ?? 0) + 1), new Map());
return [dedupe, max.name, Object.fromEntries(counts), Object.entries(Object.fromEntries(counts)).sort((a, b) => b[1] - a[1]).map(([k, v]) => `${k}: ${v.toFixed(0)}`)];

const pool = new Set();
for (const id of [1, 2, 3]) {
  const p = crm.get({ id }).finally(() => pool.delete(p));
  pool.add(p);
  if (pool.size >= 2) await Promise.race(pool);
}
await Promise.all(pool);
let chain = Promise.resolve();
for (const id of [1]) chain = chain.then(() => crm.save({ id }));
await chain;
const out = await [1, 2].reduce(async (acc, id) => [...(await acc), await crm.get({ id })], Promise.resolve([]));
const jobs = { a: crm.get({ id: 1 }), b: crm.list({}) };
const res = {};
for (const [k, p] of Object.entries(jobs)) res[k] = await p;
for await (const x of [crm.get({ id: 1 })]) console.log(x.name);
return [out[0].name, res.a.name, res.b.total];

let cursor, all = [];
do { const p = await crm.list({ page: cursor }); all = all.concat(p.contacts); cursor = p.hasMore ? (cursor ?? 1) + 1 : null; } while (cursor);
const [first = {}] = all;
const { manager: { name } = {} } = first;
let best = { score: -1 };
for (const c of all) if (c.id > best.score) best = { ...c, score: c.id };
const tuple = all.map(c => [c.name, c.id]).sort((x, y) => x[0].localeCompare(y[0]));
return [name, best.name, tuple.map(([n, i]) => n.padEnd(4) + i.toFixed()), all.length && all[0].name, all.find(c => c.id === 1)?.name.length];

const r = await crm.get({ id: 1 }).catch(e => ({ error: e.message }));
if (r.error) return r.error;
const s = await crm.list({}, { onError: "skip" });
const raw = await crm.list({}, { raw: true });
let x; try { x = await crm.list({}); } catch (e) { x = { failed: e }; }
return [r.name, s?.total, raw.content[0].text, x.failed ?? x.total];

async function walk(c, depth = 0) { const one = await crm.get({ id: c.id }); return { name: one.name, up: c.manager ? await walk(c.manager, depth + 1) : null }; }
const tree = await walk((await crm.list({})).contacts[0]);
const flat = t => t ? [t.name, ...flat(t.up)] : [];
return flat(tree).join("/");

const { contacts } = await crm.list({});
const has = "error" in contacts[0] ? contacts[0].error : null;
const order = { open: 0, closed: 1 };
contacts.sort((a, b) => order[a.state] - order[b.state] || a.name.localeCompare(b.name) || (a.id > b.id) - (a.id < b.id));
switch (contacts[0].state) { case "open": break; default: console.log(1); }
const ids = contacts.map(c => c.id);
const arr = new Array(3).fill(0).map((_, i) => ({ i })), grid = Array.from({ length: 2 }, () => []);
grid[0].push(arr[0]);
return [has, ids.includes(input.id), grid[0][0].i, "abc".match(/(?<x>a)/).groups.x, "a1".replace(/\d/, d => d * 2), contacts.flat().length];

const { contacts } = await crm.list({});
for (const c of contacts) if (c.state === "open") await crm.save({ id: c.id });
const ids = await Promise.all(contacts.map(async c => { if (!c.id) return; return c; }));
const log = m => { console.log(m); };
return [ids.filter(Boolean).map(c => c.name), log("a")?.x, contacts.map(c => { if (c.id) return { n: c.name }; }).filter(Boolean).map(o => o.n)];

const job = crm.save({ id: 1 });
const jobs = [1, 2].map(id => crm.save({ id }));
return { started: jobs.length };

const p = await crm.list({});
const v = p.total > 0 ? p.contacts[0] : "none";
await crm.save({ id: 1, note: v === "none" ? v : v.name });
const sizes = { small: 1, big: 2 }, key = "small";
await crm.save({ id: sizes[key], note: p.total && `${p.total}` || undefined, tags: p.contacts.flatMap(c => c.tags).map(t => t.label) });
await crm.save({ id: 1, note: "n: " + p.total, ...(p.hasMore && { data: 1 }), ...(p.total ? { tags: [] } : {}) });
const { id, tags, ...rest } = p.contacts[0];
await crm.save({ id, data: rest });

// What has forEach may be a Map, whose key is no index.
const by = (await chat.fresh({})).reduce((map, row) => map.set(row.id, row), new Map()), sends = [];
by.forEach((row, id) => sends.push(crm.log({ text: id.toUpperCase() }), crm.log({ text: id })));
return await Promise.all(sends);
