package sched

import (
	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
)

// nextPass gives the place of pass index of s, or ends the run if that is one too many.
func (m *Machine) nextPass(s *graph.Step, at place, index int) place {
	if index >= s.Max {
		m.realm.Line = s.Line
		m.noteStop(s, &pass{outer: at.pass, step: s, index: index})
		m.realm.Halt(CodePasses, "step %q would run more than its max of %d times; check that the loop ends; if it does, %s", s.ID, s.Max, m.morePasses(s))
	}
	return place{eval.NewEnv(m.realm, s.Pass, at.env), &pass{outer: at.pass, step: s, index: index}, at.retained, at.depth}
}

// morePasses says how to get past the max of s. A loop that states none has the limit on calls.
func (m *Machine) morePasses(s *graph.Step) string {
	if s.Max < m.config.Calls {
		return "raise that max"
	}
	return "ask for more calls, or share the items among several scripts"
}

func (m *Machine) elementPass(s *graph.Step, at place, source js.Value, index int, element js.Value) place {
	inside := m.nextPass(s, at, index)
	inside.pass.list, _ = source.(*js.Array)
	if s.As != nil {
		inside.env.Set(s.As, element)
	}
	if s.Index != nil {
		inside.env.Set(s.Index, js.Int(index))
	}
	return inside
}

// fanOut starts a lane for each element, side by side.
func (m *Machine) fanOut(s *graph.Step, at place, done func(completion)) {
	end := m.attempt(s, s.Updates, func() js.Value { return m.evaluator.List(s.Each, at.env) })
	if end.Rejected {
		done(end)
		return
	}
	if unknown := m.unknownIn(end.Value); unknown != nil {
		done(m.passLoop(s, at, end.Value, unknown))
		return
	}
	list := end.Value.(*js.Array)
	n := len(list.Items)
	if n > s.Max {
		// A fan-out that states no bound gets the limit on calls as its max.
		if s.Verb == graph.Call && s.Max == m.config.Calls {
			m.outOfCalls()
		}
		m.realm.Halt(CodePasses, "step %q has %d items, more than its max of %d; %s", s.ID, n, s.Max, m.morePasses(s))
	}
	handles, failures := m.realm.NewArray(make([]js.Value, 0, n)), m.newSkipped(s, at)
	mark := m.realm.Hold([]js.Value{list, handles})
	for i := range n {
		if unknown := m.unknownIn(list); unknown != nil { // An earlier lane may have changed the list.
			handles.Push(m.realm, m.passLoop(s, at, list, unknown).Value)
			continue
		}
		if i >= len(list.Items) || list.Items[i] == js.Hole {
			handles.Push(m.realm, js.Undefined)
			continue
		}
		inside := m.elementPass(s, at, list, i, list.Items[i])
		if s.Verb == graph.Group {
			handles.Push(m.realm, m.detach(inside, func(lane place, settle func(completion)) { m.run(s.Body, lane, s.Updates, settle) }))
			continue
		}
		lane := m.startCall(s, inside, failures.of(i))
		if lane.Rejected {
			m.realm.Release(mark)
			done(lane)
			return
		}
		handles.Push(m.realm, lane.Value)
	}
	m.realm.Release(mark)
	all := m.realm.Combine(combinations[plan.Wait(s.Wait)], handles)
	if s.Detached {
		done(valueOf(all))
		return
	}
	m.await(all, at, done)
}

// repeat calls pass until it stops calling next. A pass that calls next at once does not recurse.
func repeat(pass func(next func())) {
	var looping, again bool
	var next func()
	next = func() {
		if again = true; looping {
			return
		}
		for looping = true; again; {
			again = false
			pass(next)
		}
		looping = false
	}
	next()
}

// endsLoop reports whether a pass of s that ended so is the last one.
func endsLoop(s *graph.Step, end completion) bool {
	return end.Rejected || end.leaving != nil && (end.leaving.From != s || end.leaving.Break)
}

// inTurn runs a pass for each element, one after the other.
func (m *Machine) inTurn(s *graph.Step, at place, done func(completion)) {
	var cursor js.Cursor
	var source js.Value
	if end := m.attempt(s, s.Updates, func() js.Value {
		cursor, source = m.evaluator.Iterate(s.Each, at.env)
		return nil
	}); end.Rejected {
		done(end)
		return
	}
	results, failures, index := m.realm.NewArray(nil), m.newSkipped(s, at), 0
	whole := valueOf(results)
	at = at.retaining([]js.Value{source, results, failures.list})
	repeat(func(next func()) {
		m.at = at
		var more bool
		var unknown *js.Placeholder
		element := m.attempt(s, s.Updates, func() (value js.Value) {
			if sight := m.realm.Foresight; sight != nil {
				value, more, unknown = sight.Next(source, cursor)
			} else {
				value, more = cursor()
			}
			return value
		})
		if element.Rejected {
			whole = element
		} else if unknown != nil {
			whole, more = m.passOver(s, at, unknown, func(k *sketch) js.Value { return k.sight.Join(k.loop(s, source, false), results) }), false
		}
		if !more {
			done(whole)
			return
		}
		inside := m.elementPass(s, at, source, index, element.Value)
		index++
		passed := func(end completion) {
			if endsLoop(s, end) {
				if end = end.arrive(s); !end.abrupt() {
					end = whole
				}
				done(end)
				return
			}
			if js.IsUnknown(end.Value) {
				whole = valueOf(js.Unknown)
			} else if s.Var.Read {
				results.Push(m.realm, end.Value)
			}
			next()
		}
		if s.Verb == graph.Call {
			m.awaitCall(s, inside, failures.of(index-1), passed)
		} else {
			m.run(s.Body, inside, s.Updates, passed)
		}
	})
}

// while runs passes for as long as the condition holds.
func (m *Machine) while(s *graph.Step, at place, done func(completion)) {
	index := 0
	env := m.carry(s, at, at.env, func(c graph.Carry) *tree.Var { return c.Outer })
	proceed := func(next func()) func(completion) {
		return func(end completion) {
			if endsLoop(s, end) {
				done(end.arrive(s))
				return
			}
			next()
		}
	}
	repeat(func(next func()) {
		if m.foresight != nil {
			if exit, ok := m.endless(s, at); ok {
				done(m.leaveLoop(s, at, env, exit).arrive(s))
				return
			}
		}
		holds, unknown, end := m.test(s.While, s, at.with(env))
		if unknown != nil {
			done(m.passOver(s, at.with(env), unknown, func(k *sketch) js.Value { return k.loop(s, js.Undefined, true) }))
			return
		}
		if !holds {
			if !end.Rejected {
				end = valueOf(js.Undefined)
			}
			done(end)
			return
		}
		inside := m.nextPass(s, at, index).with(env)
		index++
		m.run(s.Body, inside, s.Updates, proceed(func() {
			env = m.carry(s, at, env, func(c graph.Carry) *tree.Var { return c.Copy })
			if s.Next == nil {
				next()
				return
			}
			m.run(s.Next, inside.with(env), false, proceed(next))
		}))
	})
}

// carry gives the variables of a new pass of s, with the carried ones copied from an older env.
func (m *Machine) carry(s *graph.Step, at place, from *eval.Env, source func(graph.Carry) *tree.Var) *eval.Env {
	env := eval.NewEnv(m.realm, s.Pass, at.env)
	for _, c := range s.Carry {
		value, _ := from.Get(source(c))
		env.Set(c.Copy, value)
	}
	return env
}
