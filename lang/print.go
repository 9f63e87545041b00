package lang

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A printer writes nodes that neither call nor wait as expr-lang.
type printer struct {
	namer
	purity

	// line is the script line that the end of out stands for. A newline in out moves it on.
	line int
	// pointer is the parameter that a predicate's # stands for.
	pointer *binding
	// loops holds the loops being printed, innermost last, and labels the names of labels in use.
	loops  []*target
	labels map[jumpTo]string
	// mayPassOptions is set once a call is printed that may hand options to a tool that is a value.
	mayPassOptions bool
	// escape, if set, prints a jump that leaves the expression, and reports whether n is one.
	escape func(n *node) bool
}

// The precedence of expr-lang's operators. An operand below what its place needs gets parentheses.
const (
	lowest  = 0
	postfix = 1000
)

func precedenceOf(operator string) int {
	switch operator {
	case "??":
		return 5 // Its own is the highest, but it mixes with no other.
	case "||":
		return 10
	case "&&":
		return 15
	case "==", "!=", "<", ">", "<=", ">=", "in":
		return 20
	case "+", "-":
		return 30
	case "*", "/", "%":
		return 60
	case "**":
		return 100
	}
	return postfix
}

func precedence(n *node) int {
	switch n.kind {
	case kindBinary, kindLogical:
		return precedenceOf(n.text)
	case kindConditional:
		return lowest
	case kindUnary:
		return 50
	case kindLiteral:
		return postfix - 1 // 1.5.x and nil.x do not parse.
	}
	return postfix
}

// print gives n as an expression of a step on that line.
func (p *printer) print(n *node, line int) string {
	p.out, p.line = p.out[:0], line
	p.unit(n)
	return string(p.out)
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		if len(text) == 1 { // Most are, and a byte needs no call to copy it.
			p.out = append(p.out, text[0])
		} else {
			p.out = append(p.out, text...)
		}
	}
}

func (p *printer) lineOf(n *node) int {
	if n.at == 0 {
		return p.line
	}
	return p.script.Line(n.at)
}

// advance moves on to the line of n, if that is a later one.
func (p *printer) advance(n *node) {
	line := p.lineOf(n)
	if line > p.line && len(p.out) > 0 && p.out[len(p.out)-1] == ' ' {
		p.out = p.out[:len(p.out)-1]
	}
	for ; p.line < line; p.line++ {
		p.write("\n")
	}
}

// unit prints a statement or a whole expression. Where newlines cannot give its line, at(…) does.
func (p *printer) unit(n *node) {
	first := n.start()
	line := p.lineOf(first)
	switch {
	case line == p.line || isQuiet(n) || n.kind == kindBlock && len(p.out) > 0:
	case line > p.line && len(p.out) > 0 && line-p.line < 20:
		p.advance(first)
	default:
		p.write("at(", strconv.Itoa(line), ", ")
		outer := p.line
		p.line = line
		p.expression(n, lowest)
		p.write(")")
		p.line += outer - line
		return
	}
	p.expression(n, lowest)
}

// isQuiet reports whether n is too simple for its line to be worth a mark.
func isQuiet(n *node) bool {
	switch n.kind {
	case kindLiteral, kindText, kindRef, kindName, kindErrors:
		return true
	case kindArray, kindObject, kindUnary, kindBinary, kindLogical, kindConditional, kindJump:
		return !slices.ContainsFunc(n.kids, func(kid *node) bool { return !isQuiet(kid) })
	}
	return false
}

