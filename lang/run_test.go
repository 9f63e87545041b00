package lang_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/tool"
)

// The test tools: t.echo and t.save give back their arguments, and t.fail throws their JSON.
var testTools = func() *tool.Set {
	var tools []tool.Tool
	for _, name := range []string{"t.echo", "t.save", "t.fail"} {
		tools = append(tools, tool.Tool{Name: name, Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }})
	}
	set, err := tool.NewSet(tools...)
	if err != nil {
		panic(err)
	}
	return set
}()

// A trace is what a script did when its calls were answered oldest first.
type trace struct {
	Calls  []string `json:"calls"`
	Output string   `json:"output"`
	Error  string   `json:"error"`
	line   int
}

func compile(script string) (*plan.Valid, error) {
	return lang.Compile(script, lang.Options{Tools: testTools})
}

// run compiles a script, takes its plan through JSON, and runs that.
func run(script string) (trace, error) {
	valid, err := compile(script)
	if err != nil {
		return trace{}, err
	}
	text, err := valid.Plan().Encode()
	if err != nil {
		return trace{}, err
	}
	decoded, err := plan.Decode(text)
	if err == nil {
		valid, err = plan.Validate(decoded, plan.Environment{Tools: testTools})
	}
	if err != nil {
		return trace{}, fmt.Errorf("the printed plan is refused: %w\n%s", err, text)
	}
	got := trace{Calls: []string{}}
	machine := sched.New(valid, sched.Config{Start: time.Unix(0, 0), Operations: 5e6, Calls: 2000})
	for queue := machine.Start(context.Background()); len(queue) > 0; queue = queue[1:] {
		call := queue[0]
		outcome := sched.Outcome{Key: call.Key}
		if call.Tool != plan.Sleep {
			got.Calls, outcome.Value = append(got.Calls, call.Tool+string(call.Args)), call.Args
		}
		if call.Tool == "t.fail" {
			outcome.Error = &sched.Thrown{Message: string(call.Args)}
		}
		queue = append(queue, machine.Deliver(context.Background(), outcome)...)
	}
	result, _ := machine.Result()
	got.Output = string(result.Output)
	if failure := result.Failure; failure != nil {
		got.Error, got.line = errorKind(failure.Message), failure.Line
		if failure.Code != sched.CodeScript && failure.Code != sched.CodeCallFailed {
			got.Error = failure.Code + ": " + failure.Message
		}
	}
	return got, nil
}

// errorKind keeps only the name of a built-in error, whose text differs from engine to engine.
func errorKind(message string) string {
	if name, _, ok := strings.Cut(message, "Error: "); ok && !strings.ContainsAny(name, " {") {
		return name + "Error"
	}
	return message
}

// A chunk is one small script of a file in which lines of "---" part them.
type chunk struct{ name, script string }

func chunks(t testing.TB, pattern string) (all []chunk) {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		line := 1
		for script := range strings.SplitSeq(string(data), "\n---\n") {
			all = append(all, chunk{fmt.Sprintf("%s:%d", filepath.Base(file), line), script})
			line += strings.Count(script, "\n") + 2
		}
	}
	return all
}
