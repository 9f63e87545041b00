// Package eval runs resolved expressions with JavaScript's meaning, metered.
//
// Each node of an expression (package tree) is compiled to a Go closure, an operand, that calls
// those of its children and goes straight to package js. spec/expressions.md gives the meanings.
package eval

import (
	"fmt"
	"sync"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An Expr is an expression that can run. It is compiled when it first does, and runs may share it.
type Expr struct {
	tree.Expr
	once sync.Once
	run  operand
	// foresee takes the place of run in a realm with foresight.
	foreseeOnce sync.Once
	foresee     operand
}

func (x *Expr) compile() { x.run = (&compiler{code: &topLevel}).operand(x.Root) }

// A compiler compiles one function, or the part of an expression that is in none.
type compiler struct {
	// code is all that an operand may keep of it, so that a compiler need not be allocated.
	code *code
	// targets holds what a jump could leave from here, innermost last.
	targets []tree.Node
	// foresight is set for the operands of a realm with foresight.
	foresight bool
	// depth counts the nodes around the one being compiled.
	depth int
}

func (c *compiler) operand(n tree.Node) operand {
	c.depth++
	return c.ascend(c.node(n))
}

// ascend undoes c.depth++. So many levels of nesting count as one call toward the realm's bound on
// depth, or else a recursion through a deep expression would overflow the Go stack.
func (c *compiler) ascend(op operand) operand {
	const levelsPerCall = 32
	if c.depth--; (c.depth+1)%levelsPerCall != 0 {
		return op
	}
	return func(f *frame) js.Value {
		f.r.Enter()
		value := op(f)
		f.r.Leave()
		return value
	}
}

//tree:covers Node
func (c *compiler) node(n tree.Node) operand {
	if c.foresight {
		if op := c.foresee(n); op != nil {
			return op
		}
	}
	switch n := n.(type) {
	case nil, *tree.Unset:
		return func(*frame) js.Value { return js.Undefined }
	case *tree.Literal:
		return constant(n.Value)
	case *tree.Global:
		return constant(n.Value)
	case *tree.Variable:
		return readVariable(n)
	case *tree.Local:
		return c.readLocal(n)
	case *tree.Array:
		return c.array(n)
	case *tree.Spread:
		value, code := c.operand(n.Value), c.code
		return func(f *frame) js.Value { return peeker{f.env, code, f}.iterable(f.r, value(f), n.Value, n.Line) }
	case *tree.Object:
		return c.object(n)
	case *tree.RegExp:
		return func(f *frame) js.Value { return f.r.NewRegExp(n.Pattern) }
	case *tree.Function:
		return c.closure(n)
	case *tree.Unary:
		return unary(n.Op, c.operand(n.Value))
	case *tree.Binary:
		return c.binary(n)
	case *tree.Member, *tree.MethodCall:
		return c.link(n).value
	case *tree.Chain:
		return c.chain(n)
	case *tree.Call:
		return c.call(n)
	case *tree.Intrinsic:
		return c.intrinsic(n)
	case *tree.Assign:
		return c.assign(n)
	case *tree.Increment:
		return c.increment(n)
	case *tree.Delete:
		return c.delete(n)
	case *tree.Renew:
		return renew(n.Index)
	case *tree.Block:
		return sequence(n, c.operands(n.Statements))
	case *tree.Let:
		return c.let(n)
	case *tree.If:
		test, then, otherwise := c.operand(n.Test), c.operand(n.Then), c.operand(n.Else)
		return func(f *frame) js.Value {
			if truthy(test(f)) {
				return then(f)
			}
			return otherwise(f)
		}
	case *tree.Loop:
		return c.loop(n)
	case *tree.ForOf:
		return c.forOf(n)
	case *tree.Label:
		return c.label(n)
	case *tree.Jump:
		return c.jump(n)
	case *tree.Throw:
		value := c.operand(n.Value)
		return func(f *frame) js.Value {
			thrown := value(f)
			f.r.Line = n.Line
			panic(f.r.Throw(thrown))
		}
	case *tree.Try:
		return tryOf(n, c.operand(n.Body), c.operand(n.Catch), c.operand(n.Finally))
	}
	panic(fmt.Sprintf("eval: cannot compile a %T", n))
}

func (c *compiler) operands(nodes []tree.Node) []operand {
	compiled := make([]operand, len(nodes))
	for i, n := range nodes {
		compiled[i] = c.operand(n)
	}
	return compiled
}

func constant(v js.Value) operand { return func(*frame) js.Value { return v } }

// costOf gives what the meter charges for one call or pass of code of that size.
func costOf(size int) int {
	const overhead, nodesPerOperation = 4, 4
	return overhead + size/nodesPerOperation
}
