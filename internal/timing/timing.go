// Package timing waits in ways that a context can end, and tells whether a time has come.
package timing

import (
	"context"
	"time"
)

// Past reports whether t has gone by. The zero time means never.
func Past(t time.Time) bool { return !t.IsZero() && time.Now().After(t) }

// Sleep reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Polls yields at once, and then until ctx ends, at gaps that double from first up to longest.
func Polls(ctx context.Context, first, longest time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for gap := first; yield() && Sleep(ctx, gap); {
			gap = min(2*gap, longest)
		}
	}
}

// StorePolls is [Polls] at the pace that suits watching a run in a store.
func StorePolls(ctx context.Context) func(yield func() bool) {
	return Polls(ctx, time.Millisecond, 200*time.Millisecond)
}
