package lexer

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

var fenceLanguages = []string{"js", "javascript", "mjs", "cjs", "jsx", "node", "ts", "typescript", "tsx"}

// Unwrap gives a script without a Markdown fence around it or a "#!" line, so that other code can stand before it.
func Unwrap(script string) string {
	code := []byte(script)
	if BlankSurroundings(code) != nil || string(code) == script {
		return script
	}
	return string(bytes.TrimSpace(code)) + "\n"
}

// BlankSurroundings blanks a Markdown fence around the whole code, and a "#!" line.
func BlankSurroundings(code []byte) *Fault {
	if body := bytes.TrimSpace(code); bytes.HasPrefix(body, []byte("```")) || bytes.HasPrefix(body, []byte("~~~")) && bytes.HasSuffix(body, []byte("~~~")) {
		if !blankFence(body) {
			return &Fault{bytes.IndexByte(code, body[0]), codeFence, "the script does not end where its Markdown fence closes",
				"send the whole script, with nothing after it"}
		}
	}
	if body := bytes.TrimSpace(code); bytes.HasPrefix(body, []byte("#!")) {
		line, _, _ := bytes.Cut(body, []byte("\n"))
		Blank(line)
	}
	return nil
}

// blankFence reports false if the fence is not closed at the very end. The script may then have
// been cut short, and half a script must not run.
func blankFence(body []byte) bool {
	width := len(body) - len(bytes.TrimLeft(body, string(body[:1])))
	if len(body) < 2*width || !bytes.HasSuffix(body, body[:width]) {
		return false
	}
	inside := body[width : len(body)-width]
	line, _, manyLines := bytes.Cut(inside, []byte("\n"))
	info := bytes.TrimSpace(line)
	word := info[:len(info)-len(bytes.TrimLeftFunc(info, unicode.IsLetter))]
	switch known := slices.Contains(fenceLanguages, strings.ToLower(string(word))); {
	case manyLines && (len(word) == len(info) || known && bytes.HasPrefix(info[len(word):], []byte(" title="))):
		Blank(line)
	case known && bytes.HasPrefix(info[len(word):], []byte(" ")):
		Blank(word)
	}
	Blank(body[:width])
	Blank(body[len(body)-width:])
	return true
}

// StrayFence replaces a syntax error by its likely cause, if code holds a fence among other text.
func StrayFence(code string, f Fault) Fault {
	if at := strings.Index("\n"+code, "\n```"); at >= 0 && f.Code == CodeSyntax {
		return Fault{at, codeFence, "the text has a Markdown fence with more text around it", "send one script alone, with no prose; put remarks in // comments"}
	}
	return f
}

// Blank overwrites text with spaces, and keeps its line breaks.
func Blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}
