package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/testkit/testenv"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

func everything(t *testing.T) mcp.Server {
	command, args := testenv.MCPServer(t, "everything")
	return mcp.Server{Name: "t", Command: command, Args: args, StartTimeout: time.Minute}
}

func handle(t *testing.T, set *tool.Set, name string, c tool.Call) (string, error) {
	found, ok := set.Lookup(name)
	if !ok {
		t.Fatalf("no tool %s: %s", name, set.Hint(name))
	}
	value, err := found.Handler(t.Context(), c)
	return string(value), err
}

func wantText(t *testing.T, got string, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err != nil || !strings.Contains(got, text) {
			t.Errorf("got %.400s, %v; want %s in it", got, err, text)
		}
	}
}

// A wireRequest is a request as a scripted server gets it.
type wireRequest struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	header http.Header
}

// scripted serves a protocol version with the one tool w. respond gives any other result, or "" once
// it has written the response itself.
func scripted(t *testing.T, version string, respond func(http.ResponseWriter, wireRequest) string) mcp.Server {
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := wireRequest{header: r.Header}
		if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
			w.WriteHeader(map[bool]int{true: http.StatusAccepted, false: http.StatusMethodNotAllowed}[r.Method == http.MethodPost])
			return
		}
		var result string
		switch request.Method {
		case "initialize", "server/discover":
			if request.Method == "initialize" && version > "2026" {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			result = fmt.Sprintf(`{"protocolVersion":%q,"supportedVersions":[%[1]q],"capabilities":{"resources":{}}}`, version)
		case "tools/list":
			result = `{"tools":[{"name":"w"},{"name":"list_resources"},{"name":"both","_meta":{"ui":{"visibility":["app","model"]}}},
				{"name":"button","_meta":{"ui":{"visibility":["app"]}}}]}`
		default:
			result = respond(w, request)
		}
		if result != "" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)
		}
	}))
	t.Cleanup(listener.Close)
	return mcp.Server{Name: "t", URL: listener.URL}
}

func TestReferenceServer(t *testing.T) {
	var root atomic.Value
	root.Store("file:///first")
	client := connect(t, mcp.Options{Roots: func(context.Context) []mcp.Root { return []mcp.Root{{URI: root.Load().(string)}} }}, everything(t))
	set := client.Tools()
	expect := func(t *testing.T, name, args string, texts ...string) {
		t.Helper()
		got, err := call(t.Context(), set, name, args)
		wantText(t, got, err, texts...)
	}
	t.Run("resources", func(t *testing.T) {
		expect(t, "t.list_resources", `{}`, `"uri":"demo://resource/static/`, `"uriTemplate":"demo://resource/dynamic/text/`)
		expect(t, "t.read_resource", `{"uri":"demo://resource/dynamic/text/7"}`, `"Resource 7`)
		expect(t, "t.read_resource", `{"uri":"demo://resource/dynamic/blob/7"}`, `[{"type":"resource","resource":{`, `"blob":`)
		_, err := call(t.Context(), set, "t.read_resource", `{"uri":"demo://none"}`)
		if _, own := errors.AsType[*tool.Error](err); !own || errors.Is(err, tool.ErrUncertain) {
			t.Errorf("a missing resource gives %v", err)
		}
	})
	t.Run("instructions", func(t *testing.T) {
		if info := set.All()[0].ServerInfo; info == nil || info.Instructions == "" {
			t.Errorf("got %+v", info)
		}
	})
	t.Run("progress", func(t *testing.T) {
		var steps atomic.Int32
		got, err := handle(t, set, "t.trigger-long-running-operation", tool.Call{
			Args: []byte(`{"duration":0.3,"steps":3}`), Progress: func(done, total float64, _ string) { steps.CompareAndSwap(0, int32(10*done+total)) },
		})
		if wantText(t, got, err, "completed"); steps.Load() != 13 {
			t.Errorf("the first report was %d, want 1 of 3", steps.Load())
		}
	})
	t.Run("roots", func(t *testing.T) {
		expect(t, "t.get-roots-list", `{}`, "file:///first")
		root.Store("file:///second")
		client.RootsChanged()
		for got := ""; !strings.Contains(got, "file:///second"); time.Sleep(10 * time.Millisecond) {
			got, _ = call(t.Context(), set, "t.get-roots-list", `{}`)
		}
	})
}

