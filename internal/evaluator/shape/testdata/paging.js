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
//       ^ bad-paging is undefined after the last page

while (true) {
  const { paging } = await shop.returns({});
  if (paging.next === undefined) break;
//           ^ bad-paging is null after the last page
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
  const page = await shop.orders({});
  if (page.has_more === false || !page.has_more && !page.nextPageToken) break;
  next = page.nextCursor ?? page.nextPageToken;
}
