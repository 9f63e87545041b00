package state

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// A scratch is reused memory for the parts of one commit. A store keeps no slice that it is given.
type scratch struct {
	// entries holds those that are not stored, each after a comma, and text the other values.
	entries, text []byte
	writes        []Write
	// encoding is a copy of an entry, so that those given to [Journal.Append] can stay on its caller's stack.
	encoding Entry
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) free() {
	if cap(s.entries)+cap(s.text) <= 128<<10 {
		*s = scratch{entries: s.entries[:0], text: s.text[:0], writes: lists.Emptied(s.writes)}
		scratches.Put(s)
	}
}

// encodeIn gives the JSON of value, in the memory of s.
func encodeIn[T any](s *scratch, format *jsontree.Appender[T], value *T) ([]byte, error) {
	all, err := format.Append(s.text, value)
	if err != nil {
		return nil, err
	}
	start := len(s.text)
	s.text = all
	return slices.Clip(all[start:]), nil
}

var (
	entryJSON   jsontree.Appender[Entry]
	headJSON    jsontree.Appender[head]
	summaryJSON jsontree.Appender[Summary]
	originJSON  jsontree.Appender[Origin]
)

// encodeOrigin copies the plan in unscanned.
func (s *scratch) encodeOrigin(o *Origin) ([]byte, error) {
	for _, data := range [...]json.RawMessage{o.Input, o.Decision} {
		if len(data) > 0 && !jsontree.Valid(data, math.MaxInt16) {
			return nil, errors.New("its input or its decision is not JSON")
		}
	}
	return encodeIn(s, &originJSON, o)
}
