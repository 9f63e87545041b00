package source

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/compiler/lexer"
)

// A sourceMap leads from byte offsets in esbuild's output to byte offsets in its input.
type sourceMap struct {
	input    string
	from, to []int
}

func newSourceMap(data []byte, input, output string) (*sourceMap, error) {
	var file struct{ Mappings string }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	m := &sourceMap{input: input}
	in, out := newGrid(input), newGrid(output)
	var line, column int
	for outLine, segments := range strings.Split(file.Mappings, ";") {
		outColumn := 0
		for segment := range strings.SplitSeq(segments, ",") {
			deltas := decodeSegment(segment)
			outColumn, line, column = outColumn+deltas[0], line+deltas[2], column+deltas[3]
			if segment != "" {
				m.from, m.to = append(m.from, out.offset(outLine, outColumn)), append(m.to, in.offset(line, column))
			}
		}
	}
	return m, nil
}

func (m *sourceMap) offset(output int) int {
	i, _ := slices.BinarySearch(m.from, output+1)
	if i == 0 {
		return 0
	}
	return m.to[i-1]
}

// decodeSegment reads the base-64 variable-length numbers of one mapping.
func decodeSegment(segment string) (fields [5]int) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	n, value, shift := 0, 0, 0
	for i := 0; i < len(segment) && n < len(fields); i++ {
		digit := strings.IndexByte(digits, segment[i])
		value |= digit & 31 << shift
		if shift += 5; digit&32 != 0 {
			continue
		}
		if fields[n] = value >> 1; value&1 != 0 {
			fields[n] = -fields[n]
		}
		n, value, shift = n+1, 0, 0
	}
	return fields
}

// A grid finds byte offsets by line and UTF-16 column, both from 0, as source maps count them.
type grid struct {
	lines []int // the first unit of each line
	units []int // the byte offset of each unit
}

func newGrid(text string) grid {
	g := grid{lines: []int{0}, units: make([]int, 0, len(text)+1)}
	for offset, r := range text {
		g.units = append(g.units, offset)
		if r > 0xFFFF {
			g.units = append(g.units, offset)
		} else if lexer.IsLineBreak(r) {
			g.lines = append(g.lines, len(g.units))
		}
	}
	g.units = append(g.units, len(text))
	return g
}

func (g grid) offset(line, column int) int {
	return g.units[min(g.lines[min(line, len(g.lines)-1)]+column, len(g.units)-1)]
}
