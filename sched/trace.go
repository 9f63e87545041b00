package sched

import (
	"unsafe"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// This file shows the meter what the machine keeps alive. A lane that waits is a chain of Go
// closures, which cannot be looked into, so its place stands for all that they have captured.

// A retained is a value that a step needs once the steps inside it have ended, and that is in no
// variable: the results of a loop so far, or the handle of a lane.
type retained struct {
	value any
	outer *retained
}

// retaining gives a place that also keeps value alive. It is anything that [js.Tracer.Add] takes.
func (p place) retaining(value any) place {
	p.retained = &retained{value, p.retained}
	return p
}

// laneSize is about what the instance and the closures of one block of a lane take.
const laneSize = 320

func (p place) Trace(t *js.Tracer) {
	t.Add(p.env)
	t.Add(p.retained)
}

func (k *retained) Trace(t *js.Tracer) {
	t.Count(laneSize)
	t.Add(k.value)
	t.Add(k.outer)
}

// roots is the machine as a [js.Holder].
type roots struct{ *Machine }

func (m roots) Trace(t *js.Tracer) {
	m.realm.ForgetFaults()
	m.evaluator.Trace(t)
	m.at.Trace(t)
	t.Add(m.outer)
	t.Add(m.top)
	t.Add(m.returned)
	t.Add(m.foresight)
	t.Add(m.realm.Foresight)
	for _, call := range m.pending {
		t.Count(callSize)
		t.Add(call.holds)
	}
	for _, call := range m.issued {
		t.Count(int(unsafe.Sizeof(call)) + len(call.Args) + len(call.Reason))
	}
	t.Count(m.historyBytes)
	if m.result != nil {
		t.Count(len(m.result.Output))
	}
}

// record adds an outcome to the history, and charges for it.
func (m *Machine) record(outcome Outcome) {
	size := int(unsafe.Sizeof(outcome)) + len(outcome.Key) + outcome.answerBytes()
	if outcome.Error != nil {
		size += len(outcome.Error.Message) + len(outcome.Error.Detail)
	}
	m.realm.Alloc(size)
	m.history, m.historyBytes = append(m.history, outcome), m.historyBytes+size
}
