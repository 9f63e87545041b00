package approve_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/tool"
)

const (
	allow = approve.Allow
	ask   = approve.Ask
	deny  = approve.Deny
)

type rules = []approve.Rule

func mounted(t testing.TB) *tool.Set {
	tools := []tool.Tool{
		{Name: "db.read", Hints: &tool.Hints{ReadOnly: true}},
		{Name: "db.write", Hints: &tool.Hints{}},
		{Name: "db.delete", Hints: &tool.Hints{Destructive: true}},
		{Name: "db.comments", Hints: &tool.Hints{ReadOnly: true, Untrusted: true}},
		{Name: "mail.send", Hints: &tool.Hints{OpenWorld: true}, InputSchema: json.RawMessage(`{"properties": {"to": {}}}`)},
		{Name: "web.fetch", Hints: &tool.Hints{ReadOnly: true, OpenWorld: true}},
		{Name: "web.search", Hints: &tool.Hints{ReadOnly: true, OpenWorld: true}},
		{Name: "Sales DB (EU).find-page/[v2]", Hints: &tool.Hints{ReadOnly: true}},
		{Name: "crm.*", Hints: &tool.Hints{}},
		{Name: "bare"},
	}
	for i := range tools {
		tools[i].Handler = func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }
	}
	set, err := tool.NewSet(tools...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// A session drives a gate as exec does.
type session struct {
	testing.TB
	tools   *tool.Set
	gate    *approve.Gate
	history approve.History
	now     time.Time
}

func newSession(t testing.TB, policy approve.Policy) *session {
	t.Helper()
	s := &session{TB: t, tools: mounted(t), now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	var err error
	if s.gate, err = approve.New(policy, s.tools); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *session) tool(name string) *tool.Tool {
	s.Helper()
	found, ok := s.tools.Lookup(name)
	if !ok {
		s.Fatalf("no tool %s", name)
	}
	return found
}

// call builds a call whose argument "to" has the sources.
func (s *session) call(name, args string, sources ...string) approve.Call {
	return approve.Call{Tool: s.tool(name), Args: json.RawMessage(args), Sources: map[string][]string{"to": sources}, Time: s.now}
}

// expect judges and counts a call. The history must give the same decision after it has been stored.
func (s *session) expect(call approve.Call, verdict approve.Verdict, code string) approve.Decision {
	s.Helper()
	d := s.gate.Decide(call, &s.history)
	if d.Verdict != verdict || d.Code != code || d.Reason == "" {
		s.Fatalf("%s %.60s: got %+v, want %s by %s", call.Tool.Name, call.Args, d, verdict, code)
	}
	data, err := json.Marshal(s.history)
	s.history = approve.History{}
	if err := errors.Join(err, json.Unmarshal(data, &s.history)); err != nil {
		s.Fatal(err)
	}
	if diff := cmp.Diff(d, s.gate.Decide(call, &s.history)); diff != "" {
		s.Fatalf("a stored history decides otherwise:\n%s", diff)
	}
	s.gate.Count(&s.history, call, d)
	return d
}

func TestRulesInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct {
		rules   rules
		tool    string
		verdict approve.Verdict
		code    string
	}{
		"a read runs":           {nil, "db.read", allow, "default"},
		"a write asks":          {nil, "db.write", ask, "default"},
		"no hints asks":         {nil, "bare", ask, "default"},
		"allow":                 {rules{{Tool: "db.*", Then: allow}}, "db.write", allow, "rule"},
		"no partial match":      {rules{{Tool: "db.writ", Then: allow}, {Tool: "b.*", Then: allow}}, "db.write", ask, "default"},
		"stars do not overlap":  {rules{{Tool: "db.wri*rite", Then: allow}}, "db.write", ask, "default"},
		"ask beats allow":       {rules{{Tool: "*", Then: allow}, {Tool: "*.r*d", Then: ask}}, "db.read", ask, "rule"},
		"deny beats both":       {rules{{Tool: "*", Then: allow}, {Tool: "*", Then: ask}, {Tool: "db.read", Then: deny}}, "db.read", deny, "rule"},
		"own spelling":          {rules{{Tool: "Sales DB (EU).find-page/[v2]", Then: deny}}, "Sales_DB_EU.find_page_v2", deny, "rule"},
		"cleaned spelling":      {rules{{Tool: "Sales_DB_EU.find_*", Then: deny}}, "Sales DB (EU).find-page/[v2]", deny, "rule"},
		"under a wildcard tool": {rules{{Tool: "crm.drop*", Then: deny}}, "crm.dropAll", deny, "rule"},
		"a broken allow denies": {rules{{Tool: "*", Then: allow}, {Tool: "*", When: "args.n > 1", Then: allow}}, "db.read", deny, "rule-error"},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				s := newSession(t, approve.Policy{Rules: c.rules})
				d := s.expect(s.call(c.tool, `{}`), c.verdict, c.code)
				if c.code == "rule" && c.rules[d.Rule-1].Then != c.verdict {
					t.Errorf("rule %d did not decide", d.Rule)
				}
				if got := s.gate.Recheck(s.call(c.tool, `{}`), nil).Verdict; (got == deny) != (c.verdict == deny) || got == ask {
					t.Errorf("Recheck gave %s", got)
				}
				slices.Reverse(c.rules)
			}
		})
	}
}

