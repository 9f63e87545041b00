package lang

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
)

// statement appends the nodes of s to list.
func (r *resolver) statement(list []*node, s ast.Statement) []*node {
	switch s := s.(type) {
	case *ast.EmptyStatement, *ast.DebuggerStatement:
		return list
	case *ast.LexicalDeclaration:
		return r.bindings(list, s.List, r.initialize)
	case *ast.VariableStatement:
		return r.bindings(list, s.List, r.assignVar)
	case *ast.ClassDeclaration:
		return append(list, r.classStatement(s.Class)...)
	}
	return append(list, r.single(s, nil))
}

// single resolves a statement that declares nothing in the current scope.
func (r *resolver) single(s ast.Statement, labels []string) *node {
	switch s := s.(type) {
	case *ast.ExpressionStatement:
		if yield := r.yielding(s.Expression); yield != nil {
			return yield
		}
		return r.expression(s.Expression)
	case *ast.BlockStatement:
		return r.block(s.LeftBrace, s.List)
	case *ast.IfStatement:
		if holds, known := r.detects(s.Test); known && holds {
			return r.body(s.Consequent)
		} else if known {
			return r.body(cmp.Or[ast.Statement](s.Alternate, &ast.EmptyStatement{Semicolon: s.Test.Idx0()}))
		}
		test, then := r.expression(s.Test), s.Consequent
		if isPolyfill(test) {
			then = &ast.EmptyStatement{Semicolon: s.Test.Idx0()}
		}
		n := r.branch(kindIf, s.If, "", test, r.body(then))
		if s.Alternate != nil {
			n.kids = append(n.kids, r.body(s.Alternate))
		}
		if n.at == 0 {
			n.at = s.Test.Idx0()
		}
		return n
	case *ast.ReturnStatement:
		if s.Argument == nil {
			return r.leave(s.Return, undefined(s.Return))
		}
		value := r.expression(s.Argument)
		if value.kind == kindFunction && !value.function.arrow {
			giveThis(value) // It is a wrapper, made to stand in for a method.
		}
		if g := r.function.generator; g != nil && g.async {
			value = r.branch(kindAwait, s.Return, "", value)
		} else if g != nil && g.visit != nil { // No one sees the value, and a promise would pass for a wait of the generator's own.
			r.open()
			value = r.close(s.Return, value, undefined(s.Return))
		}
		return r.leave(s.Return, value)
	case *ast.ThrowStatement:
		return r.form(s.Throw, "throw", r.expression(s.Argument))
	case *ast.BranchStatement:
		return r.jump(s)
	case *ast.TryStatement:
		return r.try(s)
	case *ast.SwitchStatement:
		return r.switchStatement(s, labels)
	case *ast.LabelledStatement:
		return r.labelled(s, labels)
	}
	if loop := r.loop(s, &target{labels: labels, loop: true, breakable: true}); loop != nil {
		return loop
	}
	return r.refuse(s.Idx0(), codeUnsupported, "name the object in each use, or destructure it", "the with statement is not supported")
}

// leave gives a return from the current function.
func (r *resolver) leave(at file.Idx, value *node) *node {
	r.function.exit.used = true
	n := r.branch(kindJump, at, "return", value)
	n.target = r.function.exit
	return n
}

// body resolves the body of a branch or a loop, as a block.
func (r *resolver) body(s ast.Statement) *node {
	if block, ok := s.(*ast.BlockStatement); ok {
		return r.block(block.LeftBrace, block.List)
	}
	return r.block(s.Idx0(), []ast.Statement{s})
}

// inside resolves a body that jumps may leave through t.
func (r *resolver) inside(t *target, body func() *node) *node {
	r.targets = append(r.targets, t)
	defer func() { r.targets = r.targets[:len(r.targets)-1] }()
	return body()
}

func (r *resolver) labelled(s *ast.LabelledStatement, labels []string) *node {
	labels = append(labels, s.Label.Name.String())
	switch s.Statement.(type) {
	case *ast.LabelledStatement, *ast.SwitchStatement, *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement,
		*ast.WhileStatement, *ast.DoWhileStatement:
		return r.single(s.Statement, labels)
	}
	t := &target{labels: labels}
	return &node{kind: kindLabel, at: s.Idx0(), target: t, kids: []*node{r.inside(t, func() *node { return r.body(s.Statement) })}}
}

