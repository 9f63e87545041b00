package lang

import (
	"cmp"
	"slices"

	"github.com/dop251/goja/file"
)

// A kind is what a node is. The comments give its kids.
type kind uint8

const (
	kindLiteral     kind = iota // text is nil, true, false, undefined or a number
	kindText                    // text is a string's value
	kindRef                     // a use of binding
	kindName                    // text is a name in the plan: a global, a session variable, a step
	kindErrors                  // $errors.<binding>
	kindTool                    // tools, or with text a namespace or built-in call
	kindMember                  // object; text is the key
	kindIndex                   // object, key
	kindCall                    // callee, arguments…
	kindChain                   // a member, index or call with optional links in it
	kindForm                    // arguments… of the expression form text, evaluated in order
	kindBinary                  // left, right
	kindLogical                 // left, and right only if text needs it: && || ?? default
	kindUnary                   // operand
	kindConditional             // test, then, otherwise
	kindArray                   // elements…
	kindObject                  // key, value, key, value…
	kindAssign                  // place, value; text is the operator of a compound assignment
	kindChange                  // place; text is the form: increment, delete and so on
	kindFunction                // body
	kindAwait                   // operand
	kindBlock                   // statements…, of which the last is its value
	kindDeclare                 // the value of binding
	kindIf                      // test, then, and perhaps otherwise
	kindWhile                   // test, update, body; text is "do" if the test comes last
	kindForOf                   // list, body; binding is the element
	kindLabel                   // body
	kindJump                    // value; text is break, continue or return
	kindTry                     // body, handler, cleanup, of which the last two may be absent
)

// A node is an expression or a statement of the resolved tree.
type node struct {
	kind kind
	// optional marks a link written with ?., and strict a place in strict code.
	optional, strict bool
	// builtin marks the name of a global, and fixed any other name whose value never changes.
	builtin, fixed bool
	// refused marks what stands in for a construct that was refused.
	refused bool
	at      file.Idx
	text    string
	// digits keeps a large integer literal as it was written.
	digits string
	kids   []*node

	binding  *binding
	scope    *scope
	target   *target
	function *function
}

// absent stands for a part that a statement does not have.
var absent = &node{kind: kindLiteral, text: "undefined"}

func literal(at file.Idx, text string) *node { return &node{kind: kindLiteral, at: at, text: text} }

func undefined(at file.Idx) *node { return literal(at, "undefined") }

func text(at file.Idx, value string) *node { return &node{kind: kindText, at: at, text: value} }

func branch(k kind, at file.Idx, text string, kids ...*node) *node {
	return &node{kind: k, at: at, text: text, kids: kids}
}

func form(at file.Idx, name string, args ...*node) *node { return branch(kindForm, at, name, args...) }

func methodCall(object *node, name string, args ...*node) *node {
	return branch(kindCall, object.at, "", append([]*node{branch(kindMember, object.at, name, object)}, args...)...)
}

// with gives a copy of n that has other kids.
func (n *node) with(kids ...*node) *node {
	copied := *n
	copied.kids = kids
	return &copied
}

func (n *node) is(k kind, text string) bool { return n.kind == k && n.text == text }

func (n *node) isSpread() bool { return n.is(kindForm, "spread") }

// isFor reports whether n is the block that holds a for loop and its variables.
func (n *node) isFor() bool {
	return len(n.kids) > 0 && n.kids[len(n.kids)-1].kind == kindWhile && n.kids[len(n.kids)-1].at == n.at
}

// isGlobal reports whether n is the built-in of that name.
func (n *node) isGlobal(name string) bool { return n.is(kindName, name) && n.builtin }

// method reads n as object.name(args…).
func (n *node) method() (object *node, name string, args []*node) {
	if n.kind != kindCall || n.kids[0].kind != kindMember {
		return absent, "", nil
	}
	return n.kids[0].kids[0], n.kids[0].text, n.kids[1:]
}

// start gives the node that stands first in the text of n.
func (n *node) start() *node {
	for {
		switch n.kind {
		case kindCall, kindMember, kindIndex, kindChain, kindBinary, kindLogical, kindConditional, kindAssign:
			n = n.kids[0]
		default:
			return n
		}
	}
}

// contains reports whether n or a node below it satisfies test.
func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.kids, func(kid *node) bool { return kid.contains(test) })
}

// A scope is the variables of one block, function, loop or catch clause.
type scope struct {
	parent   *scope
	function *function
	bindings []*binding
	// names is set once there are too many bindings to search.
	names map[string]*binding
}

// maxSearched is how many variables a scope has before it gets a map of them.
const maxSearched = 16

