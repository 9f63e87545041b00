package exec

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// A mend matches a run's calls with those of the run that it corrects, [state.Origin.Earlier].
//
// It gives their outcomes in the order in which they first settled, since that order decides which
// lane draws which random number, or wins a race. The zero mend matches nothing.
type mend struct {
	// unmatched holds the earlier calls that no call has matched yet, by hashOf.
	unmatched map[string][]*state.Entry
	// writes lists, for each tool, the unmatched writes that were made or may have been.
	writes map[string][]*state.Entry
	// unseen, if set, says why any write may have been made already, and unseenBesides why one that matches nothing may.
	unseen, unseenBesides *state.Failure

	// orders lists the earlier calls' places in the order of settling, from the next one on. held has
	// the outcomes that wait for their place, and fresh those of new reads. settled has a key for each
	// place whose call has been matched, and is true once that has settled.
	orders  []int
	held    map[int]func()
	fresh   []func()
	settled map[int]bool

	// suspects lists the new writes that wait to see whether their tool's earlier writes are matched.
	// cleared is set when a tool's last one has been.
	suspects []*call
	cleared  bool
	// expected holds the tools whose unmatched writes the script is foreseen to match, every one.
	expected map[string]bool

	// clock is the script's time, until the run issues a write that the mended run did not.
	clock time.Time
}

func newMend(origin *state.Origin) mend {
	if len(origin.Earlier) == 0 {
		return mend{}
	}
	m := mend{
		unmatched: map[string][]*state.Entry{}, writes: map[string][]*state.Entry{},
		held: map[int]func(){}, settled: map[int]bool{}, clock: origin.Clock,
	}
	var unmade []*state.Entry
	for i := range origin.Earlier {
		e := &origin.Earlier[i]
		if e.Order > 0 {
			m.orders = append(m.orders, e.Order)
		}
		switch {
		case e.Tool == anyTool:
			m.unseen = e.Error
		case e.Tool == anyOtherCall:
			m.unseenBesides = e.Error
		case isMadeWrite(e):
			m.writes[e.Tool] = append(m.writes[e.Tool], e)
		case !e.ReadOnly && !reusable(e):
			unmade = append(unmade, e)
			continue
		}
		m.add(e)
	}
	for _, e := range unmade { // of two equal writes, the one that was made is matched first
		m.add(e)
	}
	slices.Sort(m.orders)
	return m
}

func (m *mend) add(e *state.Entry) {
	hash := hashOf(e.Tool, e.Args)
	m.unmatched[hash] = append(m.unmatched[hash], e)
}

// rematch takes back the match of e with a call that has settled, if e is a job that the call has left as it is. The job then
// stands for the script's next try. It reports whether it did.
func (m *mend) rematch(e *state.Entry, c *state.Call, outcome *state.Entry) bool {
	if !leavesJob(e, c, outcome.Status) || c.Job != "" {
		return false
	}
	hash := hashOf(e.Tool, e.Args)
	if m.unmatched[hash] = slices.Concat([]*state.Entry{e}, m.unmatched[hash]); isMadeWrite(e) {
		m.writes[e.Tool] = append(m.writes[e.Tool], e)
	}
	return true
}

// leavesJob reports whether match, which may be nil, is a job that had not ended, and c was not made in its place.
func leavesJob(match *state.Entry, c *state.Call, status state.CallStatus) bool {
	return match != nil && match.Job != "" && match.Status == state.CallNotStarted && c.Attempts == 0 && status != state.CallDone
}

// fork gives a copy that can match further calls, but has no outcomes to order.
func (m *mend) fork() mend {
	if m.unmatched == nil {
		return mend{}
	}
	fork := mend{unmatched: maps.Clone(m.unmatched), writes: map[string][]*state.Entry{}, unseen: m.unseen, unseenBesides: m.unseenBesides, settled: map[int]bool{}}
	for name, writes := range m.writes {
		fork.writes[name] = slices.Clone(writes)
	}
	return fork
}

// reusable reports whether an earlier call stands in for its match. Any other is made again.
func reusable(e *state.Entry) bool {
	return e != nil && (e.Status != state.CallNotStarted || e.Job != "")
}

func isMadeWrite(e *state.Entry) bool { return reusable(e) && !e.ReadOnly && !builtIn(e.Tool) }

// peek gives the earlier call that a call would match, or nil.
func (m *mend) peek(name string, args []byte) *state.Entry {
	if len(m.unmatched) == 0 {
		return nil
	}
	if waiting := m.unmatched[hashOf(name, args)]; len(waiting) > 0 {
		return waiting[0]
	}
	return nil
}

