package exec

import (
	"slices"

	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// An answer that is past a limit is dropped, and its run ends. A read is then made again by a mend. A write was done all
// the same, so a mend reuses it, and ends in turn if it needs the answer.

// answerDropped is the error of such a read, and the reason in the outcome of such a write.
const answerDropped = "the answer was too large to keep"

// withoutTheAnswer says how a mend gets past such a write.
const withoutTheAnswer = "to go on, mend the run with the same call as a statement of its own, whose answer is not used"

// dropAnswer corrects the outcome of a call whose answer cannot be kept.
func dropAnswer(done *state.Entry, c *call) {
	if c.ReadOnly {
		done.Status, done.Error = state.CallFailed, &state.Failure{Code: CodeResult, Message: answerDropped}
	} else {
		done.Reason = answerDropped
	}
}

// wasDropped reports whether an entry of a finished run is the outcome of such a write.
func wasDropped(run *state.Record, e *state.Entry) bool {
	if e.Kind != state.Settled || e.Status != state.CallDone || len(e.Value) > 0 {
		return false
	}
	if e.Reason == answerDropped {
		return true
	}
	// The first release wrote no reason.
	return run.Result != nil && run.Result.Error != nil && run.Result.Error.Key == e.Key && slices.Contains([]string{CodeResult, sched.CodeMemory}, run.Result.Error.Code)
}

// droppedItsAnswer reports whether a finished job made such a write.
func droppedItsAnswer(job *state.Record) bool {
	return slices.ContainsFunc(job.Journal, func(e state.Entry) bool { return wasDropped(job, &e) })
}

// takeEarlier settles a call with the outcome of its match in the mended run.
func (d *driver) takeEarlier(c *call) {
	if c.earlier.Reason != answerDropped || c.request.Unused {
		d.record(reusedOutcome(c))
		return
	}
	d.fail(failureAt(&c.request, CodeResult, "the call to %s was done in the run that this one mends, but %s; %s", c.Tool, answerDropped, withoutTheAnswer), reusedOutcome(c))
}
