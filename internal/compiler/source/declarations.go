package source

import "github.com/dop251/goja/ast"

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
			for name := range namesIn(binding.Target) {
				if s.declared[name] == 0 {
					s.declared[name] = s.Line(declaration.Idx)
				}
			}
		}
	}
	return true
}
