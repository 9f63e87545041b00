package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/tool"
)

// idempotencyMeta is the key in a request's _meta by which a server can recognise a repeated call.
const idempotencyMeta = "callplan/idempotencyKey"

// A listing identifies a tool as it was when its handler was made.
type listing struct {
	name, own string // with and without the server's prefix
	digest    string
	readOnly  bool
	// asTask is set for a tool that must run as a task.
	asTask bool
	// work does what the tool is for.
	work func(*operation, context.Context) (json.RawMessage, error)
}

// An operation is one call, from its first request to its last answer. It may take several round
// trips, and may outlast the handler that began it: see held.go.
type operation struct {
	*link
	listed listing
	call   tool.Call
	id     string
	// These two belong to the goroutine that does the work. code is that of the last request's
	// JSON-RPC error, or zero.
	trip roundTrip
	code int64

	progressMu sync.Mutex
	progress   func(done, total float64, text string) // of the handler that waits now, or nil

	// extras is set with the answer, for whichever handler waits by then.
	extras atomic.Pointer[tool.Extras]

	hold
}

// A continuation is the [tool.Park.State] of a call that is under way.
type continuation struct {
	// Held is the id of an operation whose request is still open, in the process that made it.
	Held string `json:"held,omitempty"`
	roundTrip
	// Asking is what the person was asked, and Given what they have said so far.
	Asking *question `json:"asking,omitempty"`
	Given  []given   `json:"given,omitempty"`
}

// call is the handler of every tool.
func (l *link) call(ctx context.Context, t listing, call tool.Call) (json.RawMessage, error) {
	if args := bytes.TrimSpace(call.Args); len(args) == 0 || string(args) == "null" {
		call.Args = json.RawMessage("{}")
	} else if args[0] != '{' {
		return nil, fmt.Errorf("%w: the arguments of %s must be one object", tool.ErrNotSent, t.name)
	}
	var c continuation
	if call.State != nil && json.Unmarshal(call.State, &c) != nil {
		return nil, l.blame(tool.ErrUncertain, errors.New("the state of its call cannot be read"))
	}
	if c.Asking != nil {
		response, err := c.Asking.response(call)
		if err != nil && !call.Repeat {
			return nil, l.ask(c, err)
		}
		if err == nil {
			c.Given = append(c.Given, given{Question: c.Asking.digest(), Response: response})
		}
	}
	o := l.takeHeld(c.Held)
	defer func() { o.attachTo(call) }()
	switch {
	case call.Declined && c.Asking == nil:
		if o != nil {
			o.cancel()
		}
		return nil, l.blame(tool.ErrUncertain, errors.New("a person stopped the wait for a call that was under way"))
	case o != nil:
		return o.rejoin(ctx, call, c)
	case call.Repeat || c.Held != "" && t.readOnly:
		c.roundTrip = roundTrip{} // what the person has said still counts, if the server asks it again
	case c.Held != "":
		return nil, l.blame(tool.ErrUncertain, errors.New("the connection on which it asked is gone, so it never got the answer"))
	}
	o = l.newOperation(t, call, c)
	if l.opts.Elicitation {
		return o.begin(ctx)
	}
	return o.run(ctx)
}

func (o *operation) run(ctx context.Context) (json.RawMessage, error) {
	o.operations.Store(o.id, o)
	defer o.operations.Delete(o.id)
	value, err := o.listed.work(o, ctx)
	if signIn, ok := errors.AsType[*signInError](err); ok {
		park := signIn.park(o.link)
		if o.trip.begun() {
			park.State = o.continuation(nil).encode()
		}
		return nil, park
	}
	return value, err
}

// callTool is the work of a server's own tools.
func (o *operation) callTool(ctx context.Context) (json.RawMessage, error) {
	data, err := o.rounds(ctx, func(responses sdk.InputResponseMap) request {
		params := &sdk.CallToolParams{Name: o.listed.own, Arguments: o.call.Args, InputResponses: responses, RequestState: o.trip.State}
		return request{call: params, asTask: o.listed.asTask}
	})
	if err != nil {
		return nil, err
	}
	value, err := o.readResult(data)
	if o.trip.begun() && errors.Is(err, tool.ErrNotSent) {
		return nil, o.blame(tool.ErrUncertain, errors.New(err.Error()))
	}
	return value, err
}

