const { contacts, total } = tools.crm.list({});
//                          ^ missing-await! line 1 reads its field "contacts"; put await before it
return [contacts, total];

const history = chat.fresh({});
//              ^ missing-await! the call to chat.fresh
for (const m of history) console.log(m);

async function load(id) { return await crm.get({ id }); }
const one = load(1);
//          ^ missing-await! async function
return `${one}`;

const { contacts } = await crm.list({});
const all = contacts.map(c => crm.get({ id: c.id }));
//                            ^ missing-await! await Promise.all(list.map(…))
return all.map(c => c.name);

const ids = await chat.fresh({});
const all = await ids.map(async id => (await crm.get({ id })).name);
//                    ^ missing-await! Promise.all
return { all };

const { contacts } = await crm.list({});
return contacts.filter(async c => (await crm.get({ id: c.id })).name === "a");
//              ^ missing-await! filter does not wait

const names = [];
[1, 2].forEach(async id => { names.push((await crm.get({ id })).name); });
//     ^ missing-await forEach does not wait
return names;

if (chat.fresh({})) await crm.save({ id: 1 });
//  ^ missing-await! always true

await crm.save({ id: 1, data: { of: chat.fresh({}) } });
//                                  ^ missing-await! the arguments of crm.save

let page = await crm.list({});
while (page.hasMore) page = crm.list({ page: page.total });
//                          ^ missing-await

try { crm.save({ id: 1 }); } catch { return "failed"; }
//    ^ missing-await never sees it fail

  Promise.all([1, 2].map(id => crm.save({ id })));
//^ missing-await Promise.all is not awaited
return "saved";

const cache = new Map();
cache.set("a", crm.get({ id: 1 }));
//             ^ missing-await!
return cache.get("a").name;

class Client { async one(id) { return crm.get({ id }); } }
return new Client().one(1).name;
//                  ^ missing-await!

// Promises that are held on purpose.
const cache = {}, job = crm.save({ id: 1 });
const get = id => { if (!cache[id]) cache[id] = crm.get({ id }); return cache[id]; };
let later = crm.get({ id: 2 });
later = await later;
const state = { first: get(1) };
state.first = await state.first;
const either = Math.random() < 0.5 ? get(3) : { name: "none" };
crm.save({ id: 2 });
[1, 2].forEach(async id => { await crm.save({ id }); });
return [later.name, state, (await either).name, await get(4).then(c => c.name), job instanceof Promise];

await Promise.all([1, 2].map(id => { crm.save({ id }); }));
//                       ^ bad-callback
await Promise.all([1, 2].map(async id => { crm.save({ id }); }));
//                                         ^ missing-await waits for nothing
await Promise.all([1, 2].map(async id => { await crm.get({ id }); crm.save({ id }); }));

// A promise that is also awaited may be gone by then.
const running = [crm.get({ id: 1 })];
//               ^ missing-await
while (running.length) await running.pop();
return { running };

return await crm.list({}).contacts;
//           ^ missing-await! (await …).contacts

const { contacts } = crm.list({}), later = crm.list({});
//                   ^ missing-await! reads its field "contacts"; put await before it
//                                         ^ missing-await! (await …).total
return [contacts, await later.total];

return [1, 2].map(id => crm.get({ id }).name);
//                      ^ missing-await!

// In a script that has an iterable of its own.
class Counter extends Map {}
const rooms = inn.rooms({}), counts = new Counter();
//            ^ missing-await uses it as a list
for (const { id } of rooms) counts.set(id, 1);

// Nothing is known of this answer, but only a list has these methods.
const rows = await chat.fresh({}), ids = [];
rows.forEach(async row => ids.push(await crm.log({ text: row.text })));
//   ^ missing-await forEach does not wait
rows.sort((a, b) => a.id > b.id);
//   ^ bad-callback true or false
if (rows.filter(row => row.open)) return rows.filter(row => { row.open });
//       ^ fixed-test is a list
//                                            ^ bad-callback returns nothing
