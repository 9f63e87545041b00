// Package lang compiles JavaScript to a plan. It never runs the script.
//
// [Compile] is four passes, each of which can be read alone:
//
//	parse    text to goja's syntax tree (package internal/compiler/source)
//	resolve  that tree to a smaller one, with names bound and sugar removed (resolve*.go)
//	lower    the parts that call or wait, to steps (lower*.go)
//	print    all other parts, to expr-lang (print*.go)
//
// spec/language.md lists what is accepted, and spec/problems.md what is refused.
package lang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/compiler/lexer"
	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

// Options says what a script may refer to, and how large it may be. The zero value is usable.
type Options struct {
	Tools *tool.Set
	// Variables names the session variables on offer.
	Variables []string
	// MaxLength bounds the script, in characters. Zero means 40,000.
	MaxLength int
	// MaxCalls is the max of a fan-out of one call over a list of unknown length. Zero means 500.
	MaxCalls int
}

// maxPasses is the max of any other loop. It is far above the call limit, since a loop over many
// rows may need few calls.
const maxPasses = 100_000

// Compile turns a script into a plan and validates it. The error is [plan.Problems], with every
// problem that was found. One that recurs is given once, and its message lists the other lines.
func Compile(script string, options Options) (*plan.Valid, error) {
	parsed, problems := source.Parse(script, options.MaxLength)
	if parsed == nil {
		return nil, problems
	}
	return compileParsed(script, parsed, problems, options, nil)
}

// compileParsed goes on from the problems that parsing found. k is nil for a script that has no session.
func compileParsed(script string, parsed *source.Script, problems plan.Problems, options Options, k *linker) (*plan.Valid, error) {
	options.MaxCalls = cmp.Or(options.MaxCalls, limits.Calls)
	c := newCompilation(parsed, options)
	defer c.free()
	c.problems, c.linker = problems, k
	var p *plan.Plan
	if !c.guard(func() { p = lower(c, k.leave(c, resolve(c, parsed.Body))) }) {
		return nil, eachOnce(c.problems)
	}
	valid, err := plan.Validate(p, plan.Environment{Tools: options.Tools, Variables: options.Variables})
	if found, ok := errors.AsType[plan.Problems](err); ok {
		c.adopt(found, sync.OnceValue(func() graph.Functions { return source.Functions(script) }))
	}
	if len(c.problems) > 0 {
		return nil, eachOnce(c.problems)
	}
	graph.Of(valid).Source = graph.Source{
		Script: script, DataLocales: c.dataLocales, Resets: c.resets,
		Words: func() []graph.Word { return lexer.Words(script) }, Functions: func() graph.Functions { return source.Functions(script) },
	}
	return valid, nil
}

// Expression turns one JavaScript expression that calls no tool into expr-lang. names lists the
// variables that it may read, which keep their spelling. The error is [plan.Problems].
func Expression(expression string, names []string) (string, error) {
	parsed, problems := source.Parse("return ("+expression+"\n)", 0)
	if len(problems) > 0 {
		return "", problems
	}
	c := newCompilation(parsed, Options{})
	defer c.free()
	c.given = names
	var text string
	c.guard(func() {
		statement, ok := parsed.Body[0].(*ast.ReturnStatement)
		if !ok || len(parsed.Body) > 1 {
			c.refuse(parsed.Body[0].Idx0(), codeUnsupported, "write a single expression", "this is more than an expression")
			return
		}
		text = lowerExpression(c, resolveExpression(c, statement.Argument))
	})
	if len(c.problems) > 0 {
		return "", c.problems.Sorted()
	}
	return text, nil
}

// A compilation is what the passes share.
type compilation struct {
	*arena
	options  Options
	script   *source.Script
	given    []string
	problems plan.Problems
	linker   *linker

	// ownMethods holds the keys under which the script keeps functions.
	ownMethods map[string]bool
	// computesMethods is set if it keeps one under a key that it works out, so that any name may be a method.
	computesMethods bool
	// dataLocales lists the lines on which a locale comes from data.
	dataLocales []int
	// resets is as in [graph.Plan].
	resets []graph.Word
	// namedEarly is set if a variable is named before its declaration ends, as all recursion needs.
	namedEarly bool
	// ownNames is set for a further pass, in which each class has a name of its own besides its variable.
	ownNames bool
	// objectKeys is set for a further pass, and holds the computed keys that may run the script's code to become text.
	objectKeys map[ast.Expression]bool
	// sequences is set for the second pass over a script that needs them. The others are what the
	// first pass found out for it.
	sequences, extendsCollection bool
	generatorMethods             []string
	// site is set while code is resolved that is not the script's, and is the place that needs it.
	site file.Idx
}

// newCompilation takes an arena, which the caller must free.
func newCompilation(script *source.Script, options Options) *compilation {
	return &compilation{arena: arenas.Get().(*arena), script: script, options: options, ownMethods: map[string]bool{}}
}

func (c *compilation) refuse(at file.Idx, code, hint, format string, args ...any) *node {
	line, column := c.script.Position(cmp.Or(c.site, at))
	c.problems = append(c.problems, plan.Problem{Code: code, Line: line, Column: column, Message: fmt.Sprintf(format, args...), Hint: hint})
	return &node{kind: kindLiteral, at: at, text: "undefined", refused: true}
}

// abandoned is the panic by which a pass gives up, after it has said why.
type abandoned struct{}

// guard reports whether the passes ran to their end.
func (c *compilation) guard(passes func()) (finished bool) {
	defer func() {
		if p := recover(); p != nil && p != (abandoned{}) {
			c.problems = append(c.problems, plan.Problem{Code: codeInternal, Line: 1, Column: 1,
				Message: fmt.Sprintf("callplan failed to compile the script: %v", p), Hint: "write it another way, and report this"})
		}
	}()
	passes()
	return true
}

// adopt takes over the problems that validation found, and places them as well as it can.
func (c *compilation) adopt(found plan.Problems, functions func() graph.Functions) {
	refused := len(c.problems) > 0
	for _, p := range found {
		switch p.Code {
		case tree.CodeUnknownMethod:
			c.placeMethod(&p)
		case "bad-argument": // The copy of a helper has its caller's literals.
			if helper := functions().Around(graph.Place{Line: p.Line, Column: p.Column}); helper != nil && !strings.Contains(p.Message, "takes no argument") {
				p.Hint = functions().BlameCallers(helper, p.Hint)
			}
		case tree.CodeForwardReference:
			p.Hint = hintMoveUp
		case tree.CodeSyntax, tree.CodeUnknownName, "duplicate-id":
			if refused {
				continue // The plan has gaps where the script was refused.
			}
		}
		c.problems = append(c.problems, p)
	}
}

// placeMethod gives a problem the column of the first member on its line that it can be about. One about a built-in starts with its name.
func (c *compilation) placeMethod(p *plan.Problem) {
	for _, member := range slices.Backward(c.members) {
		line, column := c.script.Position(member.at)
		if line != p.Line || !strings.Contains(p.Message, strconv.Quote(member.text)) {
			continue
		}
		if owner := member.kids[0]; owner.builtin && strings.HasPrefix(p.Message, owner.text+" ") || !owner.builtin && strings.HasPrefix(p.Message, "no value") {
			p.Column = column
		}
	}
}
