package exec_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/sqlite"
)

// finishFixture ends the run "v1", which waits for a yes after a read and a write. The files in
// testdata/v1 that hold it are a promise, and must never be written again.
func finishFixture(w *world) {
	w.t.Helper()
	run := w.resume("v1")
	w.wantQuestions(run, state.Approval, 1)
	w.wantDone(w.answer(run, yes), `{"id":9007199254740995,"greeting":"héllo"}`)
	equal(w.t, "calls", len(w.made), 1)
	w.wantCalls("t.send", `{"id":9007199254740995,"luck":846341}`)
}

func TestVersion1RecordStillResumes(t *testing.T) {
	w := newWorld(t)
	var record state.Record
	ok(t, json.Unmarshal(must(os.ReadFile(filepath.Join("testdata", "v1", "record.json")))(t), &record))
	ok(t, w.store().Import(t.Context(), &record))
	finishFixture(w)
}

func TestVersion1SQLiteFileStillResumes(t *testing.T) {
	w, path := newWorld(t), filepath.Join(t.TempDir(), "runs.db")
	ok(t, os.WriteFile(path, must(os.ReadFile(filepath.Join("testdata", "v1", "runs.sqlite")))(t), 0o600))
	kv := must(sqlite.Open(t.Context(), path))(t)
	defer func() { ok(t, kv.Close()) }()
	w.config.Store = kv
	finishFixture(w)
	w.wantDone(w.run(`return seen.has("a")`, inSession("fixture")), "true")
}
