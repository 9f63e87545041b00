package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An Env holds the values of one running [tree.Scope].
type Env struct {
	parent *Env
	values []js.Value
	depth  int
	room   [2]js.Value // for the values of a small scope
}

type unsetValue struct{}

// unset is the value of a variable before its declaration has run.
var unset js.Value = unsetValue{}

// NewEnv gives the values of scope, all unset, inside those of its parent.
func NewEnv(r *js.Realm, scope *tree.Scope, parent *Env) *Env {
	r.Alloc(64 + js.SlotSize*scope.Size)
	env := &Env{parent: parent, depth: scope.Depth}
	if env.values = env.room[:min(scope.Size, len(env.room))]; scope.Size > len(env.room) {
		env.values = make([]js.Value, scope.Size)
	}
	for i := range env.values {
		env.values[i] = unset
	}
	return env
}

func (e *Env) cell(v *tree.Var) *js.Value {
	for e.depth > v.Depth {
		e = e.parent
	}
	return &e.values[v.Slot]
}

// Has reports whether v, which may be nil, is of e's scope or one around it, given that the
// scope of v is one of those or inside e's.
func (e *Env) Has(v *tree.Var) bool { return v != nil && v.Depth <= e.depth }

// Set gives v a value.
func (e *Env) Set(v *tree.Var, value js.Value) { *e.cell(v) = value }

// Get gives v's value, and whether it has one.
func (e *Env) Get(v *tree.Var) (js.Value, bool) {
	value := *e.cell(v)
	return value, value != unset
}

func readVariable(n *tree.Variable) operand {
	return func(f *frame) js.Value {
		value := *f.env.cell(n.Var)
		if js.IsUnknown(value) {
			f.r.Line = n.Line
			f.r.NeedAnswer()
		}
		return checked(f, value, n)
	}
}

// inSlot reports whether b's slot always holds its value, and never a cell.
func inSlot(b *tree.Binding) bool { return !b.Captured && !b.Early }

func (c *compiler) readLocal(n *tree.Local) operand {
	slot := n.Index
	switch direct := inSlot(n.Binding); {
	case direct && slot == 0: // This operand, the commonest, needs no memory.
		return func(f *frame) js.Value { return f.slots[0] }
	case direct:
		return func(f *frame) js.Value { return f.slots[slot] }
	}
	if n.Owner != c.code.Function {
		index := c.code.capture(n.Binding)
		return func(f *frame) js.Value { return checked(f, f.captured[index].value, n) }
	}
	return func(f *frame) js.Value { return checked(f, *f.local(slot), n) }
}

// checked gives the value of the variable that n names, or throws if it has none yet.
func checked(f *frame, value js.Value, n tree.Node) js.Value {
	if _, ok := value.(unsetValue); ok {
		failUnset(f, n)
	}
	return value
}

func failUnset(f *frame, n tree.Node) {
	f.r.Line = n.Position().Line
	panic(f.r.Errorf("ReferenceError", "Cannot access '%s' before initialization", tree.Describe(n)))
}

// storage gives a function that finds where the variable n is, and checks that the step may change it.
func (c *compiler) storage(n tree.Node) func(*frame) *js.Value {
	if n, ok := n.(*tree.Variable); ok {
		return func(f *frame) *js.Value {
			f.r.Line = n.Line
			f.r.Touch(js.Stamp{})
			return f.env.cell(n.Var)
		}
	}
	local := n.(*tree.Local)
	if slot := local.Index; local.Owner == c.code.Function {
		return func(f *frame) *js.Value { return f.local(slot) }
	}
	index := c.code.capture(local.Binding)
	return func(f *frame) *js.Value {
		f.r.Line = local.Line
		f.r.Touch(f.captured[index].born)
		return &f.captured[index].value
	}
}

func (c *compiler) let(n *tree.Let) operand {
	slot, value := n.Index, c.operand(n.Value)
	if !n.Early {
		return func(f *frame) js.Value {
			f.slots[slot] = value(f)
			return nil
		}
	}
	if _, later := n.Value.(*tree.Unset); later {
		value = constant(unset)
	}
	return func(f *frame) js.Value {
		c := &cell{value: unset, born: f.r.Stamp()}
		f.slots[slot] = c
		c.value = value(f)
		return nil
	}
}

// renew detaches a loop's variable from the closures of the pass before.
func renew(slot int) operand {
	return func(f *frame) js.Value {
		if c, ok := f.slots[slot].(*cell); ok && c.value != unset {
			f.slots[slot] = c.value
		}
		return js.Undefined
	}
}
