package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// These tell whether a script wants all of a list.

// GoesThrough gives a use of the list in a variable's field. It is nil if the script may want only the start of that list, or
// uses the variable as a whole.
func (s *Script) GoesThrough(v *tree.Var, field string) tree.Node {
	if reads := s.variable(holder{variable: v}).reads; len(reads) == 0 || s.isUsedWhole(reads[0]) {
		return nil
	}
	reads := lists.Filter(s.FieldsOf(v), func(n *tree.Member) bool { return n.Name == field })
	if len(reads) == 0 || slices.ContainsFunc(reads, func(n *tree.Member) bool { return s.takesStart(n, 0) }) {
		return nil
	}
	return reads[0]
}

// takesStart reports whether the script may want only some elements of a list, or of another that it makes of that.
func (s *Script) takesStart(list tree.Node, depth int) bool {
	for {
		switch parent := s.parents[list].(type) {
		case *tree.Member:
			_, isCompared := s.parents[parent].(*tree.Binary)
			if parent.Computed != nil || slices.Contains(picksSome, parent.Name) || parent.Name == "length" && (isCompared || s.isTest(parent)) {
				return true
			}
		case *tree.MethodCall:
			if parent.Method != list {
				return parent.Method.Name == "isArray"
			}
		case *tree.Intrinsic:
			return parent.Form == tree.Take
		case *tree.ForOf:
			return tree.Contains(parent, func(n tree.Node) bool { jump, ok := n.(*tree.Jump); return ok && !jump.Continue })
		case *tree.Chain, *tree.Binary, *tree.Spread, *tree.Array:
		default:
			if step := s.steps[list]; step != nil && step.Each != nil && step.Each.Root == list {
				return Exits(step) != nil
			}
			v := s.given(list)
			return v != nil && depth < mostDepth && slices.ContainsFunc(few(v.reads), func(use tree.Node) bool { s.left--; return s.left < 0 || s.takesStart(use, depth+1) })
		}
		list = s.parents[list]
	}
}

// picksSome lists the methods that may need only some elements of a list.
var picksSome = []string{"slice", "at", "find", "findIndex", "shift", "pop", "splice", "some", "includes"}
