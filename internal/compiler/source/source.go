// Package source turns a script, as a model sent it, into a JavaScript syntax tree.
//
// [Parse] works in small passes. It blanks what surrounds the code and cuts the code into
// tokens (package lexer), refuses shapes that would stall a parser (guard.go), blanks import and export
// (modules.go, imports.go), parses with goja (goja.go), by way of esbuild if the code is TypeScript
// (typescript.go), checks what goja lets through (check.go), and calls a function that wraps the
// whole script (entry.go). Blanking keeps every byte offset, so positions need no correction.
// Most scripts are too small and plain for the passes over tokens to find anything, and skip them.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/compiler/lexer"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/internal/text/textfile"
	"github.com/callplan/callplan/plan"
)

// MaxDepth bounds the depth of the tree that [Parse] gives, so later passes may recurse freely.
const MaxDepth = 600

// The codes of the problems that Parse reports, beside those of the lexer.
const (
	codeEncoding = "bad-encoding"
	codeTooLong  = "too-long"
	codeAwait    = "await-outside-async"
	codeImport   = "import"
	codeExport   = "export"
	codeEntry    = "never-called"
)

// A Script is a parsed script.
type Script struct {
	// Body is the body of one async function, to be run once.
	Body []ast.Statement
	// Vars lists what `var` declares in Body, outside inner functions.
	Vars []*ast.VariableDeclaration
	// Intent is the first line of the first leading comment.
	Intent string
	// Guessed is the first parameter of a function that is called only because nothing else calls it, if it has one.
	Guessed string

	declaresOnly bool
	index        *textfile.Index
	tree         *tree
	declared     map[string]int // see DeclaredOn
}

// Position gives the place of a node in the text as it was sent. Columns count characters.
func (s *Script) Position(idx file.Idx) (line, column int) {
	return s.index.Position(s.tree.offset(idx))
}

// Line is the line that [Script.Position] gives.
func (s *Script) Line(idx file.Idx) int { return s.index.Line(s.tree.offset(idx)) }

// Parse parses JavaScript or TypeScript of at most maxLength characters; zero means the
// default limit. The script is nil if the text could not be parsed. If it comes with problems
// it must not run, but can be searched for more.
func Parse(text string, maxLength int) (*Script, plan.Problems) {
	return new(Script).read(text, maxLength)
}

// ParseDeclarations is [Parse] for a script whose functions are for later: none is taken for its wrapper.
func ParseDeclarations(text string, maxLength int) (*Script, plan.Problems) {
	return (&Script{declaresOnly: true}).read(text, maxLength)
}

func (s *Script) read(text string, maxLength int) (*Script, plan.Problems) {
	text, problems := admit(text, cmp.Or(maxLength, limits.ScriptCharacters))
	if problems != nil {
		return nil, problems
	}
	s.index = textfile.NewIndex(text)
	faults := s.parse(text)
	slices.SortStableFunc(faults, func(a, b lexer.Fault) int { return a.Offset - b.Offset })
	for _, f := range faults {
		line, column := s.index.Position(min(f.Offset, len(text)))
		problems = append(problems, plan.Problem{Code: f.Code, Line: line, Column: column, Message: f.Message, Hint: f.Hint})
	}
	if s.tree == nil {
		return nil, problems
	}
	return s, problems
}

func admit(text string, maxLength int) (string, plan.Problems) {
	text, err := textfile.DecodeString(text)
	if bad, ok := errors.AsType[*textfile.Error](err); ok {
		return "", plan.Problems{{Code: codeEncoding, Line: bad.Line, Column: bad.Column,
			Message: "the script is not valid " + bad.Encoding, Hint: "save the file as UTF-8"}}
	}
	if len(text) <= maxLength { // It has no more characters than bytes.
		return text, nil
	}
	if length := utf8.RuneCountInString(text); length > maxLength {
		return "", plan.Problems{{Code: codeTooLong, Line: 1, Column: 1,
			Message: fmt.Sprintf("the script has %d characters, and the limit is %d", length, maxLength),
			Hint:    "read data with a tool or pass it as input, and split long work into several scripts"}}
	}
	return text, nil
}

