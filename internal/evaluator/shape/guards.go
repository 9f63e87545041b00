package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// A script that does not know an answer's shape often allows for several. These are the signs of
// that, which excuse a use or make its finding less than sure.

// inspect notes that the script tests the type of n's value. A promise is never among the types it allows for.
func (c *checker) inspect(n tree.Node, value shape) {
	if value.objects != nil || value.has(scalar) {
		c.doubts++
		c.inspected.put(tree.Describe(n))
	}
	c.doubt(value)
}

// doubt notes that the script does not count on the value's shape, so that no finding about it is sure.
func (c *checker) doubt(value shape) {
	if value.from != nil && value.has(scalar) {
		value.from.inspected = true
	}
	for _, o := range value.objects.all() {
		o.inspected = o.inspected || !o.isPromise()
	}
}

// isInspected reports whether the script tests the type of that very variable or field anywhere.
func (c *checker) isInspected(n tree.Node) bool {
	return len(c.inspected.keys) > 0 && c.inspected.has(tree.Describe(n))
}

// inspected reports whether the script may test the value's type, under any name.
func (s shape) inspected() bool {
	return s.has(scalar) && s.from != nil && s.from.inspected || slices.ContainsFunc(s.objects.all(), func(o *object) bool { return o.inspected })
}

// certain reports whether a tool has promised s, and the script does not seem to doubt it.
func (s shape) certain() bool { return s.declared() && !s.inspected() }

// probe notes that the script tests whether a value has a key.
func (c *checker) probe(value, key shape) {
	c.doubt(value)
	for _, o := range value.objects.all() {
		c.doubts++
		o.probed = union(c, o.probed, key.texts)
	}
}

// isProbeOfList reports whether a script that asks a list for that key may be finding out what it has.
func isProbeOfList(key string) bool {
	return key == "length" || isIndex(key) || inherits(js.ArrayKind, key) || suggest.IsComplaint(key) || suggest.IsAnyList(key)
}

func isProbed(value shape, name string) bool {
	return slices.ContainsFunc(value.objects.all(), func(o *object) bool { return slices.Contains(o.probed.all(), name) })
}

func wasTested(value shape, name string) bool {
	return slices.ContainsFunc(value.objects.all(), func(o *object) bool { return slices.Contains(o.tested.all(), name) })
}

// allowsAbsence reports whether the script is ready, here or at another read, for the field n to be absent.
func (c *checker) allowsAbsence(n *tree.Member, base shape, use uses) bool {
	isSibling := func(other tree.Node) bool {
		name, ok := readsFrom(other, n.Object)
		return ok && name != ""
	}
	if use&tested == 0 && !slices.ContainsFunc(c.alternatives(n, false), isSibling) {
		return wasTested(base, n.Name)
	}
	c.doubts++
	for _, o := range base.objects.all() {
		o.tested = union(c, o.tested, setOf(n.Name))
	}
	return true
}

// guard walks a test. If that doubts a value's shape, draws a finding or is a switch, what depends on it may
// be meant for another shape and never run, so nothing there is sure. The caller puts [context.idle] back.
func (c *checker) guard(n tree.Node, walk func() shape) shape {
	doubts := c.doubts + len(c.reports)
	value := walk()
	c.condition(n, value)
	c.here.conditional, c.here.spare = true, c.here.spare || c.here.helper
	c.here.idle = c.here.idle || c.doubts+len(c.reports) > doubts || c.isSwitch(n)
	return value
}

// isSwitch reports whether a test may always go the same way. Any may, unless it is seen to turn on something
// that differs between answers. Only a plan with findings needs to know.
func (c *checker) isSwitch(n tree.Node) bool {
	if c.spend(1); !c.hadReports {
		return false
	}
	switch n := n.(type) {
	case *tree.Variable, *tree.Local, *tree.Member, *tree.Chain:
		value, varies := c.peek(n)
		return !varies || !value.has(nullish|isBoolean|isNumber)
	case *tree.Unary:
		return c.isSwitch(n.Value)
	case *tree.Binary:
		if n.Op.ShortCircuits() {
			return c.isSwitch(n.Left) || c.isSwitch(n.Right) && !isLiteral(n.Right)
		} else if tree.IsNullish(n.Right) {
			value, varies := c.peek(n.Left)
			return !varies || !value.has(nullish)
		}
	}
	return !c.readsAnswer(n)
}

// readsAnswer reports whether n reads a string, a number or a boolean that differs between answers.
func (c *checker) readsAnswer(n tree.Node) bool {
	value, varies := c.peek(n)
	return varies && value.has(scalar) || slices.ContainsFunc(tree.Children(n), c.readsAnswer)
}

// peek gives the shape of a variable or of a path from one, and judges nothing. varies reports that it is a part of
// an answer, or the size of a list that is neither empty nor written out.
func (c *checker) peek(n tree.Node) (value shape, varies bool) {
	switch c.spend(1); n := n.(type) {
	case *tree.Variable, *tree.Local:
		value = c.load(c.cellOf(n))
	case *tree.Chain:
		return c.peek(n.Value)
	case *tree.Member:
		base, _ := c.peek(n.Object)
		if value, _ = c.get(base, n.Name); isCount(n.Name) && value.only(isNumber) {
			return value, base.from != nil || base.onlyObjects(func(o *object) bool { return o.items == nil && !c.contents(o).isNever() })
		}
	}
	return value, value.from != nil
}

func isLiteral(n tree.Node) bool {
	_, ok := n.(*tree.Literal)
	return ok
}

// leaves reports whether a statement ends in a jump, so that what follows it depends on its test too. A throw
// does not count, since no script means to take it every time.
func leaves(n tree.Node) bool {
	switch n := n.(type) {
	case *tree.Jump:
		return true
	case *tree.Block:
		return len(n.Statements) > 0 && leaves(n.Statements[len(n.Statements)-1])
	}
	return false
}

