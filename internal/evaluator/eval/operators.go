package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An operation is a binary operator that evaluates both sides.
type operation func(r *js.Realm, a, b js.Value) js.Value

func arithmetic(op func(x, y float64) float64, onBigInts js.BigOperator) operation {
	return func(r *js.Realm, a, b js.Value) js.Value {
		if x, y, ok := numbers(a, b); ok {
			return js.Number(op(x, y))
		}
		return r.Arithmetic(a, b, op, onBigInts)
	}
}

func numbers(a, b js.Value) (x, y float64, ok bool) {
	x, left := a.(float64)
	y, right := b.(float64)
	return x, y, left && right
}

// subtract and multiply are [arithmetic] without its second call, since they are the most used.
func subtract(r *js.Realm, a, b js.Value) js.Value {
	if x, y, ok := numbers(a, b); ok {
		return js.Number(x - y)
	}
	return r.Arithmetic(a, b, func(x, y float64) float64 { return x - y }, js.BigSubtract)
}

func multiply(r *js.Realm, a, b js.Value) js.Value {
	if x, y, ok := numbers(a, b); ok {
		return js.Number(x * y)
	}
	return r.Arithmetic(a, b, func(x, y float64) float64 { return x * y }, js.BigMultiply)
}

func bitwise(op func(x int32, y uint32) int, onBigInts js.BigOperator) operation {
	onNumbers := func(x, y float64) float64 { return float64(op(int32(js.ToUint32(x)), js.ToUint32(y))) }
	return func(r *js.Realm, a, b js.Value) js.Value {
		if x, y, ok := numbers(a, b); ok {
			return js.Int(op(int32(js.ToUint32(x)), js.ToUint32(y)))
		}
		return r.Arithmetic(a, b, onNumbers, onBigInts)
	}
}

func comparison(less, equal, greater bool) operation {
	return func(r *js.Realm, a, b js.Value) js.Value {
		if x, ok := a.(float64); ok {
			if y, ok := b.(float64); ok {
				return less && x < y || equal && x == y || greater && x > y
			}
		}
		order, ok := r.Compare(a, b)
		return ok && (less && order < 0 || equal && order == 0 || greater && order > 0)
	}
}

// An operator either applies to both sides, or stops at a left side for which stops is true.
type operator struct {
	apply operation
	stops func(js.Value) bool
}

//tree:covers Operator
var operators = [...]operator{
	tree.Add:            {apply: (*js.Realm).Add},
	tree.Subtract:       {apply: subtract},
	tree.Multiply:       {apply: multiply},
	tree.Divide:         {apply: arithmetic(func(x, y float64) float64 { return x / y }, js.BigDivide)},
	tree.Remainder:      {apply: arithmetic(js.Remainder, js.BigRemainder)},
	tree.Power:          {apply: arithmetic(js.Power, js.BigPower)},
	tree.Less:           {apply: comparison(true, false, false)},
	tree.LessOrEqual:    {apply: comparison(true, true, false)},
	tree.Greater:        {apply: comparison(false, false, true)},
	tree.GreaterOrEqual: {apply: comparison(false, true, true)},
	tree.Equal:          {apply: func(r *js.Realm, a, b js.Value) js.Value { return r.StrictEqual(a, b) }},
	tree.NotEqual:       {apply: func(r *js.Realm, a, b js.Value) js.Value { return !r.StrictEqual(a, b) }},
	tree.LooseEqual:     {apply: func(r *js.Realm, a, b js.Value) js.Value { return r.LooseEqual(a, b) }},
	tree.In:             {apply: func(r *js.Realm, a, b js.Value) js.Value { return r.In(a, b) }},
	tree.InstanceOf:     {apply: func(r *js.Realm, a, b js.Value) js.Value { return r.InstanceOf(a, b) }},
	tree.BitAnd:         {apply: bitwise(func(x int32, y uint32) int { return int(x & int32(y)) }, js.BigAnd)},
	tree.BitOr:          {apply: bitwise(func(x int32, y uint32) int { return int(x | int32(y)) }, js.BigOr)},
	tree.BitXor:         {apply: bitwise(func(x int32, y uint32) int { return int(x ^ int32(y)) }, js.BigXor)},
	tree.ShiftLeft:      {apply: bitwise(func(x int32, y uint32) int { return int(x << (y & 31)) }, js.BigShiftLeft)},
	tree.ShiftRight:     {apply: bitwise(func(x int32, y uint32) int { return int(x >> (y & 31)) }, js.BigShiftRight)},
	tree.ShiftUnsigned:  {apply: bitwise(func(x int32, y uint32) int { return int(uint32(x) >> (y & 31)) }, js.BigShiftUnsigned)},

	tree.And:      {stops: func(v js.Value) bool { return !truthy(v) }},
	tree.Or:       {stops: truthy},
	tree.Coalesce: {stops: func(v js.Value) bool { return !js.IsNullish(v) }},
	tree.Default:  {stops: func(v js.Value) bool { return !js.IsUndefined(v) }},
}

// truthy is js.Truthy, with the common case short enough to be inlined.
func truthy(v js.Value) bool {
	if b, ok := v.(bool); ok {
		return b
	}
	return js.Truthy(v)
}