// match gives the earlier call that an issued one matches, or nil. Each is matched once.
func (m *mend) match(issued *state.Entry) *state.Entry {
	e := m.peek(issued.Tool, issued.Args)
	if e == nil {
		if !issued.ReadOnly {
			m.clock = time.Time{}
		}
		return nil
	}
	hash := hashOf(e.Tool, e.Args)
	m.settled[e.Order] = false
	if m.unmatched[hash] = m.unmatched[hash][1:]; len(m.unmatched[hash]) == 0 {
		delete(m.unmatched, hash)
	}
	if i := slices.Index(m.writes[e.Tool], e); i >= 0 {
		if m.writes[e.Tool] = slices.Delete(m.writes[e.Tool], i, i+1); len(m.writes[e.Tool]) == 0 {
			delete(m.writes, e.Tool)
			m.cleared = true
		}
	}
	return e
}

// doneUnmatched lists the earlier writes that were done, and that no call has matched, tool by tool.
func (m *mend) doneUnmatched() (done []*state.Entry) {
	for _, name := range slices.Sorted(maps.Keys(m.writes)) {
		done = append(done, lists.Filter(m.writes[name], func(e *state.Entry) bool { return e.Status == state.CallDone })...)
	}
	return done
}

// settle takes note of a call's outcome.
func (m *mend) settle(c *call, outcome *state.Entry) {
	if c.earlier != nil {
		m.settled[c.earlier.Order] = true
	}
	m.rematch(c.earlier, c.Call, outcome)
	if !m.clock.IsZero() {
		m.clock = outcome.Clock
	}
}

// clockFor gives the script's time for the outcome of a call that was really made, or zero for the
// present. While writes are unmatched it keeps to the mended run's, since they may hold timestamps.
func (m *mend) clockFor(c *call) time.Time {
	switch {
	case len(m.writes) == 0:
		return time.Time{}
	case c.earlier != nil:
		return c.earlier.Clock
	case c.ReadOnly:
		return m.clock
	}
	return time.Time{}
}

// inOrder has settle called once the calls that first settled before c have done so again. A call
// that is new comes after all that are under way.
func (m *mend) inOrder(c *call, settle func()) {
	switch {
	case len(m.orders) == 0 || c.request.Job:
		settle()
	case c.earlier == nil:
		m.fresh = append(m.fresh, settle)
	case c.earlier.Order < m.orders[0]:
		settle()
	default:
		m.held[c.earlier.Order] = settle
	}
}

// next gives the held outcome whose place has come, or nil. If the run is idle, an earlier call that
// has not been matched never will be in time, and loses its place.
func (m *mend) next(idle bool) (settle func()) {
	for settle == nil && len(m.held)+len(m.fresh) > 0 {
		order := 0
		if len(m.orders) > 0 {
			order = m.orders[0]
		}
		settled, matched := m.settled[order]
		switch {
		case order > 0 && (settled || m.held[order] != nil):
		case order > 0 && matched && !idle:
			return nil
		case len(m.fresh) > 0: // it may lead to the call that is missing
			settle, m.fresh = m.fresh[0], m.fresh[1:]
			return settle
		case !idle:
			return nil
		}
		settle, m.orders = m.held[order], m.orders[1:]
		delete(m.held, order)
	}
	return settle
}

// suspect reports whether a call may repeat a write of the mended run with other arguments, or an unseen one.
func (m *mend) suspect(name string, earlier *state.Entry) bool {
	if builtIn(name) {
		return false
	}
	return m.unseen != nil || earlier == nil && (m.unseenBesides != nil || len(m.writes[name]) > 0 && !m.expected[name])
}

// advanceMend gives the run its next held outcome, or else lets its suspect writes go on or ask. It
// reports whether it did anything.
func (d *driver) advanceMend() bool {
	m := &d.mend
	if len(m.held)+len(m.fresh)+len(m.suspects) == 0 || !d.active() {
		return false
	}
	if settle := m.next(d.idle()); settle != nil {
		settle()
		return true
	}
	if !m.cleared && !d.idle() {
		return false
	}
	suspects, idle := m.suspects, !m.cleared
	if m.suspects, m.cleared = nil, false; idle {
		m.expected = d.expectedMatches(d.work)
	}
	for _, c := range suspects {
		if idle && m.suspect(c.Tool, c.earlier) {
			d.askAboutRepeat(c)
		} else {
			d.proceed(c)
		}
	}
	m.expected = nil // it held for these calls only
	return true
}

