package tree

import "strings"

// This file answers small questions about one expression, so that no pass has to search its text.

// Standalone resolves an expression that belongs to no plan: every name that it does not bind is a [Variable].
// One that is refused gives as much as could be resolved.
func Standalone(text string) Expr {
	r := Resolver{Outside: func(name string) (*Var, bool) { return NewScope(nil).Declare(name), false }}
	return r.Resolve(text, nil, 0)
}

// MembersRead lists the members of the named variable that n reads. "*" stands for any other use of the variable.
func MembersRead(n Node, variable string) (members []string) {
	isVariable := func(n Node) bool { v, ok := n.(*Variable); return ok && v.Name == variable }
	switch n := n.(type) {
	case *Variable:
		if isVariable(n) {
			return []string{"*"}
		}
	case *Member:
		if isVariable(n.Object) && n.Computed == nil {
			return []string{n.Name}
		}
	case *MethodCall:
		if isVariable(n.Method.Object) {
			return []string{"*"}
		}
	}
	for _, child := range Children(n) {
		members = append(members, MembersRead(child, variable)...)
	}
	return members
}

// Chooses reports whether a condition ends in a test that some value is the tool's name. The compiler writes
// one before each of the calls among which data chooses.
func Chooses(condition Node, tool string) bool { return endsInTest(condition, Equal, tool) }

// GuardsChoice reports whether a condition ends in the test by which the compiler throws, just before those calls,
// if data chose no tool.
func GuardsChoice(condition Node) bool { return endsInTest(condition, NotEqual, "string") }

func endsInTest(condition Node, op Operator, text string) bool {
	test, ok := condition.(*Binary)
	if ok && test.Op == And {
		return endsInTest(test.Right, op, text)
	}
	if !ok || test.Op != op {
		return false
	}
	literal, ok := test.Right.(*Literal)
	return ok && literal.Value == text
}

// BlocksOf gives the `content` of n if n reads the text of an MCP content block, as r.content[0].text does, and otherwise nil.
func BlocksOf(n *Member) Node {
	block, ok := n.Object.(*Member)
	if !ok || n.Name != "text" || block.Computed == nil {
		return nil
	}
	if name := Describe(block.Object); name == "content" || strings.HasSuffix(name, ".content") {
		return block.Object
	}
	return nil
}
