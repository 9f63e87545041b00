package tree

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// isStatement reports whether a jump in n could leave it.
func isStatement(n ast.Node) bool {
	switch n.(type) {
	case *ast.SequenceNode, *ast.VariableDeclaratorNode:
		return true
	}
	name, args, ok := formOf(n)
	if name == "at" && len(args) == 2 {
		return isStatement(args[1])
	}
	return ok && forms[name].statement
}

// statement resolves n where a jump may leave it.
func (r *Resolver) statement(n ast.Node) Node {
	if !r.descend() {
		return r.tooDeep(n)
	}
	return r.ascend(r.block(n))
}

// block resolves a run of lets and statements, which nests in expr-lang's tree, as one list.
func (r *Resolver) block(n ast.Node) Node {
	var statements []Node
	outside := r.bindings.Len()
	for at := r.pos(n.Location()); ; {
		switch parsed := n.(type) {
		case *ast.VariableDeclaratorNode:
			statements, n = r.nodes.Append(statements, r.let(parsed)), parsed.Expr
		case *ast.SequenceNode:
			last := len(parsed.Nodes) - 1
			for _, statement := range parsed.Nodes[:last] {
				statements = r.nodes.Append(statements, r.statement(statement))
			}
			n = parsed.Nodes[last]
		default:
			last := r.single(n)
			if r.bindings.Truncate(outside); statements == nil {
				return last
			}
			return &Block{at, r.nodes.Append(statements, last)}
		}
	}
}

func (r *Resolver) single(n ast.Node) Node {
	switch name, args, ok := formOf(n); {
	case name == "at" && len(args) == 2:
		return atLine((*Resolver).statement)(r, r.pos(n.Location()), args)
	case ok && forms[name].statement:
		return r.form(r.pos(n.Location()), n, name, args)
	}
	return r.operand(n)
}

// let resolves `let name = value`, and leaves the binding in scope.
func (r *Resolver) let(n *ast.VariableDeclaratorNode) *Let {
	let := &Let{Pos: r.pos(n.Location()), Binding: r.declare(n.Name)}
	if name, args, _ := formOf(n.Value); name == "unset" && len(args) == 0 {
		let.Value, let.Early = &Unset{r.pos(n.Value.Location())}, true
	} else {
		let.Value = r.operand(n.Value)
		let.Early = let.named
	}
	return let
}

// within resolves body as a statement of target, which its jumps may leave.
func (r *Resolver) within(target Node, body ast.Node) Node {
	r.targets = append(r.targets, target)
	resolved := r.statement(body)
	r.targets = r.targets[:len(r.targets)-1]
	return resolved
}

func (r *Resolver) when(at Pos, args []ast.Node) Node {
	n := &If{at, r.Tested(r.operand(args[0])), r.statement(args[1]), r.literal(at, js.Undefined)}
	if len(args) > 2 {
		n.Else = r.statement(args[2])
	}
	return n
}

// while resolves while(test, body) and for(test, update, body).
func (r *Resolver) while(at Pos, args []ast.Node) Node {
	n, size := &Loop{Pos: at}, r.size
	n.Test, n.Body = r.operand(args[0]), r.within(n, args[len(args)-1])
	if len(args) == 3 {
		n.Update = r.within(forUpdate{n}, args[1])
	}
	n.Size = r.size - size
	return n
}

// A forUpdate is a loop as its update sees it: a break leaves it, and a continue passes it by.
type forUpdate struct{ *Loop }

func (r *Resolver) doWhile(at Pos, args []ast.Node) Node {
	n, size := &Loop{Pos: at, TestLast: true}, r.size
	n.Body, n.Test = r.within(n, args[0]), r.operand(args[1])
	n.Size = r.size - size
	return n
}

func (r *Resolver) forOf(at Pos, args []ast.Node) Node {
	name, ok := nameOf(args[0])
	if !ok {
		return nil
	}
	n := &ForOf{Pos: at, Iterable: r.operand(args[1]), Element: r.declare(name)}
	size := r.size
	n.Body = r.within(n, args[2])
	n.Size = r.size - size
	r.bindings.Truncate(r.bindings.Len() - 1)
	return n
}

func (r *Resolver) label(at Pos, args []ast.Node) Node {
	name, ok := nameOf(args[0])
	if !ok {
		return nil
	}
	n := &Label{Pos: at, Name: name}
	n.Body = r.within(n, args[1])
	return n
}

// jump leaves the innermost target that fits, with the value in args, if there is one.
func (r *Resolver) jump(n *Jump, args []ast.Node, fits func(Node) bool) Node {
	if n.Value = r.literal(n.Pos, js.Undefined); len(args) > 0 {
		n.Value = r.operand(args[0])
	}
	for _, n.Target = range slices.Backward(r.targets[r.firstTarget:]) {
		if update, ok := n.Target.(forUpdate); ok && !n.Continue {
			n.Target = update.Loop
		}
		if fits(n.Target) {
			return n
		}
	}
	return nil
}

func is[T Node](n Node) bool {
	_, ok := n.(T)
	return ok
}

func isLoop(n Node) bool { return is[*Loop](n) || is[*ForOf](n) }

func (r *Resolver) breakForm(at Pos, args []ast.Node) Node {
	if len(args) == 0 {
		return r.jump(&Jump{Pos: at}, nil, isLoop)
	}
	name, _ := nameOf(args[0])
	return r.jump(&Jump{Pos: at}, args[1:], func(target Node) bool {
		label, ok := target.(*Label)
		return ok && label.Name == name
	})
}

func (r *Resolver) continueForm(at Pos, _ []ast.Node) Node {
	return r.jump(&Jump{Pos: at, Continue: true}, nil, isLoop)
}

func (r *Resolver) returnForm(at Pos, args []ast.Node) Node {
	return r.jump(&Jump{Pos: at}, args, is[*Function])
}

func (r *Resolver) try(at Pos, args []ast.Node) Node {
	n := &Try{Pos: at, Body: r.statement(args[0])}
	for _, clause := range args[1:] {
		switch kind, inside, _ := formOf(clause); {
		case kind == "catch" && len(inside) == 2 && n.Catch == nil:
			name, ok := nameOf(inside[0])
			if !ok {
				return r.misuse(r.pos(clause.Location()), "catch(name, handler)")
			}
			n.Caught = r.declare(name)
			n.Catch = r.statement(inside[1])
			r.bindings.Truncate(r.bindings.Len() - 1)
		case kind == "finally" && len(inside) == 1 && n.Finally == nil:
			n.Finally = r.statement(inside[0])
		default:
			return nil
		}
	}
	return n
}
