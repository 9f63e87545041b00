// Package stack prepares a new goroutine for deep work.
package stack

import "runtime"

// never is a variable, so that the compiler keeps the code that it guards.
var never bool

// Grow makes the caller's stack large in one step, while there is little on it. Left to grow in the
// midst of a descent, it is copied several times, which can cost more than a small script does.
//
//go:noinline
func Grow() {
	if never { // The frame is reserved all the same, and need not be cleared.
		var frame [10 << 10]byte
		runtime.KeepAlive(&frame)
	}
}
