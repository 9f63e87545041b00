// The mock tools that the cases in cases/services were recorded against.
// fresh() gives new data, and each tool's run(args, data) answers one call.

const NOW = "2026-03-02T09:00:00Z";
const str = { type: "string" }, int = { type: "integer" }, num = { type: "number" }, bool = { type: "boolean" };
const date = { type: "string", format: "date" }, time = { type: "string", format: "date-time" };
const oneOf = (...values) => ({ type: "string", enum: values });
const list = (items) => ({ type: "array", items });
const orNull = (s) => ({ ...s, type: [s.type, "null"], ...(s.enum && { enum: [...s.enum, null] }) });
const doc = (s, description) => ({ ...s, description });
// A trailing "?" marks an optional property.
const obj = (props) => ({
  type: "object",
  properties: Object.fromEntries(Object.entries(props).map(([k, v]) => [k.replace("?", ""), v])),
  required: Object.keys(props).filter((k) => !k.endsWith("?")),
});
const closed = (props) => ({ ...obj(props), additionalProperties: false });

export function validate(schema, value, at) {
  if (schema.oneOf) {
    if (!schema.oneOf.some((s) => { try { validate(s, value, at); return true; } catch { return false; } }))
      throw new Error(`${at} matches no variant`);
    return;
  }
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const allowed = [schema.type ?? type].flat();
  if (!allowed.includes(type) && !(allowed.includes("integer") && Number.isInteger(value)))
    throw new Error(`${at} must be ${allowed.join(" or ")}, got ${type}`);
  if (schema.enum && !schema.enum.includes(value)) throw new Error(`${at} must be one of ${schema.enum.join(", ")}`);
  if (type === "number" && (value > schema.maximum || value < schema.minimum)) throw new Error(`${at} is out of range`);
  if (type === "string" && schema.format === "date" && !/^\d{4}-\d\d-\d\d$/.test(value)) throw new Error(`${at} must be YYYY-MM-DD`);
  if (type === "string" && schema.format === "date-time" && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/.test(value))
    throw new Error(`${at} must be an ISO 8601 timestamp`);
  if (type === "array" && schema.items) value.forEach((v, i) => validate(schema.items, v, `${at}[${i}]`));
  if (type === "object") {
    for (const k of schema.required ?? []) if (!(k in value)) throw new Error(`${at}.${k} is required`);
    for (const [k, v] of Object.entries(value)) {
      if (schema.properties?.[k]) validate(schema.properties[k], v, `${at}.${k}`);
      else if (schema.additionalProperties === false) throw new Error(`${at}.${k} is not allowed`);
    }
  }
}

const tool = (readOnlyHint) => (description, inputSchema, outputSchema, run) => ({
  description, inputSchema, ...(outputSchema && { outputSchema }), annotations: { readOnlyHint },
  run(args, data) { validate(inputSchema, args, "arguments"); return run(args, data); },
});
const read = tool(true), write = tool(false);
const must = (value, message) => { if (value === undefined || value === false) throw new Error(message); return value; };
const is = (wanted, actual) => wanted === undefined || wanted === actual;
const plus = (iso, seconds) => new Date(Date.parse(iso) + seconds * 1000).toISOString().replace(".000", "");

