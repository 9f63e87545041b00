package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
)

// roundTripVersion is the first protocol version in which a server asks by ending the request with
// a form, and is called again with the answer.
const roundTripVersion = "2026-07-28"

// A call is one request to one of the model's tools.
type call struct {
	*Gateway
	req      *sdk.CallToolRequest
	post     *post // nil on stdio
	session  string
	model    *callplan.Model
	deadline time.Time
	// rounds counts the forms that the client has already been handed for this call.
	rounds int
}

func (g *Gateway) handle(ctx context.Context, req *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
	defer func() { // the SDK would let a panic end the process
		if cause := recover(); cause != nil {
			result = content(internalError(cause))
		}
	}()
	if asking, ok := ctx.Value(rootsRequestKey{}).(*sdk.CallToolResult); ok {
		return asking, nil
	}
	deadline := g.prepare(ctx, req)
	c := &call{Gateway: g, req: req, post: g.postOf(req), session: g.sessionOf(req), deadline: deadline}
	c.model = g.engine.Model(c.session)
	switch {
	case req.Params.RequestState != "":
		return c.takeAnswer(ctx), nil
	case req.Params.Name == "wait":
		return c.wait(ctx), nil
	}
	return c.supervise(ctx, "", func(ctx context.Context) (*callplan.Result, callplan.Reply) {
		return c.model.Start(ctx, req.Params.Name, req.Params.Arguments)
	}), nil
}

// canAsk reports whether questions may go to this client as forms.
func (c *call) canAsk() bool {
	offers := c.req.ClientCapabilities()
	if c.settings.Load().noElicitation || offers == nil || offers.Elicitation == nil {
		return false
	}
	return offers.Elicitation.Form != nil || offers.Elicitation.URL == nil
}

func (c *call) asksByRoundTrip() bool { return c.req.ProtocolVersion() >= roundTripVersion }

// supervise starts a supervisor and waits for it.
func (c *call) supervise(ctx context.Context, run string, begin step) *sdk.CallToolResult {
	if c.post != nil && (c.req.Params.Name == "execute" || c.req.Params.RequestState != "") {
		return c.superviseOnce(ctx, run, begin)
	}
	c.mu.Lock()
	s := c.startSupervisor(ctx, run, begin)
	c.mu.Unlock()
	result := c.follow(ctx, s)
	if cause := context.Cause(ctx); cause != nil {
		s.stop(cause)
	}
	return result
}

// follow reports a supervisor's progress until it is done or the client must have an answer.
func (c *call) follow(ctx context.Context, s *supervisor) *sdk.CallToolResult {
	defer s.attend(ctx, c)()
	meter := meter{req: c.req}
	late := time.After(time.Until(c.deadline))
	for overdue := false; ; {
		run, standing, changed := s.look()
		if overdue && run != "" {
			result, reply := c.show(ctx, run)
			return c.tell(ctx, result, reply)
		}
		meter.report(ctx, standing)
		select {
		case <-changed:
		case <-late:
			overdue = true
		case <-ctx.Done():
			return content(callplan.Reply{Text: "the call was cancelled", IsError: true})
		case <-s.done:
			meter.finish(ctx, s.result)
			if c.hasForm(s.result) && c.asksByRoundTrip() && c.rounds < mostRounds {
				return c.hand(c.formFor(s.result))
			}
			return c.tell(ctx, s.result, s.reply)
		}
	}
}

// wait is the model's tool of that name, except that it asks the run's open questions too.
func (c *call) wait(ctx context.Context) *sdk.CallToolResult {
	var args struct {
		Run     string   `json:"run"`
		Seconds *float64 `json:"seconds,omitempty"`
	}
	if json.Unmarshal(c.req.Params.Arguments, &args) == nil && c.canAsk() {
		if args.Seconds != nil && *args.Seconds < c.settings.Load().replyTime.Seconds() {
			c.deadline = time.Now().Add(time.Duration(max(*args.Seconds, 0) * float64(time.Second)))
		}
		args.Seconds = new(0.0)
		withoutWaiting, _ := json.Marshal(args) // a string and a number always encode
		// This also refuses a run of another session.
		result, reply := c.model.Start(ctx, "wait", withoutWaiting)
		if result == nil || result.Status.Finished() {
			return c.tell(ctx, result, reply)
		}
		if s := c.supervisorOf(result.Run); s != nil {
			return c.follow(ctx, s)
		}
		// A question may still arise, after a timer or an answer that is given elsewhere.
		needsAction := func(now *callplan.Result) bool {
			result = now
			return now.Status != callplan.Suspended || c.hasForm(now)
		}
		waiting, stop := c.until(ctx, c.deadline)
		defer stop()
		if needsAction(result) || c.watch(waiting, result.Run, needsAction) {
			return c.supervise(ctx, result.Run, func(context.Context) (*callplan.Result, callplan.Reply) { return result, reply })
		}
		return c.tell(ctx, result, reply)
	}
	waiting, stop := c.until(ctx, c.deadline)
	defer stop()
	result, reply := c.model.Start(waiting, "wait", c.req.Params.Arguments)
	return c.tell(ctx, result, reply)
}

// show gives a run as it stands, or else a reply that says why it cannot.
func (c *call) show(ctx context.Context, run string) (*callplan.Result, callplan.Reply) {
	result, err := c.engine.Show(context.WithoutCancel(ctx), run)
	if err != nil {
		text := fmt.Sprintf("run %s cannot be read: %v. Do not send the script again; call wait with this run.", run, err)
		return nil, callplan.Reply{Text: text, IsError: true}
	}
	return result, callplan.Reply{}
}

// tell gives the model a run, or the reply if there is none.
func (c *call) tell(ctx context.Context, result *callplan.Result, reply callplan.Reply) *sdk.CallToolResult {
	if result == nil {
		return content(reply)
	}
	reply = c.model.Reply(ctx, result)
	advice, only := signInAdvice(result.Questions)
	if reply.Text += advice; len(result.Questions) > 0 && !only {
		reply.Text += "\nTell the user that they can answer "
		if c.opts.Link != nil {
			reply.Text += "at " + c.opts.Link(result.Run) + " or "
		}
		reply.Text += "in their own terminal, starting with: callplan show " + result.Run + c.opts.Flags
	}
	return content(reply)
}

func content(reply callplan.Reply) *sdk.CallToolResult {
	result := &sdk.CallToolResult{IsError: reply.IsError, Content: []sdk.Content{&sdk.TextContent{Text: reply.Text}}}
	for _, image := range reply.Images {
		result.Content = append(result.Content, &sdk.ImageContent{MIMEType: image.MIMEType, Data: image.Data})
	}
	for _, audio := range reply.Audio {
		result.Content = append(result.Content, &sdk.AudioContent{MIMEType: audio.MIMEType, Data: audio.Data})
	}
	for _, file := range reply.Files {
		result.Content = append(result.Content, &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: file.URI, MIMEType: file.MIMEType, Blob: file.Data}})
	}
	return result
}

func internalError(cause any) callplan.Reply {
	return callplan.Reply{Text: fmt.Sprintf("callplan has a bug, and calls may have been made: %v", cause), IsError: true}
}
