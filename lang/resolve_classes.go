package lang

import (
	"cmp"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// A classContext is the class being resolved.
type classContext struct {
	scope *scope
	// parent holds the class that it extends, or is nil.
	parent *binding
	fields []*ast.FieldDefinition
	// keys holds the variables in which its computed keys wait.
	keys map[ast.Expression]*binding
	// static is set in a static member, where super means the parent itself.
	static bool
}

// A privateName is a member such as #count.
type privateName struct {
	name string
	// key holds a key that differs each time the class is made.
	key    *binding
	method bool
}

func (r *resolver) classExpression(e *ast.ClassLiteral) *node {
	r.open()
	b := r.add(r.scope, "")
	if e.Name != nil {
		b = r.declare(e.Name, true)
		b.ownName = true
	}
	statements := r.classDeclaration(e, b)
	return r.close(e.Class, append(statements, r.use(e.Class, b))...)
}

// classStatement resolves the declaration of a class. Inside it, its name keeps meaning the class
// when the variable is assigned. Where that never happens, one variable serves for both.
func (r *resolver) classStatement(e *ast.ClassLiteral) []*node {
	b := r.lookup(e.Name.Name.String())
	if r.ownNames {
		return []*node{r.declaration(e.Class, b, r.classExpression(e))}
	}
	r.afterwards = append(r.afterwards, func() { r.wantsOwnNames = r.wantsOwnNames || b.assigned })
	return r.classDeclaration(e, b)
}

// classOf gives the class form that n is, or that the class expression n holds, or nil.
func classOf(n *node) *node {
	if last := len(n.kids) - 1; n.kind == kindBlock && last > 0 && n.kids[last].kind == kindRef && n.kids[last].binding.scope == n.scope {
		n = cmp.Or(n.kids[last].binding.value, n)
	}
	if n.is(kindForm, "class") {
		return n
	}
	return nil
}

// classDeclaration gives the statements that make the class e, as b, and its static members.
func (r *resolver) classDeclaration(e *ast.ClassLiteral, b *binding) (statements []*node) {
	defer func(class *classContext, strict bool, privates []privateName) {
		r.class, r.strict, r.privates = class, strict, privates
	}(r.class, r.strict, r.privates)
	class, parent := &classContext{scope: r.scope}, undefined(e.Class)
	if r.strict = true; e.SuperClass != nil {
		var declare *node
		class.parent, declare = r.temporary(r.superclass(e.SuperClass))
		statements, parent = append(statements, declare), r.use(e.Class, class.parent)
	}
	statements = append(statements, r.declarePrivates(e.Body)...)
	statements = append(statements, r.computeKeys(class, e.Body)...)
	r.class = class
	var constructor *ast.FunctionLiteral
	var methods, staticAccessors []*ast.MethodDefinition
	var staticMethods, statics []ast.ClassElement
	for _, element := range e.Body {
		method, isMethod := element.(*ast.MethodDefinition)
		field, isField := element.(*ast.FieldDefinition)
		switch {
		case isField && !field.Static:
			class.fields = append(class.fields, field)
		case !isMethod:
			statics = append(statics, element)
		case method.Static && method.Kind != ast.PropertyKindMethod:
			staticAccessors = append(staticAccessors, method)
		case method.Static:
			staticMethods = append(staticMethods, element)
		case isConstructorKey(method):
			constructor = method.Body
		default:
			methods = append(methods, method)
		}
	}
	statements = append(statements, r.define(e.Class, b, func() *node {
		n := r.form(e.Class, "class", r.text(e.Class, b.name), parent, r.constructor(e.Class, constructor))
		n.kids = append(n.kids, r.methods(e.Class, methods)...)
		if class.parent != nil && class.parent.value.isGlobal("Array") && slices.ContainsFunc(n.kids[3].kids, isIteratorKey) {
			r.refuse(e.Class, codeUnsupported, "keep the array in a field", "a class that extends Array cannot have an iterator of its own")
		}
		if staticAccessors != nil {
			n.kids = append(append(n.kids, r.literal(e.Class, "false")), r.staticAccessors(e.Class, staticAccessors)...)
		} else {
			r.afterwards = append(r.afterwards, func() { r.markClass(n, class.parent) })
		}
		return n
	}))
	for _, element := range append(staticMethods, statics...) {
		statements = append(statements, r.static(element, b))
	}
	return statements
}

// markClass spells out the flag of the class n, if the script needs what classes did not have in the first
// release. That release then refuses the plan, where it would read no prototype, or stop halfway.
func (r *resolver) markClass(n *node, parent *binding) {
	if parent != nil && (parent.value.isGlobal("Array") || parent.value.isGlobal("Object")) || r.mentions("prototype") {
		n.kids = append(n.kids, r.literal(n.at, "false"))
	}
}

// keyOfElement gives the key of a member of a class, or nil for a static block.
func keyOfElement(element ast.ClassElement) (key ast.Expression, computed bool) {
	switch element := element.(type) {
	case *ast.MethodDefinition:
		return element.Key, element.Computed
	case *ast.FieldDefinition:
		return element.Key, element.Computed
	}
	return nil, false
}

// declarePrivates brings the private names of a class into sight, and gives the statements that make their keys.
func (r *resolver) declarePrivates(elements []ast.ClassElement) (statements []*node) {
	outer := len(r.privates)
	for _, element := range elements {
		key, _ := keyOfElement(element)
		id, ok := key.(*ast.PrivateIdentifier)
		if !ok {
			continue
		}
		name := "#" + id.Name.String()
		if slices.ContainsFunc(r.privates[outer:], func(p privateName) bool { return p.name == name }) {
			continue // A getter and a setter share their name.
		}
		b, declare := r.temporary(r.form(id.Idx, "private", r.text(id.Idx, name)))
		method, isMethod := element.(*ast.MethodDefinition)
		r.privates = append(r.privates, privateName{name, b, isMethod && method.Kind == ast.PropertyKindMethod})
		statements = append(statements, declare)
	}
	return statements
}

// privateKey resolves a use of a private name.
func (r *resolver) privateKey(id *ast.PrivateIdentifier) *node {
	name := "#" + id.Name.String()
	for _, private := range slices.Backward(r.privates) {
		if private.name == name {
			return r.use(id.Idx, private.key)
		}
	}
	return r.refuse(id.Idx, codeSyntax, "declare it in the class, or read it through a method", "no class around this line declares %s", name)
}

// privateNameOf gives the private name whose key n is, or nil.
func (r *resolver) privateNameOf(n *node) *privateName {
	if i := slices.IndexFunc(r.privates, func(p privateName) bool { return p.key == n.binding }); i >= 0 {
		return &r.privates[i]
	}
	return nil
}

// computeKeys gives the statements that work out the computed keys of a class: once, and in order.
func (r *resolver) computeKeys(class *classContext, elements []ast.ClassElement) (statements []*node) {
	class.keys = map[ast.Expression]*binding{}
	for _, element := range elements {
		e, computed := keyOfElement(element)
		if !computed || r.isWellKnownKey(e) {
			continue
		}
		if key := r.key(e, true); key.kind != kindText {
			b, declare := r.temporary(r.applied(key.at, "keyOf", key))
			class.keys[e], statements = b, append(statements, declare)
		}
	}
	return statements
}

// elementKey resolves the key of a member of the class being resolved.
func (r *resolver) elementKey(e ast.Expression, computed bool) *node {
	if b := r.class.keys[e]; b != nil {
		return r.use(e.Idx0(), b)
	}
	return r.key(e, computed)
}

func isConstructorKey(method *ast.MethodDefinition) bool {
	key, ok := method.Key.(*ast.StringLiteral)
	return ok && !method.Computed && key.Value == "constructor"
}

func (r *resolver) superclass(e ast.Expression) *node {
	parent := r.expression(e)
	if parent.isGlobal("Map") || parent.isGlobal("Set") {
		return r.collectionClass(parent.at, parent.text)
	}
	if parent.builtin && !isErrorClass(parent.text) && parent.text != "Array" && parent.text != "Object" {
		return r.refuse(parent.at, codePrototype, "keep the "+parent.text+" in a field instead", "a class may extend only Error, Array, Map, Set or another class")
	}
	if parent.builtin || parent.refused {
		return parent
	}
	checked := r.branch(kindLogical, parent.at, "default", parent, r.throw(parent.at, "TypeError", "Class extends value undefined is not a constructor or null"))
	r.afterwards = append(r.afterwards, func() {
		if parent.namesFunction() {
			*checked = *parent
		}
	})
	return checked
}

// methods gives the objects of a class's methods, getters and setters.
func (r *resolver) methods(at file.Idx, methods []*ast.MethodDefinition) []*node {
	kinds := []ast.PropertyKind{ast.PropertyKindMethod, ast.PropertyKindGet, ast.PropertyKindSet}
	objects := []*node{r.branch(kindObject, at, ""), r.branch(kindObject, at, ""), r.branch(kindObject, at, "")}
	for _, method := range methods {
		key, object := r.elementKey(method.Key, method.Computed), objects[slices.Index(kinds, method.Kind)]
		value := r.functionLiteral(method.Body, true)
		r.noteGenerator(key, value)
		if r.ownMethod(key); method.Kind == ast.PropertyKindMethod {
			r.nameAfter(key, value)
		}
		object.kids = append(object.kids, key, value)
	}
	return objects
}

// instance gives the only instance of a class with that name, whose methods and getters are object literals.
func instance(name string, methods, getters *node) *node {
	at := methods.at
	return form(at, "new", form(at, "class", text(at, name), absent, form(at, "fn", absent), methods, getters, branch(kindObject, at, "")))
}

// staticAccessors gives the objects of a class's static getters and setters.
func (r *resolver) staticAccessors(at file.Idx, accessors []*ast.MethodDefinition) []*node {
	defer r.inStatic()()
	objects := r.methods(at, accessors)[1:]
	for _, key := range slices.Concat(objects[0].kids, objects[1].kids) {
		if key.is(kindText, "name") || key.is(kindText, "length") || key.kind == kindRef {
			r.refuse(key.at, codeUnsupported, "use a static method or field", "a static getter or setter cannot have this name")
		}
	}
	return objects
}

// inStatic starts a static member, and gives the function that ends it.
func (r *resolver) inStatic() func() {
	class := r.class
	class.static = true
	return func() { class.static = false }
}

func (r *resolver) static(element ast.ClassElement, class *binding) *node {
	at := element.Idx0()
	defer r.inStatic()()
	if method, ok := element.(*ast.MethodDefinition); ok {
		key := r.elementKey(method.Key, method.Computed)
		return r.form(at, "field", r.use(at, class), key, r.member(key, r.functionLiteral(method.Body, true)), r.literal(at, "true"))
	}
	f := r.function.owner()
	defer func(outer *binding) { f.class = outer }(f.class)
	f.class = class
	if block, ok := element.(*ast.ClassStaticBlock); ok {
		body := r.arrow(&ast.ArrowFunctionLiteral{Start: at, ParameterList: &ast.ParameterList{}, Body: block.Block, DeclarationList: block.DeclarationList})
		body.function.callback = true
		return r.branch(kindCall, at, "", body)
	}
	return r.field(r.use(at, class), element.(*ast.FieldDefinition))
}

func (r *resolver) field(object *node, field *ast.FieldDefinition) *node {
	key, value := r.elementKey(field.Key, field.Computed), undefined(field.Idx)
	if field.Initializer != nil {
		value = r.expression(field.Initializer)
	}
	return r.form(field.Idx, "field", object, key, r.member(key, value))
}

func isErrorClass(name string) bool {
	global, _ := js.Global(name)
	class, ok := global.(*js.Function)
	return ok && class.Class != nil
}
