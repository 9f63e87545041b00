package exec_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func mailer() (*tool.Set, *plan.Valid) {
	tools, err := tool.NewSet(tool.Tool{Name: "mail.send", Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
		fmt.Println("sending", string(call.Args))
		return json.RawMessage(`"sent"`), nil
	}})
	check(err)
	steps := []plan.Step{{ID: "receipt", Call: "mail.send", Args: json.RawMessage(`{"to":"ana"}`)}}
	valid, err := plan.Validate(&plan.Plan{Version: plan.Version, Steps: steps}, plan.Environment{Tools: tools})
	check(err)
	return tools, valid
}

// A write asks first. The run waits in the store until someone answers and drives it on.
func Example() {
	ctx := context.Background()
	tools, valid := mailer()
	runner, err := exec.New(exec.Config{Tools: tools})
	check(err)

	paused, err := runner.Run(ctx, exec.Request{Plan: valid}, exec.Options{})
	check(err)
	question := paused.Questions[0]
	fmt.Println(paused.Status, question.Tool, string(question.Args))

	check(runner.Answer(ctx, paused.Run, state.Answer{Key: question.Key, Choice: state.Allow, By: "kim"}))
	result, err := runner.Drive(ctx, paused.Run, exec.Options{})
	check(err)
	fmt.Println(result.Status, string(result.Output))
	// Output:
	// suspended mail.send {"to":"ana"}
	// sending {"to":"ana"}
	// done "sent"
}