export function fresh() {
  const members = [
    ["Ada Brandt", "ada@brandt.example", "active", "full", "42.50", "Millbrook", "555-0101", "2023-04-11"],
    ["Bo Lindqvist", null, "active", "half", "-18.00", "Eastvale", "555-0102", "2025-03-20"],
    ["Carmen Ortiz", "Carmen@Ortiz.example", "paused", "full", "0.00", "Millbrook", null, "2022-09-02"],
    ["Dev Patel", "dev@postbox.example", "active", "full", "-105.25", "Harlow", null, "2026-01-15"],
    ["Elif Kaya", "elif@postbox.example", "active", "half", "9.75", "Eastvale", "555-0105", "2024-03-08"],
    ["Femi Ade", "femi@ade.example", "lapsed", "half", "-7.40", "Harlow", null, "2021-06-30"],
    ["Greta Voss", "greta@voss.example", "active", "full", "120.00", "Millbrook", "555-0107", "2026-02-10"],
  ].map(([full_name, email, status, share_size, balance, town, phone, joined_on], i) =>
    ({ id: `mem_${i + 1}`, full_name, email, status, share_size, balance, address: { town, postcode: `041${i}0` }, ...(phone && { phone }), joined_on }));
  const produce = [
    ["KALE", "Curly kale", "vegetable", "3.20", "bunch", 40, true, 0, "2026-03-05"],
    ["CARR", "Carrots", "vegetable", "2.10", "kg", 120, false, 1, "2026-03-25"],
    ["LEEK", "Leeks", "vegetable", "4.00", "kg", 0, true, 0, "2026-03-09"],
    ["APPL", "Russet apples", "fruit", "3.75", "kg", 8, true, 2, "2026-04-01"],
    ["PEAR", "Bosc pears", "fruit", "4.40", "kg", 25, false, 2, "2026-03-04"],
    ["CHED", "Aged cheddar", "dairy", "18.50", "kg", 6, false, 1, "2026-06-01"],
    ["MILK", "Whole milk", "dairy", "1.90", "litre", 30, true, 1, "2026-03-06"],
    ["HONY", "Wildflower honey", "pantry", "11.00", "jar", 14, true, 0, null],
  ].map(([sku, name, category, unit_price, unit, in_stock, organic, f, best_before]) =>
    ({ sku, name, category, unit_price, unit, in_stock, organic, farm: { id: `farm_${f + 1}`, name: ["Hollow Creek", "Two Oaks", "Ridge Orchard"][f] }, ...(best_before && { best_before }) }));
  const orders = [
    [1, "delivered", "02-09", { KALE: 2, MILK: 3 }], [2, "delivered", "02-12", { CHED: 1, APPL: 2 }],
    [1, "delivered", "02-20", { CARR: 4, LEEK: 1, HONY: 1 }], [4, "cancelled", "02-21", { PEAR: 5 }],
    [5, "packed", "02-26", { KALE: 1, CARR: 2 }, "Leave at side door"], [4, "pending", "02-27", { APPL: 6, MILK: 2 }],
    [2, "pending", "03-01", { APPL: 4, KALE: 3, HONY: 2 }, "No plastic bags"],
  ].map(([m, status, day, items, note], i) => {
    const lines = Object.entries(items).map(([sku, qty]) => ({ sku, qty, unit_price: produce.find((p) => p.sku === sku).unit_price }));
    return { order_id: `ord_${501 + i}`, member_id: `mem_${m}`, status, placed_at: `2026-${day}T10:00:00Z`, lines,
      total: lines.reduce((s, l) => s + l.qty * l.unit_price, 0).toFixed(2), note: note ?? null };
  });

  const rooms = [
    { roomId: "R1", name: "Main Hall", seats: 300, floor: 0, equipment: ["projector", "recording", "hearing-loop"] },
    { roomId: "R2", name: "Cedar", seats: 60, floor: 1, equipment: ["projector"] },
    { roomId: "R3", name: "Lab", seats: 24, floor: 1, equipment: ["whiteboard", "power"] },
    { roomId: "R4", name: "Atrium", seats: 120, floor: 2, equipment: ["projector", "recording"] },
  ];
  const speakers = [
    ["Hana", "Sato", { name: "Northwind", country: "JP" }, "vegetarian", true], ["Ivan", "Petrov", null, null, false],
    ["Jo", "Mensah", { name: "Accra Data Lab", country: "GH" }, null, true], ["Kira", "Adler", { name: "Northwind", country: "DE" }, "vegan", false],
  ].map(([firstName, lastName, affiliation, diet, confirmed], i) =>
    ({ id: `spk-${i + 1}`, firstName, lastName, affiliation, contact: { email: `${firstName.toLowerCase()}@speakers.example` }, confirmed, ...(diet && { diet }) }));
  const sessions = [
    ["talk", "Opening keynote", "14T09:00", 60, "R1", { track: "Platform", speakerIds: ["spk-1"], registered: 280, slidesUrl: "https://slides.example/keynote.pdf" }],
    ["talk", "Streams at scale", "14T10:30", 45, "R2", { track: "Data", speakerIds: ["spk-2", "spk-3"], registered: 95, slidesUrl: null }],
    ["workshop", "Threat modelling", "14T11:00", 120, "R2", { track: "Security", speakerIds: ["spk-4"], registered: 22, materialsFee: "15.00", prerequisites: ["laptop"] }],
    ["break", "Lunch", "14T13:00", 60, null, { sponsor: "Northwind" }],
    ["talk", "Passkeys in practice", "15T09:30", 30, "R4", { track: "Security", speakerIds: ["spk-4", "spk-1"], registered: 70, slidesUrl: null }],
    ["break", "Coffee", "15T10:00", 20, null, {}],
    ["workshop", "SQL tuning", "15T10:30", 90, "R3", { track: "Data", speakerIds: ["spk-3"], registered: 31, materialsFee: "7.50", prerequisites: ["laptop", "docker"] }],
    ["talk", "Build caches", "15T14:00", 45, "R2", { track: "Platform", speakerIds: ["spk-2"], registered: 9, slidesUrl: "https://decks.example/caches?v=2" }],
  ].map(([kind, title, at, durationMin, roomId, rest], i) => ({ id: `ses-${i + 1}`, kind, title, startsAt: `2026-04-${at}:00Z`, durationMin, roomId, ...rest }));

  const stations = [
    ["Central Station", "centre", 52.379, 4.9, 30, 20, 8, true], ["Market Square", "centre", 52.372, 4.893, 20, 1, 0, true],
    ["University", "north", 52.401, 4.915, 24, 9, 3, true], ["Harbour", "north", 52.392, 4.881, 12, 0, 0, false],
    ["City Park", "south", 52.358, 4.868, 16, 13, 2, true], ["Stadium", "south", 52.343, 4.854, 18, 2, 1, true],
  ].map(([name, zone, lat, lon, capacity, classic, electric, is_renting], i) =>
    ({ station_id: `st${i + 1}`, name, zone, location: { lat, lon }, capacity, available: { classic, electric }, docks_free: capacity - classic - electric, is_renting }));
  const bikes = [
    [101, "classic", null, 1840, "2025-08-14", 1], [102, "electric", 12, 960, "2026-01-20", 3], [103, "electric", 78, 2410, null, 5],
    [104, "classic", null, 310, "2026-02-11", null], [105, "electric", 0, 1275, "2025-10-02", 1],
  ].map(([id, model, battery_pct, odometer_km, last_service, s]) =>
    ({ id, model, ...(battery_pct !== null && { battery_pct }), odometer_km, last_service, station: s && { id: `st${s}`, name: stations[s - 1].name } }));
  const trips = [
    [101, "subscriber", "02-26T07:40", 840, 1, 3, 0, 3100], [102, "casual", "02-26T17:05", 2700, 2, 5, 650, 7400, "SPRING"],
    [103, "subscriber", "02-27T08:10", 45, 1, 1, 0, 0], [101, "casual", "02-27T12:30", 1500, 3, 1, 400, 3300],
    [105, "subscriber", "02-28T08:20", 600, 2, 1, 100, 1200], [103, "casual", "02-28T14:00", 5400, 1, 5, 1400, 12800, "SPRING"],
    [102, "subscriber", "03-01T08:45", 960, 1, 3, 150, 3000], [105, "casual", "03-01T17:15", 70, 1, 1, 100, 20], [104, "casual", "03-01T22:10", null, 6, null, null, null],
  ].map(([bike_id, rider_type, at, duration_s, a, b, fare_cents, distance_m, promo_code], i) =>
    ({ trip_id: `t${900 + i}`, bike_id, rider_type, started_at: `2026-${at}:00Z`, ended_at: duration_s && plus(`2026-${at}:00Z`, duration_s), duration_s,
      from_station: `st${a}`, to_station: b && `st${b}`, fare_cents, distance_m, ...(promo_code && { promo_code }) }));

  const funds = [
    { id: "F-ARTS", name: "Community Arts", budget: { total: "50000.00", committed: "31000.00", currency: "EUR" }, maxAward: "12000.00", closesOn: "2026-03-15" },
    { id: "F-GREEN", name: "Green Streets", budget: { total: "80000.00", committed: "22500.00", currency: "EUR" }, maxAward: "25000.00", closesOn: "2026-05-01" },
  ];
  const person = (name) => ({ type: "individual", name }), org = (name, charityNo) => ({ type: "organisation", name, charityNo });
  const applications = [
    ["Mural on Dock Road", 0, "UNDER_REVIEW", "9500.00", person("Lena Fox"), "01-12", ["youth", "visual"], "North"],
    ["Choir for carers", 0, "UNDER_REVIEW", "14000.00", org("Open Voices", "CH-2231"), "01-28", ["music"], "South"],
    ["Rain gardens", 1, "APPROVED", "22500.00", org("Soak It Up", "CH-0918"), "01-05", ["water", "youth"], "North"],
    ["Tool library", 1, "UNDER_REVIEW", "6200.50", org("Fixers, Ltd", null), "02-03", ["reuse"], "East"],
    ["Street trees", 1, "SUBMITTED", "31000.00", person("Milo Grant"), "02-24", [], "South"],
    ["Zine fair", 0, "SUBMITTED", "800.00", person("Lena Fox"), "02-10", ["visual", "youth"], "North"],
    ["Puppet tour", 0, "DECLINED", "11000.00", org("Strings", "CH-7702"), "01-09", ["youth"], "East"],
  ].map(([title, f, stage, amountRequested, applicant, day, tags, region], i) =>
    ({ id: `APP-${i + 1}`, title, fundId: funds[f].id, stage, amountRequested, applicant, submittedAt: `2026-${day}T12:00:00Z`, tags, region }));
  const reviews = [
    [1, 0, 9, 8, "Strong local support."], [1, 1, 8, 10, null], [2, 0, 3, 4, "Budget is unclear."], [2, 2, 8, 5, "Good reach, high cost."], [2, 1],
    [3, 1, 10, 9, "Excellent."], [4, 2, 7, 8, null], [4, 0], [7, 2, 2, 4, "Out of scope."],
  ].map(([a, r, impact, feasibility, comment], i) =>
    ({ reviewId: `REV-${i + 1}`, applicationId: `APP-${a}`, reviewer: { id: `u${r + 1}`, displayName: ["Noor", "Otto", "Pia"][r] },
      state: impact ? "complete" : "assigned", scores: impact ? { impact, feasibility } : null, ...(comment && { comment }) }));

  const runs = [
    ["build", "main", null, "03-02T08:50", "quinn", "Bump deps", null], ["build", "main", "failure", "03-02T07:10", "rae", "Fix cart rounding (#412)\n\nCloses SHOP-88", null],
    ["deploy", "main", "success", "03-01T16:00", "quinn", "feat: gift cards (#409)", null], ["build", "feat/search", "failure", "03-01T11:20", "sam", "feat: fuzzy search SHOP-91 SHOP-92", 415],
    ["build", "main", "success", "02-28T15:00", "rae", "fix: empty basket (#405)", null], ["build", "fix/login", "cancelled", "02-27T09:30", "sam", "wip", 411],
    ["deploy", "main", "failure", "02-24T18:00", "quinn", "chore: rotate certs", null],
  ].map(([workflow, head_branch, conclusion, at, login, message, pr], i) =>
    ({ id: 7007 - i, workflow, head_branch, status: conclusion ? "completed" : "in_progress", conclusion, created_at: `2026-${at}:00Z`, run_attempt: i === 3 ? 3 : 1,
      actor: { login }, head_commit: { sha: `${"abcdef9"[i]}41c9e07d2b5f83${i}`, message }, pull_request: pr && { number: pr } }));
  const jobs = runs.flatMap((r, i) => (r.workflow === "deploy" ? ["package", "release"] : ["lint", "test"]).map((name, j) => {
    const conclusion = j ? r.conclusion : "success", started_at = plus(r.created_at, 20 + j * 130 + i * 5);
    return { id: r.id * 10 + j, run_id: r.id, name, conclusion, started_at, completed_at: conclusion && plus(started_at, j ? 300 + i * 140 : 60 + i * 9),
      runner: { name: `runner-${(i + j) % 3}`, os: j && i % 2 ? "macos" : "linux" },
      steps: [{ number: 1, name: "checkout", conclusion: "success" }, { number: 2, name: `run ${name}`, conclusion }] };
  }));
  const logs = {
    70061: "INFO starting\nFAIL cart.spec.js > rounds totals\nFAIL tax.spec.js > applies VAT\nERROR 2 tests failed\nTests: 118 passed, 2 failed\nCoverage: 81.4%",
    70041: "INFO starting\nWARN slow network\nFAIL cart.spec.js > rounds totals\nERROR ETIMEDOUT registry\nTests: 97 passed, 1 failed\nCoverage: 79.0%",
    70011: "INFO starting\nERROR ECONNRESET while uploading",
    70031: "INFO starting\nWARN deprecated api\nTests: 119 passed, 0 failed\nCoverage: 83.2%",
  };

  const pages = [
    ["Onboarding", "ENG", "# Onboarding\nSee [[Deploy guide]] and [[Laptop setup]].\n## First week\n- [x] Get a badge\n- [ ] Pair with @rae\n- [ ] Read [[Incident runbook]]", 4, "2026-02-20", "quinn", ["howto"], null, 310],
    ["Deploy guide", "ENG", "# Deploy guide\nDeploys run on Jenkins.\n## Steps\nAsk Jenkins to build. See https://old.example/deploy\n## Rollback\nTODO: describe rollback", 11, "2025-06-02", "rae", ["howto", "ci"], "p1", 920],
    ["Incident runbook", "OPS", "# Incident runbook\nPage @sam first. Check Jenkins.\nSee [[Deploy guide]] and https://status.example/now\nTODO: add phone tree", 7, "2025-10-15", null, ["oncall"], "p2", 45],
    ["CI status", "ENG", "# CI status\nNothing yet.", 2, "2026-02-27", "sam", ["ci"], "p1", 12],
    ["Grant decisions", "COMMUNITY", "# Grant decisions\n", 1, "2026-01-30", "noor", [], null, 88],
    ["Weekly box", "COMMUNITY", "# Weekly box\n| sku | qty |\n| KALE | 2 |\n| LEEK | 1 |\n| CARR | 3 |", 9, "2025-11-23", "ada", ["coop"], null, 150],
  ].map(([title, spaceKey, value, number, day, owner, labels, parentId, viewCount], i) =>
    ({ id: `p${i + 1}`, title, spaceKey, body: { format: "markdown", value }, version: { number, when: `${day}T08:00:00Z` }, owner: owner && { username: owner }, labels, parentId, viewCount }));

  const table = (columns, ...rows) => rows.map((r) => Object.fromEntries(columns.map((c, i) => [c, r[i]])));
  const tables = {
    donations: table(["id", "donor", "fund_id", "amount", "received_on"], [1, "Acme", "F-ARTS", "5000.00", "2026-01-10"], [2, "R. Singh", "F-GREEN", "250.00", "2026-01-22"],
      [3, "Acme", "F-GREEN", "12000.00", "2026-02-05"], [4, null, "F-ARTS", "40.00", "2026-02-14"], [5, "T. Okafor", "F-ARTS", "900.00", "2026-02-27"]),
    attendees: table(["id", "name", "email", "ticket", "paid"], [1, "Uma Rao", "uma@mail.example", "standard", 1], [2, "Vic Stone", "vic@corp.example", "student", 0],
      [3, "Uma R.", "UMA@mail.example ", "standard", 0], [4, "Wen Li", "wen@corp.example", "vip", 1], [5, "Elif Kaya", "elif@postbox.example", "student", 1]),
    volunteer_hours: table(["member_id", "task", "hours", "worked_on"], ["mem_1", "packing", 3, "2026-02-07"], ["mem_2", "driving", 1.5, "2026-02-07"],
      ["mem_1", "driving", 2, "2026-02-14"], ["mem_5", "packing", 4, "2026-02-21"], ["mem_4", "packing", 2, "2026-01-24"]),
  };
  const kv = { "ci:last_seen": "7003", "coop:settings": '{"lowStock":10,"creditLimit":50}', "bikes:reported": "[102]", "grants:weights": '{"impact":0.7,"feasibility":0.3}',
    "lock:deploy": '{"owner":"quinn","expiresAt":"2026-03-01T17:00:00Z"}', "lock:import": '{"owner":"rae","expiresAt":"2026-03-02T12:00:00Z"}', "flag:gift_cards": "true", "flag:fuzzy_search": "false", "counter:digest": "9" };
  return { members, produce, orders, rooms, speakers, sessions, stations, bikes, trips, funds, applications, reviews, runs, jobs, logs, pages, tables, kv, tickets: [], comments: [], busy: { 70041: 0 } };
}

