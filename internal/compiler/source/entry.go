package source

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

// A declared is a function that has a name at the top level.
type declared struct {
	name     *ast.Identifier
	function ast.Expression
}

// callEntry ends the body with a call of the function that wraps the script, if there is one that
// the script does not call itself.
func (s *Script) callEntry(t *tree, exported *defaultExport) *lexer.Fault {
	t.body = slices.DeleteFunc(t.body, func(s ast.Statement) bool {
		_, empty := s.(*ast.EmptyStatement)
		return empty
	})
	if at := slices.IndexFunc(t.body, func(s ast.Statement) bool { return entryValue(s) != nil }); at >= 0 {
		return callValue(t, at)
	}
	if exported != nil {
		if !callNamed(t, unistring.NewFromString(exported.function)) {
			return new(exportFault(exported.offset))
		}
		return nil
	}
	if len(t.body) == 0 {
		return nil
	}
	last := len(t.body) - 1
	if function := expressionOf(t.body[last]); isFunction(function) {
		t.body[last] = callLiteral(function)
		return nil
	}
	return s.callUnused(t)
}

// entryValue gives the value that s assigns to entryName, or nil.
func entryValue(s ast.Statement) ast.Expression {
	if assign, ok := expressionOf(s).(*ast.AssignExpression); ok {
		if name, ok := assign.Left.(*ast.Identifier); ok && name.Name == entryName {
			return assign.Right
		}
	}
	return nil
}

// callValue deals with the default export at t.body[at]. One that is no function is the result.
func callValue(t *tree, at int) *lexer.Fault {
	value, offset := entryValue(t.body[at]), t.offset(t.body[at].Idx0())
	t.body = slices.Delete(t.body, at, at+1)
	if isFunction(value) {
		t.body = append(t.body, callLiteral(value))
		return nil
	}
	if name, ok := value.(*ast.Identifier); ok && callNamed(t, name.Name) {
		return nil
	}
	t.body = slices.Insert(t.body, at, ast.Statement(&ast.ExpressionStatement{Expression: value}))
	if at < len(t.body)-1 || holdsFunction(value) {
		return new(exportFault(offset))
	}
	return nil
}

// holdsFunction reports a class, or an object of handlers, for which nothing says what to call.
func holdsFunction(value ast.Expression) bool {
	if object, ok := value.(*ast.ObjectLiteral); ok {
		return slices.ContainsFunc(object.Value, func(p ast.Property) bool {
			keyed, ok := p.(*ast.PropertyKeyed)
			return ok && isFunction(keyed.Value)
		})
	}
	_, class := value.(*ast.ClassLiteral)
	return class
}

// callNamed reports whether name is a function. It is called unless the script uses it already.
func callNamed(t *tree, name unistring.String) bool {
	functions, _ := declarations(t.body)
	at := slices.IndexFunc(functions, func(d declared) bool { return d.name.Name == name })
	if at >= 0 && !usedNames(t.body, functions)[name] {
		t.body = append(t.body, functions[at].call())
	}
	return at >= 0
}

// callUnused finds the main function of a script that only declares things.
func (s *Script) callUnused(t *tree) *lexer.Fault {
	if _, returns := t.body[len(t.body)-1].(*ast.ReturnStatement); returns || s.declaresOnly {
		return nil
	}
	functions, rest := declarations(t.body)
	if len(functions) == 0 || slices.ContainsFunc(rest, acts) {
		return nil
	}
	used := usedNames(t.body, functions)
	unused := slices.DeleteFunc(functions, func(d declared) bool { return used[d.name.Name] })
	switch main := slices.IndexFunc(unused, func(d declared) bool { return d.name.Name == "main" }); {
	case main >= 0:
		t.body = append(t.body, unused[main].call())
	case len(unused) == 1 && (len(rest) == 0 || isAsync(unused[0].function)):
		s.Guessed = firstParameter(unused[0].function)
		t.body = append(t.body, unused[0].call())
	case len(unused) > 1 && len(rest) == 0:
		return &lexer.Fault{Offset: t.offset(unused[0].name.Idx), Code: codeEntry, Message: "the script declares several functions and calls none",
			Hint: "end it with a call, such as return await " + unused[len(unused)-1].name.Name.String() + "()"}
	}
	return nil
}

// declarations parts the top level into its named functions and all else but directives.
func declarations(body []ast.Statement) (functions []declared, rest []ast.Node) {
	for i, s := range body {
		var bindings []*ast.Binding
		switch s := s.(type) {
		case *ast.FunctionDeclaration:
			functions = append(functions, declared{s.Function.Name, s.Function})
		case *ast.LexicalDeclaration:
			bindings = s.List
		case *ast.VariableStatement:
			bindings = s.List
		default:
			if _, text := expressionOf(s).(*ast.StringLiteral); !text || i > 0 {
				rest = append(rest, s)
			}
		}
		for _, b := range bindings {
			if name, ok := b.Target.(*ast.Identifier); ok && isFunction(b.Initializer) {
				functions = append(functions, declared{name, b.Initializer})
			} else {
				rest = append(rest, b)
			}
		}
	}
	return functions, rest
}

// acts reports whether n is more than a declaration that waits for nothing.
func acts(n ast.Node) bool {
	switch n.(type) {
	case *ast.Binding, *ast.ClassDeclaration:
	default:
		return true
	}
	awaits := false
	w := walker{visit: func(n any) bool {
		_, await := n.(*ast.AwaitExpression)
		awaits = awaits || await
		return !isFunction(n)
	}}
	w.walk(n)
	return awaits
}

// usedNames gives the names that body mentions, apart from a function's mentions of itself.
func usedNames(body []ast.Statement, functions []declared) map[unistring.String]bool {
	used, own := map[unistring.String]bool{}, map[any]bool{}
	var inside unistring.String
	w := walker{visit: func(n any) bool {
		if name, ok := n.(*ast.Identifier); ok && !own[n] && name.Name != inside {
			used[name.Name] = true
		}
		return !own[n]
	}}
	for _, d := range functions {
		inside = d.name.Name
		w.walk(d.function)
		own[d.name], own[d.function] = true, true
	}
	inside = ""
	walkAll(&w, body)
	return used
}

func isFunction(n any) bool {
	switch n.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

func isAsync(function ast.Expression) bool {
	if arrow, ok := function.(*ast.ArrowFunctionLiteral); ok {
		return arrow.Async
	}
	return function.(*ast.FunctionLiteral).Async
}

func (d declared) call() ast.Statement {
	bindParameters(d.function, d.name)
	return call(&ast.Identifier{Name: d.name.Name, Idx: d.name.Idx})
}

func callLiteral(function ast.Expression) ast.Statement {
	var name *ast.Identifier
	if f, ok := function.(*ast.FunctionLiteral); ok {
		name = f.Name
	}
	bindParameters(function, name)
	return call(function)
}

func call(callee ast.Expression) ast.Statement {
	at := callee.Idx0()
	return &ast.ExpressionStatement{Expression: &ast.CallExpression{Callee: callee, LeftParenthesis: at, RightParenthesis: at}}
}