func TestListing(t *testing.T) {
	set := connect(t, mcp.Options{}, scripted(t, "2025-06-18", func(w http.ResponseWriter, r wireRequest) string {
		switch {
		case r.Method == "resources/templates/list":
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, r.ID)
			return ""
		case strings.Contains(string(r.Params), "cursor"):
			return `{"resources":[{"uri":"b"}],"nextCursor":"2"}`
		}
		return `{"resources":[{"uri":"a"}],"nextCursor":"2"}`
	})).Tools()
	var names []string
	for _, each := range set.All() {
		names = append(names, each.Name)
	}
	if got := strings.Join(names, " "); got != "t.both t.list_mcp_resources t.list_resources t.read_resource t.w" {
		t.Errorf("the tools are %s", got)
	}
	got, err := call(t.Context(), set, "t.list_mcp_resources", `{}`)
	wantText(t, got, err, `{"resources":[{"uri":"a"},{"uri":"b"}],"resourceTemplates":[]}`)
	if read, _ := set.Lookup("t.read_resource"); !read.Hints.ReadOnly || !read.Hints.OpenWorld {
		t.Errorf("the resources of a server without hints have %+v", read.Hints)
	}
}

func TestRateLimit(t *testing.T) {
	const late = `{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"Request timed out"}}`
	for name, c := range map[string]struct {
		after, body string
		cancel      bool
		requests    int32
		want        error
		text        string
	}{
		"seconds":              {after: "0.2", requests: 2},
		"a date":               {after: "Mon, 02 Jan 2006 15:04:05 GMT", requests: 2},
		"no time":              {requests: 1, want: tool.ErrNotSent},
		"too long":             {after: "3600", requests: 1, want: tool.ErrNotSent, text: "try again in 1h0m0s"},
		"cancelled":            {after: "30", cancel: true, requests: 1, want: tool.ErrNotSent},
		"after the tool's run": {after: "0", body: late, requests: 1, want: tool.ErrUncertain},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			set := connect(t, mcp.Options{Elicitation: true}, scripted(t, "2025-06-18", func(w http.ResponseWriter, _ wireRequest) string {
				if requests.Add(1) > 1 {
					return `{}`
				}
				w.Header().Set("Retry-After", c.after)
				w.WriteHeader(http.StatusTooManyRequests)
				_, _ = io.WriteString(w, c.body)
				return ""
			})).Tools()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			found, _ := set.Lookup("t.w")
			_, err := found.Handler(ctx, tool.Call{Progress: func(float64, float64, string) {
				if c.cancel {
					cancel()
				}
			}})
			if !errors.Is(err, c.want) || requests.Load() != c.requests || !strings.Contains(fmt.Sprint(err), c.text) {
				t.Errorf("got %v after %d requests", err, requests.Load())
			}
		})
	}
}

func TestTraceContext(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	set := connect(t, mcp.Options{}, scripted(t, "2025-06-18", func(_ http.ResponseWriter, r wireRequest) string {
		return fmt.Sprintf(`{"structuredContent":{"header":%q,"params":%s}}`, r.header.Get("Traceparent"), r.Params)
	})).Tools()
	got, err := call(propagation.TraceContext{}.Extract(t.Context(), propagation.MapCarrier{"traceparent": parent}), set, "t.w", `{}`)
	wantText(t, got, err, `"header":"`+parent, `"traceparent":"`+parent)
}

