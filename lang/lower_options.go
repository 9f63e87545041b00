package lang

import (
	"slices"

	"github.com/callplan/callplan/plan"
)

// A tool that is held as a value gets its options at run time, but a step's options are literals. So
// in a script that may pass any, the tool's routine has a call for each mix of those that the script
// spells, and throws for one that it does not spell.

// A heldTool is the routine of a tool, and where the script first names that.
type heldTool struct {
	routine *plan.Step
	at      *node
	path    []string
}

// A toggle is an option that is on or off.
type toggle struct {
	name string
	// value is the text that turns it on, or "" for any value that is true.
	value  string
	turnOn func(*plan.Step)
}

var toggles = [...]toggle{
	{"suspend", "", func(s *plan.Step) { s.Suspend = true }},
	{"raw", "", func(s *plan.Step) { s.Raw = true }},
	{"onError", string(plan.Skip), func(s *plan.Step) { s.OnError = plan.Skip }},
}

// isOn gives the test that options turns t on.
func (t toggle) isOn(options *node) *node {
	if t.value == "" {
		return optionOf(options, t.name)
	}
	return operation("==", optionOf(options, t.name), text(0, t.value))
}

func optionOf(options *node, name string) *node {
	option := branch(kindIndex, 0, "", options, text(0, name))
	option.optional = true
	return branch(kindChain, 0, "", option)
}

// mayPassOptions reports whether call may be one of a tool that is a value, with an object after its arguments.
func mayPassOptions(call *node) bool {
	callee, args := call.kids[0], call.kids[1:]
	if len(args) < 2 && !slices.ContainsFunc(args, (*node).isSpread) || callee.builtin || callee.kind == kindMember && callee.kids[0].builtin ||
		callee.kind == kindRef && callee.seenThrough().kind == kindFunction {
		return false
	}
	return len(args) < 2 || callee.is(kindMember, "bind") || slices.ContainsFunc(args, (*node).isSpread) ||
		slices.ContainsFunc(args[1:], func(n *node) bool { return n.kind != kindLiteral && n.kind != kindText && n.kind != kindFunction })
}

// takeOptions writes the routine of each held tool again, with a parameter for the options.
func (l *lowerer) takeOptions() {
	var spelled, others []toggle
	for _, t := range toggles {
		if l.root.contains(func(n *node) bool { return n.is(kindText, t.name) || n.is(kindMember, t.name) }) {
			spelled = append(spelled, t)
		} else {
			others = append(others, t)
		}
	}
	for _, held := range l.held {
		options := &node{kind: kindName, text: l.temporary()}
		held.routine.Params = append(held.routine.Params, options.text)
		held.routine.Steps = l.nested(func() {
			l.throwIfOn(held.at, options, others)
			var handle *node
			for mix := range 1 << len(spelled) {
				handle = joined("??", handle, l.callWith(held, options, spelled, mix))
			}
			held.routine.Output = l.print(handle, held.routine.Line)
		})
	}
}

func (l *lowerer) throwIfOn(at, options *node, toggles []toggle) {
	var test *node
	for _, t := range toggles {
		test = joined("||", test, t.isOn(options))
	}
	if test != nil {
		const message = "the options suspend, raw and onError cannot come from data; write them in the script"
		l.leave(form(0, "throw", form(0, "new", l.global("TypeError"), text(0, message))), branch(kindIf, at.start().at, "", test))
	}
}

// callWith writes the call that is made if, of those toggles, the options turn on just the ones in the bit set mix.
func (l *lowerer) callWith(held heldTool, options *node, toggles []toggle, mix int) *node {
	d := l.begin(held.at, "")
	var test *node
	for i, t := range toggles {
		if mix>>i&1 == 0 {
			test = joined("&&", test, negation(t.isOn(options)))
		} else {
			test = joined("&&", test, t.isOn(options))
			t.turnOn(&d.Step)
		}
	}
	if test != nil {
		d.If = d.expression(test)
	}
	d.callTool(held.path, []*node{{kind: kindName, text: held.routine.Params[0]}})
	d.Reason = d.marked(optionOf(options, "reason"))
	return d.emitAwaited(false)
}

// joined gives left and right with operator between them, or right if left is nil.
func joined(operator string, left, right *node) *node {
	if left == nil {
		return right
	}
	return operation(operator, left, right)
}
