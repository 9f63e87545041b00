package lang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
)

// A generator is turned inside out. It becomes a plain function with one more parameter, visit,
// which it calls at each yield, and the loop over it becomes that argument. A visit that gives
// true makes the generator return, as a loop that is left early does.
//
// Neither function is async, though either may hold an await. Both are then inlined, and the await
// suspends the code around the loop, as it does in JavaScript.

// A generator is what a generator function has besides its body.
type generator struct {
	async bool
	visit *binding
	// loops counts the uses of its variable that were turned inside out. It may have no other.
	loops int
}

// declareGenerator marks b as a generator, if that is what value is.
func (r *resolver) declareGenerator(b *binding, value ast.Expression) {
	e, ok := value.(*ast.FunctionLiteral)
	if !ok || !e.Generator {
		return
	}
	if b.yields = r.sequences; b.yields {
		return
	}
	b.generator = &generator{async: e.Async}
	r.generators[e] = b.generator
	r.afterwards = append(r.afterwards, func() {
		if b.uses > b.generator.loops {
			r.needSequences(e.Function)
		}
	})
}

// generatorOf gives the generator that n calls, or nil.
func generatorOf(n *node) *generator {
	if n.kind != kindCall || n.optional || n.kids[0].kind != kindRef || slices.ContainsFunc(n.kids, (*node).isSpread) {
		return nil
	}
	return n.kids[0].binding.generator
}

// yieldValue resolves a yield of a generator that is a value. [machine] rewrites it.
func (r *resolver) yieldValue(e *ast.YieldExpression) *node {
	f, value := r.function.owner(), undefined(e.Yield)
	if e.Argument != nil {
		value = r.expression(e.Argument)
	}
	switch {
	case !r.sequences || f.generator == nil:
		return r.needSequences(e.Yield)
	case f.cleaning > 0:
		return r.refuse(e.Yield, codeGenerator, "yield on each way out instead: after the try statement, before each return in it, and in a catch that throws again", "a yield in a finally block is not supported")
	case e.Delegate:
		return r.form(e.Yield, "yield*", r.iteratorOf(asSequence(value), f.generator.async))
	case f.generator.async:
		value = r.branch(kindAwait, e.Yield, "", value)
	}
	return r.form(e.Yield, "yield", value)
}

// yield resolves a yield that is a statement of its own.
func (r *resolver) yield(e *ast.YieldExpression) *node {
	f := r.function.owner()
	if f.cleaning > 0 {
		return r.yieldValue(e)
	}
	value, g := undefined(e.Yield), f.generator
	if e.Argument != nil {
		value = r.expression(e.Argument)
	}
	give := func(value *node) *node {
		if g.async {
			value = r.branch(kindAwait, e.Yield, "", value)
		}
		return r.onlyIf(r.call(e.Yield, r.use(e.Yield, g.visit), []*node{value}), r.leave(e.Yield, absent))
	}
	if !e.Delegate {
		return give(value)
	}
	return r.each(e.Yield, asSequence(value), g.async, &target{loop: true}, func(element *binding) *node {
		r.open()
		return r.close(e.Yield, give(r.use(e.Yield, element)))
	})
}

// yielding resolves a statement that is a yield, or a choice between such. It gives nil for any other.
func (r *resolver) yielding(e ast.Expression) *node {
	if g := r.function.owner().generator; g == nil || g.visit == nil || !endsInYield(e) {
		return nil
	}
	arm := func(e ast.Expression) *node {
		return r.block(e.Idx0(), []ast.Statement{&ast.ExpressionStatement{Expression: e}})
	}
	switch e := e.(type) {
	case *ast.ConditionalExpression:
		return r.branch(kindIf, e.Idx0(), "", r.expression(e.Test), arm(e.Consequent), arm(e.Alternate))
	case *ast.BinaryExpression:
		return r.branch(kindIf, e.Idx0(), "", r.expression(e.Left), arm(e.Right))
	}
	return r.yield(e.(*ast.YieldExpression))
}

func endsInYield(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.ConditionalExpression:
		return endsInYield(e.Consequent) || endsInYield(e.Alternate)
	case *ast.BinaryExpression:
		return e.Operator == token.LOGICAL_AND && endsInYield(e.Right)
	}
	_, ok := e.(*ast.YieldExpression)
	return ok
}

// onlyIf gives `if (test) statement`.
func (r *resolver) onlyIf(test, statement *node) *node {
	r.open()
	return r.branch(kindIf, statement.at, "", test, r.close(statement.at, statement))
}

// each gives a loop over list, which may be the call of a generator. body gives a block.
func (r *resolver) each(at file.Idx, list *node, awaits bool, t *target, body func(element *binding) *node) *node {
	if generatorOf(list) != nil {
		return r.overGenerator(at, list, awaits, t, body)
	}
	n := &node{kind: kindForOf, at: at, target: t, scope: r.open()}
	n.binding = r.add(r.scope, "")
	n.kids = []*node{list, body(n.binding)}
	r.scope = r.scope.parent
	return n
}

// visiting gives the call of a generator with a visit whose body is the block that body gives.
func (r *resolver) visiting(call *node, awaits bool, body func(element *binding) *node) *node {
	g := generatorOf(call)
	if g.loops++; g.async && !awaits {
		r.refuse(call.at, codeGenerator, "write for await (const x of …)", "%s is an async generator, which only for await can go through", call.kids[0].binding.name)
	}
	call.kids = slices.Insert(call.kids, 1, r.synthetic(call.at, func(f *function) *node {
		f.params = []*binding{r.add(r.scope, "")}
		return body(f.params[0])
	}))
	return call
}

