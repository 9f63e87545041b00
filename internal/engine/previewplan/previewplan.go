// Package previewplan compiles and evaluates the expressions of a [tool.Preview]. It calls no tool.
package previewplan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/tool"
)

// Plans is one tool's preview, compiled. It is safe for concurrent use.
type Plans struct {
	when, read, target, missing, before, after *plan.Valid
}

// Compile checks the preview of a tool that has one.
func Compile(t *tool.Tool, tools *tool.Set) (*Plans, error) {
	declared := t.Preview
	reader, mounted := tools.Lookup(declared.Read.Call)
	var fault error
	switch {
	case !mounted || !reader.EffectiveHints().ReadOnly:
		fault = fmt.Errorf("%q is not a mounted, read-only tool", declared.Read.Call)
	case declared.After == "":
		fault = errors.New(`it has no "after"`)
	}
	compile := func(last plan.Step, names ...string) (valid *plan.Valid) {
		if fault != nil {
			return nil
		}
		p := &plan.Plan{Version: plan.Version, Output: "value"}
		for _, name := range append(names, "args") {
			p.Steps = append(p.Steps, plan.Step{ID: name, Let: "input." + name})
		}
		last.ID = "value"
		p.Steps = append(p.Steps, last)
		valid, fault = plan.Validate(p, plan.Environment{Tools: tools})
		if problems, refused := errors.AsType[plan.Problems](fault); refused {
			fault = fmt.Errorf("%s; %s", problems[0].Message, problems[0].Hint)
		}
		return valid
	}
	expression := func(source, standard string, names ...string) *plan.Valid {
		return compile(plan.Step{Let: cmp.Or(source, standard)}, names...)
	}
	condition := func(source, standard string, names ...string) *plan.Valid {
		return expression("("+cmp.Or(source, standard)+"\n) ? true : false", "", names...)
	}
	plans := &Plans{
		when:    condition(declared.When, "true"),
		target:  expression(declared.Target, "nil"),
		missing: condition(declared.Missing, "false", "read", "readError"),
		before:  expression(declared.Before, "read", "read"),
		after:   expression(declared.After, "", "before"),
	}
	if fault == nil {
		plans.read = compile(plan.Step{Call: reader.Name, Args: declared.Read.Args})
	}
	if fault != nil {
		return nil, fmt.Errorf("the preview of %s cannot be used: %w", t.Name, fault)
	}
	return plans, nil
}

// uses lists the members of a variable that a plan's last step reads, with "*" for any other use of it.
func uses(valid *plan.Valid, variable string) (members []string) {
	steps := graph.Of(valid).Root.Steps
	last := steps[len(steps)-1]
	if last.Value != nil {
		return tree.MembersRead(last.Value.Root, variable)
	}
	for _, x := range last.Args.Exprs() {
		members = append(members, tree.MembersRead(x.Root, variable)...)
	}
	return members
}

// needs reports whether any of the plans may read one of the named arguments. "*" names all.
func needs(arguments []string, plans ...*plan.Valid) bool {
	isNamed := func(used string) bool {
		return used == "*" || slices.Contains(arguments, used) || slices.Contains(arguments, "*")
	}
	return len(arguments) > 0 && slices.ContainsFunc(plans, func(p *plan.Valid) bool { return slices.ContainsFunc(uses(p, "args"), isNamed) })
}

// TargetNeeds reports whether it takes one of the named arguments to tell what a write replaces. "*" names all.
func (p *Plans) TargetNeeds(arguments []string) bool {
	return needs(arguments, p.when, p.read, p.target)
}

// AfterNeeds is [Plans.TargetNeeds] for the value that a write leaves.
func (p *Plans) AfterNeeds(arguments []string) bool { return needs(arguments, p.after) }

// AfterNeedsBefore reports whether the value that a write leaves is made from the one that it replaces.
func (p *Plans) AfterNeedsBefore() bool { return len(uses(p.after, "before")) > 0 }

// input is what the expressions can read.
type input struct {
	Args      json.RawMessage `json:"args"`
	Read      json.RawMessage `json:"read"`
	ReadError *string         `json:"readError"`
	Before    *string         `json:"before"`
}

// start runs a plan to its first call, or to its value.
func start(ctx context.Context, valid *plan.Valid, in input) ([]sched.Call, json.RawMessage, error) {
	data, err := jsontree.Encode(&in)
	if err != nil {
		return nil, nil, err
	}
	machine := sched.New(valid, sched.Config{Input: data})
	calls := machine.Start(ctx)
	ending, _ := machine.Result()
	if ending.Failure != nil {
		return nil, nil, errors.New(ending.Failure.Message)
	}
	return calls, ending.Output, nil
}

func evaluate(ctx context.Context, valid *plan.Valid, in input) (json.RawMessage, error) {
	_, value, err := start(ctx, valid, in)
	if err == nil && (len(value) == 0 || string(value) == "null") {
		err = errors.New("its preview gives no text")
	}
	return value, err
}

// Applies reports whether a write replaces anything, which it is taken to do if that cannot be told. unknown
// names the arguments that are not known yet.
func (p *Plans) Applies(ctx context.Context, args json.RawMessage, unknown []string) bool {
	if needs(unknown, p.when) {
		return true
	}
	_, verdict, err := start(ctx, p.when, input{Args: args})
	return err != nil || string(verdict) != "false"
}

// Read gives the call that fetches the target of a write.
func (p *Plans) Read(ctx context.Context, args json.RawMessage) (sched.Call, error) {
	calls, _, _ := start(ctx, p.read, input{Args: args})
	if len(calls) != 1 {
		return sched.Call{}, errors.New("the arguments of its preview's read cannot be worked out")
	}
	return calls[0], nil
}

// Target gives the name of a write's target, if the preview declares one.
func (p *Plans) Target(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
	return evaluate(ctx, p.target, input{Args: args})
}

// Before gives the target's present value from the read's answer, or from the tool's own error message.
func (p *Plans) Before(ctx context.Context, args, answer json.RawMessage, message string) (value json.RawMessage, missing bool, err error) {
	in := input{Args: args}
	if message != "" {
		in.ReadError = &message
	} else if len(answer) > 0 {
		in.Read = answer
	}
	_, verdict, err := start(ctx, p.missing, in)
	switch {
	case string(verdict) == "true":
		return nil, true, nil
	case message != "":
		return nil, false, errors.New(message)
	case err != nil:
		return nil, false, err
	}
	value, err = evaluate(ctx, p.before, in)
	return value, false, err
}

// After gives the value that a write leaves. before is nil if the target is missing.
func (p *Plans) After(ctx context.Context, args json.RawMessage, before *string) (json.RawMessage, error) {
	return evaluate(ctx, p.after, input{Args: args, Before: before})
}
