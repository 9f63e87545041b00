package callplan_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/tool"
)

// A hint must cover what would go wrong next if it were followed to the letter.
func TestHintsLookPastTheirOwnRepair(t *testing.T) {
	const staff, rows = "const {staff} = await hr.staff();\n", "const rows = await hr.sheet();\n"
	for script, want := range map[string]string{
		staff + `return staff.filter(e => e.pay_rate > 80000)`:                                        "Did you mean `payRate`? That is a text, and no number. If it is an amount, take out its unit",
		staff + `return staff.filter(e => e.balance < 100)`:                                           "Did you mean `balances`? It is { current: number }, so take the part",
		staff + `return staff.filter(e => e.last_seen < 5)`:                                           "Did you mean `lastSeen`? Some have null for `lastSeen`",
		staff + `return staff.filter(e => new Date(e.lastSeenAt) < new Date())`:                       "Some have null for `lastSeen`",
		staff + `return staff.filter(e => new Date(e.lastSeen * 1e3) < new Date())`:                   "made a Date of `lastSeen`, which was null",
		staff + `return staff.map(e => e.lastSeen && new Date(e.lastSeen * 1e3))`:                     "",
		staff + `return staff.map(e => new Date(e.none * 1e3))`:                                       "",
		staff + `return staff.filter(e => e.payRate > 80000)`:                                         "Line 2 compared a number with a text that is not one, which never holds. If it is an amount",
		staff + `return staff.filter(e => Date.now() > e.hired)`:                                      "which never holds. It is a date, so use Date.parse",
		staff + `return staff.filter(e => e.rank > 2)`:                                                "",
		staff + `return staff.filter(e => !isNaN(e.payRate) || e.payRate > 1)`:                        "",
		staff + `return staff.sort((a, b) => a.rank - b.rank).length`:                                 "It has no digits: pass over such items or, if it is a rank",
		staff + `return staff.map(e => Number(e.payRate))`:                                            "since parseFloat stops at those",
		staff + `return staff.map(e => parseFloat(e.payRate))`:                                        "only as far as its comma",
		staff + `return staff.map(e => parseInt(e.payRate))`:                                          "only as far as its comma",
		staff + `return staff.map(e => parseFloat(e.payRate.replaceAll(",", "")))`:                    "",
		staff + `return staff.map(e => parseInt(e.desk))`:                                             "",
		staff + `return staff.reduce((sum, e) => sum + e.load[1], 0)`:                                 "added a number and an element of `load`",
		staff + `return staff.filter(e => e.tags.length === 0)`:                                       "give it a default with ??, such as []",
		staff + `return staff.map(e => e.tags.map(tag => tag))`:                                       "give it a default with ??, such as []",
		staff + `return staff.filter(e => !e.refunded)`:                                               "Did you mean `refunded_money`? It is a sum of money",
		staff + `await hr.text({to: staff[1].phone})`:                                                 "pass over the item or use a default that makes sense, since the tool needs one",
		staff + `await hr.text({to: "a", from: staff[1].phone})`:                                      "leave out the argument where that is optional",
		staff + `await hr.text({to: String(staff[0].id + 1)})`:                                        "The arguments of hr.text had a large integer that line 2 has rounded",
		staff + `await hr.text({to: String(BigInt(staff[0].id) + 1n)})`:                               "",
		staff + `return staff.sort((a, b) => b.id - a.id)[0].id`:                                      "",
		`const n = await hr.count(); return n + 1`:                                                    "added a number and the answer of hr.count",
		`const n = await hr.count(); return Number(n) + 1`:                                            "",
		`return (await hr.records()).result.length`:                                                   "its `result_info.total_pages` tells of more",
		`return (await hr.send({})).status === "sent" ? 1 : 0`:                                        "Line 1 tests `status` for a success, and hr.send gave something else there each time.",
		`return ["sent", "queued"].includes((await hr.send({})).status)`:                              "",
		`return (await hr.post({})).status === 200`:                                                   "hr.post gave 204 there each time. That need not mean that its calls failed, since most that do throw. Any code from 200 to 299 is a success.",
		`for (const n of [1, 2]) if ((await hr.charge({})).charge.status === "success") break`:        "",
		`for (const n of [1, 2]) if ((await hr.refund({})).status === "refunded") break`:              "2 times with the same arguments, and none of those calls threw",
		`try { await hr.block({}) } catch (e) { return e.errorCode } return 1`:                        "1 write may have failed",
		`for (const n of [1, 2]) await hr.send({})`:                                                   "called hr.send 2 times",
		`await hr.batch({}); return 1`:                                                                "by the `Failed` in the answer",
		`return (await hr.batch({})).Failed.length`:                                                   "",
		`const stats = {failed: 0}; try { await hr.block({}) } catch { stats.failed++ } return stats`: "1 write may have failed, by the `ok`",
		`return (await hr.block({})).error_code === 403`:                                              "",
		staff + `return staff.map(e => e.skills[0].name)`:                                             "Decide what an item needs where it is empty",
		staff + `return staff.filter(e => e.lastSeen && e.lastSeen < Date.now() - 864e5)`:             "Line 2 took `lastSeen`, which looks like a time in seconds, together with one in milliseconds. Multiply it by 1000.",
		staff + `return Date.now() - staff[0].lastSeen`:                                               "looks like a time in seconds",
		staff + `return Date.now() / 1000 > staff[0].joined`:                                          "`joined`, which looks like a time in milliseconds, together with one in seconds. Divide it by 1000.",
		staff + `return staff[0].lastSeen * 1000 < Date.now() && staff[0].joined < Date.now()`:        "",
		staff + `return staff[0].lastSeen < 3e12`:                                                     "",
		rows + `return rows.filter(r => r[0] === "true")`:                                             "Line 2 compared `r[0]` with \"true\", which no answer had there. One had \"TRUE\"",
		rows + `return rows.filter(r => r[0] === "TRUE" || r[0] === "true")`:                          "",
		rows + `return rows.filter(r => r[1] < r[2])`:                                                 "compared `r[1]` as a text",
		rows + `return rows.filter(r => r[3] < Date.now())`:                                           "so make a Date of it. Date takes the first number for the month",
		rows + `return rows.filter(r => new Date(r[3]) < new Date())`:                                 "made a Date of `r[3]`, which was a text that Date cannot read. Such a date is neither before nor after any other. Date takes the first",
		rows + `return rows.filter(r => r[4] > 1)`:                                                    "which never holds. If it is an amount",
		staff + `return Date.now() - new Date(staff[0].left)`:                                         "A missing value last became NaN on line 2.",
		`const file = await hr.file(); return JSON.parse(file.content)`:                               "Its `content` looks like base64",
		`return (await hr.ids()).filter(id => id > 0)`:                                                "",
		rows + `return rows.reduce((sum, r) => sum + r[1], 0)`:                                        "added a number and `r[1]`",
		`return (await hr.send({})).status === "failed"`:                                              "",
	} {
		expectHint(t, staffed(t, callplan.Config{NoLearning: true}).Model(""), script, want)
	}
}

