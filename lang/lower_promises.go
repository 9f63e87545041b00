package lang

import (
	"cmp"
	"slices"

	"github.com/callplan/callplan/plan"
)

var waits = map[string]plan.Wait{"all": plan.WaitAll, "allSettled": plan.WaitSettled, "any": plan.WaitAny, "race": plan.WaitRace}

// await writes the steps that wait for n, and gives the value that it settles with.
func (l *lowerer) await(n *node, id string) *node {
	if n.kind == kindChain && n.kids[0].kind == kindCall && l.staticOf(n.kids[0].kids[0]) != nil {
		n = n.kids[0]
	}
	if ms := sleepOf(n); ms != nil && !l.acts(ms) {
		d := l.begin(n, id)
		d.Call, d.Args = plan.Sleep, d.arguments(branch(kindObject, n.at, "", text(n.at, "ms"), ms))
		return d.emit()
	}
	if n.kind == kindCall {
		if value := l.direct(n, id, true); value != nil {
			return value
		}
	}
	at, wait := n, plan.WaitOne
	if how, list := combinationOf(n); list != nil {
		n, wait = list, how
	}
	value := l.value(n, "")
	d := l.begin(at, id)
	d.Let, d.Wait = d.expression(value), wait
	return d.emit()
}

// sleepOf gives ms if n is new Promise(resolve => setTimeout(resolve, ms)) with a literal ms.
func sleepOf(n *node) *node {
	if !n.is(kindForm, "new") || len(n.kids) != 2 || !n.kids[0].isGlobal("Promise") || n.kids[1].kind != kindFunction {
		return nil
	}
	params, call := n.kids[1].function.params, resultOf(n.kids[1])
	if len(params) != 1 || call == nil || call.kind != kindCall || len(call.kids) != 3 || !call.kids[0].isGlobal("setTimeout") ||
		call.kids[1].kind != kindRef || call.kids[1].binding != params[0] {
		return nil
	}
	if _, ok := countOf(call.kids[2]); !ok {
		return nil
	}
	return call.kids[2]
}

// combinationOf reads n as Promise.all(list) or one of its kin.
func combinationOf(n *node) (plan.Wait, *node) {
	object, name, args := n.method()
	if !object.isGlobal("Promise") || waits[name] == "" || len(args) != 1 || args[0].isSpread() {
		return "", nil
	}
	return waits[name], args[0]
}

// direct lowers a call of a tool or a helper, or a fan-out. It gives nil for any other call.
func (l *lowerer) direct(call *node, id string, awaited bool) *node {
	if object, name, args := call.method(); name == "call" && len(args) > 0 && !l.isEvaluated(args[0]) && l.toolOf(object) != nil {
		call = call.with(append([]*node{object}, args[1:]...)...)
	}
	s := l.staticOf(call.kids[0])
	if s == nil && generatorOf(call) != nil && l.acts(call.kids[1]) {
		// The generator is inlined for the sake of the loop's body.
		b, home := call.kids[0].binding, l.env
		for home.scope != b.scope {
			home = home.parent
		}
		s = &static{function: b.value, env: home}
	}
	switch {
	case s == nil:
		if value := l.dispatch(call, id, awaited); value != nil {
			return value
		}
		return l.fanOut(call, id, awaited)
	case s.routine != nil:
		return l.suspendingCall(call, s.routine)
	case generatorOf(call) != nil && l.recurs(call.kids[0].binding):
		return l.recursiveGenerator(call, s)
	case s.function == nil:
		args := l.operands(call, call.kids[1:])
		d := l.begin(call, id)
		d.callTool(s.path, args)
		return d.emitAwaited(awaited)
	case slices.ContainsFunc(call.kids, (*node).isSpread) || l.isTangled(s.function.function):
		return nil
	default:
		return l.inline(call, s, id, awaited)
	}
}

func (d *draft) emitAwaited(awaited bool) *node {
	if !awaited {
		d.Await = new(false)
	}
	return d.emit()
}

