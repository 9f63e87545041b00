package lang

import (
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
	n := &node{kind: kindFunction, at: at, function: f, scope: f.scope, kids: []*node{body(prelude)}}
	r.function, r.targets, r.scope = f.parent, outerTargets, f.scope.parent
	return n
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
		pending = append(pending, packed{b, r.scope.add("")})
		return pending[len(pending)-1].from
	}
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
		for _, p := range pending {
			statements = r.unpack(statements, p.Target, r.orDefault(r.use(p.Target.Idx0(), p.from), p.Initializer), r.initialize)
		}
		return statements
	}
}

func (r *resolver) functionLiteral(e *ast.FunctionLiteral, method bool) *node {
	if e.Generator {
		r.refuse(e.Function, codeGenerator, "collect the values in an array, and return it", "generators are not supported")
	}
	return r.enter(e.Function, &function{async: e.Async, method: method}, e.ParameterList, func(prelude func() []*node) *node {
		return r.functionBody(e.Body.List, prelude)
	})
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
	return r.enter(e.Start, &function{async: e.Async, arrow: true}, e.ParameterList, func(prelude func() []*node) *node {
		if concise, ok := e.Body.(*ast.ExpressionBody); ok {
			return r.functionBody([]ast.Statement{&ast.ReturnStatement{Return: concise.Idx0(), Argument: concise.Expression}}, prelude)
		}
		return r.functionBody(e.Body.(*ast.BlockStatement).List, prelude)
	})
}

func (r *resolver) this(at file.Idx) *node {
	f := r.function
	for f.arrow {
		f = f.parent
	}
	if !f.method {
		return r.refuse(at, codeThis, "pass the object as a parameter, or write a class", "this is available only in a method")
	}
	if f.this == nil {
		f.this = f.scope.add("")
		f.this.name = "self"
	}
	return r.use(at, f.this)
}
