package tree

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// A form is a bare call that the resolver knows, such as fn(…) or assign(…).
type form struct {
	usage string
	// least and most bound the number of arguments.
	least, most int
	resolve     resolveForm
	// statement marks a form that a jump may leave.
	statement bool
}

// A resolveForm gives nil if the arguments do not fit the form's usage.
type resolveForm func(r *Resolver, at Pos, args []ast.Node) Node

const many = 1 << 30

var forms map[string]form

func init() {
	forms = map[string]form{
		"fn":            {"fn(parameters…, body)", 1, many, (*Resolver).fn, false},
		"apply":         {"apply(function, arguments…)", 1, many, call(false), false},
		"new":           {"new(class, arguments…)", 1, many, call(true), false},
		"regexp":        {`regexp("pattern", "flags")`, 2, 2, (*Resolver).regexp, false},
		"assign":        {"assign(target, value)", 2, 3, (*Resolver).assign, false},
		"increment":     {"increment(target)", 1, 1, increment(1, false), false},
		"decrement":     {"decrement(target)", 1, 1, increment(-1, false), false},
		"postIncrement": {"postIncrement(target)", 1, 1, increment(1, true), false},
		"postDecrement": {"postDecrement(target)", 1, 1, increment(-1, true), false},
		"delete":        {"delete(object.key)", 1, 1, (*Resolver).delete, false},
		"unset":         {"unset() as the whole value of a let", 0, 0, (*Resolver).unset, false},
		"init":          {"init(variable, value)", 2, 2, (*Resolver).init, false},
		"renew":         {"renew(variable), for a let of the same function", 1, 1, (*Resolver).renew, false},
		"group":         {"group(value)", 1, 1, (*Resolver).group, false},
		"at":            {"at(line, value)", 2, 2, atLine((*Resolver).operand), false},
		"typeof":        {"typeof(value)", 1, 1, unary(TypeOf), false},
		"bitnot":        {"bitnot(value)", 1, 1, unary(BitNot), false},
		"len":           {"len(value)", 1, 1, (*Resolver).length, false},
		"throw":         {"throw(value)", 1, 1, (*Resolver).throw, false},

		"text":      {"text(parts…)", 0, many, intrinsic(Text), false},
		"merge":     {"merge(objects…)", 0, many, intrinsic(Merge), false},
		"units":     {"units(codes…)", 0, many, intrinsic(Units), false},
		"take":      {"take(iterable, count)", 1, 2, intrinsic(Take), false},
		"omit":      {"omit(object, keys…)", 1, many, intrinsic(Omit), false},
		"keysIn":    {"keysIn(object)", 1, 1, intrinsic(KeysIn), false},
		"async":     {"async(function)", 1, 1, intrinsic(Async), false},
		"named":     {"named(name, function)", 2, 2, intrinsic(Named), false},
		"class":     {"class(name, parent, constructor, methods, getters, setters)", 6, 9, intrinsic(Class), false},
		"accessors": {"accessors(object, getters, setters)", 3, 3, intrinsic(Accessors), false},
		"super":     {"super(parent, this, arguments…)", 2, many, intrinsic(Super), false},
		"inherited": {"inherited(parent, this, key)", 3, 3, intrinsic(Inherited), false},
		"field":     {"field(this, key, value)", 3, 4, intrinsic(Field), false},
		"private":   {"private(name)", 1, 1, intrinsic(Private), false},

		"when":     {"when(test, then, otherwise)", 2, 3, (*Resolver).when, true},
		"while":    {"while(test, body)", 2, 2, (*Resolver).while, true},
		"doWhile":  {"doWhile(body, test)", 2, 2, (*Resolver).doWhile, true},
		"for":      {"for(test, update, body)", 3, 3, (*Resolver).while, true},
		"forOf":    {"forOf(name, iterable, body)", 3, 3, (*Resolver).forOf, true},
		"label":    {"label(name, body)", 2, 2, (*Resolver).label, true},
		"break":    {"break() as a statement in a loop, or break(name) in label(name, …)", 0, 2, (*Resolver).breakForm, true},
		"continue": {"continue() as a statement in a loop", 0, 0, (*Resolver).continueForm, true},
		"return":   {"return(value) as a statement in a fn", 0, 1, (*Resolver).returnForm, true},
		"try":      {"try(body, catch(name, handler), finally(cleanup))", 2, 3, (*Resolver).try, true},
	}
	for name, op := range operators {
		if IsIdentifier(name) && !IsReserved(name) {
			forms[name] = form{name + "(left, right)", 2, 2, binary(op), false}
		}
	}
	for name, method := range predicateMethods {
		forms[name] = form{name + "(list, predicate)", 1, 3, predicate(name, method), false}
	}
}

