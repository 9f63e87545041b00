package exec

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/verdict"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// This file notices a script that tries a write again because it took a success for a failure.

// madeWrites holds what is known of a run's writes that are done.
type madeWrites struct {
	// last has the last one for each tool and arguments, but see [unindexed].
	last map[writeHash]*state.Call
	// refuted has [run.refutes] of each hint that was looked at, by its text, since that goes through all answers.
	refuted map[string]bool
}

type writeHash struct {
	tool string
	args uint64
}

var writeSeed = maphash.MakeSeed()

// unindexed is how many of a run's first calls are searched in turn, which for a short run is quicker than an index.
const unindexed = 32

// isSeenWrite reports whether a call is a write whose answer the script has seen, as it has not a job's.
func isSeenWrite(c *state.Call) bool { return isDoneWrite(c) && c.Job == "" }

// indexWrite takes a call that has settled.
func (r *run) indexWrite(c *state.Call) {
	if len(r.ledger.Calls) > unindexed && isSeenWrite(c) {
		lists.Put(&r.made.last, writeHash{c.Tool, maphash.Bytes(writeSeed, scriptArgs(c))}, c)
	}
}

// repeatedBy gives the last write that a new call repeats, or nil.
func (r *run) repeatedBy(request sched.Call) *state.Call {
	isSame := func(c *state.Call) bool {
		return isSeenWrite(c) && c.Tool == request.Tool && bytes.Equal(scriptArgs(c), request.Args)
	}
	if r.made.last != nil {
		if c := r.made.last[writeHash{request.Tool, maphash.Bytes(writeSeed, request.Args)}]; c != nil && isSame(c) {
			return c
		}
	}
	for _, c := range slices.Backward(r.ledger.Calls[:min(len(r.ledger.Calls), unindexed)]) {
		if isSame(c) {
			return c
		}
	}
	return nil
}

// misreadBefore gives [approve.Call.Misread] for a new write.
func (r *run) misreadBefore(m *mount, request sched.Call) string {
	earlier := r.repeatedBy(request)
	if earlier == nil {
		return ""
	}
	t, mounted := m.tools.Lookup(request.Tool)
	if !mounted || t.EffectiveHints().Idempotent || isMeantToRepeat(earlier) || verdict.MayHaveFailed(earlier.Tool, earlier.Args, earlier.Value) {
		return ""
	}
	for _, hint := range r.machine.Hints() {
		if !hint.Misjudged || hint.Tool != earlier.Tool || !showsIn(hint, earlier.Value) {
			continue
		}
		if _, known := r.made.refuted[hint.Text]; !known {
			lists.Put(&r.made.refuted, hint.Text, r.refutes(hint))
		}
		switch {
		case r.made.refuted[hint.Text]:
		case hint.Found != "": // The question does not show that text, which may be a secret of another call's.
			return fmt.Sprintf("line %d compares its `%s` with a word that it spells otherwise", hint.Line, hint.Read)
		case hint.Read != "":
			return fmt.Sprintf("line %d goes by `%s`, which its answer lacks", hint.Line, hint.Read)
		default:
			return "the script took a TypeError in reading such an answer for a failure of the call"
		}
	}
	return ""
}

// showsIn reports whether an answer has the text, or lacks the field, that a hint is about.
func showsIn(hint sched.Hint, answer []byte) bool {
	if hint.Found != "" {
		return withText(hint.Read, hint.Found)(answer)
	}
	return hint.Field == "" || !withFieldOf(hint)(answer)
}
