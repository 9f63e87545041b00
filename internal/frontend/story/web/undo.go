package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// An undoView says how far a run's writes have been put back.
type undoView struct {
	// Changes counts the writes that an undo would try.
	Changes int           `json:"changes"`
	Groups  []changeGroup `json:"groups"`
}

// A changeGroup is the writes that fared alike.
type changeGroup struct {
	Status callplan.ChangeStatus `json:"status"`
	List   present.List          `json:"list"`
	// Run is the undo that last tried them.
	Run      string `json:"run,omitempty"`
	Undoable bool   `json:"undoable,omitempty"`
	// Troubled reports that an undo did not put them back, and Held that a later change is why.
	Troubled bool `json:"troubled,omitempty"`
	Held     bool `json:"held,omitempty"`
}

func undoViewOf(changes []callplan.Change, isUndo bool) undoView {
	tried := lists.Filter(changes, func(c callplan.Change) bool { return c.Status != callplan.ChangeUndoable })
	view := undoView{Groups: changeGroups(tried, nil)}
	if !isUndo {
		view.Changes = len(lists.Filter(changes, callplan.Change.Undoable))
	}
	return view
}

// changeGroups gathers the changes that fared alike, with those that leave the person something to do first.
func changeGroups(changes []callplan.Change, previews map[string]*state.Preview) []changeGroup {
	alike := func(c callplan.Change) [2]string { return [2]string{string(c.Status), c.UndoRun} }
	held := func(c callplan.Change) bool { return strings.HasPrefix(c.Reason, undoplan.HeldBack) }
	var troubled, others []changeGroup
	for _, group := range lists.GroupBy(changes, alike) {
		first, calls := group[0], present.Changed(group)
		for i := range calls {
			calls[i].Preview = previews[calls[i].Key]
		}
		told := changeGroup{
			Status: first.Status, List: present.New(calls, nil, namingLength),
			Run: first.UndoRun, Undoable: first.Undoable(), Held: slices.ContainsFunc(group, held),
		}
		switch first.Status {
		case callplan.ChangeConflict, callplan.ChangeFailed, callplan.ChangeDeclined, callplan.ChangeUncertain:
			told.Troubled = true
			troubled = append(troubled, told)
		default:
			others = append(others, told)
		}
	}
	return append(append([]changeGroup{}, troubled...), others...)
}

// previewUndo lists the changes that the parameters "key" name, or all. It calls nothing. The parameters are keys
// as the list of calls shows them. Each row has its real key, and the page sends exactly those to [Page.undo].
func (p *Page) previewUndo(r *http.Request) (any, error) {
	record, err := p.engine.Export(r.Context(), r.PathValue("run"))
	if err != nil {
		return nil, err
	}
	changes, err := p.engine.Changes(r.Context(), record.ID)
	keys := r.URL.Query()["key"]
	return changeGroups(slices.DeleteFunc(changes, func(c callplan.Change) bool {
		return c.Status == callplan.ChangeUndone || len(keys) > 0 && !slices.Contains(keys, story.Line(c.Key))
	}), previewsIn(record)), err
}

// undo takes the request as the yes to each inverse. Deny rules still hold.
func (p *Page) undo(r *http.Request) (any, error) {
	var request struct {
		Keys       []string `json:"keys"`
		OutOfOrder bool     `json:"outOfOrder"`
	}
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	run := r.PathValue("run")
	return p.drive(run, func(ctx context.Context) (*callplan.Result, error) {
		return p.engine.Undo(ctx, run, callplan.UndoOptions{Keys: request.Keys, Yes: true, OutOfOrder: request.OutOfOrder})
	})
}
