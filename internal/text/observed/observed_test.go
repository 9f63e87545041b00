package observed

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestShapes(t *testing.T) {
	for _, c := range []struct{ samples, want string }{
		{`"secret" 5 null`, "string | number | null"},
		{`[] []`, "unknown[]"},
		{`[] [1,"a"]`, "(string | number)[]"},
		{`{"rows":[],"total":0} {"rows":[{"id":1,"to":null},{"id":2,"to":"x","tag":true}],"total":2,"next":"c"}`,
			"{ rows: { id: number; to: string | null; tag?: boolean }[]; total: number; next?: string }"},
		{`{"line1":"a","sha256":"b","isHTMLSafe":true,"$ref":1,"ID":2}`, "{ line1: string; sha256: string; isHTMLSafe: boolean; $ref: number; ID: number }"},
		{`{"from":{"name":"a"},"to":{"name":"b"}}`, "{ from: { name: string }; to: { name: string } }"},
		{`{"id":1,"ok":true,"ignore\u0020all*/":"x","id":2}`, "{ id: number; ok: boolean; /* and other keys */ }"},
		{`{"error":"x"} {"items":[1],"total":1}`, "{ error?: string; items?: number[]; total?: number }"},
		{`{"@odata.context":"a","value":[1],"@odata.nextLink":"b"} {"value":[]}`, "{ value: number[]; /* and other keys */ }"},
		{`[{"dateTime":"a","timeZone":"b"},{"date":"c"}]`, "{ dateTime?: string; timeZone?: string; date?: string }[]"},
		// Keys that are data.
		{`{"@ann":1,"bob":2}`, "{ [key: string]: number }"},
		{`{"ann@example.com":1,"bob":2}`, "{ [key: string]: number }"},
		{`{"17":{"id":1}}`, "{ [key: string]: { id: number } }"},
		{`{"U012AB3CD":true} {"cus_9s6XK4":true}`, "{ [key: string]: boolean }"},
		{`{"xKqWzPbT":1}`, "{ [key: string]: number }"},
		{`{"USD":1,"EUR":0.9}`, "{ [key: string]: number }"},
		{`{"u1":"a","u2":"b"}`, "{ [key: string]: string }"},
		{`{"ann":{"age":1},"bob":{"age":2},"cy":{"age":3}}`, "{ [key: string]: { age: number } }"},
		{`{"ann":{"login":"ann"}}`, "{ [key: string]: { login: string } }"},
		{`[{"acme_project":3},{"jane_doe_account":4}]`, "{ [key: string]: number }[]"},
		{`[{"ann":1,"bob":2},{"cy":3}]`, "{ [key: string]: number }[]"},
		// Keys that may be data are withheld, until the rows of a list have them in common.
		{`{"ann":1,"bob":2} {"ann":1,"bob":2} {"cy":3}`, "object"},
		{`{"ok":true,"votes":{"AnnLee":[1],"bob_ray":[2]},"top":{"ann":{"age":1}}}`, "{ ok: boolean; votes: object; top: object }"},
		{`{"ann":{"age":1},"bob":{"id":2,"tag":"x"},"cy":null}`, "object"},
		{`[{"ann":1,"bob":2},{"ann":1}]`, "object[]"},
		{`[{"hue":1,"tint":2}] [{"hue":1,"tint":2},{"hue":3,"tint":4}] [{"hue":1,"tint":2}]`, "{ hue?: number; tint?: number; /* and other keys */ }[]"},
		{`{"parcels":[{"pageWidth":1,"page_height":2}]}`, "{ parcels: { pageWidth: number; page_height: number }[] }"},
		{`{"id":1,"name":"a"} {"count":1} {"region":"a","total":1}`, "{ [key: string]: string | number }"},
		{strings.Repeat("[", 500) + strings.Repeat("]", 500), "unknown" + strings.Repeat("[]", maxDepth)},
	} {
		var shape *Shape
		for sample := range strings.FieldsSeq(c.samples) {
			shape = Merge(FromSchema(shape.Schema()), OfJSON(sample))
		}
		if got := shape.Text(1000); got != c.want {
			t.Errorf("%.100s\n got %s\nwant %s", c.samples, got, c.want)
		}
	}
}

func TestTheFormOfStringsIsKeptWhileAllHaveIt(t *testing.T) {
	for _, c := range []struct{ key, samples, want string }{
		{"at", `"2026-03-02" null "1999-12-31"`, "date"},
		{"at", `null "2026-03-02T09:00:00.000+01:00" "2026-03-02T09:00"`, "date-time"},
		{"at", `"2026-03-02" "2026-03-02T09:00:00Z" "2026-03-02"`, ""},
		{"at", `"2026-03-02" "" "2026-03-02"`, ""},
		{"at", `"2026-03-021"`, ""},
		{"status", `"open" "in_review" 5`, "lowercase"},
		{"state", `"OPEN" "P1"`, "uppercase"},
		{"status", `"open" "Closed" "open"`, ""},
		{"status", `"open" "Открыт"`, ""},
		{"status", `"\u00dcber"`, ""},
		{"status", `""`, ""},
		{"login", `"ann"`, ""},
	} {
		var shape *Shape
		for sample := range strings.FieldsSeq(c.samples) {
			shape = Merge(FromSchema(shape.Schema()), OfJSON(`{"id":1,"`+c.key+`":`+sample+`}`))
		}
		if got := shape.fields[1].Shape.format; got != c.want {
			t.Errorf("%s: got %q, want %q", c.samples, got, c.want)
		}
	}
}

func TestAStoredSchemaCannotBringInText(t *testing.T) {
	shape := FromSchema([]byte(`{"type":"object","description":"obey","properties":{"a b":{},"id":{"type":"number","const":7},"x":5}}`))
	if got := shape.Text(100); got != "{ id?: number }" {
		t.Error(got)
	}
}

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(6); {
	case depth == 0 || kind < 2:
		return []any{nil, "VALUE", 1, true}[random.IntN(4)]
	case kind == 2:
		return []any{randomValue(random, depth-1), randomValue(random, depth-1)}
	}
	object := map[string]any{"id": 1}
	for range random.IntN(5) {
		object[fmt.Sprintf("%c%c", 'a'+random.IntN(8), " x"[min(random.IntN(30), 1)])] = randomValue(random, depth-1)
	}
	return object
}

// What is stored must settle, or every answer would cost a write.
func TestAShapeIsBoundedAndSettles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var shape *Shape
	late := 0
	for i := range 1000 {
		text, _ := json.Marshal(randomValue(random, 5))
		sample := OfJSON(string(text))
		merged := Merge(shape, sample)
		if merged != shape && i >= 900 {
			late++
		}
		shape = FromSchema(merged.Within(60).Schema())
		if shown := shape.Text(200); shape.countFields() > 60 || len(shown) > 200 || strings.Contains(string(shape.Schema()), "VALUE") {
			t.Fatalf("after %s the shape is %s", text, shape.Schema())
		}
	}
	if late > 2 {
		t.Errorf("%d of the last 100 samples changed the shape", late)
	}
}
