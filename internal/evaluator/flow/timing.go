package flow

import (
	"cmp"
	"math"
	"math/big"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A script can turn an answer into a delay: by a timer, by more calls, by a call that is told to
// take long, or by computing. It can read the delay back from the clock, or from the order in which
// its lanes touch a value. So any answer that the plan uses is taken to shift all that comes later.
//
// Two markers spread as sources do. A value that holds both changed and a span depends on timing,
// and gets the sources that the plan had used by the end of that span.

// forever is the end of the span of code that may run at any time.
const forever = math.MaxInt

// A timeline lists what the plan uses, in document order.
type timeline struct {
	used []*node
	// early holds what is used by steps that may overtake those above them.
	early []*node
	// waited is the length of used at the latest wait. The clock stands still between waits.
	waited int
}

// newSpan gives the marker for code that is over once the plan has used so many nodes.
func newSpan(end int) *item { return &item{source: "$span", marker: true, end: end} }

// use notes that the plan may take more or less time for what is in the nodes.
func (t *timeline) use(nodes ...*node) { t.used = append(t.used, nodes...) }

// pause notes that the plan waits in c, and that time passes.
func (t *timeline) pause(c context) {
	t.use(c.control, c.entry)
	t.waited = len(t.used)
}

// addTiming adds to found the sources that may reach it through timing, for a call in that span.
func (a *analysis) addTiming(found itemSet, call *item) {
	end := 0
	for _, held := range found.sources() {
		end = max(end, held.end)
	}
	if found.has(a.changed) && end > 0 {
		found.gather(a.early...)
		found.gather(a.used[:min(end, call.end, len(a.used))]...)
	}
}

// now gives the span of the code in c.
func (t *timeline) now(c context) *item { return cmp.Or(c.span, newSpan(t.waited)) }

// clock gives the time as code in c reads it.
func (a *analysis) clock(c context) *node { return a.holding(a.varies, a.changed, a.now(c)) }

// sleepDelay gives ms if n is `new Promise(done => setTimeout(done, ms))`, where ms is a literal or
// a name. Otherwise it gives nil.
func sleepDelay(n *tree.Call) tree.Node {
	if !n.New || !callsGlobal(n, "Promise", 1) {
		return nil
	}
	executor, ok := n.Args[0].(*tree.Function)
	if !ok || len(executor.Params) != 1 || executor.Rest != nil || executor.This != nil {
		return nil
	}
	isResolve := func(n tree.Node) bool {
		local, ok := n.(*tree.Local)
		return ok && local.Binding == executor.Params[0]
	}
	timer, ok := executor.Body.(*tree.Call)
	if !ok || timer.New || !callsGlobal(timer, "setTimeout", 2) || !isResolve(timer.Args[0]) || isResolve(timer.Args[1]) {
		return nil
	}
	switch delay := timer.Args[1]; delay.(type) {
	case *tree.Literal, *tree.Local, *tree.Variable:
		return delay
	}
	return nil
}

func callsGlobal(n *tree.Call, name string, args int) bool {
	global, ok := n.Callee.(*tree.Global)
	return ok && global.Name == name && len(n.Args) == args
}

// sleep models a promise that only a timer settles. Whenever that fires, the outcome is the same.
func (r reader) sleep(c context, delay tree.Node) *node {
	c.control, c.guarded = r.cause(c), false
	c.thrown = r.newNode() // A delay that cannot be converted rejects the promise.
	r.taint(r.timers, r.effect(c), r.consume(c, r.value(c, delay)))
	promise, _ := r.newData()
	r.copy(promise, c.thrown)
	return promise
}

// inBackground gives the context of code that goes on while the steps around it do.
func (c context) inBackground() context {
	c.span, c.lane, c.background = newSpan(forever), true, true
	return c.inNewThread()
}

// overtakers reports, for each step, whether it may start before an earlier one has finished waiting.
func overtakers(steps []*graph.Step) []bool {
	overtakes := make([]bool, len(steps))
	// These are sets of the steps that wait: all so far, and those that each step comes after.
	waiting, before := new(big.Int), make([]big.Int, len(steps))
	for i, s := range steps {
		overtakes[i] = before[i].Cmp(waiting) != 0
		if s.Wait != "" || !s.Detached && (s.Verb == graph.Call || s.Verb == graph.Group) {
			waiting.SetBit(waiting, i, 1)
			before[i].SetBit(&before[i], i, 1)
		}
		for _, later := range s.Unblocks {
			before[later].Or(&before[later], &before[i])
		}
	}
	return overtakes
}
