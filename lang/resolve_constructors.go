package lang

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// constructor gives the function that sets up an instance. e is nil if the class has none.
func (r *resolver) constructor(at file.Idx, e *ast.FunctionLiteral) *node {
	params := &ast.ParameterList{}
	if e != nil {
		at, params = e.Function, e.ParameterList
	}
	return r.enter(at, &function{method: true}, params, func(prelude func() []*node) *node {
		r.this(at).binding.fresh = true
		var statements []*node
		r.open()
		switch {
		case r.class.parent == nil:
			statements = r.fields()
		case e == nil:
			r.function.rest = r.add(r.function.scope, "")
			statements = []*node{r.superCall(at, []*node{r.form(at, "spread", r.use(at, r.function.rest))})}
		}
		if e != nil {
			body := r.functionBody(e.Body.List, e.DeclarationList, prelude)
			if statements = append(statements, body); r.class.parent != nil && !r.startsWithSuper(body) {
				statements = r.watchSuper(body)
			}
		}
		return r.close(at, statements...)
	})
}

// fields gives the statements that define the fields of the class, which see no parameter.
func (r *resolver) fields() (statements []*node) {
	defer func(s *scope) { r.scope = s }(r.scope)
	r.scope = r.class.scope
	for _, field := range r.class.fields {
		statements = append(statements, r.field(r.this(field.Idx), field))
	}
	return statements
}

func (r *resolver) parentClass(at file.Idx) *node {
	if r.class == nil || r.class.parent == nil {
		return r.refuse(at, codeThis, "call the other class's method by its name", "super is available only in the methods of a class that extends another")
	}
	return r.use(at, r.class.parent)
}

// superCall gives a block that calls the parent's constructor, and then defines the fields.
func (r *resolver) superCall(at file.Idx, args []*node) *node {
	parent := r.parentClass(at)
	if parent.refused {
		return parent
	}
	call := r.form(at, "super", append([]*node{parent, r.this(at)}, args...)...)
	fields := r.fields()
	r.open()
	return r.close(at, append([]*node{call}, fields...)...)
}

// isThis reports whether n is the this of f, where the script wrote that.
func isThis(n *node, f *function) bool { return n.is(kindRef, "") && n.binding == f.this }

func isSuperCall(n *node) bool {
	return n.kind == kindBlock && len(n.kids) > 0 && n.kids[0].is(kindForm, "super")
}

func (r *resolver) superMember(key *node) *node {
	if r.class != nil && r.class.static {
		return r.refuse(key.at, codeThis, "name the parent class", "in a static member, super can only call a method")
	}
	return r.form(key.at, "inherited", r.parentClass(key.at), r.this(key.at), key)
}

// startsWithSuper reports whether the body of a derived class's constructor surely calls super once,
// before it uses this, and returns no value.
func (r *resolver) startsWithSuper(body *node) bool {
	f, at := r.function, slices.IndexFunc(body.kids, isSuperCall)
	if at < 0 {
		return false
	}
	call := body.kids[at].kids[0]
	early := func(n *node) bool {
		return n.contains(func(n *node) bool { return isThis(n, f) || n.target == f.exit })
	}
	return !slices.ContainsFunc(body.kids[:at], early) && !slices.ContainsFunc(call.kids[2:], early) && !body.contains(func(n *node) bool {
		return n != call && n.is(kindForm, "super") && n.kids[1].binding == f.this || n.target == f.exit && !n.kids[0].is(kindLiteral, "undefined")
	})
}

// watchSuper gives the statements of any other such constructor. They keep track of whether super
// has been called, and throw where JavaScript would.
func (r *resolver) watchSuper(body *node) []*node {
	f := r.function
	called, declare := r.temporary(r.literal(body.at, "false"))
	called.assigned, called.captured = true, true
	once := func(value *node) *node {
		return r.branch(kindConditional, value.at, "", r.use(value.at, called), value,
			r.throw(value.at, "ReferenceError", "Must call super constructor in derived class before accessing 'this' or returning from derived constructor"))
	}
	var watch func(n *node)
	watch = func(n *node) {
		kids := n.kids
		if n.is(kindForm, "super") {
			kids = kids[2:]
		} else if n.is(kindForm, "field") {
			kids = kids[1:]
		}
		for _, kid := range kids {
			watch(kid)
		}
		switch {
		case isThis(n, f):
			*n = *once(n.with())
		case isSuperCall(n) && n.kids[0].kids[1].binding == f.this:
			twice := r.branch(kindIf, n.at, "", r.use(n.at, called), r.throw(n.at, "ReferenceError", "Super constructor may only be called once"))
			n.kids = slices.Insert(n.kids, 1, twice, assignment(r.use(n.at, called), "", r.literal(n.at, "true")))
			n.kids = append(n.kids, r.use(n.at, f.this))
		case n.target != f.exit:
		case n.kids[0].is(kindLiteral, "undefined"):
			n.kids[0] = once(n.kids[0])
		case n.kids[0].kind == kindLiteral || n.kids[0].kind == kindText:
			r.refuse(n.at, codeThis, "write return with no value", "the constructor of a class that extends another may only return an object")
		}
	}
	watch(body)
	return []*node{declare, body, once(undefined(body.at))}
}

// throw gives an expression that throws a built-in error.
func (r *resolver) throw(at file.Idx, class, message string) *node {
	return r.form(at, "throw", r.form(at, "new", r.outside(at, class, true), r.text(at, message)))
}

// noteConstruction notes that class stands after new.
func (r *resolver) noteConstruction(class *node) {
	if class.kind == kindRef {
		class.binding.constructed++
	} else {
		giveThis(class)
	}
	if !class.builtin && !class.start().isGlobal("Intl") {
		r.constructed = append(r.constructed, class)
	}
}

// makeConstructors makes a class that can also be called of each plain function that may stand after
// new, or be asked for its prototype. The others stay closures, which are cheaper and can be inlined.
func (r *resolver) makeConstructors() {
	anyMay := r.asksForPrototype || r.mentions("prototype")
	sure := map[*node]bool{}
	for _, class := range r.constructed {
		class = class.seenThrough()
		sure[class] = true
		anyMay = anyMay || class.kind != kindFunction && classOf(class) == nil
	}
	for _, n := range r.plainFunctions {
		f := n.function
		b := f.binding
		if f.callback || !sure[n] && (!anyMay || b != nil && !b.assigned && b.uses == b.called) {
			continue
		}
		name, none := r.text(n.at, f.visibleName()), r.branch(kindObject, n.at, "")
		onlyNew := b != nil && !b.assigned && b.uses == b.constructed
		if f.method, f.binding, f.name = true, nil, ""; f.this != nil {
			f.this.fresh = onlyNew
		}
		*n = *r.form(n.at, "class", name, absent, n.with(n.kids...), none, none, none)
		if !onlyNew {
			n.kids = append(n.kids, r.literal(n.at, "true"))
		}
	}
}
