const { contacts } = await crm.list({});
return [contacts.hasMore,
//               ^ unknown-field! the answer of crm.list has that field, beside the list
  contacts.count];
//         ^ unknown-field! the answer also has `.total`

const [contact] = (await crm.list({})).contacts;
await crm.save({ id: contact });
//               ^ argument-shape! the tool may mean its `manager.id`

const [contact] = (await crm.list({})).contacts;
await inn.rooms({ hotel_id: contact });
//                ^ argument-shape! that is its own id

const ticket = await desk.get({}), tags = ticket.tags.push("new");
await crm.save({ id: 1, tags });
//                      ^ argument-shape! give the new length
await crm.save({ id: 1, note: tags.join() });
//                                 ^ not-a-list give the new length
await crm.save({ id: 1, tags: ticket.tags.join(",") + ",vip" });
//                      ^ argument-shape! without making text of it

const { contacts } = await crm.list({});
return Math.max(contacts);
//              ^ object-as-value spread one field

const [contact] = (await crm.list({})).contacts;
await inn.book({ guest_id: contact });
//               ^ argument-shape! pass String(…) of its `.id`

const file = await files.read({});
return file.replace("a", "b");
//          ^ wrong-method did you mean `file.content`? Only if

const page = await crm.list({});
await crm.save({ id: page });
//               ^ argument-shape! the elements of its `.contacts` have `id`
await crm.save({ id: await crm.file({}) });
//               ^ argument-shape! `.size` has that type, but may be about something else
const found = { result: page.contacts[0], status: 200 };
await crm.save({ id: found });
//               ^ argument-shape! which may be `.result.id`

const ticket = await desk.get({});
await crm.save({ id: ticket.subject.trim() + 5 });
//               ^ argument-shape! make each side a number before it
await crm.save({ id: ticket.subject.trim() });
//               ^ argument-shape! keeps all the digits of a long id
await crm.save({ id: 1, tags: JSON.stringify(ticket.tags) });
//                      ^ argument-shape pass the list itself
await crm.save({ id: 1, note: ticket.tags });
//                      ^ argument-shape! map and join it
await inn.rooms({ hotel_id: ticket });
//                ^ argument-shape! which may not be the hotel_id

const { contacts } = await crm.list({});
return contacts.filter(c => c.name !== "Ann" && "Bob");
//                                              ^ fixed-test ![a, b].includes(value)

const { tags } = await desk.get({}), seen = new Set(tags), byTag = new Map();
tags.slice(0, 1);
//   ^ no-effect to remove it, use splice
seen.sort();
//   ^ not-a-list keep a list in a variable
byTag.filter(x => x);
//    ^ not-a-list [...map.values()]
console.log(tags.isEmpty);
//               ^ unknown-field! work it out from its elements
return tags === "a";
//     ^ never-equal! use includes

const { contacts } = await crm.list({});
console.log(contacts * 100);
//          ^ object-as-value! a field of one element
return contacts > 0;
//     ^ object-as-value! did you mean `contacts.length`?

return (await chat.fresh({})).items.filter(async item => (await crm.get({ id: item })).name);
//                                  ^ missing-await! does not wait for an async callback

return (await chat.fresh({})).items.some(async item => item);
//                                  ^ missing-await does not wait for an async callback

const { contacts } = await crm.list({});
console.log(contacts.filter(c => c.state === "OPEN"));
//                                           ^ never-equal! did you mean "open"?
console.log(contacts.filter(c => c.state === "-open"));
//                                           ^ never-equal! there is "open", which may mean
console.log(contacts.filter(c => c.state === "opens"));
//                                           ^ never-equal! there is "open", which may mean
await crm.list({ state: contacts.length ? "+open" : "closed" });
//               ^ argument-shape there is "open", which may mean

