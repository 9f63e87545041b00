package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/lists"
)

// A Root is a folder in which servers are meant to work.
type Root struct {
	// URI starts with file://. Name, for people, may be empty.
	URI, Name string
}

// RootsChanged tells the servers that [Options.Roots] now gives others.
func (c *Client) RootsChanged() {
	for _, m := range c.current() {
		if s := m.live(); s != nil && c.opts.Roots != nil && !s.isStateless() {
			// The SDK sends this notice only for a change to its own list, which is never read.
			go s.client.AddRoots(&sdk.Root{URI: "file:///"})
		}
	}
}

func (l *link) roots(ctx context.Context) *sdk.ListRootsResult {
	roots := lists.Map(l.opts.Roots(ctx), func(root Root) *sdk.Root { return &sdk.Root{URI: root.URI, Name: root.Name} })
	return &sdk.ListRootsResult{Roots: roots}
}
