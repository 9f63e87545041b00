package sched

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/plan"
)

// A pendingCall awaits its outcome.
type pendingCall struct {
	settle func(js.Settlement)
	// holds is what settle has captured.
	holds any
	tool  string
	line  int
	pass  *pass
	// number is its place among all calls issued.
	number int
	asks   bool
	raw    bool
	// step is nil for a timer or a join.
	step *graph.Step
	// passive marks a timer or an event, which alone does not keep a run from ending.
	passive bool
}

// callSize is about what a pending call takes.
const callSize = 512

// issue adds a call to the turn's. s is its step, or nil for a timer or a join. settle takes its outcome, and holds is what it has captured.
func (m *Machine) issue(s *graph.Step, call Call, holds any, settle func(js.Settlement)) {
	m.realm.Alloc(callSize + len(call.Args))
	if m.made != nil {
		m.vet(call)
	}
	m.ahead.observe(call)
	passive := call.Tool == plan.Sleep || call.Tool == plan.Event
	if !passive && call.Tool != Join {
		m.countCall(s, call)
	}
	m.issued = append(m.issued, call)
	if call.Job {
		return
	}
	m.calls++
	m.pending[call.Key] = &pendingCall{
		settle: settle, holds: holds, tool: call.Tool, line: call.Line, pass: m.at.pass, number: m.calls, asks: call.Suspend, raw: call.Raw, passive: passive, step: s,
	}
	if !passive {
		m.awaited++
	}
}

// countCall stops the run at the call that passes the limit. The whole turn is then dropped, so
// a fan-out that cannot fit makes no call.
func (m *Machine) countCall(s *graph.Step, call Call) {
	if m.toolCalls++; m.config.Calls > 0 && m.toolCalls > m.config.Calls {
		m.realm.Line = call.Line
		m.noteStop(s, m.at.pass)
		m.outOfCalls()
	}
}

func (m *Machine) outOfCalls() {
	m.realm.Halt(CodeCalls, "the script needs more than the limit of %d calls; ask for a higher limit, or share the items among several scripts", m.config.Calls)
}

func (m *Machine) forget(key string) {
	if call := m.pending[key]; call != nil && !call.passive {
		m.awaited--
	}
	delete(m.pending, key)
}

// prepare evaluates the call s. It gives a nil call if the arguments threw.
func (m *Machine) prepare(s *graph.Step, at place) (call *Call, end completion) {
	m.at = at
	end = m.attempt(s, s.Updates, func() js.Value {
		args := m.fill(s.Args, at.env)
		reason := m.fill(s.Reason, at.env)
		m.realm.Line = s.Line
		args = m.withTexts(args, s)
		prepared := &Call{
			Key: at.pass.key(s.Path), Step: s.Path, Tool: s.Tool, Line: s.Line,
			Suspend: s.Suspend, Raw: s.Raw, Job: s.Job, Unused: !s.Var.Read,
		}
		if at.pass != nil && at.pass.line != 0 {
			prepared.Line = at.pass.line
		}
		prepared.Args = m.encode(args, prepared)
		if sight := m.realm.Foresight; sight != nil && !js.IsUndefined(reason) {
			prepared.Reason, _ = sight.Text(reason).(string)
		} else if !js.IsUndefined(reason) {
			prepared.Reason = m.realm.ToString(reason)
		}
		call = prepared
		return nil
	})
	if end.Rejected {
		m.noteScene(end.Value, at.env, s.Args.Exprs()...)
	}
	return call, end
}

// encode gives the JSON of a call's arguments, and adds to the call what is not known of them.
func (m *Machine) encode(args js.Value, call *Call) []byte {
	var defined, fits bool
	text := make([]byte, 0, 128)
	if sight := m.realm.Foresight; sight != nil {
		text, defined, fits = sight.AppendJSON(text, args, m.config.ArgumentBytes, func(pointer string, p *js.Placeholder) {
			like, holes := sight.Holes(p)
			call.Unknown = append(call.Unknown, Unknown{pointer, p.Key, like, holes})
		})
	} else {
		text, defined, fits = m.realm.AppendJSON(text, args, m.config.ArgumentBytes)
	}
	if m.noteLostNumber(call.Tool, text); !fits {
		m.realm.Halt(CodeArguments, "the arguments of %s are larger than the limit of %d bytes; %s", call.Tool, m.config.ArgumentBytes, limits.SendLess)
	}
	if !defined {
		return []byte("{}")
	}
	return text
}

