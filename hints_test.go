package callplan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func hintedModel(t *testing.T, limits state.Limits) (*world, *callplan.Model) {
	w := newWorld()
	w.faults["locked"] = errors.New("it is locked")
	keys := answering("crm.keys", "")
	keys.Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
		if string(call.Args) == "{}" {
			return json.RawMessage(`{"Keys": [1], "NextToken": "b"}`), nil
		}
		return json.RawMessage(`{"Keys": [2], "Marker": "b"}`), nil
	}
	tag := answering("crm.tag", `{}`)
	tag.InputSchema = json.RawMessage(`{"type": "object", "properties": {"tags": {"type": "array", "maxItems": 1}, "by-day": {"additionalProperties": {"type": "string"}}}}`)
	tools := w.tools(t, contacts, keys, tag, answering("crm.none", `[]`), answering("crm.mixed", `[{"labels": []}, {"labels": [], "label": "x"}]`),
		answering("crm.wrapped", `{"data": {"id": 1}, "next_cursor": "c", "text": "t"}`), answering("crm.counts", `{"USD": 1, "EUR": 2}`),
		answering("crm.getRefund", `{"invoice_id": 1, "refund": {"id": 2}, "a": 1, "b": 2}`), answering("crm.last", `{"rows": [1], "total": 1, "next_cursor": null}`),
		answering("crm.person", `{"first_name": "a", "last_name": "b", "left_at": null, "due_cents": 1, "owner": {"id": 1}}`), answering("crm.first", `{"rows": [1], "meta": {"total": 2}}`),
		answering("crm.task", `{"gid": "1", "modifiedTime": "/Date(1)/", "state": {"name": "Running"}, "fields": {"Opted Out": true, "Name": "n"}, "note": "Invalid Date"}`),
		answering("crm.pull", `{"number": 1, "title": "t", "draft": true, "proxied": true, "assignedTo": null, "head": {"sha": "a"}, "_id": "1", "body": {"size": 9, "data": "VGhlIGludm9pY2UgaXMgZHVl"}}`),
		answering("crm.hits", `{"hits": {"total": {"value": 42}, "hits": [1]}}`), answering("crm.uncounted", `{"rows": [1], "more": true, "total": null}`),
		answering("crm.bills", `{"bills": [{"sum": "9.50", "zip": "01234", "day": "2026-01-01", "score": null, "level": "off", "id": "9007199254740993"},
			{"level": "2", "id": "9007199254740996", "sum": "10.00", "zip": "999", "day": "2025-01-01", "score": 3}], "last_page": false}`),
		answering("crm.builds", `[{"end": "failure", "at": 1796112000}, {"end": "TimedOut", "step": "failed"}, {"end": "success"}, {"end": "Success"}]`),
		answering("crm.track", `{"eta": null, "id": 1, "tracking_status": {"status": "a"}, "tracking_history": [{"status": "b"}]}`),
		answering("crm.view", `"`+strings.Repeat("button ", 20)+`"`),
		answering("crm.rain", `{"mm": [2, null], "ts": "1", "note": {"text": "t"}}`),
		answering("crm.odata", `{"value": [1], "@odata.nextLink": "https://a.test"}`),
		answering("crm.sql", `{"Status": "OK", "rowCount": 1, "rows": [{"count": "42"}]}`), answering("crm.nothing", `null`),
		answering("crm.table", `{"records": [], "offset": "itr1/rec1"}`), answering("crm.tasks", `{"data": [], "next_page": {"offset": "eyJ0", "uri": "https://a.test/t"}}`),
		answering("crm.send", `"fine"`), answering("crm.row", `{"user_id": 1, "plan_id": 2, "email": "e"}`),
		answering("crm.getIssue", `{"number": 1, "title": "t", "user": {"id": 9}}`), answering("crm.getPlan", `{"plan_id": 1, "org_id": 2, "name": "n", "codes": [1]}`),
		answering("crm.page", `{"url": "u", "content": "text", "links": ["a"]}`), answering("crm.order", `{"ppid": 1, "total_price": 3, "errors": [], "meta": {"id": 1}}`),
		answering("crm.file", `{"path": "a", "content": "text"}`), answering("crm.report", `{"result": {"rows": [1]}, "warnings": []}`), answering("crm.refusal", `{"error": {"id": 1}}`), answering("crm.getTask", `{"task_id": 1, "labels": ["a"]}`), answering("crm.doc", `{"contents": "c", "size": 1}`))
	return w, w.engine(t, callplan.Config{Tools: tools, Policy: allow("*"), Limits: limits, NoLearning: true}).Model("")
}

