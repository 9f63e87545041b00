package sched

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
)

// diverts reports whether a jump out of the step s could lead to other calls than going on does,
// rather than only to fewer. A nil jump is a throw, and a nil s a callback of a promise or a timer.
// It reads the plan alone, and errs toward yes.
func (m *Machine) diverts(s, jump *graph.Step) bool {
	verdict, ok := m.foresight.diverts[[2]*graph.Step{s, jump}]
	if !ok {
		d := &diversion{machine: m, differs: map[*tree.Var]bool{}, changed: map[*tree.Var]bool{}}
		for _, top := range m.plan.Root.Steps {
			walk(top, func(s *graph.Step) { d.steps = append(d.steps, s) })
		}
		if m.realm.Work(blockCost * len(d.steps)); s == nil {
			verdict = slices.ContainsFunc(d.steps, func(s *graph.Step) bool { return s.Verb == graph.Routine && countCalls(s) > 0 || holdsCalls(s.Catch) })
		} else {
			verdict = d.follow(s, jump) || d.spread()
		}
		m.foresight.diverts[[2]*graph.Step{s, jump}] = verdict
	}
	return verdict
}

// A diversion works out what would differ if a jump were taken.
type diversion struct {
	machine *Machine
	// steps lists all of the plan's, in document order.
	steps []*graph.Step
	// differs holds the variables whose values may differ, and changed those that hold something changed.
	differs, changed map[*tree.Var]bool
	// thrower is the lane that a throw would reject, if it gets that far.
	thrower *graph.Step
}

// follow goes the way of the jump, and notes what it leaves undone. It reports whether that alone
// may lead to other calls.
func (d *diversion) follow(s, jump *graph.Step) bool {
	var skipped []*graph.Step
	var target *graph.Step
	for ; s.Parent != nil && target == nil; s = s.Parent {
		block, parent := d.machine.blockOf(s), s.Parent
		rest := block.Steps[slices.Index(block.Steps, s):]
		if jump != nil {
			rest = rest[1:]
		}
		if (parent.While != nil || parent.InTurn) && (jump == nil || leavesLoop(jump, parent)) {
			rest = parent.Body.Steps
		}
		if block.Output != nil {
			d.noteEffects(block.Output, parent.Updates)
		}
		switch skipped = append(skipped, rest...); {
		case jump != nil && jump.From == parent:
			target = parent
		case jump == nil && parent.Catch != nil && block == parent.Body:
			if holdsCalls(parent.Catch) {
				return true
			}
			target, skipped = parent, append(skipped, parent.Catch.Steps...)
		case jump == nil && isLane(parent):
			target, d.thrower = parent, parent
		case holdsCalls(parent.Finally):
			return true
		}
	}
	if target == nil {
		return false // The script would end.
	}
	if jump == nil || givesUp(jump) {
		d.differs[target.Var] = true
	}
	diverts := false
	for _, top := range skipped {
		walk(top, func(s *graph.Step) {
			d.noteChanges(s)
			// A jump further out would be skipped too.
			further := s.Verb == graph.Return && !s.Throw && (!holds(target, s.From) || s.From == target && s.Break && (jump == nil || !jump.Break))
			diverts = diverts || further && d.callsFollow(target)
		})
	}
	// What is declared in the skipped steps is gone when the jump arrives.
	for v := range d.differs {
		if owner := d.machine.plan.Owner(v); v != target.Var && owner != nil && holds(target, owner) {
			delete(d.differs, v)
		}
	}
	return diverts
}

