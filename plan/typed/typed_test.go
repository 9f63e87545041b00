package typed_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/plan/typed"
	"github.com/callplan/callplan/tool"
)

type note struct {
	Text  string `json:"text"`
	Where struct {
		Line int `json:"line-number,omitempty"`
	} `json:"where,omitzero"`
	Hidden int   `json:"-"`
	Next   *note `json:"next,omitempty"`
}

var echo = tool.Func("echo", "Answer with the arguments", func(_ context.Context, n note) (note, error) { return n, nil })

func line(n *note) *int { return &n.Where.Line }

func run[T any](t *testing.T, yes bool, body func(*typed.Builder) typed.Value[T]) *callplan.Result {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p, err := typed.Build("test", body)
	check(err)
	reader := echo.Tool
	reader.Hints = &tool.Hints{ReadOnly: true}
	tools, err := tool.NewSet(reader, listIssues.Tool)
	check(err)
	valid, err := plan.Validate(p, plan.Environment{Tools: tools})
	check(err)
	engine, err := callplan.New(callplan.Config{Tools: tools})
	check(err)
	result, err := engine.RunPlan(t.Context(), valid, callplan.Options{Yes: yes, Input: json.RawMessage(`{"number": 7}`)})
	check(err)
	return result
}

func TestValuesReachTheirFieldsAndTextStaysText(t *testing.T) {
	result := run(t, true, func(b *typed.Builder) typed.Value[[]any] {
		number := typed.Field(typed.Input[Issue](), func(i *Issue) *int { return &i.Number })
		first := typed.Call(b, echo, note{Text: "=1+1 <\""}, typed.Set(line, number))
		typed.If(b, typed.Const(false), func(b *typed.Builder) { typed.ReturnIf(b, typed.Const(true), number) })
		lines := typed.Each(b, typed.Call(b, listIssues, Repo{"api"}), 3, func(_ *typed.Builder, _ typed.Value[Issue]) typed.Value[int] {
			return typed.Field(first, line)
		})
		return typed.Expr[[]any]("[%v, %v, %v]", first, lines, typed.Const(map[string]int64{"=\x00😀": 1<<53 + 1}))
	})
	if want := `[{"text":"=1+1 <\"","where":{"line-number":7}},[7,7,7],{"=\u0000😀":9007199254740993}]`; string(result.Output) != want {
		t.Errorf("got %s, %v", result.Output, result.Err())
	}
}

func TestSuspendAsksWithTheReason(t *testing.T) {
	result := run(t, false, func(b *typed.Builder) typed.Value[note] {
		return typed.Call(b, echo, note{}, typed.Suspend[note](), typed.Reason[note]("=why"))
	})
	if len(result.Questions) != 1 || result.Questions[0].Purpose != "=why" {
		t.Errorf("got %+v", result)
	}
}

func TestASelectorMustGiveAFieldOfTheJSON(t *testing.T) {
	for _, selector := range []func(*note) *int{
		func(n *note) *int { return &n.Hidden },
		func(n *note) *int { return &n.Next.Where.Line },
		func(*note) *int { return new(int) },
		nil,
	} {
		_, err := typed.Build("", func(*typed.Builder) typed.Value[int] { return typed.Field(typed.Input[note](), selector) })
		if err == nil || !strings.Contains(err.Error(), "address of a field") {
			t.Errorf("got %v", err)
		}
	}
}

func TestMistakesDoNotCompile(t *testing.T) {
	source, err := os.ReadFile("testdata/mistakes.go")
	if err != nil {
		t.Fatal(err)
	}
	output, _ := exec.Command("go", "build", "-o", os.DevNull, "testdata/mistakes.go").CombinedOutput()
	if got, want := strings.Count(string(output), "mistakes.go:"), strings.Count(string(source), "// wrong"); got != want {
		t.Errorf("%d errors, want %d:\n%s", got, want, output)
	}
}

func TestAFieldThatIsLeftOutGivesItsZero(t *testing.T) {
	result := run(t, true, func(b *typed.Builder) typed.Value[[]any] {
		zero := typed.Field(typed.Call(b, echo, note{}), line) // both the line and the struct around it are left out
		again := typed.Call(b, echo, note{}, typed.Set(func(n *note) *string { return &n.Text }, typed.Expr[string]("String(%v)", zero)))
		return typed.Expr[[]any]("[%v, %v.text]", zero, again)
	})
	if string(result.Output) != `[0,"0"]` {
		t.Errorf("got %s, %v", result.Output, result.Err())
	}
}

func TestCallRawGivesTheWholeAnswer(t *testing.T) {
	result := run(t, false, func(b *typed.Builder) typed.Value[typed.Whole[note]] {
		return typed.CallRaw(b, echo, note{Text: "hi"})
	})
	var whole typed.Whole[note]
	if err := json.Unmarshal(result.Output, &whole); err != nil {
		t.Fatal(err, result.Err())
	}
	if whole.StructuredContent.Text != "hi" || len(whole.Content) != 1 || whole.Content[0].Text != `{"text":"hi"}` {
		t.Errorf("got %s", result.Output)
	}
}
