// The mock tools that the cases in cases/trades were recorded against.
// fresh() gives new data, and each tool's run(args, data) answers one call.

const rows = (fields, ...list) => list.map((row) => Object.fromEntries(fields.split(" ").map((f, i) => [f, row[i]])));

export const fresh = () => ({
  appointments: rows("id patient doctor start minutes status phone",
    ["a1", "Marta Núñez", "okafor", "2026-03-03T09:00:00Z", 30, "booked", "(555) 010-2233"],
    ["a2", "Liam O'Brien", "okafor", "2026-03-03T09:15:00Z", 30, "booked", "555.010.9911"],
    ["a3", "chen wei", "silva", "2026-03-03T13:00:00Z", 45, "cancelled", null],
    ["a4", "Åsa Berg", "silva", "2026-03-04T10:30:00Z", 20, "booked", "+44 20 7946 0001"],
    ["a5", "Liam O'Brien", "silva", "2026-02-20T11:00:00Z", 30, "no-show", "555.010.9911"]),
  shipments: rows("id carrier kg status eta to",
    ["S-1", "DHL", 12.5, "transit", "2026-02-27", { city: "Lyon", country: "FR", lat: 45.76, lon: 4.84 }],
    ["S-2", "UPS", 340, "ready", "2026-03-05", { city: "Köln", country: "DE", lat: 50.94, lon: 6.96 }],
    ["S-3", "DHL", 410.25, "ready", "2026-03-04", { city: "Gent", country: "BE", lat: 51.05, lon: 3.72 }],
    ["S-10", "DPD", 95, "delivered", "2026-02-25", { city: "Bonn", country: "DE", lat: 50.73, lon: 7.1 }],
    ["S-11", "UPS", 220, "transit", "2026-03-01", { city: "Lille", country: "FR", lat: 50.63, lon: 3.06 }]),
  invoices: rows("id customer amount currency due paid",
    ["INV-0101", "Acme Ltd", 1200.5, "GBP", "2025-12-15", false], ["INV-0102", "Birch & Co", 89.99, "USD", "2026-02-10", false],
    ["INV-0103", "Acme Ltd", 430, "EUR", "2026-01-20", true], ["INV-0104", "Cobalt", 15000, "USD", "2026-03-20", false],
    ["INV-0105", "Birch & Co", 0.1, "EUR", "2026-01-02", false]),
  students: rows("id name year scores absences guardian",
    [1, "Zoë Adler", 9, { math: 91, art: 78, science: 85 }, 1, { email: "adler@example.com" }],
    [2, "Ben Cruz", 9, { math: 48, art: 88, science: null }, 7, { email: "cruz@example.com" }],
    [3, "Ivy Dunn", 10, { math: 67, art: 67, science: 72 }, 4, null],
    [4, "Émile Roy", 10, { math: 99, science: 94 }, 0, { email: "roy@example.com" }]),
  staff: rows("id name manager team salary hired zone",
    ["e1", "Ada Park", null, "exec", 190000, "2016-03-04", "America/New_York"], ["e2", "Raj Mehta", "e1", "eng", 142000, "2021-03-09", "Asia/Kolkata"],
    ["e3", "Sue Lamb", "e2", "eng", 118500, "2025-12-08", "Europe/London"], ["e4", "Tom Vega", "e1", "sales", 87000, "2019-07-31", "America/Los_Angeles"],
    ["e5", "Uma Fox", "e2", "eng", 99000, "2024-02-29", "Europe/Berlin"]),
  services: rows("name version needs replicas cpu env",
    ["web", "2.10.0", ["api"], 3, 0.82, { LOG: "info", API_KEY: "k-123456" }], ["api", "2.9.4", ["db", "cache"], 4, 0.35, { LOG: "debug", POOL: "10" }],
    ["db", "14.2.0", [], 1, 0.6, {}], ["cache", "7.0.11-rc.1", [], 2, 0.05, { TTL: "60" }]),
  products: rows("sku title price stock tags",
    ["MUG-1", "Café mug (blue)", 12.5, 3, ["kitchen", "sale"]], ["TEE-2", "Logo T-shirt", 24, 40, ["apparel"]],
    ["PAN-3", '10" pan, cast iron', 54.95, 0, ["kitchen"]], ["CAP-4", "Wool cap", 18, 9, ["apparel", "sale"]]),
  orders: rows("id email placed items",
    [501, "Kim@Example.com", "2026-02-27T18:20:00Z", [{ sku: "MUG-1", qty: 2 }, { sku: "TEE-2", qty: 1 }]],
    [502, "lee@example.com", "2026-02-28T07:05:00Z", [{ sku: "PAN-3", qty: 1 }]],
    [503, "kim@example.com ", "2026-03-01T23:59:00Z", [{ sku: "MUG-1", qty: 2 }, { sku: "CAP-4", qty: 3 }, { sku: "TEE-2", qty: 2 }]]),
  samples: rows("id assay readings well",
    ["L1", "glucose", [5.1, 5.3, 5.2], "A1"], ["L2", "glucose", [9.8, 14.1, 9.9], "B12"], ["L3", "sodium", [139, 141, 140], "C3"], ["L4", "sodium", [], "H7"]),
  units: rows("id building rent tenant leaseEnd balance",
    ["1A", "Elm", 1450, { name: "N. Ito", email: "ito@example.com" }, "2026-04-30", 0], ["2B", "Elm", 1725, { name: "P. Diaz", email: "diaz@example.com" }, "2026-12-31", 1725],
    ["10C", "Oak", 990, null, null, 0], ["3D", "Oak", 1100, { name: "R. Shah" }, "2026-03-31", 240.75]),
  flights: rows("id from to departs minutes price stops",
    ["F1", "LHR", "JFK", "2026-03-10T08:30:00Z", 475, 612, 0], ["F2", "LHR", "JFK", "2026-03-10T17:10:00Z", 690, 389.4, 1],
    ["F3", "JFK", "SFO", "2026-03-10T19:00:00Z", 380, 240, 0], ["F4", "JFK", "LHR", "2026-03-14T23:00:00Z", 410, 505, 0]),
  files: {
    "bank.csv": 'date,memo,amount\r\n2026-02-11,"Birch & Co, inv 0102",89.99\r\n2026-02-14,ACME INV-0101,"1,200.50"\r\n2026-02-15,"Fee ""monthly""",-12\r\n',
    "app.log": "2026-03-02T08:01:10Z ERROR api timeout after 3000ms id=91\n2026-03-02T08:01:55Z INFO web ok 120ms\n2026-03-02T08:14:02Z ERROR api timeout after 3100ms id=92\n2026-03-02T08:40:00Z WARN db slow 870ms\n",
    "app.ini": "; defaults\n[server]\nport = 8080\ntls=true\n\n[db]\nurl = postgres://app:secret@db.example.com:5432/main?ssl=1\n",
    "letter.txt": "Dear {{ tenant.name }}, the rent of {{id}} is {{ rent | money }}. {{missing}}",
  },
  counts: {},
});

