package lang

import (
	"github.com/callplan/callplan/plan"
)

// maxSelfNesting is how often a helper is inlined inside itself, through its callbacks. Below that
// it becomes a routine, since it may be handed to itself without end.
const maxSelfNesting = 3

func (l *lowerer) isTangled(f *function) bool {
	depth := 0
	for _, outer := range l.inlining {
		if outer == f {
			depth++
		}
	}
	return depth >= maxSelfNesting && f.generator == nil
}

// activate calls write with the variables of the helper s in sight, and d as the block that it
// returns from.
func (l *lowerer) activate(d *draft, s *static, write func(f *function)) {
	f := s.function.function
	if len(l.inlining) > plan.MaxNesting {
		l.spend(d.at, maxFuel)
	}
	defer l.open(f.exit, d.ID)()
	outer := l.env
	l.env, l.inlining = s.env, append(l.inlining, f)
	l.push(f.scope)
	write(f)
	l.env, l.inlining = outer, l.inlining[:len(l.inlining)-1]
}

// run writes the body of a function as the steps and the output of d.
func (l *lowerer) run(d *draft, function *node) {
	l.body(function.kids[0], function.function, func(value *node) { d.Output = d.expression(value) })
}

// An argument is what an inlined helper is given for one parameter.
type argument struct {
	static *static
	value  *node
}

// inline writes a call of the helper s as a block.
func (l *lowerer) inline(call *node, s *static, id string, awaited bool) *node {
	f := s.function.function
	args := l.arguments(call, f)
	d := l.begin(call, id)
	d.Steps = l.nested(func() {
		l.activate(d, s, func(f *function) {
			l.bindArguments(call, f, args)
			if value := resultOf(s.function); awaited && value != nil && l.isPromise(value) {
				d.Output = d.expression(l.await(value, ""))
				return
			}
			if l.run(d, s.function); awaited {
				d.Wait = plan.WaitOne
			}
		})
	})
	return d.emitAwaited(awaited || !f.async)
}

// arguments evaluates the arguments of a call of f, each to a tool, a helper, a literal or a name.
func (l *lowerer) arguments(call *node, f *function) []argument {
	args := make([]argument, len(call.kids)-1)
	for i, n := range call.kids[1:] {
		if i < len(f.params) {
			if args[i].static = l.staticFor(f.params[i], n); args[i].static != nil {
				continue
			}
		}
		switch value := l.constantOf(l.value(n, "")); {
		case value.kind == kindFunction || !l.isStable(value):
			args[i].value = l.let("", value)
		case value.kind == kindRef && l.env.find(value.binding).alias != nil:
			args[i].value = l.env.find(value.binding).alias
		case value.kind == kindRef:
			args[i].value = &node{kind: kindName, at: value.at, text: l.bind(value.binding), fixed: true}
		default:
			args[i].value = value
		}
	}
	return args
}

func (l *lowerer) bindArguments(call *node, f *function, args []argument) {
	give := func(b *binding, arg argument) {
		switch s := l.env.find(b); {
		case arg.static != nil:
			s.static = arg.static
		case !b.assigned && l.isStable(arg.value):
			s.alias = arg.value
		default:
			d := l.begin(call, l.bind(b))
			d.Let = d.expression(arg.value)
			d.emit()
		}
	}
	for i, param := range f.params {
		if i < len(args) {
			give(param, args[i])
		} else {
			give(param, argument{value: absent})
		}
	}
	if f.this != nil {
		give(f.this, argument{value: absent})
	}
	if f.rest != nil {
		rest := branch(kindArray, call.at, "")
		for _, arg := range args[min(len(f.params), len(args)):] {
			rest.kids = append(rest.kids, arg.value)
		}
		give(f.rest, argument{value: rest})
	}
}

// routine gives the tool or helper s, which the node n is, as a value that runs at most max times.
func (l *lowerer) routine(n *node, s *static, id string, max int) *node {
	switch {
	case s.function != nil:
	case s.guessed:
		return l.refuse(n.start().at, codeToolValue, "end the script with a call of the function, or name the parameter tools if it is them",
			"nothing calls this function, so its first parameter is taken to be the tools, but it is used as a value")
	case l.isGroup(s.path) || l.isTool(s.path) && max == maxPasses:
		return l.shared(n, s.path)
	default:
		return l.toolRoutine(n, s.path, id, max)
	}
	name := s.function.function.visibleName()
	if name != "" {
		id = ""
	}
	d := l.begin(n, id)
	d.Max = max
	steps := func() { l.routineSteps(d, s, func(*function) {}) }
	if f := s.function.function; l.recurs(f.binding) {
		if f.parent.parent == nil && len(f.params) > 0 && f.params[0].name != "" && f.params[0].name == l.script.Guessed {
			l.refuse(n.at, codeNeverCalled, "end the script with a call, such as return await "+f.binding.name+"(…)", "nothing but itself calls %s", f.binding.name)
		}
		l.recursion(d, steps)
	} else if l.isTangled(f) {
		l.recursion(d, steps)
	} else {
		steps()
	}
	value := d.emitAwaited(!s.function.function.async)
	if name != "" {
		return form(n.at, "named", text(n.at, name), value)
	}
	return value
}

// routineSteps writes the helper s as the block of the routine d. prepare runs once its parameters have their names.
func (l *lowerer) routineSteps(d *draft, s *static, prepare func(f *function)) {
	d.Params = []string{}
	d.Steps = l.nested(func() {
		l.activate(d, s, func(f *function) {
			for _, param := range f.params {
				d.Params = append(d.Params, l.bind(param))
			}
			if f.this != nil {
				d.This = l.bind(f.this)
			}
			if f.rest != nil {
				d.Rest = l.bind(f.rest)
			}
			prepare(f)
			l.run(d, s.function)
		})
	})
}

func (l *lowerer) toolRoutine(n *node, path []string, id string, max int) *node {
	d := l.begin(n, id)
	d.Params, d.Max = []string{l.temporary()}, max
	args := []*node{{kind: kindName, text: d.Params[0]}}
	if isEvent(path) && !l.isTool(path) {
		d.Params = append(d.Params, l.temporary())
		args = append(args, &node{kind: kindName, text: d.Params[1]})
	}
	d.Steps = l.nested(func() {
		call := l.begin(n, "")
		call.callTool(path, args)
		d.Output = call.emitAwaited(false).text
	})
	return d.emit()
}
