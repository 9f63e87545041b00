package sched_test

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/callplan/callplan/sched"
)

const memoryHelpers = `
const big = () => "x".repeat(1e6), thirty = Array.from({ length: 30 }, (_, i) => i);
const times = f => { const all = []; for (let i = 0; i < 30; i++) all.push(f(i)); return all };
const deep = (f, n = 30) => n ? f(() => { deep(f, n - 1); return 0 }) : 0;
`

// memoryCases gives the scripts in a file, which has one on each line.
func memoryCases(t *testing.T, name string) (scripts []string) {
	data, err := os.ReadFile("testdata/memory/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			scripts = append(scripts, line)
		}
	}
	return scripts
}

func TestNothingHidesFromTheMemoryLimit(t *testing.T) {
	for _, script := range memoryCases(t, "held.js") {
		m := machineFor(t, memoryHelpers+script, sched.Config{Memory: 8 << 20})
		if _, end := drive(t, m, echo); end != sched.CodeMemory {
			t.Errorf("%s\nended with %.40q", script, end)
		}
	}
}

func TestGarbageIsFreeWhereverItIsMade(t *testing.T) {
	for _, script := range memoryCases(t, "garbage.js") {
		m := machineFor(t, memoryHelpers+script, sched.Config{Memory: 8 << 20})
		drive(t, m, echo)
		if result, _ := m.Result(); result.Failure != nil {
			t.Errorf("%s\nended with %+v", script, result.Failure)
		}
	}
}

// hoard makes garbage and keeps a little more on each pass. The calls show how far it came.
const hoard = `const kept = [];
for (let i = 0; i < 500; i++) {
  const text = JSON.stringify(Array.from({ length: 300 }, (_, k) => ({ k, name: "row " + i + k })));
  kept.push(JSON.parse(text).map(row => () => row.name.slice(2)), new Map([[i, text.split(",", 3)]]));
  await t.echo({ i });
}`

func TestMemoryVerdictIsTheSameEachTime(t *testing.T) {
	var others [][]byte
	passes := map[int]bool{}
	for range 4 {
		turns, end := drive(t, machineFor(t, hoard, sched.Config{Memory: 4 << 20}), func(call sched.Call) sched.Outcome {
			others = append(others, make([]byte, 100<<10))
			return echo(call)
		})
		if passes[len(turns)] = true; end != sched.CodeMemory {
			t.Fatalf("ended with %s", end)
		}
	}
	if len(passes) != 1 {
		t.Errorf("beside %d other allocations, it stopped after different numbers of passes: %v", len(others), passes)
	}
}

func TestAnswersThatTheMachineKeepsCount(t *testing.T) {
	m := machineFor(t, `for (let i = 0; i < 30; i++) await t.echo({})`, sched.Config{Memory: 8 << 20})
	answer := []byte(`"` + strings.Repeat("x", 1e6) + `"`)
	_, end := drive(t, m, func(call sched.Call) sched.Outcome { return sched.Outcome{Key: call.Key, Value: answer} })
	if end != sched.CodeMemory {
		t.Errorf("ended with %q", end)
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each script keeps values of one kind until it is stopped. The Go heap must then hold little more than the limit.
func TestLimitIsCloseToTheRealHeap(t *testing.T) {
	const limit = 4 << 20
	for _, value := range memoryCases(t, "kinds.js") {
		script := `const never = new Promise(() => {}), kept = [];
			class Row { constructor(i) { this.id = i } }
			const lane = [async i => { await t.echo({}); return i }], waits = [async i => { await never; await t.echo({}) }];
			for (let i = 1e6; ; i++) kept.push(` + value + `)`
		m := machineFor(t, script, sched.Config{Memory: limit, Calls: 1e6})
		before := heapInUse()
		m.Start(t.Context())
		ratio := float64(heapInUse()-before) / limit
		t.Logf("%.2f times the limit: %s", ratio, value)
		if result, _ := m.Result(); result.Failure == nil || result.Failure.Code != sched.CodeMemory {
			t.Errorf("%s ended with %+v", value, result.Failure)
		} else if ratio > 1.4 || ratio < 0.25 {
			t.Errorf("%s was stopped with %.2f times the limit on the heap", value, ratio)
		}
	}
}

// Each small text is a part of a large one, and so are its keys.
func TestParsedJSONKeepsNothingOnceItIsGarbage(t *testing.T) {
	const limit = 8 << 20
	m := machineFor(t, `for (let i = 0; i < 40; i++) JSON.parse(("x".repeat(1e6) + JSON.stringify({ ["k" + i]: 1, pad: "y".repeat(2000) })).slice(1e6));
		await t.echo({})`, sched.Config{Memory: limit})
	before := heapInUse()
	if calls := m.Start(t.Context()); len(calls) != 1 {
		t.Fatal(m.Result())
	}
	if kept := heapInUse() - before; kept > limit {
		t.Errorf("the machine keeps %d MB", kept>>20)
	}
	runtime.KeepAlive(m)
}

func TestSavingVariablesStopsWithItsContext(t *testing.T) {
	m := machineFor(t, `const rows = Array(1e5).fill("row"), count = rows.length`, sched.Config{})
	drive(t, m, echo)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	variables, lost := m.SaveVariables(ctx)
	if variables["rows"].Value != nil || !strings.Contains(lost["rows"], "cancelled") || variables["count"].Value == nil {
		t.Errorf("kept %d bytes of rows and %s, and lost %v", len(variables["rows"].Value), variables["count"].Value, lost)
	}
}

func TestValueWithManyNamesHasOneSnapshot(t *testing.T) {
	m := machineFor(t, `const a = [1], b = a, c = "x".repeat(1e5), d = c`, sched.Config{})
	drive(t, m, echo)
	v := m.Variables()
	if &v["a"].Value[0] != &v["b"].Value[0] || &v["c"].Value[0] != &v["d"].Value[0] {
		t.Error("a value was written twice")
	}
}
