// The name of a cursor or a flag is made up.
let token;
do {
  const page = await shop.orders({ pageToken: token });
  token = page.nextCursor;
//             ^ bad-paging did you mean `page.nextPageToken`?
} while (token);

for (let token; ; ) {
  const page = await shop.orders({ pageToken: token });
  token = page.nextPageToken;
  if (!page.has_more || !token) break;
//          ^ bad-paging for as long as that is set
}

let token;
do {
  const page = await shop.orders({ pageToken: token });
  token = page.has_more ? page.nextPageToken : undefined;
//             ^ bad-paging
} while (token);

let page = await shop.returns({});
while (page.next_cursor) page = await shop.returns({});
//          ^ bad-paging did you mean `page.paging.next`

// Outside a loop it holds nothing back.
return (await shop.orders({})).has_more ? "more" : "all";
//                             ^ unknown-field first page for all

// The cursor ends as the other of null and undefined.
let token;
do {
  token = (await shop.orders({ pageToken: token })).nextPageToken;
} while (token !== null);
//       ^ bad-paging is not null after the last page

while (true) {
  const { paging } = await shop.returns({});
  if (paging.next === undefined) break;
//           ^ bad-paging is not undefined after the last page
}

// These end at the last page.
let token = null, n = 0;
do {
  const page = await shop.orders(token !== null ? { pageToken: token } : {});
  token = page.nextPageToken;
} while (token);
do {
  token = (await shop.orders({})).nextPageToken ?? null;
} while (token !== null);
for (let next = ""; next !== null; ) {
  const page = await shop.orders({ pageToken: next });
  if (page.has_more === false || !page.has_more && !page.nextPageToken) break;
  next = page.nextCursor ?? page.nextPageToken;
}

// Any field may be the one that the loop needs.
let after, more;
do {
  const page = await shop.charges({ starting_after: after });
  more = page.has_more;
  after = page.last_id;
//             ^ bad-paging pass the last item's id as `starting_after`
} while (more);

let token;
do {
  const page = await shop.orders({ pageToken: token });
  token = page.meta?.next || page.next_page_token;
//             ^ bad-paging `page.nextPageToken`
//                                ^ bad-paging stops after the first page
} while (token);

async function all(token) {
  const page = await shop.files({ ContinuationToken: token });
  return page.continuationToken ? all(page.NextContinuationToken) : 1;
//            ^ bad-paging `page.NextContinuationToken`
}
return all();

// The tool is asked for a page in a way that it does not take.
let token;
do {
  token = (await shop.orders({ token })).nextPageToken;
//                             ^ bad-paging pass the cursor as `pageToken`
} while (token);
for (let n = 1; n < 9; n++) await shop.charges({ page: n });
//                                               ^ bad-paging `starting_after`

// The missing field neither ends these loops nor keeps them going.
for (let n = 1, after; ; n++) {
  const page = await shop.charges({ starting_after: after });
  if (!page.has_more || page.isLast || page.total_pages && n >= page.total_pages || n >= (page.pageCount ?? Infinity)) break;
  after = page.next_page ? page.next_page : page.data.at(-1).id;
}
let any;
do any = await shop.any({}); while (any.next_cursor);

// A loop that tries again is not one over pages, and one that has another way on is unharmed.
for (let i = 0; i < 3; i++) {
  const page = await shop.orders({});
  if (!page.error && !page.retry_after) break;
}
let seen = 0, total = Infinity, token;
while (seen < total) {
  const page = await shop.orders({ pageToken: token });
  if (typeof page.total === "number") total = page.total;
  seen += page.orders.length;
  token = page.nextPageToken;
  if (token) continue;
  if (!page.has_more) break;
}

for (let page = 1; page < 9; page++) await desk.chats({ page });
//                                                      ^ bad-paging the answer's `.next.starting_after`

// Each of these never asks for the next page.
let token;
do {
  const page = await shop.orders({});
//                   ^ bad-paging pass the cursor as `pageToken`
  await crm.log({ text: "seen" });
  token = page.nextPageToken;
} while (token);

