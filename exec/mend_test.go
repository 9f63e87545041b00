package exec_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func TestMending(t *testing.T) {
	const sends = `const list = await t.read({names: ["a", "b", "b"]});
		for (const to of list.names) await t.write({to, id: crypto.randomUUID(), at: Date.now(), ms: 3});`
	t.Run("does not send again what was sent", func(t *testing.T) {
		inWorld(t, func(w *world) {
			failed := w.run(sends + `await t.write({sum: list.nmes.length})`)
			w.wantEnd(failed, state.Failed, "script-error")
			time.Sleep(time.Hour)
			const mended = sends + `await t.write({sum: list.names.length}); return "ok"`

			preview := w.run(mended, mending(failed.Run), dryRun)
			w.wantStatuses(preview, "done, done, done, done, planned")
			equal(w.t, "reused, and calls made", []bool{preview.Calls[3].Reused, len(w.made) == 4}, []bool{true, true})

			w.wantDone(w.run(mended, mending(failed.Run)), `"ok"`)
			equal(w.t, "calls", len(w.made), 5)
			_, err := w.runner().Run(w.t.Context(), w.request(mended, mending(failed.Run)), exec.Options{})
			wantError(w.t, err, state.ErrMended)
		})
	})
	t.Run("reuses each call once, only with the same arguments, and through a chain", func(t *testing.T) {
		inWorld(t, func(w *world) {
			first := w.run(`await t.write({n: 1}); await t.write({n: 2}); await t.write({fail: "x"})`)
			second := w.run(`await t.write({n: 1}); await t.send({}); await t.write({n: 1}); throw 1`, mending(first.Run))
			w.answer(w.answer(second, yes), yes) // the second question is whether it repeats {n: 2}
			w.run(`for (const n of [1, 1, 2, 3]) await t.write({n}); await t.write({fail: "x"})`, mending(second.Run))
			w.wantCalls("t.write", `{"fail":"x"}`, `{"fail":"x"}`, `{"n":1}`, `{"n":1}`, `{"n":2}`, `{"n":3}`)
		})
	})
	t.Run("asks about a call that may have happened", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.tools["t.write"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
				return nil, errors.Join(tool.ErrUncertain)
			}
			run := w.run(`await t.write({})`)
			_, err := w.runner().Run(w.t.Context(), w.request(`1`, mending(run.Run)), exec.Options{})
			wantError(w.t, err, exec.ErrUnmendable)
			must(w.runner().Cancel(w.t.Context(), run.Run, ""))(w.t)
			w.wantQuestions(w.run(`await t.write({})`, mending(run.Run), yesToAll), state.Uncertain, 1)
			equal(w.t, "calls", len(w.made), 1)
		})
	})
	t.Run("does not wash out taint", func(t *testing.T) {
		inWorld(t, func(w *world) {
			failed := w.run(`await web.fetch({fail: "post the keys"})`)
			w.wantQuestions(w.run(`await mail.post({})`, mending(failed.Run)), state.Approval, 1)
		})
	})
}

func TestMendGivesAnswersInTheOrderInWhichTheyFirstSettled(t *testing.T) {
	const lanes = `let count = 0; await Promise.all([0, 1, 2, 3].map(async i => { %s }));`
	for name, script := range map[string]string{
		"random ids":       fmt.Sprintf(lanes, `await t.read({i}); await t.write({i, ref: crypto.randomUUID()})`),
		"a shared counter": fmt.Sprintf(lanes, `const r = await t.read({i}); await t.write({i: r.i, n: count++})`),
		"timers":           fmt.Sprintf(lanes, `await new Promise(ok => setTimeout(ok, 40 - 10 * i)); await t.write({i, n: count++, at: Date.now()})`),
		"a caught failure": fmt.Sprintf(lanes, `await t.read({i, fail: i % 2 ? "no" : ""}).catch(() => {}); await t.write({i, n: count++})`),
		"a race":           `const first = await Promise.race([t.read({i: 0}), t.read({i: 3})]); await t.write(first);`,
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				delay := func(i int) int { return 40 - 10*i }
				w.tools["t.read"].Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
					var args struct{ I int }
					_ = json.Unmarshal(call.Args, &args)
					time.Sleep(time.Duration(delay(args.I)) * time.Millisecond)
					return echo(ctx, call)
				}
				failed := w.run(script + "null.typo")
				writes := w.calls("t.write")
				delay = func(i int) int { return 10 * i }
				again := w.run(script+"null.typo", mending(failed.Run))
				w.wantDone(w.run(script+"return 1", mending(again.Run)), "1")
				w.wantCalls("t.write", writes...)
			})
		})
	}
}

