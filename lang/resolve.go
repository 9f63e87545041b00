package lang

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A resolver binds names, removes sugar, and refuses what the language does not have.
type resolver struct {
	*compilation
	surroundings
	scope    *scope
	function *function
	// top is the scope of the script's statements.
	top *scope
	// isExpression is set if there is no script, but one expression.
	isExpression bool
	// plainFunctions lists the functions that JavaScript lets stand after new, and constructed what does stand there.
	plainFunctions, constructed []*node
	// asksForPrototype is set if the text "prototype" is an argument, as of hasOwnProperty.
	asksForPrototype bool
	// hasProxy is set if the script makes a Proxy.
	hasProxy bool
	// prelude declares the first argument of each tagged template, and constants, which are from the library.
	prelude   []*node
	constants map[string]*binding
	// wantsOwnNames is set if the variable of a class is assigned.
	wantsOwnNames bool
	// computedKeys lists those of patterns and object literals.
	computedKeys []computedKey
	// samples holds what stands for the prototypes of built-ins, and is true where the script may use that.
	samples map[*node]bool
	// generators holds the generators that have a name.
	generators map[*ast.FunctionLiteral]*generator
	// generatorCleans is set if one of them has a finally block.
	generatorCleans bool
	// wantsSequences is set if one cannot be turned inside out where it is called.
	wantsSequences bool
	// iteratorKeys counts the uses of Symbol.iterator and its kin that may make an object iterable.
	iteratorKeys int
	// machines lists the generators that are values. wantsHelpers is set if one may be asked for map or its kin.
	machines     []*machine
	wantsHelpers bool
	// measured lists the variables whose length is read.
	measured []*binding
	// afterwards holds the checks that need every use of every variable.
	afterwards []func()
}

// surroundings are what the code being resolved stands in, besides its scope and its function.
type surroundings struct {
	// targets holds what a jump may leave, innermost last.
	targets []*target
	class   *classContext
	strict  bool
	// privates holds the private names in sight, innermost last.
	privates []privateName
	// unready lists the parameters that come after the one whose default is being resolved.
	unready []*binding
	// loopNames lists the names of the loops whose lists are being resolved.
	loopNames []loopName
	// sealed, if set, is the first scope whose names are out of sight.
	sealed *scope
}

func newResolver(c *compilation) *resolver {
	r := &resolver{compilation: c, function: &function{async: true, exit: &target{}}}
	r.generators = map[*ast.FunctionLiteral]*generator{}
	r.function.scope = r.open()
	return r
}

// resolve gives the script as a function.
func resolve(c *compilation, body []ast.Statement) *node {
	r, problems := newResolver(c), len(c.problems)
	block := r.functionBody(body, c.script.Vars, nil)
	if last := len(block.kids) - 1; !r.function.exit.used && last >= 0 && isExpression(block.kids[last], body) {
		value := block.kids[last]
		block.kids[last] = &node{kind: kindJump, at: value.at, text: "return", target: r.function.exit, kids: []*node{value}}
	}
	script := r.finish(&node{kind: kindFunction, function: r.function, scope: r.function.scope, kids: []*node{block}})
	block.kids = slices.Insert(block.kids, 0, r.prelude...)
	switch {
	case (r.wantsSequences || r.iteratorKeys > 0) && !c.sequences:
		c.sequences = true
	case r.wantsOwnNames && !c.ownNames:
		c.ownNames = true
	case r.findObjectKeys(script):
	default:
		return script
	}
	c.problems = c.problems[:problems]
	return resolve(c, body)
}

// isExpression reports whether last, the last node of body, came from an expression statement.
func isExpression(last *node, body []ast.Statement) bool {
	for _, s := range slices.Backward(body) {
		switch s.(type) {
		case *ast.FunctionDeclaration, *ast.EmptyStatement:
		case *ast.ExpressionStatement:
			return last.kind != kindDeclare
		default:
			return false
		}
	}
	return false
}

func resolveExpression(c *compilation, expression ast.Expression) *node {
	r := newResolver(c)
	r.isExpression = true
	n := r.finish(r.expression(expression))
	if len(c.problems) == 0 && r.findObjectKeys(n) {
		return resolveExpression(c, expression)
	}
	return n
}

