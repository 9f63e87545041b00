package sched

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/plan"
)

// begin runs the step s if it need not wait, and reports that it has ended. Otherwise it gives the block that
// the step's condition chose, for [Machine.start].
func (m *Machine) begin(s *graph.Step, at place) (body *graph.Block, end completion, ended bool) {
	m.realm.Line, m.at = s.Line, at
	if s.Errors != nil {
		at.env.Set(s.Errors, js.Undefined)
	}
	body = s.Body
	if s.If != nil {
		holds, unknown, end := m.test(s.If, s, at)
		switch {
		case end.Rejected:
			return nil, end, true
		case unknown != nil:
			return nil, m.passOver(s, at, unknown, func(k *sketch) js.Value { return k.step(s) }), true
		case !holds && s.Else == nil:
			return nil, valueOf(js.Undefined), true
		case !holds:
			body = s.Else
		}
	}
	switch {
	case s.Verb == graph.Let && s.Wait == "":
		return nil, m.evaluate(s.Value, s, at.env, s.Updates), true
	case s.Verb == graph.Return:
		return nil, m.leave(s, at), true
	case s.Verb == graph.Routine:
		return nil, valueOf(m.routine(s, at)), true
	case s.Detached && s.Verb == graph.Call && s.Each == nil:
		return nil, m.startCall(s, at, skipped{env: at.env}), true
	}
	return body, end, false
}

// start runs the rest of a step that has begun. done is called once, perhaps before start returns.
func (m *Machine) start(s *graph.Step, body *graph.Block, at place, done func(completion)) {
	switch {
	case s.Verb == graph.Let:
		m.wait(s, at, m.evaluate(s.Value, s, at.env, s.Updates), done)
	case s.Each != nil && !s.InTurn:
		m.fanOut(s, at, done)
	case s.Detached:
		done(valueOf(m.detach(at, func(lane place, settle func(completion)) { m.perform(s, body, lane, settle) })))
	default:
		m.perform(s, body, at, done)
	}
}

// perform runs a call, a block or a loop that goes in turn.
func (m *Machine) perform(s *graph.Step, body *graph.Block, at place, done func(completion)) {
	switch {
	case s.Each != nil:
		m.inTurn(s, at, done)
	case s.While != nil:
		m.while(s, at, done)
	case s.Verb == graph.Call:
		m.awaitCall(s, at, skipped{env: at.env}, done)
	default:
		m.group(s, body, at, func(end completion) { m.wait(s, at, end.arrive(s), done) })
	}
}

func (m *Machine) leave(s *graph.Step, at place) completion {
	end := m.evaluate(s.Value, s, at.env, s.Updates)
	switch {
	case end.Rejected:
	case s.Throw && js.IsUnknown(end.Value):
		m.realm.NeedAnswer()
	case s.Throw:
		end.Rejected, end.Line = true, s.Line
		m.locate(end.Value, at.pass)
	default:
		end.leaving = s
	}
	return end
}

// group runs a block with its catch and finally.
func (m *Machine) group(s *graph.Step, body *graph.Block, at place, done func(completion)) {
	finally := done
	if s.Finally != nil {
		finally = func(end completion) {
			m.run(s.Finally, at.retaining(end.Value), false, func(cleanup completion) {
				if cleanup.abrupt() {
					end = cleanup
				}
				done(end)
			})
		}
	}
	if s.Catch == nil {
		m.run(body, at, s.Updates, finally)
		return
	}
	m.run(body, at, s.Updates, func(end completion) {
		if !end.Rejected {
			finally(end)
			return
		}
		inside := at.with(eval.NewEnv(m.realm, s.Catch.Scope, at.env))
		if s.Caught != nil {
			inside.env.Set(s.Caught, end.Value)
		}
		m.enter(s.Catch, inside, false, finally)
	})
}

var combinations = map[plan.Wait]js.Combination{
	"": js.All, plan.WaitAll: js.All, plan.WaitSettled: js.AllSettled, plan.WaitAny: js.Any, plan.WaitRace: js.Race,
}

