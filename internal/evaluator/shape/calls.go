package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// A function is a closure, a routine, the async form of another, a class, or a built-in or a namespace.
// All calls of one share the cells of its parameters and its result.
type function struct {
	code    *tree.Function
	routine *graph.Step
	// wrapped holds the function that an async one calls, or a class's constructor. instance is set for a class.
	wrapped  *cell
	instance *object
	builtin  js.Value
	// name is that of a built-in, as in "Object.keys".
	name string

	signature
	home context
	// isCallback marks one that is written as the argument of a method.
	isCallback bool
	// ranIn is the last pass that walked its body. changes reports that it stores something, and
	// changesLate that it does so after a wait.
	ranIn                uint8
	changes, changesLate bool
}

// arguments are the shapes of a call's arguments or a list's items.
type arguments struct {
	// fixed holds those before the first spread, and nodes their expressions, if they have any.
	fixed []shape
	nodes []tree.Node
	// If spread is set, any number may follow, which are all of rest.
	spread bool
	rest   shape
}

// A call is one use of a function.
type call struct {
	site tree.Node
	arguments
	isNew bool
	// this is the receiver of a method, and name the method's.
	this shape
	name string

	// The rest is set for the call of a built-in, whose traits say what it gives in terms of its inputs.
	traits *js.Traits
	// subject is the receiver of a method, and otherwise the first argument.
	subject  shape
	isMethod bool
	// returned holds what the callback returns. It is nil if none is given.
	returned *cell
}

// asyncHelper names the call of an async function that calls a tool or waits.
const asyncHelper = "this call of an async function"

func (c *checker) arguments(nodes []tree.Node) arguments {
	args := arguments{fixed: c.room.shapes.Take(len(nodes))[:0], nodes: nodes}
	for _, n := range nodes {
		switch spread, isSpread := n.(*tree.Spread); {
		case isSpread:
			c.enter(spread)
			args.spread, args.rest = true, c.join(args.rest, c.iterate(spread.Value, c.value(spread.Value)))
			c.leave()
		case args.spread:
			args.rest = c.join(args.rest, c.value(n))
		default:
			args.fixed = append(args.fixed, c.value(n))
		}
	}
	return args
}

func (a *arguments) at(i int) shape {
	if i < len(a.fixed) {
		return a.fixed[i]
	}
	return a.rest.with(isUndefined)
}

// given reports whether there may be an argument i.
func (a *arguments) given(i int) bool { return i < len(a.fixed) || a.spread }

// anyOf gives the shape of any argument from i on.
func (c *checker) anyOf(a *arguments, i int) shape {
	value := a.rest
	for _, arg := range a.fixed[min(i, len(a.fixed)):] {
		value = c.join(value, arg)
	}
	return value
}

// closure gives the shape of the function that a node or a step makes.
func (c *checker) closure(at any, f *function) shape {
	o := c.object(at, nil, js.FunctionKind)
	if o.function == nil {
		o.function = c.room.functions.One()
		*o.function = *f
		if o.home = c.here; f.code != nil || f.routine != nil {
			o.signature = c.signatureOf(o.function)
			c.functions = append(c.functions, o)
		}
	}
	return o.self()
}

// global gives the shape of a built-in. owner names the one that it is a member of, if any.
func (c *checker) global(owner, name string, v js.Value) shape {
	if !js.IsObject(v) {
		return c.constant(v)
	}
	o := c.builtins.get(v)
	if o == nil {
		if owner != "" {
			name = owner + "." + name
		}
		o = c.builtins.add(v, c.newObject(js.FunctionKind))
		o.function = c.room.functions.One()
		o.builtin, o.name = v, name
	}
	return o.self()
}

// adopt makes o the `this` of the functions that it holds, since the language calls some unseen, as it does toString.
func (c *checker) adopt(o *object, held shape) {
	for _, f := range held.objects.all() {
		switch {
		case f.function == nil:
		case f.this != nil:
			c.store(f.this, o.self())
		case f.wrapped != nil && f.instance == nil:
			c.spend(1)
			c.adopt(o, c.load(f.wrapped))
		}
	}
}

// A signature has the cells of a closure's or a routine's parameters and result. rest and this may be nil.
type signature struct {
	params             []*cell
	rest, this, result *cell
}

func (c *checker) signatureOf(f *function) signature {
	if s := f.routine; s != nil {
		return signatureFrom(c, c.variable, s.Params, s.Rest, s.This, c.resultOf(s, nil))
	}
	return signatureFrom(c, c.local, f.code.Params, f.code.Rest, f.code.This, c.resultOf(f.code, nil))
}

