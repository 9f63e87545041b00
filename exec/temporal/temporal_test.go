package temporal_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/exec/temporal"
	"github.com/callplan/callplan/internal/testkit/testenv"
	"github.com/callplan/callplan/state"
)

var record = flag.String("record", "", "write a workflow's history to this file, as a fixture for TestReplay")

func TestFleet(t *testing.T) {
	t.Parallel()
	server := testenv.Temporal(t)
	for name, test := range map[string]func(*site){
		"an answer waits for a worker":           answerWaitsForAWorker,
		"a write that is cut off is uncertain":   cutOffWrite,
		"SIGTERM drains":                         drains,
		"timers wake sleeps, polls and expiry":   timers,
		"a job is a workflow of its own":         job,
		"signals answer, and history is small":   signals,
		"a cancellation reaches a call":          cancellation,
		"a damaged run fails and is left alone":  damagedRun,
		"namespaces have their own workers":      namespaces,
		"deadlines, approvers and corrections":   terms,
		"a cap holds between workers":            caps,
		"a misread answer is not paid for twice": misreadAnswer,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newSite(t, server))
		})
	}
}

func answerWaitsForAWorker(s *site) {
	worker := s.startWorker()
	run := s.submit(`await t.write({ name: "before" }); return await t.send({ name: "asked" })`)
	s.await(run, state.Suspended)
	kill(worker)
	s.answer(run, state.Answer{Choice: state.Allow})
	s.expectWrites("before")
	s.startWorker()
	s.await(run, state.Done)
	s.expectWrites("before", "asked")
}

func misreadAnswer(s *site) {
	worker := s.startWorker()
	run := s.submit(`for (const attempt of [1, 2]) { const r = await t.write({ name: "once" }); if (r.success) break; note(String(r === 1)) }`)
	paused := s.await(run, state.Suspended)
	if len(paused.Warnings) != 1 || !strings.Contains(paused.Questions[0].Reason, "goes by `success`") {
		s.Errorf("got the warnings %v and the questions %+v", paused.Warnings, paused.Questions)
	}
	kill(worker)
	s.answer(run, state.Answer{Choice: state.Deny})
	s.startWorker()
	if ended := s.await(run, state.Failed); !slices.Equal(ended.Warnings, paused.Warnings) {
		s.Errorf("another worker has the warnings %v", ended.Warnings)
	}
	s.expectWrites("once")
}

func namespaces(s *site) {
	tenants := map[string]*site{}
	for _, name := range []string{"a", "b"} {
		tenant := &site{TB: s.TB, settings: s.settings}
		tenant.Namespace = name
		var err error
		tenant.member, err = tenant.join()
		s.must(err)
		s.Cleanup(func() { s.must(tenant.close()) })
		run := tenant.create(`await t.write({ name: "`+name+`" })`, exec.Request{ID: "shared-id"})
		s.must(tenant.runner.Start(s.Context(), run))
		tenants[name] = tenant
	}
	tenants["b"].startWorker()
	tenants["b"].await("shared-id", state.Done)
	s.expectWrites("b")
	tenants["a"].startWorker()
	tenants["a"].await("shared-id", state.Done)
	s.expectWrites("a", "b")
}

func terms(s *site) {
	worker := s.startWorker()
	run := s.submit(`
		try { await t.send({ name: "late", urgent: true }) } catch {}
		for (const name of ["a", "b", "c"]) await t.send({ name, large: true })`)
	s.eventually("the deadline to pass, and the next question", func() bool {
		result := s.result(run)
		return result.Status == state.Suspended && len(result.Calls) == 2
	})
	kill(worker)
	answer := state.Answer{Key: s.result(run).Questions[0].Key, Choice: state.ForRun, Args: json.RawMessage(`{"name": "corrected", "large": true}`)}
	if err := s.runner.Answer(s.Context(), run, answer); !errors.Is(err, exec.ErrNotApprover) {
		s.Errorf("an answer with no name gave %v", err)
	}
	answer.By = "boss"
	s.answer(run, answer)
	s.startWorker()
	if calls := s.await(run, state.Done).Calls; calls[0].Answer.Via != state.ViaDeadline || calls[3].Permit.By != "boss" {
		s.Errorf("the calls were %+v", calls)
	}
	s.expectWrites("corrected", "b", "c")
}