func (r *resolver) jump(s *ast.BranchStatement) *node {
	continues, far := s.Token == token.CONTINUE, false
	for _, t := range slices.Backward(r.targets) {
		fits := t.breakable
		if s.Label != nil {
			fits = slices.Contains(t.labels, s.Label.Name.String())
		}
		if fits && (t.loop || !continues) {
			t.used = true
			t.farBreak, t.farContinue = t.farBreak || far && !continues, t.farContinue || far && continues
			return &node{kind: kindJump, at: s.Idx, text: s.Token.String(), target: t, kids: []*node{absent}}
		}
		far = far || t.loop
	}
	return r.refuse(s.Idx, codeSyntax, "put it in a loop; in a callback, use return", "this %s has no loop to leave", s.Token)
}

func (r *resolver) try(s *ast.TryStatement) *node {
	n := r.branch(kindTry, s.Try, "", r.body(s.Body), absent, absent)
	if s.Catch != nil {
		n.scope = r.open()
		if s.Catch.Parameter == nil {
			n.binding, n.kids[1] = r.add(r.scope, ""), r.body(s.Catch.Body)
		} else {
			n.binding, n.kids[1] = r.receive(s.Catch.Parameter, false, func() *node { return r.body(s.Catch.Body) })
		}
		r.scope = r.scope.parent
	}
	if s.Finally != nil {
		f := r.function.owner()
		r.generatorCleans = r.generatorCleans || f.generator != nil
		f.cleaning++
		n.kids[2] = r.body(s.Finally)
		f.cleaning--
	}
	return n
}

// switchStatement picks the number of the first case to run. Each case runs if it is that one or
// a later one, which is how they fall through.
func (r *resolver) switchStatement(s *ast.SwitchStatement, labels []string) *node {
	number := func(at file.Idx, i int) *node { return r.literal(at, strconv.Itoa(i)) }
	at := s.Discriminant.Idx0()
	r.open()
	value, declareValue := r.temporary(r.expression(s.Discriminant))
	functions := r.declareCases(s)
	choice := number(at, len(s.Body))
	if s.Default >= 0 {
		choice = number(at, s.Default)
	}
	for i, c := range slices.Backward(s.Body) {
		if c.Test != nil {
			matches := r.branch(kindBinary, at, "==", r.use(at, value), r.expression(c.Test))
			choice = r.branch(kindConditional, at, "", matches, number(at, i), choice)
		}
	}
	first, declareFirst := r.temporary(choice)
	t := &target{labels: labels, breakable: true}
	statements := slices.Concat([]*node{declareValue}, functions, []*node{declareFirst})
	for i, c := range s.Body {
		if len(c.Consequent) > 0 {
			at := c.Consequent[0].Idx0()
			body := r.inside(t, func() *node { return r.caseBlock(at, c) })
			statements = append(statements, r.branch(kindIf, at, "", r.branch(kindBinary, at, "<=", r.use(at, first), number(at, i)), body))
		}
	}
	return &node{kind: kindLabel, at: at, target: t, kids: []*node{r.close(at, statements...)}}
}

// declareCases adds the names of all cases to the switch's scope, and gives their functions.
func (r *resolver) declareCases(s *ast.SwitchStatement) (functions []*node) {
	for _, c := range s.Body {
		for _, statement := range c.Consequent {
			r.predeclare(statement)
		}
	}
	for _, c := range s.Body {
		for _, statement := range c.Consequent {
			if declared, ok := statement.(*ast.FunctionDeclaration); ok {
				functions = append(functions, r.functionDeclaration(declared, r.lookup(declared.Function.Name.Name.String())))
			}
		}
	}
	return functions
}

// caseBlock resolves the statements of a case. A variable of theirs that is used elsewhere in the
// switch is hoisted.
func (r *resolver) caseBlock(at file.Idx, c *ast.CaseStatement) *node {
	before := map[*binding]int{}
	for _, b := range r.scope.bindings {
		if b.value == nil {
			before[b] = b.uses
		}
	}
	r.open()
	var statements []*node
	for _, s := range c.Consequent {
		if _, ok := s.(*ast.FunctionDeclaration); !ok {
			statements = r.statement(statements, s)
		}
	}
	for b, earlier := range before {
		if uses := b.uses; b.value != nil {
			r.afterwards = append(r.afterwards, func() { b.hoisted = earlier > 0 || b.uses > uses })
		}
	}
	return r.close(at, statements...)
}

