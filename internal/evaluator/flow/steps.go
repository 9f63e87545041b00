package flow

import (
	"github.com/callplan/callplan/internal/evaluator/graph"
)

// A context says what decides whether the code at some point runs.
type context struct {
	// control holds the sources of the conditions around it, and entry those that decide whether
	// the function or routine around it is called.
	control, entry *node
	// thrown takes what may be thrown there, and the sources that decide whether it is. It is nil
	// where a throw ends the run, since nothing is then left to shape.
	thrown *node
	// guarded reports that the run goes on after a throw, so the rest of the step depends on thrown.
	guarded bool
	// lane reports that it runs beside other code, and repeats that it may run more than once.
	lane, repeats bool
	// background reports that the steps around it go on meanwhile, and may change what it reads.
	background bool
	// span marks the time in which it may run. It is nil for code that runs once, in its turn.
	span *item
	// thread is shared by code that runs in a fixed order (private.go).
	thread *thread
}

// branch gives the context of code that runs only for some values of condition.
func (a *analysis) branch(c context, condition *node) context {
	a.taint(c.thrown, condition)
	c.control = a.sourcesOf(a.newNode(), c.control, condition)
	a.use(c.control)
	return c
}

// effect gives the sources that a change made in c carries, whatever its value.
func (a *analysis) effect(c context) *node {
	n := a.holding(a.changed)
	a.taint(n, a.cause(c))
	return n
}

// cause gives the sources that decide whether and when the code in c runs. The caller must not add to them.
func (a *analysis) cause(c context) *node {
	if a.lastCause != nil && a.lastCaused == c { // A reaction asks once for each object.
		return a.lastCause
	}
	n := a.holding(a.varies)
	a.lastCause, a.lastCaused = n, c
	a.taint(n, c.control, c.entry)
	if c.guarded {
		a.taint(n, c.thrown)
	}
	if c.lane {
		a.add(n, c.span)
	}
	return n
}

func (a *analysis) block(c context, b *graph.Block) *node {
	if b == nil {
		return nil
	}
	overtakes, lastOvertaker := overtakers(b.Steps), -1
	for i, does := range overtakes {
		if does {
			lastOvertaker = i
		}
	}
	for i, s := range b.Steps {
		own, start := c, len(a.used)
		a.declare(c, a.variable(s.Var))
		if overtakes[i] {
			own = c.inBackground()
		} else if i < lastOvertaker { // It may still be running when a later step ends the block.
			own = c.inNewThread()
		}
		if c.guarded {
			own.thrown = a.newNode()
			a.copy(c.thrown, own.thrown)
		}
		a.step(own, s)
		if overtakes[i] {
			a.early = append(a.early, a.used[start:]...)
		}
		// The later steps run only if this one neither threw nor returned.
		if c.guarded {
			c = a.branch(c, own.thrown)
		}
		if leaves := a.leaves[s]; leaves != nil {
			c = a.branch(c, leaves)
		}
	}
	return a.expression(c, b.Output)
}

func (a *analysis) step(c context, s *graph.Step) {
	value := a.variable(s.Var)
	if s.If != nil {
		condition := a.expression(c, s.If)
		a.taint(value, condition)
		if s.Errors != nil {
			a.taint(a.variable(s.Errors), condition)
		}
		c = a.branch(c, condition)
	}
	switch {
	case s.Verb == graph.Let:
		a.copy(value, a.wait(c, s.Wait, a.expression(c, s.Value)))
	case s.Verb == graph.Return:
		a.leave(c, s, a.expression(c, s.Value))
	case s.Verb == graph.Routine:
		a.copy(value, a.routine(s))
	case s.Detached || s.Each != nil && s.Wait != "" && s.Wait != "all":
		// Its errors are held in a handle or a list, and the run goes on.
		outer := c.thrown
		c.thrown, c.guarded = a.newNode(), true
		if s.Verb != graph.Call && (s.Detached || s.Wait != "settled") {
			c = c.inBackground()
		}
		a.copy(value, a.perform(c, s), c.thrown)
		a.copy(outer, c.thrown)
		if s.Wait != "" && s.Wait != "all" {
			a.copy(value, a.builtin(c, s.Wait, value, arguments{}))
			a.pause(c)
		}
	default:
		a.copy(value, a.perform(c, s))
	}
}

// perform gives the value of a call or a block, with the loop around it.
func (a *analysis) perform(c context, s *graph.Step) *node {
	if s.Each == nil && s.While == nil {
		return a.wait(c, s.Wait, a.once(c, s))
	}
	list := a.expression(c, s.Each)
	c = a.branch(c, a.leavesLoop(s))
	sideBySide := s.Each != nil && !s.InTurn
	c.repeats, c.lane = true, c.lane || sideBySide
	if sideBySide || s.Detached {
		c = c.inNewThread()
	}
	if sideBySide && s.Verb != graph.Call && c.guarded && s.Wait != "settled" {
		c = c.inBackground() // When one lane throws, the run goes on beside the others.
	}
	if c.span == nil {
		c.span = newSpan(forever)
		defer func(span *item) { span.end = len(a.used) }(c.span)
	}
	if c.guarded && (s.InTurn || s.While != nil) {
		a.taint(c.control, c.thrown)
	}
	element := a.elements(c, list)
	a.taint(c.control, list, element, a.expression(c, s.While))
	a.taint(c.thrown, c.control)
	if s.As != nil {
		a.copy(a.variable(s.As), element, a.holding(a.varies))
	}
	if s.Index != nil {
		a.taint(a.variable(s.Index), element, a.holding(a.varies))
	}
	result := a.once(c, s)
	if sideBySide {
		result = a.wait(c, "one", result)
	}
	a.block(c, s.Next)
	if s.Errors != nil {
		a.taint(a.variable(s.Errors), c.control)
	}
	return a.newList(result, c.control)
}

