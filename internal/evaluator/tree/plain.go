package tree

import (
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// plain resolves a text that is one constant, or a path such as rows[0].id, and gives nil for any
// other. Most of a plan's expressions are that plain, and expr-lang's parser costs more to set up
// than they do to run. FuzzPlainTextsResolveAsParsed holds it to the parser's result.
func (r *Resolver) plain(text string) Node {
	at := Pos{Line: r.lineBase}
	switch text {
	case "undefined":
		return r.name(at, text)
	case "true", "false":
		return &Literal{at, text == "true"}
	case "[]":
		return &Array{at, r.nodes.Take(0)}
	case "{}":
		return &Object{at, []Property{}}
	}
	if len(text) == 1 && isDigit(text[0]) {
		return &Literal{at, js.Int(int(text[0] - '0'))}
	}
	for word := range strings.SplitSeq(text, ".") {
		if name, _ := cutIndex(word); len(text) > maxNesting || !IsIdentifier(name) || IsReserved(name) {
			return nil
		}
	}
	var path Node
	for word := range strings.SplitSeq(text, ".") {
		name, index := cutIndex(word)
		if path == nil {
			path = r.name(at, name)
		} else {
			path = r.checkStatic(&Member{Pos: at, Object: path, Key: Key{Name: name}})
		}
		if at.Offset += utf8.RuneCountInString(name) + 1; index >= 0 {
			path = &Member{Pos: Pos{at.Line, at.Offset - 1}, Object: path, Key: Key{Computed: &Literal{at, js.Int(index)}}}
			at.Offset += len("[0]")
		}
	}
	return path
}

// cutIndex splits a word such as rows[0], with one digit. The index is -1 if there is none.
func cutIndex(word string) (name string, index int) {
	if i := len(word) - len("[0]"); i > 0 && word[i] == '[' && isDigit(word[i+1]) && word[i+2] == ']' {
		return word[:i], int(word[i+1] - '0')
	}
	return word, -1
}
