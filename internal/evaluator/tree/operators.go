package tree

// An Operator takes two values. Zero is none.
type Operator uint8

// The operators. Equal and NotEqual are strict. Default gives its right side if the left is undefined.
const (
	Add Operator = iota + 1
	Subtract
	Multiply
	Divide
	Remainder
	Power
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Equal
	NotEqual
	LooseEqual
	In
	InstanceOf
	BitAnd
	BitOr
	BitXor
	ShiftLeft
	ShiftRight
	ShiftUnsigned

	And
	Or
	Coalesce
	Default
)

// ShortCircuits reports whether the left side decides if the right is evaluated.
func (op Operator) ShortCircuits() bool { return op >= And }

// operators holds expr-lang's signs, and names for the operators that it has no sign for.
var operators = map[string]Operator{
	"+": Add, "-": Subtract, "*": Multiply, "/": Divide, "%": Remainder, "**": Power,
	"<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual, "==": Equal, "!=": NotEqual,
	"looseEqual": LooseEqual, "in": In, "instanceof": InstanceOf,
	"bitand": BitAnd, "bitor": BitOr, "bitxor": BitXor, "bitshl": ShiftLeft, "bitshr": ShiftRight, "bitushr": ShiftUnsigned,
	"&&": And, "and": And, "||": Or, "or": Or, "??": Coalesce, "default": Default,
}

// A UnaryOperator takes one value.
type UnaryOperator uint8

// The unary operators.
const (
	Not UnaryOperator = iota
	Negate
	Plus
	BitNot
	TypeOf
)

var unaryOperators = map[string]UnaryOperator{"!": Not, "not": Not, "-": Negate, "+": Plus}

// A Form is a kind of [Intrinsic].
type Form uint8

// The forms, by their names in spec/expressions.md. Sum adds up the elements of a list.
const (
	Text Form = iota
	Merge
	Units
	Take
	Omit
	KeysIn
	Async
	Named
	Class
	Accessors
	Super
	Inherited
	Field
	Private
	Sum
)

// IsOrder reports whether op is <, <=, > or >=.
func (op Operator) IsOrder() bool { return Less <= op && op <= GreaterOrEqual }
