package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/tool"
)

const (
	readResourceInput = `{"type":"object","properties":{"uri":{"type":"string",` +
		`"description":"From a resource link, from the list, or a template that is filled in"}},"required":["uri"]}`
	listResourcesInput  = `{"type":"object","properties":{"cursor":{"type":"string","description":"The nextCursor of an earlier answer"}}}`
	listResourcesOutput = `{"type":"object","properties":{` +
		`"resources":{"type":"array","items":{"type":"object","properties":{"uri":{"type":"string"},` + resourceFields + `},"required":["uri","name"]}},` +
		`"resourceTemplates":{"type":"array","items":{"type":"object","properties":{"uriTemplate":{"type":"string"},` + resourceFields +
		`},"required":["uriTemplate","name"]}},"nextCursor":{"type":"string"}},"required":["resources","resourceTemplates"]}`
	resourceFields = `"name":{"type":"string"},"description":{"type":"string"},"mimeType":{"type":"string"}`
)

// codeResourceNotFound is the code that the protocol used before 2026-07-28.
const codeResourceNotFound = -32002

// A list is read for this many pages, or until it has this many items.
const (
	mostPages = 200
	mostItems = 5000
)

// resourceTools gives the tools through which a script reaches a server's resources. own holds the
// server's tools, which keep their names.
func (l *link) resourceTools(own []tool.Tool, info *tool.ServerInfo) []tool.Tool {
	// Resources are trusted only as far as all of the server's tools are.
	open := len(own) == 0 || slices.ContainsFunc(own, func(t tool.Tool) bool { return t.EffectiveHints().OpenWorld })
	hints := annotations{ReadOnly: json.RawMessage("true"), OpenWorld: fmt.Append(nil, open)}
	var tools []tool.Tool
	add := func(verb, noun string, d definition, work func(*operation, context.Context) (json.RawMessage, error)) {
		for _, d.Name = range []string{verb + "_" + noun, verb + "_mcp_" + noun} {
			if d.Annotations = hints; !slices.ContainsFunc(own, func(t tool.Tool) bool { return t.Name == l.prefix+"."+d.Name }) {
				tools = append(tools, l.mount(d, info, work))
				return
			}
		}
	}
	add("read", "resource", definition{
		Description: "Reads one of this server's resources by its URI.", InputSchema: json.RawMessage(readResourceInput),
	}, (*operation).readResource)
	add("list", "resources", definition{
		Description: "Lists this server's resources, and the URI templates of others.",
		InputSchema: json.RawMessage(listResourcesInput), OutputSchema: json.RawMessage(listResourcesOutput),
	}, (*operation).listResources)
	return tools
}

// readResource gives a resource of one text as a tool's text is given, and any other as content blocks.
func (o *operation) readResource(ctx context.Context) (json.RawMessage, error) {
	uri := jsontree.Read(o.call.Args).Member("uri").Str()
	if uri == "" {
		return nil, fmt.Errorf("%w: %s needs a uri", tool.ErrNotSent, o.listed.name)
	}
	data, err := o.rounds(ctx, o.asking("resources/read", fields{"uri": uri}))
	if report, ok := errors.AsType[*tool.Error](err); ok && o.code == codeResourceNotFound {
		return nil, report
	} else if err != nil {
		return nil, err
	}
	var read struct {
		Contents []json.RawMessage `json:"contents"`
	}
	if err := json.Unmarshal(data, &read); err != nil {
		return nil, o.blame(tool.ErrUncertain, fmt.Errorf("its answer is malformed: %w", err))
	}
	blocks := lists.Map(read.Contents, func(each json.RawMessage) string { return `{"type":"resource","resource":` + string(each) + "}" })
	content := fmt.Appendf(nil, `{"content":[%s]}`, strings.Join(blocks, ","))
	var only block
	if len(read.Contents) != 1 || json.Unmarshal(read.Contents[0], &only) != nil || unlessNull(only.Text) == nil {
		return o.readResult(content)
	}
	answer := tool.Extras{Whole: content}
	answer.Value, answer.Texts = textValue([]block{{Type: "text", Text: only.Text}})
	o.extras.Store(&answer)
	return answer.Value, nil
}

// asking builds the rounds of a request that the server may answer with requests of its own.
func (o *operation) asking(method string, params fields) func(sdk.InputResponseMap) request {
	return func(responses sdk.InputResponseMap) request {
		delete(params, "inputResponses")
		delete(params, "requestState")
		if len(responses) > 0 {
			params["inputResponses"] = responses
		}
		if o.trip.State != "" {
			params["requestState"] = o.trip.State
		}
		return request{method: method, fields: params}
	}
}

// listResources gives the templates with the first part of the list, and a cursor if there is more.
func (o *operation) listResources(ctx context.Context) (_ json.RawMessage, err error) {
	cursor := jsontree.Read(o.call.Args).Member("cursor").Str()
	var list struct {
		Resources []json.RawMessage `json:"resources"`
		Templates []json.RawMessage `json:"resourceTemplates"`
		Next      string            `json:"nextCursor,omitempty"`
	}
	fetch := func(ctx context.Context, method string, params fields, page any) error {
		data, err := o.request(ctx, request{method: method, fields: params})
		if err != nil {
			if o.code == jsonrpc.CodeMethodNotFound {
				return nil // many servers have only one of the two lists
			}
			return err
		}
		return json.Unmarshal(data, page)
	}
	list.Templates = []json.RawMessage{}
	list.Resources, list.Next, err = pages(ctx, fetch, "resources/list", "resources", cursor)
	if err == nil && cursor == "" {
		list.Templates, _, err = pages(ctx, fetch, "resources/templates/list", "resourceTemplates", "")
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(list)
}

// pages gathers the list under a key of a method's pages. next is set if it stopped before the end.
func pages(
	ctx context.Context, fetch func(context.Context, string, fields, any) error, method, key, cursor string,
) (items []json.RawMessage, next string, _ error) {
	items = []json.RawMessage{}
	for seen := map[string]bool{}; len(seen) < mostPages && len(items) < mostItems; {
		seen[cursor] = true
		params, page := fields{}, map[string]json.RawMessage{}
		if cursor != "" {
			params["cursor"] = cursor
		}
		if err := fetch(ctx, method, params, &page); err != nil {
			return nil, "", err
		}
		var more []json.RawMessage
		_ = json.Unmarshal(page[key], &more) // a page without its list is an empty one
		items, cursor = append(items, more...), ""
		if _ = json.Unmarshal(page["nextCursor"], &cursor); cursor == "" || seen[cursor] {
			return items, "", nil
		}
	}
	return items, cursor, nil
}
