package callplan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A world is what the tests' tools act on: values by key, and a log of the calls.
type world struct {
	mu     sync.Mutex
	values map[string]string
	log    []string
	// faults holds the error that a write to a key gives.
	faults map[string]error
}

type entry struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

func newWorld() *world {
	return &world{values: map[string]string{"a": "a0", "b": "b0", "c": "c0"}, faults: map[string]error{}}
}

// tools gives kv.get, kv.set (with an undo), kv.remove, mail.send and web.fetch (untrusted).
func (w *world) tools(t testing.TB, more ...tool.Tool) *tool.Set {
	define := func(name string, hints tool.Hints, act func(entry) (string, error)) tool.Tool {
		typed := tool.Func(name, "Does "+name+".", func(_ context.Context, e entry) (string, error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.log = append(w.log, strings.TrimSpace(fmt.Sprint(name, " ", e.Key, " ", e.Value)))
			if err := w.faults[e.Key]; err != nil && !hints.ReadOnly {
				return "", err
			}
			return act(e)
		})
		typed.Hints = &hints
		return typed.Tool
	}
	get := define("kv.get", tool.Hints{ReadOnly: true}, func(e entry) (string, error) {
		if value, ok := w.values[e.Key]; ok {
			return value, nil
		}
		return "", errors.New("no such key")
	})
	set := define("kv.set", tool.Hints{}, func(e entry) (string, error) { w.values[e.Key] = e.Value; return "set", nil })
	remove := define("kv.remove", tool.Hints{}, func(e entry) (string, error) { delete(w.values, e.Key); return "removed", nil })
	send := define("mail.send", tool.Hints{OpenWorld: true}, func(entry) (string, error) { return "sent", nil })
	fetch := define("web.fetch", tool.Hints{ReadOnly: true, OpenWorld: true}, func(entry) (string, error) { return "a stranger's words", nil })
	read := &tool.Read{Call: "kv.get", Args: json.RawMessage(`{"key": "=args.key"}`)}
	set.Undo = &tool.Undo{
		Before: read, Now: read, Conflict: "now != args.value",
		Call: "kv.set", Args: json.RawMessage(`{"key": "=args.key", "value": "=before"}`),
		Cases: []tool.UndoCase{
			{When: `args.key == "audit"`, Cannot: "the audit log only grows"},
			{When: "before == nil", Call: "kv.remove", Args: read.Args},
		},
	}
	return must(tool.NewSet(append(more, get, set, remove, send, fetch)...))(t)
}

// engine gives an Engine over the world, unless the config has tools of its own.
func (w *world) engine(t testing.TB, config callplan.Config) *callplan.Engine {
	if config.Tools == nil {
		config.Tools = w.tools(t)
	}
	return must(callplan.New(config))(t)
}

// calls gives the calls made since it was last asked.
func (w *world) calls() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	log := w.log
	w.log = nil
	return log
}

// writes is calls without the reads.
func (w *world) writes() (writes []string) {
	for _, call := range w.calls() {
		if !strings.HasPrefix(call, "kv.get") {
			writes = append(writes, call)
		}
	}
	return writes
}

func (w *world) state() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(w.values)) {
		pairs = append(pairs, key+"="+w.values[key])
	}
	return strings.Join(pairs, " ")
}

func allow(patterns ...string) (policy approve.Policy) {
	for _, pattern := range patterns {
		policy.Rules = append(policy.Rules, approve.Rule{Tool: pattern, Then: approve.Allow})
	}
	return policy
}

var yes = state.Answer{Choice: state.Allow}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// is checks a call's error and the status of its Result.
func is(t testing.TB, status callplan.Status) func(*callplan.Result, error) *callplan.Result {
	return func(result *callplan.Result, err error) *callplan.Result {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if result.Status != status {
			t.Fatalf("the run is not %s: %s", status, must(json.Marshal(result))(t))
		}
		return result
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func errorIs(t testing.TB, want error) func(*callplan.Result, error) {
	return func(_ *callplan.Result, err error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("got the error %v, want %v", err, want)
		}
	}
}
