package tool_test

import (
	"testing"

	"github.com/callplan/callplan/tool"
)

func TestSignature(t *testing.T) {
	for _, c := range []struct{ input, output, want string }{
		{``, ``, `t.x(args?: object): Promise<unknown>`},
		{`{"type":"object","properties":{}}`, `{"type":["string","null"]}`, `t.x(): Promise<string | null>`},
		{
			`{"properties":{"z":{"enum":["a",1]},"a-b":{"type":"array","items":{"type":["integer","null"]}}},"required":["z"]}`,
			`{"type":"object","additionalProperties":{"type":"boolean"}}`,
			`t.x(args: { z: "a" | 1; "a-b"?: (number | null)[] }): Promise<{ [key: string]: boolean }>`,
		},
		{
			`{"properties":{"n":{"$ref":"#/$defs/Node"}},"$defs":{"Node":{"properties":{"next":{"$ref":"#/$defs/Node"}}}}}`,
			`{"type":"array","items":[{"type":"string"},{"$ref":"#/gone"}]}`,
			`t.x(args?: { n?: Node }): Promise<[string, unknown]>; type Node = { next?: Node }`,
		},
		{
			`{"type":"object","oneOf":[{"properties":{"a":{"const":1}},"required":["a"]},{"properties":{"b":{}},"required":["b"]}]}`,
			`{"$ref":"#"}`,
			`t.x(args: { a: 1 } | { b: unknown }): Promise<unknown>`,
		},
	} {
		set := setOf(t, tool.Tool{Name: "t.x", InputSchema: []byte(c.input), OutputSchema: []byte(c.output)})
		if got := set.Signature("t.x"); got != c.want {
			t.Errorf("\n got %s\nwant %s", got, c.want)
		}
	}
}

func TestCardKeepsTextInsideItsComments(t *testing.T) {
	set := setOf(t, tool.Tool{
		Name:        "t.find-page",
		Description: "Finds **/*.md files. Slow.\r\n\r\n\x1b[2JMore",
		InputSchema: []byte(`{"properties":{"n":{"type":"integer","description":"a */ b","maximum":6}}}`),
		Errors:      []tool.DeclaredError{{Code: "gone", Description: "The page was deleted."}},
	})
	want := `/** Finds **\/*.md files. Slow.
 * [2JMore
 * @throws {code: "gone"} The page was deleted. */
t.find_page(args?: { n?: number /* a *\/ b; maximum 6 */ }): Promise<unknown>`
	if got := set.Card("t.find-page"); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	if got := set.All()[0].Summary(); got != "Finds **/*.md files." {
		t.Errorf("summary %q", got)
	}
}