func (r *resolver) finish(n *node) *node {
	if r.ownMethods["then"] {
		r.adoptThenables(n)
	}
	if r.sequences {
		r.linkGenerators()
	}
	for i := 0; i < len(r.afterwards); i++ { // One may add another.
		r.afterwards[i]()
	}
	r.makeConstructors()
	for i := 0; r.sequences && i < len(r.machines); i++ {
		r.machines[i].build()
	}
	return n
}

// atLast runs check after those in afterwards that the script itself gave rise to.
func (r *resolver) atLast(check func()) {
	r.afterwards = append(r.afterwards, func() { r.afterwards = append(r.afterwards, check) })
}

// open starts a scope inside the current one. Pair it with [resolver.close].
func (r *resolver) open() *scope {
	s := r.scopes.One()
	s.parent, s.function, r.scope = r.scope, r.function, s
	return s
}

// close ends the current scope, and gives it as a block of those statements.
func (r *resolver) close(at file.Idx, statements ...*node) *node {
	block := r.branch(kindBlock, at, "")
	block.kids, block.scope, r.scope = statements, r.scope, r.scope.parent
	return block
}

// goBackTo makes s the current scope, with its function, until restore is called.
func (r *resolver) goBackTo(s *scope) (restore func()) {
	scope, function := r.scope, r.function
	r.scope, r.function = s, s.function
	return func() { r.scope, r.function = scope, function }
}

// add gives s a variable, which a script can name unless name is empty.
func (r *resolver) add(s *scope, name string) *binding {
	b := r.variables.One()
	b.name, b.visible, b.scope, b.index = name, name != "", s, len(s.bindings)
	s.bindings = r.declared.Append(s.bindings, b)
	unlisted := s.bindings[b.index:]
	if b.index == maxSearched {
		s.names, unlisted = map[string]*binding{}, s.bindings
	}
	for _, other := range unlisted {
		if s.names != nil && other.visible {
			s.names[other.name] = other
		}
	}
	return b
}

func (r *resolver) declare(id *ast.Identifier, constant bool) *binding {
	name := id.Name.String()
	if r.scope.find(name) != nil {
		r.refuse(id.Idx, codeDuplicateName, "choose another name, or assign to the first without const or let", "%q is declared twice", name)
	}
	b := r.add(r.scope, name)
	b.constant = constant
	return b
}

func (r *resolver) lookup(name string) *binding {
	for s := r.scope; s != r.sealed; s = s.parent {
		if b := s.find(name); b != nil {
			return b
		}
	}
	return nil
}

func (r *resolver) use(at file.Idx, b *binding) *node {
	b.uses++
	b.captured = b.captured || b.scope.function != r.function
	b.readEarly = b.readEarly || !b.reached && b.scope.function == r.function
	n := r.branch(kindRef, at, "")
	n.binding = b
	return n
}

// temporary declares a variable of the compiler's own, and gives its declaration.
func (r *resolver) temporary(value *node) (*binding, *node) {
	b := r.add(r.scope, "")
	return b, r.declaration(value.at, b, value)
}

func (r *resolver) declaration(at file.Idx, b *binding, value *node) *node {
	b.guessed = value.kind == kindTool && value.at == at && b.visible // The text has no such value.
	b.value, r.namedEarly = value, r.namedEarly || b.uses > 0
	if value.kind == kindFunction {
		value.function.binding = b
	}
	n := r.branch(kindDeclare, at, "", value)
	n.binding = b
	return n
}

// outside gives a name that the plan takes from its surroundings.
func (r *resolver) outside(at file.Idx, name string, builtin bool) *node {
	r.reserve(name)
	n := r.branch(kindName, at, name)
	n.builtin = builtin
	return n
}

