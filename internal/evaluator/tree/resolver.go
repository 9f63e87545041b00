package tree

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
)

// An Expr is a resolved expression.
type Expr struct {
	// Text starts on Line of the script, and Scope has the names that it could see.
	Text  string
	Line  int
	Scope *Scope
	Root  Node
	// Reads lists the variables that it names, also inside functions and as targets, and Assigns
	// those that it may assign.
	Reads, Assigns []*Var
	// Mutates reports whether it, or a function in it, may change an object or a captured variable.
	Mutates bool
	// Var is set when the expression is only that variable.
	Var *Var
	// Bindings counts those that are in no function.
	Bindings int
}

// Unset reports whether x is `unset()`, which declares a step's variable without a value.
func (x *Expr) Unset() bool {
	_, ok := x.Root.(*Unset)
	return ok
}

// A Problem is a reason to refuse an expression.
type Problem struct {
	Code          string
	Line          int
	Message, Hint string
}

// The codes of a [Problem].
const (
	CodeSyntax           = "bad-expression"
	CodeUnknownName      = "unknown-name"
	CodeUnknownMethod    = "unknown-method"
	CodeForwardReference = "forward-reference"
	CodeRegExp           = "bad-regexp"
	CodeTooDeep          = "too-deep"
)

// maxNesting bounds the depth of one expression, and so the Go stack that a pass over it takes.
const maxNesting = 600

// A Resolver resolves the expressions of one plan.
type Resolver struct {
	// Outside, if set, is asked about a name that no scope has. It gives the variable, or reports
	// that a later step will declare the name.
	Outside func(name string) (v *Var, later bool)
	// Problems grows with each expression that is refused.
	Problems []Problem
	// LineMarks grows with the offset of the number in each at(line, …).
	LineMarks []int

	// A method must be a built-in's, one of the keys (the strings that could name a property), or tested for.
	methods      []*Member
	keys, tested []string

	expr     Expr
	parsed   ast.Node
	function *Function
	bindings lists.Names[*Binding]
	// targets holds the statements around this place, innermost last. A jump may leave those from firstTarget on.
	targets     []Node
	firstTarget int
	// size counts the nodes so far, and nesting those that are open.
	size, nesting int
	newlines      []int // the offset of each, in characters
	lineBase      int

	// The commonest parts of a tree are allocated in blocks.
	literals  lists.Slab[Literal]
	variables lists.Slab[Variable]
	locals    lists.Slab[Local]
	members   lists.Slab[Member]
	calls     lists.Slab[MethodCall]
	declared  lists.Slab[Binding]
	nodes     lists.Slab[Node]
	vars      lists.Slab[*Var]
}

// unbounded lifts expr-lang's bound on the number of nodes. The parser only reads it.
var unbounded conf.Config

// Resolve resolves text, whose first line is the script's line. After a problem, the expression
// must not be run.
func (r *Resolver) Resolve(text string, scope *Scope, line int) Expr {
	x := &r.expr
	*x, r.lineBase, r.size, r.newlines = Expr{Text: text, Line: line, Scope: scope}, line, 0, r.newlines[:0]
	if x.Root = r.plain(text); x.Root == nil {
		x.Root = r.parse(text)
	}
	if v, ok := x.Root.(*Variable); ok {
		x.Var = v.Var
	}
	return *x
}

func (r *Resolver) parse(text string) Node {
	// The parser is quicker with no config. A short text needs none, since no byte makes more than a few nodes.
	var config *conf.Config
	if uint(len(text)) > conf.DefaultMaxNodes/8 {
		config = &unbounded
	}
	// A parser.Parser keeps its offsets from one text to the next, so each text gets a new one.
	parsed, err := parser.ParseWithConfig(text, config)
	if err != nil {
		message := err.Error()
		if located, ok := errors.AsType[*file.Error](err); ok {
			message = fmt.Sprintf("%s, at character %d", located.Message, located.From+1)
		}
		return r.refuse(Pos{Line: r.lineBase}, CodeSyntax, syntaxHint(text), "the expression does not parse: %s", message)
	}
	for offset, rest := -1, text; ; {
		line, after, found := strings.Cut(rest, "\n")
		if !found {
			break
		}
		offset += utf8.RuneCountInString(line) + 1
		r.newlines, rest = append(r.newlines, offset), after
	}
	r.parsed = parsed.Node
	return r.operand(parsed.Node)
}

