package callplan_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
)

const (
	startsJob = `await kv.set({key: "a", value: "1"}); const job = kv.set({key: "b", value: "1"}); return 1`
	jobsCall  = `await kv.set({key: "b", value: "1"})`
)

// A failedJob is a run of startsJob, whose job has failed and would now succeed.
type failedJob struct {
	*world
	t           *testing.T
	e           *callplan.Engine
	store       *overtaken
	parent, job string
}

func newFailedJob(t *testing.T) *failedJob {
	f := &failedJob{world: newWorld(), t: t, store: &overtaken{KV: state.NewMemory()}}
	f.faults["b"] = errors.New("it is locked")
	f.e = f.engine(t, callplan.Config{Policy: allow("*"), Store: f.store})
	first := is(t, callplan.Done)(f.e.Run(t.Context(), startsJob, callplan.Options{Session: "s"}))
	f.parent, f.job = first.Run, is(t, callplan.Failed)(f.e.Wait(t.Context(), first.Jobs[0].Run)).Run
	delete(f.faults, "b")
	f.calls()
	return f
}

func (f *failedJob) mend(run, script string) (*callplan.Result, error) {
	return f.e.Run(f.t.Context(), script, callplan.Options{Mend: run, Yes: true})
}

func (f *failedJob) reply(run string) string {
	return f.e.Model("s").Reply(f.t.Context(), must(f.e.Show(f.t.Context(), run))(f.t)).Text
}

// questions gives those of a mend and of its jobs, once all have stopped.
func (f *failedJob) questions(run *callplan.Result) (runs []string, questions []state.Question) {
	if err := f.e.WaitJobs(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
	runs = []string{run.Run}
	for _, job := range run.Jobs {
		runs = append(runs, job.Run)
	}
	for _, id := range runs {
		questions = append(questions, must(f.e.Show(f.t.Context(), id))(f.t).Questions...)
	}
	return runs, questions
}

func TestAMendAsksAfterAJobWasMendedByItself(t *testing.T) {
	const first, removal = `await kv.set({key: "a", value: "1"});`, `await kv.remove({key: "b"})`
	for name, c := range map[string]struct {
		alone, whole string
		deleted      bool
		asks         bool // since it may be the script's other write, corrected
	}{
		"the same call":   {alone: jobsCall, whole: startsJob},
		"other arguments": {alone: `await kv.set({key: "b", value: "2"})`, whole: startsJob, asks: true},
		"another tool":    {alone: removal, whole: first + removal},
		"now awaited":     {alone: jobsCall, whole: first + `await new Promise(r => setTimeout(r, 1)); await kv.get({key: "c"});` + jobsCall},
		"a deleted mend":  {alone: jobsCall, whole: startsJob, deleted: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFailedJob(t)
			alone := must(f.mend(f.job, c.alone))(t)
			if equal(t, alone.Status == callplan.Suspended, c.asks); c.asks {
				alone = must(f.e.Answer(t.Context(), alone.Run, state.Answer{Choice: state.Allow}))(t)
			}
			equal(t, alone.Status, callplan.Done)
			contains(t, f.e.Model("s").Reply(t.Context(), alone).Text, "mends-job", `mend: "`+f.parent+`"`)
			if f.calls(); c.deleted {
				must(f.e.Delete(t.Context(), alone.Run))(t)
			}
			for run, turn := f.parent, 0; turn < 2; turn++ { // The doubt outlasts a mend that was given up.
				runs, questions := f.questions(must(f.mend(run, c.whole))(t))
				equal(t, []int{len(questions), len(f.writes())}, []int{1, 0})
				contains(t, questions[0].Reason, "may be a repeat", alone.Run, f.job)
				must(f.e.Cancel(t.Context(), runs[len(runs)-1]))(t)
				run = runs[0]
			}
		})
	}
}

