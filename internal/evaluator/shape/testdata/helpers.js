const label = c => c.name.trim();
//                   ^ unknown-field! first check the argument on line 4; if that is right: it is a number
const contact = await crm.get({ id: 1 });
return label(contact.id);

const label = c => c.name.trim();
//                   ^ unknown-field! first check the argument on line 4
const contact = await crm.get({ id: 1 });
return [contact.id].map(label);

const names = contacts => contacts.map(c => c.name);
//                                 ^ not-a-list! first check the argument on line 3
return names(await crm.get({ id: 1 }));

async function tag(contact, note) {
  await crm.save({ id: contact.id, note: note.trim() });
//                             ^ unknown-field first check the argument on line 7
//                                            ^ wrong-method! first check the argument on line 7
}
const { contacts } = await crm.list({});
for (const c of contacts) await tag("seen", c);

const contact = await crm.get({ id: 1 });
await tag(contact.id);
async function tag(c) {
  await crm.save({ id: c.id });
//                       ^ unknown-field! first check the argument on line 2
}

const names = page => page.map(c => c.name);
//                         ^ not-a-list! if that is right: did you mean `page.contacts`?
return names(await crm.list({}));

const label = c => c.Name;
//                   ^ unknown-field! "Name"; did you mean "name"?
return label((await crm.list({})).contacts[0]);

const { contacts } = await crm.list({});
return contacts.map(c => c.id).map(id => id.name);
//                                          ^ unknown-field! "name"; it is a number
