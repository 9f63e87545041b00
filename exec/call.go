package exec

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// mostErrorText bounds the text of a failure, in characters.
const mostErrorText = 20_000

// A call is a [state.Call] with what the driver needs to take its next step. All but
// request and the last group of fields follow from the journal.
type call struct {
	*state.Call
	// request is the call as the machine made it. Its arguments are the ones that are sent.
	request sched.Call

	// decision is the gate's reason to ask, until that question is closed.
	decision *approve.Decision
	// needsYes is set if the gate asked. yes is the binding that a person last said yes to, which
	// was that of question number yesRound.
	needsYes bool
	yes      string
	yesRound int
	// approver is who gave the last yes, if anybody did, and terms are those of the call's questions.
	approver *string
	terms    *state.Terms
	// corrected is set if a person gave the arguments, and hasSecrets if some of them are secret.
	corrected, hasSecrets bool
	// undoneArgs is the arguments of the write that this call helps to undo, if some are secret.
	undoneArgs json.RawMessage
	// amounts is what the call has added to the running totals.
	amounts map[string]float64
	// asked is the kind of the last question, and reply its answer until that has been acted on.
	asked state.QuestionKind
	reply *state.Answer
	// doubts counts its questions about whether it was made.
	doubts int
	// shownServer is the other server that the last question warned of, if it did.
	shownServer string
	// row is the foreseen call that this one took, and askedAt the journal's length at its last question.
	row     *state.Foreseen
	askedAt int
	// preview is the one that the person was last shown.
	preview *state.Preview
	// process is that of the server, if this call was the run's first to reach it.
	process string
	// earlier is the call of the mended run that this one matches.
	earlier *state.Entry
	// jobDecision is what the gate said of a job, for its run to act on.
	jobDecision json.RawMessage
	// event is a value that was delivered for a parked tool.
	event json.RawMessage
	// underway is the state of a tool that parked in the midst of its work, and declined a no to that.
	underway json.RawMessage
	declined bool
	// unanswered is set from a start until its outcome, and doubted once an attempt had none.
	unanswered, doubted bool
	// sampledBy is the cache that has had a sample of its answer, until that has had all of it.
	sampledBy *learn.Cache
	// repeated is set for an attempt that follows one with no outcome, with no person's word in between.
	repeated bool
	// due is when a timer fires on a stopped clock.
	due time.Duration

	// canonical is the arguments as a binding takes them, once one was needed.
	canonical []byte
	bound     bound
	// checkedBy is the mount whose schema the arguments have met.
	checkedBy *mount
	retried   bool
	busy      bool   // it is queued, or in flight
	group     string // the serial group that it is queued in
	early     *prefetch
}

// refusal gives the outcome of a call to which a person said no.
func refusal(c *call) state.Entry {
	if c.asked == state.Uncertain {
		return failed(c.Key, state.CallFailed, CodeUncertain, withDetail(c.Tool+" gave no answer, and a person said that it failed", c.reply.Message))
	}
	if c.reply.Via == state.ViaDeadline {
		return failed(c.Key, state.CallDeclined, CodeDeclined, withDetail(c.Tool+" was declined", c.reply.Message))
	}
	return failed(c.Key, state.CallDeclined, CodeDeclined, declinedText(c.Tool, c.reply.Message))
}

func declinedText(name, message string) string {
	if builtIn(name) {
		name = "the wait"
	}
	if message == notice.Unattended {
		return withDetail(name+" was declined", message)
	}
	return withDetail("a person declined "+name, message)
}

func withDetail(what, message string) string {
	if message == "" {
		return what
	}
	return fmt.Sprintf("%s: %s", what, message)
}

func failed(key string, status state.CallStatus, code, message string) state.Entry {
	failure := &state.Failure{Code: cut(code, 200), Message: cut(message, mostErrorText)}
	return state.Entry{Kind: state.Settled, Time: now(), Key: key, Status: status, Error: failure}
}

func planned(key string) state.Entry {
	return state.Entry{Kind: state.Settled, Time: now(), Key: key, Status: state.CallPlanned}
}

// scriptArgs gives the arguments that the script gave a call, whatever a person made of them.
func scriptArgs(c *state.Call) json.RawMessage {
	if c.Proposed != nil {
		return c.Proposed
	}
	return c.Args
}

// toolCall gives a call as its handler gets it, but for what [lease.invoke] adds.
func toolCall(request sched.Call) tool.Call {
	return tool.Call{Tool: request.Tool, Args: request.Args, Key: request.Key}
}

// outcomeFor gives what the script sees of a settled call. It need not stop at an answer that is not
// known, if nothing reads that.
func (r *run) outcomeFor(c *call, e *state.Entry) sched.Outcome {
	outcome := outcomeOf(r.origin, e)
	outcome.Unknown = outcome.Unknown && !c.request.Unused
	return outcome
}

func outcomeOf(origin *state.Origin, e *state.Entry) sched.Outcome {
	outcome := sched.Outcome{Key: e.Key, Time: e.Time, Value: e.Value, Texts: e.Texts, Whole: e.Whole, Partial: len(e.More) > 0}
	switch {
	case origin.ClockStopped:
		outcome.Time = origin.Clock
	case !e.Clock.IsZero():
		outcome.Time = e.Clock
	}
	switch e.Status {
	case state.CallPlanned, state.CallUncertain: // the second is delivered only in a preview
		outcome.Unknown = true
	case state.CallDone:
		outcome.Unknown = e.Dropped
	case state.CallDeclined, state.CallFailed:
		outcome.Error = &sched.Thrown{Message: e.Error.Message, Code: e.Error.Code, Detail: e.Error.Detail}
		if e.Status == state.CallDeclined {
			outcome.Error.Name = "Declined"
		}
	}
	return outcome
}
