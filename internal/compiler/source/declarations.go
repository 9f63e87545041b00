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
			s.noteTarget(binding.Target, s.Line(declaration.Idx))
		}
	}
	return true
}

// noteTarget notes the names that a variable or a pattern declares. Its defaults and computed keys only read theirs.
func (s *Script) noteTarget(target any, line int) {
	switch n := target.(type) {
	case *ast.Identifier:
		s.declared[n.Name.String()] = cmp.Or(s.declared[n.Name.String()], line)
	case *ast.AssignExpression:
		s.noteTarget(n.Left, line)
	case *ast.PropertyShort:
		s.noteTarget(&n.Name, line)
	case *ast.PropertyKeyed:
		s.noteTarget(n.Value, line)
	case *ast.ArrayPattern:
		for _, element := range n.Elements {
			s.noteTarget(element, line)
		}
		s.noteTarget(n.Rest, line)
	case *ast.ObjectPattern:
		for _, property := range n.Properties {
			s.noteTarget(property, line)
		}
		s.noteTarget(n.Rest, line)
	}
}
