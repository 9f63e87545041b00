package callplan

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/state"
)

// A budget is how much text may still go back to a model.
type budget struct{ characters, lines int }

func budgetOf(limits state.Limits) budget { return budget{limits.ReplyCharacters, limits.ReplyLines} }

func sizeOf(text string) budget {
	return budget{utf8.RuneCountInString(text), strings.Count(text, "\n") + 1}
}

// after gives what is left once the text and a line break are spent.
func (b budget) after(text string) budget {
	if text == "" {
		return b
	}
	size := sizeOf(text)
	return budget{b.characters - size.characters - 1, b.lines - size.lines}
}

func (b budget) part(divisor int) budget { return budget{b.characters / divisor, b.lines / divisor} }

// cut gives the text if it fits, and otherwise its start and a count of the rest. The count is given
// even where nothing fits.
func (b budget) cut(text string) string {
	size := sizeOf(text)
	if text == "" || size.characters <= b.characters && size.lines <= b.lines {
		return text
	}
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

// clip gives the start of a text, on one line.
func clip(text string, most int) string {
	count := 0
	for i := range text {
		if count++; count > most {
			text = text[:i] + "…"
			break
		}
	}
	return strings.NewReplacer("\n", " ", "\r", " ").Replace(text)
}

// listWithin joins as many items as fit in so many bytes, and counts the others.
func listWithin(items []string, most int) string {
	shown := 0
	for size := 0; shown < len(items) && size+len(items[shown]) <= most; shown++ {
		size += len(items[shown]) + len(", ")
	}
	list := strings.Join(items[:shown], ", ")
	if shown < len(items) {
		list = strings.TrimPrefix(fmt.Sprintf("%s and %d more", list, len(items)-shown), " and ")
	}
	return list
}
