package callplan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/tool"
)

func oddAnswers(t *testing.T, config callplan.Config) *callplan.Engine {
	w := newWorld()
	post := tool.Tool{Name: "crm.post", Hints: &tool.Hints{}, InputSchema: json.RawMessage(`{"type": "object", "properties": {"to": {"type": "string"}, "body": {"type": "string"}}}`),
		Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return json.RawMessage(`null`), nil }}
	config.Policy, config.Tools = allow("*"), w.tools(t, contacts, post,
		answering("crm.rows", `{"rows": [{"id": 1}, {"id": 2}], "next_cursor": "SECRET"}`), answering("crm.last", `{"rows": [1], "next_cursor": null, "total_count": 9}`),
		answering("crm.cart", `{"items": [1], "total": 120, "item_count": 1}`), answering("crm.found", `{"issues": [1], "startAt": 0, "total": 120}`),
		answering("crm.bucket", `{"Name": "b", "IsTruncated": true, "Contents": [1]}`), answering("crm.step", `{"id": 1, "owners": [1], "next": "b"}`),
		answering("crm.byID", `{"u1": {"n": 1}, "u2": {"n": 2}}`), answering("crm.series", `[{"value": [1, "0.9"], "one": [2], "none": []}]`),
		answering("crm.logs", `{"content": [{"type": "text", "text": "{\"hits\": [{\"level\": \"ERROR\"}]}"}], "isError": false}`),
		answering("crm.label", `{"kind": "a", "sale": {"status": "b", "price": 1, "parcel": "c", "tracking_ref": "d"}}`),
		answering("crm.stay", `{"booking": {"reference": "a", "status": "b"}}`), answering("crm.spend", `{"costMicros": 1, "ctr": 2, "cpm": 3}`),
		answering("crm.flag", `{"key": "a", "stages": {"ann": {"on": true}, "bob": {"on": false}}, "email_addresses": [1], "consent": {"active": false}}`),
		answering("crm.listVideos", `{"items": [{"id": 1, "snippet": {"tags": ["a"]}}]}`),
		answering("crm.uncounted", `{"items": [1, 2], "total": 2, "has_more": true}`), answering("crm.unknown", `{"items": [1, 2], "total": -1, "next_cursor": "a"}`),
		answering("crm.all", `{"items": [1, 2], "total": 2, "next_offset": 2}`), answering("crm.scan", `{"keys": [1], "next_cursor": "0"}`),
		answering("crm.scroll", `{"tables": [1], "page_count": 9}`), answering("crm.tenants", `{"tenant_globex": 1, "tenant_acme": 2}`),
		answering("crm.orders", `[{"id": 1, "status": "SECRET"}, {"id": 2, "status": "Refunded"}]`),
		answering("crm.staff", `{"id": 1, "boss": {"id": 2, "name": "SECRET"}, "born": null}`))
	return w.engine(t, config)
}

func TestHintsAboutAFirstPage(t *testing.T) {
	const told = "Line 1 got only the first page of crm.rows: its `next_cursor` tells of more"
	for script, want := range map[string]string{
		`for (const row of (await crm.rows()).rows) await kv.set({key: "a" + row.id})`: told,
		`const {rows} = await crm.rows({q: "a"}); return rows.length`:                  told,
		`const r = await crm.rows(); return (r.rows ?? []).map(row => row.id)`:         told,
		`return (await crm.found()).issues`:                                            "its `total` tells of more",
		`return (await crm.bucket()).Contents`:                                         "its `IsTruncated` tells of more",
		`return (await crm.uncounted()).items`:                                         "its `has_more` tells of more",
		`return (await crm.unknown()).items`:                                           "its `next_cursor` tells of more",
		// These want no more, or know of it.
		`return (await crm.last()).rows`:                                             "",
		`return (await crm.cart()).items`:                                            "",
		`return (await crm.rows({limit: 2})).rows`:                                   "",
		`return (await crm.rows({options: {pageSize: 2}})).rows`:                     "",
		`const args = {limit: 2}; return (await crm.rows(args)).rows`:                "",
		`const r = await crm.rows(); return [r.rows, !!r.next_cursor]`:               "",
		`const r = await crm.rows(); console.log(r.rows.length); return r`:           "",
		`const {rows, ...rest} = await crm.rows(); return [rows, rest]`:              "",
		`const [first] = (await crm.rows()).rows; return first`:                      "",
		`return (await crm.all()).items`:                                             "",
		`return (await crm.scan()).keys`:                                             "",
		`return (await crm.scroll()).tables`:                                         "",
		`return (await crm.step()).owners`:                                           "",
		`return (await crm.rows({sql: "select 1 LIMIT 2"})).rows`:                    "",
		`for (const p of [1, 2]) note((await crm.rows({p})).rows.join())`:            "",
		`for (const row of (await crm.rows()).rows) if (row.id) return row`:          "",
		`const ids = [...(await crm.rows()).rows].map(row => row.id); return ids[0]`: "",
		`return (await crm.rows()).rows[0]`:                                          "",
		`return (await crm.rows()).rows.filter(row => row.id).slice(0, 1)`:           "",
		`const {rows} = await crm.rows(); return rows.find(row => row.id)`:           "",
		`return (await crm.rows()).rows.length > 0`:                                  "",
		`const {rows} = await crm.rows(); throw new Error("" + rows.length)`:         "",
	} {
		expectHint(t, oddAnswers(t, callplan.Config{NoLearning: true}).Model(""), script, want)
	}
}

