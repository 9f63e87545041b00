// The field is there, in another form.
for (const o of (await shop.orders({})).orders) {
  console.log(o.shipped ? 1 : 0, o.due ?? 0, o.amount_cents ?? 0);
//              ^ unknown-field It is a time
//                                 ^ unknown-field It is in cents
//                                             ^ unknown-field may not be in cents
  console.log(o.label_count ?? 0, o.buyer_login, o.date_placed);
//              ^ unknown-field take its length
//                                  ^ unknown-field `o.buyer?.login`? `o.buyer` may be null
//                                                 ^ unknown-field `o.placed_at`
  console.log(o.buyers.map(b => b.login), `${o.buyer}`);
//              ^ unknown-field not a list. It may be null
//                                             ^ object-as-value! `o.buyer?.login`
}

// The tool's name speaks for both.
return (await shop.refund_order({ amount_cents: 1 })).id;
//                                                    ^ unknown-field `.order_id` and `.refund.id`, which may

// A number has no length, whether or not that is tested, and a string's length is no count.
for (const o of (await shop.orders({})).orders) {
  console.log(o.notes?.length ?? 0, o.amount.count);
//                     ^ unknown-field! a number already
//                                           ^ unknown-field! counts its characters
}

// Words and dates are no numbers.
const { orders } = await shop.orders({});
console.log(orders.toSorted((a, b) => b.rush - 1), orders.filter(o => o.rush > 2));
//                                      ^ text-as-number! look up its rank
//                                                                      ^ text-as-number! "low", "high"
console.log(orders.filter(o => Date.now() - o.placed_at > 1), orders.filter(o => o.opened > "2026-01-01"));
//                                            ^ text-as-number Date.parse
//                                                                                          ^ text-as-number "2026-01-01" is a date as text
console.log(orders.filter(o => o.opened > new Date().toISOString().slice(0, 10)));
//                                                                 ^ text-as-number

// A key of another type is never found, default or not.
const { orders } = await shop.orders({}), byId = new Map(orders.map(o => [o.id, o]));
console.log(orders.map(o => byId.get(o.amount)?.id ?? 0));
//                               ^ never-equal
return orders.filter(o => o.labels.includes("a") || o.labels.includes("b"));
//                                 ^ never-equal!
//                                                           ^ never-equal

// The tool's unit may not be the script's.
const [order] = (await shop.orders({})).orders;
await shop.refund_order({ amount_cents: order.amount });
//                        ^ argument-shape! the tool means cents

// These try both forms.
const { orders } = await shop.orders({}), byId = new Map(orders.map(o => [o.id, o]));
console.log(orders.filter(o => o.labels.some(l => l.name === "a" || l === "a") || o.labels.includes("b") || o.labels.some(l => l.name === "b")));
console.log(orders.map(o => o.name ?? `${o.first_name} ${o.last_name}`), orders.filter(o => o.shipped || o.shipped_at));
console.log(orders.map(o => byId.get(o.amount) ?? byId.get(Number(o.amount))), orders.map(o => o.notes.length ?? o.notes));
return [orders.toSorted((a, b) => b.internalDate - a.internalDate), orders.filter(o => o.placed_at > "2026-01-01"), "2026-01-01" + 1];

// A schema may say that a time is in seconds.
for (const c of (await shop.charges({})).data) {
  console.log(new Date(c.created), Date.now() - c.created, c.created < new Date().getTime() - 5);
//                       ^ wrong-unit multiply it by 1000
//                                                ^ wrong-unit
//                                                           ^ wrong-unit
  console.log(new Date(c.created * 1000), Date.now() / 1000 - c.created, c.created - c.created, c.due_date - 1);
  console.log(c.refunded_amount ?? 0, c.email ?? "none");
//              ^ unknown-field `c.amount_refunded`
//                                      ^ unknown-field `c.emailAddress`
}

// Only a search for the same thing excuses one, and a script that converts a text knows its form.
const [o] = (await shop.orders({})).orders, [a, b] = [o.amount, o.first_name];
console.log(o.labels.includes(a) || o.labels.includes(b), (o.labels ?? []).includes("a") || (o.labels ?? []).some(l => l.name === "a"));
//                   ^ never-equal
//                                           ^ never-equal
return [Number(o.placed_at), o.notes > 0 || o.notes?.length > 0];
//                                                   ^ unknown-field

// The script has converted the time itself.
const [first, second] = (await shop.charges({})).data, copy = { ...first, created: first.created * 1000 };
return new Date(copy.created);
