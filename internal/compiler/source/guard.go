package source

import (
	"fmt"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

// Both parsers guess, and parse again when the guess was wrong. Each guess inside another doubles
// the work, so these bounds are checked beforehand. A timeout is only the last resort.
const (
	// maxParameterNesting bounds arrow functions in the parameters of arrow functions.
	maxParameterNesting = 3
	// maxArrowNesting bounds arrow functions inside each other, in TypeScript.
	maxArrowNesting = 16
	// maxTypedBrackets bounds nested brackets, and so scopes, in TypeScript.
	maxTypedBrackets = 48
	// maxAmbiguousColons bounds nested "? (a) :", which may start a return type, in TypeScript.
	maxAmbiguousColons = 3
	// maxAngles bounds nested "<", which may start type arguments, in TypeScript.
	maxAngles = 16
	// maxLabelClashes bounds the pairs of nested labels that share a name. goja reports each pair.
	maxLabelClashes = 20_000
)

// parseTimeout is how long a parser may take over a text that passed those bounds. Only tests change it.
var parseTimeout = 800 * time.Millisecond

// needsTokens reports whether a pass over the tokens of a text could matter, if goja accepts it. It only counts and
// searches, strings and comments included, which is many times quicker than a scan.
func needsTokens(text string) bool {
	parameterLists := 0
	for before, after, found := strings.Cut(text, ">"); found; before, after, found = strings.Cut(after, ">") {
		parameters, isArrow := strings.CutSuffix(before, "=")
		if !isArrow {
			if next := strings.TrimLeft(after, " "); next == "" || next[0] == '(' || next[0] == '/' || next[0] < ' ' || next[0] > '~' {
				return true // Type arguments may end here.
			}
		} else if strings.HasSuffix(strings.TrimRight(parameters, " "), ")") {
			parameterLists++
		}
	}
	count := func(part string) int { return strings.Count(text, part) }
	colons := count(":")
	return parameterLists > maxParameterNesting ||
		count("(")+count("[")+count("{") > lexer.MaxBrackets || colons*colons/2 > maxLabelClashes ||
		count("port") > 0 && count("import")+count("export") > 0 ||
		count("```")+count("///")+count("//*")+count("/<!--") > 0 // a fence, or a comment after a regular expression
}

func guardJavaScript(tokens *lexer.Tokens) *lexer.Fault {
	nesting := make([]int, 1, 16) // for each open bracket, the deepest parameter list inside it
	for i := range tokens.All {
		t := &tokens.All[i]
		if t.Closes {
			inner := nesting[len(nesting)-1]
			nesting = nesting[:len(nesting)-1]
			if mayBeParameters(tokens, t.Partner, i) {
				inner++
			}
			if inner > maxParameterNesting {
				return lexer.TooDeep(t.Start, fmt.Sprintf("functions nest more than %d deep in parameter lists", maxParameterNesting))
			}
			nesting[len(nesting)-1] = max(nesting[len(nesting)-1], inner)
		}
		if t.Opens {
			nesting = append(nesting, 0)
		}
		if t.Kind == lexer.Arrow && !canPrecedeArrow(tokens, i-1) {
			return &lexer.Fault{Offset: t.Start, Code: lexer.CodeSyntax, Message: `unexpected "=>"`, Hint: "write a function as (a, b) => …, with a comma or an operator before it; to compare, write >="}
		}
	}
	return guardLabels(tokens)
}

func guardLabels(tokens *lexer.Tokens) *lexer.Fault {
	if colons := strings.Count(tokens.Code, ":"); colons*colons/2 <= maxLabelClashes {
		return nil
	}
	var active []string
	count, clashes := map[string]int{}, 0
	outer := make([]int, 1, 16) // len(active) at each open bracket
	for i, t := range tokens.All {
		if t.Closes || tokens.Text(i) == ";" && tokens.Keyword(i+1) != "else" && tokens.Keyword(i+1) != "while" {
			for base := outer[len(outer)-1]; len(active) > base; active = active[:len(active)-1] {
				count[active[len(active)-1]]--
			}
		}
		if t.Closes {
			outer = outer[:len(outer)-1]
		}
		if t.Opens {
			outer = append(outer, len(active))
		}
		if !mayBeLabel(tokens, i) {
			continue
		}
		name := tokens.Text(i)
		if strings.Contains(name, `\`) { // escapes spell one name in many ways
			name = `\`
		}
		active = append(active, name)
		if clashes += count[name]; clashes > maxLabelClashes {
			return lexer.TooDeep(t.Start, "labels or keys of the same name nest too deep")
		}
		count[name]++
	}
	return nil
}

func mayBeLabel(tokens *lexer.Tokens, i int) bool {
	if tokens.All[i].Kind != lexer.Word || tokens.Text(i+1) != ":" {
		return false
	}
	switch tokens.Text(i - 1) {
	case "{", "}", ")", ":", ";", "else", "do":
		return true
	}
	return tokens.At(i - 1).Operand
}

// mayBeParameters reports whether a parser may read what is between two brackets twice.
func mayBeParameters(tokens *lexer.Tokens, opener, closer int) bool {
	if tokens.At(closer+1).Kind == lexer.Arrow {
		return true
	}
	if !opensParameters(tokens, opener) {
		return false
	}
	hasDefault := tokens.Text(opener+2) == "=" && tokens.Text(opener+3) != "="
	return hasDefault || tokens.Text(closer+1) == ":" && arrowFollows(tokens, closer+1)
}

// opensParameters tells a parenthesis that may hold parameters from that of a call.
func opensParameters(tokens *lexer.Tokens, i int) bool {
	return tokens.Text(i) == "(" && (!tokens.At(i-1).Operand || tokens.Keyword(i-1) == "async")
}

// canPrecedeArrow reports whether parameters or a return type can end at i. While goja recovers
// from an error, it takes any other "=>" as a reason to parse again.
func canPrecedeArrow(tokens *lexer.Tokens, i int) bool {
	t := tokens.At(i)
	switch tokens.Text(i) {
	case ">", ")", "]", "}", "void":
		return true
	case "if", "for", "while", "do", "switch", "try", "catch", "finally", "var", "with", "break", "continue":
		return false
	}
	if !t.Operand {
		return tokens.Keyword(i) == "of"
	}
	switch tokens.Keyword(i - 1) {
	case "async", "is", "keyof", "asserts", "readonly", "yield":
		return true
	}
	return t.Newline || !tokens.At(i-1).Operand
}

// guesses counts what is undecided at one point of a TypeScript text.
type guesses struct{ arrows, colons, angles, questions int }

func guardTypeScript(tokens *lexer.Tokens) *lexer.Fault {
	var now guesses
	outer := []guesses{{}} // the counts at each open bracket
	for i, t := range tokens.All {
		if t.Closes {
			now, outer = outer[len(outer)-1], outer[:len(outer)-1]
		}
		base := outer[len(outer)-1]
		if t.Newline && t.Kind == lexer.Word && tokens.At(i-1).Operand { // a new statement
			now = base
		}
		switch tokens.Text(i) {
		case ";":
			now = base
		case ",":
			now.arrows, now.colons, now.questions = base.arrows, base.colons, base.questions
		case "&", "|":
			if tokens.Text(i-1) == tokens.Text(i) { // no type holds && or ||
				now.angles = base.angles
			}
		case "=>":
			now.arrows++
		case "<":
			now.angles++
		case ">":
			now.angles = max(now.angles-1, base.angles)
		case "?":
			now.questions, now.angles = now.questions+1, base.angles
		case ":":
			if now.questions > base.questions && tokens.Text(i-1) == ")" && opensParameters(tokens, tokens.At(i-1).Partner) && arrowFollows(tokens, i) {
				now.colons++
			}
		}
		if now.arrows > maxArrowNesting || now.colons > maxAmbiguousColons || now.angles > maxAngles || len(outer) > maxTypedBrackets {
			return lexer.TooDeep(t.Start, "the script is not plain JavaScript, and nests too deep to be read as TypeScript")
		}
		if t.Opens {
			outer = append(outer, now)
		}
	}
	return nil
}

// arrowFollows reports whether the colon at i may be followed by a type and "=>".
func arrowFollows(tokens *lexer.Tokens, i int) bool {
	for i++; i < len(tokens.All); i++ {
		switch text := tokens.Text(i); {
		case text == "=>":
			return true
		case text == "?" || text == ";" || text == ":" || tokens.All[i].Closes:
			return false
		case tokens.All[i].Opens:
			i = tokens.All[i].Partner
		}
	}
	return false
}

// withTimeout gives up on esbuild, which cannot be interrupted, and so is left to end by itself.
func withTimeout[T any](parse func() T) (T, *lexer.Fault) {
	done := make(chan T, 1)
	go func() { done <- parse() }()
	timer := time.NewTimer(parseTimeout)
	defer timer.Stop()
	select {
	case result := <-done:
		return result, nil
	case <-timer.C:
		var none T
		return none, stalled
	}
}
