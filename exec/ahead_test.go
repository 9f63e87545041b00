package exec_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
)

const fortyPages = `const pages = [];
	for (let page = 0; page < 40; page++) pages.push((await %s({page, ms: 50})).page);
	return pages.join("") === Array.from({length: 40}, (_, n) => n).join("")`

func TestReadAheadOverlapsALoop(t *testing.T) {
	for _, name := range []string{"t.read", "web.fetch"} {
		for on, want := range map[bool]time.Duration{false: 2000 * time.Millisecond, true: 250 * time.Millisecond} {
			inWorld(t, func(w *world) {
				w.config.ReadAhead = on
				begun := time.Now()
				w.wantDone(w.run(fmt.Sprintf(fortyPages, name)), "true")
				if took := time.Since(begun); took > want*3/2 || len(w.made) != 40 || w.peak > 8 {
					w.t.Errorf("%s with readAhead %t: %d calls, %d at once, in %v", name, on, len(w.made), w.peak, took)
				}
			})
		}
	}
}

func TestReadAheadCrossesNoWriteAndNoQuestion(t *testing.T) {
	for _, between := range []string{`t.write({n, ms: 10})`, `t.read({n, ms: 10}, {suspend: true})`, `new Promise(ok => setTimeout(ok, 10))`} {
		inWorld(t, func(w *world) {
			w.config.ReadAhead = true
			w.run(`for (const n of [1, 2, 3]) { await t.read({n, ms: 10}); await `+between+` }`, yesToAll)
			equal(w.t, between+": calls at once", w.peak, 1)
		})
	}
}

func TestReadAheadMeetsTheGate(t *testing.T) {
	for _, verdict := range []approve.Verdict{approve.Ask, approve.Deny} {
		inWorld(t, func(w *world) {
			w.config.ReadAhead = true
			w.rule(approve.Rule{Tool: "t.read", When: "args.page == 3", Then: verdict})
			w.run(fmt.Sprintf(fortyPages, "t.read"))
			equal(w.t, "calls", len(w.made), 3)
		})
	}
}

func TestReadThatWasNotNeededLeavesNoTrace(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.ReadAhead = true
		result := w.start(w.t.Context(), `for (let page = 0; page < 40; page++) { const r = await t.read({page, ms: 50}); if (r.page === 2) return r.page }`,
			exec.Options{}, within(state.Limits{Calls: 6}))()
		w.wantDone(result, "2")
		w.wantStatuses(result, "done, done, done")
		if made := len(w.calls("t.read")); made > 6 {
			w.t.Errorf("%d reads were made under a limit of 6", made)
		}
	})
}
