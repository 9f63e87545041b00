package shape_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

// A world is testdata/tools.json.
type world struct {
	Tools map[string]struct {
		Input, Output json.RawMessage
		ReadOnly      bool
	}
	Seen plan.Seen
}

func load(t testing.TB) (lang.Options, plan.Seen) {
	var w world
	data, err := os.ReadFile("testdata/tools.json")
	if err != nil || json.Unmarshal(data, &w) != nil {
		t.Fatal("the tools cannot be read", err)
	}
	var tools []tool.Tool
	for name, schemas := range w.Tools {
		tools = append(tools, tool.Tool{Name: name, InputSchema: schemas.Input, OutputSchema: schemas.Output, Hints: &tool.Hints{ReadOnly: schemas.ReadOnly},
			Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }})
	}
	set, err := tool.NewSet(tools...)
	if err != nil {
		t.Fatal(err)
	}
	return lang.Options{Tools: set, Variables: []string{"earlier", "helper"}, MaxLength: 1 << 20}, w.Seen
}

// A mark is a comment under a line of a script. Its caret stands at the column of a finding, and is
// followed by the code, "!" if it is sure, and perhaps some of its message or hint.
var mark = regexp.MustCompile(`^// *\^ ([a-z-]+!?) ?(.*)$`)

// TestScripts checks the scripts in testdata, which blank lines keep apart. Each must draw the
// findings that are marked in it, and no other.
func TestScripts(t *testing.T) {
	options, seen := load(t)
	files, _ := filepath.Glob("testdata/*.js")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for script := range strings.SplitSeq(string(data), "\n\n") {
			valid, err := lang.Compile(script, options)
			if err != nil {
				t.Errorf("%s: %v\n%s", file, err, script)
				continue
			}
			var want, got, texts []string
			marked := 0
			for i, line := range strings.Split(script, "\n") {
				if m := mark.FindStringSubmatch(line); m == nil {
					marked = i + 1
				} else {
					want, texts = append(want, fmt.Sprintf("%d:%d %s", marked, strings.Index(line, "^")+1, m[1])), append(texts, m[2])
				}
			}
			found := valid.Findings(seen)
			for i, p := range found {
				got = append(got, fmt.Sprintf("%d:%d %s%s", p.Line, p.Column, p.Code, map[bool]string{true: "!"}[p.Sure]))
				if p.Hint == "" || i < len(texts) && !strings.Contains(p.String(), texts[i]) {
					t.Errorf("%s: %v\nlacks a hint, or the words of its mark in\n%s", file, p, script)
				}
			}
			if !cmp.Equal(want, got) {
				t.Errorf("%s: want %v, got %v\n%v\n%s", file, want, got, found, script)
			}
		}
	}
}

// Checks share the models of the tools' schemas, and reuse each other's memory.
func TestChecksAtOnceFindWhatEachDoesAlone(t *testing.T) {
	options, seen := load(t)
	var scripts []string
	for _, file := range []string{"testdata/arguments.js", "testdata/fields.js", "testdata/indirect.js"} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, strings.Split(string(data), "\n\n")...)
	}
	check := func(script string, options lang.Options) plan.Problems {
		valid, err := lang.Compile(script, options)
		if err != nil {
			t.Error(err)
			return nil
		}
		return valid.Findings(seen)
	}
	var alone []plan.Problems
	for _, script := range scripts {
		fresh := options
		fresh.Tools, _ = tool.NewSet(options.Tools.All()...)
		alone = append(alone, check(script, fresh))
	}
	var checks sync.WaitGroup
	for start := range 4 {
		checks.Go(func() {
			for n := range scripts {
				i := (start + n) % len(scripts)
				if diff := cmp.Diff(alone[i], check(scripts[i], options)); diff != "" {
					t.Errorf("%s\n%s", scripts[i], diff)
				}
			}
		})
	}
	checks.Wait()
}

func compileWith(t *testing.T, output, script string) *plan.Valid {
	set, err := tool.NewSet(tool.Tool{Name: "t.get", OutputSchema: json.RawMessage(output),
		Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }})
	if err != nil {
		t.Fatal(err)
	}
	valid, err := lang.Compile(script, lang.Options{Tools: set})
	if err != nil {
		t.Fatal(err)
	}
	return valid
}

// There are more of them than a set of tools keeps.
func TestEachCheckUsesTheLearnedSchemaThatItIsGiven(t *testing.T) {
	valid := compileWith(t, "", "return (await t.get({})).map(x => x)")
	for i := range 3000 {
		name := fmt.Sprint("list", i%1500)
		found := valid.Findings(plan.Seen{Answers: map[string]json.RawMessage{"t.get": fmt.Appendf(nil, `{"type": "object", "properties": {%q: {"type": "array"}}}`, name)}})
		if len(found) != 1 || !strings.Contains(found[0].Hint, name+"`") {
			t.Fatal(name, found)
		}
	}
}

