package sched

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/plan"
)

// A Machine is one run of a plan. It is for one goroutine at a time.
type Machine struct {
	hintsHolder
	// made holds the tool and arguments of each call so far. Only a shadow has it.
	made map[[2]string]bool

	plan      *graph.Plan
	config    Config
	realm     *js.Realm
	evaluator *eval.Evaluator
	// outer holds input and the session variables, and top the values of the top-level steps.
	outer, top *eval.Env
	// jobs has the handle of each session variable that began as a job.
	jobs map[string]*js.Promise
	// at is the place of the step that is running, or that ran last.
	at      place
	applier applier

	// pending holds the calls that await an outcome, and issued those of the current turn.
	pending map[string]*pendingCall
	issued  []Call
	// toolCalls counts the tools' calls ever issued, and awaited those that are pending.
	toolCalls, awaited int
	calls              int
	timers             int
	// running counts the blocks that have started and not ended.
	running int

	// stalled is why the first lane stopped that needed an unknown answer.
	stalled *js.Halt

	result           *Result
	started, stopped bool

	// returned is the value behind a result's output, and resultName the variable that it is to be saved as.
	returned   js.Value
	resultName string
	notes      notes

	// foresight is nil without [Config.Foresight].
	foresight *foresight

	// history holds the outcomes so far, for [Machine.Ahead]. One with no key is a new input.
	history      []Outcome
	historyBytes int
	ahead        lookahead
	// scout is set on a shadow, once it has caught up with the real machine.
	scout *scout
}

// The alias keeps the embedded field unexported.
type hintsHolder = hints.Holder

// New gives a machine that has not started.
func New(v *plan.Valid, config Config) *Machine { return newMachine(graph.Of(v), config) }

func newMachine(p *graph.Plan, config Config) *Machine {
	config.ArgumentBytes = cmp.Or(config.ArgumentBytes, limits.ArgumentBytes)
	r := js.NewRealm(js.Limits{Memory: config.Memory, Operations: config.Operations}, config.Seed)
	m := &Machine{plan: p, config: config, realm: r, evaluator: eval.NewEvaluator(r), pending: map[string]*pendingCall{}}
	m.hintsHolder = hints.Hold(watcher{m})
	r.Began, r.Now, r.Zone, r.Timers = config.Start, config.Start, cmp.Or(config.Zone, time.UTC), timers{m}
	if r.Roots = (roots{m}); config.Trail != nil {
		r.Remark = func(kind, text string, done, total float64) {
			config.Trail(Remark{Kind: kind, Text: text, Done: done, Total: total})
		}
	}
	if config.Foresight {
		m.foresight = newForesight()
	}
	return m
}

// Start runs the plan until it must wait, and gives the calls that it issued, in order.
func (m *Machine) Start(ctx context.Context) []Call {
	if m.started {
		return nil
	}
	m.started = true
	return m.turn(ctx, func() {
		m.arrive(nil)
		m.outer = eval.NewEnv(m.realm, m.plan.Scope, nil)
		m.bindInput(m.config.Input)
		m.bindVariables()
		m.top = eval.NewEnv(m.realm, m.plan.Root.Scope, m.outer)
		m.enter(m.plan.Root, place{env: m.top}, false, m.conclude)
	})
}

// Deliver settles a call, runs the plan until it must wait, and gives the calls that it issued,
// in order. It ignores an outcome for a call that is not pending.
func (m *Machine) Deliver(ctx context.Context, outcome Outcome) []Call {
	call := m.pending[outcome.Key]
	if call == nil || m.stopped {
		m.issued = nil
		return nil
	}
	return m.turn(ctx, func() {
		if !outcome.Time.IsZero() {
			m.realm.Now = outcome.Time
		}
		m.realm.Line = call.line
		outcome = outcome.formFor(call.raw)
		m.record(outcome)
		m.arrive(call)
		end := m.settlementOf(outcome, call.raw)
		if end.Rejected {
			m.locate(end.Value, call.pass)
		} else if js.IsNullish(end.Value) {
			m.noteEmptyAnswer(call)
		} else if answer, ok := end.Value.(*js.Object); ok {
			m.notePage(call, answer)
		}
		m.forget(outcome.Key)
		call.settle(end)
	})
}

