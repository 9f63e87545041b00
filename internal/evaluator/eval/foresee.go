package eval

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// Once a realm has a [js.Foresight], expressions and functions run as a second set of operands,
// which know placeholders. Both sets have the same frames, so a closure can be older than that.

// foresee compiles n for a realm with foresight. It gives nil where the plain operand will do,
// because that looks at none of its children's values.
//
//tree:covers Node
func (c *compiler) foresee(n tree.Node) operand {
	switch n := n.(type) {
	case nil, *tree.Unset, *tree.Literal, *tree.Global, *tree.Variable, *tree.Local, *tree.RegExp, *tree.Function,
		*tree.Renew, *tree.Let, *tree.Jump, *tree.Throw, *tree.Chain, *tree.Member, *tree.MethodCall:
		return nil
	case *tree.Array:
		return c.foreseeArray(n)
	case *tree.Spread:
		return c.iterableOrPlaceholder(n.Value, n.Line)
	case *tree.Object:
		return c.foreseeObject(n)
	case *tree.Unary:
		return c.foreseeUnary(n)
	case *tree.Binary:
		return c.foreseeBinary(n)
	case *tree.Call:
		return c.foreseeCall(n)
	case *tree.Intrinsic:
		return c.foreseeIntrinsic(n)
	case *tree.Assign:
		return c.foreseeAssign(n)
	case *tree.Increment:
		return c.foreseeIncrement(n)
	case *tree.Delete:
		return c.foreseeDelete(n)
	case *tree.Block:
		return c.foreseeBlock(n)
	case *tree.If:
		return c.foreseeIf(n)
	case *tree.Loop:
		return c.foreseeLoop(n)
	case *tree.ForOf:
		return c.foreseeForOf(n)
	case *tree.Label:
		return arriving(c.label(n))
	case *tree.Try:
		return c.foreseeTry(n)
	}
	panic(fmt.Sprintf("eval: cannot foresee a %T", n))
}

// foreseeing gives the second operand of x.
func (x *Expr) foreseeing() operand {
	x.foreseeOnce.Do(func() { x.foresee = (&compiler{code: &topLevel, foresight: true}).operand(x.Root) })
	return x.foresee
}

// foreseeing gives the second operand of the function's body.
func (c *code) foreseeing() operand {
	c.foreseeOnce.Do(func() {
		second := &compiler{code: &code{Function: c.Function, captures: slices.Clip(c.captures)}, foresight: true}
		body, _ := second.within(c.Function, c.Body)
		c.foresee = func(f *frame) js.Value {
			value := body(f)
			f.unsure = nil
			return value
		}
	})
	return c.foresee
}

func (c *compiler) iterableOrPlaceholder(n tree.Node, line int) operand {
	source := c.operand(n)
	return func(f *frame) js.Value {
		v := source(f)
		if f.r.Line = line; js.IsPlaceholder(v) {
			return v
		}
		return peeker{env: f.env}.iterable(f.r, v, n, line)
	}
}

// foresee evaluates the list as an array, and holds it. If a spread has an unknown length, the
// array ends before it, and more stands for each element from there on.
func (l *list) foresee(f *frame) (array *js.Array, more js.Value) {
	sight := f.r.Foresight
	array = f.r.NewArray(nil)
	f.r.Hold(array)
	known := 0
	for i, value := range l.values {
		if _, spread := l.nodes[i].(*tree.Spread); !spread {
			array.Push(f.r, value(f))
		} else if rest := sight.Extend(array, value(f)); rest != nil {
			if more == nil {
				more, known = rest, len(array.Items)
			}
			array.Push(f.r, rest)
		}
	}
	if more != nil {
		more = sight.Skim(more.(*js.Placeholder), func() js.Value {
			joined := js.Hole
			for _, item := range array.Items[known:] {
				joined = sight.Join(joined, item)
			}
			return joined
		})
		array.Items = array.Items[:known]
	}
	return array, more
}

func (c *compiler) foreseeArray(n *tree.Array) operand {
	if !tree.HasSpread(n.Items) {
		return nil
	}
	items := c.list(n.Items)
	return func(f *frame) js.Value {
		defer f.r.Release(f.r.Mark())
		array, more := items.foresee(f)
		if p, ok := more.(*js.Placeholder); ok {
			f.r.Foresight.Set(array, p, p) // Some element that is not known is set.
		}
		return array
	}
}

func (c *compiler) foreseeObject(n *tree.Object) operand {
	if !slices.ContainsFunc(n.Properties, func(p tree.Property) bool { return p.Computed != nil }) {
		return nil
	}
	var keys, values []operand
	for _, p := range n.Properties {
		keys, values = append(keys, c.key(p.Key)), append(values, c.operand(p.Value))
	}
	return func(f *frame) js.Value {
		o := f.r.NewObject()
		defer f.r.Release(f.r.Hold(o))
		for i, key := range keys {
			name := f.r.Foresight.Key(key(f))
			f.r.Foresight.Define(o, name, values[i].after(f, name))
		}
		return o
	}
}

