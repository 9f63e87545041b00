package state

import (
	"encoding/json"
	"errors"
	"math"
	"sync"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// buffers holds the room of pages that have been stored.
var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 8<<10)) }}

func takeBuffer() []byte { return *buffers.Get().(*[]byte) }

func returnBuffer(b []byte) {
	if 0 < cap(b) && cap(b) <= 64<<10 {
		buffers.Put(new(b[:0]))
	}
}

var (
	entryJSON   jsontree.Appender[Entry]
	headJSON    jsontree.Appender[head]
	summaryJSON jsontree.Appender[Summary]
	originJSON  jsontree.Appender[Origin]
)

func encodeHead(h *head) ([]byte, error) { return headJSON.Append(make([]byte, 0, 256), h) }

func encodeSummary(s *Summary) ([]byte, error) { return summaryJSON.Append(make([]byte, 0, 256), s) }

// encodeOrigin copies the plan in unscanned.
func encodeOrigin(o *Origin) ([]byte, error) {
	for _, data := range [...]json.RawMessage{o.Input, o.Decision} {
		if len(data) > 0 && !jsontree.Valid(data, math.MaxInt16) {
			return nil, errors.New("its input or its decision is not JSON")
		}
	}
	return originJSON.Append(takeBuffer(), o)
}
