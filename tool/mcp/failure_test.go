package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/testkit/testenv"
	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

const (
	uncertain = "uncertain"
	notSent   = "not sent"
	ownAnswer = "the tool's own answer"
)

func kindOf(err error) string {
	_, declared := errors.AsType[*tool.Error](err)
	switch doubted, unsent := errors.Is(err, tool.ErrUncertain), errors.Is(err, tool.ErrNotSent); {
	case doubted && !unsent:
		return uncertain
	case unsent && !doubted:
		return notSent
	case declared && !doubted:
		return ownAnswer
	}
	return fmt.Sprintf("of no kind (%v)", err)
}

func TestKindsOfFailure(t *testing.T) {
	rpc := func(code int, message string) string {
		return fmt.Sprintf(`{"error":{"code":%d,"message":%q}}`, code, message)
	}
	isError := func(message string) string { return `{"result":{"isError":true,` + text(message) + `}}` }
	cases := map[string][]string{
		uncertain: {
			rpc(-32000, "backend lost"), rpc(-32001, "late"), rpc(-32603, "oops"), rpc(-32099, "?"), rpc(0, "?"), rpc(404, "?"),
			rpc(-32602, "MCP error -32602: MCP error -32602: Invalid tools/call result: []"),
			rpc(-32602, "MCP error -32602: Invalid structured content for tool put: []"),
			rpc(-32600, "MCP error -32600: Tool put has an output schema but did not return structured content"),
			isError("Output validation error: 'a' is not of type 'array'"), isError("Unexpected return type from tool: int"),
			isError("Error executing tool put: 1 validation error for putOutput\nresult"),
			isError("MCP error -32001: Request timed out"), isError("Error calling tool 'put': Connection closed"),
			`{"result":null}`, `{"result":7}`, `{"result":{"content":"ok"}}`, `{"result":{"isError":"no"}}`,
			`{"result":{"resultType":"deferred",` + text("ok") + `}}`, `{"result":{"resultType":1}}`,
			`{"result":{"resultType":"deferred","isError":true}}`, `{"result":{"task":{"taskId":"1"}}}`,
			`{"result":{"resultType":"input_required","requestState":"busy"}}`,
		},
		notSent: {
			rpc(-32700, "?"), rpc(-32600, "?"), rpc(-32601, "?"), rpc(-32021, "?"), rpc(-32042, "?"),
			rpc(-32602, "Unknown tool: refuse"), isError("MCP error -32602: Tool say not found"),
			`{"result":{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create","params":{"message":"?"}}}}}`,
		},
		ownAnswer: {
			rpc(-32602, "no such order"), isError("not found"), isError("Tool hammer not found"),
			isError("no ticket is titled Output validation error"),
			isError("Error executing tool put: 2 validation errors for putArguments\nn"),
			`{"result":{"resultType":"complete","isError":true}}`,
		},
	}
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		for want, answers := range cases {
			for _, answer := range answers {
				name := "t.say"
				if strings.HasPrefix(answer, `{"error"`) {
					name = "t.refuse"
				}
				if _, err := call(t.Context(), set, name, answer); kindOf(err) != want {
					t.Errorf("%s is %s, want %s", answer, kindOf(err), want)
				}
			}
		}
		if _, err := call(t.Context(), set, "t.refuse", rpc(-32603, "no such row")); err == nil || err.Error() != "no such row" {
			t.Errorf("a script would catch %v", err)
		}
	})
}

// The circuit breaker takes a read's "server-error" as data, and any other uncertain failure as an outage.
func TestAToolsOwnErrorCodeIsNoOutage(t *testing.T) {
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		for code, want := range map[int]string{-32603: "server-error", -32002: "server-error", 404: "server-error", -32000: "", -32001: "", -32601: ""} {
			_, err := call(t.Context(), set, "t.refuse", fmt.Sprintf(`{"error":{"code":%d,"message":"not found"}}`, code))
			if declared, ok := errors.AsType[*tool.Error](err); !ok || declared.Code != want {
				t.Errorf("%d gives %#v, want the code %q", code, declared, want)
			}
		}
	})
}

