package tree

import (
	"cmp"

	"github.com/callplan/callplan/internal/lists"
)

// A Var is a name that a plan declares outside expressions: a step, a loop's element, `input`.
type Var struct {
	Name string
	// Read reports whether any resolved expression names it.
	Read bool
	// Pending marks a step whose own expression is being resolved. Only a function may name it.
	Pending bool
	// Depth is that of its scope, and Slot its place there. Number tells it from all others of the plan, from 0.
	Depth, Slot, Number int
	// Origin is the variable that this one is a loop's copy of, or itself.
	Origin *Var
	// Owner numbers the step that declares it, from 1. It is 0 if none does.
	Owner int

	// previous is the variable before it in its scope.
	previous *Var
}

// A Scope is the set of names of one block. A nil Scope is empty.
type Scope struct {
	// Size counts its variables, and Depth the scopes around it.
	Size, Depth int

	parent *Scope
	last   *Var
	// index is nil while a scan from last is quicker.
	index map[string]*Var
	// vars is shared by all the scopes inside the outermost.
	vars *lists.Slab[Var]
}

// NewScope gives an empty scope inside parent, which may be nil.
func NewScope(parent *Scope) *Scope {
	if parent == nil {
		return &Scope{vars: new(lists.Slab[Var])}
	}
	return &Scope{Depth: parent.Depth + 1, parent: parent, vars: parent.vars}
}

// Declare adds a name. It hides any other of that name.
func (s *Scope) Declare(name string) *Var {
	v := s.vars.One()
	v.Number = s.vars.Len() - 1
	v.Name, v.Depth, v.Slot, v.Origin, v.previous = name, s.Depth, s.Size, v, s.last
	if s.last, s.Size = v, s.Size+1; s.index != nil {
		s.index[name] = v
	} else if s.Size > 32 {
		s.index = map[string]*Var{}
		for v := v; v != nil; v = v.previous {
			s.index[v.Name] = cmp.Or(s.index[v.Name], v)
		}
	}
	return v
}

// Vars counts the variables of the outermost scope around s, and of all the scopes inside that.
func (s *Scope) Vars() int { return s.vars.Len() }

// DeclareCopy adds a variable that hides original. Expressions list it as original.
func (s *Scope) DeclareCopy(original *Var) *Var {
	v := s.Declare(original.Name)
	v.Origin = original.Origin
	return v
}

// Lookup gives the innermost variable of that name, or nil.
func (s *Scope) Lookup(name string) *Var {
	for ; s != nil; s = s.parent {
		v := s.last
		if s.index != nil {
			v = s.index[name]
		}
		for ; v != nil; v = v.previous {
			if v.Name == name {
				return v
			}
		}
	}
	return nil
}
