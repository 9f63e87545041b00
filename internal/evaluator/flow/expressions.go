package flow

import (
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A reader turns one expression into rules.
type reader struct {
	*analysis
	// span is set if the expression runs in the background, and marks each variable that it reads.
	span *node
}

func (a *analysis) expression(c context, x *eval.Expr) *node {
	if x == nil {
		return nil
	}
	for _, v := range x.Reads {
		a.use(a.variable(v))
	}
	r := reader{analysis: a}
	if c.background {
		r.span = a.holding(c.span)
	}
	return r.value(c, x.Root)
}

// value gives the node that holds what n may evaluate to.
//
//tree:covers Node
func (r reader) value(c context, n tree.Node) *node {
	switch n := n.(type) {
	case nil, *tree.Literal, *tree.Unset, *tree.Renew:
	case *tree.Global:
		return r.held(n.Name)
	case *tree.Variable:
		variable := r.access(c, r.variable(n.Origin))
		if r.span != nil {
			return r.union(variable, r.span)
		}
		return variable
	case *tree.Local:
		return r.access(c, r.local(n.Binding))
	case *tree.Array:
		return r.list(c, n)
	case *tree.Spread:
		return r.elements(c, r.value(c, n.Value))
	case *tree.Object:
		o := r.newObject()
		for _, p := range n.Properties {
			key, computed := r.key(c, p.Key)
			r.copy(r.field(o, key), computed, r.value(c, p.Value))
		}
		return r.holding(o)
	case *tree.RegExp:
		value, o := r.newData()
		o.stateful = strings.ContainsAny(n.Flags, "gy")
		return value
	case *tree.Function:
		return r.function(n)
	case *tree.Unary:
		if n.Op == tree.Not {
			return r.sourcesOf(r.value(c, n.Value))
		}
		return r.sourcesOf(r.consume(c, r.value(c, n.Value)))
	case *tree.Binary:
		value, _ := r.operate(c, n.Op, r.value(c, n.Left), n.Right)
		return value
	case *tree.Member, *tree.MethodCall:
		value, _ := r.link(c, n)
		return value
	case *tree.Chain:
		return r.value(c, n.Value)
	case *tree.Call:
		return r.application(c, n)
	case *tree.Intrinsic:
		return r.intrinsic(c, n)
	case *tree.Assign:
		return r.change(c, n.Place, func(old *node) (*node, context) {
			if n.Op == 0 {
				return r.value(c, n.Value), c
			}
			return r.operate(c, n.Op, old, n.Value)
		})
	case *tree.Increment:
		return r.change(c, n.Place, func(old *node) (*node, context) { return r.sourcesOf(r.consume(c, old)), c })
	case *tree.Delete:
		return r.change(c, n.Place, func(old *node) (*node, context) { return r.sourcesOf(old), c })
	case *tree.Block:
		return r.values(c, n.Statements)[len(n.Statements)-1]
	case *tree.Let:
		r.copy(r.declare(c, r.local(n.Binding)), r.value(c, n.Value))
	case *tree.If:
		condition := r.sourcesOf(r.value(c, n.Test))
		c = r.branch(c, condition)
		return r.union(r.value(c, n.Then), r.value(c, n.Else), condition)
	case *tree.Loop:
		c = r.enter(c, n)
		r.taint(c.control, r.value(c, n.Test))
		r.values(c, []tree.Node{n.Body, n.Update})
	case *tree.ForOf:
		list := r.value(c, n.Iterable)
		c = r.enter(c, n)
		r.copy(r.local(n.Element), r.elements(c, list))
		r.taint(c.control, r.local(n.Element))
		r.value(c, n.Body)
	case *tree.Label:
		return r.union(r.value(r.enter(c, n), n.Body), r.targets[n].value)
	case *tree.Jump:
		r.taint(r.targets[n.Target].control, c.control)
		r.copy(r.targets[n.Target].value, r.value(c, n.Value), c.control)
	case *tree.Throw:
		r.copy(c.thrown, r.value(c, n.Value), c.control)
	case *tree.Try:
		return r.try(c, n)
	default:
		r.giveUp()
	}
	return nil
}

func (r reader) values(c context, nodes []tree.Node) []*node {
	values := make([]*node, len(nodes))
	for i, n := range nodes {
		values[i] = r.value(c, n)
	}
	return values
}

// operate gives the result of an operator, and the context of its right side.
func (r reader) operate(c context, op tree.Operator, left *node, right tree.Node) (*node, context) {
	switch _, builtin := right.(*tree.Global); {
	case op.ShortCircuits():
		c = r.branch(c, left)
		return r.union(left, r.value(c, right)), c
	case op == tree.InstanceOf && builtin: // It only looks at the kind, so Date reads no clock here.
		return r.sourcesOf(left), c
	case op == tree.Equal || op == tree.NotEqual:
		return r.sourcesOf(left, r.value(c, right)), c
	}
	return r.sourcesOf(r.consume(c, left, r.value(c, right))), c
}

func (r reader) arguments(c context, nodes []tree.Node) (args arguments) {
	for _, n := range nodes {
		if _, spread := n.(*tree.Spread); spread && args.loose == nil {
			args.loose = r.newNode()
		}
		if args.loose != nil {
			r.copy(args.loose, r.value(c, n))
		} else {
			args.fixed = append(args.fixed, r.value(c, n))
		}
	}
	return args
}

func (r reader) list(c context, n *tree.Array) *node {
	items, list := r.arguments(c, n.Items), r.newObject()
	list.keyed = r.newNode()
	for i, item := range items.fixed {
		if item != nil {
			r.copy(r.field(list, strconv.Itoa(i)), item)
		}
	}
	r.copy(list.rest, items.loose)
	return r.holding(list)
}

// key gives a member's name, or anyKey and the sources of the name.
func (r reader) key(c context, key tree.Key) (string, *node) {
	if literal, ok := key.Computed.(*tree.Literal); ok {
		if index, ok := literal.Value.(float64); ok {
			return js.FormatNumber(index), nil
		}
	}
	sources := r.sourcesOf(r.consume(c, r.value(c, key.Computed)))
	if key.Computed != nil {
		r.taint(r.accesses, sources) // It chooses the getter, and a proxy is told of it.
	}
	return key.Name, sources
}

// link gives the value of a chain of members and method calls, and the context for the rest of
// the chain, which a ?. may skip.
func (r reader) link(c context, n tree.Node) (*node, context) {
	switch n := n.(type) {
	case *tree.Member:
		base, c := r.base(c, n)
		key, computed := r.key(c, n.Key)
		member := r.union(r.read(base, key), computed, r.hidden(c, key))
		if js.IsMutator(key) {
			member = r.union(member, r.mutator)
		}
		return member, c
	case *tree.MethodCall:
		this, c := r.base(c, n.Method)
		name, computed := r.key(c, n.Method.Key)
		if n.Optional || n.Method.Computed != nil {
			this = r.union(this, computed)
			c = r.branch(c, r.read(this, name))
		}
		if global, ok := n.Method.Object.(*tree.Global); ok && modelOf(name).stateful && js.StaticTraits(global.Name, name) != nil {
			// Object.keys is no iterator, as the other built-ins of that name are.
			return r.builtin(c, global.Name+"."+name, nil, r.arguments(c, n.Args)), c
		}
		return r.method(c, this, name, r.arguments(c, n.Args)), c
	}
	return r.value(c, n), c
}

// base gives the object of a member, and the context in which the member is reached.
func (r reader) base(c context, n *tree.Member) (*node, context) {
	base, c := r.link(c, n.Object)
	if global, ok := n.Object.(*tree.Global); ok {
		if _, static := js.Statics(global.Value).Own(n.Name); static { // Math.max draws no random number.
			base = r.global
		}
	}
	r.taint(c.thrown, base)
	r.taint(r.accesses, c.control, c.entry, base)
	if n.Optional {
		c = r.branch(c, base)
	}
	return base, c
}

func (r reader) application(c context, n *tree.Call) *node {
	if delay := sleepDelay(n); delay != nil {
		return r.sleep(c, delay)
	}
	global, builtin := n.Callee.(*tree.Global)
	switch args := r.arguments(c, n.Args); {
	case builtin && !n.New && global.Name == "Date": // Without new, it ignores its arguments.
		return r.builtin(c, global.Name, r.clock(c), args)
	case builtin:
		return r.builtin(c, global.Name, nil, args)
	case n.New:
		return r.builtin(c, "new", r.value(c, n.Callee), args)
	default:
		return r.applyValue(c, r.value(c, n.Callee), nil, args)
	}
}

//tree:covers Form
func (r reader) intrinsic(c context, n *tree.Intrinsic) *node {
	args := r.arguments(c, n.Args)
	switch n.Form {
	case tree.Text, tree.Units, tree.Sum, tree.Private:
		return r.sourcesOf(r.consume(c, args.from(0)...))
	case tree.Merge:
		o := r.newObject()
		for _, part := range args.fixed {
			r.spread(o, part)
		}
		return r.holding(o)
	case tree.Named:
		return r.union(args.at(1), r.sourcesOf(r.consume(c, args.at(0))))
	case tree.Async:
		return r.async(args.at(0))
	case tree.Take, tree.Omit: // Each gives a new object with parts of its input, as slice does.
		return r.builtin(c, "slice", nil, args)
	case tree.KeysIn:
		return r.builtin(c, "keys", nil, args)
	case tree.Class, tree.Accessors: // Any read of a member may run one of the functions.
		return r.builtin(c, "class", nil, args)
	case tree.Super, tree.Inherited, tree.Field: // They may change all that they reach.
		return r.builtin(c, anyKey, r.mutator, args)
	}
	r.giveUp()
	return nil
}

// async makes what a function throws a part of its result. A promise stands for its own outcome.
func (r reader) async(value *node) *node {
	r.each(value, func(o *item) {
		if f := o.function; f != nil {
			r.copy(f.result, f.thrown)
			r.taint(f.entry, f.thrown)
		}
	})
	return value
}
