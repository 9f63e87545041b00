package plan

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// A builder turns a plan into a graph, and gathers the problems that it meets.
type builder struct {
	env      Environment
	graph    *graph.Plan
	resolver tree.Resolver
	problems Problems

	// open holds the blocks being built, innermost last.
	open        []openBlock
	steps, text int
	version     int

	exprs lists.Slab[eval.Expr]
	edges lists.Slab[int]
}

func newBuilder(env Environment) *builder {
	b := &builder{env: env, graph: &graph.Plan{Scope: tree.NewScope(nil)}, open: make([]openBlock, 0, 3)}
	b.resolver.Outside = b.outside
	b.graph.Input = b.graph.Scope.Declare("input")
	return b
}

func (b *builder) build(p *Plan) *graph.Plan {
	b.graph.Steps = make([]*graph.Step, 0, 2*min(len(p.Steps), MaxSteps))
	end := &graph.Step{Line: p.OutputLine}
	b.checkVersion(p, end)
	output := p.Output
	if n := len(p.Steps); n > 0 {
		last := &p.Steps[n-1]
		if end.Line == 0 {
			end.Line = last.Line + 1
		}
		if output == "" && validName(last.ID) && (last.Call == "" || last.Await == nil || *last.Await) {
			output = last.ID
		}
	}
	b.graph.Root = b.block(nil, "", tree.NewScope(b.graph.Scope), p.Steps, output, end)
	b.resolver.Finish()
	b.graph.Bindings = b.resolver.Bindings()
	b.adopt(end)
	for _, s := range b.graph.Root.Steps {
		s.Job = s.Verb == graph.Call && s.Detached && s.Each == nil && !s.Var.Read && !s.Skip &&
			s.Tool != Sleep && s.Tool != Event
	}
	return b.graph
}

// outside resolves a name that no scope has: a later step's, or a session variable's.
func (b *builder) outside(name string) (v *tree.Var, later bool) {
	for i := range b.open {
		if b.open[i].position(name) >= 0 {
			return nil, true
		}
	}
	if !slices.Contains(b.env.Variables, name) {
		return nil, false
	}
	v = b.graph.Scope.Declare(name)
	b.graph.Variables = append(b.graph.Variables, v)
	return v, false
}

// block builds a list of steps in scope. Its output counts as an expression of step at.
func (b *builder) block(parent *graph.Step, path string, scope *tree.Scope, steps []Step, output string, at *graph.Step) *graph.Block {
	block := &graph.Block{Scope: scope, Steps: make([]*graph.Step, 0, len(steps))}
	if len(b.open) > MaxNesting {
		b.report(at, "too-deep", "flatten the branches, loops and helpers", "blocks are nested more than %d deep", MaxNesting)
		return block
	}
	depth, built := len(b.open), make([]graph.Step, min(len(steps), MaxSteps+1))
	b.open = append(b.open, openBlock{Block: block, owner: parent, source: steps, lastFence: -1})
	for i := range steps {
		s := &built[i]
		s.ID, s.Path, s.Line, s.Column, s.Parent, s.Place = steps[i].ID, path+steps[i].ID, steps[i].Line, steps[i].Column, parent, i
		if b.steps++; b.steps > MaxSteps {
			b.report(&graph.Step{}, "too-large", "use loops, or split the work into several runs", "the plan has more than %d steps", MaxSteps)
			break
		}
		block.Steps, b.graph.Steps, b.open[depth].building = append(block.Steps, s), append(b.graph.Steps, s), s
		b.step(&steps[i], s, scope)
		b.connect(&b.open[depth])
	}
	block.Output = b.expr(output, scope, at)
	b.open = b.open[:depth]
	return block
}

// part builds one of a step's other lists, if it has it. caught, unless it is empty, names an error there.
func (b *builder) part(s *graph.Step, name string, outer *tree.Scope, steps []Step, caught string) *graph.Block {
	if steps == nil {
		return nil
	}
	scope := tree.NewScope(outer)
	if caught != "" {
		s.Caught = b.declare(scope, caught, s)
	}
	return b.block(s, s.Path+":"+name+".", scope, steps, "", s)
}

