package tree

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// Children lists the nodes just below n.
//
//tree:covers Node
func Children(n Node) (all []Node) {
	switch n := n.(type) {
	case *Literal, *Global, *Variable, *Local, *RegExp, *Unset, *Renew:
	case *Array:
		return n.Items
	case *Block:
		return n.Statements
	case *Intrinsic:
		return n.Args
	case *Object:
		for _, p := range n.Properties {
			all = append(all, p.Computed, p.Value)
		}
	case *Spread:
		all = []Node{n.Value}
	case *Function:
		all = []Node{n.Body}
	case *Unary:
		all = []Node{n.Value}
	case *Binary:
		all = []Node{n.Left, n.Right}
	case *Member:
		all = []Node{n.Object, n.Computed}
	case *MethodCall:
		all = append([]Node{n.Method}, n.Args...)
	case *Chain:
		all = []Node{n.Value}
	case *Call:
		all = append([]Node{n.Callee}, n.Args...)
	case *Assign:
		all = []Node{n.Target, n.Value}
	case *Increment:
		all = []Node{n.Target}
	case *Delete:
		all = []Node{n.Target}
	case *Let:
		all = []Node{n.Value}
	case *If:
		all = []Node{n.Test, n.Then, n.Else}
	case *Loop:
		all = []Node{n.Test, n.Update, n.Body}
	case *ForOf:
		all = []Node{n.Iterable, n.Body}
	case *Label:
		all = []Node{n.Body}
	case *Jump:
		all = []Node{n.Value}
	case *Throw:
		all = []Node{n.Value}
	case *Try:
		all = []Node{n.Body, n.Catch, n.Finally}
	}
	return slices.DeleteFunc(all, func(child Node) bool { return child == nil })
}

// Unnamed is what [Describe] gives for a part that has no short spelling.
const Unnamed = "(intermediate value)"

// Describe spells n as V8 does in "… is not a function".
func Describe(n Node) string {
	switch n := n.(type) {
	case *Global:
		return n.Name
	case *Variable:
		return ScriptName(n.Name)
	case *Local:
		if n.Name[0] != '#' {
			return ScriptName(n.Name)
		}
	case *Literal:
		if number, ok := n.Value.(float64); ok {
			return js.FormatNumber(number)
		} else if js.IsUndefined(n.Value) {
			return "undefined"
		}
	case *Chain:
		return Describe(n.Value)
	case *Member:
		switch {
		case n.Computed != nil:
			return Describe(n.Object) + "[" + Describe(n.Computed) + "]"
		case n.Optional:
			return Describe(n.Object) + "?." + n.Name
		}
		return Describe(n.Object) + "." + n.Name
	case *MethodCall:
		return Describe(n.Method) + "(...)"
	case *Call:
		if !n.New {
			return Describe(n.Callee) + "(...)"
		}
	}
	return Unnamed
}

// RootOf gives the value that a chain of members and method calls starts from.
func RootOf(n Node) Node {
	switch n := n.(type) {
	case *Chain:
		return RootOf(n.Value)
	case *Member:
		return RootOf(n.Object)
	case *MethodCall:
		return RootOf(n.Method)
	}
	return n
}

// HasSpread reports whether one of the nodes is a [Spread].
func HasSpread(nodes []Node) bool { return slices.ContainsFunc(nodes, is[*Spread]) }

// Contains reports whether n, or any node inside it, passes test. n may be nil.
func Contains(n Node, test func(Node) bool) bool {
	return n != nil && (test(n) || slices.ContainsFunc(Children(n), func(part Node) bool { return Contains(part, test) }))
}

// Unchained gives the member or the call with which a [Chain] ends, and any other node as it is.
func Unchained(n Node) Node {
	if chain, ok := n.(*Chain); ok {
		return chain.Value
	}
	return n
}

// SamePath reports whether two nodes are one variable, or the same fields of one.
func SamePath(a, b Node) bool {
	b = Unchained(b)
	switch a := a.(type) {
	case *Chain:
		return SamePath(a.Value, b)
	case *Variable:
		other, ok := b.(*Variable)
		return ok && other.Origin == a.Origin
	case *Local:
		other, ok := b.(*Local)
		return ok && other.Binding == a.Binding
	case *Member:
		other, ok := b.(*Member)
		return ok && other.Name == a.Name && SamePath(a.Object, other.Object)
	}
	return false
}

// IsNullish reports whether n is null or undefined, written out.
func IsNullish(n Node) bool {
	literal, ok := n.(*Literal)
	return ok && js.IsNullish(literal.Value)
}
