package exec

import "github.com/callplan/callplan/state"

// An answer that is past a limit is dropped, and its run ends. A read is then made again by a mend. A write was done all
// the same, so a mend reuses it, and ends in turn if it needs the answer.

const answerDropped = "the answer was too large to keep"

// withoutTheAnswer says how a mend gets past such a write.
const withoutTheAnswer = "to go on, mend the run with the same call, but do not use its answer: make it a statement of its own, and not the last one"

// dropAnswer corrects the outcome of a call whose answer cannot be kept.
func dropAnswer(done *state.Entry, c *call) {
	if c.ReadOnly {
		done.Status, done.Error = state.CallFailed, &state.Failure{Code: CodeResult, Message: answerDropped}
	} else {
		done.Dropped = true
	}
}

// droppedItsAnswer reports whether a finished job made such a write.
func droppedItsAnswer(job *state.Record) bool {
	ledger, err := job.Ledger()
	return err == nil && len(ledger.Calls) > 0 && ledger.Calls[0].Dropped
}

// takeEarlier settles a call with the outcome of its match in the mended run.
func (d *driver) takeEarlier(c *call) {
	if !c.earlier.Dropped || c.request.Unused {
		d.record(reusedOutcome(c))
		return
	}
	d.fail(failureAt(&c.request, CodeResult, "the call to %s was done in the run that this one mends, but %s; %s", c.Tool, answerDropped, withoutTheAnswer), reusedOutcome(c))
}
