package source

import (
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	jstoken "github.com/dop251/goja/token"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

type checker struct {
	walker
	tree    *tree
	faults  []lexer.Fault
	tooDeep bool
}

// check refuses the invalid JavaScript that goja accepts, apart from faults of scope and the
// patterns of regular expressions, which later passes know better. It reports false if the tree
// is too deep to walk.
func check(t *tree) ([]lexer.Fault, bool) {
	c := &checker{tree: t}
	c.visit = c.node
	walkAll(&c.walker, t.body)
	return c.faults, !c.tooDeep
}

func (c *checker) report(idx file.Idx, message, hint string) {
	c.faults = append(c.faults, lexer.Fault{Offset: c.tree.offset(idx), Code: lexer.CodeSyntax, Message: message, Hint: hint})
}

func (c *checker) node(n any) bool {
	if c.depth >= MaxDepth && !c.tooDeep {
		c.tooDeep = true
		c.faults = append(c.faults, *tooDeepTree(c.tree.offset(n.(ast.Node).Idx0())))
	}
	switch n := n.(type) {
	case *ast.Identifier:
		if n.Name == "await" { // await (x) in a plain function reads as a call
			c.faults = append(c.faults, *awaitFault(c.tree.offset(n.Idx)))
			n.Name = "String" // so that it is not reported again, as an unknown name
		}
	case *ast.ObjectLiteral:
		for _, p := range n.Value {
			if short, ok := p.(*ast.PropertyShort); ok && short.Initializer != nil {
				c.report(short.Idx0(), `a property is given its value with "="`, "write { name: value }")
			}
		}
	case *ast.LexicalDeclaration:
		for _, b := range n.List {
			if n.Token == jstoken.CONST && b.Initializer == nil {
				c.report(b.Idx0(), "this constant has no value", "give it a value, or declare it with let")
			}
		}
	case *ast.RegExpLiteral:
		if n.Pattern == "" { // The line ended inside […].
			c.report(n.Idx, "this regular expression is not closed on its line", "end it with /")
		} else if !validFlags(n.Flags) {
			c.report(n.Idx, "the flags of this regular expression are not valid", `use each of d, g, i, m, s, u and y at most once, and write a / in the pattern as \/`)
		}
	case *ast.NumberLiteral:
		c.restoreDigits(n)
	}
	return !c.tooDeep
}

func validFlags(flags string) bool {
	for i, flag := range flags {
		if !strings.ContainsRune("dgimsuvy", flag) || strings.ContainsRune(flags[:i], flag) {
			return false
		}
	}
	return !strings.Contains(flags, "u") || !strings.Contains(flags, "v")
}

// restoreDigits undoes esbuild's rounding of a long integer, which may be an id to pass along.
func (c *checker) restoreDigits(n *ast.NumberLiteral) {
	if c.tree.origin == nil {
		return
	}
	printed, err := strconv.ParseFloat(n.Literal, 64)
	if err != nil || printed < 1<<53 {
		return
	}
	rest := c.tree.origin.input[c.tree.origin.offset(int(n.Idx)-1):]
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	if written, _ := strconv.ParseFloat(digits, 64); written != printed {
		return
	}
	n.Literal = digits
	if exact, err := strconv.ParseInt(digits, 10, 64); err == nil {
		n.Value = exact
	}
}
