package eval

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

func (c *compiler) intrinsic(n *tree.Intrinsic) operand {
	switch n.Form {
	case tree.Text:
		return text(c.operands(n.Args))
	case tree.Merge:
		return merge(c.operands(n.Args))
	}
	call, list := formFunction(n.Form), c.list(n.Args)
	return func(f *frame) js.Value {
		mark := f.r.Mark()
		args := list.arguments(f)
		f.r.Line = n.Line
		result := call(f.r, args)
		f.r.Release(mark)
		return result
	}
}

// formFunction gives the code of a form that takes its arguments as a list.
//
//tree:covers Form
func formFunction(form tree.Form) func(*js.Realm, js.Args) js.Value {
	return [...]func(*js.Realm, js.Args) js.Value{
		tree.Text: nil, tree.Merge: nil,
		tree.Units: units, tree.Take: take, tree.Omit: omit, tree.KeysIn: keysIn, tree.Async: async, tree.Named: named,
		tree.Class: class, tree.Accessors: accessors, tree.Super: super, tree.Inherited: inherited, tree.Field: field, tree.Sum: sum,
		tree.Private: private,
	}[form]
}

func sum(r *js.Realm, args js.Args) js.Value {
	total := js.Int(0)
	for _, item := range r.Collect(args[0]).Items {
		total = r.Add(total, item)
	}
	return total
}

// units spells a string that has lone surrogates, which expr-lang's literals cannot.
func units(r *js.Realm, args js.Args) js.Value {
	codes := make([]uint16, len(args))
	for i, arg := range args {
		codes[i] = uint16(js.ToUint32(r.ToNumber(arg)))
	}
	return js.FromUnits(codes)
}

// take gives a list of the first elements of an iterable, or of all, for destructuring.
func take(r *js.Realm, args js.Args) js.Value {
	if len(args) < 2 {
		return r.Collect(args.At(0))
	}
	if list, ok := args[0].(*js.Array); ok {
		return list
	}
	list, next := r.NewArray(nil), r.Iterate(args[0])
	r.Hold(list)
	for range r.ToInteger(args[1]) {
		item, ok := next()
		if !ok {
			break
		}
		list.Push(r, item)
	}
	return list
}

// omit gives the rest of an object that is destructured.
func omit(r *js.Realm, args js.Args) js.Value {
	source, rest := args.At(0), r.NewObject()
	if r.Hold(rest); js.IsNullish(source) {
		panic(r.TypeError("Cannot destructure '%[1]s' as it is %[1]s.", r.ToString(source)))
	}
	for _, key := range r.CopiedKeys(source) {
		r.Work(len(args))
		if !slices.ContainsFunc(args.From(1), func(omitted js.Value) bool { return r.ToKey(omitted) == key }) {
			rest.Put(r, key, r.Get(source, key))
		}
	}
	return rest
}

func keysIn(r *js.Realm, args js.Args) js.Value { return r.KeysIn(args.At(0)) }

// async gives a function that turns what another returns or throws into a promise.
func async(r *js.Realm, args js.Args) js.Value {
	inner := r.Callable(args.At(0))
	fn := r.NewFunction(inner.Name, inner, func(r *js.Realm, this js.Value, args js.Args) js.Value {
		p := r.NewPromise()
		r.Settle(p, r.Attempt(func() js.Value { return inner.Call(r, this, args) }))
		return p
	})
	fn.Arity = inner.Arity
	return fn
}

func named(r *js.Realm, args js.Args) js.Value {
	inner := r.Callable(args.At(1))
	fn := r.NewFunction(r.ToString(args.At(0)), inner, inner.Call)
	fn.Arity = inner.Arity
	return fn
}

func class(r *js.Realm, args js.Args) js.Value {
	members := func(i int) *js.Object {
		o, _ := args.At(i).(*js.Object)
		return o
	}
	made := r.NewClass(r.ToString(args.At(0)), args.At(1), args.At(2), members(3), members(4), members(5))
	if made.Class.StaticGetters, made.Class.StaticSetters = members(7), members(8); js.Truthy(args.At(6)) {
		made.AllowCalls(args[2])
	}
	return made
}

func accessors(r *js.Realm, args js.Args) js.Value {
	return r.WithAccessors(args.At(0), args.At(1), args.At(2))
}

func super(r *js.Realm, args js.Args) js.Value {
	r.Super(args.At(0), args.At(1), args.From(2))
	return args.At(1)
}

func inherited(r *js.Realm, args js.Args) js.Value {
	return r.SuperMember(args.At(0), args.At(1), r.ToKey(args.At(2)))
}

func field(r *js.Realm, args js.Args) js.Value {
	key := r.ToKey(args.At(1))
	if r.Define(args.At(0), key, args.At(2)); js.Truthy(args.At(3)) {
		r.Unlist(args[0], key)
	}
	return js.Undefined
}

func private(r *js.Realm, args js.Args) js.Value { return r.NewPrivateKey(r.ToString(args.At(0))) }
