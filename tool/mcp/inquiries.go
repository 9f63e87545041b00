package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/timing"
)

// inquiries matches a session's requests for input with its calls.
type inquiries struct {
	mu sync.Mutex
	// inFlight holds the operations that have a request open, oldest first.
	inFlight []*operation
	// owners has the operation on whose own stream a request came, by the request's id.
	owners sync.Map
	// params has each request's parameters as they came, by its id. The SDK loses the order of a form's fields.
	params sync.Map
	// unanswered holds the contexts of the requests whose responses have yet to be written.
	unanswered sync.Map
}

// hear notes a message from the server, if it is a request for input. x is nil on a shared stream.
func (in *inquiries) hear(message jsonrpc.Message, x *exchange) {
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() || request.Method != "elicitation/create" {
		return
	}
	in.params.Store(request.ID, request.Params)
	if x != nil && x.operation != nil && x.operation.done != nil {
		in.owners.Store(request.ID, x.operation)
	}
}

// awaitResponses returns once each open request has had its response. The SDK sends none once it is
// closing, and a server would go on waiting for one.
func (in *inquiries) awaitResponses() {
	deadline := time.Now().Add(cancelTimeout)
	for request := range in.unanswered.Range {
		closedWithin(request.(context.Context).Done(), time.Until(deadline))
	}
}

func (in *inquiries) oweResponse() bool {
	for range in.unanswered.Range {
		return true
	}
	return false
}

func (in *inquiries) join(o *operation) (leave func()) {
	if o.done == nil { // it cannot be held
		return func() {}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.inFlight = append(in.inFlight, o)
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.inFlight = slices.DeleteFunc(in.inFlight, func(other *operation) bool { return other == o })
	}
}

// candidates gives the operations that a request may belong to. On a stream that calls share, such
// as standard output, the protocol does not say which.
func (in *inquiries) candidates(ctx context.Context, id jsonrpc.ID) []*operation {
	if o, ok := in.owners.LoadAndDelete(id); ok {
		return []*operation{o.(*operation)}
	}
	in.mu.Lock()
	candidates := slices.Clone(in.inFlight)
	in.mu.Unlock()
	for deadline := time.Now().Add(settleTime); len(candidates) > 1 && time.Now().Before(deadline) && timing.Sleep(ctx, settleTime/20); {
		in.mu.Lock()
		candidates = slices.DeleteFunc(candidates, func(o *operation) bool { return !slices.Contains(in.inFlight, o) })
		in.mu.Unlock()
	}
	return candidates
}

// assign gives a question to the newest candidate that has none, a write before a read, and tells the
// others of it.
func (in *inquiries) assign(i *inquiry, candidates []*operation) *operation {
	in.mu.Lock()
	defer in.mu.Unlock()
	owner, found := candidates[len(candidates)-1], false
	for _, o := range candidates {
		if asking, _ := o.openQuestion(); asking == nil && (!found || owner.listed.readOnly || !o.listed.readOnly) {
			owner, found = o, true
		}
	}
	for _, o := range candidates {
		o.inboxMu.Lock()
		if o == owner {
			o.inbox = append(o.inbox, i)
		} else {
			o.blockers = append(o.blockers, i)
		}
		o.inboxMu.Unlock()
		signal(o.news)
	}
	return owner
}

// elicit answers a server's request for input. One that no call can carry is cancelled.
func (l *link) elicit(ctx context.Context, s *session, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	s.inquiries.unanswered.Store(ctx, nil)
	context.AfterFunc(ctx, func() { s.inquiries.unanswered.Delete(ctx) }) // the SDK ends it after the response
	candidates := s.inquiries.candidates(ctx, asked.ID)
	heard, _ := s.inquiries.params.LoadAndDelete(asked.ID)
	params, _ := heard.(json.RawMessage)
	q, err := readQuestion(l.withoutTokens(params))
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	for _, o := range candidates {
		if response := o.answers.take(q); response != nil {
			return response, nil
		}
	}
	open, end := context.WithTimeout(ctx, holdTimeout)
	defer end()
	defer context.AfterFunc(s.life, end)()
	i := &inquiry{question: q, response: make(chan *sdk.ElicitResult, 1), open: open}
	for len(candidates) > 0 && open.Err() == nil {
		owner := s.inquiries.assign(i, candidates)
		select {
		case response := <-i.response:
			return response, nil
		case <-open.Done():
		case <-owner.done: // so the question was another's
		}
		if !owner.takeBack(i) { // the answer will still come by way of this one
			select {
			case response := <-i.response:
				return response, nil
			case <-open.Done():
			}
		}
		candidates = slices.DeleteFunc(candidates, func(o *operation) bool { return o == owner })
	}
	return &sdk.ElicitResult{Action: "cancel"}, nil
}
