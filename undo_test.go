package callplan_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const (
	untouched   = "a=a0 b=b0 c=c0"
	threeWrites = `for (const key of ["a", "b", "c"]) await kv.set({key, value: key + 1});`
)

var (
	withYes   = callplan.Options{Yes: true}
	undoAll   = callplan.UndoOptions{Yes: true}
	undoAsked callplan.UndoOptions
)

// changed gives a world, and an Engine that has run the script on it.
func changed(t *testing.T, config callplan.Config, script string) (*world, *callplan.Engine, string) {
	w := newWorld()
	e := w.engine(t, config)
	result := must(e.Run(t.Context(), script, withYes))(t)
	if err := e.WaitJobs(t.Context()); err != nil || result.Run == "" {
		t.Fatal(err, result.Err())
	}
	w.calls()
	return w, e, result.Run
}

func statuses(changes []callplan.Change) string {
	var words []string
	for _, change := range changes {
		words = append(words, string(change.Status))
	}
	return strings.Join(words, ", ")
}

func TestUndoGoesNewestFirstAndOnlyOnce(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, threeWrites+`await kv.set({key: "a", value: "=a2"}); await kv.set({key: "d", value: "d1"});`)
	first := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	equal(t, w.writes(), []string{"kv.remove d", "kv.set a a1", "kv.set c c0", "kv.set b b0", "kv.set a a0"})
	equal(t, w.state(), untouched)
	equal(t, statuses(first.Changes), "undone, undone, undone, undone, undone")

	second := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	equal(t, second.Run, "")
	equal(t, second.Changes, first.Changes)
	equal(t, is(t, callplan.Done)(e.Undo(t.Context(), first.Run, undoAll)).Changes[0].Reason, "an undo is not itself undone")
	equal(t, w.calls(), nil)
}

func TestUndoOfARunThatFailedHalfWay(t *testing.T) {
	w := newWorld()
	w.faults["b"] = errors.New("b is locked")
	e := w.engine(t, callplan.Config{})
	run := is(t, callplan.Failed)(e.Run(t.Context(), threeWrites, withYes)).Run
	w.calls()
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "undone")
	equal(t, w.writes(), []string{"kv.set a a0"})
}

func TestUndoOneChange(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, threeWrites)
	changes := must(e.Changes(t.Context(), run))(t)
	errorIs(t, callplan.ErrNoChange)(e.Undo(t.Context(), run, callplan.UndoOptions{Keys: []string{changes[1].Key, "other"}}))
	result := is(t, callplan.Done)(e.Undo(t.Context(), run, callplan.UndoOptions{Keys: []string{changes[1].Key}, Yes: true}))
	equal(t, statuses(result.Changes), "undoable, undone, undoable")
	is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	equal(t, w.writes(), []string{"kv.set b b0", "kv.set c c0", "kv.set a a0"})
}

func TestADryUndoOnlyListsTheChanges(t *testing.T) {
	w := newWorld()
	e := w.engine(t, callplan.Config{})
	run := is(t, callplan.Done)(e.Run(t.Context(), threeWrites, callplan.Options{Yes: true, Owner: "ana"})).Run
	w.calls()
	all := is(t, callplan.Done)(e.Undo(t.Context(), run, callplan.UndoOptions{DryRun: true, Yes: true, Owner: "ana"}))
	equal(t, statuses(all.Changes), "undoable, undoable, undoable")
	one := is(t, callplan.Done)(e.Undo(t.Context(), run, callplan.UndoOptions{DryRun: true, Keys: []string{all.Changes[1].Key}}))
	equal(t, one, &callplan.Result{Status: callplan.Done, DryRun: true, Changes: all.Changes[1:2]})
	errorIs(t, callplan.ErrNoChange)(e.Undo(t.Context(), run, callplan.UndoOptions{DryRun: true, Keys: []string{"other"}}))
	errorIs(t, state.ErrNotFound)(e.Undo(t.Context(), run, callplan.UndoOptions{DryRun: true, Owner: "ben"}))
	equal(t, len(w.calls()), 0)
}

