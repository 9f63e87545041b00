package lang

import (
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A binder gives the statement that puts value in one of a pattern's targets. A nil value means
// that a declaration has none.
type binder func(target ast.Expression, value *node) *node

// initialize is the binder of let and const.
func (r *resolver) initialize(target ast.Expression, value *node) *node {
	id, ok := target.(*ast.Identifier)
	if !ok {
		return r.refuse(target.Idx0(), codeSyntax, "declare a plain name", "this cannot be declared")
	}
	if value == nil {
		value = undefined(id.Idx)
	}
	if value.kind == kindBlock { // A function takes the name of its variable anyway.
		giveName(value, id.Name.String())
	}
	return r.declaration(id.Idx, r.lookup(id.Name.String()), value)
}

// assignVar is the binder of var, whose names were declared at the top of the function.
func (r *resolver) assignVar(target ast.Expression, value *node) *node {
	if value == nil {
		r.reach(target)
		return nil
	}
	return r.assignTo(target, value)
}

// assignTo is the binder of assignment.
func (r *resolver) assignTo(target ast.Expression, value *node) *node {
	r.reach(target)
	return assignment(r.place(target), "", value)
}

// reach notes that a variable has been declared or given a value, if target is one.
func (r *resolver) reach(target ast.Expression) {
	if id, ok := target.(*ast.Identifier); ok {
		if b := r.lookup(id.Name.String()); b != nil {
			b.reached = true
		}
	}
}

func assignment(place *node, operator string, value *node) *node {
	if place.refused {
		return value
	}
	if place.kind == kindRef && operator == "" {
		place.binding.given = append(place.binding.given, value)
	}
	if place.kind == kindRef && (operator == "" || isLogical(operator)) {
		giveName(value, place.binding.name)
	}
	return branch(kindAssign, place.at, operator, place, value)
}

// place resolves the target of an assignment.
func (r *resolver) place(target ast.Expression) *node {
	if id, ok := target.(*ast.Identifier); ok && r.named(id) == nil {
		return r.refuse(id.Idx, tree.CodeUnknownName, r.nameHint(id.Name.String()), "%q is assigned but never declared", id.Name.String())
	}
	n := r.expression(target)
	switch {
	case n.refused:
	case n.is(kindForm, "throw"):
		return r.branch(kindMember, n.at, "value", n)
	case n.kind == kindRef && n.binding.ownName:
		return r.readOnly(n.binding.name, n)
	case n.kind == kindRef && n.binding.constant:
		return r.refuse(n.at, codeConstant, "declare it with let", "%q is a constant, and cannot be assigned", n.binding.name)
	case n.kind == kindRef:
		n.binding.assigned = true
		n.binding.changes++
	case n.kind == kindMember || n.kind == kindIndex:
		if n.strict = r.strict; n.kids[0].kind == kindRef && n.is(kindMember, "length") {
			n.kids[0].binding.viewed--
			n.kids[0].binding.listed--
		}
		if r.symbolMember(keyOf(n), 1); isArguments(n.kids[0]) {
			n.kids[0].binding.changes++
		}
		if private := r.privateNameOf(keyOf(n)); private != nil && private.method {
			return r.readOnly(private.name, n)
		}
		r.checkProperty(n)
	case n.kind != kindName || n.builtin:
		return r.refuse(target.Idx0(), codeSyntax, "assign to a variable of your own, or a property", "this cannot be assigned")
	}
	return n
}

// readOnly gives a place that reads as value, and throws a TypeError when it is assigned.
func (r *resolver) readOnly(name string, value *node) *node {
	key := r.text(value.at, name)
	place := r.branch(kindIndex, value.at, "", r.frozen(r.branch(kindObject, value.at, "", key, value)), key)
	place.strict = true
	return place
}

func (r *resolver) frozen(n *node) *node {
	return methodCall(r.outside(n.at, "Object", true), "freeze", n)
}

func (r *resolver) bindings(list []*node, bindings []*ast.Binding, bind binder) []*node {
	for _, b := range bindings {
		if b.Initializer == nil {
			if n := bind(b.Target, nil); n != nil {
				list = append(list, n)
			}
			continue
		}
		var own *binding
		uses := 0
		if id, ok := b.Target.(*ast.Identifier); ok {
			own = r.lookup(id.Name.String())
			uses = own.uses
		}
		value := r.expression(b.Initializer)
		if own != nil {
			own.circular = own.uses > uses
		}
		list = r.unpack(list, b.Target, value, bind)
	}
	return list
}

// receive declares, in the current scope, the variable that takes a loop's element or a caught
// error. It gives the body, which starts by unpacking that variable if pattern is no plain name.
func (r *resolver) receive(pattern ast.Expression, constant bool, body func() *node) (*binding, *node) {
	if id, ok := pattern.(*ast.Identifier); ok {
		b := r.declare(id, constant)
		return b, body()
	}
	b, at := r.add(r.scope, ""), pattern.Idx0()
	r.open()
	r.declareAll(pattern, constant)
	statements := r.unpack(nil, pattern, r.use(at, b), r.initialize)
	return b, r.close(at, append(statements, body())...)
}

// head resolves what a for…of or a for…in goes through. A name that the loop declares already means
// the loop's own variable there, which never gets a value.
func (r *resolver) head(into ast.ForInto, iterable ast.Expression) *node {
	declared, ok := into.(*ast.ForDeclaration)
	if !ok {
		return r.expression(iterable)
	}
	outer := len(r.loopNames)
	source.EachName(declared.Target, func(id *ast.Identifier) {
		r.loopNames = append(r.loopNames, loopName{id.Name.String(), r.scope})
	})
	list := r.expression(iterable)
	r.loopNames = r.loopNames[:outer]
	return list
}

// A loopName is a name that a loop declares, and the scope around that loop.
type loopName struct {
	name  string
	scope *scope
}

// isLoopName reports whether name, which otherwise means b or no variable, is hidden by such a name.
func (r *resolver) isLoopName(name string, b *binding) bool {
	return slices.ContainsFunc(r.loopNames, func(l loopName) bool { return l.name == name && (b == nil || l.scope.within(b.scope)) })
}

// unpack appends the statements that take value apart as pattern says.
func (r *resolver) unpack(list []*node, pattern ast.Expression, value *node, bind binder) []*node {
	switch p := pattern.(type) {
	case *ast.AssignExpression:
		if p.Operator == token.ASSIGN {
			return r.unpack(list, p.Left, r.orDefault(p.Left, value, p.Right), bind)
		}
	case *ast.ObjectPattern:
		return r.unpackObject(list, p, value, bind)
	case *ast.ArrayPattern:
		return r.unpackArray(list, p, value, bind)
	}
	return append(list, bind(pattern, value))
}

// orDefault gives value, or fallback, which may be nil, if the value is undefined. It is for target.
func (r *resolver) orDefault(target ast.Expression, value *node, fallback ast.Expression) *node {
	if fallback == nil {
		return value
	}
	otherwise := r.expression(fallback)
	if id, ok := target.(*ast.Identifier); ok {
		giveName(otherwise, id.Name.String())
	}
	return r.branch(kindLogical, value.at, "default", value, otherwise)
}

// hold appends what it takes to read value several times, and gives the way to read it.
func (r *resolver) hold(list []*node, value *node) ([]*node, func() *node) {
	b := value.binding
	if value.kind != kindRef || !b.constant && b.name != "" {
		var declare *node
		b, declare = r.temporary(value)
		list = append(list, declare)
	}
	return list, func() *node { return r.use(value.at, b) }
}

func (r *resolver) unpackObject(list []*node, p *ast.ObjectPattern, value *node, bind binder) []*node {
	if _, _, args := value.method(); len(args) == 1 && args[0].kind == kindObject {
		r.allowPrototypes(value) // const { toString } = Object.prototype
	}
	list, source := r.hold(list, value)
	taken := []*node{source()}
	for _, property := range p.Properties {
		var key *node
		var pattern, fallback ast.Expression
		switch property := property.(type) {
		case *ast.PropertyShort:
			key, pattern, fallback = r.text(property.Name.Idx, property.Name.Name.String()), &property.Name, property.Initializer
		case *ast.PropertyKeyed:
			key, pattern = r.propertyKey(property), property.Value
		default:
			r.refuse(property.Idx0(), codeSyntax, "put ...rest last", "this pattern is not valid")
			continue
		}
		if key.kind != kindText {
			if len(taken) == 1 && !isTool(value) && key.contains(hasEffect) { // A null throws before its first key is worked out.
				list = append(list, r.throwIfNullish(key.at, source))
			}
			var read func() *node
			list, read = r.hold(list, key)
			key = read()
		}
		taken = append(taken, key)
		list = r.unpack(list, pattern, r.orDefault(pattern, r.property(source(), key), fallback), bind)
	}
	if p.Rest != nil {
		list = r.unpack(list, p.Rest, r.form(p.Rest.Idx0(), "omit", taken...), bind)
	} else if len(p.Properties) == 0 {
		list = append(list, r.throwIfNullish(p.LeftBrace, source))
	}
	return list
}

func (r *resolver) throwIfNullish(at file.Idx, source func() *node) *node {
	return r.branch(kindLogical, at, "??", source(), r.form(at, "omit", source()))
}

// hasEffect reports whether n itself, apart from its kids, may call, wait or change something.
func hasEffect(n *node) bool {
	return n.kind == kindCall || n.kind == kindAwait || n.kind == kindAssign || n.kind == kindChange || isYield(n)
}

func (r *resolver) unpackArray(list []*node, p *ast.ArrayPattern, value *node, bind binder) []*node {
	count := r.literal(p.LeftBracket, strconv.Itoa(len(p.Elements)))
	if asSequence(value); r.mayBeSequence(value) && p.Rest == nil {
		value = r.applied(value.at, "drained", value, count)
	} else if r.mayBeSequence(value) {
		value = r.applied(value.at, "drained", value)
	}
	switch {
	case isList(value):
	case p.Rest == nil:
		value = r.form(p.LeftBracket, "take", value, count)
	default:
		value = r.form(p.LeftBracket, "take", value)
	}
	list, source := r.hold(list, value)
	for i, element := range p.Elements {
		if element != nil {
			list = r.unpack(list, element, r.branch(kindIndex, element.Idx0(), "", source(), r.literal(element.Idx0(), strconv.Itoa(i))), bind)
		}
	}
	if p.Rest != nil {
		list = r.unpack(list, p.Rest, methodCall(source(), "slice", count), bind)
	}
	return list
}

// isList reports whether n surely gives an array.
func isList(n *node) bool {
	if n.kind == kindAwait {
		object, name, _ := n.kids[0].method()
		return object.isGlobal("Promise") && (name == "all" || name == "allSettled")
	}
	return n.kind == kindArray
}

// patternAssignment resolves [a, b] = value and ({ a } = value), whose own value is value.
func (r *resolver) patternAssignment(e *ast.AssignExpression) *node {
	r.open()
	b, declare := r.temporary(r.expression(e.Right))
	statements := r.unpack([]*node{declare}, e.Left, r.use(e.Idx0(), b), r.assignTo)
	return r.close(e.Idx0(), append(statements, r.use(e.Idx0(), b))...)
}
