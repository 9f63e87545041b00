// Whole runs, from start to end.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { callplan, made } = require("./person.cjs");

async function invoices({ page, origin, see, button, status, look }) {
  await see("No runs yet.");
  assert.equal(page.url(), `${origin}/`, "the secret stays out of the address bar");
  await look("empty");

  // One file is a named pipe for now, which holds the run at its read for as long as we like.
  const held = "inbox/scan-181.txt", text = fs.readFileSync(held);
  fs.rmSync(held);
  execFileSync("mkfifo", [held]);
  const run = callplan("run", "invoices.js");
  await page.getByRole("link", { name: "File the invoices" }).click();
  await see("181 of 300");
  await see("fs.read_text_file ×182");
  await button("Stop").waitFor();
  await look("running");
  await fs.promises.writeFile(held, text);
  assert.equal((await run.reply).status, "suspended");
  fs.rmSync(held);
  fs.writeFileSync(held, text);

  await see("Allow 50 calls to fs.move_file?");
  assert.match(await page.locator(".script [data-status=waiting]").innerText(), /fs\.move_file/);
  await page.getByLabel("Allow every call").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Space"]) await page.keyboard.press(key);
  await page.getByRole("button", { name: "Allow 49, deny 1", disabled: false }).waitFor();
  await look("question");
  for (const key of ["Tab", "Tab"]) await page.keyboard.press(key); // past the row's Edit
  assert.equal(await page.locator(":focus").innerText(), "Allow 49, deny 1");
  await page.keyboard.press("Enter");
  await status("done, 1 write declined");
  await page.locator(".unmade", { hasText: "scan-012.txt" }).waitFor();
  await see("Renamed 49 of 50 invoices");
  assert.equal(fs.readdirSync("inbox").filter((name) => name.startsWith("invoice-")).length, 49);
  assert.ok(fs.existsSync("inbox/scan-012.txt"));

  await page.locator(".group > summary", { hasText: "fs.move_file" }).press("Enter");
  await page.locator("summary", { hasText: "scan-006.txt" }).press("Enter");
  await see("allowed by the web page");
  await see("Successfully moved");
  await button("Plan").click();
  await page.locator("[data-kind=loop] [data-kind=call]", { hasText: "300 done" }).waitFor();
  await page.locator("[data-kind=parallel] [data-kind=call]", { hasText: "1 declined" }).waitFor();
  await look("done");

  await button("Undo all 49 changes…").click();
  await page.locator("dialog", { hasText: "scan-006.txt" }).waitFor();
  await look("undo-preview");
  await button("Undo 49 changes").click();
  await page.waitForURL(/-undo-/);
  await status("done");
  await look("undo");
  await page.getByRole("link", { name: "the run that this undoes" }).click();
  await see("49 undone");
  await status("done, 1 write declined; 49 changes undone since");
  assert.equal(await page.getByRole("button", { name: "Undo" }).count(), 0);
  await look("undone");
}

