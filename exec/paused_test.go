package exec_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
)

// A readCounter counts the pages of journals that are read from a store.
type readCounter struct {
	state.KV
	pages *int
}

func (c readCounter) List(ctx context.Context, prefix, after string, limit int) ([]state.Item, error) {
	items, err := c.KV.List(ctx, prefix, after, limit)
	for _, item := range items {
		if strings.Contains(item.Key, "/page/") {
			*c.pages++
		}
	}
	return items, err
}

func (w *world) answerOn(runner *exec.Runner, run *exec.Result, answers ...state.Answer) *exec.Result {
	w.t.Helper()
	ok(w.t, runner.Answer(w.t.Context(), run.Run, answers...))
	return must(runner.Drive(w.t.Context(), run.Run, exec.Options{}))(w.t)
}

const sendsInTurn = `const sent = []; for (let n = 0; n < %d; n++) { console.log(n); sent.push((await t.send({n})).n) } return sent.join("")`

func TestAnswersInOneProcessReadEachPageOnce(t *testing.T) {
	for _, session := range []string{"", "s"} {
		inWorld(t, func(w *world) {
			pages := 0
			w.config.Store = readCounter{w.config.Store, &pages}
			runner := w.runner()
			run := must(runner.Run(w.t.Context(), w.request(fmt.Sprintf(sendsInTurn, 30), inSession(session)), exec.Options{}))(w.t)
			for run.Status == state.Suspended {
				run = w.answerOn(runner, run, yes)
			}
			equal(w.t, "pages read, at most two for each answer", pages <= 60, true)
			equal(w.t, "calls and remarks", []int{len(w.made), len(w.agrees(run).Trail)}, []int{30, 30})
		})
	}
}

func TestParkedRunIsDroppedWhenItsRecordOrToolsMove(t *testing.T) {
	inWorld(t, func(w *world) {
		runner := w.runner()
		run := must(runner.Run(w.t.Context(), w.request(fmt.Sprintf(sendsInTurn, 6), named("r")), exec.Options{}))(w.t)
		w.answerOn(runner, run, yes)
		w.answer(run, yes) // another process
		asked := w.answerOn(runner, run, yes)
		copy(asked.Questions[0].Args, `{"n":9}`) // a caller's own copy
		w.answerOn(runner, run, yes)
		ok(w.t, runner.SetPolicy(approve.Policy{Rules: []approve.Rule{{Tool: "t.send", Then: approve.Allow}}}))
		w.wantDone(w.answerOn(runner, run, yes), `"012345"`)
		equal(w.t, "calls", len(w.made), 6)
	})
	inWorld(t, func(w *world) {
		runner := w.runner()
		run := must(runner.Run(w.t.Context(), w.request(`await t.send({n: 1}); await t.send({n: 2})`, named("r")), exec.Options{}))(w.t)
		w.answerOn(runner, run, yes)
		for _, item := range must(w.config.Store.List(w.t.Context(), "", "", 100))(w.t) {
			must(w.config.Store.Commit(w.t.Context(), state.Delete(item.Key)))(w.t)
		}
		w.answer(w.run(`await t.send({n: 3}); await t.send({n: 4})`, named("r")), yes)
		w.answerOn(runner, run, yes)
		w.wantCalls("t.send", `{"n":1}`, `{"n":3}`, `{"n":4}`)
	})
}
