package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan/tool"
)

// planLiteral reads a string as the arguments of a plan do.
func planLiteral(text string) (string, bool) {
	if strings.HasPrefix(text, "==") {
		return text[1:], true
	}
	return text, !strings.HasPrefix(text, "=")
}

func withSchema(t testing.TB, schema string) *tool.Set {
	return setOf(t, tool.Tool{Name: "t.x", InputSchema: []byte(schema)})
}

func TestMismatchMessages(t *testing.T) {
	set := withSchema(t, `{"type":"object","additionalProperties":false,"required":["repo"],"properties":{
		"repo":{"type":"string"}, "state":{"enum":["open","=x"]}, "perPage":{"type":"integer","maximum":6},
		"sum_cents":{"type":"integer","description":"In cents."}, "exclude":{},
		"price":{"multipleOf":0.01}, "id":{"maximum":9007199254740995},
		"to":{"type":"array","items":{"anyOf":[{"type":"null"},{"type":"object","required":["name"]}]}}}}`)
	for args, want := range map[string]string{
		`{"repo":"a","price":19.99,"id":9007199254740995}`: "",
		`{"repo":"=r","state":"==x","perPage":"=n"}`:       "",
		`"=all"`:                                         "",
		`{}`:                                             "the required argument repo is missing (add repo: string)",
		`{"repo":1}`:                                     "the argument repo must be a string, not 1 (pass string)",
		`{"repo":"=r","state":"shut"}`:                   `the argument state must be one of "open", "=x", not "shut" (pass "open" | "=x", if one of those is what is meant)`,
		`{"repo":"=r","per_page":"=n"}`:                  "the tool takes no argument per_page (did you mean perPage?)",
		`{"repo":"a","perPage":7}`:                       "the argument perPage must be at most 6, not 7 (pass a number in that range, if that still does what is meant; if it says how much to get, get the rest in further calls)",
		`{"repo":"a","id":9007199254740996}`:             "the argument id must be at most 9007199254740995, not 9007199254740996 (pass a number in that range, if that still does what is meant; if it says how much to get, get the rest in further calls)",
		`{"repo":"a","to":["=x",{}]}`:                    "the required argument to[1].name is missing (add name: a value that fits)",
		`{"repo":"a","include":1}`:                       "the tool takes no argument include (there is exclude, which may mean something else or take another unit)",
		`{"repo":"a","sum":1}`:                           `the tool takes no argument sum (there is sum_cents, which may mean something else or take another unit ("In cents."))`,
		`{"repo":"a","dryRun":true}`:                     "the tool takes no argument dryRun (it takes repo, state, perPage, sum_cents, exclude, price, id, to; leave it out only if the call is right without it)",
		`{"repo":"a","sum_cents":19.99}`:                 `the argument sum_cents must be an integer, not 19.99 (pass a whole number, in the unit that the tool means ("In cents."))`,
		`{"repo":"a","sum_cents":"1234567890123456789"}`: "the argument sum_cents must be an integer, not a string (pass JSON.parse(…) of it, which keeps all its digits, as Number(…) does not)",
		`{"repo":`:                                       "the arguments are not JSON (pass one object)",
	} {
		var got []string
		for _, m := range set.CheckTemplate("t.x", []byte(args), planLiteral) {
			got = append(got, fmt.Sprintf("%s (%s)", m.Message, m.Hint))
		}
		if got := strings.Join(got, "\n"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", args, got, want)
		}
	}
}

// doubling gives a schema whose naive evaluation takes 2^levels steps.
func doubling(keyword, leaf string, levels int) string {
	defs := []string{`"d0":` + leaf}
	for i := 1; i <= levels; i++ {
		defs = append(defs, fmt.Sprintf(`"d%d":{%q:[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[3]d"}]}`, i, keyword, i-1))
	}
	return fmt.Sprintf(`{"required":["a"],"properties":{"a":{"$ref":"#/$defs/d%d"}},"$defs":{%s}}`, levels, strings.Join(defs, ","))
}

