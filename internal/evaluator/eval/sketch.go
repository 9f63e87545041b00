package eval

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Sketch skims code that may or may not run, with the values that its variables have now. It
// serves one [js.Foresight.Skim].
type Sketch struct {
	r     *js.Realm
	sight *js.Foresight
	env   *Env
	// cells holds the bindings that the skimmed code declares or has captured.
	cells     map[*tree.Binding]*cell
	functions map[*tree.Function]*js.Function
	// open holds the skimmed statements that a jump could leave, innermost last.
	open  []exit
	depth int

	// frame is set if the code is a part of what is running. It has the other bindings, and the
	// jumps in targets. leaves is the outermost of those that the code has, and carried their value.
	frame   *frame
	code    *code
	targets []tree.Node
	leaves  jump
	carried js.Value
}

// An exit is a statement, and what the jumps that leave it carry.
type exit struct {
	target  tree.Node
	carried js.Value
}

// NewSketch gives a sketch of code that sees the variables of env.
func NewSketch(r *js.Realm, env *Env) *Sketch {
	return &Sketch{r: r, sight: r.Foresight, env: env, carried: js.Hole}
}

// Value skims x. A nil x is undefined.
func (s *Sketch) Value(x *Expr) js.Value {
	if x == nil {
		return js.Undefined
	}
	return s.value(x.Root)
}

// MaySet skims an assignment to v.
func (s *Sketch) MaySet(v *tree.Var, value js.Value) { s.store(s.env.cell(v), value) }

func (s *Sketch) store(slot *js.Value, value js.Value) {
	if value != js.Hole {
		*slot = load(slot)
		s.sight.MayStore(slot, value)
	}
}

func load(slot *js.Value) js.Value {
	if *slot == unset {
		return js.Hole
	}
	return *slot
}

func (s *Sketch) declare(b *tree.Binding) *js.Value {
	if s.cells == nil {
		s.cells = map[*tree.Binding]*cell{}
	}
	if s.cells[b] == nil {
		s.cells[b] = &cell{value: unset}
	}
	return &s.cells[b].value
}

// cell gives the cell of a binding that a function captures.
func (s *Sketch) cell(b *tree.Binding) *cell {
	switch {
	case s.cells[b] != nil:
		return s.cells[b]
	case b.Owner == s.code.Function:
		return s.frame.capture(b.Index)
	}
	return s.frame.captured[slices.IndexFunc(s.code.captures, func(c capture) bool { return c.Binding == b })]
}

// slot finds the variable n.
func (s *Sketch) slot(n tree.Node) *js.Value {
	local, ok := n.(*tree.Local)
	if !ok {
		return s.env.cell(n.(*tree.Variable).Var)
	}
	if s.cells[local.Binding] == nil && local.Owner == s.code.Function {
		return s.frame.local(local.Index)
	}
	return &s.cell(local.Binding).value
}

// value skims n. Deep nesting counts toward the realm's bound, as in [compiler.ascend].
func (s *Sketch) value(n tree.Node) js.Value {
	const levelsPerCall = 8
	s.r.Work(2)
	s.depth++
	defer func() { s.depth-- }()
	if s.depth%levelsPerCall == 0 {
		s.r.Enter()
		defer s.r.Leave()
	}
	return s.node(n)
}

