package exec

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzValidJSON(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `nul`, `truefalse`, `-`, `-0`, `01`, `1.`, `1.5e+3`, `1e`, `-.5`, `"`, `"\`, `"\u12"`, `"\u00e9\n"`, `"\x"`,
		"\"\n\"", "\"\xff\"", `[]`, `[,]`, `[1,]`, `[1 2]`, ` [ 1 , [ ] , { } ] `, `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, `{"a":1}}`,
		`{"k":"` + strings.Repeat("é", 90) + `","list":[` + strings.Repeat(`{"n":1},`, 50) + `null],"z":[[[[1]]]]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		valid := json.Valid(data)
		if len(data) < mostNesting && validJSON(data) != valid {
			t.Fatalf("validJSON(%q) is %t", data, !valid)
		}
		if short := abridge(data[:min(len(data), mostNesting)], 40); valid && len(data) < mostNesting && !json.Valid(short) {
			t.Fatalf("abridge(%q) is not JSON: %s", data, short)
		}
		if text := cut(string(data), 5); !utf8.ValidString(text) || utf8.RuneCountInString(text) > 5 {
			t.Fatalf("cut(%q) is %q", data, text)
		}
	})
}

func TestDeepJSONIsRefused(t *testing.T) {
	for depth, want := range map[int]bool{mostNesting: true, mostNesting + 1: false, 5_000_000: false} {
		if validJSON([]byte(strings.Repeat("[", depth)+strings.Repeat("]", depth))) != want {
			t.Errorf("at depth %d, want %t", depth, want)
		}
	}
}

func TestSameJSON(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`{"a":"<é>","b":1}`, `{ "b": 1, "a": "\u003c\u00e9>" }`}: true,
		{`9007199254740995`, `9007199254740996`}:                  false,
		{`"\ud83d"`, `"\ud83e"`}:                                  false,
		{`["\ud83d<"]`, `[ "\ud83d\u003c" ]`}:                     true,
	} {
		if sameJSON([]byte(pair[0]), []byte(pair[1])) != want {
			t.Errorf("sameJSON(%s, %s), want %t", pair[0], pair[1], want)
		}
	}
}
