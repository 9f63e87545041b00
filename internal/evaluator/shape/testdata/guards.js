// What is meant for another shape may never run, so nothing in it is sure.
const r = await crm.list({});
if (r.length) console.log(r.map(x => x), r.next);
//    ^ unknown-field
//                          ^ not-a-list
//                                         ^ unknown-field
const isList = x => Array.isArray(x);
console.log(r.error || r.errors, isList(r) ? r.slice() : r.contacts);
//                                             ^ wrong-method

const r = await crm.list({});
if (!r.length) return [];
//     ^ unknown-field
return r.map(x => x);
//       ^ not-a-list

const [c] = (await crm.list({})).contacts;
delete c.tags;
await crm.save({ ...{ id: c.id, tags: c.tags } });
//                              ^ argument-shape

// A helper's option, or its test of what it is given, may keep a branch from ever running.
async function show(x, many) { if (many) for (const y of x) await crm.get({ id: y }); }
//                                       ^ not-a-list
const page = await crm.list({});
await show(page, false);

async function show(x, { one }) {
  if (one) return crm.get({ id: x.total });
  for (const id of x) await crm.get({ id });
//^ not-a-list
}
await show(await crm.list({}), { one: true });

function size(x, kind) { if (kind === "page") return x.total; return x.filter(Boolean).length; }
//                                                                     ^ not-a-list
return size(await crm.list({}), "page");

async function save(c, note) { if (c.name.startsWith("#")) await crm.save({ id: 1, note }); }
//                                                                                 ^ argument-shape
const [a, b] = (await crm.list({})).contacts;
await save(a, a.name);
await save(b, b.tags);

const [c] = (await crm.list({})).contacts;
if (c.state === "merged") await crm.save({ id: c.name });
//              ^ never-equal
//                                         ^ argument-shape
try { return JSON.parse(c.tags); } catch { return c.name ?? c.id.trim(); }
//                        ^ object-as-value
//                                                               ^ wrong-method

// A branch on an answer is there to be taken.
for (const c of (await crm.list({})).contacts) if (c.state === "open") await crm.save({ id: c.name });
//                                                                                      ^ argument-shape! the `.id` beside it

// A script that tests for a part which is always there doubts the shape.
const page = await crm.list({});
if (page.contacts) return page.contacts;
return page.map(c => c);
//          ^ not-a-list

const page = await crm.list({});
if ("contacts" in page) return page.contacts;
return [...page];
//         ^ not-a-list

const page = await crm.list({}), [c] = page.contacts;
return [page[Symbol.iterator] ? [...page] : [], page.map ? page.map(x => x) : page.total, c.constructor === Object ? 1 : `${c}`];

// An absent field may be tested by way of a variable or a function, and both spellings may be tried.
const page = await crm.list({}), { errors, has_more, hasMore } = page;
//                                         ^ unknown-field
if (errors) throw new Error("no");
return [has_more ?? hasMore, Boolean(page.next), [page.key, page.total].find(Boolean)];
//                                        ^ unknown-field
//                                                     ^ unknown-field

for (const c of (await crm.list({})).contacts) {
  if (c.state === "Open") continue;
//                ^ never-equal
  if (c.state === "open" || "Closed" === c.state || "closed" === c.state || c.id === "") continue;
}

// A helper may be meant for values of many shapes.
const unwrap = r => r.structuredContent ? r.structuredContent : r.content ? JSON.parse(r.content[0].text) : r;
const parse = r => { try { return JSON.parse(r); } catch { return r; } };
const yes = v => v === true || v === 1;
return yes(parse(unwrap(await crm.list({}))).hasMore);

const show = (x, how) => how.includes("list") ? x.map(String) : x.toFixed(2);
//                                                ^ not-a-list
const formats = { list: x => x.join(), money: x => x.toFixed(2) }, { total } = await crm.list({});
//                             ^ not-a-list
for (const extra of []) total.push(extra);
//                            ^ not-a-list
return [show(total, ["money"]), formats[input.how](total)];

const all = { page: crm.list({}) };
for (const key in all) all[key] = await all[key];
const { [input.key]: left, ...args } = { id: 1, debug: true };
await crm.save(args);
return all;

// Only a test that turns on what differs between answers is known to go both ways.
const page = await crm.list({}), modes = ["one"], extra = [], many = () => false;
if (modes.includes("many") || extra.length) page.sort();
//                                               ^ not-a-list
if (many()) page.reverse();
//               ^ not-a-list
if (input.many) page.pop();
//                   ^ not-a-list
if (Object.keys(page).includes("items")) page.items.pop();
//                                            ^ unknown-field
if (page.total > 3) page.shift();
//                       ^ not-a-list!

const [c] = (await crm.list({})).contacts;
console.log(c.name || c.trim(), c.id.toFixed ? 1 : c.id.trimEnd());
//                      ^ wrong-method
//                                                      ^ wrong-method
if (c.name !== undefined) return c.name;
return c.map(x => x);
//       ^ not-a-list

const { total } = await crm.list({});
return Number.isFinite(total) ? total : total.trim();

// What follows a test for an empty list, or a throw, is the script's main work.
const page = await crm.list({}), open = page.contacts.filter(c => c.state === "open");
if (!input.note) throw new Error("no note");
if (open.length === 0) return "none";
return page.map(c => c);
//          ^ not-a-list!

// A catch, the callback of an empty list and a function that is only stored may never run.
const page = await crm.list({});
try { console.log(page.total); } catch { page.sort(); }
//                                            ^ not-a-list
try { await crm.get({ id: 1 }); } catch { page.pop(); }
//                                             ^ not-a-list
[].forEach(() => page.shift());
//                    ^ not-a-list
return new Map([["list", () => page.reverse()]]).get("one")?.();
//                                  ^ not-a-list