func signatureFrom[T any](c *checker, cellOf func(*T) *cell, params []*T, rest, this *T, result *cell) signature {
	c.spend(len(params))
	s := signature{params: c.room.cellLists.Take(len(params)), result: result}
	for i, param := range params {
		s.params[i] = cellOf(param)
	}
	if rest != nil {
		s.rest = cellOf(rest)
	}
	if this != nil {
		s.this = cellOf(this)
	}
	return s
}

func (c *checker) escapeFunction(f *function) {
	switch {
	case f.wrapped != nil:
		if c.escapeCell(f.wrapped); f.instance != nil {
			c.escape(f.instance.self())
		}
	case f.builtin != nil:
		if traits := js.TraitsOf(f.builtin); traits != nil && traits.Changes != 0 || f.name == "Object" || f.name == "Reflect" {
			c.note(&c.changed, anyKey)
		}
	default:
		for _, param := range append(slices.Clip(f.params), f.rest, f.this) {
			if param != nil {
				c.store(param, anything)
			}
		}
		c.escapeCell(f.result)
	}
}

// run walks the body of a closure or a routine, once in each pass.
func (c *checker) run(o *object) {
	f := o.function
	if f.ranIn == c.pass {
		return
	}
	f.ranIn = c.pass
	outer, stores, waited := c.here, c.stores, c.storesAtWait
	c.storesAtWait = -1
	c.here = f.home
	c.here.idle, c.here.conditional, c.here.predicate = outer.idle, outer.conditional, outer.predicate
	c.here.helper, c.here.spare = c.here.helper || !f.isCallback && len(f.params) > 0, outer.spare
	result := f.result
	if f.routine != nil {
		c.store(result, c.block(f.routine.Body))
	} else {
		c.enter(f.code)
		value := c.value(f.code.Body)
		if c.store(result, value); c.here.predicate && f.isCallback && !value.onlyObjects((*object).isPromise) {
			c.condition(f.code.Body, value)
		}
		c.leave()
	}
	f.changes, f.changesLate = c.stores > stores, c.storesAtWait >= 0 && c.stores > c.storesAtWait
	c.here, c.storesAtWait = outer, waited
}

// invoke gives the shape of what a call of callee returns.
func (c *checker) invoke(in *call, callee shape) (value shape) {
	if callee.has(isUnknown) {
		value = c.invokeUnknown(in)
	}
	c.spend(len(callee.objects.all()))
	if len(callee.objects.all()) > 1 || callee.objects != nil && callee.has(nullish) { // The arguments may be meant for only one of them.
		defer func(spare bool) { c.here.spare = spare }(c.here.spare)
		c.here.spare = true
	}
	for _, o := range callee.objects.all() {
		switch f := o.function; {
		case f == nil:
		case f.builtin != nil:
			in.name = f.name
			value = c.join(value, c.callBuiltin(in, js.TraitsOf(f.builtin), in.at(0), false))
		case f.instance != nil && in.isNew:
			value = c.join(value, c.construct(in, f))
		case f.instance != nil || in.isNew:
			c.escape(o.self())
			value = c.join(value, c.invokeUnknown(in))
		case f.wrapped != nil:
			value = c.join(value, c.callAsync(in, f))
		default:
			value = c.join(value, c.callOwn(in, o))
		}
	}
	return value
}

func (c *checker) invokeUnknown(in *call) shape {
	c.stores++
	c.escape(c.join(in.this, c.anyOf(&in.arguments, 0)))
	if len(c.plan.Variables) > 0 && !js.IsMethod(in.name) { // It may be a function of an earlier script.
		c.note(&c.changed, anyKey)
	}
	return anything
}

func (c *checker) callAsync(in *call, f *function) shape {
	c.enter(nil)
	value := c.await(c.invoke(in, c.load(f.wrapped)))
	c.leave()
	return c.newPromise(in.site, f, c.at(in.site), "this async function", value)
}

func (c *checker) callOwn(in *call, o *object) shape {
	params, rest, this, result := o.params, o.rest, o.this, o.result
	c.spend(len(params))
	for i, param := range params {
		c.store(param, in.at(i))
	}
	if rest != nil {
		c.store(rest, c.container(rest, nil, js.ArrayKind, c.anyOf(&in.arguments, len(params))))
	}
	if this != nil {
		c.store(this, in.this)
	}
	if c.run(o); o.changes {
		c.stores++
	}
	value := c.load(result)
	switch s := o.routine; {
	case s != nil && s.Detached:
		return c.newPromise(in.site, s, c.at(in.site), asyncHelper, c.await(value))
	case s != nil && c.mayWait(s.Body):
		c.escape(value)
		return anything
	case value.flags == isUndefined && value.objects == nil && o.endsBare():
		return shape{flags: isVoid}
	}
	return value
}

