package tree

import (
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// declare adds a binding to the current function. It is in scope until r.bindings is truncated.
func (r *Resolver) declare(name string) *Binding {
	count := &r.expr.Bindings
	if r.function != nil {
		count = &r.function.Bindings
	}
	b := r.declared.One()
	b.Name, b.Owner, b.Index, b.Number = name, r.function, *count, r.Bindings()-1
	*count++
	r.bindings.Push(name, b)
	return b
}

// Bindings counts those of all the expressions so far.
func (r *Resolver) Bindings() int { return r.declared.Len() }

var namedConstants = map[string]js.Value{"undefined": js.Undefined, "NaN": math.NaN(), "Infinity": math.Inf(1)}

// name resolves a name, in the order of spec/expressions.md#values-and-names.
func (r *Resolver) name(at Pos, name string) Node {
	if b := r.bindings.Find(name); b != nil {
		b.named, b.Captured = true, b.Captured || b.Owner != r.function
		n := r.locals.One()
		n.Pos, n.Binding = at, b
		return n
	}
	v, later := r.expr.Scope.Lookup(name), false
	if v == nil && r.Outside != nil {
		v, later = r.Outside(name)
	}
	if v != nil && (!v.Pending || r.function != nil) {
		v.Origin.Read = true
		r.expr.Reads = r.appendNew(r.expr.Reads, v.Origin)
		n := r.variables.One()
		n.Pos, n.Var = at, v
		return n
	}
	if value, ok := js.Global(name); ok && v == nil {
		return &Global{at, name, value}
	}
	if value, ok := namedConstants[name]; ok && v == nil {
		return r.literal(at, value)
	}
	if v != nil || later {
		return r.refuse(at, CodeForwardReference, "move the step that gives it above this one", "%q is used before it has a value", name)
	}
	return r.refuse(at, CodeUnknownName, NameHint(name, r.namesInSight()), "nothing is named %q", name)
}

func (r *Resolver) namesInSight() (known []string) {
	for s := r.expr.Scope; s != nil; s = s.parent {
		start := len(known)
		for v := s.last; v != nil; v = v.previous {
			known = append(known, v.Name)
		}
		slices.Reverse(known[start:])
	}
	return slices.Concat(known, r.bindings.All(), js.GlobalNames())
}

// appendNew drops a recent repeat. An older one may stay, which keeps long expressions linear.
func (r *Resolver) appendNew(vars []*Var, v *Var) []*Var {
	if slices.Contains(vars[max(0, len(vars)-32):], v) {
		return vars
	}
	return r.vars.Append(vars, v)
}

// chain resolves a whole chain of members and method calls.
func (r *Resolver) chain(n ast.Node) Node {
	resolved := r.link(n)
	if skips(resolved) {
		return &Chain{resolved.Position(), resolved}
	}
	return resolved
}

// skips reports whether n is a link of a [Chain] that is optional, or comes after one that is.
func skips(n Node) bool {
	switch n := n.(type) {
	case *Member:
		return n.Optional || skips(n.Object)
	case *MethodCall:
		return n.Optional || skips(n.Method)
	}
	return false
}

func (r *Resolver) link(n ast.Node) Node {
	if !r.descend() {
		return r.tooDeep(n)
	}
	switch n := n.(type) {
	case *ast.ChainNode:
		return r.ascend(r.link(n.Node))
	case *ast.MemberNode:
		key, named := textOf(n.Property)
		if name, _ := nameOf(n.Node); name == ErrorsName && named {
			return r.ascend(r.name(r.pos(n.Property.Location()), ErrorsName+"."+key))
		}
		return r.ascend(r.member(n))
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.MemberNode); ok {
			return r.ascend(r.methodCall(callee, n.Arguments))
		}
	}
	return r.ascend(r.operand(n))
}

func (r *Resolver) newMember(at Pos, object Node, name string) *Member {
	m := r.members.One()
	m.Pos, m.Object, m.Name = at, object, name
	return m
}

func (r *Resolver) newCall(method *Member, args []Node) *MethodCall {
	n := r.calls.One()
	n.Pos, n.Method, n.Args = method.Pos, method, args
	return n
}

func (r *Resolver) member(n *ast.MemberNode) *Member {
	name, named := textOf(n.Property)
	m := r.newMember(r.pos(n.Location()), r.link(n.Node), name)
	if m.Optional = n.Optional; !named {
		m.Computed = r.operand(n.Property)
	}
	return r.checkStatic(m)
}

// checkStatic refuses a member, such as Math.clamp, that a built-in does not have.
func (r *Resolver) checkStatic(m *Member) *Member {
	global, ok := m.Object.(*Global)
	if !ok || m.Computed != nil || m.Name == "name" || strings.HasPrefix(m.Name, "$call") {
		return m
	}
	statics := js.Statics(global.Value)
	if _, has := statics.Own(m.Name); !has && statics != nil && js.KindOf(global.Value).Methods[m.Name] == nil && js.ObjectKind.Methods[m.Name] == nil {
		r.noteKey(m.Name) // One report is enough.
		r.refuse(m.Pos, CodeUnknownMethod, methodHint(m.Name, statics.Keys()), "%s has no member %q here", global.Name, m.Name)
	}
	return m
}

// methodCall resolves x.m(…), and x.$call(key, …) and x.$callIf(key, …), which are x[key](…) and x[key]?.(…).
func (r *Resolver) methodCall(callee *ast.MemberNode, args []ast.Node) Node {
	m := r.member(callee)
	optional := m.Name == "$callIf"
	switch {
	case optional || m.Name == "$call":
		if len(args) == 0 {
			return r.misuse(m.Pos, m.Name+"(key, arguments…)")
		}
		m.Key, args, r.expr.Mutates = r.plainKey(args[0]), args[1:], true
	case js.IsMethod(m.Name):
		r.expr.Mutates = r.expr.Mutates || js.IsMutator(m.Name)
	default:
		r.methods = append(r.methods, m)
	}
	call := r.newCall(m, r.arguments(args))
	call.Optional = optional
	return call
}

// place resolves the target of a change.
func (r *Resolver) place(n ast.Node) Place {
	n, strict := wrapped(n, "strict")
	at := r.pos(n.Location())
	switch n := n.(type) {
	case *ast.IdentifierNode:
		problems := len(r.Problems)
		target := r.name(at, n.Value)
		switch target := target.(type) {
		case *Variable:
			r.expr.Assigns = r.appendNew(r.expr.Assigns, target.Origin)
		case *Local:
			r.expr.Mutates = r.expr.Mutates || target.Owner != r.function
		default:
			if len(r.Problems) == problems {
				r.refuse(at, CodeSyntax, "declare a variable of your own", "the built-in %q cannot be assigned", n.Value)
			}
		}
		return Place{target, strict}
	case *ast.MemberNode:
		m := &Member{Pos: at, Object: r.operand(n.Node), Key: r.plainKey(n.Property)}
		if name, named := nameOf(n.Node); named && is[*Global](m.Object) {
			r.refuse(at, CodeSyntax, "keep the value in a variable of your own", "the built-in %s cannot be changed", name)
		}
		r.expr.Mutates = true
		return Place{m, strict}
	}
	return Place{Target: r.refuse(at, CodeSyntax, "name a variable or a member", "this cannot be assigned")}
}
