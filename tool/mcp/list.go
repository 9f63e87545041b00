package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/tool"
)

// A listing ends after this many pages in a row that bring no new tool, or at this many tools.
const (
	mostIdlePages = 50
	mostTools     = 50_000
)

// A definition is a tool as a server lists it.
type definition struct {
	Name         string          `json:"name"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	Annotations  annotations     `json:"annotations"`
	Execution    struct {
		TaskSupport string `json:"taskSupport"`
	} `json:"execution"`
	Meta struct {
		UI struct {
			Visibility []string `json:"visibility"`
		} `json:"ui"`
		OpenAIVisibility string `json:"openai/visibility"`
	} `json:"_meta"`
}

// isForApp reports whether only the server's own user interface may call the tool.
func (d *definition) isForApp() bool {
	if audience := d.Meta.UI.Visibility; audience != nil {
		return !slices.Contains(audience, "model")
	}
	return d.Meta.OpenAIVisibility == "private"
}

// The hints stay raw so that one of the wrong type counts as not given.
type annotations struct {
	ReadOnly    json.RawMessage `json:"readOnlyHint"`
	Idempotent  json.RawMessage `json:"idempotentHint"`
	Destructive json.RawMessage `json:"destructiveHint"`
	OpenWorld   json.RawMessage `json:"openWorldHint"`
}

// hints applies the protocol's defaults, which assume the worst.
func (a annotations) hints() *tool.Hints {
	for _, hint := range []json.RawMessage{a.ReadOnly, a.Idempotent, a.Destructive, a.OpenWorld} {
		if string(hint) == "true" || string(hint) == "false" {
			return &tool.Hints{
				ReadOnly:    string(a.ReadOnly) == "true",
				Idempotent:  string(a.Idempotent) == "true",
				Destructive: string(a.Destructive) != "false",
				OpenWorld:   string(a.OpenWorld) != "false",
			}
		}
	}
	return nil
}

type page struct {
	Tools      []definition `json:"tools"`
	NextCursor string       `json:"nextCursor"`
}

func (l *link) list(ctx context.Context, s *session) ([]tool.Tool, error) {
	var tools []tool.Tool
	info := s.info()
	names, cursors := map[string]bool{}, map[string]bool{}
	for cursor, idle := "", 0; !cursors[cursor] && idle < mostIdlePages && len(names) < mostTools; idle++ {
		cursors[cursor] = true
		p, err := s.page(ctx, cursor)
		if err != nil {
			return nil, err
		}
		for _, d := range p.Tools {
			// A server does not get to declare a wildcard.
			if d.Name != "" && !names[d.Name] && !strings.HasSuffix("."+d.Name, ".*") {
				if names[d.Name], idle = true, 0; !d.isForApp() {
					tools = append(tools, l.mount(d, info, (*operation).callTool))
				}
			}
		}
		cursor = p.NextCursor
	}
	if offers := s.InitializeResult().Capabilities; offers != nil && offers.Resources != nil {
		tools = append(tools, l.resourceTools(tools, info)...)
	}
	return tools, nil
}

// info gives what the server said of itself, or nil.
func (s *session) info() *tool.ServerInfo {
	opening := s.InitializeResult()
	about := cmp.Or(opening.ServerInfo, &sdk.Implementation{})
	info := tool.ServerInfo{Name: about.Name, Description: about.Title, Instructions: strings.TrimSpace(opening.Instructions)}
	if about.Description != "" {
		info.Description = strings.TrimPrefix(about.Title+": "+about.Description, ": ")
	}
	if info == (tool.ServerInfo{}) {
		return nil
	}
	return &info
}

func (s *session) page(ctx context.Context, cursor string) (page, error) {
	ctx, x, release := s.begin(ctx)
	defer release()
	cached, err := s.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
	r := x.reply()
	if signIn := s.link.signInFor(ctx, r); signIn != nil {
		return page{}, signIn
	}
	switch {
	case r.failure != nil && r.failure.Code == jsonrpc.CodeMethodNotFound:
		return page{}, nil // it offers only prompts or resources
	case r.result == nil && err != nil:
		return page{}, s.explain(r, err)
	case r.result == nil: // the SDK answered from its cache
		if r.result, err = json.Marshal(cached); err != nil {
			return page{}, err
		}
	}
	var p page
	err = json.Unmarshal(r.result, &p)
	// Decoding goes on past a field of the wrong type, so one odd tool does not hide the rest.
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!odd || len(p.Tools) == 0) {
		return page{}, fmt.Errorf("its answer is no list of tools: %w", err)
	}
	return p, nil
}

func (l *link) mount(d definition, info *tool.ServerInfo, work func(*operation, context.Context) (json.RawMessage, error)) tool.Tool {
	t := tool.Tool{
		Name: l.prefix + "." + d.Name, Server: l.prefix, ServerID: l.serverID, Description: cmp.Or(d.Description, d.Title),
		InputSchema: unlessNull(d.InputSchema), OutputSchema: unlessNull(d.OutputSchema), Hints: d.Annotations.hints(),
		ServerInfo: info, ReportsSent: true, ReportsProgress: true, ReportsExtras: true,
	}
	if l.server.Command != "" && !l.server.ParallelWrites {
		t.Serial = l.prefix
	}
	listed := listing{name: t.Name, own: d.Name, digest: t.Digest(), readOnly: t.EffectiveHints().ReadOnly, work: work}
	listed.asTask = d.Execution.TaskSupport == "required"
	t.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
		return l.call(ctx, listed, call)
	}
	return t
}

func unlessNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
