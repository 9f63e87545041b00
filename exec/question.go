package exec

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/consent"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// byCallplan is the [state.Answer.By] of an answer that no person gave.
const byCallplan = "callplan"

// bound is the last binding that was worked out for a call.
type bound struct {
	mount   *mount
	round   int
	binding string
}

// binding is what an answer to a call's nth question is bound to.
func (r *run) binding(request sched.Call, round int) string {
	c := r.calls[request.Key]
	if c.canonical == nil {
		c.canonical = canonical(request.Args)
		if c.hasSecrets { // or else a short secret could be guessed from the binding
			c.canonical = strconv.AppendUint(slices.Clip(c.canonical), r.origin.Seed, 10)
		}
	}
	if m := r.runner.mount.Load(); c.bound.mount != m || c.bound.round != round {
		c.bound = bound{m, round, digest(c.canonical, r.origin.ID, request.Key, strconv.Itoa(round), request.Tool, m.digestOf(request.Tool))}
	}
	return c.bound.binding
}

// asShown reports whether a call, its tool and that tool's server are still those that a person said yes to.
func (r *run) asShown(c *call, t *tool.Tool) bool {
	return c.yes == r.binding(c.request, c.yesRound) && (!r.servers.changed(t) || c.shownServer == t.ServerID)
}

func (r *run) question(request sched.Call, round int, q state.Question) state.Entry {
	if t, mounted := r.runner.Tools().Lookup(request.Tool); mounted && q.Kind != state.Event && r.servers.changed(t) {
		warnOfServer(&q, t)
	}
	q.Tool, q.Binding, q.Reason = request.Tool, r.binding(request, round), cut(q.Reason, mostErrorText)
	at := now()
	r.calls[request.Key].withTerms(&q, at)
	return state.Entry{Kind: state.Asked, Time: at, Key: request.Key, Question: &q}
}

// approval gives the question for a decision to ask, with the answers that would keep it from coming again.
func (r *run) approval(c *call, decision approve.Decision) state.Question {
	q := state.Question{Kind: state.Approval, Reason: decision.Reason, Code: decision.Code, Sources: decision.Sources}
	if r.origin.Yes && !decision.Terms.NeedsPerson() { // nobody reads it
		return q
	}
	if q.Remedy = decision.Remedy(c.request.Tool); r.origin.Parent == "" && (decision.Terms == nil || !decision.Terms.Once) {
		q.Offers = append(q.Offers, state.ForRun)
	}
	if r.origin.Session != "" && decision.Waivable() && decision.Code != CodeMayRepeat {
		q.Offers = append(q.Offers, state.Always)
	}
	return q
}

// ask parks a call that has already been issued. An approval that gets a preview is held back until that is made: if
// the process stops meanwhile, the next one comes to the same question.
func (d *driver) ask(c *call, q state.Question) {
	if q.Kind == state.Approval && c.Question == nil && d.hasPreview(c) {
		d.held = append(d.held, heldQuestion{c, q})
		return
	}
	d.askNow(c, q)
}

func (d *driver) askNow(c *call, q state.Question) {
	if open := c.Question; open != nil { // it is a poll, whose next try needs a yes
		moot := &state.Answer{Key: c.Key, Choice: state.Allow, By: byCallplan, Time: now(), Binding: open.Binding}
		d.record(state.Entry{Kind: state.Answered, Time: moot.Time, Key: c.Key, Answer: moot})
	}
	asked := d.question(c.request, c.Questions+1, q)
	if c.Attempts > 0 { // the question may quote the tool
		asked.Untrusted = d.runner.mount.Load().untrustedFrom(c.Tool)
	}
	d.record(asked)
	d.proceed(c)
}

func eventQuestion(args json.RawMessage) state.Question {
	var event struct {
		Key     json.RawMessage `json:"key"`
		Payload json.RawMessage `json:"payload"`
	}
	_ = json.Unmarshal(args, &event) // an event with no name can still be answered by its call's key
	name := string(event.Key)
	_ = json.Unmarshal(event.Key, &name) // a name that is no string stands as its JSON
	return state.Question{Kind: state.Event, Reason: withDetail("the script waits for an event", name), Event: name, Payload: event.Payload}
}

// park does what can be done for an open question without a person.
func (d *driver) park(c *call) {
	d.ahead.discard()
	var answer *state.Answer
	switch q := c.Question; {
	case !q.Poll.IsZero():
		d.timers.addPoll(c)
	case q.Kind != state.Approval || d.restoring:
	case d.origin.Yes && consent.Covers(q):
		answer = &state.Answer{Choice: state.Allow, By: consent.By, Time: now()}
	case c.Questions == 1:
		answer = d.answerInAdvance(c, c.askedAt)
	}
	if answer != nil {
		answer.Key, answer.Binding = c.Key, c.Question.Binding
		d.takeAnswer(c, answer)
	} else if !c.Question.Deadline.IsZero() {
		d.timers.addDeadline(c)
	}
}

// readInbox takes every message that is waiting.
func (d *driver) readInbox() {
	for d.broken == nil {
		message, err := d.journal.Peek(d.detached)
		if err != nil {
			d.broken = err
		}
		if len(message) == 0 {
			return
		}
		// A message may be read long after it was sent. What fell due before it comes first.
		for d.deliver(); d.fireBy(message[0].Time); {
			d.deliver()
		}
		d.takeAnswers(message)
		for _, e := range message {
			switch {
			case e.Kind == state.NewInput && d.ledger.Result == nil:
				d.deliver()
				d.record(e)
				d.takeInput(e.Value)
			case e.Kind == state.Ended:
				d.abort(stop{e.Result})
				d.checkAbort()
			}
		}
		d.journal.Take()
	}
}

func (d *driver) takeInput(input json.RawMessage) {
	if d.machine == nil {
		return
	}
	if err := d.machine.SetInput(input); err != nil {
		d.fail(&state.Failure{Code: sched.CodeMemory, Message: "the new input cannot be used: " + err.Error()})
	}
}

// takeAnswers applies the answers in a message whose questions and foreseen calls are still the ones
// that they were given to.
func (d *driver) takeAnswers(message []state.Entry) {
	for _, e := range message {
		switch c := d.calls[e.Key]; e.Kind {
		case state.AnsweredAhead:
			if row := d.ledger.Row(e.Answer.Binding); row != nil && row.Answer == nil {
				d.record(e)
			}
		case state.Answered:
			if c != nil && c.Question != nil && c.Question.Binding == e.Answer.Binding {
				d.takeAnswer(c, e.Answer)
			}
		}
	}
}

func (d *driver) takeAnswer(c *call, answer *state.Answer) {
	d.timers.dropPoll(c)
	d.record(answerEntries(answer, now())...)
	if answer.Args != nil && c.amounts != nil && d.broken == nil { // the caps are checked again, against what other processes have counted
		d.broken = d.admission.history.flush(d.detached, d.journal)
	}
	d.proceed(c)
}

// answerEntries gives the entries by which an answer closes its question.
func answerEntries(answer *state.Answer, at time.Time) []state.Entry {
	answered := state.Entry{Kind: state.Answered, Time: at, Key: answer.Key, Answer: answer}
	if answer.Args == nil {
		return []state.Entry{answered}
	}
	return []state.Entry{{Kind: state.Corrected, Time: at, Key: answer.Key, Args: answer.Args}, answered}
}
