package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/callplan/callplan/state"
)

func TestAJobGoesOnWithItsParentsConfig(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("XDG_STATE_HOME", folder)
	t.Setenv("CALLPLAN_CONFIG", "")
	config := filepath.Join(folder, "mcp.json")
	if err := os.WriteFile(config, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	a := newApp(nil, io.Discard, io.Discard)
	a.origins().recorder(config, func(warning string) { t.Error(warning) })("parent")

	records := state.NewStore(state.NewMemory())
	for _, c := range []struct{ run, parent, want string }{{"any-name", "parent", config}, {"parent-job-0123abcd", "", ""}} {
		origin := state.Origin{ID: c.run, Parent: c.parent, Plan: json.RawMessage("{}")}
		if err := records.Import(t.Context(), &state.Record{Version: 1, Origin: origin, Standing: state.Standing{Status: state.Running}}); err != nil {
			t.Fatal(err)
		}
		if got, err := a.returnTo(t.Context(), records, c.run); got != c.want || err != nil {
			t.Errorf("%s goes on with %q (%v), want %q", c.run, got, err, c.want)
		}
	}
}