func TestAMendMakesTheCallOfAJobThatFailedAfterItWasLeftOut(t *testing.T) {
	f := &failedJob{world: newWorld(), t: t}
	f.e = f.engine(t, callplan.Config{Policy: allow("kv.get")})
	const script = `kv.set({key: "b", value: "1"}); return 1`
	runs, _ := f.questions(is(t, callplan.Done)(f.e.Run(t.Context(), script, callplan.Options{})))
	without := is(t, callplan.Done)(f.mend(runs[0], `return 1`))
	is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), runs[1]))
	f.questions(is(t, callplan.Done)(f.mend(without.Run, script)))
	equal(t, f.writes(), []string{"kv.set b 1"})
}

func TestAReusedCallLeavesNoJobToAwait(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{Policy: allow("*")})
	first := is(t, callplan.Done)(e.Run(t.Context(), `await kv.set({key: "a", value: "1"});`+jobsCall, callplan.Options{Session: "s"}))
	is(t, callplan.Done)(e.Run(t.Context(), startsJob, callplan.Options{Mend: first.Run}))
	contains(t, execute(t, e.Model("s"), `return await job`).Text, "had been made already, so there is no job to await")
}

func TestAJobCannotBeMendedAfterItsScript(t *testing.T) {
	for name, last := range map[string]func(f *failedJob) string{
		"the job":  func(f *failedJob) string { return f.job },
		"its mend": func(f *failedJob) string { return is(f.t, callplan.Failed)(f.mend(f.job, `throw Error()`)).Run },
		"its mend's job": func(f *failedJob) string {
			job := is(f.t, callplan.Done)(f.mend(f.job, `kv.get({key: "a"}); return 1`)).Jobs[0].Run
			return must(f.e.Wait(f.t.Context(), job))(f.t).Run
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFailedJob(t)
			run := last(f)
			contains(t, f.reply(f.job)+f.reply(run), "mend: ")
			second := is(t, callplan.Failed)(f.mend(f.parent, `throw Error()`))
			third := is(t, callplan.Done)(f.mend(second.Run, `return 1`))
			if _, err := f.mend(run, jobsCall); !errors.Is(err, state.ErrMended) || !strings.Contains(err.Error(), third.Run) {
				t.Errorf("got %v, want to be sent to run %s", err, third.Run)
			}
			if text := f.reply(f.job); strings.Contains(text, "mend: ") {
				t.Errorf("the advice is stale:\n%s", text)
			}
		})
	}
}

func TestAMendAwaitsTheJobThatReplacedAFailedOne(t *testing.T) {
	for between, want := range map[bool]callplan.Status{true: callplan.Done, false: callplan.Failed} {
		f := newFailedJob(t)
		model := f.e.Model("s")
		const awaits = `await kv.set({key: "c", value: "1"}); return await job`
		failed := execute(t, model, awaits)
		contains(t, failed.Text, `first execute that whole script with mend: "`+f.parent+`"`)

		options := callplan.Options{Session: "s"} // Without Mend, the new job merely has the same name.
		if between {
			options.Mend = f.parent
		}
		again := is(t, callplan.Done)(f.e.Run(t.Context(), startsJob, options))
		is(t, callplan.Done)(f.e.Wait(t.Context(), again.Jobs[0].Run))
		f.calls()
		mended := model.Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": awaits, "mend": failed.Result.Run}))(t))
		equal(t, []any{mended.Result.Status, len(f.writes())}, []any{want, 0})
	}
}

// An overtaken store lets something else happen just before a mend or an undo is created.
type overtaken struct {
	state.KV
	first atomic.Pointer[func()]
}

func (o *overtaken) Commit(ctx context.Context, writes ...state.Write) (state.Version, error) {
	if slices.ContainsFunc(writes, func(w state.Write) bool { return strings.HasSuffix(w.Key, "/mended") }) {
		if first := o.first.Swap(nil); first != nil {
			(*first)()
		}
	}
	return o.KV.Commit(ctx, writes...)
}

