package exec_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func benchRunner(t testing.TB, kv state.KV) *exec.Runner {
	tools := must(tool.NewSet(
		tool.Tool{Name: "t.read", Hints: &tool.Hints{ReadOnly: true}, Handler: echo},
		tool.Tool{Name: "t.write", Hints: &tool.Hints{}, Handler: echo},
	))(t)
	policy := approve.Policy{Rules: []approve.Rule{{Tool: "t.write", Then: approve.Allow}}}
	return must(exec.New(exec.Config{Store: kv, Tools: tools, Policy: policy, Limits: state.Limits{Calls: 5000}}))(t)
}

func runToEnd(t testing.TB, runner *exec.Runner, request exec.Request) {
	if result, err := runner.Run(t.Context(), request, exec.Options{}); err != nil || result.Status != state.Done {
		t.Fatal(err, describe(result))
	}
}

func BenchmarkSmallScript(b *testing.B) {
	runner := benchRunner(b, state.NewMemory())
	request := exec.Request{Plan: compile(b, `const {rows} = await t.read({rows: [1, 2, 3, 4, 5, 6]});
		const even = rows.filter(n => n % 2 === 0);
		const written = await Promise.all(even.map(n => t.write({n})));
		return {count: written.length}`, runner.Tools())}
	b.ReportAllocs()
	for b.Loop() {
		runToEnd(b, runner, request)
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
	runToEnd(t, runner, exec.Request{Plan: compile(t, script, runner.Tools()), Session: "s"})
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
	short, long := bytesPerCall(t, 200), bytesPerCall(t, 2000)
	t.Logf("a call stores %.0f bytes in a run of 200, and %.0f in a run of 2,000", short, long)
	if long > 1.03*short { // keys and counters gain a digit
		t.Error("the bytes for each call grow with the run")
	}
}