async function office({ page, url, open, see, button, status, look }) {
  await page.evaluate(() => localStorage.clear());

  // A link without the secret shows nothing until the person signs in.
  const markup = `<img src=x onerror="document.title='taken'">`;
  await open(`// ${markup}
    console.log(input.markup);
    await office.send({ to: "boss\\u202emoc.live", body: input.markup, id: input.id });`,
  "--input", `{"markup": ${JSON.stringify(markup)}, "id": 9007199254740995}`);
  await see("Only you can answer");
  await look("locked");
  await page.getByLabel("Secret").fill(url.split("#secret=")[1]);
  await button("Sign in").click();

  // Text stays text, and numbers keep their digits.
  await see(String.raw`"boss\u202emoc.live"`);
  await page.locator(".rows dd", { hasText: "9007199254740995" }).waitFor();
  assert.equal(await page.locator("h1").innerText(), markup);
  assert.equal(await page.locator("main img").count(), 0);
  await page.getByRole("textbox").fill("not to that address");
  await button("Deny").click();
  await status("failed");
  await page.locator(".outcome", { hasText: "not to that address" }).waitFor();
  await look("failed");

  await open(`const sent = await office.send({ to: "ada", crash: "once" });
    const code = await waitForEvent("sign-in", "Open the link that was mailed to you");
    await office.send({ to: sent.to, code });
    await office.send({ to: "bob" });
    await office.unlabel({ id: 1 });`, "--title", "Send the sign-in code", "--session", "mail");
  await button("Allow").click();
  await see("Did office.send happen?");
  await look("uncertain");
  await page.getByRole("textbox").fill("{to: eve}");
  await button("It happened").click();
  await see("That did not work");
  await page.getByRole("textbox").fill('{"to": "eve"}');
  await button("It happened").click();
  await see("Waiting for sign-in"); // the next text is in the script too, and so is there from the start
  await see("Open the link that was mailed to you");
  await page.getByRole("textbox").fill("42");
  await button("Send").click();
  await button("Allow always in this session").click();
  await see("Allow 1 call to office.unlabel?");
  const waiting = page.url();

  // With 2,000 calls, the page still opens each.
  await open("await Promise.all(Array.from({ length: 2000 }, (_, n) => office.read({ n }))); 'read'", "--limit", "calls=2000");
  await page.locator("summary", { hasText: "2000 done" }).click();
  await page.locator("summary", { hasText: "n: 1999" }).click();
  await see('"n": 1999');

  await page.getByRole("link", { name: "All runs" }).click();
  await see("Waiting for you");
  await look("list");
  await page.locator(".runs a").first().click();
  await page.waitForURL(waiting);
  await button("Stop").click();
  await status("cancelled");
  assert.deepEqual(made("").filter((line) => /^(send|unlabel)/.test(line)),
    ['send {"to":"ada","crash":"once"}', 'send {"to":"eve","code":42}', 'send {"to":"bob"}']);
}

// The real filesystem server, under a name of its own and with no settings. The paths are long.
async function overwrite({ page, open, see, button, status, look }) {
  const folder = `${process.cwd()}/projects/customer-portal/packages/billing-service/src/main/resources`;
  const lines = Array.from({ length: 200 }, (_, i) => `setting.${i} = ${i}\n`).join("");
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ["staging", "production"]) fs.writeFileSync(`${folder}/${name}.properties`, lines);
  const script = `// Raise a setting
for (const name of ["staging", "production"]) {
  const path = input.folder + "/" + name + ".properties";
  const { content } = await my_disk.read_text_file({ path });
  await my_disk.write_file({ path, content: content.replace("setting.70 = 70", "setting.70 = 700") });
}`;
  const showsOnlyTheChange = async () => {
    assert.deepEqual(await page.locator(".diff ins").allInnerTexts(), ["setting.70 = 700", "setting.70 = 700"]);
    assert.deepEqual(await page.locator(".diff mark").allInnerTexts(), ["0", "0"]);
    assert.equal(await page.getByText("setting.199").filter({ visible: true }).count(), 0);
  };
  await open(script, "--input", JSON.stringify({ folder }), "--dry-run");
  await status("dry run");
  await showsOnlyTheChange();
  await look("dry-run");

  await open(script, "--input", JSON.stringify({ folder }));
  await see("Allow 2 calls to my disk.write_file?");
  await showsOnlyTheChange();
  await look("diff");
  const staging = `${folder}/staging.properties`, edited = lines.replace("setting.71 = 71", "setting.71 = mine");
  fs.writeFileSync(staging, edited);
  await button("Allow all 2").click();
  await see("asked again, since the target has changed");
  await look("diff-again");
  await button("Allow").click();
  await status("done");
  assert.match(fs.readFileSync(staging, "utf8"), /= 700/);
  await page.locator(".group > summary", { hasText: "write_file" }).click();
  await page.locator(".call > summary").last().click();
  await page.locator(".call ins", { hasText: "= 700" }).waitFor();
  await look("overwritten");

  await button("Undo all 2 changes…").click();
  await page.locator("dialog del", { hasText: "= mine" }).waitFor();
  await look("undo-overwrite");
  await button("Undo 2 changes").click();
  await page.waitForURL(/-undo-/);
  await status("done");
  assert.deepEqual([fs.readFileSync(`${folder}/production.properties`, "utf8"), fs.readFileSync(staging, "utf8")], [lines, edited]);
}