// Finish makes the checks that need the whole plan.
func (r *Resolver) Finish() {
	if len(r.methods) > 0 {
		r.keys = append(r.keys, slices.DeleteFunc(r.tested, js.IsInNode)...)
		slices.Sort(r.keys)
	}
	for _, method := range r.methods {
		if _, found := slices.BinarySearch(r.keys, method.Name); !found {
			r.refuse(method.Pos, CodeUnknownMethod, methodHint(method.Name, js.MethodNames()), "no value here has a method %q", method.Name)
		}
	}
}

// pos gives the position of a node. Each newline in an expression stands for one in the script.
func (r *Resolver) pos(location file.Location) Pos {
	offset := location.From
	if len(r.newlines) == 0 {
		return Pos{r.lineBase, offset}
	}
	above, _ := slices.BinarySearch(r.newlines, offset)
	return Pos{r.lineBase + above, offset}
}

// refuse reports a problem, and gives a node that stands in for what was refused.
func (r *Resolver) refuse(at Pos, code, hint, format string, args ...any) Node {
	r.Problems = append(r.Problems, Problem{code, at.Line, fmt.Sprintf(format, args...), hint})
	return &Literal{at, js.Undefined}
}

// misuse refuses a form whose arguments do not fit its usage.
func (r *Resolver) misuse(at Pos, usage string) Node {
	return r.refuse(at, CodeSyntax, "write "+usage, "the arguments of %s do not fit", usage[:strings.IndexByte(usage, '(')])
}

// descend goes one level deeper, to resolve a node, unless that is too deep. The caller then calls [Resolver.ascend].
func (r *Resolver) descend() bool {
	// In a < b < c the parser gives b twice, so nesting those doubles the tree at each level.
	if r.size++; r.nesting >= maxNesting || r.size > maxNesting+8*len(r.expr.Text) {
		return false
	}
	r.nesting++
	return true
}

func (r *Resolver) ascend(resolved Node) Node {
	r.nesting--
	return resolved
}

func (r *Resolver) tooDeep(n ast.Node) Node {
	return r.refuse(r.pos(n.Location()), CodeTooDeep, "split it into several steps", "the expression is nested more than %d deep", maxNesting)
}

// operand resolves n as a value, which no jump may leave.
func (r *Resolver) operand(n ast.Node) Node {
	if !r.descend() {
		return r.tooDeep(n)
	}
	first := r.firstTarget
	r.firstTarget = len(r.targets)
	resolved := r.value(n)
	r.firstTarget = first
	return r.ascend(resolved)
}

func (r *Resolver) literal(at Pos, value js.Value) Node {
	n := r.literals.One()
	n.Pos, n.Value = at, value
	return n
}

func (r *Resolver) noteKey(key string) {
	if r.keys == nil {
		r.keys = make([]string, 0, 16)
	}
	r.keys = append(r.keys, key)
}

func (r *Resolver) value(n ast.Node) Node {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		return r.name(r.pos(n.Location()), n.Value)
	case *ast.StringNode:
		r.noteKey(n.Value)
		return r.literal(r.pos(n.Location()), n.Value)
	case *ast.ChainNode, *ast.MemberNode, *ast.CallNode, *ast.BuiltinNode:
		if name, args, ok := formOf(n); ok {
			return r.form(r.pos(n.Location()), n, name, args)
		}
		return r.chain(n)
	}
	at := r.pos(n.Location())
	switch n := n.(type) {
	case *ast.NilNode:
		return r.literal(at, nil)
	case *ast.BoolNode:
		return r.literal(at, n.Value)
	case *ast.IntegerNode:
		return r.literal(at, js.Int(n.Value))
	case *ast.FloatNode:
		return r.literal(at, n.Value)
	case *ast.PointerNode:
		return r.name(at, "#"+n.Name)
	case *ast.UnaryNode:
		return r.unary(at, unaryOperators[n.Operator], n.Node)
	case *ast.BinaryNode:
		if op := operators[n.Operator]; op != 0 {
			return r.binary(at, op, n.Left, n.Right)
		}
		return r.refuse(at, CodeSyntax, `use **, the methods includes, startsWith and endsWith, or regexp("pattern", "flags").test(text)`,
			"the operator %q is not supported", n.Operator)
	case *ast.ConditionalNode:
		test := r.Tested(r.operand(n.Cond))
		if n.Exp1 == n.Cond { // a ?: b
			return r.refuse(at, CodeSyntax, "write a || b", "the operator ?: is not supported")
		}
		return &If{test.Position(), test, r.operand(n.Exp1), r.operand(n.Exp2)}
	case *ast.ArrayNode:
		return &Array{at, r.elements(n.Nodes, js.Hole)}
	case *ast.MapNode:
		return r.object(at, n.Pairs)
	case *ast.SequenceNode, *ast.VariableDeclaratorNode:
		return r.statement(n)
	}
	return r.refuse(at, CodeSyntax, "use JavaScript's methods, such as xs.slice(1, 3)", "this kind of expression is not supported")
}

