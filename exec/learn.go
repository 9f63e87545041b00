package exec

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/evaluator/tree"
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
