// Package sched is the deterministic state machine behind a run: given a plan and the outcomes so
// far, it says which calls to make next. It has no I/O, clock or goroutine, so feeding a journal's
// outcomes to a new [Machine], in order, rebuilds a run exactly.
//
// [New] gives a machine for a plan and a [Config]. [Machine.Start] gives the first [Call] values, and
// [Machine.Deliver] takes the [Outcome] of one and gives the next, until [Machine.Done]. The [Result]
// is an output or a [Failure]. Package exec does this for each run; use a Machine yourself only to
// write another driver. spec/plan.md is the normative text.
package sched

import (
	"encoding/json"
	"time"
)

// Join is the built-in call that waits for a job. Its arguments are {"job": Variable.Job}.
const Join = "$join"

// Config is all that a run depends on, besides its plan and its outcomes.
type Config struct {
	// Input is the script's `input`. Empty means {}.
	Input json.RawMessage
	// Variables holds the session variables that the plan reads.
	Variables map[string]Variable
	// Seed drives Math.random and crypto.randomUUID.
	Seed uint64
	// Start is the clock until the first outcome.
	Start time.Time
	// Zone is the local time zone. Nil means UTC.
	Zone *time.Location
	// Memory bounds the bytes that the machine can reach: its values, and the outcomes that it keeps.
	// Zero means 256 MB.
	Memory int64
	// Operations bounds the work that expressions do. Zero means a safe default.
	Operations int64
	// Calls is the run's call limit, so that a fan-out that cannot fit fails before its first
	// call. Zero means no limit. The driver still counts each call.
	Calls int
	// ArgumentBytes bounds the JSON of one call's arguments. Zero means 512 KB.
	ArgumentBytes int
	// Trail receives console.log, progress and note, also during a replay. It may be nil.
	Trail func(Remark)
	// Foresight makes an [Outcome] with Unknown set travel through the script, instead of stalling
	// its lane. Until the first such outcome, the machine is like any other.
	Foresight bool
}

// A Variable is a top-level variable that one run leaves to the later runs of its session.
type Variable struct {
	// Value is a snapshot that keeps Maps, Sets, Dates and undefined.
	Value json.RawMessage `json:"value,omitempty"`
	// Summary describes the value in a few words, for a model.
	Summary string `json:"summary,omitempty"`
	// Shape is a JSON Schema of the value's types and field names, from a sample of it.
	Shape json.RawMessage `json:"shape,omitempty"`
	// Job is set instead of Value for the handle of a job. [Machine.Variables] gives the call's
	// key, and the driver replaces it with the name by which it finds the job.
	Job string `json:"job,omitempty"`
}

// A Remark is what a script said through console.log, progress or note.
type Remark struct {
	// Kind is "log", "info", "warn", "error", "debug", "progress" or "note".
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	// Done and Total are set for progress.
	Done  float64 `json:"done,omitempty"`
	Total float64 `json:"total,omitempty"`
}

// A Call is one call that the plan is ready to make.
type Call struct {
	// Key is the call's identity: step ids with lane and pass indexes, such as "closed.3".
	Key string
	// Step is Key without its indexes. It names the step in the plan's analysis.
	Step string
	// Tool is the tool's own name, or plan.Sleep, plan.Event or [Join].
	Tool string
	// Args is the arguments as they were when the call was issued: "{}" if there were none.
	Args    json.RawMessage
	Line    int
	Reason  string
	Suspend bool
	// Raw reports that the script wants [Outcome.Whole].
	Raw bool
	// Job marks a top-level call whose handle the plan never reads. The machine does not wait
	// for it, and takes no outcome for it.
	Job bool
	// Unused reports that no step reads the call's answer, so a dry run need not stop at it.
	Unused bool
	// Unknown lists the parts of Args that are not known, under [Config.Foresight]. Args holds null at each.
	Unknown []Unknown
}

// An Unknown is a part of a call's arguments that depends on an answer that is not known.
type Unknown struct {
	// Pointer is a JSON Pointer into the arguments. It is empty for the whole of them.
	Pointer string
	// Key is the call whose answer the part comes from, or the first if there are several.
	Key string
	// Like is set if the part is sure to be a string. It has the known text around the string's
	// holes, in order, so one more piece than there are holes.
	Like []string
	// Holes has an entry for each hole, or one for the whole part if Like is nil. It is the key of
	// the call whose answer alone fills the hole, or empty if anything else may have shaped it.
	Holes []string
}

// A Gap is a place at which a real run may make calls that a machine with [Config.Foresight] did not issue.
type Gap struct {
	Line int
	// Reason is a short clause for a person.
	Reason string
}

// An Outcome settles one call.
type Outcome struct {
	Key string
	// Time becomes the script's clock.
	Time time.Time
	// Value is the answer. Empty means undefined.
	Value json.RawMessage
	// Texts, if set, holds the text that Value was parsed from, or one for each of its elements if
	// there are several. The script's values remember them.
	Texts []string
	// Whole is what a raw call gets. If it is empty it is made from Value, unless Partial says that
	// there was more, in which case the call throws.
	Whole   json.RawMessage
	Partial bool
	// Error, if set, is thrown in the script.
	Error *Thrown
	// Unknown stands in for the answer of a call that a dry run did not make. A lane goes on
	// until it needs that answer. The run then ends with [CodeNeedsAnswer], once no tool's call is pending.
	Unknown bool
}

// Thrown describes the error that a script sees for a failed call.
type Thrown struct {
	// Name is the error's name. Empty means "Error".
	Name    string
	Message string
	// Code and Detail, if set, become the error's `code` and `detail` properties.
	Code   string
	Detail json.RawMessage
}

// A Result is how a plan ended.
type Result struct {
	// Output is the script's result as JSON. It is empty for undefined, and after a failure.
	Output json.RawMessage
	// Failure is nil if the script succeeded.
	Failure *Failure
}

// A Failure is an uncaught error, or a bound that stopped the machine.
type Failure struct {
	// Code is one of the Code constants.
	Code    string
	Message string
	Line    int
	// Key is the call whose error went uncaught, for [CodeCallFailed].
	Key string
}

// The codes of a [Failure]. After the first two, lanes that had started go on. The others stop the
// machine at once, and no script can catch them.
const (
	CodeScript      = "script-error"
	CodeCallFailed  = "call-failed"
	CodeCalls       = "limit-calls"
	CodePasses      = "limit-passes"
	CodeMemory      = "limit-memory"
	CodeOperations  = "limit-operations"
	CodeDepth       = "limit-depth"
	CodeRegExp      = "limit-regexp"
	CodeArguments   = "limit-arguments"
	CodeInterrupted = "interrupted" // the context ended during evaluation; the driver knows why
	CodeUnsupported = "unsupported"
	CodeImpure      = "undeclared-update"
	CodeStuck       = "never-settles"
	CodeNeedsAnswer = "needs-answer"
	CodeInternal    = "internal"
)
