package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/tool"
)

// Before protocol 2026-07-28, a server asks for input with a request of its own, while the call's
// request stays open. The handler then parks, and leaves its operation held in this process. The
// answer goes to the server's request, and the call is never sent again.

const (
	// holdTimeout is how long an operation is held for its handler to come back.
	holdTimeout = time.Hour
	// settleTime is how long the other calls on a shared stream get to end, and so to show that a
	// question is not theirs.
	settleTime = 500 * time.Millisecond
	// blockedPoll is how often a call is looked at that may be waiting for another's question.
	blockedPoll = 2 * time.Second
	// cancelTimeout bounds how long a session that closes waits to cancel its open questions.
	cancelTimeout = time.Second
)

// A hold is the part of an operation that lets it outlast a handler.
type hold struct {
	cancel context.CancelFunc
	expiry *time.Timer
	// done is closed once value and err are set.
	done  chan struct{}
	value json.RawMessage
	err   error

	answers answers
	// news is signalled when inbox or blockers have grown.
	news chan struct{}
	// inboxMu guards the rest. inbox holds the operation's open questions, oldest first, and
	// blockers those that were put as another's but may be its own.
	inboxMu  sync.Mutex
	inbox    []*inquiry
	blockers []*inquiry
}

// An inquiry is a question whose request is open.
type inquiry struct {
	*question
	response chan *sdk.ElicitResult
	// open ends when the request has been answered or withdrawn.
	open context.Context
	// shown is set once the person has been asked. Its owner's inboxMu guards it.
	shown bool
}

// begin does the work on a goroutine of its own, and waits for it.
func (o *operation) begin(ctx context.Context) (json.RawMessage, error) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	o.cancel, o.done, o.news = cancel, make(chan struct{}), make(chan struct{}, 1)
	go func() {
		defer close(o.done)
		defer time.AfterFunc(time.Second, cancel) // a stream that ends by itself leaves its connection for reuse
		o.value, o.err = o.run(work)
	}()
	return o.await(ctx)
}

// await waits for the operation's end, or parks for a question.
func (o *operation) await(ctx context.Context) (json.RawMessage, error) {
	for {
		asking, blocked := o.openQuestion()
		var suspect <-chan time.Time
		select {
		case <-o.done:
			return o.value, o.err
		default:
		}
		if asking != nil && o.show(asking) {
			return nil, o.ask(o.leave(asking.question), nil)
		} else if blocked {
			suspect = time.After(settleTime)
		}
		select {
		case <-o.done:
		case <-o.news:
		case <-suspect:
			// A run shows its questions only once no call is in flight.
			if _, blocked := o.openQuestion(); blocked {
				const reason = "the call waits while its server asks the user a question"
				return nil, &tool.Park{Reason: reason, PollAfter: blockedPoll, State: o.leave(nil).encode()}
			}
		case <-ctx.Done():
			o.cancel()
			<-o.done
			if errors.Is(o.err, context.Canceled) && errors.Is(o.err, tool.ErrUncertain) {
				return nil, o.blame(tool.ErrUncertain, ctx.Err()) // which may be a timeout
			}
			return o.value, o.err
		}
	}
}

// openQuestion gives the operation's first open question, and whether another may be holding it up.
func (o *operation) openQuestion() (asking *inquiry, blocked bool) {
	o.inboxMu.Lock()
	defer o.inboxMu.Unlock()
	closed := func(i *inquiry) bool { return i.open.Err() != nil }
	o.inbox, o.blockers = slices.DeleteFunc(o.inbox, closed), slices.DeleteFunc(o.blockers, closed)
	if len(o.inbox) > 0 {
		asking = o.inbox[0]
	}
	return asking, len(o.blockers) > 0
}

// show reports whether a question is still the operation's to put to the person, and makes it stay so.
func (o *operation) show(i *inquiry) bool {
	o.inboxMu.Lock()
	defer o.inboxMu.Unlock()
	if !slices.Contains(o.inbox, i) {
		return false
	}
	i.shown = true
	return true
}

// takeBack takes a question from the operation, unless the person has been asked.
func (o *operation) takeBack(i *inquiry) bool {
	o.inboxMu.Lock()
	defer o.inboxMu.Unlock()
	if !i.shown {
		o.inbox = slices.DeleteFunc(o.inbox, func(other *inquiry) bool { return other == i })
	}
	return !i.shown
}

// leave holds the operation, and gives the state by which its handler finds it again.
func (o *operation) leave(asking *question) continuation {
	o.reportTo(nil)
	l, id := o.link, o.id
	o.expiry = time.AfterFunc(holdTimeout, func() {
		if o := l.takeHeld(id); o != nil {
			o.cancel()
		}
	})
	o.held.Store(id, o)
	return continuation{Held: id, Asking: asking, Given: o.answers.list()}
}

// takeHeld gives nil if this process holds no such operation.
func (l *link) takeHeld(id string) *operation {
	if o, ok := l.held.LoadAndDelete(id); ok {
		return o.(*operation)
	}
	return nil
}

// rejoin passes on the person's answer, if there is one, and waits again.
func (o *operation) rejoin(ctx context.Context, call tool.Call, c continuation) (json.RawMessage, error) {
	o.expiry.Stop()
	o.reportTo(call.Progress)
	if call.Sent != nil {
		call.Sent()
	}
	if c.Asking != nil && len(c.Given) > 0 {
		answer, late := c.Given[len(c.Given)-1], true
		if asking, _ := o.openQuestion(); asking != nil && asking.digest() == answer.Question {
			o.inboxMu.Lock()
			o.inbox = slices.DeleteFunc(o.inbox, func(i *inquiry) bool { return i == asking })
			o.inboxMu.Unlock()
			answer.used, late = true, false
			o.answers.add(answer)
			asking.response <- answer.Response
		}
		if late && call.Warn != nil {
			call.Warn("the server had stopped waiting for the user's answer to " + o.listed.name + ", and did not get it")
		}
	}
	return o.await(ctx)
}
