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
//                      ^ argument-shape! without joining them

const { contacts } = await crm.list({});
return Math.max(contacts);
//              ^ object-as-value spread one field

const [contact] = (await crm.list({})).contacts;
await inn.book({ guest_id: contact });
//               ^ argument-shape! pass String(…) of its `.id`

const file = await files.read({});
return file.replace("a", "b");
//          ^ wrong-method did you mean `file.content`? Only if
