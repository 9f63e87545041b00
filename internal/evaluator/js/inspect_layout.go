package js

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// An inspection is an object's members as text, not yet broken into lines.
type inspection struct {
	label, brackets string
	items           []string
	// columned counts the items at the start that are elements, and may be set in columns.
	columned int
	// numbers marks elements that line up on the right.
	numbers bool
}

// layOut breaks lines where Node does.
func (box inspection) layOut(in *inspector, indent int) string {
	if box.brackets == "" {
		return box.label
	}
	opener, closer := strings.TrimPrefix(box.label+" "+box.brackets[:1], " "), box.brackets[1:]
	if len(box.items) == 0 {
		return opener + closer
	}
	items := box.inColumns(in, indent)
	if line := opener + " " + strings.Join(items, ", ") + " " + closer; len(items) == len(box.items) && in.latest-len(in.open) < in.compact && in.compact > 0 {
		if indent+CountUnits(line)+9 <= in.width && !strings.Contains(line, "\n") {
			return line
		}
	}
	margin := "\n" + strings.Repeat(" ", indent)
	return opener + margin + "  " + strings.Join(items, ","+margin+"  ") + margin + closer
}

// inColumns puts many short elements side by side, in a block that looks about square.
func (box inspection) inColumns(in *inspector, indent int) []string {
	elements := box.items[:box.columned]
	if len(box.items) <= 6 || len(elements) == 0 || in.oneLine {
		return box.items
	}
	total, widest := 0, 0
	for _, item := range elements {
		total, widest = total+cells(item)+2, max(widest, cells(item)+2)
	}
	if 3*widest+indent >= in.width || total <= 5*widest && widest > 8 {
		return box.items
	}
	cell := max(1, float64(widest)-3-math.Sqrt(float64(widest)-float64(total)/float64(len(box.items))))
	columns := min(int(math.Round(math.Sqrt(2.5*cell*float64(len(elements)))/cell)), (in.width-indent)/widest, 4*in.compact, 15)
	if columns <= 1 {
		return box.items
	}
	widths := make([]int, columns)
	for i, item := range elements {
		widths[i%columns] = max(widths[i%columns], cells(item))
	}
	var rows []string
	for row := range slices.Chunk(elements, columns) {
		rows = append(rows, box.row(row, widths))
	}
	return append(rows, box.items[box.columned:]...)
}

func (box inspection) row(items []string, widths []int) string {
	var line strings.Builder
	for i, item := range items {
		padding := strings.Repeat(" ", widths[i]-cells(item))
		if box.numbers {
			item, padding = padding+item, ""
		}
		if line.WriteString(item); i < len(items)-1 {
			line.WriteString(", " + padding)
		}
	}
	return line.String()
}

// cells gives the width of text in a terminal.
func cells(text string) (n int) {
	for _, c := range text {
		switch kind := width.LookupRune(c).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc):
			n++
		}
	}
	return n
}
