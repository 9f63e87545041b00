// Package cases loads the conformance cases, and plays their tools' part. conformance/README.md
// describes the files.
package cases

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan/internal/testkit/testenv"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// Recorded names the sets of scripts whose behaviour was recorded in Node.
var Recorded = []string{"core", "values", "flow", "everyday", "trades"}

// Now is the instant at which the clock stands in every case.
var Now = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// A Case is a script or a plan, with what it must do.
type Case struct {
	// Name is the set and the file, as in "core/01-close-stale".
	Name  string `json:"-"`
	Cards []Card `json:"-"`

	About  string          `json:"about"`
	Script string          `json:"script"`
	Plan   json.RawMessage `json:"plan"`
	Input  json.RawMessage `json:"input"`
	Calls  []Call          `json:"calls"`

	// It ends with Output, or fails with Code and a message that holds Error, or is refused with
	// the codes in Problems.
	Output   json.RawMessage `json:"output"`
	Error    *string         `json:"error"`
	Code     string          `json:"code"`
	Problems []string        `json:"problems"`
}

// A Call is one call that a case must make, and its answer.
type Call struct {
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	Result json.RawMessage `json:"result"`
	Error  *string         `json:"error"`
	// After lists the calls that must have answered before this one is made, and Beside those
	// that must be made without waiting for its answer.
	After  []int `json:"after"`
	Beside []int `json:"beside"`
}

// A Card describes a tool as an MCP server lists it.
type Card struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	Annotations  map[string]bool `json:"annotations"`
}

// Source gives the text to run.
func (c *Case) Source() string { return c.Script + string(c.Plan) }

// Load gives the cases of the sets, in order.
func Load(t testing.TB, sets ...string) (all []*Case) {
	t.Helper()
	for _, set := range sets {
		dir := filepath.Join(testenv.Root(), "conformance", "cases", set)
		var cards []Card
		read(t, filepath.Join(dir, "tools.json"), &cards)
		files, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			if name, ok := strings.CutSuffix(file.Name(), ".json"); ok && name != "tools" {
				c := &Case{Name: set + "/" + name, Cards: cards}
				read(t, filepath.Join(dir, file.Name()), c)
				all = append(all, c)
			}
		}
	}
	return all
}

func read(t testing.TB, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := jsontree.DecodeStrictly(data, into); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

// Canonical spells a JSON value with sorted keys. Nothing at all counts as null.
func Canonical(data json.RawMessage) string {
	var value any
	if len(data) > 0 && json.Unmarshal(data, &value) != nil {
		return string(data)
	}
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}
