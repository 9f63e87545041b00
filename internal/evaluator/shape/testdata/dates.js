// A date from a tool is text.
const [stay] = (await inn.stays({})).stays, rooms = await inn.rooms({});
console.log(Date.now() - stay.from, stay.from < new Date(), new Date(stay.from + 864e5));
//                            ^ text-as-number the other side must be milliseconds too
//                                       ^ text-as-number the other side must be milliseconds too
//                                                                        ^ text-as-number the other side must be milliseconds too
return Math.max(...rooms.map(r => r.cleaned));
//          ^ text-as-number the other side must be milliseconds too

const start = new Date(), end = new Date();
console.log(start + 60000, start === end);
//          ^ object-as-value add to its getTime()
//                         ^ never-equal compare their getTime()
await inn.stays({ day: start.toISOString() });
//                ^ argument-shape pass only the date: toISOString().slice(0, 10)
await inn.stays({ day: start });
//                ^ argument-shape pass only the date: toISOString().slice(0, 10)

const [a, b] = (await inn.stays({})).stays, now = new Date();
await inn.stays({ day: now.toISOString().slice(0, 10) });
await inn.stays({ day: a.from });
return [a.from < b.from, a.from > "2026-01-01", new Date(a.from) - now, parseInt(a.from), a.from + "T00:00Z", Number(a.from) || Date.parse(a.from), +now + 1, now === now];

// What was a date need not be one now.
let day = new Date().toISOString();
day = day.slice(0, 10);
const { stays } = await inn.stays({ day }), cell = (v, money) => money ? Number(v).toFixed(2) : v;
return [stays.map(s => [cell(s.from), cell(s.left, true)]), (await inn.query({ sql: "select sum(x) as v from t" }))[0].v * 2];

const { rows } = await desk.pages({});
return rows.filter(row => new Date(row.start) < new Date());
//                                     ^ object-as-value! is in its `timeZone`

// The unit does not matter to an order, but it does to a span.
const { tickets: waiting } = await desk.list({});
waiting.sort((a, b) => new Date(b.waiting) - new Date(a.waiting) || new Date(b.waiting).getTime() - new Date(a.waiting).getTime());
waiting.reduce((a, b) => new Date(b.waiting) > new Date(a.waiting) ? b : a);
const late = waiting.filter(a => new Date(a.waiting) - new Date(waiting[0].waiting) > 3600e3);
//                                          ^ wrong-unit
//                                                                         ^ wrong-unit
waiting.sort((a, b) => { const x = new Date(a?.waiting), y = new Date(b?.waiting); return +x - +y });
const newest = (a, b) => new Date(b.waiting) - new Date(a.waiting);
const span = new Date(waiting.toSorted(newest)[1].waiting) - new Date(waiting[0].waiting);
//                                                ^ wrong-unit
//                                                                               ^ wrong-unit

const { tickets: queue } = await desk.list({});
const byAge = (a, b) => new Date(b.waiting) - new Date(a.waiting) || 1, byTime = (a, b) => new Date(b.waiting) > new Date(a.waiting) ? 1 : -1;
let best = queue.sort(byAge).sort(byTime)[0];
for (const t of queue) if (new Date(t.waiting) > new Date(best.waiting)) best = t;
queue.sort((a, b) => Math.abs(new Date(a.waiting) - Date.now()) - 1);
//                                       ^ wrong-unit
const gap = (a, b) => new Date(b.waiting) - new Date(a.waiting);
//                               ^ wrong-unit
//                                                     ^ wrong-unit
console.log(gap(queue[0], queue[1]));
const other = { waiting: "2026-01-02" };
console.log(new Date(best.waiting) > new Date(other.waiting));
//                        ^ wrong-unit
