// A result that is dropped.
const { contacts } = await crm.list({}), all = [];
all.concat(contacts);
//  ^ no-effect assign its result
contacts.filter(c => c.id > 1);
//       ^ no-effect assign its result
for (const c of contacts) c.name.replace("a", "b");
//                               ^ no-effect assign its result
return [all, contacts.map(c => c.id > 1).length];
//                    ^ no-effect use filter

const counts = new Map(), [c] = (await crm.list({})).contacts;
counts.set(c.name, counts.get(c.name) ?? 0 + 1);
//                        ^ no-effect put the value and its default
return counts.get(c.name) + 1 ?? 1;
//            ^ no-effect put the default in parentheses

// No value to start from.
const { contacts } = await crm.list({}), counts = {}, groups = {};
let total;
for (const c of contacts) { counts[c.state]++; total += c.id; groups[c.state].push(c); }
//                          ^ no-first-value where it has none, first set
//                                             ^ no-first-value where it has none, first set
//                                                            ^ no-first-value where it has none, first set
return contacts.reduce((sum, c) => sum + c.id);
//              ^ no-first-value give it a first value after

const { contacts } = await crm.list({}), ids = contacts.map(c => c.id);
console.log(ids.toSorted(), contacts.toSorted(), contacts.map(c => c.name).map(parseInt));
//              ^ bad-callback pass (a, b) => a -
//                                   ^ bad-callback pass a comparator, such as (a,
//                                                                         ^ bad-callback pass text => parseInt(text,
const lines = ids.forEach(id => `${id}`), prices = ids.map(id => id.toFixed(2));
console.log(prices.reduce((sum, price) => sum + price, 0));
//                                              ^ text-as-number make it a number first, with
return [...lines];
//         ^ bad-callback forEach gives none, and map gives

// Indexes.
const { contacts } = await crm.list({});
console.log(contacts[-1], contacts[contacts.length]);
//                        ^ bad-index count from the end with at:
//                                 ^ bad-index count from the end with at:
for (let i = 0; i <= contacts.length; i++) await crm.get({ id: contacts[i].id });
//                            ^ bad-index write < in place of <=
const names = contacts.map(c => c.name), marked = /^x/g;
for (const name in names) await crm.save({ id: 1, note: name });
//                 ^ bad-index for its elements, write for…of
return names.filter(name => marked.test(name));
//                                 ^ bad-index test with a regular expression that

const [c] = (await crm.list({})).contacts, lower = c.name.toLowerCase;
//                                                        ^ wrong-method call it: toLowerCase(…)
await crm.save({ id: c.id, note: "Dear ${c.name}" });
//                               ^ plain-quotes if it is to be filled
return Promise.all(new Set([1]).map(id => crm.get({ id })));
//                     ^ not-a-list make a list of it first,

// An error has no fields that JSON shows.
const failed = [];
try { await crm.get({ id: 1 }); } catch (error) { failed.push({ error }); }
//                                       ^ lost-in-json take its message
const ends = await Promise.allSettled([crm.get({ id: 2 })]);
return [failed, ends.map(end => ({ why: end.reason }))];
//                                          ^ lost-in-json take its message

// A promise that leaves its try.
async function first() { try { return crm.get({ id: 1 }); } catch { return null; } }
//                             ^ missing-await write return await
const safely = async action => { try { return action(); } catch { return null; } }, ways = { safely };
//                                            ^ missing-await write return await
return [await first(), await ways.safely(async () => crm.get({ id: 2 }))];

// The first call sends null, and each choice is sent.
let cursor = null;
do { cursor = (await inn.stays({ cursor, floor: input.top ? "high" : "ground" })).next; } while (cursor);
//                               ^ argument-shape start it as undefined
//                                       ^ argument-shape pass one of those
await crm.save(input.top ? { id: 1 } : { note: "a" });
//    ^ argument-shape add it

// Right scripts that look much the same.
const { contacts } = await crm.list({}), names = contacts.map(c => c.name), counts = {}, found = [];
let cursor = null, total;
do { cursor = (await inn.stays(cursor ? { cursor } : {})).next; } while (cursor);
total = 0;
for (const c of contacts) { if (counts[c.state]) counts[c.state]++; else counts[c.state] = 1; total += c.id; }
names.sort();
names.map(name => console.log(name));
names[0].replace(/a/g, letter => found.push(letter));
for (const i in names) console.log(names[i]);
for (let i = 1; i <= names.length; i++) if (i === names.length || names[i] !== names[i - 1]) found.push(names[i - 1]);
for (let i = 1; i <= names.length; i++) console.log(names[i - 1]);
names[names.length] = [2, 1].sort().join();
try { await crm.get({ id: 1 }); } catch (e) { found.push({ error: e.message ?? e }); }
return [found, total, "Dear ${names}".replace("${names}", names[0]), contacts.reduce((a, b) => a.id > b.id ? a : b)];

await crm.save({ id: 1, note: "echo ${HOME}" });

const version = "1";
for (const file of ["a"]) await crm.save({ id: 1, note: 'for file in *; do echo "${file}"; done' + `\${version} ${version}` });

const { contacts } = await crm.list({}), ids = contacts.map(c => c.id), marked = /a/g, late = contacts.filter(c => c.id > 1);
for (const c of contacts) if (marked.test(c.name)) console.log(c.name.replace(marked, "b"));
const floor = late.length ? "high" : "skip";
if (floor === "skip") return JSON.stringify(ids.sort());
await inn.stays({ floor });
return late ? late.length : 0;

return [...new Set((await inn.stays({})).stays.map(s => new Date(s.from).getFullYear()))].sort();

const id = await crm.get({ id: 1 });
//    ^ whole-answer write `{ id }`
return { id };

const id = await crm.get({ id: 1 }), ticket_url = await desk.get({});
return [ticket_url, id].map(r => r.id);

const id = await crm.get({ id: 1 });
return `#${id}`;
//         ^ object-as-value

const ids = [];
for (const page of [1, 2]) {
  const id = await crm.get({ id: page });
//      ^ whole-answer and not its field "id"
  ids.push(id);
}
return ids;

const total = await crm.list({}), id = await crm.get({ id: 1 }), size = await crm.file({}), ok = await crm.log({});
return [total, { ...id }, size, ok];

const { total } = await crm.list({}), id = await crm.get({ id: total });
return total;