// overGenerator gives a loop over the call of a generator. A pass that jumps past the loop, or
// throws, ends with the jump's number and its value. That stops the generator, whose finally
// blocks run, and the jump is then made after the call.
func (r *resolver) overGenerator(at file.Idx, call *node, awaits bool, t *target, body func(element *binding) *node) *node {
	r.open()
	ending, declare := r.temporary(undefined(at))
	ending.assigned = true
	var jumps []*node
	call = r.visiting(call, awaits, func(element *binding) *node {
		r.open()
		var pass *node
		pass, jumps = r.pass(at, element, t, body)
		return r.close(at, r.leave(at, assignment(r.use(at, ending), "", pass)))
	})
	part := func(i string) *node {
		index := r.branch(kindIndex, at, "", r.use(at, ending), r.literal(at, i))
		index.optional = true
		return r.branch(kindChain, at, "", index)
	}
	statements := []*node{declare, call}
	for i, jump := range jumps {
		if jump = jump.with(part("1")); jump.text == "return" {
			jump = r.leave(jump.at, jump.kids[0])
		}
		statements = append(statements, r.onlyIf(operation("==", part("0"), r.literal(at, strconv.Itoa(i+1))), jump))
	}
	// If a pass throws, that error wins over one from the generator's finally block. It comes last.
	guarded := r.catching(at, call, func(caught *node) *node {
		thrown := operation("!=", part("0"), r.literal(at, strconv.Itoa(len(jumps))))
		return r.onlyIf(thrown, r.form(at, "throw", caught))
	})
	block := r.close(at, statements...)
	r.afterwards = append(r.afterwards, func() {
		if r.generatorCleans {
			block.kids[1] = guarded
		}
	})
	return block
}

// catching gives try { body } catch (e) { handler(e) }.
func (r *resolver) catching(at file.Idx, body *node, handler func(caught *node) *node) *node {
	r.open()
	try := r.branch(kindTry, at, "", r.close(at, body), absent, absent)
	try.scope = r.open()
	try.binding = r.add(r.scope, "")
	r.open()
	try.kids[1] = r.close(at, handler(r.use(at, try.binding)))
	r.scope = r.scope.parent
	return try
}

// pass gives a call that runs the body of the loop t once, and the jumps that may end it.
func (r *resolver) pass(at file.Idx, element *binding, t *target, body func(element *binding) *node) (call *node, jumps []*node) {
	numbered := func(jump *node) *node {
		jumps = append(jumps, jump)
		return r.leave(jump.at, r.branch(kindArray, jump.at, "", r.literal(at, strconv.Itoa(len(jumps))), jump.kids[0]))
	}
	f := r.synthetic(at, func(f *function) *node {
		r.open()
		block := body(element)
		eachJump(block, func(jump *node) {
			switch {
			case jump.target == t:
				*jump = *r.leave(jump.at, r.literal(at, strconv.FormatBool(jump.text == "break")))
			case jump.target == f.exit || slices.Contains(r.targets, jump.target):
				*jump = *numbered(jump.with(jump.kids...))
			}
		})
		return r.close(at, r.catching(at, block, func(caught *node) *node { return numbered(r.form(at, "throw", caught)) }))
	})
	f.function.callback = true
	return r.branch(kindCall, at, "", f), jumps
}

// synthetic gives an arrow function of the compiler's own.
func (r *resolver) synthetic(at file.Idx, body func(f *function) *node) *node {
	f := &function{parent: r.function, arrow: true, exit: &target{}}
	r.function = f
	f.scope = r.open()
	n := &node{kind: kindFunction, at: at, function: f, scope: f.scope, kids: []*node{body(f)}}
	r.function, r.scope = f.parent, f.scope.parent
	return n
}

// eachJump visits the jumps of a statement, outside inner functions.
func eachJump(n *node, visit func(jump *node)) {
	if n.kind == kindJump {
		visit(n)
	} else if n.kind >= kindBlock {
		for _, kid := range n.kids {
			eachJump(kid, visit)
		}
	}
}

// collected gives n, or a list of all that it yields if it is the call of a generator, or a sequence.
func (r *resolver) collected(n *node) *node {
	at := n.at
	switch {
	case r.mayBeSequence(n):
		return r.applied(at, "drained", n)
	case generatorOf(n) == nil:
		return n
	}
	r.open()
	list, declare := r.temporary(r.branch(kindArray, at, ""))
	return r.close(at, declare, r.visiting(n, false, func(element *binding) *node {
		r.open()
		return r.close(at, methodCall(r.use(at, list), "push", r.use(at, element)))
	}), r.use(at, list))
}

// drains reports whether callee is a built-in that goes through all of its first argument at once.
func (r *resolver) drains(callee *node) bool {
	switch name := callee.text; {
	case callee.kind == kindMember && callee.kids[0].builtin:
		return slices.Contains([]string{"from", "fromEntries", "groupBy", "all", "allSettled", "any", "race"}, name) &&
			!callee.kids[0].isGlobal("Iterator") && !callee.kids[0].isGlobal("Buffer")
	case callee.kind == kindMember:
		return r.sequences && !r.ownMethods[name] && (name == "from" || name == "format" && r.mentions("ListFormat"))
	default:
		return callee.builtin && (strings.HasSuffix(name, "Set") || strings.HasSuffix(name, "Map") || name == "URLSearchParams" || name != "Array" && strings.HasSuffix(name, "Array"))
	}
}

// mentions reports whether name has stood after a dot so far.
func (r *resolver) mentions(name string) bool {
	return slices.ContainsFunc(r.members, func(n *node) bool { return n.text == name })
}