// office.send reaches the outside world, and a stranger may have written its answer.
async function untrusted({ page, open, see, button, status, look }) {
  const logo = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  await open(`const reply = await office.send({ to: "ada", body: "Dear Ada,\\nthe logo is attached.", logo: input.logo });
    await office.send({ to: reply.to });`, "--input", JSON.stringify({ logo }));
  await page.locator(".rows li", { hasText: "not known yet" }).getByText("asks again", { exact: true }).waitFor();
  assert.equal(await page.locator(".rows .block").innerText(), "Dear Ada,\nthe logo is attached.");
  assert.equal(await page.locator(".rows img").evaluate((image) => image.decode().then(() => image.naturalWidth)), 1);
  await look("asks-again");
  await button("Allow all 2").click();
  await see("Allow 1 call to office.send?");
  assert.equal(made("send").length, 1);
  await button("Allow").click();
  await status("done");
}

// What servers ask for: a form, a visit to a page, and a sign-in.
async function servers({ page, open, see, button, status, look }) {
  fs.writeFileSync("browse.cjs", "fetch(process.argv[2])");
  process.env.BROWSER = "node browse.cjs";
  await callplan("login", "vault").reply;
  await open(`const form = await everything.trigger_elicitation_request({});
    await everything.trigger_url_elicitation({ url: input.url });
    await Promise.all([vault.read({}), vault.read({})]);
    return form;`, "--input", '{"url": "http://127.0.0.1/pay?order=7"}');
  await button("Allow").click();
  await see("has a question for you");
  await button("Send").click();
  assert.equal(await page.locator(":focus:invalid").count(), 1, "a required field is empty");
  await page.getByLabel(/^name/).fill("Ada");
  await page.getByLabel(/^check/).selectOption("yes");
  await page.getByLabel(/^integer/).fill("7");
  await page.getByLabel(/^titledSingle/).selectOption("Wonder Woman");
  for (const instrument of ["Piano", "Violin"]) await page.getByLabel(instrument, { exact: true }).check();
  await look("form");
  await button("Send").click();
  await button("Allow").click();
  await page.getByRole("link", { name: "http://127.0.0.1/pay?order=7" }).waitFor();
  await look("visit");
  await fetch(process.env.VAULT.replace(/mcp$/, "control?drop=all"));
  await button("I have done that").click();
  await see("That holds up 2 calls");
  await see("callplan login vault");
  await page.getByText("4 calls made", { exact: true }).waitFor(); // going on after a question is no new attempt
  await look("sign-in");
  await callplan("login", "vault").reply;
  await status("done");
  assert.match(await page.locator(".outcome").innerText(), /Name: Ada[^]*Integer: 7[^]*hero-3[^]*Piano[^]*Violin/);
}

// A store is shared with the terminal, in both directions.
async function shared({ page, open, see, box, button, status }) {
  const run = await open(`for (const to of ["ada", "bob", "eve"]) await office.send({ to }).catch(() => {});
    return await waitForEvent("reply");`, "--title", "Tell the team");
  await box(2).uncheck();
  await button("Allow 2, deny 1").click();
  await see("Waiting for reply");
  await callplan("answer", run, "reply", '"thanks"').reply;
  await status("done, 1 write declined");
  assert.deepEqual(made("send"), ['send {"to":"ada"}', 'send {"to":"eve"}']);
  await page.getByRole("link", { name: "All runs" }).click();
  await see("Tell the team");
}

module.exports = { invoices, overwrite, office, untrusted, servers, shared };
