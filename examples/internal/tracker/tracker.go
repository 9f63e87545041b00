// Package tracker is a small issue tracker in memory, for the examples to call.
package tracker

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/callplan/callplan/tool"
)

// An Issue is one entry of the tracker.
type Issue struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Stale  bool   `json:"stale"`
	Closed bool   `json:"closed"`
}

type reference struct {
	Number int `json:"number"`
}

type mail struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

// Tools gives the tools of a new tracker: tracker.list, tracker.close and mail.send, which sends nothing.
func Tools() *tool.Set {
	var mu sync.Mutex
	issues := []Issue{
		{Number: 1, Title: "Crash on an empty file", Stale: true},
		{Number: 2, Title: "Add a dark theme"},
		{Number: 3, Title: "Typo in the manual", Stale: true},
	}
	list := tool.Func("tracker.list", "List the issues.", func(context.Context, struct{}) ([]Issue, error) {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(issues), nil
	})
	closeIssue := tool.Func("tracker.close", "Close an issue.", func(_ context.Context, r reference) (Issue, error) {
		mu.Lock()
		defer mu.Unlock()
		if r.Number < 1 || r.Number > len(issues) {
			return Issue{}, fmt.Errorf("there is no issue %d", r.Number)
		}
		issues[r.Number-1].Closed = true
		return issues[r.Number-1], nil
	})
	send := tool.Func("mail.send", "Send a message.", func(_ context.Context, m mail) (string, error) {
		return "sent to " + m.To, nil
	})
	list.Hints = &tool.Hints{ReadOnly: true}
	closeIssue.Hints = &tool.Hints{Idempotent: true}
	send.Hints = &tool.Hints{OpenWorld: true}
	tools, err := tool.NewSet(list.Tool, closeIssue.Tool, send.Tool)
	if err != nil {
		panic(err) // the names above are well formed and distinct
	}
	return tools
}
