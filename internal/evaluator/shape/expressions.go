package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// value checks n, and gives its shape. A nil n is undefined.
func (c *checker) value(n tree.Node) shape {
	c.meet()
	switch n := n.(type) {
	case nil:
		return undefined
	case *tree.Literal:
		return c.constant(n.Value)
	case *tree.Variable, *tree.Local:
		held := c.cellOf(n)
		if held.uses != 0 {
			c.gather(held, c.usesOf(n, true))
		}
		return c.load(held)
	case *tree.Global:
		return c.global("", n.Name, n.Value)
	}
	c.enter(n)
	value := c.compound(n)
	c.leave()
	return value
}

func (c *checker) compound(n tree.Node) shape {
	switch n := n.(type) {
	case *tree.Array:
		list := c.arguments(n.Items)
		if list.spread || len(list.fixed) == 0 {
			return c.container(n, nil, js.ArrayKind, c.anyOf(&list, 0))
		}
		return c.tuple(n, nil, list.fixed...)
	case *tree.Object:
		return c.defineAll(c.object(n, nil, js.ObjectKind), n)
	case *tree.RegExp:
		return c.object(n, nil, regExpKind).self()
	case *tree.Function:
		_, isCallback := c.parent(n).(*tree.MethodCall)
		return c.closure(n, &function{code: n, isCallback: isCallback})
	case *tree.Unary:
		return c.unary(n)
	case *tree.Binary:
		if n.Op == tree.And {
			idle := c.here.idle
			value := c.operate(n, n.Op, n.Left, c.guard(n.Left, func() shape { return c.value(n.Left) }), n.Right)
			c.here.idle = idle
			return value
		}
		left, idle := c.value(n.Left), c.here.idle
		c.here.idle = idle || n.Op.ShortCircuits() && (c.isSwitch(n.Left) || left.known() && !left.has(nullish) && n.Op != tree.Or)
		c.here.spare = c.here.spare || c.here.helper && n.Op.ShortCircuits()
		value := c.operate(n, n.Op, n.Left, left, n.Right)
		c.here.idle = idle
		return value
	case *tree.Member:
		return c.member(n, c.value(n.Object))
	case *tree.MethodCall:
		return c.method(n)
	case *tree.Chain:
		return c.value(n.Value).with(isUndefined)
	case *tree.Call:
		callee := c.value(n.Callee)
		return c.invoke(&call{site: n, arguments: c.arguments(n.Args), isNew: n.New}, callee)
	case *tree.Intrinsic:
		return c.intrinsic(n)
	case *tree.Assign:
		return c.assign(n.Target, func(old shape) shape {
			if n.Op == 0 {
				return c.value(n.Value)
			}
			return c.operate(n, n.Op, n.Target, old, n.Value)
		}, n.Op != 0, n.Value)
	case *tree.Increment:
		return c.assign(n.Target, func(old shape) shape {
			if c.unstarted(n.Target, old) {
				return spoiled
			}
			return arithmetic(old, old)
		}, true, nil)
	case *tree.Delete:
		c.remove(n.Target)
		return aBoolean
	case *tree.Unset:
		return shape{}
	}
	return c.statement(n)
}

func (c *checker) statement(n tree.Node) (value shape) {
	switch n := n.(type) {
	case *tree.Renew:
	case *tree.Block:
		for _, statement := range n.Statements {
			value = c.value(statement)
		}
		return value
	case *tree.Let:
		c.local(n.Binding).first = n.Value
		c.store(c.local(n.Binding), c.value(n.Value))
	case *tree.If:
		idle := c.here.idle
		c.guard(n.Test, func() shape { return c.value(n.Test) })
		value = c.join(c.value(n.Then), c.value(n.Else))
		c.here.idle = idle || (leaves(n.Then) || leaves(n.Else)) && c.isSwitch(n.Test)
		return value
	case *tree.Loop:
		c.condition(n.Test, c.value(n.Test))
		c.judgeBound(n.Test, body{node: n.Body})
		c.value(n.Body)
		c.value(n.Update)
	case *tree.ForOf:
		element, idle := c.iterate(n.Iterable, c.value(n.Iterable)), c.here.idle
		c.store(c.local(n.Element), element)
		c.judgeKeys(n.Iterable, body{node: n.Body}, func(key tree.Node) bool { local, ok := key.(*tree.Local); return ok && local.Binding == n.Element })
		c.here.idle = idle || element.isNever()
		c.value(n.Body)
		c.here.idle = idle
	case *tree.Label:
		return c.join(c.value(n.Body), c.load(c.resultOf(n, nil)))
	case *tree.Jump:
		if value = c.value(n.Value); c.hasPromises {
			c.jumped(n, value)
		}
		c.store(c.resultOf(n.Target, nil), value)
		return shape{}
	case *tree.Throw:
		c.escape(c.value(n.Value))
		return shape{}
	case *tree.Try:
		// A try that calls no tool is there to try out the value, as in try { JSON.parse(r) }.
		idle := c.here.idle
		c.here.idle = idle || n.Catch != nil
		value = c.value(n.Body)
		if n.Catch != nil {
			c.catch(c.local(n.Caught))
			value = c.join(value, c.value(n.Catch))
		}
		c.here.idle = idle
		c.value(n.Finally)
		return value
	default:
		return c.opaque(tree.Children(n))
	}
	return undefined
}

