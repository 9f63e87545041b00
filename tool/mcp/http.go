package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"go.opentelemetry.io/otel/propagation"
)

// A roundTripper adds a server's headers, fills in exchanges, and ends requests with their session.
// It also keeps the failure of one request from the SDK, which would close the connection and lose
// the answers to all the others.
type roundTripper struct {
	base    *http.Transport
	session *session
	link    *link
	origin  *url.URL

	listened  atomic.Bool // the stream for notifications has been asked for
	relistens streak
}

func httpClient(s *session) *http.Client {
	origin, _ := url.Parse(s.link.server.URL) // checked before dialling
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32,
		// A write on a connection that the server is just closing would be left in doubt, so ours
		// are closed before Node's five seconds are up.
		IdleConnTimeout: 4 * time.Second,
	}
	context.AfterFunc(s.life, base.CloseIdleConnections)
	return &http.Client{Transport: &roundTripper{base: base, session: s, link: s.link, origin: origin}}
}

func (t *roundTripper) isOrigin(u *url.URL) bool {
	return u.Scheme == t.origin.Scheme && u.Host == t.origin.Host
}

func (t *roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, release := t.bound(request)
	x := t.watcher(request)
	if request.Method == http.MethodPost {
		x.restart()
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			GotConn: func(httptrace.GotConnInfo) { x.update(func(r *reply) { r.sent = true }) },
			WroteRequest: func(wrote httptrace.WroteRequestInfo) {
				if wrote.Err == nil {
					x.written()
				}
			},
		})
	}
	request = request.Clone(ctx)
	if x != nil && x.taskID != "" && request.Header.Get("Mcp-Method") != "" {
		request.Header.Set("Mcp-Name", x.taskID) // by which a proxy finds the server that has the task
	}
	if t.isOrigin(request.URL) {
		if x != nil && x.operation != nil {
			propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(request.Header))
		}
		for name, value := range t.link.server.Headers {
			if request.Header.Get(name) == "" {
				request.Header.Set(name, value)
			}
		}
	}
	streams := request.Method == http.MethodGet && !t.session.sse
	var response *http.Response
	var err error
	switch {
	case !streams:
		response, err = t.send(request, x)
	case x != nil && (!x.handshake || !t.listened.Load() && request.Header.Get(lastEventHeader) != ""):
		response, err = t.resume(request, x)
	case t.listened.Swap(true):
		x = nil // this stream has the handshake's context, and outlasts it
		response, err = t.relisten(request)
	default:
		x, response = nil, t.listen(request)
	}
	if err != nil {
		release()
		return nil, err
	}
	response.Body = releasingBody{response.Body, release}
	if !streams {
		x.update(func(r *reply) { r.status = response.StatusCode })
	}
	switch {
	case request.Method == http.MethodPost && response.StatusCode >= http.StatusMultipleChoices:
		readRefusal(response, x)
	case t.session.sse:
	case isEventStream(response):
		response.Body = &eventFilter{
			Closer: response.Body, lines: bufio.NewReader(response.Body), exchange: x, inquiries: &t.session.inquiries, limit: t.link.messageBytes,
		}
	case request.Method == http.MethodPost && x != nil:
		if err := t.readAnswer(response, x); err != nil {
			return nil, err
		}
	}
	return response, nil
}

// readRefusal records the JSON-RPC error in a response with a bad status. If there is none it puts
// one in, since the SDK keeps its connection only then.
func readRefusal(response *http.Response, x *exchange) {
	data := drainRefusal(response.Body)
	x.update(func(r *reply) { r.failure = errorIn(data) })
	message, _ := jsonrpc.DecodeMessage(data)
	if answer, ok := message.(*jsonrpc.Response); !ok || answer.Error == nil {
		data = []byte(`{"jsonrpc":"2.0","id":0,"error":{"code":-32000,"message":"refused"}}`)
	}
	response.Body = io.NopCloser(bytes.NewReader(data))
}

// drainRefusal reads and closes the body of a response with a bad status. It does not wait long, since
// the status is enough.
func drainRefusal(body io.ReadCloser) []byte {
	defer func() { _ = body.Close() }()
	defer time.AfterFunc(2*time.Second, func() { _ = body.Close() }).Stop()
	data, _ := io.ReadAll(io.LimitReader(body, 1<<20))
	return data
}

// errorIn gives the error of a JSON-RPC response, even of one with no id, or nil.
func errorIn(data []byte) *jsonrpc.Error {
	var response struct {
		Version string         `json:"jsonrpc"`
		Error   *jsonrpc.Error `json:"error"`
	}
	if json.Unmarshal(data, &response) != nil || response.Version == "" {
		return nil
	}
	return response.Error
}

// readAnswer records the response that a body holds, and leaves it there for the SDK.
func (t *roundTripper) readAnswer(response *http.Response, x *exchange) error {
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(t.link.messageBytes)+1))
	_ = response.Body.Close()
	if err != nil {
		return err
	}
	if len(data) > t.link.messageBytes {
		x.update(func(r *reply) { r.oversize = true })
		return errOversize
	}
	message, _ := jsonrpc.DecodeMessage(data)
	answer, ok := message.(*jsonrpc.Response)
	if !ok || !answer.ID.IsValid() {
		x.update(func(r *reply) { r.failure = errorIn(data) })
		return errMalformed
	}
	x.answer(answer)
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(bytes.NewReader(data))
	return nil
}

// watcher gives the exchange that a request belongs to. The SDK also passes a call's context to
// the notice of its cancellation, and the handshake's to the stream for notifications.
func (t *roundTripper) watcher(request *http.Request) *exchange {
	if request.Method == http.MethodDelete {
		return nil
	}
	if request.GetBody != nil && request.ContentLength < 4096 {
		if body, err := request.GetBody(); err == nil {
			data, _ := io.ReadAll(body) // from memory
			message, _ := jsonrpc.DecodeMessage(data)
			if call, ok := message.(*jsonrpc.Request); !ok || !call.IsCall() {
				return nil
			}
		}
	}
	return exchangeOf(request.Context())
}

// bound ends a request with the session. Those that say goodbye, or cancel a question at the end,
// get a moment of their own.
func (t *roundTripper) bound(request *http.Request) (context.Context, func()) {
	closing := t.session.life.Err() != nil && t.session.inquiries.oweResponse()
	if request.Method == http.MethodDelete || closing && request.Method == http.MethodPost && t.watcher(request) == nil {
		return context.WithTimeout(request.Context(), cancelTimeout)
	}
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(t.session.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// A releasingBody ends its request's context as it is closed.
type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
