package exec

import (
	"bytes"
	"fmt"
	"hash/maphash"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// This file notices a script that tries a write again because it took a success for a failure.

// madeWrites holds the last write that is done for each tool and arguments.
type madeWrites map[writeHash]*state.Call

type writeHash struct {
	tool string
	args uint64
}

var writeSeed = maphash.MakeSeed()

// add takes a settled call that is no read. The script does not see a job's answer.
func (w *madeWrites) add(c *call) {
	if c.Status == state.CallDone && c.Job == "" && isOfTool(c.Call) {
		lists.Put(w, writeHash{c.Tool, maphash.Bytes(writeSeed, scriptArgs(c.Call))}, c.Call)
	}
}

// equalTo gives the write that a call repeats, or nil.
func (w madeWrites) equalTo(request sched.Call) *state.Call {
	if len(w) == 0 {
		return nil
	}
	if c := w[writeHash{request.Tool, maphash.Bytes(writeSeed, request.Args)}]; c != nil && bytes.Equal(scriptArgs(c), request.Args) {
		return c
	}
	return nil
}

// misreadBefore gives [approve.Call.Misread] for a new call.
func (r *run) misreadBefore(m *mount, request sched.Call) string {
	earlier := r.made.equalTo(request)
	if earlier == nil {
		return ""
	}
	t, mounted := m.tools.Lookup(request.Tool)
	if mayHaveFailed(earlier.Args, earlier.Value) || !mounted || t.EffectiveHints().Idempotent || isMeantToRepeat(earlier) {
		return ""
	}
	for _, hint := range r.machine.Hints() {
		isInAnswer := hint.Tool == earlier.Tool || hint.Found != "" && withText(hint.Read, hint.Found)(earlier.Value)
		switch {
		case !hint.Steered || !isInAnswer || r.refutes(hint):
		case hint.Found != "":
			return fmt.Sprintf("line %d compares its `%s` with %q, where it has %q", hint.Line, hint.Read, hint.Sought, hint.Found)
		case hint.Read != "":
			return fmt.Sprintf("line %d goes by `%s`, which its answer lacks", hint.Line, hint.Read)
		default:
			return "the script caught a TypeError that came of reading its answer"
		}
	}
	return ""
}