func (c *checker) catch(into *cell) {
	into.caught = true
	c.store(into, anything)
}

// opaque is for a form that may do anything with its operands, and give anything.
func (c *checker) opaque(operands []tree.Node) shape {
	args := c.arguments(operands)
	c.escape(c.anyOf(&args, 0))
	return anything
}

// defineAll gives o the properties of a literal.
func (c *checker) defineAll(o *object, n *tree.Object) shape {
	for _, p := range n.Properties {
		if p.Computed == nil {
			c.define(o, p.Name, c.value(p.Value), p.Value)
			continue
		}
		key := c.value(p.Computed)
		c.asText(p.Computed, key)
		c.set(o, key, c.value(p.Value))
	}
	return o.self()
}

func (c *checker) unary(n *tree.Unary) shape {
	value := c.value(n.Value)
	switch n.Op {
	case tree.Not:
		c.condition(n.Value, value)
		return aBoolean
	case tree.TypeOf:
		c.inspect(n.Value, value)
		return aString
	}
	c.asNumeral(n.Value, value)
	return arithmetic(value, value)
}

// operate gives the shape of a binary operation, whose left side has been walked.
func (c *checker) operate(n tree.Node, op tree.Operator, leftNode tree.Node, left shape, rightNode tree.Node) shape {
	right := c.value(rightNode)
	if choice, ok := n.(*tree.Binary); ok && op.ShortCircuits() {
		c.judgeChoice(choice, right)
	} else if isArithmetic(op) && left.flags&^guessed == isUndefined && c.updates(n, leftNode) && c.unstarted(leftNode, left) {
		return spoiled
	}
	if op.ShortCircuits() && op != tree.And && !left.has(nullish) && left.onlyObjects((*object).isCharted) && (!overlap(left, right) || left.from != nil && right.has(isUnknown)) {
		return left.with(guessed) // as in page ?? [], unless it is a hole in a list
	}
	switch op {
	case tree.And:
		return c.join(shape{flags: left.flags &^ overflowed, texts: left.texts, from: left.from}, right) // An object is never falsy.
	case tree.Or, tree.Coalesce:
		left.flags &^= nullish
		return c.join(left, right)
	case tree.Default:
		left.flags &^= isUndefined | isVoid
		return c.join(left, right)
	case tree.Equal, tree.NotEqual, tree.LooseEqual:
		c.compare(op, leftNode, left, rightNode, right)
		return aBoolean
	case tree.In:
		c.probe(right, left)
		c.pending(rightNode, right, false, "looks for a key in it")
		if isListShape(right) && left.only(isString) && c.elements(right).only(isString) && !c.loopsOverIndexes && !slices.ContainsFunc(left.texts.all(), isProbeOfList) {
			c.report(c.at(rightNode), codeMethod, false, "use includes", "%s, in which `in` looks for an index and not an element", c.is(rightNode, right))
		} else if right.onlyObjects((*object).isCollection) && !left.listed() && !c.here.helper {
			c.report(c.at(rightNode), codeMethod, false, "use has", "%s, in which `in` looks for a property and not an entry", c.is(rightNode, right))
		}
		return aBoolean
	case tree.InstanceOf:
		c.inspect(leftNode, left)
		for _, o := range left.objects.all() {
			o.inspected = true // also a promise
		}
		return aBoolean
	case tree.Add:
		c.asTerm(leftNode, left, right)
		c.asTerm(rightNode, right, left)
		if _, assigns := n.(*tree.Assign); assigns && right.from == nil && right.form() != digits && left.has(isNumber) && right.only(isString) && c.cellOf(leftNode) != nil {
			c.gather(c.cellOf(leftNode), appended)
		}
		if (right.from != nil || right.form() == digits) && left.has(isNumber) && left.has(anyText) {
			c.judgeSum(leftNode, left, rightNode, right)
		} else if right.only(isNumber) {
			c.addToDate(operand{leftNode, left})
		}
		return sum(left, right)
	}
	if (left.flags|right.flags)&inSeconds != 0 && (op.IsOrder() || op == tree.Subtract) {
		c.mixUnits(operand{leftNode, left}, operand{rightNode, right})
	}
	if op.IsOrder() {
		c.asNumber(leftNode, left)
		c.asNumber(rightNode, right)
		c.judgeOrder(op, operand{leftNode, left}, operand{rightNode, right})
		return aBoolean
	}
	c.asOperand(leftNode, left)
	c.asOperand(rightNode, right)
	return arithmetic(left, right)
}

