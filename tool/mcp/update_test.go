package mcp_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

// A heldServer answers no request until ready is closed, and no call until finish is.
type heldServer struct {
	mcp.Server
	ready, called, finish chan struct{}
	listings              atomic.Int32
}

func newHeldServer(t *testing.T, name, answer string) *heldServer {
	h := &heldServer{ready: make(chan struct{}), called: make(chan struct{}, 9), finish: make(chan struct{})}
	server := sdk.NewServer(&sdk.Implementation{Name: name}, nil)
	server.AddTool(&sdk.Tool{Name: "get", InputSchema: map[string]any{"type": "object"}},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			h.called <- struct{}{}
			<-h.finish
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer}}}, nil
		})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if <-h.ready; method == "tools/list" {
				h.listings.Add(1)
			}
			return next(ctx, method, req)
		}
	})
	listener := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(listener.Close)
	h.Server = mcp.Server{Name: name, URL: listener.URL}
	return h
}

func TestUpdateHarmsNoOtherServerOrCall(t *testing.T) {
	kept, old, next := newHeldServer(t, "kept", ""), newHeldServer(t, "s", "old"), newHeldServer(t, "s", "new")
	client := mcp.Connect(t.Context(), []mcp.Server{kept.Server, old.Server}, mcp.Options{Background: true, OnChange: func() {}})
	defer client.Close()
	await := func(name string) {
		if err := client.Await(t.Context(), func(server string) bool { return server == name }); err != nil {
			t.Fatal(err)
		}
	}
	close(old.ready)
	await("s")
	if outages := client.Tools().Outages(); len(outages) != 1 || outages["kept"] != tool.Starting {
		t.Errorf("the outages are %v", outages)
	}
	close(kept.ready)
	await("kept")

	first, _ := client.Tools().Lookup("s.get")
	inFlight := make(chan string)
	go func() {
		answer, _ := first.Handler(t.Context(), tool.Call{})
		inFlight <- string(answer)
	}()
	<-old.called
	client.Update([]mcp.Server{kept.Server, next.Server})
	if meanwhile, ok := client.Tools().Lookup("s.get"); !ok || meanwhile.ServerID != first.ServerID {
		t.Error("the old server does not serve while the new one starts")
	}
	close(next.ready)
	close(next.finish)
	await("s")
	second, _ := client.Tools().Lookup("s.get")
	if answer, err := second.Handler(t.Context(), tool.Call{}); string(answer) != `"new"` {
		t.Errorf("the new server gave %s, %v", answer, err)
	}
	close(old.finish)
	if answer := <-inFlight; answer != `"old"` || kept.listings.Load() != 1 {
		t.Errorf("the call in flight gave %s, and the other server was listed %d times", answer, kept.listings.Load())
	}

	client.Update(nil)
	if client.Close(); client.Tools().Len() != 0 {
		t.Error("a server that was left out still has tools")
	}
	if _, err := second.Handler(t.Context(), tool.Call{}); !errors.Is(err, tool.ErrNotSent) {
		t.Errorf("a call to a server that was left out gave %v", err)
	}
}