// expectedMatches gives the tools whose earlier writes a mend will all match, if its new calls succeed.
// It calls nothing.
func (r *run) expectedMatches(ctx context.Context) map[string]bool {
	if len(r.mend.writes) == 0 {
		return nil
	}
	l := r.newLook(&lookReads{begun: now()})
	l.walk(ctx, 0, func(call sched.Call) futureOutcome {
		earlier := l.match(call)
		if open := r.calls[call.Key]; open != nil {
			earlier = open.earlier
		}
		if hasOutcome(earlier) {
			return l.known(earlier)
		}
		return l.known(&state.Entry{Status: state.CallPlanned, Clock: cmp.Or(earlier, &state.Entry{}).Clock})
	})
	expected := map[string]bool{}
	for name := range r.mend.writes {
		expected[name] = len(l.mend.writes[name]) == 0
	}
	return expected
}

// warnOfRepeat makes a decision a question about a write that is a [mend.suspect].
func (m *mend) warnOfRepeat(name string, hidden []string, decision approve.Decision) approve.Decision {
	left, which := m.writes[name], "a call"
	if len(left) > 1 {
		which = fmt.Sprintf("%d calls", len(left))
	}
	warning := mayRepeat(&decision)
	if unseen := cmp.Or(m.unseen, m.unseenBesides); unseen != nil {
		warning.Reason = "this may be a repeat: " + unseen.Message
	} else {
		warning.Reason = fmt.Sprintf("this may be a repeat: the run that this one mends made %s to %s that this one has not matched, with %s",
			which, name, abridge(secret.Hide(left[0].Args, hidden), 200))
	}
	if decision.Verdict == approve.Ask {
		warning.Reason += "; " + decision.Reason
	}
	return warning
}

// mayRepeat adds that ground to the gate's decision, which may be nil.
func mayRepeat(decision *approve.Decision) approve.Decision {
	warning := approve.Decision{Verdict: approve.Ask, Code: CodeMayRepeat, Grounds: []string{CodeMayRepeat}}
	if decision != nil {
		warning.Terms, warning.Amounts = decision.Terms, decision.Amounts
	}
	if decision != nil && decision.Verdict == approve.Ask {
		warning.Sources, warning.Grounds = decision.Sources, append(warning.Grounds, decision.Reasons()...)
	}
	return warning
}

func (d *driver) askAboutRepeat(c *call) {
	c.decision = new(d.mend.warnOfRepeat(c.Tool, c.Secret, *cmp.Or(c.decision, &approve.Decision{Amounts: c.amounts})))
	if c.Job != "" && d.answerInAdvance(c, d.length+1) == nil {
		c.jobDecision, _ = json.Marshal(c.decision) // it holds only text and numbers
		d.queue.add(c, d.runner.Tools())
		return
	}
	d.ask(c, d.approval(c, *c.decision))
}

// reuse gives the entries that follow a call which the mended run has made, or may have. One that
// has an outcome gets none: it waits for its place. reuse notes in issued that the call is reused.
func (r *run) reuse(request sched.Call, earlier *state.Entry, issued *state.Entry) []state.Entry {
	issued.Reused = true
	const doubt = "the run that this one mends may have made this call"
	switch {
	case earlier.Job != "" && request.Job:
		issued.Job = earlier.Job
		return []state.Entry{{Kind: state.Started, Time: issued.Time, Key: request.Key}}
	case hasOutcome(earlier):
		return nil
	case r.origin.DryRun:
		return []state.Entry{failed(request.Key, state.CallUncertain, CodeUncertain, doubt)}
	case request.Tool == plan.Event:
		return []state.Entry{r.question(request, 1, eventQuestion(request.Args))}
	}
	reason := doubt
	if earlier.Job != "" {
		reason += ", as the job " + earlier.Job
	}
	if r.mend.unseen != nil && !issued.ReadOnly {
		reason += "; and it may be a repeat in any case: " + r.mend.unseen.Message
	}
	return []state.Entry{r.question(request, 1, state.Question{Kind: state.Uncertain, Reason: reason, Terms: termsIn(earlier.Decision)})}
}

func hasOutcome(earlier *state.Entry) bool {
	return earlier != nil && (earlier.Status == state.CallDone || earlier.Status == state.CallFailed)
}

// reusedOutcome gives the outcome of a call whose earlier one has one.
func reusedOutcome(c *call) state.Entry {
	e := c.earlier
	return reuseExtras(c, state.Entry{
		Kind: state.Settled, Time: now(), Key: c.Key, Status: e.Status, Value: e.Value, Error: e.Error,
		Dropped: e.Dropped, Reused: true, Clock: cmp.Or(e.Clock, e.Time),
	})
}
