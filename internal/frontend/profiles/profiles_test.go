package profiles

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/tool"
)

// listedServers mounts each tool list of testdata under the name "my box". answer stands in for the server.
func listedServers(t *testing.T, answer func(name string, args json.RawMessage) any) map[string]*tool.Set {
	data, err := os.ReadFile("testdata/servers.txt")
	if err != nil {
		t.Fatal(err)
	}
	sets := map[string]*tool.Set{}
	for _, block := range strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n")[1:] {
		lines := strings.Split(block, "\n")
		file, own, _ := strings.Cut(lines[0], " ")
		var tools []tool.Tool
		for _, line := range lines[1:] {
			fields, properties := strings.Split(line, "|"), map[string]struct{}{}
			for name := range strings.FieldsSeq(fields[2]) {
				properties[name] = struct{}{}
			}
			name := strings.TrimSpace(fields[0])
			listed := tool.Tool{Name: "my box." + name, Server: "my box", ServerID: "1", ServerInfo: &tool.ServerInfo{Name: own}}
			listed.InputSchema, _ = json.Marshal(map[string]any{"type": "object", "properties": properties})
			listed.Handler = func(_ context.Context, call tool.Call) (json.RawMessage, error) {
				return json.Marshal(answer(name, call.Args))
			}
			if hints := strings.TrimSpace(fields[1]); hints != "" {
				listed.Hints = &tool.Hints{ReadOnly: strings.Contains(hints, "read"), OpenWorld: strings.Contains(hints, "open")}
			}
			tools = append(tools, listed)
		}
		if sets[file], err = tool.NewSet(tools...); err != nil {
			t.Fatal(err)
		}
	}
	return sets
}

func trusted(set *tool.Set) *tool.Set {
	match := Recognise(set)
	return match.Declare(match.Hint(set, true))
}

func TestEveryProfileFitsItsServer(t *testing.T) {
	seen := map[*profile]bool{}
	for file, listed := range listedServers(t, nil) {
		p, set := Recognise(listed)["my box"], trusted(listed)
		if p == nil || seen[p] {
			t.Fatalf("%s is not recognised, or is taken for another", file)
		}
		seen[p] = true
		names := slices.Collect(maps.Keys(p.Tools))
		for _, group := range p.Hints {
			names = append(names, group.Tools...)
		}
		for _, name := range names {
			var d declaration
			if data := p.Tools[name]; data != nil && jsontree.DecodeStrictly(data, &d) != nil {
				t.Errorf("%s: %s does not decode", file, name)
			}
			if got, ok := set.Lookup("my box." + name); !ok || (got.Preview == nil) != (d.Preview == nil) || (got.Undo == nil) != (d.Undo == nil) {
				t.Errorf("%s: %s is missing, or lacks a declaration", file, name)
			}
		}
		engine, err := callplan.New(callplan.Config{Tools: set})
		if err != nil || len(engine.Warnings()) > 0 {
			t.Errorf("%s: %v %s", file, err, engine.Warnings())
		}
	}
	if len(seen) != len(all()) {
		t.Errorf("%d of %d profiles have a tool list", len(seen), len(all()))
	}
}

func TestOnlyTrustLoosensTheGate(t *testing.T) {
	for file, listed := range listedServers(t, nil) {
		for _, got := range Recognise(listed).Hint(listed, false).All() {
			was, _ := listed.Lookup(got.Name)
			want := was.EffectiveHints()
			want.Untrusted = want.Untrusted || got.EffectiveHints().Untrusted
			if got.EffectiveHints() != want || file == "playwright" && !approve.Taints(&got) {
				t.Errorf("%s: %s has %+v", file, got.Name, got.Hints)
			}
		}
	}
}

func TestANameAloneIsNotEnough(t *testing.T) {
	servers := listedServers(t, nil)
	renamed, partial := servers["filesystem"].All(), servers["filesystem"].All()[:2]
	for i := range renamed {
		renamed[i].ServerInfo = &tool.ServerInfo{Name: "another"}
	}
	for _, tools := range [][]tool.Tool{renamed, partial} {
		if set, _ := tool.NewSet(tools...); len(Recognise(set)) > 0 {
			t.Errorf("recognised %s with %d tools", tools[0].ServerInfo.Name, len(tools))
		}
	}
}

// These servers need Python or an account, so their reads are played back: one answer before the write,
// and one after it.
func TestInverses(t *testing.T) {
	for _, c := range []struct{ server, call, before, after, inverse string }{
		{
			"git", `git_checkout({repo_path: "/r", branch_name: "fix"})`, `"Repository status:\nOn branch main\n"`, `"Repository status:\nOn branch fix\n"`,
			`{"repo_path":"/r","branch_name":"main"}`,
		},
		{"git", `git_checkout({repo_path: "/r", branch_name: "a.txt"})`, `"On branch main"`, `"On branch main"`, ""},
		{
			"github-npm", `update_issue({owner: "o", repo: "r", issue_number: 1, body: "new"})`, `{"title":"t","body":null}`, `{"title":"t","body":"new"}`,
			`{"owner":"o","repo":"r","issue_number":1,"body":""}`,
		},
		{"github-npm", `update_issue({owner: "o", repo: "r", issue_number: 1, body: "new"})`, `{"title":"t"}`, `{"title":"t","body":"theirs"}`, ""},
		{
			"github-npm", `create_or_update_file({owner: "o", repo: "r", branch: "b", path: "p", content: "new", message: "m"})`,
			`{"size":3,"content":"old","sha":"1"}`, `{"size":3,"content":"new","sha":"2"}`,
			`{"owner":"o","repo":"r","path":"p","branch":"b","content":"old","sha":"2","message":"Restore p"}`,
		},
	} {
		var writes []string
		set := trusted(listedServers(t, func(name string, args json.RawMessage) any {
			if strings.HasPrefix(c.call, name+"(") {
				writes = append(writes, string(args))
			} else if len(writes) == 0 {
				return json.RawMessage(c.before)
			}
			return json.RawMessage(c.after)
		})[c.server])
		engine, _ := callplan.New(callplan.Config{Tools: set})
		run, err := engine.Run(t.Context(), `await tools["my box"].`+c.call, callplan.Options{Yes: true})
		if err != nil || run.Err() != nil {
			t.Fatal(c.call, err, run.Err())
		}
		undo, err := engine.Undo(t.Context(), run.Run, callplan.UndoOptions{Yes: true})
		if got := strings.Join(writes[1:], ""); err != nil || got != c.inverse {
			t.Errorf("%s was undone by %s: %v %+v", c.call, got, err, undo.Changes)
		}
	}
}
