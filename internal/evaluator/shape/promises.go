package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A promise is what an object of that kind has besides its value.
type promise struct {
	// madeAt is where the await belongs, and what names the call there.
	madeAt place
	what   string
	// awaited reports that something waits for it, and mapped that a map makes a list of such.
	awaited, mapped bool
	// isJob marks one that an earlier script made, so that the await belongs wherever it is used.
	isJob bool
}

// calls reports whether it stands for steps. What a script does with a promise of its own making may be meant.
func (p *promise) calls() bool {
	return p.madeAt.node == nil || p.what == asyncHelper || combination(p.what) != ""
}

// promised tells the promise that a part of a site makes from its other objects.
type promised struct{ part any }

func (c *checker) newPromise(at, part any, madeAt place, what string, value shape) shape {
	o := c.object(at, promised{part}, promiseKind)
	if o.promise == nil {
		o.promise, c.hasPromises = &promise{madeAt: madeAt, what: what}, true
	}
	c.store(&o.element, value)
	return o.self()
}

// await gives what a value settles with.
func (c *checker) await(value shape) shape {
	settled := value
	settled.objects = nil
	for _, o := range value.objects.all() {
		switch c.look(o); {
		case o.promise != nil:
			o.awaited = true
			settled = c.join(settled, c.load(&o.element))
		case o.field("then") != nil || c.methods.has("then") && o.escaped:
			c.escape(o.self())
			settled.flags |= isUnknown
		default:
			settled = c.join(settled, o.self())
		}
	}
	return settled
}

var statuses = setOf("fulfilled", "rejected")

// combine gives what Promise.all or one of its kin, by the plan's word for it, settles with.
func (c *checker) combine(at any, how string, list shape) shape {
	settle := func(item shape, i int) shape {
		if item = c.await(item); how != "settled" {
			return item
		}
		o := c.object(at, i, js.ObjectKind)
		o.open, o.builtIn, c.allSettled.name = true, true, "Promise.allSettled"
		c.define(o, "status", shape{flags: isString, texts: statuses, from: &c.allSettled}, nil)
		c.define(o, "value", item.with(isUndefined), nil)
		c.define(o, "reason", anything, nil)
		return o.self()
	}
	switch {
	case how != "all" && how != "settled":
		return c.await(c.elements(list))
	case len(list.objects.all()) == 1 && list.flags&^guessed == 0 && c.positions(list.objects.all()[0]) != nil:
		items := c.room.shapes.Take(len(list.objects.all()[0].items))
		for i, item := range list.objects.all()[0].items {
			items[i] = settle(c.load(item), i)
		}
		return c.tuple(at, "tuple", items...)
	}
	return c.container(at, how, js.ArrayKind, settle(c.elements(list), -1))
}

// pending reports a promise that stands where its value is needed, and says whether it did. If the
// value may also be something else, or the finding is to be sure, the promise must be one that nothing ever waits for.
// The words of use say what the line of n does with it.
func (c *checker) pending(n tree.Node, value shape, sure bool, use ...string) bool {
	for _, o := range value.objects.all() {
		if o.promise == nil || o.inspected {
			continue
		}
		only := value.onlyObjects((*object).isPromise)
		if !only && (o.awaited || o.escaped || o.isJob) {
			continue
		}
		hint := "put await before it"
		if read, ok := n.(*tree.Member); ok && !o.mapped && (o.isJob || c.needsParentheses(read)) {
			member := "[…]"
			if read.Computed == nil {
				member = access(read.Name)
			}
			hint += ", and both in parentheses: (await …)" + member
		} else if o.mapped {
			if hint = "wait for all of them: await Promise.all(list.map(…))"; c.mentions("flatMap") {
				hint += ", with flat() of that in place of flatMap"
			}
		} else if o.awaited {
			hint += ", or use the value that await gives"
		}
		c.report(c.awaitPlace(o, n), codeAwait, sure && only && o.calls() && !o.awaited, hint, "%s is not awaited, so it gives a promise, and line %d %s", o.what, c.at(n).line(), strings.Join(use, " ")).promise = o
		return true
	}
	return false
}

