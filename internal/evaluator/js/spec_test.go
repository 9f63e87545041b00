package js

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the lists in spec/builtins.md")

// TestSpecListsTheBuiltins ties the end of spec/builtins.md to the tables.
func TestSpecListsTheBuiltins(t *testing.T) {
	const path, start = "../../../spec/builtins.md", "## Globals\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), start)
	want := prose + start + "\n" + codeList(GlobalNames()) + "\n" + staticsTable() + membersTable() + mutatorsList()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want); diff != "" {
		t.Errorf("%s is out of date; run this test with -update\n%s", path, diff)
	}
}

func codeList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(slices.Sorted(slices.Values(names)), "`, `") + "`"
}

func staticsTable() string {
	table := "\n## Static members\n\n| Global | Members |\n|---|---|\n"
	for _, name := range GlobalNames() {
		if keys := Statics(globals[name]).Keys(); len(keys) > 0 {
			table += fmt.Sprintf("| `%s` | %s |\n", name, codeList(keys))
		}
	}
	return table
}

func membersTable() string {
	var rows []string
	for _, kind := range kinds {
		methods, getters := sortedKeys(kind.Methods), sortedKeys(kind.Getters)
		if base := kind.Base; base != nil {
			methods, getters = slices.DeleteFunc(methods, func(name string) bool { return base.Methods[name] == kind.Methods[name] }), nil
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", kind.Name, codeList(methods), codeList(getters)))
	}
	slices.Sort(rows)
	return "\n## Methods and properties\n\n| Type | Methods | Properties |\n|---|---|---|\n" + strings.Join(rows, "")
}

func mutatorsList() string {
	return "\n## Names that update\n\nA call by one of these names may change its receiver or an argument.\n\n" +
		codeList(slices.DeleteFunc(MethodNames(), func(name string) bool { return !IsMutator(name) })) + "\n"
}
