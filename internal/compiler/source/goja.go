package source

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"github.com/callplan/callplan/internal/compiler/lexer"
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
	stalled bool
}

func (t *tree) parse(limit time.Duration) *lexer.Fault {
	result := parseWithGoja(t.text, limit)
	if result.stalled {
		return stalled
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

// stalled is the fault of a text that goja did not parse in time.
var stalled = lexer.TooDeep(0, "the script takes too long to parse")

// parseWithGoja gives up after limit. While goja recovers from a syntax error, it may read the rest of the text again
// from each "(" before an arrow. So each can double the time, and no guard knows all the broken scripts that do that.
func parseWithGoja(text []byte, limit time.Duration) (result parsed) {
	var files file.FileSet
	var timer *time.Timer
	defer func() {
		if r := recover(); r != nil {
			result.err = fmt.Errorf("the script cannot be parsed: %.100v", r)
		}
		result.stalled = timer != nil && !timer.Stop()
	}()
	// goja applies its options once it has put its own copy of the text in files.
	// Without this one, a sourceMappingURL comment makes it read a file.
	option := andThen(parser.WithDisableSourceMaps, func() {
		own := files.File(1).Source()
		timer = time.AfterFunc(limit, func() { erase(own) })
	})
	result.program, result.err = parser.ParseFile(&files, "", text, 0, option)
	return result
}

// andThen is generic because the type that goja's options take is not exported.
func andThen[T any](first func(T), next func()) func(T) {
	return func(value T) { first(value); next() }
}

// erase overwrites a text while goja is reading it, which is the only way to stop goja: it finds no more tokens,
// and returns. The race is harmless, since the length stays, nothing else has the text, and the result is dropped.
//
//go:norace
func erase(text string) {
	bytes := unsafe.Slice(unsafe.StringData(text), len(text))
	for i := range bytes {
		bytes[i] = ' '
	}
}

// expressionOf gives nil unless s is an expression statement.
func expressionOf(s ast.Statement) ast.Expression {
	if s, ok := s.(*ast.ExpressionStatement); ok {
		return s.Expression
	}
	return nil
}

func tooDeepTree(offset int) *lexer.Fault {
	return lexer.TooDeep(offset, fmt.Sprintf("operators, calls or statements nest more than %d deep", MaxDepth))
}
