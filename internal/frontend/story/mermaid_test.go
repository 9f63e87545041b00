package story

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan/plan"
)

func TestMermaid(t *testing.T) {
	p, err := plan.Decode([]byte(`{"version": 1, "steps": [
		{"id": "issues", "call": "github.list", "args": {"note": "==stale"}},
		{"id": "stale", "let": "filter(issues, .stale)"},
		{"id": "s1", "if": "stale.length < 1", "return": "{issues: \"<b>\"}"},
		{"id": "closed", "each": "stale", "as": "i", "max": 10,
		 "steps": [{"id": "one", "call": "github.close", "args": {"n": "=i.issues"}, "onError": "skip"}],
		 "catch": [{"id": "s2", "let": "issues", "after": ["stale"]}]}],
		"output": "closed"}`))
	if err != nil {
		t.Fatal(err)
	}
	want := `flowchart TD
  n0[["issues: github.list"]]
  n1["stale: filter(issues, .stale)"]
  n2(["s1: return {issues: #34;#60;b#62;#34;} if stale.length #60; 1"])
  subgraph n3["closed: for each i of stale, at most 10"]
    n4[["one: github.close"]]
    subgraph n5["catch"]
      n6["s2: issues"]
    end
  end
  n7(["output: closed"])
  n0 --> n1
  n1 --> n2
  n1 --> n3
  n2 -.-> n3
  n0 --> n6
  n1 -.-> n6
  n3 --> n7
`
	if diff := cmp.Diff(want, Mermaid(p)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
