package jsontree

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func decoded(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `nul`, `truefalse`, `-`, `-0`, `01`, `1.`, `1.5e+3`, `1e`, `-.5`, `"`, `"\`, `"\u12"`, `"\u00e9\n"`, `"\x"`,
		"\"\n\"", "\"\xff\"", `[]`, `[,]`, `[1,]`, `[1 2]`, ` [ 1 , [ ] , { } ] `, `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, `{"a":1}}`,
		`{"b\"":"<é>", "list":[` + strings.Repeat(`{"n":1},`, 2*maxBatch) + `null],"a":[[[[1]]]],"a":2}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want, tree := json.Valid(data), Read(data)
		if Valid(data, maxReadDepth) != want || (tree != nil) != want {
			t.Fatalf("%q: encoding/json finds it valid: %t", data, want)
		}
		if !want || !utf8.Valid(data) {
			return
		}
		for _, sorted := range []bool{false, true} {
			if got := tree.Compact(sorted); !reflect.DeepEqual(decoded(got), decoded(data)) {
				t.Fatalf("%s became %s", data, got)
			}
		}
		checkPlaces(t, string(data), tree)
		Borrow(data, func(borrowed *Value) {
			if !reflect.DeepEqual(borrowed, tree) {
				t.Fatalf("%s is another tree when it is borrowed", data)
			}
		})
	})
}

func checkPlaces(t *testing.T, text string, v *Value) {
	if !strings.HasPrefix(text[v.Offset:], v.Text) {
		t.Fatalf("%s is not at %d of %s", v.Text, v.Offset, text)
	}
	for _, child := range v.Children {
		if v.Kind() == Object && unquote(text[child.KeyOffset:skipString(text, child.KeyOffset)]) != child.Key {
			t.Fatalf("the key %q is not at %d of %s", child.Key, child.KeyOffset, text)
		}
		checkPlaces(t, text, child)
	}
}

func TestReplaceStringsKeepsTheOtherBytes(t *testing.T) {
	replace := func(text string) string { return map[string]string{"a": "[]"}[text] }
	for data, want := range map[string]string{
		`{"a": "a",  "b": [1.0, "\u0061", "b"]} `: `{"a": [],  "b": [1.0, [], "b"]} `, `"a"`: `[]`, `["a"`: `["a"`, ``: ``,
	} {
		if got := ReplaceStrings([]byte(data), replace); string(got) != want {
			t.Errorf("%s gives %s, want %s", data, got, want)
		}
	}
}
