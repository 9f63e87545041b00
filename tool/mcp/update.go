package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/tool"
)

const (
	// startWait is how long Connect waits for a server that sets no StartTimeout.
	startWait = 15 * time.Second
	// backgroundStartTimeout leaves time for a first start that downloads its package or image.
	backgroundStartTimeout = 5 * time.Minute
)

// A member is one of a client's servers.
type member struct {
	*link
	given   Server // as the caller gave it
	end     context.CancelFunc
	started chan struct{} // closed once the first start has ended, and OnChange has heard of it
	// replaces goes on serving under this name until the first start has ended. Client.mu guards it.
	replaces *member
	calls    sync.RWMutex // read-locked by each call in flight
}

// Update makes these the client's servers, and returns at once. One that is the same as before keeps
// running. One that has changed is replaced once its new form has started or failed to. A server
// that is replaced or left out ends when its calls in flight have.
func (c *Client) Update(servers []Server) {
	c.update(c.life, servers)
	signal(c.changed)
}

// update starts what is new. ctx bounds those starts.
func (c *Client) update(ctx context.Context, servers []Server) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return
	}
	old := c.members
	c.members = nil
	for _, server := range servers {
		name := prefix(server.Name, servers)
		var previous *member
		if i := slices.IndexFunc(old, func(m *member) bool { return m.prefix == name }); i >= 0 {
			previous = old[i]
			old = slices.Delete(old, i, i+1)
		}
		if previous != nil && reflect.DeepEqual(previous.given, server) {
			c.members = append(c.members, previous)
		} else {
			c.members = append(c.members, c.start(ctx, server, name, previous))
		}
	}
	for _, m := range old {
		c.retire(m)
	}
}

// start gives a member that will take the place of previous, which may be nil. The caller must hold mu.
func (c *Client) start(ctx context.Context, server Server, name string, previous *member) *member {
	m := &member{given: server, started: make(chan struct{})}
	follows := c.opts.OnChange != nil
	if follows {
		server.StartTimeout = cmp.Or(server.StartTimeout, backgroundStartTimeout)
	}
	server.StartTimeout = cmp.Or(server.StartTimeout, startWait)
	var life context.Context
	life, m.end = context.WithCancel(c.life)
	m.link = &link{
		server: server, serverID: server.id(), prefix: name, life: life, workers: &c.workers,
		messageBytes: cmp.Or(c.opts.MessageBytes, 48<<20), follows: follows,
		listing: make(chan struct{}, 1), stale: make(chan struct{}, 1), changed: c.changed,
		outage: errors.New(cmp.Or(server.Skip, tool.Starting)),
		opts:   &c.opts,
	}
	m.account, _ = server.account(c.opts.TokenFolder) // most servers have none
	if server.Skip != "" {
		close(m.started)
		c.retire(previous)
		return m
	}
	m.replaces = previous
	if previous != nil && previous.replaces != nil { // it never came to serve
		m.replaces, previous.replaces = previous.replaces, nil
		c.retire(previous)
	}
	c.workers.Go(func() {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(life, stop)()
		_, _ = m.open(ctx) // the link keeps the error as its outage
		replaced := c.takeReplaced(m)
		c.report()
		c.retire(replaced)
		close(m.started)
		if follows {
			m.follow()
		}
	})
	return m
}

// takeReplaced gives the member that serves in place of m, or nil, and has m serve from now on.
func (c *Client) takeReplaced(m *member) (replaced *member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replaced, m.replaces = m.replaces, nil
	return replaced
}

// retire ends a member, which may be nil, once it has no call in flight.
func (c *Client) retire(m *member) {
	if m == nil {
		return
	}
	c.workers.Go(func() {
		c.retire(c.takeReplaced(m))
		m.calls.Lock()
		defer m.calls.Unlock()
		m.end()
		m.awaitListing()
	})
}

// awaitListing waits for any session that is being opened.
func (m *member) awaitListing() {
	m.listing <- struct{}{}
	<-m.listing
}

// counted keeps the member from being retired while the handler runs.
func (m *member) counted(handler tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
		if !m.calls.TryRLock() {
			return nil, m.blame(tool.ErrNotSent, errors.New("it has been replaced or removed"))
		}
		defer m.calls.RUnlock()
		return handler(ctx, call)
	}
}

// current gives the members that serve now.
func (c *Client) current() []*member {
	c.mu.Lock()
	defer c.mu.Unlock()
	return lists.Map(c.members, func(m *member) *member { return cmp.Or(m.replaces, m) })
}

// Await waits until each server that pick accepts by name has listed its tools or failed to, and
// OnChange has heard of it. One that was down for want of a sign-in is tried again, if the person has
// signed in since. A nil pick accepts all. The error is that of ctx.
func (c *Client) Await(ctx context.Context, pick func(server string) bool) error {
	for {
		c.mu.Lock()
		members := slices.Clone(c.members)
		c.mu.Unlock()
		i := slices.IndexFunc(members, func(m *member) bool {
			select {
			case <-m.started:
				return false
			default:
				return pick == nil || pick(m.given.Name)
			}
		})
		if i < 0 {
			for _, m := range members {
				if (pick == nil || pick(m.given.Name)) && m.reopenAfterSignIn(ctx) {
					c.report()
				}
			}
			return nil
		}
		select {
		case <-members[i].started:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// report calls OnChange, unless Connect is still waiting: the first listings are no change.
func (c *Client) report() {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	select {
	case <-c.changed: // this report covers it
	default:
	}
	if c.connected && c.opts.OnChange != nil && c.life.Err() == nil {
		c.opts.OnChange()
	}
}
