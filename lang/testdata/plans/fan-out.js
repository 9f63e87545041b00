// save stale items
const items = await tools.t.echo({ repo: "api" });
const stale = items.filter(i => i.stale);
if (stale.length === 0) return { saved: 0 };
const saved = await Promise.all(stale.slice(0, 10).map(i => tools.t.save({ number: i.number })));
return { count: saved.length };
