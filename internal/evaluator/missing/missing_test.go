package missing_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/tool"
)

// firstRead gives a script's first read of a field. The answer of t.get has only id, items and more.
func firstRead(t *testing.T, script, field string) (*missing.Script, missing.Read) {
	set, err := tool.NewSet(tool.Tool{Name: "t.get", Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }})
	if err != nil {
		t.Fatal(err)
	}
	valid, err := lang.Compile(script, lang.Options{Tools: set})
	if err != nil {
		t.Fatal(err)
	}
	read := missing.Read{Lacks: func(name string) bool { return name != "id" && name != "items" && name != "more" }}
	if _, found := graph.Of(valid).Root.Find(func(n tree.Node) bool {
		read.Member, _ = n.(*tree.Member)
		return read.Member != nil && read.Name == field
	}); !found {
		t.Fatal("it does not read", field, script)
	}
	return missing.In(graph.Of(valid)), read
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		field, script string
		want          missing.Judgement
	}{
		{"ok", `if (r.ok) return 1`, missing.Failure},
		{"ok", `return {sent: r.ok === true}`, missing.Failure},
		{"ok", `return r.ok ?? false`, missing.Failure},
		{"ok", `return Boolean(r.ok)`, missing.Failure},
		{"ok", `if (r.ok || r.success) return 1`, missing.Failure},
		{"ok", `if (!r.ok || !r.id) return 1`, missing.Failure},
		{"ok", `const {ok} = r, failed = !ok; if (failed) return 1`, missing.Failure},
		{"ok", `let done = false; while (!done) done = (await t.get({})).ok`, missing.Failure},
		{"ok", `return [r].filter(x => x.ok)`, missing.Failure},
		{"status", `if (r.status >= 200 && r.status < 300) return 1`, missing.Failure},
		{"status", `if (r.status != "OK") return 1`, missing.Failure},
		{"ok", `return {ok: r.ok}`, missing.PassedOn},
		{"ok", `if (r.ok === false) return 1`, missing.Unmoved},
		{"ok", `if (r.ok || r.id) return 1`, missing.Unmoved},
		{"ok", `if (r.ok != null && !r.ok) return 1`, missing.Unmoved},
		{"ok", `if (typeof r.ok === "boolean") { if (!r.ok) return 1 }`, missing.Unmoved},
		{"ok", `const {ok = true} = r; if (!ok) return 1`, missing.Unmoved},
		{"ok", `return r && r.ok ? r.items : r`, missing.Unmoved},
		{"status", `if (r.status) { if (r.status !== 200) return 1 }`, missing.Unmoved},
		{"status", `if (r.status < 200 || r.status >= 300) return 1`, missing.Unmoved},
		{"status", `if (r.status === "open") return 1`, missing.Unmoved},
		{"ok", `if (!r.ok) throw 1; if (!r.id) throw 2`, missing.Failure},
		{"ok", `if (r.ok) return 1; if (r.id) return 1`, missing.Unmoved},
		{"ok", `if (!r.id) { if (!r.ok) throw 1 }`, missing.Unmoved},
		{"ok", `return r.ok ? r.data.id : r.id`, missing.Unmoved},
		{"ok", `if (r.id) return 1; if (!r.ok) throw 1`, missing.Unmoved},
		{"ok", `if (r.error) { if (!r.ok) throw 1 }`, missing.Unmoved},
		{"urgent", `if (r.urgent) return 1`, missing.Unmoved},
	} {
		script, read := firstRead(t, "const r = await t.get({});"+c.script, c.field)
		if got := script.Judge(read, "t.get"); got != c.want {
			t.Errorf("%s: got %d, want %d", c.script, got, c.want)
		}
	}
}

func TestCourse(t *testing.T) {
	const get = "const p = await t.get({at});"
	for script, want := range map[string]missing.Course{
		`do {` + get + `at = p.next } while (at)`:                                                    missing.Stops,
		`while (true) {` + get + `if (!p.next || !p.more) break }`:                                   missing.Stops,
		`while (true) {` + get + `if (p.next?.cursor) at = p.id; else return 1 }`:                    missing.Stops,
		`for (at of [1, 2]) {` + get + `if (!(at < p.next)) break }`:                                 missing.Stops,
		`async function f(at) {` + get + `return p.next ? f(p.id) : 1 } await f()`:                   missing.Stops,
		`for (let i = 0; i < 3; i++) {` + get + `if (!p.next) break }`:                               missing.Stops,
		`while (true) {` + get + `if (p.more) continue; if (!p.next) break }`:                        missing.Unharmed,
		`while (true) {` + get + `let n = p.id; if (!n) n = p.next; if (!n) break }`:                 missing.Unharmed,
		`let n = 9; while (n > 1) {` + get + `if (p.next) n = p.next; if (!p.more) break }`:          missing.Unharmed,
		`for (let n = 1; ; n++) { const p = await t.get({at, n}); at = p.next; if (!p.more) break }`: missing.Unharmed,
		`while (true) {` + get + `if (p.next) break }`:                                               missing.Repeats,
		`while (true) {` + get + `at = p.next; if (!p.more) break }`:                                 missing.Repeats,
		`while (true) {` + get + `at += p.next; if (!p.more) break }`:                                missing.Repeats,
		get + `if (p.next) return "more"`:                                                            missing.SeesNoMore,
		get + `return p.next === false`:                                                              missing.Unharmed,
		get + `return p.next ? p.next : p.id`:                                                        missing.Unharmed,
		`do {` + get + `at = p.next ?? p.id } while (at)`:                                            missing.Unharmed,
		`while (true) {` + get + `if (p.next || !p.items.length) break }`:                            missing.Unharmed,
		`while (true) {` + get + `if (!p.next && !p.more) break }`:                                   missing.Unharmed,
		`while (true) {` + get + `if (!p.next) continue; if (!p.more) break }`:                       missing.Repeats,
		`do {` + get + `at = p.next; if (!at) at = p.id } while (at)`:                                missing.Unharmed,
	} {
		links, read := firstRead(t, "let at;"+script, "next")
		if got := links.Course(read, "t.get"); got != want {
			t.Errorf("%s: got %d, want %d", script, got, want)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	terms := func(term string) string { return strings.Repeat(term+" || ", 30) + term }
	script, read := firstRead(t, "const r = await t.get({}), a = "+terms("r.ok")+", b = "+terms("a")+", c = "+terms("b")+"; if ("+terms("c")+") return 1", "ok")
	if got := script.Judge(read, "t.get"); got != missing.Unmoved { // Nothing is known, once the work has run out.
		t.Error(got)
	}
}