func TestHintsAboutOddAnswers(t *testing.T) {
	const parsed = "const data = JSON.parse((await crm.logs()).content[0].text);\n"
	for script, want := range map[string]string{
		`const r = await crm.byID(); if (r.length) return 1`:                                              "Object.keys(…).length counts its keys.",
		`const r = await crm.byID(); return r.length ?? Object.values(r).length`:                          "",
		`return (await crm.series()).filter(s => s.value > 0.8)`:                                          "Line 1 compared `value` with a number, but it is (string | number)[], from the answer of crm.series on line 1.",
		`return (await crm.series()).filter(s => s.one > 1 || s.none > 1)`:                                "",
		`const {hits} = await crm.logs(); return hits.length`:                                             "the data is likely in content[0].text",
		`return (await crm.logs()).hits ?? []`:                                                            "the data is likely in content[0].text",
		`return (await crm.logs()).content.filter(line => line.level === "a")`:                            "That is a block of text, and its `text` starts as JSON does",
		`const r = await crm.logs(); return r.hits ?? JSON.parse(r.content[0].text)`:                      "",
		parsed + `return data.length > 0`:                                                                 "Did you mean `data.hits.length`?",
		parsed + `return data.hits.filter(hit => hit.level === "error")`:                                  `One had "ERROR"`,
		parsed + `return data.hits.filter(hit => hit.level === "ERROR")`:                                  "",
		"const c = await crm.staff();\nreturn Date.parse(c.hired) / 1000":                                 "A missing value last became NaN on line 2.",
		parsed + `return (data.results ?? []).filter(hit => hit)`:                                         "Did you mean `data.hits`?",
		parsed + `return (data.results ?? data.hits).filter(hit => hit)`:                                  "",
		"const code = (await crm.stay()).code;\nawait crm.post({body: `Yours is ${code}`})":               "So the argument `body` of crm.post has undefined in its place. The object is { booking: { reference: string; status: string } }.",
		"const code = (await crm.stay()).code;\nif (code) await crm.post({body: `Yours is ${code}`})":     "",
		`return (await crm.spend()).cost`:                                                                 "Did you mean `costMicros`? It is in millionths",
		`const r = await crm.tenants(); return r.map(x => x)`:                                             "`r` is object,",
		`const all = await Promise.all([1, 2].map(n => crm.post({to: "a" + n}))); return all?.ok ? 1 : 0`: "",
		`return (await crm.orders()).filter(o => !o.refunded).length`:                                     "Some have \"Refunded\" for their `status`",
		`return (await crm.orders()).filter(o => o.isRefunded).length`:                                    "Some have \"Refunded\" for their `status`",
		`return (await crm.orders()).filter(o => o.refunded || o.status === "Refunded").length`:           "",
		`return (await crm.orders()).filter(o => !o.archived).length`:                                     "",
		`return (await crm.spend()).cpms`:                                                                 "",
		`return (await crm.flag()).stages.filter(s => s.on)`:                                              "take its Object.entries",
		`const to = (await crm.flag()).email; if (to) return to`:                                          "Did you mean `email_addresses`? It is a list",
		`return (await crm.listVideos()).items.map(v => v.tags)`:                                          "Did you mean `snippet.tags`?",
		`await crm.post({to: (await crm.staff()).born})`:                                                  "do not convert the null.",
		`await crm.post({body: (await crm.list()).contacts})`:                                             "To send all of it as one text, map and join it",
		`const r = await crm.post({}); return r?.ok ? "sent" : "failed"`:                                  "Line 1 tests `ok`, but the answer of crm.post on line 1 was null. That need not mean that the call failed",
		`const r = await crm.post({}); if (!r) return; if (!r?.ok) throw new Error("no")`:                 "",
		`const r = await crm.logs(); return [r.content, r.usage ?? null]`:                                 "",
		`await crm.list(); const box = {tags: [1]}; return box.length > 5`:                                "",
		`const r = await crm.post({}); return r?.ok === false || r?.error`:                                "",
	} {
		expectHint(t, oddAnswers(t, callplan.Config{NoLearning: true}).Model(""), script, want)
	}
}

