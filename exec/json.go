package exec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// mostNesting keeps a value well inside what encoding/json reads back as part of a record.
const mostNesting = 5000

// checkValue accepts JSON, and nothing at all, which stands for undefined.
func checkValue(what string, value json.RawMessage) error {
	if len(value) > 0 && !validJSON(value) {
		return errNotJSON(what)
	}
	return nil
}

func errNotJSON(what string) error {
	return fmt.Errorf("%s is not JSON, or is nested more than %d deep", what, mostNesting)
}

// validJSON is json.Valid with a lower bound on nesting. Every answer passes through it on its way
// to the journal, where json.Valid would take longer than all the rest of a short run.
func validJSON(data []byte) bool {
	end := skipValue(data, 0, mostNesting)
	return end >= 0 && skipSpace(data, end) == len(data)
}

// Each skip function gives the index after what it skips, or -1 if that is not there.

func skipSpace(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' && strings.IndexByte(" \n\r\t", data[i]) >= 0 {
		i++
	}
	return i
}

func skipValue(data []byte, i, depth int) int {
	if i = skipSpace(data, i); i == len(data) {
		return -1
	}
	switch data[i] {
	case '"':
		return skipString(data, i)
	case '{':
		return skipMembers(data, i+1, depth, '}')
	case '[':
		return skipMembers(data, i+1, depth, ']')
	case 't':
		return skipWord(data, i, "true")
	case 'f':
		return skipWord(data, i, "false")
	case 'n':
		return skipWord(data, i, "null")
	}
	return skipNumber(data, i)
}

func skipMembers(data []byte, i, depth int, closer byte) int {
	if depth == 0 {
		return -1
	}
	if end := skipByte(data, i, closer); end >= 0 {
		return end
	}
	for i >= 0 {
		if closer == '}' {
			if i = skipString(data, skipSpace(data, i)); i < 0 {
				break
			}
			if i = skipByte(data, i, ':'); i < 0 {
				break
			}
		}
		if i = skipValue(data, i, depth-1); i < 0 {
			break
		}
		if end := skipByte(data, i, closer); end >= 0 {
			return end
		}
		i = skipByte(data, i, ',')
	}
	return -1
}

func skipByte(data []byte, i int, b byte) int {
	if i = skipSpace(data, i); i < len(data) && data[i] == b {
		return i + 1
	}
	return -1
}

func skipWord(data []byte, i int, word string) int {
	if bytes.HasPrefix(data[i:], []byte(word)) {
		return i + len(word)
	}
	return -1
}

func skipString(data []byte, i int) int {
	if i == len(data) || data[i] != '"' {
		return -1
	}
	for i++; i < len(data); i++ {
		switch b := data[i]; {
		case b > '"' && b != '\\':
		case b == '"':
			return i + 1
		case b < ' ':
			return -1
		case b != '\\':
		case i+1 < len(data) && strings.IndexByte(`"\/bfnrt`, data[i+1]) >= 0:
			i++
		case i+5 < len(data) && data[i+1] == 'u' && len(bytes.TrimLeft(data[i+2:i+6], "0123456789abcdefABCDEF")) == 0:
			i += 5
		default:
			return -1
		}
	}
	return -1
}

func skipNumber(data []byte, i int) int {
	at := func(a, b byte) bool { return i >= 0 && i < len(data) && (data[i] == a || data[i] == b) }
	if at('-', '-') {
		i++
	}
	if at('0', '0') {
		i++
	} else {
		i = skipDigits(data, i)
	}
	if at('.', '.') {
		i = skipDigits(data, i+1)
	}
	if at('e', 'E') {
		if i++; at('+', '-') {
			i++
		}
		i = skipDigits(data, i)
	}
	return i
}

func skipDigits(data []byte, start int) int {
	i := start
	for i < len(data) && data[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return -1
	}
	return i
}
