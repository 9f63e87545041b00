package jsontree

import (
	"strings"
	"testing"
)

func TestAPathLeadsToItsValue(t *testing.T) {
	root := Read([]byte(`{"to": [{"first name": {"last": 1}}, 2], "a.b[0]": 3, "\"]": 4, "0": 5}`))
	for path, want := range map[string]struct {
		text    string
		isIndex bool
	}{
		`to[0]["first name"].last`: {"1", false},
		`to[1]`:                    {"2", true},
		`["a.b[0]"]`:               {"3", false},
		`["\"]"]`:                  {"4", false},
		`["0"]`:                    {"5", false},
		`to[2]`:                    {"", true},
		`to.x.y`:                   {"", false},
		`["open\`:                  {"", false},
	} {
		var text, joined string
		if value := root.Along(path); value != nil {
			text = value.Text
		}
		for _, step := range Steps(path) {
			joined += step.Text
		}
		if text != want.text || LastStep(path).IsIndex != want.isIndex || joined != path {
			t.Errorf("%s gives %q by %v", path, text, Steps(path))
		}
	}
	if root.Along("") != root || !strings.HasPrefix(root.Along("to").Text, "[") {
		t.Error("a short path goes astray")
	}
}
