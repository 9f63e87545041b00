package exec

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A look trusts a hole that it saw a trusted answer fill. But a read may come out otherwise in the real
// run, and so send other text to the same place. This file checks what the holes really hold.

// mostSplits bounds the ways of dividing a text among its holes that are tried. Beyond it, the call asks.
const mostSplits = 4096

// plainValue matches what a script prints for a value that holds no text.
var plainValue = lazy.Regexp(`^(-?[0-9.]{0,24}|true|false|null|undefined|NaN|\[object Object\])$`)

// filledAsForeseen reports whether a real call lets no untrusted content out through the unknowns of its row.
func (r *run) filledAsForeseen(c *call, t *tool.Tool) bool {
	if len(c.row.Unknown) == 0 || !t.EffectiveHints().OpenWorld {
		return true
	}
	row, args := *c.row, jsontree.Read(c.request.Args)
	row.Basis = &state.Basis{Step: row.Basis.Step, Forms: slices.Clone(row.Basis.Forms)}
	for i, form := range row.Basis.Forms {
		if len(form.Fillers) > 0 {
			row.Basis.Forms[i].Trusted = r.holdsFillers(args.At(row.Unknown[i]), form)
		}
	}
	return !r.admission.hidesUntrusted(&row)
}

// holdsFillers reports whether each hole of a value holds a part of the answer that was to fill it.
func (r *run) holdsFillers(value *jsontree.Value, form state.Form) bool {
	answers := map[string]string{}
	fills := func(key, text string) bool {
		if key == "" {
			return word().FindString(text) == text
		}
		if _, read := answers[key]; !read {
			answers[key] = r.answerText(key)
		}
		return plainValue().MatchString(text) || strings.Contains(answers[key], text)
	}
	if len(form.Like) == 0 {
		return !slices.ContainsFunc(textsIn(value), func(text string) bool { return !fills(form.Fillers[0], text) })
	}
	tries := 0
	var split func(text string, hole int) bool
	split = func(text string, hole int) bool {
		if hole == len(form.Fillers)-1 {
			last, fits := strings.CutSuffix(text, form.Like[hole+1])
			return fits && fills(form.Fillers[hole], last)
		}
		for end, known := 0, form.Like[hole+1]; end <= len(text) && tries < mostSplits; end++ {
			if rest, fits := strings.CutPrefix(text[end:], known); fits {
				if tries++; fills(form.Fillers[hole], text[:end]) && split(rest, hole+1) {
					return true
				}
			}
		}
		return false
	}
	return len(form.Like) == len(form.Fillers)+1 && split(strings.TrimPrefix(value.Str(), form.Like[0]), 0)
}

// answerText gives all the text of a call's answer, both as JSON and as a script reads it.
func (r *run) answerText(key string) string {
	c := r.ledger.Call(key)
	if c == nil {
		return ""
	}
	texts := slices.Concat(c.Texts, textsIn(jsontree.Read(c.Value)), textsIn(jsontree.Read(c.Whole)))
	return strings.Join(append(texts, string(jsontree.Read(c.Value).Compact(false))), "\n")
}

// textsIn gives the strings and the member names in a value, which may be nil.
func textsIn(value *jsontree.Value) (texts []string) {
	if value == nil {
		return nil
	}
	for _, child := range value.Children {
		texts = append(append(texts, child.Key), textsIn(child)...)
	}
	return append(texts, value.Str())
}