// A scratch is the memory that only parsing needs. It is more than the tree takes, so it is reused.
type scratch struct {
	// wrapped is the script, inside the function that it is parsed as.
	wrapped []byte
	scanner lexer.Scanner
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *Script) parse(text string) []lexer.Fault {
	room := scratches.Get().(*scratch)
	defer func() {
		room.scanner.Reset("") // The pool must not keep the script alive.
		scratches.Put(room)
	}()
	room.wrapped = append(append(append(room.wrapped[:0], opening...), text...), closing...)
	code := room.wrapped[len(opening):][:len(text)]
	if f := lexer.BlankSurroundings(code); f != nil {
		return []lexer.Fault{*f}
	}
	if string(code) != text {
		text = string(code)
	}
	var modules moduleSyntax
	var faults []lexer.Fault
	t := &tree{text: room.wrapped, prefix: len(opening)}
	if !t.parseUnguarded(text) {
		tokens, f := room.scanner.Scan(text)
		if f == nil {
			f = guardJavaScript(tokens)
		}
		if f != nil {
			return []lexer.Fault{lexer.StrayFence(text, *f)}
		}
		modules, faults = blankModules(tokens, code)
		if t, f = parseEither(tokens, code); f != nil {
			return append(faults, lexer.StrayFence(string(code), *f))
		}
		more, ok := check(t)
		if faults = append(faults, more...); !ok {
			return faults
		}
	}
	s.Intent = intent(text, room.scanner.LeadingComments(text))
	if f := s.callEntry(t, modules.exported); f != nil {
		faults = append(faults, *f)
	}
	t.prependImports(modules.imports)
	s.Body, s.Vars, s.tree = t.body, t.vars, t
	return faults
}

// parseUnguarded reports whether the script is faultless JavaScript that has no need of the passes over tokens.
func (t *tree) parseUnguarded(script string) bool {
	// A script that is slow to parse gets another try, after the guards.
	if needsTokens(script) || t.parse(parseTimeout/16) != nil {
		return false
	}
	faults, _ := check(t)
	return faults == nil
}

// parseEither reads code as JavaScript if it can, and otherwise as TypeScript. esbuild also mends
// the odd corners of JavaScript that goja refuses, and words syntax errors better.
func parseEither(tokens *lexer.Tokens, code []byte) (*tree, *lexer.Fault) {
	prefix := opening
	if tokens.IsAnonymousFunction(0) {
		prefix += entryName + "="
	}

	if !hasTypeArguments(tokens) && !tokens.CommentAfterRegExp {
		t := &tree{text: slices.Concat([]byte(prefix), code, []byte(closing)), prefix: len(prefix)}
		if f := t.parse(parseTimeout); f == nil || f.Code == lexer.CodeTooDeep && f != stalled {
			return t, f
		}
	}
	if f := guardTypeScript(tokens); f != nil {
		return nil, f
	}
	for _, c := range tokens.Comments {
		lexer.Blank(code[c.Start:c.End]) // esbuild obeys some, such as sourceMappingURL
	}
	t, f := stripTypes(prefix, string(code))
	if f != nil {
		return nil, f
	}
	return t, t.parse(parseTimeout)
}

// intent gives the first line of prose in the comments before the code.
func intent(code string, comments []lexer.Span) string {
	const longest = 200
	for _, c := range comments {
		for line := range strings.Lines(strings.TrimSuffix(code[c.Start:c.End], "*/")) {
			line = strings.TrimSpace(strings.TrimLeft(line, "/* \t"))
			if strings.Trim(line, "-=*") != "" && line[0] != '@' && line[0] != '#' && !strings.HasPrefix(line, "eslint") {
				if len(line) > longest {
					return fmt.Sprintf("%.*s", longest, line)
				}
				return line
			}
		}
	}
	return ""
}