const { stays } = await inn.stays({});
console.log(stays.filter(s => s.guest === false));
//                              ^ never-equal! or compare the field that is
console.log(stays.filter(s => s.guest === "Ann"));
//                              ^ never-equal! of that type it has `s.guest?.name`
console.log(stays.filter(s => s.from === NaN || s.id === NaN));
//                              ^ never-equal use Number.isNaN(Number(…)), since only a number
//                                                ^ never-equal use Number.isNaN(…)
console.log(stays.filter(s => Number.isNaN(new Date(s.from)) || Number.isNaN(s.id)));
//                                             ^ fixed-test test Number(…) of it
const paid = stays.map(s => s.paid);
return !paid;
//      ^ fixed-test use some or every in place

const byStay = new Map(), byName = new Map();
for (const s of (await inn.stays({})).stays) { byStay.set(s, 1); byName.set(s.from, new Set([s.id])); }
return { byStay, byName };
//       ^ lost-in-json make a list with [...value]
//               ^ lost-in-json convert each Map or Set that

// A short callback's parameter has no name in the plan, and has the script's in a finding.
const { orders } = await shop.orders({});
console.log(orders.filter(o => o.labels.some(label => label === "a")));
//                                                    ^ never-equal! `label.name`
console.log(orders.filter(a => a.id === "1"), orders.filter(b => b.notes === "1"));
//                               ^ never-equal! `a.id`
//                                                                 ^ never-equal! `b.notes`
return orders
  .map(order => order.buyer)
  .map(buyer => String(buyer));
//                     ^ object-as-value! `buyer?.login`

// Each of these hints has the second half of the repair too.
for (const t of (await desk.list({})).tickets) {
  console.log(t.agent?.id === null, Date.now() - t.waiting);
//                     ^ never-equal == null
//                                                 ^ wrong-unit counts as 1970
  console.log(t.files?.length, t.tags.includes("vip"));
//              ^ unknown-field only true or false
//                                    ^ wrong-method! use a field of each
  await desk.update({ ticket_id: 1, tag: ["a"], agent_id: t.agent.login });
//                    ^ ignored-argument may mean something else
//                                  ^ ignored-argument also takes additional_tags
//                                              ^ argument-shape! the `.id` beside it
}

return (await desk.list({})).tickets.filter(t => t.agent_id === null);
//                                                 ^ unknown-field did you mean `t.agent`?

if (!(await desk.update({})).ok) return 1;
//                           ^ no-success-flag test its `job_status.status` for a value that

let after;
do after = (await desk.list({ after })).next_cursor; while (after);
//                                      ^ bad-paging `.meta?.after_cursor`? Go on only while its `meta.has_more`

const page = await desk.records({}), { records } = page;
await desk.records({ id: records[0].number, parentId: records[0].number });
//                   ^ argument-shape! the `.id` beside it
//                                          ^ argument-shape! the `.id` beside it
await desk.records({ cells: records.map(r => r.id) });
//                   ^ argument-shape! one inner list
let total = 0;
for (const r of records) total += r.size;
//                                  ^ text-as-number ?? 0
if (page.status === "success") return 1;
//       ^ unknown-field look at one before you test for it
return page.Status === 200;
//          ^ never-equal if it holds a word

const { price, rows } = await desk.events({});
await desk.events({ fee: { amount: price } });
//                         ^ argument-shape! which says "In cents"
let page_token;
do page_token = (await desk.events({ page_token })).next_page_token; while (page_token);
//                                                  ^ bad-paging .next_page_token`?
return rows.count + 1;
//          ^ unknown-field! as in [0].count

// The list that is asked for is in each element of the envelope's.
return (await crm.list({})).tags.map(String);
//                          ^ unknown-field! loop over them, unless it is that list itself

// A repair for a number or a time says what else its field needs.
for (const t of (await desk.list({})).tickets) {
  console.log(t.Waiting < Date.now());
//              ^ unknown-field It is a time in seconds, so multiply it by 1000 where milliseconds are meant. It may be null
  console.log(t.tag > 2);
//              ^ unknown-field It is `{ items }`, so take the part of it that is meant
  console.log(t.agent?.Login * 2);
//                     ^ unknown-field It is a text, so see what form it has
  console.log(t.agent?.login === false);
//                     ^ never-equal! as "FALSE"
}
