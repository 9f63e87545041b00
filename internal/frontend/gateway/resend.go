package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// Bounds on the requests that are remembered after their connections have dropped.
const (
	mostDropped  = 4096
	resendWindow = time.Hour
)

// dropLag is how long after a client the gateway may learn that their connection has dropped.
const dropLag = 250 * time.Millisecond

const joinedNote = "\nThe same request had been sent before and was never answered, so this is that run, and the script did not run twice."

// An openRequest is a request over HTTP that starts or answers a run, and has had no reply. The same
// request from the same client joins it. Gateway.mu guards its fields.
type openRequest struct {
	hash [sha256.Size]byte
	// post is the last that carried it.
	post *post
	// supervisor gives way to the run's id once it is done, so that no result is held.
	supervisor *supervisor
	run        string
	expires    time.Time // zero while it has a supervisor
}

// hash identifies a request by all but its JSON-RPC id and the layout of its JSON.
func (c *call) hash() [sha256.Size]byte {
	params := c.req.Params
	args := string(jsontree.Read(params.Arguments).Compact(true))
	data, _ := json.Marshal([]any{c.session, c.req.ClientInfo(), c.post.agent, params.Name, args, params.RequestState, params.InputResponses})
	return sha256.Sum256(data)
}

// superviseOnce is [call.supervise] for a request that its client may send again. A dropped
// connection leaves the run going, and the request open.
func (c *call) superviseOnce(ctx context.Context, run string, begin step) *sdk.CallToolResult {
	open, s, joined := c.joinOrStart(ctx, run, begin)
	result := c.follow(ctx, s)
	cause := context.Cause(ctx)
	if cause != nil && !c.post.stateless { // the SDK has a cancellation, or has lost the session
		s.stop(cause)
	} else if cause != nil || c.post.dropped() {
		return result
	}
	c.forget(func(other *openRequest) bool { return other == open })
	if joined && len(result.Content) > 0 {
		if text, ok := result.Content[0].(*sdk.TextContent); ok {
			text.Text += joinedNote
		}
	}
	return result
}

func (c *call) joinOrStart(ctx context.Context, run string, begin step) (_ *openRequest, _ *supervisor, joined bool) {
	hash := c.hash()
	// A twin whose connection looks alive may be another nameless client's, or be meant: clients of
	// the older protocols do not send a request again by themselves.
	sure := c.post.stateless && c.post.session != ""
	joinable := func(open *openRequest) bool { return open.hash == hash && (sure || open.post.dropped()) }

	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.open = slices.DeleteFunc(c.open, func(open *openRequest) bool { return open.supervisor == nil && now.After(open.expires) })
	twin := slices.IndexFunc(c.open, func(open *openRequest) bool { return open.hash == hash })
	if twin >= 0 && !slices.ContainsFunc(c.open, joinable) {
		closed := c.open[twin].post.closed
		c.mu.Unlock()
		select {
		case <-closed:
		case <-time.After(dropLag):
		}
		c.mu.Lock()
	}
	open := &openRequest{hash: hash}
	if i := slices.IndexFunc(c.open, joinable); i >= 0 {
		open, joined = c.open[i], true
		run = open.run
		begin = func(ctx context.Context) (*callplan.Result, callplan.Reply) { return c.show(ctx, run) }
	} else {
		c.remember(open)
	}
	if open.post = c.post; open.supervisor == nil {
		open.supervisor = c.startSupervisor(ctx, run, begin)
		go c.release(open, open.supervisor)
	}
	return open, open.supervisor, joined
}

// remember makes room for a request by forgetting the oldest whose run is at rest. The caller must hold mu.
func (g *Gateway) remember(open *openRequest) {
	if len(g.open) >= mostDropped {
		if i := slices.IndexFunc(g.open, func(old *openRequest) bool { return old.supervisor == nil }); i >= 0 {
			g.open = slices.Delete(g.open, i, i+1)
		}
	}
	g.open = append(g.open, open)
}

// release waits for a request's supervisor, and then keeps only the id of its run.
func (g *Gateway) release(open *openRequest, s *supervisor) {
	<-s.done
	run, _, _ := s.look()
	g.mu.Lock()
	defer g.mu.Unlock()
	open.supervisor, open.run, open.expires = nil, run, time.Now().Add(resendWindow)
	if run == "" { // it was refused, and may as well be refused again
		g.open = slices.DeleteFunc(g.open, func(other *openRequest) bool { return other == open })
	}
}

func (g *Gateway) forget(match func(*openRequest) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open = slices.DeleteFunc(g.open, match)
}

// cancelRequest acts on a notice of cancellation that has no MCP session, which the SDK cannot trace
// to its request. A notice that could mean two requests is ignored.
func (g *Gateway) cancelRequest(notice *post) {
	g.mu.Lock()
	defer g.mu.Unlock()
	meant := func(open *openRequest) bool {
		p := open.post
		return p.stateless && p.id == notice.id && p.session == notice.session && p.agent == notice.agent &&
			(notice.client == "" || p.client == notice.client)
	}
	i := slices.IndexFunc(g.open, meant)
	if i < 0 || slices.ContainsFunc(g.open[i+1:], meant) {
		return
	}
	if s := g.open[i].supervisor; s != nil {
		s.cancel(context.Canceled)
	}
	g.open = slices.Delete(g.open, i, i+1)
}
