package exec

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/verdict"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// This file notices a script that tries a write again because it took a success for a failure.

// madeWrites holds what is known of a run's writes that are done.
type madeWrites struct {
	// last has the last one for each tool and arguments.
	last map[writeHash]*state.Call
	// refuted has [run.refutes] of each hint that was looked at, by its text, since that goes through all answers.
	refuted map[string]bool
	// script is nil until a status needs it.
	script *missing.Script
}

type writeHash struct {
	tool string
	args uint64
}

var writeSeed = maphash.MakeSeed()

func hashWrite(tool string, args []byte) writeHash {
	return writeHash{tool, maphash.Bytes(writeSeed, args)}
}

// indexWrite takes a call that has settled. The script has not seen the answer of a job.
func (r *run) indexWrite(c *state.Call) {
	if isDoneWrite(c) && c.Job == "" {
		lists.Put(&r.made.last, hashWrite(c.Tool, scriptArgs(c)), c)
	}
}

// repeatedBy gives the last write that a new call repeats, or nil.
func (r *run) repeatedBy(request sched.Call) *state.Call {
	if c := r.made.last[hashWrite(request.Tool, request.Args)]; c != nil && bytes.Equal(scriptArgs(c), request.Args) {
		return c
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
	for _, hint := range hints.Of(r.machine) {
		if !hint.Misjudged || (hint.Tool != earlier.Tool || !showsIn(hint, earlier.Value)) && !r.isMadeBy(request, hint.Tool) {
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
	if read, _ := r.unmetStatus(earlier); read != nil {
		return fmt.Sprintf("line %d tests its `%s` for a success that it may tell in another way", read.Line, read.Name)
	}
	return ""
}

// isMadeBy reports whether a call is among the steps of a script tool.
func (r *run) isMadeBy(request sched.Call, scriptTool string) bool {
	isCopy := func(s *graph.Step) bool { return s.Entry() != nil && s.Entry().Tool == scriptTool }
	return slices.ContainsFunc(graph.Of(r.plan).Calls, func(call *graph.Step) bool { return call.Path == request.Step && call.Within(isCopy) })
}

// showsIn reports whether an answer has the text, or lacks the field, that a hint is about.
func showsIn(hint hints.Hint, answer []byte) bool {
	if hint.Found != "" {
		return withText(hint.Read, hint.Found)(answer)
	}
	return hint.Field == "" || !withFieldOf(hint)(answer)
}
