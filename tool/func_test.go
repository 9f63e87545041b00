package tool_test

import (
	"context"
	"errors"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/tool"
)

type paging struct {
	Page *int `json:"page" jsonschema:"minimum=1"`
}

type folder struct {
	paging
	Name  string              `json:"name" jsonschema:"description=Short, plain, unique,maxLength=5"`
	Kids  []folder            `json:"kids,omitempty"`
	Host  netip.Addr          `json:"host,omitzero"`
	Since time.Time           `json:"since,omitzero"`
	Boxes box[time.Weekday]   `json:"boxes,omitzero"`
	Other box[map[string]int] `json:"other,omitzero"`
}

type box[T any] struct {
	Value T `json:"value"`
}

func TestFuncSchemas(t *testing.T) {
	typed := tool.Func("t.x", "", func(context.Context, folder) (any, error) { return nil, nil })
	set := setOf(t, typed.Tool)
	if !strings.Contains(string(typed.InputSchema), `"type":"object","required":["name"]}`) || typed.OutputSchema != nil {
		t.Errorf("schemas %s and %s", typed.InputSchema, typed.OutputSchema)
	}
	if card := set.Card("t.x"); !strings.Contains(card, "name: string /* Short, plain, unique; maxLength 5 */") {
		t.Errorf("card %s", card)
	}
	for args, fits := range map[string]bool{
		`{"name":"a"}`: true,
		`{"name":"a","page":null,"host":"::1","since":"2026-03-02T09:00:00Z"}`: true,
		`{"name":"a","kids":[{"name":"b","page":2}]}`:                          true,
		`{"name":"a","boxes":{"value":1},"other":{"value":{"k":1}}}`:           true,
		`{"name":"a","kids":[{}]}`:                                             false,
		`{"name":"a","page":0}`:                                                false,
		`{"name":"a","other":{"value":1}}`:                                     false,
		`{"name":"a","nme":1}`:                                                 false,
	} {
		if err := set.Check("t.x", []byte(args)); (err == nil) != fits {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func TestFuncAnswers(t *testing.T) {
	type answer struct {
		Key   string             `json:"key"`
		ID    int64              `json:"id"`
		List  []string           `json:"list"`
		Index map[string][]int   `json:"index"`
		Next  *box[[]int]        `json:"next"`
		None  *box[int]          `json:"none"`
		Rate  map[string]float64 `json:"rate"`
	}
	typed := tool.Func("t.x", "", func(ctx context.Context, in box[int64]) (answer, error) {
		out := answer{Key: tool.CallFrom(ctx).Key, ID: in.Value, Index: map[string][]int{"a": nil}, Next: &box[[]int]{}}
		if in.Value == 0 {
			out.Rate = map[string]float64{"a": math.NaN()}
		}
		return out, nil
	})
	got, err := typed.Handler(t.Context(), tool.Call{Key: "<k>", Args: []byte(`{"value":9007199254740995}`)})
	want := `{"key":"<k>","id":9007199254740995,"list":[],"index":{"a":[]},"next":{"value":[]},"none":null,"rate":{}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	if _, err := typed.Handler(t.Context(), tool.Call{}); !errors.Is(err, tool.ErrUncertain) {
		t.Errorf("an answer that is lost after the effect gives %v", err)
	}
}
