package gateway

import (
	"context"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/phrase"
)

// A meter sends progress for one call, if the client asked for it.
type meter struct {
	req     *sdk.CallToolRequest
	last    float64
	message string
}

// report tells what the script has said of its progress, or else how many calls have ended.
func (m *meter) report(ctx context.Context, standing *exec.RunState) {
	if standing == nil {
		return
	}
	var done, total float64
	var parts []string
	for _, count := range standing.Tools {
		ended := count.Done + count.Failed + count.Declined
		done += float64(ended)
		parts = append(parts, fmt.Sprintf("%s ×%d", count.Tool, ended))
	}
	if p := standing.Progress; p != nil {
		done, total = p.Done, p.Total
		parts = append([]string{strings.TrimSpace(fmt.Sprintf("%s %g/%g", p.Text, p.Done, p.Total))}, parts...)
	}
	if standing.Questions > 0 {
		parts = append(parts, "waiting on "+phrase.Count(standing.Questions, "question"))
	}
	m.send(ctx, done, total, strings.Join(parts, ", "))
}

// finish makes sure that a run too quick for any event is still reported.
func (m *meter) finish(ctx context.Context, result *callplan.Result) {
	if result != nil && result.Run != "" && m.message == "" {
		m.send(ctx, float64(len(result.Calls)), 0, string(result.Status))
	}
}

func (m *meter) send(ctx context.Context, done, total float64, message string) {
	token := m.req.Params.GetProgressToken()
	if token == nil || message == "" || message == m.message {
		return
	}
	if m.message != "" && done <= m.last { // the protocol wants a rise each time
		done, total = m.last+0.001, 0
	}
	m.last, m.message = done, message
	// A client that is no longer listening loses nothing.
	_ = m.req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
		ProgressToken: token, Progress: done, Total: total, Message: clip.Text(story.Line(message), 200),
	})
}