func TestTwoMendsThatStartAtOnceWriteOnce(t *testing.T) {
	for _, how := range []string{"Run", "Start"} {
		for _, late := range []string{"script", "job"} {
			t.Run(how+" of the "+late, func(t *testing.T) {
				f := newFailedJob(t)
				runs, scripts := map[string]string{"script": f.parent, "job": f.job}, map[string]string{"script": startsJob, "job": jobsCall}
				early := map[string]string{"script": "job", "job": "script"}[late]
				f.store.first.Store(new(func() { f.questions(is(t, callplan.Done)(f.mend(runs[early], scripts[early]))) }))
				begin := map[string]func(context.Context, string, callplan.Options) (*callplan.Result, error){"Run": f.e.Run, "Start": f.e.Start}[how]

				second, err := begin(t.Context(), scripts[late], callplan.Options{Mend: runs[late], Yes: true})
				if late == "script" {
					_, questions := f.questions(must(f.e.Wait(t.Context(), must(second, err)(t).Run))(t))
					equal(t, len(questions), 1)
					contains(t, questions[0].Reason, "may be a repeat", f.job)
				} else if !errors.Is(err, state.ErrMended) {
					t.Errorf("got %v, want the job's mend refused", err)
				}
				equal(t, f.writes(), []string{"kv.set b 1"})
			})
		}
	}
}

// waitingJob gives a run of startsJob whose job waits for approval.
func waitingJob(t *testing.T) *failedJob {
	f := &failedJob{world: newWorld(), t: t}
	f.e = f.engine(t, callplan.Config{Policy: allow("kv.get")})
	runs, _ := f.questions(is(t, callplan.Done)(f.e.Run(t.Context(), `const job = kv.set({key: "b", value: "1"}); return 1`, callplan.Options{Session: "s"})))
	f.parent, f.job = runs[0], runs[1]
	return f
}

func TestAJobThatStillWaitsAndTheMendThatAwaitsItsCallWriteOnce(t *testing.T) {
	for _, choice := range []state.Choice{state.Allow, state.Deny} {
		t.Run(string(choice), func(t *testing.T) {
			f := waitingJob(t)
			asks := is(t, callplan.Suspended)(f.mend(f.parent, jobsCall))
			must(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: asks.Questions[0].Key, Choice: choice}))(t)
			_, _ = f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}) // After a yes, it has been cancelled.
			last := is(t, callplan.Done)(f.mend(asks.Run, jobsCall))
			equal(t, []any{f.writes(), last.Calls[0].Reused}, []any{[]string{"kv.set b 1"}, true})
		})
	}
}

func TestEachTryOfTheCallOfAJobThatStillWaitsAsksAboutTheJob(t *testing.T) {
	const retries = `for (let i = 0; i < 3; i++) try { return ` + jobsCall + ` } catch {}`
	for name, jobFirst := range map[string]bool{"the mend writes": false, "the job writes": true} {
		t.Run(name, func(t *testing.T) {
			f := waitingJob(t)
			asks := is(t, callplan.Suspended)(f.mend(f.parent, retries))
			for range 2 {
				asks = is(t, callplan.Suspended)(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: asks.Questions[0].Key, Choice: state.Deny}))
				contains(t, asks.Questions[0].Reason, f.job)
			}
			if jobFirst {
				is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
			}
			done := is(t, callplan.Done)(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: asks.Questions[0].Key, Choice: state.Allow}))
			_, _ = f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}) // It has ended by now.
			is(t, callplan.Done)(f.mend(done.Run, retries))
			equal(t, f.writes(), []string{"kv.set b 1"})
		})
	}
}

func TestAJobThatStoodForTwoTriesIsOneWrite(t *testing.T) {
	for name, again := range map[string]string{"awaited": jobsCall, "taken over": `kv.set({key: "b", value: "1"})`} {
		t.Run(name, func(t *testing.T) {
			f := waitingJob(t)
			asks := is(t, callplan.Suspended)(f.mend(f.parent, `try { `+jobsCall+` } catch {}; `+again+`; return 1`))
			asks = must(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: asks.Questions[0].Key, Choice: state.Deny}))(t)
			must(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))(t)
			is(t, callplan.Done)(f.e.Wait(t.Context(), f.job)) // A mend that takes a job over may be driving it.
			for _, q := range asks.Questions {
				is(t, callplan.Done)(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: q.Key, Choice: state.Allow}))
			}
			last := is(t, callplan.Done)(f.mend(asks.Run, jobsCall+";"+jobsCall))
			equal(t, []any{last.Calls[0].Reused, last.Calls[1].Reused, len(f.writes())}, []any{true, false, 2})
		})
	}
}

