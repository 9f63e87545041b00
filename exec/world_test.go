package exec_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A world is a store and some tools that outlast any one Runner, as they outlast a process.
//
// t.read is read-only. t.write, t.put (idempotent), t.delete (destructive) and mail.post (open-world)
// are allowed. t.send asks. web.fetch is an open-world read. Each answers with its arguments, after
// args.ms milliseconds, or fails with the text args.fail.
type world struct {
	t      *testing.T
	config exec.Config
	tools  map[string]*tool.Tool

	mu           sync.Mutex
	made         []tool.Call
	flying, peak int
}

// inWorld runs a test on a fake clock. It also fails if the test leaves a goroutine behind.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t)) })
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, tools: map[string]*tool.Tool{}}
	w.config.Store = state.NewMemory()
	for name, hints := range map[string]tool.Hints{
		"t.read": {ReadOnly: true}, "t.write": {}, "t.put": {Idempotent: true}, "t.delete": {Destructive: true},
		"t.send": {}, "web.fetch": {ReadOnly: true, OpenWorld: true}, "mail.post": {OpenWorld: true},
	} {
		w.tools[name] = &tool.Tool{Name: name, Hints: &hints, Handler: echo}
		if !hints.ReadOnly && name != "t.send" {
			w.rule(approve.Rule{Tool: name, Then: approve.Allow})
		}
	}
	return w
}