func TestChangesSayWhatCannotBeUndone(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, `await mail.send({key: "x"}); await kv.set({key: "audit", value: "1"}); await kv.get({key: "a"})`)
	var reasons []string
	for _, change := range must(e.Changes(t.Context(), run))(t) {
		reasons = append(reasons, fmt.Sprint(change.Status, ": ", change.Reason))
	}
	equal(t, reasons, []string{"cannot be undone: the audit log only grows", "cannot be undone: mail.send declares no undo"})
	equal(t, is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Run, "")
	equal(t, w.calls(), nil)
}

func TestUndoLeavesAConflictAndAFailureForLater(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, threeWrites)
	w.values["c"], w.faults["b"] = "theirs", errors.New("b is locked")
	result := is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	equal(t, statuses(result.Changes), "conflict, failed, undone")
	equal(t, result.Changes[1].Reason, "b is locked")
	equal(t, w.state(), "a=a0 b=b1 c=theirs")

	w.values["c"], w.faults["b"] = "c1", nil
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "undone, undone, undone")
	equal(t, w.state(), untouched)
}

func TestUndoAsksOnceForAFanOut(t *testing.T) {
	store := state.NewMemory()
	w, e, run := changed(t, callplan.Config{Store: store}, threeWrites)
	paused := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked))
	equal(t, len(paused.Questions), 3)
	equal(t, statuses(paused.Changes), "undoing, undoing, undoing")
	equal(t, is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked)).Run, paused.Run)
	equal(t, w.writes(), nil)

	later := w.engine(t, callplan.Config{Store: store})
	result := is(t, callplan.Done)(later.Answer(t.Context(), paused.Run, yes, state.Answer{Key: paused.Questions[1].Key, Choice: state.Deny}))
	equal(t, statuses(result.Changes), "undone, declined, undone")
	equal(t, w.writes(), []string{"kv.set c c0", "kv.set a a0"})
}

func TestUndoAsksInTurnAboutOneThing(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, `await kv.set({key: "a", value: "1"}); await kv.set({key: "a", value: "2"});`)
	undo := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked)).Run
	is(t, callplan.Suspended)(e.Answer(t.Context(), undo, yes))
	is(t, callplan.Done)(e.Answer(t.Context(), undo, yes))
	equal(t, w.writes(), []string{"kv.set a 1", "kv.set a a0"})
}

func TestUndoLooksAgainAfterAPause(t *testing.T) {
	for name, finish := range map[string]func(e *callplan.Engine, run string, paused *callplan.Result) (*callplan.Result, error){
		"a yes to all": func(e *callplan.Engine, _ string, paused *callplan.Result) (*callplan.Result, error) {
			return e.Answer(t.Context(), paused.Run, yes)
		},
		"a yes by key": func(e *callplan.Engine, _ string, paused *callplan.Result) (*callplan.Result, error) {
			return e.Answer(t.Context(), paused.Run, yes, state.Answer{Key: paused.Questions[1].Key, Choice: state.Always})
		},
		"undo again": func(e *callplan.Engine, run string, _ *callplan.Result) (*callplan.Result, error) {
			return e.Undo(t.Context(), run, undoAll)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, e, run := changed(t, callplan.Config{}, threeWrites)
			paused := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked))
			w.values["b"] = "theirs"
			equal(t, statuses(is(t, callplan.Done)(finish(e, run, paused)).Changes), "undone, conflict, undone")
			equal(t, w.state(), "a=a0 b=theirs c=c0")
		})
	}
}

func TestUndoIsGated(t *testing.T) {
	for name, rule := range map[string]approve.Rule{
		"the inverse": {Tool: "kv.set", Then: approve.Deny},
		"the read":    {Tool: "kv.get", Then: approve.Deny},
		"by sources":  {Tool: "kv.set", When: `"kv.get" in sources.value`, Then: approve.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			store := state.NewMemory()
			w, _, run := changed(t, callplan.Config{Store: store}, threeWrites)
			strict := w.engine(t, callplan.Config{Store: store, Policy: approve.Policy{Rules: []approve.Rule{rule}}})
			equal(t, statuses(is(t, callplan.Done)(strict.Undo(t.Context(), run, undoAll)).Changes), "declined, declined, declined")
			equal(t, w.writes(), nil)
		})
	}
}