func TestHints(t *testing.T) {
	const page = "const page = await crm.list();\n"
	const fromList = ", from the answer of crm.list on line 1."
	const bills = "const {bills} = await crm.bills(), [a, b] = bills;\n"
	const builds = "const builds = await crm.builds();\n"
	const contact = "{ id: number; due_date: string; owner: null }"
	for script, want := range map[string]string{
		// The run is done, with a wrong result.
		page + `return page.contacts.map(c => c.dueDate)`:                                       "Line 2 read `dueDate`, which is undefined: there is no such field in the answer of crm.list on line 1. Did you mean `due_date`?",
		page + `const { totl } = page`:                                                          "Did you mean `total`?",
		page + `return page.length`:                                                             "Did you mean `contacts.length` or `total`?",
		`return (await crm.wrapped()).cursor`:                                                   "Did you mean `next_cursor`?",
		`return (await crm.wrapped()).id`:                                                       "Did you mean `data.id`?",
		`const r = await crm.wrapped(); return r.content?.[0]?.text`:                            "already unwrapped",
		`return (await crm.row()).id`:                                                           "It has `user_id` and `plan_id`, which may be about something else.",
		`return (await crm.getIssue()).id`:                                                      "It has `user.id`, which may be about something else.",
		`return (await crm.getPlan()).id`:                                                       "Did you mean `plan_id`?",
		`return (await crm.getPlan()).length`:                                                   "",
		`return (await crm.list()).contacts.map(c => c.content)`:                                "",
		`const r = await crm.row(); for (const part of r.content ?? []) {}`:                     "already unwrapped",
		`const r = await crm.row(); return r.content ?? "none"`:                                 "",
		`const r = await crm.row(), c = r.content; return c?.[0]`:                               "already unwrapped",
		`return (await crm.row()).Email`:                                                        "Did you mean `email`?",
		`return (await crm.refusal()).id`:                                                       "It has `error.id`, which may",
		`return (await Promise.all([1, 2].map(n => crm.row()))).map(r => r.content?.[0]?.text)`: "already unwrapped",
		`const r = await crm.row(); return r.id ?? r.plan_id`:                                   "",
		`return (await crm.wrapped()).next`:                                                     "That answer was not the last page. Did you mean `next_cursor`?",
		`return (await crm.wrapped()).previous`:                                                 "",
		`return (await crm.counts()).USE`:                                                       "",
		`return (await crm.mixed()).map(x => x.label)`:                                          "",
		page + `return page.contacts.map(c => c.dueDate ?? c.due_date)`:                         "",
		`const own = {total: 1}; return own.totl`:                                               "",
		page + `try { page.map(x => x) } catch {}`:                                              "On line 2, `.map` threw a TypeError, which was caught. `page` is " + contactsShape + fromList + " Did you mean `page.contacts`?",
		page + `for (const c of page.contacts) try { c.owner.login } catch {}`:                  "`.login` threw a TypeError, which was caught. `c.owner` is null.",
		page + `try { const own = {}; own.a.b } catch {}`:                                       "",
		`return (await crm.getRefund()).id`:                                                     "Did you mean `refund.id`?",
		`return (await crm.person()).left`:                                                      "Did you mean `left_at`? It is a time",
		`return (await crm.person()).due`:                                                       "Did you mean `due_cents`? It is in cents",
		`return (await crm.person()).owner_id`:                                                  "Did you mean `owner.id`?",
		`const r = await crm.list(); r.includes(1)`:                                             "Did you mean `r.contacts`? Its elements are objects",
		`const r = await crm.order(); return r.error ?? r.errorMessages`:                        "",
		`return (await crm.person()).owners`:                                                    "Did you mean `owner`? It is one value, and not a list.",
		`const c = await crm.person(); return c.name ?? c.first_name + " " + c.last_name`:       "",
		`const c = await crm.person(); return c.name ? c.name : c.first_name`:                   "",

		// It stops at the first page.
		`const r = await crm.wrapped(); return r.has_more ? r.next_cursor : null`:                                                      "That answer was not the last page. It has `next_cursor`. There are more pages for as long as that is set.",
		`return (await crm.first()).hasMore`:                                                                                           "It has `meta?.total`. Go on until",
		`let c; do c = (await crm.keys({c})).Next; while (c)`:                                                                          "Did you mean `NextToken`?",
		`let c; do c = (await crm.keys({c})).NextToken; while (c)`:                                                                     "",
		`let c; do c = (await crm.wrapped()).paging?.next; while (c)`:                                                                  "not the last page. Did you mean `next_cursor`?",
		`const r = await crm.order(); return r.ok ? 1 : 2`:                                                                             "look at its `errors.length`. It gave",
		`const r = await crm.row(); await kv.set({key: "a", value: r.value})`:                                                          "",
		`const c = await crm.person(); if (c.left_at) return; return !c.left`:                                                          "",
		`const r = await crm.last(); return [r.hasMore, r.nextPageToken]`:                                                              "",
		`const r = await crm.wrapped(); return [r.has_more === false, !r.hasMore && !r.next_cursor, r.nextPageToken || r.next_cursor]`: "",

		`let r; do r = await crm.bills(); while (r.has_more)`: "It has `last_page`. There are more pages until that is true.",

		// It takes a call for a failure.
		`const r = await crm.row(); if (!r.ok) throw 1`:                                                           "That does not mean that the call failed: one that fails throws. It gave { user_id",
		`const {success} = await crm.send(); return success`:                                                      "That does not mean that the call failed",
		`const r = await crm.send(); return r.sent`:                                                               "It gave string.",
		`const r = await crm.row(); return r.status === 200`:                                                      "That does not mean that the call failed",
		`const r = await crm.row(); return [r.status, r.ok === false, r.success ?? true, r.succeeded || r.email]`: "",
		`const r = await crm.refusal(); return r.ok`:                                                              "",
		page + `return page.contacts.filter(c => c.ok)`:                                                           "",

		// A write goes without the field.
		`const r = await crm.row(); await kv.set({key: "a", value: r.nick})`:                                     "So the call to kv.set has no argument `value`. The object is { user_id",
		`const r = await crm.row(); await kv.set({key: "Dear " + r.nick})`:                                       "So the argument `key` of kv.set has undefined in its place.",
		`const r = await crm.row(); await kv.set({key: r.nick ?? "a"}); await kv.get({key: "a", value: r.nick})`: "",

		// It reads by a key, or from a copy.
		page + `return page.contacts.map(c => ["id", "dueDate"].map(key => c[key]))`:       "Line 2 read `dueDate`, which is undefined: there is no such field in the answer of crm.list on line 1. Did you mean `due_date`?",
		page + `return page.contacts.map(c => ["dueDate", "due_date"].map(key => c[key]))`: "",
		page + `return page["TOTAL".toLowerCase() + "s"]`:                                  "",
		`return (await crm.mixed()).map(x => ["label"].map(key => x[key]))`:                "",
		page + `return page.contacts.map(c => ({...c, n: 1})).map(c => c.dueDate)`:         "Line 2 read `dueDate`, which is undefined: there is no such field in that object. Did you mean `due_date`?",
		page + `return structuredClone(page).Total`:                                        "Did you mean `total`?",
		page + `return page.contacts.map(c => ({...c})).map(c => c.dueDate ?? c.due_date)`: "",
		`return (await crm.mixed()).map(x => ({...x})).map(x => x.label)`:                  "",

		// It relies on a field that has no near one.
		`return (await crm.task()).id`:           "there is no such field in the answer of crm.task on line 1. The object is { gid: string",
		`return (await crm.task()).lastModified`: "The object is { gid: string",
		`const t = await crm.task(); return [t.lastModified ?? 1, t.modifiedBy && t.modifiedBy.name, t.location]`: "",
		`return (await crm.task()).fields.OptedOut`:                                                               "Did you mean `[\"Opted Out\"]`?",
		`const {fields} = await crm.task(); return fields.OptedOut ?? fields["Opted Out"]`:                        "",
		`return (await crm.sql()).count`:                                                                          "It has `rows`. That is a list, whose elements have `count`.",
		`return (await crm.first()).length`:                                                                       "Did you mean `rows.length`? The list is only one page of several.",
		`let c; do c = (await crm.table({c})).nextOffset; while (c)`:                                              "not the last page. Did you mean `offset`?",
		`let c; do c = (await crm.tasks({c})).next_cursor; while (c)`:                                             "not the last page. Did you mean `next_page?.offset`?",
		`if ((await crm.sql()).status !== "success") return 1`:                                                    "Did you mean `Status`? Its values may differ too",
		`const r = await crm.nothing(); if (!r.ok) return 1`:                                                      "That does not mean that the call failed: one that fails throws. Leave out the test.",

		`return (await crm.pull()).sha`:                                                 "head: { sha: string }",
		`return !(await crm.pull()).isDraft`:                                            "Did you mean `draft`?",
		`return !(await crm.pull()).proxy`:                                              "Did you mean `proxied`?",
		`return !(await crm.pull()).assignee`:                                           "Did you mean `assignedTo`?",
		`return !(await crm.odata()).nextLink`:                                          "Did you mean `[\"@odata.nextLink\"]`?",
		`const p = await crm.pull(); await crm.row({filter: {_id: p.id}})`:              "Did you mean `_id`? As it is, the call to crm.row has no argument `filter._id`.",
		`const r = await crm.hits(); return r.hits.length`:                              "Did you mean `r.hits.hits.length` or `r.hits.total.value`? The list is only one page of several.",
		`let n = 0, r; do r = await crm.uncounted({n: n++}); while (n < r.total_count)`: "It has `more`. There are more pages for as long as that is true",
		`return (await crm.pull()).body.includes("invoice")`:                            "It looks like base64",

		`const r = await crm.sql(); return r.count ?? r.rowCount`:                                 "",
		`return {changed: (await crm.task()).lastModified}`:                                       "",
		`const t = await crm.getTask(); if (t.task_id > 1) t.label = "x"; return t.label`:         "",
		`const t = await crm.getTask(), by = {total: "all", ["j" + "smith"]: t}; return by.jsmth`: "",

		// It goes on with a value that is of no use.
		`const r = await crm.row(); await kv.set({key: r.email, value: "it is undefined"})`:                                                 "",
		`await crm.row({n: Number((await crm.row()).email)})`:                                                                               "null in place of NaN in `n`",
		`return (await crm.task()).state !== "Running"`:                                                                                     "Line 1 compared `state` with a text, but it is an object, { name: string }, from the answer of crm.task on line 1.",
		`const t = await crm.task(); return t.state === "Running" || t.state.name === "Running"`:                                            "",
		`return new Date((await crm.task()).modifiedTime) < new Date()`:                                                                     "a Date of `modifiedTime`, which was a text that Date cannot read",
		`return isNaN(new Date((await crm.task()).modifiedTime))`:                                                                           "",
		`return {sums: [Number((await crm.row()).email)]}`:                                                                                  "The result has null in place of NaN in `sums`",
		`await crm.row({[(await crm.row()).email]: Math.max()})`:                                                                            "The arguments of crm.row had null in place of Infinity, which",
		`const t = await crm.task(); await kv.set({key: "is " + t.state})`:                                                                  "Line 1 sent kv.set a text with \"[object Object]\" in it",
		`const t = await crm.task(); await kv.set({key: t.gid + " is undefined"}); await kv.set({key: "NaN"}); await kv.set({key: t.note})`: "",
		`for (const n of [1, 2, 3]) { await kv.set({key: "a"}); await new Promise(r => setTimeout(r, 1)) }`:                                 "Line 1 called kv.set 3 times with the same arguments, and none of those calls failed.",
		`const c = await crm.person(); await kv.set({key: "left " + c.left_at})`:                                                            `sent kv.set a text with "null" in it`,
		`const c = await crm.person(); await kv.set({key: "annulled", value: "is " + JSON.stringify(c)})`:                                   "",
		`const c = await crm.person(); await kv.set({key: "UPDATE t SET at = " + c.left_at})`:                                               "",
		`const c = await crm.person(); await kv.set({key: "at: " + JSON.stringify(c.left_at)})`:                                             "",
		`for (const key of "aba") await kv.set({key})`:                                                                                      "",

		// A null is taken for a date.
		`const c = await crm.person(), d = new Date(c.left_at); return d >= new Date(5) && d < new Date()`:                                                        "",
		`const c = await crm.person(); return [c, c].sort((a, b) => new Date(a.left_at) - new Date(b.left_at)).filter(c => Date.now() - new Date(c.left_at) < 5)`: "",
		`const c = await crm.person(); return new Date(c.left_at) < new Date()`:                                                                                   "Line 1 made a Date of `left_at`, which was null. That is 1 January 1970",
		`return [await crm.person()].map(c => Date.now() - new Date(c.left_at).getTime())`:                                                                        "1 January 1970",
		`const c = await crm.person(), left = new Date(c.left_at); return left > new Date(5)`:                                                                     "",
		`return [await crm.person()].map(c => [c, new Date(c.left_at)]).filter(([c]) => c.left_at !== null)`:                                                      "",
		`const c = await crm.person(), left = new Date(c.left_at); return c.left_at && left < new Date()`:                                                         "",

		// It orders a null, or numbers as texts.
		bills + `return bills.filter(x => x.score < 2)`:                                              "Line 2 compared `score`, which was null. That counts as 0",
		bills + `const {score} = a; return 1 >= score`:                                               "compared `score`, which was null",
		bills + `return bills.filter(x => x.score > 2)`:                                              "",
		bills + `return bills.filter(x => x.score < 2 && x.score !== null)`:                          "",
		bills + `return bills.sort((x, y) => x.score < y.score ? -1 : y.score < x.score ? 1 : 0)`:    "",
		bills + `const most = {n: null}; for (const x of bills) if (x.sum > most.n) most.n = +x.sum`: "",
		bills + `return bills.filter(({score}) => score < 2)`:                                        "compared `score`, which was null",
		bills + `return bills.filter(x => { const s = x.score; return s < 2 })`:                      "compared `score`, which was null",
		bills + `for (const x of bills) { if (x.score <= 0) continue; await kv.get({key: "a"}) }`:    "",
		bills + `let n = 0; for (const x of bills) { if (x.score <= 0 || !x.sum) continue; n++ }`:    "",
		bills + `return bills.filter(x => x.score < 2 && Number.isFinite(x.score))`:                  "",
		bills + `return bills.filter(x => x.score < 5 && x.score > 0)`:                               "",
		bills + `return a.sum > b.sum`:                                                               "Line 2 compared `sum` as a text",
		bills + `return "9" <= b.sum`:                                                                "Line 2 compared `sum` as a text",
		bills + `return [a.day < b.day, a.zip < b.zip, b.sum > "1", a.sum > 9, "9" > "10"]`:          "",

		// It takes a text for a number.
		bills + `return a.sum + 2`:                                                                                  "Line 2 added a number and `sum`, which was a text of digits",
		bills + `return bills.reduce((n, x) => n + (x.sum ?? 0), 0)`:                                                "added a number and `sum`",
		bills + `let n = 0; for (const {sum} of bills) n += sum`:                                                    "added a number and `sum`",
		bills + `return ["0" + b.score, a.day + 1, a.zip + 1, a.sum + " of " + 2, +a.sum + 2, ` + "`${a.sum}${2}`]": "",
		bills + `return bills.filter(x => x.level > 1)`:                                                             "",
		bills + `const {sum} = a; return sum < 19 && sum + 2`:                                                       "added a number and `sum`",
		bills + `return bills.sort((x, y) => x.day - y.day).length`:                                                 "Line 2 did arithmetic on a text that is no number",
		bills + `return [Number(a.day) || 0, isNaN(a.day * 1)]`:                                                     "",
		bills + `return [a.level * 100 || 0, b.day | 0]`:                                                            "",
		bills + `return b.day | 0`:                                                                                  "",
		bills + `const ids = [a.id, "9007199254740997"].map(Number); await crm.row({id: ids[0]})`:                   "a number that line 2 made of a long text of digits",
		bills + `return [a.id, "9007199254740992"].filter(id => Number(id) > 0)`:                                    "",
		bills + `return [Number(a.day)]`:                                                                            "A text that is no number last became NaN on line 2. It is a date, so use Date.parse(…) of it, which gives milliseconds.\n",
		bills + `return [parseInt(b.zip) * a.rate]`:                                                                 "or of 0 / 0. A missing value last became NaN on line 2.\n",
		bills + `await crm.row({id: Number(a.id)})`:                                                                 "The arguments of crm.row had a number that line 2 made of a long text of digits",
		bills + `return [parseInt(a.id, 10)]`:                                                                       "The result has a number that line 2 made",
		bills + `return [Number(a.id) / 1e6, Number(b.id), JSON.parse(a.id)]`:                                       "",

		// It compares with another word for the same, or takes seconds for milliseconds.
		builds + `return builds.filter(b => b.end === "failed")`:                                                     `Line 2 compared ` + "`end`" + ` with "failed", which no answer had there. One had "failure"`,
		builds + `return builds.filter(b => b.end !== "timed_out")`:                                                  `One had "TimedOut"`,
		builds + `return builds.filter(b => b.end === "failed" || b.end === "failure")`:                              "",
		builds + `return builds.filter(b => b.end === "Success" || b.end === "failing")`:                             "",
		builds + `return builds.filter(b => b.end === "failed" || b.end.startsWith("fail"))`:                         "",
		builds + `return builds.map(b => ({end: b.end.toUpperCase()})).filter(b => b.end === "timedout")`:            "",
		builds + `const [b] = builds, d = new Date(b.at); return d.getFullYear() < 1980 ? new Date(b.at * 1000) : d`: "",
		builds + `return [builds[0], builds[0]].sort((a, b) => new Date(a.at) - new Date(b.at)).length`:              "",
		builds + `if (builds[1].end !== "timedout") await kv.set({key: "timedout"})`:                                 "",
		builds + `return new Date(Number(builds[0].at))`:                                                             "a Date of a number in `at`",
		`const day = await crm.rain(); return day.mm.filter((_, i) => day.mm[i] < 1)`:                                "compared an element of `mm`, which was null",
		`const day = await crm.rain(); await kv.set({key: "a", value: day.note.ts})`:                                 "So the call to kv.set has no argument `value`",
		`return [Math.max((await crm.rain()).mm)]`:                                                                   "or of 0 / 0.\n",
		builds + `return new Date(builds[0].at)`:                                                                     "Line 2 made a Date of a number in `at`, and got one early in 1970",
		builds + `return [new Date(builds[0].at * 1000), new Date(2e9)]`:                                             "",

		// What is meant may be in another place.
		`const p = await crm.pull(); return [p.sha + "x"]`:                   "It has `head.sha`, which may be about something else. The object is",
		page + `return page.contacts.map(c => c.owner_login)`:                "Did you mean `owner.login`? Some have null for `owner`, so allow for that.",
		`return (await crm.track()).status`:                                  "and `tracking_status.status`, which may be about something else. The object is { eta: null;",
		`const r = await crm.order(); return r.error || r.success === false`: "",

		// It reads a field of a text.
		`const r = await crm.send(); return r.content ?? ""`:         "That answer is the text itself, so use it as it is.",
		`const {text} = await crm.send(); return [text]`:             "That answer is the text itself",
		`const r = await crm.send(); return r.text ?? r.slice(0, 2)`: "",
		`const r = await crm.send(); return [r.text ?? r, r.error]`:  "",

		`const r = await crm.view(); return r.elements?.length`:                          "That answer is the text itself",
		`const r = await crm.view(), s = await crm.send(); return [r.error, s.ref ?? 1]`: "",

		// A search finds nothing.
		page + "const c = page.contacts.find(c => c.id > 2)\nc.id":            "`c` is undefined. On line 2, `find` found nothing. `page.contacts` is { id: number; due_date: string; owner: { login: string } | null }[]" + fromList + "\n",
		`const r = await crm.row(); r.email.match(/x/)[0]`:                    "is null. On line 1, `match` found nothing. `r` is { user_id: number;",
		`const r = await crm.send(); /x/.exec(r)[0]`:                          "On line 1, `exec` found nothing. `r` is string, from the answer of crm.send on line 1.\n",
		page + `const l = page.contacts[1].owner?.teams.find(x => x); l.name`: "`l` is undefined.\n",
		`const list = [null], first = list.at(0); first.id`:                   "`first` is null. It is what `at` gave on line 1.\n",

		// A built-in throws.
		page + `Object.keys(page.data)`:                                                              "That line read `data`, which is undefined. `page` is " + contactsShape + fromList,
		page + `page.contacts.map(c => new Date(c.dueDate).toISOString())`:                           fromList + " Did you mean `c.due_date`?",
		page + `page.contacts.map(({manager: {id}}) => id)`:                                          "That line read `manager`, which is undefined. The value is { id: number;",
		page + `await Promise.all(page)`:                                                             "Of what that line uses: `page` is " + contactsShape + fromList + " Did you mean `page.contacts`?",
		page + `const [first] = page`:                                                                "Did you mean `page.contacts`?",
		page + "const d = page.data\nawait kv.get({key: Object.keys(d)[0]})":                         "`data` is undefined. `page` is " + contactsShape,
		page + `for (const c of page.contacts) if (JSON.parse(c.due_date)) await kv.get({key: "a"})`: "`c` is { id: number;",
		page + `throw new TypeError("of " + page.total)`:                                             "",
		page + `const n = page.size ?? -1; "a".repeat(n)`:                                            "",

		page + `page.contacts.map(c => ({note: c.note, due: new Date(c.due_date + "x").toISOString()}))`:                     "Of what that line uses: `page.contacts` is",
		page + `for (const c of page.contacts) await kv.get({key: c.note, value: JSON.parse(c.due_date)})`:                   "Of what that line uses: `c` is",
		"let page = await crm.list(); try { await kv.get({key: \"a\"});\nnew Set(page) } finally { page = await crm.row() }": "",
		page + `try { await kv.get({key: page}) } catch {}; await kv.get({key: page.contacts})`:                              "call it for each element",

		`return (await crm.person())["owner.id"]`:                   "Did you mean `owner.id`? That is one field inside another",
		`const t = await crm.task(); return {[t.gid]: {}}[t.login]`: "Line 1 read `login`, which is undefined",
		`return (await crm.pull()).type === "file"`:                 "The object is { number: number;",
		`await kv.get({key: (await crm.row()).user_id})`:            "The argument `key` of kv.get on line 1 is number. Pass string.",

		`try { await kv.set({key: "locked"}) } catch (e) { return e.status === 403 }`:                             "Line 1 read `status` of a call's error, which is undefined",
		`try { await kv.set({key: "locked"}) } catch (e) { return e.status === 403 || /locked/.test(e.message) }`: "",
		`try { throw Error("own") } catch (e) { return e.status === 403 }`:                                        "",

		page + `await crm.tag({tags: page.contacts.map(c => c.due_date)})`: "",

		// It passes an object or a list where the tool takes something else.
		page + `for (const c of page.contacts) await kv.get({key: c})`:                          "The argument `key` of kv.get on line 2 is { id: number; due_date: string; owner: { login: string } }" + fromList + " Pass the part of it",
		page + `await kv.get({key: page.contacts.map(c => c.id)})`:                              "on line 2 is number[]. If the tool takes one at a time",
		page + `await crm.tag({"by-day": {[page.contacts[0].due_date + ".1"]: page.contacts}})`: "The argument `[\"by-day\"].…` of crm.tag on line 2 is { id: number; due_date: string; owner: { login: string } | null }[]" + fromList + " If the tool takes one at a time",
		page + `try { await kv.get({key: page.contacts}) } catch {}`:                            "call it for each element",

		// It fails.
		`for (const n of [1, 2]) try { throw "no" } catch {} throw "no"`:                                                  "",
		page + `page.map(c => c.id)`:                                                                                      "`page` is " + contactsShape + fromList + " Did you mean `page.contacts`?",
		page + `for (const c of page) await kv.set({key: "a"})`:                                                           "Did you mean `page.contacts`?",
		page + `await Promise.all(page.map(c => kv.get({key: c})))`:                                                       "Did you mean `page.contacts`?",
		page + `const rows = page.contact;` + "\nrows.length":                                                             "`rows` is undefined. `page` is " + contactsShape + fromList + " Did you mean `page.contacts`?",
		page + `page.contacts.map(c => c.owner.login)`:                                                                    "`c.owner` is null. `c` is " + contact + fromList + " Decide what an item needs where it is null: ?. gives undefined, which leaves out an argument, but shows in a text unless ?? gives a default.\nIt happened at item 2 of 2 (index 1) in the loop on line 2.",
		page + `for (const c of page.contacts) c.owner.login`:                                                             "item 2 of 2 (index 1) in the loop on line 2",
		page + `for (let i = 0; ; i++) page.contacts[i].id`:                                                               "pass 3 in the loop on line 2",
		page + "for (const c of page.contacts)\n await kv.set({key: c.owner.login})":                                      "item 2 of 2 (`page.contacts[1]`) in the loop on line 2.",
		`const keys = ["a", "locked", "b"]; await Promise.all(keys.map(key => kv.set({key})))`:                            "item 2 of 3 (`keys[1]`)",
		`await Promise.all([...Array(40).keys()].map(async i => { if (i > 4) throw Error(); await kv.get({key: "a"}) }))`: "item 6 of 40 (index 5)",
		`const rows = await crm.none(); rows[0].id`:                                                                       "`rows[0]` is undefined. `rows` is an empty list, from the answer of crm.none",
		`const r = await kv.get({key: "a"}); r.content[0].text`:                                                           "`r` is string, from the answer of kv.get on line 1. An answer is already unwrapped",
		`JSON.parse((await crm.list()).content[0].text)`:                                                                  "already unwrapped",
		`const r = await crm.doc(); r.content.split(",")`:                                                                 "Did you mean `r.contents`?",
		`const r = await crm.report(); for (const row of r) {}`:                                                           "from the answer of crm.report on line 1.\n",
		`let keys = ["a", "locked"]; for (const key of keys) { keys = [1, 2, 3]; await kv.set({key}) }`:                   "item 2 of 2 (index 1)",
		`const price$2 = await crm.getTask(); for (const row of price$2) {}`:                                              "`price$2` is { task_id: number; labels: string[] }, from the answer of crm.getTask on line 1.\n",
		`const r = await crm.page(); r.slice(0, 4)`:                                                                       "Did you mean `r.content`?",
		`const r = await crm.page(); for (const x of r) {}`:                                                               "from the answer of crm.page on line 1.\n",
		`return (await crm.order()).price`:                                                                                "It has `total_price`, which may be about something else.",
		`return (await crm.order()).error`:                                                                                "Did you mean `errors`? It is a list, which may be empty or have several.",
		`return (await crm.order()).id`:                                                                                   "The object is { ppid: number;",
		`return (await crm.order()).pid`:                                                                                  "",
		`const r = await crm.file(); r.replace("a", "b")`:                                                                 "Did you mean `r.content`?",
		`const r = await crm.file(); r.content[0].text.trim()`:                                                            "this `content` is the text itself",
		`return (await crm.file()).content?.[0]?.text`:                                                                    "this `content` is the text itself",
		`const r = await crm.file(); return r.content[0].text ?? r.content`:                                               "",
		page + "const count = (list, other) => list.filter(Boolean).length\ncount(page, [1])":                             "Line 2 is in a function. If it was passed that value, first check the arguments on line 3.",
		`for (const key of ["a", "b", "c"]) await kv.set({key}, {max: 2})`:                                                "item 3 (index 2) in the loop on line 1",
		`const f = async () => [1]; f().map(x => x)`:                                                                      "is Promise. Put await",
	} {
		_, model := hintedModel(t, state.Limits{})
		expectHint(t, model, script, want)
	}
}

