package lang_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

func noneIsSure(t *testing.T, c chunk, valid *plan.Valid) {
	for _, p := range valid.Warnings() {
		if p.Sure || p.Code == "not-checked" {
			t.Errorf("%s: %v\n%s", c.name, p, c.script)
		}
	}
}

// These are the scripts that TestAgreesWithOtherEngines runs in Node. None misuses a tool's promise, but
// for one that shows what filter makes of an async callback.
func TestNoFindingIsSureOfAScriptThatIsRight(t *testing.T) {
	for _, c := range slices.Concat(chunks(t, "testdata/accepted/*.js"), chunks(t, "testdata/node/*.js"),
		generate((*generator).expressions), generate((*generator).script), generate((*generator).lanes), generate((*generator).steps), generate((*generator).objects)) {
		if valid, err := compile(c.script); err == nil && !strings.Contains(c.script, ".filter(async") {
			noneIsSure(t, c, valid)
		}
	}
}

// followed are ways to give the object @ back that the checker sees through, and hidden some that it need not.
var (
	followed = []string{
		"[@][0]", "[0, @][1]", "({ p: @ }).p", "({ ...{ p: @ } }).p", "same(@)", "(await @)", "(await Promise.all([1, @]))[1]", "[@].map(x => x)[0]",
		"[@].find(x => x)", "[[@]].flat().at(-1)", "[].concat(@).pop()", "new Map([[1, @]]).get(1)", "[...new Set([@])][0]", "Object.values({ p: @ })[0]",
		"Object.entries({ p: @ })[0][1]", "[@].reduce((all, x) => [...all, x], [])[0]", "(await later(@))", "(await Promise.resolve(@).then(x => x))",
		"(null ?? @)", "((...all) => all[0])(@)", "(({ p }) => p)({ p: @ })", "Object.fromEntries([['k', @]]).k", "Object.groupBy([@], () => 'k').k[0]",
		"(await Promise.allSettled([@]))[0].value", "[@].values().next().value", "(x => { const all = []; all.push(x); return all.shift(); })(@)",
		"(x => { for (const y of [x]) return y; })(@)", "(x => { const o = {}; o[key] = x; return o[key]; })(@)",
		"new Box(@).value", "new Box(@).held", "({ p: @, get() { return this.p; } }).get()", "(x => ({ get p() { return x; } }))(@).p",
	}
	hidden = []string{
		"(x => { const s = new Setter(); s.p = x; return s.kept; })(@)", "new (class extends Box {})(@).value", "new Copy(1).like(@).value",
		"same.call(null, @)", "same.bind(null, @)()", "(await (x => new Promise(give => give(x)))(@))",
		"(x => { try { throw x; } catch (e) { return e; } })(@)", "(x => { const o = JSON.parse('{}'); o.p = x; return o.p; })(@)", "[[[@]]].flat(2)[0]",
		"[@][key.length ? 'at' : 'pop'](0)", "(x => { const all = JSON.parse('[]'); all.push(x); return all[0]; })(@)", "new Error('e', { cause: @ }).cause",
		"(x => { const all = [1]; all.unshift(x); return all[0]; })(@)",
		"(x => { let got; JSON.stringify({ p: x }, (k, v) => { if (k === 'p') got = v; return v; }); return got; })(@)",
		"(x => { const m = new WeakMap(); m.set(m, x); return m.get(m); })(@)", "(x => { const all = [1]; Object.assign(all, [x]); return all[0]; })(@)",
	}
	// Each change gives the object @ what the use after it needs.
	changes = [][2]string{
		{"@.names = 1", "@.names"}, {"@[key] = 1", "@.k"}, {"Object.assign(@, { names: 1 })", "@.names"}, {"@.name = ['a']", "@.name.map(x => x)"},
		{"@['na' + 'me'] = 1", "@.name === 1"}, {"@.name = 5", "@.name.toFixed(1)"}, {"@.list.push({ names: 1 })", "@.list.at(-1).names"},
		{"@.toString = () => 'a'", "`${@}` === 'a'"}, {"[@.names] = [1]", "@.names"}, {"@.names ??= 1", "@.names"}, {"@.list.fill('a')", "@.list[0].trim()"},
		{"@.state = 'OPEN'", "@.state === 'OPEN'"}, {"@.list[0] = 'a'", "@.list[0].trim()"}, {"Object.assign(@, JSON.parse('{\"names\": 1}'))", "@.names"},
	}
)

const aliasPrelude = `Object.groupBy ??= (items, key) => ({ [key()]: items });
class Box { #held; constructor(value) { this.value = this.#held = value; } get held() { return this.#held; } }
class Copy { constructor(value) { this.value = value; } like(x) { return new this.constructor(x); } }
class Setter { set p(x) { this.kept = x; } }
const same = x => x, later = async x => { await t.save({}); return x; }, key = String.fromCharCode(107);
const answer = await t.echo({ name: "a", state: "open", list: [{ name: "b" }] });
`

func (g *generator) alias(ways []string) string {
	text := "answer"
	for range g.IntN(4) {
		text = strings.ReplaceAll(g.pick(ways...), "@", text)
	}
	return text
}

// A script may change an answer through any alias, and the checker must not be sure of what the schema said.
func TestNoFindingIsSureOfAnAnswerThatWasChanged(t *testing.T) {
	echo := tool.Tool{Name: "t.echo", Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }}
	save := echo
	save.Name, echo.OutputSchema = "t.save", json.RawMessage(`{"type": "object", "additionalProperties": false, "properties": {
		"name": {"type": "string"}, "state": {"enum": ["open"]},
		"list": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {"name": {"type": "string"}}}}}}`)
	tools, err := tool.NewSet(echo, save)
	if err != nil {
		t.Fatal(err)
	}
	check := func(c chunk) *plan.Valid {
		_, script, _ := strings.Cut(c.script, "\n") // The first line is for Node 20.
		valid, err := lang.Compile(script, lang.Options{Tools: tools})
		if err != nil {
			t.Fatalf("%v\n%s", err, script)
		}
		return valid
	}
	for _, c := range generate(func(g *generator) string { return aliasPrelude + "return " + g.alias(followed) + ".names;" }) {
		if !slices.ContainsFunc(check(c).Warnings(), func(p plan.Problem) bool { return p.Code == "unknown-field" }) {
			t.Errorf("%s: the mistake is missed\n%s", c.name, c.script)
		}
	}
	right := generate(func(g *generator) string {
		change, ways := changes[g.IntN(len(changes))], slices.Concat(followed, hidden)
		return aliasPrelude + fmt.Sprintf("const a = %s, b = %s;\n%s;\nreturn !!(%s);", g.alias(ways), g.alias(ways),
			strings.ReplaceAll(change[0], "@", "a"), strings.ReplaceAll(change[1], "@", "b"))
	})
	for i, ran := range inNode(t, right) {
		if ran.Output != "true" {
			t.Fatalf("%s is not right in Node: %+v\n%s", right[i].name, ran, right[i].script)
		}
		noneIsSure(t, right[i], check(right[i]))
	}
}
