package exec

import (
	"context"
	"sync"

	"github.com/callplan/callplan/internal/lists"
)

// An outgoingWrite is a write on its way to its server. The run's later calls to that server wait for it,
// so that calls which are not awaited still arrive in the script's order.
type outgoingWrite struct {
	sent chan struct{}
	once sync.Once
	// imminent is set once only the disk stands between the write and its tool.
	imminent bool
}

// release lets the calls behind the write go. It may be called more than once, and on nil.
func (p *outgoingWrite) release() {
	if p != nil {
		p.once.Do(func() { close(p.sent) })
	}
}

// wait returns once the write has been sent or given up, or ctx ends. On nil it returns at once.
func (p *outgoingWrite) wait(ctx context.Context) {
	if p != nil {
		select {
		case <-p.sent:
		case <-ctx.Done():
		}
	}
}

// lastWrites holds the last write that was launched to each server.
type lastWrites map[string]*outgoingWrite

// join gives the write that a call must wait for, and one for the call itself if it is a write.
// Either may be nil.
func (d *lastWrites) join(server string, write bool) (ahead, own *outgoingWrite) {
	if ahead = (*d)[server]; ahead != nil {
		select {
		case <-ahead.sent:
			ahead = nil
		default:
		}
	}
	if write {
		own = &outgoingWrite{sent: make(chan struct{})}
		lists.Put(d, server, own)
	}
	return ahead, own
}
