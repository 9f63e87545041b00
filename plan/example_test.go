package plan_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

// What a plan can call is known before it runs.
func Example() {
	type page struct {
		Name string `json:"name"`
	}
	archive := tool.Func("wiki.archive", "Archive a page.", func(context.Context, page) (bool, error) { return true, nil })
	tools, err := tool.NewSet(archive.Tool)
	if err != nil {
		log.Fatal(err)
	}
	p, err := plan.Decode([]byte(`{"version": 1, "steps": [
		{"id": "archived", "call": "wiki.archive", "each": "input.names", "as": "name", "args": {"name": "=name"}, "max": 20}
	]}`))
	if err != nil {
		log.Fatal(err)
	}
	valid, err := plan.Validate(p, plan.Environment{Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	analysis := valid.Analysis()
	fmt.Println(analysis.Tools, analysis.MaxCalls)
	// Output: [wiki.archive] 20
}

// A refusal lists every problem at once.
func ExampleProblems() {
	_, err := plan.Validate(&plan.Plan{Version: plan.Version, Steps: []plan.Step{
		{ID: "total", Line: 1, Let: "prise * 2"},
		{ID: "sent", Line: 2, Call: "mail.send"},
	}}, plan.Environment{})
	if problems, ok := errors.AsType[plan.Problems](err); ok {
		for _, problem := range problems {
			fmt.Println(problem.Line, problem.Code)
		}
	}
	// Output:
	// 1 unknown-name
	// 2 unknown-tool
}
