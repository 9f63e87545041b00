package mcp

import (
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (l *link) hearProgress(notice *sdk.ProgressNotificationParams) {
	token, _ := notice.ProgressToken.(string)
	if o, ok := l.operations.Load(token); ok {
		o.(*operation).report(notice.Progress, notice.Total, notice.Message)
	}
}

func (o *operation) report(done, total float64, text string) {
	o.progressMu.Lock()
	progress := o.progress
	o.progressMu.Unlock()
	if progress != nil {
		progress(done, total, string(o.withoutTokens([]byte(text))))
	}
}

func (o *operation) reportTo(progress func(done, total float64, text string)) {
	o.progressMu.Lock()
	defer o.progressMu.Unlock()
	o.progress = progress
}

// tellOfWait shows a wait for a rate limit as the progress of the call, if the request has one.
func (x *exchange) tellOfWait(wait time.Duration) {
	if x != nil && x.operation != nil {
		x.operation.report(0, 0, fmt.Sprintf("waiting %v for the server's rate limit", wait.Round(100*time.Millisecond)))
	}
}
