package eval

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A jump says where control is going, or is zero. A statement that jumps sets it in the frame, and
// each statement around it then returns the jump's value at once, until the target clears it.
type jump int

// within compiles what jumps may leave, as the body of target. It gives the jump that leaves
// target; the next higher one ends a pass of it.
func (c *compiler) within(target, body tree.Node) (operand, jump) {
	c.targets = append(c.targets, target)
	compiled, leave := c.operand(body), jump(2*len(c.targets))
	c.targets = c.targets[:len(c.targets)-1]
	return compiled, leave
}

func (c *compiler) jump(n *tree.Jump) operand {
	value, to := c.operand(n.Value), jump(2*(slices.Index(c.targets, n.Target)+1))
	if n.Continue {
		to++
	}
	return func(f *frame) js.Value {
		carried := value(f)
		f.jump = to
		return carried
	}
}

// arrive ends a jump if it goes to here, and then gives undefined for a loop. Any other keeps its value.
func (f *frame) arrive(here jump, value js.Value) js.Value {
	if f.jump != 0 && f.jump != here {
		return value
	}
	f.jump = 0
	return js.Undefined
}

// goesOn reports whether a loop goes on after a pass.
func (f *frame) goesOn(leave jump) bool {
	if f.jump == leave+1 {
		f.jump = 0
	}
	return f.jump == 0
}

func sequence(n *tree.Block, statements []operand) operand {
	var declared []int
	for _, s := range n.Statements {
		if let, ok := s.(*tree.Let); ok {
			declared = append(declared, let.Index)
		}
	}
	return func(f *frame) (value js.Value) {
		for _, statement := range statements {
			if value = statement(f); f.jump != 0 {
				break
			}
		}
		for _, slot := range declared {
			f.slots[slot] = nil // What it held no longer counts as the run's memory.
		}
		return value
	}
}

func (c *compiler) label(n *tree.Label) operand {
	run, leave := c.within(n, n.Body)
	return func(f *frame) js.Value {
		value := run(f)
		if f.jump == leave {
			f.jump = 0
		}
		return value
	}
}

func (c *compiler) loop(n *tree.Loop) operand {
	test, cost := c.operand(n.Test), costOf(n.Size)
	body, leave := c.within(n, n.Body)
	update, _ := c.within(n, n.Update)
	return func(f *frame) (value js.Value) {
		index := 0
		defer f.unwind(n.Line, &index, nil)
		for tests := !n.TestLast; ; tests, index = true, index+1 {
			if tests {
				f.r.Line = n.Line
				if f.r.Work(cost); !truthy(test(f)) {
					break
				}
			}
			if value = body(f); !f.goesOn(leave) {
				break
			}
			if value = update(f); f.jump != 0 {
				break
			}
		}
		index = -1
		return f.arrive(leave, value)
	}
}

func (c *compiler) forOf(n *tree.ForOf) operand {
	list, slot, cost, code := c.operand(n.Iterable), n.Element.Index, costOf(n.Size), c.code
	body, leave := c.within(n, n.Body)
	return func(f *frame) (value js.Value) {
		source := peeker{f.env, code, f}.iterable(f.r, list(f), n.Iterable, n.Line)
		mark, index := f.r.Hold(source), 0
		defer f.unwind(n.Line, &index, source)
		for next := f.r.Iterate(source); ; index++ {
			f.r.Line = n.Line
			f.r.Work(cost)
			element, ok := next()
			if f.slots[slot] = element; !ok {
				break
			}
			if value = body(f); !f.goesOn(leave) {
				break
			}
		}
		f.r.Release(mark)
		index = -1
		return f.arrive(leave, value)
	}
}

func tryOf(n *tree.Try, body, handler, cleanup operand) operand {
	return func(f *frame) (value js.Value) {
		f.r.Enter() // A try takes far more of the Go stack than other nodes do.
		thrown := f.r.Try(func() { value = body(f) })
		if thrown != nil && n.Catch != nil {
			f.slots[n.Caught.Index] = thrown.Value
			thrown = f.r.Try(func() { value = handler(f) })
		}
		if n.Finally != nil {
			pending, mark := f.jump, f.r.Hold(value)
			if f.jump = 0; thrown != nil {
				f.r.Hold(thrown.Value)
			}
			if carried := cleanup(f); f.jump != 0 {
				value, thrown = carried, nil
			} else {
				f.jump = pending
			}
			f.r.Release(mark)
		}
		if f.r.Leave(); thrown != nil {
			panic(thrown)
		}
		return value
	}
}
