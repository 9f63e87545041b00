package plan_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/plan"
)

// spell gives a template, or a value, with its keys in order and its strings byte for byte.
func spell(v any) (text string) {
	switch v := v.(type) {
	case *graph.Template:
		if v.Items == nil {
			return spell(v.Constant)
		}
		for i, item := range v.Items {
			if v.Shape != nil {
				text += spell(v.Shape.Keys()[i])
			}
			text += spell(item)
		}
	case *js.Array:
		for _, item := range v.Items {
			text += spell(item)
		}
	case *js.Object:
		for key, item := range v.All() {
			text += spell(key) + spell(item)
		}
	default:
		return fmt.Sprintf("%#v ", v)
	}
	return "(" + text + ")"
}

func TestArgumentsAreReadAsJavaScriptReadsJSON(t *testing.T) {
	for _, args := range []string{
		`{"a": [1, "x\n", true, false, null, {}, []], "": {"b": "é"}}`,
		`[0, -0, -1, 1.5, 1e3, 1e999, 2147483648, 12345678901234567890]`,
		`{"b": 1, "10": 2, "2": 3, "a" : {"x": 1, "y": 2, "x": [3]}}`,
		`{"\ud83d": "\ude00", "\ud83e": "\ud83d\ude00", "\u0061": 1, "a": 2}`,
		"{\"\xff\": \"\xc3\", \"\xfe\": \"\xed\xa0\xbd\\n\"}",
	} {
		steps := []plan.Step{{ID: "a", Call: plan.Event, Args: json.RawMessage(args)}}
		valid, err := plan.Validate(&plan.Plan{Version: plan.Version, Steps: steps}, plan.Environment{})
		if err != nil {
			t.Fatal(err)
		}
		value, _ := js.NewRealm(js.Limits{}, 0).DecodeJSON([]byte(args))
		if got, want := spell(graph.Of(valid).Calls[0].Args), spell(value); got != want {
			t.Errorf("%q gave %s, want %s", args, got, want)
		}
	}
}
