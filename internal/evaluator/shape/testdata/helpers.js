const label = c => c.name.trim();
//                   ^ unknown-field! first check the arguments on line 4; if they are right: it is a number
const contact = await crm.get({ id: 1 });
return label(contact.id);

const label = c => c.name.trim();
//                   ^ unknown-field! first check the arguments on line 4
const contact = await crm.get({ id: 1 });
return [contact.id].map(label);

const names = contacts => contacts.map(c => c.name);
//                                 ^ not-a-list! first check the arguments on line 3
return names(await crm.get({ id: 1 }));

async function tag(contact, note) {
  await crm.save({ id: contact.id, note: note.trim() });
//                             ^ unknown-field first check the arguments on line 7
//                                            ^ wrong-method! first check the arguments on line 7
}
const { contacts } = await crm.list({});
for (const c of contacts) await tag("seen", c);

const contact = await crm.get({ id: 1 });
await tag(contact.id);
async function tag(c) {
  await crm.save({ id: c.id });
//                       ^ unknown-field! first check the arguments on line 2
}

const names = page => page.map(c => c.name);
//                         ^ not-a-list! if they are right: did you mean `page.contacts`?
return names(await crm.list({}));

const label = c => c.Name;
//                   ^ unknown-field! "Name"; did you mean "name"?
return label((await crm.list({})).contacts[0]);

const { contacts } = await crm.list({});
return contacts.map(c => c.id).map(id => id.name);
//                                          ^ unknown-field! "name"; it is only a number that names a record

async function save(id, note) {
  await crm.save({ id, note });
//                 ^ argument-shape! first check the arguments on line 7
//                     ^ argument-shape! first check the arguments on line 7
}
const contact = await crm.get({ id: 1 });
await save(contact.name, contact.id);

const label = c => c.name;
//                   ^ unknown-field! first check the arguments on lines 3 and 5
const line = c => "- " + label(c);
const contact = await crm.get({ id: 1 });
return line(contact.id);

async function saveAll({ list }) {
  for (const c of list) await crm.save({ id: c.id });
//                                             ^ unknown-field! first check the arguments on line 6
}
const { contacts } = await crm.list({});
await saveAll({ list: contacts.map(c => c.name) });

async function each(list, visit) { for (const item of list) await visit(item) }
const { contacts } = await crm.list({});
await each(contacts.map(c => c.name), async c => {
  await crm.save({ id: c.id });
//                       ^ unknown-field! first check the arguments on line 3
});

class Labels { of(c) { return c.name } }
//                              ^ unknown-field! first check the arguments on line 3
return new Labels().of((await crm.get({ id: 1 })).id);

const page = await crm.list({});
async function note(text) {
  const other = await crm.list({});
  await crm.save({ id: 1, note: text });
  return [page.map(c => c.id),
//             ^ not-a-list! "map"; did you mean
    other.map(c => c.id)];
//        ^ not-a-list! "map"; did you mean
}
return await note("a");

async function save(key, text) {
  await crm.save({ id: key, note: text });
//                 ^ argument-shape! first check the arguments on line 6
}
const id = (await crm.get({ id: 1 })).name;
await save(id, "a");

class Saver {
  constructor(id) { this.id = id }
  label() { return this.id.trim() }
//                         ^ wrong-method! first check the arguments on line 6
}
return new Saver((await crm.get({ id: 1 })).id).label();
