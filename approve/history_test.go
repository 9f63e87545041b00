package approve_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/state"
)

var allowAll = rules{{Tool: "*", Then: allow}}

func numbered(n int) string { return fmt.Sprintf(`{"n":%d}`, n) }

func TestWhatTaints(t *testing.T) {
	for name, taints := range map[string]bool{"web.fetch": true, "db.comments": true, "bare": true, "db.read": false, "mail.send": false} {
		for _, failed := range []bool{false, true} {
			s := newSession(t, approve.Policy{Rules: allowAll})
			s.history.Settle(s.tool(name), failed, s.now)
			s.expect(s.call("db.write", `{}`, name), allow, "rule")
			if !taints {
				s.expect(s.call("mail.send", `{}`), allow, "rule")
			} else if d := s.expect(s.call("mail.send", `{}`), ask, "taint"); !strings.Contains(d.Reason, name) || !slices.Equal(d.Sources, []string{name}) {
				t.Errorf("the question does not name %s: %+v", name, d)
			}
		}
	}
}

func TestOpenWorldReadAsksWhenItCarriesData(t *testing.T) {
	s := newSession(t, approve.Policy{})
	s.expect(s.call("web.fetch", `{}`, "db.read"), allow, "default")
	s.history.Settle(s.tool("web.search"), false, s.now)
	s.expect(s.call("web.fetch", `{}`), allow, "default")
	s.expect(s.call("web.fetch", `{}`, "web.search"), allow, "default")
	s.expect(s.call("web.fetch", `{}`, "$event"), ask, "taint")
	if d := s.expect(s.call("web.fetch", `{}`, "web.search", "db.read"), ask, "taint"); !strings.Contains(d.Reason, "data from db.read") {
		t.Errorf("the question does not name the data: %s", d.Reason)
	}
}

func TestEvenIfTainted(t *testing.T) {
	s := newSession(t, approve.Policy{Rules: rules{
		{Tool: "*", Then: allow},
		{Tool: "mail.send", When: "len(sources.to) == 0", Then: allow, EvenIfTainted: true},
	}})
	s.history.Taint("web.fetch")
	if d := s.expect(s.call("mail.send", `{"to":"a"}`), allow, "rule"); d.Rule != 2 {
		t.Errorf("rule %d decided", d.Rule)
	}
	s.expect(s.call("mail.send", `{"to":"b"}`, "web.fetch"), ask, "taint")

	branched := s.call("mail.send", `{}`)
	branched.Sources["*"] = []string{"web.fetch"}
	s.expect(branched, ask, "taint")

	s.history.Show()
	s.expect(s.call("mail.send", `{"to":"a"}`), ask, "taint")
}

func TestAlwaysWaivesOnlyWhatWasAsked(t *testing.T) {
	s := newSession(t, approve.Policy{Rules: rules{
		{Tool: "mail.send", When: "args.n > 100", Then: ask},
		{Tool: "mail.send", When: "args.n > 1000", Then: deny},
	}})
	send := func(n int) approve.Call { return s.call("mail.send", numbered(n)) }
	always := func(d approve.Decision) { s.history.Answer("mail.send", d, state.Always) }

	s.history.Answer("mail.send", s.expect(send(1), ask, "default"), state.Allow)
	always(s.expect(send(2), ask, "default"))
	s.expect(send(3), allow, "always")
	s.expect(s.call("db.write", `{}`), ask, "default")

	always(s.expect(send(101), ask, "rule"))
	s.expect(send(102), allow, "always")
	s.expect(send(1001), deny, "rule")

	s.history.Taint("web.fetch")
	always(s.expect(send(4), ask, "taint"))
	s.expect(send(5), allow, "always")

	suspended := send(6)
	suspended.Suspend = true
	always(s.expect(suspended, ask, "suspend"))
	s.expect(suspended, ask, "suspend")

	s.history.Taint("db.comments")
	s.expect(send(7), ask, "taint")
}

