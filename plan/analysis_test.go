package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
	"github.com/google/go-cmp/cmp"
)

func testTools(t testing.TB) *tool.Set {
	t.Helper()
	tools := []tool.Tool{
		{Name: "mail.send", InputSchema: json.RawMessage(`{"type": "object", "required": ["to"], "additionalProperties": false,
			"properties": {"to": {"type": "string"}, "copies": {"type": "integer"}, "mode": {"enum": ["=x"]}}}`)},
		{Name: "mail.list", OutputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false,
			"properties": {"open": {"type": "object"}, "mails": {"type": "array", "items": {"anyOf": [{"$ref": "#/$defs/m"}, {"type": "null"}]}}},
			"$defs": {"m": {"type": "object", "additionalProperties": false, "properties": {"subject": {"type": "string"}}}}}`)},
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

func validateSteps(t *testing.T, steps string) (*plan.Valid, error) {
	t.Helper()
	return plan.Validate(decode(t, `{"version": 1, "steps": [`+steps+`]}`), plan.Environment{Tools: testTools(t)})
}

func TestCallsAreCheckedAgainstTheirTools(t *testing.T) {
	for step, want := range map[string]string{
		`"call": "mail.sned"`: "unknown-tool: there is no tool \"mail.sned\"; did you mean mail.send",
		`"call": "mail.send"`: "missing-argument",
		`"call": "mail.send", "args": {"copies": "=input.n"}`:                                "missing-argument",
		`"call": "mail.send", "args": {"to": 1}`:                                             "bad-argument",
		`"call": "mail.send", "args": {"to": "a", "copies": "==1"}`:                          "bad-argument",
		`"call": "mail.send", "args": {"to": "a", "cc": "b"}`:                                "bad-argument",
		`"let": "1"}, {"id": "b", "call": "mail.send", "args": {"to": "a", "copies": "a.n"}`: `write "=a.n" in a plan`,
		`"call": "mail.send", "args": {"to": "=x === 1"}`:                                    "write == and !=",
		`"call": "mail.send", "args": {"to": "=SUM(A1:A2)"}`:                                 "is written with ==",
		`"let": "=1"`:                           "leave out the =",
		`"let": "[1].map(x => x)"`:              "fn(x, body)",
		`"let": "/a/.test('a')"`:                `regexp("pattern"`,
		`"let": "'a' matches 'a'"`:              `regexp("pattern"`,
		`"call": "mail.send", "args": "=input"`: "",
		`"call": "mail.send", "args": {"to": "=1", "copies": "='one'"}`: "",
		`"call": "mail.send", "args": {"to": "a", "mode": "==x"}`:       "",
	} {
		_, err := validateSteps(t, `{"id": "a", `+step+`}`)
		if (err == nil) != (want == "") || !strings.Contains(strings.ToLower(fmt.Sprint(err)), want) {
			t.Errorf("%s\ngave %v, want %s", step, err, want)
		}
	}
}

func TestAnalysisCountsTheWorstCase(t *testing.T) {
	v, err := validateSteps(t, `{"id": "a", "call": "mail.list"},
		{"id": "b", "each": "a.mails", "max": 10, "steps": [
			{"id": "c", "if": "input.x", "steps": [{"id": "d", "call": "mail.send", "each": "[]", "max": 3, "args": {"to": "=input.to"}, "suspend": true}],
			 "else": [{"id": "d", "call": "mail.list"}, {"id": "e", "call": "$sleep", "args": {"ms": 1}}]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	want := plan.Analysis{Tools: []string{"mail.list", "mail.send"}, MaxCalls: 31, Calls: []plan.CallSite{
		{Step: "a", Tool: "mail.list", Line: 1, MaxCalls: 1, Args: json.RawMessage("{}"), Literal: true},
		{Step: "b.c.d", Tool: "mail.send", Line: 3, MaxCalls: 30, Args: json.RawMessage(`{"to":"=input.to"}`), Suspend: true},
		{Step: "b.c:else.d", Tool: "mail.list", Line: 4, MaxCalls: 10, Args: json.RawMessage("{}"), Literal: true},
	}}
	if diff := cmp.Diff(want, v.Analysis()); diff != "" {
		t.Error(diff)
	}
}

func TestAnalysisDoesNotWrapAround(t *testing.T) {
	steps := `{"id": "a", "call": "mail.list"}, {"id": "b", "call": "mail.list"}`
	for i := range 4 {
		steps = fmt.Sprintf(`{"id": "loop%d", "while": "true", "max": 1073741824, "steps": [%s]}`, i, steps)
	}
	v, err := validateSteps(t, steps)
	if err != nil || v.Analysis().MaxCalls != math.MaxInt32 {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestAFieldThatTheSchemaRulesOutDrawsAWarning(t *testing.T) {
	for expression, want := range map[string]string{
		`a.mail`:                                  `2:1 unknown-field: this part of the answer of mail.list has no field "mail"; did you mean "mails"?`,
		`a.mails.items`:                           "it is of type array",
		`a?.mails[0].title`:                       "its fields are subject",
		`map(filter(a.mails, .subject), .title)`:  `"title"`,
		`a.mails.slice(1).map(fn(m,\n\n m.body))`: "4:1 unknown-field",
		`forOf(m, a.mails, at(9, m.body))`:        "9:1 unknown-field",

		`[a.open.anything, a.mails.length, a.mails[0].subject.length, a.mails['0'], a.mails.map]`: "",
		`a.mails.map(fn(m, i, i.x)).map(fn(m, m.other))`:                                          "",
		`a.mails.reduce(fn(sum, m, sum.total), {})`:                                               "",
		`fn(a, a.mail)`:                  "",
		`a.seen; assign(a.seen, true)`:   "",
		`assign(a, {other: 1}); a.other`: "",
	} {
		v, err := validateSteps(t, `{"id": "a", "call": "mail.list"},`+"\n"+`{"id": "b", "updates": true, "let": "`+expression+`"}`)
		if err != nil {
			t.Fatal(err)
		}
		got := plan.Problems(v.Warnings())
		if (len(got) == 0) != (want == "") || !strings.Contains(got.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", expression, got, want)
		}
	}
}
