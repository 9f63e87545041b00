package gateway

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/tool"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// handshakeWait is how long the handshake waits for servers, so as to say more of them.
	handshakeWait = 500 * time.Millisecond
	// instructionBytes is what Claude Code keeps of a server's instructions.
	instructionBytes = 2048
	// A reply carries this many characters of each server's instructions, and no more servers once it has as many.
	lateCharacters = 4000
	// mostSessions bounds the sessions that are remembered.
	mostSessions = 4096
)

const ownInstructions = "callplan stands in front of the user's MCP servers. Their tools are not listed one by one: find them with search, " +
	"read their signatures with describe, and call them from a script with execute. Look here before you say that you lack a tool. " +
	"describe with a server's name gives that server's own instructions."

// A backend is a server as a model is told of it.
type backend struct {
	name   string // as a script writes it
	info   tool.ServerInfo
	tools  []string
	outage string
}

func backends(set *tool.Set) []*backend {
	found := map[string]*backend{}
	for server, outage := range set.Outages() {
		found[server] = &backend{name: set.Namespace(server), outage: outage}
	}
	for _, t := range set.All() {
		if t.Server == "" {
			continue
		}
		if found[t.Server] == nil {
			found[t.Server] = &backend{name: set.Namespace(t.Server)}
		}
		b := found[t.Server]
		if b.tools = append(b.tools, strings.TrimPrefix(t.Name, t.Server+".")); t.ServerInfo != nil {
			b.info = *t.ServerInfo
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *backend) int { return strings.Compare(a.name, b.name) })
}

func (b *backend) summary() string {
	switch {
	case b.outage == tool.Starting:
		return b.name
	case b.outage != "":
		return b.name + " (unavailable: " + story.Line(b.outage) + ")"
	case b.info.Description != "":
		return b.name + ": " + story.Line(b.info.Description)
	}
	return b.name + ": " + story.Line(strings.Join(b.tools, ", "))
}

func (b *backend) instructions() string {
	return fmt.Sprintf("The server %s says of its own tools:\n%s", b.name, b.info.Instructions)
}

// instructions says what lies behind the gateway. told names the servers whose own instructions fitted.
func instructions(set *tool.Set) (text string, told map[string]bool) {
	all, told := backends(set), map[string]bool{}
	if text = ownInstructions; len(all) > 0 {
		text += "\n\nThe servers:"
	}
	for _, b := range all {
		text += "\n- " + clip.Text(b.summary(), max(len(b.name)+1, min(300, 1200/len(all))))
	}
	for _, b := range all {
		if more := "\n\n" + b.instructions(); b.info.Instructions != "" && len(text)+len(more) <= instructionBytes {
			text, told[b.name] = text+more, true
		}
	}
	return text, told
}

// instruct is the middleware that gives a client its instructions. Those of a server that were too
// late or too long for the handshake follow the first reply that has to do with that server.
func (g *Gateway) instruct(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch result := result.(type) {
		case *sdk.InitializeResult:
			result.Instructions = g.openingInstructions(ctx)
		case *sdk.DiscoverResult:
			result.Instructions = g.openingInstructions(ctx)
		case *sdk.CallToolResult:
			if call, ok := req.(*sdk.CallToolRequest); ok && result != nil && len(result.Content) > 0 {
				return g.withLateInstructions(call, result), nil
			}
		}
		return result, nil
	}
}

func (g *Gateway) openingInstructions(ctx context.Context) string {
	ctx, stop := context.WithTimeout(ctx, handshakeWait)
	defer stop()
	g.opts.Await(ctx, "")
	text, told := instructions(g.engine.Tools())
	g.mu.Lock()
	defer g.mu.Unlock()
	g.toldAtOpening = told
	return text
}

// noteSession gives the servers whose instructions a session has had. The caller must hold mu.
func (g *Gateway) noteSession(session string) map[string]bool {
	if g.sessions[session] == nil {
		if len(g.sessions) >= mostSessions {
			clear(g.sessions)
		}
		g.sessions[session] = map[string]bool{}
		maps.Copy(g.sessions[session], g.toldAtOpening)
	}
	return g.sessions[session]
}

func (g *Gateway) withLateInstructions(req *sdk.CallToolRequest, result *sdk.CallToolResult) *sdk.CallToolResult {
	reply, _ := result.Content[0].(*sdk.TextContent)
	session := g.sessionOf(req)
	g.mu.Lock()
	defer g.mu.Unlock()
	told, late := g.noteSession(session), ""
	for _, b := range g.instructing {
		if told[b.name] || reply == nil || len(late) >= lateCharacters {
			continue
		}
		named := regexp.MustCompile(`(?:^|[^\w$]|\\n)` + regexp.QuoteMeta(b.name) + `[.\["]`)
		if strings.Contains(reply.Text, b.info.Instructions) {
			told[b.name] = true
		} else if named.Match(req.Params.Arguments) || req.Params.Name != "execute" && named.MatchString(reply.Text) {
			told[b.name], late = true, late+"\n\n"+clip.Text(b.instructions(), lateCharacters)
		}
	}
	if late == "" {
		return result
	}
	longer := *result // a request that is sent again shares the result
	longer.Content = append(slices.Clone(result.Content), &sdk.TextContent{Text: strings.TrimSpace(late)})
	return &longer
}

// refreshInstructions notes the servers that have instructions. The caller must hold mu.
func (g *Gateway) refreshInstructions() {
	g.instructing = slices.DeleteFunc(backends(g.engine.Tools()), func(b *backend) bool { return b.info.Instructions == "" })
}