// fill gives the value of a template, which may be nil. Its parts are held until the step ends.
func (m *Machine) fill(t *graph.Template, env *eval.Env) js.Value {
	switch {
	case t == nil:
		return js.Undefined
	case t.Expr != nil:
		value := m.evaluator.Eval(t.Expr, env)
		m.realm.Hold(value)
		return value
	case t.Items == nil:
		return t.Constant
	}
	items := make([]js.Value, len(t.Items))
	for i, item := range t.Items {
		items[i] = m.fill(item, env)
	}
	if t.Shape != nil {
		return m.realm.NewObjectOf(t.Shape, items)
	}
	return m.realm.NewArray(items)
}

// awaitCall makes the call s, and hands its outcome to done.
func (m *Machine) awaitCall(s *graph.Step, at place, failures skipped, done func(completion)) {
	call, end := m.prepare(s, at)
	if call == nil {
		done(end)
		return
	}
	if m.foresight != nil {
		if loop, exit, ok := m.retried(s, at, call); ok {
			done(m.leaveLoop(loop, at, at.env, exit))
			return
		}
		if routine, cause := m.recurred(s, at, call); routine != nil {
			done(m.leaveRoutine(routine, at, cause))
			return
		}
	}
	m.issue(s, *call, at, func(end js.Settlement) {
		m.at = at
		done(completion{Settlement: failures.absorb(m.realm, s, end)})
	})
}

// startCall makes the call s, and gives its handle, or the error that its arguments threw.
func (m *Machine) startCall(s *graph.Step, at place, failures skipped) completion {
	call, end := m.prepare(s, at)
	if end.Rejected {
		return end
	}
	handle := m.realm.NewPromise()
	m.issue(s, *call, []js.Value{handle, failures.env, failures.list}, func(end js.Settlement) { m.realm.Settle(handle, failures.absorb(m.realm, s, end)) })
	return valueOf(handle)
}

// skipped says where a failure goes under onError: skip: the step's variable, or a place in a list.
type skipped struct {
	env   *eval.Env
	list  *js.Array
	index int
}

func (m *Machine) newSkipped(s *graph.Step, at place) skipped {
	if !s.Skip {
		return skipped{}
	}
	list := m.realm.NewArray(nil)
	at.env.Set(s.Errors, list)
	return skipped{list: list}
}

func (k skipped) of(index int) skipped {
	k.index = index
	return k
}

var failureShape = js.NewShape([]string{"message", "code"})

func (k skipped) absorb(r *js.Realm, s *graph.Step, end js.Settlement) js.Settlement {
	if !s.Skip {
		return end
	}
	failure := js.Undefined
	if end.Rejected {
		failure = r.NewObjectOf(failureShape, []js.Value{r.Get(end.Value, "message"), r.Get(end.Value, "code")})
		end = js.Settlement{Value: js.Undefined}
	}
	if k.list == nil {
		k.env.Set(s.Errors, failure)
		return end
	}
	for len(k.list.Items) <= k.index {
		k.list.Push(r, js.Undefined)
	}
	k.list.Items[k.index] = failure
	return end
}

func (m *Machine) settlementOf(outcome Outcome, raw bool) js.Settlement {
	r := m.realm
	switch {
	case outcome.Unknown && m.foresight != nil:
		return js.Settlement{Value: r.Placeholder(outcome.Key)}
	case outcome.Unknown:
		return js.Settlement{Value: js.Unknown}
	case outcome.Error == nil:
		return js.Settlement{Value: m.answerOf(outcome, raw)}
	}
	thrown := r.NewError(cmp.Or(outcome.Error.Name, "Error"), outcome.Error.Message)
	thrown.SetOrigin(outcome.Key)
	// They are hidden so that the error's JSON is that of any other.
	if outcome.Error.Code != "" {
		thrown.Hide(r, "code", outcome.Error.Code)
	}
	if len(outcome.Error.Detail) > 0 {
		thrown.Hide(r, "detail", m.decode(outcome.Error.Detail, "the error of "+outcome.Key))
	}
	return js.Settlement{Value: thrown, Rejected: true, Line: r.Line}
}

// timers makes each setTimeout a built-in call.
type timers struct{ *Machine }

func timerKey(id int) string { return "timer:" + strconv.Itoa(id) }

func (t timers) Start(ms float64) (int, *js.Promise) {
	if math.IsNaN(ms) || ms < 0 {
		ms = 0
	}
	t.timers++
	due := t.realm.NewPromise()
	args := fmt.Appendf(nil, `{"ms":%s}`, js.FormatNumber(math.Floor(min(ms, 1<<42))))
	t.issue(nil, Call{Key: timerKey(t.timers), Tool: plan.Sleep, Args: args, Line: t.realm.Line, Unused: true}, due,
		func(end js.Settlement) { t.realm.Settle(due, end) })
	return t.timers, due
}

func (t timers) Stop(id int) { t.forget(timerKey(id)) }
