package web

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// namingLength is how much of each argument is shown where a call only has to be told from others.
const namingLength = 160

type callRow struct {
	Key      string `json:"key"`
	Tool     string `json:"tool"`
	Line     int    `json:"line"`
	Status   string `json:"status"`
	Args     string `json:"args"`
	Attempts int    `json:"attempts"`
	Undoable bool   `json:"undoable,omitempty"`
}

// callRows names each call by the arguments in which it differs from its neighbours.
func callRows(calls []state.Call, changes []callplan.Change) []callRow {
	changed := map[string]callplan.Change{}
	for _, change := range changes {
		changed[change.Key] = change
	}
	differing := map[string]string{}
	named := present.Recorded(calls)
	for i := range named {
		named[i].Preview = nil // a row has no room for a diff
	}
	for _, group := range present.New(named, nil, namingLength).Groups {
		for _, row := range group.Rows {
			differing[row.Key] = row.Summary()
		}
	}
	return lists.Map(calls, func(call state.Call) callRow {
		row := callRow{
			Key: story.Line(call.Key), Tool: story.Line(call.Tool), Line: call.Line, Status: story.Status(call),
			Args: cmp.Or(differing[call.Key], story.Glimpse(call.Args, namingLength)), Attempts: call.Attempts,
		}
		if change, ok := changed[call.Key]; ok && change.Status == callplan.ChangeUndone {
			row.Status = string(change.Status)
		} else if ok {
			row.Undoable = change.Undoable()
		}
		return row
	})
}

var errNoCall = errors.New("the run has no such call")

type callView struct {
	Input  string          `json:"input"`
	Fields []present.Field `json:"fields"`
	// Change is the diff that the person was shown.
	Change *present.Change `json:"change,omitempty"`
	// Proposed is the script's own input, if a person corrected it.
	Proposed string `json:"proposed,omitempty"`
	Output   string `json:"output,omitempty"`
	// Pictures holds the images in the output, which has a line in place of each.
	Pictures []present.Field `json:"pictures,omitempty"`
	Error    string          `json:"error,omitempty"`
	Answered string          `json:"answered,omitempty"`
}

func (p *Page) showCall(r *http.Request) (any, error) {
	record, run, err := p.read(r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(run.Calls, func(call state.Call) bool { return story.Line(call.Key) == r.PathValue("key") })
	if i < 0 {
		return nil, errNoCall
	}
	call := run.Calls[i]
	view := callView{
		Input: story.Indented(call.Args), Fields: present.Fields(call.Args, call.Unknown, nil),
		Output: valueText(call.Value), Pictures: picturesIn(call.Value), Answered: story.Permission(call),
		Change: present.ChangeOf(previewsIn(record)[call.Key]),
	}
	if call.Proposed != nil {
		view.Proposed = story.Indented(call.Proposed)
	}
	if call.Error != nil {
		view.Error = story.Text(call.Error.Message)
	}
	return view, nil
}

func picturesIn(value []byte) []present.Field {
	return slices.DeleteFunc(present.Fields(value, nil, nil), func(f present.Field) bool { return f.Picture == "" })
}

// previewsIn gives, by key, the last diff that was shown of each call as it was made.
func previewsIn(record *state.Record) map[string]*state.Preview {
	rows, previews := map[string]*state.Preview{}, map[string]*state.Preview{}
	for _, e := range record.Journal {
		for _, row := range e.Foreseen {
			rows[row.Binding] = row.Preview
		}
		switch maps.Copy(previews, e.Previews); {
		case e.Kind == state.Issued && e.Row != "":
			previews[e.Key] = rows[e.Row]
		case e.Kind == state.Asked && e.Question.Preview != nil:
			previews[e.Key] = &state.Preview{Before: e.Question.Preview.Before, After: e.Question.Preview.After, Overwrites: e.Question.Preview.Overwrites}
		case e.Kind == state.Corrected:
			delete(previews, e.Key)
		}
	}
	maps.DeleteFunc(previews, func(_ string, p *state.Preview) bool { return p == nil || p.Before == "" })
	return previews
}
