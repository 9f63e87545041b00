package source

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// A script is parsed as the body of an async function.
const (
	opening = "(async function(){\n"
	closing = "\n})"
)

// A tree is a parsed text, and the way back from it to the script.
type tree struct {
	// text may be reused once it is parsed. Only its length is needed afterwards.
	text []byte
	// prefix is the length of what was put before the script.
	prefix int
	// origin is set if text is esbuild's output.
	origin *sourceMap
	body   []ast.Statement
	vars   []*ast.VariableDeclaration
}

// offset gives the place in the script of a place in the tree.
func (t *tree) offset(idx file.Idx) int {
	if beyond := t.indexOf(0); idx >= beyond {
		return int(idx - beyond)
	}
	offset := int(idx) - 1
	if t.origin != nil {
		offset = t.origin.offset(offset)
	}
	return max(offset-t.prefix, 0)
}

type parsed struct {
	program *ast.Program
	err     error
}

func (t *tree) parse() *fault {
	result, f := parseInTime(t.text)
	if f != nil {
		return f
	}
	if list, ok := errors.AsType[parser.ErrorList](result.err); ok {
		first := list[0] // the rest come from recovery
		offset := t.offset(file.Idx(first.Offset + 1))
		if strings.Contains(first.Message, "nesting depth") {
			return tooDeepTree(offset)
		}
		return syntaxFault(offset, first.Message, "")
	}
	if result.err != nil {
		return syntaxFault(0, result.err.Error(), "")
	}
	// The script must not have closed the function around it.
	if len(result.program.Body) == 1 {
		if f, ok := expressionOf(result.program.Body[0]).(*ast.FunctionLiteral); ok {
			t.body, t.vars = f.Body.List, f.DeclarationList
			return nil
		}
	}
	return syntaxFault(0, "the brackets do not pair up", "")
}

func parseInTime(text []byte) (parsed, *fault) {
	// Each arrow can at most double goja's work, so most scripts cannot take long.
	const quickBytes = 4 << 20
	if len(text) <= quickBytes>>bytes.Count(text, []byte("=>")) {
		return parseWithGoja(text), nil
	}
	return withTimeout(func() parsed { return parseWithGoja(text) })
}

func parseWithGoja(text []byte) (result parsed) {
	defer func() {
		if r := recover(); r != nil {
			result.err = fmt.Errorf("the script cannot be parsed: %.100v", r)
		}
	}()
	// Without the option, a sourceMappingURL comment makes goja read a file.
	result.program, result.err = parser.ParseFile(nil, "", text, 0, parser.WithDisableSourceMaps)
	return result
}

// expressionOf gives nil unless s is an expression statement.
func expressionOf(s ast.Statement) ast.Expression {
	if s, ok := s.(*ast.ExpressionStatement); ok {
		return s.Expression
	}
	return nil
}

func tooDeepTree(offset int) *fault {
	return tooDeep(offset, fmt.Sprintf("operators, calls or statements nest more than %d deep", MaxDepth))
}
