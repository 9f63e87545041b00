package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// block walks a block, which may be nil, and gives the shape of its output.
func (c *checker) block(b *graph.Block) shape {
	if b == nil {
		return shape{}
	}
	outer := c.here
	for _, s := range b.Steps {
		c.here.step = s
		c.store(c.variable(s.Var), c.step(s))
		c.here.borrowed = c.here.borrowed || s.IsEntry()
	}
	c.here.step = outer.step
	var value shape
	if n := len(b.Steps); b.Output != nil {
		value = c.expression(b.Output)
	} else if n == 0 || b.Steps[n-1].Verb != graph.Return || b.Steps[n-1].If != nil {
		value.flags = isVoid
	}
	c.here = outer
	return value
}

// expression gives the shape of x, or undefined if x is nil.
func (c *checker) expression(x *eval.Expr) shape {
	if x == nil {
		return undefined
	}
	c.here.expr = &x.Expr
	c.enter(nil)
	value := c.value(x.Root)
	c.leave()
	return value
}

func (c *checker) step(s *graph.Step) shape {
	c.meet()
	if s.If != nil {
		defer func(idle bool) { c.here.idle = idle || stepLeaves(s) && c.isSwitch(s.If.Root) }(c.here.idle)
		c.guard(s.If.Root, func() shape { return c.expression(s.If) })
	}
	if s.Errors != nil {
		c.store(c.variable(s.Errors), anything)
	}
	if s.Each != nil {
		list := c.expression(s.Each)
		if !s.InTurn && (list.only(isString) || list.onlyObjects((*object).isCollection)) && !c.isInspected(s.Each.Root) {
			c.notAList(s.Each.Root, c.at(s.Each.Root), list, list.certain(), "map")
		}
		element := c.iterate(s.Each.Root, list)
		if element.isNever() {
			defer func(idle bool) { c.here.idle = idle }(c.here.idle)
			c.here.idle = true
		}
		c.bind(s.As, element)
		c.bind(s.Index, aNumber)
		c.judgeKeys(s.Each.Root, body{block: s.Body}, func(n tree.Node) bool { v, ok := n.(*tree.Variable); return ok && v.Var == s.As })
	}
	if s.While != nil {
		c.condition(s.While.Root, c.expression(s.While))
		c.judgeBound(s.While.Root, body{block: s.Body})
	}
	value := c.verb(s)
	if s.Verb != graph.Routine {
		if value = c.outcome(s, value); c.hasPromises {
			c.dropped(s, value)
		}
	}
	if c.storesAtWait < 0 && waits(s) {
		c.storesAtWait = c.stores
	}
	if s.If != nil {
		value.flags |= isUndefined
	}
	return value
}

// bind stores a value in a variable, which may be nil.
func (c *checker) bind(v *tree.Var, value shape) {
	if v != nil {
		c.store(c.variable(v), value)
	}
}

// verb gives what a step does once, before any loop or wait.
func (c *checker) verb(s *graph.Step) shape {
	switch s.Verb {
	case graph.Call:
		return c.callTool(s)
	case graph.Let:
		if s.Wait == "" && s.Each == nil {
			c.variable(s.Var).first = s.Value.Root
		}
		return c.expression(s.Value)
	case graph.Routine:
		return c.closure(s, &function{routine: s})
	case graph.Return:
		value := c.expression(s.Value)
		if c.hasPromises && !s.Throw && s.Value != nil {
			c.returned(s, value)
		}
		switch {
		case s.Throw:
			c.escape(value)
		case s.From == nil:
			c.result(s.Value, value)
		default:
			c.store(c.resultOf(s.From, nil), value)
		}
		return undefined
	}
	idle := c.here.idle
	c.here.idle = idle || s.Catch != nil && !c.hasCall(s.Body) // as for a try in an expression
	value := c.block(s.Body)
	c.here.idle = idle
	if s.Caught != nil {
		c.catch(c.variable(s.Caught))
	}
	for _, part := range [...]*graph.Block{s.Else, s.Next, s.Catch, s.Finally} {
		c.here.idle = idle || part == s.Catch
		c.block(part)
	}
	c.here.idle = idle
	if s.While != nil || s.Catch != nil {
		value.flags |= isUndefined
	}
	return c.join(value, c.load(c.resultOf(s, nil)))
}

// outcome gives a step's value, from what its verb gives.
func (c *checker) outcome(s *graph.Step, value shape) shape {
	wait := s.Wait
	if s.Each != nil {
		if value = c.container(s, js.ArrayKind, js.ArrayKind, value); wait == "" && !s.InTurn {
			wait = "all"
		}
	}
	switch wait {
	case "":
	case "one":
		if s.Verb == graph.Let {
			c.awaitedInVain(s.Value.Root, value)
		}
		value = c.await(value)
	default:
		if s.Verb == graph.Let {
			c.iterate(s.Value.Root, value)
		}
		value = c.combine(s, wait, value)
	}
	if s.Detached {
		what := asyncHelper
		if s.Each != nil {
			what = "Promise.all"
		} else if name := c.tool(s.Tool).name; name != "" {
			what = "the call to " + name
		}
		return c.newPromise(s, nil, place{context: c.here}, what, c.await(value))
	}
	return value
}

func (c *checker) callTool(s *graph.Step) shape {
	t := c.tool(s.Tool)
	args := c.template(s.Args)
	if reason := c.template(s.Reason); s.Reason != nil && s.Reason.Expr != nil {
		c.asText(s.Reason.Expr.Root, reason)
	}
	if s.Args != nil {
		c.sent(s, t, args)
	}
	if s.Raw || s.IsEntry() {
		return anything
	}
	answer := t.answer
	if c.judgeName(s, answer); s.Skip {
		answer.flags |= isUndefined
	}
	return answer
}

// template gives the shape of a call's arguments, which may be nil.
func (c *checker) template(t *graph.Template) shape {
	switch {
	case t == nil:
		return undefined
	case t.Expr != nil:
		return c.expression(t.Expr)
	case t.Items == nil:
		return c.constant(t.Constant)
	}
	c.meet()
	if t.Shape == nil {
		items := c.room.shapes.Take(len(t.Items))
		for i, item := range t.Items {
			items[i] = c.template(item)
		}
		return c.tuple(t, nil, items...)
	}
	o := c.object(t, nil, js.ObjectKind)
	for i, item := range t.Items {
		var node tree.Node
		if c.meet(); item.Expr != nil {
			node = item.Expr.Root
		}
		c.define(o, t.Shape.Keys()[i], c.template(item), node)
	}
	return o.self()
}

// result checks what the run gives, which is the value of x.
func (c *checker) result(x *eval.Expr, value shape) {
	c.here.expr = &x.Expr
	c.asJSON(x.Root, c.await(value), "the result")
}

func waits(s *graph.Step) bool { return !s.Detached && (s.Verb == graph.Call || s.Wait != "") }

// mayWait reports whether a block, which may be nil, may have to wait.
func (c *checker) mayWait(b *graph.Block) bool {
	return b != nil && slices.ContainsFunc(b.Steps, func(s *graph.Step) bool {
		c.spend(1)
		return waits(s) || !s.Detached && s.Verb != graph.Routine && slices.ContainsFunc(s.Blocks(), c.mayWait)
	})
}

// hasCall reports whether a block, which may be nil, has a call at any depth.
func (c *checker) hasCall(b *graph.Block) bool {
	return b != nil && slices.ContainsFunc(b.Steps, func(s *graph.Step) bool {
		c.spend(1)
		return s.Verb == graph.Call || slices.ContainsFunc(s.Blocks(), c.hasCall)
	})
}