// wait hands on the value of s once the handles that it must wait for have settled.
func (m *Machine) wait(s *graph.Step, at place, end completion, done func(completion)) {
	switch wait := plan.Wait(s.Wait); {
	case wait == "" || end.abrupt() || js.IsUnknown(end.Value):
		done(end)
	case wait == plan.WaitOne || js.IsPlaceholder(end.Value):
		m.await(m.realm.PromiseOf(end.Value), at, done)
	case m.unknownIn(end.Value) != nil:
		sight := m.realm.Foresight
		m.wait(s, at, valueOf(sight.Skim(m.unknownIn(end.Value), func() js.Value { return sight.Among(end.Value) })), done)
	case js.KindOf(end.Value) == js.ObjectKind && s.Value != nil: // It is most likely no list.
		m.await(m.realm.Combine(combinations[wait], end.Value), at, func(end completion) {
			if end.Rejected {
				m.noteScene(end.Value, at.env, s.Value)
			}
			done(end)
		})
	default:
		m.await(m.realm.Combine(combinations[wait], end.Value), at, done)
	}
}

func (m *Machine) await(p *js.Promise, at place, done func(completion)) {
	m.realm.Then(p, at, func(end js.Settlement) {
		// The lane may go on for long after it has left this place, so the task lets go of it.
		m.realm.Release(0)
		m.at = at
		done(completion{Settlement: end})
	})
}

// detach starts a lane, and gives its handle.
func (m *Machine) detach(at place, lane func(at place, settle func(completion))) *js.Promise {
	handle := m.realm.NewPromise()
	lane(at.retaining(handle), func(end completion) { m.realm.Settle(handle, end.Settlement) })
	return handle
}

// routine gives the function that runs the block s.
func (m *Machine) routine(s *graph.Step, at place) js.Value {
	runs := 0
	fn := m.realm.NewFunction("", &routine{m, s, at}, func(r *js.Realm, this js.Value, args js.Args) js.Value {
		inside := m.nextPass(s, at, runs)
		runs++
		if inside.depth = m.descend(s); m.applier.isStep && standsForTool(s) {
			inside.pass.line = r.Line
		}
		for i, param := range s.Params {
			inside.env.Set(param, args.At(i))
		}
		if s.This != nil {
			inside.env.Set(s.This, this)
		}
		if s.Rest != nil {
			inside.env.Set(s.Rest, r.NewArray(slices.Clone(args.From(len(s.Params)))))
		}
		return m.apply(s, inside)
	})
	fn.Arity = len(s.Params)
	return fn
}

// An applier is the code that is running, as a routine sees it. The zero value is a callback of a
// promise or a timer.
type applier struct {
	isStep bool
	depth  int
}

// standsForTool reports whether the routine s only hands its argument to a tool, perhaps with options.
func standsForTool(s *graph.Step) bool {
	return len(s.Params) > 0 && len(s.Body.Steps) > 0 && !slices.ContainsFunc(s.Body.Steps, func(step *graph.Step) bool {
		calls := step.Detached && step.Each == nil && step.Args != nil && step.Args.Expr != nil && step.Args.Expr.Var == s.Params[0]
		return !calls && !step.Throw
	})
}

// descend gives the depth of a new run of the routine s, or ends the run if that is too deep.
func (m *Machine) descend(s *graph.Step) int {
	if s.Depth == 0 {
		return m.applier.depth
	}
	if m.applier.depth >= s.Depth {
		m.realm.Halt(CodeDepth, "the recursion of step %q is more than its depth of %d; check that it ends, or use a loop", s.ID, s.Depth)
	}
	return m.applier.depth + 1
}

// apply runs a routine until it ends or must wait. It gives a handle if the routine is detached or
// had to wait, and otherwise returns or throws as a function does.
func (m *Machine) apply(s *graph.Step, inside place) js.Value {
	var handle *js.Promise
	var result *completion
	inside, caller := inside.retaining(nil), m.at
	mark := m.realm.Hold(caller)
	m.realm.Nested(func() {
		m.run(s.Body, inside, s.Updates, func(end completion) {
			if result = &end; handle != nil {
				m.realm.Settle(handle, end.Settlement)
			}
		})
	})
	m.realm.Release(mark)
	switch m.at = caller; {
	case result == nil:
		handle = m.realm.NewPromise()
		inside.retained.value = handle
		return handle
	case s.Detached:
		return m.detach(inside, func(_ place, settle func(completion)) { settle(*result) })
	case result.Rejected:
		panic(&js.Throw{Value: result.Value, Line: result.Line})
	case js.IsUnknown(result.Value):
		m.realm.NeedAnswer()
	}
	return result.Value
}
