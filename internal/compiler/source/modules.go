package source

import (
	"fmt"
	"strings"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

// entryName stands for "export default" in the text that is parsed. The six bytes of "export"
// become an assignment to it.
const entryName = "$top$"

// A defaultExport is what a script's "export default" was followed by.
type defaultExport struct {
	offset int
	// function is the name of a declared function. Anything else is assigned to entryName.
	function string
}

// moduleSyntax is what a script's imports and exports said.
type moduleSyntax struct {
	imports  []imported
	exported *defaultExport
}

type moduleBlanker struct {
	*lexer.Tokens
	moduleSyntax
	out    []byte
	faults []lexer.Fault
}

// blankModules takes import and export, which goja cannot parse, out of code. It refuses all but
// the default export, imports of the modules that exist, and those that only concern types.
func blankModules(tokens *lexer.Tokens, code []byte) (moduleSyntax, []lexer.Fault) {
	if !strings.Contains(tokens.Code, "port") { // of "import" and "export"
		return moduleSyntax{}, nil
	}
	b := moduleBlanker{Tokens: tokens, out: code}
	for i := 0; i < len(tokens.All); i++ {
		switch tokens.Keyword(i) {
		case "import":
			i = b.importAt(i)
		case "export":
			i = b.exportAt(i)
		}
	}
	return b.moduleSyntax, b.faults
}

// blank leaves a semicolon, so that the statements on either side stay apart.
func (b *moduleBlanker) blank(first, last int) {
	lexer.Blank(b.out[b.All[first].Start:b.All[last].End])
	b.out[b.All[first].Start] = ';'
}

// startsClause tells the keyword at i from a key or a method of the same name.
func (b *moduleBlanker) startsClause(i int) bool {
	next := b.At(i + 1)
	return next.Kind == lexer.Word || next.Kind == lexer.Quoted || b.Text(i+1) == "{" || b.Text(i+1) == "*"
}

// clauseEnd gives the last token of the list of names, and the module, after the keyword at i.
func (b *moduleBlanker) clauseEnd(i int) int {
	for b.At(i).Kind != lexer.Quoted {
		switch next := b.Text(i + 1); {
		case next == "{":
			if i = b.At(i + 1).Partner; b.Keyword(i+1) != "from" {
				return i
			}
		case next == "*" || next == "," || b.At(i+1).Kind == lexer.Word || b.At(i+1).Kind == lexer.Quoted:
			i++
		default:
			return i
		}
	}
	if k := b.Keyword(i + 1); (k == "with" || k == "assert") && b.Text(i+2) == "{" {
		return b.At(i + 2).Partner
	}
	return i
}

// importAt and exportAt give the last token that they dealt with.
func (b *moduleBlanker) importAt(i int) int {
	last, what := i, "this"
	switch next := b.Text(i + 1); {
	case b.startsClause(i):
		last = b.clauseEnd(i)
		if b.At(last).Kind == lexer.Quoted {
			what = fmt.Sprintf("%.60s", b.Text(last))
		}
		b.blank(i, last)
		if next == "type" && b.Keyword(i+2) != "from" || b.declareImports(i, last) {
			return last
		}
	case next == "(" && b.Text(b.At(i+1).Partner+1) != "{":
		if _, exists := b.moduleAt(i + 2); exists && b.At(i+1).Partner == i+3 {
			copy(b.out[b.All[i].Start:], DynamicImport)
			return i
		}
		if b.At(i+2).Kind == lexer.Quoted {
			what = fmt.Sprintf("%.60s", b.Text(i+2))
		}
		copy(b.out[b.All[i].Start:], "String")
	case next == "." && b.Text(i+2) == "meta":
		last = i + 2
		b.blank(i, last)
		copy(b.out[b.All[i].Start:], "input")
	default:
		return i
	}
	b.faults = append(b.faults, lexer.Fault{Offset: b.All[i].Start, Code: codeImport, Message: "a script cannot import " + what, Hint: "remove the import; " + ImportHint})
	return last
}

func (b *moduleBlanker) exportAt(i int) int {
	if !b.startsClause(i) {
		return i
	}
	last, next := i, b.Text(i+1)
	switch {
	case next == "default" && b.exported == nil:
		b.exportDefault(i)
		return i + 1
	case next == "default":
		last++
	case next == "{" || next == "*" || next == "type" && b.Text(i+2) == "{":
		last = b.clauseEnd(i)
	}
	b.blank(i, last)
	if onlyTypes := next == "type" || next == "interface" || next == "{" && last == i+2; !onlyTypes {
		b.faults = append(b.faults, exportFault(b.All[i].Start))
	}
	return last
}

func (b *moduleBlanker) exportDefault(i int) {
	b.exported = &defaultExport{offset: b.All[i].Start}
	b.blank(i, i+1)
	if b.exported.function = b.Keyword(b.AfterFunctionKeyword(i + 2)); b.exported.function == "" {
		copy(b.out[b.All[i].Start:], entryName+"=")
	}
}

func exportFault(offset int) lexer.Fault {
	return lexer.Fault{Offset: offset, Code: codeExport, Message: "a script cannot export this", Hint: "remove the export; write the steps at the top level, and return the result"}
}
