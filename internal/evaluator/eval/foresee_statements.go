package eval

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A jump in skimmed code may or may not be taken. The frame takes it, with unsure set, and each
// statement on the way out skims what the jump would have left out.

// A skimmer skims code of the frame that is running, and takes the outermost jump out of it.
type skimmer func(f *frame, cause *js.Placeholder, body func(*Sketch) js.Value) js.Value

func (c *compiler) skimmer(line int) skimmer {
	code, targets := c.code, slices.Clone(c.targets)
	return func(f *frame, cause *js.Placeholder, body func(*Sketch) js.Value) js.Value {
		s := NewSketch(f.r, f.env)
		s.frame, s.code, s.targets = f, code, targets
		f.r.Line = line
		value := s.sight.Skim(cause, func() js.Value { return s.sight.Join(body(s), s.carried) })
		if s.leaves != 0 {
			if f.unsure == nil || s.leaves < f.jump {
				f.jump = s.leaves
			}
			f.unsure = cause
		}
		return value
	}
}

// arriving wraps a statement at which a jump may end.
func arriving(statement operand) operand {
	return func(f *frame) js.Value {
		value := statement(f)
		if f.jump == 0 {
			f.unsure = nil
		}
		return value
	}
}

func (c *compiler) foreseeIf(n *tree.If) operand {
	test, then, otherwise, skim := c.operand(n.Test), c.operand(n.Then), c.operand(n.Else), c.skimmer(n.Line)
	return func(f *frame) js.Value {
		holds := test(f)
		if p, ok := holds.(*js.Placeholder); ok {
			return skim(f, p, func(s *Sketch) js.Value { return s.sight.Join(s.value(n.Then), s.value(n.Else)) })
		} else if truthy(holds) {
			return then(f)
		}
		return otherwise(f)
	}
}

func (c *compiler) foreseeBlock(n *tree.Block) operand {
	statements := c.operands(n.Statements)
	for i, statement := range statements[:max(0, len(statements)-1)] {
		rest, skim := n.Statements[i+1:], c.skimmer(n.Statements[i].Position().Line)
		statements[i] = func(f *frame) js.Value {
			value := statement(f)
			if f.unsure == nil {
				return value
			}
			return skim(f, f.unsure, func(s *Sketch) js.Value { return s.sight.Join(value, s.block(rest)) })
		}
	}
	return sequence(n, statements)
}

// endPass reports whether a loop goes on for sure. If it may or may not, rest skims what is left of it.
func (f *frame) endPass(leave jump, value js.Value, skim skimmer, rest func(*Sketch) js.Value) (js.Value, bool) {
	if f.goesOn(leave) {
		f.unsure = nil
		return value, true
	}
	if f.unsure != nil {
		value = skim(f, f.unsure, func(s *Sketch) js.Value { return s.sight.Join(value, rest(s)) })
	}
	return f.arrive(leave, value), false
}

func (c *compiler) foreseeLoop(n *tree.Loop) operand {
	test, cost, skim := c.operand(n.Test), costOf(n.Size), c.skimmer(n.Line)
	body, leave := c.within(n, n.Body)
	update, _ := c.within(n, n.Update)
	rest := func(s *Sketch) js.Value { return s.value(n) }
	return arriving(func(f *frame) js.Value {
		for tests := !n.TestLast; ; tests = true {
			if tests {
				f.r.Line = n.Line
				f.r.Work(cost)
				holds := test(f)
				if p, ok := holds.(*js.Placeholder); ok {
					return skim(f, p, rest)
				} else if !truthy(holds) {
					return js.Undefined
				}
			}
			for _, part := range [...]operand{body, update} {
				if value, goesOn := f.endPass(leave, part(f), skim, rest); !goesOn {
					return value
				}
			}
		}
	})
}

func (c *compiler) foreseeForOf(n *tree.ForOf) operand {
	list, cost, skim := c.iterableOrPlaceholder(n.Iterable, n.Line), costOf(n.Size), c.skimmer(n.Line)
	body, leave := c.within(n, n.Body)
	return arriving(func(f *frame) js.Value {
		source := list(f)
		defer f.r.Release(f.r.Hold(source))
		rest := func(s *Sketch) js.Value { return s.forOf(n, source) }
		if p, ok := source.(*js.Placeholder); ok {
			return skim(f, p, rest)
		}
		for next := f.r.Iterate(source); ; {
			f.r.Line = n.Line
			f.r.Work(cost)
			element, ok, p := f.r.Foresight.Next(source, next)
			if p != nil {
				return skim(f, p, rest)
			} else if f.slots[n.Element.Index] = element; !ok {
				return js.Undefined
			}
			if value, goesOn := f.endPass(leave, body(f), skim, rest); !goesOn {
				return value
			}
		}
	})
}

func (c *compiler) foreseeTry(n *tree.Try) operand {
	skim, handler, cleanup := c.skimmer(n.Line), c.operand(n.Catch), c.operand(n.Finally)
	body, leave := c.within(n, n.Body)
	attempt := func(f *frame) js.Value {
		sight := f.r.Foresight
		if n.Catch == nil {
			return body(f)
		}
		before := sight.PassedThrow
		defer func() { sight.PassedThrow = max(before, sight.PassedThrow) }()
		sight.PassedThrow = 0
		value := body(f)
		if sight.PassedThrow == 0 {
			return value
		}
		cause := f.unsure
		if sight.PassedThrow = 0; cause == nil {
			cause = sight.Primitive()
		} else if f.jump == leave {
			f.jump, f.unsure = 0, nil
		}
		pending := f.jump
		value = skim(f, cause, func(s *Sketch) js.Value { return sight.Join(value, s.catch(n)) })
		if pending != 0 {
			f.jump, f.unsure = min(f.jump, pending), cause
		}
		return value
	}
	// The finally clause runs either way, but on what it finds it has no more to go by than a skim.
	finally := func(f *frame) js.Value {
		cause := f.unsure
		if cause == nil {
			return cleanup(f)
		}
		f.unsure = nil
		if skim(f, cause, func(s *Sketch) js.Value { return s.value(n.Finally) }); f.jump != 0 {
			panic(cause)
		}
		f.unsure = cause
		return nil
	}
	return tryOf(n, attempt, handler, finally)
}
