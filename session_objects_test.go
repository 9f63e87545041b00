package callplan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/state"
)

const splitUsers = `const all = [{id: 1}, {id: 2}, {id: 3}], some = all.slice(1);`

// A console is a session in which to run scripts.
type console struct {
	t *testing.T
	e *callplan.Engine
}

func newConsole(t *testing.T, config callplan.Config) console {
	if config.Policy.Rules == nil {
		config.Policy = allow("*")
	}
	return console{t, newWorld().engine(t, config)}
}

func (c console) run(script string) *callplan.Result { return c.mend("", script) }

func (c console) mend(run, script string) *callplan.Result {
	c.t.Helper()
	return must(c.e.Run(c.t.Context(), script, callplan.Options{Session: "s", Mend: run}))(c.t)
}

func (c console) release(paused *callplan.Result) *callplan.Result {
	c.t.Helper()
	return must(c.e.Answer(c.t.Context(), paused.Run, state.Answer{Key: paused.Questions[0].Key, Choice: state.Supply}))(c.t)
}

// want checks that a script gives the output, with no finding or warning.
func (c console) want(script, output string) {
	c.t.Helper()
	result := c.run(script)
	equal(c.t, []any{string(result.Output), result.Error, trailOf(result), len(result.Warnings)}, []any{output, (*state.Failure)(nil), "", 0})
}

func trailOf(result *callplan.Result) (text string) {
	for _, remark := range result.Trail {
		text += remark.Text + "\n"
	}
	return text
}

func TestVariablesOfASessionKeepSharingObjects(t *testing.T) {
	for name, c := range map[string]struct {
		scripts []string
		want    string
	}{
		"a search":                     {[]string{splitUsers, `return all.filter(x => !some.includes(x))`}, `[{"id":1}]`},
		"a change through the other":   {[]string{splitUsers, `for (const x of some) x.sent = true`, `return all.filter(x => !x.sent)`}, `[{"id":1}]`},
		"a change in the same script":  {[]string{splitUsers, `some[0].sent = "yes"; return all[1].sent.length`}, `3`},
		"one that is taken out first":  {[]string{splitUsers, `some.pop().id = 0`, `return [all[2].id, some.length]`}, `[0,1]`},
		"one that is put out of reach": {[]string{`let a = [{}], b = [a[0]]`, `a[0].n = {}; a = null`, `b[0].n.m = 1`, `return b`}, `[{"n":{"m":1}}]`},
		"a part that is named later":   {[]string{splitUsers, `const last = all.at(-1)`, `last.id = 9`, `return some[1].id`}, `9`},
		"two names":                    {[]string{`const a = [], b = a`, `a.push(1)`, `return b`}, `[1]`},
		"equal values":                 {[]string{`const a = [], b = []`, `a.push(1)`, `return b`}, `[]`},
		"the same script again":        {[]string{`const a = [{}]`, `const b = a[0]`, `const a = [{}]`, `b.n = 1`, `return a`}, `[{}]`},
		"a name that is used again":    {[]string{splitUsers, `some[0].id = 0; const all = 5`, `return [all, some[0]]`}, `[5,{"id":0}]`},
		"a name that a helper takes":   {[]string{splitUsers, `some[0].id = 0; function all() { return 5 } all()`, `return all()`}, `5`},
		"a Set and a Map": {[]string{splitUsers + `const seen = new Set(some), rank = new Map([[all[0], 7]])`, `all.forEach(x => x.id *= 2)`,
			`return [all.filter(x => seen.has(x)), rank.get(all[0]), [...rank.keys()]]`}, `[[{"id":4},{"id":6}],7,[{"id":2}]]`},
		"a cycle": {[]string{`const a = {}, b = {a}; a.b = b; 0`, `b.n = 1`, `return [a.b.n, a.b.a === a, a.b === b]`}, `[1,true,true]`},
		"a date and a pattern": {[]string{`const d = new Date(0), re = /a/g, both = {d, re}`, `d.setTime(5); re.test("aa")`,
			`return [+both.d, both.re.lastIndex]`}, `[5,1]`},
		"a frozen object":  {[]string{`const o = {}, list = [o]`, `Object.freeze(o)`, `return Object.isFrozen(list[0])`}, `true`},
		"a part of bytes":  {[]string{`const b = Buffer.from("abc"), part = b.subarray(1)`, `part[0] = 88`, `b[2] = 89`, `return [b + "", part + ""]`}, `["aXY","XY"]`},
		"all of the bytes": {[]string{`const a = new Uint8Array(2), b = new Uint8Array(a.buffer)`, `a[0] = 1`, `return [b[0], a.buffer === b.buffer]`}, `[1,true]`},
		"a URL's query":    {[]string{`const u = new URL("https://a.test/?x=1"), q = u.searchParams`, `q.set("x", "2")`, `return u.href`}, `"https://a.test/?x=2"`},
		"through a helper": {[]string{splitUsers + `const mark = () => { some[0].id = 0 }`, `mark()`, `return all[1]`}, `{"id":0}`},
		"in lanes": {[]string{splitUsers, `await Promise.all(some.map(async x => { await kv.set({key: "k" + x.id}); x.sent = 1 }))`,
			`return all.map(x => x.sent ?? 0)`}, `[0,1,1]`},
	} {
		t.Run(name, func(t *testing.T) {
			console, last := newConsole(t, callplan.Config{}), len(c.scripts)-1
			for _, script := range c.scripts[:last] {
				equal(t, trailOf(is(t, callplan.Done)(console.run(script), nil)), "")
			}
			console.want(c.scripts[last], c.want)
		})
	}
}

