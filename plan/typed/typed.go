// Package typed builds a plan in Go against typed tools, so that a wrong tool, argument or field
// is a compile error.
//
// A [Builder] gathers steps. [Call] adds a call of a tool made by [tool.Func], and gives a [Value]
// that stands for its answer when the plan runs. [Field] reads a part of a value, and [Set] passes
// one as an argument. [Filter], [Each], [If] and [ReturnIf] steer. [Expr] writes any other
// expression, which Go cannot check. [Build] gives the plan, to be validated like any other.
package typed

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

// A Builder adds steps to one block. Each step waits for the one before it.
type Builder struct {
	steps []plan.Step
	whole *whole
}

// whole is what the blocks of one plan share.
type whole struct {
	names  int
	faults []error
}

// Build gives the plan whose steps body adds, and whose result is the value that body returns.
func Build[T any](intent string, body func(*Builder) Value[T]) (*plan.Plan, error) {
	b := &Builder{steps: []plan.Step{}, whole: &whole{}}
	output := use(b, body(b))
	if err := errors.Join(b.whole.faults...); err != nil {
		return nil, fmt.Errorf("build plan: %w", err)
	}
	p := &plan.Plan{Intent: intent, Steps: b.steps, Output: output}
	p.Version = p.LowestVersion()
	return p, nil
}

// name gives a new name, of the form that a session does not keep.
func (b *Builder) name() string {
	b.whole.names++
	return "s" + strconv.Itoa(b.whole.names)
}

func (b *Builder) add(s plan.Step) string {
	s.ID = b.name()
	if n := len(b.steps); n > 0 {
		s.After = []string{b.steps[n-1].ID}
	}
	b.steps = append(b.steps, s)
	return s.ID
}

func (b *Builder) block() *Builder { return &Builder{steps: []plan.Step{}, whole: b.whole} }

func (b *Builder) note(err error) {
	if err != nil {
		b.whole.faults = append(b.whole.faults, err)
	}
}

// use gives the expression of a value that goes into a step.
func use[T any](b *Builder, v Value[T]) string {
	b.note(v.err)
	return v.String()
}

// An Option changes a call of a tool whose arguments are In.
type Option[In any] struct {
	apply func(b *Builder, step *plan.Step, args *jsontree.Value)
}

// Set gives one argument a value that is known only when the plan runs. field returns the address
// of the argument, as in func(a *Args) *int { return &a.Number }.
func Set[In, F any](field func(*In) *F, value Value[F]) Option[In] {
	return Option[In]{func(b *Builder, _ *plan.Step, args *jsontree.Value) {
		path, err := pathOf(field)
		b.note(err)
		for _, step := range path {
			key := step.key
			if args.Kind() != jsontree.Object {
				args.Text, args.Children = "{}", nil
			}
			if args.Member(key) == nil {
				args.Children = append(args.Children, &jsontree.Value{Key: key, Text: "{}"})
			}
			args = args.Member(key)
		}
		args.Text, args.Children = jsontree.Quote(tree.EmbedExpression(use(b, value))), nil
	}}
}

// Reason tells the person why the call is made.
func Reason[In any](text string) Option[In] {
	return Option[In]{func(_ *Builder, step *plan.Step, _ *jsontree.Value) {
		step.Reason = tree.EmbedText(text)
	}}
}

// Suspend makes the call ask, whatever the policy allows.
func Suspend[In any]() Option[In] {
	return Option[In]{func(_ *Builder, step *plan.Step, _ *jsontree.Value) { step.Suspend = true }}
}

// Call adds a call of t, and gives its answer. args holds the arguments that are known now.
func Call[In, Out any](b *Builder, t tool.Typed[In, Out], args In, options ...Option[In]) Value[Out] {
	root, err := treeOf(args)
	if err != nil {
		b.note(fmt.Errorf("the arguments of %s: %w", t.Name, err))
		return Value[Out]{}
	}
	root, _ = jsontree.Parse(root.Rewrite(escape)) // It was read once already.
	step := plan.Step{Call: t.Name}
	for _, option := range options {
		if option.apply != nil {
			option.apply(b, &step, root)
		}
	}
	step.Args = root.Encode()
	return Value[Out]{expression: b.add(step)}
}

// escape keeps text that starts with "=" from being read as an expression.
func escape(v *jsontree.Value) string {
	if v.Kind() == jsontree.String {
		text := v.Unquoted
		return `"` + strings.TrimSuffix(tree.EmbedText(text), text) + v.Text[1:] // The rest keeps its escapes.
	}
	return v.Text
}

// Filter adds a step that keeps the elements of list for which keep is true.
func Filter[T any](b *Builder, list Value[[]T], keep func(Value[T]) Value[bool]) Value[[]T] {
	element := b.name()
	let := fmt.Sprintf("%s.filter(fn(%s, %s))", use(b, list), element, use(b, keep(Value[T]{expression: element})))
	return Value[[]T]{expression: b.add(plan.Step{Let: let})}
}

// Each runs the steps that body adds for each element of list, side by side, and gives the
// results in order. A list of more than most elements fails the run before the first is started.
func Each[T, R any](b *Builder, list Value[[]T], most int, body func(*Builder, Value[T]) Value[R]) Value[[]R] {
	element, inner := b.name(), b.block()
	output := use(b, body(inner, Value[T]{expression: element}))
	return Value[[]R]{expression: b.add(plan.Step{Each: use(b, list), As: element, Max: most, Steps: inner.steps, Output: output})}
}

// If runs the steps that body adds only when condition is true.
func If(b *Builder, condition Value[bool], body func(*Builder)) {
	inner := b.block()
	body(inner)
	b.add(plan.Step{If: use(b, condition), Steps: inner.steps})
}

// ReturnIf ends the run with result when condition is true. It cannot be used inside [Each].
func ReturnIf[T any](b *Builder, condition Value[bool], result Value[T]) {
	b.add(plan.Step{If: use(b, condition), Return: use(b, result)})
}
