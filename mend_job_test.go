package callplan_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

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
	}{
		"the same call":   {alone: jobsCall, whole: startsJob},
		"other arguments": {alone: `await kv.set({key: "b", value: "2"})`, whole: startsJob},
		"another tool":    {alone: removal, whole: first + removal},
		"now awaited":     {alone: jobsCall, whole: first + `await new Promise(r => setTimeout(r, 1)); await kv.get({key: "c"});` + jobsCall},
		"a deleted mend":  {alone: jobsCall, whole: startsJob, deleted: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFailedJob(t)
			alone := is(t, callplan.Done)(f.mend(f.job, c.alone))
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

// An overtaken store lets something else happen just before a run is created.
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
