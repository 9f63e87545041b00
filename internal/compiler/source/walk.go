package source

import "github.com/dop251/goja/ast"

// A walker visits a tree from the top. It does not visit the names of properties and labels.
//
// It passes each ast.Node as an any. Going from one of goja's interfaces to another needs a look-up
// at run time, and going to any does not.
type walker struct {
	// visit reports whether to go into the node.
	visit func(n any) bool
	depth int
}

func walkAll[N ast.Node](w *walker, nodes []N) {
	for _, n := range nodes {
		w.walk(n)
	}
}

func (w *walker) walk(nodes ...any) {
	for _, n := range nodes {
		if n != nil && w.visit(n) {
			w.depth++
			w.children(n)
			w.depth--
		}
	}
}

func (w *walker) children(n any) {
	switch n := n.(type) {
	case *ast.Identifier, *ast.StringLiteral, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral:
	case *ast.DotExpression:
		w.walk(n.Left)
	case *ast.PrivateDotExpression:
		w.walk(n.Left)
	case *ast.BracketExpression:
		w.walk(n.Left, n.Member)
	case *ast.CallExpression:
		w.walk(n.Callee)
		walkAll(w, n.ArgumentList)
	case *ast.NewExpression:
		w.walk(n.Callee)
		walkAll(w, n.ArgumentList)
	case *ast.BinaryExpression:
		w.walk(n.Left, n.Right)
	case *ast.AssignExpression:
		w.walk(n.Left, n.Right)
	case *ast.UnaryExpression:
		w.walk(n.Operand)
	case *ast.AwaitExpression:
		w.walk(n.Argument)
	case *ast.YieldExpression:
		w.walk(n.Argument)
	case *ast.ConditionalExpression:
		w.walk(n.Test, n.Consequent, n.Alternate)
	case *ast.SequenceExpression:
		walkAll(w, n.Sequence)
	case *ast.OptionalChain:
		w.walk(n.Expression)
	case *ast.Optional:
		w.walk(n.Expression)
	case *ast.TemplateLiteral:
		w.walk(n.Tag)
		walkAll(w, n.Expressions)

	case *ast.ArrayLiteral:
		walkAll(w, n.Value)
	case *ast.ObjectLiteral:
		walkAll(w, n.Value)
	case *ast.ArrayPattern:
		walkAll(w, n.Elements)
		w.walk(n.Rest)
	case *ast.ObjectPattern:
		walkAll(w, n.Properties)
		w.walk(n.Rest)
	case *ast.PropertyShort:
		w.walk(&n.Name, n.Initializer)
	case *ast.PropertyKeyed:
		w.walk(n.Key, n.Value)
	case *ast.SpreadElement:
		w.walk(n.Expression)
	case *ast.Binding:
		w.walk(n.Target, n.Initializer)
	case *ast.ParameterList:
		walkAll(w, n.List)
		w.walk(n.Rest)
	case *ast.FunctionLiteral:
		w.walk(n.ParameterList, n.Body)
	case *ast.ArrowFunctionLiteral:
		w.walk(n.ParameterList, n.Body)
	case *ast.ExpressionBody:
		w.walk(n.Expression)
	case *ast.ClassLiteral:
		w.walk(n.SuperClass)
		walkAll(w, n.Body)
	case *ast.FieldDefinition:
		w.walk(n.Key, n.Initializer)
	case *ast.MethodDefinition:
		w.walk(n.Key, n.Body)
	case *ast.ClassStaticBlock:
		w.walk(n.Block)

	case *ast.ExpressionStatement:
		w.walk(n.Expression)
	case *ast.BlockStatement:
		walkAll(w, n.List)
	case *ast.LexicalDeclaration:
		walkAll(w, n.List)
	case *ast.VariableStatement:
		walkAll(w, n.List)
	case *ast.FunctionDeclaration:
		w.walk(n.Function)
	case *ast.ClassDeclaration:
		w.walk(n.Class)
	case *ast.ReturnStatement:
		w.walk(n.Argument)
	case *ast.ThrowStatement:
		w.walk(n.Argument)
	case *ast.IfStatement:
		w.walk(n.Test, n.Consequent, n.Alternate)
	case *ast.SwitchStatement:
		w.walk(n.Discriminant)
		walkAll(w, n.Body)
	case *ast.CaseStatement:
		w.walk(n.Test)
		walkAll(w, n.Consequent)
	case *ast.TryStatement:
		w.walk(n.Body)
		if n.Catch != nil {
			w.walk(n.Catch.Parameter, n.Catch.Body)
		}
		if n.Finally != nil {
			w.walk(n.Finally)
		}
	case *ast.LabelledStatement:
		w.walk(n.Statement)
	case *ast.WithStatement:
		w.walk(n.Object, n.Body)

	case *ast.WhileStatement:
		w.walk(n.Test, n.Body)
	case *ast.DoWhileStatement:
		w.walk(n.Body, n.Test)
	case *ast.ForStatement:
		w.walk(n.Initializer, n.Test, n.Update, n.Body)
	case *ast.ForInStatement:
		w.walk(n.Into, n.Source, n.Body)
	case *ast.ForOfStatement:
		w.walk(n.Into, n.Source, n.Body)
	case *ast.ForLoopInitializerExpression:
		w.walk(n.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		walkAll(w, n.List)
	case *ast.ForLoopInitializerLexicalDecl:
		w.walk(&n.LexicalDeclaration)
	case *ast.ForIntoVar:
		w.walk(n.Binding)
	case *ast.ForDeclaration:
		w.walk(n.Target)
	case *ast.ForIntoExpression:
		w.walk(n.Expression)
	}
}
