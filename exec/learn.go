package exec

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/state"
)

// unsavedShapes lists the tools whose shape a drive has widened, and has yet to store.
type unsavedShapes []*learn.Tool

// learn takes in a sample of the shape of an answer.
func (s *unsavedShapes) learn(r *run, c *call, answer json.RawMessage) {
	if r.mayLearn(c, answer) {
		s.add(r.runner.mount.Load().shapes.Observe(r.origin.Owner, c.Tool, answer))
	}
}

// study takes in the whole shape of each of the run's answers, once.
func (s *unsavedShapes) study(r *run) {
	for _, settled := range r.ledger.Calls {
		if c := r.calls[settled.Key]; c.Status == state.CallDone && !c.studied && r.mayLearn(c, c.Value) {
			c.studied = true
			s.add(r.runner.mount.Load().shapes.Study(r.origin.Owner, c.Tool, c.Value))
		}
	}
}

func (s *unsavedShapes) add(t *learn.Tool) {
	if t != nil && !slices.Contains(*s, t) {
		*s = append(*s, t)
	}
}

// mayLearn reports whether an answer is one to learn from. The call that opens a script tool answers with its own arguments.
func (r *run) mayLearn(c *call, answer json.RawMessage) bool {
	if step := c.request.Step; !r.runner.learning.Load() || tree.IsEntryName(step[strings.LastIndexByte(step, '.')+1:]) {
		return false
	}
	return len(c.Secret) == 0 || c.secrets().scrub(string(answer)) == string(answer) // a field may be named after one
}

// save stores what has been learned, and reports whether any of it was new to the store. The run does not depend on that.
func (s *unsavedShapes) save(l *lease) (anyNew bool) {
	for _, t := range *s {
		grew, err := t.Save(l.detached)
		if anyNew = anyNew || grew; err != nil {
			l.log(slog.LevelWarn, "shape not stored", slog.String("cause", err.Error()))
			break
		}
	}
	*s = nil
	return anyNew
}