// request makes one request of the call, and gives its result. If the session turns out to be gone
// and the request cannot have been acted on, it is made once more on a new one.
func (o *operation) request(ctx context.Context, q request) (json.RawMessage, error) {
	t, notSent := o.listed, tool.ErrNotSent
	if q.operation, q.continued = o, o.trip.begun(); q.continued {
		notSent = tool.ErrUncertain
	}
	for retried := false; ; retried = true {
		s, err := o.open(ctx)
		if _, signIn := errors.AsType[*signInError](err); signIn {
			return nil, err
		} else if err != nil {
			return nil, o.blame(notSent, errors.Join(ctx.Err(), err))
		}
		if t.digest != "" && o.trip.Task == "" && o.digest(t.name) != t.digest {
			return nil, fmt.Errorf("%w: the server has changed or withdrawn %s; look it up again", notSent, t.name)
		}
		q.asTask = q.asTask && !s.isStateless()
		r, err := s.send(ctx, q)
		if o.server.Command != "" && o.call.Reached != nil && (r.result != nil || r.failure != nil) {
			o.call.Reached(s.id)
		}
		if o.code = 0; r.result != nil {
			return r.result, nil
		} else if r.failure != nil {
			o.code = r.failure.Code
		}
		if signIn := o.signInFor(ctx, r); signIn != nil {
			return nil, signIn
		}
		if park := o.visitFor(r); park != nil {
			return nil, park
		}
		_, unreachable := errors.AsType[*url.Error](err) // which says nothing of the session
		if r.wasRefused() && ctx.Err() == nil && !retried && (!r.sent && !unreachable || s.expired(ctx, r)) {
			s.retire()
			continue
		}
		return nil, o.failure(ctx, s, r, err)
	}
}

// failure gives the error for a request that brought no result.
func (o *operation) failure(ctx context.Context, s *session, r reply, err error) error {
	verdict := r.verdict(o.listed.own)
	switch {
	case r.failure != nil:
		message := r.failure.Message + r.advice()
		return o.judged(verdict, &tool.Error{Message: message, Code: r.code(o.listed.own), Detail: r.failure.Data})
	case isRefusal(r.status):
		return o.judged(verdict, &tool.Error{Message: fmt.Sprintf("the server %q turned the call away: %v", o.prefix, s.explain(r, err))})
	case ctx.Err() != nil:
		return o.blame(verdict, ctx.Err())
	}
	return o.blame(verdict, s.explain(r, err))
}

// wasRefused reports whether this one request was not carried out, whatever came before it.
func (r reply) wasRefused() bool {
	r.continued = false
	return errors.Is(r.verdict(""), tool.ErrNotSent)
}

// advice gives what the headers of a refusal add to its message.
func (r reply) advice() string {
	switch {
	case r.retryAfter > 0:
		return fmt.Sprintf("; try again in %v", max(r.retryAfter.Round(time.Second), time.Second))
	case r.challenge != nil && r.challenge.StepUp:
		return fmt.Sprintf("; it wants the scope %.200q, which was not granted", strings.Join(r.challenge.Scopes, " "))
	}
	return ""
}

// expired reports whether a request was refused because the server no longer knows the session. The
// protocol says 404, and many servers say 400. A proxy may say either of one request alone, so
// unless the answer names the session, a ping decides.
func (s *session) expired(ctx context.Context, r reply) bool {
	if s.ID() == "" && !s.sse || r.status != http.StatusNotFound && r.status != http.StatusBadRequest {
		return false
	}
	if r.failure != nil && strings.Contains(strings.ToLower(r.failure.Message), "session") {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	ctx, x, release := s.begin(ctx)
	defer release()
	_ = s.Ping(ctx, nil) // only the status matters
	return x.reply().status == r.status || s.life.Err() != nil
}

func (l *link) newOperation(t listing, call tool.Call, c continuation) *operation {
	o := &operation{link: l, listed: t, call: call, id: rand.Text(), trip: c.roundTrip, progress: call.Progress}
	o.answers.all = c.Given
	return o
}
