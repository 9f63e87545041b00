const results = [];
for (const name of (await t.echo({ names: ["save", "fail", "nope", "echo", "constructor2", null] })).names) {
  try { results.push(await tools.t[name]({ name, first: await t.echo({ name }) })); } catch (e) { results.push(e.name); }
}
return results;
---
const { server, name } = await t.echo({ server: "t", name: "save" });
const results = [await tools[server][name](), await tools[server].echo({ a: 1 }), await tools[server]?.[name]?.({ b: 1 }), await tools[name]?.echo({})];
try { await tools[name].echo(await t.save({ never: true })); } catch (e) { results.push(e.name); }
return [results, await t[server]?.({}), await t[name].call(null, { c: 1 }), await t[name](...[{ d: 1 }])];
---
const steps = [{ tool: "echo", args: { n: 1 } }, { tool: "fail", args: { n: 2 } }, { tool: "save", args: null }];
const ends = await Promise.allSettled(steps.map(({ tool, args }) => t[tool](args)));
const started = steps.slice(0, 1).map(step => t[step.tool](step.args).then(r => r.n));
return [ends.map(end => end.status), await Promise.all(started)];
---
const names = ["echo"], table = { a: { tool: "echo" } }, rows = [["echo"]];
names.push("save");
Object.values(table)[0].tool = "save";
for (const row of rows) row[0] = "save";
let chosen = "echo";
chosen = chosen.replace("echo", "save");
for (const name of names) await t[name]({ name });
await t[Object.keys({ echo: 1, save: 2 })[1]]({});
return [await t[table.a.tool]({}), await t[rows[0][0]]({}), await t[chosen]({})];
---
const results = [];
for (const name of ["echo", "nope"]) {
  const tool = tools.t[name];
  results.push(typeof tool, typeof t[name], !t[name], name in t, Object.hasOwn(tools.t, name), t.hasOwnProperty(name), tool === t.echo);
  if (tool) results.push(await tool({ name }));
}
return results;
---
class Client {
  constructor(api) { this.api = api; }
  read(n) { return this.api.echo({ n }); }
}
const servers = { main: tools.t }, { echo, ...others } = t;
let api = null;
api ??= servers.main;
const use = async (server, n) => n ? use(server, n - 1) : server.save({ n });
return [await new Client(t).read(1), await api.save({}), api === tools.t, await use(t, 2), Object.keys(others).sort(), await echo({})];
---
const names = [];
for (const server in tools) for (const name of Object.keys(tools[server])) names.push(`${server}.${name}`);
return [names.sort(), Object.keys(tools), Object.keys(t).length, typeof tools.t, JSON.stringify(tools),
  Object.entries(tools).map(([server, group]) => [server, Object.values(group).map(tool => typeof tool)])];
---
const log = []; const k = () => (log.push("k"), "echo"), a = () => (log.push("a"), {}); await t[k()](a()); return log;
---
let name = "echo"; const r = await t[name]({ x: (name = "save") }); return r;
---
const m = new Map([[tools.t, 1]]); return [m.get(t), [t.echo].includes(t.echo), [t].includes(tools.t)];
---
const table = { a: t.echo, b: t.save }; const k = "b"; return [await table[k]({}), table.a === t.echo, table.a === table.b];
---
const n = (await t.echo({n:"echo"})).n; return [await Promise.all([1,2].map(v => ({v})).map(t[n])), await t.echo({}).then(t[n])];
---
const table = { name: "echo", toString() { this.name = "save"; return "" } };
return [`${table}`, await t[table.name]({ a: 1 })];
---
// The script changes what a built-in or a spread has made.
const bare = Object.create(null), filled = Object.fromEntries([]), merged = { ...null };
const names = Object.keys({ echo: 1 }), rows = Object.entries({ echo: 1 });
bare.tool = filled.tool = merged.tool = rows[0][0] = "save";
names.push("save");
for (const name of names) await t[name]({ name });
return [await t[bare.tool]({}), await t[filled.tool]({}), await t[merged.tool]({}), await t[rows[0][0]]({})];
