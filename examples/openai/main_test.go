package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/examples/internal/person"
	"github.com/callplan/callplan/examples/internal/tracker"
)

// A request is what the test reads of the Chat Completions API's wire format.
type request struct {
	Tools []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        struct {
				Type       string
				Properties map[string]any
				Required   []string
			}
		}
	}
	Messages []struct {
		Role       string
		ToolCallID string `json:"tool_call_id"`
		Content    json.RawMessage
	}
}

func TestAgent(t *testing.T) {
	turns := []struct{ tool, arguments, want string }{
		{"describe", `{"names": ["tracker.close"]}`, "asks the user first"},
		{"execute", `{"script": "return 1`, "the arguments cannot be used"},
		{"execute", `{"script": "await Promise.allSettled([1, 3].map(number => tools.tracker.close({number})))"}`, "Writes: 1 declined, 1 done."},
		{"execute", `{"script": "return {type: 'image', mimeType: 'image/png', data: 'AAEC'}"}`, "[image 1, attached]"},
	}
	requests := make(chan request, mostTurns)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var got request
		if err := json.NewDecoder(r.Body).Decode(&got); err != nil || r.URL.Path != "/chat/completions" {
			t.Errorf("a request to %s: %v", r.URL.Path, err)
		}
		requests <- got
		message := `"content": "One is closed."`
		if n := len(got.Messages) / 2; n < len(turns) {
			message = fmt.Sprintf(`"tool_calls": [{"id": "call%d", "type": "function", "function": {"name": %q, "arguments": %q}}]`,
				n, turns[n].tool, turns[n].arguments)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"id": "c", "object": "chat.completion", "choices": [{"index": 0, "message": {"role": "assistant", %s}}]}`, message)
	}))
	defer server.Close()

	engine, err := callplan.New(callplan.Config{Tools: tracker.Tools()})
	if err != nil {
		t.Fatal(err)
	}
	client := openai.NewClient(option.WithBaseURL(server.URL), option.WithAPIKey("unused"))
	host := person.Terminal{Engine: engine, In: strings.NewReader("y\nn\n"), Out: io.Discard}
	if answer, err := agent(t.Context(), client, host, "Close the stale issues."); err != nil || answer != "One is closed." {
		t.Fatalf("got %q, %v", answer, err)
	}

	first := (<-requests).Tools[0]
	if f := first.Function; first.Type != "function" || f.Name != "execute" || !strings.Contains(f.Description, "tracker.close(") ||
		f.Parameters.Type != "object" || f.Parameters.Properties["script"] == nil || !slices.Equal(f.Parameters.Required, []string{"script"}) {
		t.Errorf("the first tool is %+v", first)
	}
	var last request
	for n, turn := range turns {
		last = <-requests
		got := last.Messages[2*n+2]
		if got.Role != "tool" || got.ToolCallID != fmt.Sprint("call", n) || !strings.Contains(string(got.Content), turn.want) {
			t.Errorf("turn %d: got %s %s %s, want %q", n, got.Role, got.ToolCallID, got.Content, turn.want)
		}
	}
	if got := last.Messages[len(last.Messages)-1].Content; !strings.Contains(string(got), "data:image/png;base64,AAEC") {
		t.Errorf("the last message is %s, want the image", got)
	}
}