func TestAnUncertainInverseIsNotRepeated(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, threeWrites)
	w.faults["b"] = tool.ErrUncertain
	paused := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAll))
	is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAll))
	equal(t, statuses(is(t, callplan.Cancelled)(e.Cancel(t.Context(), paused.Run)).Changes), "undone, uncertain, undoable")
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "undone, uncertain, undone")
	equal(t, w.writes(), []string{"kv.set c c0", "kv.set b b0", "kv.set a a0"})
}

func TestUndoFromManyEnginesAtOnce(t *testing.T) {
	store := state.NewMemory()
	w, _, run := changed(t, callplan.Config{Store: store}, threeWrites)
	var all sync.WaitGroup
	for range 8 {
		e := w.engine(t, callplan.Config{Store: store})
		all.Go(func() { errorIs(t, nil)(e.Undo(t.Context(), run, undoAll)) })
	}
	all.Wait()
	equal(t, w.writes(), []string{"kv.set c c0", "kv.set b b0", "kv.set a a0"})
}

func TestUndoCoversJobs(t *testing.T) {
	w, e, run := changed(t, callplan.Config{}, `await kv.set({key: "a", value: "1"}); const job = kv.set({key: "b", value: "1"}); return 0`)
	job := must(e.Show(t.Context(), run))(t).Jobs[0].Run
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), job, undoAll)).Changes), "cannot be undone")
	is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll))
	equal(t, w.writes(), []string{"kv.set b b0", "kv.set a a0"})
}

func TestUndoAndMend(t *testing.T) {
	w, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
	mended := is(t, callplan.Done)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed, Yes: true})).Run
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), mended, undoAll)).Changes), "undone, undone, cannot be undone")
	is(t, callplan.Done)(e.Undo(t.Context(), failed, undoAll))
	equal(t, w.state(), untouched)

	_, e, failed = changed(t, callplan.Config{}, failsAfterAWrite)
	is(t, callplan.Done)(e.Undo(t.Context(), failed, undoAll))
	errorIs(t, callplan.ErrUndone)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed}))
}

func TestUndoWaitsForTheRunToEnd(t *testing.T) {
	e := newWorld().engine(t, callplan.Config{})
	paused := is(t, callplan.Suspended)(e.Run(t.Context(), threeWrites, none))
	errorIs(t, callplan.ErrUnfinished)(e.Undo(t.Context(), paused.Run, undoAll))
	is(t, callplan.Done)(e.Undo(t.Context(), paused.Run, callplan.UndoOptions{DryRun: true}))
}

func TestUndoOfAsManyCallsAsARunMayMake(t *testing.T) {
	w, e, run := changed(t, callplan.Config{},
		`await Promise.all(Array.from({length: 500}, (_, i) => kv.set({key: "k" + i, value: "v"})))`)
	paused := is(t, callplan.Suspended)(e.Undo(t.Context(), run, undoAsked))
	equal(t, len(paused.Questions), 500)
	is(t, callplan.Done)(e.Answer(t.Context(), paused.Run, yes))
	equal(t, w.state(), untouched)
}

func TestAFaultyUndoIsNamed(t *testing.T) {
	w := newWorld()
	remove, _ := w.tools(t).Lookup("kv.remove")
	faulty := *remove
	faulty.Name, faulty.Undo = "kv.drop", &tool.Undo{Call: "kv.set", Args: []byte(`{"key": "=arg.key"}`)}
	e := w.engine(t, callplan.Config{Tools: w.tools(t, faulty)})
	contains(t, strings.Join(e.Warnings(), "\n"), "the undo of kv.drop cannot be used", `"args"`)
	run := is(t, callplan.Done)(e.Run(t.Context(), `await kv.set({key: "a", value: "1"}); await kv.drop({key: "b"})`, withYes)).Run
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "cannot be undone, undone")
}

func TestARunThatOnlyHasTheIDOfAnUndo(t *testing.T) {
	store := state.NewMemory()
	w, e, run := changed(t, callplan.Config{Store: store}, threeWrites)
	runner := must(exec.New(exec.Config{Store: store}))(t)
	other := must(runner.Run(t.Context(), exec.Request{ID: run + "-undo-1", Plan: must(e.Compile(t.Context(), "return 1", none))(t)}, exec.Options{}))(t)
	equal(t, string(is(t, callplan.Done)(e.Show(t.Context(), other.Run)).Output), "1")
	equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), run, undoAll)).Changes), "undone, undone, undone")
	equal(t, w.state(), untouched)
}
