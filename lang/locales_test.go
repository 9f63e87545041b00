package lang_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

func TestLocaleFromDataAfterAWrite(t *testing.T) {
	nothing := func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }
	tools, err := tool.NewSet(
		tool.Tool{Name: "t.read", Hints: &tool.Hints{ReadOnly: true}, Handler: nothing},
		tool.Tool{Name: "t.send", Handler: nothing},
	)
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string][]int{
		"await t.send({});\nreturn (1).toLocaleString(input.locale)":                                                        {2},
		"for (const c of input.all) {\nconst text = new Intl.NumberFormat(c.locale).format(1);\nawait t.send({ text }) }":   {2},
		"await Promise.all(input.all.map(c =>\nt.send({ text: 'a'.localeCompare('b', c.locale) })))":                        {2},
		"const money = (n, l) => n.toLocaleString(l);\nawait t.send({});\nreturn money(1, input.locale)":                    {1},
		"const jobs = { go: c => t.send({ text: (1).toLocaleString(c.l) }) };\nfor (const c of input.all) await jobs.go(c)": {1},
		"const mine = { l: 'de', ...input };\nawait t.send({});\nreturn (1).toLocaleString(mine.l)":                         {3},
		"try { await t.send({}) } finally {\nnote((1).toLocaleString(input.locale)) }":                                      {2},

		"await t.read({});\nreturn (1).toLocaleString(input.locale)":                                                                              nil,
		"await t.send({ text: (1).toLocaleString(input.locale) })":                                                                                nil,
		"const texts = input.all.map(c => (1).toLocaleString(c.locale));\nfor (const text of texts) await t.send({ text })":                       nil,
		"const money = l => (1).toLocaleString(l), text = money(input.l);\nawait t.send({ text });\nawait t.send({ text })":                       nil,
		"for (const l of ['de', 'hi-IN'])\nawait t.send({ text: (1).toLocaleString(l) })":                                                         nil,
		"const rows = [{ l: 'de' }, { l: 'fr' }];\nawait t.send({});\nreturn (1).toLocaleString(rows.filter(r => r.l != input.l).find(r => r).l)": nil,
		"const base = { l: 'de' }, mine = { ...base, n: 1 };\nawait t.send({});\nreturn (1).toLocaleString(mine.l)":                               nil,
		"const by = { a: 'de', b: 'fr' };\nfor (const [, l] of Object.entries(by))\nawait t.send({ text: (1).toLocaleString(l) })":                nil,
		"if (input.a) { await t.send({}); note('a') }\nelse { await t.read({}); note((1).toLocaleString(input.locale)) }\n0":                      nil,
	} {
		valid, err := lang.Compile(script, lang.Options{Tools: tools})
		if err != nil {
			t.Fatal(script, err)
		}
		if got := lateLocales(valid); !slices.Equal(got, want) {
			t.Errorf("warnings on lines %v, want %v:\n%s", got, want, script)
		}
		// A plan alone does not say which locales were traced to literals, so it may draw more.
		alone, err := plan.Validate(valid.Plan(), plan.Environment{Tools: tools})
		if err != nil || len(lateLocales(alone)) < len(want) {
			t.Errorf("the plan alone draws too few warnings, or %v:\n%s", err, script)
		}
	}
}

func lateLocales(valid *plan.Valid) (lines []int) {
	for _, p := range valid.Warnings() {
		if p.Code == "late-locale" {
			lines = append(lines, p.Line)
		}
	}
	return lines
}
