package exec

import (
	"bytes"
	"encoding/json"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/verdict"
)

// seeAhead notes the shapes of the answers that a look got for its own reads. They are for this run's check alone, and are never stored,
// since a look changes nothing, and sees the world without the writes that are yet to be made.
func (r *run) seeAhead(l *look) {
	shapes := map[string]*observed.Shape{}
	for _, key := range l.readKeys {
		call, answer := l.calls[key], l.outcomes[key].Value
		if isSubstantial(answer) && r.mayLearn(call.Step, secrets{call.Args, r.secretOf(call)}, answer) {
			name, shape := l.mount.shapes.Sample(r.origin.Owner, call.Tool, answer)
			shapes[name] = observed.Merge(shapes[name], shape)
		}
	}
	for name, shape := range shapes {
		if shape != nil {
			lists.Put(&r.seenAhead, name, shape.Partial().Schema())
		}
	}
}

// isSubstantial reports whether an answer is a list or a record. Any other may only say that something is not there yet.
func isSubstantial(answer json.RawMessage) bool {
	if !bytes.HasPrefix(answer, []byte("{")) {
		return bytes.HasPrefix(answer, []byte("["))
	}
	// One such as { found: false } has a few plain fields, of which one says no.
	const few = 3
	var count int
	var saysNo, hasParts bool
	for _, part := range jsontree.Parts(string(answer)) {
		count, saysNo, hasParts = count+1, saysNo || part == "false" || part == "null", hasParts || part[0] == '[' || part[0] == '{'
	}
	return count > 0 && (count > few || hasParts || !saysNo) && !verdict.MayHaveFailed("", nil, answer)
}