// stepLeaves is [leaves] for a step.
func stepLeaves(s *graph.Step) bool {
	returns := func(s *graph.Step) bool { return s.Verb == graph.Return && !s.Throw }
	return returns(s) || s.Verb != graph.Routine && slices.ContainsFunc(s.Blocks(), func(b *graph.Block) bool {
		return b != nil && len(b.Steps) > 0 && returns(b.Steps[len(b.Steps)-1])
	})
}

// parent gives the node around n, which is on the path or just below its end. It gives nil for a whole expression.
func (c *checker) parent(n tree.Node) tree.Node {
	if len(c.path) == 0 {
		return nil
	}
	for i := len(c.path) - 1; i > 0 && c.path[i] != nil; i-- {
		if c.spend(1); c.path[i] == n {
			return c.path[i-1]
		}
	}
	return c.path[len(c.path)-1]
}

// uses says what a script does with a value.
type uses uint8

const (
	// tested allows for undefined, and needed throws on it, or makes NaN or "undefined" of it.
	tested uses = 1 << iota
	needed
	asList
	// handed gives it to a function or a list, which may do anything.
	handed
	// compared sets it against a string that is written out.
	compared
	// optional is a use that goes well for undefined too, though it is no test for that.
	optional
	// followed marks a variable whose uses are gathered.
	followed
	// appended marks a variable to which the script adds text of its own.
	appended
)

// gather adds to the uses of a variable, and gives them all.
func (c *checker) gather(held *cell, use uses) uses {
	c.stale, held.uses = c.stale || use&^held.uses != 0, held.uses|use
	return held.uses
}

// usesOf says what the script does with the value of n. With follow, that includes what it does with a variable that is given it.
func (c *checker) usesOf(n tree.Node, follow bool) (use uses) {
	if c.isTested(n) {
		use = tested
	}
	var held *cell
	switch parent := c.parent(n).(type) {
	case nil:
		if s := c.here.step; s != nil && s.Each != nil && s.Each.Root == n {
			use |= needed | asList
		} else if s != nil && s.Verb == graph.Let && s.Value.Root == n {
			held = c.variable(s.Var)
		}
	case *tree.Let:
		held = c.local(parent.Binding)
	case *tree.Assign:
		held = c.cellOf(parent.Target)
	case *tree.Chain:
		use |= c.usesOf(parent, follow)
	case *tree.Binary:
		if isArithmetic(parent.Op) {
			use |= needed
		} else if _, isText := textOf(parent.Right); isText && isEquality(parent.Op) {
			use |= compared
		} else if parent.Op == tree.Greater && isNumeral(parent.Right, 0) { // as for a count that is left out when it is 0
			use |= optional
		} else if parent.Op.ShortCircuits() && parent.Op != tree.And {
			use |= c.usesOf(parent, follow)
			if _, orNone := parent.Right.(*tree.Array); orNone && parent.Left == n {
				use |= asList
			}
		}
	case *tree.Intrinsic:
		if parent.Form == tree.Text {
			use |= needed
		}
	case *tree.ForOf:
		if parent.Iterable == n {
			use |= needed | asList
		}
	case *tree.Spread:
		use |= needed | asList
	case *tree.Member:
		if parent.Object == n && !parent.Optional {
			use |= needed
		}
		if parent.Object == n && isListMethod(parent.Name) {
			use |= asList
		}
	case *tree.Call:
		use |= handed
	case *tree.MethodCall:
		if parent.Method.Name != "log" && parent.Method.Name != "push" {
			use |= handed
		}
	case *tree.Array:
		if c.usesOf(parent, follow)&(needed|handed) != 0 { // as in [a.id, a.key].find(Boolean)
			use |= handed
		}
	}
	if held != nil && follow {
		use |= c.gather(held, followed)
	}
	return use
}

func isListMethod(name string) bool {
	return js.ArrayKind.Methods[name] != nil && js.StringKind.Methods[name] == nil
}

// isTested reports whether the script allows for the value of n to be undefined.
func (c *checker) isTested(n tree.Node) bool {
	switch parent := c.parent(n).(type) {
	case nil:
		s := c.here.step
		return s != nil && (s.If != nil && s.If.Root == n || s.While != nil && s.While.Root == n)
	case *tree.Chain:
		return c.isTested(parent)
	case *tree.Unary:
		return parent.Op == tree.Not || parent.Op == tree.TypeOf
	case *tree.If:
		return parent.Test == n
	case *tree.Loop:
		return parent.Test == n
	case *tree.Member:
		return parent.Optional && parent.Object == n
	case *tree.Binary:
		if parent.Op.ShortCircuits() {
			return parent.Left == n || c.isTested(parent)
		}
		return tree.IsNullish(parent.Left) || tree.IsNullish(parent.Right) || isEquality(parent.Op) && parent.Op != tree.LooseEqual && (isFlag(parent.Left) || isFlag(parent.Right))
	case *tree.MethodCall:
		return parent.Method.Name == "isArray"
	case *tree.Function:
		return c.here.predicate
	}
	return false
}

func isEquality(op tree.Operator) bool {
	return op == tree.Equal || op == tree.NotEqual || op == tree.LooseEqual
}

func isComparedWithUndefined(n tree.Node) bool {
	b, ok := n.(*tree.Binary)
	return ok && isEquality(b.Op) && (tree.IsNullish(b.Left) || tree.IsNullish(b.Right))
}

func isFlag(n tree.Node) bool {
	literal, ok := n.(*tree.Literal)
	return ok && js.TypeOf(literal.Value) == "boolean"
}
