package present

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// A Change is what a write will do to the text that is there.
type Change struct {
	Overwrites bool `json:"overwrites,omitempty"`
	// Summary says so in words, as in "overwrites what is there: 2 lines removed, 2 added, of 200".
	Summary string     `json:"summary"`
	Lines   []DiffLine `json:"lines,omitempty"`
}

// A DiffLine is one line of a unified diff.
type DiffLine struct {
	// Mark is "-", "+" or " ", or "@" for a line that is no part of the text, such as a hunk's place.
	Mark string `json:"mark"`
	Text string `json:"text"`
}

const contextLines = 2

// ChangeOf gives nil for a call that has no preview, or replaces nothing.
func ChangeOf(p *state.Preview) *Change {
	if p == nil || !p.Overwrites && !p.Changed && p.Note == "" {
		return nil
	}
	change := &Change{Overwrites: p.Overwrites, Summary: "may overwrite what is there"}
	if p.Overwrites {
		change.Summary = "overwrites what is there"
	}
	if p.Changed {
		change.Summary = "asked again, since the target has changed; " + change.Summary
	}
	before, after := p.Before, p.After
	switch {
	case p.Note != "":
		change.Summary += "; no diff: " + story.Line(p.Note)
		return change
	case !p.Overwrites:
		change.Summary = "asked again, since the target is gone"
		return change
	case before == "":
		change.Summary += ", which is empty"
		return change
	case before == after:
		change.Summary += ", with the same text"
		return change
	case usesCRLF(before) && usesCRLF(after): // otherwise the change of line ends must show
		before, after = strings.ReplaceAll(before, "\r\n", "\n"), strings.ReplaceAll(after, "\r\n", "\n")
	}
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	if err != nil { // the arguments are then shown as they are
		return change
	}
	marks := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
	counts := map[udiff.OpKind]int{}
	for _, hunk := range diff.Hunks {
		change.Lines = append(change.Lines, DiffLine{"@", fmt.Sprintf("line %d", hunk.FromLine)})
		for _, line := range hunk.Lines {
			text, ended := strings.CutSuffix(line.Content, "\n")
			change.Lines = append(change.Lines, DiffLine{marks[line.Kind], story.Text(text)})
			if counts[line.Kind]++; !ended && strings.HasSuffix(before, "\n") != strings.HasSuffix(after, "\n") {
				change.Lines = append(change.Lines, DiffLine{"@", "no line break at the end"})
			}
		}
	}
	total := strings.Count(strings.TrimSuffix(before, "\n"), "\n") + 1
	change.Summary += fmt.Sprintf(": %d of %s removed, %d added", counts[udiff.Delete], phrase.Count(total, "line"), counts[udiff.Insert])
	return change
}

func usesCRLF(text string) bool { return strings.Count(text, "\n") == strings.Count(text, "\r\n") }

// cut shortens a diff to the room of four values, and each long line to the part that changes.
func (c *Change) cut(longest int) (cut bool) {
	focus := make([]int, len(c.Lines))
	var removed []int
	for i, line := range c.Lines {
		switch {
		case line.Mark == "-":
			removed = append(removed, i)
		case line.Mark == "+" && len(removed) > 0:
			focus[i] = commonStart(line.Text, c.Lines[removed[0]].Text)
			focus[removed[0]], removed = focus[i], removed[1:]
		case line.Mark == " ":
			removed = nil
		}
	}
	room := 4 * longest
	for i := range c.Lines {
		if room <= 0 {
			c.Lines = append(c.Lines[:i], DiffLine{"@", phrase.Count(len(c.Lines)-i, "more line") + " of the diff not shown"})
			return true
		}
		line := &c.Lines[i]
		short := excerpt(line.Text, max(longest/2, leastShown), focus[i])
		line.Text, cut, room = short, cut || short != line.Text, room-max(len(short), 40)
	}
	return cut
}