func staffed(t *testing.T, config callplan.Config) *callplan.Engine {
	writing := func(name, answer string) tool.Tool {
		write := answering(name, answer)
		write.Hints = &tool.Hints{}
		return write
	}
	text, now := writing("hr.text", `{}`), time.Now()
	text.InputSchema = json.RawMessage(`{"type": "object", "required": ["to"], "properties": {"to": {"type": "string"}, "from": {"type": "string"}}}`)
	w := newWorld()
	config.Policy, config.Tools = allow("*"), w.tools(t, text, writing("hr.send", `{"status": "queued"}`), writing("hr.post", `{"status": 204}`),
		writing("hr.refund", `{"id": "r", "status": "cancelled"}`), writing("hr.charge", `{"charge": {"status": "failure"}}`), writing("hr.batch", `{"Successful": [], "Failed": [{"Id": "a"}]}`), writing("hr.block", `{"ok": false, "error_code": 403}`),
		answering("hr.file", `{"content": "eyJuYW1lIjoid2ViIn0="}`), answering("hr.ids", `[9007199254740993, 9007199254740992]`), answering("hr.sheet", `[["TRUE", "9", "10", "28/12/2026", "1.20.30"]]`), answering("hr.count", `"41"`),
		answering("hr.records", `{"success": true, "errors": [], "messages": [], "result": [1], "result_info": {"page": 1, "total_pages": 2}}`),
		answering("hr.staff", fmt.Sprintf(`{"staff": [
			{"id": 1874512345678901377, "payRate": "85,000.00 USD", "balances": {"current": 1}, "lastSeen": %d, "joined": %d, "skills": [], "hired": "2020-01-02", "rank": "high",
				"desk": "12,5", "load": [1, "0.5"], "tags": ["a"], "phone": "1", "none": 0, "refunded_money": {"amount": 1}},
			{"id": 1874512345678901376, "payRate": "90,000.00 USD", "balances": {"current": 1}, "lastSeen": null, "hired": "2021-01-02", "rank": "low",
				"desk": "3,4567", "load": [1, "0.5"], "tags": null, "phone": null, "none": 0}]}`, now.Unix(), now.UnixMilli())))
	return w.engine(t, config)
}

