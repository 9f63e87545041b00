package tree_test

import (
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

func TestMembersRead(t *testing.T) {
	for text, want := range map[string]string{
		`args.path + args?.name`:          "path name",
		`args["file name"].trim()`:        "file name",
		`args.größe`:                      "größe",
		`args[key]`:                       "*",
		`args.hasOwnProperty("path")`:     "*",
		`String(args)`:                    "*",
		`"args.path" + other.args`:        "",
		`let args = {path: 1}; args.path`: "",
	} {
		if got := strings.Join(tree.MembersRead(tree.Standalone(text).Root, "args"), " "); got != want {
			t.Errorf("%s reads %q, want %q", text, got, want)
		}
	}
}

func TestChooses(t *testing.T) {
	for text, want := range map[string]bool{
		`s1 == 'a.get'`:       true,
		`s1=="a.get"`:         true,
		`ok && s1 == 'a.get'`: true,
		`s1 != 'a.get'`:       false,
		`s1 == 'a.put'`:       false,
		`s1 == `:              false,
	} {
		if got := tree.Chooses(tree.Standalone(text).Root, "a.get"); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
