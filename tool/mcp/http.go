package mcp

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A roundTripper adds a server's headers, fills in exchanges, and ends requests with their session.
type roundTripper struct {
	base         *http.Transport
	life         context.Context
	origin       *url.URL
	headers      map[string]string
	messageBytes int
	streamable   bool
}

func httpClient(life context.Context, server Server, messageBytes int, streamable bool) *http.Client {
	origin, _ := url.Parse(server.URL) // checked before dialling
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32,
		// A write on a connection that the server is just closing would be left in doubt, so ours
		// are closed before Node's five seconds are up.
		IdleConnTimeout: 4 * time.Second,
	}
	context.AfterFunc(life, base.CloseIdleConnections)
	return &http.Client{Transport: &roundTripper{base, life, origin, server.Headers, messageBytes, streamable}}
}

func (t *roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, release := t.bound(request)
	x := t.watcher(request)
	if request.Method == http.MethodPost {
		x.update(func(r *reply) { *r = reply{} })
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			GotConn: func(httptrace.GotConnInfo) { x.update(func(r *reply) { r.sent = true }) },
		})
	}
	request = request.Clone(ctx)
	if request.URL.Scheme == t.origin.Scheme && request.URL.Host == t.origin.Host {
		for name, value := range t.headers {
			if request.Header.Get(name) == "" {
				request.Header.Set(name, value)
			}
		}
	}
	send := t.base.RoundTrip
	if t.streamable && request.Method == http.MethodGet && request.Header.Get("Last-Event-ID") == "" {
		send = t.listen
	}
	response, err := send(request)
	if err != nil {
		release()
		return nil, err
	}
	if request.Method == http.MethodPost || !t.streamable {
		x.update(func(r *reply) { r.status = response.StatusCode })
	}
	body := &tappedBody{ReadCloser: response.Body, release: release, limit: t.messageBytes}
	if t.streamable {
		mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
		body.exchange, body.events = x, mediaType == "text/event-stream"
	}
	response.Body = body
	return response, nil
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

// bound ends a request with the session. The one that says goodbye gets a moment of its own.
func (t *roundTripper) bound(request *http.Request) (context.Context, func()) {
	if request.Method == http.MethodDelete {
		return context.WithTimeout(request.Context(), time.Second)
	}
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(t.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// listen opens the stream for notifications. The SDK's handshake waits for its headers, which some
// servers hold back until their first event, so after a moment it is given the stream on trust. A
// stream that cannot be opened counts as one that is not offered.
func (t *roundTripper) listen(request *http.Request) (*http.Response, error) {
	reader, writer := io.Pipe()
	prompt := make(chan *http.Response)
	late := make(chan struct{})
	go func() {
		response, err := t.base.RoundTrip(request)
		if err != nil {
			response = &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody}
		}
		select {
		case prompt <- response:
		case <-late:
			if response.StatusCode == http.StatusOK {
				_, err = io.Copy(writer, response.Body)
			}
			_ = response.Body.Close()
			writer.CloseWithError(err)
		}
	}()
	select {
	case response := <-prompt:
		return response, nil
	case <-time.After(time.Second):
		close(late)
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: reader}, nil
	}
}

// A tappedBody finds the response in a body, one message or a stream of events, as the SDK reads it.
type tappedBody struct {
	io.ReadCloser
	release  func()
	exchange *exchange
	events   bool
	limit    int
	line     []byte // the current line of an event, or all of a plain body
	data     []byte // the current event's
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.exchange == nil {
		return n, err
	}
	if len(b.line)+len(b.data)+n > b.limit {
		b.exchange.update(func(r *reply) { r.oversize = true })
		return n, errOversize
	}
	for chunk := range bytes.Lines(p[:n]) {
		if b.line = append(b.line, chunk...); b.events && chunk[len(chunk)-1] == '\n' {
			b.endLine()
		}
	}
	if err == io.EOF {
		if b.events {
			b.endLine()
			b.line = b.data
		}
		b.record(b.line)
		b.line, b.data = nil, nil
	}
	return n, err
}

func (b *tappedBody) endLine() {
	if data, ok := bytes.CutPrefix(b.line, []byte("data:")); ok {
		b.data = append(b.data, data...)
	} else if len(bytes.TrimSpace(b.line)) == 0 {
		b.record(b.data)
		b.data = nil
	}
	b.line = b.line[:0]
}

func (b *tappedBody) record(data []byte) {
	message, _ := jsonrpc.DecodeMessage(data) // the SDK reports one that is malformed
	if response, ok := message.(*jsonrpc.Response); ok {
		b.exchange.answer(response)
	}
}

func (b *tappedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
