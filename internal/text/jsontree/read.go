package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"
)

const (
	// MaxDepth bounds how deep the objects and lists of a plan nest.
	MaxDepth = 1000
	// maxReadDepth is the bound that encoding/json has.
	maxReadDepth = 10_000
)

// Valid is json.Valid with the caller's bound on nesting. It is several times quicker.
func Valid(data []byte, maxDepth int) bool {
	// The string does not outlive the call, so data need not be copied.
	return (&reader{text: unsafe.String(unsafe.SliceData(data), len(data))}).whole(maxDepth)
}

// Read gives the tree of data, or nil if it is not JSON.
func Read(data []byte) *Value {
	return newBuilder(string(data)).tree()
}

func (r *reader) tree() *Value {
	if r.whole(maxReadDepth) {
		return r.open[0]
	}
	return nil
}

var borrowers = sync.Pool{New: func() any { return new(borrower) }}

// A borrower has room for the tree of a small text.
type borrower struct {
	reader
	room         [16]Value
	stack, lists [16]*Value
}

// Borrow is [Read] for a tree that is needed only while use runs, and so can be in reused memory.
// The strings in it may be kept.
func Borrow(data []byte, use func(*Value)) {
	b := borrowers.Get().(*borrower)
	b.reader = reader{text: string(data), build: true, values: b.room[:], open: b.stack[:0], children: b.lists[:]}
	use(b.tree())
	*b = borrower{}
	borrowers.Put(b)
}

// A Fault says why a text could not be read at all.
type Fault struct {
	Offset              int
	Code, Message, Hint string
}

// Parse is [Read] for the text of a plan, whose author is told what is wrong with it.
func Parse(text string) (*Value, *Fault) {
	r := newBuilder(text)
	if r.whole(MaxDepth) {
		return r.open[0], nil
	}
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, syntaxFault(text, err)
	}
	return nil, depthFault(r.tooDeepAt)
}

func syntaxFault(text string, err error) *Fault {
	fault := &Fault{Code: "bad-json", Message: "the plan is not JSON: " + err.Error(), Hint: "check the quotes, commas and brackets here"}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		fault.Offset = max(int(syntax.Offset)-1, 0)
	}
	rest := text[fault.Offset:]
	switch {
	case strings.Contains(err.Error(), "max depth"):
		return depthFault(fault.Offset)
	case strings.Contains(err.Error(), "unexpected end"):
		fault.Hint = "the text stops early; close every string, list and object"
	case strings.HasPrefix(rest, "/"):
		fault.Hint = "JSON has no comments"
	case strings.HasPrefix(rest, "'") || strings.Contains(err.Error(), "object key string") && rest[0] != '}':
		fault.Hint = "put keys and strings in double quotes"
	case strings.HasSuffix(strings.TrimSpace(text[:fault.Offset]), ",") && strings.IndexAny(rest, "]}") == 0:
		fault.Hint = "remove the comma before this bracket"
	}
	return fault
}

func depthFault(offset int) *Fault {
	return &Fault{offset, "too-deep", fmt.Sprintf("the plan nests more than %d deep", MaxDepth), "flatten it into more steps"}
}

// unquote gives the text of a valid JSON string.
func unquote(quoted string) string {
	rest := quoted[1 : len(quoted)-1]
	if !strings.Contains(rest, `\`) {
		return rest
	}
	if strings.Contains(rest, `\u`) || !utf8.ValidString(rest) {
		var text string
		_ = json.Unmarshal([]byte(quoted), &text) // cannot fail
		return text
	}
	var text strings.Builder
	text.Grow(len(rest))
	for {
		before, after, escaped := strings.Cut(rest, `\`)
		if text.WriteString(before); !escaped {
			return text.String()
		}
		text.WriteByte(escapable[strings.IndexByte(escapeLetters, after[0])])
		rest = after[1:]
	}
}

// DecodeStrictly is json.Unmarshal for the first value in data, except that a key which the struct lacks is an error.
func DecodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
