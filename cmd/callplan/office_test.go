package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func officeEnv(folder string) []string {
	return []string{
		"CALLPLAN_CONFIG=" + filepath.Join(folder, "office.json"), "CALLPLAN_STORE=" + filepath.Join(folder, "runs.db"),
		"XDG_STATE_HOME=" + filepath.Join(folder, "state"), "TZ=UTC",
		"GORACE=atexit_sleep_ms=0",
	}
}

func officeConfig(folder string) []byte {
	return fmt.Appendf(nil, `{
  "mcpServers": {"office": {"command": "office", "args": [%q], "env": {"GORACE": "atexit_sleep_ms=0"}}},
  "policy": {"rules": [
    {"tool": "office.label", "then": "allow"},
    {"tool": "office.send", "when": "args.to == 'press'", "then": "deny", "reason": "staff only"}]},
  "tools": {"office.label": {"undo": {"call": "office.unlabel", "args": {"id": "=args.id"}}}}
}`, folder)
}

// serveOffice is an MCP server on stdio. Its tools answer with their arguments, unless those say to
// "fail" with a text, to wait for "ms", to give a text of some "size", or to "crash" the first time.
// It notes each start in starts.log and each call in calls.log, in the folder that it is given.
func serveOffice() {
	note := func(file, line string) {
		f, err := os.OpenFile(filepath.Join(os.Args[1], file), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			log.Fatal(err)
		}
		_, _ = fmt.Fprintln(f, line)
		_ = f.Close()
	}
	handle := func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var args struct {
			Fail  string
			MS    int
			Size  int
			Crash string
		}
		_ = json.Unmarshal(request.Params.Arguments, &args)
		note("calls.log", request.Params.Name+" "+string(request.Params.Arguments))
		if _, err := os.Stat(filepath.Join(os.Args[1], args.Crash)); args.Crash != "" && err != nil {
			note(args.Crash, "crashed")
			os.Exit(1)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Duration(args.MS) * time.Millisecond):
		}
		if args.Fail != "" {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: args.Fail}}}, nil
		}
		text := cmp.Or(strings.Repeat("x", args.Size), string(request.Params.Arguments))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	}
	note("starts.log", "started")
	server := mcp.NewServer(&mcp.Implementation{Name: "office", Version: "1"}, nil)
	for name, description := range map[string]string{
		"read": "Read a document.", "send": "Send a message.", "label": "Put a label on.", "unlabel": "Take a label off.",
	} {
		server.AddTool(&mcp.Tool{
			Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object","properties":{"to":{"type":"string"}},"additionalProperties":true}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "read", DestructiveHint: new(false), OpenWorldHint: new(false)},
		}, handle)
	}
	server.AddTool(&mcp.Tool{Name: "tangle", InputSchema: doublingSchema(40), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, handle)
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// doublingSchema takes a checker with no bound twice as long for each level.
func doublingSchema(levels int) json.RawMessage {
	definitions := `"d0": {"type": "object"}`
	for i := 1; i <= levels; i++ {
		definitions += fmt.Sprintf(`, "d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i, i-1)
	}
	return fmt.Appendf(nil, `{"type": "object", "$ref": "#/$defs/d%d", "$defs": {%s}}`, levels, definitions)
}