// updates reports whether the operation n is stored where its left side came from.
func (c *checker) updates(n, left tree.Node) bool {
	if _, ok := n.(*tree.Assign); ok {
		return true
	}
	parent, ok := c.parent(n).(*tree.Assign)
	return ok && tree.SamePath(parent.Target, left)
}

// arithmetic gives the shape of what an operator makes of numbers. Of two unknowns it may make a bigint.
func arithmetic(a, b shape) shape {
	if a.has(isUnknown) && b.has(isUnknown) {
		return anything
	}
	return aNumber
}

func sum(a, b shape) (value shape) {
	isText := func(s shape) bool { return s.only(isString) && !s.has(nullish) }
	switch both := a.flags | b.flags; {
	case both == 0 && a.objects == nil && b.objects == nil:
		return value
	case isText(a) || isText(b):
		value = aString
	case both&isUnknown != 0 || a.objects != nil || b.objects != nil:
		value = anything
	case both&isString != 0:
		value = aString.with(isNumber)
	default:
		value = aNumber
	}
	return value.restingOn(a).restingOn(b)
}

func (c *checker) intrinsic(n *tree.Intrinsic) shape {
	switch n.Form {
	case tree.Text:
		for _, part := range n.Args {
			c.asText(part, c.value(part))
		}
		return aString
	case tree.Merge:
		o := c.object(n, nil, js.ObjectKind)
		for _, part := range n.Args {
			c.copyFields(o, part, c.value(part), nil)
		}
		return o.self()
	}
	if tree.HasSpread(n.Args) || len(n.Args) == 0 {
		return c.opaque(n.Args)
	}
	switch n.Form {
	case tree.Omit:
		args, o := c.arguments(n.Args), c.object(n, nil, js.ObjectKind)
		var omitted []string
		for _, key := range n.Args[1:] {
			if name, ok := textOf(key); ok {
				omitted = append(omitted, name)
			} else { // Any field may be the one.
				args.fixed[0].flags |= isUndefined | guessed
			}
		}
		c.copyFields(o, n.Args[0], args.fixed[0], omitted)
		return o.self()
	case tree.Take:
		list := c.arguments(n.Args).fixed[0]
		if element := c.iterate(n.Args[0], list); !list.onlyObjects((*object).isList) {
			return c.container(n, nil, js.ArrayKind, element)
		}
		return list
	case tree.KeysIn:
		value := c.value(n.Args[0])
		c.listsKeys(n.Args[0], value, "for…in")
		c.loopsOverIndexes = c.loopsOverIndexes || isListShape(value)
		return c.container(n, nil, iteratorKind, aString)
	case tree.Class:
		return c.class(n)
	case tree.Accessors:
		return c.accessors(n)
	case tree.Field:
		return c.defineField(n)
	case tree.Private:
		return c.privateKey(n)
	case tree.Named:
		return c.arguments(n.Args).fixed[1]
	case tree.Async:
		inner := c.value(n.Args[0])
		c.store(c.resultOf(n, nil), inner)
		return c.closure(n, &function{wrapped: c.resultOf(n, nil)})
	}
	return c.opaque(n.Args)
}

// textOf gives the value of a string literal.
func textOf(n tree.Node) (string, bool) {
	if literal, ok := n.(*tree.Literal); ok {
		text, isText := literal.Value.(string)
		return text, isText
	}
	return "", false
}
