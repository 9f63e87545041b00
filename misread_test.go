package callplan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// paying gives the write bank.pay, which counts its calls.
func paying(answer string, made *atomic.Int32) tool.Tool {
	return tool.Tool{Name: "bank.pay", Hints: &tool.Hints{}, Handler: func(context.Context, tool.Call) (json.RawMessage, error) {
		made.Add(1)
		return json.RawMessage(answer), nil
	}}
}

func retryingUntil(test string) string {
	return `for (let i = 0; i < 3; i++) { const r = await bank.pay({to: "a"}); if (` + test + `) return "paid" } return "failed"`
}

func retryingSaved(test string) string {
	return strings.Replace(retryingUntil(test), "bank.pay", "tools.my.pay", 1)
}

// savedPay gives the part of the answer that is under the name own, if there is one.
var savedPay = []callplan.ScriptTool{
	{Name: "my.pay", Source: `const r = await bank.pay({}); return typeof r.own == "object" ? {...r.own} : r.own ?? {receipt: r.payment_id}`},
	{Name: "my.retry", Source: retryingUntil(`r.status === "ok"`)},
	{Name: "my.step", Source: `const r = await bank.pay({}); return r.left === 0 ? {finished: true} : {left: r.left}`},
}

const receipt = `{"payment_id": "p", "status": "succeeded"}`

