package callplan_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
)

const failsAfterAWrite = `await kv.set({key: "a", value: "a1"}); null.key`

func TestARunIsNotUndoneWhileItIsBeingMended(t *testing.T) {
	for name, between := range map[string]int{"by its own mend": 0, "by a mend of its mend": 1} {
		t.Run(name, func(t *testing.T) {
			w, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
			last := failed
			for range between {
				last = is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{Mend: last})).Run
			}
			paused := is(t, callplan.Suspended)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: last}))
			_, err := e.Undo(t.Context(), failed, undoAll)
			equal(t, []any{errors.Is(err, callplan.ErrUnfinished), len(w.writes())}, []any{true, 0})
			contains(t, err.Error(), paused.Run)
			equal(t, statuses(is(t, callplan.Done)(e.Undo(t.Context(), failed, callplan.UndoOptions{DryRun: true})).Changes), "undoable")

			is(t, callplan.Cancelled)(e.Cancel(t.Context(), paused.Run))
			is(t, callplan.Done)(e.Undo(t.Context(), failed, undoAll))
			equal(t, w.state(), untouched)
			errorIs(t, callplan.ErrUndone)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: paused.Run}))
		})
	}
}

func TestOfAMendAndAnUndoThatStartAtOnceOneIsRefused(t *testing.T) {
	t.Run("the undo is first", func(t *testing.T) {
		store := &overtaken{KV: state.NewMemory()}
		w, e, failed := changed(t, callplan.Config{Store: store}, failsAfterAWrite)
		store.first.Store(new(func() { is(t, callplan.Done)(e.Undo(t.Context(), failed, undoAll)) }))
		errorIs(t, callplan.ErrUndone)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed, Yes: true}))
		equal(t, w.state(), untouched)
	})
	t.Run("the mend is first", func(t *testing.T) {
		store := &overtaken{KV: state.NewMemory()}
		w, e, failed := changed(t, callplan.Config{Store: store}, failsAfterAWrite)
		store.first.Store(new(func() { is(t, callplan.Suspended)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed})) }))
		errorIs(t, callplan.ErrUnfinished)(e.Undo(t.Context(), failed, undoAll))
		equal(t, len(w.writes()), 0)
	})
}

func TestARunCanBeMendedAfterAnUndoThatPutNothingBack(t *testing.T) {
	_, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
	undo := is(t, callplan.Suspended)(e.Undo(t.Context(), failed, undoAsked))
	_, err := e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed})
	equal(t, errors.Is(err, callplan.ErrUndone), true)
	contains(t, err.Error(), undo.Run, "answer that one or cancel it")
	is(t, callplan.Done)(e.Answer(t.Context(), undo.Run, state.Answer{Choice: state.Deny}))
	equal(t, is(t, callplan.Done)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed, Yes: true})).Calls[0].Reused, true)
}

func TestARunIsNotUndoneWhileItsJobIsBeingMended(t *testing.T) {
	f := waitingJob(t)
	is(t, callplan.Done)(f.e.Answer(t.Context(), f.job, state.Answer{Choice: state.Allow}))
	paused := is(t, callplan.Suspended)(f.e.Run(t.Context(), jobsCall+`; await kv.remove({key: "c"})`, callplan.Options{Mend: f.job}))
	errorIs(t, callplan.ErrUnfinished)(f.e.Undo(t.Context(), f.parent, undoAll))

	is(t, callplan.Cancelled)(f.e.Cancel(t.Context(), paused.Run))
	is(t, callplan.Done)(f.e.Undo(t.Context(), f.parent, undoAll))
	must(f.e.Delete(t.Context(), f.parent))(t)
	errorIs(t, callplan.ErrUndone)(f.mend(paused.Run, jobsCall))
}

func TestAMendKnowsOfAnUndoAfterTheOtherRunsAreGone(t *testing.T) {
	for name, forget := range map[string]func(t *testing.T, e *callplan.Engine, runs []string) *callplan.Engine{
		"deleted": func(t *testing.T, e *callplan.Engine, runs []string) *callplan.Engine {
			must(e.Delete(t.Context(), runs[1]))(t)
			must(e.Delete(t.Context(), runs[0]))(t)
			return e
		},
		"deleted, and the ids are used again": func(t *testing.T, e *callplan.Engine, runs []string) *callplan.Engine {
			must(e.Delete(t.Context(), runs[0]))(t)
			time.Sleep(time.Second)
			is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{ID: runs[0], Yes: true}))
			for range 2 {
				is(t, callplan.Cancelled)(e.Cancel(t.Context(), is(t, callplan.Suspended)(e.Undo(t.Context(), runs[0], undoAsked)).Run))
			}
			return e
		},
		"pruned, with an earlier undo": func(t *testing.T, e *callplan.Engine, _ []string) *callplan.Engine {
			equal(t, len(must(e.Prune(t.Context(), time.Now().Add(-time.Minute)))(t)), 3)
			return e
		},
		"left in another store": func(t *testing.T, e *callplan.Engine, runs []string) *callplan.Engine {
			other := newWorld().engine(t, callplan.Config{})
			equal(t, other.Import(t.Context(), must(e.Export(t.Context(), runs[2]))(t)), nil)
			return other
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				_, e, first := changed(t, callplan.Config{}, failsAfterAWrite)
				is(t, callplan.Cancelled)(e.Cancel(t.Context(), is(t, callplan.Suspended)(e.Undo(t.Context(), first, undoAsked)).Run))
				second := is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{Mend: first})).Run
				time.Sleep(time.Hour)
				third := is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{Mend: second})).Run
				is(t, callplan.Done)(e.Undo(t.Context(), first, undoAll))
				errorIs(t, callplan.ErrUndone)(forget(t, e, []string{first, second, third}).Run(t.Context(), threeWrites, callplan.Options{Mend: third}))
			})
		})
	}
}

func TestARunAndItsMendAreImportedInEitherOrder(t *testing.T) {
	_, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
	mend := is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{Mend: failed})).Run
	for _, runs := range [][]string{{failed, mend}, {mend, failed}} {
		other := newWorld().engine(t, callplan.Config{})
		for _, run := range runs {
			equal(t, other.Import(t.Context(), must(e.Export(t.Context(), run))(t)), nil)
		}
		errorIs(t, state.ErrMended)(other.Run(t.Context(), threeWrites, callplan.Options{Mend: failed}))
		is(t, callplan.Done)(other.Run(t.Context(), threeWrites, callplan.Options{Mend: mend, Yes: true}))
	}
}

func TestAnExportedRunKnowsOfItsUndo(t *testing.T) {
	for choice, want := range map[state.Choice]error{state.Allow: callplan.ErrUndone, state.Deny: nil} {
		_, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
		undo := is(t, callplan.Suspended)(e.Undo(t.Context(), failed, undoAsked)).Run
		is(t, callplan.Done)(e.Answer(t.Context(), undo, state.Answer{Choice: choice}))

		other := newWorld().engine(t, callplan.Config{})
		equal(t, other.Import(t.Context(), must(e.Export(t.Context(), failed))(t)), nil)
		errorIs(t, callplan.ErrUndone)(other.Run(t.Context(), threeWrites, callplan.Options{Mend: failed}))
		equal(t, other.Import(t.Context(), must(e.Export(t.Context(), undo))(t)), nil)
		_, err := other.Run(t.Context(), threeWrites, callplan.Options{Mend: failed})
		equal(t, errors.Is(err, want), true)
	}
}