// expectHint runs a script, whose hints must have want in them. If that is empty, it must draw none.
func expectHint(t *testing.T, model *callplan.Model, script, want string) {
	t.Helper()
	reply := execute(t, model, script)
	var hints []string
	for line := range strings.Lines(reply.Text) {
		if hint, ok := strings.CutPrefix(line, "Hint: "); ok {
			hints = append(hints, hint)
		}
	}
	if got := strings.Join(hints, ""); !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "SECRET") || reply.Result.Status == callplan.Invalid {
		t.Errorf("%s\nwant %q in:\n%s", script, want, reply.Text)
	}
}

func TestAFailureShowsNoMadeUpName(t *testing.T) {
	for script, want := range map[string]string{
		`return (await crm.list()).map(c => c.id)`:                                        "TypeError: (intermediate value).map is not a function",
		`return (await crm.list()).total.map(c => c.id)`:                                  "TypeError: (intermediate value).total.map is not a function",
		`for (const c of await crm.list()) await kv.get({key: "a"})`:                      "TypeError: (intermediate value) is not iterable",
		`return [...await crm.list()]`:                                                    "TypeError: (intermediate value) is not iterable",
		`await Promise.all((await crm.list()).map(c => crm.row()))`:                       "TypeError: (intermediate value).map is not a function",
		`const r = 1; { const r = await crm.list(); for (const x of r) await crm.row() }`: "TypeError: r is not iterable",
		`const r_2 = await crm.list(); for (const x of r_2) await crm.row()`:              "TypeError: r_2 is not iterable",
		`const s1 = await crm.list(); return s1.map(c => c.id)`:                           "TypeError: s1.map is not a function",
	} {
		_, model := hintedModel(t, state.Limits{})
		if reply := execute(t, model, script); reply.Result.Error == nil || reply.Result.Error.Message != want {
			t.Errorf("%s\nwant %q in:\n%s", script, want, reply.Text)
		}
	}
}

