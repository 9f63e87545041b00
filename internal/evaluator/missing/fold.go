package missing

import (
	"cmp"
	"math"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Read is that of a field which its object lacks.
type Read struct {
	*tree.Member
	// Lacks reports whether the same object lacks another field too.
	Lacks func(name string) bool
}

// A result is as much as is known of a value.
type result struct {
	// value is there if exact is set. Otherwise only its truth may be known.
	value        js.Value
	exact, known bool
	truth        bool
	// rests reports that the read has a part in it.
	rests bool
}

func exactly(v js.Value, rests bool) result {
	return result{value: v, exact: true, known: true, truth: js.Truthy(v), rests: rests}
}

// isNothing reports whether the value is null, undefined or NaN.
func (r result) isNothing() bool {
	number, _ := r.value.(float64)
	return r.exact && (js.IsNullish(r.value) || math.IsNaN(number))
}

func (r result) isFalse() bool { return r.known && !r.truth }

// differsFrom reports whether the read decides r, and other, which is for another value of it, need not have the same truth.
func (r result) differsFrom(other result) bool {
	return r.known && r.rests && (!other.known || other.truth != r.truth)
}

// A folder works out expressions for one value of a read.
type folder struct {
	*Script
	read  Read
	value js.Value
	// uncounted leaves the test of a counter out of an && or an ||, as in !r.ok && tries < 3.
	uncounted bool
}

func (s *Script) with(read Read, value js.Value) *folder {
	return &folder{Script: s, read: read, value: value}
}

// all works out whether every one of the tests holds.
func (f *folder) all(tests []Test, depth int) result {
	holds := exactly(true, false)
	for _, test := range tests {
		value := f.fold(test.Node, depth)
		holds = operate(tree.And, holds, result{known: value.known, truth: value.truth == test.Is, rests: value.rests})
	}
	return holds
}

func (f *folder) fold(n tree.Node, depth int) result {
	if f.left--; f.left < 0 {
		return result{}
	}
	switch n := n.(type) {
	case *tree.Literal:
		return exactly(n.Value, false)
	case *tree.Chain:
		return f.fold(n.Value, depth)
	case *tree.Member:
		return f.member(n, depth)
	case *tree.Variable, *tree.Local:
		return f.held(n, depth)
	case *tree.Unary:
		switch v := f.fold(n.Value, depth); {
		case n.Op == tree.Not && v.known:
			return exactly(!v.truth, v.rests)
		case n.Op == tree.TypeOf && v.exact:
			return exactly(js.TypeOf(v.value), v.rests)
		}
	case *tree.Call:
		if !isBoolean(n) {
			break
		}
		if v := f.fold(n.Args[0], depth); v.known {
			return exactly(v.truth, v.rests)
		}
	case *tree.If:
		if test := f.fold(n.Test, depth); test.known && test.truth {
			return f.fold(n.Then, depth).after(test)
		} else if test.known {
			return f.fold(n.Else, depth).after(test)
		}
	case *tree.Binary:
		if f.uncounted && (n.Op == tree.And || n.Op == tree.Or) {
			if f.testsCounter(n.Right) {
				return f.fold(n.Left, depth)
			} else if f.testsCounter(n.Left) {
				return f.fold(n.Right, depth)
			}
		}
		return operate(n.Op, f.fold(n.Left, depth), f.fold(n.Right, depth))
	}
	return result{}
}

// testsCounter reports whether n holds a variable that the script counts up or down to a limit.
func (s *Script) testsCounter(n tree.Node) bool {
	test, ok := n.(*tree.Binary)
	return ok && (test.Op.IsOrder() || test.Op == tree.Equal && !isZero(test.Right)) && slices.ContainsFunc([]tree.Node{test.Left, test.Right}, func(side tree.Node) bool {
		h, named := holderOf(cmp.Or(TargetOf(side), side))
		return named && slices.ContainsFunc(few(s.variable(h).changes), func(change tree.Node) bool {
			assign, assigns := change.(*tree.Assign)
			return !assigns || assign.Op == tree.Add || assign.Op == tree.Subtract
		})
	})
}

func isZero(n tree.Node) bool {
	literal, ok := n.(*tree.Literal)
	return ok && literal.Value == 0.0
}

// after gives r as what a test led to.
func (r result) after(test result) result {
	r.rests = r.rests || test.rests
	return r
}

func (f *folder) member(n *tree.Member, depth int) result {
	if n == f.read.Member || n.Computed == nil && tree.SamePath(n.Object, f.read.Object) {
		if n.Name == f.read.Name {
			return exactly(f.value, true)
		} else if f.read.Lacks(n.Name) {
			return exactly(js.Undefined, false)
		}
	}
	if object := f.fold(n.Object, depth); object.exact && js.IsNullish(object.value) { // It is skipped, or else it throws.
		return exactly(js.Undefined, object.rests)
	}
	return result{}
}

// held gives what a variable has once the read has had its effect, if all that it may then be given agrees.
func (f *folder) held(n tree.Node, depth int) (held result) {
	h, _ := holderOf(n)
	v := f.variables[h]
	if v == nil || depth == mostDepth || len(v.changes) > mostUses {
		return result{}
	}
	var values []result
	keepsFirst := true
	for _, change := range v.changes {
		reached := f.all(f.guards(change), depth+1)
		if reached.isFalse() {
			continue
		}
		assign, ok := change.(*tree.Assign)
		if !ok {
			return result{}
		}
		value := f.fold(assign.Value, depth+1)
		if assign.Op != 0 {
			value = operate(assign.Op, result{}, value)
		}
		values = append(values, value.after(reached))
		keepsFirst = keepsFirst && (!reached.known || !value.rests && !reached.rests)
	}
	if keepsFirst {
		values = append(values, f.fold(v.first, depth+1))
	}
	for i, value := range values {
		if i > 0 && (value.known != held.known || value.truth != held.truth) {
			return result{}
		}
		value.exact = value.exact && (i == 0 || held.exact && held.value == value.value)
		held = value.after(held)
	}
	return held
}

func operate(op tree.Operator, a, b result) result {
	rests := a.rests || b.rests
	isUndefined := func(r result) bool { return r.isNothing() && r.value != nil }
	switch op {
	case tree.And, tree.Or:
		decides := op == tree.Or
		switch {
		case a.known && a.truth == decides:
			return a
		case a.known:
			return b.after(a)
		case b.known && b.truth == decides:
			return result{known: true, truth: decides, rests: b.rests}
		}
	case tree.Coalesce, tree.Default:
		if a.exact && (js.IsUndefined(a.value) || op == tree.Coalesce && a.value == nil) {
			return b.after(a)
		} else if a.exact || a.known && a.truth {
			return a
		}
	case tree.Equal, tree.NotEqual:
		if a.exact && b.exact {
			return exactly(a.value == b.value == (op == tree.Equal), rests)
		}
	case tree.LooseEqual:
		if a.exact && b.exact && (js.IsNullish(a.value) || js.IsNullish(b.value) || js.TypeOf(a.value) == js.TypeOf(b.value)) {
			return exactly(a.value == b.value || js.IsNullish(a.value) && js.IsNullish(b.value), rests)
		}
	case tree.Less, tree.LessOrEqual, tree.Greater, tree.GreaterOrEqual:
		x, isNumber := a.value.(float64)
		if y, ok := b.value.(float64); isUndefined(a) || isUndefined(b) {
			return exactly(false, rests)
		} else if ok && isNumber && a.exact && b.exact {
			return exactly(x < y && op <= tree.LessOrEqual || x > y && op >= tree.Greater || x == y && (op == tree.LessOrEqual || op == tree.GreaterOrEqual), rests)
		}
	case tree.Add, tree.Subtract, tree.Multiply, tree.Divide: // A sum may be a text, which is no better.
		if isUndefined(a) || isUndefined(b) {
			return exactly(math.NaN(), rests)
		}
	}
	return result{}
}
