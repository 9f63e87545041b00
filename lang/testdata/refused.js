await t.save({}); import net from "node:net"; // want import
---
const fs = require("fs"); // want import
const page = await fetch("/page"); // want ambient-io
const home = process.env.HOME; // want ambient-io
eval("1"); // want dynamic-code
new Function("return 1"); // want dynamic-code
---
Array.prototype.last = function () { return 1; }; // want prototype
const parent = {}.__proto__;
const child = { __proto__: parent }; // want prototype
class Day extends Date {} // want prototype
---
t.echo = 1; // want tool-value
tools[input.server].save = 2;
---
await tools[input.server].ecco({}); // want unknown-tool
await tools.mail[input.name]({}); // want unknown-tool
---
await t.ecco({}); // want unknown-tool
return Math.clamp(1); // want unknown-method
---
const pages = await fetch( // want ambient-io
  Math.clamp(1), // want unknown-method
).json(
  await t.ecco({})); // want unknown-tool
const http = require("http"); // want import
http.createServer();
---
function* numbers() { yield 1; }
const doubled = Iterator.from(numbers()); // want generator
function* talk() { do; while (yield 1); } // want generator
function* tidy() { try { yield 1; } finally { yield 2; } } // want generator
class Tally extends Map {}
structuredClone(new Tally()); // want unsupported
---
async function* pages() { yield 1; }
return [...pages()]; // want generator
---
function Point(x) { this.x = x; } // want this
const made = Point(1);
return new Point(1);
---
class Safe { #open() {} }
class Spy { peek(safe) { return safe.#code; } } // want syntax
class Odd extends Safe { constructor() { super(); return 1; } } // want this
---
Array.prototype.every.call("ab", (c, i, all) => typeof all === "object"); // want unsupported
---
[1].forEach(function (n) { this.total += n; }); // want this
function first(a) { a = 1; return arguments[0]; } // want unsupported
function key() { return Array.isArray(arguments); } // want unsupported
function saved() { arguments[1] = 0; return JSON.stringify(arguments); } // want unsupported
function set() { [].forEach.call(arguments, (value, i, all) => { all[i + 1] = value; }); } // want unsupported
---
function read() { arguments[1] = 0; return [].map.call(arguments, (value, i, all) => all[1]); } // want unsupported
---
function lists() { return [].map.call(arguments, (value, i, all) => Array.isArray(all)); } // want unsupported
---
Math.clamp = n => n; // want prototype
const child = Object.setPrototypeOf({}, { a: 1 }); // want prototype
const keysOf = v => Object.keys(Object(v)); // want unsupported
const word = new String("a"); // want unsupported
const cache = new Map();
cache[input.key] = 1; // want unsupported
---
const shared = new SharedArrayBuffer(8); // want unsupported
const o = { get size() { return 1; }, ...input }; // want unsupported
await sleep(100); // want unsupported
delete o; // want unsupported
---
(1).toLocaleString("am-ET"); // want unsupported-locale
const format = (n, locale) => n.toLocaleString(locale);
new Date().toLocaleDateString(input.locale, { calendar: "hebrew" }); // want unsupported-locale
format(1, (await t.echo({})).locale);
new Date().toLocaleDateString(input.japan ? "ja-JP-u-ca-chinese" : input.locale); // want unsupported-locale
(1).toLocaleString(input.locale ?? "sw-KE"); // want unsupported-locale
(1).toLocaleString(input.locale ?? "de-DE");
new Intl.Locale("en-u-hc-h23"); // want unsupported-locale
new Intl.Locale("am-ET");
Intl.NumberFormat.supportedLocalesOf("zu"); // want unsupported-locale
---
const format = (n, locale = "en-US") => n.toLocaleString(locale);
const locales = { us: "en-US", uk: "en-GB" };
return [format(1), format(2, "en-CA"), format(3, locales[input.country])];
---
for (const [locale, currency] of [["en-US", "USD"], ["en-GB", "GBP"]]) (1).toLocaleString(locale, { style: "currency", currency });
const markets = Object.freeze({ us: { locale: "en-US" }, uk: { locale: "en-GB" } });
Object.entries(markets).map(([name, { locale }]) => name + (1).toLocaleString(locale));
let chosen = "en-US";
if (input.uk) chosen = "en-GB";
(1).toLocaleString(chosen);
["en-US", "am-ET"].forEach(locale => (1).toLocaleString(locale)); // want unsupported-locale
const base = { calendar: "hebrew" };
new Date().toLocaleDateString("en-US", { ...base, day: "numeric" }); // want unsupported-locale
---
const shared = Object.prototype; // want prototype
const list = new Proxy([], {}); // want prototype
Object.defineProperty(input, "a", { get: () => 1, enumerable: true }); // want unsupported
function Point() { return new.target; } // want this
class Named { static get name() { return "a"; } } // want unsupported
require("util").inspect({}, { colors: true }); // want unsupported
setInterval(() => {}, 5); // want unsupported
new TextDecoder().decode(input.bytes, { stream: true }); // want unsupported
new Intl.NumberFormat("en", { notation: "compact" }).formatRange(1, 2); // want unsupported-locale
Symbol.hasInstance; // want unknown-method
---
new Intl.DateTimeFormat("en", { second: "numeric" }).formatRange(1, 2); // want unsupported-locale
---
const a = 1;
const a = 2; // want duplicate-name
a++; // want const-assignment
total = 3; // want unknown-name
return totl; // want unknown-name
---
const a = b + 1; // want forward-reference
const b = 2;
const c = c + 1; // want forward-reference
---
await t.echo({}, { retries: 3 }); // want bad-option
await t.echo({}, input.options); // want bad-option
await t.echo(1, undefined, 3); // want bad-option
---
await t.ecco({}); // want unknown-tool
await tools.mail.send({}); // want unknown-tool
---
const words = "a b".toTitleCase(); // want unknown-method
const n = Math.clamp(1, 2, 3); // want unknown-method
const own = { toTitle() { return 1; } }.toTitle();
---
return /(/.test("a"); // want bad-regexp
---
[1].forEach(n => { await t.echo({ n }); }); // want await-outside-async
---
import { join, win32 } from "node:path"; // want import
const { createCipheriv } = require("node:crypto"); // want import
const chosen = require(input.name); // want import
const later = await import(input.name); // want import
crypto.createHash("md5"); // want import
createHash("md5"); // want import
node$path.join("a"); // want unknown-name
path.join("a"); // want import
globalThis.cache = 1; // want ambient-io
---
async function drop(id) { await t.save({ id }); } // want tool-value
---
const drop = async row => t.save({ id: row[input.key] }); // want tool-value
---
export default async function (row) { return t.save({ keys: Object.keys(row) }); } // want tool-value
---
async function walk(path) { await t.save({ path }); await walk(path + "/"); } // want never-called
---
async function main(mcp) { await mcp.t[input.action]({}); }
---
async function page(n = 0) { await t.echo({ n }); if (n < 2) await page(n + 1); }
---
class Point { get x() { return 1; } }
new Proxy(new Point(), {}); // want prototype
Reflect.get(input, "a", {}); // want unsupported
require("querystring").parse("a=1", null, null, { maxKeys: 1 }); // want unsupported
function Bus() { require("events").call(this); } // want import
function Account() { Object.defineProperty(this, "sum", { get: () => 1 }); } // want unsupported
class Rows extends Array { *[Symbol.iterator]() {} } // want unsupported
BigInt.prototype.toJSON = function () { return "${this}"; }; // want prototype
---
require("timers/promises").setTimeout(1, 0, { signal: input.signal }); // want unsupported
---
const list = [1], name = "a";
if (list.length) list.length(); // want unknown-method
if (name.bold) name.bold(); // want unknown-method
