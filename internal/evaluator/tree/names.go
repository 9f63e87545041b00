package tree

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/parser/utils"

	"github.com/callplan/callplan/internal/text/suggest"
)

// ErrorsName is the variable through which a plan reads skipped failures.
const ErrorsName = "$errors"

// IsReserved reports whether expressions give name a meaning of their own.
func IsReserved(name string) bool {
	switch name {
	case "nil", "true", "false", "in", "or", "and", "not", "matches", "contains", "startsWith", "endsWith",
		"let", "if", "else", "$env", ErrorsName, "undefined", "NaN", "Infinity":
		return true
	}
	return false
}

// IsIdentifier reports whether expr-lang reads name as one word.
func IsIdentifier(name string) bool {
	if n := asciiWord(name); n == len(name) {
		return n > 0 && !isDigit(name[0])
	}
	return utils.IsValidIdentifier(name)
}

// asciiWord counts the ASCII letters, digits, "_" and "$" at the start of text.
func asciiWord(text string) int {
	for i := range len(text) {
		if c := text[i]; (c|0x20)-'a' > 'z'-'a' && !isDigit(c) && c != '_' && c != '$' {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// IsGenerated reports whether name has the form of the names that the compiler makes up: s1, s2.
func IsGenerated(name string) bool { return name != "" && name[0] == 's' && isDigits(name[1:]) }

// IsEntryName reports whether name has the form of the step that starts the copy of a script tool
// in its caller: input$1, or input$1$2 in the copy of a copy.
func IsEntryName(name string) bool {
	numbers, ok := strings.CutPrefix(name, "input$")
	return ok && !slices.ContainsFunc(strings.Split(numbers, "$"), func(number string) bool { return !isDigits(number) })
}

// Unnumbered gives a name without the number by which the compiler may have told it from another, as in item_2.
func Unnumbered(name string) string {
	if i := strings.LastIndexByte(name, '_'); i > 0 && isDigits(name[i+1:]) {
		return name[:i]
	}
	return name
}

func needsEscape(name string) bool {
	name = strings.TrimRight(name, "_")
	return IsReserved(name) || IsGenerated(name)
}

// PlanName gives the name that a script's variable has in a plan. No two names give the same one.
func PlanName(name string) string {
	if needsEscape(name) {
		return name + "_"
	}
	return name
}

// ScriptName undoes [PlanName].
func ScriptName(name string) string {
	if needsEscape(name) {
		return strings.TrimSuffix(name, "_")
	}
	return name
}

// NameHint says what to write in place of an unknown name.
func NameHint(name string, known []string) string {
	const declare = "declare it before this line"
	switch near := suggest.Nearest(name, known); {
	case near == "":
		return declare
	case suggest.IsRespelling(name, near):
		return `did you mean "` + near + `"?`
	default:
		return declare + "; " + suggest.Similar(`"`+near+`"`)
	}
}

// syntaxHint is for a text that does not parse, which most often has some of JavaScript's syntax.
func syntaxHint(text string) string {
	switch {
	case strings.HasPrefix(text, "="):
		return `leave out the =, which marks an expression only in "args" and "reason"`
	case strings.Contains(text, "===") || strings.Contains(text, "!=="):
		return "write == and !=, which are strict here"
	case strings.Contains(text, "=>"):
		return "write a function as fn(x, body)"
	case strings.Contains(text, "/.test(") || strings.Contains(text, "(/"):
		return `write a regular expression as regexp("pattern", "flags")`
	}
	return `write expr-lang, as spec/expressions.md describes it; in "args", a text that starts with = is written with ==`
}

// methodHint offers only a near miss. A name that is merely similar does something else: importKey for exportKey.
func methodHint(name string, known []string) string {
	switch near := suggest.Slip(name, known); {
	case name == "length" || name == "size":
		return "it is a property; leave out the parentheses"
	case name == "contains":
		return `did you mean "includes", or "has" for a Set or a Map?`
	case near != "":
		return `did you mean "` + near + `"?`
	}
	return "use the standard built-ins, or write a function of your own; a tool's answer is plain data"
}
