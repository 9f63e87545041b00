const page = await crm.list({});
if (page.has_more) return page.next;
//       ^ unknown-field! did you mean "hasMore"?
//                             ^ unknown-field its fields are contacts, total, hasMore
return page.length;
//          ^ unknown-field did you mean `page.contacts.length` or `page.total`?

const { contacts: [{ names }] } = await crm.list({});
//                   ^ unknown-field! did you mean "name"?
return names;

// The word is found among others like it, past comments, strings and wide characters.
const { contacts } = await crm.list({}), own = [{ names: 1 }];
return [/* c.names */ "c.names", own.map(c => c.names), contacts.map(c => c.names)];
//                                                                          ^ unknown-field!

const page: any = await crm.list({} as object);
await crm.save({
  id: 1,
  data: page.totals,
//           ^ unknown-field!
});

// Through helpers, Maps, promises, spreads and recursive schemas.
const { contacts } = await crm.list({});
const groupBy = (list, key) => list.reduce((groups, item) => { (groups[key(item)] ??= []).push(item); return groups; }, {});
for (const [state, group] of Object.entries(groupBy(contacts, c => c.state))) console.log(state, group[0].ids);
//                                                                                                        ^ unknown-field!
const byId = new Map(contacts.map(c => [c.id, c]));
console.log(byId.get(1).manager.manager.nmae, { ...contacts[0], seen: true }.tag);
//                                      ^ unknown-field!
//                                                                           ^ unknown-field did you mean "tags"?
const [page, one] = await Promise.all([crm.list({}), crm.get({ id: 1 })]);
return [page.name, one.name, await crm.list({}).then(p => p.contact)];
//           ^ unknown-field!
//                                                          ^ unknown-field!

const ends = await Promise.allSettled([1, 2].map(id => crm.get({ id })));
return ends.filter(e => e.status === "fullfilled").map(e => e.name + "").concat(ends.map(e => [e].length));
//                                   ^ never-equal! "fulfilled"
//                                                            ^ unknown-field `e.value.name`

// An open schema shows near misses only.
const one = await crm.get({ id: 1 });
return [one.created_at, one.updatedAt, one.line2, one.email, one.extra.anything];
//          ^ unknown-field did you mean "createdAt"?

const pet = await crm.pet({});
return [pet.lives, pet.tricks, pet.trick];
//                                 ^ unknown-field

// What was seen only warns.
const history = await chat.history({});
console.log(history.messages[0].user_id, history.error, history.cursor.next);
//                              ^ unknown-field was seen to be `{ text, userId }`
console.log(history.items.map(m => m), history.data.messages);
//                  ^ unknown-field did you mean `history.messages`?
//                                             ^ unknown-field `history.messages`
console.log(history.content[0].text);
//                  ^ unknown-field already unwrapped
return earlier.row;
//             ^ unknown-field did you mean "rows"?

const { contacts } = await crm.list({});
console.log(contacts.name, contacts.items, new Set(contacts).length);
//                   ^ unknown-field! `contacts[0].name`
//                                  ^ unknown-field! use it as it is
//                                                           ^ unknown-field .size
return contacts.map(c => ({ id: c.id })).map(c => c.name.trim());
//                                                  ^ unknown-field

// A test for a field that is ruled out is no sure mistake, and one for an error is none.
const page = await crm.list({});
if (page.error) return page.error.message;
if (page.next) return page.next.url;
//       ^ unknown-field
//                         ^ unknown-field

const page = await crm.list({});
return page.length !== undefined ? page : page.contacts;

// Scripts that allow for several shapes.
const r = await crm.list({});
console.log(r.items ?? r.contacts, r.contacts || r.results, r.has_more ?? r.hasMore, r.data?.contacts ?? r.contacts, r.body ?? r);

const r = await crm.list({});
const list = Array.isArray(r) ? r.map(x => x) : r.contacts;
if (typeof r === "string") return r.trim();
for (const c of list) console.log(typeof c.id === "string" ? c.id.trim() : c.id);

// Fields that the script adds, wherever it does.
const { contacts } = await crm.list({});
console.log(contacts[0].score, contacts[0].rank, contacts[0].names);
for (const c of contacts) { c.score = 1; Object.assign(c, { rank: 2 }); }
class Marker { constructor(c) { this.c = c; } mark() { this.c.names = []; } }
new Marker(contacts[0]).mark();

const page = await crm.list({});
for (const key of ["a", input.key]) page[key] = 1;
return page.totals;

const page = await crm.list({});
helper(page);
return page.totals;

