package lang_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

var update = flag.Bool("update", false, "rewrite the expected plans")

// Each problem is written on the line that causes it. A surplus one fails as a missing one does.
func TestRefusals(t *testing.T) {
	for _, c := range chunks(t, "testdata/refused.js") {
		var want, got []string
		for i, line := range strings.Split(c.script, "\n") {
			if _, code, ok := strings.Cut(line, "// want "); ok {
				want = append(want, fmt.Sprint(i+1, " ", code))
			}
		}
		_, err := compile(c.script)
		problems, _ := errors.AsType[plan.Problems](err)
		for _, p := range problems {
			if got = append(got, fmt.Sprint(p.Line, " ", p.Code)); p.Column < 1 || p.Hint == "" {
				t.Errorf("%s: no column or no hint in %v", c.name, p)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s\n%v", c.name, diff, err)
		}
	}
}

func TestOnlyANameThatAPatternDeclaresIsSaidToBeInABlock(t *testing.T) {
	for pattern, declares := range map[string]bool{
		`{ wanted }`: true, `{ a: wanted = 1 }`: true, `[, { a: [wanted] }]`: true, `{ ...wanted }`: true, `[...wanted]`: true,
		`{ a = wanted }`: false, `{ a: b = wanted }`: false, `[a = wanted]`: false, `{ [wanted]: a }`: false, `{ wanted: a }`: false,
	} {
		_, err := compile("{ const " + pattern + " = input }\nreturn wanted")
		if text := fmt.Sprint(err); !strings.Contains(text, `nothing is named "wanted"`) || strings.Contains(text, "its own block") != declares {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestAGroupOfAnotherLanguageIsNotToBeEscaped(t *testing.T) {
	for script, want := range map[string]string{`/(?i)a/`: "put flags after the pattern", `/(?P<id>a)/`: "(?<name>…)", `/a(/`: "may need a backslash"} {
		if _, err := compile(script); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestProblemsPointAtTheName(t *testing.T) {
	for script, want := range map[string]string{
		`const issues = []; return isues;`:                        `1:27 unknown-name: nothing is named "isues"; did you mean "issues"?`,
		`return [].contains(1);`:                                  `1:11 unknown-method: no value here has a method "contains"; did you mean "includes", or "has" for a Set or a Map?`,
		`return [].findAll(1);`:                                   `1:11 unknown-method: no value here has a method "findAll"; use the standard built-ins, or write a function of your own; a tool's answer is plain data`,
		`return "é".length + [].fliter(1);`:                       `1:24 unknown-method: no value here has a method "fliter"; did you mean "filter"?`,
		"x(1); x(2);\nx(3);\n\nx(4);":                             `1:1 unknown-name: nothing is named "x" (also on lines 2, 4); declare it before this line`,
		`const a = await t.ecco({});`:                             `1:17 unknown-tool: there is no tool "t.ecco"; there is t.echo, which may mean something else`,
		`const a = await t.ehco({});`:                             `1:17 unknown-tool: there is no tool "t.ehco"; did you mean t.echo?`,
		`const inactive = []; return active;`:                     `1:29 unknown-name: nothing is named "active"; declare it before this line; there is "inactive", which may mean something else`,
		"const rows = [];\n{ const { row } = input }\nreturn row": `3:8 unknown-name: nothing is named "row"; the one on line 2 is seen only in its own block; declare it with let before that block, and assign to it there`,
		`let nextCursor; next_cursor = 1`:                         `1:17 unknown-name: "next_cursor" is assigned but never declared; did you mean "nextCursor"?`,
		`let at; for (;;) { at; const at = 1 }`:                   `1:20 forward-reference: "at" is used before it has a value; a declaration below hides the outer variable; to change that one, leave out const or let there; if they are two variables, rename the inner one`,
		`return { sum: 1 }.sum + Math.sum([])`:                    `1:30 unknown-method: Math has no member "sum" here; use the standard built-ins, or write a function of your own; a tool's answer is plain data`,
		`await t.echo({}, { dryRun: true })`:                      `1:20 bad-option: a call has no option "dryRun"; without it the call is really made; to make no write, run the whole script as a dry run`,
	} {
		if _, err := compile(script); fmt.Sprint(err) != want {
			t.Errorf("%s\n got %v\nwant %s", script, err, want)
		}
	}
}

func TestARefusedArgumentIsNotAlsoOfTheWrongType(t *testing.T) {
	tools, err := tool.NewSet(tool.Tool{
		Name: "chat.post", InputSchema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}}}`),
		Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = lang.Compile(`await chat.post({ text: Atomics.load(1) })`, lang.Options{Tools: tools})
	if problems, _ := errors.AsType[plan.Problems](err); len(problems) != 1 || problems[0].Code != "unsupported" {
		t.Errorf("got %v", err)
	}
}

func TestARefusedArgumentInAHelperPointsToItsCalls(t *testing.T) {
	tools, err := tool.NewSet(tool.Tool{
		Name: "chat.post", InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{"text":{"type":"string"},"to":{"type":"array","maxItems":1}}}`),
		Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		"const post = (room, text) => chat.post({ text });\nawait post('hi', 7)": "first check the arguments on line 2; if they are right: pass string",
		"const post = text => chat.post({ txet: text });\nawait post('hi')":      "did you mean text?",
		"await chat.post({ to: [1, 2] })":                                        "to cut it loses the rest; split it over several calls only if each adds to what is there",
	} {
		_, err = lang.Compile(script, lang.Options{Tools: tools})
		if problems, _ := errors.AsType[plan.Problems](err); len(problems) != 1 || problems[0].Hint != want {
			t.Errorf("%s\ngave %v", script, err)
		}
	}
}

func TestFailuresHaveTheirLine(t *testing.T) {
	for _, c := range chunks(t, "testdata/lines.js") {
		want := 1 + slices.IndexFunc(strings.Split(c.script, "\n"), func(line string) bool { return strings.HasSuffix(line, "// fails") })
		if got, err := run(c.script); err != nil || got.line != want {
			t.Errorf("%s: got %q at line %d (%v), want line %d", c.name, got.Error, got.line, err, want)
		}
	}
}

func TestPlans(t *testing.T) {
	for _, c := range chunks(t, "testdata/plans/*.js") {
		valid, err := compile(c.script)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		got, err := valid.Plan().Encode()
		file := filepath.Join("testdata/plans", strings.TrimSuffix(c.name, ":1")+"on")
		if *update {
			err = errors.Join(err, os.WriteFile(file, got, 0o644))
		}
		want, readErr := os.ReadFile(file)
		if diff := cmp.Diff(string(want), string(got)); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, errors.Join(err, readErr), diff)
		}
	}
}

func TestLastExpressionIsTheResultOnlyWithoutReturn(t *testing.T) {
	for script, want := range map[string]string{
		`const a = 1; a + 1`:                               "2",
		`t.echo({ a: 1 })`:                                 `{"a":1}`,
		`main(); async function main() { return 3; }`:      "3",
		`if (input.stop) return 1; await t.echo({ a: 1 })`: "",
		`const a = await t.echo({ a: 1 });`:                "",
		``:                                                 "",
	} {
		if got, err := run(script); err != nil || got.Output != want || got.Error != "" {
			t.Errorf("%s gave %+v, %v; want %s", script, got, err, want)
		}
	}
}

func doubling(levels int, call string) string {
	script := "const f0 = async () => " + call + ";\n"
	for i := 1; i <= levels; i++ {
		script += fmt.Sprintf("const f%d = async () => { await f%d(); await f%[2]d(); };\n", i, i-1)
	}
	return script + fmt.Sprintf("await f%d();", levels)
}

func TestInliningIsBounded(t *testing.T) {
	large := "t.echo({ text: String([" + strings.Repeat("1,", 15000) + "]) })"
	text := "t.echo({ text: '" + strings.Repeat("a", 30000) + "' })"
	for _, script := range []string{doubling(40, "t.echo({})"), doubling(30, large), doubling(30, text), doubling(300, "t.echo({})")} {
		_, err := compile(script)
		if problems, _ := errors.AsType[plan.Problems](err); len(problems) == 0 || problems[0].Code != "too-large" {
			t.Errorf("got %.200v, want too-large", err)
		}
	}
}

func TestExpression(t *testing.T) {
	got, err := lang.Expression("rows.filter(r => r.n === $errors.rows?.code)", []string{"rows"})
	if want := "filter(rows, .n == $errors.rows?.code)"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, refused := range []string{"await rows", "unknown", "1); (2", "tools.t.echo({})"} {
		if got, err := lang.Expression(refused, []string{"rows"}); err == nil {
			t.Errorf("%s gave %q, want an error", refused, got)
		}
	}
}

// FuzzCompile checks that a script is refused for its own faults, or gives a plan that runs.
func FuzzCompile(f *testing.F) {
	for _, c := range append(chunks(f, "testdata/accepted/*.js"), chunks(f, "testdata/node/*.js")...) {
		f.Add(c.script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		got, err := run(script)
		for _, code := range []string{" internal: ", " bad-expression: the expression does not parse", " bad-step: ", " duplicate-id: ", " bad-return: ", "printed plan"} {
			if err != nil && strings.Contains(err.Error(), code) {
				t.Fatal(err)
			}
		}
		if strings.HasPrefix(got.Error, "internal: ") || strings.HasPrefix(got.Error, "undeclared-update: ") {
			t.Fatal(got.Error)
		}
	})
}

// Node 20 has no Array.fromAsync to compare with.
func TestFromAsync(t *testing.T) {
	got, err := run(`async function* upTo(n) { for (let i = 1; i <= n; i++) yield t.echo({ i }); }
const pending = Array.fromAsync(upTo((await t.save({ n: 2 })).n));
return [pending instanceof Promise, await pending, await Array.fromAsync(new Set([t.echo({}), 1]))];`)
	if want := `[true,[{"i":1},{"i":2}],[{},1]]`; err != nil || got.Output != want {
		t.Errorf("got %+v, %v; want %s", got, err, want)
	}
}
