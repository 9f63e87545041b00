package source

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	jstoken "github.com/dop251/goja/token"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/textfile"
)

// A Helper is a top-level declaration that means the same when it is evaluated again: a function, a
// class, or a name for a path such as tools.crm.list.
type Helper struct {
	Name string
	// Source declares it by itself, as JavaScript.
	Source string
	// Root is the first name of a path, and Module is set if that loads a module.
	Root   string
	Module bool
	// Obstacle, if set, says why a class would not come out the same after all.
	Obstacle string
}

// Helpers lists the script's own, without those of [Script.Link].
func (s *Script) Helpers() (helpers []Helper) {
	for _, statement := range s.tree.body {
		switch d := statement.(type) {
		case *ast.FunctionDeclaration:
			helpers = append(helpers, Helper{Name: d.Function.Name.Name.String(), Source: d.Function.Source})
		case *ast.ClassDeclaration:
			helpers = append(helpers, Helper{Name: d.Class.Name.Name.String(), Source: d.Class.Source, Obstacle: obstacleIn(d.Class)})
		case *ast.LexicalDeclaration:
			for _, b := range d.List {
				helpers = appendBound(helpers, d.Token, b)
			}
		case *ast.VariableStatement:
			for _, b := range d.List {
				helpers = appendBound(helpers, jstoken.LET, b)
			}
		}
	}
	return helpers
}

func appendBound(helpers []Helper, keyword jstoken.Token, b *ast.Binding) []Helper {
	h := Helper{}
	switch value := b.Initializer.(type) {
	case *ast.FunctionLiteral:
		h.Source = value.Source
	case *ast.ArrowFunctionLiteral:
		h.Source = value.Source
	case *ast.ClassLiteral:
		h.Source, h.Obstacle = value.Source, obstacleIn(value)
	default:
		h = pathOf(value)
	}
	add := func(name *ast.Identifier, member string) {
		named := h
		named.Name = name.Name.String()
		named.Source = keyword.String() + " " + named.Name + " = " + h.Source + member + ";"
		helpers = append(helpers, named)
	}
	if name, ok := b.Target.(*ast.Identifier); ok && h.Source != "" {
		add(name, "")
	} else if pattern, ok := b.Target.(*ast.ObjectPattern); ok && h.Root != "" {
		for _, property := range pattern.Properties {
			switch p := property.(type) {
			case *ast.PropertyShort:
				add(&p.Name, "."+p.Name.Name.String())
			case *ast.PropertyKeyed:
				key, literal := p.Key.(*ast.StringLiteral)
				if name, plain := p.Value.(*ast.Identifier); literal && plain {
					add(name, "["+jsontree.Literal(key.Value.String())+"]")
				}
			}
		}
	}
	return helpers
}

// pathOf reads a name or a loaded module, with any members after it. It gives the zero Helper for all else.
func pathOf(e ast.Expression) (h Helper) {
	switch e := e.(type) {
	case *ast.Identifier:
		return Helper{Source: e.Name.String(), Root: e.Name.String()}
	case *ast.DotExpression:
		if h = pathOf(e.Left); h.Root != "" {
			h.Source += "." + e.Identifier.Name.String()
		}
	case *ast.BracketExpression:
		if key, ok := e.Member.(*ast.StringLiteral); ok {
			if h = pathOf(e.Left); h.Root != "" {
				h.Source += "[" + jsontree.Literal(key.Value.String()) + "]"
			}
		}
	case *ast.AwaitExpression:
		if call, ok := e.Argument.(*ast.CallExpression); ok {
			return pathOf(call)
		}
	case *ast.CallExpression:
		if root := pathOf(e.Callee).Source; slices.Contains([]string{"require", StaticImport, DynamicImport}, root) && len(e.ArgumentList) == 1 {
			if name, ok := e.ArgumentList[0].(*ast.StringLiteral); ok {
				return Helper{Source: "require(" + jsontree.Literal(name.Value.String()) + ")", Root: root, Module: true}
			}
		}
	}
	return h
}

// obstacleIn finds what a class evaluates or remembers besides its methods.
func obstacleIn(class *ast.ClassLiteral) string {
	if class.SuperClass != nil && pathOf(class.SuperClass).Root == "" {
		return "it extends an expression; give its parent a name"
	}
	const remedy = "; keep that in a top-level variable"
	obstacle := ""
	w := walker{visit: func(n any) bool {
		if target := assignedBy(n); target != nil && isOnThis(target) {
			obstacle = "a static method changes the class" + remedy
		}
		return true
	}}
	for _, element := range class.Body {
		switch e := element.(type) {
		case *ast.FieldDefinition:
			if e.Static && !isConstant(e.Initializer) {
				return "it has a static field that is not a plain number, string or boolean" + remedy
			}
			if e.Static {
				w.walk(e.Initializer)
			}
		case *ast.MethodDefinition:
			if e.Static {
				w.walk(e.Body)
			}
		case *ast.ClassStaticBlock:
			return "it has a static block"
		}
	}
	return obstacle
}

func isConstant(e ast.Expression) bool {
	switch e := e.(type) {
	case nil, *ast.NumberLiteral, *ast.StringLiteral, *ast.BooleanLiteral, *ast.NullLiteral:
		return true
	case *ast.UnaryExpression:
		return isConstant(e.Operand)
	case *ast.BinaryExpression:
		return isConstant(e.Left) && isConstant(e.Right)
	}
	return isFunction(e)
}

// assignedBy gives the place that a node changes, or nil.
func assignedBy(n any) ast.Expression {
	switch n := n.(type) {
	case *ast.AssignExpression:
		return n.Left
	case *ast.UnaryExpression:
		if n.Operator == jstoken.INCREMENT || n.Operator == jstoken.DECREMENT || n.Operator == jstoken.DELETE {
			return n.Operand
		}
	}
	return nil
}

func isOnThis(place ast.Expression) (found bool) {
	w := walker{visit: func(n any) bool {
		_, this := n.(*ast.ThisExpression)
		found = found || this
		return !found
	}}
	w.walk(place)
	return found
}

// Link declares the helpers in appendix before the script's own statements. Their places are those that they
// have when appendix follows text, which is the script. It reports false if they cannot be read.
func (s *Script) Link(text, appendix string) bool {
	// The padding puts each node where the script's tree expects one at that offset.
	padding := int(s.tree.indexOf(len(text))) - 1 - len(opening)
	t := &tree{text: slices.Concat(bytes.Repeat([]byte(" "), padding), []byte(opening+appendix+closing))}
	if t.parse(parseTimeout) != nil {
		return false
	}
	if faults, ok := check(t); !ok || len(faults) > 0 {
		return false
	}
	at := 0
	if len(s.tree.body) > 0 {
		if directive, ok := expressionOf(s.tree.body[0]).(*ast.StringLiteral); ok && strings.HasPrefix(directive.Value.String(), "use ") {
			at = 1
		}
	}
	s.Body, s.index = slices.Concat(s.tree.body[:at], t.body, s.tree.body[at:]), textfile.NewIndex(text+appendix)
	return true
}
