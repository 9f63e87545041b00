package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan/tool"
)

func echo(_ context.Context, call tool.Call) (json.RawMessage, error) { return call.Args, nil }

func setOf(t testing.TB, tools ...tool.Tool) *tool.Set {
	t.Helper()
	for i := range tools {
		tools[i].Handler = echo
	}
	set, err := tool.NewSet(tools...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func named(t testing.TB, names ...string) *tool.Set {
	t.Helper()
	tools := make([]tool.Tool, len(names))
	for i, name := range names {
		tools[i].Name = name
	}
	return setOf(t, tools...)
}

func TestResolve(t *testing.T) {
	names := []string{
		"t.find-page", "t.v2.find", "t.delete", "t.3d_view", "t.a-b", "t.a.b", "t.a_b", "t.x-y", "t.x y",
		"Sales DB (EU).run-query", "地図.find", "1vault.get", "default.get", "Math.max", "add", "crm.*", "crm.get-deal",
	}
	cases := map[string]string{ // a path, with "/" between its parts
		"t/find-page": "t.find-page", "t/find_page": "t.find-page",
		"t/v2/find": "t.v2.find", "t/v2.find": "t.v2.find", "t/v2_find": "t.v2.find",
		"t/delete": "t.delete", "t/delete_": "t.delete",
		"t/3d_view": "t.3d_view", "t/_3d_view": "t.3d_view",
		"t/a_b": "t.a_b", "t/a-b": "t.a-b", "t/a.b": "t.a.b",
		"t/x_y": "", "t/x y": "t.x y", "t/findPage": "", "t": "",
		"Sales_DB_EU/run_query": "Sales DB (EU).run-query", "Sales DB (EU)/run-query": "Sales DB (EU).run-query",
		"地図/find": "地図.find", "_1vault/get": "1vault.get", "default_/get": "default.get",
		"Math_/max": "Math.max", "Math/max": "Math.max", "add": "add",
		"crm/any/depth": "crm.any.depth", "crm/get_deal": "crm.get-deal", "crm": "",
	}
	for range 2 {
		set := named(t, names...)
		for path, want := range cases {
			if got, ok := set.Resolve(strings.Split(path, "/")...); got != want || ok != (want != "") {
				t.Errorf("Resolve(%s) = %q, %t; want %q", path, got, ok, want)
			}
			if spelling := strings.ReplaceAll(path, "/", "."); want != "" && !slices.Contains(set.Spellings(want), spelling) {
				t.Errorf("Spellings(%q) = %q, which lacks %q", want, set.Spellings(want), spelling)
			}
		}
		slices.Reverse(names)
	}
}

func TestNamespaces(t *testing.T) {
	set := named(t, "Math.max", "t.v2.find", "crm.*", "a-b.x", "a b.x", "a_b.x", "!!.x", "??.x")
	for path, want := range map[string]bool{"t": true, "t/v2": true, "t/v2/find": false, "crm/x": true, "Math": true, "nope": false} {
		if got := set.IsNamespace(strings.Split(path, "/")...); got != want {
			t.Errorf("IsNamespace(%s) = %t", path, got)
		}
	}
	if set.IsGlobal("Math") || !set.IsGlobal("Math_") || !set.IsGlobal("t") {
		t.Error("a namespace must stand alone only where JavaScript has no such name")
	}
	for _, each := range set.All() {
		written := set.ScriptName(each.Name)
		root, _, _ := strings.Cut(written, ".")
		if back, _ := set.Resolve(written); back != each.Name || !set.IsGlobal(root) {
			t.Errorf("%s is written %s, which resolves to %q", each.Name, written, back)
		}
	}
	if got := set.ScriptName("a_b.x"); got != "a_b.x" {
		t.Errorf("the real a_b is written %s", got)
	}
}

func TestNamespaceOfAServerThatIsDownIsKept(t *testing.T) {
	both := named(t, "a-b.x", "a b.x")
	one := named(t, "a-b.x").WithOutages(map[string]string{"a b": "no answer"})
	if got, want := one.ScriptName("a-b.x"), both.ScriptName("a-b.x"); got != want {
		t.Errorf("written %s while the other is down, and %s otherwise", got, want)
	}
	if got, want := one.Hint(both.ScriptName("a b.x")), `the server "a b" is unavailable: no answer`; got != want {
		t.Errorf("hint %q, want %q", got, want)
	}
}

func TestHint(t *testing.T) {
	set := named(t, "crm.add_note", "crm.list-deals", "github.listIssues", "mail.send", "mail.unlock", "mail.csv_to_json", "t.a-b", "t.a_b")
	for name, want := range map[string]string{
		"crm.addNote":       "did you mean crm.add_note?",
		"crm.note_add":      "did you mean crm.add_note?",
		"crm.listDeals":     "did you mean crm.list_deals?",
		"githb.listIssues":  "did you mean github.listIssues?",
		"listIssues":        "did you mean github.listIssues?",
		"github_listIssues": "did you mean github.listIssues?",
		"mail.sendMessage":  "there is mail.send, which may mean something else",
		"mail.sned":         "did you mean mail.send?",
		"mail.lock":         "mail has mail.csv_to_json, mail.send, mail.unlock",
		"mail.relock":       "there is mail.unlock, which may mean something else",
		"mail.json_to_csv":  "there is mail.csv_to_json, which may mean something else",
		"staging.add_note":  "there is crm.add_note, which may mean something else",
		"crm.explode":       "crm has crm.add_note, crm.list_deals",
		"github.send":       "github has github.listIssues; there is mail.send, which may mean something else",
		"weather.forecast":  "tools are under crm, github, mail, t",
	} {
		if got := set.Hint(name); got != want {
			t.Errorf("Hint(%s) = %q, want %q", name, got, want)
		}
	}
	if got := set.ScriptName("t.a-b"); got != `t["a-b"]` {
		t.Errorf("a name whose cleaned form is taken is written %s", got)
	}
}

func TestNilSetIsEmpty(t *testing.T) {
	var set *tool.Set
	_, found := set.Lookup("a.b")
	if found || set.Len() != 0 || set.IsNamespace("a") || set.IsGlobal("a") || set.Check("a.b", nil) != nil ||
		set.Card("a.b") != "" || set.Search("a", 1) != nil || set.Hint("a") != "no tools are mounted" {
		t.Error("a nil set holds something")
	}
	if grown, err := set.With(tool.Tool{Name: "a.b", Handler: echo}); err != nil || grown.Len() != 1 {
		t.Errorf("With: %v", err)
	}
}

func TestNewSetRefuses(t *testing.T) {
	for want, tools := range map[string][]tool.Tool{
		"must not be empty": {{Name: "$sleep", Handler: echo}},
		"two tools":         {{Name: "a.b", Handler: echo}, {Name: "a.b", Handler: echo}},
		"no handler":        {{Name: "a.b"}},
		"not JSON":          {{Name: "a.b", Handler: echo, InputSchema: []byte("{")}},
	} {
		if _, err := tool.NewSet(tools...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDigest(t *testing.T) {
	base := tool.Tool{Name: "a.b", InputSchema: []byte(`{"type":"object","required":["x"]}`), Hints: &tool.Hints{}}
	same := base
	same.InputSchema = []byte(`{ "required": ["x"], "type": "object" }`)
	if base.Digest() != same.Digest() {
		t.Error("the layout of a schema changes the digest")
	}
	for what, change := range map[string]func(*tool.Tool){
		"description": func(t *tool.Tool) { t.Description = "new" },
		"schema":      func(t *tool.Tool) { t.InputSchema = []byte(`{"type":"object"}`) },
		"hints":       func(t *tool.Tool) { t.Hints = &tool.Hints{Destructive: true} },
		"no hints":    func(t *tool.Tool) { t.Hints = nil },
	} {
		other := base
		if change(&other); other.Digest() == base.Digest() {
			t.Errorf("%s does not change the digest", what)
		}
	}
}

func TestSearch(t *testing.T) {
	tools := []tool.Tool{
		{Name: "github.listIssues", Description: "List a repository's open issues"},
		{Name: "github.closeIssue", Description: "Close one"},
		{Name: "files.read_text_file", Description: "Read the contents of a file"},
		{Name: "files.list_directory", Description: "List the entries, such as each file, of a folder"},
		{Name: "web.getHTTPHeaders"},
		{Name: "web.shortenURLs"},
		{Name: "mail.send", InputSchema: []byte(`{"properties":{"recipient":{}}}`)},
		{Name: "地図.find", Description: "住所を検索する"},
	}
	for i := range 5000 {
		tools = append(tools, tool.Tool{Name: fmt.Sprintf("bulk.op%d", i), Description: "List or read some record"})
	}
	set := setOf(t, tools...)
	for query, want := range map[string]string{
		"closing issues": "github.closeIssue", "list_issues": "github.listIssues", "readFile": "files.read_text_file",
		"directories": "files.list_directory", "dir": "files.list_directory", "http header": "web.getHTTPHeaders",
		"url": "web.shortenURLs", "recipient": "mail.send", "住所": "地図.find", "bulk.op77": "bulk.op77", "": "bulk.op0",
	} {
		if found := set.Search(query, 1); len(found) != 1 || found[0].Name != want {
			t.Errorf("Search(%q) = %v, want %s", query, found, want)
		}
	}
	if found := set.Search("zebra", 0); len(found) > 0 {
		t.Errorf("a word that no tool has finds %s", found[0].Name)
	}
}