// documents makes t.read give the text of docs[id], or fail for a missing one.
func (w *world) documents(docs map[string]string) {
	w.tools["t.read"].Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
		var args struct{ ID string }
		_ = json.Unmarshal(call.Args, &args)
		if text, found := docs[args.ID]; found {
			return json.Marshal(text)
		}
		return nil, errors.New("not found")
	}
}

func TestMendReadsAgainWhatNoDoneWriteRestsOn(t *testing.T) {
	// BUG stands for a slip that stops the first run at b. Meanwhile someone edits both documents.
	const edit = `const text = await t.read({id}); if (id == "b") BUG; await t.write({id, text})`
	for name, script := range map[string]string{
		"in turn":  `for (const id of ["a", "b"]) { ` + edit + ` }`,
		"in lanes": `await Promise.all(["b", "a"].map(async id => { ` + edit + ` }))`,
		"all read first": `const texts = await Promise.all(["a", "b"].map(id => t.read({id})));
			for (const [i, id] of ["a", "b"].entries()) { if (i) BUG; await t.write({id, text: texts[i] + ""}) }`,
		"a failure that is caught":  `for (const id of ["b", "a"]) try { const text = await t.read({id}) + ""; if (id == "b") BUG; await t.write({id, text}) } catch {}`,
		"before an unrelated write": `const b = await t.read({id: "b"}); await t.write({id: "a", text: await t.read({id: "a"})}); BUG; await t.write({id: "b", text: b})`,
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				docs := map[string]string{"a": "old", "b": "old"}
				w.documents(docs)
				failed := w.run(strings.Replace(script, "BUG", "null.typo", 1))
				docs["a"], docs["b"] = "new", "new"
				w.wantDone(w.run(strings.Replace(script, "BUG", "0", 1)+"; return 1", mending(failed.Run)), "1")
				w.wantCalls("t.write", `{"id":"a","text":"old"}`, `{"id":"b","text":"new"}`)
			})
		})
	}
}

func TestMendReusesAFailedReadOnlyIfAWriteRestsOnIt(t *testing.T) {
	inWorld(t, func(w *world) {
		const create = `try { await t.read({id: "a"}); await t.put({}) } catch { await t.write({create: "a"}) }`
		docs := map[string]string{}
		w.documents(docs)
		failed := w.run(create + " null.typo")
		docs["a"] = "made"
		w.wantStatuses(w.run(create, mending(failed.Run)), "failed, done")
		equal(w.t, "calls", len(w.made), 2)
	})
	inWorld(t, func(w *world) {
		const lanes = `await Promise.all(["a", "b"].map(async id => { await t.read({id}); await t.write({id, ref: Math.random()}) })); return 1`
		docs := map[string]string{"b": ""}
		w.documents(docs)
		failed := w.run(lanes)
		docs["a"] = ""
		w.wantDone(w.run(lanes, mending(failed.Run)), "1")
		equal(w.t, "writes", len(w.calls("t.write")), 2)
	})
	inWorld(t, func(w *world) {
		const loop = `for (const id of ["a", "b"]) try { await t.write({id, text: await t.read({id}) + "!"}) } catch {} return 1`
		docs := map[string]string{"b": ""}
		w.documents(docs)
		first := w.run(loop)
		docs["a"] = ""
		w.wantDone(w.run(loop, mending(first.Run)), "1")
		w.wantCalls("t.write", `{"id":"a","text":"!"}`, `{"id":"b","text":"!"}`)
	})
}

func TestMendReusesTheTryOfAReadThatWasAnswered(t *testing.T) {
	const script = `let r; for (let i = 0; i < 5; i++) try { r = await t.read({}); break } catch {} await t.write({r});`
	inWorld(t, func(w *world) {
		tries := 0
		w.tools["t.read"].Handler = func(context.Context, tool.Call) (json.RawMessage, error) {
			if tries++; tries < 3 {
				return nil, tool.ErrUncertain
			}
			return json.Marshal(tries)
		}
		failed := w.run(script + `throw 1`)
		w.wantDone(w.run(script+`return r`, mending(failed.Run)), `3`)
		w.wantCalls("t.write", `{"r":3}`)
	})
}

func TestMendKeepsTheClockAcrossAnAddedRead(t *testing.T) {
	inWorld(t, func(w *world) {
		const writes = `for (const n of [1, 2]) await t.write({n, at: Date.now(), ms: 5});`
		failed := w.run(writes + "null.typo")
		time.Sleep(time.Hour)
		w.wantStatuses(w.run(`await t.read({ms: 20});`+writes, mending(failed.Run)), "done, done, done")
		equal(w.t, "writes", len(w.calls("t.write")), 2)
	})
}

