package inline

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
)

// A renamer copies the steps of a valid plan for one call to it. Each name that the plan declares
// gets the suffix, and so does its input.
type renamer struct {
	suffix string
	// scope holds the names in sight, as they are in the original.
	scope *tree.Scope
	// home is the block that a return from the whole plan now leaves.
	home string
	// line and column are those of the call, since the caller's script has no others for the copy.
	line, column int

	copied int
	// globals lists the built-ins that the copy uses.
	globals []string
	// clashes reports that a name of the plan has the suffix, and could be taken for a renamed one.
	clashes bool
}

// name gives the new name of one that the plan declares.
func (r *renamer) name(name string) string {
	r.clashes = r.clashes || name == entryName+r.suffix
	switch name {
	case "":
		return ""
	case entryName: // It hides the input, whose place the entry takes.
		return name + r.suffix + r.suffix
	}
	return name + r.suffix
}

func (r *renamer) list(names []string) []string {
	names = slices.Clone(names)
	for i := range names {
		names[i] = r.name(names[i])
	}
	return names
}

// block copies a list of steps, and the output that follows them, with the given names in sight.
func (r *renamer) block(steps []plan.Step, output string, names ...string) ([]plan.Step, string) {
	defer r.declare(names...)()
	steps = slices.Clone(steps)
	r.copied += len(steps)
	for i := range steps {
		r.scope.Declare(steps[i].ID)
		r.scope.Declare(tree.ErrorsName + "." + steps[i].ID)
		r.step(&steps[i])
	}
	return steps, r.expression(output)
}

// declare opens a scope with those names, until leave is called.
func (r *renamer) declare(names ...string) (leave func()) {
	outer := r.scope
	r.scope = tree.NewScope(outer)
	for _, name := range names {
		r.scope.Declare(name)
	}
	return func() { r.scope = outer }
}

func (r *renamer) step(s *plan.Step) {
	s.Line, s.Column = r.line, r.column
	s.If, s.Each, s.Let, s.Return = r.expression(s.If), r.expression(s.Each), r.expression(s.Let), r.expression(s.Return)
	defer r.declare(append([]string{s.As, s.Index, s.This, s.Rest}, s.Params...)...)()
	s.While, s.Args, s.Reason = r.expression(s.While), r.arguments(s.Args), r.template(s.Reason)
	s.Steps, s.Output = r.block(s.Steps, s.Output)
	s.Catch, _ = r.block(s.Catch, "", s.CatchAs)
	for _, part := range []*[]plan.Step{&s.Else, &s.Next, &s.Finally} {
		*part, _ = r.block(*part, "")
	}
	for _, name := range []*string{&s.ID, &s.From, &s.As, &s.Index, &s.This, &s.Rest, &s.CatchAs} {
		*name = r.name(*name)
	}
	s.After, s.Carry, s.Params = r.list(s.After), r.list(s.Carry), r.list(s.Params)
	if s.Return != "" && s.From == "" && !s.Throw {
		s.From = r.home
	}
}

func (r *renamer) template(text string) string {
	if expression, ok := tree.Embedded(text); ok {
		return tree.EmbedExpression(r.expression(expression))
	}
	return text
}

// arguments rewrites the expressions among a call's arguments, and leaves every other byte as it is.
func (r *renamer) arguments(args json.RawMessage) json.RawMessage {
	return jsontree.ReplaceStrings(args, func(text string) string {
		if _, isExpression := tree.Embedded(text); isExpression {
			return jsontree.Quote(r.template(text))
		}
		return ""
	})
}

// expression renames the variables in an expression, and puts all of it on the call's line.
func (r *renamer) expression(text string) string {
	tokens, err := lexer.Lex(file.NewSource(text))
	if err != nil || text == "" {
		return text
	}
	var resolver tree.Resolver
	x, replacements := resolver.Resolve(text, r.scope, 0), map[int]string{}
	for _, offset := range resolver.LineMarks {
		replacements[offset] = strconv.Itoa(r.line)
	}
	r.rename(x.Root, replacements)
	// Joining the tokens again drops the comments and the newlines between them.
	var out strings.Builder
	runes, end := []rune(text), 0
	for i, token := range tokens[:len(tokens)-1] {
		if token.From > end && i > 0 {
			out.WriteByte(' ')
		}
		word, replaced := replacements[token.From]
		if end = token.To; !replaced {
			word = string(runes[token.From:token.To])
		} else if token.Kind == lexer.String { // $errors["id"]
			word = strconv.Quote(word)
		}
		out.WriteString(word)
	}
	return out.String()
}

// rename notes, by offset, the new name of each variable in n.
func (r *renamer) rename(n tree.Node, replacements map[int]string) {
	var declared []*tree.Binding
	switch n := n.(type) {
	case *tree.Variable:
		replacements[n.Offset] = r.name(strings.TrimPrefix(n.Name, tree.ErrorsName+"."))
		if n.Depth == 0 {
			replacements[n.Offset] = entryName + r.suffix
		}
	case *tree.Global:
		r.globals = append(r.globals, n.Name)
	case *tree.Function:
		declared = append([]*tree.Binding{n.This, n.Rest}, n.Params...)
	case *tree.Let:
		declared = append(declared, n.Binding)
	case *tree.ForOf:
		declared = append(declared, n.Element)
	case *tree.Try:
		declared = append(declared, n.Caught)
	}
	for _, b := range declared {
		r.clashes = r.clashes || b != nil && strings.HasSuffix(b.Name, r.suffix)
	}
	for _, child := range tree.Children(n) {
		r.rename(child, replacements)
	}
}
