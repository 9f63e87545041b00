// Package limits is the one home of the default limits, which docs/limits.md lists for users.
package limits

import "time"

// Each is the default of the field of state.Limits that has its name.
const (
	Seconds          = 120
	Calls            = 500
	Concurrency      = 8
	Waits            = 10_000
	Memory           = 256 << 20
	Operations       = 200_000_000
	ArgumentBytes    = 512 << 10
	ResultBytes      = 10 << 20
	ScriptCharacters = 40_000
	ReplyCharacters  = 20_000
	ReplyLines       = 400
)

// SessionVariables is how many variables a session keeps. It cannot be set.
const SessionVariables = 1000

// Lease is how long a driver that has died keeps others from its run, unless the host sets another time.
const Lease = 10 * time.Second

// SendLess is the advice for arguments that are past their limit.
const SendLess = "send less in one call, but split it only if the tool adds to what is there: a second call may replace the first"