func TestConditions(t *testing.T) {
	const holds, fails, broken = "rule", "default", "rule-error"
	long := `{"a": [` + strings.Repeat("1,", 2000) + `1]}`
	for _, c := range []struct{ when, args, want string }{
		{"args.to endsWith '@example.com'", `{"to": "a@example.com"}`, holds},
		{"args.to endsWith '@example.com'", `{"to": "a@example.net"}`, fails},
		{"not (args.to endsWith '@example.com')", `{}`, holds},
		{"args.to endsWith '@example.com'", `{"to": ["a@example.com"]}`, broken},
		{"any(args.to, # endsWith '.net')", `{"to": ["a.com", "b.net"]}`, holds},
		{"count(args.rows, .n > 1) == 1 && len(filter(args.rows, .n > 0)) == 2", `{"rows": [{"n": 1}, {"n": 2}]}`, holds},
		{"args.n > 100", `{"n": 100.5}`, holds},
		{"args.n > 100", `{"n": 1e400}`, holds},
		{"args.n > 100", `{"n": "500"}`, broken},
		{"args.n > 100", `{}`, broken},
		{"(args.n ?? 0) > 100", `{}`, fails},
		{"args.id == 9007199254740993", `{"id": 9007199254740992}`, fails},
		{"args.id == 9007199254740993", `{"id": 9007199254740993}`, holds},
		{"args.force", `{"force": true}`, holds},
		{"args.force", `{"force": 1}`, broken},
		{"args.force", `{}`, broken},
		{"not args.force", `{}`, broken},
		{"args.force && true", `{"force": "yes"}`, broken},
		{"args.a.b == 1", `{}`, broken},
		{"args.a?.b == 1", `{}`, fails},
		{"true", `[1]`, broken},
		{"join(keys(args)) == 'abcd' && values(args)[0] == 1 && toPairs(args)[3][0] == 'd'", `{"d":4,"c":3,"b":2,"a":1}`, holds},
		{"'db.read' in sources.to && len(sources.other) == 0", `{"to": "x"}`, holds},
		{"none(args.a, any(args.a, # == 0))", long, broken},
		{"len(repeat('x', args.n)) > 0", `{"n": 1000000000}`, broken},
	} {
		t.Run(c.when, func(t *testing.T) {
			s := newSession(t, approve.Policy{Rules: rules{{Tool: "db.write", When: c.when, Then: allow}}})
			verdict := map[string]approve.Verdict{holds: allow, fails: ask, broken: deny}[c.want]
			s.expect(s.call("db.write", c.args, "db.read"), verdict, c.want)
		})
	}
}

