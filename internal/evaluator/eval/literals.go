package eval

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// iterable gives v, or throws the TypeError that names the expression it came from.
func (p peeker) iterable(r *js.Realm, v js.Value, from tree.Node, line int) js.Value {
	if r.Line = line; !js.IsIterable(v) {
		panic(blame(r, r.TypeError("%s is not iterable", tree.Describe(from)), p.culprit(from, v, "")))
	}
	return v
}

// Iterate evaluates x, and starts to iterate over its value, which the caller must hold. A
// placeholder has no cursor.
func (e *Evaluator) Iterate(x *Expr, env *Env) (js.Cursor, js.Value) {
	value := e.Eval(x, env)
	if js.IsPlaceholder(value) {
		return nil, value
	}
	return e.r.Iterate(peeker{env: env}.iterable(e.r, value, x.Root, x.Line)), value
}

// List evaluates x, whose value must be an array or a placeholder, as if for its map method.
func (e *Evaluator) List(x *Expr, env *Env) js.Value {
	value := e.Eval(x, env)
	if _, ok := value.(*js.Array); !ok && !js.IsPlaceholder(value) {
		thrown := e.r.Try(func() { e.r.Get(value, "map") })
		if thrown == nil {
			thrown = e.r.TypeError("%s.map is not a function", tree.Describe(x.Root))
		}
		panic(blame(e.r, thrown, peeker{env: env}.culprit(x.Root, value, "map")))
	}
	return value
}

func (c *compiler) array(n *tree.Array) operand {
	items := c.list(n.Items)
	if items.spreads {
		return func(f *frame) js.Value {
			defer f.r.Release(f.r.Mark())
			return items.gather(f)
		}
	}
	return func(f *frame) js.Value {
		mark := f.r.Mark()
		a := f.r.NewArray(slices.Clone(items.arguments(f)))
		f.r.Release(mark)
		return a
	}
}

func (c *compiler) object(n *tree.Object) operand {
	names, values := make([]string, 0, len(n.Properties)), make([]operand, len(n.Properties))
	for i, p := range n.Properties {
		if values[i] = c.operand(p.Value); p.Computed == nil {
			names = append(names, p.Name)
		}
	}
	shape := js.NewShape(names)
	if slices.Sort(names); len(slices.Compact(names)) < len(values) { // A key is computed, or repeated.
		keys := make([]operand, len(values))
		for i, p := range n.Properties {
			keys[i] = c.key(p.Key)
		}
		return func(f *frame) js.Value {
			o := f.r.NewObject()
			defer f.r.Release(f.r.Hold(o))
			for i, key := range keys {
				name := key(f)
				o.Put(f.r, f.r.ToKey(name), values[i].after(f, name))
			}
			return o
		}
	}
	items := list{values: values}
	return func(f *frame) js.Value {
		mark := f.r.Mark()
		o := f.r.NewObjectOf(shape, items.arguments(f))
		f.r.Release(mark)
		return o
	}
}

func merge(parts []operand) operand {
	return func(f *frame) js.Value {
		o := f.r.NewObject()
		mark := f.r.Hold(o)
		for _, part := range parts {
			source := part(f)
			f.r.Hold(source)
			o.CopyProperties(f.r, source)
			f.r.Release(mark + 1)
		}
		f.r.Release(mark)
		return o
	}
}

func text(parts []operand) operand {
	return func(f *frame) js.Value {
		var small [128]byte
		head, tail, mark := "", small[:0], f.r.Mark()
		for _, part := range parts {
			switch value := part(f).(type) {
			case float64:
				tail = js.AppendNumber(tail, value)
			default:
				text := f.r.ToString(value)
				if len(tail)+len(text) <= len(small) {
					tail = js.AppendText(tail, text)
				} else {
					head, tail = f.r.Concat(f.r.Concat(head, string(tail)), text), tail[:0]
					f.r.Release(mark)
					f.r.Hold(head)
				}
			}
		}
		f.r.Alloc(len(tail) + js.SlotSize)
		f.r.Release(mark)
		return f.r.Concat(head, string(tail))
	}
}
