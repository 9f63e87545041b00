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

func insertTimer(list []timer, t timer) []timer {
	return slices.Insert(list, sort.Search(len(list), func(i int) bool { return list[i].at.After(t.at) }), t)
}

// wake gives when the next timer fires, or zero.
func (t *timers) wake() time.Time { return earlier(first(t.sleeps), first(t.polls)) }

// next gives when a timer fires or a deadline passes, or zero.
func (t *timers) next() time.Time { return earlier(t.wake(), t.deadline()) }

func first(list []timer) time.Time {
	if len(list) == 0 {
		return time.Time{}
	}
	return list[0].at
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
		d.enqueue(c)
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

// lingers reports whether the next timer is near enough to wait for in this process.
func (d *driver) lingers() bool {
	longest := d.runner.config.Linger
	if d.ledger.Waiting() > 0 {
		longest = min(longest, questionLinger-d.timers.lingered)
	}
	wake := d.timers.wake()
	return !wake.IsZero() && time.Until(wake) <= longest
}
