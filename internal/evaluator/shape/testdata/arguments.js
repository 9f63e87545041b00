const [c] = (await crm.list({})).contacts;
await crm.save({ id: c });
//               ^ argument-shape! must be a number, but `c` is `{ id, name, state, tags, manager }`; did you mean `c.id`?
await crm.save({ id: c.id, tags: c.name, note: c.id });
//                         ^ argument-shape! put it in a list
//                                       ^ argument-shape! String(…)
await crm.save({ id: c.id, tags: c.tags });
//                         ^ argument-shape! tags[…] must be a string
for (const id of Object.keys(input)) await crm.get({ id });
//                                                   ^ argument-shape! must be a number

const args = { ids: 1 };
await crm.save(args);
//    ^ argument-shape! there is no argument ids; did you mean "id"?
await crm.save({ ...{ note: "a" } });
//    ^ argument-shape! id is required

// An open schema takes any name, but may do nothing with it. A record may be passed on whole.
await crm.list({ page_size: 5 });
//               ^ ignored-argument did you mean "pageSize"?
await crm.list({ status: "open", ...await crm.file({}) });
//               ^ argument-shape it takes page, state, pageSize
await crm.log({ text: "a", level: 1 });
await crm.list({ state: input.all ? "open" : "Closed" });
//               ^ argument-shape did you mean "closed"?

const [m] = (await chat.history({})).messages;
await crm.save({ id: 1, note: m });
//                      ^ argument-shape was seen to be

// Arguments that are built up, or that become something else as JSON.
const args = {};
args.id = 1;
if (input.note) args.note = new Date();
await crm.save(args);
await crm.save({ ...input, note: { toJSON: () => "a" } });
for (const state of ["open", "all"]) if (state !== "all") await crm.list({ state });
let id = "7";
id = Number(id);
await crm.get({ id });

const { contacts } = await crm.list({});
await crm.save({ id: 1, note: Date.now(), tags: contacts.map(c => [c.name]) });
//                      ^ argument-shape! toISOString()
//                                        ^ argument-shape! flatten the list

const ticket = await desk.get({});
await crm.log({ ticket_id: ticket });
//              ^ argument-shape! did you mean `ticket.id`?

// A name that is never sent, or only set afterwards, is not ignored.
const query = { page: 1, note: undefined };
query.found = (await crm.list(query)).total;

// An argument in place of one that the tool declares changes what the call does. Any other may only be dropped.
await shop.refund({ charge: "c", amount_cents: 5 });
//                               ^ ignored-argument is in cents
await shop.refund({ charge: "c", dry_run: true });
//                               ^ ignored-argument whether `validate_only` does
await desk.update({ preview: true });
//                  ^ ignored-argument leave the call out
await shop.refund({ charge: "c", amount: 5, amount_cents: 5 });
//                                          ^ argument-shape may ignore it
await shop.refund({ charge: "c", note: "n" });
//                               ^ argument-shape may ignore it
await desk.pages({ due: "today" });
//                 ^ argument-shape may ignore it

const DRY = false, { records } = await desk.records({});
await desk.update({ dry_run: DRY, preview: "Your invoice" });
//                  ^ argument-shape may ignore it
//                                ^ argument-shape may ignore it
await shop.refund({ charge: "c", validate_only: true, dry_run: true, validate_card: true });
//                                                    ^ argument-shape may ignore it
//                                                                   ^ argument-shape may ignore it
await shop.refund({ charge: "c", ...(records.length > 1 && { dry_run: true }) });
//                                                           ^ ignored-argument made for real
await desk.update({ draft: false });
//                  ^ argument-shape may ignore it

await desk.mute({ query: { open: true }, why: "tired" });
//                ^ ignored-argument leaves out filter, of the same type
//                                       ^ argument-shape may ignore it
await desk.mute({ end: Date.now() + 3600e3 });
//                ^ wrong-unit Math.floor
await desk.mute({ end: Math.floor(Date.now() / 1000) + 3600 });
let note;
do note = (await desk.mute({ note })).next; while (note);
//                           ^ argument-shape! read it with ?.
await desk.update({ dry_run: "true" });
//                  ^ ignored-argument made for real