func TestAFailedRunAndItsMendsChangeSharedObjectsOnce(t *testing.T) {
	const count = `for (const x of %s) { await kv.set({key: "k" + x.id}); x.n = (x.n ?? 0) + 1; %s }`
	const counts = `return [all, some].map(list => list.map(x => x.n ?? 0))`
	for name, c := range map[string]struct{ mend, want string }{
		"the same variable":     {fmt.Sprintf(count, "some", ""), "[[0,1,1],[1,1]]"},
		"the other variable":    {fmt.Sprintf(count, "all", ""), "[[1,1,1],[1,1]]"},
		"another change":        {`const out = []; out.push(some.length); await kv.set({key: "k2"}); out.pop()`, "[[0,0,0],[0,0]]"},
		"both of the variables": {fmt.Sprintf(count, "all.filter(x => some.includes(x))", ""), "[[0,1,1],[1,1]]"},
	} {
		t.Run(name, func(t *testing.T) {
			console := newConsole(t, callplan.Config{})
			console.run(splitUsers)
			failing := fmt.Sprintf(count, "some", "null.x")
			failed := console.mend(console.run(failing).Run, failing)
			console.want(counts, "[[0,1,0],[1,0]]")
			equal(t, trailOf(is(t, callplan.Done)(console.mend(failed.Run, c.mend), nil)), "")
			console.want(counts, c.want)
		})
	}
}

func TestSharedObjectsOfARunThatPaused(t *testing.T) {
	const pause, apart = `await waitForEvent("go");`, "no longer share objects with this run's variables, and a change to one does not show in the other: "
	for name, c := range map[string]struct{ paused, meanwhile, warning, last, want string }{
		"a variable is made meanwhile": {pause + `some[0].id = 0`, `const one = all[1]`, "", `return [one.id, all[1].id]`, "[0,0]"},
		"another is only read":         {pause + `some[0].id = 0`, `const out = []; out.push(some.length)`, "", `return all[1].id`, "0"},
		"another object is changed":    {pause + `some[0].id = 0`, `all[0].id = 7`, "", `return all.map(x => x.id)`, "[7,0,3]"},
		"it only reads":                {pause + `return some.length`, `all[1].id = 7`, "", `return some[0].id`, "7"},
		"an unread one is made to share": {`const out = [];` + pause + `out.push(other); some[0].id = 0`, `other = all[1]`, "",
			`return other.id`, "0"},
		"both change one object": {pause + `some[0].id = 0`, `all[1].id = 7`, apart + "all", `return [some[0].id, all[1].id]`, "[0,7]"},
		"it names an old object": {pause + `const one = some[0], two = [one]`, `all[1].id = 7`, apart + "all, some",
			`one.n = 1; return [one.id, two[0].n, some[0]]`, `[2,1,{"id":7}]`},
	} {
		t.Run(name, func(t *testing.T) {
			console := newConsole(t, callplan.Config{})
			console.run(splitUsers + `let other = 1`)
			paused := console.run(c.paused)
			console.run(c.meanwhile)
			trail := trailOf(console.release(paused))
			contains(t, trail, c.warning)
			equal(t, trail == "", c.warning == "")
			console.want(c.last, c.want)
		})
	}
}