func caps(s *site) {
	s.startWorker()
	s.startWorker()
	var runs []string
	for _, owner := range []string{"ann", "ann", "ann", "ann", "bo", "bo"} {
		run := s.create(`try { await t.write({ name: "`+owner+`", cost: 99 }) } catch {}`, exec.Request{Owner: owner, Session: "s"})
		s.must(s.fleet.Wake(s.Context(), run))
		runs = append(runs, run)
	}
	for _, run := range runs {
		s.await(run, state.Done)
	}
	s.expectWrites("ann", "bo")
}

func cutOffWrite(s *site) {
	worker := s.startWorker()
	run := s.submit(`return await t.write({ name: "a", until: "never" })`)
	s.awaitEffect("begin a")
	kill(worker)
	s.startWorker()
	questions := s.await(run, state.Suspended).Questions
	if len(questions) != 1 || questions[0].Kind != state.Uncertain {
		s.Fatalf("got the questions %+v", questions)
	}
	s.answer(run, state.Answer{Key: questions[0].Key, Choice: state.Supply, Value: json.RawMessage(`7`)})
	if output := s.await(run, state.Done).Output; string(output) != "7" {
		s.Errorf("the output is %s", output)
	}
	s.expectWrites("a")
}

func drains(s *site) {
	if runtime.GOOS == "windows" {
		s.Skip("Windows has no SIGTERM")
	}
	worker := s.startWorker()
	run := s.submit(`await t.write({ name: "a", until: "released" }); await t.write({ name: "b" })`)
	s.awaitEffect("begin a")
	s.must(worker.Process.Signal(syscall.SIGTERM))
	s.eventually("the worker to drain", func() bool {
		_, err := os.Stat(s.Effects + "draining")
		return err == nil
	})
	s.must(os.WriteFile(s.Effects+"released", nil, 0o600))
	s.must(worker.Wait())
	if result := s.result(run); result.Status != state.Running || result.Calls[0].Status != state.CallDone {
		s.Errorf("the worker left %+v", result)
	}
	s.expectWrites("a")
	s.startWorker()
	s.await(run, state.Done)
	s.expectWrites("a", "b")
}

func timers(s *site) {
	s.Expiry = 3 * time.Second
	s.startWorker()
	sleeper := s.submit(`const start = Date.now(); await new Promise(ok => setTimeout(ok, 1500)); return Date.now() - start >= 1500`)
	poller := s.submit(`return await t.poll({})`)
	unanswered := s.submit(`await t.send({ name: "never" })`)
	if output := s.await(sleeper, state.Done).Output; string(output) != "true" {
		s.Error("the sleep ended early")
	}
	if !bytes.Contains(s.historyJSON(sleeper), []byte("TIMER_FIRED")) {
		s.Error("the sleep did not use a Temporal timer")
	}
	s.await(poller, state.Done)
	if failure := s.await(unanswered, state.Cancelled).Error; failure.Code != exec.CodeExpired {
		s.Errorf("the run ended with %+v", failure)
	}
	s.expectWrites("poll")
}

func job(s *site) {
	s.startWorker()
	run := s.create(`const job = t.write({ name: "export" }); return "started"`, exec.Request{Session: "s"})
	s.must(s.fleet.Wake(s.Context(), run))
	jobs := s.await(run, state.Done).Jobs
	if len(jobs) != 1 {
		s.Fatalf("got the jobs %+v", jobs)
	}
	s.expectWorkflow(jobs[0].Run, state.Done)
	s.expectWrites("export")
}

