package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A Proposal is allow rules that would have spared a person some questions.
type Proposal struct {
	Rules []approve.Rule
	// Text is the rules as they would stand in the file at Path.
	Text, Path string
	// Note says what would still ask. It may be empty.
	Note string
	// Unsavable says why [Proposal.Save] would fail, and what to do instead. It is empty if it would not.
	Unsavable string
}

// An askedCall is a question or a foreseen call.
type askedCall struct {
	tool, code, remedy string
	args               json.RawMessage
	unknown            []string
	tainted            bool
}

// stoppable reports whether an allow rule would remove every reason for the question.
func (a askedCall) stoppable() bool {
	return (a.code == approve.CodeDefault || a.code == approve.CodeTaint) && a.remedy != "" &&
		!strings.Contains(a.remedy, "policy.patterns") && !strings.Contains(a.tool, "*")
}

// ProposeRule gives the narrowest sensible allow rules for the calls, or nil if no rule would stop any of
// them from asking. Each rule has been tried on its calls.
func (c *Config) ProposeRule(questions []state.Question, foreseen []state.Foreseen) *Proposal {
	var calls []askedCall
	for _, q := range questions {
		if q.Kind == state.Approval {
			calls = append(calls, askedCall{q.Tool, q.Code, q.Remedy, q.Args, nil, len(q.Sources) > 0})
		}
	}
	for _, row := range foreseen {
		calls = append(calls, askedCall{row.Tool, row.Code, row.Remedy, row.Args, row.Unknown, len(row.Sources) > 0})
	}
	p, left := &Proposal{Path: c.Path}, len(calls)
	for _, group := range groupByScope(calls) {
		stopped := lists.Filter(group.calls, askedCall.stoppable)
		if len(stopped) == 0 {
			continue
		}
		rule := approve.Rule{
			Tool: stopped[0].tool, Then: approve.Allow, EvenIfTainted: slices.ContainsFunc(stopped, func(call askedCall) bool { return call.tainted }),
		}
		for _, exact := range []bool{false, true} {
			if rule.When = group.condition(exact); len(rule.When) <= mostConditionBytes && !strings.Contains(rule.When, secret.Mask) && allows(rule, stopped) {
				p.Rules, left = append(p.Rules, rule), left-len(stopped)
				break
			}
		}
	}
	if len(p.Rules) == 0 {
		return nil
	}
	if left > 0 {
		p.Note = fmt.Sprintf("%d of these %d calls would still ask.", left, len(calls))
		if slices.ContainsFunc(calls, func(call askedCall) bool { return strings.Contains(call.remedy, "policy.patterns") }) {
			p.Note += " No rule stops a pattern: see policy.patterns."
		}
	}
	p.describe()
	return p
}

// mostConditionBytes keeps a rule short enough to be read before it is saved.
const mostConditionBytes = 2000

func allows(rule approve.Rule, calls []askedCall) bool {
	gate, err := approve.New(approve.Policy{Rules: []approve.Rule{rule}}, nil)
	return err == nil && !slices.ContainsFunc(calls, func(call askedCall) bool {
		return gate.Decide(approve.Call{Tool: &tool.Tool{Name: call.tool}, Args: call.args}, nil).Verdict != approve.Allow
	})
}
