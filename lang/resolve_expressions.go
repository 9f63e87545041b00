package lang

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/lazy"
)

func (r *resolver) expression(e ast.Expression) *node {
	switch e := e.(type) {
	case *ast.Identifier:
		return r.identifier(e)
	case *ast.NullLiteral:
		return r.literal(e.Idx, "nil")
	case *ast.BooleanLiteral:
		return r.literal(e.Idx, strconv.FormatBool(e.Value))
	case *ast.NumberLiteral:
		return r.number(e)
	case *ast.StringLiteral:
		return r.text(e.Idx, stringOf(e.Value))
	case *ast.TemplateLiteral:
		return r.template(e)
	case *ast.RegExpLiteral:
		return r.regExp(e)
	case *ast.ArrayLiteral:
		n := r.branch(kindArray, e.LeftBracket, "", r.expressions(e.Value)...)
		if len(n.kids) == 2 && n.kids[1].kind == kindFunction && n.kids[0].kind != kindText && n.kids[0].kind != kindFunction {
			r.computesMethods = true // It may be an entry for Object.fromEntries.
		}
		return n
	case *ast.ObjectLiteral:
		return r.object(e)
	case *ast.SpreadElement:
		return r.form(e.Idx0(), "spread", r.collected(asSequence(r.expression(e.Expression))))
	case *ast.UnaryExpression:
		return r.unary(e)
	case *ast.BinaryExpression:
		return r.binary(e)
	case *ast.AssignExpression:
		return r.assignment(e)
	case *ast.ConditionalExpression:
		if holds, known := r.detects(e.Test); known {
			return r.detected(holds, e)
		}
		test := r.expression(e.Test)
		return r.branch(kindConditional, test.at, "", test, r.expression(e.Consequent), r.expression(e.Alternate))
	case *ast.SequenceExpression:
		r.open()
		return r.close(e.Idx0(), r.expressions(e.Sequence)...)
	case *ast.AwaitExpression:
		return r.branch(kindAwait, e.Await, "", r.awaited(e.Argument))
	case *ast.CallExpression:
		return r.callOrLoad(e)
	case *ast.DotExpression:
		if n := r.undeclaredMember(e); n != nil {
			return n
		}
	case *ast.FunctionLiteral:
		return r.functionExpression(e, false)
	case *ast.ArrowFunctionLiteral:
		return r.arrow(e)
	case *ast.ClassLiteral:
		return r.classExpression(e)
	case *ast.ThisExpression:
		return r.this(e.Idx)
	case *ast.YieldExpression:
		return r.yieldValue(e)
	case *ast.MetaProperty:
		return r.newTarget(e.Idx)
	}
	return r.access(e)
}

func (r *resolver) expressions(list []ast.Expression) []*node {
	nodes := r.lists.Take(len(list))
	for i, e := range list {
		if e == nil {
			nodes[i] = r.form(0, "hole")
		} else {
			nodes[i] = r.expression(e)
		}
	}
	return nodes
}

func (r *resolver) number(e *ast.NumberLiteral) *node {
	var value float64
	switch v := e.Value.(type) {
	case int64:
		value = float64(v)
	case float64:
		value = v
	case *big.Int:
		return r.bigInt(e.Idx, v)
	}
	n := r.literal(e.Idx, js.FormatNumber(value))
	if value >= 1<<53 && !math.IsInf(value, 0) {
		n.text = strconv.FormatFloat(value, 'e', -1, 64) // expr-lang's integers end at 2^63.
		if n.digits = js.FormatNumber(value); e.Literal[0] != '0' && strings.Trim(e.Literal, "0123456789") == "" {
			n.digits = e.Literal
		}
	}
	return n
}

// bigInt gives a literal such as 10n as a call of BigInt, since expr-lang has none.
func (r *resolver) bigInt(at file.Idx, value *big.Int) *node {
	digits := r.text(at, value.String())
	if value.BitLen() <= 53 {
		digits = r.literal(at, digits.text)
	}
	return r.branch(kindCall, at, "", r.outside(at, "BigInt", true), digits)
}

func (r *resolver) regExp(e *ast.RegExpLiteral) *node {
	source := e.Literal[1:strings.LastIndexByte(e.Literal, '/')]
	if _, err := js.CompileRegExp(source, e.Flags); err != nil {
		return r.refuse(e.Idx, tree.CodeRegExp, regExpHint(source), "%v", err)
	}
	return r.form(e.Idx, "regexp", r.text(e.Idx, source), r.text(e.Idx, e.Flags))
}

// regExpHint knows the groups of other languages, in which to escape the ? would match something else.
func regExpHint(pattern string) string {
	switch {
	case strings.Contains(pattern, "(?P<"):
		return "write a named group as (?<name>…)"
	case inlineFlags().MatchString(pattern):
		return "put flags after the pattern, as in /…/i"
	}
	return "correct the pattern; a character that is to match itself may need a backslash"
}