func (c *compiler) foreseeUnary(n *tree.Unary) operand {
	value := c.operand(n.Value)
	apply := unary(n.Op, func(f *frame) js.Value { return f.r.Held(f.r.Mark() - 1)[0] })
	return func(f *frame) js.Value {
		v := value(f)
		defer f.r.Release(f.r.Hold(v))
		if !js.IsObject(v) || !js.IsPlaceholder(v) && (n.Op == tree.Not || n.Op == tree.TypeOf) {
			return apply(f)
		}
		return f.r.Foresight.Operate(func() js.Value { return apply(f) }, v)
	}
}

// operate applies an operator that evaluates both sides.
func operate(r *js.Realm, op tree.Operator, a, b js.Value) js.Value {
	apply := operators[op].apply
	// Whether two objects are one does not depend on what is in them.
	if !js.IsObject(a) && !js.IsObject(b) || (op == tree.Equal || op == tree.NotEqual) && !js.IsPlaceholder(a) && !js.IsPlaceholder(b) {
		return apply(r, a, b)
	}
	if op == tree.Add && (js.IsText(a) || js.IsText(b)) {
		return r.Foresight.AddText(a, b)
	}
	return r.Foresight.Operate(func() js.Value { return apply(r, a, b) }, a, b)
}

// foreseeRight gives a function that finishes an operation whose left side has been evaluated.
func (c *compiler) foreseeRight(op tree.Operator, n tree.Node, line int) func(f *frame, left js.Value) js.Value {
	right, stops, skim := c.operand(n), operators[op].stops, c.skimmer(line)
	_, literal := n.(*tree.Literal)
	return func(f *frame, left js.Value) js.Value {
		if stops == nil {
			value := right.after(f, left)
			f.r.Line = line
			return operate(f.r, op, left, value)
		}
		if p, ok := left.(*js.Placeholder); ok {
			if literal && op != tree.And && (op != tree.Or || !js.IsText(p)) {
				return p // A literal fallback adds nothing that the placeholder may not be already.
			}
			return skim(f, p, func(s *Sketch) js.Value { return s.sight.Join(p, s.value(n)) })
		}
		if stops(left) {
			return left
		}
		return right(f)
	}
}

func (c *compiler) foreseeBinary(n *tree.Binary) operand {
	left, finish := c.operand(n.Left), c.foreseeRight(n.Op, n.Right, n.Line)
	return func(f *frame) js.Value { return finish(f, left(f)) }
}

// formLooks says how far each form looks into its arguments. One that is not here needs all of each.
var formLooks = map[tree.Form][]js.Depth{
	tree.Take: {js.AtSurface}, tree.Omit: {js.AtSurface}, tree.KeysIn: {js.AtSurface}, tree.Accessors: {js.AtSurface},
	tree.Super: {js.AtSurface, js.AtSurface, js.NotAtAll}, tree.Inherited: {js.AtSurface}, tree.Field: {js.AtSurface, js.Deeply, js.NotAtAll},
}

func (c *compiler) foreseeIntrinsic(n *tree.Intrinsic) operand {
	switch n.Form {
	case tree.Text:
		return foreseeText(c.operands(n.Args))
	case tree.Merge:
		return foreseeMerge(c.operands(n.Args))
	}
	list, call, looks := c.list(n.Args), formFunction(n.Form), js.Looks{Args: formLooks[n.Form]}
	return func(f *frame) (result js.Value) {
		defer f.r.Release(f.r.Mark())
		sight := f.r.Foresight
		args, more := list.foresee(f)
		f.r.Line = n.Line
		p, _ := more.(*js.Placeholder)
		if p == nil {
			more, p = js.Undefined, sight.NeedArguments(args.Items, looks)
		}
		if p == nil {
			result, p = sight.Guard(js.AtSurface, func() js.Value { return call(f.r, args.Items) })
		}
		if p != nil {
			return sight.Skim(p, func() js.Value { return skimForm(sight, n.Form, js.Inputs{Args: args.Items, More: more}) })
		}
		if n.Form == tree.Field {
			sight.Stored(js.Args(args.Items).At(0), args.Items...)
		}
		return result
	}
}

func foreseeText(parts []operand) operand {
	return func(f *frame) js.Value {
		var whole js.Value = ""
		for _, part := range parts {
			mark := f.r.Hold(whole)
			whole = f.r.Foresight.Concat(whole, f.r.Foresight.Text(part(f)))
			f.r.Release(mark)
		}
		return whole
	}
}

func foreseeMerge(parts []operand) operand {
	return func(f *frame) js.Value {
		o := f.r.NewObject()
		defer f.r.Release(f.r.Hold(o))
		for _, part := range parts {
			source := part(f)
			f.r.Hold(source)
			f.r.Foresight.Merge(o, source)
		}
		return o
	}
}