// endsBare reports whether a function's body ends without giving a value.
func (f *function) endsBare() bool {
	if s := f.routine; s != nil {
		if s.Body.Output == nil {
			return true
		}
		_, reads := s.Body.Output.Root.(*tree.Member)
		return !reads
	}
	block, ok := f.code.Body.(*tree.Block)
	return ok && tree.IsNullish(block.Statements[len(block.Statements)-1])
}

func (c *checker) method(n *tree.MethodCall) (value shape) {
	m := n.Method
	c.enter(m)
	base := c.value(m.Object)
	var callee shape
	if m.Computed != nil {
		callee = c.index(m, base, c.value(m.Computed))
	}
	c.leave()
	in := &call{site: n, arguments: c.arguments(n.Args), this: base, name: m.Name}
	if m.Computed != nil {
		if !base.onlyObjects((*object).isPlain) { // It may be any built-in.
			c.note(&c.changed, anyElement)
		}
		return c.invoke(in, callee)
	}
	member, present := c.get(base, m.Name)
	c.judgeCall(n, base, present)
	if base.has(isUnknown) {
		value = c.methodOfUnknown(in)
	}
	for _, each := range &scalarKinds {
		if base.has(each.flag) {
			value = c.join(value, c.inherited(in, each.kind, shape{flags: base.flags & (each.flag | anyText | guessed | forms), texts: base.texts}))
		}
	}
	kinds := make([]*js.Kind, 0, 4)
	for _, o := range base.objects.all() {
		own, has := member, present // as it is if base can be nothing else
		if base.flags&^nullish != 0 || len(base.objects.items) > 1 {
			own, has = c.property(o, m.Name)
		}
		switch {
		case o.function != nil && o.builtin != nil && !own.has(isUnknown), o.field(m.Name) != nil:
			callee = c.join(callee, own)
			continue
		case o.keyed || o.open && (!has || !inherits(o.kind, m.Name)) || c.tampered(o, m.Name):
			callee = c.join(callee, own)
		}
		if !slices.Contains(kinds, o.kind) {
			kinds = append(kinds, o.kind)
		}
	}
	for _, kind := range kinds {
		receiver := shape{flags: base.flags & guessed, from: base.from, objects: base.objects}
		if isOfKind := func(o *object) bool { return o.kind == kind }; len(base.objects.items) > 1 {
			receiver.objects = setOf(lists.Filter(base.objects.items, isOfKind)...)
		}
		value = c.join(value, c.inherited(in, kind, receiver))
	}
	in.this = base
	return c.join(value, c.invoke(in, callee))
}

// inherited gives what a built-in method gives, for a receiver of one kind.
func (c *checker) inherited(in *call, kind *js.Kind, receiver shape) shape {
	method := kind.Methods[in.name]
	if method == nil {
		method = js.ObjectKind.Methods[in.name]
	}
	in.this = receiver
	switch {
	case method != nil:
		return c.callBuiltin(in, js.TraitsOf(method), receiver, true)
	case receiver.objects != nil && !receiver.objects.all()[0].isCharted():
		return c.invokeUnknown(in)
	}
	return shape{} // The call throws.
}

// listCallbacks are methods with a callback that only a list or the like has.
var listCallbacks = []string{"map", "filter", "forEach", "sort", "toSorted"}

// methodOfUnknown takes a call of one of those for that of a list, so that its callback can be judged and the promises in it followed.
func (c *checker) methodOfUnknown(in *call) shape {
	if js.IsMutator(in.name) {
		c.note(&c.changed, anyElement)
	}
	isOfList := slices.Contains(listCallbacks, in.name) && !c.methods.has(in.name)
	if traits := js.TraitsOf(js.ArrayKind.Methods[in.name]); !isOfList && isAsync(in.at(0)) && traits != nil && traits.Callback != nil && traits.Callback.Asks == js.AsksWhether && !c.methods.has(in.name) {
		routine := in.at(0).objects.all()[0].routine // Whatever has such a method is a list or an iterator.
		c.asyncTest(in, len(in.at(0).objects.all()) == 1 && routine != nil && c.hasCall(routine.Body))
	}
	if in.this = anything; !isOfList {
		return c.invokeUnknown(in)
	}
	list := c.inherited(in, js.ArrayKind, anything).with(guessed)
	for _, o := range list.objects.all() {
		c.alter(o, &o.open)
	}
	return list
}