func TestTypeScriptServer(t *testing.T) {
	const server = `
		const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js"), { z } = require("zod");
		const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
		const { McpError } = require("@modelcontextprotocol/sdk/types.js");
		const server = new McpServer({ name: "ts", version: "1" }), typed = { outputSchema: { n: z.number() } };
		server.registerTool("malformed", {}, () => ({ content: [{ type: "text", text: 7 }] }));
		server.registerTool("mistyped", typed, () => ({ content: [], structuredContent: { n: "7" } }));
		server.registerTool("untyped", typed, () => ({ content: [] }));
		server.registerTool("proxied", {}, () => { throw new McpError(-32001, "Request timed out") });
		server.registerTool("refuses", {}, () => { throw new Error("no such order") });
		server.registerTool("picky", { inputSchema: { n: z.number() } }, () => ({ content: [] }));
		const hidden = server.registerTool("hidden", {}, () => ({ content: [] }));
		server.registerTool("hide", {}, () => (hidden.disable(), { content: [] }));
		server.connect(new StdioServerTransport());`
	set := connect(t, mcp.Options{}, mcp.Server{
		Name: "t", Command: testenv.Need(t, "node"), Args: []string{"-e", server},
		Env: map[string]string{"NODE_PATH": testenv.NodeModules(t)}, StartTimeout: time.Minute,
	}).Tools()
	if _, err := call(t.Context(), set, "t.hide", `{}`); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"malformed": uncertain, "mistyped": uncertain, "untyped": uncertain, "proxied": uncertain,
		"refuses": ownAnswer, "picky": ownAnswer, "hidden": notSent,
	} {
		if _, err := call(t.Context(), set, "t."+name, `{}`); kindOf(err) != want {
			t.Errorf("%s is %s, want %s: %v", name, kindOf(err), want, err)
		}
	}
}

func TestGoServer(t *testing.T) {
	h := newHost(t)
	mistyped := &sdk.Tool{Name: "mistyped", OutputSchema: map[string]any{"type": "object", "required": []string{"n"}}}
	sdk.AddTool(h.server, mistyped, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, map[string]int, error) {
		return nil, map[string]int{"m": 1}, nil
	})
	h.start()
	set := connect(t, mcp.Options{}, mcp.Server{Name: "t", URL: h.URL}).Tools()
	h.server.RemoveTools("first")
	for name, want := range map[string]string{"mistyped": uncertain, "first": notSent} {
		if _, err := call(t.Context(), set, "t."+name, `{}`); kindOf(err) != want {
			t.Errorf("%s is %s, want %s: %v", name, kindOf(err), want, err)
		}
	}
}

// A proxy stands before an SDK server, and takes over the requests that intercept wants. The server's
// tool "slow" reports on started, and answers on release.
type proxy struct {
	server           mcp.Server
	set              *tool.Set
	handshakes       atomic.Int32
	intercept        atomic.Pointer[func(w http.ResponseWriter, r *http.Request, body string) bool]
	started, release chan struct{}
}

func newProxy(t *testing.T, sse bool) *proxy {
	p := &proxy{started: make(chan struct{}), release: make(chan struct{})}
	server := sdk.NewServer(&sdk.Implementation{Name: "host"}, nil)
	addTool(server, "first", "")
	sdk.AddTool(server, &sdk.Tool{Name: "slow"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		p.started <- struct{}{}
		<-p.release
		return &sdk.CallToolResult{}, nil, nil
	})
	pick := func(*http.Request) *sdk.Server { return server }
	var handler http.Handler = sdk.NewStreamableHTTPHandler(pick, nil)
	if sse {
		handler = sdk.NewSSEHandler(pick, nil)
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if strings.Contains(string(body), `"initialize"`) {
			p.handshakes.Add(1)
		}
		if intercept := p.intercept.Load(); intercept == nil || !(*intercept)(w, r, string(body)) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	p.server = mcp.Server{Name: "t", URL: front.URL, SSE: sse}
	return p
}

// besideACall does something while a call is in flight, and checks that the call still gets its answer.
func (p *proxy) besideACall(t *testing.T, work func()) {
	t.Helper()
	ended := make(chan error, 1)
	go func() {
		_, err := call(t.Context(), p.set, "t.slow", `{}`)
		ended <- err
	}()
	select {
	case <-p.started:
	case err := <-ended:
		t.Fatal(err)
	}
	work()
	p.release <- struct{}{}
	if err := <-ended; err != nil {
		t.Errorf("the other call gives %v", err)
	}
}

func TestOneRequestFailsAlone(t *testing.T) {
	const events, plain, typed = "text/event-stream", "text/html", "application/json"
	rpc := func(code int, message string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, message)
	}
	cases := []struct {
		status                int
		mediaType, body, want string
	}{
		{400, plain, "no", notSent}, {401, plain, "", notSent}, {403, plain, "no", notSent}, {404, plain, "no", notSent},
		{413, plain, "no", notSent}, {429, plain, "no", notSent}, {403, typed, `{"error":"no"}`, notSent},
		{413, typed, rpc(-32000, "too large"), notSent}, {403, typed, rpc(-32602, "no"), notSent},
		{400, typed, rpc(-32602, "no such order"), ownAnswer},
		{400, typed, rpc(-32602, "Invalid tools/call result: []"), uncertain}, {400, typed, rpc(-32603, "oops"), uncertain},
		{408, plain, "", uncertain}, {424, plain, "", uncertain}, {499, plain, "", uncertain}, {300, plain, "", uncertain},
		{500, typed, rpc(-32601, "no"), uncertain}, {502, plain, "", uncertain}, {524, plain, "", uncertain},
		{200, plain, "<h1>Sign in</h1>", uncertain}, {202, plain, "", uncertain}, {200, typed, `{"jsonrpc":"2.0","res`, uncertain},
		{200, typed, strings.Repeat(" ", 2<<20), uncertain}, {200, events, "id: 1\n\ndata: " + strings.Repeat("x", 2<<20), uncertain},
		{200, events, "nonsense\n\ndata: {]\n\n", uncertain}, {200, events, `data: {"jsonrpc":"2.0","res`, uncertain},
		{200, events, "id: 1\nretry: 1\n\n", uncertain},
	}
	for _, sse := range []bool{false, true} {
		p := newProxy(t, sse)
		p.set = connect(t, mcp.Options{MessageBytes: 1 << 20}, p.server).Tools()
		for i, c := range cases {
			if sse && c.status < 300 {
				continue // there the answer comes on another stream
			}
			p.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, body string) bool {
				switch {
				case r.Header.Get("Last-Event-ID") != "":
					w.WriteHeader(http.StatusNotFound)
				case strings.Contains(body, `"first"`):
					w.Header().Set("Content-Type", c.mediaType)
					w.WriteHeader(c.status)
					_, _ = io.WriteString(w, c.body)
				default:
					return false
				}
				return true
			}))
			t.Run(fmt.Sprintf("sse %t case %d status %d", sse, i, c.status), func(t *testing.T) {
				p.besideACall(t, func() {
					if _, err := call(t.Context(), p.set, "t.first", `{}`); kindOf(err) != c.want {
						t.Errorf("it is %s, want %s: %v", kindOf(err), c.want, err)
					}
				})
			})
		}
		if n := p.handshakes.Load(); n != 1 {
			t.Errorf("there were %d handshakes", n)
		}
	}
}

