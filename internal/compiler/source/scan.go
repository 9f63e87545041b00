package source

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxBrackets bounds how deep brackets and templates nest.
const maxBrackets = 150

type scanner struct {
	tokenList
	pos     int
	newline bool
	open    []int // the index of each bracket that is not closed yet
}

// scan cuts code into tokens in one pass, and refuses it unless its brackets and quotes pair up.
// The tokens last until s scans again.
func (s *scanner) scan(code string) (*tokenList, *fault) {
	for s.start(code); s.pos < len(code); {
		if f := s.next(); f != nil {
			return nil, f
		}
		if len(s.open) > maxBrackets {
			return nil, tooDeep(s.all[len(s.all)-1].start, fmt.Sprintf("brackets nest more than %d deep", maxBrackets))
		}
	}
	if n := len(s.open); n > 0 {
		opener, closer := s.bracket(s.open[n-1])
		return nil, &fault{s.all[s.open[n-1]].start, codeSyntax, fmt.Sprintf("this %q is never closed", opener), fmt.Sprintf("add the missing %q", closer)}
	}
	return &s.tokenList, nil
}

// leadingComments gives the comments before the first token, which last until s scans again.
func (s *scanner) leadingComments(code string) []span {
	s.start(code)
	for s.pos < len(code) && len(s.all) == 0 {
		if s.next() != nil {
			break
		}
	}
	return s.comments
}

func (s *scanner) start(code string) {
	*s = scanner{tokenList: tokenList{code: code, all: s.all[:0], comments: s.comments[:0]}, open: s.open[:0]}
}

func (s *scanner) next() *fault {
	rest := s.code[s.pos:]
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\n':
		s.newline = s.newline || c == '\n'
		for s.pos++; s.pos < len(s.code) && s.code[s.pos] == ' '; {
			s.pos++
		}
	case isWordByte[c] || c >= utf8.RuneSelf:
		s.word(rest)
	case c == '"' || c == '\'':
		return s.quoted(rest)
	case c == '`':
		if strings.HasPrefix(rest, "```") {
			return &fault{s.pos, codeSyntax, "unexpected ```", "remove the Markdown fence"}
		}
		return s.template(rest)
	case c == '(' || c == '[' || c == '{':
		s.opens(s.add(punctuator, false, 1))
	case c == ')' || c == ']' || c == '}':
		return s.closer(rest)
	case c == '.' && !strings.HasPrefix(rest, "...") || c == ',' || c == ';' || c == ':':
		s.add(punctuator, false, 1)
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "<!--"):
		return s.comment(rest)
	case c == '/' && !s.last().operand:
		return s.regExp(rest)
	case c < ' ' && unicode.IsSpace(rune(c)):
		s.pos++
	default:
		s.operator(rest)
	}
	return nil
}

func (s *scanner) last() *token { return s.at(len(s.all) - 1) }

func (s *scanner) add(kind tokenKind, operand bool, length int) *token {
	s.all = append(s.all, token{})
	t := &s.all[len(s.all)-1]
	t.start, t.end, t.kind, t.operand, t.newline = s.pos, s.pos+length, kind, operand, s.newline
	s.pos, s.newline = t.end, false
	return t
}

// opens marks t, which is the last token, as an open bracket.
func (s *scanner) opens(t *token) {
	t.opens, s.open = true, append(s.open, len(s.all)-1)
}

