package source

import (
	"cmp"

	"github.com/dop251/goja/ast"
)

// DeclaredOn gives the first line on which let or const declares a name, in any scope, or 0.
func (s *Script) DeclaredOn(name string) int {
	if s.declared == nil {
		s.declared = map[string]int{}
		walkAll(&walker{visit: s.noteDeclaration}, s.tree.body)
	}
	return s.declared[name]
}

func (s *Script) noteDeclaration(n any) bool {
	if declaration, ok := n.(*ast.LexicalDeclaration); ok {
		for _, binding := range declaration.List {
			EachName(binding.Target, func(id *ast.Identifier) {
				s.declared[id.Name.String()] = cmp.Or(s.declared[id.Name.String()], s.Line(declaration.Idx))
			})
		}
	}
	return true
}

// EachName visits the names that a pattern binds. Its defaults and computed keys only read theirs.
func EachName(pattern ast.Expression, visit func(*ast.Identifier)) {
	switch p := pattern.(type) {
	case *ast.Identifier:
		visit(p)
	case *ast.AssignExpression:
		EachName(p.Left, visit)
	case *ast.PropertyShort:
		visit(&p.Name)
	case *ast.PropertyKeyed:
		EachName(p.Value, visit)
	case *ast.ArrayPattern:
		for _, element := range p.Elements {
			EachName(element, visit)
		}
		EachName(p.Rest, visit)
	case *ast.ObjectPattern:
		for _, property := range p.Properties {
			EachName(property, visit)
		}
		EachName(p.Rest, visit)
	}
}