// once gives the value of one pass of a call or a block.
func (a *analysis) once(c context, s *graph.Step) *node {
	if s.Verb == graph.Call {
		return a.toolCall(c, s)
	}
	value := a.newNode()
	a.results[s] = value
	inside := c
	if s.Catch != nil || s.Finally != nil {
		inside.thrown, inside.guarded = a.newNode(), true
	}
	a.copy(value, a.block(inside, s.Body))
	if s.Else != nil {
		a.copy(value, a.block(a.branch(inside, nil), s.Else))
	}
	if s.Caught != nil {
		a.copy(a.variable(s.Caught), inside.thrown)
	}
	if s.Catch != nil {
		a.taint(value, inside.thrown)
		handler := a.branch(c, inside.thrown)
		if s.Finally != nil {
			handler.thrown, handler.guarded = a.newNode(), true
			a.copy(c.thrown, handler.thrown)
		}
		a.block(handler, s.Catch)
	} else {
		a.copy(c.thrown, inside.thrown)
	}
	a.block(c, s.Finally)
	return value
}

func (a *analysis) leavesLoop(s *graph.Step) *node {
	a.breaks[s] = a.newNode()
	return a.breaks[s]
}

// leave reads a return step. Its conditions decide whether the rest of each block that it leaves runs.
func (a *analysis) leave(c context, s *graph.Step, value *node) {
	if s.Throw {
		a.copy(c.thrown, value, c.control)
		if c.guarded {
			return
		}
	}
	for left := s; left != s.From; left = left.Parent {
		if a.leaves[left] == nil {
			a.leaves[left] = a.newNode()
		}
		a.taint(a.leaves[left], c.control)
		a.taint(a.breaks[left], c.control)
	}
	if s.Break {
		a.taint(a.breaks[s.From], c.control)
	}
	a.copy(a.results[s.From], value, c.control)
}

func (a *analysis) routine(s *graph.Step) *node {
	f, value := a.newFunction(len(s.Params))
	c := context{entry: f.entry, thrown: f.thrown, guarded: true, repeats: true}.inBackground()
	for i, param := range s.Params {
		a.copy(a.declare(c, a.variable(param)), f.params[i], a.holding(a.varies))
	}
	if s.This != nil {
		f.this = a.variable(s.This)
		a.add(f.this, a.varies)
	}
	if s.Rest != nil {
		f.rest = a.holding(a.varies)
		a.copy(a.variable(s.Rest), a.newList(f.rest))
	}
	a.copy(f.result, a.once(c, s), f.thrown)
	return value
}

// wait gives what a value settles to. A handle stands for its own outcome.
func (a *analysis) wait(c context, how string, value *node) *node {
	if how == "" {
		return value
	}
	a.pause(c)
	if how != "one" && how != "all" {
		reach := a.builtin(c, how, value, arguments{})
		a.copy(c.thrown, reach)
		return reach
	}
	handles := value
	if how == "all" {
		handles = a.union(value, a.elements(c, value))
	}
	a.copy(c.thrown, handles)
	settled, done := a.union(value), false
	a.each(a.read(handles, "then"), func(o *item) {
		if o.function != nil && !done {
			done = true
			a.copy(settled, a.builtin(c, "Promise", a.union(value, a.later), arguments{}))
		}
	})
	return settled
}

// toolCall gives the answer of a call, which its arguments shape too.
func (a *analysis) toolCall(c context, s *graph.Step) *node {
	args := a.template(c, s.Args)
	a.sites[s] = site{args: args, control: c.control, entry: c.entry, repeats: c.repeats, span: a.now(c)}
	sent := a.consume(c, args, a.template(c, s.Reason))
	a.use(sent)
	a.pause(c)
	answer, _ := a.newData(sent)
	if s.Tool != sleep {
		a.add(answer, a.source(s.Tool))
	}
	if c.repeats {
		a.add(answer, a.varies)
	}
	if s.Errors != nil {
		a.copy(a.variable(s.Errors), answer)
	} else {
		a.copy(c.thrown, answer)
	}
	return answer
}

func (a *analysis) template(c context, t *graph.Template) *node {
	switch {
	case t == nil:
		return nil
	case t.Expr != nil:
		return a.expression(c, t.Expr)
	case t.Items == nil:
		return nil
	}
	o := a.newObject()
	for i, item := range t.Items {
		key := anyKey
		if t.Shape != nil {
			key = t.Shape.Keys()[i]
		}
		a.copy(a.field(o, key), a.template(c, item))
	}
	return a.holding(o)
}