for (const { id } of (await desk.pages({})).rows) {
  for (let page = 1; ; page++) {
    const { next_page } = await desk.pages({ group: id });
//                              ^ bad-paging count `page` up
    await crm.log({ text: id });
    if (!next_page) break;
  }
}

for (let pageToken; ; ) if (!(await shop.orders({ pageToken })).nextPageToken) break;
//                                  ^ bad-paging pass the cursor

for (let page = 1; ; page++) if (page >= (await crm.list({})).total) break;
//                                              ^ bad-paging count `page` up

let more = true, page = 1;
while (more) more = Boolean((await desk.pages({ page })).next_page);
//                                 ^ bad-paging the same arguments

for (let at; ; ) {
  const page = await shop.orders({});
//                   ^ bad-paging pass the cursor
  if (!page.nextPageToken) break;
  at = page.nextPageToken;
}

let token;
do token = (await shop.files({ ContinuationToken: token })).ContinuationToken; while (token);
//                ^ bad-paging go on with its `.NextContinuationToken`

let at;
do at = (await desk.records({ offset: at })).nextOffset; while (at);
//                                           ^ bad-paging did you mean `.offset`?

let count = 0;
await desk.records({ offset: count });
//                   ^ argument-shape! most often a cursor

let more = true, page = 1;
while (more) {
  const { rows, next_page } = await desk.pages({ page });
//                                  ^ bad-paging count `page` up; but if each turn takes its items off the list
  for (const row of rows) await crm.log({ text: row.id });
  more = Boolean(next_page);
}

for (let page = 1; ; page++) {
  const { rows } = await desk.pages({});
//                       ^ bad-paging count `page` up
  for (const row of rows) await crm.log({ text: row.id });
  if (rows.length < 50) break;
}

// These move on in some other way, or take the first page until the writes have emptied it.
let more = true;
while (more) {
  const page = await shop.charges({});
  for (const charge of page.data) await shop.refund({ charge: charge.id });
  more = page.has_more;
}
const place = { token: undefined }, query = {};
do place.token = (await shop.orders({ pageToken: place.token })).nextPageToken; while (place.token);
for (;;) {
  const page = await shop.orders(query);
  if (!page.nextPageToken) break;
  Object.assign(query, { pageToken: page.nextPageToken });
}
let n = 0;
const next = () => ++n;
while ((await desk.pages({ page: next() })).next_page);
for (let token, done = false; !done;) {
  const page = await shop.orders({ pageToken: token });
  await desk.pages({});
  [token, done] = [page.nextPageToken, !page.nextPageToken];
}

const page = 1;
for (let more = true; more; ) {
  const { rows, next_page } = await desk.pages({ page });
  for (const row of rows) await crm.log({ text: row.id });
  more = Boolean(next_page);
}

for (let page = 1; page < 9; page++) {
  const { rows } = await desk.pages({});
  if (!rows.length) break;
  for (const row of rows) await crm.log({ text: row.id });
}

// The same goes for a drain that tests a cursor, a loop that tries again, one that waits, and a list that grows.
const first = 1;
for (let more = true; more; ) {
  const page = await desk.pages({ page: first });
  for (const row of page.rows) await crm.log({ text: row.id });
  more = !!page.next_page;
}
for (const page of [1, 2]) for (let n = 0; n < 3; n++) try {
  if (!(await desk.pages({ page })).next_page) return;
  break;
} catch {}
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
while ((await desk.pages({})).next_page) await sleep(100);
let last = await desk.pages({});
const all = last.rows;
while (last.next_page) all.push(...(last = await desk.pages({ page: all.length })).rows);
while ((await shop.charges()).has_more);
for (let tries = 0; tries < 9; tries++) if ((await crm.list({})).total > 5) break;
const { total } = await crm.list({});
while ((await desk.pages({ page: total })).next_page);

// The next page is given as a URL.
let page;
do page = (await desk.pages({ page })).next_cursor; while (page);
//                                     ^ bad-paging count `page` up

let n = 0, page;
do page = await desk.mute({ end: n++ }); while (n < page.total_count);
//                                                       ^ bad-paging it has `page.more`
