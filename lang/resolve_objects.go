package lang

import (
	"math/big"
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// key resolves the key of a property. One that is not computed is text.
func (r *resolver) key(key ast.Expression, computed bool) *node {
	if private, ok := key.(*ast.PrivateIdentifier); ok {
		return r.privateKey(private)
	}
	if number, ok := key.(*ast.NumberLiteral); ok && !computed {
		if digits, isBig := number.Value.(*big.Int); isBig {
			return r.text(number.Idx, digits.String())
		}
	}
	n := r.expression(key)
	if !computed && n.kind == kindLiteral {
		return r.text(n.at, js.FormatNumber(js.ParseNumber(n.text)))
	}
	return n
}

// A computedKey is a key in brackets, as it is written and as it is resolved.
type computedKey struct {
	written  ast.Expression
	resolved *node
}

// propertyKey resolves the key of p. One that may be an object with a conversion of the script's own
// becomes text once, and before the value.
func (r *resolver) propertyKey(p *ast.PropertyKeyed) *node {
	key := r.key(p.Key, p.Computed)
	if r.objectKeys[p.Key] {
		return r.applied(key.at, "propertyKey", key)
	}
	if key.kind != kindText && !isWellKnown(key) && r.site == 0 {
		r.computedKeys = append(r.computedKeys, computedKey{p.Key, key})
	}
	return key
}

// findObjectKeys sets objectKeys, and reports whether root must be resolved again for them. It leaves
// out a key whose texts are known, which then still tells which tool or property is meant.
func (r *resolver) findObjectKeys(root *node) bool {
	if r.objectKeys != nil || len(r.computedKeys) == 0 || !r.conversionsRunCode() {
		return false
	}
	r.objectKeys = map[ast.Expression]bool{}
	uses := indexUses(root)
	for _, key := range r.computedKeys {
		if _, known := (&finder{uses: uses, compilation: r.compilation, fuel: textsFuel}).texts(key.resolved); !known {
			r.objectKeys[key.written] = true
		}
	}
	return len(r.objectKeys) > 0
}

// object resolves an object literal.
func (r *resolver) object(e *ast.ObjectLiteral) *node {
	if i := slices.IndexFunc(e.Value, isNullPrototype); i >= 0 && !slices.ContainsFunc(e.Value, isAccessor) {
		rest, object := *e, r.outside(e.LeftBrace, "Object", true)
		rest.Value = slices.Delete(slices.Clone(e.Value), i, i+1)
		return methodCall(object, "assign", methodCall(object, "create", r.literal(e.LeftBrace, "nil")), r.properties(&rest))
	}
	if !slices.ContainsFunc(e.Value, isAccessor) {
		return r.properties(e)
	}
	accessors := map[ast.PropertyKind]*node{
		ast.PropertyKindGet: r.branch(kindObject, e.LeftBrace, ""), ast.PropertyKindSet: r.branch(kindObject, e.LeftBrace, ""),
	}
	var names []string
	for _, property := range e.Value {
		p, _ := property.(*ast.PropertyKeyed)
		name, named := nameOf(property)
		switch {
		case isAccessor(property) && named:
			names = append(names, name)
			accessors[p.Kind].kids = append(accessors[p.Kind].kids, r.text(p.Idx0(), name), r.functionLiteral(p.Value.(*ast.FunctionLiteral), true))
		case isAccessor(property) && r.isWellKnownKey(p.Key):
			names = append(names, "")
			accessors[p.Kind].kids = append(accessors[p.Kind].kids, r.expression(p.Key), r.functionLiteral(p.Value.(*ast.FunctionLiteral), true))
		case isAccessor(property):
			r.refuse(p.Idx0(), codeUnsupported, "write a method, or compute the value", "a getter or setter needs a plain name")
		case names != nil && (!named && (p == nil || !r.isWellKnownKey(p.Key)) || named && slices.Contains(names, name)):
			r.refuse(property.Idx0(), codeUnsupported, "put the getters and setters last", "this property may replace a getter or setter before it")
		}
	}
	if names == nil {
		return r.properties(e)
	}
	return r.form(e.LeftBrace, "accessors", r.properties(e), accessors[ast.PropertyKindGet], accessors[ast.PropertyKindSet])
}

func (r *resolver) isWellKnownKey(key ast.Expression) bool {
	dot, ok := key.(*ast.DotExpression)
	return ok && r.isName(dot.Left, "Symbol")
}

// isNullPrototype reports whether property is __proto__: null.
func isNullPrototype(property ast.Property) bool {
	p, ok := property.(*ast.PropertyKeyed)
	if !ok {
		return false
	}
	_, isNull := p.Value.(*ast.NullLiteral)
	name, _ := nameOf(p)
	return isNull && name == "__proto__"
}

func isAccessor(property ast.Property) bool {
	p, ok := property.(*ast.PropertyKeyed)
	return ok && (p.Kind == ast.PropertyKindGet || p.Kind == ast.PropertyKindSet)
}

// nameOf gives the key of a property, if it is written as a name or a string.
func nameOf(property ast.Property) (string, bool) {
	switch p := property.(type) {
	case *ast.PropertyShort:
		return p.Name.Name.String(), true
	case *ast.PropertyKeyed:
		if key, ok := p.Key.(*ast.StringLiteral); ok && !p.Computed {
			return stringOf(key.Value), true
		}
	}
	return "", false
}

// properties gives a plain literal, or a merge of such literals and what is spread between them.
func (r *resolver) properties(e *ast.ObjectLiteral) *node {
	var parts []*node
	current := r.branch(kindObject, e.LeftBrace, "")
	current.kids = r.lists.Take(2 * len(e.Value))[:0]
	for _, property := range e.Value {
		switch p := property.(type) {
		case *ast.PropertyShort:
			key := r.text(p.Name.Idx, p.Name.Name.String())
			current.kids = append(current.kids, key, r.member(key, r.identifier(&p.Name)))
		case *ast.PropertyKeyed:
			key := r.propertyKey(p)
			current.kids = append(current.kids, key, r.propertyValue(p, key))
		case *ast.SpreadElement:
			if len(current.kids) > 0 {
				parts, current = append(parts, current), r.branch(kindObject, e.LeftBrace, "")
			}
			parts = append(parts, r.expression(p.Expression))
		}
	}
	if parts == nil {
		return current
	}
	if len(current.kids) > 0 {
		parts = append(parts, current)
	}
	return r.form(e.LeftBrace, "merge", parts...)
}

func (r *resolver) propertyValue(p *ast.PropertyKeyed, key *node) *node {
	switch {
	case isAccessor(p):
		return absent // It only holds the key's place.
	case !p.Computed && key.is(kindText, "__proto__"):
		return r.refuse(key.at, codePrototype, "start from Object.create(…) of that value, and give it the other properties with Object.assign", "an object's prototype cannot be set")
	}
	var value *node
	if method, ok := p.Value.(*ast.FunctionLiteral); ok {
		value = r.functionExpression(method, p.Kind == ast.PropertyKindMethod)
	} else {
		value = r.expression(p.Value)
	}
	return r.member(key, value)
}

// member notes that value is kept under key, and gives it.
func (r *resolver) member(key, value *node) *node {
	r.noteGenerator(key, value)
	giveThis(value)
	r.nameAfter(key, value)
	if slices.Contains(conversions, key.text) || value.kind == kindFunction || value.kind == kindRef && value.binding.value != nil && value.binding.value.kind == kindFunction {
		r.ownMethod(key)
	}
	return value
}

// nameAfter names a function or a class after the key under which it is defined, unless that is computed.
func (r *resolver) nameAfter(key, value *node) {
	if private := r.privateNameOf(key); private != nil {
		giveName(value, private.name)
	} else if key.kind == kindText {
		giveName(value, key.text)
	}
}

// ownMethod notes a key under which the script keeps a function.
func (r *resolver) ownMethod(key *node) {
	r.ownMethods[key.text] = true
	r.computesMethods = r.computesMethods || key.kind != kindText && !isWellKnown(key) && r.site == 0 && r.privateNameOf(key) == nil
}