// fanOut lowers Promise.all(list.map(f)) to one step with a lane for each element, if f is a
// tool, one call of a tool, or an async helper. Otherwise it gives nil.
func (l *lowerer) fanOut(call *node, id string, awaited bool) *node {
	wait, mapping := combinationOf(call)
	if mapping == nil {
		return nil
	}
	list, name, args := mapping.method()
	if name == "from" && list.isGlobal("Array") && len(args) == 2 && !args[0].isSpread() {
		list, name, args = methodCall(list, "from", args[0]), "map", args[1:]
	}
	if name != "map" || len(args) != 1 || l.ownMethods[name] {
		return nil
	}
	s := l.staticOf(args[0])
	if s == nil || s.function != nil && !l.isLane(s) {
		return nil
	}
	list = l.value(list, "")
	d := l.begin(l.siteOf(call, s), id)
	if d.Each = d.expression(list); wait != plan.WaitAll {
		d.Wait = wait
	}
	d.Max = l.bounded(l.lengthOf(list), func() { l.lane(d, s) })
	if d.Call != "" {
		d.Max = cmp.Or(d.Max, l.options.MaxCalls)
	}
	d.Max = cmp.Or(d.Max, maxPasses)
	return d.emitAwaited(awaited)
}

// siteOf gives the node whose line a fan-out has. If each lane is one call of a tool on another
// line, it is that call, since that is what a person is asked about.
func (l *lowerer) siteOf(fanOut *node, s *static) *node {
	if s.function == nil || s.function.function.async {
		return fanOut
	}
	statements := s.function.kids[0].kids
	if call := statements[len(statements)-1].kids[0]; l.lineOf(call.start()) != l.lineOf(fanOut.start()) {
		return call
	}
	return fanOut
}

// isLane reports whether a fan-out can run the helper s. What a plain function throws stops the
// map that calls it, which of all lanes only a single call can show.
func (l *lowerer) isLane(s *static) bool {
	f := s.function.function
	if len(f.params) > 2 || f.rest != nil || f.this != nil {
		return false
	}
	if f.async {
		return true
	}
	defer func(outer *env) { l.env = outer }(l.env)
	l.env = s.env
	return l.soleCall(s.function) != nil
}

// soleCall gives the call of a tool that is all that a function does, besides naming fields of
// its parameters. It gives nil if there is none.
func (l *lowerer) soleCall(function *node) *node {
	statements := function.kids[0].kids
	last := len(statements) - 1
	if last < 0 || !statements[last].is(kindJump, "return") {
		return nil
	}
	for _, s := range statements[:last] {
		if s.kind != kindDeclare || s.binding.assigned || s.binding.uses == 0 || s.kids[0].kind != kindMember ||
			s.kids[0].kids[0].kind != kindRef || s.kids[0].kids[0].binding.scope != function.scope {
			return nil
		}
	}
	call := statements[last].kids[0]
	if call.kind != kindCall || slices.ContainsFunc(call.kids[1:], l.acts) {
		return nil
	}
	if s := l.staticOf(call.kids[0]); s == nil || s.function != nil {
		return nil
	}
	return call
}

// lane writes what the fan-out d does for each element.
func (l *lowerer) lane(d *draft, s *static) {
	if s.function == nil {
		d.As = l.temporary()
		d.callTool(s.path, []*node{{kind: kindName, text: d.As}})
		return
	}
	defer l.claimed.Truncate(l.claimed.Len())
	l.activate(d, s, func(f *function) {
		for i, name := range []*string{&d.As, &d.Index}[:len(f.params)] {
			*name = l.bind(f.params[i])
		}
		if f.async {
			d.Steps = l.nested(func() { l.run(d, s.function) })
			return
		}
		call, body := l.soleCall(s.function), s.function.kids[0]
		l.push(body.scope)
		for _, field := range body.kids[:len(body.kids)-1] {
			l.env.find(field.binding).alias = field.kids[0]
		}
		d.callTool(l.staticOf(call.kids[0]).path, call.kids[1:])
	})
}
