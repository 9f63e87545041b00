// Package undoplan defines what an undo run stores, for the code that makes such runs and the code
// that drives them.
//
// An undo is an ordinary run of an ordinary plan. Its input is a list of batches of tasks, and its
// output a verdict for each task. The batches go in turn, and the tasks of one side by side.
package undoplan

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Task is one write to put back, with the values that the tool's undo can read.
type Task struct {
	Key         string          `json:"key"`
	Tool        string          `json:"tool"`
	Line        int             `json:"line"`
	Args        json.RawMessage `json:"args"`
	Result      json.RawMessage `json:"result,omitempty"`
	Before      json.RawMessage `json:"before"`
	BeforeError *string         `json:"beforeError"`
	After       json.RawMessage `json:"after"`
	AfterError  *string         `json:"afterError"`
	// Secret names the secret ones of Args.
	Secret []string `json:"secret,omitempty"`
	// BeforeText is the text that Before was parsed from, if it was.
	BeforeText string `json:"beforeText,omitempty"`
	// Looks reports whether a read is made before the inverse.
	Looks bool `json:"looks,omitempty"`
	// Target is what the write touched. Version 1 stored none.
	Target *Target `json:"target,omitempty"`
	// Held is why the task must not be done, if a change outside this undo holds it back.
	Held string `json:"held,omitempty"`
	// OutOfOrder means that no other task holds this one back.
	OutOfOrder bool `json:"outOfOrder,omitempty"`
}

// HeldBack starts each [Task.HoldReason].
const HeldBack = "it was left as it is, since a later change to the same thing has not been put back"

// HoldReason tells the person that a change was left because this later one still stands.
func (t *Task) HoldReason() string {
	return fmt.Sprintf("%s (%s, key %s)", HeldBack, t.Tool, t.Key)
}

// A Verdict is what became of a task. Status is one of the statuses of a change.
type Verdict struct {
	Key    string `json:"key"`
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Undone is the status of a verdict on a write that is no longer in effect.
const Undone = "undone"

// ConflictReason is the reason of a verdict on something that has changed since the write.
const ConflictReason = "it has changed since, and was left as it is"

// UncheckedReason is the reason of a verdict on a task whose read gave no answer.
func UncheckedReason(cause string) string {
	return "it could not be checked for later changes, and was left as it is: " + cause
}

// The codes of the failures that only an undo's calls have.
const (
	// CodeConflict is an inverse that was not sent, since it would undo more than its own write.
	CodeConflict = "undo-conflict"
	// CodeUnchecked is an inverse that was not sent, since its read gave no answer.
	CodeUnchecked = "undo-unchecked"
)

// Input gives the input of an undo run.
func Input(batches ...[]Task) (json.RawMessage, error) {
	return json.Marshal(map[string][][]Task{"batches": batches})
}

// Verdicts reads an undo's output. It gives nil if there is none.
func Verdicts(output json.RawMessage) (verdicts []Verdict) {
	if json.Unmarshal(output, &verdicts) != nil {
		return nil
	}
	return verdicts
}

// IsSnapshot reports whether a call's key is that of the read before or after a write.
func IsSnapshot(key string) bool {
	return strings.HasSuffix(key, "/before") || strings.HasSuffix(key, "/after")
}
