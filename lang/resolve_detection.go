package lang

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// Scripts ask typeof where they run. The branch for another place is left out, since it names what is not here.

// foreignGlobals are neither here nor in Node, and nodeGlobals are in both and tell Node from a browser.
var (
	foreignGlobals = []string{"Bun", "Deno", "Temporal", "document", "localStorage", "window"}
	nodeGlobals    = []string{"Buffer", "Intl", "TextDecoder", "TextEncoder", "atob", "btoa", "crypto"}
)

// detects gives the value of a test such as typeof window !== "undefined" && window.name.
func (r *resolver) detects(test ast.Expression) (holds, known bool) {
	e, ok := test.(*ast.BinaryExpression)
	if !ok {
		return false, false
	}
	if left, ok := e.Left.(*ast.BinaryExpression); ok && e.Operator == token.LOGICAL_AND && left.Operator != token.LOGICAL_AND {
		holds, known = r.detects(left)
		return false, known && !holds
	}
	asked, ok := e.Left.(*ast.UnaryExpression)
	if !ok || asked.Operator != token.TYPEOF {
		return false, false
	}
	id, isName := asked.Operand.(*ast.Identifier)
	kind, isText := e.Right.(*ast.StringLiteral)
	isEqual := e.Operator == token.STRICT_EQUAL || e.Operator == token.EQUAL
	if !isName || !isText || !isEqual && e.Operator != token.STRICT_NOT_EQUAL && e.Operator != token.NOT_EQUAL {
		return false, false
	}
	if name := id.Name.String(); slices.Contains(foreignGlobals, name) {
		return isEqual == (kind.Value == "undefined"), r.lookup(name) == nil && r.named(id) == nil
	} else if slices.Contains(nodeGlobals, name) && kind.Value == "undefined" {
		return !isEqual, r.lookup(name) == nil
	}
	return false, false
}

// detected resolves the branch of e that its test chooses. A sequence keeps it from being a place or a method.
func (r *resolver) detected(holds bool, e *ast.ConditionalExpression) *node {
	chosen := e.Alternate
	if holds {
		chosen = e.Consequent
	}
	r.open()
	return r.close(e.Idx0(), undefined(e.Idx0()), r.expression(chosen))
}