// SetInput replaces `input` for the steps that have yet to run.
func (m *Machine) SetInput(input json.RawMessage) error {
	if len(input) > 0 && !json.Valid(input) {
		return errors.New("input is not JSON")
	}
	if !m.started {
		m.config.Input = input
	} else if !m.stopped {
		m.guard(func() {
			m.record(Outcome{Value: input})
			m.bindInput(input)
		})
	}
	return nil
}

// Result gives how the plan ended, once that is fixed. Lanes may still be going on.
func (m *Machine) Result() (Result, bool) {
	if m.result == nil {
		return Result{}, false
	}
	return *m.result, true
}

// Done reports whether the machine wants no more outcomes: the result is fixed and the lanes have
// drained, or a bound stopped it. Timers and events that no lane waits on are then dropped.
func (m *Machine) Done() bool {
	return m.stopped || m.result != nil && m.awaited == 0 && (m.running == 0 || len(m.pending) == 0)
}

// Memory gives an upper bound on the bytes that the machine holds, without measuring them.
func (m *Machine) Memory() int64 { return m.realm.Charged() }

// turn does work and all that follows from it.
func (m *Machine) turn(ctx context.Context, work func()) []Call {
	m.realm.Context, m.issued = ctx, nil
	m.guard(func() {
		for m.stalls(func() { m.runTasks(work) }) {
			work = func() {}
		}
		if m.realm.Foresight != nil {
			m.passThrow(nil)
		}
		if m.stalled != nil && m.awaited == 0 {
			panic(m.stalled)
		}
		if m.result == nil && len(m.pending) == 0 {
			m.realm.Halt(CodeStuck, "the script waits for a promise that nothing can settle; call its resolve function")
		}
		if m.Done() {
			m.reportUnhandled()
		}
	})
	m.realm.Context, m.at = nil, place{}
	if m.stopped {
		return nil
	}
	return m.issued
}

// runTasks does work, and the tasks that are queued or that it queues.
func (m *Machine) runTasks(work func()) {
	for ; ; work = func() {} {
		// Only a timer's callback can throw with no promise to reject.
		thrown := m.realm.Try(func() {
			m.realm.BeginStep(false)
			work()
			m.realm.RunTasks()
		})
		if thrown == nil {
			return
		}
		m.fix(js.Rejection(thrown))
	}
}

// stalls reports whether work stopped at an unknown answer. Only the lane at hand is given up, as
// if that answer never came, so a dry run still lists the writes of the others.
func (m *Machine) stalls(work func()) bool {
	halt := m.realm.Guard(work)
	if halt == nil {
		return false
	}
	if halt.Code != CodeNeedsAnswer {
		panic(halt)
	}
	for m.realm.Depth() > 0 {
		m.realm.Leave()
	}
	m.stalled = cmp.Or(m.stalled, halt)
	return true
}

// guard turns a halt in work, or a fault of our own, into the machine's end.
func (m *Machine) guard(work func()) {
	defer func() {
		p := recover()
		if p == nil {
			return
		}
		failure := &Failure{Code: CodeInternal, Message: fmt.Sprintf("callplan failed, not the script: %v", p), Line: m.realm.Line}
		if halt, ok := p.(*js.Halt); ok {
			failure = &Failure{Code: halt.Code, Message: halt.Message, Line: halt.Line}
		}
		if m.foresight != nil {
			// What would have settled a promise may have been passed over.
			if js.IsPlaceholder(p) || failure.Code == CodeStuck && m.realm.Foresight != nil {
				failure.Code, failure.Message = CodeNeedsAnswer, reasonNeeds
			}
			reason, _, _ := strings.Cut(failure.Message, ";")
			m.addGap(failure.Line, reason)
		}
		m.stopped, m.result = true, &Result{Failure: failure}
	}()
	work()
}

func (m *Machine) bindInput(data json.RawMessage) {
	if !m.plan.Input.Read {
		return
	}
	var input js.Value = m.realm.NewObject()
	if len(data) > 0 {
		input = m.decode(data, "input")
	}
	m.outer.Set(m.plan.Input, input)
}

func (m *Machine) decode(data []byte, what string) js.Value {
	value, err := m.realm.DecodeJSON(data)
	if err != nil {
		m.realm.Halt(CodeInternal, "%s is not JSON: %v", what, err)
	}
	return value
}