func TestAFindingTellsWhyASearchFoundNothing(t *testing.T) {
	reply := execute(t, staffed(t, callplan.Config{}).Model(""), `const {staff} = await hr.staff(); return staff.find(e => e.badge === 7).rank`)
	contains(t, reply.Text, "`find` found nothing", `has no field "badge"`)
}

func TestTheGreatestOfLargeIntegersKeepsItsDigits(t *testing.T) {
	const script = `const ids = (await hr.staff()).staff.map(e => e.id); return [Math.max(...ids), Math.min(...ids), Math.min(7, ...ids), Math.max(NaN, ...ids), Math.max(ids[0], 1874512345678901504)]`
	done := is(t, callplan.Done)(staffed(t, callplan.Config{}).Run(t.Context(), script, callplan.Options{}))
	equal(t, string(done.Output), `[1874512345678901377,1874512345678901376,7,null,1874512345678901500]`)
}

func TestAFieldOfAnotherStateIsNoFinding(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, answering("db.poll", `{"Status": {"State": "RUNNING"}}`))})
	is(t, callplan.Done)(e.Run(t.Context(), `await db.poll()`, callplan.Options{}))
	for script, want := range map[string]int{
		`const q = await db.poll(); if (q.Status.State === "SUCCEEDED") return q.Rows`: 0,
		`const q = await db.poll(); note(q.Status.State); return q.Rows`:               1,
	} {
		equal(t, len(is(t, callplan.Valid)(e.Check(t.Context(), script, callplan.Options{})).Warnings), want)
	}
}

func TestARepairKeepsTheScriptsOptionalChain(t *testing.T) {
	for schema, want := range map[string]string{``: "`p.paging?.next.after`?]", `{"properties": {"after": {}}}`: "`p.paging?.next?.after`?]"} {
		w, deals := newWorld(), answering("crm.deals", `{"results": [1], "paging": {"next": {"after": "a"}}}`)
		deals.InputSchema = json.RawMessage(schema)
		e := w.engine(t, callplan.Config{Tools: w.tools(t, deals)})
		is(t, callplan.Done)(e.Run(t.Context(), `await crm.deals()`, callplan.Options{}))
		const script = `let after; do { const p = await crm.deals({after}); after = p.paging?.after } while (after)`
		contains(t, fmt.Sprint(is(t, callplan.Valid)(e.Check(t.Context(), script, callplan.Options{})).Warnings), want)
	}
}
