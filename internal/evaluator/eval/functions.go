package eval

import (
	"slices"
	"sync"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A capture says where a new closure finds a variable in the frame that makes it.
type capture struct {
	*tree.Binding
	// inherited is the index among that frame's own captures, or -1 for one of its slots.
	inherited int
}

// capture gives the index of an outer function's binding among those that this function captures.
func (c *code) capture(b *tree.Binding) int {
	if i := slices.IndexFunc(c.captures, func(from capture) bool { return from.Binding == b }); i >= 0 {
		return i
	}
	inherited := -1
	if b.Owner != c.outer.Function {
		inherited = c.outer.capture(b)
	}
	c.captures = append(c.captures, capture{b, inherited})
	return len(c.captures) - 1
}

// A code is a compiled function.
type code struct {
	*tree.Function
	outer    *code
	captures []capture
	run      operand
	cost     int
	sortKeys []js.SortKey
	// foresee takes the place of run in a realm with foresight.
	foreseeOnce sync.Once
	foresee     operand
}

// topLevel is the code of what is in no function, and so captures nothing.
var topLevel code

func (c *compiler) closure(n *tree.Function) operand {
	compiled := &code{Function: n, outer: c.code, cost: costOf(n.Size), sortKeys: sortKeys(n, n.Body)}
	compiled.run, _ = (&compiler{code: compiled}).within(n, n.Body)
	return compiled.instantiate
}

// sortKeys reads body as differences between fn's two parameters, or between the same property of
// each, joined by ||. It gives nil for anything else.
func sortKeys(fn *tree.Function, body tree.Node) []js.SortKey {
	n, ok := body.(*tree.Binary)
	if !ok || len(fn.Params) != 2 {
		return nil
	}
	if n.Op == tree.Or {
		if first, rest := sortKeys(fn, n.Left), sortKeys(fn, n.Right); first != nil && rest != nil {
			return append(first, rest...)
		}
	}
	var key js.SortKey
	left, right := n.Left, n.Right
	if a, ok := left.(*tree.Member); ok && a.Computed == nil {
		if b, ok := right.(*tree.Member); ok && a.Key == b.Key {
			left, right, key.Property = a.Object, b.Object, &js.Property{Key: a.Name}
		}
	}
	is := func(n tree.Node, param int) bool {
		local, ok := n.(*tree.Local)
		return ok && local.Binding == fn.Params[param]
	}
	if key.Descending = is(left, 1) && is(right, 0); n.Op == tree.Subtract && (key.Descending || is(left, 0) && is(right, 1)) {
		return []js.SortKey{key}
	}
	return nil
}

// A closure is a function that a script has made, with the variables that it can see.
type closure struct {
	code     *code
	captured []*cell
	env      *Env
	function js.Function
}

func (c *code) instantiate(maker *frame) js.Value {
	maker.r.Alloc(js.FunctionSize + js.SlotSize*len(c.captures))
	made := &closure{code: c, captured: make([]*cell, len(c.captures)), env: maker.env}
	for i, from := range c.captures {
		if from.inherited < 0 {
			made.captured[i] = maker.capture(from.Index)
		} else {
			made.captured[i] = maker.captured[from.inherited]
		}
	}
	evaluator, fn := maker.evaluator, &made.function
	fn.Holds, fn.SortKeys = made, c.sortKeys
	fn.Call = func(r *js.Realm, this js.Value, args js.Args) js.Value {
		r.Work(c.cost)
		line := r.Line
		f := evaluator.enter(c.Bindings)
		f.env, f.captured = made.env, made.captured
		mark := r.Hold(f)
		c.bind(f, this, args)
		run := c.run
		if r.Foresight != nil {
			run = c.foreseeing()
		}
		result := run(f)
		r.Release(mark)
		r.Leave()
		r.Line = line
		return result
	}
	if fn.Arity = len(c.Params); c.Rest == nil {
		fn.Params = max(1, len(c.Params))
	}
	return fn
}

func (c *code) bind(f *frame, this js.Value, args js.Args) {
	slot := len(c.Params)
	for i := range slot {
		f.slots[i] = args.At(i)
	}
	if c.This != nil {
		f.slots[slot] = this
		slot++
	}
	if c.Rest != nil {
		f.slots[slot] = f.r.NewArray(slices.Clone(args.From(len(c.Params))))
		slot++
	}
	if slot < len(f.slots) {
		clear(f.slots[slot:]) // They hold what an earlier call left.
	}
}