func TestTaskExtension(t *testing.T) {
	var mu sync.Mutex
	var methods []string
	status := ""
	server := scripted(t, "2026-07-28", func(_ http.ResponseWriter, r wireRequest) string {
		mu.Lock()
		defer mu.Unlock()
		if r.Method != "tasks/get" {
			methods = append(methods, r.Method+" "+r.header.Get("Mcp-Name"))
		}
		switch r.Method {
		case "tools/call":
			status = `"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Sure?"}}}`
			if strings.Contains(string(r.Params), "forever") {
				status = `"working","statusMessage":"busy"`
			}
			return `{"resultType":"task","taskId":"k1","status":"working"}`
		case "tasks/update":
			status = `"completed","result":{"structuredContent":` + string(r.Params) + `}`
		}
		return `{"taskId":"k1","status":` + status + `}`
	})
	opts := mcp.Options{Elicitation: true}
	c := asked(t, connect(t, opts, server).Tools(), "t.w", tool.Call{}, "Sure?")
	set := connect(t, opts, server).Tools()
	got, err := handle(t, set, "t.w", c)
	wantText(t, got, err, `"inputResponses":{"q":{"action":"accept"}}`)

	ctx, cancel := context.WithCancel(t.Context())
	found, _ := set.Lookup("t.w")
	_, err = found.Handler(ctx, tool.Call{Args: []byte(`{"forever":true}`), Progress: func(float64, float64, string) { cancel() }})
	if got := strings.Join(methods, ", "); !errors.Is(err, tool.ErrUncertain) || got != "tools/call w, tasks/update k1, tools/call w, tasks/cancel k1" {
		t.Errorf("got %v after %s", err, got)
	}
}

func TestRestartIsTold(t *testing.T) {
	store := state.NewMemory()
	process := func() *callplan.Engine {
		engine, err := callplan.New(callplan.Config{Tools: connect(t, mcp.Options{}, fake(t, "stdio", "")).Tools(), Store: store})
		if err != nil {
			t.Fatal(err)
		}
		return engine
	}
	one, other := process(), process()
	for name, c := range map[string]struct {
		meanwhile string
		goesOn    *callplan.Engine
		warnings  int
	}{"none": {"0", one, 0}, "it died": {"await t.die({})", one, 1}, "another process goes on": {"0", other, 1}} {
		run, err := one.Run(t.Context(), `await t.big({}); await waitForEvent("e"); await Promise.all([t.big({}), t.big({})]); await t.big({})`, callplan.Options{Yes: true})
		if err == nil {
			_, err = one.Run(t.Context(), c.meanwhile, callplan.Options{Yes: true})
		}
		if err == nil {
			run, err = c.goesOn.Answer(t.Context(), run.Run, state.Answer{Key: "e", Choice: state.Supply, Value: []byte("1")})
		}
		if err != nil || run.Status != callplan.Done || len(run.Trail) != c.warnings || strings.Count(fmt.Sprint(run.Trail), `the server "t" was restarted`) != c.warnings {
			t.Errorf("%s: %v, %+v", name, err, run)
		}
	}
}

// hostUntilKilled mounts a server whose launcher leaves a process that heeds neither its input nor
// SIGTERM. That process holds the file that HOST_MCP names open for writing.
func hostUntilKilled() {
	const script = `(trap '' TERM; echo up; exec sleep 60) > "$1" & "$0"; wait`
	self, _ := os.Executable()
	server := mcp.Server{Name: "t", Command: "sh", Args: []string{"-c", script, self, os.Getenv("HOST_MCP")}, Env: map[string]string{"FAKE_MCP": ""}}
	fmt.Println(mcp.Connect(context.Background(), []mcp.Server{server}, mcp.Options{}).Tools().Len())
	time.Sleep(time.Minute)
	os.Exit(1)
}

func TestNoServerOutlivesItsHost(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	t.Parallel()
	fifo := t.TempDir() + "/fifo"
	host := exec.CommandContext(t.Context(), os.Args[0])
	host.Env = append(os.Environ(), "HOST_MCP="+fifo)
	mounted, _ := host.StdoutPipe()
	if err := errors.Join(exec.Command("mkfifo", fifo).Run(), host.Start()); err != nil {
		t.Fatal(err)
	}
	held, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = held.Close() }()
	_, _ = bufio.NewReader(mounted).ReadString('\n')
	_, _ = host.Process.Kill(), host.Wait()
	killed := time.Now()
	if said, _ := io.ReadAll(held); string(said) != "up\n" || time.Since(killed) > 40*time.Second {
		t.Errorf("the process said %q, and lived on for %v", said, time.Since(killed))
	}
}