func TestAFailureIsShortAndLeavesItsVariables(t *testing.T) {
	w, model := hintedModel(t, state.Limits{})
	execute(t, model, `const never = 1`)
	text := execute(t, model, `const done = [], page = await crm.list();
		for (let i = 0; i < 41; i++) done.push(await kv.set({key: "k" + i, value: "v".repeat(200)}));
		const never = null.x`).Text
	contains(t, text, "Writes: 41 done.", "and 40 more before it", "still there for your next script, as they were when it stopped: done, page.")
	if w.calls(); len(text) > 700 {
		t.Errorf("the reply takes %d bytes:\n%s", len(text), text)
	}
	contains(t, execute(t, model, `return page.contacts[0].dueDate ?? done.length`).Text, "an earlier script. Did you mean `due_date`?", "Result:\n41")
}

func TestAHintReachesAJobAndNamesAScriptTool(t *testing.T) {
	_, model := hintedModel(t, state.Limits{})
	execute(t, model, `const job = crm.list()`)
	contains(t, execute(t, model, `return (await job).totl`).Text, "the job that line 1 awaits. Did you mean `total`?")
	contains(t, execute(t, model, `if (!job.total) await kv.set({key: "a"})`).Text, "invalid", "1:6 missing-await: `job` holds a call of an earlier script")
	for _, right := range []string{`return job`, `return Promise.all([job])`, `return job.then(page => page.total)`, `if (job) await job`, `return job ? 1 : 0`, `if (!job) await kv.set({key: "a"})`} {
		equal(t, len(execute(t, model, right).Result.Warnings), 0)
	}

	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, contacts), Policy: allow("*"), NoLearning: true, Scripts: []callplan.ScriptTool{
		{Name: "my.ids", Source: "const page = await crm.list();\nreturn input.all ? page.map(c => c.id) : page.totl"},
		{Name: "my.sum", Source: `for (const n of input.numbers) {} return input.dryRun`},
		{Name: "my.safe", Source: `try { return (await crm.list()).none.x } catch { return 0 }`},
		{Name: "my.outer", Source: `return my.ids(input)`},
		{Name: "my.late", Source: `return kv.get({key: "a"}).length`},
	}})
	const whose = " That code is in the script tool my.ids,"
	contains(t, execute(t, e.Model(""), `return my.ids({all: true})`).Text, "Did you mean `page.contacts`?"+whose)
	contains(t, execute(t, e.Model(""), `return my.ids({})`).Text, "Did you mean `total`?"+whose)
	contains(t, execute(t, e.Model(""), `return my.outer({})`).Text, whose)
	contains(t, execute(t, e.Model(""), `return my.sum({number: [1]})`).Text, "TypeError: input.numbers is", "It was passed `number`; pass `numbers`")
	contains(t, execute(t, e.Model(""), `return my.sum({numbers: [], dry_run: true})`).Text, "the arguments that line 1 passes to my.sum. It was passed `dry_run`; pass `dryRun`")
	contains(t, execute(t, e.Model(""), `const r = await my.ids({}, {onError: "skip"}); return $errors.r`).Text, "invalid", "put the call in try and catch")
	equal(t, strings.Contains(execute(t, e.Model(""), `return my.safe({})`).Text, "Hint"), false)
	for _, own := range []string{`return my.ids({all: page.totl.x})`, `if (page.totl.x) await my.ids({})`, `await Promise.all(page.map(x => my.ids({})))`} {
		if text := execute(t, e.Model(""), "const page = await crm.list();"+own).Text; strings.Contains(text, whose) || !strings.Contains(text, "Hint") {
			t.Errorf("the caller's mistake is put down to the script tool:\n%s", text)
		}
	}
	contains(t, strings.Join(e.Warnings(), "\n"), `my.late has a mistake: 1:8 missing-await`)
}