// watchOrder tells the watcher of a comparison whose sides are not both numbers.
func (f *frame) watchOrder(n *tree.Binary, x, y, holds js.Value) {
	if f.evaluator.Watcher != nil && (x == nil || y == nil || js.IsObject(x) != js.IsObject(y) || startsWithDigit(x) && startsWithDigit(y)) {
		f.evaluator.Watcher.Ordered(n, x, y, truthy(holds))
	}
}

// watchSum tells the watcher of a sum whose sides are not both numbers.
func (f *frame) watchSum(left, right tree.Node, x, y js.Value) {
	if _, isNumber := y.(float64); isNumber {
		right, x, y = left, y, x
	}
	if _, isNumber := x.(float64); isNumber && startsWithDigit(y) && f.evaluator.Watcher != nil {
		f.evaluator.Watcher.Joined(right, y.(string))
	}
}

// watchUnits tells the watcher of two numbers of which one may be a time in seconds, and the other one in milliseconds.
func (f *frame) watchUnits(n *tree.Binary, a, b float64) {
	if f.evaluator.Watcher != nil && IsInSeconds(min(a, b)) && IsInSeconds(max(a, b)/1000) {
		f.evaluator.Watcher.MixedUnits(n, a, b)
	}
}

// watched compiles a sum, a difference, or a comparison such as a < b.
func (c *compiler) watched(n *tree.Binary) operand {
	left, right, apply := c.operand(n.Left), c.operand(n.Right), operators[n.Op].apply
	return func(f *frame) js.Value {
		x, y := f.sides(left, right)
		f.r.Line = n.Line
		result := apply(f.r, x, y)
		if a, b, areNumbers := numbers(x, y); areNumbers {
			if a >= minSeconds && b >= minSeconds && n.Op != tree.Add {
				f.watchUnits(n, a, b)
			}
			return result
		}
		if n.Op == tree.Add {
			f.watchSum(n.Left, n.Right, x, y)
		} else if n.Op.IsOrder() {
			f.watchOrder(n, x, y, result)
		}
		return result
	}
}

// sides evaluates those of an operator. The first is held meanwhile, unless it takes no memory.
func (f *frame) sides(left, right operand) (x, y js.Value) {
	x = left(f)
	if _, isNumber := x.(float64); isNumber {
		return x, right(f)
	}
	return x, right.after(f, x)
}

// startsAlike reports whether two texts have the same first two letters, in either case.
func startsAlike(a, b string) bool {
	const lower = 'a' - 'A'
	return len(a) > 1 && len(b) > 1 && a[0]|lower == b[0]|lower && a[1]|lower == b[1]|lower && a[0] >= 'A'
}

func startsWithDigit(v js.Value) bool {
	text, _ := v.(string)
	return text != "" && '0' <= text[0] && text[0] <= '9'
}

func (c *compiler) binary(n *tree.Binary) operand {
	if n.Op.IsOrder() || n.Op == tree.Add || n.Op == tree.Subtract {
		return c.watched(n)
	}
	left, apply, stops, line := c.operand(n.Left), operators[n.Op].apply, operators[n.Op].stops, n.Line
	if literal, ok := n.Right.(*tree.Literal); ok && apply != nil {
		y := literal.Value
		if written, isText := y.(string); isText && (n.Op == tree.Equal || n.Op == tree.NotEqual) {
			return func(f *frame) js.Value {
				x := left(f)
				if text, ok := x.(string); ok && startsAlike(text, written) && text != written && f.evaluator.Watcher != nil {
					f.evaluator.Watcher.Alike(n, text, written)
				} else if object, ok := x.(*js.Object); ok && f.evaluator.Watcher != nil {
					f.evaluator.Watcher.Unlike(n, object)
				}
				f.r.Line = line
				return apply(f.r, x, y)
			}
		}
		return func(f *frame) js.Value {
			x := left(f)
			f.r.Line = line
			return apply(f.r, x, y)
		}
	}
	right := c.operand(n.Right)
	if stops != nil {
		return func(f *frame) js.Value {
			if value := left(f); stops(value) {
				return value
			}
			return right(f)
		}
	}
	return func(f *frame) js.Value {
		x, y := f.sides(left, right)
		f.r.Line = line
		return apply(f.r, x, y)
	}
}

//tree:covers UnaryOperator
func unary(op tree.UnaryOperator, value operand) operand {
	switch op {
	case tree.Not:
		return func(f *frame) js.Value { return !truthy(value(f)) }
	case tree.Negate:
		return func(f *frame) js.Value { return f.r.Negate(value(f)) }
	case tree.Plus:
		return func(f *frame) js.Value { return plus(f.r, value(f)) }
	case tree.BitNot:
		return func(f *frame) js.Value { return f.r.BitNot(value(f)) }
	case tree.TypeOf:
		return func(f *frame) js.Value { return js.TypeOf(value(f)) }
	}
	return nil
}

// plus is unary plus. It passes a large integer along with its digits.
func plus(r *js.Realm, v js.Value) js.Value {
	switch v.(type) {
	case float64, *js.Exact:
		return v
	}
	return js.Number(r.ToNumber(v))
}
