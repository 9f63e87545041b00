package project

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/testkit/testenv"
)

func TestSpecListsEveryProblemCode(t *testing.T) {
	spec := read(t, filepath.Join(testenv.Root(), "spec/problems.md"))
	var source string
	for _, dir := range []string{"lang", "plan", "internal/compiler/source", "internal/compiler/lexer", "internal/compiler/callscript", "internal/text/jsontree", "internal/compiler/inline", "internal/evaluator/shape"} {
		source += strings.Join(goFiles(t, dir), "\n")
	}
	for _, file := range []string{"internal/engine/registry/compile.go", "internal/engine/registry/mend.go", "internal/evaluator/tree/resolver.go"} {
		source += read(t, filepath.Join(testenv.Root(), file))
	}

	// A code is a constant that says so, or any literal in kebab case.
	for _, match := range regexp.MustCompile(`\b[cC]ode[A-Z]\w* += "([^"]+)"|"([a-z]+(?:-[a-z]+)+)"`).FindAllStringSubmatch(source, -1) {
		if code := match[1] + match[2]; !strings.Contains(spec, "`"+code+"`") {
			t.Errorf("spec/problems.md lacks %s", code)
		}
	}
	for _, match := range regexp.MustCompile("(?m)^\\| `([^`]+)`").FindAllStringSubmatch(spec, -1) {
		if !strings.Contains(source, `"`+match[1]+`"`) {
			t.Errorf("nothing reports %s", match[1])
		}
	}
}
