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

// learn takes in the shape of an answer. The call that opens a script tool answers with its own arguments.
func (s *unsavedShapes) learn(r *run, c *call, answer json.RawMessage) {
	if step := c.request.Step; !r.runner.learning.Load() || tree.IsEntryName(step[strings.LastIndexByte(step, '.')+1:]) {
		return
	}
	if len(c.Secret) > 0 && c.secrets().scrub(string(answer)) != string(answer) { // a field may be named after one
		return
	}
	if t := r.runner.mount.Load().shapes.Observe(r.origin.Owner, c.Tool, answer); t != nil && !slices.Contains(*s, t) {
		*s = append(*s, t)
	}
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