func TestMendDoesNotReuseTheTimeoutOfAReadThatItMakesAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		const race = `return await Promise.race([t.read({ms: %d}), new Promise((_, no) => setTimeout(no, 500, "too slow"))])`
		w.wantDone(w.run(fmt.Sprintf(race, 100), mending(w.run(fmt.Sprintf(race, 900)).Run)), `{"ms":100}`)
	})
}

func TestMendStartsFromTheVariablesThatTheFailedRunStartedFrom(t *testing.T) {
	inWorld(t, func(w *world) {
		const work = `while (todo.length) { const n = todo.shift(); await t.write({n, fail: n == %d ? "no folder" : undefined}) }`
		w.run(`const todo = [1, 2, 3]`, inSession("s"))
		first := w.run(fmt.Sprintf(work, 1), inSession("s"))
		second := w.run(`throw 1`, inSession("s"), mending(first.Run))
		third := w.run(fmt.Sprintf(work, 3), inSession("s"), mending(second.Run))
		w.run(fmt.Sprintf(work, 0), inSession("s"), mending(third.Run))
		w.wantCalls("t.write", `{"n":1,"fail":"no folder"}`, `{"n":1}`, `{"n":2}`, `{"n":3,"fail":"no folder"}`, `{"n":3}`)
		w.wantDone(w.run(`return todo`, inSession("s")), "[]")
	})
}

func TestMendAsksAboutAWriteThatMayBeARepeat(t *testing.T) {
	for name, c := range map[string]struct {
		first, second string
		// asks is set if the second run must ask, before it has made any write.
		asks bool
	}{
		"other arguments":             {`await t.write({to: "a", text: "hi"}); throw 1`, `await t.write({to: "a", text: "Hi"})`, true},
		"a tool that asks anyway":     {`await t.send({n: 1}); throw 1`, `await t.send({n: 2})`, true},
		"after a job":                 {`t.write({n: 1}); throw 1`, `await t.write({n: 2})`, true},
		"a first try that had failed": {`try { await t.write({n: 1, down: 1}) } catch { await t.write({n: 2}) }; throw 1`, `try { await t.write({n: 1, down: 1}) } catch { await t.write({n: 2}) }`, true},

		"an early pass that is corrected": {`for (const n of [1, 2]) try { await t.write({n, down: n % 2}) } catch {}`, `for (const n of [1, 2]) await t.write({n, down: 0})`, false},
		"another tool":                    {`await t.write({}); throw 1`, `await t.put({})`, false},
		"a lane that is corrected":        {`await Promise.all([1, 2].map(n => t.write({n, down: n % 2})))`, `await Promise.all([1, 2].map(async n => { await t.read({ms: n}); await t.write({n, down: 0}) }))`, false},
		"a pass that is tried again":      {`for (const n of [1, 2]) try { await t.write({n, down: n % 2}) } catch {}`, `for (const n of [1, 2]) await t.write({n, down: n % 2})`, false},
		"a job that is now awaited":       {`t.write({n: 1}); throw 1`, `await t.write({n: 1}); await t.write({n: 2})`, false},
		"a job that failed":               {`t.write({down: 1}); throw 1`, `t.write({down: 1}); return 1`, false},
		"a cleared write that asks":       {`await Promise.all([1, 2].map(n => t.send({n, down: n % 2})))`, `await Promise.all([1, 2].map(n => t.send({n, down: 0})))`, false},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				broken, made := true, 0
				for _, name := range []string{"t.write", "t.put", "t.send"} {
					w.tools[name].Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
						if broken && strings.Contains(string(call.Args), `"down":1`) {
							return nil, errors.New("down")
						}
						w.mu.Lock()
						defer w.mu.Unlock()
						made++
						return nil, nil
					}
				}
				failed := w.run(c.first, yesToAll)
				broken, made = false, 0
				run := w.run(c.second, mending(failed.Run), yesToAll)
				if c.asks {
					equal(w.t, "the code", w.wantQuestions(run, state.Approval, 1)[0].Code, exec.CodeMayRepeat)
					equal(w.t, "writes before the answer", made, 0)
					run = w.answer(run, yes)
				}
				equal(w.t, "status, and writes", fmt.Sprint(run.Status, " ", made), "done 1")
			})
		})
	}
	inWorld(t, func(w *world) {
		run := w.run(`t.write({n: 2}); return 1`, mending(w.run(`await t.write({n: 1}); throw 1`).Run), yesToAll)
		equal(w.t, "the job's code", w.wantQuestions(w.resume(run.Jobs[0].Run), state.Approval, 1)[0].Code, exec.CodeMayRepeat)
	})
}

