package jsontree

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// A reader checks a text in one pass. Its methods, and the skip functions, take the index at which
// to look, and give the index after what they read, or -1 if that is not there.
type reader struct {
	text      string
	tooDeepAt int
	// build is set if the reader also makes the tree. open then holds the values whose list or
	// object is still being read.
	build bool
	open  []*Value
	// Values and their lists of children are cut from these, so that a small text takes few allocations.
	values   []Value
	children []*Value
}

// maxBatch bounds how many values are allocated at once.
const maxBatch = 256

func newBuilder(text string) *reader {
	// Every value but the outermost follows one of these characters.
	count := min(1+strings.Count(text, ",")+strings.Count(text, "{")+strings.Count(text, "["), maxBatch)
	pointers := make([]*Value, 2*count)
	return &reader{text: text, build: true, values: make([]Value, count), open: pointers[:0:count], children: pointers[count:]}
}

// batch gives how many more values to make room for, at a guess of one for each 16 bytes.
func (r *reader) batch() int { return min(4+len(r.text)/16, maxBatch) }

func (r *reader) whole(maxDepth int) bool {
	end := r.value(0, maxDepth)
	return end >= 0 && skipSpace(r.text, end) == len(r.text)
}

func (r *reader) value(i, depth int) (end int) {
	text, outer := r.text, len(r.open)
	if i = skipSpace(text, i); i == len(text) {
		return -1
	}
	switch text[i] {
	case '"':
		end = skipString(text, i)
	case '{':
		end = r.members(i, depth, '}')
	case '[':
		end = r.members(i, depth, ']')
	case 't':
		end = skipWord(text, i, "true")
	case 'f':
		end = skipWord(text, i, "false")
	case 'n':
		end = skipWord(text, i, "null")
	default:
		end = skipNumber(text, i)
	}
	if r.build && end >= 0 {
		r.add(i, end, outer)
	}
	return end
}

// add makes the value between two offsets. Its children are the open values from outer on.
func (r *reader) add(start, end, outer int) {
	if len(r.values) == 0 {
		r.values = make([]Value, r.batch())
	}
	v := &r.values[0]
	r.values = r.values[1:]
	if v.Text, v.Offset = r.text[start:end], start; v.Text[0] == '"' {
		v.Unquoted = unquote(v.Text)
	}
	if count := len(r.open) - outer; count > 0 {
		if count > len(r.children) {
			r.children = make([]*Value, max(count, r.batch()))
		}
		v.Children, r.children = r.children[:count:count], r.children[count:]
		copy(v.Children, r.open[outer:])
	}
	r.open = append(r.open[:outer], v)
}

func (r *reader) members(i, depth int, closer byte) int {
	text := r.text
	if depth == 0 {
		r.tooDeepAt = i
		return -1
	}
	if end := skipByte(text, i+1, closer); end >= 0 {
		return end
	}
	for i++; i >= 0; i = skipByte(text, i, ',') {
		key, keyEnd := skipSpace(text, i), -1
		if closer == '}' {
			if keyEnd = skipString(text, key); keyEnd < 0 {
				break
			}
			if i = skipByte(text, keyEnd, ':'); i < 0 {
				break
			}
		}
		if i = r.value(i, depth-1); i < 0 {
			break
		}
		if r.build {
			child := r.open[len(r.open)-1]
			if child.KeyOffset = key; keyEnd >= 0 {
				child.Key = unquote(text[key:keyEnd])
			}
		}
		if end := skipByte(text, i, closer); end >= 0 {
			return end
		}
	}
	return -1
}

func skipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' && (text[i] == ' ' || text[i] == '\n' || text[i] == '\r' || text[i] == '\t') {
		i++
	}
	return i
}

func skipByte(text string, i int, b byte) int {
	if i = skipSpace(text, i); i < len(text) && text[i] == b {
		return i + 1
	}
	return -1
}

func skipWord(text string, i int, word string) int {
	if strings.HasPrefix(text[i:], word) {
		return i + len(word)
	}
	return -1
}

func skipString(text string, i int) int {
	if i == len(text) || text[i] != '"' {
		return -1
	}
	for i++; ; i++ {
		i += PlainPrefix(text[i:])
		switch {
		case i == len(text) || text[i] < ' ':
			return -1
		case text[i] == '"':
			return i + 1
		case i+1 < len(text) && strings.IndexByte(escapeLetters, text[i+1]) >= 0:
			i++
		case i+5 < len(text) && text[i+1] == 'u' && strings.TrimLeft(text[i+2:i+6], "0123456789abcdefABCDEF") == "":
			i += 5
		default:
			return -1
		}
	}
}

// PlainPrefix counts the bytes at the start of text that stand for themselves in a JSON string.
func PlainPrefix(text string) int { return plainPrefix(text, 0) }

// plainPrefix also stops at a byte that is not ASCII, if high is 0x80. It looks at eight bytes at a time.
func plainPrefix(text string, high byte) (i int) {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		quotes, backslashes := word^'"'*ones, word^'\\'*ones
		// A subtraction sets the top bit of the first byte that is less than what is taken from it.
		found := ((quotes-ones)|(backslashes-ones)|(word-' '*ones))&^word | word&(uint64(high)*ones)
		if found &= 0x80 * ones; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' && text[i]&high == 0 {
		i++
	}
	return i
}

func skipNumber(text string, i int) int {
	at := func(a, b byte) bool { return i >= 0 && i < len(text) && (text[i] == a || text[i] == b) }
	if at('-', '-') {
		i++
	}
	if at('0', '0') {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if at('.', '.') {
		i = skipDigits(text, i+1)
	}
	if at('e', 'E') {
		if i++; at('+', '-') {
			i++
		}
		i = skipDigits(text, i)
	}
	return i
}

func skipDigits(text string, start int) int {
	i := start
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return -1
	}
	return i
}
