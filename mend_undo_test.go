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
	errorIs(t, callplan.ErrUndone)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed}))
	is(t, callplan.Done)(e.Answer(t.Context(), undo.Run, state.Answer{Choice: state.Deny}))
	equal(t, is(t, callplan.Done)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: failed, Yes: true})).Calls[0].Reused, true)
}

func TestAnUndoIsRememberedWhileAMendHoldsTheWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
		time.Sleep(time.Hour)
		mend := is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{Mend: failed})).Run
		is(t, callplan.Done)(e.Undo(t.Context(), failed, undoAll))

		_, err := e.Delete(t.Context(), failed)
		equal(t, errors.Is(err, state.ErrInUse), true)
		contains(t, err.Error(), mend)
		equal(t, must(e.Prune(t.Context(), time.Now().Add(-time.Minute)))(t), []string{failed})
		errorIs(t, callplan.ErrUndone)(e.Run(t.Context(), threeWrites, callplan.Options{Mend: mend}))
	})
}

func TestAnUndoneRunIsDeletedAfterItsMend(t *testing.T) {
	_, e, failed := changed(t, callplan.Config{}, failsAfterAWrite)
	mend := is(t, callplan.Failed)(e.Run(t.Context(), failsAfterAWrite, callplan.Options{Mend: failed})).Run
	undo := is(t, callplan.Done)(e.Undo(t.Context(), failed, undoAll)).Run
	must(e.Delete(t.Context(), mend))(t)
	equal(t, must(e.Delete(t.Context(), failed))(t), []string{failed, undo})
}
