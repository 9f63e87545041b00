// Package lexer cuts a script into tokens, without a parser. So the words of a stored script can be found
// by a program that links none.
package lexer

// A Kind is that of a token.
type Kind uint8

// The kinds.
const (
	// Word is a name or a keyword, and Property is a word after a dot.
	Word Kind = iota + 1
	Property
	Number
	Quoted
	// Literal is a regular expression, or the last piece of a template.
	Literal
	Arrow
	Punctuator
)

// A Token is exact enough to match brackets and find keywords. An operator other than "=>", "++",
// "--", "?.", "??" and "..." is cut into single characters.
type Token struct {
	Start, End int
	// Partner is the index of the matching bracket.
	Partner int
	Kind    Kind
	// Opens and Closes mark brackets. A piece of a template between two "${…}" does both.
	Opens, Closes bool
	// Operand reports that an expression can end here, so a "/" after it divides.
	Operand bool
	// Newline reports a line break before the token.
	Newline bool
}

// A Span is a range of bytes.
type Span struct{ Start, End int }

// Tokens holds those of some code, and the places of its comments.
type Tokens struct {
	Code     string
	All      []Token
	Comments []Span
	// CommentAfterRegExp reports a comment that touches the end of a regular expression. goja
	// takes the next name for its flags.
	CommentAfterRegExp bool
}

var noToken Token

// At gives the zero token beyond either end. The caller must not change it.
func (l *Tokens) At(i int) *Token {
	if i < 0 || i >= len(l.All) {
		return &noToken
	}
	return &l.All[i]
}

// Text gives that of a token, and "" beyond either end.
func (l *Tokens) Text(i int) string {
	if i < 0 || i >= len(l.All) {
		return ""
	}
	return l.Code[l.All[i].Start:l.All[i].End]
}

// Keyword gives the text of a word, and "" for any other token.
func (l *Tokens) Keyword(i int) string {
	if l.At(i).Kind != Word {
		return ""
	}
	return l.Text(i)
}

// AfterFunctionKeyword gives the index after "function" or "async function" at i, or -1.
func (l *Tokens) AfterFunctionKeyword(i int) int {
	if l.Keyword(i) == "async" {
		i++
	}
	if l.Keyword(i) != "function" {
		return -1
	}
	return i + 1
}

// IsAnonymousFunction reports whether a function with no name starts at i.
func (l *Tokens) IsAnonymousFunction(i int) bool {
	return l.Text(l.AfterFunctionKeyword(i)) == "("
}
