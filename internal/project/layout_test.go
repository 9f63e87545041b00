package project

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/callplan/callplan/internal/testkit/testenv"
)

const module = "github.com/callplan/callplan"

type goPackage struct {
	ImportPath, Name, Doc, Dir, Export string
	Imports, Deps                      []string
	TestGoFiles, XTestGoFiles          []string
}

// short gives an import path inside the module, with "." for its root, or "" for another module's.
func short(path string) string {
	if path == module {
		return "."
	}
	if rest, ok := strings.CutPrefix(path, module+"/"); ok {
		return rest
	}
	return ""
}

var listing = sync.OnceValues(func() ([]byte, error) {
	list := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Name,Doc,Dir,Export,Imports,Deps,TestGoFiles,XTestGoFiles", "./...")
	list.Dir = testenv.Root()
	return list.Output()
})

// packages lists the module's packages and all that they import.
func packages(t *testing.T) (all []goPackage) {
	output, err := listing()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// layers is the table in docs/architecture.md, from the top. A package belongs to the longest entry
// that its path starts with.
var layers = [][]string{
	{"spec", "conformance", "docs", "examples", "bench", "internal/project", "internal/testkit/cases"},
	{"cmd"},
	{"internal/frontend/config", "internal/frontend/profiles", "internal/frontend/gateway", "internal/frontend/story", "internal/frontend/stores", "exec/temporal", "webhook"},
	{"."},
	{"internal/engine/model", "internal/engine/undo"},
	{"internal/engine/registry"},
	{"exec", "internal/compiler/callscript", "internal/compiler/inline"},
	{"lang", "internal/engine/undoplan", "internal/engine/previewplan", "internal/engine/notice", "internal/engine/learn", "internal/engine/lineage", "internal/engine/consent"},
	{"sched", "internal/compiler/source"},
	{"approve", "internal/compiler/lexer"},
	{"state"},
	{"plan"},
	{"internal/evaluator/flow", "internal/evaluator/shape"},
	{"internal/evaluator/missing", "internal/evaluator/hints"},
	{"tool"},
	{"internal/evaluator/graph"},
	{"internal/evaluator/eval"},
	{"internal/evaluator/tree"},
	{"internal/evaluator/js"},
	{"internal/runid", "internal/text/schemas", "internal/text/observed", "internal/text/secret", "internal/text/verdict"},
	{"internal/limits", "internal/lists", "internal/timing", "internal/text/clip", "internal/text/glob", "internal/text/jsontree", "internal/text/lazy", "internal/text/phrase", "internal/text/suggest", "internal/text/textfile", "internal/testkit/testenv"},
}

func layerOf(t *testing.T, path string) int {
	layer, longest := -1, 0
	for i, entries := range layers {
		for _, entry := range entries {
			if (path == entry || strings.HasPrefix(path, entry+"/")) && len(entry) > longest {
				layer, longest = i, len(entry)
			}
		}
	}
	if layer < 0 {
		t.Errorf("%s has no place in the layout", path)
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	for _, p := range packages(t) {
		for _, imported := range p.Imports {
			if from, to := short(p.ImportPath), short(imported); from != "" && to != "" && layerOf(t, to) < layerOf(t, from) {
				t.Errorf("%s imports %s, which is above it", from, to)
			}
		}
	}
}

// Every other pass reads the resolved tree. A policy's conditions are plain expr-lang, and no part of a plan.
func TestOnlyTheResolverReadsExprLangsTree(t *testing.T) {
	for _, p := range packages(t) {
		if path := short(p.ImportPath); path != "" && path != "internal/evaluator/tree" && path != "approve" && slices.Contains(p.Imports, "github.com/expr-lang/expr/ast") {
			t.Errorf("%s imports expr-lang's tree", path)
		}
	}
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	drivers := []string{"modernc.org/sqlite", "github.com/redis/", "github.com/jackc/", "go.temporal.io/", "github.com/modelcontextprotocol/"}
	forbidden := map[string][]string{
		".":            drivers,
		"exec":         append([]string{module + "/lang", "github.com/dop251/"}, drivers...),
		"cmd/callplan": {"go.temporal.io/"},
	}
	for _, p := range packages(t) {
		name := short(p.ImportPath)
		if name == "" || name == "bench" || strings.HasPrefix(name, "bench/") {
			continue
		}
		for _, dep := range p.Deps {
			engine := dep == "github.com/dop251/goja"
			if engine || slices.ContainsFunc(forbidden[name], func(prefix string) bool { return strings.HasPrefix(dep, prefix) }) {
				t.Errorf("%s links %s", name, dep)
			}
		}
	}
}

func TestSchedulerAndGateDoNoIO(t *testing.T) {
	for _, p := range packages(t) {
		if slices.Contains([]string{"sched", "approve", "internal/evaluator/eval", "plan"}, short(p.ImportPath)) {
			for _, imported := range p.Imports {
				if slices.Contains([]string{"os", "os/exec", "net", "net/http", "math/rand", "crypto/rand"}, imported) {
					t.Errorf("%s imports %s", p.ImportPath, imported)
				}
			}
		}
	}
}
