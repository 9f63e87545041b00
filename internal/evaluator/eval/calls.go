package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A list is the compiled items of an array, or arguments of a call.
type list struct {
	nodes   []tree.Node
	values  []operand
	spreads bool
}

func (c *compiler) list(nodes []tree.Node) list {
	return list{nodes, c.operands(nodes), tree.HasSpread(nodes)}
}

// arguments evaluates the list, and holds its values. The caller releases them.
func (l *list) arguments(f *frame) js.Args {
	if l.spreads {
		return l.gather(f).Items
	}
	mark := f.r.Mark()
	for _, value := range l.values {
		f.r.Hold(value(f))
	}
	return f.r.Held(mark)
}

// gather evaluates the list as an array, and holds it. The caller releases it.
func (l *list) gather(f *frame) *js.Array {
	array := f.r.NewArray(nil)
	f.r.Hold(array)
	for i, value := range l.values {
		if _, spread := l.nodes[i].(*tree.Spread); spread {
			array.Extend(f.r, value(f))
		} else {
			array.Push(f.r, value(f))
		}
	}
	return array
}

// A callSite is a call, without the function that it calls.
type callSite struct {
	list
	callee tree.Node
	line   int
}

// invoke calls fn, and holds it and this until the call ends.
func (s *callSite) invoke(f *frame, fn, this js.Value) js.Value {
	r := f.r
	mark := r.Hold(this)
	r.Hold(fn)
	args := s.arguments(f)
	r.Line = s.line
	function, ok := fn.(*js.Function)
	if !ok {
		thrown := r.TypeError("%s is not a function", tree.Describe(s.callee))
		if method, ok := s.callee.(*tree.Member); ok && method.Computed == nil {
			thrown = blame(r, thrown, &Culprit{Node: method.Object, Value: this, Env: f.env, Key: method.Name})
		}
		panic(thrown)
	}
	r.Work(1)
	result := function.Call(r, this, args)
	r.Release(mark)
	return result
}

func (c *compiler) methodCall(base link, n *tree.MethodCall) operand {
	if c.foresight {
		return c.foreseeMethodCall(base, n)
	}
	site := &callSite{c.list(n.Args), n.Method, n.Line}
	if n.Optional || n.Method.Computed != nil {
		key := c.key(n.Method.Key)
		return func(f *frame) js.Value {
			this := base.value(f)
			if base.skipped(this) {
				return skippedValue{}
			}
			name := key.after(f, this)
			f.r.Line = n.Line
			fn := f.r.Index(this, name)
			if n.Optional && js.IsNullish(fn) {
				return skippedValue{}
			}
			return site.invoke(f, fn, this)
		}
	}
	name, code := n.Method.Name, c.code
	onArray, onString := js.ArrayKind.Methods[name], js.StringKind.Methods[name]
	return func(f *frame) js.Value {
		this := base.value(f)
		if base.skips && base.skipped(this) {
			return skippedValue{}
		}
		var known *js.Function
		switch this := this.(type) {
		case *js.Array:
			if this.Props == nil {
				known = onArray
			}
		case string:
			known = onString
		case js.Instance:
			known = this.Kind().Methods[name]
		}
		if known != nil {
			return site.invoke(f, known, this)
		}
		if f.r.Line = n.Line; js.IsNullish(this) {
			code.failRead(f, n.Method, this, name)
		}
		return site.invoke(f, f.r.Get(this, name), this)
	}
}

func (c *compiler) call(n *tree.Call) operand {
	callee, site := c.operand(n.Callee), &callSite{c.list(n.Args), n.Callee, n.Line}
	if !n.New {
		return func(f *frame) js.Value { return site.invoke(f, callee(f), js.Undefined) }
	}
	return func(f *frame) js.Value {
		constructor := callee(f)
		mark := f.r.Hold(constructor)
		args := site.arguments(f)
		f.r.Line = n.Line
		given := args.At(0)
		made := f.r.New(constructor, args)
		if date, ok := made.(*js.Date); ok && len(n.Args) == 1 && f.evaluator.Watcher != nil {
			f.watchDate(n, given, date)
		}
		f.r.Release(mark)
		return made
	}
}

// watchDate tells the watcher of a date that n has made of one value, if that is likely a mistake.
func (f *frame) watchDate(n *tree.Call, given js.Value, date *js.Date) {
	if given == nil || !date.IsValid() || IsInSeconds(given) {
		f.evaluator.Watcher.BadDate(n, n.Args[0], given)
	} else if product, ok := n.Args[0].(*tree.Binary); ok && given == 0.0 && product.Op == tree.Multiply && f.r.Losses.NullLine == product.Line {
		f.evaluator.Watcher.BadDate(n, product.Left, nil)
	}
}