func TestARetryThatComesOfAMisreadAnswerAsks(t *testing.T) {
	const lacks, tookForFailure = "line 1 goes by `%s`, which its answer lacks", "the script took a TypeError in reading such an answer for a failure of the call"
	const otherStatus = "line 1 tests its `%s` for a success that it may tell in another way"
	for _, c := range []struct{ answer, script, why string }{
		{receipt, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{receipt, retryingUntil(`r.paymentId`), fmt.Sprintf(lacks, "paymentId")},
		{receipt, retryingUntil(`r.ok || i === 2`), fmt.Sprintf(lacks, "ok")},
		{`"Paid."`, retryingUntil(`r.success`), fmt.Sprintf(lacks, "success")},
		{`null`, retryingUntil(`r?.ok`), fmt.Sprintf(lacks, "ok")},
		{`{"zorp": {"status": "confirmed"}}`, retryingUntil(`r.status === "confirmed"`), fmt.Sprintf(lacks, "status")},
		{`{"status": "succeeded", "cancel_url": "u", "retry_count": 1}`, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{receipt, `async function pay() { const r = await bank.pay({}); return r.ok } if (!await pay()) await pay()`, fmt.Sprintf(lacks, "ok")},
		{`{"ok": true, "due": "a"}`, retryingUntil(`r.status === "renewed"`), fmt.Sprintf(lacks, "status")},
		{receipt, retryingUntil(`r.id`), fmt.Sprintf(lacks, "id")},
		{receipt, `console.log((await bank.pay({to: "a"})).paymentId); if (!(await bank.pay({to: "a"})).paymentId) return`, fmt.Sprintf(lacks, "paymentId")},
		{receipt, retryingUntil(`r.status === "success"`), "line 1 compares its `status` with a word that it spells otherwise"},
		{receipt, `for (const n of [1, 2]) try { return (await bank.pay({to: "a"})).data.id } catch {}`, tookForFailure},
		{receipt, `for (const n of [1, 2]) try { return JSON.parse((await bank.pay({})).content[0].text) } catch {}`, tookForFailure},
		{receipt, `for (const n of [1, 2]) try { return (await bank.pay({})).message.id } catch {}`, tookForFailure},
		{receipt, `async function pay() { return {fine: (await bank.pay({})).ok} } if (!(await pay()).fine) await pay()`, fmt.Sprintf(lacks, "ok")},
		{`{"id": 1}`, retryingUntil(`"sent" === r.status`), fmt.Sprintf(lacks, "status")},
		{`{"cancel_url": "u", "timeout": 30, "name": "Errol", "code": 482913}`, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{receipt, `let n = 0, r; do r = await bank.pay({to: "a"}); while (!r.confirmation && ++n < 3)`, fmt.Sprintf(lacks, "confirmation")},
		{receipt, retryingUntil(`r.transfer?.id`), fmt.Sprintf(lacks, "transfer")},
		{receipt, `let n = 0, r; do r = await bank.pay({to: "a"}); while (!r.ok && ++n < 3)`, fmt.Sprintf(lacks, "ok")},
		{receipt, `const fine = r => r.ok; if (!fine(await bank.pay({to: "a"}))) await bank.pay({to: "a"})`, fmt.Sprintf(lacks, "ok")},
		{receipt, retryingUntil(`r.status === "ok"`), fmt.Sprintf(otherStatus, "status")},
		{`{"status": "queued"}`, retryingUntil(`"paid" == r.status`), fmt.Sprintf(otherStatus, "status")},
		{`{"statusCode": 201}`, retryingUntil(`r.statusCode === 200`), fmt.Sprintf(otherStatus, "statusCode")},
		{`{"status": 200}`, retryingUntil(`r.status === "ok"`), fmt.Sprintf(otherStatus, "status")},
		{`{"data": {"state": "booked"}}`, retryingUntil(`r.data?.state === "success"`), fmt.Sprintf(otherStatus, "state")},
		{receipt, `let n = 0, r; do r = await bank.pay({to: "a"}); while (r.status !== "ok" && ++n < 3)`, fmt.Sprintf(otherStatus, "status")},
		{receipt, `for (const n of [1, 2]) { const {status} = await bank.pay({}); if (status === "ok") break }`, fmt.Sprintf(otherStatus, "status")},
		{receipt, `const fine = r => r.status === "ok"; if (!fine(await bank.pay({}))) await bank.pay({})`, fmt.Sprintf(otherStatus, "status")},
		{receipt, `async function pay() { return await bank.pay({}) } if ((await pay()).status !== "ok") await pay()`, fmt.Sprintf(otherStatus, "status")},
		{receipt, `async function retry(f) { for (const n of [1, 2]) { const r = await f(); if (r.status === "ok") return r } } await retry(() => bank.pay({}))`, fmt.Sprintf(otherStatus, "status")},
		{receipt, `await Promise.all([1].map(async () => {` + retryingUntil(`r.status === "ok"`) + `}))`, fmt.Sprintf(otherStatus, "status")},
		{`{"status": "success", "errorCode": "NONE"}`, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{`{"own": {"receipt": 1, "errors": []}}`, retryingSaved(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{receipt, `for (const n of [1, 2]) if ((await tools.my.pay({})).ok) return {ok: true}`, fmt.Sprintf(lacks, "ok")},
		{`{"id": "a", "code": "400"}`, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{`{"result": {"failed": []}}`, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{receipt, `await tools.my.retry({})`, fmt.Sprintf(otherStatus, "status")},
		{`{"id": "a", "state": "INSUFFICIENT_DATA"}`, retryingUntil(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{`{"own": "Paid"}`, retryingSaved(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{`{"status": "queued", "own": {"status": "queued"}}`, retryingSaved(`r.status === "ok"`), fmt.Sprintf(otherStatus, "status")},
		{receipt, `let n = 0, r; do r = await tools.my.pay({}); while (!r.ok && ++n < 3)`, fmt.Sprintf(lacks, "ok")},
		{receipt, retryingSaved(`r.ok`), fmt.Sprintf(lacks, "ok")},
		{receipt, retryingSaved(`r.confirmation`), fmt.Sprintf(lacks, "confirmation")},
		{receipt, `if (!(await tools.my.pay({})).success) await tools.my.pay({})`, fmt.Sprintf(lacks, "success")},
		{receipt, `await Promise.all([1].map(async () => {` + retryingUntil(`r.ok`) + `}))`, fmt.Sprintf(lacks, "ok")},
	} {
		t.Run(c.script, func(t *testing.T) {
			w, made := newWorld(), new(atomic.Int32)
			e := w.engine(t, callplan.Config{Tools: w.tools(t, paying(c.answer, made)), Scripts: savedPay, Policy: allow("*")})
			paused := is(t, callplan.Suspended)(e.Run(t.Context(), c.script, callplan.Options{}))
			equal(t, []any{made.Load(), paused.Questions[0].Reason}, []any{int32(1), "this repeats a write that gave no error, and " + c.why})
			equal(t, paused.Questions[0].Remedy, "") // No threshold would help.
		})
	}
}

func TestOtherRepeatsGoOn(t *testing.T) {
	for name, c := range map[string]struct {
		answer, script string
		hints          tool.Hints
		patterns       approve.Patterns
		options        callplan.Options
	}{
		"a flag that is false":         {answer: `{"ok": false}`, script: retryingUntil(`r.ok`)},
		"an error in the answer":       {answer: `{"error": "busy"}`, script: retryingUntil(`r.ok`)},
		"the status of a failure":      {answer: `{"status": 429}`, script: retryingUntil(`r.ok`)},
		"a word of failure":            {answer: `{"status": "rate_limited"}`, script: retryingUntil(`r.ok`)},
		"a message of failure":         {answer: `{"message": "Too Many Requests"}`, script: retryingUntil(`r.id`)},
		"a text of failure":            {answer: `"Error: busy"`, script: retryingUntil(`r.ok`)},
		"a failure further in":         {answer: `{"data": null, "meta": {"status": 503}}`, script: retryingUntil(`r.ok`)},
		"a null that is tested":        {answer: `null`, script: retryingUntil(`r && r.ok`)},
		"a null that throws":           {answer: `null`, script: `for (const n of [1, 2, 3]) try { return (await bank.pay({})).id } catch {}`},
		"a try that has no call":       {answer: receipt, script: `for (const n of [1, 2, 3]) { const r = await bank.pay({}); try { note(r.card.last4) } catch {} }`},
		"a word of another's answer":   {answer: receipt, script: `const a = await crm.get(); if (a.status === "success") return; ` + retryingUntil(`false`)},
		"a status that it knows of":    {answer: `{"status": "later"}`, script: retryingUntil(`r.status === "ok" || r.status !== "later"`)},
		"a status that fails":          {answer: `{"status": "declined"}`, script: retryingUntil(`r.status === "ok"`)},
		"a status that is no success":  {answer: `{"status": "lost"}`, script: retryingUntil(`r.status === "won"`)},
		"a status that is as good":     {answer: `{"status": 201}`, script: retryingUntil(`r.status < 200`)},
		"the status of a read":         {answer: `{"status": "queued"}`, script: `for (const n of [1, 2, 3]) { await bank.pay({}); if ((await crm.get()).status === "ok") break }`},
		"a saved script that fails":    {answer: `{"own": {"error": "x"}}`, script: retryingSaved(`r.ok`)},
		"a saved script's status":      {answer: `{"own": {"note": 1, "outcome": "failed"}, "status": "ok"}`, script: retryingSaved(`r.ok`)},
		"a saved script that goes on":  {answer: `{"left": 1}`, script: `for (const n of [1, 2, 3]) if ((await tools.my.step({})).finished) break`},
		"a code that it knows of":      {answer: `{"status": 201}`, script: `for (const n of [1, 2, 3]) { const r = await bank.pay({}); if (r.status === 200) note("a"); else if (r.status === 201) note("b") }`},
		"a status in another list":     {answer: receipt, script: `const out = []; for (const n of [1, 2, 3]) out.push(await bank.pay({})); return [{status: "a"}].filter(b => b.status === "success")`},
		"a code in quotes":             {answer: `{"status": "503"}`, script: retryingUntil(`r.status === "ok"`)},
		"a status that is only logged": {answer: receipt, script: `for (const n of [1, 2, 3]) console.log((await bank.pay({})).status === "ok")`},
		"a status further in":          {answer: `{"code": 200, "data": {"code": "XK42"}}`, script: retryingUntil(`r.code !== 200`)},
		"a saved script's error":       {answer: receipt, script: retryingSaved(`r.error`)},
		"a code of failure":            {answer: `{"code": -1}`, script: retryingUntil(`r.ok`)},
		"a flag that is only logged":   {answer: receipt, script: `for (const n of [1, 2, 3]) console.log("paid", (await bank.pay({})).ok)`},
		"an answer of no use":          {answer: `{"choices": []}`, script: `for (const n of [1, 2, 3]) try { return (await bank.pay({})).choices[0].text } catch {}`},
		"a part that a success has":    {answer: `{"paid": false}`, script: `for (const n of [1, 2, 3]) try { return (await bank.pay({})).receipt.id } catch {}`},
		"a test for a failure":         {answer: `{"ok": true, "due": "a"}`, script: retryingUntil(`r.status === "failed"`)},
		"a test of what is not there":  {answer: receipt, script: retryingUntil(`r.error`)},
		"a reason to stop early":       {answer: receipt, script: retryingUntil(`r.declined`)},
		"a slip that steers nothing":   {answer: receipt, script: `for (const n of [1, 2, 3]) console.log((await bank.pay({to: "a"})).paymentId)`},
		"a slip in another's answer":   {answer: receipt, script: `if ((await crm.list()).totl) return; ` + retryingUntil(`false`)},
		"other arguments":              {answer: receipt, script: `for (const n of [1, 2, 3]) if ((await bank.pay({n})).ok) break`},
		"a tool that is safe to retry": {answer: receipt, script: retryingUntil(`r.ok`), hints: tool.Hints{Idempotent: true}},
		"the pattern is off":           {answer: receipt, script: retryingUntil(`r.ok`), patterns: approve.Patterns{Repeat: approve.Off}},
		"the tool is exempt":           {answer: receipt, script: retryingUntil(`r.ok`), patterns: approve.Patterns{Exempt: []string{"bank.*"}}},
		"a yes to all":                 {answer: receipt, script: retryingUntil(`r.ok`), options: callplan.Options{Yes: true}},
	} {
		t.Run(name, func(t *testing.T) {
			w, made, policy := newWorld(), new(atomic.Int32), allow("*")
			pay := paying(c.answer, made)
			pay.Hints, policy.Patterns = &c.hints, c.patterns
			is(t, callplan.Done)(w.engine(t, callplan.Config{Tools: w.tools(t, pay, contacts, answering("crm.get", receipt)), Scripts: savedPay, Policy: policy}).Run(t.Context(), c.script, c.options))
			equal(t, made.Load(), 3)
		})
	}
}

func TestAMisreadAnswerOutlastsARestartAndIsMended(t *testing.T) {
	w, made, store := newWorld(), new(atomic.Int32), state.NewMemory()
	restarted := func() *callplan.Engine {
		return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, paying(receipt, made)), Foresight: true})
	}
	run := is(t, callplan.Suspended)(restarted().Run(t.Context(), retryingUntil(`r.ok`), callplan.Options{})).Run
	second := is(t, callplan.Suspended)(restarted().Answer(t.Context(), run, state.Answer{Choice: state.ForRun}))
	contains(t, second.Questions[0].Reason, "this repeats a write")
	declined := is(t, callplan.Failed)(restarted().Answer(t.Context(), run, state.Answer{Choice: state.Deny}))
	contains(t, fmt.Sprint(declined.Trail), "Line 1 read `ok`, which is undefined")

	unchanged := is(t, callplan.Suspended)(restarted().Run(t.Context(), retryingUntil(`r.ok`), callplan.Options{Mend: run}))
	contains(t, unchanged.Questions[0].Reason, "this repeats a write")
	is(t, callplan.Failed)(restarted().Answer(t.Context(), unchanged.Run, state.Answer{Choice: state.Deny}))
	mended := is(t, callplan.Done)(restarted().Run(t.Context(), retryingUntil(`r.payment_id`), callplan.Options{Mend: unchanged.Run}))
	equal(t, []any{string(mended.Output), made.Load()}, []any{`"paid"`, int32(1)})
}

func TestARetryAsksInALongRunToo(t *testing.T) {
	const others = `for (let n = 0; n < 40; n++) await kv.set({key: "k" + n});`
	for _, script := range []string{others + retryingUntil(`r.ok`), `const r = await bank.pay({});` + others + `if (!r.ok) await bank.pay({})`} {
		w, made := newWorld(), new(atomic.Int32)
		is(t, callplan.Suspended)(w.engine(t, callplan.Config{Tools: w.tools(t, paying(receipt, made)), Policy: allow("*")}).Run(t.Context(), script, callplan.Options{}))
		equal(t, []int{int(made.Load()), len(w.writes())}, []int{1, 40})
	}
}

func TestAMadeUpFlagInAJobsAnswerIsToldOf(t *testing.T) {
	w, in := newWorld(), callplan.Options{Session: "s"}
	e := w.engine(t, callplan.Config{Tools: w.tools(t, paying(receipt, new(atomic.Int32))), Policy: allow("*")})
	is(t, callplan.Done)(e.Run(t.Context(), `const job = bank.pay({}); return 1`, in))
	result := is(t, callplan.Done)(e.Run(t.Context(), `const r = await job; return r.ok ? "paid" : "failed"`, in))
	contains(t, fmt.Sprint(result.Trail), "Line 1 read `ok`, which is undefined", "the job that line 1 awaits")
}

func TestALaterScriptThatWouldRetryForWantOfAFlagIsHeldBack(t *testing.T) {
	const payAll = `const answers = [await bank.pay({n: 0}), await bank.pay({n: 1})], [first] = answers, tries = [{ok: true}, {}], notes = [{n: 1}], errors = [{n: 1, error: "busy"}]`
	for script, isHeld := range map[string]bool{
		`if (!first.ok) await bank.pay({n: 0})`:                                       true,
		`for (const [n, r] of answers.entries()) if (!r.success) await bank.pay({n})`: true,
		`for (const r of answers.filter(r => !r.ok)) await bank.pay({})`:              true,
		`if (!first.ok) { await bank.pay({n: 0}); return {ok: false} }`:               true,
		`for (const r of errors.filter(r => !r.ok)) await kv.set({key: "a"})`:         false,
		`if (first.ok === false) await bank.pay({n: 0})`:                              false,
		`for (const t of tries) if (!t.ok) await kv.set({key: "a"})`:                  false,
		`for (const x of notes) if (!x.ok) { await kv.set({key: "a"}); x.ok = true }`: false,
	} {
		t.Run(script, func(t *testing.T) {
			w, made := newWorld(), new(atomic.Int32)
			model := w.engine(t, callplan.Config{Tools: w.tools(t, paying(receipt, made)), Policy: allow("*")}).Model("s")
			execute(t, model, payAll)
			reply := execute(t, model, script)
			equal(t, []any{strings.Contains(reply.Text, "no-success-flag"), reply.IsError, made.Load()}, []any{isHeld, isHeld, int32(2)})
		})
	}
	checked := is(t, callplan.Valid)(newWorld().engine(t, callplan.Config{}).Check(t.Context(), `if (!input.ok) await kv.set({key: "a"})`, callplan.Options{Input: json.RawMessage(`{"n": 1}`)}))
	equal(t, checked.Warnings, nil)
}

func TestOnlyALoopThatSendsTheSameIsToldThatItWantsAField(t *testing.T) {
	const leave = `if (r.confirmation) break`
	for script, isTold := range map[string]bool{
		`for (const to of ["a"]) for (let i = 0; i < 2; i++) { const r = await bank.pay({to}); ` + leave + ` }`: true,
		`for (const to of ["a", "b"]) { const r = await bank.pay({to}); ` + leave + ` }`:                        false,
		`for (let i = 0; i < 2; i++) { const r = await bank.pay({i}); ` + leave + ` }`:                          false,
		`let n = 0; while (n++ < 2) { const to = "a" + n, r = await bank.pay({to}); ` + leave + ` }`:            false,
		`let n = 0; while (n++ < 2) { const r = await bank.pay({n}); ` + leave + ` }`:                           false,
	} {
		w := newWorld()
		result := is(t, callplan.Done)(w.engine(t, callplan.Config{Tools: w.tools(t, paying(receipt, new(atomic.Int32)))}).Run(t.Context(), script, withYes))
		if strings.Contains(fmt.Sprint(result.Trail), "for want of that field") != isTold {
			t.Errorf("%s: %v", script, result.Trail)
		}
	}
}

func TestADeclinedRetryTellsOfTheStatusThatWasGuessed(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{Tools: w.tools(t, paying(receipt, new(atomic.Int32))), Policy: allow("*")})
	run := is(t, callplan.Suspended)(e.Run(t.Context(), retryingUntil(`r.status === "ok"`), callplan.Options{})).Run
	declined := is(t, callplan.Failed)(e.Answer(t.Context(), run, state.Answer{Choice: state.Deny}))
	contains(t, fmt.Sprint(declined.Trail), "Line 1 tests `status` for a success")
}
