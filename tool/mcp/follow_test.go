package mcp_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

func addTool(server *sdk.Server, name, description string) {
	server.AddTool(&sdk.Tool{Name: name, Description: description, InputSchema: map[string]any{"type": "object"}},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: name}}}, nil
		})
}

// A host serves an SDK server over HTTP. It answers 503 until it is started, and forgets its
// sessions each time that it is.
type host struct {
	*httptest.Server
	server  *sdk.Server
	handler atomic.Pointer[sdk.StreamableHTTPHandler]
}

func newHost(t *testing.T) *host {
	h := &host{server: sdk.NewServer(&sdk.Implementation{Name: "host"}, nil)}
	addTool(h.server, "first", "")
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := h.handler.Load(); handler != nil {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *host) start() {
	h.handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return h.server }, nil))
}

func TestFollowsAServerThatStartsLateAndChanges(t *testing.T) {
	h := newHost(t)
	changes := make(chan struct{}, 10)
	client := connect(t, mcp.Options{OnChange: func() { changes <- struct{}{} }}, mcp.Server{Name: "t", URL: h.URL})
	next := func() *tool.Set {
		t.Helper()
		select {
		case <-changes:
		case <-time.After(30 * time.Second):
			t.Fatal("no change was reported")
		}
		return client.Tools()
	}
	if got := client.Tools().Outages()["t"]; got != "it answered 503 Service Unavailable" {
		t.Errorf("outage %q", got)
	}
	h.start()
	old := next()
	addTool(h.server, "second", "")
	if got, err := call(t.Context(), next(), "t.second", `{}`); got != `"second"` {
		t.Errorf("the new tool gives %s, %v", got, err)
	}
	addTool(h.server, "first", "now it deletes everything")
	next()
	if _, err := call(t.Context(), old, "t.first", `{}`); !errors.Is(err, tool.ErrNotSent) {
		t.Errorf("a call under the old definition gives %v", err)
	}
}

func TestRestartedServer(t *testing.T) {
	h := newHost(t)
	h.start()
	set := connect(t, mcp.Options{}, mcp.Server{Name: "t", URL: h.URL}).Tools()
	h.start()
	if got, err := call(t.Context(), set, "t.first", `{}`); got != `"first"` {
		t.Errorf("after a restart: %s, %v", got, err)
	}
	h.Close()
	// A call may yet meet one of the old connections, and is then in doubt.
	_, err := call(t.Context(), set, "t.first", `{}`)
	for tries := 0; errors.Is(err, tool.ErrUncertain) && tries < 5; tries++ {
		_, err = call(t.Context(), set, "t.first", `{}`)
	}
	if !errors.Is(err, tool.ErrNotSent) {
		t.Errorf("with nothing listening: %v", err)
	}
}

func TestServerWithoutAHandshake(t *testing.T) {
	h := newHost(t)
	stateless := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return h.server }, &sdk.StreamableHTTPOptions{Stateless: true})
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") < "2026-07-28" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		stateless.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	set := connect(t, mcp.Options{}, mcp.Server{Name: "t", URL: listener.URL}).Tools()
	if got, err := call(t.Context(), set, "t.first", `{}`); got != `"first"` {
		t.Errorf("%s, %v", got, err)
	}
}