func TestATryWithOtherArgumentsAsksWhileTheJobStillWaits(t *testing.T) {
	f := waitingJob(t)
	asks := is(t, callplan.Suspended)(f.mend(f.parent, `try { `+jobsCall+` } catch { await kv.set({key: "b", value: "2"}) }`))
	asks = is(t, callplan.Suspended)(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: asks.Questions[0].Key, Choice: state.Deny}))
	contains(t, asks.Questions[0].Reason, "may be a repeat")
}

func TestAModelThatMendsAJobIsSentOnlyToItsScript(t *testing.T) {
	f := newFailedJob(t)
	text := f.e.Model("s").Call(t.Context(), "execute", must(json.Marshal(map[string]any{"script": startsJob, "mend": f.job}))(t)).Text
	contains(t, text, "mend run "+f.parent)
	equal(t, strings.Contains(text, "as before"), false)
}

func TestAJobsMendThatIsSentTheWholeScriptAsksBeforeItWrites(t *testing.T) {
	for name, script := range map[string]string{
		"as it was":   startsJob,
		"another one": `await kv.set({key: "a", value: "1"})`,
		"in a loop":   `for (const key of ["a", "b"]) await kv.set({key, value: "1"})`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFailedJob(t)
			for run, turn := f.job, 0; turn < 2; turn++ { // The doubt outlasts a mend that was given up.
				asks := is(t, callplan.Suspended)(f.mend(run, script))
				contains(t, asks.Questions[0].Reason, "may be a repeat", f.parent)
				run = is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), asks.Run)).Run
			}
			equal(t, len(f.writes()), 0)
		})
	}
	f := waitingJob(t) // Its script has no other write.
	is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), f.job))
	is(t, callplan.Done)(f.mend(f.job, `await kv.set({key: "c", value: "1"});`+jobsCall))
}

func TestAJobsMendAsksAboutWhatItsScriptHasYetToWrite(t *testing.T) {
	w := newWorld()
	w.faults["b"] = errors.New("it is locked")
	e := w.engine(t, callplan.Config{Policy: allow("*")})
	parent := is(t, callplan.Suspended)(e.Run(t.Context(), `kv.set({key: "b"}); await waitForEvent("go"); await kv.remove({key: "a"})`, callplan.Options{}))
	job := is(t, callplan.Failed)(e.Wait(t.Context(), parent.Jobs[0].Run)).Run
	asks := is(t, callplan.Suspended)(e.Run(t.Context(), `await kv.remove({key: "a"})`, callplan.Options{Mend: job, Yes: true}))
	contains(t, asks.Questions[0].Reason, "may be a repeat", "has not ended")
}

func TestAMendTakesTheAnswerOfAJobThatWroteWhileItAsked(t *testing.T) {
	f := waitingJob(t)
	asks := is(t, callplan.Suspended)(f.mend(f.parent, `return `+jobsCall))
	is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
	done := is(t, callplan.Done)(f.e.Answer(t.Context(), asks.Run, state.Answer{Key: asks.Questions[0].Key, Choice: state.Allow}))
	equal(t, []any{f.writes(), string(done.Output), must(f.e.Show(t.Context(), asks.Run))(t).Calls[0].Reused}, []any{[]string{"kv.set b 1"}, `"set"`, true})
}

func TestAMendAsksAgainIfTheJobWasDeletedWhileItAsked(t *testing.T) {
	f := waitingJob(t)
	asks := is(t, callplan.Suspended)(f.mend(f.parent, jobsCall))
	is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
	must(f.e.Delete(t.Context(), f.parent))(t)
	yes := state.Answer{Key: asks.Questions[0].Key, Choice: state.Allow}
	contains(t, is(t, callplan.Suspended)(f.e.Answer(t.Context(), asks.Run, yes)).Questions[0].Reason, f.job, "deleted")
	equal(t, len(f.writes()), 1)
	is(t, callplan.Done)(f.e.Answer(t.Context(), asks.Run, yes))
	equal(t, len(f.writes()), 1)
}

