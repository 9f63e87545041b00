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