// awaitPlace gives where the await belongs for a promise that is used at n.
func (c *checker) awaitPlace(o *object, n tree.Node) place {
	if !o.isJob {
		return o.madeAt
	}
	if read, ok := n.(*tree.Member); ok {
		n = read.Object
	}
	return c.at(n)
}

// needsParentheses reports whether an await before the read n of a promise would wait for the member instead.
func (c *checker) needsParentheses(n *tree.Member) bool {
	isDotted := func(w graph.Word) bool { return w.Dotted && w.Line == n.Line }
	if n.Computed == nil && !slices.ContainsFunc(c.wordsLike(n.Name), isDotted) { // It is destructured.
		return false
	}
	return c.spell(n.Object) == "" || c.here.step != nil && c.here.step.Wait != ""
}

// awaitedInVain checks a value that is awaited, for a list of promises that await does not look into.
func (c *checker) awaitedInVain(n tree.Node, value shape) {
	unsettled := func(o *object) bool { return o.promise != nil && !o.awaited && !o.escaped }
	if value.onlyObjects((*object).isList) && c.elements(value).onlyObjects(unsettled) {
		o := c.elements(value).objects.all()[0]
		c.report(c.awaitPlace(o, n), codeAwait, false, "wait for all of them: await Promise.all(list)",
			"line %d awaits a list of promises, which waits for none of them", n.Position().Line).promise = o
	}
}

// dropped checks a step whose value is a promise that nothing names. A call by itself may be meant to
// go on in the background, but not one that a catch stands ready for, not all that a Promise.all waits for, and not Promise.all.
func (c *checker) dropped(s *graph.Step, value shape) {
	if s.Var.Read || !tree.IsGenerated(s.ID) || !value.onlyObjects((*object).isPromise) {
		return
	}
	o := value.objects.all()[0]
	switch {
	case o.awaited || o.escaped || o.madeAt.step != s:
	case isInTry(s) && o.calls():
		c.report(o.madeAt, codeAwait, false, "put await before it", missesCatch, o.what).promise = o
	case o.calls() && s.Parent != nil && s.Parent.Each != nil && !s.Parent.InTurn && !c.mayWait(s.Parent.Body):
		c.report(o.madeAt, codeAwait, false, "put await or return before it", "%s is not awaited, so the Promise.all around it waits for nothing", o.what).promise = o
	case combination(o.what) != "":
		c.report(o.madeAt, codeAwait, false, "put await before it", "%s is not awaited, so the lines after it do not wait for it", o.what).promise = o
	}
}

const missesCatch = "%s is not awaited, so the catch around it never sees it fail"

// isInTry reports whether s is one of the steps of a try that has a catch.
func isInTry(s *graph.Step) bool {
	return s.Parent != nil && s.Parent.Catch != nil && slices.Contains(s.Parent.Body.Steps, s)
}

// returned checks a return step, for a promise that is made in a try and leaves it before it can fail there.
func (c *checker) returned(s *graph.Step, value shape) {
	for inner := s; inner.Parent != nil && inner != s.From; inner = inner.Parent {
		if isInTry(inner) {
			c.leavesTry(place{context: c.here}, s.Value.Root, value)
			return
		}
	}
}

// jumped is [checker.returned] for a return inside an expression.
func (c *checker) jumped(n *tree.Jump, value shape) {
	for i := len(c.path) - 1; i > 0 && c.path[i] != nil && c.path[i] != n.Target; i-- {
		if try, ok := c.path[i-1].(*tree.Try); ok && try.Catch != nil && try.Body == c.path[i] {
			c.leavesTry(c.at(n), n.Value, value)
			return
		}
	}
}

func (c *checker) leavesTry(at place, n tree.Node, value shape) {
	if value.onlyObjects(func(o *object) bool { return o.promise != nil && o.calls() }) && c.spell(n) == "" {
		o := value.objects.all()[0]
		c.report(at, codeAwait, false, "write return await", missesCatch, o.what).promise = o
	}
}
