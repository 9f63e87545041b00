package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// handshakeVersion is the last protocol version that opens with "initialize". It is tried first,
// because some older servers hang or exit on the probe that later versions open with.
const handshakeVersion = "2025-11-25"

// product is our name in a handshake, as a client and as a gateway.
const product = "callplan"

// A session is one connection. Ending its life closes it.
type session struct {
	*sdk.ClientSession
	client *sdk.Client
	link   *link
	id     string
	life   context.Context
	end    context.CancelFunc
	// why explains a lost connection better than the SDK can, or gives nil.
	why func() error
	// sse is set for the older HTTP transport.
	sse bool
	// called is set once a tool has been called.
	called    atomic.Bool
	inquiries inquiries

	mu       sync.Mutex
	requests int // in flight
	retired  bool
}

// isStateless reports whether the session speaks protocol 2026-07-28 or later.
func (s *session) isStateless() bool { return s.InitializeResult().ProtocolVersion > handshakeVersion }

// retire takes the session out of use, and ends it once its requests in flight have their answers.
func (s *session) retire() {
	s.mu.Lock()
	s.retired = true
	s.mu.Unlock()
	s.count(0)
}

// count adds to the number of requests in flight.
func (s *session) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests += change; s.retired && s.requests == 0 {
		s.end()
	}
}

// usable reports whether new requests may be made.
func (s *session) usable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.retired && s.life.Err() == nil
}

// dial opens a session by the first means that the server accepts.
func (l *link) dial(ctx context.Context) (*session, error) {
	if err := l.server.check(); err != nil {
		return nil, err
	}
	s, opening, err := l.attempt(ctx, l.server.SSE, handshakeVersion)
	if err == nil {
		return s, nil
	}
	if opening.challenge == nil && (opening.failure != nil || opening.status == http.StatusBadRequest) {
		s, second, err := l.attempt(ctx, l.server.SSE, "")
		if err == nil {
			return s, nil
		}
		opening.challenge = second.challenge
	}
	switch opening.status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed:
		if !l.server.SSE {
			s, second, err := l.attempt(ctx, true, handshakeVersion)
			if err == nil {
				return s, nil
			}
			opening.challenge = cmp.Or(opening.challenge, second.challenge)
		}
	case http.StatusUnauthorized, http.StatusForbidden:
		err = fmt.Errorf("%w; put its credentials in the server's headers", err)
		if l.account != nil && opening.challenge != nil && !opening.challenge.Bearer {
			err = fmt.Errorf("%w, or if it uses OAuth, %s", err, l.loginRemedy())
		}
	}
	if signIn := l.signInFor(ctx, opening); signIn != nil {
		return nil, signIn
	}
	return nil, err
}

func (s Server) check() error {
	if (s.Command == "") == (s.URL == "") {
		return errors.New("it needs either a command or a url")
	}
	if u, err := url.Parse(s.URL); s.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("its url must be a whole address that starts with http:// or https://")
	}
	return nil
}

// attempt makes one try at a session. It also gives what came back for the opening request.
func (l *link) attempt(ctx context.Context, sse bool, version string) (*session, reply, error) {
	s := &session{link: l, id: rand.Text(), why: func() error { return nil }, sse: sse && l.server.Command == ""}
	s.life, s.end = context.WithCancel(l.life)
	defer context.AfterFunc(ctx, s.end)() // parts of the SDK's handshake do not heed ctx

	ctx, opening, release := s.begin(ctx)
	defer release()
	opening.handshake = true
	transport, err := l.transport(s)
	if err == nil {
		s.client = l.newSDKClient(s)
		s.ClientSession, err = s.client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	}
	if err != nil {
		err = s.explain(opening.reply(), err)
		s.end()
		return nil, opening.reply(), err
	}
	l.workers.Go(func() {
		_ = s.Wait() // calls in flight report the error
		s.end()
	})
	l.workers.Go(func() {
		<-s.life.Done()
		s.inquiries.awaitResponses()
		_ = s.Close() // nothing more can be done about a server that leaves badly
	})
	if info := s.InitializeResult().ServerInfo; info != nil && info.Name == product {
		s.end()
		return nil, reply{}, errors.New("it is a callplan gateway, and a script may not run scripts")
	}
	return s, reply{}, nil
}

func (l *link) transport(s *session) (sdk.Transport, error) {
	switch {
	case l.server.Command != "":
		life, end := context.WithCancel(context.WithoutCancel(s.life))
		context.AfterFunc(s.life, func() {
			s.inquiries.awaitResponses()
			end()
		})
		c, err := startChild(life, l.server, l.messageBytes, &s.called, l.workers)
		if err != nil {
			return nil, err
		}
		s.why = c.why
		return tappedTransport{Transport: c, inquiries: &s.inquiries}, nil
	case s.sse:
		events := &sdk.SSEClientTransport{Endpoint: l.server.URL, HTTPClient: httpClient(s), MaxEventSize: l.messageBytes}
		return tappedTransport{Transport: events, inquiries: &s.inquiries, posts: true}, nil
	}
	return &sdk.StreamableClientTransport{
		Endpoint: l.server.URL, HTTPClient: httpClient(s),
		MaxEventSize: l.messageBytes + 1<<10, // the eventFilter's limit comes first
		// A server may send its own requests on that stream, and not on the call's.
		DisableStandaloneSSE: !l.follows && !l.opts.Elicitation && l.opts.Roots == nil,
	}, nil
}

// begin prepares one request: its context carries an exchange, and ends with the session.
func (s *session) begin(ctx context.Context) (_ context.Context, _ *exchange, release func()) {
	x := &exchange{}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, exchangeKey{}, x))
	x.cancel = cancel
	stop := context.AfterFunc(s.life, cancel)
	s.count(1)
	return ctx, x, func() {
		stop()
		s.count(-1)
		// A stream that may end by itself, just after its answer, leaves its connection for reuse.
		time.AfterFunc(time.Second, cancel)
	}
}

// explain gives the plainest reason for a request that brought no result.
func (s *session) explain(r reply, err error) error {
	var network *url.Error
	switch {
	case r.oversize:
		return errOversize
	case r.failure != nil:
		return r.failure
	case r.status >= http.StatusMultipleChoices:
		return fmt.Errorf("it answered %d %s%s", r.status, http.StatusText(r.status), r.advice())
	case errors.As(err, &network) && !errors.Is(err, context.Canceled):
		return network.Err // without the address, which may hold a key
	}
	if cause := s.why(); cause != nil {
		return cause
	}
	if s.life.Err() != nil || err == nil || errors.Is(err, context.Canceled) {
		return errors.New("the connection was lost")
	}
	return err
}
