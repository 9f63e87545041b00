package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

// asked makes a call that must park with a question, and gives the call that goes on from there.
func asked(t *testing.T, set *tool.Set, name string, c tool.Call, text string) tool.Call {
	t.Helper()
	got, err := handle(t, set, name, c)
	park, _ := errors.AsType[*tool.Park](err)
	if park == nil || park.Code != tool.ParkInput || !strings.Contains(park.Reason+string(park.Payload), text) {
		t.Fatalf("%s gives %.300s, %v; want a question with %s", name, got, err, text)
	}
	return tool.Call{Args: c.Args, State: park.State}
}

func with(c tool.Call, event string) tool.Call {
	c.Event = []byte(event)
	return c
}

// shelver is a server of the Go SDK whose tool asks twice. begun counts the times that its work began.
func shelver(t *testing.T, version string) (_ mcp.Server, begun *atomic.Int32) {
	begun = new(atomic.Int32)
	server := sdk.NewServer(&sdk.Implementation{Name: "shelver"}, &sdk.ServerOptions{SupportedProtocolVersions: []string{version}})
	form := json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"},"unit":{"type":"string","default":"cm"}},"required":["n"]}`)
	server.AddTool(&sdk.Tool{Name: "shelve", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			said, question := req.Params.RequestState, "Depth?"
			if response, ok := req.Params.InputResponses["q"].(*sdk.ElicitResult); ok {
				said += fmt.Sprint(" ", response.Action, response.Content)
			} else {
				said, question = fmt.Sprint("work ", begun.Add(1)), "Width?"
			}
			if strings.Count(said, "map") == 2 {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}}, nil
			}
			ask := &sdk.ElicitParams{Message: question, RequestedSchema: form}
			return &sdk.CallToolResult{RequestState: said, InputRequests: sdk.InputRequestMap{"q": ask}}, nil
		})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: version > "2026"})
	listener := httptest.NewServer(handler)
	t.Cleanup(func() { _ = listener.Config.Close() }) // listener.Close would wait on any open question
	return mcp.Server{Name: "t", URL: listener.URL}, begun
}

func TestQuestionsInEachVersion(t *testing.T) {
	opts := mcp.Options{Elicitation: true}
	for _, version := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			server, begun := shelver(t, version)
			set := connect(t, opts, server).Tools()
			c := asked(t, set, "t.shelve", tool.Call{}, "Width?")
			for answer, problem := range map[string]string{`{"n":"wide"}`: "does not fit", `7`: "one object", `{"m":1}`: `no field "m"`} {
				c = asked(t, set, "t.shelve", with(c, answer), problem)
			}
			c = asked(t, set, "t.shelve", with(c, `{"n":80}`), "Depth?")
			c.Declined = true
			got, err := handle(t, set, "t.shelve", c)
			wantText(t, got, err, `"work 1 acceptmap[n:80 unit:cm] declinemap[]"`)

			// The last answer reaches another process.
			c = asked(t, set, "t.shelve", with(asked(t, set, "t.shelve", tool.Call{}, "Width?"), `{"n":1}`), "Depth?")
			other, work := connect(t, opts, server).Tools(), "work 2"
			got, err = handle(t, other, "t.shelve", with(c, `{"n":2}`))
			if version < "2026" {
				if !errors.Is(err, tool.ErrUncertain) || begun.Load() != 2 {
					t.Fatalf("got %s, %v, and the work began %d times", got, err, begun.Load())
				}
				c.Repeat, work = true, "work 3"
				got, err = handle(t, other, "t.shelve", with(c, `{"n":2}`))
			}
			wantText(t, got, err, work+" acceptmap[n:1 unit:cm] acceptmap[n:2 unit:cm]")
		})
	}
}

func TestClosingCancelsAnOpenQuestion(t *testing.T) {
	for _, transport := range []string{"stdio", "events"} {
		t.Run(transport, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "response")
			t.Setenv("RESPONSE_FILE", file)
			client := connect(t, mcp.Options{Elicitation: true}, fake(t, transport, "asks"))
			asked(t, client.Tools(), "t.hang", tool.Call{}, `{"z":{},"a":{}}`) // the fields keep their order
			client.Close()
			if response, err := os.ReadFile(file); !strings.Contains(string(response), `"action":"cancel"`) {
				t.Errorf("the server got %s (%v)", response, err)
			}
		})
	}
}

func TestQuestionsOfTheReferenceServer(t *testing.T) {
	set := connect(t, mcp.Options{Elicitation: true}, everything(t)).Tools()
	t.Run("a page that must be visited first", func(t *testing.T) {
		c := tool.Call{Args: []byte(`{"url":"http://127.0.0.1/pay","errorPath":true}`)}
		if c = asked(t, set, "t.trigger-url-elicitation", c, "prerequisite"); c.State != nil {
			t.Error("a call that was refused is under way")
		}
		got, err := handle(t, set, "t.trigger-url-elicitation", asked(t, set, "t.trigger-url-elicitation", c, `"url":"http://127.0.0.1/pay"`))
		wantText(t, got, err, "User completed")
	})
	t.Run("in a task", func(t *testing.T) {
		c := asked(t, set, "t.simulate-research-query", tool.Call{Args: []byte(`{"topic":"python","ambiguous":true}`)}, "interpretations")
		got, err := handle(t, set, "t.simulate-research-query", with(c, `{"interpretation":"snake"}`))
		wantText(t, got, err, "Research Report: python (snake)")
	})
	// Nothing on stdio says whose a question is, and the run must still come to rest and show it.
	t.Run("beside other calls", func(t *testing.T) {
		engine, err := callplan.New(callplan.Config{Tools: set})
		if err != nil {
			t.Fatal(err)
		}
		const script = `return await Promise.all([t.trigger_elicitation_request({}), t.trigger_long_running_operation({duration: 1.5, steps: 1}), t.echo({message: "hi"})])`
		result, err := engine.Run(t.Context(), script, callplan.Options{Yes: true})
		answered := 0
		for err == nil && result.Status == callplan.Suspended {
			var answers []state.Answer
			for _, q := range result.Questions {
				if q.Code == tool.ParkInput {
					answers, answered = append(answers, state.Answer{Key: q.Key, Choice: state.Supply, Value: []byte(`{"name":"Ada"}`)}), answered+1
				}
			}
			result, err = engine.Answer(t.Context(), result.Run, answers...)
		}
		if err != nil || answered != 1 {
			t.Fatalf("%v, after %d answers", err, answered)
		}
		wantText(t, string(result.Output), nil, "Name: Ada", "operation completed", "Echo: hi")
	})
}
