package exec

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/state"
)

// misfit shows the object or the list that a call was refused for, where its tool takes something else, and the answer that it came from.
func (r *run) misfit() string {
	const shapeBytes = 600
	i := slices.IndexFunc(r.ledger.Calls, func(c *state.Call) bool { return c.Error != nil && c.Error.Code == CodeInvalidArguments })
	if i < 0 || len(r.ledger.Calls[i].Secret) > 0 {
		return ""
	}
	c := r.ledger.Calls[i]
	for _, m := range r.runner.Tools().CheckTemplate(c.Tool, c.Args, nil) {
		value := partAt(jsontree.Read(c.Args), m.Path)
		remedy := map[jsontree.Kind]string{
			jsontree.Object: "Pass the part of it that the tool means. Its own id may not be that of the thing which the tool asks for.",
			jsontree.List:   "If the tool takes one at a time, call it for each element, with the part that it means.",
		}[value.Kind()]
		if remedy == "" || m.Path == "" || m.Missing || !strings.Contains(m.Message, ", not a") {
			continue
		}
		from := ""
		if source := answerWith(r.ledger.Calls[:i], value.Compact(false)); source != nil {
			from = fmt.Sprintf(", from the answer of %s on line %d", source.Tool, source.Line)
		}
		return r.scrubAll(fmt.Sprintf("The argument `%s` of %s on line %d is %s%s. %s", m.Path, c.Tool, c.Line, observed.OfJSON(value.Text).Text(shapeBytes), from, remedy))
	}
	return ""
}

// partAt gives the value at the end of a path such as to[0].name, or nil.
func partAt(value *jsontree.Value, path string) *jsontree.Value {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(value.Items()) {
			value = value.Items()[i]
		} else {
			value = value.Member(step)
		}
	}
	return value
}

// answerWith gives the last of the calls whose answer has a value in it, or nil. An empty value may be from anywhere.
func answerWith(calls []*state.Call, compact []byte) *state.Call {
	for _, c := range slices.Backward(calls) {
		if len(compact) > len("{}") && len(c.Value) >= len(compact) && bytes.Contains(jsontree.Read(c.Value).Compact(false), compact) {
			return c
		}
	}
	return nil
}
