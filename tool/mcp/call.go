package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/callplan/callplan/tool"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// idempotencyMeta is the key in a request's _meta by which a server can recognise a repeated call.
const idempotencyMeta = "callplan/idempotencyKey"

// codeTimeout is what a proxy built on the TypeScript SDK answers when its own request times out.
const codeTimeout = -32001

// A listing identifies a tool as it was when its handler was made.
type listing struct {
	name, own string // with and without the server's prefix
	digest    string
}

// call makes one call. If the session turns out to be gone and the call cannot have been acted
// on, it is made once more on a new one.
func (l *link) call(ctx context.Context, t listing, call tool.Call) (json.RawMessage, error) {
	params := &sdk.CallToolParams{Name: t.own}
	if args := bytes.TrimSpace(call.Args); len(args) > 0 && string(args) != "null" {
		if args[0] != '{' {
			return nil, fmt.Errorf("%w: the arguments of %s must be one object", tool.ErrNotSent, t.name)
		}
		params.Arguments = call.Args
	}
	if call.IdempotencyKey != "" {
		params.Meta = sdk.Meta{idempotencyMeta: call.IdempotencyKey}
	}
	for retried := false; ; retried = true {
		s, err := l.open(ctx)
		if err != nil {
			return nil, l.blame(tool.ErrNotSent, errors.Join(ctx.Err(), err))
		}
		if l.digest(t.name) != t.digest {
			return nil, fmt.Errorf("%w: the server has changed or withdrawn %s; look it up again", tool.ErrNotSent, t.name)
		}
		r, err := s.call(ctx, params)
		if r.result != nil {
			return readResult(r.result)
		}
		_, unreachable := errors.AsType[*url.Error](err) // which says nothing of the session
		if ctx.Err() == nil && !retried && (!r.sent && !unreachable || r.sessionUnknown(s)) {
			s.end()
			continue
		}
		return nil, l.failure(ctx, s, r, err)
	}
}

func (s *session) call(ctx context.Context, params *sdk.CallToolParams) (reply, error) {
	ctx, x, release := s.begin(ctx)
	defer release()
	_, err := s.CallTool(ctx, params)
	return x.reply(), err
}

// sessionUnknown reports that a server turned a request away because it has been restarted. The
// protocol says 404, and many servers say 400.
func (r reply) sessionUnknown(s *session) bool {
	return s.ID() != "" && (r.status == http.StatusNotFound || r.status == http.StatusBadRequest &&
		r.failure != nil && strings.Contains(strings.ToLower(r.failure.Message), "session"))
}

// failure says how far a call with no result got.
func (l *link) failure(ctx context.Context, s *session, r reply, err error) error {
	turnedAway := r.status >= 400 && r.status < 500 && r.status != http.StatusRequestTimeout
	if r.failure != nil && (turnedAway || r.status < 500 && r.failure.Code != codeTimeout) {
		return &tool.Error{Message: r.failure.Message, Detail: r.failure.Data}
	}
	cause := ctx.Err()
	if cause == nil {
		cause = s.explain(r, err)
	}
	switch {
	case !r.sent:
		return l.blame(tool.ErrNotSent, cause)
	case turnedAway:
		return &tool.Error{Message: fmt.Sprintf("the server %q turned the call away: %v", l.prefix, cause)}
	}
	return l.blame(tool.ErrUncertain, cause)
}

// blame wraps a sentinel of package tool with the server's name and the cause.
func (l *link) blame(sentinel, cause error) error {
	for _, ended := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(cause, ended) {
			return fmt.Errorf("%w: the server %q: %w", sentinel, l.prefix, ended)
		}
	}
	return fmt.Errorf("%w: the server %q: %s", sentinel, l.prefix, l.redact(cause.Error()))
}
