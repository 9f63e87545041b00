package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/tool/mcp/internal/oauth"
)

// An exchange is what the transport saw of one request, which finds it in the request's context.
// The SDK decodes results into maps, which lose key order, and its errors do not tell a refusal
// from a lost answer.
type exchange struct {
	mu   sync.Mutex
	seen reply
	// cancel ends the request's context.
	cancel  context.CancelFunc
	resumes streak
	// handshake is set for the exchange that opens a session.
	handshake bool
	// onWritten, if set, is told when the whole request has been written.
	onWritten func()

	// operation is the call that the request serves, or nil.
	operation *operation
	// asTask has a call run as a task. taskID names the task that a request is about.
	asTask bool
	taskID string
}

type exchangeKey struct{}

// A reply is how far a request got, and what came back.
type reply struct {
	sent     bool // some of it may have reached the server
	status   int  // over HTTP
	result   json.RawMessage
	failure  *jsonrpc.Error
	oversize bool
	// challenge and retryAfter come from the headers of a refusal.
	challenge  *oauth.Challenge
	retryAfter time.Duration
	// continued is set if the request follows up an earlier round of the same call, in which the
	// tool may have begun its work.
	continued bool
}

var (
	errOversize  = errors.New("its answer is too large to read; ask the tool for less at a time")
	errMalformed = errors.New("its answer is no JSON-RPC response")
	// errRejected has the code by which the SDK knows a failed write that leaves its connection usable.
	errRejected = &jsonrpc.Error{Code: -32005, Message: "the request failed"}
)

// exchangeOf gives nil for a request that nobody watches.
func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

func (x *exchange) update(change func(*reply)) {
	if x != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		change(&x.seen)
	}
}

func (x *exchange) reply() reply {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.seen
}

// restart forgets the last request, as the SDK sends another for the same call.
func (x *exchange) restart() {
	x.update(func(r *reply) { *r = reply{} })
}

func (x *exchange) written() {
	if x != nil && x.onWritten != nil {
		x.onWritten()
	}
}

// abort gives up on the request. The SDK does not hold a cancelled request against the connection.
func (x *exchange) abort() {
	if x != nil {
		x.cancel()
	}
}

// answer records a response. One that has both a result and an error says nothing.
func (x *exchange) answer(response *jsonrpc.Response) {
	x.update(func(r *reply) {
		r.result, r.oversize = response.Result, errors.Is(response.Error, errOversize)
		r.failure, _ = errors.AsType[*jsonrpc.Error](response.Error)
		if r.failure != nil && r.result != nil {
			if unlessNull(r.result) != nil {
				r.failure = nil
			}
			r.result = nil
		}
	})
}

// A tappedTransport fills in exchanges for a transport on which all answers share one stream.
// Streamable HTTP cannot be wrapped so without losing features, and is tapped in its HTTP client.
type tappedTransport struct {
	sdk.Transport
	inquiries *inquiries
	// posts is set if each message is an HTTP request of its own, which can fail alone.
	posts bool
}

func (t tappedTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &tappedConnection{Connection: conn, inquiries: t.inquiries, posts: t.posts}, nil
}

type tappedConnection struct {
	sdk.Connection
	inquiries *inquiries
	posts     bool
	waiting   sync.Map // jsonrpc.ID to *exchange
}

func (c *tappedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	if x := exchangeOf(ctx); x != nil && request != nil && request.IsCall() {
		c.waiting.Store(request.ID, x)
		context.AfterFunc(ctx, func() { c.waiting.Delete(request.ID) })
	} else {
		ctx = context.WithValue(ctx, exchangeKey{}, nil) // such as a notice of cancellation
	}
	err := c.Connection.Write(ctx, message)
	if err != nil && c.posts {
		return fmt.Errorf("%w: %w", errRejected, err)
	}
	return err
}

func (c *tappedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	c.inquiries.hear(message, nil)
	if response, ok := message.(*jsonrpc.Response); ok {
		if x, ok := c.waiting.LoadAndDelete(response.ID); ok {
			x.(*exchange).answer(response)
			if len(response.Result) > 1<<20 { // spare the SDK a decoding that nobody reads
				return &jsonrpc.Response{ID: response.ID, Result: json.RawMessage("{}")}, nil
			}
		}
	}
	return message, err
}