const find = (list, key, value) => list.find((row) => row[key] === value) ?? fail(`${value} not found`);
const fail = (message) => { throw new Error(message); };
const nth = (data, key) => (data.counts[key] = (data.counts[key] ?? 0) + 1);

// A tool's parameters are written "name:type", with "?" after an optional name.
const tool = (readOnlyHint) => (description, parameters, run) => {
  const fields = parameters.split(" ").filter(Boolean).map((p) => p.split(/\??:/).concat(p.includes("?")));
  const properties = Object.fromEntries(fields.map(([name, type]) => [name, type === "any" ? {} : { type }]));
  const required = fields.filter(([, , optional]) => !optional).map(([name]) => name);
  return { description, inputSchema: { type: "object", properties, required }, annotations: { readOnlyHint }, run };
};
const read = tool(true), write = tool(false);

export const tools = {
  "clinic.appointments": read("List appointments", "doctor?:string", (a, d) => d.appointments.filter((x) => !a.doctor || x.doctor === a.doctor)),
  "clinic.move": write("Move an appointment", "id:string start:string", (a) => (a.start.includes("T09:30") ? fail("slot taken") : a)),
  "freight.shipments": read("List shipments, two a page", "cursor?:any", (a, d) => {
    const at = Number(a.cursor ?? 0);
    return { items: d.shipments.slice(at, at + 2), next: at + 2 < d.shipments.length ? String(at + 2) : null };
  }),
  "freight.all": read("List every shipment", "", (a, d) => d.shipments),
  "freight.quote": read("Price a load", "carrier:string kg:number", (a) => (a.carrier === "DPD" && a.kg > 300 ? fail("too heavy") : { price: a.kg * a.carrier.charCodeAt(1) / 100, days: a.carrier.charCodeAt(0) % 4 + 1 })),
  "freight.book": write("Book a truck", "ids:array carrier?:string", (a) => ({ booking: `B-${a.ids.join("+")}` })),
  "books.invoices": read("List invoices", "", (a, d) => d.invoices),
  "books.rate": read("The US dollar price of a currency", "currency:string", (a) => ({ rate: { USD: 1, GBP: 1.27, EUR: 1.08 }[a.currency] ?? fail("no rate") })),
  "books.post": write("Post a journal entry", "memo:string lines:array", (a) => ({ entry: `J${a.memo.length}` })),
  "books.markPaid": write("Mark an invoice paid", "id:string", (a, d) => ({ id: find(d.invoices, "id", a.id).id, paid: true })),
  "school.students": read("List students", "year?:integer", (a, d) => d.students.filter((s) => !a.year || s.year === a.year)),
  "school.record": write("Write to a student's record", "id:integer fields:object", (a) => ({ saved: a.id })),
  "hr.staff": read("List staff", "", (a, d) => d.staff),
  "hr.person": read("Read one person", "id:string", (a, d) => find(d.staff, "id", a.id)),
  "hr.reports": read("List a manager's direct reports", "id:string", (a, d) => d.staff.filter((p) => p.manager === a.id)),
  "hr.update": write("Change a person's record", "id:string changes:object", (a) => (a.id === "e4" ? fail("403: record is locked") : { id: a.id })),
  "ops.services": read("List services", "", (a, d) => d.services),
  "ops.deploy": write("Deploy a version", "name:string version:string", (a) => (a.name === "web" && a.version.startsWith("3") ? fail("image not found") : { job: `job-${a.name}` })),
  "ops.status": read("Read a job's state", "job:string", (a, d) => ({ state: nth(d, a.job) < 3 ? "running" : "done" })),
  "ops.health": read("Probe a service", "name:string", (a, d) => (a.name === "cache" && nth(d, "cache") < 3 ? fail("503 unavailable") : { ok: a.name !== "db", ms: a.name.length * 40 })),
  "ops.configure": write("Change a service's settings", "name:string settings:object", (a) => ({ applied: Object.keys(a.settings) })),
  "shop.products": read("List products", "", (a, d) => d.products),
  "shop.orders": read("List orders", "", (a, d) => d.orders),
  "shop.update": write("Change a product", "sku:string changes:object", (a, d) => ({ ...find(d.products, "sku", a.sku), ...a.changes })),
  "lab.samples": read("List samples", "", (a, d) => d.samples),
  "lab.flag": write("Flag a sample", "id:string why:string", (a) => ({ flagged: a.id })),
  "property.units": read("List units", "", (a, d) => d.units),
  "property.charge": write("Charge a unit", "unit:string cents:integer memo?:string", (a) => ({ charge: `C-${a.unit}` })),
  "travel.flights": read("Search flights", "from:string to?:string", (a, d) => d.flights.filter((f) => f.from === a.from && (!a.to || f.to === a.to))),
  "travel.hold": write("Hold a flight", "id:string", (a) => (a.id === "F2" ? fail("sold out") : { hold: `H-${a.id}` })),
  "travel.release": write("Release a hold", "hold:string", () => ({ released: true })),
  "files.read": read("Read a text file", "path:string", (a, d) => ({ text: d.files[a.path] ?? fail(`no such file: ${a.path}`) })),
  "files.write": write("Write a text file", "path:string text:string", (a) => ({ path: a.path, size: a.text.length })),
  "notify.email": write("Send an email", "to:string subject:string body?:string", (a) => ({ sent: a.to })),
  "notify.sms": write("Send a text message", "to:string text:string", (a) => (a.to.startsWith("+44") ? fail("region not enabled") : { sent: a.to })),
};
