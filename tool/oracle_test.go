package tool_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A generator makes small schemas and values from one alphabet, so that rules often bite.
type generator struct{ *rand.Rand }

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) some(most int, one func(i int) string) string {
	parts := make([]string, 1+g.IntN(most))
	for i := range parts {
		parts[i] = one(i)
	}
	return strings.Join(parts, ",")
}

// value gives a value, and a template of it in which some parts are left to run time.
func (g generator) value(depth int) (value, template string) {
	var values, templates []string
	switch shape := g.IntN(4); {
	case depth == 0 || shape < 2:
		value = g.pick("null", "true", "0", "1", "1.0", "2.5", "-3", `""`, `"a"`, `"ab"`, `"é😀"`, "[]", "{}")
		template = value
	default:
		for _, key := range []string{`"a":`, `"b":`, `"cc":`} {
			if shape == 2 {
				key = ""
			}
			if v, t := g.value(depth - 1); g.IntN(3) > 0 {
				values, templates = append(values, key+v), append(templates, key+t)
			}
		}
		format := map[int]string{2: "[%s]", 3: "{%s}"}[shape]
		value, template = fmt.Sprintf(format, strings.Join(values, ",")), fmt.Sprintf(format, strings.Join(templates, ","))
	}
	if g.IntN(5) == 0 {
		template = `"=later"`
	}
	return value, template
}

func (g generator) schema(depth int) string {
	if depth == 0 {
		return g.pick("true", "false", `{"type":"string"}`, `{"type":"integer"}`, `{"minimum":1}`)
	}
	sub := func(int) string { return g.schema(depth - 1) }
	literal := func(int) string { value, _ := g.value(1); return value }
	rules := []func() string{
		func() string {
			return `"type":` + g.pick(`"object"`, `"array"`, `"number"`, `["string","null"]`, `"boolean"`)
		},
		func() string { return `"const":` + literal(0) },
		func() string { return `"enum":[` + g.some(4, literal) + `]` },
		func() string {
			return g.pick(`"minimum"`, `"maximum"`, `"exclusiveMinimum"`, `"exclusiveMaximum"`) + ":1"
		},
		func() string { return `"multipleOf":` + g.pick("0.5", "2") },
		func() string {
			return fmt.Sprintf(`"%s%s":%d`, g.pick("min", "max"), g.pick("Length", "Items", "Properties"), g.IntN(3))
		},
		func() string { return `"pattern":` + g.pick(`"^a"`, `"b$"`) },
		func() string { return `"uniqueItems":true` },
		func() string { return `"required":` + g.pick(`["a"]`, `["a","b"]`) },
		func() string { return `"dependentRequired":{"a":["b"]}` },
		func() string { return `"dependentSchemas":{"b":` + sub(0) + `}` },
		func() string { return `"properties":{"a":` + sub(0) + `,"b":` + sub(0) + `}` },
		func() string { return `"patternProperties":{"^c":` + sub(0) + `}` },
		func() string { return g.pick(`"additionalProperties":`, `"propertyNames":`) + sub(0) },
		func() string { return g.pick(`"items":`, `"not":`) + sub(0) },
		func() string { return `"contains":` + sub(0) + g.pick("", `,"minContains":2`, `,"maxContains":1`) },
		func() string {
			return g.pick(`"allOf"`, `"anyOf"`, `"oneOf"`, `"prefixItems"`) + `:[` + g.some(3, sub) + `]`
		},
		func() string { return `"if":` + sub(0) + `,"then":` + sub(0) + `,"else":` + sub(0) },
		func() string { return `"$ref":"#/$defs/shared"` },
	}
	order := g.Perm(len(rules))
	return "{" + g.some(3, func(i int) string { return rules[order[i]]() }) + "}"
}

func decoded(t *testing.T, text string) any {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// Check must agree with an independent validator, and a template must pass if its value does.
func TestCheckAgainstOracle(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	passed := 0
	for range 1500 {
		schema := g.schema(3)
		schema = schema[:len(schema)-1] + `,"$defs":{"shared":{"maxLength":1,"maxItems":1}}}`
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("mem:schema", decoded(t, schema)); err != nil {
			t.Fatal(err)
		}
		oracle, err := compiler.Compile("mem:schema")
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		set := withSchema(t, schema)
		for range 20 {
			value, template := g.value(2)
			want, got := oracle.Validate(decoded(t, value)), set.Check("t.x", json.RawMessage(value))
			if (want == nil) != (got == nil) {
				t.Fatalf("%s\nagainst %s\n got %v\nwant %v", value, schema, got, want)
			}
			if want != nil {
				continue
			}
			passed++
			if found := set.CheckTemplate("t.x", json.RawMessage(template), planLiteral); found != nil {
				t.Fatalf("%s passes %s\nbut its template %s does not: %v", value, schema, template, found)
			}
		}
	}
	if passed < 6000 || passed > 24000 {
		t.Errorf("%d of 30000 values passed, so one side is hardly tested", passed)
	}
}