// find gives the variable of s that a script means by name, or nil.
func (s *scope) find(name string) *binding {
	if s.names != nil {
		return s.names[name]
	}
	for i := len(s.bindings) - 1; i >= 0; i-- {
		if b := s.bindings[i]; b.name == name && b.visible {
			return b
		}
	}
	return nil
}

func (s *scope) within(outer *scope) bool {
	for s != nil && s != outer {
		s = s.parent
	}
	return s != nil
}

// A binding is one variable. The compiler's own have no name.
type binding struct {
	name  string
	scope *scope
	index int
	// value is what a declaration gives it, or nil.
	value *node

	// start is the value of a for loop's variable in the first pass, unless the loop's head changes it.
	start *node
	// visible marks a variable that the script declared, and so can name.
	visible bool
	// lexical marks a let, a const or a class, which cannot be used before it has its value.
	lexical, constant, assigned bool
	// captured marks a variable that an inner function uses, and circular one that its own value uses.
	captured, circular bool
	// fresh marks a parameter whose value no one else has: a rest list, or a constructor's this.
	fresh bool
	// linked marks a constant of the library.
	linked bool
	// ownName marks the name that a class has for itself.
	ownName bool
	// guessed marks the first parameter of the script's wrapper, which is taken to be the tools.
	guessed bool
	// hoisted marks a variable that is used outside the block that gives it its value.
	hoisted bool
	// reached marks a var whose declaration has been met, and readEarly one that its own function used before that.
	reached, readEarly bool
	// kept marks a function that is handed to a method of the script's own, which may keep it.
	kept bool
	// applied marks one that is used with call, apply or bind.
	applied bool
	// hasPrototype marks one whose prototype the script reads or sets.
	hasPrototype bool
	// generator is set if it is one that is turned inside out, and yields if it gives a sequence instead.
	generator *generator
	yields    bool
	// among is the list of which it is an element, if a loop or a built-in gives it its value.
	among *node
	// changes counts the places that assign it, and given lists the values of those that use a plain =.
	changes int
	given   []*node

	// uses counts all its uses. Of those, called counts the ones as a callee or a built-in's
	// callback, passed those as an argument of a helper, and viewed those that only read a list.
	uses, called, passed, viewed int
	// constructed counts its uses after new and instanceof, bound those that give it a this, and
	// listed those that take it only as a sequence of values.
	constructed, bound, listed int
	// calls lists the calls of which it is the callee.
	calls []*node
}

// escapes reports whether the variable's function is used as a value in its own right.
func (b *binding) escapes() bool { return b.uses > b.called+b.passed }

// known gives the value that the variable always has, or nil.
func (b *binding) known() *node {
	if b.assigned {
		return nil
	}
	return b.value
}

// seenThrough gives the value of n if it is a variable that always has the same, and otherwise n.
func (n *node) seenThrough() *node {
	if n.kind == kindRef {
		return cmp.Or(n.binding.known(), n)
	}
	return n
}

// namesFunction reports whether n is a variable that is always one function or class.
func (n *node) namesFunction() bool {
	value := n.seenThrough()
	return value != n && (value.kind == kindFunction || classOf(value) != nil)
}

// A function is what a function node has besides its body.
type function struct {
	parent       *function
	scope        *scope
	params       []*binding
	this, rest   *binding
	arguments    *binding
	async, arrow bool
	// method marks a function that is given a `this`, and callback one that a built-in calls at once.
	method, callback bool
	// binding is the variable that it was declared as, or nil.
	binding *binding
	exit    *target
	// name is its `name` property, if that does not come from binding.
	name string
	// generator is set if it is one, and cleaning counts the finally blocks being resolved in it.
	generator *generator
	cleaning  int
	// forwarded counts the uses of this that only hand it on, with call, apply or bind.
	forwarded int
	// class is what this means while a static field of a class in it is being resolved.
	class *binding
}

// visibleName gives the name that a script could read from f, or "" if it has none or cannot.
func (f *function) visibleName() string {
	switch b := f.binding; {
	case f.callback || b != nil && b.uses == b.called:
		return ""
	case f.name == "" && b != nil:
		return b.name
	}
	return f.name
}

// owner gives the function whose this f sees.
func (f *function) owner() *function {
	for f.arrow {
		f = f.parent
	}
	return f
}

// A target is what a break, continue or return leaves.
type target struct {
	labels []string
	// loop marks a loop, and breakable that or a switch.
	loop, breakable bool
	// farBreak and farContinue mark jumps from inside an inner loop.
	farBreak, farContinue bool
	used                  bool
	// carried lists a for loop's own variables.
	carried []*binding
}
