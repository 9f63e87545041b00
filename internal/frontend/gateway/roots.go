package gateway

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/tool/mcp"
)

const (
	// openingTimeout is how long the servers' start waits for the client's first message.
	openingTimeout = time.Second
	// rootsTimeout is how long a server waits for the client to list its roots.
	rootsTimeout = 5 * time.Second
	// rootsKey names the request for roots among a result's input requests, and is its request state.
	rootsKey = "roots"
)

// roots are those of the one client on stdio. Over HTTP there are none, since the clients share the servers.
type roots struct {
	offered bool
	known   chan struct{} // closed once there is no more reason to wait for the list
	settle  func()
	// fetching is held while the client is asked, so that an older list cannot replace a newer one.
	fetching sync.Mutex

	mu    sync.Mutex
	list  []mcp.Root
	asked bool // a client of protocol 2026-07-28 has been asked
}

// Peek looks at the first message of the client on stdio, since a server must be told as it starts
// whether there are roots. It gives the whole input for [Gateway.ServeStdio], and a value for
// [mcp.Options.Roots], which is nil if the client has none.
func (g *Gateway) Peek(in io.Reader) (io.Reader, func(context.Context) []mcp.Root) {
	whole, pipe := io.Pipe()
	offered := make(chan bool, 1)
	go func() {
		rest := bufio.NewReaderSize(in, 1<<20)
		first, _ := rest.ReadSlice('\n') // an error comes again with the next read
		offered <- offersRoots(first)
		_, err := io.Copy(pipe, io.MultiReader(bytes.NewReader(bytes.Clone(first)), rest))
		pipe.CloseWithError(err)
	}()
	select {
	case g.roots.offered = <-offered:
	case <-time.After(openingTimeout):
	}
	if !g.roots.offered {
		return whole, nil
	}
	g.roots.known = make(chan struct{})
	g.roots.settle = sync.OnceFunc(func() { close(g.roots.known) })
	return whole, g.roots.get
}

// offersRoots reads a client's first message, in either generation of the protocol.
func offersRoots(message []byte) bool {
	params := jsontree.Read(bytes.TrimPrefix(message, []byte("\ufeff"))).Member("params")
	offers := func(capabilities *jsontree.Value) bool { return capabilities.Member("roots").Kind() == jsontree.Object }
	return offers(params.Member("capabilities")) || offers(params.Member("_meta").Member("io.modelcontextprotocol/clientCapabilities"))
}

func (r *roots) get(ctx context.Context) []mcp.Root {
	select {
	case <-r.known:
	case <-ctx.Done():
	case <-time.After(rootsTimeout):
		r.settle()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.list
}

// takeRoots stores the client's list, and reports whether servers may have had another.
func (g *Gateway) takeRoots(result *sdk.ListRootsResult) (changed bool) {
	r := &g.roots
	defer r.settle()
	if result == nil {
		return false
	}
	var list []mcp.Root
	for _, root := range result.Roots {
		if root != nil {
			list = append(list, mcp.Root{URI: root.URI, Name: root.Name})
		}
	}
	r.mu.Lock()
	select {
	case <-r.known:
		changed = !slices.Equal(list, r.list)
	default:
	}
	r.list = list
	r.mu.Unlock()
	if servers := g.servers(); changed && servers != nil {
		servers.RootsChanged()
	}
	return changed
}

// followRoots is the middleware that gets the client's roots, and keeps them current.
func (g *Gateway) followRoots(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch call, _ := req.(*sdk.CallToolRequest); {
		case !g.roots.offered:
		case method == "notifications/initialized", method == "notifications/roots/list_changed":
			defer func() { go g.fetchRoots(req.GetSession().(*sdk.ServerSession)) }()
		case method == "server/discover":
			g.roots.settle() // such a client can be asked only in the answer to a call
		case call != nil && call.Params != nil && call.ProtocolVersion() >= roundTripVersion:
			if asking := g.rootsByRoundTrip(call.Params); asking != nil {
				ctx = context.WithValue(ctx, rootsRequestKey{}, asking)
			}
		}
		return next(ctx, method, req)
	}
}

// rootsRequestKey is that of a context's result which asks for roots, and which the handler must give.
type rootsRequestKey struct{}

func (g *Gateway) fetchRoots(session *sdk.ServerSession) {
	g.roots.fetching.Lock()
	defer g.roots.fetching.Unlock()
	ctx, stop := context.WithTimeout(g.life, time.Minute)
	defer stop()
	result, _ := session.ListRoots(ctx, nil) // the servers keep what they have
	g.takeRoots(result)
}

// rootsByRoundTrip gives a request for roots in answer to a client's first call. It takes the roots
// from the call that follows, which then goes on as if it were the first.
func (g *Gateway) rootsByRoundTrip(params *sdk.CallToolParamsRaw) *sdk.CallToolResult {
	if params.RequestState == rootsKey {
		result, _ := params.InputResponses[rootsKey].(*sdk.ListRootsResult)
		if params.RequestState, params.InputResponses = "", nil; g.takeRoots(result) {
			time.Sleep(200 * time.Millisecond) // no message says that a server has taken them up
		}
		return nil
	}
	g.roots.mu.Lock()
	defer g.roots.mu.Unlock()
	if g.roots.asked {
		return nil
	}
	g.roots.asked = true
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{rootsKey: &sdk.ListRootsParams{}}, RequestState: rootsKey}
}
