// Package tree resolves a plan's expressions, once, for every pass that reads them.
//
// A [Resolver] parses the text with expr-lang, refuses all that spec/expressions.md does not list,
// and gives typed nodes in which each name is bound to what it means. Shorthands are spelled out:
// filter(xs, .a) is a method call with a function, and at(12, x) is x on line 12.
//
// A function or a table that must handle every kind of [Node], [Operator], [UnaryOperator] or [Form]
// says so with a line such as "//tree:covers Node" in its comment. A test fails if it misses one.
package tree

import "github.com/callplan/callplan/internal/evaluator/js"

// A Node is a pointer to one of the types in this file that embed a [Pos].
type Node interface{ Position() Pos }

// A Pos is a line of the script, and an offset in characters in the expression's text. It points
// to the word or the sign that makes the node: the name of a member, the + of a sum.
type Pos struct{ Line, Offset int }

// Position gives p.
func (p Pos) Position() Pos { return p }

// A Binding is a parameter, or a variable that an expression declares.
type Binding struct {
	Name string
	// Owner is the function that declares it, or nil. Index counts the bindings of that function,
	// or those of the expression that are in no function.
	Owner *Function
	Index int
	// Number tells it from all others of its [Resolver], from 0.
	Number int
	// Captured reports that an inner function names it, and Early that it may be read before it has a value.
	Captured, Early bool

	named bool
}

// Names and values.
type (
	// A Literal is null, undefined, a boolean, a number, a string or, in an array, js.Hole.
	Literal struct {
		Pos
		Value js.Value
	}
	// A Global is a built-in.
	Global struct {
		Pos
		Name  string
		Value js.Value
	}
	// A Variable names a variable of the plan.
	Variable struct {
		Pos
		*Var
	}
	// A Local names a binding of the expression.
	Local struct {
		Pos
		*Binding
	}
	// An Array is [a, b].
	Array struct {
		Pos
		Items []Node
	}
	// A Spread is ...Value. It stands only in an array or among arguments.
	Spread struct {
		Pos
		Value Node
	}
	// An Object is {a: 1}.
	Object struct {
		Pos
		Properties []Property
	}
	// A RegExp is a regular expression that was checked.
	RegExp struct {
		Pos
		Flags   string
		Pattern *js.Pattern
	}
	// A Function is a closure. This and Rest may be nil. Its bindings are numbered from its
	// parameters, through This and Rest, to its variables.
	Function struct {
		Pos
		Params     []*Binding
		This, Rest *Binding
		Body       Node
		// Bindings counts those that it owns, and Size is a measure of the work in its body.
		Bindings, Size int
	}
)

// A Key is a Name, unless it is Computed.
type Key struct {
	Name     string
	Computed Node
}

// A Property is one entry of an [Object].
type Property struct {
	Key
	Value Node
}

// Operations.
type (
	// A Unary applies an operator to one value.
	Unary struct {
		Pos
		Op    UnaryOperator
		Value Node
	}
	// A Binary applies an operator to two values, or to the left alone if the operator short-circuits.
	Binary struct {
		Pos
		Op          Operator
		Left, Right Node
	}
	// A Member is Object.name or Object[key]. Optional makes it ?., which may skip the rest of its [Chain].
	Member struct {
		Pos
		Object Node
		Key
		Optional bool
	}
	// A MethodCall calls a member with its object as the receiver. Optional makes it ?.(…).
	MethodCall struct {
		Pos
		Method   *Member
		Args     []Node
		Optional bool
	}
	// A Chain is around members and method calls of which one is optional. It is undefined if that one skips.
	Chain struct {
		Pos
		Value Node
	}
	// A Call calls a value, with `new` if New is set.
	Call struct {
		Pos
		Callee Node
		Args   []Node
		New    bool
	}
	// An Intrinsic computes a value from those of its arguments, in the way of its form.
	Intrinsic struct {
		Pos
		Form Form
		Args []Node
	}
)

// A Place is what a change is made to. Its Target is a *Variable, a *Local or a *Member.
type Place struct {
	Target Node
	// Strict makes a change that has no effect throw.
	Strict bool
}

// Changes.
type (
	// An Assign is place = Value, or place += Value and the like if Op is not zero. Init marks the
	// first value of a variable that was [Unset]; it gives undefined.
	Assign struct {
		Pos
		Place
		Op    Operator
		Value Node
		Init  bool
	}
	// An Increment adds By to a place. It gives the old value if Post is set.
	Increment struct {
		Pos
		Place
		By   float64
		Post bool
	}
	// A Delete removes a member.
	Delete struct {
		Pos
		Place
	}
	// An Unset is the value of a variable that throws when it is read. It is a whole expression, or the value of a [Let].
	Unset struct{ Pos }
	// A Renew gives a loop's variable a fresh copy, apart from the closures made so far.
	Renew struct {
		Pos
		*Binding
	}
)

// Statements. A jump never leaves an operand or a function.
type (
	// A Block evaluates its statements in order, and gives the value of the last.
	Block struct {
		Pos
		Statements []Node
	}
	// A Let declares a binding for the rest of its [Block].
	Let struct {
		Pos
		*Binding
		Value Node
	}
	// An If is a ? b : c, or when(a, b, c).
	If struct {
		Pos
		Test, Then, Else Node
	}
	// A Loop runs Body and then Update, which may be nil, while Test holds. Size is a measure of one pass.
	Loop struct {
		Pos
		Test, Update, Body Node
		TestLast           bool
		Size               int
	}
	// A ForOf runs Body for each Element of an iterable. Size is a measure of one pass.
	ForOf struct {
		Pos
		Element        *Binding
		Iterable, Body Node
		Size           int
	}
	// A Label is a place that a jump can leave, with a value.
	Label struct {
		Pos
		Name string
		Body Node
	}
	// A Jump leaves Target, a *Loop, a *ForOf, a *Label or a *Function, with a value. If Continue is
	// set, it ends only the loop's pass.
	Jump struct {
		Pos
		Target   Node
		Value    Node
		Continue bool
	}
	// A Throw throws a value.
	Throw struct {
		Pos
		Value Node
	}
	// A Try has a Catch with its Caught error, a Finally, or both. What it lacks is nil.
	Try struct {
		Pos
		Body, Catch, Finally Node
		Caught               *Binding
	}
)
