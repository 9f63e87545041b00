// Uses the web page as a person would, in headless Chromium. browser_test.go runs it in a folder
// that has a config and a store: node page.cjs SCENARIO CHROMIUM [SCREENSHOTS]
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { chromium } = require("playwright-core");

const [scenario, executablePath, screenshots] = process.argv.slice(2);
const desktop = { width: 1180, height: 860 };
const children = [];
let page, origin;

function callplan(...args) {
  const child = spawn("callplan", [...args, "--json"], { stdio: ["pipe", "pipe", "inherit"] });
  children.push(child);
  let text = "";
  child.reply = new Promise((resolve) => child.stdout.on("data", (data) => (text += data).endsWith("\n") && resolve(JSON.parse(text))));
  return child;
}

/** Runs a script until it ends or waits, and opens its page. */
async function open(script, ...flags) {
  const child = callplan("run", "-", ...flags);
  child.stdin.end(script);
  const reply = await child.reply;
  assert.ok(reply.run, JSON.stringify(reply));
  await page.goto(`${origin}/runs/${reply.run}`);
  return reply.run;
}

const see = (text) => page.getByText(text).first().waitFor();
const button = (name) => page.getByRole("button", { name, exact: true });
const status = (word) => page.getByRole("status").getByText(word, { exact: true }).waitFor();

/** Checks that the page fits a phone, and keeps pictures of it if they are wanted. */
async function look(name) {
  const keep = (kind) => screenshots && page.screenshot({ path: `${screenshots}/${name}${kind}.png`, fullPage: true });
  await keep("");
  await page.emulateMedia({ colorScheme: "dark" });
  await keep("-dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 375, height: 740 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, `${name} is too wide for a phone`);
  await keep("-phone");
  await page.setViewportSize(desktop);
}

async function invoices(url) {
  await page.goto(url);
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
  await page.locator("button.primary:enabled").waitFor();
  await look("question");
  if (screenshots) await page.screenshot({ path: `${screenshots}/run.png`, fullPage: true, clip: { x: 0, y: 0, width: desktop.width, height: 1188 } });
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").innerText(), "Allow 49, deny 1");
  await page.keyboard.press("Enter");
  await status("done");
  await see("Renamed 49 of 50 invoices");
  assert.equal(fs.readdirSync("inbox").filter((name) => name.startsWith("invoice-")).length, 49);
  assert.ok(fs.existsSync("inbox/scan-012.txt"));

  await page.locator("summary", { hasText: "fs.move_file" }).press("Enter");
  await page.locator("summary", { hasText: "scan-006.txt" }).press("Enter");
  await see("allowed by the web page");
  await see("Successfully moved");
  await button("Plan").click();
  await page.locator(".graph li", { hasText: "fs.read_text_file" }).waitFor();
  await look("done");

  await button("Undo all 49 changes").click();
  await page.waitForURL(/-undo-/);
  await status("done");
  await look("undo");
  await page.getByRole("link", { name: "the run that this undoes" }).click();
  await see("49 undone");
  assert.equal(await page.getByRole("button", { name: "Undo" }).count(), 0);
  await look("undone");
}

async function office(url) {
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
  await page.getByRole("cell", { name: "9007199254740995" }).waitFor();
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
    await office.unlabel({ id: 1 });`, "--title", "Send the sign-in code");
  await button("Allow").click();
  await see("Did office.send happen?");
  await look("uncertain");
  await page.getByRole("textbox").fill("{to: eve}");
  await button("It happened").click();
  await see("That did not work");
  await page.getByRole("textbox").fill('{"to": "eve"}');
  await button("It happened").click();
  await see("Open the link that was mailed to you");
  await page.getByRole("textbox").fill("42");
  await button("Send").click();
  await button("Always allow").click();
  await see("Allow 1 call to office.unlabel?");
  const waiting = page.url();

  // With 2,000 calls, the page still opens each.
  await open("await Promise.all(Array.from({ length: 2000 }, (_, n) => office.read({ n }))); 'read'", "--limit", "calls=2000");
  await page.locator("summary", { hasText: "2000 done" }).click();
  await page.locator("summary", { hasText: '{"n":1999}' }).click();
  await see('"n": 1999');

  await page.getByRole("link", { name: "All runs" }).click();
  await see("Waiting for you");
  await look("list");
  await page.locator(".runs a").first().click();
  await page.waitForURL(waiting);
  await button("Stop").click();
  await status("cancelled");
  assert.deepEqual(fs.readFileSync("calls.log", "utf8").split("\n").filter((line) => /^(send|unlabel)/.test(line)),
    ['send {"to":"ada","crash":"once"}', 'send {"to":"eve","code":42}', 'send {"to":"bob"}']);
}

async function main() {
  const ui = callplan("ui", "--http", "127.0.0.1:0");
  const browser = await chromium.launch({ executablePath });
  try {
    const { url } = await ui.reply;
    origin = new URL(url).origin;
    page = await browser.newPage({ viewport: desktop });
    page.setDefaultTimeout(90_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(`fetched ${request.url()}`));
    await { invoices, office }[scenario](url);
    assert.deepEqual(faults, []);
    ui.kill("SIGINT");
    assert.deepEqual(await once(ui, "exit"), [0, null]);
  } catch (error) {
    console.error(await page?.locator("body").innerText());
    throw error;
  } finally {
    for (const child of children) child.kill();
    await browser.close();
  }
}

main();
