package web

import (
	"context"
	"encoding/json"
	"net/url"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/tool"
)

func TestUndoPutsBackWhatItsPreviewShowed(t *testing.T) {
	removed := make(chan string, 2)
	f := &fixture{t: t}
	engine := f.serve(
		tool.Tool{
			Name: "add", Undo: &tool.Undo{Call: "remove", Args: json.RawMessage(`{"id": "=args.id"}`)},
			Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil },
		},
		tool.Tool{Name: "remove", Handler: func(_ context.Context, call tool.Call) (json.RawMessage, error) {
			removed <- string(call.Args)
			return nil, nil
		}},
	)
	// The second key ends in a letter that takes no room, and so is shown as an escape.
	run, err := engine.Run(t.Context(), `{"version": 1, "steps": [
		{"id": "a", "call": "add", "args": {"id": 1}}, {"id": "a\u3164", "call": "add", "args": {"id": 2}}]}`, callplan.Options{Yes: true})
	if err != nil || run.Status != callplan.Done {
		t.Fatal(run, err)
	}

	path := "/api/runs/" + run.Run + "/undo"
	_, text := f.request("GET", path+"?key="+url.QueryEscape(callRows(run.Calls, nil)[1].Key), "")
	var groups []changeGroup
	if err := json.Unmarshal([]byte(text), &groups); err != nil || len(groups) != 1 || len(groups[0].List.Groups[0].Rows) != 1 {
		t.Fatalf("the preview is %s", text)
	}
	shown := groups[0].List.Groups[0].Rows[0]
	f.request("POST", path, `{"keys": ["`+shown.Key+`"]}`)
	f.drives.Wait()
	if shown.Summary() != "id: 2" || len(removed) != 1 || <-removed != `{"id":2}` {
		t.Errorf("the preview showed %s, and the undo did not remove just that", shown.Summary())
	}
}
