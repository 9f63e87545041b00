package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// A budget is how much text may still go back to a model.
type budget struct{ characters, lines int }

func budgetOf(limits state.Limits) budget { return budget{limits.ReplyCharacters, limits.ReplyLines} }

// Cut holds a text to the limits of a reply.
func Cut(text string, limits state.Limits) string { return budgetOf(limits).cut(text) }

func sizeOf(text string) budget {
	return budget{utf8.RuneCountInString(text), strings.Count(text, "\n") + 1}
}

// after gives what is left once the text and a line break are spent.
func (b budget) after(text string) budget {
	size := sizeOf(text)
	return budget{b.characters - size.characters - 1, b.lines - size.lines}
}

func (b budget) fits(text string) bool {
	size := sizeOf(text)
	return size.characters <= b.characters && size.lines <= b.lines
}

// A section is part of a reply. Unless it is the last, it may take what is left over its divisor.
type section struct {
	text    string
	divisor int
}

// share joins the sections and the result. If together they do not fit, it cuts each section to its share,
// and has cutResult fit the result into what is left.
func (b budget) share(sections []section, result string, cutResult func(budget) string) string {
	sections = slices.DeleteFunc(append(sections, section{result, 1}), func(s section) bool { return s.text == "" })
	all := strings.Join(lists.Map(sections, func(s section) string { return s.text }), "\n")
	if b.fits(all) {
		return all
	}
	shared, left := make([]string, len(sections)), b
	for i, s := range sections {
		switch {
		case i < len(sections)-1:
			shared[i] = budget{left.characters / s.divisor, left.lines / s.divisor}.cut(s.text)
		case result == "" || left.fits(result):
			shared[i] = left.cut(s.text)
		default:
			shared[i] = cutResult(left)
		}
		left = left.after(shared[i])
	}
	if cut := strings.Join(shared, "\n"); b.fits(cut) {
		return cut
	}
	return b.cut(all) // the budget is too small to share
}

// cut gives the text if it fits, and otherwise its start and a count of the rest. The count is given
// even where nothing fits.
func (b budget) cut(text string) string {
	if b.fits(text) {
		return text
	}
	size := sizeOf(text)
	room := b.after(omission(size))
	end, characters, lines := 0, 0, 1
	for ; characters < room.characters && lines <= room.lines; characters++ {
		r, width := utf8.DecodeRuneInString(text[end:])
		if r == '\n' {
			if lines++; lines > room.lines {
				break
			}
		}
		end += width
	}
	if end == 0 {
		return omission(size)
	}
	return text[:end] + "\n" + omission(sizeOf(strings.TrimPrefix(text[end:], "\n")))
}

func omission(size budget) string {
	if size.lines > 1 {
		return fmt.Sprintf("[%d more characters in %d lines not shown]", size.characters, size.lines)
	}
	return fmt.Sprintf("[%d more characters not shown]", size.characters)
}

// glimpse gives the start of a text, on one line.
func glimpse(text string, most int) string {
	return strings.NewReplacer("\n", " ", "\r", " ").Replace(clip.Text(text, most))
}

// listWithin joins as many items as fit in so many bytes, and counts the others.
func listWithin(items []string, most int) string {
	shown := 0
	for size := 0; shown < len(items) && size+len(items[shown]) <= most; shown++ {
		size += len(items[shown]) + len(", ")
	}
	return phrase.Few(items, shown)
}
