package source

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/evaluator/graph"
)

// mostFunctions bounds what [Functions] gives, so that a search among them is quick.
const mostFunctions = 500

// Functions lists the functions and classes with parameters that a script uses by name, and those that it writes as an argument of
// such a one. Names are taken as they are spelt, whatever their scope. It gives nil for a text that [Parse] cannot read.
func Functions(text string) graph.Functions {
	s, _ := Parse(text, len(text)+1)
	if s == nil {
		return nil
	}
	f := functionFinder{script: s, uses: map[string][]graph.Place{}, named: map[string]bool{}}
	walkAll(&walker{visit: f.visit}, s.tree.body)
	var functions graph.Functions
	for _, each := range f.found {
		if each.Uses == nil {
			each.Uses = f.usesOutside(&each.Function, each.name)
		}
		if len(each.Uses) > 0 && f.named[each.name] {
			functions = append(functions, each.Function)
		}
	}
	slices.SortStableFunc(functions, func(a, b graph.Function) int { return a.From.Compare(b.From) })
	return functions
}

type functionFinder struct {
	script *Script
	found  []foundFunction
	// uses has the places at which each name is called or passed, and named the names that stand for a function.
	uses  map[string][]graph.Place
	named map[string]bool
}

// A foundFunction has its own name, or that of the function which it is passed to.
type foundFunction struct {
	graph.Function
	name string
}

func (f *functionFinder) visit(n any) bool {
	switch n := n.(type) {
	case *ast.FunctionDeclaration:
		f.declare(n.Function.Name, n.Function)
	case *ast.Binding:
		f.declare(n.Target, n.Initializer)
	case *ast.AssignExpression:
		f.declare(n.Left, n.Right)
	case *ast.PropertyKeyed:
		f.declare(n.Key, n.Value)
	case *ast.MethodDefinition:
		f.declare(n.Key, n.Body)
	case *ast.FieldDefinition:
		f.declare(n.Key, n.Initializer)
	case *ast.ClassLiteral:
		if n.Name != nil {
			f.declare(n.Name, n)
		}
	case *ast.CallExpression:
		f.call(n.Callee, n.ArgumentList, n.LeftParenthesis)
	case *ast.NewExpression:
		f.call(n.Callee, n.ArgumentList, n.New)
	}
	return true
}

func (f *functionFinder) declare(target, value any) {
	if name := nameOf(target); name != "" && f.add(name, value, nil) {
		f.named[name] = true
	}
}

func (f *functionFinder) call(callee ast.Expression, args []ast.Expression, at file.Idx) {
	name, here := nameOf(callee), f.place(at)
	if len(args) > 0 {
		f.uses[name] = append(f.uses[name], here)
	}
	for _, arg := range args {
		if passed, ok := arg.(*ast.Identifier); ok {
			f.uses[nameOf(passed)] = append(f.uses[nameOf(passed)], here)
		} else {
			f.add(name, arg, []graph.Place{here})
		}
	}
}

// add notes value if it takes arguments, and reports whether it does.
func (f *functionFinder) add(name string, value any, uses []graph.Place) bool {
	parameters := parameterList(value)
	if parameters == nil || len(parameters.List) == 0 && parameters.Rest == nil || len(f.found) == mostFunctions {
		return false
	}
	node, reads := value.(ast.Node), namesIn(value)
	for parameter := range namesIn(parameters) {
		delete(reads, parameter)
	}
	f.found = append(f.found, foundFunction{graph.Function{From: f.place(node.Idx0()), To: f.place(node.Idx1()), Reads: reads, Uses: uses}, name})
	return true
}

// parameterList gives those of a function or of a class's constructor, or nil.
func parameterList(value any) *ast.ParameterList {
	if isFunction(value) {
		return parametersOf(value.(ast.Expression))
	}
	if class, ok := value.(*ast.ClassLiteral); ok {
		for _, element := range class.Body {
			if method, ok := element.(*ast.MethodDefinition); ok && nameOf(method.Key) == ".constructor" {
				return method.Body.ParameterList
			}
		}
	}
	return nil
}

// namesIn gives the variables that the first few thousand nodes of n name.
func namesIn(n any) map[string]bool {
	names, left := map[string]bool{}, 2000
	(&walker{visit: func(n any) bool {
		if variable, ok := n.(*ast.Identifier); ok {
			names[nameOf(variable)] = true
		}
		left--
		return left > 0
	}}).walk(n)
	return names
}

// usesOutside gives the first few uses of a name that are not in the function.
func (f *functionFinder) usesOutside(function *graph.Function, name string) (uses []graph.Place) {
	const mostLookedAt = 50
	for _, use := range f.uses[name][:min(len(f.uses[name]), mostLookedAt)] {
		if !function.Holds(use) {
			uses = append(uses, use)
		}
	}
	return uses
}

func (f *functionFinder) place(at file.Idx) graph.Place {
	line, column := f.script.Position(at)
	return graph.Place{Line: line, Column: column}
}

// nameOf gives the name of a variable, that of a member or a key with a dot before it, or "".
func nameOf(n any) string {
	switch n := n.(type) {
	case *ast.Identifier:
		return n.Name.String()
	case *ast.StringLiteral:
		return "." + n.Value.String()
	case *ast.PrivateIdentifier:
		return ".#" + n.Name.String()
	case *ast.DotExpression:
		return "." + n.Identifier.Name.String()
	case *ast.PrivateDotExpression:
		return nameOf(&n.Identifier)
	}
	return ""
}
