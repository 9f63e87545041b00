package project

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const serveFiles = "serve-files"

// TestMain lets the test binary be the MCP server that the README's script calls.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != serveFiles {
		os.Exit(m.Run())
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "files", Version: "1"}, nil)
	for name, answer := range map[string]string{"list": `["a.txt", "b.txt"]`, "read": "an invoice", "rename": "renamed"} {
		server.AddTool(&mcp.Tool{
			Name: name, InputSchema: json.RawMessage(`{"type": "object"}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name != "rename", OpenWorldHint: new(false)},
		}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}}, nil
		})
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func filesConfig(t *testing.T) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`{
  "mcpServers": {"files": {"command": %q, "args": [%q], "env": {"GORACE": "atexit_sleep_ms=0"}}},
  "tools": {"files.rename": {"undo": {"call": "files.rename", "args": {"from": "=args.to", "to": "=args.from"}}}}
}`, self, serveFiles)
}