func TestADoneRunWithAMistakeSaysHowNotToWriteTwice(t *testing.T) {
	_, model := hintedModel(t, state.Limits{})
	const script = `await kv.set({key: "a"}); return (await crm.list()).`
	contains(t, execute(t, model, script+"totl").Text, "done", "execute it with mend")
	if text := execute(t, model, script+"total").Text; strings.Contains(text, "mend") {
		t.Error(text)
	}
}

// Following the note again and again must give each part once.
func TestACutResultIsValidAndLeadsToTheRest(t *testing.T) {
	next := regexp.MustCompile(`go on with (return .*)`)
	for _, c := range []struct{ script, part, variable string }{
		{`const rows = Array.from({length: 200}, (_, id) => ({id, note: "é😀\n"})); return rows`, `"id"`, "rows"},
		{`return {rows: Array.from({length: 200}, (_, id) => ({id, pad: "....."})), total: 200}`, `"id"`, "result_"},
		{`return {"a b": [{text: "😀\n\"\u0001#".repeat(200) + "-".repeat(2000)}]}`, "#", "result_"},
		{`return Object.fromEntries(Array.from({length: 200}, (_, i) => ["key number " + i, "#"]))`, "#", "result_"},
		{`return Object.fromEntries(Array.from({length: 400}, (_, i) => ["key number " + i, i % 2 ? "#" : undefined]))`, "#", "result_"},
		{`const input = Array(200).fill("#........."); return input`, "#", "result_"},
		{`const b = Buffer.alloc(1600, 1).fill(77, 1400); return b`, "77", "result_"},
		{`const u = {d: new URL("https://a.example/" + "~..............".repeat(200))}; return u`, "~", "result_"},
		{`const rows = Array(200).fill("#........."); kv.get({key: "a"}).then(() => rows.splice(0, 100)); return rows`, "#", "result_"},
		{`return "😀 a line #\n".repeat(200)`, "#", "result_"},
	} {
		_, model := hintedModel(t, state.Limits{ReplyCharacters: 2000, ReplyLines: 60})
		text, count := execute(t, model, c.script).Text, 0
		contains(t, text, "in the variable "+c.variable)
		for range 20 {
			_, shown, isJSON := strings.Cut(text, "\nResult:\n")
			if isJSON && !json.Valid([]byte(shown)) {
				t.Fatalf("%s gives\n%s", c.script, text)
			}
			count += strings.Count(text[strings.Index(text, "\nResult"):], c.part) // A run's id may have the part too.
			rest := next.FindStringSubmatch(text)
			if rest == nil {
				break
			}
			text = execute(t, model, rest[1]).Text
		}
		if count != 200 {
			t.Errorf("%s: saw %d parts, and last\n%s", c.script, count, text)
		}
	}
}

