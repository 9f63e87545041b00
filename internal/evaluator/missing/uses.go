package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// These tell what a script does with a name or a value.

// Spells reports whether the script has a name as a string, or as a key that it sets.
func (s *Script) Spells(name string) bool { return s.texts[name] }

// Reads reports whether the script reads a field of that name from anything.
func (s *Script) Reads(name string) bool { return s.members[name] != nil }

// ReadsElsewhere reports whether the script has another read of a field with the name of n.
func (s *Script) ReadsElsewhere(n *tree.Member) bool { return len(s.members[n.Name]) > 1 }

// FieldsOf lists the first few reads of a field straight from a variable.
func (s *Script) FieldsOf(v *tree.Var) []*tree.Member {
	return lists.Filter(few(s.variable(holder{variable: v}).fields), func(n *tree.Member) bool { _, isFirst := holderOf(n.Object); return isFirst })
}

// Sets reports whether the script assigns a field of that name.
func (s *Script) Sets(name string) bool {
	return slices.ContainsFunc(few(s.members[name]), func(n *tree.Member) bool { return TargetOf(s.parents[n]) == n })
}

// IsOnlyCopied reports whether n is the whole value of a field in an object that the script writes out.
func (s *Script) IsOnlyCopied(n *tree.Member) bool {
	_, ok := s.parents[n].(*tree.Object)
	return ok
}

// IsHandedToTest reports whether n is all that a function gives, for its caller to test, or is stored under a name that some test goes by.
func (s *Script) IsHandedToTest(n tree.Node) bool {
	switch parent := s.parents[n].(type) {
	case *tree.Function:
		return true
	case *tree.Object:
		return slices.ContainsFunc(parent.Properties, func(p tree.Property) bool { return p.Value == n && s.Tests(p.Name) })
	}
	step := s.steps[n]
	return step != nil && (step.Verb == graph.Return && step.From != nil || step.Body != nil && step.Body.Output != nil && step.Body.Output.Root == n)
}

// Tests reports whether some test goes by a field of that name, itself or by way of variables.
func (s *Script) Tests(name string) bool {
	return slices.ContainsFunc(few(s.members[name]), func(read *tree.Member) bool { return slices.ContainsFunc(s.sites(read), s.isTest) })
}

// IsTested reports whether some test goes by a variable's value as a whole.
func (s *Script) IsTested(v *tree.Var) bool {
	return slices.ContainsFunc(few(s.variable(holder{variable: v}).reads), func(read tree.Node) bool { return !s.isPartRead(read) && s.isTest(s.whole(read)) })
}

// ListsKeys reports whether the script goes through some object's keys or values, and so may allow for one in place of a list.
func (s *Script) ListsKeys() bool { return s.Reads("keys") || s.Reads("values") || s.Reads("entries") }

// IsTriedWith reports whether the innermost step around n that catches errors also has a call of the tool.
func (s *Script) IsTriedWith(n tree.Node, tool string) bool {
	return callsIn(s.stepOf(n).Around(func(step *graph.Step) bool { return step.Catch != nil }), tool) != nil
}

// ComparedWith gives the text, written out, with which n is compared, or "".
func (s *Script) ComparedWith(n tree.Node) (text string) {
	if test, ok := s.parents[n].(*tree.Binary); ok {
		for _, side := range []tree.Node{test.Left, test.Right} {
			if literal, ok := side.(*tree.Literal); ok {
				text, _ = literal.Value.(string)
			}
		}
	}
	return text
}

// IsReadOptionally reports whether the script has ?. after n.
func (s *Script) IsReadOptionally(n tree.Node) bool {
	read, ok := s.parents[n].(*tree.Member)
	return ok && read.Optional && read.Object == n
}

// IsOperand reports whether n is a side of an operator, as of a comparison.
func (s *Script) IsOperand(n tree.Node) bool {
	_, ok := s.parents[n].(*tree.Binary)
	return ok
}

