let n = 1;
const bump = async () => { await t.echo({}); return n += 10; };
n += await bump();
return [n, n + await bump(), n];
---
const list = [1], grow = async () => { list.push(await t.echo({})); return 0; };
return [`${list} ${await grow()}`, [...list, await grow()].length, { ...list, z: await grow() }];
---
// The method is read before its arguments are evaluated.
const answer = await t.echo({});
try { answer.missing.push(await t.save({})); } catch (e) { return e.name; }
---
const none = null, some = { list: [] };
none?.list.push(await t.fail({}));
some?.list.push(await t.echo({ a: 1 }));
const mapped = await Promise.all(none?.map(x => t.fail(x)) ?? []);
return [some, mapped, (await t.echo({}))?.a?.b];
---
const cache = {};
for (const key of ["a", "a", "b"]) cache[key] ??= await t.echo({ key });
const { missing = await t.save({}), a = await t.fail({}) } = cache;
return [cache, missing, a];
---
const log = [];
async function lane(name) { log.push(name + " starts"); await null; log.push(name + " goes on"); }
const started = lane("a");
log.push("between");
await started;
return log;
---
// What a plain callback throws stops the map; an async one only rejects its own lane.
const items = [{ id: 1 }, null, { id: 3 }], ends = [];
try { await Promise.all(items.map(i => t.echo({ id: i.id }))); } catch (e) { ends.push(e.name); }
try { await Promise.all(items.map(({ id }) => t.echo({ id }))); } catch (e) { ends.push(e.name); }
try { await Promise.all(items.map(async i => t.save({ id: i.id }))); } catch (e) { ends.push(e.name); }
try { await Promise.all("text".map(c => t.fail({ c }))); } catch (e) { ends.push(e.name); }
return ends;
---
async function unawaited() { try { return t.fail({ a: 1 }); } catch { return "caught inside"; } }
async function awaited() { try { return await t.fail({ a: 2 }); } catch { return "caught inside"; } }
return [await unawaited().catch(() => "caught outside"), await awaited()];
---
async function overridden() { try { throw new Error("lost"); } finally { await t.save({}); return "kept"; } }
function plain() { for (const n of [1, 2]) { try { try { continue; } finally { if (n === 2) return "left"; } } finally { } } }
return [await overridden(), plain()];
---
const result = await Promise.any([t.fail({ n: 1 }), t.echo({ n: 2 })]);
const none = await Promise.any([1, 2].map(n => t.fail({ n }))).catch(e => [e.name, e.errors.length]);
return [result, none];
---
const timeout = ms => new Promise((_, reject) => setTimeout(() => reject(new Error("late")), ms));
return Promise.race([t.echo({ quick: true }), timeout(1000)]);
---
const out = [];
await [1, 2].reduce(async (before, n) => { await before; out.push(await t.echo({ n })); }, Promise.resolve());
[3, 4].forEach(async n => { await t.save({ n }); });
await t.echo({}).finally(() => t.save({ last: true }));
for await (const answer of [t.echo({ a: 1 }), 5]) out.push(answer);
return out;
---
return new Promise((resolve, reject) => { t.echo({ a: 1 }).then(resolve, reject); });
---
const queue = [1];
for (const n of queue) { await t.echo({ n }); if (n < 4) queue.push(n + 1); }
let i = 0;
while ((await t.echo({ i: i++ })).i < 2) continue;
return [queue, i];
