package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An exchange is what the transport saw of one request, which finds it in the request's context.
// The SDK decodes results into maps, which lose key order, and its errors do not tell a refusal
// from a lost answer.
type exchange struct {
	mu   sync.Mutex
	seen reply
}

type exchangeKey struct{}

// A reply is how far a request got, and what came back.
type reply struct {
	sent     bool // some of it may have reached the server
	status   int  // over HTTP
	result   json.RawMessage
	failure  *jsonrpc.Error
	oversize bool
}

var errOversize = errors.New("its answer is too large to read; ask the tool for less at a time")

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

// answer records a response.
func (x *exchange) answer(response *jsonrpc.Response) {
	x.update(func(r *reply) {
		r.result, r.oversize = response.Result, errors.Is(response.Error, errOversize)
		r.failure, _ = errors.AsType[*jsonrpc.Error](response.Error)
	})
}

// A tappedTransport fills in exchanges for a transport on which all answers share one stream.
// Streamable HTTP cannot be wrapped so without losing features, and is tapped in its HTTP client.
type tappedTransport struct{ sdk.Transport }

func (t tappedTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &tappedConnection{Connection: conn}, nil
}

type tappedConnection struct {
	sdk.Connection
	waiting sync.Map // jsonrpc.ID to *exchange
}

func (c *tappedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	if x := exchangeOf(ctx); x != nil && request != nil && request.IsCall() {
		c.waiting.Store(request.ID, x)
		context.AfterFunc(ctx, func() { c.waiting.Delete(request.ID) })
	} else {
		ctx = context.WithValue(ctx, exchangeKey{}, nil) // such as a notice of cancellation
	}
	return c.Connection.Write(ctx, message)
}

func (c *tappedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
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
