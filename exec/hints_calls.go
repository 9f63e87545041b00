package exec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/internal/text/verdict"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// hintsOfCalls gives what the calls of a run that has ended show of its script's mistakes. others has the other hints.
func (r *run) hintsOfCalls(others []string) (texts []string) {
	add := func(text string) {
		if text != "" {
			texts = append(texts, text)
		}
	}
	if f := r.ledger.Result.Error; f != nil && (f.Code == sched.CodeCalls || f.Code == sched.CodePasses) {
		if call, times := mostRepeated(lists.Filter(r.ledger.Calls, isOfTool)); call != nil {
			texts = append(texts, fmt.Sprintf("Line %d called %s %d times with the same arguments, so a higher limit may not help. If it goes through pages, "+
				"pass what asks for the next one, and stop once a flag such as has_more says so. If it waits for a change, sleep between the calls. Otherwise keep the first answer, and use that again.", call.Line, call.Tool, times))
		}
	}
	add(r.misfit())
	writes := doneWrites(r.ledger.Calls)
	if r.origin.Parent != "" {
		add(failureOfJob(writes))
		return texts
	}
	add(r.repeatedWrite(writes))
	add(r.unheededFailures(writes))
	add(r.guessedStatus(writes, others))
	if others == nil { // Another hint may well tell of its cause.
		add(r.strayText())
	}
	return texts
}

// A doneWrite is a write that counts as done, whatever its answer says.
type doneWrite struct {
	*state.Call
	failure verdict.Failure
}

// showsFailure reports whether its answer says that it failed, and is no secret.
func (w doneWrite) showsFailure() bool {
	return w.failure.Field != "" && !slices.Contains(w.Secret, secret.Answer)
}

func isDoneWrite(c *state.Call) bool { return isOfTool(c) && !c.ReadOnly && c.Status == state.CallDone }

func doneWrites(calls []*state.Call) (writes []doneWrite) {
	for _, c := range calls {
		if isDoneWrite(c) {
			writes = append(writes, doneWrite{c, verdict.FailureIn(c.Args, c.Value)})
		}
	}
	return writes
}

// repeatedWrite tells of a write that one step made again and again, as a loop does that takes each call for a failure.
func (r *run) repeatedWrite(writes []doneWrite) string {
	type streak struct {
		call *state.Call
		// times counts those that have not plainly failed, once there is a second.
		times     int
		isCounted bool
	}
	count := func(c *state.Call) int {
		if verdict.HasFailed(c.Args, c.Value) {
			return 0
		}
		return 1
	}
	var longest streak
	byStep := map[string]streak{}
	for _, c := range writes {
		if c.Reused {
			continue
		}
		step := r.calls[c.Key].request.Step
		switch last := byStep[step]; {
		case last.call == nil || !bytes.Equal(last.call.Args, c.Args):
			byStep[step] = streak{call: c.Call}
		case last.isCounted:
			byStep[step] = streak{last.call, last.times + count(c.Call), true}
		default:
			byStep[step] = streak{last.call, count(last.call) + count(c.Call), true}
		}
		if byStep[step].times > longest.times {
			longest = byStep[step]
		}
	}
	c := longest.call
	if longest.times < 2 || isMeantToRepeat(c) {
		return ""
	}
	outcome := "none of those calls failed"
	if verdict.MayHaveFailed(c.Tool, c.Args, c.Value) {
		outcome = "none of those calls threw, so only their answers tell whether they took effect"
	}
	return fmt.Sprintf("Line %d called %s %d times with the same arguments, and %s. If that was not meant, tell the user.", c.Line, c.Tool, longest.times, outcome)
}

// isMeantToRepeat reports whether a call is named as one that polls or moves on, and so is made again with the same arguments.
func isMeantToRepeat(c *state.Call) bool {
	return suggest.GoesOn(c.Tool[strings.LastIndexByte(c.Tool, '.')+1:]) || suggest.GoesOn(jsontree.Read(c.Args).Member("action").Str())
}

func isOfTool(c *state.Call) bool { return !builtIn(c.Tool) }

// mostRepeated gives the call that was made most often, if it was made many times and most calls are repeats. Otherwise it gives nil.
func mostRepeated(calls []*state.Call) (most *state.Call, times int) {
	const many = 10
	type request struct{ tool, args string }
	counts := map[request]int{}
	for _, c := range calls {
		same := request{c.Tool, string(c.Args)}
		if counts[same]++; counts[same] > times {
			most, times = c, counts[same]
		}
	}
	if times < many || 2*len(counts) > len(calls) {
		return nil, 0
	}
	return most, times
}

// unheededFailures tells of the writes whose answers say that they failed, if the script never looks there. Such a call counts as done.
func (r *run) unheededFailures(writes []doneWrite) string {
	var failed []write
	var first string
	reads := map[string]bool{}
	for _, c := range writes {
		if !c.showsFailure() {
			continue
		}
		if _, known := reads[c.failure.Field]; !known {
			reads[c.failure.Field] = r.readsVerdict(c)
		}
		if !reads[c.failure.Field] && !bytes.Contains(r.ledger.Result.Output, fmt.Appendf(nil, "%q:%s", c.failure.Field, jsontree.Read([]byte(c.failure.Value)).Compact(false))) {
			failed, first = append(failed, write{c.Tool, c.Args}), cmp.Or(first, c.failure.Field)
		}
	}
	if failed == nil {
		return ""
	}
	return fmt.Sprintf("%s may have failed, by the `%s` in the answer, which the script does not read: %s. Such a call counts as done, and a mend reuses its answer. "+
		"Before you make any again, see what it says: mend with the same script, and return that too.", phrase.Count(len(failed), "write"), first, r.nameWrites(failed))
}

// failureOfJob tells of a job's write, if its answer says that it failed. No script may ever look there.
func failureOfJob(writes []doneWrite) string {
	if len(writes) == 0 || !writes[0].showsFailure() {
		return ""
	}
	return fmt.Sprintf("It may have failed, by the `%s` in its answer. Such a call counts as done, so look at that answer before you make it again.", writes[0].failure.Field)
}

// readsVerdict reports whether the script reads the field that tells of a write's failure, its error code, or one such as error.
func (r *run) readsVerdict(w doneWrite) bool {
	_, reads := graph.Of(r.plan).Root.Find(func(n tree.Node) bool {
		var name string
		switch n := n.(type) {
		case *tree.Member:
			if _, isBuiltIn := n.Object.(*tree.Global); !isBuiltIn { // as console.error is
				name = n.Name
			}
		case *tree.Binary:
			if key, ok := n.Left.(*tree.Literal); ok && n.Op == tree.In {
				name, _ = key.Value.(string)
			}
		}
		return name == w.failure.Field || suggest.IsError(name) || suggest.IsErrorCode(name) && withField(name, "")(w.Value)
	})
	return reads
}
