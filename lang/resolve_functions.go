package lang

import (
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// enter resolves a function whose body is what body gives. It gets the way to unpack the parameters.
func (r *resolver) enter(at file.Idx, f *function, params *ast.ParameterList, body func(prelude func() []*node) *node) *node {
	outerTargets := r.targets
	f.parent, f.exit = r.function, &target{}
	r.function, r.targets = f, nil
	f.scope = r.open()
	prelude := r.parameters(f, params)
	n := r.branch(kindFunction, at, "", body(prelude))
	n.function, n.scope = f, f.scope
	r.function, r.targets, r.scope = f.parent, outerTargets, f.scope.parent
	if f.arguments != nil {
		r.gatherOptional(n, 0, f.arguments)
	} else if required := slices.IndexFunc(params.List, func(b *ast.Binding) bool { return b.Initializer != nil }); required >= 0 {
		r.afterwards = append(r.afterwards, func() {
			if n.kind == kindFunction && f.generator == nil && r.mayBeMeasured(f) {
				r.gatherOptional(n, required, r.add(f.scope, ""))
			}
		})
	}
	return n
}

// mayBeMeasured reports whether the script may read the length of f. One that is only called is out of reach.
func (r *resolver) mayBeMeasured(f *function) bool {
	return (f.binding == nil || f.binding.uses > f.binding.called) && r.readsArity()
}

// readsArity reports whether the script reads the length of something that is a function.
func (r *resolver) readsArity() bool {
	isFunction := func(n *node) bool {
		return n != nil && (n.kind == kindFunction || classOf(n) != nil || n.kind == kindMember && r.ownMethods[n.text])
	}
	return slices.ContainsFunc(r.measured, func(b *binding) bool {
		return len(b.calls) > 0 || b.applied || isFunction(b.value) || slices.ContainsFunc(b.given, isFunction)
	}) || slices.ContainsFunc(r.members, func(n *node) bool { return n.text == "length" && isFunction(n.kids[0]) })
}

// gatherOptional takes the parameters of the function n, from the first with a default on, out of
// list, its new rest parameter. Its length then leaves them out, as in JavaScript.
func (r *resolver) gatherOptional(n *node, required int, list *binding) {
	f, body := n.function, n.kids[0]
	rest := &node{kind: kindRef, at: n.at, binding: list}
	var statements []*node
	for i, param := range f.params[required:] {
		statements = append(statements, r.declaration(n.at, param, r.branch(kindIndex, n.at, "", rest, r.literal(n.at, strconv.Itoa(i)))))
	}
	if f.rest != nil {
		statements = append(statements, r.declaration(n.at, f.rest, methodCall(rest, "slice", r.literal(n.at, strconv.Itoa(len(statements))))))
	}
	f.params, f.rest, body.kids = f.params[:required], rest.binding, append(statements, body.kids...)
}

// parameters declares the plain parameters of f, and a nameless one for each that has a pattern or
// a default. It gives the function that unpacks those, in the body's scope, or nil if none.
func (r *resolver) parameters(f *function, list *ast.ParameterList) func() []*node {
	type packed struct {
		*ast.Binding
		from *binding
	}
	var pending []packed
	declare := func(b *ast.Binding) *binding {
		if id, ok := b.Target.(*ast.Identifier); ok && b.Initializer == nil {
			return r.declare(id, false)
		}
		pending = append(pending, packed{b, r.add(r.scope, "")})
		return pending[len(pending)-1].from
	}
	f.params = r.declared.Take(len(list.List))[:0]
	for _, b := range list.List {
		f.params = append(f.params, declare(b))
	}
	if rest, ok := list.Rest.(ast.BindingTarget); ok {
		f.rest = declare(&ast.Binding{Target: rest})
		f.rest.fresh = true
	}
	if pending == nil {
		return nil
	}
	return func() (statements []*node) {
		for _, p := range pending {
			r.declareAll(p.Target, false)
		}
		defer func(outer []*binding) { r.unready = outer }(r.unready)
		for _, p := range pending {
			r.unready = f.scope.bindings[p.from.index+1:]
			statements = r.unpack(statements, p.Target, r.orDefault(p.Target, r.use(p.Target.Idx0(), p.from), p.Initializer), r.initialize)
		}
		return statements
	}
}

func (r *resolver) functionLiteral(e *ast.FunctionLiteral, method bool) *node {
	f := &function{async: e.Async && !e.Generator, method: method, generator: r.generators[e]}
	if e.Name != nil {
		f.name = e.Name.Name.String()
	}
	givesSequence := e.Generator && f.generator == nil
	if givesSequence {
		if f.generator = (&generator{async: e.Async}); !r.sequences {
			r.needSequences(e.Function)
		}
	}
	n := r.enter(e.Function, f, e.ParameterList, func(prelude func() []*node) *node {
		if givesSequence {
			return r.sequence(e, f, prelude)
		}
		if g := f.generator; g != nil {
			g.visit = r.add(f.scope, "")
			f.params = slices.Insert(f.params, 0, g.visit)
		}
		return r.functionBody(e.Body.List, e.DeclarationList, prelude)
	})
	if !method && !e.Async && !e.Generator {
		r.plainFunctions = append(r.plainFunctions, n)
	}
	return n
}

// giveName names n, if it is a function or a class without a name.
func giveName(n *node, name string) {
	if n.kind == kindFunction && n.function.name == "" {
		n.function.name = name
	} else if class := classOf(n); class != nil && class.kids[0].text == "" {
		class.kids[0].text = name
	}
}

// functionExpression resolves a function that may name itself.
func (r *resolver) functionExpression(e *ast.FunctionLiteral, method bool) *node {
	if e.Name == nil {
		return r.functionLiteral(e, method)
	}
	r.open()
	self := r.declare(e.Name, true)
	declare := r.define(e.Function, self, func() *node { return r.functionLiteral(e, method) })
	if self.uses == 0 {
		r.scope = r.scope.parent
		declare.kids[0].function.binding = nil
		return declare.kids[0]
	}
	return r.close(e.Function, declare, r.use(e.Function, self))
}

func (r *resolver) arrow(e *ast.ArrowFunctionLiteral) *node {
	f := r.functions.One()
	f.async, f.arrow = e.Async, true
	return r.enter(e.Start, f, e.ParameterList, func(prelude func() []*node) *node {
		if concise, ok := e.Body.(*ast.ExpressionBody); ok {
			return r.functionBody([]ast.Statement{&ast.ReturnStatement{Return: concise.Idx0(), Argument: concise.Expression}}, nil, prelude)
		}
		return r.functionBody(e.Body.(*ast.BlockStatement).List, e.DeclarationList, prelude)
	})
}
