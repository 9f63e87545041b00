package config

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callplan/callplan/internal/frontend/profiles"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

// NotStarted is the outage of a server that [MountOptions.Only] left out.
const NotStarted = "it was not started, since nothing here names it"

// MountOptions say which servers to start, and whether to follow them.
type MountOptions struct {
	// Only, if set, picks the servers to start, by name. The others keep their namespaces.
	Only func(server string) bool
	// OnChange is [mcp.Options.OnChange].
	OnChange func()
	// Background is [mcp.Options.Background].
	Background bool
	// Roots is [mcp.Options.Roots].
	Roots func(context.Context) []mcp.Root
}

// neededStartTimeout is the default wait for a server without which a command cannot do its work.
const neededStartTimeout = 30 * time.Second

// A Mount is a config's servers, running.
type Mount struct {
	client *mcp.Client
	config atomic.Pointer[Config]
}

// Mount starts the servers side by side. One that fails is an outage of the set, not an error. It
// is an error if a key under "tools" names no tool, as far as that is known yet: see [Mount.Faults].
func (c *Config) Mount(ctx context.Context, opts MountOptions) (*Mount, error) {
	servers := c.serversAsWritten()
	for i, s := range servers {
		switch {
		case opts.Only == nil:
		case opts.Only(s.Name):
			servers[i].StartTimeout = cmp.Or(s.StartTimeout, neededStartTimeout)
		case s.Skip == "" || s.Skip == disabled: // a fault in the config is worth telling even of a server that is not needed
			servers[i].Skip = NotStarted
		}
	}
	clientOptions := mcp.Options{OnChange: opts.OnChange, Background: opts.Background, MessageBytes: c.messageBytes()}
	clientOptions.Roots, clientOptions.Elicitation, clientOptions.LoginCommand = opts.Roots, true, c.loginCommand
	clientOptions.TokenFolder, _ = TokenFolder() // with no state folder there is no sign-in
	m := &Mount{client: mcp.Connect(ctx, servers, clientOptions)}
	m.config.Store(c)
	if err := m.Faults(); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// serversAsWritten gives the servers in the file's order, in which a script sees them.
func (c *Config) serversAsWritten() []mcp.Server {
	return slices.SortedStableFunc(slices.Values(c.Servers), func(a, b mcp.Server) int { return c.positions[a.Name] - c.positions[b.Name] })
}

// messageBytes allows for a message that holds its result twice, once escaped as text. Zero is the default.
func (c *Config) messageBytes() int {
	if c.Limits.ResultBytes <= limits.ResultBytes {
		return 0
	}
	return min(c.Limits.ResultBytes, 1<<28) * 5
}

// Update takes up another config's servers and hints, as [mcp.Client.Update] does.
func (m *Mount) Update(next *Config) {
	m.config.Store(next)
	m.client.Update(next.serversAsWritten())
}

// Await waits for the servers that a script may name and that are still starting, or for all of
// them if the text is empty.
func (m *Mount) Await(ctx context.Context, text string) {
	var pick func(string) bool
	if text != "" {
		picker := sync.OnceValue(func() func(string) bool { return m.config.Load().ServersIn(text) })
		pick = func(server string) bool { return picker()(server) }
	}
	_ = m.client.Await(ctx, pick) // the outage says the rest
}

// Faults names the keys under "tools" that match no tool of the servers that are up.
func (m *Mount) Faults() error {
	overrides := m.config.Load().overrides
	if len(overrides) == 0 {
		return nil
	}
	return checkOverrides(m.client.Tools(), overrides)
}

// configured gives the tools with the config's hints and declarations, and without those that it
// switches off.
func (c *Config) configured(all *tool.Set) *tool.Set {
	set := overridden(all, c.overrides)
	tools, outages := set.Listed(), map[string]string{}
	if len(c.switches.filters) > 0 {
		tools = slices.DeleteFunc(tools, c.isOff)
	}
	// A misspelt key that came to light too late to stop start-up must not leave the gate looser.
	for _, o := range c.overrides {
		if !o.tightens() {
			continue
		}
		if err := checkOverrides(all, []override{o}); err != nil {
			tools = slices.DeleteFunc(tools, func(t tool.Tool) bool {
				if mayBeUnder(all, t.Server, o.key) {
					outages[t.Server] = err.Error()
				}
				return outages[t.Server] != ""
			})
		}
	}
	if len(tools) == set.Len() {
		return set
	}
	maps.Copy(outages, set.Outages())
	kept, _ := tool.NewSet(tools...) // they came from a set
	return kept.WithOutages(outages)
}

// Client gives the connections, for what is not a tool.
func (m *Mount) Client() *mcp.Client { return m.client }

// Close stops the servers.
func (m *Mount) Close() { m.client.Close() }

// The values of "serverProfiles". The default is profilesOn.
const (
	profilesOn    = "on"
	profilesOff   = "off"
	profilesTrust = "trust"
)

func (c *Config) readServerProfiles(v value) {
	if v.decode(&c.serverProfiles) && !slices.Contains([]string{profilesOn, profilesOff, profilesTrust}, c.serverProfiles) {
		v.fault(`serverProfiles must be "on", "off" or "trust"`)
	}
}

// Tools gives the tools as they stand, without those that the config switches off. Their hints, previews
// and undo are the config's, or else those of their server's profile.
func (m *Mount) Tools() *tool.Set {
	c, all := m.config.Load(), m.client.Tools()
	var known profiles.Match
	if c.serverProfiles != profilesOff {
		known = profiles.Recognise(all)
	}
	return known.Declare(c.configured(known.Hint(all, c.serverProfiles == profilesTrust)))
}
