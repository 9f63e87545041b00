package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/plan"
)

// CallStatus says what became of a [Call].
type CallStatus string

// The values of [CallStatus].
const (
	// CallNotStarted is a call that is queued, waits for approval, or was cut off before its turn.
	CallNotStarted CallStatus = "not started"
	// CallRunning is a call in flight, or parked by its tool. No finished run has one.
	CallRunning CallStatus = "running"
	CallDone    CallStatus = "done"
	CallFailed  CallStatus = "failed"
	// CallDeclined is a call that a person or the policy refused.
	CallDeclined CallStatus = "declined"
	// CallUncertain is a write that may or may not have happened.
	CallUncertain CallStatus = "uncertain"
	// CallPlanned is a write that a dry run would have made.
	CallPlanned CallStatus = "planned"
)

// A Call is what a journal says of one call. Its JSON leaves out the tool's answers, which are
// large and are not for a model to see.
type Call struct {
	Key    string          `json:"key"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	Line   int             `json:"line"`
	Status CallStatus      `json:"status"`
	// Proposed is the script's own arguments, if a person corrected them to Args.
	Proposed json.RawMessage `json:"proposed,omitempty"`
	// Unknown lists, as JSON Pointers, the parts of Args that a dry run could not know. They are null.
	Unknown []string `json:"unknown,omitempty"`
	// Preview shows what a planned write would replace, once its dry run has ended. It is for a person.
	Preview *Preview `json:"preview,omitempty"`
	// Reason is the script's own reason for the call.
	Reason   string   `json:"reason,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"`
	Error    *Failure `json:"error,omitempty"`
	// Permit is what let the call through. It is nil if nothing has, as for a call that was reused.
	Permit *Permit `json:"permit,omitempty"`
	// Secret names the arguments that are not to be shown, or "(answer)". A [Ledger] has their values, and a result does
	// not: see [Call.Redacted].
	Secret []string `json:"secret,omitempty"`
	// Answer is the last one given about the call, with who gave it and when.
	Answer *Answer `json:"answer,omitempty"`
	// Reused reports that the outcome came from a mended run.
	Reused bool `json:"reused,omitempty"`
	// Job is the run that makes the call in the background.
	Job string `json:"job,omitempty"`
	// More lists the types of the answer's blocks that the script did not get, as it would with raw: true.
	More []string `json:"more,omitempty"`
	// Dropped reports that the call was done, and that its answer was too large to keep.
	Dropped bool `json:"dropped,omitempty"`

	// Value, Texts and Whole are as in [Entry].
	Value json.RawMessage `json:"-"`
	Texts []string        `json:"-"`
	Whole json.RawMessage `json:"-"`
	// Before and After are the reads that the tool's undo declares.
	Before *Snapshot `json:"-"`
	After  *Snapshot `json:"-"`
	// Question is the open question about the call, and Questions counts all that there have been.
	Question  *Question `json:"-"`
	Questions int       `json:"-"`
	// Attempts counts how often the call was started.
	Attempts int `json:"-"`
	// Started is the time of the last attempt.
	Issued  time.Time `json:"-"`
	Started time.Time `json:"-"`
	Settled time.Time `json:"-"`
	// Order is the call's place among the settled ones, from 1. It is 0 until it settles.
	Order int `json:"-"`

	withdrawnTo CallStatus
}

// A Ledger is a journal, read. The zero Ledger is that of an empty journal.
type Ledger struct {
	// Calls are in the order in which they were issued. They include the built-in ones.
	Calls []*Call
	Trail []Remark
	// Warnings are those of the last [Warned] entry. It is nil only if there is none.
	Warnings []plan.Problem
	// Result is nil until the journal fixes it.
	Result *Result
	// Gaps are those of the last look ahead.
	Gaps []Gap

	// rows holds the foreseen calls, and byBinding those that no real call has taken.
	rows      []*Foreseen
	byBinding map[string]*Foreseen

	byKey         map[string]*Call
	settled, open int
	// caughtUp counts the entries that [Record.catchUp] has applied.
	caughtUp int
}

// Call gives the call with the key, or nil.
func (l *Ledger) Call(key string) *Call { return l.byKey[key] }

// Waiting counts the open questions.
func (l *Ledger) Waiting() int { return l.open }

// Questions gives the open questions, in the order of their calls.
func (l *Ledger) Questions() []Question {
	var open []Question
	for i := len(l.Calls) - 1; len(open) < l.open; i-- { // they are mostly the newest
		if q := l.Calls[i].Question; q != nil {
			open = append(open, *q)
		}
	}
	slices.Reverse(open)
	return open
}

// Apply adds the journal's next entry. It fails, and changes nothing, if the entry cannot be next.
func (l *Ledger) Apply(e *Entry) error {
	switch {
	case e.Kind == Issued:
		return l.issue(e)
	case e.Kind == Foresaw:
		return l.foresee(e)
	case e.Kind == Resolved:
		return l.resolve(e)
	case e.Kind == AnsweredAhead:
		return l.answerAhead(e)
	case e.Kind == Remarked && e.Remark != nil:
		l.Trail = append(l.Trail, *e.Remark)
	case e.Kind == Warned:
		l.Warnings = append([]plan.Problem{}, e.Warnings...)
	case e.Kind == Ended && e.Result.complete() && l.Result == nil:
		l.Result = e.Result
		if f := e.Result.Error; f != nil && strings.HasPrefix(f.Code, "limit-") {
			if c := l.byKey[f.Key]; c != nil && c.Status == CallDone { // The first release did not mark its outcome.
				c.Dropped = true
			}
		}
		for key, preview := range e.Previews {
			if c := l.byKey[key]; c != nil {
				c.Preview = preview
			}
		}
	case e.Kind == NewInput && len(e.Value) > 0:
	case l.byKey[e.Key] == nil:
		return fmt.Errorf("%q is incomplete, or is about no known call", e.Kind)
	case l.byKey[e.Key].Order > 0:
		return fmt.Errorf("%q is about the settled call %q", e.Kind, e.Key)
	default:
		return l.advance(l.byKey[e.Key], e)
	}
	return nil
}

func (l *Ledger) issue(e *Entry) error {
	if e.Key == "" || e.Tool == "" || l.byKey[e.Key] != nil {
		return errors.New("a call needs a tool, and a key of its own")
	}
	if e.Row != "" && l.Row(e.Row) == nil {
		return errors.New("a call takes a foreseen call that is gone")
	}
	if delete(l.byBinding, e.Row); l.byKey == nil {
		l.byKey = map[string]*Call{}
	}
	c := &Call{
		Key: e.Key, Tool: e.Tool, Args: e.Args, Line: e.Line, Reason: e.Reason, ReadOnly: e.ReadOnly,
		Job: e.Job, Permit: e.Permit, Secret: e.Secret, Unknown: e.Unknown, Status: CallNotStarted, Issued: e.Time,
	}
	l.byKey[e.Key], l.Calls = c, append(l.Calls, c)
	return nil
}

func (l *Ledger) advance(c *Call, e *Entry) error {
	switch {
	case e.Kind == Asked && e.Question != nil && c.Question == nil:
		q := *e.Question
		q.Key, q.Tool, q.Args, q.Line, q.Purpose, q.Asked = c.Key, c.Tool, c.Args, c.Line, c.Reason, e.Time
		if c.Question = &q; len(c.Secret) > 0 {
			shown := c.Redacted()
			q.Args, q.Purpose, q.State = shown.Args, shown.Reason, secret.ScrubJSON(q.State, c.Args, c.Secret)
		}
		c.Questions++
		l.open++
		if q.Kind == Uncertain {
			c.Status = CallUncertain
		}
	case e.Kind == Answered && e.Answer != nil && c.Question != nil:
		if a := e.Answer; c.Question.Kind == Approval && a.Choice != Deny {
			c.Permit = &Permit{Code: CodeAnswer, Reason: c.Question.Reason, By: a.By, Time: a.Time, Via: a.Via}
		}
		c.Answer = e.Answer
		l.closeQuestion(c)
	case e.Kind == Corrected && len(e.Args) > 0 && c.Question != nil:
		if c.Proposed == nil {
			c.Proposed = c.Args
		}
		c.Args = e.Args
	case e.Kind == Started:
		l.closeQuestion(c) // a poll needs no answer
		c.withdrawnTo, c.Status, c.Started = c.Status, CallRunning, e.Time
		c.Attempts++
		if c.Before == nil { // a later attempt may see what an earlier one did
			c.Before = e.Before
		}
	case e.Kind == Withdrawn && c.withdrawnTo != "":
		c.Status, c.withdrawnTo = c.withdrawnTo, ""
		if c.Attempts--; c.Attempts == 0 {
			c.Before = nil
		}
	case e.Kind == Settled && e.Status.settles(e.Error != nil):
		l.closeQuestion(c)
		if l.settled++; c.Attempts == 0 { // it was stopped after all
			c.Permit = nil
		}
		c.Status, c.Value, c.Error, c.After, c.Reused = e.Status, e.Value, e.Error, e.After, e.Reused
		c.Texts, c.Whole, c.More, c.Dropped = e.Texts, e.Whole, e.More, e.Dropped
		c.Settled, c.Order = e.Time, l.settled
	default:
		return fmt.Errorf("%q is incomplete, or out of turn for the call %q", e.Kind, e.Key)
	}
	return nil
}

func (l *Ledger) closeQuestion(c *Call) {
	if c.Question != nil {
		c.Question = nil
		l.open--
	}
}

// settles reports whether an outcome can have the status.
func (s CallStatus) settles(withError bool) bool {
	switch s {
	case CallDone, CallPlanned:
		return !withError
	case CallFailed, CallDeclined, CallUncertain:
		return withError
	}
	return false
}
