// Package mcp mounts the tools of MCP servers, over stdio, streamable HTTP and SSE.
//
// [Connect] starts every [Server] side by side and gives a [Client]. [Client.Tools] holds the tools
// of those that answered, and names the others with the reason. A server that dies is started again
// by the next call to one of its tools; a call that may have reached it is never sent again.
//
// A script gets a result's structured content if it has any. Otherwise it gets the text, parsed if
// that is a JSON object or array, or the list of content blocks if there is more than text. Key
// order and the digits of numbers are kept.
//
// A call fails in one of three ways. An error that wraps [tool.ErrNotSent] means that the tool did
// not run, and one that wraps [tool.ErrUncertain] that it may have. Any other is a [tool.Error]
// with the tool's own answer.
//
// A server with resources gets the tools read_resource and list_resources. [Login] signs in to one
// that uses OAuth. docs/servers.md says what else of the protocol is spoken.
package mcp

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/callplan/callplan/tool"
)

// A Server says how to reach one MCP server. It has either a Command or a URL.
type Server struct {
	// Name is the first part of its tools' names.
	Name string

	// Command is started with Args in Dir, and spoken to over standard input and output.
	Command string
	Args    []string
	Dir     string
	// Project tells apart the same Command in different projects, when it has no Dir and so may take its
	// data from the working directory unasked. It is any name, and only counts toward the tools' ServerID.
	Project string
	// Env is added to a small environment of settings such as PATH and HOME. The child inherits
	// nothing else.
	Env map[string]string
	// ParallelWrites lets writes to a Command overlap. Many such servers lose data if they do.
	ParallelWrites bool

	// URL is tried as streamable HTTP, and then as the older SSE transport.
	URL string
	// Headers go with every request to the URL's origin.
	Headers map[string]string
	// SSE skips the attempt at streamable HTTP.
	SSE bool
	// OAuth says how to sign in, if the server asks for that. See [Login].
	OAuth OAuth

	// StartTimeout bounds the wait for the server to start and list its tools. Zero means 15 s,
	// or five minutes with [Options.OnChange].
	StartTimeout time.Duration
	// Skip, if set, is the reason not to start the server. It keeps its namespace, as an outage.
	Skip string
}

// Options apply to all the servers of a [Client].
type Options struct {
	// OnChange, if set, makes the client follow its servers: it takes up changes to their lists of
	// tools, and keeps trying those that are down. It is called after each change, from another
	// goroutine, one call at a time.
	OnChange func()
	// Background makes [Connect] return at once. Each server has the outage [tool.Starting] until it has
	// listed its tools or failed to. See [Client.Await].
	Background bool
	// MessageBytes bounds one message from a server. Zero means 48 MiB.
	MessageBytes int

	// TokenFolder, if set, is where [Login] keeps tokens. They are then sent and renewed, and a call
	// that needs a new sign-in parks, as [tool.ParkSignIn].
	TokenFolder string
	// LoginCommand, if set, gives what the person runs to sign in to the server of that name.
	LoginCommand func(server string) string
	// Elicitation lets servers ask the person for input. The call then parks, as [tool.ParkInput].
	// Before protocol 2026-07-28, only this Client can take the answer to the server.
	Elicitation bool
	// Roots, if set, is asked whenever a server wants to know its folders. See [Client.RootsChanged].
	Roots func(context.Context) []Root
}

// A Client holds connections to servers. It is safe for concurrent use.
type Client struct {
	opts    Options
	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	changed chan struct{} // signalled when a list of tools has changed

	mu      sync.Mutex
	members []*member

	reporting sync.Mutex // held while OnChange runs
	connected bool
}

// Connect starts the servers, and returns once each has listed its tools or has failed to. One
// that fails does not hinder the others. ctx bounds only this wait; [Client.Close] ends the servers.
//
// With [Options.OnChange], a server that is slower than 15 seconds goes on starting in the background.
func Connect(ctx context.Context, servers []Server, opts Options) *Client {
	c := &Client{opts: opts, changed: make(chan struct{}, 1)}
	c.life, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	switch {
	case opts.Background:
		c.update(c.life, servers)
	case opts.OnChange == nil:
		c.update(ctx, servers)
		_ = c.Await(c.life, nil) // ctx ends the starts themselves
	default:
		c.update(c.life, servers)
		wait := startWait
		for _, server := range servers {
			wait = max(wait, server.StartTimeout)
		}
		ctx, stop := context.WithTimeout(ctx, wait)
		defer stop()
		_ = c.Await(ctx, nil) // the others are outages for now
	}
	c.reporting.Lock()
	defer c.reporting.Unlock()
	c.connected = true
	if opts.OnChange != nil {
		c.workers.Go(c.follow)
	}
	return c
}

func (c *Client) follow() {
	for {
		select {
		case <-c.changed:
			c.report()
		case <-c.life.Done():
			return
		}
	}
}

// prefix gives the first part of a server's tool names: its name, unless that is reserved or
// could be taken for part of another server.
func prefix(name string, all []Server) string {
	for _, other := range all {
		if strings.HasPrefix(name, other.Name+".") {
			name = strings.ReplaceAll(name, ".", "_")
		}
	}
	if name == "" || name[0] == '$' || name[0] == '.' {
		return "_" + name
	}
	return name
}

// Tools gives the tools as the servers last listed them, with the servers that never did as its
// outages.
func (c *Client) Tools() *tool.Set {
	var tools []tool.Tool
	outages := map[string]string{}
	seen := map[string]bool{}
	for _, m := range c.current() {
		listed, outage := m.state()
		if outage != nil {
			outages[m.prefix] = outage.Error()
		}
		for _, t := range listed {
			if !seen[t.Name] {
				t.Handler = m.counted(t.Handler)
				seen[t.Name], tools = true, append(tools, t)
			}
		}
	}
	set, _ := tool.NewSet(tools...) // a listing holds only tools that a set accepts
	if len(outages) == 0 {
		return set
	}
	return set.WithOutages(outages)
}

// Close ends every connection and child process, and waits for them. Calls in flight end with
// [tool.ErrUncertain]. A child that was called gets five seconds to save and exit, and five more
// after SIGTERM.
func (c *Client) Close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	for _, m := range c.current() {
		m.awaitListing()
	}
	c.workers.Wait()
}

var errClosed = errors.New("the client is closed")