var inlineFlags = lazy.Regexp(`\(\?[imsux]+\)`)

func (r *resolver) template(e *ast.TemplateLiteral) *node {
	if e.Tag != nil {
		return r.taggedTemplate(e)
	}
	if len(e.Expressions) == 0 {
		return r.text(e.OpenQuote, stringOf(e.Elements[0].Parsed))
	}
	n := r.form(e.OpenQuote, "text")
	n.kids = r.lists.Take(2 * len(e.Elements))[:0]
	for i, element := range e.Elements {
		if element.Parsed != "" {
			n.kids = append(n.kids, r.text(e.OpenQuote, stringOf(element.Parsed)))
		}
		if i < len(e.Expressions) {
			n.kids = append(n.kids, r.expression(e.Expressions[i]))
		}
	}
	return n
}

func (r *resolver) taggedTemplate(e *ast.TemplateLiteral) *node {
	at := e.OpenQuote
	cooked, raw := r.branch(kindArray, at, ""), r.branch(kindArray, at, "")
	for _, element := range e.Elements {
		part := undefined(at)
		if element.Valid {
			part = r.text(at, stringOf(element.Parsed))
		}
		cooked.kids, raw.kids = append(cooked.kids, part), append(raw.kids, r.text(at, element.Literal))
	}
	tag, assign := r.expression(e.Tag), func(raw *node) *node {
		return methodCall(r.outside(at, "Object", true), "assign", cooked, r.branch(kindObject, at, "", r.text(at, "raw"), raw))
	}
	parts := assign(raw)
	if !r.isExpression && !tag.start().builtin { // A tag of the script's own can tell that it gets one frozen list each time.
		b := r.add(r.top, "")
		r.prelude, parts = append(r.prelude, r.declaration(at, b, r.frozen(assign(r.frozen(raw))))), r.use(at, b)
	}
	return r.call(at, tag, append([]*node{parts}, r.expressions(e.Expressions)...))
}

func (r *resolver) unary(e *ast.UnaryExpression) *node {
	at := e.Idx0()
	switch e.Operator {
	case token.INCREMENT, token.DECREMENT:
		name := [2]string{"increment", "postIncrement"}
		if e.Operator == token.DECREMENT {
			name = [2]string{"decrement", "postDecrement"}
		}
		if e.Postfix {
			return r.change(name[1], e.Operand)
		}
		return r.change(name[0], e.Operand)
	case token.DELETE:
		return r.delete(e)
	case token.TYPEOF:
		if id, ok := e.Operand.(*ast.Identifier); ok && r.named(id) == nil {
			return r.text(at, typeOfMissing(id.Name.String()))
		}
		return r.form(at, "typeof", r.expression(e.Operand))
	case token.VOID:
		r.open()
		return r.close(at, r.expression(e.Operand), undefined(at))
	case token.BITWISE_NOT:
		return r.form(at, "bitnot", r.expression(e.Operand))
	}
	return r.branch(kindUnary, at, e.Operator.String(), r.expression(e.Operand))
}

func (r *resolver) change(name string, target ast.Expression) *node {
	place := r.place(target)
	if place.refused {
		return place
	}
	return r.branch(kindChange, place.at, name, place)
}

func (r *resolver) delete(e *ast.UnaryExpression) *node {
	switch e.Operand.(type) {
	case *ast.DotExpression, *ast.BracketExpression:
		return r.change("delete", e.Operand)
	case *ast.OptionalChain:
		if chain := r.expression(e.Operand).kids[0]; chain.kind == kindMember || chain.kind == kindIndex {
			return r.deleteOptional(chain)
		}
	}
	return r.refuse(e.Idx, codeUnsupported, "assign undefined to a variable", "delete takes only object.key or object[key]")
}

// deleteOptional gives `delete place`, which is true if a link of place with ?. finds nothing.
func (r *resolver) deleteOptional(place *node) *node {
	var first *node
	for link := place; link.kind == kindCall || link.kind == kindMember || link.kind == kindIndex; link = link.kids[0] {
		if link.optional {
			first = link
		}
	}
	switch {
	case first == nil:
		place.strict = r.strict
		return r.branch(kindChange, place.at, "delete", place)
	case first.kind == kindCall:
		return r.refuse(first.at, codeUnsupported, "keep the call's result in a variable first", "delete cannot hold an optional call")
	}
	r.open()
	statements, base := r.hold(nil, first.kids[0])
	first.kids[0], first.optional = base(), false
	choice := r.branch(kindConditional, place.at, "", isNullish(base()), r.literal(place.at, "true"), r.deleteOptional(place))
	return r.close(place.at, append(statements, choice)...)
}

