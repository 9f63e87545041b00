package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// A script that is unsure of a name or a form often tries another in the same expression. These find what it tries.

// alternatives lists the other operands of the chain of || and ??, or the other parts of the ?:, that
// n is in. With both, those of && count too.
func (c *checker) alternatives(n tree.Node, both bool) (others []tree.Node) {
	const most = 16
	var add func(n tree.Node)
	add = func(n tree.Node) {
		if b, ok := n.(*tree.Binary); ok && b.Op.ShortCircuits() && len(others) < most {
			add(b.Left)
			add(b.Right)
		} else {
			others = append(others, n)
		}
	}
	for range most {
		parent := c.parent(n)
		switch parent := parent.(type) {
		case *tree.Chain, *tree.Unary:
		case *tree.Member:
			if parent.Object != n {
				return others
			}
		case *tree.MethodCall:
			if parent.Method != n && parent.Method.Name != "isArray" {
				return others
			}
		case *tree.Binary:
			switch {
			case !parent.Op.ShortCircuits():
				return others
			case parent.Op == tree.And && !both:
			case parent.Left == n:
				add(parent.Right)
			default:
				add(parent.Left)
			}
		case *tree.If:
			for _, part := range [...]tree.Node{parent.Then, parent.Else} {
				if part != n {
					add(part)
				}
			}
		default:
			return others
		}
		n = parent
	}
	return others
}

// readsFrom reports whether n is base, or starts with a read from it. It gives the name that is read.
func readsFrom(n, base tree.Node) (name string, ok bool) {
	for {
		if tree.SamePath(n, base) {
			return name, true
		}
		switch link := n.(type) {
		case *tree.Chain:
			n = link.Value
		case *tree.MethodCall:
			n = link.Method
		case *tree.Member:
			n, name = link.Object, link.Name
		default:
			return "", false
		}
	}
}

// hasFallback reports whether the script tries something else of the same value where it reads an
// absent field, as in r.items ?? r.results. If a near field exists, that must be what it tries, unless both tell of errors.
func (c *checker) hasFallback(n *tree.Member, base shape, near string) bool {
	return slices.ContainsFunc(c.alternatives(n, false), func(other tree.Node) bool {
		name, ok := readsFrom(other, n.Object)
		if !ok || name == "" || near != "" && !suggest.AreBothErrors(n.Name, name) {
			return ok && (name == near || name == "" && near == "")
		}
		_, present := c.get(base, name)
		return present
	})
}

// testedBeside lists what else may make up for the read n in a test or a default: b in a || b, in a === 1 || b and in !a && !b.
func (c *checker) testedBeside(n tree.Node) []tree.Node {
	n = c.wholeChain(n)
	if parent, ok := c.parent(n).(*tree.Binary); ok && (isEquality(parent.Op) || parent.Op.IsOrder()) {
		n = parent
	}
	switch around := c.parent(n).(type) {
	case *tree.Unary:
		if both, ok := c.parent(around).(*tree.Binary); ok && both.Op == tree.And {
			return c.alternatives(around, true)
		}
	case *tree.Binary:
		if around.Op.ShortCircuits() && (around.Op != tree.And || isUnequal(n)) {
			return slices.DeleteFunc(c.alternatives(n, around.Op == tree.And), func(other tree.Node) bool {
				choice, ok := c.parent(around).(*tree.If)
				return ok && (other == choice.Then || other == choice.Else)
			})
		}
	}
	return nil
}

func isUnequal(n tree.Node) bool {
	b, ok := n.(*tree.Binary)
	return ok && b.Op == tree.NotEqual
}

// triesBoth reports whether the comparison of n with a literal stands beside one of a part or of the whole of n with the
// same, as a script does that does not know whether a label is a name or has one.
func (c *checker) triesBoth(comparison, n tree.Node) bool {
	_, _, literal := literalIn(comparison)
	return literal != nil && slices.ContainsFunc(c.alternatives(comparison, true), func(other tree.Node) bool {
		_, path, same := literalIn(other)
		name, isPart := readsFrom(path, n)
		_, isWhole := readsFrom(n, path)
		return same == literal && (isPart && name != "" || isWhole && !isPart)
	})
}

// wholeChain gives the chain of ?. that ends in n, or else n.
func (c *checker) wholeChain(n tree.Node) tree.Node {
	if chain, ok := c.parent(n).(*tree.Chain); ok {
		return chain
	}
	return n
}
