const page = await crm.list({});
for (const c of page) console.log(c);
//              ^ not-a-list! `page` is `{ contacts, total, hasMore }`, which is not a list; did you mean `page.contacts`?
console.log([...page], page.map(c => c), new Set(page));
//              ^ not-a-list!
//                          ^ not-a-list! no method "map"
//                                               ^ not-a-list!
console.log(page[0]);
//          ^ not-a-list!
const [first] = page;
//              ^ not-a-list!

const messages = await chat.history({});
return messages.filter(m => m.text);
//              ^ not-a-list did you mean `messages.messages`?

const counts = {}, seen = new Set([1]), byName = new Map();
for (const name of input.names) counts[name] = 1;
for (const [name] of counts) console.log(name);
//                   ^ not-a-list Object.entries
console.log(seen.map(n => n), Object.keys(byName));
//               ^ not-a-list [...value]
//                                        ^ wrong-method
console.log(byName[input.name]);
//          ^ wrong-method get and set
return { seen };
//       ^ lost-in-json a Set in the result

const one = await crm.get({ id: 1 });
console.log(one.id.trim(), one.createdAt.getTime(), one.toUpperCase());
//                 ^ wrong-method! String(…)
//                                       ^ wrong-method! new Date(…)
//                                                      ^ wrong-method! `one.name`

const { contacts } = await crm.list({}), [c] = contacts;
console.log(`${c}`, c.tags.join(", "), contacts > 0);
//             ^ object-as-value! [object Object]
//                    ^ object-as-value! map its elements
//                                     ^ object-as-value! `contacts.length`
console.log(`${c.name} ${new Error("e")} ${new Date()} ${[1, 2]} ${{ toString: () => "own" }}`, JSON.stringify(c));

// What a class of the script's gives may be anything.
class Tally extends Map { get top() { return 1; } tops() {} }
const tally = new Tally();
for (const [key] of tally) console.log(key, tally.top, tally.size, `${tally}`, 2n * BigInt(input.n) === 4n);

// An answer that was parsed from text still serves as that text.
const history = await chat.history({});
await crm.save({ id: 1, note: history });
return [`${history}`, JSON.parse(history)];

const [c] = (await crm.list({})).contacts;
console.log(c.state === "OPEN", c.id === "1", c.tags.includes("vip"));
//                      ^ never-equal! did you mean "open"?
//                                ^ never-equal! never equal to a string
//                                                   ^ never-equal! some(
if (c.state === "merged") return c.tags === [];
//              ^ never-equal "open", "closed"
//                                 ^ never-equal by identity
console.log(c.id == "1", c.manager === null, c.state === "closed" || c.state === "merged", c.id === 1 || c.id === "1");
return new Set([c.id]).has(c.name);
//                     ^ never-equal

const { contacts } = await crm.list({});
console.log(contacts.filter(c => { c.id > 1; }), contacts.sort((a, b) => a.id > b.id));
//                   ^ bad-callback returns nothing
//                                                        ^ bad-callback true or false
return contacts.forEach(c => c.id).length;
//                                 ^ bad-callback

// What has no word of its own is found by its first part, or by the step that made it.
const page = await crm.list({});
console.log("a", `${{ first: page.total }}`, String([page]), [] === page.contacts);
//                    ^ object-as-value
//                                                   ^ object-as-value
//                                                                       ^ never-equal
for (const c of await crm.list({})) console.log(c);
//                    ^ not-a-list!

// A string's method on a whole answer may be meant for its text.
const file = await chat.history({});
return [file.replace("a", "b"), file.includes("a")];
//           ^ wrong-method raw: true
//                                   ^ wrong-method `file.messages`

const { contacts } = await crm.list({}), seen = new Map();
console.log(contacts.reduce((sum, c) => sum + c.name, 0), contacts.map((c, i) => i + c.name));
//                                              ^ text-as-number Number(…)
console.log(Math.max(contacts.map(c => c.id)), contacts[0].id === true);
//                            ^ object-as-value Math.max(...list)
//                                                         ^ never-equal! compare it with a number
new Set().push(1);
//        ^ wrong-method did you mean "add"?
return { rows: contacts.map(c => { c.id }), ids: seen.keys() };
//                      ^ bad-callback
//                                          ^ lost-in-json an iterator

async function load() { await crm.list({}); }
return (await load()).contacts;
//                    ^ bad-callback returns nothing

// A fallback is never taken for an object.
const rows = (await crm.list({})) ?? [];
return rows.map(c => c.id);
//          ^ not-a-list rows.contacts

const page = await crm.list({});
return Date.now - page.total;
//          ^ object-as-value call it

// A conversion is offered only with what it needs to come out right.
const ticket = await desk.get({});
console.log(ticket.opened.getTime(), ticket.priority.toLowerCase(), ticket.reopens === "many");
//                        ^ wrong-method! multiply seconds by 1000
//                                                   ^ wrong-method! use it as a number
//                                                                         ^ never-equal! compare it with a number
ticket.tags.append(`${ticket.subject.toUpperCase}`);
//          ^ wrong-method! did you mean "push"?
//                                   ^ wrong-method call it

const ticket = await desk.get({});
let line = 1;
line += ". ";
line += ticket.subject;
return [line, `${ticket.tags.length}`, typeof ticket.subject.trim];

const ticket = await desk.get({});
await crm.log({ text: ticket.subject.trim });
//                                   ^ wrong-method call it
return [ticket.subject.trim.includes("a"), ticket.subject.toLowerCase === "a", ticket.subject.trim.call("b"), ticket.subject.at !== undefined];
//                     ^ wrong-method call it
//                                                        ^ wrong-method call it

return ["a"].map(text => text.toUpperCase);
//                            ^ wrong-method call it

const { contacts } = await crm.list({});
console.log(Object.fromEntries(contacts), new Map(contacts));
//                             ^ not-a-list takes [key, value] pairs
//                                                ^ not-a-list map each to a pair
console.log(new Map(contacts.map(c => [c.id, c])), Object.fromEntries(new Map()), new Map([{ 0: "a", 1: 1 }]), new Map(input.pairs));

const now = new Date();
console.log(now.getUTCMonth() === 12, now.getDay() !== 7, now.getMonth() === 11, now.getDate() === 12);
//                                ^ never-equal December 11
//                                                     ^ never-equal use getDate
await crm.get({ id: Math.random().toFixed(0) });
//              ^ argument-shape! toFixed gives a text

const page = await crm.list({}), { contacts } = page;
console.log(contacts.concat(page), contacts.concat(contacts[0]), [].concat(page));
//                          ^ not-a-list concat adds as one element
console.log(contacts.filter(c => !c.tags), contacts.filter(c => c.tags), contacts.filter(c => !c.tags || c.id));
//                                  ^ fixed-test test its length
console.log(contacts.filter(c => c.id === 1).name);
//                                           ^ unknown-field use find
console.log(1 + page);
//              ^ object-as-value! which is not a number

const { contacts } = await crm.list({});
console.log(contacts.reduce((by, c) => { by[c.state] = 1; return by; }));
//                   ^ no-first-value {} for groups
console.log(contacts.reduce((best, c) => (c.id > best.id ? c : best)));

const { contacts } = await crm.list({});
console.log(contacts.reduce((all, c) => { for (const key of ["id"]) all[key] += c[key]; return all; }));

const { contacts } = await crm.list({}), names = new Set(input.names);
console.log(contacts.filter(c => c.name in names), "size" in names);
//                                         ^ wrong-method use has
