package lexer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBrackets bounds how deep brackets and templates nest.
const MaxBrackets = 150

// A Scanner keeps its memory from one script to the next. The zero value is ready.
type Scanner struct {
	Tokens
	pos     int
	newline bool
	open    []int // the index of each bracket that is not closed yet
}

// Scan cuts code into tokens in one pass, and refuses it unless its brackets and quotes pair up.
// The tokens last until s scans again.
func (s *Scanner) Scan(code string) (*Tokens, *Fault) {
	for s.Reset(code); s.pos < len(code); {
		if f := s.next(); f != nil {
			return nil, f
		}
		if len(s.open) > MaxBrackets {
			return nil, TooDeep(s.All[len(s.All)-1].Start, fmt.Sprintf("brackets nest more than %d deep", MaxBrackets))
		}
	}
	if n := len(s.open); n > 0 {
		opener, closer := s.bracket(s.open[n-1])
		return nil, &Fault{s.All[s.open[n-1]].Start, CodeSyntax, fmt.Sprintf("this %q is never closed", opener), fmt.Sprintf("add the missing %q", closer)}
	}
	return &s.Tokens, nil
}

// LeadingComments gives the comments before the first token, which last until s scans again.
func (s *Scanner) LeadingComments(code string) []Span {
	s.Reset(code)
	for s.pos < len(code) && len(s.All) == 0 {
		if s.next() != nil {
			break
		}
	}
	return s.Comments
}

// Reset lets go of the last script, and stands at the start of code.
func (s *Scanner) Reset(code string) {
	*s = Scanner{Tokens: Tokens{Code: code, All: s.All[:0], Comments: s.Comments[:0]}, open: s.open[:0]}
}

func (s *Scanner) next() *Fault {
	rest := s.Code[s.pos:]
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\n':
		s.newline = s.newline || c == '\n'
		for s.pos++; s.pos < len(s.Code) && s.Code[s.pos] == ' '; {
			s.pos++
		}
	case isWordByte[c] || c >= utf8.RuneSelf:
		s.word(rest)
	case c == '"' || c == '\'':
		return s.quoted(rest)
	case c == '`':
		if strings.HasPrefix(rest, "```") {
			return &Fault{s.pos, CodeSyntax, "unexpected ```", "remove the Markdown fence"}
		}
		return s.template(rest)
	case c == '(' || c == '[' || c == '{':
		s.opens(s.add(Punctuator, false, 1))
	case c == ')' || c == ']' || c == '}':
		return s.closer(rest)
	case c == '.' && !strings.HasPrefix(rest, "...") || c == ',' || c == ';' || c == ':':
		s.add(Punctuator, false, 1)
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "<!--"):
		return s.comment(rest)
	case c == '/' && !s.last().Operand:
		return s.regExp(rest)
	case c < ' ' && unicode.IsSpace(rune(c)):
		s.pos++
	default:
		s.operator(rest)
	}
	return nil
}

func (s *Scanner) last() *Token { return s.At(len(s.All) - 1) }

func (s *Scanner) add(kind Kind, operand bool, length int) *Token {
	s.All = append(s.All, Token{})
	t := &s.All[len(s.All)-1]
	t.Start, t.End, t.Kind, t.Operand, t.Newline = s.pos, s.pos+length, kind, operand, s.newline
	s.pos, s.newline = t.End, false
	return t
}

// opens marks t, which is the last token, as an open bracket.
func (s *Scanner) opens(t *Token) {
	t.Opens, s.open = true, append(s.open, len(s.All)-1)
}

