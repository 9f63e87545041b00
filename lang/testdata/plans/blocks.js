const failed = [];
for (let page = 1; page <= 3; page++) {
  try {
    await t.save({ page }, { reason: `page ${page}`, suspend: true });
  } catch (e) {
    failed.push(e.message);
    await new Promise(resolve => setTimeout(resolve, 100));
  }
}
const extra = await t.fail({}, { onError: "skip" });
const code = await waitForEvent("sign-in", { failed });
const job = t.save({ code, why: $errors.extra?.message });