func TestATangledSchemaSaysNothingAndTheRestIsChecked(t *testing.T) {
	var fields []string
	for i := range 1000 { // Each has all of the others.
		fields = append(fields, fmt.Sprintf(`"f%d": {"properties": {}, "allOf": [{"$ref": "#"}]}`, i))
	}
	valid := compileWith(t, `{"type": "object", "properties": {`+strings.Join(fields, ",")+`}}`, "(await t.get({})).map(x => x);\nreturn t.get({}).f1")
	if found := valid.Warnings(); len(found) != 1 || found[0].Code != "missing-await" {
		t.Error(found)
	}
}

func TestARecursiveUnionIsComparedWithItsSampleOnce(t *testing.T) {
	var variants []string
	for i := range 14 {
		variants = append(variants, fmt.Sprintf(`{"type": "object", "properties": {"f%d": {}, "children": {"type": "array", "items": {"$ref": "#"}}}}`, i))
	}
	sample := `{"type": "object"}`
	for range 4 {
		sample = `{"type": "object", "properties": {"children": {"type": "array", "items": ` + sample + `}}}`
	}
	valid := compileWith(t, `{"anyOf": [`+strings.Join(variants, ",")+`]}`, "(await t.get({})).children.map(b => b.text ?? '');\nreturn t.get({}).f1")
	if found := valid.Findings(plan.Seen{Answers: map[string]json.RawMessage{"t.get": []byte(sample)}}); len(found) != 1 || !found[0].Sure {
		t.Error(found)
	}
}

// Each of these is large in a way that could make a check quadratic. The budget allows linear work only.
func TestLargeScriptsAreCheckedWithinTheBudget(t *testing.T) {
	options, seen := load(t)
	for name, line := range map[string]string{
		"calls":            `const v# = await crm.list({ page: # }); all.push(...v#.contacts);`,
		"many objects":     `all.push({ k#: #, of: all });`,
		"many fields":      `box.k# = { n: # }; if (box.k#.n < 0) return box;`,
		"many strings":     `text = "t#"; all.push(text);`,
		"one helper":       `all.push(same({ k#: "#" }));`,
		"chained helpers":  `const f# = x => f@(x); f#(page);`,
		"a chain of lists": `const l# = l@.map(c => ({ ...c, k: # })).filter(c => c.id);`,
		"many cases":       `if (rooms[0].status === "Paid#") all.push("a ${page} #", rooms[0].floor#);`,
		"many cursors":     `let c# = null; c# = (await inn.stays({ cursor: c# })).next;`,
		"many mistakes":    `all.push(page.contact#);`,
	} {
		script := "const all = [], box = {}, page = await crm.list({}), same = x => x, f0 = same, l0 = page.contacts; let text, rooms = await inn.rooms({});\nall.push(page.contact);\n"
		for i := 1; i <= 1000; i++ {
			script += strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i-1)).Replace(line) + "\n"
		}
		valid, err := lang.Compile(script, options)
		if err != nil {
			t.Fatal(name, err)
		}
		if found := valid.Findings(seen); len(found) == 0 || found[0].Line != 2 || found[0].Code != "unknown-field" {
			t.Errorf("%s: %.300v", name, found)
		}
	}
}

func TestACheckThatCannotEndInItsBudgetSaysSo(t *testing.T) {
	options, seen := load(t)
	script := "let v0;\n"
	for i := 1; i <= 100; i++ { // Each pass takes the answer only one variable further.
		script = fmt.Sprintf("let v%d;\n%sv%d = v%d;\n", i, script, i-1, i)
	}
	valid, err := lang.Compile(script+"v100 = await crm.list({});\nreturn v0.contact;", options)
	if err != nil {
		t.Fatal(err)
	}
	if found := valid.Findings(seen); len(found) != 1 || found[0].Code != "not-checked" || found[0].Sure {
		t.Error(found)
	}
}

func TestAWrittenPlanIsChecked(t *testing.T) {
	options, seen := load(t)
	p, err := plan.Decode([]byte(`{"version": 1, "steps": [
		{"id": "page", "call": "crm.list"},
		{"id": "get", "params": ["id"], "max": 9, "steps": [{"id": "one", "call": "crm.get", "args": {"id": "=id"}}], "output": "one"},
		{"id": "either", "let": "apply(get, 1).then(fn(c, c.name))"},
		{"id": "each", "call": "crm.get", "each": "page", "as": "c", "args": {"id": "=c.id"}, "max": 9}]}`))
	if err != nil {
		t.Fatal(err)
	}
	valid, err := plan.Validate(p, plan.Environment{Tools: options.Tools})
	if err != nil {
		t.Fatal(err)
	}
	want := "not-a-list: `page` is `{ contacts, total, hasMore }`, which is not a list; did you mean `page.contacts`?"
	if found := valid.Findings(seen); len(found) != 1 || found[0].Line != 5 || !strings.HasSuffix(found[0].String(), want) {
		t.Error(found)
	}
}
