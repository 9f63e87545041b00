const { contacts } = await crm.list({}), [c] = contacts;
if (c.name === "ann" || "bob") console.log(1);
//                      ^ fixed-test write the whole comparison again, or
if (c.name !== "ann" || c.name !== "bob") console.log(2);
//                        ^ fixed-test join them with &&
if (c.name === "ann" && c.name === "bob") console.log(3);
//                        ^ fixed-test join them with ||
if (1 < c.id < 5 || contacts.length >= 0) console.log(4);
//             ^ fixed-test compare twice: a < b &&
//                           ^ fixed-test write > 0, or === 0
if (c.name.indexOf("a")) console.log(5);
//         ^ fixed-test compare it with -1, or use
return contacts.find(other => other.id = c.id);
//                                  ^ fixed-test compare with ===

// A list is true even if it is empty.
const { contacts } = await crm.list({}), late = contacts.filter(c => c.id > 5);
if (late) console.log(late.length);
//  ^ fixed-test test its length, or use some
return contacts.filter(c => c.tags.filter(t => t.label));
//                                 ^ fixed-test test its length, or use some

const [c] = (await crm.list({})).contacts, name = c.name.toLowerCase();
console.log(name.includes("Ann"), c.name.toUpperCase().trim() === "bob");
//                        ^ never-equal write "ann"
//                                                                ^ never-equal write "BOB"
console.log(typeof c.tags === "array", c.id === NaN, !c.name === "ann");
//                            ^ never-equal for a list use Array.isArray, and
//                                       ^ never-equal use Number.isNaN(…)
//                                                               ^ never-equal write !== in place of the
return "vip" in c.name.split(" ");
//                     ^ wrong-method use includes

// Null and undefined are not each other.
const { stays } = await inn.stays({}), first = stays.find(s => s.paid);
console.log(stays.filter(s => s.left === undefined));
//                              ^ never-equal compare with == null or !=
return stays.map(s => s.guest.name ?? "nobody");
//                      ^ maybe-null read from it with ?.

const first = (await inn.stays({})).stays.find(s => s.paid);
return first !== null;
//     ^ never-equal compare with == null or !=

const seen = new Set();
for (const c of (await crm.list({})).contacts) {
  const key = [c.name, c.state];
  if (!seen.has(key)) seen.add(key);
//          ^ never-equal make a string of its parts,
}

// Right scripts that look much the same.
const { contacts } = await crm.list({}), [c] = contacts, late = contacts.filter(c => c.id > 5), { stays } = await inn.stays({});
if (!late || late.length === 0 || !contacts) console.log(0);
if (c.name === "ann" || c.name === "bob" || c.name !== "cy" && c.name !== "di") console.log(1);
if (c.tags[0].label === "a" && c.tags[1].label === "b" && ~c.name.indexOf("a")) console.log(2);
let match;
const pattern = /a/g;
while ((match = pattern.exec(c.name))) console.log(match.index);
const count = list => list ? list.length : 0;
console.log(count(late), (c.id > 1) - (c.id < 1), (c.id > 1) > (c.id < 1), c.id === 1 || null, "length" in c.name.split(""));
return stays.filter(s => s.guest && s.left !== null && s.left !== undefined).map(s => s.guest.name ?? "nobody");

for (const row of (await desk.pages({})).rows) if (row.locked) await crm.log({ text: row.id });
//                                                     ^ fixed-test did you mean `row.locked.enabled`?

for (const row of (await desk.pages({})).rows) if (row.locked) await crm.log({ text: row.locked.url });

return (await desk.pages({})).rows.filter(row => row.locked && row.locked.enabled || row.start);
