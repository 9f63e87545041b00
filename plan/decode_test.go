package plan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/testkit/cases"
	"github.com/callplan/callplan/plan"
	"github.com/google/go-cmp/cmp"
)

const printed = `{
  "version": 1,
  "intent": "a < b && \"c\"",
  "steps": [
    { "id": "a", "line": 2, "call": "t.read", "args": {"z": "<é>\n\ud83d\u202e", "a": [9007199254740995, {"steps": 1.0}]} },
    { "id": "b", "line": 3, "after": ["a"], "await": false, "steps": [
      { "id": "c", "line": 4, "let": "1" }
    ], "catch": [] }
  ],
  "output": "b"
}
`

func decode(t *testing.T, text string) *plan.Plan {
	t.Helper()
	p, err := plan.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEncodeGivesBackWhatDecodeRead(t *testing.T) {
	for _, text := range []string{printed, "\uFEFF" + strings.ReplaceAll(printed, "\n", "\r\n")} {
		got, err := decode(t, text).Encode()
		if diff := cmp.Diff(printed, string(got)); diff != "" || err != nil {
			t.Error(diff, err)
		}
	}
}

func TestDigestFollowsMeaningAndNotSpelling(t *testing.T) {
	want := decode(t, printed).Digest()
	escaped, err := json.Marshal(decode(t, printed))
	if err != nil {
		t.Fatal(err)
	}
	for _, same := range []string{
		string(escaped),
		strings.Replace(printed, `"line": 4, `, "", 1),
		strings.Replace(printed, `<é>\n`, `\u003C\u00e9>\u000a`, 1),
	} {
		if got := decode(t, same).Digest(); got != want {
			t.Errorf("another digest for %s", same)
		}
	}
	for old, changed := range map[string]string{"0995": "0996", `\ud83d`: `\ud83e`, `, "catch": []`: "", `"let": "1"`: `"let": "2"`} {
		if decode(t, strings.Replace(printed, old, changed, 1)).Digest() == want {
			t.Errorf("the digest ignores %s", old)
		}
	}
}

func TestAStepWithNoLineIsPlacedInTheText(t *testing.T) {
	p := decode(t, "{\"version\": 1, \"steps\": [\n  {\"id\": \"é\", \"let\": \"1\"}, {\"id\": \"b\", \"let\": \"2\"}],\n\n\"output\": \"b\"}")
	if s := p.Steps[1]; s.Line != 2 || s.Column != 28 || p.OutputLine != 4 {
		t.Errorf("step at %d:%d, output at %d", s.Line, s.Column, p.OutputLine)
	}
}

var malformed = []struct{ text, want, says string }{
	{``, "1:1 bad-json", "stops early"},
	{"{\"version\": 1,\n}", "2:1 bad-json", "remove the comma"},
	{`{version: 1}`, "1:2 bad-json", "double quotes"},
	{`{} {}`, "1:4 bad-json", "after top-level"},
	{"{\"intent\": \"caf\xe9\"}", "1:16 bad-encoding", "UTF-8"},
	{`{"version": 1, "steps": [{"await": "backup"}]}`, "1:36 wrong-type", `under "after"`},
	{`{"version": 1, "steps": [{"let": {"who": "=u.name"}}]}`, "1:34 wrong-type", "one expression in one string"},
	{`{"version": 1, "steps": [{"retry": 3}]}`, "1:27 unknown-key", "the keys are"},
	{`[]`, "1:1 wrong-type", "must be an object"},
	{`{}`, "1:1 missing-key, 1:1 missing-key", `"steps"`},
	{`{"version": 3, "novelty": 1}`, "1:13 plan-version", "version 3, and this program reads versions 1 to 2"},
	{`{"version": "1", "steps": null}`, "1:13 wrong-type, 1:27 wrong-type", "must be a list"},
	{`{"version": 1, "steps": [{"ID": "a", "max": 1.5, "let": 1, "if": ""}, 3]}`,
		"1:27 unknown-key, 1:45 wrong-type, 1:57 wrong-type, 1:66 wrong-type, 1:71 wrong-type", `did you mean "id"?`},
	{`{"version": 1, "steps": [], "steps": [{"args": [{"to": 1, "\u0074o": 2}]}]}`, "1:29 duplicate-key, 1:59 duplicate-key", `"to"`},
	{strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "1:1001 too-deep", "1000"},
	{strings.Repeat("[", 20000), "1:10001 too-deep", "1000"},
}

func TestDecodeReportsEveryProblem(t *testing.T) {
	for _, c := range malformed {
		_, err := plan.Decode([]byte(c.text))
		problems, _ := errors.AsType[plan.Problems](err)
		var got []string
		for _, p := range problems {
			got = append(got, fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Code))
		}
		if strings.Join(got, ", ") != c.want || !strings.Contains(problems.Error(), c.says) {
			t.Errorf("%.80s\ngave %v\nwant %s, saying %s", c.text, err, c.want, c.says)
		}
	}
}

func FuzzDecode(f *testing.F) {
	tools := testTools(f)
	f.Add([]byte(printed))
	for _, c := range cases.Load(f, "plans") {
		f.Add([]byte(strings.ReplaceAll(c.Source(), "t.write", "mail.list")))
	}
	for _, c := range malformed {
		f.Add([]byte(c.text[:min(len(c.text), 200)]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := plan.Decode(data)
		if err != nil {
			problems, _ := errors.AsType[plan.Problems](err)
			if len(problems) == 0 || problems[0].Line < 1 || problems[0].Column < 1 || problems[0].Hint == "" {
				t.Fatalf("refused with no place or hint: %v", err)
			}
			return
		}
		encoded, err := p.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if decode(t, string(encoded)).Digest() != p.Digest() {
			t.Fatalf("the digest changed in %s", encoded)
		}
		if v, err := plan.Validate(p, plan.Environment{Tools: tools}); err == nil {
			v.Warnings()
			for _, call := range v.Analysis().Calls {
				v.Sources(call.Step)
			}
		}
	})
}