//tree:covers Node
func (s *Sketch) node(n tree.Node) js.Value {
	sight := s.sight
	switch n := n.(type) {
	case nil, *tree.Renew:
		return js.Undefined
	case *tree.Unset:
		return js.Hole
	case *tree.Literal:
		return n.Value
	case *tree.Global:
		return n.Value
	case *tree.Variable, *tree.Local:
		return load(s.slot(n))
	case *tree.Array, *tree.RegExp:
		return sight.Fresh(s.values(tree.Children(n))...)
	case *tree.Spread:
		return s.element(s.value(n.Value))
	case *tree.Object:
		var values []js.Value
		for _, p := range n.Properties {
			sight.MayUse(s.key(p.Key))
			values = append(values, s.value(p.Value))
		}
		made := sight.Fresh(values...)
		for i, p := range n.Properties { // A conversion may call these, and the placeholder does not know their keys.
			if _, isMethod := p.Value.(*tree.Function); isMethod && p.Computed != nil || js.IsHook(p.Name) {
				made = sight.Among(made, sight.MayCall(values[i], js.Inputs{This: made, More: made}))
			}
		}
		return made
	case *tree.Function:
		return sight.Among(s.function(n))
	case *tree.Unary:
		if v := s.value(n.Value); n.Op != tree.Not && n.Op != tree.TypeOf {
			sight.MayUse(v)
		}
		return sight.Primitive()
	case *tree.Binary:
		return s.operate(n.Op, s.value(n.Left), s.value(n.Right))
	case *tree.Member:
		return sight.MayGet(s.value(n.Object), s.key(n.Key))
	case *tree.MethodCall:
		this := s.value(n.Method.Object)
		return sight.MayCallMethod(s.key(n.Method.Key), s.inputs(this, n.Args))
	case *tree.Chain:
		return sight.Join(s.value(n.Value), js.Undefined)
	case *tree.Call:
		return sight.MayCall(s.value(n.Callee), s.inputs(js.Undefined, n.Args))
	case *tree.Intrinsic:
		return skimForm(sight, n.Form, s.inputs(js.Undefined, n.Args))
	case *tree.Assign:
		return s.change(n.Target, func(old js.Value) js.Value {
			if n.Op == 0 {
				return s.value(n.Value)
			}
			return s.operate(n.Op, old, s.value(n.Value))
		})
	case *tree.Increment:
		return s.change(n.Target, func(old js.Value) js.Value { return s.operate(tree.Add, old, n.By) })
	case *tree.Delete:
		member := n.Target.(*tree.Member)
		sight.MayDelete(s.value(member.Object), s.key(member.Key))
		return sight.Primitive()
	case *tree.Block:
		return s.block(n.Statements)
	case *tree.Let:
		s.store(s.declare(n.Binding), s.value(n.Value))
		return js.Undefined
	case *tree.If:
		s.value(n.Test)
		return sight.Join(s.value(n.Then), s.value(n.Else))
	case *tree.Loop:
		s.within(n, n.Test, n.Body, n.Update)
		return js.Undefined
	case *tree.ForOf:
		return s.forOf(n, s.value(n.Iterable))
	case *tree.Label:
		return s.within(n, n.Body)
	case *tree.Jump:
		s.jump(n.Target, n.Continue, s.value(n.Value))
		return js.Hole
	case *tree.Throw:
		return s.throw(n)
	case *tree.Try:
		return s.try(n)
	}
	panic(fmt.Sprintf("eval: cannot skim a %T", n))
}

func (s *Sketch) values(nodes []tree.Node) []js.Value {
	values := make([]js.Value, len(nodes))
	for i, n := range nodes {
		values[i] = s.value(n)
	}
	return values
}

func (s *Sketch) key(key tree.Key) js.Value {
	if key.Computed == nil {
		return key.Name
	}
	return s.value(key.Computed)
}

// element skims a loop over source, and gives what it yields.
func (s *Sketch) element(source js.Value) js.Value {
	s.sight.MayUse(source)
	return s.sight.Inside(source)
}

func (s *Sketch) inputs(this js.Value, args []tree.Node) js.Inputs {
	in := js.Inputs{This: this, Args: s.values(args), More: js.Undefined}
	for i, arg := range args {
		if _, spread := arg.(*tree.Spread); spread {
			in.Args, in.More = in.Args[:i], s.sight.Among(in.Args[i:]...)
			break
		}
	}
	return in
}

func (s *Sketch) operate(op tree.Operator, a, b js.Value) js.Value {
	if op.ShortCircuits() {
		return s.sight.Join(a, b)
	}
	if op != tree.Equal && op != tree.NotEqual {
		s.sight.MayUse(a, b)
	}
	return s.sight.Primitive()
}

func (s *Sketch) change(target tree.Node, update func(old js.Value) js.Value) js.Value {
	member, ok := target.(*tree.Member)
	if !ok {
		value := update(load(s.slot(target)))
		s.store(s.slot(target), value)
		return value
	}
	object, key := s.value(member.Object), s.key(member.Key)
	value := update(s.sight.MayGet(object, key))
	s.sight.MaySet(object, key, value)
	return value
}

// skimForm skims an intrinsic.
func skimForm(sight *js.Foresight, form tree.Form, in js.Inputs) js.Value {
	args := in.From(0)
	switch form {
	case tree.Text, tree.Units, tree.Sum, tree.Private:
		sight.MayUse(args...)
		return sight.Primitive()
	case tree.Merge, tree.Take, tree.Omit, tree.KeysIn, tree.Inherited:
		sight.MayUse(args...)
		made := sight.Among(args...)
		if form != tree.Take && form != tree.Inherited {
			return sight.Fresh(made)
		}
		return made
	case tree.Async, tree.Named:
		return sight.Among(args...)
	case tree.Field:
		sight.MaySet(in.At(0), in.At(1), in.At(2))
		return js.Undefined
	case tree.Super:
		sight.MaySet(in.At(1), sight.Primitive(), sight.Among(in.From(2)...))
		sight.MayCall(in.At(0), js.Inputs{This: in.At(1), Args: in.Args.From(2), More: in.More})
		return in.At(1)
	}
	// Any other form may call all that it is given. One that is new may change all of that too.
	all := sight.Among(args...)
	if sight.MayUse(all); form != tree.Class && form != tree.Accessors {
		sight.MaySet(all, sight.Primitive(), all)
	}
	return sight.Among(all, sight.MayCall(all, js.Inputs{This: all, More: all}))
}
