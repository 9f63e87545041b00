package eval

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Culprit is a value that could not do what the script asked of it.
type Culprit struct {
	// Node is the expression that gave Value, in Env.
	Node  tree.Node
	Value js.Value
	Env   *Env
	// Key is the member that was wanted of it. It is empty if the value was to be iterated.
	Key string
	// Holder is the value from which this one was read, if that is known.
	Holder *Culprit
}

// blame notes the culprit of an exception, and gives the exception.
func blame(r *js.Realm, thrown *js.Throw, culprit *Culprit) *js.Throw {
	fault := r.FaultOf(thrown.Value)
	if fault.Culprit = culprit; r.Blamed != nil {
		r.Blamed(fault)
	}
	return thrown
}

// failRead throws the error for the member n of an object that is null or undefined.
func (c *code) failRead(f *frame, n *tree.Member, object, key js.Value) {
	thrown := f.r.Try(func() { f.r.Index(object, key) })
	panic(blame(f.r, thrown, peeker{f.env, c, f}.culprit(n.Object, object, n.Name)))
}

// unwind is deferred by a loop over source, which may be nil. The loop sets its index to -1 unless it throws.
func (f *frame) unwind(line int, index *int, source js.Value) {
	if *index < 0 {
		return
	}
	pass := js.Pass{Line: line, Index: *index, Bare: source == nil}
	if list, ok := source.(*js.Array); ok {
		pass.Count = len(list.Items)
	}
	f.r.Unwind(pass)
}

func (p peeker) culprit(n tree.Node, value js.Value, key string) *Culprit {
	return &Culprit{Node: n, Value: value, Env: p.env, Key: key, Holder: p.holder(n)}
}

// A peeker evaluates names and their members again, with no effect and at no charge. Without a frame it sees no local.
type peeker struct {
	env   *Env
	code  *code
	frame *frame
}

// Peek gives the value of n, if that is a variable in sight or a plain member of one.
func (e *Env) Peek(n tree.Node) (js.Value, bool) { return peeker{env: e}.value(n) }

// Holder gives the value from which the member n is read, or nil.
func (e *Env) Holder(n tree.Node) *Culprit { return peeker{env: e}.holder(n) }

// holder goes back along a chain to the last value that was not null or undefined.
func (p peeker) holder(n tree.Node) *Culprit {
	switch n := n.(type) {
	case *tree.Chain:
		return p.holder(n.Value)
	case *tree.Member:
		value, ok := p.value(n.Object)
		if ok && js.IsNullish(value) {
			return p.holder(n.Object)
		} else if ok {
			return &Culprit{Node: n.Object, Value: value, Env: p.env, Key: n.Name}
		}
	}
	return nil
}

func (p peeker) value(n tree.Node) (js.Value, bool) {
	switch n := n.(type) {
	case *tree.Literal:
		return n.Value, true
	case *tree.Variable:
		if p.env != nil && p.env.Has(n.Var) {
			return p.env.Get(n.Var)
		}
	case *tree.Local:
		return p.local(n.Binding)
	case *tree.Chain:
		return p.value(n.Value)
	case *tree.Member:
		return p.member(n)
	}
	return nil, false
}

func (p peeker) local(b *tree.Binding) (js.Value, bool) {
	if p.frame == nil {
		return nil, false
	}
	value := unset
	if b.Owner == p.code.Function {
		value = *p.frame.local(b.Index)
	} else if i := slices.IndexFunc(p.code.captures, func(c capture) bool { return c.Binding == b }); i >= 0 {
		value = p.frame.captured[i].value
	}
	return value, value != unset
}

func (p peeker) member(n *tree.Member) (js.Value, bool) {
	object, ok := p.value(n.Object)
	key := js.Value(n.Name)
	if ok && n.Computed != nil {
		key, ok = p.value(n.Computed)
	}
	name, isName := key.(string)
	index, isIndex := key.(float64)
	switch object := object.(type) {
	case *js.Object:
		value, own := object.Own(name)
		return value, ok && isName && (own || object.Class() == nil) // a class may have a getter
	case *js.Array:
		if ok && isIndex && index >= 0 && index < 1<<31 {
			return object.At(int(index)), true
		}
	}
	return js.Undefined, ok && n.Optional && js.IsNullish(object)
}