// loop resolves s as a loop with target t, or gives nil if it is none.
func (r *resolver) loop(s ast.Statement, t *target) *node {
	body := func(s ast.Statement) *node { return r.inside(t, func() *node { return r.body(s) }) }
	switch s := s.(type) {
	case *ast.WhileStatement:
		return &node{kind: kindWhile, at: s.Test.Idx0(), target: t, kids: []*node{r.expression(s.Test), absent, body(s.Body)}}
	case *ast.DoWhileStatement:
		return &node{kind: kindWhile, at: s.Body.Idx0(), text: "do", target: t, kids: []*node{r.expression(s.Test), absent, body(s.Body)}}
	case *ast.ForStatement:
		r.open()
		statements := r.loopStart(s.Initializer, t)
		capturedInHead := slices.DeleteFunc(slices.Clone(t.carried), func(b *binding) bool { return !b.captured })
		test, update := r.literal(s.For, "true"), absent
		if s.Test != nil {
			test = r.expression(s.Test)
		}
		if s.Update != nil {
			update = r.expression(s.Update)
		}
		loop := &node{kind: kindWhile, at: s.For, target: t, kids: []*node{test, update, body(s.Body)}}
		for _, b := range capturedInHead {
			if b.assigned {
				statements = r.detachHead(statements, loop, b)
			}
		}
		return r.close(s.For, append(statements, loop)...)
	case *ast.ForInStatement:
		return r.forOf(s.For, s.Into, r.form(s.For, "keysIn", r.head(s.Into, s.Source)), false, t, func() *node { return body(s.Body) })
	case *ast.ForOfStatement:
		return r.forOf(s.For, s.Into, r.head(s.Into, s.Source), s.Await, t, func() *node { return body(s.Body) })
	}
	return nil
}

func (r *resolver) loopStart(start ast.ForLoopInitializer, t *target) []*node {
	switch start := start.(type) {
	case *ast.ForLoopInitializerExpression:
		return []*node{r.expression(start.Expression)}
	case *ast.ForLoopInitializerVarDeclList:
		return r.bindings(nil, start.List, r.assignVar)
	case *ast.ForLoopInitializerLexicalDecl:
		r.predeclare(&start.LexicalDeclaration)
		t.carried = slices.Clone(r.scope.bindings)
		head := r.statement(nil, &start.LexicalDeclaration)
		for _, b := range t.carried {
			b.start = b.known()
		}
		return head
	}
	return nil
}

// detachHead gives the head of a for loop a variable of its own in place of b, which then starts as a copy.
// A function that is made in the head does not see what the passes do to b, nor they what it does.
func (r *resolver) detachHead(head []*node, loop *node, b *binding) []*node {
	first := r.add(b.scope, "")
	index := first.index
	*first = *b
	first.index, first.visible = index, false
	for _, statement := range head {
		statement.contains(func(n *node) bool {
			if n.binding == b {
				n.binding = first
			}
			if n.kind == kindFunction && n.function.binding == b {
				n.function.binding = first
			}
			return false
		})
	}
	loop.contains(func(n *node) bool {
		if n.kind == kindErrors && n.binding == b { // The error belongs to the call in the head.
			n.binding = first
		}
		return false
	})
	at := head[len(head)-1].at
	copied := r.declaration(at, b, r.use(at, first))
	b.value = first.value // The passes that ask what b may be do not follow a copy.
	return append(head, copied)
}

func (r *resolver) forOf(at file.Idx, into ast.ForInto, list *node, awaits bool, t *target, body func() *node) *node {
	if asSequence(list).kind == kindRef {
		list.binding.viewed++
	}
	var pattern ast.Expression
	bind, g := r.assignTo, generatorOf(list)
	declared, declares := into.(*ast.ForDeclaration)
	switch into := into.(type) {
	case *ast.ForIntoVar:
		pattern = into.Binding.Target
	case *ast.ForIntoExpression:
		pattern = into.Expression
	case *ast.ForDeclaration:
		pattern, bind = into.Target, r.initialize
	}
	var n *node
	isSequence := r.mayBeSequence(list)
	if declares && !awaits && g == nil {
		n = &node{kind: kindForOf, at: at, target: t, scope: r.open()}
		element, body := r.receive(pattern, declared.IsConst, body)
		n.binding, n.kids, element.among = element, []*node{list, body}, list
		r.scope = r.scope.parent
	} else {
		n = r.each(at, list, awaits, t, func(b *binding) *node {
			if r.open(); declares {
				r.declareAll(pattern, declared.IsConst)
			}
			element := r.use(at, b)
			if awaits && !isSequence && (g == nil || !g.async) {
				element = r.branch(kindAwait, at, "", element)
			}
			statements := r.unpack(nil, pattern, element, bind)
			return r.close(at, append(statements, body())...)
		})
	}
	if isSequence || r.sequences && r.function.generator != nil && hasYield(n.kids[1]) {
		return r.stepped(n, awaits && isSequence)
	}
	return n
}