func TestPatternsAskAtEveryThreshold(t *testing.T) {
	same := func(i int) string { return []string{`{"a":1,"b":2}`, `{"b":2, "a":1}`}[i%2] }
	for name, c := range map[string]struct {
		patterns approve.Patterns
		tool     string
		args     func(int) string
		every    int
	}{
		"destructive": {approve.Patterns{}, "db.delete", numbered, 10},
		"open world":  {approve.Patterns{}, "mail.send", numbered, 20},
		"repeat":      {approve.Patterns{}, "db.write", same, 5},
		"set":         {approve.Patterns{Destructive: 3}, "db.delete", numbered, 3},
		"off":         {approve.Patterns{Destructive: approve.Off}, "db.delete", numbered, 100},
		"exempt":      {approve.Patterns{Exempt: []string{"db.d*"}}, "db.delete", same, 100},
		"reads":       {approve.Patterns{}, "db.read", same, 100},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, approve.Policy{Rules: allowAll, Patterns: c.patterns})
			for i := 1; i <= 45; i++ {
				if call := s.call(c.tool, c.args(i)); i%c.every == 0 {
					s.history.Answer(c.tool, s.expect(call, ask, "pattern"), state.Always)
				} else {
					s.expect(call, allow, "rule")
				}
			}
		})
	}
}

func TestNothingOvertakesAPatternQuestion(t *testing.T) {
	s := newSession(t, approve.Policy{Rules: allowAll})
	var open []approve.Decision
	for i := 1; i <= 60; i++ {
		if call := s.call("db.delete", numbered(i)); i < 10 {
			s.expect(call, allow, "rule")
		} else {
			open = append(open, s.expect(call, ask, "pattern"))
		}
	}
	s.expect(s.call("db.write", `{}`), allow, "rule")

	s.history.Answer("db.delete", open[0], state.Allow)
	open = append(open[1:], s.expect(s.call("db.delete", numbered(61)), ask, "pattern"))
	for _, d := range open {
		s.history.Answer("db.delete", d, state.Allow)
	}
	s.expect(s.call("db.delete", numbered(62)), allow, "rule")
}

func TestANoIsNotOutlasted(t *testing.T) {
	s := newSession(t, approve.Policy{Rules: allowAll, Patterns: approve.Patterns{Destructive: 2}})
	s.expect(s.call("db.delete", numbered(0)), allow, "rule")
	for i := 1; i < 5; i++ {
		s.history.Answer("db.delete", s.expect(s.call("db.delete", numbered(i)), ask, "pattern"), state.Deny)
	}
}

func TestBreaker(t *testing.T) {
	s := newSession(t, approve.Policy{Breaker: approve.Breaker{Failures: 3, Exempt: []string{"web.*"}}})
	fail := func(name string, times int) {
		for range times {
			s.expect(s.call(name, `{}`), allow, "default")
			s.history.Settle(s.tool(name), true, s.now)
		}
	}
	fail("web.fetch", 5)
	fail("db.read", 2)
	s.history.Settle(s.tool("db.read"), false, s.now)
	fail("db.read", 3)
	s.now = s.now.Add(59 * time.Second)
	s.expect(s.call("db.read", `{}`), deny, "circuit-open")
	if d := s.gate.Recheck(s.call("db.read", `{}`), &s.history); d.Verdict != deny {
		t.Errorf("a queued call was let through: %+v", d)
	}
	s.now = s.now.Add(time.Second)
	fail("db.read", 1)
	s.expect(s.call("db.read", `{}`), deny, "circuit-open")
}

func TestCloneIsIndependent(t *testing.T) {
	s := newSession(t, approve.Policy{})
	change := func(name string) {
		s.history.Answer(name, s.expect(s.call(name, `{}`), ask, "default"), state.Always)
		s.history.Settle(s.tool(name), true, s.now)
		s.history.Taint(name)
		s.history.Show()
	}
	change("db.write")
	clone := s.history.Clone()
	before, _ := json.Marshal(clone)
	s.history.Answer("db.write", approve.Decision{Grounds: []string{"a"}}, state.Always)
	s.history.Taint("a")
	change("db.delete")
	after, _ := json.Marshal(clone)
	if diff := cmp.Diff(string(before), string(after)); diff != "" {
		t.Error(diff)
	}
}

func TestHistoryStaysBounded(t *testing.T) {
	s := newSession(t, approve.Policy{})
	for i := range 10_000 {
		s.gate.Count(&s.history, s.call("db.write", numbered(i)), approve.Decision{Verdict: allow})
	}
	if data, _ := json.Marshal(s.history); len(data) > 128<<10 {
		t.Errorf("the history takes %d bytes", len(data))
	}
}
