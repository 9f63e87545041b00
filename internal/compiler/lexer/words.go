package lexer

import (
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/text/textfile"
)

// Words lists, in order, the words of a script whose brackets and quotes pair up. It gives nil for any other text.
func Words(text string) (words []graph.Word) {
	text, err := textfile.DecodeString(text)
	code := []byte(text)
	if err != nil || BlankSurroundings(code) != nil {
		return nil
	}
	tokens, f := new(Scanner).Scan(string(code))
	if f != nil {
		return nil
	}
	index := textfile.NewIndex(text)
	for i, t := range tokens.All {
		w := graph.Word{Text: tokens.Text(i), Dotted: t.Kind == Property}
		switch t.Kind {
		case Word, Number:
		case Property:
			if owner := tokens.At(i - 2).Kind; owner == Word || owner == Property {
				w.Owner = tokens.Text(i - 2)
			}
		case Quoted:
			w.Text = w.Text[1 : len(w.Text)-1]
		default:
			continue
		}
		w.Line, w.Column = index.Position(t.Start)
		words = append(words, w)
	}
	return words
}