func (p *printer) expression(n *node, needed int) {
	if n.kind == kindRef {
		if alias := p.env.find(n.binding).alias; alias != nil {
			n = alias
		}
	}
	if precedence(n) < needed {
		p.write("(")
		defer p.write(")")
	}
	switch n.kind {
	case kindLiteral:
		p.write(n.text)
	case kindText:
		p.text(n.text)
	case kindName:
		p.name(n.text)
	case kindRef:
		p.variable(n.binding)
	case kindErrors:
		if calls := p.env.find(n.binding).skipping; calls != nil {
			p.write("(", tree.ErrorsName, ".", strings.Join(calls, " ?? "+tree.ErrorsName+"."), ")")
			return
		}
		p.write(tree.ErrorsName, ".")
		p.variable(n.binding)
	case kindChain:
		p.expression(n.kids[0], lowest)
	case kindMember, kindIndex:
		p.member(n)
	case kindCall:
		p.call(n)
	case kindForm:
		p.form(n, n.text, n.kids...)
	case kindBinary, kindLogical:
		p.binary(n)
	case kindUnary:
		p.write(n.text)
		p.expression(n.kids[0], postfix-1)
	case kindConditional:
		p.expression(n.kids[0], precedenceOf("||"))
		p.write(" ? ")
		p.expression(n.kids[1], lowest+1)
		p.write(" : ")
		p.expression(n.kids[2], lowest)
	case kindArray:
		p.write("[")
		p.list(n.kids)
		p.write("]")
	case kindObject:
		p.object(n)
	case kindAssign, kindChange:
		p.assignment(n)
	case kindFunction:
		p.function(n)
	default:
		p.statement(n)
	}
}

func (p *printer) name(name string) {
	p.reads = append(p.reads, name)
	p.write(name)
}

func (p *printer) variable(b *binding) {
	if b == p.pointer {
		p.write("#")
		return
	}
	s := p.env.find(b)
	s.early = s.early || !s.declared
	p.name(p.nameOf(s))
}

func (p *printer) list(items []*node) {
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.expression(item, lowest)
	}
}

func (p *printer) form(at *node, name string, args ...*node) {
	if len(p.out) > 0 {
		p.advance(at)
	}
	p.write(name, "(")
	p.list(args)
	p.write(")")
}

func (p *printer) binary(n *node) {
	level := precedenceOf(n.text)
	left, right := level, level+1
	switch {
	case level == postfix:
		p.form(n, n.text, n.kids...)
		return
	case n.text == "??":
		if left, right = postfix-1, postfix-1; n.kids[0].is(kindLogical, "??") {
			left = level
		}
	case n.text == "**" || level == precedenceOf("=="): // Comparisons would chain.
		left = level + 1
	}
	p.expression(n.kids[0], left)
	p.write(" ", n.text, " ")
	p.expression(n.kids[1], right)
}

func (p *printer) object(n *node) {
	p.write("{")
	for i := 0; i < len(n.kids); i += 2 {
		if i > 0 {
			p.write(", ")
		}
		switch key := n.kids[i]; {
		case key.kind == kindText && tree.IsIdentifier(key.text) && !tree.IsReserved(key.text):
			p.write(key.text)
		case key.kind == kindText && js.IsASCII(key.text):
			p.text(key.text)
		default:
			p.expression(key, postfix+1)
		}
		p.write(": ")
		p.expression(n.kids[i+1], lowest)
	}
	p.write("}")
}

func (p *printer) assignment(n *node) {
	place := n.kids[0]
	if place.strict {
		place = form(place.at, "strict", place)
	}
	switch {
	case n.kind == kindChange:
		p.form(n.kids[0].start(), n.text, place)
	case n.text == "":
		p.form(n.kids[0].start(), "assign", place, n.kids[1])
	default:
		p.form(n.kids[0].start(), "assign", place, text(0, n.text), n.kids[1])
	}
}

// text prints a string. Control and invisible characters are escaped, so that the person who reads
// the plan sees all of it.
func (p *printer) text(s string) {
	if tree.NeedsNoEscapes(s) {
		p.write("'", s, "'")
		return
	}
	for i := range len(s) {
		if c, size := js.DecodeRune(s[i:]); s[i] == 0xed && utf16.IsSurrogate(c) {
			p.form(absent, "text", text(0, s[:i]), form(0, "units", literal(0, strconv.Itoa(int(c)))), text(0, s[i+size:]))
			return
		}
	}
	p.write("'")
	for _, c := range s {
		switch {
		case c == '\'' || c == '\\':
			p.write(`\`, string(c))
		case c == '"' || c >= ' ' && c < 0x7f || unicode.IsGraphic(c):
			p.out = js.AppendRune(p.out, c)
		default:
			p.write(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	p.write("'")
}
