package exec

import (
	"encoding/json"
	"slices"
	"sort"
	"time"

	"github.com/callplan/callplan/state"
)

// questionLinger bounds how long one drive waits for timers while a question is open, in all.
// Beyond it the run is suspended, so that the person gets to see the question.
const questionLinger = 2 * time.Second

// timers holds the calls that wait for a time. Each list is in order, ties in the order of issue.
type timers struct {
	sleeps, polls []timer
	// deadlines holds those of questions, some of which may have been closed. No drive waits for one.
	deadlines []timer
	// instant holds the sleeps of a stopped clock, by call.due.
	instant []*call
	// rejoin is when to look again at a job that could not be joined.
	rejoin   time.Time
	lingered time.Duration
}

type timer struct {
	at   time.Time
	call *call
}

// sleepOf reads the length of a sleep. As in Node, what is no positive number is as short as can be.
func sleepOf(args json.RawMessage) time.Duration {
	const longest = 10 * 365 * 24 * time.Hour
	var sleep struct {
		Milliseconds float64 `json:"ms"`
	}
	_ = json.Unmarshal(args, &sleep)
	return time.Duration(min(max(sleep.Milliseconds, 0), float64(longest.Milliseconds())) * float64(time.Millisecond))
}

func (t *timers) addSleep(c *call, instant bool) {
	if instant {
		i := sort.Search(len(t.instant), func(i int) bool { return t.instant[i].due > c.due })
		t.instant = slices.Insert(t.instant, i, c)
		return
	}
	t.sleeps = insertTimer(t.sleeps, timer{c.Issued.Add(sleepOf(c.Args)), c})
}

func (t *timers) addPoll(c *call) { t.polls = insertTimer(t.polls, timer{c.Question.Poll, c}) }

func (t *timers) dropPoll(c *call) {
	t.polls = slices.DeleteFunc(t.polls, func(poll timer) bool { return poll.call == c })
}

func (t *timers) addDeadline(c *call) {
	t.deadlines = slices.DeleteFunc(t.deadlines, func(old timer) bool { return old.call == c })
	t.deadlines = insertTimer(t.deadlines, timer{c.Question.Deadline, c})
}

// deadline gives the first deadline of an open question, or zero.
func (t *timers) deadline() time.Time {
	for len(t.deadlines) > 0 {
		if next := t.deadlines[0]; next.call.Question != nil && next.call.Question.Deadline.Equal(next.at) {
			return next.at
		}
		t.deadlines = t.deadlines[1:]
	}
	return time.Time{}
}

func insertTimer(list []timer, t timer) []timer {
	return slices.Insert(list, sort.Search(len(list), func(i int) bool { return list[i].at.After(t.at) }), t)
}

// wake gives when the next timer fires, or zero.
func (t *timers) wake() time.Time { return earliest(first(t.sleeps), first(t.polls)) }

// next gives when a timer fires or a deadline passes, or zero.
func (t *timers) next() time.Time { return earliest(t.wake(), t.deadline()) }

func first(list []timer) time.Time {
	if len(list) == 0 {
		return time.Time{}
	}
	return list[0].at
}

// lingers reports whether the next timer is near enough to wait for in this process.
func (t *timers) lingers(longest time.Duration, questions int) bool {
	if questions > 0 {
		longest = min(longest, questionLinger-t.lingered)
	}
	wake := t.wake()
	return !wake.IsZero() && time.Until(wake) <= longest
}

// suspend gives when a run that is suspended now must be woken, and when it expires: so long after its newest
// question, or after the timer that nobody came to fire. With a negative expiry it never does.
func (t *timers) suspend(questions []state.Question, expiry time.Duration) (wake, expires time.Time) {
	wake = earliest(t.wake(), t.rejoin)
	if expiry >= 0 {
		times := []time.Time{{}}
		if len(t.sleeps) > 0 {
			times[0] = wake
		}
		for _, q := range questions {
			times = append(times, q.Asked, q.Poll, q.Deadline)
		}
		last := slices.MaxFunc(times, time.Time.Compare)
		if last.IsZero() {
			last = now()
		}
		expires = last.Add(expiry)
	}
	return earliest(wake, t.deadline()), expires
}

// fireTimer fires one timer that is due, and reports whether there was one.
func (d *driver) fireTimer() bool {
	t := &d.timers
	if len(t.sleeps)+len(t.polls)+len(t.instant)+len(t.deadlines) == 0 || !d.active() {
		return false
	}
	if d.fireBy(time.Now()) || d.fireDeadline() {
		return true
	}
	if len(t.polls) > 0 && !t.polls[0].at.After(time.Now()) {
		c := t.polls[0].call
		t.polls = t.polls[1:]
		d.queue.add(c, d.runner.Tools())
		return true
	}
	// On a stopped clock an answer takes no time, so it beats any timer.
	if len(t.instant) == 0 || !d.idle() {
		return false
	}
	c := t.instant[0]
	t.instant = t.instant[1:]
	d.record(state.Entry{Kind: state.Settled, Time: now(), Key: c.Key, Status: state.CallDone})
	return true
}

// fireBy fires the first sleep if it fell due by the time, and reports whether it did.
func (d *driver) fireBy(at time.Time) bool {
	t := &d.timers
	if len(t.sleeps) == 0 || t.sleeps[0].at.After(at) || !d.active() {
		return false
	}
	c := t.sleeps[0].call
	t.sleeps = t.sleeps[1:]
	d.record(state.Entry{Kind: state.Settled, Time: now(), Key: c.Key, Status: state.CallDone})
	return true
}

// fireDeadline declines a call whose deadline has passed, and reports whether it may have changed the run.
func (d *driver) fireDeadline() bool {
	due := func() bool {
		at := d.timers.deadline()
		return !at.IsZero() && !at.After(time.Now()) && d.active()
	}
	if !due() {
		return false
	}
	if d.readInbox(); due() { // an answer may have come in time
		c := d.timers.deadlines[0].call
		d.takeAnswer(c, &state.Answer{
			Key: c.Key, Choice: state.Deny, By: byCallplan, Via: state.ViaDeadline, Time: now(), Binding: c.Question.Binding,
			Message: "nobody answered by " + c.Question.Deadline.Format(time.RFC3339),
		})
	}
	return true
}