// Forms lists the names that expressions may call, besides the global functions.
func Forms() []string { return slices.Sorted(maps.Keys(forms)) }

// form resolves a call of a bare name.
func (r *Resolver) form(at Pos, n ast.Node, name string, args []ast.Node) Node {
	f, known := forms[name]
	if call, isCall := n.(*ast.CallNode); isCall && !known {
		return &Call{at, r.operand(call.Callee), r.arguments(args), false}
	} else if !known {
		return r.refuse(at, CodeUnknownName, "use JavaScript's built-ins, such as s.trim() or Math.max(a, b)",
			"expr-lang's function %q is not supported", name)
	}
	if f.least <= len(args) && len(args) <= f.most {
		if resolved := f.resolve(r, at, args); resolved != nil {
			return resolved
		}
	}
	return r.misuse(at, f.usage)
}

func call(isNew bool) resolveForm {
	return func(r *Resolver, at Pos, args []ast.Node) Node {
		return &Call{at, r.operand(args[0]), r.arguments(args[1:]), isNew}
	}
}

func unary(op UnaryOperator) resolveForm {
	return func(r *Resolver, at Pos, args []ast.Node) Node { return r.unary(at, op, args[0]) }
}

func binary(op Operator) resolveForm {
	return func(r *Resolver, at Pos, args []ast.Node) Node {
		return &Binary{at, op, r.operand(args[0]), r.operand(args[1])}
	}
}

func increment(by float64, post bool) resolveForm {
	return func(r *Resolver, at Pos, args []ast.Node) Node { return &Increment{at, r.place(args[0]), by, post} }
}

func intrinsic(form Form) resolveForm {
	return func(r *Resolver, at Pos, args []ast.Node) Node {
		r.expr.Mutates = r.expr.Mutates || form == Super || form == Inherited || form == Field
		n := &Intrinsic{at, form, r.arguments(args)}
		if (form == Text || form == Merge) && HasSpread(n.Args) {
			return nil
		}
		return n
	}
}

// atLine puts what resolve gives on the script line that the first argument names.
func atLine(resolve func(*Resolver, ast.Node) Node) resolveForm {
	return func(r *Resolver, at Pos, args []ast.Node) Node {
		line, ok := args[0].(*ast.IntegerNode)
		if !ok {
			return r.misuse(at, "at(line, value)")
		}
		r.LineMarks = append(r.LineMarks, line.Location().From)
		r.lineBase += line.Value - at.Line
		resolved := resolve(r, args[1])
		r.lineBase -= line.Value - at.Line
		return resolved
	}
}

// group ends an optional chain, as parentheses do in JavaScript.
func (r *Resolver) group(_ Pos, args []ast.Node) Node { return r.operand(args[0]) }

func (r *Resolver) length(at Pos, args []ast.Node) Node { return lengthOf(at, r.operand(args[0])) }

func lengthOf(at Pos, n Node) Node { return &Member{Pos: at, Object: n, Key: Key{Name: "length"}} }

func (r *Resolver) throw(at Pos, args []ast.Node) Node { return &Throw{at, r.operand(args[0])} }

func (r *Resolver) regexp(at Pos, args []ast.Node) Node {
	source, ok := textOf(args[0])
	flags, hasFlags := textOf(args[1])
	if !ok || !hasFlags {
		return r.misuse(at, `regexp("pattern", "flags"), or new(RegExp, pattern, flags)`)
	}
	pattern, err := js.CompileRegExp(source, flags)
	if err != nil {
		return r.refuse(at, CodeRegExp, "correct the pattern, or escape the character with a backslash", "%v", err)
	}
	return &RegExp{at, flags, pattern}
}

