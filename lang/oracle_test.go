package lang_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/callplan/callplan/internal/testkit/testenv"
)

//go:embed testdata/harness.js
var harness string

var (
	generated = flag.Int("generated", 150, "how many scripts of each kind to generate")
	firstSeed = flag.Int("seed", 1, "the seed of the first generated script")
)

func inGoja(t *testing.T, cases []chunk) []trace {
	program := goja.MustCompile("harness.js", harness, false)
	traces := make([]trace, len(cases))
	for i, c := range cases {
		traces[i] = traceInGoja(t, program, c)
	}
	return traces
}

// traceInGoja gives an empty trace where goja itself is at fault, which leaves the case to Node.
func traceInGoja(t *testing.T, harness *goja.Program, c chunk) (result trace) {
	defer func() {
		if p := recover(); p != nil {
			t.Logf("goja fails on %s: %v", c.name, p)
		}
	}()
	engine := goja.New()
	// It never ends some scripts that Node does.
	defer time.AfterFunc(20*time.Second, func() { engine.Interrupt("it does not end") }).Stop()
	evaluate := func(code string) goja.Value {
		value, err := engine.RunString(code)
		if stalled, ok := errors.AsType[*goja.InterruptedError](err); ok {
			panic(stalled.Value())
		}
		if err != nil && strings.Contains(err.Error(), "Compiler bug") {
			return goja.Null() // It cannot compile some jumps.
		}
		if err != nil {
			t.Fatalf("%s: %v\n%s", c.name, err, c.script)
		}
		return value
	}
	if _, err := engine.RunProgram(harness); err != nil || engine.Set("script", c.script) != nil {
		t.Fatal(err)
	}
	if goja.IsNull(evaluate("var running = begin(script)")) {
		return trace{}
	}
	for evaluate("running.step()").ToBoolean() {
	}
	if err := json.Unmarshal([]byte(evaluate("JSON.stringify(running.trace)").String()), &result); err != nil {
		t.Fatal(err)
	}
	// A jump in dead code in a finally block can make it lose its variables.
	if result.Error == "ReferenceError" && strings.Contains(c.script, "finally") {
		return trace{}
	}
	return result
}

const nodeDriver = `
process.on("unhandledRejection", () => {});
// Web Crypto works on other threads, so a script that waits for it only looks idle.
let hashing = 0;
const { subtle } = globalThis.crypto;
for (const name of ["digest", "importKey", "sign", "verify"]) {
  const real = subtle[name].bind(subtle);
  subtle[name] = (...args) => (hashing++, real(...args).finally(() => setImmediate(() => setImmediate(() => hashing--))));
}
(async () => {
  const traces = [];
  for (const script of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    const running = begin(script);
    do await new Promise(setImmediate); while (hashing > 0 || running.step());
    traces.push(running.trace);
  }
  console.log(JSON.stringify(traces));
})().catch(console.error);`

func inNode(t *testing.T, cases []chunk) (traces []trace) {
	testenv.Need(t, "node")
	scripts := make([]string, len(cases))
	for i, c := range cases {
		scripts[i] = c.script
	}
	input, _ := json.Marshal(scripts)
	node := exec.Command("node", "-e", harness+nodeDriver)
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err == nil {
		err = json.Unmarshal(output, &traces)
	}
	if err != nil {
		t.Fatal(err)
	}
	return traces
}

// agree runs each case here and in another engine. Lanes may interleave differently, since the
// order of microtasks is not promised, unless exact is set.
func agree(t *testing.T, cases []chunk, engine func(*testing.T, []chunk) []trace, exact bool) {
	failures := 0
	for i, want := range engine(t, cases) {
		if want.Calls == nil {
			continue
		}
		got, err := run(cases[i].script)
		if !exact {
			slices.Sort(got.Calls)
			slices.Sort(want.Calls)
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(trace{})); err != nil {
			t.Errorf("%s is refused: %v\n%s", cases[i].name, err, cases[i].script)
		} else if diff != "" {
			t.Errorf("%s (-theirs +ours):\n%s\n%s", cases[i].name, diff, cases[i].script)
		} else {
			continue
		}
		if failures++; failures == 8 {
			t.FailNow()
		}
	}
}

func generate(write func(*generator) string) []chunk {
	cases := make([]chunk, *generated)
	for i := range cases {
		cases[i] = chunk{fmt.Sprint("seed ", *firstSeed+i), write(newGenerator(*firstSeed + i))}
	}
	return cases
}

func TestAgreesWithOtherEngines(t *testing.T) {
	for name, engine := range map[string]func(*testing.T, []chunk) []trace{"goja": inGoja, "node": inNode} {
		t.Run(name+"/written", func(t *testing.T) { agree(t, chunks(t, "testdata/accepted/*.js"), engine, true) })
		t.Run(name+"/expressions", func(t *testing.T) { agree(t, generate((*generator).expressions), engine, true) })
		t.Run(name+"/scripts", func(t *testing.T) { agree(t, generate((*generator).script), engine, true) })
		t.Run(name+"/lanes", func(t *testing.T) { agree(t, generate((*generator).lanes), engine, false) })
	}
	// goja lacks async generators and Node's modules, and errs on some of these.
	t.Run("node/binary", func(t *testing.T) { agree(t, generate((*generator).binary), inNode, true) })
	t.Run("node/steps", func(t *testing.T) { agree(t, generate((*generator).steps), inNode, true) })
	t.Run("node/objects", func(t *testing.T) { agree(t, generate((*generator).objects), inNode, true) })
	t.Run("node/written-for-node", func(t *testing.T) { agree(t, chunks(t, "testdata/node/*.js"), inNode, true) })
}