func TestTheWriteOfAJobThatIsGoneIsUncertain(t *testing.T) {
	const script = `const job = kv.set({key: "b", value: "1"}); return 1`
	for name, c := range map[string]struct{ owner, script, mend string }{
		"deleted":                    {mend: jobsCall},
		"deleted, and not awaited":   {mend: script},
		"its id has other arguments": {"ann", strings.Replace(script, `"b"`, `"c"`, 1), jobsCall},
		"its id has another owner":   {"bob", script, jobsCall},
	} {
		t.Run(name, func(t *testing.T) {
			f := &failedJob{world: newWorld(), t: t}
			f.e = f.engine(t, callplan.Config{Policy: allow("kv.get")})
			runs, _ := f.questions(is(t, callplan.Done)(f.e.Run(t.Context(), script, callplan.Options{ID: "first", Owner: "ann"})))
			second := is(t, callplan.Done)(f.mend("first", script))
			is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), runs[1]))
			if must(f.e.Delete(t.Context(), "first"))(t); c.script != "" {
				f.questions(is(t, callplan.Done)(f.e.Run(t.Context(), c.script, callplan.Options{ID: "first", Owner: c.owner, Yes: true})))
			}
			f.calls()
			third := is(t, callplan.Suspended)(f.mend(second.Run, c.mend))
			equal(t, []any{third.Questions[0].Kind, len(f.writes())}, []any{state.Uncertain, 0})
			is(t, callplan.Done)(f.e.Answer(t.Context(), third.Run, state.Answer{Key: third.Questions[0].Key, Choice: state.Allow}))
			equal(t, f.writes(), []string{"kv.set b 1"})
		})
	}
}

func TestAJobThatIsGoneCountsAsAMendSawItEnd(t *testing.T) {
	f := waitingJob(t)
	is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
	second := is(t, callplan.Done)(f.mend(f.parent, `const job = kv.set({key: "b", value: "1"}); return 1`))
	must(f.e.Delete(t.Context(), f.parent))(t)
	equal(t, string(is(t, callplan.Done)(f.mend(second.Run, `return `+jobsCall)).Output), `"set"`)
	equal(t, f.writes(), []string{"kv.set b 1"})
}

func TestAJobThatWasCorrectedInAdvanceIsTakenOver(t *testing.T) {
	f := &failedJob{world: newWorld(), t: t}
	f.e = f.engine(t, callplan.Config{Policy: allow("kv.get"), Foresight: true})
	first := is(t, callplan.Suspended)(f.e.Run(t.Context(), startsJob, callplan.Options{}))
	correction := state.Answer{Key: first.Foreseen[0].Key, Choice: state.Allow, Args: json.RawMessage(`{"key": "b", "value": "2"}`)}
	f.questions(is(t, callplan.Done)(f.e.Answer(t.Context(), first.Run, correction, state.Answer{Key: first.Questions[0].Key, Choice: state.Allow})))
	f.questions(is(t, callplan.Done)(f.mend(first.Run, startsJob)))
	equal(t, f.writes(), []string{"kv.set a 1", "kv.set b 2"})
}

func TestAJobsMendAsksIfItsCallMayHaveBeenMadeElsewhere(t *testing.T) {
	for name, last := range map[string]func(f *failedJob) string{
		"the job had to ask": func(f *failedJob) string {
			is(f.t, callplan.Done)(f.mend(f.job, jobsCall))
			runs, _ := f.questions(must(f.mend(f.parent, startsJob))(f.t))
			return is(f.t, callplan.Cancelled)(f.e.Cancel(f.t.Context(), runs[1])).Run
		},
		"the job is gone, and its mend is left": func(f *failedJob) string {
			mend := is(f.t, callplan.Failed)(f.mend(f.job, `throw Error()`)).Run
			must(f.e.Delete(f.t.Context(), f.parent))(f.t)
			return mend
		},
		"a mend's job had to ask, and still waits": func(f *failedJob) string {
			is(f.t, callplan.Done)(f.mend(f.job, jobsCall))
			runs, _ := f.questions(must(f.mend(f.parent, startsJob))(f.t))
			return runs[0]
		},
		"its parent is gone": func(f *failedJob) string {
			record := must(state.NewStore(f.store).Load(f.t.Context(), f.job))(f.t)
			record.ID, record.Parent = "alone", "gone"
			equal(f.t, state.NewStore(f.store).Import(f.t.Context(), record), nil)
			return record.ID
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFailedJob(t)
			job := last(f)
			f.calls()
			contains(t, is(t, callplan.Suspended)(f.mend(job, jobsCall)).Questions[0].Reason, "may be a repeat")
			equal(t, len(f.writes()), 0)
		})
	}
}