func signals(s *site) {
	s.startWorker()
	run := s.submit(`
		for (let n = 0; n < 100; n++) await t.write({ name: "secret", n });
		await t.send({ name: "secret" });
		await t.send({ name: "secret again" });
		await new Promise(ok => setTimeout(ok, 10));
		await waitForEvent("never");`)
	signal := func(answer state.Answer) {
		s.must(s.client.SignalWorkflow(s.Context(), "callplan-"+run, "", "answer", answer))
	}
	waitFor := func(line int) (q state.Question) {
		s.eventually("a question", func() bool {
			questions := s.await(run, state.Suspended).Questions
			if len(questions) > 0 {
				q = questions[0]
			}
			return q.Line == line
		})
		return q
	}
	first := waitFor(3)
	signal(state.Answer{Choice: state.Deny})
	signal(state.Answer{Choice: state.Deny, Binding: first.Binding})
	signal(state.Answer{Key: first.Key, Choice: state.Deny, Binding: "of another question"})
	signal(state.Answer{Key: first.Key, Choice: state.Allow, By: "ann"})
	s.answer(run, state.Answer{Key: waitFor(4).Key, Choice: state.Allow})
	waitFor(6)
	s.must(s.client.CancelWorkflow(s.Context(), "callplan-"+run, ""))
	s.expectWorkflow(run, state.Cancelled)

	if call := s.result(run).Calls[100]; call.Status != state.CallDone || call.Answer.By != "ann" {
		s.Errorf("the call that a signal approved is %+v", call)
	}
	history := s.historyJSON(run)
	if activities := bytes.Count(history, []byte("ACTIVITY_TASK_SCHEDULED")); activities == 0 || activities > 25 {
		s.Errorf("102 calls took %d activities", activities)
	}
	if bytes.Contains(history, []byte("secret")) || !bytes.Contains(history, []byte(`"ann"`)) {
		s.Errorf("the history holds tool data, or its payloads cannot be searched:\n%s", history)
	}
	if *record != "" {
		s.must(os.WriteFile(*record, history, 0o644))
	}
}

func cancellation(s *site) {
	s.startWorker()
	run := s.submit(`await t.write({ name: "a", until: "never" }); await t.write({ name: "b" })`)
	s.awaitEffect("begin a")
	s.must(s.client.CancelWorkflow(s.Context(), "callplan-"+run, ""))
	s.expectWorkflow(run, state.Cancelled)
	if call := s.result(run).Calls[0]; call.Status != state.CallUncertain {
		s.Errorf("the call in flight is %s", call.Status)
	}
	s.expectWrites("a")
}

func damagedRun(s *site) {
	run := s.create(`await t.write({ name: "a" })`, exec.Request{})
	items, err := s.store.List(s.Context(), "", "", 100)
	s.must(err)
	for _, item := range items {
		_, err := s.store.Commit(s.Context(), state.Put(item.Key, []byte("garbage")))
		s.must(err)
	}
	s.startWorker()
	s.must(s.fleet.Wake(s.Context(), run))
	err = s.client.GetWorkflow(s.Context(), "callplan-"+run, "").Get(s.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		s.Errorf("the workflow ended with %v", err)
	}
	s.expectWrites()
}

func TestWakeGivesUpWithoutAServer(t *testing.T) {
	c, err := client.NewLazyClient(client.Options{HostPort: "127.0.0.1:" + testenv.FreePort(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if err := temporal.New(c, "").Wake(ctx, "r1"); err == nil || !strings.Contains(err.Error(), "signalling Temporal") {
		t.Errorf("got %v", err)
	}
}

func (s *site) expectWorkflow(run string, want state.Status) {
	s.Helper()
	var status state.Status
	s.must(s.client.GetWorkflow(s.Context(), "callplan-"+run, "").Get(s.Context(), &status))
	if status != want {
		s.Errorf("the workflow ended as %s, want %s", status, want)
	}
}

func (s *site) history(run string) *history.History {
	s.Helper()
	var h history.History
	for events := s.client.GetWorkflowHistory(s.Context(), "callplan-"+run, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		s.must(err)
		h.Events = append(h.Events, event)
	}
	return &h
}

// historyJSON gives a history with its payloads as JSON, not as base64.
func (s *site) historyJSON(run string) []byte {
	s.Helper()
	data, err := temporalproto.CustomJSONMarshalOptions{Metadata: temporal.ReadablePayloads}.Marshal(s.history(run))
	s.must(err)
	return data
}