func (r *resolver) identifier(id *ast.Identifier) *node {
	if n := r.named(id); n != nil {
		return n
	}
	name := id.Name.String()
	if reason := r.linker.lost(name); reason != "" {
		return r.refuse(id.Idx, tree.CodeUnknownName, "make it again in this script, without repeating a write", "%q was not kept from an earlier script: %s", name, reason)
	}
	if missing, ok := missingGlobal(name); ok {
		return r.refuse(id.Idx, missing.code, missing.hint, "%s is not available in a script", name)
	}
	return r.refuse(id.Idx, tree.CodeUnknownName, r.nameHint(name), "nothing is named %q", name)
}

// named gives what id names, or nil.
func (r *resolver) named(id *ast.Identifier) *node {
	name := id.Name.String()
	b := r.lookup(name)
	if r.isLoopName(name, b) || b != nil && b.scope.function == r.function && slices.Contains(r.unready, b) {
		return r.throw(id.Idx, "ReferenceError", "Cannot access '"+name+"' before initialization")
	}
	if b != nil && (name != "arguments" || b.scope.within(r.function.owner().scope)) {
		if b.lexical && b.value == nil && b.scope.function == r.function {
			return r.refuse(id.Idx, tree.CodeForwardReference, r.earlyUseHint(b), "%q is used before it has a value", name)
		}
		if n := r.imported(id.Idx, b); n != nil {
			return n
		}
		return r.use(id.Idx, b)
	}
	_, builtin := js.Global(name)
	switch {
	case name == "undefined" || name == "NaN" || name == "Infinity":
		return r.literal(id.Idx, name)
	case r.site != 0 && builtin:
		return r.outside(id.Idx, name, true)
	case r.site != 0:
		return r.linked(id.Idx, name)
	case slices.Contains(r.given, name):
		return r.outside(id.Idx, name, false)
	case len(r.options.Variables) > 0 && slices.Contains(r.options.Variables, tree.PlanName(name)):
		return r.outside(id.Idx, tree.PlanName(name), false)
	case r.linker.kept(r, id):
		return r.refuse(id.Idx, tree.CodeUnknownName, "", "%q is not linked yet", name) // the script is compiled again
	case name == "arguments" && r.function.owner().parent != nil:
		return r.arguments(id.Idx)
	case name == "input":
		return r.outside(id.Idx, name, false)
	case builtin && js.ModuleName(name) == "":
		return r.outside(id.Idx, name, true)
	case name == "tools":
		return r.branch(kindTool, id.Idx, "")
	case name == "waitForEvent" || r.options.Tools.IsGlobal(name):
		return r.branch(kindTool, id.Idx, name)
	case slices.Contains(libraryGlobals, name):
		return r.libraryGlobal(id.Idx, name)
	}
	return nil
}

// earlyUseHint is for a use of b above its declaration, which may well have been meant as an assignment.
func (r *resolver) earlyUseHint(b *binding) string {
	hides := slices.Contains(r.options.Variables, tree.PlanName(b.name))
	for s := b.scope.parent; s != nil && !hides; s = s.parent {
		hides = s.find(b.name) != nil
	}
	if hides {
		return "a declaration below hides the outer variable; to change that one, leave out const or let there; if they are two variables, rename the inner one"
	}
	return hintMoveUp
}

func (r *resolver) nameHint(name string) string {
	if line := r.script.DeclaredOn(name); line > 0 {
		return fmt.Sprintf("the one on line %d is seen only in its own block; declare it with let before that block, and assign to it there", line)
	}
	known := slices.Concat(scriptGlobals(), r.options.Variables, []string{"tools", "input"})
	if r.linker != nil {
		known = slices.AppendSeq(known, maps.Keys(r.linker.session.Helpers))
	}
	for s := r.scope; s != nil; s = s.parent {
		for _, b := range s.bindings {
			if b.visible {
				known = append(known, b.name)
			}
		}
	}
	for _, t := range r.options.Tools.All() {
		if !slices.Contains(known[max(0, len(known)-4):], t.Server) {
			known = append(known, t.Server)
		}
	}
	return tree.NameHint(name, known)
}

// stringOf gives s with its lone surrogates kept.
func stringOf(s unistring.String) string {
	if units := s.AsUtf16(); units != nil {
		return js.FromUnits(units[1:]) // The first is a marker.
	}
	return string(s)
}
