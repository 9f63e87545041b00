package spec

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// must gives a value, or panics, which fails the test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture() string {
	return strings.ReplaceAll(string(must(os.ReadFile("testdata/plan-v1.json"))), "\r\n", "\n")
}

func echoEngine() *callplan.Engine {
	return must(callplan.New(callplan.Config{Tools: must(tool.NewSet(tool.Tool{
		Name: "t.*", Hints: &tool.Hints{ReadOnly: true},
		Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
			if call.Tool == "t.fail" {
				return nil, errors.New("broken")
			}
			return call.Args, nil
		},
	}))}))
}

// The fixture, its digest and its result are promises. None of them may change.
func TestAVersion1PlanStillReadsAndRuns(t *testing.T) {
	const (
		digest = "sha256:3f634a77b7545c3e88fd0953e4c0c6badac467d71edb442ac4417fa238ac0c69"
		output = `[{"text":"=<é>","n":[1,9007199254740995]},"broken",{"n":2},[{"n":3},{"n":5}],[1],["then","else","thrown","finally"],5]`
	)
	p := must(plan.Decode([]byte(fixture())))
	if printed := string(must(p.Encode())); p.Digest() != digest || printed != fixture() {
		t.Errorf("the digest is %s, and it prints as\n%s", p.Digest(), printed)
	}
	result := must(echoEngine().Run(t.Context(), fixture(), callplan.Options{Yes: true, Input: json.RawMessage(`{"n": 1}`)}))
	if string(result.Output) != output {
		t.Errorf("gave %s, %v", result.Output, result.Err())
	}
}

func TestEveryKeyOfAPlanIsSpecified(t *testing.T) {
	text := string(must(os.ReadFile("plan.md")))
	for _, of := range []reflect.Type{reflect.TypeFor[plan.Plan](), reflect.TypeFor[plan.Step]()} {
		for field := range of.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key != "-" && !strings.Contains(text, "\n| `"+key+"` |") {
				t.Errorf("plan.md has no row for %q", key)
			}
		}
	}
}

func fits(t *testing.T, schema string, value any) {
	t.Helper()
	data := must(json.Marshal(value))
	compiled := must(jsonschema.NewCompiler().Compile("schema/" + schema + ".json"))
	if err := compiled.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(data)))); err != nil {
		t.Errorf("%v\n%.2000s", err, data)
	}
}

func TestWhatARunWritesFitsTheSchemas(t *testing.T) {
	ctx, engine := t.Context(), echoEngine()
	fits(t, "plan", json.RawMessage(fixture()))
	for _, source := range []string{fixture(), "nowhere(", "1"} {
		fits(t, "result", must(engine.Check(ctx, source, callplan.Options{})))
	}
	parked := must(engine.Run(ctx, fixture(), callplan.Options{}))
	if parked.Status != callplan.Suspended {
		t.Fatalf("the run is %s: %v", parked.Status, parked.Err())
	}
	fits(t, "record", must(engine.Export(ctx, parked.Run)))
	for _, result := range []*callplan.Result{
		parked,
		must(engine.Answer(ctx, parked.Run, state.Answer{Choice: state.Allow})),
		must(engine.Run(ctx, `progress(1, 2, "half"); note("n"); await t.fail({})`, callplan.Options{})),
		must(engine.Run(ctx, `await waitForEvent("key", { url: "u" })`, callplan.Options{})),
	} {
		fits(t, "result", result)
		record := must(engine.Export(ctx, result.Run))
		fits(t, "record", record)
		fits(t, "plan", record.Plan)
		for _, event := range must(exec.Events(record)) {
			fits(t, event.Type, event)
		}
	}
}