// numericUse gives the operation in which n is ordered, subtracted, multiplied or divided, or nil.
func (s *Script) numericUse(n tree.Node) *tree.Binary {
	if chain, ok := s.parents[n].(*tree.Chain); ok {
		n = chain
	}
	if both, ok := s.parents[n].(*tree.Binary); ok && (both.Op.IsOrder() || both.Op == tree.Subtract || both.Op == tree.Multiply || both.Op == tree.Divide) {
		return both
	}
	return nil
}

// IsCounted reports whether the script takes n for a number or a time.
func (s *Script) IsCounted(n tree.Node) bool {
	return s.numericUse(n) != nil || s.PassedTo(n) == "Date"
}

// IsHeldToNumber reports whether n is compared or worked out with a number that is written out.
func (s *Script) IsHeldToNumber(n tree.Node) bool {
	both := s.numericUse(n)
	return both != nil && slices.ContainsFunc([]tree.Node{both.Left, both.Right}, func(side tree.Node) bool {
		literal, ok := side.(*tree.Literal)
		return ok && js.TypeOf(literal.Value) == "number"
	})
}

// PassedTo names the global function or class of which n is an argument, or gives "".
func (s *Script) PassedTo(n tree.Node) string {
	if call, ok := s.parents[n].(*tree.Call); ok {
		if global, ok := call.Callee.(*tree.Global); ok {
			return global.Name
		}
	}
	return ""
}

// Reassigns reports whether the script gives a variable another value than its first.
func (s *Script) Reassigns(v *tree.Variable) bool {
	return s.variable(holder{variable: v.Origin}).changes != nil
}

// Changes reports whether the script may assign the field that n reads, or one on the way to it.
func (s *Script) Changes(n *tree.Member) bool {
	h, ok := holderOf(tree.RootOf(n))
	return !ok || len(s.variable(h).fields) > mostUses || slices.ContainsFunc(s.variable(h).fields, func(m *tree.Member) bool { return TargetOf(s.parents[m]) == m })
}

// isUsedWhole reports whether a variable's value is put to some use other than to read its fields.
func (s *Script) isUsedWhole(n tree.Node) bool {
	h, ok := holderOf(n)
	return ok && slices.ContainsFunc(few(s.variable(h).reads), func(use tree.Node) bool { _, isField := s.parents[use].(*tree.Member); return !isField })
}

// DeclaredAs gives the expression of a variable that is never assigned, and any other n as it is.
func (s *Script) DeclaredAs(n tree.Node) tree.Node {
	if h, ok := holderOf(n); ok && s.variable(h).first != nil && s.variable(h).changes == nil {
		return s.variable(h).first
	}
	return n
}

// UsesAsText reports whether the script also takes the value from which n is read for a text: as a whole, or by a member that texts have.
func (s *Script) UsesAsText(n *tree.Member) bool {
	return s.isUsedWhole(n.Object) || slices.ContainsFunc(s.siblings(Read{Member: n}), func(other *tree.Member) bool {
		return other.Name == "length" || js.StringKind.Methods[other.Name] != nil
	})
}

// LeavesIf reports whether the script goes no further with an item for which a test holds, as in if (test) continue.
func (s *Script) LeavesIf(test tree.Node) bool {
	switch parent := s.parents[test].(type) {
	case nil:
		step := s.steps[test]
		return step != nil && step.Verb == graph.Return && step.If != nil && step.If.Root == test
	case *tree.Binary:
		return parent.Op == tree.Or && s.LeavesIf(parent)
	case *tree.Unary:
		return parent.Op == tree.Not
	case *tree.If:
		return parent.Test == test && isContinue(parent.Then)
	}
	return false
}

func isContinue(n tree.Node) bool {
	jump, ok := n.(*tree.Jump)
	return ok && jump.Continue
}

// IsUnread reports whether n is a variable that is only ever changed, and by no expression whose value is used.
func (s *Script) IsUnread(n tree.Node) bool {
	h, ok := holderOf(n)
	return ok && s.variable(h).reads == nil && !slices.ContainsFunc(s.variable(h).changes, func(change tree.Node) bool { return s.parents[change] != nil })
}

// isPartRead reports whether a member of n is read.
func (s *Script) isPartRead(n tree.Node) bool {
	part, ok := s.parents[n].(*tree.Member)
	return ok && part.Object == n
}
