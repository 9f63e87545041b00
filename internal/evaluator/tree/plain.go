package tree

import (
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// plain resolves a text that is one constant, or a path such as rows[0].id, and gives nil for any
// other. Most of a plan's expressions are that plain, and expr-lang's parser costs more to set up
// than they do to run. FuzzPlainTextsResolveAsParsed holds it to the parser's result.
func (r *Resolver) plain(text string) Node {
	at, last := Pos{Line: r.lineBase}, len(text)-1
	switch {
	case text == "" || len(text) > maxNesting:
		return nil
	case text == "undefined":
		return r.name(at, text)
	case text == "true" || text == "false":
		return r.literal(at, text == "true")
	case text == "[]":
		return &Array{at, r.nodes.Take(0)}
	case text == "{}":
		return &Object{at, []Property{}}
	case text[0] == '\'' && last > 0 && text[last] == '\'' && NeedsNoEscapes(text[1:last]):
		r.noteKey(text[1:last])
		return r.literal(at, text[1:last])
	case len(text) < 10 && isDigits(text):
		number, _ := strconv.Atoi(text)
		return r.literal(at, js.Int(number))
	case text[0] == '!' && isPath(text[1:]):
		return &Unary{at, Not, r.Tested(r.path(Pos{at.Line, 1}, text[1:]))}
	case isPath(text):
		return r.path(at, text)
	}
	return nil
}

// NeedsNoEscapes reports whether text can stand between single quotes as it is, and is all visible ASCII.
func NeedsNoEscapes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '\'' || c == '\\' {
			return false
		}
	}
	return true
}

// cutLink splits off the first link of a path: an ASCII name, and perhaps an index of one digit, which is otherwise -1.
func cutLink(text string) (name string, index int, rest string) {
	n := asciiWord(text)
	if name, rest = text[:n], text[n:]; len(rest) >= len("[0]") && rest[0] == '[' && isDigit(rest[1]) && rest[2] == ']' {
		return name, int(rest[1] - '0'), rest[len("[0]"):]
	}
	return name, -1, rest
}

func isPath(text string) bool {
	for more := true; more; text, more = strings.CutPrefix(text, ".") {
		var name string
		if name, _, text = cutLink(text); name == "" || isDigit(name[0]) || IsReserved(name) {
			return false
		}
	}
	return text == ""
}

func (r *Resolver) path(at Pos, text string) (path Node) {
	for more := true; more; text, more = strings.CutPrefix(text, ".") {
		name, index, rest := cutLink(text)
		if path == nil {
			path = r.name(at, name)
		} else {
			path = r.checkStatic(r.newMember(at, path, name))
		}
		if bracket := at.Offset + len(name); index >= 0 {
			element := r.newMember(Pos{at.Line, bracket}, path, "")
			element.Computed, path = r.literal(Pos{at.Line, bracket + 1}, js.Int(index)), element
		}
		at.Offset, text = at.Offset+len(text)-len(rest)+len("."), rest
	}
	return path
}