func (b *builder) step(from *Step, s *graph.Step, scope *tree.Scope) {
	var single bool
	if s.Verb, single = verbOf(from); !single {
		b.report(s, "bad-step", `give it exactly one of "call", "let", "return" and "steps"`, "step %q has no verb, or more than one", s.ID)
	} else {
		b.checkShape(from, s)
	}
	s.Break, s.Throw, s.InTurn, s.Max = from.Break, from.Throw, from.InTurn, from.Max
	s.Suspend, s.Skip, s.Wait = from.Suspend, from.OnError == Skip, string(from.Wait)
	s.Detached = from.Await != nil && !*from.Await
	if s.Updates = from.Updates; s.Updates {
		b.graph.Updates = true
		b.fence(nil)
	}
	for _, id := range from.After {
		b.after(s, id)
	}

	s.Var = b.declare(scope, s.ID, s)
	s.Var.Pending = true
	if s.If = b.expr(from.If, scope, s); s.If != nil {
		b.resolver.Tested(s.If.Root)
	}
	s.Each = b.expr(from.Each, scope, s)
	inner := scope
	if from.Each != "" || from.While != "" || s.Verb == graph.Routine {
		inner = b.pass(from, s, scope)
	}
	switch s.Verb {
	case graph.Call:
		b.call(from, s, inner)
	case graph.Let:
		s.Value = b.expr(from.Let, scope, s)
	case graph.Return:
		s.Value = b.expr(from.Return, scope, s)
		b.leave(s, from.From)
	default:
		b.blocks(from, s, inner)
	}
	s.Var.Pending = false
	if s.Skip {
		s.Errors = scope.Declare(tree.ErrorsName + "." + s.ID)
		s.Errors.Owner = s.Var.Owner
	}
}

// pass declares the variables of one pass of a loop, or one run of a routine.
func (b *builder) pass(from *Step, s *graph.Step, scope *tree.Scope) *tree.Scope {
	s.Pass = tree.NewScope(scope)
	optional := func(name string) *tree.Var {
		if name == "" {
			return nil
		}
		return b.declare(s.Pass, name, s)
	}
	s.As, s.Index, s.This, s.Rest = optional(from.As), optional(from.Index), optional(from.This), optional(from.Rest)
	for _, name := range from.Params {
		s.Params = append(s.Params, b.declare(s.Pass, name, s))
	}
	for _, name := range from.Carry {
		outer := scope.Lookup(name)
		if outer == nil || outer.Pending || outer != s.Pass.Lookup(name) {
			b.report(s, tree.CodeUnknownName, "name an earlier step, once", "step %q cannot carry %q", s.ID, name)
			continue
		}
		b.depend(outer)
		s.Carry = append(s.Carry, graph.Carry{Outer: outer, Copy: s.Pass.DeclareCopy(outer)})
	}
	s.While = b.expr(from.While, s.Pass, s)
	return s.Pass
}

func (b *builder) blocks(from *Step, s *graph.Step, scope *tree.Scope) {
	// Like a function, a routine runs only later, so it may name itself.
	s.Var.Pending = s.Verb != graph.Routine
	s.Body = b.block(s, s.Path+".", tree.NewScope(scope), from.Steps, from.Output, s)
	s.Else = b.part(s, "else", scope, from.Else, "")
	s.Next = b.part(s, "next", scope, from.Next, "")
	s.Catch = b.part(s, "catch", scope, from.Catch, from.CatchAs)
	s.Finally = b.part(s, "finally", scope, from.Finally, "")
}

// declare adds a name of step s to scope. The first is its id, which comes before any step inside s.
func (b *builder) declare(scope *tree.Scope, name string, s *graph.Step) *tree.Var {
	taken := scope.Lookup(name)
	switch {
	case name == "":
		b.report(s, "bad-id", `give it an "id" of letters, digits and underscores`, "a step has no id")
	case !validName(name):
		b.report(s, "bad-id", "use letters, digits and underscores, and no keyword of expr-lang", "%q cannot be a name", name)
	case taken != nil && taken.Owner != 0:
		b.report(s, "duplicate-id", "choose another name, here and in each step that means this one", "the name %q is taken", name)
	}
	v := scope.Declare(name)
	if v.Owner = len(b.graph.Steps); s.Var != nil {
		v.Owner = s.Var.Owner
	}
	return v
}

// expr loads an expression of step s, or gives nil for an empty one.
func (b *builder) expr(text string, scope *tree.Scope, s *graph.Step) *eval.Expr {
	if text == "" {
		return nil
	}
	return b.load(text, scope, s)
}

func (b *builder) load(text string, scope *tree.Scope, s *graph.Step) *eval.Expr {
	if !b.spend(len(text)) {
		text = "nil"
	}
	x := b.exprs.One()
	if x.Expr = b.resolver.Resolve(text, scope, s.Line); b.resolver.Problems != nil {
		b.adopt(s)
	}
	for _, v := range x.Reads {
		b.depend(v)
	}
	return x
}

// spend counts size bytes of text, and reports whether the plan is still within its bound.
func (b *builder) spend(size int) bool {
	if b.text <= maxText && b.text+size > maxText {
		b.report(&graph.Step{}, "too-large", "pass large data as input, or read it with a tool", "the plan's expressions pass %d MB", maxText>>20)
	}
	b.text += size
	return b.text <= maxText
}
