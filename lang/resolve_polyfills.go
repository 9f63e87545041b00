package lang

import (
	"math/big"

	"github.com/dop251/goja/ast"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/lazy"
)

// A script cannot change a built-in, but it may offer what is here already, and give BigInts their JSON.

// bigIntToJSON resolves the statement BigInt.prototype.toJSON = function () { return this.toString() },
// and gives nil for any other assignment.
func (r *resolver) bigIntToJSON(e *ast.AssignExpression) *node {
	place, isDot := e.Left.(*ast.DotExpression)
	method, isFunction := e.Right.(*ast.FunctionLiteral)
	if !isDot || !isFunction || place.Identifier.Name != "toJSON" || r.scope != r.top || !givesText().MatchString(method.Source) {
		return nil
	}
	if owner, ok := place.Left.(*ast.DotExpression); !ok || owner.Identifier.Name != "prototype" || !r.isName(owner.Left, "BigInt") {
		return nil
	}
	at := e.Idx0()
	prototype := methodCall(r.outside(at, "Object", true), "getPrototypeOf", r.bigInt(at, new(big.Int)))
	return assignment(r.branch(kindMember, at, "toJSON", prototype), "", r.outside(at, "String", true))
}

var givesText = lazy.Regexp(`^function\s*\w*\(\)\s*\{\s*return (this\.toString\(\)|String\(this\)|\x60\$\{this\}\x60);?\s*\}$`)

// isPolyfill reports whether test holds only where a member of a built-in is missing that is here.
func isPolyfill(test *node) bool {
	switch {
	case test.is(kindUnary, "!"):
		return isPresent(test.kids[0])
	case test.is(kindBinary, "!=") && test.kids[0].is(kindForm, "typeof"):
		return isPresent(test.kids[0].kids[0]) && test.kids[1].is(kindText, "function")
	}
	return false
}

// isPresent reports whether n is a function such as Object.groupBy or Array.prototype.at.
func isPresent(n *node) bool {
	if n.kind != kindMember {
		return false
	}
	object := n.kids[0]
	return object.builtin && js.StaticTraits(object.text, n.text) != nil ||
		object.kind == kindArray && len(object.kids) == 0 && js.ArrayKind.Methods[n.text] != nil || object.is(kindText, "") && js.StringKind.Methods[n.text] != nil
}