func TestFindingsAboutOddAnswers(t *testing.T) {
	e := oddAnswers(t, callplan.Config{})
	is(t, callplan.Done)(e.Run(t.Context(), `await crm.byID(); await crm.logs(); await crm.bucket(); await crm.label(); await crm.staff(); await crm.rows(); await crm.flag(); await crm.listVideos()`, callplan.Options{}))
	for script, want := range map[string]string{
		`const r = await crm.byID(); for (let i = 0; i < r.length; i++) note("a")`: "Object.keys(…).length counts its keys",
		`const {hits} = await crm.logs(); return hits.length`:                      "the data is likely in content[0].text",
		`return (await crm.logs()).map(line => line)`:                              "the data is likely in content[0].text",
		`const r = await crm.bucket(); return (r.objects || []).map(o => o)`:       "did you mean `r.Contents`?",
		"return `${(await crm.label()).tracking}`":                                 "it has kind, sale { tracking_ref, status, price, … }",
		"const c = await crm.staff(); return `${c.boss}`":                          "did you mean `c.boss.name` or `c.boss.id`?",
		`const r = await crm.listVideos(); return (r.videos ?? []).map(v => v)`:    "did you mean `r.items`?",
		`const r = await crm.flag(); if (r.consent) await crm.post({})`:            "did you mean `r.consent.active`?",
		`return (await crm.label()).sale.find(x => x)`:                             "read the field that is wanted by its name",
		`const r = await crm.rows(); return r.data.rows`:                           "did you mean `r.rows`? That is, leave out `.data`",
	} {
		warnings := is(t, callplan.Valid)(e.Check(t.Context(), script, callplan.Options{})).Warnings
		if equal(t, len(warnings), 1); len(warnings) > 0 {
			contains(t, fmt.Sprint(script, warnings[0].Hint), want)
		}
	}
}

func TestAnErrorNamesAShortCallbacksParameter(t *testing.T) {
	result := is(t, callplan.Failed)(oddAnswers(t, callplan.Config{}).Run(t.Context(), `(await crm.rows()).rows.filter(row => row.id.trim())`, callplan.Options{}))
	equal(t, result.Error.Message, "TypeError: row.id.trim is not a function")
}

func TestARepairAllowsForAPartThatWasNotAlwaysThere(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, answering("crm.orders", `[{"id": 1, "address": {"city": "a"}, "items": [{"sku": "a", "restartCount": 1}]}, {"id": 2}]`))})
	is(t, callplan.Done)(e.Run(t.Context(), `await crm.orders()`, callplan.Options{}))
	for read, want := range map[string]string{`o.city.length`: "address?.city`", `o.items?.[0]?.restarts > 1`: "`o.items?.[0]?.restartCount`"} {
		checked := is(t, callplan.Valid)(e.Check(t.Context(), `return (await crm.orders()).map(o => `+read+`)`, callplan.Options{}))
		contains(t, fmt.Sprint(checked.Warnings), want)
	}
}