var isWordByte = func() (table [256]bool) {
	for _, c := range `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#\` {
		table[c] = true
	}
	return table
}()

func (s *Scanner) word(rest string) {
	n := 0
	for n < len(rest) && isWordByte[rest[n]] { // Most words end here.
		n++
	}
	for n < len(rest) && (rest[n] == '.' || rest[n] >= utf8.RuneSelf || isWordByte[rest[n]]) {
		if isWordByte[rest[n]] || rest[n] == '.' && isDigits(rest[:n]) {
			n++
			continue
		}
		r, size := utf8.DecodeRuneInString(rest[n:])
		if r < utf8.RuneSelf {
			break
		}
		if unicode.IsSpace(r) || r == '\uFEFF' {
			if n > 0 {
				break
			}
			s.pos += size
			return
		}
		n += size
	}
	switch before := s.Text(len(s.All) - 1); {
	case isDigits(rest[:1]):
		s.add(Number, true, n)
	case before == "." || before == "?.":
		s.add(Property, true, n)
	default:
		s.add(Word, !s.expectsOperand(rest[:n]), n)
	}
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

func (s *Scanner) expectsOperand(keyword string) bool {
	switch keyword {
	case "return", "typeof", "instanceof", "in", "new", "delete", "void", "throw", "case", "do", "else", "await", "default":
		return true
	case "of":
		return s.last().Operand
	}
	return false
}

func (s *Scanner) operator(rest string) {
	n := 1
	switch two := rest[:min(2, len(rest))]; {
	case strings.HasPrefix(rest, "..."):
		n = 3
	case two == "=>":
		s.add(Arrow, false, 2)
		return
	case two == "++" || two == "--" || two == "?." || two == "??":
		n = 2
	}
	// After an operand these are postfix: i++ / 2, and TypeScript's n! / 2.
	postfix := (rest[:n] == "++" || rest[:n] == "--" || rest[0] == '!') && s.last().Operand && !s.newline
	s.add(Punctuator, postfix, n)
}

func (s *Scanner) comment(rest string) *Fault {
	var n int
	if rest[1] == '*' {
		if n = strings.Index(rest[2:], "*/") + 4; n < 4 {
			return &Fault{s.pos, CodeSyntax, "this comment is never closed", "end it with */"}
		}
		s.newline = s.newline || strings.Contains(rest[:n], "\n")
	} else if n = strings.IndexFunc(rest, IsLineBreak); n < 0 {
		n = len(rest)
	}
	if t := s.last(); t.Kind == Literal && t.End == s.pos && s.Code[t.End-1] == '/' {
		s.CommentAfterRegExp = true
	}
	s.Comments = append(s.Comments, Span{s.pos, s.pos + n})
	s.pos += n
	return nil
}

// IsLineBreak reports whether r ends a line, in a text that has no carriage return.
func IsLineBreak(r rune) bool { return r == '\n' || r == '\u2028' || r == '\u2029' }

func (s *Scanner) quoted(rest string) *Fault {
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			s.add(Quoted, true, i+1)
			return nil
		}
	}
	return &Fault{s.pos, CodeSyntax, "this string is not closed on its line",
		`close it, and put \ before a quote inside it; for several lines write \n or use backticks`}
}

// template reads one piece of a template: from "`" or "}" to "${" or "`".
func (s *Scanner) template(rest string) *Fault {
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == '\\':
			i++
		case rest[i] == '`':
			s.add(Literal, true, i+1)
			return nil
		case strings.HasPrefix(rest[i:], "${"):
			s.opens(s.add(Punctuator, false, i+2))
			return nil
		}
	}
	return &Fault{s.pos, CodeSyntax, "this template is never closed", "end it with a backtick, and put \\ before a backtick inside it"}
}

func (s *Scanner) regExp(rest string) *Fault {
	inClass := false
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			for i++; i < len(rest) && isWordByte[rest[i]]; {
				i++
			}
			s.add(Literal, true, i)
			return nil
		}
	}
	return &Fault{s.pos, CodeSyntax, "this regular expression is not closed on its line", `end it with /; a path or markup belongs in quotes`}
}

// bracket gives the text of the open bracket at i, and of the one that closes it.
func (s *Scanner) bracket(i int) (opener, closer string) {
	switch opener = s.Text(i); opener {
	case "(":
		return opener, ")"
	case "[":
		return opener, "]"
	case "{":
		return opener, "}"
	}
	return "${", "}"
}

func (s *Scanner) closer(rest string) *Fault {
	if len(s.open) == 0 {
		return &Fault{s.pos, CodeSyntax, fmt.Sprintf("this %q closes nothing", rest[:1]), "remove it, or add the bracket that opens it"}
	}
	i := s.open[len(s.open)-1]
	opener, closer := s.bracket(i)
	if rest[:1] != closer {
		line := strings.Count(s.Code[:s.All[i].End], "\n") + 1
		return &Fault{s.pos, CodeSyntax, fmt.Sprintf("found %q while the %q of line %d is still open", rest[:1], opener, line),
			fmt.Sprintf("add the missing %q, or remove this %q", closer, rest[:1])}
	}
	s.open = s.open[:len(s.open)-1]
	s.All[i].Partner = len(s.All)
	if opener != "${" {
		s.add(Punctuator, s.holdsValue(i), 1)
	} else if f := s.template(rest); f != nil {
		return f
	}
	s.last().Closes, s.last().Partner = true, i
	return nil
}

// holdsValue tells the brackets of an expression from a block and from the head of a statement.
func (s *Scanner) holdsValue(opener int) bool {
	switch s.Text(opener) {
	case "(":
		before := s.Keyword(opener - 1)
		return before != "if" && before != "while" && before != "for" && before != "with"
	case "{":
		switch s.Text(opener - 1) {
		case "", ")", ";", "{", "}", "=>", "else":
			return false
		}
		return !s.At(opener - 1).Operand
	}
	return true
}
