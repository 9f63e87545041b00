package exec

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
)

// unsavedShapes lists the tools whose shape a drive has widened, and has yet to store.
type unsavedShapes []*learn.Tool

// mayLearn reports whether anything is to be learned from the answer of a step's call, which has those secrets.
// The call that opens a script tool answers with its own arguments, and a field may be named after a secret.
func (r *run) mayLearn(step string, hidden secrets, answer json.RawMessage) bool {
	return r.runner.learning.Load() && !tree.IsEntryName(step[strings.LastIndexByte(step, '.')+1:]) &&
		(len(hidden.paths) == 0 || hidden.scrub(string(answer)) == string(answer))
}

// learn takes in a sample of the shape of an answer.
func (s *unsavedShapes) learn(r *run, c *call, answer json.RawMessage) {
	if r.mayLearn(c.request.Step, c.secrets(), answer) {
		c.sampledBy = r.runner.mount.Load().shapes
		s.add(c.sampledBy.Observe(r.origin.Owner, c.Tool, answer))
	}
}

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
	return count > 0 && (count > few || hasParts || !saysNo) && !mayHaveFailed(nil, answer)
}

// study takes in the whole shape of each answer that has been sampled. One from before the tools changed is no longer of use.
func (s *unsavedShapes) study(r *run) {
	shapes := r.runner.mount.Load().shapes
	for _, settled := range r.ledger.Calls {
		if c := r.calls[settled.Key]; c.sampledBy == shapes {
			c.sampledBy = nil
			s.add(shapes.Study(r.origin.Owner, c.Tool, c.Value))
		}
	}
}

func (s *unsavedShapes) add(t *learn.Tool) {
	if t != nil && !slices.Contains(*s, t) {
		*s = append(*s, t)
	}
}

// save stores what has been learned, and gives the most that this did to any shape. The run does not depend on that.
func (s *unsavedShapes) save(l *lease) (most learn.Growth) {
	for _, t := range *s {
		growth, err := t.Save(l.detached)
		if most = max(most, growth); err != nil {
			l.log(slog.LevelWarn, "shape not stored", slog.String("cause", err.Error()))
			break
		}
	}
	*s = nil
	return most
}