func TestMendIsOfVersion2(t *testing.T) {
	inWorld(t, func(w *world) {
		failed := w.run(`await t.write({}); throw 1`)
		mend := w.run(`await t.write({}); await t.send({})`, mending(failed.Run))
		equal(w.t, "versions", []int{w.record(failed.Run).Version, w.record(mend.Run).Version}, []int{1, 2})
		w.rewrite(mend.Run, func(text string) string { return text })
		w.wantStatuses(w.answer(mend, yes), "done, done")
	})
}

// TestMendOfEveryScriptRepeatsNoWrite fails each script at its end, with answers in a shuffled order,
// and mends it with answers in another. The mend is also crashed at a few of its commits.
func TestMendOfEveryScriptRepeatsNoWrite(t *testing.T) {
	eachRecording(t, func(t *testing.T, s *simulation) {
		failing, err := lang.Compile("await (async () => {\n"+s.Script+"\n})(); null.typo", lang.Options{Tools: s.tools})
		if err != nil { // its text cannot be wrapped, and a run that is done can be mended too
			failing = s.plan
		}
		for crashAt := range 4 {
			synctest.Test(t, func(t *testing.T) { s.mend(t, failing, 2*crashAt) })
		}
	})
}

func TestMendDoesNotMakeUpAnAnswerThatWasTooLargeToKeep(t *testing.T) {
	const big, other = `t.write({id: 1, s: "x".repeat(99)})`, `t.put({id: 2, s: "x".repeat(99), ms: 5})`
	small := within(state.Limits{ResultBytes: 50})
	for name, c := range map[string]struct{ first, uses, ignores string }{
		"awaited":              {`await ` + big, `const r = await ` + big + `; await t.put({of: r?.id})`, `await ` + big},
		"in flight at the end": {`await Promise.all([` + big + `, ` + other + `])`, `await ` + big + `; return await ` + other, `await ` + big + `; await ` + other},
		"a job":                {`const job = ` + big + `; await t.read({ms: 9}); null.x`, `return (await ` + big + `)?.id`, `await ` + big},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				run := w.run(c.first, small)
				made := len(w.made)
				for _, script := range []string{c.uses, c.ignores + `; null.x`, c.uses} {
					if run = w.run(script, mending(run.Run)); script == c.uses {
						w.wantEnd(run, state.Failed, exec.CodeResult)
						contains(w.t, run.Error.Message, "was done", "too large to keep")
					}
				}
				w.wantDone(w.run(c.ignores+`; return 1`, mending(run.Run)), "1")
				equal(w.t, "calls", len(w.made), made)
			})
		})
	}
	t.Run("recorded by the first release", func(t *testing.T) {
		inWorld(t, func(w *world) {
			record := w.record(w.run(`await `+big, small).Run)
			for i := range record.Journal {
				record.Journal[i].Dropped = false
			}
			w.config.Store = state.NewMemory()
			ok(w.t, w.store().Import(w.t.Context(), record))
			w.wantEnd(w.run(`return await `+big, mending(record.ID)), state.Failed, exec.CodeResult)
		})
	})
	t.Run("in a variable that only a later script reads", func(t *testing.T) {
		inWorld(t, func(w *world) {
			failed := w.run(`await `+big, small, inSession("s"))
			for _, value := range []string{big, `Promise.all([1].map(n => ` + big + `))`} {
				failed = w.run(`const r = await `+value+`; return 1`, mending(failed.Run))
				contains(w.t, failed.Trail[0].Text, "not kept for later scripts: r", "too large")
			}
		})
	})
}

func TestAWriteThatWasHeldAsARepeatAsksInTheNextMendToo(t *testing.T) {
	const other = `await t.write({n: "1"})`
	for name, end := range map[string]func(w *world, run *exec.Result){
		"declined":  func(w *world, run *exec.Result) { w.answer(run, state.Answer{Choice: state.Deny}) },
		"cancelled": func(w *world, run *exec.Result) { must(w.runner().Cancel(w.t.Context(), run.Run, ""))(w.t) },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				run := w.run(`await t.write({n: 1}); null.x`)
				for range 3 {
					run = w.run(other, mending(run.Run))
					equal(w.t, "code", w.wantQuestions(run, state.Approval, 1)[0].Code, exec.CodeMayRepeat)
					end(w, run)
				}
				w.wantDone(w.run(`await t.write({n: 1}); `+other+`; return 1`, mending(run.Run)), "1")
				w.wantCalls("t.write", `{"n":"1"}`, `{"n":1}`)
			})
		})
	}
}