func TestAVariableThatCannotFollowAChangeIsKeptAndNamed(t *testing.T) {
	for name, c := range map[string]struct{ first, change, why string }{
		"a function": {splitUsers, `some[0].id = () => 1`, "all could not be kept: it holds a value of the type Function"},
		"too large":  {splitUsers + `all[0].text = "x".repeat(6 << 20)`, `some[0].id = "y".repeat(6 << 20)`, "all could not be kept: one variable may take only 10 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			console := newConsole(t, callplan.Config{})
			console.run(c.first)
			contains(t, trailOf(console.run(c.change)), c.why, "does not show in the other: all\n")
			console.want(`return all.map(x => x.id)`, "[1,2,3]")
		})
	}
}

func TestACutResultStaysAsItWasReturned(t *testing.T) {
	console := newConsole(t, callplan.Config{Limits: state.Limits{ReplyCharacters: 2000}})
	result := console.run(`const rows = Array.from({length: 400}, () => ({n: 1})); return rows.slice(1)`)
	_, after, _ := strings.Cut(console.e.Model("s").Reply(t.Context(), result).Text, "result_")
	console.run(`rows[1].n = 2`)
	console.want(`return result_`+after[:6]+`[0].n`, "1")
}

func TestAnAnswerThatIsPutInASharedObjectIsASourceOfEachVariable(t *testing.T) {
	const put, send = `some[0].to = await kv.get({key: "a"});`, `await kv.set({key: "b", value: all[1].to})`
	for name, c := range map[string]struct {
		scripts []string
		want    callplan.Status
	}{
		"in one script":         {[]string{splitUsers, put + send}, callplan.Suspended},
		"in the next":           {[]string{splitUsers, put, send}, callplan.Suspended},
		"they share no objects": {[]string{`const some = [{}], all = [0, {to: "a"}]`, put + send}, callplan.Done},
	} {
		t.Run(name, func(t *testing.T) {
			console := newConsole(t, callplan.Config{Policy: approve.Policy{Rules: []approve.Rule{
				{Tool: "kv.set", When: `"kv.get" in sources.value`, Then: approve.Ask}, {Tool: "*", Then: approve.Allow},
			}}})
			var last *callplan.Result
			for _, script := range c.scripts {
				last = console.run(script)
			}
			equal(t, last.Status, c.want)
		})
	}
}

func TestARecordWithSharedObjectsIsOfVersion2(t *testing.T) {
	console := newConsole(t, callplan.Config{})
	console.run(splitUsers + `const other = []`)
	for script, want := range map[string]int{`return [all, some]`: 2, `return [all, other]`: 1} {
		equal(t, must(console.e.Export(t.Context(), console.run(script).Run))(t).Version, want)
	}
}

// Statements give the same objects whether each is a script of a session, or all are one script. Some fail once and are mended.
func TestASessionIsLikeOneScript(t *testing.T) {
	const start = `let a = [{n: 0}, {n: 1}], b = [a[1]], c = [{n: 2}], d = c;`
	const describe = `const ids = new Map(), show = x => typeof x != "object" ? x : ids.has(x) ? "#" + ids.get(x) :
		(ids.set(x, ids.size), Object.entries(x).map(([k, v]) => [k, show(v)])); return show([a, b, c, d])`
	statements := []string{
		"X = Y", "X = Y.slice()", "X = [...Y, {n: 5}]", "X = [Y[0]]", "X = Y.map(o => ({...o}))", "X.push(Y.at(-1))", "X.reverse()", "X[0].n++",
		"X.at(-1).link = Y[0]", "X[0].list = Y", "X[0].link = {n: 9}", "X.push(X[0].link ?? {n: 3})", "X.unshift({n: 4}); X.pop().n += 10", "delete X[0].link",
	}
	for seed := range uint64(60) {
		random, console, whole := rand.New(rand.NewPCG(seed, 0)), newConsole(t, callplan.Config{}), start
		console.run(start)
		for range 12 {
			name := func() string { return string(rune('a' + random.IntN(4))) }
			statement := strings.NewReplacer("X", name(), "Y", name()).Replace(statements[random.IntN(len(statements))]) + ";"
			if whole += statement; random.IntN(4) == 0 {
				console.mend(console.run(statement+statement+"null.x").Run, statement)
			} else {
				console.run(statement)
			}
		}
		if got, want := console.run(describe), newConsole(t, callplan.Config{}).run(whole+describe); string(got.Output) != string(want.Output) || want.Status != callplan.Done {
			t.Fatalf("seed %d: %s\ngives %s\nnot   %s", seed, whole, got.Output, want.Output)
		}
	}
}
