package exec_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/sqlite"
	"github.com/callplan/callplan/tool"
)

func benchRunner(t testing.TB, kv state.KV) *exec.Runner {
	tools := must(tool.NewSet(
		tool.Tool{Name: "t.read", Hints: &tool.Hints{ReadOnly: true}, Handler: echo},
		tool.Tool{Name: "t.write", Hints: &tool.Hints{}, Handler: echo},
		tool.Tool{Name: "t.send", Hints: &tool.Hints{}, Handler: echo},
	))(t)
	policy := approve.Policy{Rules: []approve.Rule{{Tool: "t.write", Then: approve.Allow}}}
	return must(exec.New(exec.Config{Store: state.NewStore(kv), Tools: tools, Policy: policy, Limits: state.Limits{Calls: 5000}}))(t)
}

func runTo(t testing.TB, runner *exec.Runner, request exec.Request, status state.Status) *exec.Result {
	result, err := runner.Run(t.Context(), request, exec.Options{})
	if err != nil || result.Status != status {
		t.Fatal(err, describe(result))
	}
	return result
}

func openSQLite(t testing.TB, path string) state.KV {
	kv := must(sqlite.Open(t.Context(), path))(t)
	t.Cleanup(func() { ok(t, kv.Close()) })
	return kv
}

func BenchmarkSmallScript(b *testing.B) {
	runner := benchRunner(b, state.NewMemory())
	request := exec.Request{Plan: compile(b, `const {rows} = await t.read({rows: [1, 2, 3, 4, 5, 6]});
		const even = rows.filter(n => n % 2 === 0);
		const written = await Promise.all(even.map(n => t.write({n})));
		return {count: written.length}`, runner.Tools())}
	b.ReportAllocs()
	for b.Loop() {
		runTo(b, runner, request, state.Done)
	}
}

// bytesPerCall counts the keys and values committed for a run of writes, one after another, in a session.
func bytesPerCall(t testing.TB, calls int) float64 {
	var written atomic.Int64
	runner := benchRunner(t, hookedKV{state.NewMemory(), func(apply func() (state.Version, error), writes []state.Write) (state.Version, error) {
		for _, w := range writes {
			written.Add(int64(len(w.Key) + len(w.Value)))
		}
		return apply()
	}})
	script := fmt.Sprintf(`for (let n = 0; n < %d; n++) await t.write({n})`, calls)
	runTo(t, runner, exec.Request{Plan: compile(t, script, runner.Tools()), Session: "s"}, state.Done)
	return float64(written.Load()) / float64(calls)
}

func BenchmarkBytesPerCall(b *testing.B) {
	for _, calls := range []int{200, 2000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(bytesPerCall(b, calls), "stored-B/call")
			}
		})
	}
}

func TestBytesPerCallDoNotGrowWithTheRun(t *testing.T) {
	// Keys and counters gain a digit.
	if short, long := bytesPerCall(t, 200), bytesPerCall(t, 2000); long > 1.03*short {
		t.Errorf("a call stores %.0f bytes in a run of 200, and %.0f in a run of 2,000", short, long)
	}
}

func BenchmarkDurableWrites(b *testing.B) {
	const ideal = 2000 / 8 * 50 * time.Millisecond
	runner := benchRunner(b, openSQLite(b, filepath.Join(b.TempDir(), "runs.db")))
	request := exec.Request{Plan: compile(b, `await Promise.all(Array.from({length: 2000}, (_, n) => n).map(n => t.write({n, ms: 50})))`, runner.Tools())}
	for b.Loop() {
		runTo(b, runner, request, state.Done)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(ideal), "x-ideal")
}

func BenchmarkResume(b *testing.B) {
	for _, calls := range []int{40, 2000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			runner := benchRunner(b, state.NewMemory())
			request := exec.Request{Plan: compile(b, fmt.Sprintf(`for (let n = 0; n < %d; n++) await t.write({n}); await t.send({})`, calls), runner.Tools())}
			for b.Loop() {
				b.StopTimer()
				id := runTo(b, runner, request, state.Suspended).Run
				ok(b, runner.Answer(b.Context(), id, yes))
				b.StartTimer()
				equal(b, "status", must(runner.Drive(b.Context(), id, exec.Options{}))(b).Status, state.Done)
			}
		})
	}
}

func BenchmarkParkedRuns(b *testing.B) {
	const runs = 10_000
	runner := benchRunner(b, openSQLite(b, filepath.Join(b.TempDir(), "runs.db")))
	request := exec.Request{Plan: compile(b, `await t.send(await t.read({n: 1}))`, runner.Tools())}
	held := func() (bytes, goroutines float64) {
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return float64(memory.HeapAlloc), float64(runtime.NumGoroutine())
	}
	runTo(b, runner, request, state.Suspended)
	for b.Loop() {
		bytes, goroutines := held()
		for range runs {
			runTo(b, runner, request, state.Suspended)
		}
		moreBytes, moreGoroutines := held()
		b.ReportMetric((moreBytes-bytes)/runs, "held-B/run")
		b.ReportMetric((moreGoroutines-goroutines)/runs, "goroutines/run")
	}
}