func TestOnlyTheLastLongResultsAreKept(t *testing.T) {
	_, model := hintedModel(t, state.Limits{ReplyCharacters: 1000})
	first := regexp.MustCompile(`result_\w+`).FindString(execute(t, model, `return "x".repeat(2000)`).Text)
	for range 8 {
		execute(t, model, `return "x".repeat(2000)`)
	}
	contains(t, describe(t, model, first), "only its last 8 long results")
}

// Each case is the scripts of a session, of which one that starts with "mend " mends the run before it.
func TestAReplySaysHowNotToRepeatWhatWasDone(t *testing.T) {
	const set = `await kv.set({key: "a", value: "1"});`
	const loop = `for (let i = 0; i < N; i++) await kv.set({key: "a", value: "" + i});`
	for name, c := range map[string]struct {
		scripts []string
		want    string
	}{
		"a variable was changed":   {[]string{`const all = [1]`, `all.push(2); all.x.y`}, "execute the whole corrected script with mend"},
		"a variable was only read": {[]string{`const all = [1]`, `all.x.y`}, ""},
		"a failed write is caught": {[]string{set + `try { await kv.set({key: "locked"}) } catch {}`}, "execute it with mend"},
		"an error is logged":       {[]string{`async function main() {` + set + `null.x } main().catch(console.error)`}, "execute it with mend"},
		"an error is not awaited":  {[]string{`async function main() {` + set + `null.x } main(); return 1`}, "execute it with mend"},
		"an error is returned":     {[]string{set + `try { null.x } catch (e) { return {error: e.message} }`}, "execute it with mend"},
		"no error is returned":     {[]string{set + `return {errors: [], failed: 0}`}, ""},
		"a mend is refused":        {[]string{set + `null.x`, "mend " + set + `nowhere()`}, "send it again, with mend"},
		"a mend does less":         {[]string{strings.Replace(loop, "N", "5", 1) + `null.x`, "mend " + strings.Replace(loop, "N", "2", 1)}, `also made 3 writes that this script does not make: kv.set {"key":"a","value":"2"}, kv.set`},
		"a mend does it all":       {[]string{set + `null.x`, "mend " + set}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, model := hintedModel(t, state.Limits{})
			var reply callplan.Reply
			for _, script := range c.scripts {
				args := map[string]any{"script": script, "anyway": true}
				if rest, ok := strings.CutPrefix(script, "mend "); ok {
					args["script"], args["mend"] = rest, reply.Result.Run
				}
				reply = model.Call(t.Context(), "execute", must(json.Marshal(args))(t))
			}
			if contains(t, reply.Text, c.want); c.want == "" && strings.Contains(reply.Text, "mend: ") {
				t.Errorf("no mend is needed:\n%s", reply.Text)
			}
		})
	}
}