// operatorOf gives an operator as expr-lang spells it, or the name of the form that does its work.
func operatorOf(op token.Token) string {
	switch op {
	case token.STRICT_EQUAL:
		return "=="
	case token.STRICT_NOT_EQUAL:
		return "!="
	case token.EQUAL, token.NOT_EQUAL:
		return "looseEqual"
	case token.AND:
		return "bitand"
	case token.OR:
		return "bitor"
	case token.EXCLUSIVE_OR:
		return "bitxor"
	case token.SHIFT_LEFT:
		return "bitshl"
	case token.SHIFT_RIGHT:
		return "bitshr"
	case token.UNSIGNED_SHIFT_RIGHT:
		return "bitushr"
	}
	return op.String()
}

func (r *resolver) binary(e *ast.BinaryExpression) *node {
	if id := cmp.Or(r.wrappedName(e.Left, e.Right), r.wrappedName(e.Right, e.Left)); id != nil {
		switch e.Operator {
		case token.STRICT_EQUAL:
			return r.isObject(id)
		case token.STRICT_NOT_EQUAL:
			return negation(r.isObject(id))
		}
	}
	if holds, known := r.detects(e); known && !holds {
		return r.literal(e.Idx0(), "false")
	}
	if call, ok := e.Right.(*ast.CallExpression); ok && e.Operator == token.IN && len(call.ArgumentList) == 1 && r.isName(call.Callee, "Object") {
		return r.applied(e.Idx0(), "isInWrapped", r.expression(e.Left), r.expression(call.ArgumentList[0]))
	}
	operator, left := operatorOf(e.Operator), r.expression(e.Left)
	n := r.branch(kindOf(operator), left.at, operator, left, r.expression(e.Right))
	if class := n.kids[1]; e.Operator == token.INSTANCEOF && class.kind == kindRef {
		class.binding.constructed++
	}
	if f := r.function.owner(); e.Operator == token.INSTANCEOF && left.kind == kindRef && left.binding == f.this {
		f.method = true // It asks whether it was given an object.
	}
	if e.Operator == token.IN {
		r.symbolMember(left, -1)
	} else if operator == "==" || operator == "!=" || operator == "looseEqual" {
		r.allowPrototypes(n.kids...)
	}
	if e.Operator == token.INSTANCEOF && r.extendsCollection && (n.kids[1].isGlobal("Map") || n.kids[1].isGlobal("Set")) {
		return r.instanceOfCollection(n)
	}
	if e.Operator == token.NOT_EQUAL {
		return negation(n)
	}
	return n
}

// wrappedName gives v if wrapped is Object(v) and plain is v, as in the test Object(v) === v.
func (r *resolver) wrappedName(wrapped, plain ast.Expression) *ast.Identifier {
	call, isCall := wrapped.(*ast.CallExpression)
	id, isName := plain.(*ast.Identifier)
	if !isCall || !isName || len(call.ArgumentList) != 1 || r.lookup("Object") != nil {
		return nil
	}
	callee, _ := call.Callee.(*ast.Identifier)
	argument, _ := call.ArgumentList[0].(*ast.Identifier)
	if callee == nil || argument == nil || callee.Name != "Object" || argument.Name != id.Name {
		return nil
	}
	return id
}

// isObject gives the test that the variable id holds no primitive.
func (r *resolver) isObject(id *ast.Identifier) *node {
	is := func(kind string) *node {
		return operation("==", r.form(id.Idx, "typeof", r.identifier(id)), r.text(id.Idx, kind))
	}
	return operation("&&", operation("!=", r.identifier(id), r.literal(id.Idx, "nil")), operation("||", is("object"), is("function")))
}

func operation(operator string, left, right *node) *node {
	return branch(kindOf(operator), left.at, operator, left, right)
}

func kindOf(operator string) kind {
	switch {
	case isLogical(operator):
		return kindLogical
	case precedenceOf(operator) == postfix:
		return kindForm
	}
	return kindBinary
}

func isLogical(operator string) bool { return operator == "&&" || operator == "||" || operator == "??" }

func negation(n *node) *node { return branch(kindUnary, n.at, "!", n) }

func (r *resolver) assignment(e *ast.AssignExpression) *node {
	if _, ok := e.Left.(ast.Pattern); ok {
		return r.patternAssignment(e)
	}
	if dot, ok := e.Left.(*ast.DotExpression); ok && (e.Operator == token.COALESCE || e.Operator == token.LOGICAL_OR) {
		if id, ok := dot.Left.(*ast.Identifier); ok && r.isName(id, id.Name.String()) && js.StaticTraits(id.Name.String(), dot.Identifier.Name.String()) != nil {
			return r.expression(dot) // It is a polyfill of what is here.
		}
	}
	if n := r.bigIntToJSON(e); n != nil {
		return n
	}
	place, operator := r.place(e.Left), ""
	if e.Operator != token.ASSIGN {
		operator = operatorOf(e.Operator)
	}
	value := r.expression(e.Right)
	if place.kind == kindMember || place.kind == kindIndex {
		giveThis(value)
		if value.kind == kindFunction || slices.Contains(conversions, place.text) {
			r.ownMethod(keyOf(place))
		}
	}
	return assignment(place, operator, value)
}