func (r *Resolver) assign(at Pos, args []ast.Node) Node {
	n := &Assign{Pos: at, Place: r.place(args[0]), Value: r.operand(args[len(args)-1])}
	if len(args) == 3 {
		if sign, _ := textOf(args[1]); operators[sign] != 0 {
			n.Op = operators[sign]
		} else {
			return r.misuse(at, `assign(target, value), or assign(target, "+", value)`)
		}
	}
	return n
}

func (r *Resolver) init(at Pos, args []ast.Node) Node {
	if _, ok := nameOf(args[0]); !ok {
		return nil
	}
	return &Assign{Pos: at, Place: r.place(args[0]), Value: r.operand(args[1]), Init: true}
}

func (r *Resolver) delete(at Pos, args []ast.Node) Node {
	place := r.place(args[0])
	switch place.Target.(type) {
	case *Variable, *Local:
		return nil
	}
	return &Delete{at, place}
}

// unset resolves a whole expression. [Resolver.let] takes the other place where it may stand.
func (r *Resolver) unset(at Pos, _ []ast.Node) Node {
	if name, _, _ := formOf(r.parsed); name != "unset" {
		return nil
	}
	return &Unset{at}
}

func (r *Resolver) renew(at Pos, args []ast.Node) Node {
	name, _ := nameOf(args[0])
	if b := r.bindings.Find(name); b != nil && b.Owner == r.function {
		return &Renew{at, b}
	}
	return nil
}

func (r *Resolver) fn(at Pos, args []ast.Node) Node {
	var this, rest string
	params, last := make([]string, 0, 4), len(args)-1
	for i, arg := range args[:last] {
		arg, isThis := wrapped(arg, "this")
		arg, isRest := wrapped(arg, "rest")
		switch name, ok := nameOf(arg); {
		case !ok || IsReserved(name) || isThis && i > 0 || isRest && i < last-1:
			return r.misuse(at, "fn(a, b, body), with this(name) first or rest(name) last if needed")
		case isThis:
			this = name
		case isRest:
			rest = name
		default:
			params = append(params, name)
		}
	}
	return r.closure(at, params, this, rest, args[last])
}

// closure resolves a function. this and rest may be empty.
func (r *Resolver) closure(at Pos, params []string, this, rest string, body ast.Node) Node {
	f, outer, size := &Function{Pos: at, Params: make([]*Binding, len(params))}, r.function, r.size
	r.function = f
	defer r.bindings.Truncate(r.bindings.Len())
	for i, name := range params {
		f.Params[i] = r.declare(name)
	}
	if this != "" {
		f.This = r.declare(this)
	}
	if rest != "" {
		f.Rest = r.declare(rest)
	}
	if isStatement(body) {
		f.Body = r.within(f, body)
	} else {
		f.Body = r.operand(body)
	}
	r.function, f.Size = outer, r.size-size
	return f
}

// predicateMethods maps expr-lang's predicates to the array methods that they are short for.
var predicateMethods = map[string]string{
	"filter": "filter", "map": "map", "find": "find", "findIndex": "findIndex", "findLast": "findLast",
	"findLastIndex": "findLastIndex", "all": "every", "any": "some", "none": "some", "one": "filter",
	"count": "filter", "sum": "map", "reduce": "reduce",
}

func predicate(name, method string) resolveForm {
	params, element := []string{"#", "#index"}, ast.Node(&ast.PointerNode{})
	if name == "reduce" {
		params = []string{"#acc", "#", "#index"}
	}
	return func(r *Resolver, at Pos, args []ast.Node) Node {
		body := element
		if len(args) > 1 {
			body = args[1].(*ast.PredicateNode).Node
		}
		n := r.newCall(r.newMember(at, r.operand(args[0]), method), nil)
		if n.Args = r.nodes.Append(nil, r.closure(at, params, "", "", body)); len(args) > 2 {
			n.Args = append(n.Args, r.operand(args[2]))
		}
		switch name {
		case "none":
			return &Unary{at, Not, n}
		case "one":
			return &Binary{at, Equal, lengthOf(at, n), &Literal{at, 1.0}}
		case "count":
			return lengthOf(at, n)
		case "sum":
			return &Intrinsic{at, Sum, []Node{n}}
		}
		return n
	}
}
