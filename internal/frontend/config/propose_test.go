package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// questionsFor gives what a policy asks about calls to a destructive tool in one session.
func questionsFor(t *testing.T, policy approve.Policy, tainted bool, calls ...string) (questions []state.Question) {
	t.Helper()
	gate, err := approve.New(policy, nil)
	if err != nil {
		t.Fatal(err)
	}
	history := &approve.History{}
	if tainted {
		history.Taint("web.get")
	}
	for _, args := range calls {
		call := approve.Call{Tool: &tool.Tool{Name: "t.put"}, Args: json.RawMessage(args)}
		d := gate.Decide(call, history)
		if gate.Count(history, call, d); d.Verdict == approve.Ask {
			questions = append(questions, state.Question{Kind: state.Approval, Tool: "t.put", Args: call.Args, Code: d.Code, Sources: d.Sources, Remedy: d.Remedy("t.put")})
		}
	}
	return questions
}

func TestProposedRuleIsNarrowAndStopsItsQuestions(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	for want, calls := range map[string][]string{
		"":                                      {`{"n":1}`},
		"within(args.path, '/repo/docs')":       {`{"path":"/repo/docs/a.md","content":"/x"}`, `{"path":"/repo/docs/b/c.md"}`},
		`within(args.path, '/o\'neil')`:         {`{"path":"/o'neil/a"}`},
		`within(args.path, 'C:\\repo')`:         {`{"path":"C:\\repo\\a"}`},
		"args.path in ['/a/x', '/b/y']":         {`{"path":"/a/x"}`, `{"path":"/b/y"}`},
		"args.path == '/home/ann/.bashrc'":      {`{"path":"/home/ann/.bashrc"}`},
		"args.path == '/a/../b'":                {`{"path":"/a/../b"}`},
		"host(args.url) == 'example.org'":       {`{"url":"https://example.org/a"}`, `{"url":"https://EXAMPLE.org/b"}`},
		`args.command == 'ls\u000a-l'`:          {`{"command":"ls\n-l"}`},
		"args.owner == 'o' && args.repo == 'r'": {`{"owner":"o","repo":"r","title":"x"}`},
		`args.to == ["a@example.org"] && all(keys(args), # in ['n', 'to'])`: {`{"to":["a@example.org"],"n":1}`},
		"within(args.destination, '/r/new') && within(args.source, '/r')":   {`{"source":"/r/a","destination":"/r/new/a"}`},
	} {
		for _, tainted := range []bool{false, true} {
			p := new(config.Config).ProposeRule(questionsFor(t, approve.Policy{}, tainted, calls...), nil)
			if p == nil || len(p.Rules) != 1 || p.Rules[0].When != want || p.Rules[0].EvenIfTainted != tainted || p.Note != "" || p.Unsavable == "" {
				t.Errorf("%s: %+v, want %s", calls, p, want)
			} else if left := questionsFor(t, approve.Policy{Rules: p.Rules}, tainted, calls...); len(left) > 0 {
				t.Errorf("%s still asks: %+v", p.Text, left)
			}
		}
	}
}

func TestNoRuleIsProposedWhereNoneWouldHelp(t *testing.T) {
	c := new(config.Config)
	for name, policy := range map[string]approve.Policy{
		"an ask rule": {Rules: []approve.Rule{{Tool: "*", Then: approve.Ask}}},
		"a pattern":   {Patterns: approve.Patterns{Destructive: 1}},
		"the hook":    {Hook: func(approve.Call, approve.Decision) approve.Decision { return approve.Decision{Verdict: approve.Ask} }},
	} {
		if p := c.ProposeRule(questionsFor(t, policy, false, `{}`), nil); p != nil {
			t.Errorf("%s: %s", name, p.Text)
		}
	}
	row := state.Foreseen{Tool: "t.put", Args: json.RawMessage(`{"path":null}`), Unknown: []string{"/path"}, Code: approve.CodeDefault, Remedy: "a rule"}
	if p := c.ProposeRule(nil, []state.Foreseen{row}); p != nil {
		t.Errorf("an unknown path: %s", p.Text)
	}
	p := c.ProposeRule(questionsFor(t, approve.Policy{Patterns: approve.Patterns{Destructive: 2}}, false, `{}`, `{}`), nil)
	if p == nil || !strings.Contains(p.Note, "policy.patterns") {
		t.Errorf("a batch that reaches a pattern: %+v", p)
	}
}

func TestSavingARule(t *testing.T) {
	for _, c := range []struct{ name, text, refusal string }{
		{"mcp.json", "{\r\n\t// mine\r\n\t\"mcpServers\": {}\r\n}\r\n", ""},
		{"mcp.json", "{\"policy\": {\"rules\": [\n  {\"tool\": \"x\", \"then\": \"deny\"}, // mine\n]}}", ""},
		{"callplan.toml", "# mine\n[policy.patterns]\nrepeat = 3\n", ""},
		{"callplan.toml", "# mine\n[policy]\nrules = []\n", "by hand"},
		{"claude_desktop_config.json", `{"mcpServers": {}} // mine`, "another program"},
		{"claude_desktop_config.json", `{"mcpServers": {}}`, `"callplan init"`},
		{"claude_desktop_config.json", `{"policy": {}} // mine`, ""},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		before, err := config.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		p := before.ProposeRule(questionsFor(t, before.Policy, false, `{"path":"/repo/a"}`), nil)
		_, err = p.Save(), p.Save()
		saved, _ := os.ReadFile(path)
		if c.refusal != "" {
			if err == nil || !strings.Contains(p.Unsavable, c.refusal) || string(saved) != c.text {
				t.Errorf("%s: %v, %q, and now\n%s", c.text, err, p.Unsavable, saved)
			}
			continue
		}
		after, loadErr := config.Load(path)
		if err != nil || loadErr != nil || len(after.Policy.Rules) != len(before.Policy.Rules)+1 || !strings.Contains(string(saved), " mine") || !strings.Contains(string(saved), p.Text) {
			t.Errorf("%s: %v, %v, and now\n%s", c.text, err, loadErr, saved)
		}
	}
}
