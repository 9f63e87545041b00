package source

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
	if blankSurroundings(code) != nil || string(code) == script {
		return script
	}
	return string(bytes.TrimSpace(code)) + "\n"
}

// blankSurroundings blanks a Markdown fence around the whole code, and a "#!" line.
func blankSurroundings(code []byte) *fault {
	if body := bytes.TrimSpace(code); bytes.HasPrefix(body, []byte("```")) || bytes.HasPrefix(body, []byte("~~~")) && bytes.HasSuffix(body, []byte("~~~")) {
		if !blankFence(body) {
			return &fault{bytes.IndexByte(code, body[0]), codeFence, "the script does not end where its Markdown fence closes",
				"send the whole script, with nothing after it"}
		}
	}
	if body := bytes.TrimSpace(code); bytes.HasPrefix(body, []byte("#!")) {
		line, _, _ := bytes.Cut(body, []byte("\n"))
		blank(line)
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
		blank(line)
	case known && bytes.HasPrefix(info[len(word):], []byte(" ")):
		blank(word)
	}
	blank(body[:width])
	blank(body[len(body)-width:])
	return true
}

// strayFence replaces a syntax error by its likely cause, if code holds a fence among other text.
func strayFence(code string, f fault) fault {
	if at := strings.Index("\n"+code, "\n```"); at >= 0 && f.code == codeSyntax {
		return fault{at, codeFence, "the text has a Markdown fence with more text around it", "send one script alone, with no prose; put remarks in // comments"}
	}
	return f
}
