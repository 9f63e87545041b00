package textfile

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// An Index turns byte offsets in a text into lines and columns, each in logarithmic time.
type Index struct {
	starts []int // the offset of each line
	tails  []int // the offset of each byte that does not start a character
}

// NewIndex indexes text, whose lines end in "\n".
func NewIndex(text string) *Index {
	x := &Index{starts: make([]int, 1, strings.Count(text, "\n")+1)}
	for line := range strings.Lines(text) {
		if line[len(line)-1] == '\n' {
			x.starts = append(x.starts, x.starts[len(x.starts)-1]+len(line))
		}
	}
	for i := asciiPrefix(text); i < len(text); i += 1 + asciiPrefix(text[i+1:]) {
		if !utf8.RuneStart(text[i]) {
			x.tails = append(x.tails, i)
		}
	}
	return x
}

// asciiPrefix gives a length up to which text is ASCII. It looks at eight bytes at a time.
func asciiPrefix(text string) (n int) {
	for n+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[n:n+8]))&0x8080808080808080 == 0 {
		n += 8
	}
	return n
}

// Line gives the line of an offset, counted from 1.
func (x *Index) Line(offset int) int {
	line, _ := slices.BinarySearch(x.starts, max(offset, 0)+1)
	return line
}

// Position gives the line and column of an offset. Both count from 1, and columns count characters.
func (x *Index) Position(offset int) (line, column int) {
	offset = max(offset, 0)
	line = x.Line(offset)
	start := x.starts[line-1]
	from, _ := slices.BinarySearch(x.tails, start)
	to, _ := slices.BinarySearch(x.tails, offset)
	return line, offset - start - (to - from) + 1
}
