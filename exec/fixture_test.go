package exec_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// The files in testdata/v1 were written by the first release, and must never be written again. They
// hold one run, "v1", that waits for a yes after a read and a write.
const fixtureOutput = `{"id":9007199254740995,"greeting":"héllo"}`

func finishFixture(w *world) {
	w.t.Helper()
	run := w.resume("v1")
	w.wantQuestions(run, state.Approval, 1)
	w.wantDone(w.answer(run, yes), fixtureOutput)
	equal(w.t, "calls", len(w.made), 1)
	w.wantCalls("t.send", `{"id":9007199254740995,"luck":846341}`)
}

func TestVersion1RecordStillResumes(t *testing.T) {
	w := newWorld(t)
	var record state.Record
	readJSON(t, filepath.Join("testdata", "v1", "record.json"), &record)
	ok(t, w.config.Store.Import(t.Context(), &record))
	finishFixture(w)
}

func TestVersion1SQLiteFileStillResumes(t *testing.T) {
	w, path := newWorld(t), filepath.Join(t.TempDir(), "runs.db")
	ok(t, os.WriteFile(path, must(os.ReadFile(filepath.Join("testdata", "v1", "runs.sqlite")))(t), 0o600))
	w.config.Store = state.NewStore(openSQLite(t, path))
	finishFixture(w)
	w.wantDone(w.run(`return seen.has("a")`, inSession("fixture")), "true")
}

func TestVersion1PlanStillRuns(t *testing.T) {
	w := newWorld(t)
	request := w.request(`const seen = new Set(["a"])`, inSession("fixture"), yesToAll)
	must(w.runner().Run(t.Context(), request, exec.Options{}))(t)
	decoded := must(plan.Decode(must(os.ReadFile(filepath.Join("testdata", "v1", "plan.json")))(t)))(t)
	request.Plan = must(plan.Validate(decoded, plan.Environment{Tools: w.set(), Variables: []string{"seen"}}))(t)
	request.Input = []byte(`{"id":9007199254740995}`)
	w.wantDone(must(w.runner().Run(t.Context(), request, exec.Options{}))(t), fixtureOutput)
}