func TestFaultyPolicyIsRefused(t *testing.T) {
	_, err := approve.New(approve.Policy{
		Rules: rules{
			{Tool: "a", When: "true &&\n  arg.to == 1", Then: deny},
			{Tool: "a", When: "args.to ==", Then: deny},
			{Tool: "a", When: "len(args)", Then: deny},
			{Tool: "a", When: "now().Year() > 1", Then: deny},
			{Tool: "a", When: "sources.to == 0", Then: deny},
			{Tool: "a", Then: "Allow"},
			{Then: allow},
			{Tool: "a", Then: ask, EvenIfTainted: true},
		},
		Patterns: approve.Patterns{Repeat: -2},
	}, nil)
	if first, ok := errors.AsType[*approve.RuleError](err); !ok || first.Rule != 1 || first.Line != 2 || first.Column != 3 {
		t.Fatalf("got %v, want a RuleError at 2:3", err)
	}
	lines := strings.Split(err.Error(), "\n")
	for i, want := range []string{"unknown name arg", `"when" at 1:10`, "not true or false", "unknown name now", "mismatched types",
		`"then" must be`, `"tool" is missing`, "only to an allow rule", "patterns.repeat"} {
		if i >= len(lines) || !strings.Contains(lines[i], want) {
			t.Errorf("line %d lacks %q:\n%v", i+1, want, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	s := newSession(t, approve.Policy{
		Rules: rules{
			{Tool: "mail.sned", Then: deny},
			{Tool: "mail.send", When: "len(sources.too) == 0 && args.to != ''", Then: allow},
			{Tool: "crm.drop*", When: "args.all == true", Then: deny},
			{Tool: "*.drop", Then: deny},
		},
		Breaker: approve.Breaker{Exempt: []string{"db.*", "db.raed"}},
	})
	want := []string{
		`policy rule 1: "mail.sned" matches no mounted tool; did you mean mail.send?`,
		`policy rule 2: mail.send has no argument "too"`,
		`policy breaker.exempt: "db.raed" matches no mounted tool; did you mean db.read?`,
	}
	if diff := cmp.Diff(want, s.gate.Warnings()); diff != "" {
		t.Error(diff)
	}
}

func TestForecast(t *testing.T) {
	sometimes := func(then approve.Verdict) approve.Rule {
		return approve.Rule{Tool: "*", When: "args.a == 1", Then: then}
	}
	for i, c := range []struct {
		rules       rules
		read, write approve.Verdict
	}{
		{nil, allow, ask},
		{rules{{Tool: "*", Then: allow}}, allow, allow},
		{rules{sometimes(allow)}, allow, approve.Depends},
		{rules{sometimes(ask)}, approve.Depends, ask},
		{rules{sometimes(allow), {Tool: "*", Then: ask}}, ask, ask},
		{rules{sometimes(deny), {Tool: "*", Then: allow}}, approve.Depends, approve.Depends},
		{rules{sometimes(allow), {Tool: "*", Then: deny}}, deny, deny},
	} {
		s := newSession(t, approve.Policy{Rules: c.rules})
		if read, write := s.gate.Forecast(s.tool("db.read")), s.gate.Forecast(s.tool("db.write")); read != c.read || write != c.write {
			t.Errorf("case %d: got %s and %s, want %s and %s", i, read, write, c.read, c.write)
		}
	}
}

func TestHook(t *testing.T) {
	says := func(verdict approve.Verdict) approve.Hook {
		return func(approve.Call, approve.Decision) approve.Decision { return approve.Decision{Verdict: verdict} }
	}
	for name, c := range map[string]struct {
		hook    approve.Hook
		rule    approve.Verdict
		verdict approve.Verdict
		code    string
	}{
		"lifts the default":   {says(allow), "", allow, "hook"},
		"yields to an ask":    {says(allow), ask, ask, "rule"},
		"yields to a deny":    {says(allow), deny, deny, "rule"},
		"asks over an allow":  {says(ask), allow, ask, "hook"},
		"zero refuses":        {says(""), allow, deny, "hook"},
		"nonsense refuses":    {says(approve.Depends), allow, deny, "hook"},
		"a panic refuses":     {func(approve.Call, approve.Decision) approve.Decision { panic("oops") }, allow, deny, "hook"},
		"leaves the decision": {func(_ approve.Call, d approve.Decision) approve.Decision { return d }, allow, allow, "rule"},
	} {
		t.Run(name, func(t *testing.T) {
			policy := approve.Policy{Hook: c.hook}
			if c.rule != "" {
				policy.Rules = rules{{Tool: "*", Then: c.rule}}
			}
			s := newSession(t, policy)
			s.expect(s.call("mail.send", `{}`), c.verdict, c.code)
		})
	}
	s := newSession(t, approve.Policy{Hook: says(allow)})
	s.history.Taint("web.fetch")
	s.expect(s.call("mail.send", `{}`), ask, "taint")
}

func BenchmarkDecideAndCount(b *testing.B) {
	s := newSession(b, approve.Policy{Rules: rules{{Tool: "db.*", Then: allow}}})
	for i := 0; b.Loop(); i++ {
		call := s.call("db.write", fmt.Sprintf(`{"id":%d,"label":"stale"}`, i))
		s.gate.Count(&s.history, call, s.gate.Decide(call, &s.history))
	}
}

func TestAnOperandOfTheWrongTypeIsToldPlainly(t *testing.T) {
	s := newSession(t, approve.Policy{Rules: rules{{Tool: "db.write", When: "args.to endsWith '.org'", Then: allow}}})
	d := s.expect(s.call("db.write", `{"to": 5}`), deny, "rule-error")
	if !strings.HasSuffix(d.Reason, "it needs a string where the call has a value of type int") {
		t.Error(d.Reason)
	}
}
