package sched

import (
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
)

// A completion is how a step or a block ended: with a value, with an error, or on the way out of
// the block that a return names.
type completion struct {
	js.Settlement
	// leaving is the return step, until the completion reaches its block.
	leaving *graph.Step
}

func valueOf(v js.Value) completion { return completion{Settlement: js.Settlement{Value: v}} }

func (c completion) abrupt() bool { return c.Rejected || c.leaving != nil }

// arrive gives c as the block s sees it: a return that names s is now a plain value.
func (c completion) arrive(s *graph.Step) completion {
	if c.leaving != nil && c.leaving.From == s {
		c.leaving = nil
	}
	return c
}

// A place is where steps run: their variables, and the passes of the loops around them.
type place struct {
	env      *eval.Env
	pass     *pass
	retained *retained
	// depth counts the runs of routines with a depth that have led here, each applied by the one before.
	depth int
}

// with gives p with other variables.
func (p place) with(env *eval.Env) place {
	p.env = env
	return p
}

// A pass is one lane or iteration of a loop, or one run of a routine.
type pass struct {
	outer *pass
	step  *graph.Step
	index int
	// list is what the loop goes through, if that is one.
	list *js.Array
	// line is where a routine that only stands for a tool was applied, or 0.
	line int
}

// key puts the indexes of the passes into the path of a step.
func (p *pass) key(path string) string {
	if p == nil {
		return path
	}
	return p.outer.key(p.step.Path) + "." + strconv.Itoa(p.index) + path[len(p.step.Path):]
}

// An instance is a block that is running.
type instance struct {
	machine *Machine
	block   *graph.Block
	place
	// updates is the right of the block's output to update.
	updates bool
	done    func(completion)

	// needs counts, for each step, those that it still waits for. ready lists the steps that wait
	// for none and have not started, last first.
	needs, ready []int32
	room         [12]int32 // for those of a small block
	left         int
	advancing    bool
	ended        bool
}

// run starts block inside at. done may be called before it returns.
func (m *Machine) run(block *graph.Block, at place, updates bool, done func(completion)) {
	at.env = eval.NewEnv(m.realm, block.Scope, at.env)
	m.enter(block, at, updates, done)
}

// enter is [Machine.run] for a place that already has the block's variables.
func (m *Machine) enter(block *graph.Block, at place, updates bool, done func(completion)) {
	n := len(block.Steps)
	m.at = at
	m.realm.Alloc(256 + 16*n)
	m.realm.Work(blockCost * (1 + n))
	in := &instance{machine: m, block: block, place: at, updates: updates, done: done, left: n}
	counts := slices.Grow(in.room[:0], 2*n)[:2*n]
	in.needs, in.ready = counts[:n], counts[n:n]
	for i, s := range slices.Backward(block.Steps) {
		if in.needs[i] = int32(s.Needs); s.Needs == 0 {
			in.ready = append(in.ready, int32(i))
		}
	}
	m.running++
	in.advance()
}

// blockCost is what the meter charges for a step, which takes far longer than an operation.
const blockCost = 8

// advance starts the ready steps, in document order, until none is left.
func (in *instance) advance() {
	in.advancing = true
	for len(in.ready) > 0 && !in.ended {
		last := len(in.ready) - 1
		s := in.block.Steps[in.ready[last]]
		in.ready = in.ready[:last]
		if body, end, ended := in.machine.begin(s, in.place); ended {
			in.finish(s, end)
		} else {
			in.machine.start(s, body, in.place, func(end completion) { in.finish(s, end) })
		}
	}
	in.advancing = false
	if in.left == 0 && !in.ended {
		in.machine.at = in.place
		var last *graph.Step
		if n := len(in.block.Steps); n > 0 {
			last = in.block.Steps[n-1]
		}
		in.end(in.machine.evaluate(in.block.Output, last, in.env, in.updates))
	}
}

func (in *instance) finish(s *graph.Step, end completion) {
	if in.ended {
		return
	}
	if end.abrupt() {
		if in.machine.foresight != nil {
			end = in.inPlaceOf(s, end)
		}
		in.end(end)
		return
	}
	if s.Verb != graph.Let || !s.Value.Unset() {
		in.env.Set(s.Var, end.Value)
	}
	in.left--
	for _, i := range slices.Backward(s.Unblocks) {
		if in.needs[i]--; in.needs[i] == 0 {
			at, _ := slices.BinarySearchFunc(in.ready, i, func(a int32, b int) int { return b - int(a) })
			in.ready = slices.Insert(in.ready, at, int32(i))
		}
	}
	if !in.advancing {
		in.advance()
	}
}

func (in *instance) end(end completion) {
	in.ended = true
	if in.machine.running--; in.machine.foresight != nil {
		end = in.allowFor(end)
	}
	in.done(end)
}

// evaluate gives the value of x, or the error that it threw. A nil x is undefined. x is in the
// step s, or comes just after it.
func (m *Machine) evaluate(x *eval.Expr, s *graph.Step, env *eval.Env, updates bool) completion {
	if x == nil {
		return valueOf(js.Undefined)
	}
	if x.Var != nil {
		if value, _ := env.Get(x.Var); js.IsUnknown(value) {
			return valueOf(value)
		}
	}
	end := m.attempt(s, updates, func() js.Value { return m.evaluator.Eval(x, env) })
	if end.Rejected {
		m.noteScene(end.Value, env, x)
	}
	return end
}

// attempt runs body as one step, for s.
func (m *Machine) attempt(s *graph.Step, updates bool, body func() js.Value) completion {
	m.realm.BeginStep(updates)
	m.notes.scene.isPast = true
	sight, outside := m.realm.Foresight, m.applier
	m.applier = applier{true, m.at.depth}
	defer func() { m.applier = outside }()
	if sight == nil {
		in, end := m.at.pass, m.realm.Attempt(body)
		if end.Rejected {
			m.locate(end.Value, in)
		}
		return completion{Settlement: end}
	}
	// A routine's steps may be running in the middle of another step.
	outer := sight.PassedThrow
	sight.PassedThrow = 0
	end := m.realm.Attempt(body)
	m.passThrow(s)
	sight.PassedThrow = outer
	return completion{Settlement: end}
}

// test evaluates a condition of s. If that is not known, it does not hold, and unknown is set.
func (m *Machine) test(x *eval.Expr, s *graph.Step, at place) (holds bool, unknown *js.Placeholder, end completion) {
	m.at = at
	if end = m.attempt(s, s.Updates, func() js.Value { return m.evaluator.Eval(x, at.env) }); end.Rejected {
		m.noteScene(end.Value, at.env, x)
		return false, nil, end
	}
	unknown, _ = end.Value.(*js.Placeholder)
	return unknown == nil && js.Truthy(end.Value), unknown, end
}