func TestAJobIsNotMendedAfterItsWriteWasUndone(t *testing.T) {
	f := waitingJob(t)
	is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
	is(t, callplan.Done)(f.e.Undo(t.Context(), f.parent, callplan.UndoOptions{Yes: true}))
	if _, err := f.mend(f.job, jobsCall); !errors.Is(err, callplan.ErrUndone) {
		t.Errorf("got %v", err)
	}
}

func TestAJobThatAMendTookToAnotherSessionCanBeAwaitedThere(t *testing.T) {
	f := waitingJob(t)
	is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
	is(t, callplan.Done)(f.e.Run(t.Context(), `const job = kv.set({key: "b", value: "1"}); return 1`, callplan.Options{Mend: f.parent, Session: "t"}))
	equal(t, string(is(t, callplan.Done)(f.e.Run(t.Context(), `return await job`, callplan.Options{Session: "t"})).Output), `"set"`)
}

func TestAMendThatWasDeletedIsNotOffered(t *testing.T) {
	f := newFailedJob(t)
	must(f.e.Delete(t.Context(), is(t, callplan.Failed)(f.mend(f.parent, `throw Error()`)).Run))(t)
	for _, run := range []string{f.parent, f.job} {
		if _, err := f.mend(run, jobsCall); !errors.Is(err, state.ErrMended) || !strings.Contains(err.Error(), "was deleted") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAJobIsPrunedOnlyWithTheRunThatStartedIt(t *testing.T) {
	f := &failedJob{world: newWorld(), t: t}
	f.e = f.engine(t, callplan.Config{Policy: allow("kv.set")})
	runs, _ := f.questions(is(t, callplan.Suspended)(f.e.Run(t.Context(), `kv.set({key: "b", value: "1"}); await kv.remove({key: "a"})`, callplan.Options{})))
	later := time.Now().Add(time.Hour)
	equal(t, len(must(f.e.Prune(t.Context(), later))(t)), 0)
	is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), runs[0]))
	equal(t, len(must(f.e.Prune(t.Context(), later))(t)), 2)
}

// The record is as a driver leaves it that dies after storing the job, and before noting that.
func TestACancellationFindsAJobThatItsRunHadNotNoted(t *testing.T) {
	f := newFailedJob(t)
	first := is(t, callplan.Done)(f.e.Run(t.Context(), startsJob, callplan.Options{}))
	runs, _ := f.questions(first)
	from, after := state.NewStore(f.store), state.NewMemory()
	parent, job := must(from.Load(t.Context(), runs[0]))(t), must(from.Load(t.Context(), runs[1]))(t)
	issued := slices.IndexFunc(parent.Journal, func(e state.Entry) bool { return e.Job != "" })
	parent.Journal, parent.Standing, parent.Result = parent.Journal[:issued+1], state.Standing{Status: state.Running}, nil
	for _, record := range []*state.Record{parent, job} {
		equal(t, state.NewStore(after).Import(t.Context(), record), nil)
	}
	f.e = f.engine(t, callplan.Config{Policy: allow("*"), Store: after})
	f.calls()
	equal(t, len(is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), parent.ID)).Jobs), 1)
	f.questions(is(t, callplan.Done)(f.mend(parent.ID, startsJob)))
	equal(t, len(f.writes()), 0)
}