// callsFollow reports whether a call may come after s, or after one pass of it.
func (d *diversion) callsFollow(s *graph.Step) bool {
	d.machine.realm.Work(blockCost * len(d.steps))
	for around := s; around != nil; around = around.Parent {
		if around.Verb == graph.Routine || around.Pass != nil && countCalls(around) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(d.steps[slices.Index(d.steps, s):], func(later *graph.Step) bool {
		return !holds(s, later) && (isToolCall(later) || d.namesRoutine(later))
	})
}

// noteChanges notes what s may assign or change.
func (d *diversion) noteChanges(s *graph.Step) {
	for _, x := range expressions(s) {
		d.noteEffects(x, s.Updates)
	}
}

func (d *diversion) noteEffects(x *eval.Expr, updates bool) {
	if updates {
		d.noteUpdates(x)
	}
	for _, v := range x.Reads {
		if owner := d.machine.plan.Owner(v); owner != nil && owner.Verb == graph.Let && hasPosition(owner.Value.Root) {
			d.differs[v] = true
		}
	}
}

// hasPosition reports whether n makes an iterator, or a regular expression that moves its lastIndex.
// Even a pure step changes those.
func hasPosition(n tree.Node) bool {
	switch n := n.(type) {
	case *tree.RegExp:
		return strings.ContainsAny(n.Flags, "gy")
	case *tree.MethodCall:
		return !isStatic(n) && js.Methods(n.Method.Name).All(func(t *js.Traits) bool { return t.Gives != nil && t.Gives.IsIterator() })
	}
	return false
}

func isStatic(n *tree.MethodCall) bool {
	_, ok := n.Method.Object.(*tree.Global)
	return ok
}

func (d *diversion) noteUpdates(x *eval.Expr) {
	for _, v := range x.Assigns {
		d.differs[v] = true
	}
	var visit func(n tree.Node)
	visit = func(n tree.Node) {
		d.machine.realm.Work(1)
		switch n := n.(type) {
		case *tree.Assign:
			d.noteMember(x, n.Target)
		case *tree.Increment:
			d.noteMember(x, n.Target)
		case *tree.Delete:
			d.noteMember(x, n.Target)
		case *tree.Call:
			if _, builtIn := n.Callee.(*tree.Global); !builtIn {
				d.noteChanged(x.Reads...)
			}
		case *tree.MethodCall:
			name := n.Method.Name
			if !js.IsMethod(name) || js.Applies(name) || isStatic(n) && js.IsMutator(name) {
				d.noteChanged(x.Reads...)
			} else if js.IsMutator(name) {
				if d.noteMember(x, n.Method); js.ChangesArgument(name) {
					d.noteChanged(x.Reads...)
				}
			} else if js.Named(name).Any(func(t *js.Traits) bool { return t.Callback != nil }) && slices.ContainsFunc(n.Args, isVariable) {
				d.noteChanged(x.Reads...)
			}
		}
		for _, child := range tree.Children(n) {
			visit(child)
		}
	}
	visit(x.Root)
}

func isVariable(n tree.Node) bool {
	_, ok := n.(*tree.Variable)
	return ok
}

// noteMember notes a change to the target, if that is a member.
func (d *diversion) noteMember(x *eval.Expr, target tree.Node) {
	member, isMember := target.(*tree.Member)
	if !isMember {
		return
	}
	switch object := member.Object.(type) {
	case *tree.Variable:
		d.noteChanged(object.Origin)
	case *tree.Member:
		d.noteMember(x, object)
	default:
		d.noteChanged(x.Reads...)
	}
}

// noteChanged notes variables whose values are changed, and those that the values may have come from.
func (d *diversion) noteChanged(vars ...*tree.Var) {
	for _, v := range vars {
		owner := d.machine.plan.Owner(v)
		if d.changed[v] {
			continue
		}
		if d.changed[v], d.differs[v] = true, true; owner == nil || owner.Verb == graph.Call && v == owner.Var {
			continue
		}
		sources := expressions(owner)
		if v != owner.Var && owner.Each != nil {
			sources = []*eval.Expr{owner.Each}
		}
		for _, s := range d.steps {
			for _, x := range expressions(s) {
				if slices.Contains(x.Assigns, v) || s.From == owner && v == owner.Var {
					sources = append(sources, x)
				}
			}
		}
		d.machine.realm.Work(len(d.steps))
		for _, x := range sources {
			d.noteChanged(x.Reads...)
		}
	}
}

// spread follows what differs through the plan, and reports whether it bears on a call.
func (d *diversion) spread() bool {
	reads := func(x *eval.Expr) bool {
		return x != nil && slices.ContainsFunc(x.Reads, func(v *tree.Var) bool { return d.differs[v] })
	}
	for known := 0; known < len(d.differs); {
		known = len(d.differs)
		for _, s := range d.steps {
			d.machine.realm.Work(blockCost)
			if d.thrower == s && d.isHandled(s) {
				return true
			}
			if !slices.ContainsFunc(expressions(s), reads) {
				continue
			}
			if isToolCall(s) || d.namesRoutine(s) || d.thrower != nil && d.isHandled(s) {
				return true
			}
			d.differs[s.Var] = true
			if d.noteChanges(s); s.From != nil {
				d.differs[s.From.Var] = true
			}
			if !reads(s.If) && !reads(s.Each) && !reads(s.While) {
				continue
			}
			bears := false
			walk(s, func(inner *graph.Step) {
				d.noteChanges(inner)
				bears = bears || isToolCall(inner) || d.namesRoutine(inner) || inner.Verb == graph.Return && d.callsFollow(inner)
			})
			if bears {
				return true
			}
		}
	}
	return false
}

// isHandled reports whether s is in a try whose catch holds a call.
func (d *diversion) isHandled(s *graph.Step) bool {
	return s != nil && (holdsCalls(s.Catch) || d.isHandled(s.Parent))
}

// namesRoutine reports whether s may run a routine that holds a call, other than the one that throws.
func (d *diversion) namesRoutine(s *graph.Step) bool {
	return slices.ContainsFunc(expressions(s), func(x *eval.Expr) bool {
		return slices.ContainsFunc(x.Reads, func(v *tree.Var) bool {
			return d.callers()[v] && (d.thrower == nil || v != d.thrower.Var || d.thrower.Depth > 0)
		})
	})
}

// expressions lists those of s itself, and the output of its block.
func expressions(s *graph.Step) []*eval.Expr {
	all := append(s.Args.Exprs(), s.If, s.Value, s.Each, s.While)
	if s.Body != nil {
		all = append(all, s.Body.Output)
	}
	return slices.DeleteFunc(all, func(x *eval.Expr) bool { return x == nil })
}

// walk visits s and the steps in it, in document order.
func walk(s *graph.Step, visit func(*graph.Step)) {
	visit(s)
	for _, block := range s.Blocks() {
		for _, inner := range block.Steps {
			walk(inner, visit)
		}
	}
}

// holds reports whether inner, which may be nil, is s or is in it.
func holds(s, inner *graph.Step) bool {
	return inner != nil && (inner == s || holds(s, inner.Parent))
}

func isLane(s *graph.Step) bool {
	return s.Verb == graph.Routine || s.Detached || s.Each != nil && !s.InTurn
}

func isToolCall(s *graph.Step) bool { return s.Verb == graph.Call && s.Tool != plan.Sleep }

func countCalls(s *graph.Step) (count int) {
	walk(s, func(inner *graph.Step) {
		if isToolCall(inner) {
			count++
		}
	})
	return count
}

// holdsCalls reports whether b, which may be nil, holds a call.
func holdsCalls(b *graph.Block) bool {
	return b != nil && slices.ContainsFunc(b.Steps, func(s *graph.Step) bool { return countCalls(s) > 0 })
}