// Optional fields of the script's own, and a helper that serves two shapes.
const show = ({ title, width = 2, footer }) => [title, width, footer];
async function save(item) { if (item.total) await crm.save({ id: 1 }); }
const page = await crm.list({});
await save(page);
await save(page.contacts[0]);
return show({ title: "a" });

// A name that may mean the opposite is not offered.
const page = await crm.list({});
return [page.hasNone, page.contacts[0].state === "unclosed"];
//           ^ unknown-field! its fields are
//                                               ^ never-equal use one of those

const file = await crm.file({});
console.log(file.content[0].text, file.size.trim(), (input.n * 2).toFixed().toFixed());
//                          ^ unknown-field `file.content` is the text itself
//                                          ^ wrong-method!
//                                                                          ^ wrong-method

// A guess at the name of the list shows in its use, also through a variable or behind a default.
const { items } = await chat.history({});
//      ^ unknown-field `.messages`
for (const m of items) console.log(m);

const history = await chat.history({});
return [(history.results ?? []).map(m => m), (history.errors ?? []).map(e => e)];
//               ^ unknown-field `history.messages`

const history = await chat.history({});
let list = history.results;
if (!list) list = history.messages;
return list.map(m => m.text);

// A declared field that ends in the word is offered, and so is a near one for a key that is passed on.
const one = await crm.get({ id: 1 }), { contacts } = await crm.list({});
console.log(one.at, contacts.lenght ? 1 : 0, (await chat.history({})).messages[0].id);
//              ^ unknown-field `.createdAt`, which may be about something else
//                           ^ unknown-field `contacts.length`
return ["name", "created_at"].map(key => one[key]);
//                                       ^ unknown-field did you mean "createdAt"?

// A hint offers no method as a field, and no part of a list where the whole may be meant.
const page = await crm.list({});
for (const entry of new Map([[1, page]])) console.log(entry.total, page.entries);
//                                                          ^ unknown-field `entry[1].total`
//                                                                      ^ unknown-field! its fields are
return [page.contacts].map(c => c.name);
//                                ^ unknown-field! flatten

const content = await crm.file({});
try { JSON.parse(content); } catch {}
//               ^ object-as-value `content.content`
const more = page => page.more ? 1 : 0, flagged = page => page.flag ? 1 : 0;
//                        ^ unknown-field `page.hasMore`
return [more(await crm.list({})), flagged(await crm.list({}))];

const history = await chat.history({});
for (const message in history.messages) console.log(message.text);
//                                                          ^ unknown-field write for…of
return history.userId;
//             ^ unknown-field the elements of its `.messages`

// An answer may have fields that its open schema leaves out, or that were not seen. A variable has no more than it has.
const ticket = await desk.get({}), [message] = (await chat.history({})).messages;
console.log(ticket.customer.email, ticket.milestone.id, `${message.author}`, ticket.age > 3, earlier.team?.name);
return earlier.count + 3;
//             ^ unknown-field its fields are rows

// A level is left out only if it would be a wrapper, and a list is offered only for a name that any list may have.
const page = await crm.list({}), [c] = page.contacts;
console.log(c.company.id, c.data.id, page.deleted.map(String), page.results.map(String), page.has.more);
//            ^ unknown-field! its fields are
//                          ^ unknown-field! did you mean `c.id`?
//                                        ^ unknown-field! it has `.contacts`, which may be about something else
//                                                                  ^ unknown-field! did you mean `page.contacts`?
//                                                                                            ^ unknown-field! did you mean `page.hasMore`?
if (!page.total) throw new Error(`none: ${page.error}`);

const byId = {};
for (const c of (await crm.list({})).contacts) byId[c.id] = c;
const retry = (options = {}) => options.retries > 0;
return [`${byId.length}`, retry(), earlier.row ?? [earlier.rows]];

// A near miss of a variable's field counts, although the right name is read too.
return [earlier.rows.length, `${earlier.row}`];
//                                      ^ unknown-field did you mean "rows"

// What is inside a record is no repair for a guess at it.
const ticket = await desk.get({});
for (const follower of ticket.followers ?? []) console.log(follower);
console.log(ticket.watchers.map(String), ticket.email, ticket.due, ticket.name, ticket.url);
//                                              ^ unknown-field it has `.owner.email`, which may be about something else
//                                                            ^ unknown-field did you mean `ticket.fields.due`?
//                                                                        ^ unknown-field it has `.org_name`, which
//                                                                                     ^ unknown-field did you mean `ticket.ticket_url`?
return ticket.map(String);
//            ^ not-a-list! it is one record

const { rows } = await desk.pages({});
return rows.filter(r => r.type === "Customer");
//                        ^ unknown-field may be about something else
