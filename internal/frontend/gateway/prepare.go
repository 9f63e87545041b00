package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
)

// startGrace is how long after a start or a reload a list or a search waits for slow servers. Some
// clients read the list of tools only once.
const startGrace = 5 * time.Second

// settings are the options that can change while the gateway runs.
type settings struct {
	replyTime     time.Duration
	noElicitation bool
	graceEnds     time.Time
}

// Reconfigure takes the ReplyTime and NoElicitation of opts, and tells the clients of any change to
// the Engine's tools.
func (g *Gateway) Reconfigure(opts Options) {
	g.settings.Store(&settings{cmp.Or(opts.ReplyTime, DefaultReplyTime), opts.NoElicitation, time.Now().Add(startGrace)})
	g.Refresh()
}

// until gives a context that ends at the deadline, or when the gateway closes.
func (g *Gateway) until(ctx context.Context, deadline time.Time) (context.Context, func()) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	release := context.AfterFunc(g.life, cancel)
	return ctx, func() { release(); cancel() }
}

func (g *Gateway) await(ctx context.Context, text string, deadline time.Time) {
	ctx, stop := g.until(ctx, deadline)
	defer stop()
	g.opts.Await(ctx, text)
}

func (g *Gateway) awaitBeforeListing(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if strings.HasSuffix(method, "/list") {
			g.opts.Reload()
			g.await(ctx, "", g.settings.Load().graceEnds)
		}
		return next(ctx, method, req)
	}
}

// prepare takes up a changed config, tidies a call's arguments, and waits for the servers that it
// names. It gives the time by which the call must be answered.
func (g *Gateway) prepare(ctx context.Context, req *sdk.CallToolRequest) time.Time {
	arrived := time.Now()
	g.opts.Reload()
	s := g.settings.Load()
	named, until := tidyArguments(req.Params), s.graceEnds
	if longest := arrived.Add(s.replyTime * 2 / 3); named != "" && longest.After(until) {
		until = longest
	}
	g.await(ctx, named, until)
	if req.Params.Name == "execute" && time.Now().Before(s.graceEnds) {
		// The hint for a script that guesses at a tool needs the servers that it does not name.
		if checked, err := g.engine.Check(ctx, named, callplan.Options{Session: g.sessionOf(req)}); err == nil && checked.Status == callplan.Invalid {
			g.await(ctx, "", s.graceEnds)
		}
	}
	// However long the wait was, the run gets a moment to end or to ask.
	return time.Now().Add(max(s.replyTime-time.Since(arrived), min(s.replyTime, startGrace)))
}

// tidyArguments mends what clients and models turn into strings: "names" as plain text, and "seconds".
// It gives the text in which the call may name servers.
func tidyArguments(params *sdk.CallToolParamsRaw) string {
	var args map[string]json.RawMessage
	if json.Unmarshal(params.Arguments, &args) != nil {
		return ""
	}
	replace := func(key string, value any) {
		args[key], _ = json.Marshal(value) // strings and numbers always encode
		params.Arguments, _ = json.Marshal(args)
	}
	var text string
	switch {
	case params.Name == "execute":
		_ = json.Unmarshal(args["script"], &text) // the model is told of a wrong type later
		return text
	case params.Name == "wait" && json.Unmarshal(args["seconds"], &text) == nil:
		var seconds float64
		if json.Unmarshal([]byte(text), &seconds) == nil {
			replace("seconds", seconds)
		}
	case params.Name == "describe" && json.Unmarshal(args["names"], &text) == nil && !json.Valid([]byte(text)):
		names := strings.Split(text, ",")
		if strings.HasPrefix(text, "[") { // a list as Python prints it
			names = strings.Split(strings.TrimSuffix(text[1:], "]"), ",")
		}
		for i, name := range names {
			names[i] = strings.TrimFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == '\'' })
		}
		replace("names", names)
	}
	return string(args["names"])
}
