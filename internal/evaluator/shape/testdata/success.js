// A call that fails throws, so a flag that the tool lacks makes a failure of each success.
for (let i = 0; i < 3; i++) {
  const r = await shop.refund_order({ amount_cents: 1 });
  if (r.ok) break;
//      ^ no-success-flag use try and catch
}

const { success } = await shop.refund_order({ amount_cents: 1 });
//      ^ no-success-flag taken for a failure
if (!success) throw new Error("no");

const all = await Promise.all([1, 2].map(n => shop.refund_order({ amount_cents: n })));
console.log(all.filter(r => r.refunded === true));
//                            ^ no-success-flag
console.log(all.filter(r => r.status !== "success"));
//                            ^ no-success-flag
console.log(all.filter(r => !r.ok || !r.refund));
//                             ^ no-success-flag
return all.map(r => r.ok ? "done" : r.order_id);
//                    ^ no-success-flag

// A limit on the tries is nothing else to go by.
let tries = 0, r;
do r = await shop.refund_order({ amount_cents: 1 });
while (!r.success && ++tries < 3);
//        ^ no-success-flag taken for a failure

for (let attempt = 1; ; attempt += 1) {
  const r = await shop.refund_order({ amount_cents: 1 });
  if (attempt === 3 || r.ok) break;
//                       ^ no-success-flag
}

// A learned shape only warns.
const r = await files.read({});
if (!r.ok) return;
//     ^ unknown-field taken for a failure

// These go well without the flag.
const r = await shop.refund_order({ amount_cents: 1 });
if (r.ok === false || r.success !== undefined || !(r.ok ?? true) || r.status === "failed") return 1;
if (!r.ok && !r.refund) return 2;
if (r.success || r.refund?.id) return 3;
return (await crm.log({})).ok ? 4 : r.ok ? r.refund : r;

// A test that the field is there, or another sign of success, allows for its absence.
const r = await shop.refund_order({ amount_cents: 1 }), id = r.order_id;
if (r.status && r.status !== 200 || !r.success && r.error || !id && !r.succeeded) return 1;
if (r.ok !== undefined) {
  if (!r.ok) return 2;
}
return [r.refunded || !r.error, (r.state ?? "ok") === "ok", (await shop.any({})).ok ? 1 : 2];

// A tool may report a failure in its answer, and the hint then says where.
const r = await shop.cancel({});
console.log(r.success ? 1 : 2);
//            ^ no-success-flag test its `userErrors.length`

const r = await shop.cancel({});
console.log(r.error ? 1 : 2);
//            ^ unknown-field a failure may go unnoticed

const r = await shop.cancel({});
console.log(r.status === "success");
//                       ^ no-success-flag "succeeded", "failed"
if (r.userErrors) return 1;
//    ^ fixed-test always a list

// A later statement may have more to go by.
const r = await shop.refund_order({ amount_cents: 1 }), { userErrors } = await shop.cancel({}), c = await shop.cancel({});
if (r.ok) return 1;
if (r.order_id) return 2;
if (c.userErrors) for (const e of c.userErrors) console.log(e);
return r.result?.status && r.result.status !== "ok";

// Any field that tells of errors will do as the other try.
const r = await desk.move({});
if (r.error || r.errorMessages?.length) return r.error ?? r.errorMessages;

const r = await shop.refund({ charge: "c" });
if (r.error) throw new Error("failed");
return Object.keys(r.UnprocessedItems).length;