func TestTheAdviceAtTheLimitOfCallsCanBeFollowed(t *testing.T) {
	w, model := hintedModel(t, state.Limits{Calls: 4})
	send := func(args map[string]any) callplan.Reply {
		args["script"] = `const keys = [..."abcdef"]; for (const key of keys) await kv.set({key})`
		return model.Call(t.Context(), "execute", must(json.Marshal(args))(t))
	}
	first := send(map[string]any{"calls": 2})
	contains(t, first.Text, "item 3 of 6 (`keys[2]`) in the loop on line 1.\n", "the same script with mend", "more calls, up to 4")
	second := send(map[string]any{"calls": 4, "mend": first.Result.Run})
	contains(t, second.Text, "item 5 of 6 (`keys[4]`)", "in a new script, without mend")
	equal(t, []any{len(w.writes()), strings.Contains(second.Text, "mend: ")}, []any{4, false})

	contains(t, execute(t, model, `for (const key of "ab") { await kv.get({key}); await kv.get({key}); await kv.set({key}) }`).Text, "item 2", "may have had some of its calls")

	// Among lanes, no item parts those that are done from the rest.
	lanes := execute(t, model, `await Promise.all([..."abc"].map(async key => { await kv.get({key: "a"}); await kv.set({key}) }))`).Text
	timed := execute(t, model, `const all = [];
		for (const n of [1, 2, 3, 4, 5]) all.push((async () => { await new Promise(ok => setTimeout(ok, 60 - 10 * n)); await kv.set({key: "k" + n}) })());
		await Promise.all(all)`).Text
	// Nor does it in a mend that stops short of the run that it corrects.
	failed := execute(t, model, `for (const key of "wxyz") await kv.set({key}); null.x`).Result.Run
	short := model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{
		"script": `for (const key of "wxyz") { await kv.get({key: "a"}); await kv.set({key}) }`, "mend": failed,
	}))(t)).Text
	contains(t, short, "also made 2 writes that this script did not get to")
	for _, text := range []string{lanes, timed, short} {
		equal(t, []bool{strings.Contains(text, "limit-calls"), strings.Contains(text, "It happened")}, []bool{true, false})
	}
}

func TestAMendNamesTheWritesThatStillStand(t *testing.T) {
	w := newWorld()
	login := tool.Tool{Name: "site.login", Secret: []string{"password"}, Hints: &tool.Hints{}, Handler: answering("", `1`).Handler}
	model := w.engine(t, callplan.Config{Tools: w.tools(t, login), Policy: allow("*")}).Model("")
	failed := execute(t, model, `for (const user of "abcde") await site.login({user, password: "hunter" + 2}); null.x`).Result.Run
	text := model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": `return 1`, "mend": failed}))(t)).Text
	contains(t, text, `5 writes that this script does not make: site.login {"user":"a","password":"[secret]"}, `, "and 2 more. A mend takes nothing back")
	equal(t, strings.Contains(text, "hunter2"), false)
}