func echo(ctx context.Context, call tool.Call) (json.RawMessage, error) {
	var args struct {
		Ms   int
		Fail string
	}
	_ = json.Unmarshal(call.Args, &args)
	if args.Ms > 0 {
		select {
		case <-time.After(time.Duration(args.Ms) * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if args.Fail != "" {
		return nil, errors.New(args.Fail)
	}
	return call.Args, nil
}

func (w *world) rule(rule approve.Rule) { w.config.Policy.Rules = append(w.config.Policy.Rules, rule) }

func (w *world) set() *tool.Set {
	var tools []tool.Tool
	for _, t := range w.tools {
		watched, handler := *t, t.Handler
		watched.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
			w.mu.Lock()
			w.made, w.flying = append(w.made, call), w.flying+1
			w.peak = max(w.peak, w.flying)
			w.mu.Unlock()
			defer func() {
				w.mu.Lock()
				defer w.mu.Unlock()
				w.flying--
			}()
			return handler(ctx, call)
		}
		tools = append(tools, watched)
	}
	return must(tool.NewSet(tools...))(w.t)
}

func (w *world) store() *state.Store { return state.NewStore(w.config.Store) }

// runner gives a new Runner, as after a restart.
func (w *world) runner() *exec.Runner {
	config := w.config
	config.Tools = w.set()
	return must(exec.New(config))(w.t)
}

func (w *world) request(script string, edits ...func(*exec.Request)) exec.Request {
	w.t.Helper()
	request := exec.Request{Script: script}
	for _, edit := range edits {
		edit(&request)
	}
	session := must(w.store().Session(w.t.Context(), request.Session))(w.t)
	request.Plan = must(lang.Compile(script, lang.Options{Tools: w.set(), Variables: slices.Collect(maps.Keys(session.Variables))}))(w.t)
	return request
}

func (w *world) run(script string, edits ...func(*exec.Request)) *exec.Result {
	w.t.Helper()
	runner := w.runner()
	result := must(runner.Run(w.t.Context(), w.request(script, edits...), exec.Options{}))(w.t)
	ok(w.t, runner.WaitJobs(w.t.Context()))
	return w.agrees(result)
}

// start runs a script in the background, and returns once it can get no further for now.
func (w *world) start(ctx context.Context, script string, options exec.Options, edits ...func(*exec.Request)) func() *exec.Result {
	w.t.Helper()
	runner, request := w.runner(), w.request(script, edits...)
	var result *exec.Result
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = runner.Run(ctx, request, options)
	}()
	synctest.Wait()
	return func() *exec.Result {
		w.t.Helper()
		<-done
		return must(result, err)(w.t)
	}
}

func (w *world) answer(run *exec.Result, answers ...state.Answer) *exec.Result {
	w.t.Helper()
	ok(w.t, w.runner().Answer(w.t.Context(), run.Run, answers...))
	return w.resume(run.Run)
}

func (w *world) resume(id string) *exec.Result {
	w.t.Helper()
	return w.agrees(must(w.runner().Drive(w.t.Context(), id, exec.Options{}))(w.t))
}

func (w *world) record(id string) *state.Record {
	w.t.Helper()
	return must(w.store().Load(w.t.Context(), id))(w.t)
}

// agrees checks that the stored record tells the same story as the driver did.
func (w *world) agrees(result *exec.Result) *exec.Result {
	w.t.Helper()
	if result.Status != state.Running {
		stored := must(exec.Report(w.record(result.Run)))(w.t)
		equal(w.t, "the stored record's report", string(must(json.Marshal(stored))(w.t)), string(must(json.Marshal(result))(w.t)))
	}
	return result
}

// rewrite moves a run to a new store, with its JSON edited on the way.
func (w *world) rewrite(id string, edit func(string) string) {
	w.t.Helper()
	var record state.Record
	ok(w.t, json.Unmarshal([]byte(edit(string(must(json.Marshal(w.record(id)))(w.t)))), &record))
	w.config.Store = state.NewMemory()
	ok(w.t, w.store().Import(w.t.Context(), &record))
}

// calls gives the sorted arguments of the calls that reached a tool.
func (w *world) calls(name string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var args []string
	for _, call := range w.made {
		if call.Tool == name {
			args = append(args, string(call.Args))
		}
	}
	slices.Sort(args)
	return args
}

func (w *world) wantCalls(name string, args ...string) {
	w.t.Helper()
	equal(w.t, "calls to "+name, w.calls(name), args)
}

func (w *world) wantDone(result *exec.Result, output string) {
	w.t.Helper()
	if result.Status != state.Done || string(result.Output) != output {
		w.t.Fatalf("want done with %s, got %s", output, describe(result))
	}
}

func (w *world) wantEnd(result *exec.Result, status state.Status, code string) {
	w.t.Helper()
	if result.Status != status || result.Error == nil || result.Error.Code != code {
		w.t.Fatalf("want %s with the code %s, got %s", status, code, describe(result))
	}
}

func (w *world) wantQuestions(result *exec.Result, kind state.QuestionKind, count int) []state.Question {
	w.t.Helper()
	other := func(q state.Question) bool { return q.Kind != kind }
	if result.Status != state.Suspended || len(result.Questions) != count || slices.ContainsFunc(result.Questions, other) {
		w.t.Fatalf("want suspended with %d of kind %s, got %s", count, kind, describe(result))
	}
	return result.Questions
}

func (w *world) wantStatuses(result *exec.Result, want string) {
	w.t.Helper()
	var got []string
	for _, c := range result.Calls {
		got = append(got, string(c.Status))
	}
	equal(w.t, "the statuses of the calls", strings.Join(got, ", "), want)
}

func describe(result *exec.Result) string {
	text, _ := json.Marshal(result)
	return string(text[:min(len(text), 1500)])
}

var yes = state.Answer{Choice: state.Allow}

func supply(key, value string) state.Answer {
	return state.Answer{Key: key, Choice: state.Supply, Value: json.RawMessage(value)}
}

func named(id string) func(*exec.Request)       { return func(r *exec.Request) { r.ID = id } }
func inSession(name string) func(*exec.Request) { return func(r *exec.Request) { r.Session = name } }
func mending(id string) func(*exec.Request)     { return func(r *exec.Request) { r.Mend = id } }
func dryRun(r *exec.Request)                    { r.DryRun = true }
func yesToAll(r *exec.Request)                  { r.Yes = true }

func within(limits state.Limits) func(*exec.Request) {
	return func(r *exec.Request) { r.Limits = limits }
}

func stoppedClock(r *exec.Request) { r.Now = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC) }

func compile(t testing.TB, script string, tools *tool.Set) *plan.Valid {
	t.Helper()
	return must(lang.Compile(script, lang.Options{Tools: tools, MaxCalls: 5000}))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("want the error %q, got %v", want, err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in %q", part, text)
		}
	}
}
