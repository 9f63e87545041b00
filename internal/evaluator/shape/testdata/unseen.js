// A field that the tool neither declares nor has given.
const { stays } = await inn.stays({}), rooms = await inn.rooms({});
return [stays.map(s => s.total * 2), rooms.map(r => ({ floor: r.floor })), stays.filter(s => !s.isPaid)];
//                       ^ unknown-field its fields are id, from, paid,
//                                                              ^ unknown-field unless only some answers have it,
//                                                                                              ^ unknown-field did you mean "paid"?

// It may give fields that it does not declare, even ones like those that it does.
const { stays } = await inn.stays({});
return stays.map(s => s.nights * s.ids.length);

// The script allows for the field's absence, or tells the records' variants apart.
const rooms = await inn.rooms({});
console.log(rooms.map(r => r.floor ?? 0), rooms.filter(r => r.closed || r.id > 1), rooms.map(r => r.error));

const rooms = await inn.rooms({});
const beds = rooms.map(r => r.beds.length);
return rooms.filter(r => r.type === "SUITE").map(r => r.lounge.size);

// The fields depend on the arguments, or on the record.
const rows = await inn.query({ sql: "select * from bills" }), rooms = await inn.rooms({}), { stays } = await inn.stays({ tag: "x" });
return [rows.map(r => r.total * 2), rows.filter(r => r.status === "PAID"), rooms.map(r => r.fields.size + 1), stays.map(s => s.tag.trim())];

// A list is guessed to be in an envelope, or an envelope's list is spread.
const rooms = await inn.rooms({}), all = [];
for (const room of rooms.rooms ?? []) all.push(room);
//                       ^ unknown-field use it as it is
all.push(...(await crm.list({})).results);
//                               ^ unknown-field! did you mean its `.contacts`?
return rooms?.status ?? null;
//            ^ unknown-field loop over it, flatten the list

// A field that an earlier map has dropped.
const brief = (await crm.list({})).contacts.map(c => ({ id: c.id, name: c.name }));
return brief.map(c => String(c.state));
//                             ^ unknown-field its fields are id, name

// The case of a field's words, as seen or as declared.
const rooms = await inn.rooms({}), { contacts } = await crm.list({});
console.log(rooms.filter(r => r.status !== "Dirty"), rooms.filter(r => ["suite"].includes(r.type)));
//                                         ^ never-equal if the tool has that word,
//                                                                               ^ never-equal if the tool has that word,
return contacts.map(c => [["Open"].includes(c.state), { Open: 1, Closed: 2 }[c.state]]);
//                                 ^ never-equal did you mean "open"?
//                                                      ^ never-equal did you mean "open"?

const rooms = await inn.rooms({});
return rooms.map(r => [r.status === "dirty" || r.status === "DIRTY", (r.status || "Unknown") === "Unknown", r.status.toUpperCase() === "FREE"]);

// Fields that come with a state, and a count that is left out when it is 0.
let [room] = await inn.rooms({});
while (room.status === "dirty") [room] = await inn.rooms({});
return room.report.url;

for (const room of await inn.rooms({})) {
  const { free } = room;
  if (!free) console.log(room.guest.name);
}

return (await inn.rooms({})).map(r => r.complaints > 0);

// Keys and words of the script's own stand beside the tool's.
const rooms = await inn.rooms({}), rates = { SUITE: 2, default: 1 }, options = { a: 1, b: 2 };
await crm.list({ page: options.page });
return rooms.map(r => [rates[r.type] ?? rates.default, r.type === "STD" || r.type === "Standard"]);

const rooms = await inn.rooms({});
return [rooms.filter(r => r.lighting !== "dark"), rooms.filter(r => r.state !== "closed")];
//                                                                    ^ unknown-field take none that is only like it

// A field that was never seen is all that picks the items, so that none is picked.
const rooms = await inn.rooms({}), { stays } = await inn.stays({});
console.log(rooms.filter(r => r.closed), rooms.find(r => r.guest?.name === "Ann" && r.id > 1));
//                              ^ unknown-field so nothing passes its test; unless only some
//                                                         ^ unknown-field nothing passes
return [rooms.filter(r => (r.battery ?? 100) < 20), stays.some(s => s.settled)];
//                           ^ unknown-field nothing passes
//                                                                    ^ unknown-field and has never given one, so nothing passes

const ids = [];
for (const room of await inn.rooms({})) if (room.closed) ids.push(room.id);
//                                               ^ unknown-field nothing passes
return ids;

for (const room of await inn.rooms({})) {
  const to = room.guest?.email;
//                ^ unknown-field nothing passes
  if (!to) continue;
  await desk.pages({});
}

// Or all are, and may be written to.
const rooms = await inn.rooms({});
for (const room of rooms.filter(r => !r.closed)) await crm.save({ id: room.id });
//                                      ^ unknown-field so its test holds nothing back

for (const room of await inn.rooms({})) {
  if (room.closed) continue;
//         ^ unknown-field holds nothing back
  await crm.save({ id: room.id });
}

for (const room of await inn.rooms({})) {
  const { total } = await desk.pages({});
  if (!room.locked) await crm.save({ id: room.id });
//          ^ unknown-field holds nothing back
}

// Each item is dealt with, whichever way the test goes.
const rooms = await inn.rooms({}), names = [];
for (const room of rooms) {
  if (room.phone) { await crm.save({ id: 1 }); continue }
  await crm.save({ id: 2 });
}
for (const room of rooms) { await crm.save({ id: 1 }); if (!room.nick) continue; names.push(room.nick) }
for (const room of rooms) { names.push(room.id); if (!room.parts) continue; names.push(...room.parts) }
await Promise.all(rooms.map(async room => { if (!room.pager) return room.id; return crm.save({ id: 1 }) }));
return [rooms.find(r => r.primary) ?? rooms[0], rooms.filter(r => !r.deleted).length];

// The test has more to go by, guards no write, or is of an error.
const rooms = await inn.rooms({}), notes = [];
for (const room of rooms.filter(r => !r.closed && r.id > 1).filter(r => r.urgent || r.id < 9).filter(r => !r.error)) {
  if (room.remark) notes.push(room.remark);
  if (room.shared) await desk.pages({});
  if (room.locked || room.id === 3) continue;
  await crm.save({ id: room.id });
}

// A name of several words is more likely that of a real field which these rooms lack.
const rooms = await inn.rooms({});
for (const room of rooms.filter(r => !r.out_of_order)) await crm.save({ id: room.id });
return [rooms.filter(r => r.minibarDetails), rooms.filter(r => r.is_vip)];
//                                                               ^ unknown-field nothing passes

// A field is looked for a level too high, beside another that is read at its own.
return (await inn.rooms({})).filter(r => !r.view && r.fields.other);
//                                          ^ unknown-field did you mean `r.fields.view`?

const rooms = await inn.rooms({}), names = [];
for (const room of rooms) { const name = room.guest?.name; if (!name) continue; names.push(name) }
//                                            ^ unknown-field nothing passes