// Each would repeat a write or make a wrong one, so it is held back although the schema allows more fields.
func TestAMadeUpFlagCursorOrArgumentHoldsBackAWrite(t *testing.T) {
	w := newWorld()
	list := answering("crm.list", `{"keys": ["a"]}`)
	list.OutputSchema = json.RawMessage(`{"type": "object", "properties": {"keys": {"type": "array"}, "next": {"type": "string"}}}`)
	draft := answering("mail.draft", `{}`)
	draft.Hints, draft.InputSchema = nil, json.RawMessage(`{"type": "object", "properties": {"dry_run": {"type": "boolean"}, "at": {"type": "integer", "description": "Unix seconds"}}}`)
	model := w.engine(t, callplan.Config{Tools: w.tools(t, list, draft), Policy: allow("*")}).Model("")
	for script, code := range map[string]string{
		`for (let i = 0; i < 3; i++) if ((await kv.set({key: "a"})).ok) break`:                      "no-success-flag",
		`await mail.draft({at: Date.now()})`:                                                        "wrong-unit",
		`await mail.draft({dryRun: true})`:                                                          "ignored-argument",
		`let at; do { at = (await crm.list()).next; await kv.set({key: "a"}) } while (at !== null)`: "bad-paging",
	} {
		contains(t, execute(t, model, script).Text, "invalid", code, "anyway")
	}
	equal(t, w.writes(), nil)
}

func TestAWriteWhoseAnswerTellsOfAFailureIsNamed(t *testing.T) {
	const told = `1 write may have failed, by the ` + "`%s`" + ` in the answer, which the script does not read: chat.post {"to":"b","token":"[secret]"}`
	for _, c := range []struct{ answer, script, field string }{
		{`{"ok": false, "error": "no such channel"}`, ``, "ok"},
		{`{"data": null, "errors": [{"message": "no"}]}`, `return r.data`, "errors"},
		{`{"ok": false, "error": "e"}`, `console.error("end"); return {ok: true}`, "ok"},
		{`{"ok": false}`, `if (r.ok === false) return "failed"`, ""},
		{`{"ok": false, "error": "e"}`, `return r.error`, ""},
		{`{"ok": false}`, `return [r]`, ""},
		{`{"errors": [ ], "error": null, "draft": false}`, ``, ""},
		{`{"error": "the last one", "success": true}`, ``, ""},
	} {
		post := tool.Tool{Name: "chat.post", Secret: []string{"token"}, Hints: &tool.Hints{}, Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
			if strings.Contains(string(call.Args), `"b"`) {
				return json.RawMessage(c.answer), nil
			}
			return json.RawMessage(`{"ok": true}`), nil
		}}
		w := newWorld()
		model := w.engine(t, callplan.Config{Tools: w.tools(t, post), Policy: allow("*")}).Model("")
		text := execute(t, model, `let r; for (const to of "ab") r = await chat.post({to, token: "hunter" + 2});`+c.script).Text
		if c.field != "" {
			contains(t, text, "done: run", fmt.Sprintf(told, c.field))
		} else if strings.Contains(text, "may have failed") {
			t.Errorf("%s, then %s:\n%s", c.answer, c.script, text)
		}
	}
}

func TestAJobWhoseAnswerTellsOfAFailureIsNamed(t *testing.T) {
	for answer, isTold := range map[string]bool{`{"ok": false}`: true, `{"error": "no such channel"}`: true, `{"ok": true}`: false} {
		w, post := newWorld(), answering("chat.post", answer)
		post.Hints = &tool.Hints{}
		e := w.engine(t, callplan.Config{Tools: w.tools(t, post), Policy: allow("*")})
		model := e.Model("")
		started := execute(t, model, `chat.post({to: "a"}); return 1`).Result
		equal(t, e.WaitJobs(t.Context()), nil)
		for _, run := range []string{started.Run, started.Jobs[0].Run} {
			text := model.Call(t.Context(), "wait", fmt.Appendf(nil, `{"run": %q}`, run)).Text
			if strings.Contains(text, "It may have failed, by the") != isTold {
				t.Errorf("%s:\n%s", answer, text)
			}
		}
	}
}

func TestAJobAndADryRunTellOfOddArguments(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, contacts), Policy: allow("*"), NoLearning: true})
	const sum = "const sum = Number((await crm.list()).contacts[0].due_date);"
	dry := is(t, callplan.Done)(e.Run(t.Context(), sum+`await crm.list({sum}); await kv.set({key: "a"})`, callplan.Options{DryRun: true}))
	contains(t, fmt.Sprint(dry.Trail), "The arguments of crm.list had null in place of NaN in `sum`")
	dry = is(t, callplan.Done)(e.Run(t.Context(), sum+`await kv.set({key: "is " + sum})`, callplan.Options{DryRun: true}))
	contains(t, fmt.Sprint(dry.Trail), `passed kv.set a text with "NaN" in it`)
	contains(t, execute(t, e.Model(""), sum+`kv.set({key: "is " + sum}); return 1`).Text, `passed kv.set a text with "NaN" in it`)
	equal(t, e.WaitJobs(t.Context()), nil)
}

func TestAHintShowsNoSpellingOfAnInputOrASecret(t *testing.T) {
	w, vault := newWorld(), answering("vault.get", `{"word": "Change-Me"}`)
	vault.Secret = []string{"(answer)"}
	e := w.engine(t, callplan.Config{Tools: w.tools(t, contacts, vault)})
	for _, script := range []string{`await crm.list(); return input.password === "changeme"`, `return (await vault.get()).word === "changeme"`} {
		equal(t, is(t, callplan.Done)(e.Run(t.Context(), script, callplan.Options{Input: []byte(`{"password": "Change-Me"}`)})).Trail, nil)
	}
}

func TestARoundedIDInJSONThatIsTooLongIsOnlyTooLong(t *testing.T) {
	_, model := hintedModel(t, state.Limits{Memory: 8 << 20})
	const id = `const id = Number((await crm.bills()).bills[0].id), long = "x".repeat(2e6);`
	for _, script := range []string{`return [id, long]`, `await crm.row({id, long})`} {
		contains(t, execute(t, model, id+script).Text, "failed", "limit-")
	}
}

func TestTheLimitOfCallsTellsOfRepeatedOnes(t *testing.T) {
	_, model := hintedModel(t, state.Limits{Calls: 30})
	const told = "Line 1 called crm.wrapped 30 times with the same arguments"
	contains(t, execute(t, model, `let at; do at = (await crm.wrapped({})).next_cursor; while (at)`).Text, "limit-", told)
	text := execute(t, model, `for (let n = 0; ; n++) await crm.wrapped({n})`).Text
	equal(t, strings.Contains(text, "limit-") && !strings.Contains(text, "the same arguments"), true)
}

func TestJSONInAFieldIsNotSaidToBeParsed(t *testing.T) {
	_, model := hintedModel(t, state.Limits{})
	text := execute(t, model, `const file = {content: ' {"a": 1}'}; JSON.parse(file)`).Text
	contains(t, text, "parse that field")
	equal(t, strings.Contains(text, "already parsed"), false)
	contains(t, execute(t, model, `JSON.parse({content: "a"})`).Text, "already parsed")
}
