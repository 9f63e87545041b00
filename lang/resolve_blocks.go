package lang

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// functionBody resolves the statements of a function, in which the parser found those vars.
// prelude, if set, gives the statements that unpack its parameters.
func (r *resolver) functionBody(body []ast.Statement, vars []*ast.VariableDeclaration, prelude func() []*node) *node {
	if len(body) > 0 && isStrictDirective(body[0]) {
		defer func(was bool) { r.strict = was }(r.strict)
		body, r.strict = body[1:], true
	}
	if r.open(); r.top == nil {
		r.top = r.scope
	}
	var statements []*node
	if prelude != nil {
		statements = prelude()
	}
	for _, declaration := range vars {
		for _, b := range declaration.List {
			source.EachName(b.Target, func(id *ast.Identifier) {
				if name := id.Name.String(); r.scope.find(name) == nil && r.function.scope.find(name) == nil {
					declared := r.declare(id, false)
					statements = append(statements, r.declaration(id.Idx, declared, undefined(id.Idx)))
					r.watchReset(id, declared)
				}
			})
		}
	}
	at := file.Idx(1)
	if len(body) > 0 {
		at = body[0].Idx0()
	}
	return r.close(at, r.statements(statements, body)...)
}

// watchReset notes a var that hides a session variable, if the script reads it above or in its declaration, as in
// var done = done || []. In a console, it would still have the old value there.
func (r *resolver) watchReset(id *ast.Identifier, b *binding) {
	if r.scope != r.top || !slices.Contains(r.options.Variables, tree.PlanName(b.name)) {
		return
	}
	r.afterwards = append(r.afterwards, func() {
		if b.readEarly {
			line, column := r.script.Position(id.Idx)
			r.resets = append(r.resets, graph.Word{Text: b.name, Line: line, Column: column})
		}
	})
}

func isStrictDirective(s ast.Statement) bool {
	if s, ok := s.(*ast.ExpressionStatement); ok {
		directive, ok := s.Expression.(*ast.StringLiteral)
		return ok && directive.Value == "use strict" && len(directive.Literal) == len(`"use strict"`) // An escape undoes it.
	}
	return false
}

func (r *resolver) block(at file.Idx, list []ast.Statement) *node {
	r.open()
	return r.close(at, r.statements(nil, list)...)
}

// statements resolves a list in the current scope, and gives it after those in first. Function
// declarations stay where they are, unless one is used earlier: then those that remain go before
// the statement that may need them.
func (r *resolver) statements(first []*node, list []ast.Statement) []*node {
	var later []*binding
	for _, s := range list {
		if b := r.predeclare(s); b != nil {
			later = append(later, b)
		}
	}
	resolved := append(r.lists.Take(len(first) + len(list))[:0], first...)
	hoistAt := -1
	for _, s := range list {
		if declared, ok := s.(*ast.FunctionDeclaration); ok {
			b := later[0]
			later = later[1:]
			n := r.functionDeclaration(declared, b)
			if hoistAt < 0 {
				resolved = append(resolved, n)
			} else {
				resolved, hoistAt = slices.Insert(resolved, hoistAt, n), hoistAt+1
			}
			continue
		}
		start := len(resolved)
		resolved = r.statement(resolved, s)
		if hoistAt < 0 && slices.ContainsFunc(later, func(b *binding) bool { return b.uses > 0 }) {
			hoistAt = start
		}
	}
	return resolved
}

func (r *resolver) functionDeclaration(s *ast.FunctionDeclaration, b *binding) *node {
	return r.define(s.Idx0(), b, func() *node { return r.functionLiteral(s.Function, false) })
}

// predeclare adds the names that s declares to the current scope, and gives that of a function.
func (r *resolver) predeclare(s ast.Statement) *binding {
	switch s := s.(type) {
	case *ast.LexicalDeclaration:
		for _, b := range s.List {
			source.EachName(b.Target, func(id *ast.Identifier) { r.declare(id, s.Token == token.CONST).lexical = true })
			if id, ok := b.Target.(*ast.Identifier); ok {
				r.declareGenerator(r.lookup(id.Name.String()), b.Initializer)
			}
		}
	case *ast.ClassDeclaration:
		r.declare(s.Class.Name, false).lexical = true
	case *ast.FunctionDeclaration:
		b := r.declare(s.Function.Name, false)
		r.declareGenerator(b, s.Function)
		return b
	}
	return nil
}

func (r *resolver) declareAll(pattern ast.Expression, constant bool) {
	source.EachName(pattern, func(id *ast.Identifier) { r.declare(id, constant) })
}

// define gives the declaration of b, whose value it resolves.
func (r *resolver) define(at file.Idx, b *binding, value func() *node) *node {
	uses := b.uses
	n := r.declaration(at, b, value())
	b.circular = b.uses > uses
	return n
}
