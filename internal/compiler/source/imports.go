package source

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	jstoken "github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/callplan/callplan/internal/compiler/lexer"
	"github.com/callplan/callplan/internal/evaluator/js"
)

// In the tree, an import of a module that exists is a call of one of these with the module's name.
const (
	// StaticImport gives the module.
	StaticImport = "$from$"
	// DynamicImport gives a promise of it. It is as long as "import", whose place it takes.
	DynamicImport = "$load$"
)

// ImportHint says what to write in place of a module that does not exist.
const ImportHint = "only parts of " + js.Modules + " can be loaded; reach files, the network and other systems with await tools.<server>.<tool>({ … })"

// An imported is a name that an import declares.
type imported struct {
	// member is empty for the module itself.
	module, member, name string
	offset               int
}

// moduleAt gives the name in quotes at i, and reports whether there is such a module.
func (b *moduleBlanker) moduleAt(i int) (string, bool) {
	text := b.Text(i)
	if b.At(i).Kind != lexer.Quoted || len(text) < 2 {
		return "", false
	}
	name := text[1 : len(text)-1]
	_, exists := js.ModuleGlobal(name)
	return name, exists
}

// declareImports notes the names in the clause between the tokens first and last, of which the
// first is "import" and the last names the module. It reports false if it cannot read them.
func (b *moduleBlanker) declareImports(first, last int) bool {
	module, exists := b.moduleAt(last)
	if !exists || last > first+1 && b.Keyword(last-1) != "from" {
		return false
	}
	var words []string
	start, braced := 0, false
	for i := first + 1; i < last; i++ {
		text := b.Text(i)
		if text != "," && text != "{" && text != "}" && i < last-1 {
			if words = append(words, text); len(words) == 1 {
				start = b.All[i].Start
			}
			continue
		}
		renamed := len(words) == 3 && words[1] == "as"
		switch {
		case len(words) == 0 || braced && len(words)%2 == 0 && words[0] == "type":
		case b.At(i-1).Kind != lexer.Word:
			return false
		case braced && (len(words) == 1 || renamed):
			b.imports = append(b.imports, imported{module, words[0], words[len(words)-1], start})
		case len(words) == 1 || renamed && words[0] == "*":
			b.imports = append(b.imports, imported{module, "", words[len(words)-1], start})
		default:
			return false
		}
		words, braced = nil, text == "{" || braced && text != "}"
	}
	return true
}

// prependImports puts a constant for each name before all else, since imports are hoisted.
func (t *tree) prependImports(imports []imported) {
	var declarations []ast.Statement
	for _, i := range imports {
		at := t.indexOf(i.offset)
		name := func(text string) *ast.Identifier {
			return &ast.Identifier{Idx: at, Name: unistring.NewFromString(text)}
		}
		module := &ast.StringLiteral{Idx: at, Value: unistring.NewFromString(i.module)}
		var value ast.Expression = &ast.CallExpression{Callee: name(StaticImport), ArgumentList: []ast.Expression{module}, LeftParenthesis: at, RightParenthesis: at}
		if i.member != "" {
			value = &ast.DotExpression{Left: value, Identifier: *name(i.member)}
		}
		declarations = append(declarations, &ast.LexicalDeclaration{Idx: at, Token: jstoken.CONST, List: []*ast.Binding{{Target: name(i.name), Initializer: value}}})
	}
	t.body = slices.Insert(t.body, 0, declarations...)
}

// indexOf gives a place for a node that the parser did not make, at an offset in the script. Such
// places lie beyond the parsed text.
func (t *tree) indexOf(offset int) file.Idx { return file.Idx(len(t.text) + 2 + offset) }