func (r *Resolver) unary(at Pos, op UnaryOperator, operand ast.Node) Node {
	n := &Unary{at, op, r.operand(operand)}
	if op == Not || op == TypeOf {
		r.Tested(n.Value)
	}
	return n
}

func (r *Resolver) binary(at Pos, op Operator, left, right ast.Node) Node {
	n := &Binary{at, op, r.operand(left), r.operand(right)}
	if op == And {
		r.Tested(n.Left)
		r.Tested(n.Right)
	}
	return n
}

// Tested notes that n is a condition, and gives it. A plan that asks whether a member is there, as in
// d.toDate ? d.toDate() : d, may call it although nothing defines it.
func (r *Resolver) Tested(n Node) Node {
	asked := n
	if chain, ok := n.(*Chain); ok {
		asked = chain.Value
	}
	if m, ok := asked.(*Member); ok && m.Computed == nil {
		r.tested = append(r.tested, m.Name)
	}
	return n
}

func (r *Resolver) object(at Pos, pairs []ast.Node) Node {
	o := &Object{at, make([]Property, len(pairs))}
	for i, pair := range pairs {
		pair := pair.(*ast.PairNode)
		o.Properties[i] = Property{r.plainKey(pair.Key), r.operand(pair.Value)}
	}
	return o
}

// plainKey resolves the key of a property or a computed call, which may name a method of the plan's own.
func (r *Resolver) plainKey(n ast.Node) Key {
	if name, ok := textOf(n); ok {
		r.noteKey(name)
		r.size++
		return Key{Name: name}
	}
	return Key{Computed: r.operand(n)}
}

// elements resolves the items of an array or the arguments of a call. hole is the value of hole().
func (r *Resolver) elements(nodes []ast.Node, hole js.Value) []Node {
	resolved := r.nodes.Take(len(nodes))
	for i, n := range nodes {
		switch name, args, _ := formOf(n); {
		case name == "spread" && len(args) == 1:
			resolved[i] = &Spread{r.pos(n.Location()), r.operand(args[0])}
		case name == "hole" && len(args) == 0:
			resolved[i] = &Literal{r.pos(n.Location()), hole}
		default:
			resolved[i] = r.operand(n)
		}
	}
	return resolved
}

func (r *Resolver) arguments(nodes []ast.Node) []Node { return r.elements(nodes, js.Undefined) }

// formOf reads n as a call of a bare name.
func formOf(n ast.Node) (name string, args []ast.Node, ok bool) {
	switch n := n.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments, true
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return callee.Value, n.Arguments, true
		}
	}
	return "", nil, false
}

// wrapped gives x if n is wrapper(x).
func wrapped(n ast.Node, wrapper string) (ast.Node, bool) {
	if name, args, _ := formOf(n); name == wrapper && len(args) == 1 {
		return args[0], true
	}
	return n, false
}

func nameOf(n ast.Node) (string, bool) {
	if name, ok := n.(*ast.IdentifierNode); ok {
		return name.Value, true
	}
	return "", false
}

func textOf(n ast.Node) (string, bool) {
	if text, ok := n.(*ast.StringNode); ok {
		return text.Value, true
	}
	return "", false
}