var isWordByte = func() (table [256]bool) {
	for _, c := range `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#\` {
		table[c] = true
	}
	return table
}()

func (s *scanner) word(rest string) {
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
	switch before := s.text(len(s.all) - 1); {
	case isDigits(rest[:1]):
		s.add(number, true, n)
	case before == "." || before == "?.":
		s.add(property, true, n)
	default:
		s.add(word, !s.expectsOperand(rest[:n]), n)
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

func (s *scanner) expectsOperand(keyword string) bool {
	switch keyword {
	case "return", "typeof", "instanceof", "in", "new", "delete", "void", "throw", "case", "do", "else", "await", "default":
		return true
	case "of":
		return s.last().operand
	}
	return false
}

func (s *scanner) operator(rest string) {
	n := 1
	switch two := rest[:min(2, len(rest))]; {
	case strings.HasPrefix(rest, "..."):
		n = 3
	case two == "=>":
		s.add(arrow, false, 2)
		return
	case two == "++" || two == "--" || two == "?." || two == "??":
		n = 2
	}
	// After an operand these are postfix: i++ / 2, and TypeScript's n! / 2.
	postfix := (rest[:n] == "++" || rest[:n] == "--" || rest[0] == '!') && s.last().operand && !s.newline
	s.add(punctuator, postfix, n)
}

func (s *scanner) comment(rest string) *fault {
	var n int
	if rest[1] == '*' {
		if n = strings.Index(rest[2:], "*/") + 4; n < 4 {
			return &fault{s.pos, codeSyntax, "this comment is never closed", "end it with */"}
		}
		s.newline = s.newline || strings.Contains(rest[:n], "\n")
	} else if n = strings.IndexFunc(rest, isLineBreak); n < 0 {
		n = len(rest)
	}
	if t := s.last(); t.kind == literal && t.end == s.pos && s.code[t.end-1] == '/' {
		s.commentAfterRegExp = true
	}
	s.comments = append(s.comments, span{s.pos, s.pos + n})
	s.pos += n
	return nil
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\u2028' || r == '\u2029' }

func (s *scanner) quoted(rest string) *fault {
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			s.add(quoted, true, i+1)
			return nil
		}
	}
	return &fault{s.pos, codeSyntax, "this string is not closed on its line",
		`close it, and put \ before a quote inside it; for several lines write \n or use backticks`}
}

// template reads one piece of a template: from "`" or "}" to "${" or "`".
func (s *scanner) template(rest string) *fault {
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == '\\':
			i++
		case rest[i] == '`':
			s.add(literal, true, i+1)
			return nil
		case strings.HasPrefix(rest[i:], "${"):
			s.opens(s.add(punctuator, false, i+2))
			return nil
		}
	}
	return &fault{s.pos, codeSyntax, "this template is never closed", "end it with a backtick, and put \\ before a backtick inside it"}
}

func (s *scanner) regExp(rest string) *fault {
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
			s.add(literal, true, i)
			return nil
		}
	}
	return &fault{s.pos, codeSyntax, "this regular expression is not closed on its line", `end it with /; a path or markup belongs in quotes`}
}

// bracket gives the text of the open bracket at i, and of the one that closes it.
func (s *scanner) bracket(i int) (opener, closer string) {
	switch opener = s.text(i); opener {
	case "(":
		return opener, ")"
	case "[":
		return opener, "]"
	case "{":
		return opener, "}"
	}
	return "${", "}"
}

func (s *scanner) closer(rest string) *fault {
	if len(s.open) == 0 {
		return &fault{s.pos, codeSyntax, fmt.Sprintf("this %q closes nothing", rest[:1]), "remove it, or add the bracket that opens it"}
	}
	i := s.open[len(s.open)-1]
	opener, closer := s.bracket(i)
	if rest[:1] != closer {
		line := strings.Count(s.code[:s.all[i].end], "\n") + 1
		return &fault{s.pos, codeSyntax, fmt.Sprintf("found %q while the %q of line %d is still open", rest[:1], opener, line),
			fmt.Sprintf("add the missing %q, or remove this %q", closer, rest[:1])}
	}
	s.open = s.open[:len(s.open)-1]
	s.all[i].partner = len(s.all)
	if opener != "${" {
		s.add(punctuator, s.holdsValue(i), 1)
	} else if f := s.template(rest); f != nil {
		return f
	}
	s.last().closes, s.last().partner = true, i
	return nil
}

// holdsValue tells the brackets of an expression from a block and from the head of a statement.
func (s *scanner) holdsValue(opener int) bool {
	switch s.text(opener) {
	case "(":
		before := s.keyword(opener - 1)
		return before != "if" && before != "while" && before != "for" && before != "with"
	case "{":
		switch s.text(opener - 1) {
		case "", ")", ";", "{", "}", "=>", "else":
			return false
		}
		return !s.at(opener - 1).operand
	}
	return true
}
