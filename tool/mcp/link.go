package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp/internal/oauth"
)

// A link is the lasting tie to one server, across the sessions that come and go.
type link struct {
	server       Server
	prefix       string
	serverID     string
	messageBytes int
	follows      bool
	life         context.Context
	workers      *sync.WaitGroup
	opts         *Options
	account      *oauth.Account // nil if nobody can sign in

	throttle  throttle
	challenge atomic.Pointer[oauth.Challenge] // the server's last demand for a token
	reopening atomic.Pointer[reopening]       // that of the last sign-in
	// Both hold operations by id: those at work, and those that wait for their handler to come back.
	operations, held sync.Map

	listing chan struct{} // held while a session is opened or its tools are listed
	stale   chan struct{} // signalled when the server's list may have changed
	changed chan struct{} // signalled when ours has

	mu      sync.Mutex
	session *session
	tools   []tool.Tool
	prompts []Prompt
	digests map[string]string // by name; nil until the first listing
	outage  error             // why there has been no listing
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (l *link) state() ([]tool.Tool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tools, l.outage
}

func (l *link) digest(name string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.digests[name]
}

func (l *link) live() *session {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil || !l.session.usable() {
		return nil
	}
	return l.session
}

// open gives the live session, starting one if there is none.
func (l *link) open(ctx context.Context) (*session, error) {
	if s := l.live(); s != nil {
		return s, nil
	}
	return l.refresh(ctx, false)
}

// refresh makes sure of a session, and lists its tools if it is new or relist is set.
func (l *link) refresh(ctx context.Context, relist bool) (s *session, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.server.StartTimeout, fmt.Errorf("no answer within %v", l.server.StartTimeout))
	defer cancel()
	defer func() {
		if err != nil {
			err = l.fail(ctx, err)
		}
	}()
	select {
	case l.listing <- struct{}{}:
		defer func() { <-l.listing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.life.Err() != nil {
		return nil, errClosed
	}
	if s = l.live(); s != nil && !relist {
		return s, nil
	}
	isNew := s == nil
	if isNew {
		if s, err = l.dial(ctx); err != nil {
			return nil, err
		}
	}
	tools, err := l.list(ctx, s)
	if err != nil {
		if isNew {
			s.end()
		}
		return nil, fmt.Errorf("listing its tools: %w", err)
	}
	l.listPrompts(ctx, s)
	l.publish(s, tools)
	return s, nil
}

func (l *link) publish(s *session, tools []tool.Tool) {
	digests := make(map[string]string, len(tools))
	for i := range tools {
		digests[tools[i].Name] = tools[i].Digest()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.digests == nil || !maps.Equal(digests, l.digests) {
		signal(l.changed)
	}
	l.session, l.tools, l.digests, l.outage = s, tools, digests, nil
}

// fail words the reason for a failed start, and keeps it if the server has never listed its tools.
func (l *link) fail(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if signIn, ok := errors.AsType[*signInError](err); ok {
		err = signIn
	} else {
		err = errors.New(l.redact(err.Error()))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.digests == nil {
		l.outage = err
	}
	return err
}

// redact hides what may be a secret in a message about the connection, which a model may read.
func (l *link) redact(message string) string {
	secrets := slices.Concat(slices.Collect(maps.Values(l.server.Env)), slices.Collect(maps.Values(l.server.Headers)))
	for _, value := range l.server.Headers {
		_, token, _ := strings.Cut(value, " ")
		secrets = append(secrets, token)
	}
	for _, arg := range l.server.Args {
		if !strings.ContainsAny(arg, `/\`) || strings.Contains(arg, "://") { // a path is worth showing
			secrets = append(secrets, arg, arg[strings.Index(arg, "=")+1:])
		}
	}
	secrets = append(secrets, l.server.URL)
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= 8 {
			message = strings.ReplaceAll(message, secret, "[hidden]")
		}
	}
	return string(l.withoutTokens([]byte(message)))
}

// follow keeps the listing current, and retries a server that is down, ever less often.
func (l *link) follow() {
	const soonest, latest = time.Second, time.Minute
	if l.account != nil {
		l.workers.Go(func() {
			for timing.Sleep(l.life, time.Second) {
				l.reopenAfterSignIn(l.life)
			}
		})
	}
	for delay, failed := soonest, false; ; {
		var ended <-chan struct{}
		var retry <-chan time.Time
		s := l.live()
		if s != nil {
			ended = s.life.Done()
		}
		if s == nil || failed {
			retry = time.After(delay)
		}
		since := time.Now()
		select {
		case <-l.life.Done():
			return
		case <-ended:
			if time.Since(since) > latest {
				delay = soonest
			}
			continue
		case <-retry:
			delay = min(2*delay, latest)
		case <-l.stale:
		}
		_, err := l.refresh(l.life, true)
		failed = err != nil
	}
}
