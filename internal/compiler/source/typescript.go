package source

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

// stripTypes has esbuild print code, with prefix before it, as JavaScript.
func stripTypes(prefix, code string) (*tree, *lexer.Fault) {
	input := prefix + code + closing
	result, f := withTimeout(func() api.TransformResult {
		return api.Transform(input, api.TransformOptions{
			Loader:         api.LoaderTS,
			Target:         api.ESNext,
			Charset:        api.CharsetUTF8,
			Sourcemap:      api.SourceMapExternal,
			SourcesContent: api.SourcesContentExclude,
			LogLevel:       api.LogLevelSilent,
		})
	})
	if f != nil {
		return nil, f
	}
	if len(result.Errors) > 0 {
		return nil, esbuildFault(result.Errors[0], input, len(prefix))
	}
	output := string(result.Code)
	origin, err := newSourceMap(result.Map, input, output)
	if err != nil {
		return nil, syntaxFault(0, "the TypeScript cannot be read: "+err.Error(), "")
	}
	return &tree{text: result.Code, prefix: len(prefix), origin: origin}, nil
}

func esbuildFault(m api.Message, input string, prefix int) *lexer.Fault {
	if m.Location == nil {
		return syntaxFault(0, m.Text, "")
	}
	offset := newGrid(input).offset(m.Location.Line-1, 0) + m.Location.Column
	if offset > len(input)-len(closing) {
		end := len(strings.TrimRight(input[:len(input)-len(closing)], " \t\n"))
		return syntaxFault(max(end-prefix, 0), "unexpected end of file", "")
	}
	return syntaxFault(max(offset-prefix, 0), m.Text, m.Location.LineText)
}

// hasTypeArguments finds f<T>(x), which JavaScript would read as two comparisons. It asks for the
// spacing and the names that types have, so that g(a < b, c > (d)) stays JavaScript.
func hasTypeArguments(tokens *lexer.Tokens) bool {
	if !strings.Contains(tokens.Code, "<") {
		return false
	}
	depth := 0
	for i := 0; i < len(tokens.All); i++ {
		t := &tokens.All[i]
		if depth == 0 && tokens.Code[t.Start] != '<' {
			continue
		}
		text := tokens.Text(i)
		switch {
		case text == "<" && (depth > 0 || touchesName(tokens, i)):
			depth++
		case depth == 0:
		case text == ">":
			if depth--; depth == 0 && tokens.Text(i+1) == "(" {
				return true
			}
		case text == "{" || text == "[":
			i = t.Partner
		case text == "typeof" || text == "keyof":
			i++
		case text == "|" || text == "&":
			if tokens.Text(i+1) == text {
				depth = 0
			}
		case text == "," || text == "." || t.Kind == lexer.Quoted || t.Kind == lexer.Property || t.Kind == lexer.Word && isTypeName(text):
		default:
			depth = 0
		}
	}
	return false
}

func touchesName(tokens *lexer.Tokens, i int) bool {
	before := tokens.At(i - 1)
	return before.Operand && before.Kind != lexer.Number && before.Kind != lexer.Quoted && before.End == tokens.All[i].Start
}

func isTypeName(name string) bool {
	switch name {
	case "any", "unknown", "never", "void", "string", "number", "boolean", "bigint", "object", "null", "undefined", "readonly":
		return true
	}
	return 'A' <= name[0] && name[0] <= 'Z'
}
