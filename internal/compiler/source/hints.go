package source

import (
	"strings"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

// syntaxHints pairs a part of a parser's message with what to do about it. The first match wins.
var syntaxHints = []struct{ part, hint string }{
	{`"??"`, "put parentheses around one side, as in (a ?? b) || c"},
	{`"**"`, "add parentheses, for -(a ** b) or for (-a) ** b"},
	{"already been declared", "give one of them another name, or assign without const or let"},
	{"must be initialized", "give it a value, or declare it with let"},
	{`"break"`, "a callback cannot leave a loop; use for (const item of list)"},
	{`"continue"`, "in a callback of forEach, use return; otherwise use for (const item of list)"},
	{"assignment target", "only a variable or a property can be assigned, and not through ?.; to compare, write ==="},
	{`Expected ";" but found ":"`, "an object at the start of a statement reads as a block; write return { … }, or => ({ … })"},
	{`Expected identifier but found "("`, "give the function a name"},
	{"Expected identifier", "a reserved word cannot be a name; choose another"},
	{`Expected ")"`, `add the missing "," or operator before this; named arguments go in one object, as in f({ a: 1 })`},
	{`Expected "]"`, `add the missing "," or operator before this`},
	{`Expected "}"`, `add the missing "," before this, and put quotes around a key that is not a plain name`},
	{"“", "use straight quotes"},
	{"‘", "use straight quotes"},
	{`\u201c`, "use straight quotes"},
	{`\u2018`, "use straight quotes"},
	{"end of file", "the script stops in the middle of a statement; send all of it"},
}

// syntaxFault explains a parser's message about a line of the script.
func syntaxFault(offset int, message, line string) *lexer.Fault {
	if strings.Contains(message, `"await"`) && !strings.Contains(message, "identifier") {
		return awaitFault(offset)
	}
	f := &lexer.Fault{Offset: offset, Code: lexer.CodeSyntax, Message: strings.ToLower(message[:1]) + message[1:], Hint: "correct the JavaScript at or just before this place"}
	if looksLikePython(line) {
		f.Hint = "write JavaScript, not Python: // comments, const x = …, for (const x of list) { … }"
		return f
	}
	for _, h := range syntaxHints {
		if strings.Contains(message, h.part) {
			f.Hint = h.hint
			break
		}
	}
	return f
}

func looksLikePython(line string) bool {
	line = strings.TrimSpace(line)
	switch first, _, _ := strings.Cut(line, " "); first {
	case "#", "def", "elif", "from":
		return true
	case "for", "if", "while", "async", "with":
		return strings.HasSuffix(line, ":")
	}
	return false
}

func awaitFault(offset int) *lexer.Fault {
	return &lexer.Fault{Offset: offset, Code: codeAwait, Message: "await is used in a function that is not async",
		Hint: "use for (const item of list) { await … }, with continue in place of a callback's return; or mark the function async and await it, as in await Promise.all(list.map(async item => …)); filter, find, some, every and sort never wait"}
}