func TestOddSchemas(t *testing.T) {
	cases := []struct{ name, schema, good, bad string }{
		{"empty", `{}`, `{"a":1}`, ""},
		{"not an object", `"object"`, `{"a":1}`, ""},
		{"self", `{"$ref":"#"}`, `{"a":1}`, ""},
		{"recursive", `{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}}}}`, `{"kids":[{"kids":[]}]}`, `{"kids":[{"kids":1}]}`},
		{"dangling", `{"properties":{"a":{"$ref":"#/$defs/gone"},"b":{"type":"string"}}}`, `{"a":1}`, `{"b":1}`},
		{"dangling under not", `{"not":{"$ref":"#/gone"}}`, `{}`, ""},
		{"file", `{"properties":{"a":{"$ref":"file:///no/such.json"}}}`, `{"a":1}`, ""},
		{"draft-04", `{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"n":{"minimum":0,"exclusiveMinimum":true}}}`, `{"n":1}`, `{"n":0}`},
		{"required true", `{"properties":{"a":{"type":"string","required":true}},"required":true}`, `{"a":"x"}`, `{"a":1}`},
		{"lookahead", `{"properties":{"a":{"type":"string","pattern":"^(?=.*x)"}}}`, `{"a":"x"}`, `{"a":1}`},
		{"backtracking", `{"properties":{"a":{"pattern":"^(a+)+$"}}}`, `{"a":"aa"}`, `{"a":"` + strings.Repeat("a", 99) + `!"}`},
		{"word class", `{"properties":{"a":{"pattern":"^\\w+$"}}}`, `{"a":"é"}`, `{"a":"-"}`},
		{"format", `{"properties":{"a":{"oneOf":[{"format":"date"},{"format":"email"}]}}}`, `{"a":"2026-03-02"}`, ""},
		{"unknown type", `{"properties":{"a":{"type":"str"}}}`, `{"a":"x"}`, ""},
		{"nullable", `{"properties":{"a":{"type":"string","nullable":true}}}`, `{"a":null}`, `{"a":1}`},
		{"huge number", `{"properties":{"a":{"type":"integer","multipleOf":3,"minimum":0}}}`, `{"a":3e999999999}`, `{"a":4}`},
		{"doubling allOf", doubling("allOf", `{"type":"string"}`, 60), `{"a":"x"}`, `{}`},
		{"doubling anyOf", doubling("anyOf", `{"type":"string"}`, 60), `{"a":"x"}`, `{}`},
		{"doubling failures", doubling("allOf", `{"type":"string"}`, 60), `{"a":"x"}`, `{"a":1}`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			set := setOf(t, tool.Tool{Name: "t.x", InputSchema: []byte(c.schema), OutputSchema: []byte(c.schema)})
			if err := set.Check("t.x", []byte(c.good)); err != nil {
				t.Errorf("%s: %v", c.good, err)
			}
			if c.bad != "" && set.Check("t.x", []byte(c.bad)) == nil {
				t.Errorf("%s passes", c.bad)
			}
			if card := set.Card("t.x"); !strings.HasPrefix(card, "t.x(") || len(card) > 4000 {
				t.Errorf("card: %s", card)
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	set := withSchema(b, `{"type":"object","additionalProperties":false,"required":["repo"],"properties":{
		"repo":{"type":"string"},"state":{"type":"string","enum":["open","closed"]},"page":{"type":"integer","minimum":1}}}`)
	args := []byte(`{"repo":"acme/shop","state":"closed","page":2}`)
	for b.Loop() {
		if err := set.Check("t.x", args); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCheckDoublingSchema(b *testing.B) {
	set := withSchema(b, doubling("allOf", `{"type":"string"}`, 60))
	args := []byte(`{"a":"` + strings.Repeat("x", 500_000) + `"}`)
	for b.Loop() {
		if err := set.Check("t.x", args); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAMissingArgumentIsNotSimplyAnotherRenamed(t *testing.T) {
	set, err := tool.NewSet(tool.Tool{Name: "pay", Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil },
		InputSchema: json.RawMessage(`{"required": ["amount_cents"], "properties": {"amount_cents": {"type": "integer", "description": "Gross."}, "note": {}}}`)})
	if err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		`{"note": 1}`:           "add amount_cents: number",
		`{"amountCents": 1}`:    "`amountCents`, which looks like a slip for it",
		`{"amount": 1}`:         "(\"Gross.\"); the tool does not list `amount`, which may be in another unit, so convert it to cents",
		`{"amount": 1, "x": 2}`: "to cents; nor does it list x, which it may ignore",
		`{"amount_cents": "2"}`: `pass a number, in cents ("Gross.")`,
		`{"id": 1}`:             "may be another value, so do not just rename it unless it means the same, in the same unit",
		`{"a": 1, "b": 2}`:      "so do not just rename one",
	} {
		if found := set.CheckTemplate("pay", json.RawMessage(args), nil); len(found) != 1 || !strings.HasSuffix(found[0].Hint, want) {
			t.Errorf("%s: %+v", args, []tool.Mismatch(found))
		}
	}
}

func TestOnlyAnElementIsToldToNestItsList(t *testing.T) {
	set := withSchema(t, `{"properties":{"to-list":{"type":"array","items":{"type":"string"}}, "rows":{"items":{"type":"array"}}}}`)
	for args, nests := range map[string]bool{`{"to-list":"a"}`: false, `{"rows":["a"]}`: true} {
		if hint := set.CheckTemplate("t.x", []byte(args), nil)[0].Hint; strings.Contains(hint, "list of lists") != nests {
			t.Errorf("%s: %s", args, hint)
		}
	}
}
