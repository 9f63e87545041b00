package lexer

// The codes of the faults that are found in a script's text.
const (
	CodeSyntax  = "syntax"
	CodeTooDeep = "too-deep"
	codeFence   = "markdown"
)

// A Fault is a problem at a byte offset in a script.
type Fault struct {
	Offset              int
	Code, Message, Hint string
}

// TooDeep gives the fault of something that nests more than a bound allows.
func TooDeep(offset int, message string) *Fault {
	return &Fault{offset, CodeTooDeep, message, "give the inner parts names of their own, in separate statements"}
}