func TestBrokenStreamIsResumed(t *testing.T) {
	p := newProxy(t, false)
	var id atomic.Value
	p.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, body string) bool {
		var request struct{ ID json.RawMessage }
		_ = json.Unmarshal([]byte(body), &request)
		var events string
		switch {
		case strings.Contains(body, `"first"`):
			id.Store(request.ID)
			events = "id: 1\nretry: 1\ndata: \n\nevent: ping\ndata: noon\n\nid: 2\ndata: {\"jsonrpc"
		case r.Header.Get("Last-Event-ID") == "1":
			events = fmt.Sprintf("id: 2\ndata: {\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{%s}}\n\n", id.Load(), text("again"))
		default:
			return false
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, events)
		return true
	}))
	if got, err := call(t.Context(), connect(t, mcp.Options{}, p.server).Tools(), "t.first", `{}`); got != `"again"` {
		t.Errorf("%s, %v", got, err)
	}
}

func TestExpiredSessionKeepsItsCallsInFlight(t *testing.T) {
	p := newProxy(t, false)
	p.set = connect(t, mcp.Options{}, p.server).Tools()
	p.besideACall(t, func() {
		p.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, _ string) bool {
			expired := p.handshakes.Load() == 1
			if expired {
				http.NotFound(w, r)
			}
			return expired
		}))
		if got, err := call(t.Context(), p.set, "t.first", `{}`); got != `"first"` || p.handshakes.Load() != 2 {
			t.Errorf("%s, %v after %d handshakes", got, err, p.handshakes.Load())
		}
	})
}

func TestLostNotificationsKeepCallsInFlight(t *testing.T) {
	p := newProxy(t, false)
	var streams atomic.Int32
	drop, refused := make(chan struct{}), make(chan struct{})
	p.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, _ string) bool {
		if r.Method != http.MethodGet {
			return false
		}
		switch streams.Add(1) {
		case 1:
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "retry: 1\n\n")
			w.(http.Flusher).Flush()
			<-drop
		case 2:
			defer close(refused)
			fallthrough
		default:
			w.WriteHeader(http.StatusForbidden)
		}
		return true
	}))
	p.set = connect(t, mcp.Options{OnChange: func() {}}, p.server).Tools()
	p.besideACall(t, func() {
		close(drop)
		<-refused
		for p.handshakes.Load() == 1 {
			if _, err := call(t.Context(), p.set, "t.first", `{}`); err != nil {
				t.Error(err)
				return
			}
		}
	})
}