function select({ sql, params = [] }, d) {
  const m = must(/^select (.+?) from (\w+)(?: where (.+?))?(?: order by (\w+)( desc| asc)?)?(?: limit (\d+))?;?$/i.exec(sql.trim().replace(/\s+/g, " ")) ?? undefined, "syntax error");
  let rows = [...must(d.tables[m[2]], `no such table: ${m[2]}`)], used = 0;
  const all = Object.keys(rows[0]), column = (c) => (must(all.includes(c), `no such column: ${c}`), c);
  for (const test of m[3]?.split(/ and /i) ?? []) {
    const [, c, op, raw] = must(/^(\w+) ?(>=|<=|!=|=|<|>) ?(\?|'[^']*'|[\d.]+)$/.exec(test) ?? undefined, `syntax error near ${test}`);
    const v = raw === "?" ? must(params[used++], "too few parameters") : raw[0] === "'" ? raw.slice(1, -1) : Number(raw);
    column(c);
    rows = rows.filter((r) => ({ "=": r[c] == v, "!=": r[c] != v, "<": r[c] < v, ">": r[c] > v, "<=": r[c] <= v, ">=": r[c] >= v })[op]);
  }
  if (m[4]) { const c = column(m[4]); rows.sort((a, b) => (isNaN(a[c]) ? String(a[c]).localeCompare(b[c]) : a[c] - b[c]) * (/desc/i.test(m[5]) ? -1 : 1)); }
  if (m[6]) rows = rows.slice(0, +m[6]);
  if (/^count\(\*\) as \w+$/i.test(m[1])) { const as = m[1].split(" ")[2]; return { columns: [as], rows: [{ [as]: rows.length }], rowCount: 1 }; }
  const picks = (m[1] === "*" ? all : m[1].split(/, ?/)).map((p) => p.split(/ as /i)).map(([c, as]) => [column(c), as ?? c]);
  return { columns: picks.map((p) => p[1]), rows: rows.map((r) => Object.fromEntries(picks.map(([c, as]) => [as, r[c]]))), rowCount: rows.length };
}

const memberStatus = oneOf("active", "paused", "lapsed"), track = oneOf("Platform", "Data", "Security"), rider = oneOf("subscriber", "casual");
const stage = oneOf("SUBMITTED", "UNDER_REVIEW", "APPROVED", "DECLINED"), conclusion = oneOf("success", "failure", "cancelled"), space = oneOf("ENG", "OPS", "COMMUNITY");
const slot = { id: str, title: str, startsAt: time, durationMin: int, roomId: orNull(str) }, taught = { track, speakerIds: list(str), registered: int };
const money = doc(str, "Decimal amount, e.g. \"12.50\"");

export const tools = {
  "coop.list_members": read("List co-op members, four to a page. A negative balance is money owed.",
    obj({ "status?": memberStatus, "cursor?": orNull(str) }),
    obj({ members: list(obj({ id: str, full_name: str, email: orNull(str), status: memberStatus, share_size: oneOf("full", "half"), balance: money,
      address: obj({ town: str, postcode: str }), "phone?": str, joined_on: date })), next_cursor: orNull(str) }),
    (a, d) => {
      const all = d.members.filter((m) => is(a.status, m.status)), at = a.cursor ? Number(a.cursor.slice(2)) : 0;
      return { members: all.slice(at, at + 4), next_cursor: at + 4 < all.length ? `c_${at + 4}` : null };
    }),
  "coop.list_produce": read("This week's produce with prices and stock.",
    obj({ "category?": oneOf("vegetable", "fruit", "dairy", "pantry"), "organic_only?": bool }), null,
    (a, d) => d.produce.filter((p) => is(a.category, p.category) && (!a.organic_only || p.organic))),
  "coop.get_orders": read("Orders with their lines, oldest first.",
    obj({ "member_id?": str, "status?": oneOf("pending", "packed", "delivered", "cancelled"), "since?": date }), null,
    (a, d) => {
      const data = d.orders.filter((o) => is(a.member_id, o.member_id) && is(a.status, o.status) && o.placed_at >= (a.since ?? ""));
      return { data, meta: { count: data.length, currency: "USD" } };
    }),
  "coop.create_order": write("Place an order for an active member. Fails if stock is short.",
    closed({ member_id: str, lines: list(closed({ sku: str, qty: { ...int, minimum: 1 } })), fulfilment: oneOf("pickup", "delivery"), "note?": str }),
    closed({ order_id: str, total: money, ready_on: date }),
    (a, d) => {
      must(must(d.members.find((m) => m.id === a.member_id), "member not found").status === "active", "member is not active");
      must(a.lines.length > 0, "order has no lines");
      const found = a.lines.map((l) => must(d.produce.find((p) => p.sku === l.sku), `unknown sku ${l.sku}`));
      a.lines.forEach((l, i) => must(found[i].in_stock >= l.qty, `not enough ${l.sku} in stock`));
      const lines = a.lines.map((l, i) => ((found[i].in_stock -= l.qty), { ...l, unit_price: found[i].unit_price }));
      const order_id = `ord_${501 + d.orders.length}`, total = lines.reduce((s, l) => s + l.qty * l.unit_price, 0).toFixed(2);
      d.orders.push({ order_id, member_id: a.member_id, status: "pending", placed_at: NOW, lines, total, note: a.note ?? null });
      return { order_id, total, ready_on: "2026-03-04" };
    }),

  "conf.listSessions": read("The programme (14 and 15 April 2026) in time order: talks, workshops and breaks.",
    obj({ "day?": date, "track?": track, "kind?": oneOf("talk", "workshop", "break"), "pageSize?": { ...int, minimum: 1, maximum: 50, default: 20 }, "pageToken?": str }),
    obj({ sessions: list({ oneOf: [
      obj({ kind: oneOf("talk"), ...slot, ...taught, slidesUrl: orNull(str) }),
      obj({ kind: oneOf("workshop"), ...slot, ...taught, materialsFee: money, prerequisites: list(str) }),
      obj({ kind: oneOf("break"), ...slot, "sponsor?": str })] }), "nextPageToken?": str }),
    (a, d) => {
      const all = d.sessions.filter((s) => is(a.day, s.startsAt.slice(0, 10)) && is(a.track, s.track) && is(a.kind, s.kind));
      const at = a.pageToken ? Number(a.pageToken.slice(3)) : 0, end = at + (a.pageSize ?? 20);
      return { sessions: all.slice(at, end), ...(end < all.length && { nextPageToken: `tok${end}` }) };
    }),
  "conf.getSpeaker": read("A speaker's profile.", obj({ speakerId: str }), null,
    (a, d) => ({ speaker: must(d.speakers.find((s) => s.id === a.speakerId), `No speaker ${a.speakerId}`) })),
  "conf.listRooms": read("Rooms of the venue.", obj({ "minSeats?": int }), null, (a, d) => d.rooms.filter((r) => r.seats >= (a.minSeats ?? 0))),
  "conf.moveSession": write("Change a session's room or start time.",
    obj({ sessionId: str, "roomId?": str, "startsAt?": time, "notify?": oneOf("none", "speakers", "everyone") }),
    obj({ session: obj({ id: str, roomId: orNull(str), startsAt: time }), notifiedCount: int }),
    (a, d) => {
      const s = must(d.sessions.find((x) => x.id === a.sessionId), "No such session");
      if (a.roomId) s.roomId = must(d.rooms.find((r) => r.roomId === a.roomId), "No such room").roomId;
      s.startsAt = a.startsAt ?? s.startsAt;
      return { session: { id: s.id, roomId: s.roomId, startsAt: s.startsAt }, notifiedCount: { speakers: s.speakerIds?.length, everyone: s.registered }[a.notify] ?? 0 };
    }),

  "bikes.station_status": read("Live availability at each docking station.", obj({ "zone?": oneOf("centre", "north", "south") }), null,
    (a, d) => ({ last_updated: Date.parse(NOW) / 1000 - 240, ttl: 60, data: { stations: d.stations.filter((s) => is(a.zone, s.zone)) } })),
  // The schema leaves out promo_code.
  "bikes.list_trips": read("Trips, oldest first. A trip in progress has no end, duration or fare.",
    obj({ "bike_id?": int, "rider_type?": rider, "started_after?": time, "limit?": { ...int, minimum: 1, maximum: 100, default: 20 }, "offset?": int }),
    obj({ items: list(obj({ trip_id: str, bike_id: int, rider_type: rider, started_at: time, ended_at: orNull(time), duration_s: orNull(int), from_station: str,
      to_station: orNull(str), fare_cents: orNull(int), distance_m: orNull(int) })), total: int, has_more: bool }),
    (a, d) => {
      const all = d.trips.filter((t) => is(a.bike_id, t.bike_id) && is(a.rider_type, t.rider_type) && t.started_at > (a.started_after ?? ""));
      const at = a.offset ?? 0, end = at + (a.limit ?? 20);
      return { items: all.slice(at, end), total: all.length, has_more: end < all.length };
    }),
  "bikes.get_bike": read("One bike. Only electric bikes report a battery level.", closed({ bike_id: int }),
    closed({ id: int, model: oneOf("classic", "electric"), "battery_pct?": int, odometer_km: num, last_service: orNull(date), station: orNull(closed({ id: str, name: str })) }),
    (a, d) => must(d.bikes.find((b) => b.id === a.bike_id), `bike ${a.bike_id} not found`)),
  "bikes.open_ticket": write("Open a field-crew ticket about a bike or a station.",
    obj({ "bike_id?": int, "station_id?": str, category: oneOf("battery", "service", "rebalance", "missing"), "priority?": oneOf("P1", "P2", "P3"), summary: str }), null,
    (a, d) => {
      must(d.bikes.some((b) => b.id === a.bike_id) || d.stations.some((s) => s.station_id === a.station_id), "a known bike_id or station_id is required");
      d.tickets.push(a);
      return { ok: true, ticket: { ref: `TK-${a.bike_id ?? a.station_id}-${a.category}`, priority: a.priority ?? "P3", state: "open" } };
    }),

  // The schema leaves out region.
  "grants.searchApplications": read("Search grant applications. Pages count from 1.",
    obj({ "fundId?": str, "stage?": stage, "query?": str, "page?": { ...int, minimum: 1 }, "perPage?": { ...int, minimum: 1, maximum: 50, default: 10 } }),
    obj({ results: list(obj({ id: str, title: str, fundId: str, stage, amountRequested: money,
      applicant: obj({ type: oneOf("individual", "organisation"), name: str, "charityNo?": orNull(str) }), submittedAt: time, tags: list(str) })),
      pagination: obj({ page: int, totalPages: int, totalResults: int }) }),
    (a, d) => {
      const all = d.applications.filter((x) => is(a.fundId, x.fundId) && is(a.stage, x.stage) && x.title.toLowerCase().includes((a.query ?? "").toLowerCase()));
      const page = a.page ?? 1, n = a.perPage ?? 10;
      return { results: all.slice((page - 1) * n, page * n), pagination: { page, totalPages: Math.ceil(all.length / n), totalResults: all.length } };
    }),
  "grants.getReviews": read("Reviews of one application, finished or not.", obj({ applicationId: str }), null,
    (a, d) => (must(d.applications.find((x) => x.id === a.applicationId), "Application not found"), d.reviews.filter((r) => r.applicationId === a.applicationId))),
  "grants.getFund": read("A fund's budget and rules.", closed({ fundId: str }),
    closed({ fund: closed({ id: str, name: str, budget: closed({ total: money, committed: money, currency: str }), maxAward: money, closesOn: date }) }),
    (a, d) => ({ fund: must(d.funds.find((f) => f.id === a.fundId), "Fund not found") })),
  "grants.recordDecision": write("Approve or decline an application. Approval needs an amount.",
    closed({ applicationId: str, decision: oneOf("APPROVE", "DECLINE"), "amount?": money, "rationale?": str }), null,
    (a, d) => {
      const app = must(d.applications.find((x) => x.id === a.applicationId), "Application not found");
      must(!["APPROVED", "DECLINED"].includes(app.stage), "Already decided");
      if (a.decision === "APPROVE") must(Number(a.amount) > 0, "A positive amount is required");
      app.stage = `${a.decision}D`;
      return { decisionId: `DEC-${app.id.slice(4)}`, application: { id: app.id, stage: app.stage }, recordedAt: NOW };
    }),

  "ci.list_runs": read("Workflow runs, newest first.",
    obj({ "branch?": str, "workflow?": oneOf("build", "deploy"), "conclusion?": conclusion, "per_page?": { ...int, maximum: 100 } }),
    obj({ total_count: int, workflow_runs: list(obj({ id: int, workflow: str, head_branch: str, status: oneOf("queued", "in_progress", "completed"), conclusion: orNull(conclusion),
      created_at: time, run_attempt: int, actor: obj({ login: str }), head_commit: obj({ sha: str, message: str }), pull_request: orNull(obj({ number: int })) })) }),
    (a, d) => {
      const all = d.runs.filter((r) => is(a.branch, r.head_branch) && is(a.workflow, r.workflow) && is(a.conclusion, r.conclusion));
      return { total_count: all.length, workflow_runs: all.slice(0, a.per_page ?? 30) };
    }),
  "ci.get_jobs": read("The jobs of a run, with their steps.", obj({ run_id: int }), null,
    (a, d) => (must(d.runs.find((r) => r.id === a.run_id), "404 run not found"), { run_id: a.run_id, jobs: d.jobs.filter((j) => j.run_id === a.run_id) })),
  "ci.get_log": read("A job's log as plain text. Archived logs may answer 503 at first.", obj({ job_id: int, "tail_lines?": int, "source?": oneOf("live", "archive") }), null,
    (a, d) => {
      must(d.jobs.find((j) => j.id === a.job_id), "404 job not found");
      if (a.source === "archive" && (d.busy[a.job_id] = (d.busy[a.job_id] ?? 0) + 1) < 3) throw new Error("503 archive is warming up");
      return (d.logs[a.job_id] ?? "INFO starting\nINFO done").split("\n").slice(-(a.tail_lines ?? 1000)).join("\n");
    }),
  "ci.rerun": write("Run a finished run again. At most three attempts.", obj({ run_id: int, "scope?": oneOf("all", "failed_jobs") }),
    obj({ run_id: int, attempt: int, queued: bool, html_url: str }),
    (a, d) => {
      const r = must(d.runs.find((x) => x.id === a.run_id), "404 run not found");
      must(r.status === "completed", "409 run is still going");
      must(r.run_attempt < 3, "422 attempt limit reached");
      return { run_id: r.id, attempt: ++r.run_attempt, queued: true, html_url: `https://ci.example/runs/${r.id}` };
    }),

  "wiki.search": read("Search pages by text, space or label.", obj({ "text?": str, "space?": space, "label?": str, "first?": int, "after?": orNull(str) }), null,
    (a, d) => {
      const all = d.pages.filter((p) => is(a.space, p.spaceKey) && (!a.label || p.labels.includes(a.label)) && p.body.value.toLowerCase().includes((a.text ?? "").toLowerCase()));
      const at = a.after ? Number(a.after.slice(4)) : 0, hits = all.slice(at, at + (a.first ?? 10));
      return { totalCount: all.length, edges: hits.map((p, i) => ({ cursor: `cur:${at + i + 1}`, node: { id: p.id, title: p.title, spaceKey: p.spaceKey, updatedAt: p.version.when } })),
        pageInfo: { hasNextPage: at + hits.length < all.length, endCursor: hits.length ? `cur:${at + hits.length}` : null } };
    }),
  // The schema leaves out viewCount.
  "wiki.getPage": read("One page with its body.", obj({ pageId: str }),
    obj({ id: str, title: str, spaceKey: space, body: obj({ format: str, value: str }), version: obj({ number: int, when: time }), owner: orNull(obj({ username: str })), labels: list(str), parentId: orNull(str) }),
    (a, d) => must(d.pages.find((p) => p.id === a.pageId), `Page ${a.pageId} does not exist`)),
  "wiki.updatePage": write("Replace a page's content or labels. baseVersion must be the current version number.",
    closed({ pageId: str, baseVersion: int, "content?": str, "labels?": list(str), "editType?": oneOf("major", "minor") }),
    closed({ id: str, version: int, url: str }),
    (a, d) => {
      const p = must(d.pages.find((x) => x.id === a.pageId), `Page ${a.pageId} does not exist`);
      must(a.baseVersion === p.version.number, "Version conflict");
      p.body.value = a.content ?? p.body.value;
      p.labels = a.labels ?? p.labels;
      p.version = { number: p.version.number + 1, when: NOW };
      return { id: p.id, version: p.version.number, url: `https://wiki.example/${p.spaceKey}/${p.id}` };
    }),
  "wiki.addComment": write("Comment on a page.", obj({ pageId: str, text: str, "mentions?": doc(list(str), "Usernames to notify") }), null,
    (a, d) => {
      must(d.pages.find((p) => p.id === a.pageId), `Page ${a.pageId} does not exist`);
      d.comments.push(a);
      return { comment: { id: `${a.pageId}-c${d.comments.filter((c) => c.pageId === a.pageId).length}`, createdAt: NOW } };
    }),

  "db.query": read("Run a SELECT on one table (WHERE with AND, ORDER BY, LIMIT, COUNT(*) AS x; ? placeholders). Tables: donations(id, donor, fund_id, amount, received_on), attendees(id, name, email, ticket, paid), volunteer_hours(member_id, task, hours, worked_on).",
    obj({ sql: str, "params?": list({ type: ["string", "number"] }) }), obj({ columns: list(str), rows: list({ type: "object" }), rowCount: int }), select),
  "kv.command": write("Key-value store of strings. GET, SET and DEL take a key; KEYS takes a prefix.",
    obj({ op: oneOf("GET", "SET", "DEL", "KEYS"), "key?": str, "value?": str, "prefix?": str, "ttl_seconds?": int }), null,
    (a, d) => {
      if (a.op === "KEYS") return { keys: Object.keys(d.kv).filter((k) => k.startsWith(a.prefix ?? "")) };
      const key = must(a.key, "key is required"), found = key in d.kv;
      if (a.op === "GET") return { key, found, value: d.kv[key] ?? null };
      if (a.op === "DEL") return delete d.kv[key], { deleted: found ? 1 : 0 };
      d.kv[key] = must(a.value, "value is required");
      return { ok: true };
    }),
};
