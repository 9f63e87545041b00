package lang

import (
	"slices"

	"github.com/callplan/callplan/plan"
)

// A helper that leads back to itself cannot be inlined. An ordinary one becomes a routine where it
// is declared. A generator becomes one at each loop over it, since it runs that loop's body.

// minDepth is the least depth of such a routine. A higher limit on calls raises it, because a
// helper that pages goes one level down for each call.
const minDepth = 1000

// recurs reports whether the function of b names b, itself or through other named functions.
func (l *lowerer) recurs(b *binding) bool {
	if !l.namedEarly || b == nil || !isNamedFunction(b) {
		return false
	}
	if verdict, ok := l.recursive[b]; ok {
		return verdict
	}
	seen := map[*binding]bool{}
	var leadsBack func(n *node) bool
	leadsBack = func(n *node) bool {
		l.spend(n.at, 1)
		if n.kind != kindRef || seen[n.binding] || !isNamedFunction(n.binding) {
			return false
		}
		seen[n.binding] = true
		return n.binding == b || n.binding.value.contains(leadsBack)
	}
	if l.recursive == nil {
		l.recursive = map[*binding]bool{}
	}
	l.recursive[b] = b.value.contains(leadsBack)
	return l.recursive[b]
}

// isNamedFunction reports whether b is always one function, or another name of a variable that may be.
func isNamedFunction(b *binding) bool {
	value := b.known()
	return value != nil && (value.kind == kindFunction || value.kind == kindRef)
}

// recursion writes the steps of the routine d, which may apply itself, and states its bounds.
func (l *lowerer) recursion(d *draft, steps func()) {
	d.Depth = max(minDepth, 2*l.options.MaxCalls)
	d.Max = l.bounded(d.Max, steps)
}

// recursiveGenerator lowers a call of the generator s, whose first argument is its visit.
func (l *lowerer) recursiveGenerator(call *node, s *static) *node {
	if i := slices.IndexFunc(l.generators, func(g *static) bool { return g.function == s.function && g.env == s.env }); i >= 0 {
		return l.suspendingCall(call, l.generators[i].routine)
	}
	d := l.begin(s.function, "")
	d.Max = maxPasses
	name := &node{kind: kindName, at: call.at, text: d.ID, fixed: true}
	l.generators = append(l.generators, &static{function: s.function, env: s.env, routine: name})
	l.recursion(d, func() {
		l.routineSteps(d, s, func(f *function) {
			visit := &node{kind: kindName, at: call.at, text: d.Params[0], fixed: true}
			l.env.find(f.params[0]).static = &static{function: s.function, routine: visit}
		})
	})
	l.generators = l.generators[:len(l.generators)-1]
	d.emit()
	return l.suspendingCall(call, name)
}

// suspendingCall applies the routine of a generator or of its visit.
func (l *lowerer) suspendingCall(call, routine *node) *node {
	return l.suspend(call.with(append([]*node{routine}, l.operands(call, call.kids[1:])...)...))
}

// suspend evaluates the call of such a routine. Where that has to wait it gives a handle, and the
// code around it waits too, as it would if the function were inlined.
func (l *lowerer) suspend(call *node) *node {
	applied := l.let("", call)
	waits := form(0, "instanceof", applied, l.global("Promise"))
	d := l.begin(call, "")
	d.If, d.Let, d.Wait = d.expression(waits), d.expression(applied), plan.WaitOne
	return branch(kindConditional, call.at, "", waits, d.emit(), applied)
}

// global gives the built-in of that name.
func (l *lowerer) global(name string) *node {
	l.reserve(name)
	return &node{kind: kindName, text: name, builtin: true}
}
